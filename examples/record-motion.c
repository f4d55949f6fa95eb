/* Saves a clip for each motion event of an H.264 or H.265 camera or file,
 * without re-encoding. A clip starts at a key frame at least PRE_ROLL before
 * the first moving frame, and ends after cudabgfg's `motion-gap` of quiet.
 *
 *   record-motion rtsp://door/stream clips */
#include <glib-unix.h>
#include <gst/gst.h>

#define PRE_ROLL (2 * GST_SECOND)
/* An event is announced late, by the decoder's delay and `motion-min-time`. */
#define HISTORY (PRE_ROLL + 10 * GST_SECOND)

typedef struct
{
  const gchar *folder;
  const gchar *parser; /* the name of the one for the source's codec */
  GstElement *pipeline;

  /* Guards the rest, as the parser and cudabgfg may have a thread each. */
  GMutex lock;
  GQueue history; /* of GstSample: encoded frames, from a key frame on */
  GstElement *clip; /* the pipeline that writes a file, during an event */
  guint n_clips;
} Recorder;

static gboolean
is_key_frame (GstBuffer *frame)
{
  return !GST_BUFFER_FLAG_IS_SET (frame, GST_BUFFER_FLAG_DELTA_UNIT);
}

/* Drops all before the last key frame that is at least @span before @time. */
static void
trim_history (GQueue *history, GstClockTime time, GstClockTime span)
{
  GList *start = history->head;

  for (GList *link = history->head; link; link = link->next) {
    GstBuffer *frame = gst_sample_get_buffer (link->data);

    if (is_key_frame (frame) && GST_BUFFER_PTS_IS_VALID (frame) &&
        GST_BUFFER_PTS (frame) + span <= time)
      start = link;
  }
  while (history->head != start)
    gst_sample_unref (g_queue_pop_head (history));
}

static void
write_frame (gpointer sample, gpointer clip)
{
  g_autoptr (GstElement) in = gst_bin_get_by_name (clip, "in");
  GstFlowReturn flow;

  g_signal_emit_by_name (in, "push-sample", sample, &flow);
}

/* Hands a clip's errors to the main loop, and keeps its end for close_clip. */
static GstBusSyncReply
on_clip_message (GstBus *bus, GstMessage *message, gpointer pipeline)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_element_post_message (pipeline, gst_message_ref (message));
  return GST_BUS_PASS;
}

static void
open_clip (Recorder *recorder, GstClockTime first_motion)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree gchar *date = g_date_time_format (now, "%Y%m%d-%H%M%S");
  g_autofree gchar *path = g_strdup_printf (
      "%s/%s-%04u.mkv", recorder->folder, date, ++recorder->n_clips);
  g_autofree gchar *description =
      g_strdup_printf ("appsrc name=in format=time ! %s "
                       "! matroskamux offset-to-zero=true ! filesink name=out",
          recorder->parser);
  GstElement *clip = gst_parse_launch (description, NULL);
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (clip), "out");
  g_autoptr (GstBus) bus = gst_element_get_bus (clip);

  g_print ("Motion at %.2f s: %s\n", (gdouble) first_motion / GST_SECOND, path);
  g_object_set (out, "location", path, NULL);
  gst_bus_set_sync_handler (bus, on_clip_message, recorder->pipeline, NULL);
  gst_element_set_state (clip, GST_STATE_PLAYING);
  trim_history (&recorder->history, first_motion, PRE_ROLL);
  g_queue_foreach (&recorder->history, write_frame, clip);
  recorder->clip = clip;
}

static void
close_clip (Recorder *recorder)
{
  g_autoptr (GstElement) clip = g_steal_pointer (&recorder->clip);
  g_autoptr (GstElement) in = gst_bin_get_by_name (GST_BIN (clip), "in");
  g_autoptr (GstBus) bus = gst_element_get_bus (clip);
  GstFlowReturn flow;

  g_signal_emit_by_name (in, "end-of-stream", &flow);
  gst_message_unref (gst_bus_timed_pop_filtered (
      bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  gst_element_set_state (clip, GST_STATE_NULL);
}

static GstPadProbeReturn
on_encoded_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Recorder *recorder = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recorder->lock);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstBuffer *frame = GST_PAD_PROBE_INFO_BUFFER (info);
  GstSample *sample;

  if (g_queue_is_empty (&recorder->history) && !is_key_frame (frame))
    return GST_PAD_PROBE_OK;
  sample = gst_sample_new (frame, caps, NULL, NULL);
  g_queue_push_tail (&recorder->history, sample);
  if (recorder->clip)
    write_frame (sample, recorder->clip);
  if (is_key_frame (frame))
    trim_history (&recorder->history, GST_BUFFER_PTS (frame), HISTORY);
  return GST_PAD_PROBE_OK;
}

