/* decodebin, steered to the GPU, and a converter for unusual formats. */
#include "common/decoder.h"

#include "common/console.h"
#include "common/older-decoder.h"
#include "common/runtime.h"

/* decodebin's GstAutoplugSelectResult, which is in no header. */
enum
{
  AUTOPLUG_TRY = 0,
  AUTOPLUG_SKIP = 2,
};

static gboolean
is_decoder (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory &&
      gst_element_factory_list_is_type (
          factory, GST_ELEMENT_FACTORY_TYPE_DECODER);
}

static gboolean
is_unset_or (const GstStructure *stream, const gchar *field, const gchar *text)
{
  const gchar *value = gst_structure_get_string (stream, field);

  return !value || g_str_equal (value, text);
}

/* nvcodec's decoders accept the caps of 4:2:2 and grey streams, and then fail.
 * Most others that are not 4:2:0 with 8 or 10 bits come out in formats that the
 * elements do not take, and nothing would convert those in GPU memory. */
static gboolean
suits_gpu (const GstStructure *stream)
{
  guint depth = 8;

  if (gst_structure_has_name (stream, "image/jpeg"))
    return g_strcmp0 (gst_structure_get_string (stream, "sampling"),
               "YCbCr-4:2:0") == 0;
  gst_structure_get_uint (stream, "bit-depth-luma", &depth);
  return (depth == 8 || depth == 10) &&
      is_unset_or (stream, "chroma-format", "4:2:0") &&
      g_strcmp0 (gst_structure_get_string (stream, "profile"), "4:2:2") != 0;
}

static gint
on_select (GstElement *decodebin, GstPad *pad, GstCaps *caps,
    GstElementFactory *factory, gpointer avoids_gpu)
{
  return cuv_is_gpu_decoder (factory) &&
          (avoids_gpu || !suits_gpu (gst_caps_get_structure (caps, 0)))
      ? AUTOPLUG_SKIP
      : AUTOPLUG_TRY;
}

/* A decoder chooses its kind of memory before decodebin links it. */
static gboolean
on_query (GstElement *decodebin, GstPad *pad, GstElement *element,
    GstQuery *query, GstElement *converter)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (converter, "sink");

  return GST_QUERY_TYPE (query) == GST_QUERY_CAPS && is_decoder (element) &&
      cuv_is_gpu_decoder (gst_element_get_factory (element)) &&
      gst_pad_query (sink, query);
}

static void
on_element (GstBin *decodebin, GstElement *element, gpointer n_threads)
{
  cuv_mend_older_decoder (element);
  if (is_decoder (element) &&
      g_object_class_find_property (
          G_OBJECT_GET_CLASS (element), "max-threads"))
    g_object_set (element, "max-threads", GPOINTER_TO_UINT (n_threads), NULL);
}

/* Without a GPU, the start has said so already. */
static void
note_cpu_decoder (const GValue *item, gpointer unused)
{
  static gint has_said;
  GstElement *element = g_value_get_object (item);
  GstElementFactory *factory = gst_element_get_factory (element);

  if (cuv_runtime_has_gpu () && is_decoder (element) &&
      !cuv_is_gpu_decoder (factory) &&
      g_atomic_int_compare_and_exchange (&has_said, FALSE, TRUE))
    cuv_say ("Decoding on the CPU with %s, as %s.", GST_OBJECT_NAME (factory),
        cuv_runtime_has_gpu_decoders ()
            ? "the GPU's decoders do not take this video"
            : "GStreamer's nvcodec plugin offers no decoder");
}

static void
on_frames (GstElement *decodebin, GstPad *pad, GstElement *converter)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (converter, "sink");
  g_autoptr (GstPad) earlier = gst_pad_get_peer (sink);
  g_autoptr (GstIterator) elements =
      gst_bin_iterate_elements (GST_BIN (decodebin));

  gst_iterator_foreach (elements, note_cpu_decoder, NULL);
  if (earlier)
    gst_pad_unlink (earlier, sink);
  gst_pad_link (pad, sink);
}

