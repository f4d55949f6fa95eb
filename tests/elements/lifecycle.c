/* Seeks, restarts, and what outlives a pipeline. */
#include "support/pipeline.h"

#define N_FRAMES 8
#define N_CYCLES TEST_AMOUNT (200, 10)
/* An element never gives out the same one again. */
#define TRACK_IDS "track-id\\D*\\d+"

static TestPipeline *
new_pipeline (const TestSubject *subject, guint n_frames)
{
  TestPipeline *pipeline = test_pipeline_new (subject->backend,
      "%s ! %s ! " TEST_SINK " name=sink max-buffers=2",
      test_source (subject, n_frames), subject->description);

  if (subject->backend == TEST_CUDA || subject->in_cuda_memory)
    test_share_cuda_context (pipeline);
  return pipeline;
}

/* Seeks to a segment of one second, and plays its first @n_frames. */
static void
seek_and_play (TestPipeline *pipeline, guint seconds, guint n_frames)
{
  GstClockTime start = seconds * GST_SECOND;

  fail_unless (
      gst_element_seek (pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET, start + GST_SECOND - 1));
  for (guint i = 0; i < n_frames; i++) {
    g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "sink");

    fail_unless (sample != NULL);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)),
        start + i * GST_SECOND / 10);
  }
}

static void
check_seeks (const TestSubject *subject)
{
  g_autoptr (TestPipeline) pipeline = new_pipeline (subject, 1000);

  gst_sample_unref (test_pipeline_pull (pipeline, "sink"));
  seek_and_play (pipeline, 60, 3);
  seek_and_play (pipeline, 5, 3);
  seek_and_play (pipeline, 5, 10);
  g_free (test_pipeline_drain (pipeline, "sink"));
  seek_and_play (pipeline, 0, 10);
}

GST_START_TEST (test_seeks_also_after_the_end)
{
  test_check_each_subject (__i__, check_seeks);
}
GST_END_TEST;

static void
check_restarts (const TestSubject *subject, guint n_cycles, guint n_frames)
{
  g_autoptr (TestPipeline) pipeline = new_pipeline (subject, n_frames);
  g_autofree gchar *first =
      test_pipeline_drain_without (pipeline, "sink", TRACK_IDS);

  fail_unless (*first);
  for (guint cycle = 1; cycle < n_cycles; cycle++) {
    g_autofree gchar *again = NULL;

    gst_element_set_state (pipeline, GST_STATE_NULL);
    again = test_pipeline_drain_without (pipeline, "sink", TRACK_IDS);
    fail_unless (g_str_equal (again, first), "%s differs in cycle %u",
        subject->description, cycle);
  }
}

static void
check_one_restart (const TestSubject *subject)
{
  check_restarts (subject, 2, N_FRAMES);
}

GST_START_TEST (test_a_restart_forgets_the_model)
{
  test_check_each_subject (__i__, check_one_restart);
}
GST_END_TEST;

static guint
count_entries (const gchar *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  guint n = 0;

  while (g_dir_read_name (entries))
    n++;
  return n;
}

GST_START_TEST (test_many_cycles_between_null_and_playing)
{
  g_autofree gchar *all =
      g_strconcat ("cudabgfg method=fgd ! cudabgfg "
                   "method=mog2 ! cudabgfg method=adaptive ! ",
          test_chain ("", 24), " ! cudavisionjson", NULL);
  TestSubject subject = { all, __i__, __i__ == TEST_CUDA };
  guint n_files;

  check_restarts (&subject, 2, 2);
  n_files = count_entries ("/proc/self/fd");
  check_restarts (&subject, N_CYCLES, 2);
  fail_unless_equals_int (count_entries ("/proc/self/fd"), n_files);
}
GST_END_TEST;

/* The masks are first read when the pipeline and its CUDA context are gone. */
static void
check_held_masks (const TestSubject *subject)
{
  TestSubject on_cpu = test_reference_of (subject);
  g_autoptr (TestPipeline) reference = new_pipeline (&on_cpu, N_FRAMES);
  TestPipeline *pipeline = test_pipeline_new (subject->backend,
      "%s ! cudabgfg ! " TEST_SINK " name=sink",
      test_source (subject, N_FRAMES));
  GstBuffer *masks[N_FRAMES];

  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "sink");
    GstCudaVisionMask mask = { 0 };

    fail_unless (
        gst_cuda_vision_get_mask (gst_sample_get_buffer (sample), &mask));
    masks[i] = gst_buffer_ref (mask.buffer);
  }
  test_pipeline_free (pipeline);

  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstSample) sample = test_pipeline_pull (reference, "sink");
    g_autoptr (GBytes) rows = test_read_mask (gst_sample_get_buffer (sample));

    fail_unless_equals_int (
        gst_buffer_memcmp (masks[i], 0, g_bytes_get_data (rows, NULL),
            g_bytes_get_size (rows)),
        0);
    gst_buffer_unref (masks[i]);
  }
}

GST_START_TEST (test_masks_outlive_the_pipeline)
{
  test_check_in_each_memory (__i__, "cudabgfg", check_held_masks);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_watch_pipelines (tcase);
  test_add_on_each_backend (tcase, test_seeks_also_after_the_end);
  test_add_on_each_backend (tcase, test_a_restart_forgets_the_model);
  test_add_on_each_backend (tcase, test_masks_outlive_the_pipeline);
  test_add_on_each_backend (tcase, test_many_cycles_between_null_and_playing);
}

TEST_MAIN ("lifecycle", add_tests)
