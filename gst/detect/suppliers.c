/* Looks upstream for what might be a detector, as far back as the decoder. */
#include "detect/suppliers.h"

#define MAX_PADS 256

/* An application's element or frames, or a plugin that is not of the modules
 * without detectors. */
static gboolean
may_detect (GstElementFactory *factory)
{
  static const gchar *const plain_modules[] = { "gstreamer", "gst-plugins-base",
    "gst-plugins-good", "gst-plugins-ugly", "gst-libav", NULL };
  static const gchar *const plain_plugins[] = { "cudavision", "nvcodec", NULL };
  g_autoptr (GstPlugin) plugin = factory
      ? gst_plugin_feature_get_plugin (GST_PLUGIN_FEATURE (factory))
      : NULL;

  return !plugin || g_str_equal (GST_OBJECT_NAME (factory), "appsrc") ||
      !(g_strv_contains (plain_modules, gst_plugin_get_source (plugin)) ||
          g_strv_contains (plain_plugins, gst_plugin_get_name (plugin)));
}

static gboolean
is_decoder (GstElementFactory *factory)
{
  return factory &&
      gst_element_factory_list_is_type (
          factory, GST_ELEMENT_FACTORY_TYPE_DECODER);
}

static gint compare_input (gconstpointer item, gconstpointer n_pads);

static gboolean
search (GstPad *sink, guint *n_pads)
{
  g_autoptr (GstPad) source = gst_pad_get_peer (sink);
  g_autoptr (GstElement) element =
      source ? gst_pad_get_parent_element (source) : NULL;
  GstElementFactory *factory =
      element ? gst_element_get_factory (element) : NULL;
  g_autoptr (GstIterator) inputs = NULL;
  g_auto (GValue) found = G_VALUE_INIT;

  /* An application may attach its boxes in a probe. */
  if (sink->num_probes > 0)
    return TRUE;
  if (!source || is_decoder (factory))
    return source && !GST_IS_BIN (element) && source->num_probes > 0;
  if (++*n_pads > MAX_PADS || source->num_probes > 0 ||
      (element && !GST_IS_BIN (element) && may_detect (factory)))
    return TRUE;
  inputs = gst_pad_iterate_internal_links (source);
  return inputs &&
      gst_iterator_find_custom (inputs, compare_input, &found, n_pads);
}

static gint
compare_input (gconstpointer item, gconstpointer n_pads)
{
  return !search (g_value_get_object (item), (guint *) n_pads);
}

gboolean
gst_cuda_vision_may_get_foreign_boxes (GstPad *sink)
{
  guint n_pads = 0;

  return search (sink, &n_pads);
}
