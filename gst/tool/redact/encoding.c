/* Encodes the frames, copies the sound, and lets no tag through. */
#include "redact/encoding.h"

#include <gst/video/video.h>

#include "common/console.h"
#include "common/runtime.h"
#include "file/refuse.h"

/* One thread feeds all streams, so a muxer that waits for one of them must not
 * block another. */
#define QUEUE "queue max-size-buffers=0 max-size-bytes=0 max-size-time=0"

static const struct
{
  const gchar *ending, *muxer;
} containers[] = {
  { ".mp4", "mp4mux" },
  { ".m4v", "mp4mux" },
  { ".mov", "qtmux" },
  { ".mkv", "matroskamux" },
  { ".webm", "webmmux" },
};

/* The first that is installed and fits the container is used. */
static const gchar *const video_encoders[] = {
  "x264enc pass=qual quantizer=20 vbv-buf-capacity=0 speed-preset=veryfast",
  "vp9enc end-usage=cq cq-level=24 target-bitrate=100000000 deadline=1 "
  "cpu-used=6 row-mt=true threads=8 timebase=1/90000",
  NULL,
};
static const gchar *const sound_encoders[] = { "avenc_aac", "opusenc", NULL };

static gboolean
muxer_takes (const gchar *muxer, const GstCaps *caps)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (muxer);

  return factory && gst_element_factory_can_sink_any_caps (factory, caps);
}

static gboolean
encoder_fits (const gchar *description, const gchar *muxer)
{
  g_autofree gchar *name = g_strndup (description, strcspn (description, " "));
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);
  const GList *link =
      factory ? gst_element_factory_get_static_pad_templates (factory) : NULL;

  for (; link; link = link->next) {
    GstStaticPadTemplate *pad = link->data;
    g_autoptr (GstCaps) caps = gst_static_pad_template_get_caps (pad);

    if (pad->direction == GST_PAD_SRC)
      return muxer_takes (muxer, caps);
  }
  return FALSE;
}

static const gchar *
find_encoder (const gchar *const *encoders, const gchar *muxer)
{
  while (*encoders && !encoder_fits (*encoders, muxer))
    encoders++;
  return *encoders;
}

gboolean
cuv_encoding_choose (CuvEncoding *encoding, const gchar *path, GError **error)
{
  g_autofree gchar *lower = g_ascii_strdown (path, -1);

  for (guint i = 0; i < G_N_ELEMENTS (containers); i++) {
    if (!g_str_has_suffix (lower, containers[i].ending))
      continue;
    encoding->muxer = containers[i].muxer;
    encoding->encoder = find_encoder (video_encoders, encoding->muxer);
    return encoding->encoder ||
        CUV_REFUSE (error,
            "Cannot write \"%s\": GStreamer lacks %s, or both x264enc and "
            "vp9enc",
            path, encoding->muxer);
  }
  return CUV_REFUSE (error,
      "Cannot write \"%s\": Its name must end in .mp4, .mov, .mkv or .webm",
      path);
}

/* Tags tell where, when and by whom a video was taken, and may hold a picture.
 * Only a sound's language is kept. */
static GstPadProbeReturn
drop_tags (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  const gchar *language;
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) == GST_EVENT_TOC)
    return GST_PAD_PROBE_DROP;
  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return GST_PAD_PROBE_OK;
  gst_event_parse_tag (event, &tags);
  if (!gst_tag_list_peek_string_index (
          tags, GST_TAG_LANGUAGE_CODE, 0, &language))
    return GST_PAD_PROBE_DROP;
  GST_PAD_PROBE_INFO_DATA (probe) = gst_event_new_tag (
      gst_tag_list_new (GST_TAG_LANGUAGE_CODE, language, NULL));
  gst_event_unref (event);
  return GST_PAD_PROBE_OK;
}

/* Adds a bin of the elements in @description, and links it to @muxer. */
static GstElement *
add_branch (GstElement *muxer, const gchar *pad_name, const gchar *description,
    GError **error)
{
  g_autofree gchar *whole = g_strdup_printf (
      "identity name=in ! %s ! " QUEUE " name=out", description);
  GstElement *bin = gst_parse_bin_from_description_full (
      whole, FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  g_autoptr (GstElement) in = NULL, out = NULL;
  g_autoptr (GstPad) pad = NULL;

  if (!bin)
    return NULL;
  in = gst_bin_get_by_name (GST_BIN (bin), "in");
  out = gst_bin_get_by_name (GST_BIN (bin), "out");
  pad = gst_element_get_static_pad (out, "sink");
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_tags, NULL, NULL);
  cuv_bin_expose (bin, in, "sink");
  cuv_bin_expose (bin, out, "src");
  gst_bin_add (GST_BIN (GST_OBJECT_PARENT (muxer)), bin);
  gst_element_link_pads (bin, "src", muxer, pad_name);
  return bin;
}

