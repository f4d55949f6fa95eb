/* Saves a clip for each motion event of a camera or file, with its sound and
 * without re-encoding.
 *
 *   record-motion rtsp://door/stream clips */
#include <glib-unix.h>
#include <gst/gst.h>

#define VIDEO "video/x-h264; video/x-h265; image/jpeg"
#define SOUND \
  "audio/mpeg; audio/x-opus; audio/x-alaw; audio/x-mulaw; audio/x-raw"
#define PIPELINE \
  "uridecodebin name=in expose-all-streams=false caps=\"" VIDEO "; " SOUND \
  "\" " \
  "in. ! capsfilter name=video caps=\"" VIDEO "\" ! tee name=t " \
  "t. ! queue ! decodebin ! videoconvert ! cudabgfg ! rec.trigger " \
  "t. ! queue ! rec.video " \
  "in. ! capsfilter caps=\"" SOUND "\" ! queue ! rec.audio " \
  "cudavisionrecord name=rec"

static GMainLoop *loop;
static gint motion_centiseconds; /* when the latest event began */

static void
on_event (GstBus *bus, GstMessage *message)
{
  guint64 time;

  if (gst_structure_get_uint64 (
          gst_message_get_structure (message), "motion_begin", &time))
    g_atomic_int_set (&motion_centiseconds, (gint) (time / (10 * GST_MSECOND)));
}

static gchar *
name_clip (GstElement *recorder, guint index, const gchar *folder)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree gchar *date = g_date_time_format (now, "%Y%m%d-%H%M%S");
  gchar *path = g_strdup_printf ("%s/%s-%04u.mkv", folder, date, index + 1);

  g_print ("Motion at %.2f s: %s\n",
      g_atomic_int_get (&motion_centiseconds) / 100., path);
  return path;
}

static gboolean
quit (gpointer unused)
{
  g_main_loop_quit (loop);
  return G_SOURCE_CONTINUE;
}

static void
on_error (GstBus *bus, GstMessage *message, GError **error)
{
  if (!*error)
    gst_message_parse_error (message, error, NULL);
  quit (NULL);
}

/* Sound alone would never end the pipeline. */
static void
check_for_video (GstElement *source)
{
  g_autoptr (GstElement) filter =
      gst_bin_get_by_name (GST_BIN (GST_ELEMENT_PARENT (source)), "video");

  if (!gst_pad_is_linked (filter->sinkpads->data))
    GST_ELEMENT_ERROR (source, CORE, MISSING_PLUGIN, (NULL), (NULL));
}

static void
record (GstElement *pipeline, const gchar *place, gchar *folder, GError **error)
{
  g_autofree gchar *uri = gst_uri_is_valid (place)
      ? g_strdup (place)
      : gst_filename_to_uri (place, NULL);
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstElement) recorder =
      gst_bin_get_by_name (GST_BIN (pipeline), "rec");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  g_object_set (source, "uri", uri, NULL);
  g_signal_connect (source, "no-more-pads", G_CALLBACK (check_for_video), NULL);
  g_signal_connect (
      recorder, "format-location", G_CALLBACK (name_clip), folder);
  gst_bus_enable_sync_message_emission (bus);
  gst_bus_add_signal_watch (bus);
  g_object_connect (bus, "signal::sync-message::element", on_event, NULL,
      "signal::message::error", on_error, error, "signal::message::eos", quit,
      NULL, NULL);
  g_unix_signal_add (SIGINT, quit, NULL);
  g_unix_signal_add (SIGTERM, quit, NULL);

  loop = g_main_loop_new (NULL, FALSE);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_main_loop_run (loop);
  /* This completes an open clip. */
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_remove_signal_watch (bus);
  g_main_loop_unref (loop);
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
  pipeline = gst_parse_launch (PIPELINE, &error);
  if (!error)
    record (pipeline, argv[1], argv[2], &error);
  if (g_error_matches (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN))
    g_printerr ("%s has no H.264, H.265 or MJPEG video to decode\n", argv[1]);
  else if (error)
    g_printerr ("%s\n", error->message);
  return error ? 1 : 0;
}
