/* The `facedetect` element message, as GStreamer's facedetect posts it. */
#pragma once

#include <gst/base/gstbasetransform.h>

/* @objects holds the GstCudaVisionObjects of @buffer. */
void gst_cuda_haar_post_message (
    GstBaseTransform *element, GstBuffer *buffer, const GArray *objects);
