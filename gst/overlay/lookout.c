/* Puts watches on the elements before an overlay, and asks them. */
#include "overlay/lookout.h"

#include "base/filter.h"
#include "base/upstream.h"
#include "overlay/marks.h"
#include "overlay/mixer.h"
#include "overlay/watch.h"

#define ELEMENT(links, index) \
  (((const GstCudaVisionLink *) (links)->pdata[index])->element)

GPtrArray *
gst_cuda_vision_lookout_start (GstPad *sink)
{
  GPtrArray *links = gst_cuda_vision_upstream_list (sink, NULL);

  for (guint i = 0; i < links->len; i++) {
    if (ELEMENT (links, i)) {
      gst_cuda_vision_watch_element (ELEMENT (links, i));
      gst_cuda_vision_watch_mixer (ELEMENT (links, i));
    }
  }
  return links;
}

static gboolean
may_have_missed (GstElement *element, GHashTable *seen_causes)
{
  const gchar *change = GST_IS_VIDEO_AGGREGATOR (element)
      ? gst_cuda_vision_mixer_find_missed_change (element)
      : gst_cuda_vision_watch_find_missed_change (element);
  g_autofree gchar *cause =
      change ? gst_cuda_vision_describe_move (element, change) : NULL;

  return cause && !g_hash_table_contains (seen_causes, cause);
}

gboolean
gst_cuda_vision_lookout_may_have_missed (
    const GPtrArray *links, GHashTable *seen_causes)
{
  for (guint i = 0; i < links->len; i++) {
    if (ELEMENT (links, i) && may_have_missed (ELEMENT (links, i), seen_causes))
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
gst_cuda_vision_lookout_has_guided_search (const GPtrArray *links)
{
  for (guint i = 0; i < links->len; i++) {
    if (is_guided (ELEMENT (links, i)))
      return TRUE;
  }
  return FALSE;
}
