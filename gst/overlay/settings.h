/* The overlay's properties. */
#pragma once

#include <gst/gst.h>

#include "paint/painter.h"

typedef struct
{
  gboolean show_mask, show_boxes, show_zones;
  gboolean show_labels, show_trails, show_lines;
  CuvRedaction redact;
  gdouble redact_margin;
  gboolean require_objects, drop_mask;
  gchar *labels;
} GstCudaVisionOverlaySettings;

/* @offset is that of the settings in the element. */
void gst_cuda_vision_overlay_settings_install (
    GObjectClass *klass, gsize offset);

/* The names in the `labels` property, without blanks around them. */
GStrv gst_cuda_vision_overlay_split_labels (const gchar *text);

/* No names choose every label. */
static inline gboolean
gst_cuda_vision_overlay_chooses (GStrv labels, const gchar *label)
{
  return !labels[0] || g_strv_contains ((const gchar *const *) labels, label);
}