/* Runs in cudabgfg's thread, so a file cannot race ahead of its events. An open
 * event also ends when the stream does, and when the pipeline stops. */
static void
on_event (GstBus *bus, GstMessage *message, Recorder *recorder)
{
  const GstStructure *event = gst_message_get_structure (message);
  guint64 time;

  if (!gst_message_has_name (message, "motion"))
    return;
  g_mutex_lock (&recorder->lock);
  if (gst_structure_get_uint64 (event, "motion_begin", &time))
    open_clip (recorder, time);
  else
    close_clip (recorder);
  g_mutex_unlock (&recorder->lock);
}

static gboolean
on_interrupt (gpointer loop)
{
  g_main_loop_quit (loop);
  return G_SOURCE_CONTINUE;
}

static void
on_error (GstBus *bus, GstMessage *message, GError **error)
{
  if (!*error)
    gst_message_parse_error (message, error, NULL);
}

/* Only now is the codec known. Further video tracks stay unlinked. */
static void
on_video (GstElement *source, GstPad *pad, Recorder *recorder)
{
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);
  g_autoptr (GstElement) decoder =
      gst_bin_get_by_name (GST_BIN (recorder->pipeline), "decoder");
  g_autoptr (GstPad) encoded = NULL;
  const GstStructure *codec = gst_caps_get_structure (caps, 0);
  GstElement *parser;

  if (recorder->parser)
    return;
  recorder->parser = gst_structure_has_name (codec, "video/x-h265")
      ? "h265parse"
      : "h264parse";
  /* With this interval, decoding can start at any key frame. */
  parser = gst_element_factory_make_full (
      recorder->parser, "config-interval", -1, NULL);
  encoded = gst_element_get_static_pad (parser, "src");
  gst_pad_add_probe (
      encoded, GST_PAD_PROBE_TYPE_BUFFER, on_encoded_frame, recorder, NULL);
  gst_bin_add (GST_BIN (recorder->pipeline), parser);
  gst_element_link_many (source, parser, decoder, NULL);
  gst_element_sync_state_with_parent (parser);
}

static void
record (Recorder *recorder, const gchar *place, GError **error)
{
  g_autofree gchar *uri = gst_uri_is_valid (place)
      ? g_strdup (place)
      : gst_filename_to_uri (place, NULL);
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GstElement) in =
      gst_bin_get_by_name (GST_BIN (recorder->pipeline), "in");
  g_autoptr (GstBus) bus = gst_element_get_bus (recorder->pipeline);

  g_object_set (in, "uri", uri, NULL);
  g_signal_connect (in, "pad-added", G_CALLBACK (on_video), recorder);
  gst_bus_enable_sync_message_emission (bus);
  gst_bus_add_signal_watch (bus);
  g_object_connect (bus, "signal::sync-message::element", on_event, recorder,
      "signal::message::error", on_error, error,
      "swapped-signal::message::error", g_main_loop_quit, loop,
      "swapped-signal::message::eos", g_main_loop_quit, loop, NULL);
  g_unix_signal_add (SIGINT, on_interrupt, loop);
  g_unix_signal_add (SIGTERM, on_interrupt, loop);

  gst_element_set_state (recorder->pipeline, GST_STATE_PLAYING);
  g_main_loop_run (loop);
  gst_element_set_state (recorder->pipeline, GST_STATE_NULL);
  gst_bus_remove_signal_watch (bus);
  g_queue_clear_full (&recorder->history, (GDestroyNotify) gst_sample_unref);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = NULL;

  gst_init (&argc, &argv);
  if (argc != 3) {
    g_printerr ("Usage: %s URI_OR_FILE FOLDER\n", argv[0]);
    return 2;
  }
  if (g_mkdir_with_parents (argv[2], 0777) != 0) {
    g_printerr ("Cannot make %s: %s\n", argv[2], g_strerror (errno));
    return 1;
  }
  pipeline = gst_parse_launch (
      "uridecodebin name=in caps=\"video/x-h264; video/x-h265\" "
      "expose-all-streams=false "
      "decodebin name=decoder ! videoconvert ! cudabgfg ! fakesink",
      &error);
  if (!error)
    record (&(Recorder){ .folder = argv[2], .pipeline = pipeline }, argv[1],
        &error);

  if (g_error_matches (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN))
    g_printerr ("%s has no H.264 or H.265 video to decode\n", argv[1]);
  else if (error)
    g_printerr ("%s\n", error->message);
  return error ? 1 : 0;
}
