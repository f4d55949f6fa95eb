/* Millions of raw hits. */
#include "support/stream.h"

#define MAX_OBJECTS 20000
#define HEIGHT TEST_AMOUNT (1080, 110)

static TestStream *
scan_noise (TestBackend backend, const gchar *description)
{
  TestStream *stream =
      test_stream_run (&(TestSubject){ description, backend, FALSE },
          test_video (GST_VIDEO_FORMAT_GRAY8, 1920, HEIGHT), 0);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint8 *bytes = g_malloc (stream->info.size);

  for (gsize i = 0; i < stream->info.size; i++)
    bytes[i] = g_rand_boolean (random) ? 255 : 0;
  fail_unless_equals_int (
      gst_harness_push (
          stream->harness, gst_buffer_new_wrapped (bytes, stream->info.size)),
      GST_FLOW_OK);
  stream->last = gst_harness_pull (stream->harness);
  return stream;
}

static gchar *
describe (guint min_neighbors)
{
  return g_strdup_printf (
      "cudahaardetect profile=%s min-size-width=0 min-size-height=0 "
      "max-size-width=40 max-size-height=40 pixel-step=1 "
      "max-objects=%u min-neighbors=%u",
      test_careless_cascade (), MAX_OBJECTS, min_neighbors);
}

GST_START_TEST (test_too_many_raw_hits_give_a_warning)
{
  g_autofree gchar *description = describe (0);
  g_autoptr (TestStream) stream = scan_noise (__i__, description);

  fail_unless_equals_int (
      gst_cuda_vision_get_n_objects (stream->last), MAX_OBJECTS);
  test_harness_expect (stream->harness, GST_MESSAGE_WARNING, "max-objects");
}
GST_END_TEST;

GST_START_TEST (test_grouping_counts_every_hit)
{
  g_autofree gchar *description = describe (1);
  g_autoptr (TestStream) stream = scan_noise (__i__, description);
  GstCudaVisionObject object;
  guint n_hits = 0;

  for (guint id = 0; gst_cuda_vision_get_object (stream->last, id, &object);
       id++)
    n_hits += object.neighbors;
  fail_unless (n_hits > TEST_AMOUNT (4000000, 300000), "only %u hits", n_hits);
  fail_unless (test_harness_pop (stream->harness, GST_MESSAGE_WARNING) == NULL);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_too_many_raw_hits_give_a_warning);
  test_add_on_each_backend (tcase, test_grouping_counts_every_hit);
}

TEST_MAIN ("floods", add_tests)
