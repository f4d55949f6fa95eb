#include "gstcudavisionanalytics.h"

void
gst_cuda_vision_analytics_add_objects (
    GstBuffer *buffer, const GstCudaVisionObject *objects, guint n_objects)
{
}

void
gst_cuda_vision_analytics_add_mask (GstBuffer *buffer,
    const GstCudaVisionMask *mask, guint frame_width, guint frame_height,
    guint shadow_value)
{
}
