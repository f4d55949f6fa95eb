/* Other plugins' detectors attach nothing to a frame in which they find
 * nothing, so only the pipeline can show whether there is one. */
#pragma once

#include <gst/gst.h>

/* FALSE if nothing before @sink could attach boxes of its own. */
gboolean gst_cuda_vision_may_get_foreign_boxes (GstPad *sink);

/* FALSE if no frame at @sink can have been analysed, by anyone. */
gboolean gst_cuda_vision_may_be_analysed (GstPad *sink);

/* Adds a probe that stays, and is not taken for an application's detector. */
void gst_cuda_vision_add_own_probe (GstPad *pad, GstPadProbeType type,
    GstPadProbeCallback callback, gpointer data);
