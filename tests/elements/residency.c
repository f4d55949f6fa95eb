/* Frames and masks stay on the GPU, in memory that is allocated once. */
#include <gio/gio.h>
#include <glib/gstdio.h>

#include "support/pipeline.h"
#include "support/spy.h"

#define N_WARM_FRAMES 20
#define N_FRAMES TEST_AMOUNT (60, 26)
#define N_DECODED_FRAMES 12
#define MASK_BYTES ((gsize) 1920 * 1080)

static void
check_steady_state (const TestSubject *subject)
{
  g_autoptr (TestStream) stream = test_stream_run (
      subject, test_video (GST_VIDEO_FORMAT_NV12, 96, 64), N_WARM_FRAMES);
  guint before = test_spy_read ().calls[TEST_ALLOCATION];

  test_stream_play (stream, N_WARM_FRAMES, N_FRAMES);
  fail_unless (before > 0);
  fail_unless (test_spy_read ().calls[TEST_ALLOCATION] == before,
      "%s goes on allocating", subject->description);
}

GST_START_TEST (test_nothing_is_allocated_in_the_steady_state)
{
  test_check_each_subject (__i__, check_steady_state);
}
GST_END_TEST;

/* As behind a tee, or behind a decoder that still holds its frame. */
static void
check_shared_frames (const TestSubject *subject)
{
  GstVideoInfo info = test_video (GST_VIDEO_FORMAT_NV12, 64, 48);
  TestSubject on_cpu = test_reference_of (subject);
  g_autoptr (TestStream) stream = test_stream_run (subject, info, 0);
  g_autoptr (TestStream) reference = test_stream_run (&on_cpu, info, N_FRAMES);
  guint before = 0;

  for (guint index = 0; index < N_FRAMES; index++) {
    g_autoptr (GstBuffer) frame = test_stream_frame (stream, index);

    if (index == N_WARM_FRAMES)
      before = test_spy_read ().calls[TEST_ALLOCATION];
    test_stream_push (stream, gst_buffer_ref (frame));
  }
  fail_unless_equals_int (test_spy_read ().calls[TEST_ALLOCATION], before);
  test_stream_assert_same (stream, reference, "");
}

GST_START_TEST (test_shared_frames_cost_no_allocations)
{
  check_shared_frames (&(TestSubject){ "cudabgfg", TEST_CUDA, TRUE });
  check_shared_frames (&(TestSubject){ test_chain ("", 0), TEST_CUDA, TRUE });
  check_shared_frames (
      &(TestSubject){ "cudabgfg output=mask", TEST_CUDA, TRUE });
}
GST_END_TEST;

/* Fails if as much as a tenth of one mask has come down since @before, for all
 * of the frames together. Then reads a mask, to show that this would be seen.
 */
static void
assert_only_results_came_down (GstSample *last, const TestDriverUse *before)
{
  TestDriverUse after = test_spy_read ();

  fail_unless (after.calls[TEST_LAUNCH] > before->calls[TEST_LAUNCH]);
  fail_unless (
      after.downloaded_bytes - before->downloaded_bytes < MASK_BYTES / 10,
      "%zu bytes came down", after.downloaded_bytes - before->downloaded_bytes);

  g_bytes_unref (test_read_mask (gst_sample_get_buffer (last)));
  fail_unless (
      test_spy_read ().downloaded_bytes - after.downloaded_bytes >= MASK_BYTES);
}

static void
check_residency (const gchar *source, const gchar *elements, guint n_frames)
{
  TestDriverUse before = test_spy_read ();
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (TEST_CUDA,
      "%s ! %s ! " TEST_SINK " name=sink max-buffers=2", source, elements);
  g_autoptr (GstSample) sample = NULL;

  for (guint i = 0; i < n_frames; i++) {
    g_clear_pointer (&sample, gst_sample_unref);
    sample = test_pipeline_pull (pipeline, "sink");
    fail_unless (sample != NULL);
  }
  assert_only_results_came_down (sample, &before);
}

