/* What may happen in the middle of a stream. */
#include "support/stream.h"

#define N_FRAMES 8

static GstVideoInfo
usual_video (void)
{
  return test_video (GST_VIDEO_FORMAT_NV12, 96, 64);
}

static TestStream *
run_undisturbed (const TestSubject *subject, GstVideoInfo info, guint n_frames)
{
  TestSubject on_cpu = test_reference_of (subject);

  return test_stream_run (&on_cpu, info, n_frames);
}

static void
assert_started_anew (TestStream *stream)
{
  g_autoptr (TestStream) fresh =
      run_undisturbed (&stream->subject, stream->info, N_FRAMES);

  test_stream_play (stream, 0, N_FRAMES);
  test_stream_assert_same (stream, fresh, "mask");
  test_stream_assert_same (stream, fresh, "picture");
}

static void
check_size_changes (const TestSubject *subject)
{
  static const gint sizes[][2] = { { 130, 75 }, { 75, 130 }, { 1, 1 },
    { 96, 64 } };
  g_autoptr (TestStream) stream =
      test_stream_run (subject, usual_video (), N_FRAMES);

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    test_stream_set_video (
        stream, test_video (GST_VIDEO_FORMAT_NV12, sizes[i][0], sizes[i][1]));
    assert_started_anew (stream);
  }
}

GST_START_TEST (test_a_new_size_starts_a_new_model)
{
  test_check_each_subject (__i__, check_size_changes);
}
GST_END_TEST;

static void
check_format_changes (const TestSubject *subject)
{
  static const GstVideoFormat same_samples[] = { GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_YV12, GST_VIDEO_FORMAT_NV12 };
  g_autoptr (TestStream) stream = test_stream_new (subject);
  g_autoptr (TestStream) reference =
      run_undisturbed (subject, usual_video (), N_FRAMES);

  for (guint index = 0; index < N_FRAMES; index++) {
    test_stream_set_video (
        stream, test_video (same_samples[index / 2], 96, 64));
    test_stream_play (stream, index, index + 1);
  }
  test_stream_assert_same (stream, reference, "");
}

GST_START_TEST (test_a_new_format_keeps_the_model)
{
  test_check_each_subject (__i__, check_format_changes);
}
GST_END_TEST;

static TestStream *
run_through_colour_models (const TestSubject *subject)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_GRAY8,
    GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_YUY2 };
  TestStream *stream = test_stream_new (subject);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    test_stream_set_video (stream, test_video (formats[i], 96, 64));
    test_stream_play (stream, i * N_FRAMES, (i + 1) * N_FRAMES);
  }
  return stream;
}

static void
check_colour_changes (const TestSubject *subject)
{
  TestSubject on_cpu = test_reference_of (subject);
  g_autoptr (TestStream) stream = run_through_colour_models (subject);
  g_autoptr (TestStream) reference = run_through_colour_models (&on_cpu);

  test_stream_assert_same (stream, reference, "");
}

GST_START_TEST (test_between_grey_and_colour)
{
  test_check_each_subject (__i__, check_colour_changes);
}
GST_END_TEST;

static void
check_memory_changes (const TestSubject *subject)
{
  g_autoptr (TestStream) stream = test_stream_new (subject);
  g_autoptr (TestStream) reference =
      run_undisturbed (subject, usual_video (), N_FRAMES);

  for (guint index = 0; index < N_FRAMES; index += 2) {
    test_stream_set_video (stream, usual_video ());
    test_stream_play (stream, index, index + 2);
    stream->subject.in_cuda_memory = !stream->subject.in_cuda_memory;
  }
  test_stream_assert_same (stream, reference, "");
}

GST_START_TEST (test_a_new_kind_of_memory_keeps_the_model)
{
  test_check_each_subject (__i__, check_memory_changes);
}
GST_END_TEST;

