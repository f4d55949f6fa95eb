/* The `facedetect` element message, as GStreamer's facedetect posts it. */
#pragma once

#include <gst/base/gstbasetransform.h>

/* @objects holds the GstCudaVisionFindings of @buffer. */
void gst_cuda_vision_post_faces (
    GstBaseTransform *element, GstBuffer *buffer, const GArray *objects);
