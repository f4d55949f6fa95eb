/* When the GPU lets an element down. */
#include "support/pipeline.h"
#include "support/spy.h"

#define N_FRAMES 3

static GstVideoInfo
usual_video (void)
{
  return test_video (GST_VIDEO_FORMAT_NV12, 64, 48);
}

static guint
count_allocations_held (void)
{
  TestDriverUse use = test_spy_read ();

  return use.calls[TEST_ALLOCATION] - use.calls[TEST_RELEASE];
}

/* Returns FALSE if the subject makes no more than @n_spared such calls. */
static gboolean
fail_one_call (const TestSubject *subject, TestDriverCall call, guint n_spared,
    const gchar *words)
{
  g_autoptr (TestStream) stream = test_stream_run (subject, usual_video (), 0);
  g_autoptr (GstBufferList) frames = gst_buffer_list_new ();
  GstFlowReturn flow;

  for (guint index = 0; index < N_FRAMES; index++)
    gst_buffer_list_add (frames, test_stream_frame (stream, index));
  test_spy_refuse (call, n_spared);
  flow = gst_pad_push_list (stream->harness->srcpad, g_steal_pointer (&frames));
  if (!test_spy_has_refused ()) {
    fail_unless_equals_int (flow, GST_FLOW_OK);
    return FALSE;
  }
  fail_unless (flow == GST_FLOW_ERROR, "%s goes on after failed call %u",
      subject->description, n_spared);
  test_harness_expect (stream->harness, GST_MESSAGE_ERROR, words);
  return TRUE;
}

/* Fails each call in turn, while another stream runs in the same context. */
static void
check_failures (
    const TestSubject *subject, TestDriverCall call, const gchar *words)
{
  TestSubject on_cpu = test_reference_of (subject);
  guint n_held = count_allocations_held (), n_failures = 0;
  TestStream *bystander = test_stream_run (subject, usual_video (), 1);
  g_autoptr (TestStream) reference = NULL;

  while (fail_one_call (subject, call, n_failures, words)) {
    n_failures++;
    test_stream_play (bystander, n_failures, n_failures + 1);
  }
  fail_unless (n_failures > 0);
  reference = test_stream_run (&on_cpu, usual_video (), n_failures + 1);
  test_stream_assert_same (bystander, reference, "");
  test_stream_free (bystander);
  fail_unless_equals_int (count_allocations_held (), n_held);
}

static void
check_allocations (const TestSubject *subject)
{
  if (subject->backend == TEST_CUDA)
    check_failures (subject, TEST_ALLOCATION, "memory");
}

GST_START_TEST (test_each_failed_allocation_is_an_error)
{
  test_check_each_subject (__i__, check_allocations);
}
GST_END_TEST;

static void
check_launches (const TestSubject *subject)
{
  if (subject->backend == TEST_CUDA)
    check_failures (subject, TEST_LAUNCH, "too many resources");
}

GST_START_TEST (test_each_failed_launch_is_an_error)
{
  test_check_each_subject (__i__, check_launches);
}
GST_END_TEST;

GST_START_TEST (test_a_model_that_no_gpu_can_hold)
{
  TestSubject subject = {
    "cudabgfg method=fgd fgd-color-entries=255 fgd-pair-entries=255", TEST_CUDA,
    FALSE
  };
  TestSubject on_cpu = test_reference_of (&subject);
  g_autoptr (TestStream) stream = test_stream_run (
      &subject, test_video (GST_VIDEO_FORMAT_GRAY8, 8192, 8192), 0);
  g_autoptr (TestStream) reference =
      test_stream_run (&on_cpu, usual_video (), N_FRAMES);

  fail_unless_equals_int (
      gst_harness_push (stream->harness,
          gst_buffer_new_wrapped (
              g_malloc0 (stream->info.size), stream->info.size)),
      GST_FLOW_ERROR);
  test_harness_expect (stream->harness, GST_MESSAGE_ERROR, "MiB are free");

  test_stream_set_video (stream, usual_video ());
  test_stream_play (stream, 0, N_FRAMES);
  test_stream_assert_same (stream, reference, "");
}
GST_END_TEST;

GST_START_TEST (test_the_offered_pool_does_without_pinned_memory)
{
  g_autoptr (GstHarness) harness = test_harness_new (TEST_CUDA, "cudabgfg");
  GstVideoInfo info =
      test_harness_set_video (harness, GST_VIDEO_FORMAT_NV12, 64, 48);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  GstBuffer *buffer = NULL;

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  test_spy_refuse (TEST_ALLOCATION, 0);
  fail_unless_equals_int (
      gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
  fail_unless (test_spy_has_refused ());
  fail_unless_equals_int (gst_harness_push (harness, buffer), GST_FLOW_OK);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

GST_START_TEST (test_a_device_that_does_not_exist)
{
  static const gchar *const elements[] = { "cudabgfg", "cudahaardetect",
    "cudavisionoverlay" };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (TestPipeline) pipeline = gst_pipeline_new (NULL);
    g_autoptr (GstMessage) message = NULL;
    g_autoptr (GError) error = NULL;

    gst_bin_add (GST_BIN (pipeline),
        gst_element_factory_make_full (
            elements[i], "cuda-device-id", 999, NULL));
    fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_PLAYING),
        GST_STATE_CHANGE_FAILURE);
    message =
        gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
    gst_message_parse_error (message, &error, NULL);
    fail_unless (strstr (error->message, "no CUDA device 999") != NULL);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_gpu (tcase, test_each_failed_allocation_is_an_error);
  test_add_on_gpu (tcase, test_each_failed_launch_is_an_error);
  test_add_on_gpu (tcase, test_a_model_that_no_gpu_can_hold);
  test_add_on_gpu (tcase, test_the_offered_pool_does_without_pinned_memory);
  test_add_on_gpu (tcase, test_a_device_that_does_not_exist);
}

TEST_MAIN ("faults", add_tests)
