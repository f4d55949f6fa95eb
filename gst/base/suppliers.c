/* Looks upstream for what might be a detector. */
#include "base/suppliers.h"

#include "base/filter.h"
#include "base/upstream.h"

#define OWN_PROBES_KEY "cudavision-own-probes"

/* Call with the pad's lock. */
static gint
count_own_probes (GstPad *pad)
{
  return GPOINTER_TO_INT (g_object_get_data (G_OBJECT (pad), OWN_PROBES_KEY));
}

void
gst_cuda_vision_add_own_probe (GstPad *pad, GstPadProbeType type,
    GstPadProbeCallback callback, gpointer data)
{
  gst_pad_add_probe (pad, type, callback, data, NULL);
  GST_OBJECT_LOCK (pad);
  g_object_set_data (G_OBJECT (pad), OWN_PROBES_KEY,
      GINT_TO_POINTER (count_own_probes (pad) + 1));
  GST_OBJECT_UNLOCK (pad);
}

static gboolean
has_foreign_probe (GstPad *pad)
{
  gboolean has_one;

  GST_OBJECT_LOCK (pad);
  has_one = pad->num_probes > count_own_probes (pad);
  GST_OBJECT_UNLOCK (pad);
  return has_one;
}

static gboolean
hands_off (GstElement *element)
{
  guint signal = g_signal_lookup ("handoff", G_OBJECT_TYPE (element));

  return signal && g_signal_has_handler_pending (element, signal, 0, TRUE);
}

/* An application's element or frames, or a plugin that is not of the modules
 * without detectors. */
static gboolean
may_detect (GstElement *element)
{
  static const gchar *const plain_modules[] = { "gstreamer", "gst-plugins-base",
    "gst-plugins-good", "gst-plugins-ugly", "gst-libav", NULL };
  static const gchar *const plain_plugins[] = { "cudavision", "nvcodec", NULL };
  GstElementFactory *factory = gst_element_get_factory (element);
  g_autoptr (GstPlugin) plugin = factory
      ? gst_plugin_feature_get_plugin (GST_PLUGIN_FEATURE (factory))
      : NULL;

  return !plugin || g_str_equal (GST_OBJECT_NAME (factory), "appsrc") ||
      hands_off (element) ||
      !(g_strv_contains (plain_modules, gst_plugin_get_source (plugin)) ||
          g_strv_contains (plain_plugins, gst_plugin_get_name (plugin)));
}

static gboolean
is_decoder (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory &&
      gst_element_factory_list_is_type (
          factory, GST_ELEMENT_FACTORY_TYPE_DECODER);
}

/* An application may attach its boxes in a probe. Those on a decoding bin's
 * pads are the bin's own. */
static gboolean
may_supply (const GstCudaVisionLink *link)
{
  GstElement *element = link->element;

  if (has_foreign_probe (link->sink))
    return TRUE;
  if (!link->source)
    return FALSE;
  if (element && is_decoder (element))
    return !GST_IS_BIN (element) && has_foreign_probe (link->source);
  if (has_foreign_probe (link->source))
    return TRUE;
  /* A bin is judged by its children, where the walk can reach them. */
  if (GST_IS_GHOST_PAD (link->source))
    return FALSE;
  return element && may_detect (element);
}

gboolean
gst_cuda_vision_may_get_foreign_boxes (GstPad *sink)
{
  g_autoptr (GPtrArray) links =
      gst_cuda_vision_upstream_list (sink, is_decoder);

  for (guint i = 0; i < links->len; i++) {
    if (may_supply (links->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

/* Our metas outlive encoding and decoding. A pad without a parent is an
 * application's. */
gboolean
gst_cuda_vision_may_be_analysed (GstPad *sink)
{
  g_autoptr (GPtrArray) links = gst_cuda_vision_upstream_list (sink, NULL);

  for (guint i = 0; i < links->len; i++) {
    const GstCudaVisionLink *link = links->pdata[i];

    if (GST_IS_CUDA_VISION_FILTER (link->element) ||
        (link->source && !link->element && !GST_IS_PROXY_PAD (link->source)))
      return TRUE;
  }
  return gst_cuda_vision_may_get_foreign_boxes (sink);
}
