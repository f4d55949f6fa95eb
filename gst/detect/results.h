/* What a detector finds in one frame, before it has tracks. */
#pragma once

#include "frame/view.h"
#include "meta/finding.h"

typedef struct
{
  /* GstCudaVisionFindings. The search gives them in the shown picture, and the
   * base class moves them to the stored one. */
  GArray *found;
  guint max_objects;

  gboolean is_inside_objects;
  gboolean only_largest; /* of the frame, or of each object */
  /* With both of those, the stored CuvRects in which something was found. */
  GArray *taken_parents;

  gboolean has_too_many_objects, has_too_many_hits;
  /* Something else is missing: objects to look inside, or held boxes. */
  gboolean is_incomplete;
} GstCudaVisionResults;

void gst_cuda_vision_results_init (GstCudaVisionResults *self);
void gst_cuda_vision_results_clear (GstCudaVisionResults *self);
/* Empties them for the next frame. */
void gst_cuda_vision_results_reset (
    GstCudaVisionResults *self, guint max_objects);

/* Returns FALSE if there is no more room, so add the best first. */
gboolean gst_cuda_vision_results_add (
    GstCudaVisionResults *self, const GstCudaVisionFinding *finding);
/* Moves the findings from the shown picture to the stored one. */
void gst_cuda_vision_results_store (
    GstCudaVisionResults *self, const CuvView *view);
