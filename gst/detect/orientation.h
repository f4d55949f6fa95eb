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
  /* Unless the tag is the identity: the links upstream, and those of their
   * flips that the tag came through. */
  GPtrArray *links;
  GSList *flips;
} GstCudaVisionOrientation;

/* Call with each event of the sink @pad. */
void gst_cuda_vision_orientation_observe (
    GstCudaVisionOrientation *self, GstPad *pad, GstEvent *event);
void gst_cuda_vision_orientation_clear (GstCudaVisionOrientation *self);

/* How to show a frame of @info. @direction is the `video-direction`. */
CuvView gst_cuda_vision_orientation_get_view (GstCudaVisionOrientation *self,
    GstVideoOrientationMethod direction, const GstVideoInfo *info);