static gchar *
describe_sound_branch (const gchar *muxer, const GstCaps *caps, GError **error)
{
  const GstStructure *sound = gst_caps_get_structure (caps, 0);
  const gchar *encoder = find_encoder (sound_encoders, muxer);
  g_autoptr (GstCaps) aac =
      gst_caps_from_string ("audio/mpeg, mpegversion=(int){2,4}");

  if (muxer_takes (muxer, caps))
    return g_strdup ("identity");
  /* Transport streams frame it differently. */
  if (gst_caps_can_intersect (caps, aac) && muxer_takes (muxer, aac))
    return g_strdup ("aacparse");
  if (!encoder) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FILE,
        "The output cannot hold its sound, %s; try a name that ends in .mkv",
        gst_structure_get_name (sound));
    return NULL;
  }
  cuv_say_once ("This kind of file cannot hold the sound as it is (%s), so it "
                "is converted with %s.",
      gst_structure_get_name (sound), encoder);
  return g_strconcat (
      "decodebin ! audioconvert ! audioresample ! ", encoder, NULL);
}

static gboolean
add_sound (
    CuvReader *reader, GstElement *muxer, const GstCaps *caps, GError **error)
{
  g_autofree gchar *description = describe_sound_branch (
      GST_OBJECT_NAME (gst_element_get_factory (muxer)), caps, error);
  GstElement *branch =
      description ? add_branch (muxer, "audio_%u", description, error) : NULL;
  g_autoptr (GstPad) pad =
      branch ? gst_element_get_static_pad (branch, "sink") : NULL;

  if (pad)
    cuv_reader_send_sound (reader, pad);
  return pad != NULL;
}

/* A file has one size, so later frames are scaled to the first one's. H.264
 * holds an odd size only with full colour. */
static GstPadProbeReturn
keep_first_size (GstPad *pad, GstPadProbeInfo *probe, gpointer filter)
{
  GstEvent *event = GST_PAD_PROBE_INFO_DATA (probe);
  g_autofree gchar *text = NULL;
  GstVideoInfo info;
  GstCaps *caps;

  if (probe->type & GST_PAD_PROBE_TYPE_BUFFER)
    return GST_PAD_PROBE_REMOVE;
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (event, &caps);
  if (!gst_video_info_from_caps (&info, caps))
    return GST_PAD_PROBE_OK;
  text = g_strdup_printf (
      "video/x-raw, format=%s, width=%d, height=%d, pixel-aspect-ratio=%d/%d",
      (info.width | info.height) % 2 ? "Y444" : "I420", info.width, info.height,
      info.par_n, info.par_d);
  gst_util_set_object_arg (filter, "caps", text);
  return GST_PAD_PROBE_OK;
}

static GstElement *
add_video (const CuvEncoding *encoding, GstElement *muxer, GError **error)
{
  g_autofree gchar *description = g_strdup_printf (
      "%s videoconvertscale ! capsfilter name=size caps=video/x-raw ! %s",
      cuv_runtime_has_gpu_decoders () ? "cudadownload !" : "",
      encoding->encoder);
  GstElement *branch = add_branch (muxer, "video_%u", description, error);
  g_autoptr (GstElement) filter = NULL;
  g_autoptr (GstPad) pad = NULL;

  if (!branch)
    return NULL;
  filter = gst_bin_get_by_name (GST_BIN (branch), "size");
  pad = gst_element_get_static_pad (branch, "sink");
  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_BUFFER,
      keep_first_size, filter, NULL);
  return branch;
}

GstElement *
cuv_encoding_add (const CuvEncoding *encoding, CuvReader *reader,
    const GPtrArray *sounds, const gchar *path, GError **error)
{
  GstElement *pipeline = cuv_reader_get_pipeline (reader);
  GstElement *muxer = cuv_bin_make (pipeline, encoding->muxer, error);
  GstElement *sink = muxer ? cuv_bin_make (pipeline, "filesink", error) : NULL;
  GstElement *video = sink ? add_video (encoding, muxer, error) : NULL;

  if (!video)
    return NULL;
  g_object_set (sink, "location", path, NULL);
  gst_element_link (muxer, sink);
  for (guint i = 0; i < sounds->len; i++) {
    if (!add_sound (reader, muxer, sounds->pdata[i], error))
      return NULL;
  }
  return video;
}
