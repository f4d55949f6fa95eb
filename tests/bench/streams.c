/* Measures many streams in one process. */
#include "feed.h"
#include "usage.h"

static guint64
count_frames (BenchPipeline *pipeline, gint n_streams)
{
  guint64 total = 0;

  for (gint i = 0; i < n_streams; i++) {
    g_autofree gchar *name = g_strdup_printf ("sink%d", i);
    g_autoptr (GstElement) sink =
        gst_bin_get_by_name (GST_BIN (pipeline), name);
    g_autoptr (GstStructure) stats = NULL;
    guint64 rendered = 0;

    g_object_get (sink, "stats", &stats, NULL);
    gst_structure_get_uint64 (stats, "rendered", &rendered);
    total += rendered;
  }
  return total;
}

/* Before GStreamer 1.26, threads spin to queue a message. With many more of
 * them than cores, the spinning can crowd out all work. */
static GstBusSyncReply
drop_results (GstBus *bus, GstMessage *message, gpointer unused)
{
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT ? GST_BUS_DROP
                                                           : GST_BUS_PASS;
}

gboolean
bench_streams (const gchar *description, gint n_streams, JsonObject *result,
    GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (BenchPipeline) pipeline = NULL;
  g_autoptr (GTimer) timer = g_timer_new ();
  gdouble cpu_seconds, seconds;
  guint64 n_frames;

  for (gint i = 0; i < n_streams; i++)
    g_string_append_printf (
        text, "%s ! " BENCH_SINK " name=sink%d ", description, i);
  pipeline = bench_pipeline_new (text->str, error);
  if (!pipeline)
    return FALSE;
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), drop_results, NULL, NULL);

  /* Decoders and models are set up while the first frames reach the sinks. */
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  if (!bench_pipeline_wait (pipeline, GST_MESSAGE_ASYNC_DONE, error))
    return FALSE;

  json_object_set_double_member (
      result, "start_seconds", g_timer_elapsed (timer, NULL));
  g_timer_start (timer);
  cpu_seconds = bench_cpu_seconds ();
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  if (!bench_pipeline_wait (pipeline, GST_MESSAGE_EOS, error))
    return FALSE;
  seconds = g_timer_elapsed (timer, NULL);
  cpu_seconds = bench_cpu_seconds () - cpu_seconds;

  n_frames = count_frames (pipeline, n_streams) - n_streams;
  json_object_set_int_member (result, "frames", n_frames);
  json_object_set_double_member (
      result, "frames_per_second", n_frames / seconds);
  json_object_set_double_member (result, "busy_cores", cpu_seconds / seconds);
  json_object_set_double_member (result, "resident_mib", bench_host_mib ());
  json_object_set_double_member (
      result, "device_mib", bench_device_mib (pipeline));
  return TRUE;
}
