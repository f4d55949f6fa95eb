/* Other plugins' detectors attach nothing to a frame in which they find
 * nothing, so only the pipeline can show whether there is one. */
#pragma once

#include <gst/gst.h>

/* FALSE if nothing before @sink could attach boxes of its own. */
gboolean gst_cuda_vision_may_get_foreign_boxes (GstPad *sink);
