/* The video that the elements take. */
#pragma once

#include <gst/video/video.h>

#include "frame/frame.h"

/* Every format and size, in system and CUDA memory. */
GstCaps *gst_cuda_vision_video_caps (void);

/* Describes the picture of @info's size whose top left corner is at @x, @y of
 * @planes. */
CuvFrame gst_cuda_vision_describe_frame (const GstVideoInfo *info,
    guint8 *const planes[], const gint strides[], gint x, gint y);
