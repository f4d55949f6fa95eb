/* Encodes the frames, copies the sound, and lets no tag through. */
#include "redact/encoding.h"

#include "common/console.h"
#include "common/runtime.h"
#include "file/refuse.h"
#include "record/container.h"
#include "redact/format.h"

/* One thread feeds all streams, so a muxer that waits for one of them must not
 * block another. */
#define QUEUE "queue max-size-buffers=0 max-size-bytes=0 max-size-time=0"
/* Lasts 119 hours in 32 bits. */
#define FINE_TICKS_PER_SECOND 10000U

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

/* The first that is installed and fits the container is used. With a lag,
 * vp9enc loses the frames that it still holds at the end, and mp4mux needs the
 * parser's caps. */
static const gchar *const video_encoders[] = {
  "x264enc pass=qual quantizer=20 vbv-buf-capacity=0 speed-preset=veryfast",
  "vp9enc end-usage=cq cq-level=24 target-bitrate=100000000 deadline=1 "
  "cpu-used=6 row-mt=true threads=8 timebase=1/90000 lag-in-frames=0 ! "
  "vp9parse",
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

typedef struct
{
  GstClockTime last, step;
  gboolean has_begun;
} SoundClock;

/* Where a file's clock jumps back, the sound goes on, as the frames do. A
 * packet without a duration gets the usual one, or mp4mux would cut off the
 * last. */
static GstPadProbeReturn
time_sound (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  SoundClock *clock = data;
  GstBuffer *packet = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstClockTime time = cuv_get_stream_time (pad, packet), delay;

  if (!GST_CLOCK_TIME_IS_VALID (time))
    return GST_PAD_PROBE_OK;
  delay = time < clock->last ? clock->last + clock->step - time : 0;
  GST_PAD_PROBE_INFO_DATA (probe) = packet = gst_buffer_make_writable (packet);
  if (delay > 0)
    GST_BUFFER_DTS (packet) = GST_BUFFER_PTS (packet) += delay;
  if (GST_BUFFER_DURATION_IS_VALID (packet))
    clock->step = GST_BUFFER_DURATION (packet);
  else if (clock->step == 0 && clock->has_begun)
    clock->step = time + delay - clock->last;
  else if (clock->step > 0)
    GST_BUFFER_DURATION (packet) = clock->step;
  clock->last = time + delay;
  clock->has_begun = TRUE;
  return GST_PAD_PROBE_OK;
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

  if (!pad)
    return FALSE;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, time_sound,
      g_new0 (SoundClock, 1), g_free);
  cuv_reader_send_sound (reader, pad);
  return TRUE;
}

static gboolean
has_steady_rate (const CuvFootage *footage)
{
  GstClockTime next = footage->end, shortest = GST_CLOCK_TIME_NONE, longest = 0;

  for (guint i = footage->frames->len; i-- > 0;) {
    GstClockTime time = cuv_footage_get_time (footage, i);

    shortest = MIN (shortest, next - time);
    longest = MAX (longest, next - time);
    next = time;
  }
  return longest - shortest <= shortest / 8;
}

/* mp4mux takes a track's length from its decoding times. With B-frames and an
 * unsteady rate, that can end before the last frames, which players then skip.
 * And its unit of time follows the mean rate, which may be far too coarse. */
static GstElement *
add_video (const CuvEncoding *encoding, const CuvFootage *footage,
    GstElement *muxer, GError **error)
{
  gboolean is_steady = has_steady_rate (footage);
  g_autofree gchar *description = g_strdup_printf (
      "%s videoconvertscale ! capsfilter name=format caps=video/x-raw ! %s %s",
      cuv_runtime_has_gpu_decoders () ? "cudadownload !" : "",
      encoding->encoder,
      !is_steady && g_str_has_prefix (encoding->encoder, "x264enc")
          ? "option-string=bframes=0"
          : "");
  GstElement *branch = add_branch (muxer, "video_%u", description, error);
  g_autoptr (GstElement) filter = NULL;
  g_autoptr (GstPad) in = NULL, track = NULL;

  if (!branch)
    return NULL;
  filter = gst_bin_get_by_name (GST_BIN (branch), "format");
  in = gst_element_get_static_pad (branch, "sink");
  cuv_keep_first_format (in, filter);
  track = gst_element_get_static_pad (muxer, "video_0");
  if (!is_steady &&
      g_object_class_find_property (
          G_OBJECT_GET_CLASS (track), "trak-timescale"))
    g_object_set (track, "trak-timescale", FINE_TICKS_PER_SECOND, NULL);
  return branch;
}

GstElement *
cuv_encoding_add (const CuvEncoding *encoding, CuvReader *reader,
    const CuvFootage *footage, const gchar *path, GError **error)
{
  GstElement *pipeline = cuv_reader_get_pipeline (reader);
  GstElement *muxer = cuv_bin_make (pipeline, encoding->muxer, error);
  GstElement *sink = muxer ? cuv_bin_make (pipeline, "filesink", error) : NULL;
  GstElement *video = sink ? add_video (encoding, footage, muxer, error) : NULL;

  if (!video)
    return NULL;
  g_object_set (sink, "location", path, NULL);
  gst_element_link (muxer, sink);
  for (guint i = 0; i < footage->sounds->len; i++) {
    if (!add_sound (reader, muxer, footage->sounds->pdata[i], error))
      return NULL;
  }
  gst_cuda_vision_container_mend (muxer);
  return video;
}
