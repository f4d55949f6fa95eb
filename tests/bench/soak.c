/* Watches memory over a long run. */
#include "feed.h"
#include "usage.h"

#define N_SAMPLES 10

gboolean
bench_soak (const gchar *description, const BenchFrames *frames,
    JsonObject *result, GError **error)
{
  g_autoptr (BenchFeed) feed = bench_feed_new (description, frames, error);
  JsonArray *host = json_array_new (), *device = json_array_new ();
  gint64 n_frames = frames->n_frames;

  json_object_set_int_member (result, "frames", n_frames);
  json_object_set_array_member (result, "host_mib", host);
  json_object_set_array_member (result, "device_mib", device);
  if (!feed)
    return FALSE;

  for (gint i = 0; i < N_SAMPLES; i++) {
    if (!bench_feed_push (feed, n_frames * i / N_SAMPLES,
            n_frames * (i + 1) / N_SAMPLES, error))
      return FALSE;
    json_array_add_double_element (host, bench_host_mib ());
    json_array_add_double_element (device, bench_device_mib (feed->pipeline));
  }
  return bench_feed_finish (feed, error);
}
