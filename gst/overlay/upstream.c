/* Walks a pipeline against the stream. */
#include "overlay/upstream.h"

#include "base/filter.h"
#include "overlay/mixer.h"
#include "overlay/watch.h"

typedef struct
{
  GstPad *sink, *peer;
  GstElement *element; /* the peer's, if it has one */
  GstCudaVisionWatch *watch; /* the element's */
} Link;

struct GstCudaVisionUpstream
{
  GArray *links;
};

#define LINK(upstream, index) (&g_array_index ((upstream)->links, Link, index))

static void
clear_link (gpointer data)
{
  Link *link = data;

  gst_clear_object (&link->sink);
  gst_clear_object (&link->peer);
  gst_clear_object (&link->element);
}

/* A pad that is met again is left out, as a pipeline may feed itself. */
static void
add_link (GstCudaVisionUpstream *upstream, GstPad *sink)
{
  Link link = { 0 };

  for (guint i = 0; i < upstream->links->len; i++) {
    if (LINK (upstream, i)->sink == sink)
      return;
  }
  link.sink = gst_object_ref (sink);
  link.peer = gst_pad_get_peer (sink);
  link.element = link.peer ? gst_pad_get_parent_element (link.peer) : NULL;
  if (link.element) {
    link.watch = gst_cuda_vision_watch_element (link.element);
    gst_cuda_vision_watch_mixer (link.element);
  }
  g_array_append_val (upstream->links, link);
}

static void
add_link_of_item (const GValue *item, gpointer upstream)
{
  add_link (upstream, g_value_get_object (item));
}

GstCudaVisionUpstream *
gst_cuda_vision_upstream_new (GstPad *sink)
{
  GstCudaVisionUpstream *upstream = g_new (GstCudaVisionUpstream, 1);

  upstream->links = g_array_new (FALSE, FALSE, sizeof (Link));
  g_array_set_clear_func (upstream->links, clear_link);
  add_link (upstream, sink);
  for (guint i = 0; i < upstream->links->len; i++) {
    GstPad *peer = LINK (upstream, i)->peer;
    g_autoptr (GstIterator) inputs =
        peer ? gst_pad_iterate_internal_links (peer) : NULL;

    while (inputs &&
        gst_iterator_foreach (inputs, add_link_of_item, upstream) ==
            GST_ITERATOR_RESYNC)
      gst_iterator_resync (inputs);
  }
  return upstream;
}

void
gst_cuda_vision_upstream_free (GstCudaVisionUpstream *upstream)
{
  g_array_unref (upstream->links);
  g_free (upstream);
}

gboolean
gst_cuda_vision_upstream_is_outdated (const GstCudaVisionUpstream *upstream)
{
  for (guint i = 0; i < upstream->links->len; i++) {
    const Link *link = LINK (upstream, i);
    g_autoptr (GstPad) peer = gst_pad_get_peer (link->sink);

    if (peer != link->peer)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_cuda_vision_upstream_may_have_missed (const GstCudaVisionUpstream *upstream)
{
  for (guint i = 0; i < upstream->links->len; i++) {
    GstCudaVisionWatch *watch = LINK (upstream, i)->watch;

    if (watch && gst_cuda_vision_watch_may_have_missed (watch))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_guided (GstElement *element)
{
  GParamSpec *spec = GST_IS_CUDA_VISION_FILTER (element)
      ? g_object_class_find_property (G_OBJECT_GET_CLASS (element), "search")
      : NULL;
  g_auto (GValue) search = G_VALUE_INIT;

  if (!spec)
    return FALSE;
  g_object_get_property (G_OBJECT (element), spec->name, &search);
  return !g_param_value_defaults (spec, &search);
}

gboolean
gst_cuda_vision_upstream_has_guided_search (
    const GstCudaVisionUpstream *upstream)
{
  for (guint i = 0; i < upstream->links->len; i++) {
    if (is_guided (LINK (upstream, i)->element))
      return TRUE;
  }
  return FALSE;
}
