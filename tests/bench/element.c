/* Times one element, frame by frame. */
#include "cudavision.h"
#include "feed.h"
#include "usage.h"

/* Keeps every frame until the stream ends. */
#define STORE \
  "queue max-size-buffers=0 max-size-bytes=0 max-size-time=0 " \
  "min-threshold-buffers=1000000000"

typedef struct
{
  gint n_to_skip;
  GstClockTime entered;
  GArray *milliseconds;
  guint64 n_objects;
} Stopwatch;

static GstPadProbeReturn
on_enter (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stopwatch *watch = data;

  watch->entered = gst_util_get_timestamp ();
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_leave (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stopwatch *watch = data;
  gdouble elapsed = (gst_util_get_timestamp () - watch->entered) / 1e6;

  if (watch->n_to_skip-- <= 0) {
    g_array_append_val (watch->milliseconds, elapsed);
    watch->n_objects += gst_cuda_vision_get_n_objects (info->data);
  }
  return GST_PAD_PROBE_OK;
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  gdouble first = *(const gdouble *) a, second = *(const gdouble *) b;

  return (first > second) - (first < second);
}

static void
report_times (Stopwatch *watch, JsonObject *result)
{
  const gdouble *times = &g_array_index (watch->milliseconds, gdouble, 0);
  guint n = watch->milliseconds->len;
  gdouble sum = 0;

  g_array_sort (watch->milliseconds, compare_times);
  for (guint i = 0; i < n; i++)
    sum += times[i];
  json_object_set_int_member (result, "frames", n);
  json_object_set_double_member (result, "mean_ms", sum / n);
  json_object_set_double_member (result, "median_ms", times[n / 2]);
  json_object_set_double_member (result, "p99_ms", times[(n * 99 - 1) / 100]);
  json_object_set_int_member (result, "objects", watch->n_objects);
}

gboolean
bench_element (const gchar *description, const BenchFrames *frames,
    gint n_skipped, JsonObject *result, GError **error)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  Stopwatch watch = { .n_to_skip = n_skipped, .milliseconds = times };
  g_autofree gchar *text = g_strconcat (STORE " ! ", description, NULL);
  g_autoptr (BenchFeed) feed = bench_feed_new (text, frames, error);
  g_autoptr (GstElement) element = NULL;
  gdouble mib_before;

  if (!feed)
    return FALSE;
  element = bench_pipeline_get_last (feed->pipeline);
  gst_pad_add_probe (element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      on_enter, &watch, NULL);
  gst_pad_add_probe (element->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      on_leave, &watch, NULL);

  if (!bench_feed_push (feed, 0, frames->n_frames, error))
    return FALSE;
  mib_before = bench_device_mib (feed->pipeline);
  if (!bench_feed_finish (feed, error))
    return FALSE;
  if (times->len == 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "No frame is left to time after skipping %d", n_skipped);
    return FALSE;
  }
  report_times (&watch, result);
  json_object_set_double_member (
      result, "device_mib", bench_device_mib (feed->pipeline) - mib_before);
  return TRUE;
}
