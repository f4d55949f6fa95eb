/* Gathers the lines and captions of a frame from its metadata. */
#pragma once

#include "meta/finding.h"
#include "overlay/settings.h"

typedef struct GstCudaVisionSketch GstCudaVisionSketch;

GstCudaVisionSketch *gst_cuda_vision_sketch_new (void);
void gst_cuda_vision_sketch_free (GstCudaVisionSketch *sketch);

/* The next frame does not continue the last, so trails end. */
void gst_cuda_vision_sketch_interrupt (GstCudaVisionSketch *sketch);

typedef struct
{
  GstBuffer *buffer;
  const GstVideoInfo *info;
  guint64 time;
  const GstCudaVisionOverlaySettings *settings;
  const GArray *findings; /* the chosen ones, if labels or trails are shown */
} GstCudaVisionSketchJob;

/* Sets the figures, strokes and captions of @painting, which are valid until
 * the next call. */
gboolean gst_cuda_vision_sketch_draw (GstCudaVisionSketch *sketch,
    const GstCudaVisionSketchJob *job, CuvPainting *painting, GError **error);
