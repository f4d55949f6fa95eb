/* Builds a camera's pipeline, and adds its streams as they show. */
#include "watch/feed.h"

#include "common/console.h"
#include "common/properties.h"
#include "common/runtime.h"
#include "watch/backlog.h"
#include "watch/source.h"

struct CuvFeed
{
  const CuvCamera *camera;
  CuvArchive *archive;
  GstElement *pipeline, *tee, *undecoded, *recorder;
  GstPad *frames;
  CuvBacklog backlog;

  GMutex lock;
  GstElement *video, *audio; /* where each stream enters, once it shows */
  const gchar *ending;
  gint64 last_frame_time;
};

static void
on_overrun (GstElement *queue, gpointer unused)
{
  GST_ELEMENT_ERROR (queue, STREAM, FAILED,
      ("Decoding or saving cannot keep up with the camera"), (NULL));
}

/* A full queue would make the source hoard packets without a limit. */
static GstElement *
add_queue (CuvFeed *feed)
{
  GstElement *queue = gst_element_factory_make_full ("queue", "max-size-bytes",
      CUV_MAX_BACKLOG_SIZE, "max-size-buffers", 0, "max-size-time", (guint64) 0,
      NULL);

  g_signal_connect (queue, "overrun", G_CALLBACK (on_overrun), NULL);
  gst_bin_add (GST_BIN (feed->pipeline), queue);
  return queue;
}

static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  CuvFeed *feed = data;
  gint64 now = g_get_monotonic_time ();
  gboolean is_first;
  guint64 duration;
  guint size;

  g_mutex_lock (&feed->lock);
  is_first = feed->last_frame_time == 0;
  feed->last_frame_time = now;
  g_mutex_unlock (&feed->lock);
  if (is_first)
    gst_element_post_message (feed->pipeline,
        gst_message_new_application (
            NULL, gst_structure_new_empty ("connected")));

  g_object_get (feed->undecoded, "current-level-time", &duration,
      "current-level-bytes", &size, NULL);
  if (!cuv_backlog_must_drop (&feed->backlog, now, duration, size))
    return GST_PAD_PROBE_OK;
  cuv_say_once ("%s: The analysis cannot keep up, and leaves frames out.",
      feed->camera->name);
  return GST_PAD_PROBE_DROP;
}

static GstPadProbeReturn
push_past_errors (GstPad *pad, GstPadProbeInfo *probe, gpointer recorder_pad)
{
  GstFlowReturn flow = gst_pad_chain (recorder_pad, probe->data);

  GST_PAD_PROBE_INFO_FLOW_RETURN (probe) =
      flow == GST_FLOW_ERROR ? GST_FLOW_OK : flow;
  return GST_PAD_PROBE_HANDLED;
}

/* A full disk must not stop the analysis. */
static void
link_to_recorder (CuvFeed *feed, GstElement *element, const gchar *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");

  gst_element_link_pads (element, "src", feed->recorder, pad_name);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, push_past_errors,
      gst_pad_get_peer (pad), gst_object_unref);
}

static gchar *
name_clip (GstElement *recorder, guint number, CuvFeed *feed)
{
  return cuv_archive_open_clip (feed->archive, feed->camera, feed->ending);
}

static void
add_video (CuvFeed *feed, const gchar *type)
{
  gboolean fits_mp4 =
      g_str_equal (type, "video/x-h264") || g_str_equal (type, "video/x-h265");

  feed->ending = fits_mp4 ? "mp4" : "mkv";
  feed->video = feed->tee;
}

static void
add_audio (CuvFeed *feed, GstCaps *caps)
{
  g_autoptr (GstCaps) accepted = gst_pad_template_get_caps (
      gst_element_get_pad_template (feed->recorder, "audio"));

  if (!gst_caps_can_intersect (caps, accepted)) {
    cuv_say_once ("%s: Clips cannot hold the camera's sound, which is %s.",
        feed->camera->name,
        gst_structure_get_name (gst_caps_get_structure (caps, 0)));
    return;
  }
  feed->audio = add_queue (feed);
  link_to_recorder (feed, feed->audio, "audio");
  gst_element_sync_state_with_parent (feed->audio);
}

/* Takes the first stream of each kind. */
static void
on_stream (GstPad *pad, GstCaps *caps, gpointer data)
{
  CuvFeed *feed = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feed->lock);
  const gchar *type = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  GstElement *entry = NULL;

  if (g_str_has_prefix (type, "audio/")) {
    if (feed->recorder && !feed->audio) {
      add_audio (feed, caps);
      entry = feed->audio;
    }
  } else if (!feed->video &&
      (g_str_has_prefix (type, "video/") ||
          g_str_has_prefix (type, "image/"))) {
    add_video (feed, type);
    entry = feed->video;
  }
  if (entry)
    cuv_source_link (feed->camera, pad, entry);
}

