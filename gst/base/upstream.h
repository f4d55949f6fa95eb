/* The pipeline before a pad, through bins and every input of a selector. */
#pragma once

#include <gst/gst.h>

typedef struct
{
  GstPad *sink, *source; /* the source is NULL if the sink is unlinked */
  GstElement *element; /* the source's, if it has one */
  guint32 pads_cookie; /* the element's */
  GPtrArray *inputs; /* the links that feed the source, the active one first */
} GstCudaVisionLink;

typedef gboolean (*GstCudaVisionElementTest) (GstElement *element);

/* The GstCudaVisionLinks, each once and that of @sink first. The walk does not
 * go beyond an element that passes @is_end, which may be NULL. */
GPtrArray *gst_cuda_vision_upstream_list (
    GstPad *sink, GstCudaVisionElementTest is_end);

/* Whether any pad has been added or linked anew since. No event need tell of
 * that, and this is cheap enough for every frame. */
gboolean gst_cuda_vision_upstream_is_outdated (const GPtrArray *links);

/* Whether @element, which may be NULL, turns pictures as its `video-direction`
 * says. The walk does not look inside one that is a bin. */
gboolean gst_cuda_vision_is_flip (GstElement *element);