GST_START_TEST (test_frames_of_another_context_start_a_new_model)
{
  static const gchar *const methods[] = { "method=knn", "method=fgd",
    "method=mog2", "method=adaptive" };
  g_autoptr (GstHarness) foreign = gst_harness_new ("cudaupload");

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++) {
    TestSubject subject = { test_chain (methods[i], 0), TEST_CUDA, TRUE };
    g_autoptr (TestStream) stream =
        test_stream_run (&subject, usual_video (), N_FRAMES);
    GstHarness *own = stream->uploader;

    stream->uploader = foreign;
    test_stream_set_video (stream, usual_video ());
    assert_started_anew (stream);
    stream->uploader = own;
    assert_started_anew (stream);
  }
}
GST_END_TEST;

static void
flush (TestStream *stream)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (stream->harness, gst_event_new_flush_start ());
  fail_unless_equals_int (
      gst_harness_push (stream->harness, test_stream_frame (stream, 0)),
      GST_FLOW_FLUSHING);
  gst_harness_push_event (stream->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (stream->harness, gst_event_new_segment (&segment));
}

static void
end_and_reuse (TestStream *stream)
{
  fail_unless (gst_harness_push_event (stream->harness, gst_event_new_eos ()));
  fail_unless (gst_harness_push_event (
      stream->harness, gst_event_new_stream_start ("again")));
  test_stream_set_video (stream, stream->info);
}

static void
leave_a_gap (TestStream *stream)
{
  GstBuffer *empty = gst_buffer_new ();

  fail_unless (gst_harness_push_event (
      stream->harness, gst_event_new_gap (GST_SECOND / 5, GST_MSECOND)));
  GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
  fail_unless_equals_int (
      gst_harness_push (stream->harness, empty), GST_FLOW_OK);
  empty = gst_harness_try_pull (stream->harness);
  gst_clear_buffer (&empty);
}

static void
check_interruptions (const TestSubject *subject)
{
  void (*interruptions[]) (
      TestStream *) = { flush, end_and_reuse, leave_a_gap };
  g_autoptr (TestStream) reference =
      run_undisturbed (subject, usual_video (), N_FRAMES);

  for (gsize i = 0; i < G_N_ELEMENTS (interruptions); i++) {
    g_autoptr (TestStream) stream =
        test_stream_run (subject, usual_video (), N_FRAMES / 2);

    interruptions[i](stream);
    test_stream_play (stream, N_FRAMES / 2, N_FRAMES);
    test_stream_assert_same (stream, reference, "mask");
  }
}

GST_START_TEST (test_flushes_ends_and_gaps_keep_the_model)
{
  test_check_each_subject (__i__, check_interruptions);
}
GST_END_TEST;

static void
check_timestamps (const TestSubject *subject)
{
  static const GstClockTime times[N_FRAMES] = { GST_CLOCK_TIME_NONE,
    100 * GST_SECOND, 100 * GST_SECOND, 99 * GST_SECOND, 0, GST_CLOCK_TIME_NONE,
    GST_CLOCK_TIME_NONE - 1, GST_SECOND };
  g_autoptr (TestStream) stream = test_stream_run (subject, usual_video (), 0);
  g_autoptr (TestStream) reference =
      run_undisturbed (subject, usual_video (), N_FRAMES);

  for (guint index = 0; index < N_FRAMES; index++) {
    GstBuffer *buffer = test_stream_frame (stream, index);

    GST_BUFFER_PTS (buffer) = times[index];
    GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
    test_stream_push (stream, buffer);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (stream->last), times[index]);
  }
  test_stream_assert_same (stream, reference, "mask");
}

GST_START_TEST (test_missing_and_backward_timestamps)
{
  test_check_each_subject (__i__, check_timestamps);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_a_new_size_starts_a_new_model);
  test_add_on_each_backend (tcase, test_a_new_format_keeps_the_model);
  test_add_on_gpu (tcase, test_between_grey_and_colour);
  test_add_on_gpu (tcase, test_a_new_kind_of_memory_keeps_the_model);
  test_add_on_gpu (tcase, test_frames_of_another_context_start_a_new_model);
  test_add_on_each_backend (tcase, test_flushes_ends_and_gaps_keep_the_model);
  test_add_on_each_backend (tcase, test_missing_and_backward_timestamps);
}

TEST_MAIN ("changes", add_tests)
