/* Where each track has been in the last seconds. */
#pragma once

#include "meta/finding.h"

typedef struct GstCudaVisionTrails GstCudaVisionTrails;

GstCudaVisionTrails *gst_cuda_vision_trails_new (void);
void gst_cuda_vision_trails_free (GstCudaVisionTrails *trails);

/* Notes where those of @findings are that have a track, and appends their
 * trails to @strokes, as CuvStrokes. @time never goes back. */
void gst_cuda_vision_trails_extend (GstCudaVisionTrails *trails,
    const GArray *findings, const GstVideoInfo *info, guint64 time,
    GArray *strokes);