/* GStreamer ignores a full range unless the matrix is stated too. */
static GstPadProbeReturn
keep_full_range (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) mended = NULL;
  g_autofree gchar *text = NULL;
  GstVideoColorimetry stated;
  const gchar *stated_text;
  GstVideoInfo info;
  GstCaps *caps;

  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (probe->data, &caps);
  stated_text = gst_structure_get_string (
      gst_caps_get_structure (caps, 0), "colorimetry");
  if (!stated_text ||
      !gst_video_colorimetry_from_string (&stated, stated_text) ||
      stated.range != GST_VIDEO_COLOR_RANGE_0_255 ||
      !gst_video_info_from_caps (&info, caps) ||
      info.colorimetry.range == stated.range)
    return GST_PAD_PROBE_OK;
  info.colorimetry.range = stated.range;
  text = gst_video_colorimetry_to_string (&info.colorimetry);
  mended = gst_caps_copy (caps);
  gst_caps_set_simple (mended, "colorimetry", G_TYPE_STRING, text, NULL);
  gst_event_take ((GstEvent **) &probe->data, gst_event_new_caps (mended));
  return GST_PAD_PROBE_OK;
}

static void
on_unknown (GstElement *decodebin, GstPad *pad, GstCaps *caps, gpointer unused)
{
  GST_ELEMENT_ERROR (decodebin, STREAM, CODEC_NOT_FOUND,
      ("GStreamer has no decoder for %s",
          gst_structure_get_name (gst_caps_get_structure (caps, 0))),
      (NULL));
}

static gboolean
fill_bin (GstElement *bin, CuvDecoding decoding, GError **error)
{
  GstElement *decodebin = cuv_bin_make (bin, "decodebin", error);
  /* It passes GPU memory, and every format that the next element takes. */
  GstElement *converter =
      decodebin ? cuv_bin_make (bin, "videoconvert", error) : NULL;
  GstElement *last = converter;

  if (converter && decoding.turn != GST_VIDEO_ORIENTATION_IDENTITY)
    last = cuv_bin_make (bin, "videoflip", error);
  if (!last)
    return FALSE;
  if (last != converter) {
    g_object_set (last, "video-direction", decoding.turn, NULL);
    gst_element_link (converter, last);
    if (cuv_runtime_has_gpu ())
      cuv_say_once ("Turning the frames upright on the CPU.");
  }
  gst_pad_add_probe (GST_BASE_TRANSFORM_SINK_PAD (converter),
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, keep_full_range, NULL, NULL);
  g_object_connect (decodebin, "signal::autoplug-select", on_select,
      GINT_TO_POINTER (decoding.avoids_gpu), "signal::autoplug-query", on_query,
      converter, "signal::element-added", on_element,
      GUINT_TO_POINTER (decoding.n_threads), "signal::pad-added", on_frames,
      converter, "signal::unknown-type", on_unknown, NULL, NULL);
  cuv_bin_expose (bin, decodebin, "sink");
  cuv_bin_expose (bin, last, "src");
  return TRUE;
}

GstElement *
cuv_decoder_new (CuvDecoding decoding, GError **error)
{
  GstElement *bin = gst_bin_new (NULL);

  if (!fill_bin (bin, decoding, error))
    gst_clear_object (&bin);
  return bin;
}

static gint
differs_from_gpu_decoder (gconstpointer item, gconstpointer unused)
{
  GstElement *element = g_value_get_object (item);

  return !GST_IS_VIDEO_DECODER (element) ||
      !cuv_is_gpu_decoder (gst_element_get_factory (element));
}

gboolean
cuv_bin_decodes_on_gpu (GstElement *bin)
{
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (bin));
  g_auto (GValue) found = G_VALUE_INIT;

  return gst_iterator_find_custom (
      elements, differs_from_gpu_decoder, &found, NULL);
}

gboolean
cuv_decoding_fall_back (CuvDecoding *decoding)
{
  if (decoding->avoids_gpu || !cuv_runtime_has_gpu_decoders ())
    return FALSE;
  decoding->avoids_gpu = TRUE;
  return TRUE;
}
