/* Collects a frame's findings, and takes them to the buffer's own pixels. */
#include "detect/results.h"

void
gst_cuda_vision_results_init (GstCudaVisionResults *self)
{
  *self = (GstCudaVisionResults){
    .found = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionFinding)),
    .taken_parents = g_array_new (FALSE, FALSE, sizeof (CuvRect)),
  };
}

void
gst_cuda_vision_results_clear (GstCudaVisionResults *self)
{
  g_array_unref (self->found);
  g_array_unref (self->taken_parents);
}

void
gst_cuda_vision_results_reset (GstCudaVisionResults *self, guint max_objects)
{
  *self = (GstCudaVisionResults){
    .found = g_array_set_size (self->found, 0),
    .max_objects = max_objects,
    .taken_parents = g_array_set_size (self->taken_parents, 0),
  };
}

gboolean
gst_cuda_vision_results_add (
    GstCudaVisionResults *self, const GstCudaVisionFinding *finding)
{
  if (self->found->len == self->max_objects) {
    self->has_too_many_objects = TRUE;
    return FALSE;
  }
  g_array_append_vals (self->found, finding, 1);
  return TRUE;
}

void
gst_cuda_vision_results_store (GstCudaVisionResults *self, const CuvView *view)
{
  if (cuv_view_is_plain (view))
    return;
  for (guint i = 0; i < self->found->len; i++) {
    GstCudaVisionFinding *finding =
        &g_array_index (self->found, GstCudaVisionFinding, i);

    finding->box = cuv_view_store_box (view, finding->box);
    for (guint n = 0; n < finding->n_landmarks; n++)
      cuv_view_store_point (
          view, &finding->landmarks[n].x, &finding->landmarks[n].y);
  }
}
