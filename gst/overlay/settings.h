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
