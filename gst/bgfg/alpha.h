/* What output=alpha needs of the video. */
#pragma once

#include <gst/video/video.h>

#include "frame/frame.h"

/* Narrows the answer to a caps @query of @sink to formats with alpha. If
 * upstream has none the answer stays, so that the first frame can give a better
 * error than a failure to link. */
void gst_cuda_bg_fg_alpha_narrow_caps (GstPad *sink, GstQuery *query);

gboolean gst_cuda_bg_fg_alpha_check (const GstVideoInfo *info, GError **error);

/* The alpha of @frame, as a grey picture. */
CuvFrame gst_cuda_bg_fg_alpha_wrap (
    const CuvFrame *frame, const GstVideoInfo *info);
