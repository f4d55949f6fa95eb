/* The elements before an overlay, through bins and every input of a selector.
 * Those that can move pictures are watched: see marks.h. */
#pragma once

#include <gst/gst.h>

typedef struct GstCudaVisionUpstream GstCudaVisionUpstream;

GstCudaVisionUpstream *gst_cuda_vision_upstream_new (GstPad *sink);
void gst_cuda_vision_upstream_free (GstCudaVisionUpstream *upstream);

/* Whether any pad has been linked anew since. Cheap enough for every frame. */
gboolean gst_cuda_vision_upstream_is_outdated (
    const GstCudaVisionUpstream *upstream);

/* Whether a frame without a mark may have been moved all the same. */
gboolean gst_cuda_vision_upstream_may_have_missed (
    const GstCudaVisionUpstream *upstream);

/* Whether a detector goes by an earlier mask or earlier objects. */
gboolean gst_cuda_vision_upstream_has_guided_search (
    const GstCudaVisionUpstream *upstream);
