/* Chooses the muxer, and converts sound that it cannot hold. */
#include "record/container.h"

#define TO_OPUS "audioconvert ! audioresample ! opusenc"

static gboolean
holds (const gchar *muxer, const GstCaps *caps)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (muxer);

  /* GStreamer 1.22's mp4mux crashes on VP9 as most demuxers describe it. */
  if (gst_structure_has_name (
          gst_caps_get_structure (caps, 0), "video/x-vp9") &&
      !gst_cuda_vision_container_is_matroska (muxer))
    return FALSE;
  return factory && gst_element_factory_can_sink_any_caps (factory, caps);
}

static const gchar *
choose_by_ending (const gchar *location, const GstCaps *video)
{
  g_autofree gchar *name = g_ascii_strdown (location, -1);

  if (g_str_has_suffix (name, ".mkv"))
    return "matroskamux";
  if (g_str_has_suffix (name, ".mov"))
    return "qtmux";
  if (!g_str_has_suffix (name, ".mp4") && !g_str_has_suffix (name, ".m4v"))
    return NULL;
  /* mp4mux takes no MJPEG. */
  return video && !holds ("mp4mux", video) && holds ("qtmux", video) ? "qtmux"
                                                                     : "mp4mux";
}

const gchar *
gst_cuda_vision_container_choose (
    const gchar *location, const GstCaps *video, GError **error)
{
  const gchar *muxer = choose_by_ending (location, video);
  g_autofree gchar *shown = g_filename_display_name (location);
  g_autoptr (GstElementFactory) factory =
      muxer ? gst_element_factory_find (muxer) : NULL;

  if (!muxer)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "The clip's name \"%s\" must end in .mp4, .m4v, .mov or .mkv", shown);
  else if (!factory)
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        "\"%s\" needs %s, of GStreamer's good plugins", shown, muxer);
  else if (video && !holds (muxer, video))
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "\"%s\" cannot hold this video, which is %s%s", shown,
        gst_structure_get_name (gst_caps_get_structure (video, 0)),
        holds ("matroskamux", video) ? ". A name that ends in .mkv can" : "");
  else
    return muxer;
  return NULL;
}

gboolean
gst_cuda_vision_container_is_matroska (const gchar *muxer)
{
  return g_str_equal (muxer, "matroskamux");
}

static GstPadProbeReturn
drop_opus_header (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) bare = NULL;
  GstCaps *caps;

  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (probe->data, &caps);
  if (!gst_structure_has_name (
          gst_caps_get_structure (caps, 0), "audio/x-opus"))
    return GST_PAD_PROBE_OK;
  bare = gst_caps_copy (caps);
  gst_structure_remove_field (gst_caps_get_structure (bare, 0), "streamheader");
  gst_event_take ((GstEvent **) &probe->data, gst_event_new_caps (bare));
  return GST_PAD_PROBE_OK;
}

static gboolean
mend_track (GstElement *muxer, GstPad *pad, gpointer unused)
{
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_opus_header, NULL, NULL);
  return TRUE;
}

/* Before 1.22.4, mp4mux swaps the bytes of the number of Opus samples to skip,
 * and players lose 0.3 s. Without the header, that number is 0. */
void
gst_cuda_vision_container_mend (GstElement *muxer)
{
  GstElementFactory *factory = gst_element_get_factory (muxer);

  if (g_str_equal (
          gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)),
          "isomp4") &&
      !gst_plugin_feature_check_version (
          GST_PLUGIN_FEATURE (factory), 1, 22, 4))
    gst_element_foreach_sink_pad (muxer, mend_track, NULL);
}

static gchar *
describe_conversion (const GstCaps *caps)
{
  GList *all = gst_element_factory_list_get_elements (
      GST_ELEMENT_FACTORY_TYPE_DECODER, GST_RANK_MARGINAL);
  GList *fitting = g_list_sort (
      gst_element_factory_list_filter (all, caps, GST_PAD_SINK, FALSE),
      gst_plugin_feature_rank_compare_func);
  gchar *description = fitting
      ? g_strconcat (GST_OBJECT_NAME (fitting->data), " ! " TO_OPUS, NULL)
      : NULL;

  gst_plugin_feature_list_free (fitting);
  gst_plugin_feature_list_free (all);
  return description;
}

gchar *
gst_cuda_vision_container_describe_sound (
    const gchar *muxer, const GstCaps *caps)
{
  const GstStructure *codec = gst_caps_get_structure (caps, 0);

  if (holds (muxer, caps))
    return g_strdup ("identity");
  if (gst_structure_has_name (codec, "audio/x-raw"))
    return g_strdup (TO_OPUS);
  return describe_conversion (caps);
}
