/* Every format, from the smallest size to the largest. */
#include "support/picture.h"
#include "support/stream.h"

#define N_FRAMES TEST_AMOUNT (6, 3)
#define N_LARGE_FRAMES 2

/* Formats that hold the same samples, and so must give the same results. */
static guint
family_of (GstVideoFormat format)
{
  const GstVideoFormatInfo *info = gst_video_format_get_info (format);

  if (GST_VIDEO_FORMAT_INFO_IS_YUV (info))
    return info->w_sub[1] + info->h_sub[1];
  return GST_VIDEO_FORMAT_INFO_IS_RGB (info) ? 3 : 4;
}

static void
check_formats (
    const TestSubject *subject, gint width, gint height, guint n_frames)
{
  TestSubject on_cpu = test_reference_of (subject);
  TestStream *references[5] = { NULL };

  for (guint i = 0; i < test_n_formats; i++) {
    GstVideoInfo info = test_video (test_formats[i], width, height);
    TestStream **reference = &references[family_of (test_formats[i])];
    g_autoptr (TestStream) stream = test_stream_run (subject, info, n_frames);

    if (!*reference)
      *reference = test_stream_run (&on_cpu, info, n_frames);
    test_stream_assert_same (stream, *reference, "");
  }
  for (gsize i = 0; i < G_N_ELEMENTS (references); i++)
    test_stream_free (references[i]);
}

static void
check_small_sizes (const TestSubject *subject)
{
  check_formats (subject, 1, 1, N_FRAMES);
  check_formats (subject, 2, 2, N_FRAMES);
  check_formats (subject, 33, 17, N_FRAMES);
}

GST_START_TEST (test_every_format_at_small_sizes)
{
  test_check_each_subject (__i__, check_small_sizes);
}
GST_END_TEST;

static void
check_wide_formats (const TestSubject *subject)
{
  check_formats (
      subject, TEST_AMOUNT (854, 150), TEST_AMOUNT (480, 56), N_LARGE_FRAMES);
}

static void
check_odd_formats (const TestSubject *subject)
{
  check_formats (subject, TEST_AMOUNT (1919, 159), TEST_AMOUNT (1079, 103),
      N_LARGE_FRAMES);
}

GST_START_TEST (test_every_format_at_large_sizes)
{
  /* A young model tries all its samples, which is slow on the CPU. */
  const gchar *settings = "knn-samples=2";

  test_check_in_each_memory (
      __i__, test_chain (settings, 48), check_wide_formats);
  test_check_in_each_memory (
      __i__, test_chain (settings, 96), check_odd_formats);
}
GST_END_TEST;

static void
check_one_size (const TestSubject *subject, gint width, gint height)
{
  TestSubject on_cpu = test_reference_of (subject);
  g_autoptr (TestStream) stream = test_stream_run (subject,
      test_video (GST_VIDEO_FORMAT_NV12, width, height), N_LARGE_FRAMES);
  g_autoptr (TestStream) reference = test_stream_run (&on_cpu,
      test_video (GST_VIDEO_FORMAT_I420, width, height), N_LARGE_FRAMES);

  test_stream_assert_same (stream, reference, "");
}

static void
check_wide_screen (const TestSubject *subject)
{
  check_one_size (subject, 854, TEST_AMOUNT (480, 72));
}

GST_START_TEST (test_every_method_at_a_large_size)
{
  test_check_each_subject (__i__, check_wide_screen);
}
GST_END_TEST;

static void
check_extreme_shapes (const TestSubject *subject)
{
  check_one_size (subject, CUV_MAX_FRAME_SIDE, 1);
  check_one_size (subject, 1, CUV_MAX_FRAME_SIDE);
  check_one_size (subject, CUV_MAX_FRAME_SIDE, TEST_AMOUNT (13, 3));
  check_one_size (subject, TEST_AMOUNT (13, 3), CUV_MAX_FRAME_SIDE);
}

GST_START_TEST (test_sizes_at_the_limit)
{
  test_check_each_subject (__i__, check_extreme_shapes);
}
GST_END_TEST;

static void
check_refusal (const TestSubject *subject)
{
  static const gint sizes[][2] = { { CUV_MAX_FRAME_SIDE + 1, 2 },
    { 2, CUV_MAX_FRAME_SIDE + 1 } };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (TestStream) stream = test_stream_new (subject);

    test_stream_set_video (
        stream, test_video (GST_VIDEO_FORMAT_NV12, sizes[i][0], sizes[i][1]));
    fail_unless_equals_int (
        gst_harness_push (stream->harness, test_stream_frame (stream, 0)),
        GST_FLOW_NOT_NEGOTIATED);
  }
}

GST_START_TEST (test_sizes_past_the_limit_are_refused)
{
  test_check_each_subject (__i__, check_refusal);
  test_check_in_each_memory (__i__, "cudavisionoverlay", check_refusal);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_every_format_at_small_sizes);
  test_add_on_each_backend (tcase, test_sizes_at_the_limit);
  test_add_on_each_backend (tcase, test_sizes_past_the_limit_are_refused);
  test_add_on_each_backend (tcase, test_every_method_at_a_large_size);
  test_add_on_each_backend (tcase, test_every_format_at_large_sizes);
}

TEST_MAIN ("formats", add_tests)