GST_START_TEST (test_uploaded_frames_stay_on_the_gpu)
{
  check_residency ("videotestsrc pattern=ball num-buffers=3 ! "
                   "video/x-raw,format=NV12,width=1920,height=1080 ! "
                   "cudaupload ! " TEST_CUDA_CAPS,
      test_chain ("", 96), 3);
}
GST_END_TEST;

/* The host may have been given the clip, for want of ffmpeg. */
static gchar *
find_h264_clip (const gchar *folder)
{
  const gchar *given = test_clip_path ("vtest-1080p.mp4");
  g_autofree gchar *path = g_build_filename (folder, "clip.mp4", NULL);
  g_autoptr (GSubprocess) ffmpeg = NULL;

  if (g_file_test (given, G_FILE_TEST_EXISTS))
    return g_strdup (given);
  ffmpeg = g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, "ffmpeg", "-v",
      "error", "-i", test_clip_path ("vtest.avi"), "-frames:v", "60", "-s",
      "1920x1080", "-c:v", "libx264", "-pix_fmt", "yuv420p", path, NULL);
  fail_unless (ffmpeg && g_subprocess_wait_check (ffmpeg, NULL, NULL),
      "ffmpeg could not make an H.264 clip");
  return g_steal_pointer (&path);
}

static void
check_decoded_results (const gchar *source)
{
  g_autofree gchar *tail = g_strdup_printf (
      "cudabgfg ! cudahaardetect profile=\"%s\" min-size-height=150 "
      "min-neighbors=1 ! " TEST_SINK " name=sink max-buffers=2",
      test_opencv_path ("haarcascades/haarcascade_fullbody.xml"));
  g_autoptr (TestPipeline) on_gpu =
      test_pipeline_new (TEST_CUDA, "%s ! %s", source, tail);
  g_autoptr (TestPipeline) on_cpu =
      test_pipeline_new (TEST_CPU, "%s ! video/x-raw ! %s", source, tail);
  gboolean found_people = FALSE;

  for (guint i = 0; i < N_DECODED_FRAMES; i++) {
    g_autoptr (GstSample) sample = test_pipeline_pull (on_gpu, "sink");
    g_autoptr (GstSample) reference = test_pipeline_pull (on_cpu, "sink");
    g_autofree gchar *got = test_summarise_sample (sample);
    g_autofree gchar *wanted = test_summarise_sample (reference);

    fail_unless (g_str_equal (got, wanted), "frame %u differs", i);
    found_people |= strstr (got, "face") != NULL;
  }
  fail_unless (found_people);
}

GST_START_TEST (test_decoded_frames_stay_on_the_gpu)
{
  g_autofree gchar *folder = NULL, *clip = NULL, *source = NULL;
  g_autofree gchar *main_job = g_strdup_printf (
      "cudabgfg ! cudahaardetect profile=\"%s\"",
      test_opencv_path ("haarcascades/haarcascade_frontalface_default.xml"));

  folder = g_dir_make_tmp (NULL, NULL);
  clip = find_h264_clip (folder);
  source = g_strdup_printf (
      "filesrc location=\"%s\" ! qtdemux ! h264parse ! nvh264dec", clip);
  check_residency (source, main_job, N_FRAMES);
  check_decoded_results (source);
  if (g_str_has_prefix (clip, folder))
    g_remove (clip);
  g_remove (folder);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  g_autoptr (GstElementFactory) decoder =
      gst_element_factory_find ("nvh264dec");

  test_watch_pipelines (tcase);
  test_add_on_gpu (tcase, test_nothing_is_allocated_in_the_steady_state);
  test_add_on_gpu (tcase, test_shared_frames_cost_no_allocations);
  test_add_on_gpu (tcase, test_uploaded_frames_stay_on_the_gpu);
  if (decoder)
    test_add_on_gpu (tcase, test_decoded_frames_stay_on_the_gpu);
  else
    test_report_skip (
        "test_decoded_frames_stay_on_the_gpu", "GStreamer has no nvh264dec");
}

TEST_MAIN ("residency", add_tests)
