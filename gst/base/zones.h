/* Properties that hold zones or lines. As with other settings, a property's id
 * is the offset of its field. Each call takes the element's object lock. */
#pragma once

#include <gst/gst.h>

#include "mask/zones.h"

/* Starts zeroed. */
typedef struct
{
  const gchar *name;
  CuvZones *zones;
  gboolean has_warned;
  /* A text that did not parse, kept for the error at the next start. */
  gchar *bad_text;
  GError *problem;
} GstCudaVisionZonesProperty;

/* @parse is cuv_zones_parse() or cuv_zones_parse_lines(). A running element
 * answers a bad text with a warning, and keeps what it has. */
void gst_cuda_vision_zones_set (GObject *element, guint offset,
    const GValue *value, GParamSpec *pspec,
    CuvZones *(*parse) (const gchar *text, GError **error));
void gst_cuda_vision_zones_get (GObject *element, guint offset, GValue *value);
void gst_cuda_vision_zones_clear (GstCudaVisionZonesProperty *property);

/* A new reference, or NULL if the text is bad. Call it at the start, and for
 * each frame: then it also warns, once, of a text that looks mistaken. */
CuvZones *gst_cuda_vision_zones_take (
    GstElement *element, GstCudaVisionZonesProperty *property, GError **error);
