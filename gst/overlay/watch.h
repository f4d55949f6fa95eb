/* Watches an element with one input, and marks the analysed frames that it
 * mirrors, turns, crops or frames, or robs of boxes. See marks.h. */
#pragma once

#include <gst/gst.h>

typedef struct GstCudaVisionWatch GstCudaVisionWatch;

/* Starts to watch @element, for the rest of its life, unless that is done
 * already. The watch belongs to it. NULL if it can do no harm. */
GstCudaVisionWatch *gst_cuda_vision_watch_element (GstElement *element);

/* Whether the watch began in mid-stream, so that frames with moved findings may
 * be on their way without a mark. */
gboolean gst_cuda_vision_watch_may_have_missed (GstCudaVisionWatch *watch);