static gboolean
add_recorder (CuvFeed *feed, GstElement *analysis, GError **error)
{
  GstElement *queue = add_queue (feed);
  gpointer name, text;
  GHashTableIter iter;

  feed->recorder = cuv_bin_make (feed->pipeline, "cudavisionrecord", error);
  if (!feed->recorder)
    return FALSE;
  g_object_set (feed->recorder, "async", FALSE, NULL);
  g_hash_table_iter_init (&iter, feed->camera->recording);
  while (g_hash_table_iter_next (&iter, &name, &text))
    cuv_set_property (feed->recorder, name, text, NULL);
  g_signal_connect (
      feed->recorder, "format-location", G_CALLBACK (name_clip), feed);
  gst_element_link (feed->tee, queue);
  link_to_recorder (feed, queue, "video");
  link_to_recorder (feed, analysis, "trigger");
  return TRUE;
}

static gboolean
add_analysis (CuvFeed *feed, CuvDecoding decoding, GError **error)
{
  g_autoptr (CuvSettings) settings = cuv_settings_copy (feed->camera->analysis);
  GstElement *analysis, *sink;

  cuv_settings_set_decoding (settings, decoding);
  analysis = cuv_analysis_new (settings, error);
  if (!analysis)
    return FALSE;
  feed->tee = gst_element_factory_make ("tee", NULL);
  feed->undecoded = add_queue (feed);
  gst_bin_add_many (GST_BIN (feed->pipeline), feed->tee, analysis, NULL);
  gst_element_link_many (feed->tee, feed->undecoded, analysis, NULL);
  feed->frames = gst_element_get_static_pad (
      cuv_analysis_get_subtractor (analysis), "sink");
  gst_pad_add_probe (
      feed->frames, GST_PAD_PROBE_TYPE_BUFFER, on_frame, feed, NULL);
  if (feed->camera->folder)
    return add_recorder (feed, analysis, error);

  sink = gst_element_factory_make_full (
      "fakesink", "async", FALSE, "enable-last-sample", FALSE, NULL);
  gst_bin_add (GST_BIN (feed->pipeline), sink);
  return gst_element_link (analysis, sink);
}

CuvFeed *
cuv_feed_new (const CuvCamera *camera, CuvDecoding decoding,
    CuvArchive *archive, GError **error)
{
  g_autoptr (CuvFeed) feed = g_new0 (CuvFeed, 1);

  feed->camera = camera;
  feed->archive = archive;
  feed->pipeline = cuv_pipeline_new ();
  g_mutex_init (&feed->lock);
  if (!add_analysis (feed, decoding, error) ||
      !cuv_source_add (feed->pipeline, camera, on_stream, feed, error))
    return NULL;
  return g_steal_pointer (&feed);
}

void
cuv_feed_free (CuvFeed *feed)
{
  gst_element_set_state (feed->pipeline, GST_STATE_NULL);
  cuv_archive_close_clip (feed->archive, feed->camera, NULL);
  gst_clear_object (&feed->frames);
  gst_object_unref (feed->pipeline);
  g_mutex_clear (&feed->lock);
  g_free (feed);
}

void
cuv_feed_start (CuvFeed *feed)
{
  gst_element_set_state (feed->pipeline, GST_STATE_PLAYING);
}

GstBus *
cuv_feed_get_bus (CuvFeed *feed)
{
  return GST_ELEMENT_BUS (feed->pipeline);
}

gboolean
cuv_feed_is_clip_error (CuvFeed *feed, GstMessage *message)
{
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR &&
      GST_MESSAGE_SRC (message) == GST_OBJECT (feed->recorder);
}

gboolean
cuv_feed_is_refused_by_gpu (CuvFeed *feed, GstMessage *message)
{
  return cuv_feed_get_last_frame_time (feed) == 0 &&
      !cuv_source_has_sent (message) && cuv_bin_decodes_on_gpu (feed->pipeline);
}

gint64
cuv_feed_get_last_frame_time (CuvFeed *feed)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&feed->lock);

  return feed->last_frame_time;
}

static void
end_stream (GstElement *entry)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (entry, "sink");

  gst_pad_send_event (pad, gst_event_new_eos ());
}

void
cuv_feed_end (CuvFeed *feed)
{
  GstElement *audio;

  g_mutex_lock (&feed->lock);
  audio = feed->audio;
  g_mutex_unlock (&feed->lock);
  end_stream (feed->tee);
  if (audio)
    end_stream (audio);
}

void
cuv_feed_end_analysis (CuvFeed *feed)
{
  gst_pad_send_event (feed->frames, gst_event_new_eos ());
}
