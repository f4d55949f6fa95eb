/* The properties of cudahaardetect's scan and search. */
#pragma once

#include <gst/gst.h>

#include "cascade/detector.h"

typedef enum
{
  GST_CUDA_HAAR_SEARCH_FRAME,
  GST_CUDA_HAAR_SEARCH_MOTION,
  GST_CUDA_HAAR_SEARCH_OBJECTS,
} GstCudaHaarSearch;

typedef struct
{
  CuvDetectorSettings detector;
  GstCudaHaarSearch search;
  gchar *search_label;
  gdouble full_scan_interval; /* seconds */
} GstCudaHaarSettings;

/* @offset is the place of the settings in an instance of @klass. */
void gst_cuda_haar_settings_install (GObjectClass *klass, guint offset);
