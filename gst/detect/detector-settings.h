/* The properties that all detectors have. */
#pragma once

#include <gst/video/video.h>

#define GST_CUDA_VISION_MAX_SECONDS 86400.0

typedef enum
{
  GST_CUDA_VISION_UPDATES_EVERY_FRAME,
  GST_CUDA_VISION_UPDATES_ON_CHANGE,
  GST_CUDA_VISION_UPDATES_ON_FACE,
  GST_CUDA_VISION_UPDATES_NONE,
} GstCudaVisionUpdates;

typedef struct
{
  GstVideoOrientationMethod direction;
  gchar *label;
  GstCudaVisionUpdates updates;
  gboolean display;
  gdouble hold_time; /* seconds */
  guint max_objects;
} GstCudaVisionDetectorSettings;

/* @offset is the place of the settings in an instance of @klass. */
void gst_cuda_vision_detector_settings_install (
    GObjectClass *klass, guint offset);

/* A label as the metas take it: valid UTF-8, and never NULL. */
gchar *gst_cuda_vision_copy_label (const gchar *label);
