/* Walks a pipeline against the stream. */
#include "base/upstream.h"

#include "base/filter.h"

/* By the property, as autovideoflip and others lack the interface. */
gboolean
gst_cuda_vision_is_flip (GstElement *element)
{
  const GParamSpec *spec = element && !GST_IS_CUDA_VISION_FILTER (element)
      ? g_object_class_find_property (
            G_OBJECT_GET_CLASS (element), "video-direction")
      : NULL;

  return spec && spec->value_type == GST_TYPE_VIDEO_ORIENTATION_METHOD;
}

static guint32
get_pads_cookie (GstElement *element)
{
  guint32 cookie;

  if (!element)
    return 0;
  GST_OBJECT_LOCK (element);
  cookie = element->pads_cookie;
  GST_OBJECT_UNLOCK (element);
  return cookie;
}

static void
free_link (gpointer data)
{
  GstCudaVisionLink *link = data;

  gst_clear_object (&link->sink);
  gst_clear_object (&link->source);
  gst_clear_object (&link->element);
  g_ptr_array_unref (link->inputs);
  g_free (link);
}

/* A pad may be met again: branches join, and a pipeline may feed itself. */
static GstCudaVisionLink *
ensure_link (GPtrArray *links, GstPad *sink)
{
  GstCudaVisionLink *link;

  for (guint i = 0; i < links->len; i++) {
    link = links->pdata[i];
    if (link->sink == sink)
      return link;
  }
  link = g_new (GstCudaVisionLink, 1);
  link->sink = gst_object_ref (sink);
  link->source = gst_pad_get_peer (sink);
  link->element =
      link->source ? gst_pad_get_parent_element (link->source) : NULL;
  link->pads_cookie = get_pads_cookie (link->element);
  link->inputs = g_ptr_array_new ();
  g_ptr_array_add (links, link);
  return link;
}

/* Takes @sinks, which may be NULL. */
static void
add_inputs (GPtrArray *links, GstCudaVisionLink *link, GstIterator *sinks)
{
  g_autoptr (GstIterator) owned = sinks;
  g_auto (GValue) item = G_VALUE_INIT;
  GstIteratorResult result;

  while (owned &&
      (result = gst_iterator_next (owned, &item)) != GST_ITERATOR_DONE &&
      result != GST_ITERATOR_ERROR) {
    if (result == GST_ITERATOR_RESYNC)
      gst_iterator_resync (owned);
    else
      g_ptr_array_add (
          link->inputs, ensure_link (links, g_value_get_object (&item)));
  }
}

/* A selector's internal links lead only to the input of the moment. */
static gboolean
has_one_output (GstElement *element)
{
  gboolean has_one;

  if (!element || GST_IS_BIN (element))
    return FALSE;
  GST_OBJECT_LOCK (element);
  has_one = element->numsrcpads == 1;
  GST_OBJECT_UNLOCK (element);
  return has_one;
}

GPtrArray *
gst_cuda_vision_upstream_list (GstPad *sink, GstCudaVisionElementTest is_end)
{
  GPtrArray *links = g_ptr_array_new_with_free_func (free_link);

  ensure_link (links, sink);
  for (guint i = 0; i < links->len; i++) {
    GstCudaVisionLink *link = links->pdata[i];
    gboolean is_flip = gst_cuda_vision_is_flip (link->element);

    if (!link->source || (is_end && link->element && is_end (link->element)))
      continue;
    if (!is_flip)
      add_inputs (links, link, gst_pad_iterate_internal_links (link->source));
    if (is_flip || has_one_output (link->element))
      add_inputs (links, link, gst_element_iterate_sink_pads (link->element));
  }
  return links;
}

gboolean
gst_cuda_vision_upstream_is_outdated (const GPtrArray *links)
{
  for (guint i = 0; i < links->len; i++) {
    const GstCudaVisionLink *link = links->pdata[i];
    g_autoptr (GstPad) source = gst_pad_get_peer (link->sink);

    if (source != link->source ||
        get_pads_cookie (link->element) != link->pads_cookie)
      return TRUE;
  }
  return FALSE;
}
