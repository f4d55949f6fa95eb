/* The elements before an overlay. Those that can move pictures are watched: see
 * marks.h. @links are those of base/upstream.h. */
#pragma once

#include <gst/gst.h>

/* Starts the watches that are missing, and returns the links before @sink. */
GPtrArray *gst_cuda_vision_lookout_start (GstPad *sink);

/* Whether a frame may have been moved before the watch on an element began.
 * That is over once its mark has come: @seen_causes is the set of those. */
gboolean gst_cuda_vision_lookout_may_have_missed (
    const GPtrArray *links, GHashTable *seen_causes);

/* Whether a detector goes by an earlier mask or earlier objects. */
gboolean gst_cuda_vision_lookout_has_guided_search (const GPtrArray *links);
