/* Which way up a stream's pictures are: by its image-orientation tag, and by
 * the flips upstream, which turn the picture and may leave the tag as it was.
 */
#pragma once

#include <gst/video/video.h>

#include "frame/view.h"

/* Starts zeroed, and belongs to the streaming thread. */
typedef struct
{
  gchar *stream_id;
  GstVideoOrientationMethod tagged;
  gboolean has_stream_tag; /* which overrules a global one */
  GSList *flips; /* the GstVideoDirections that the tag came through */
} GstCudaVisionOrientation;

/* Call with each event of the sink @pad. */
void gst_cuda_vision_orientation_observe (
    GstCudaVisionOrientation *self, GstPad *pad, GstEvent *event);
void gst_cuda_vision_orientation_clear (GstCudaVisionOrientation *self);

/* How to show a frame of @info. @direction is the `video-direction`. */
CuvView gst_cuda_vision_orientation_get_view (
    const GstCudaVisionOrientation *self, GstVideoOrientationMethod direction,
    const GstVideoInfo *info);
