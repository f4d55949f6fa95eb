/* A tracker's lines, zones and counts, on their way to the overlay. */
#pragma once

#include <gst/gst.h>

#include "mask/zones.h"

typedef struct
{
  const gchar *lines, *zones; /* the properties' texts */
  guint n_lines, n_zones;
  guint64 forward[CUV_MAX_ZONES], backward[CUV_MAX_ZONES]; /* for each line */
  guint64 inside[CUV_MAX_ZONES]; /* for each zone */
} GstCudaVisionCounts;

/* Call after writing the frame's objects. Adds nothing if there are neither
 * lines nor zones. */
void gst_cuda_vision_add_counts (
    GstBuffer *buffer, const GstCudaVisionCounts *counts);

/* Those of the tracker at @index, from upstream; FALSE past the last. The texts
 * belong to the buffer. */
gboolean gst_cuda_vision_get_counts (
    GstBuffer *buffer, guint index, GstCudaVisionCounts *counts);
