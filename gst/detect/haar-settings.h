/* The properties of cudahaardetect. */
#pragma once

#include <gst/gst.h>

#include "cascade/detector.h"

typedef enum
{
  GST_CUDA_HAAR_UPDATES_EVERY_FRAME,
  GST_CUDA_HAAR_UPDATES_ON_CHANGE,
  GST_CUDA_HAAR_UPDATES_ON_FACE,
  GST_CUDA_HAAR_UPDATES_NONE,
} GstCudaHaarUpdates;

typedef enum
{
  GST_CUDA_HAAR_SEARCH_FRAME,
  GST_CUDA_HAAR_SEARCH_MOTION,
  GST_CUDA_HAAR_SEARCH_OBJECTS,
} GstCudaHaarSearch;

typedef struct
{
  gchar *profile, *label, *search_label;
  CuvDetectorSettings detector;
  GstCudaHaarUpdates updates;
  GstCudaHaarSearch search;
  gboolean display;
  guint max_objects;
  gdouble full_scan_interval, hold_time; /* seconds */
} GstCudaHaarSettings;

/* @offset is the place of the settings in an instance of @klass. */
void gst_cuda_haar_settings_install (GObjectClass *klass, guint offset);

/* The copy has no profile, and its labels are valid UTF-8. */
GstCudaHaarSettings gst_cuda_haar_settings_copy (
    const GstCudaHaarSettings *settings);
void gst_cuda_haar_settings_clear (GstCudaHaarSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (
    GstCudaHaarSettings, gst_cuda_haar_settings_clear)
