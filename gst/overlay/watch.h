/* Watches an element with one input, and marks the analysed frames that it
 * mirrors, turns, crops or frames, or robs of boxes. See marks.h. */
#pragma once

#include <gst/gst.h>

/* If @element can do harm, watches it for the rest of its life, unless that is
 * done already. */
void gst_cuda_vision_watch_element (GstElement *element);

/* What @element does, if its watch began in mid-stream, so that frames with
 * moved findings may be on their way without a mark. Else NULL. */
const gchar *gst_cuda_vision_watch_find_missed_change (GstElement *element);
