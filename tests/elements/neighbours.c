/* The metadata among other elements: behind converters, and in branches. */
#include "support/pipeline.h"

#define N_FRAMES 12
/* What a comparison ignores. */
#define PICTURES "picture \\d+"
#define NOTHING "^$"

static const gchar *
analysis (void)
{
  g_autofree gchar *text =
      g_strconcat ("cudabgfg ! ", test_edge_detector (0), NULL);

  return g_intern_string (text);
}

static TestPipeline *
new_pipeline (const TestSubject *subject, const gchar *tail)
{
  TestPipeline *pipeline = test_pipeline_new (subject->backend, "%s ! %s ! %s",
      test_source (subject, N_FRAMES), subject->description, tail);

  if (subject->backend == TEST_CUDA || subject->in_cuda_memory)
    test_share_cuda_context (pipeline);
  return pipeline;
}

static gchar *
run_through (
    const TestSubject *subject, const gchar *elements, const gchar *ignored)
{
  g_autofree gchar *tail =
      g_strconcat (elements, " ! " TEST_SINK " name=sink", NULL);
  g_autoptr (TestPipeline) pipeline = new_pipeline (subject, tail);

  return test_pipeline_drain_without (pipeline, "sink", ignored);
}

static void
assert_metas_survive (const TestSubject *subject, const gchar *elements)
{
  TestSubject on_cpu = test_reference_of (subject);
  g_autofree gchar *wanted = run_through (&on_cpu, "identity", PICTURES);
  g_autofree gchar *got = run_through (subject, elements, PICTURES);

  fail_unless (strstr (wanted, "motion") && strstr (wanted, "edge"));
  fail_unless (
      g_str_equal (got, wanted), "the metas differ behind %s", elements);
}

static void
check_survival (const TestSubject *subject)
{
  static const gchar *const in_system_memory[] = {
    "videoconvert ! video/x-raw,format=BGRx",
    "videoscale ! video/x-raw,width=50,height=30",
  };

  assert_metas_survive (subject, "queue");
  assert_metas_survive (subject, "tee name=t ! queue ! fakesink t. ! queue");
  for (gsize i = 0; i < G_N_ELEMENTS (in_system_memory); i++) {
    g_autofree gchar *elements =
        g_strconcat (subject->in_cuda_memory ? "cudadownload ! " : "",
            in_system_memory[i], NULL);

    assert_metas_survive (subject, elements);
  }
}

GST_START_TEST (test_metas_survive_common_elements)
{
  test_check_in_each_memory (__i__, analysis (), check_survival);
}
GST_END_TEST;

static void
check_transfers (const TestSubject *subject)
{
  assert_metas_survive (subject, "cudaupload ! " TEST_CUDA_CAPS);
  assert_metas_survive (
      subject, "cudaupload ! " TEST_CUDA_CAPS " ! cudadownload ! video/x-raw");
}

GST_START_TEST (test_metas_survive_upload_and_download)
{
  test_check_in_each_memory (__i__, analysis (), check_transfers);
}
GST_END_TEST;

/* The mask is made on one back end, and read on the other. */
GST_START_TEST (test_back_ends_can_be_mixed)
{
  TestSubject subject = { test_chain ("name=first", 0), TEST_CPU, FALSE };
  g_autofree gchar *wanted = run_through (&subject, "identity", NOTHING);

  for (guint i = 0; i < 4; i++) {
    TestSubject mixed = { subject.description, i % 2, i / 2 };
    g_autoptr (TestPipeline) pipeline =
        new_pipeline (&mixed, TEST_SINK " name=sink");
    g_autoptr (GstElement) first =
        gst_bin_get_by_name (GST_BIN (pipeline), "first");
    g_autofree gchar *got = NULL;

    gst_util_set_object_arg (
        G_OBJECT (first), "backend", test_backend_name (!mixed.backend));
    test_share_cuda_context (pipeline);
    got = test_pipeline_drain (pipeline, "sink");
    fail_unless (g_str_equal (got, wanted), "mixture %u differs", i);
  }
}
GST_END_TEST;

static void
check_branches (const TestSubject *subject)
{
  g_autofree gchar *detector =
      g_strconcat (test_edge_detector (0), " display=true", NULL);
  const gchar *branches[] = { "cudavisionoverlay redact=fill", "identity",
    detector, "cudabgfg method=mog2 output=mask", "cudavisionoverlay" };
  TestSubject on_cpu = test_reference_of (subject);
  g_autoptr (GString) tail = g_string_new ("tee name=t");
  g_autoptr (TestPipeline) pipeline = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (branches); i++)
    g_string_append_printf (
        tail, " t. ! queue ! %s ! " TEST_SINK " name=sink%u", branches[i], i);
  pipeline = new_pipeline (subject, tail->str);

  for (guint i = 0; i < G_N_ELEMENTS (branches); i++) {
    g_autofree gchar *sink = g_strdup_printf ("sink%u", i);
    g_autofree gchar *got = test_pipeline_drain (pipeline, sink);
    g_autofree gchar *alone = run_through (&on_cpu, branches[i], NOTHING);

    fail_unless (
        g_str_equal (got, alone), "%s differs in a branch", branches[i]);
  }
}

GST_START_TEST (test_branches_do_not_see_each_other)
{
  test_check_in_each_memory (__i__, "cudabgfg", check_branches);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_watch_pipelines (tcase);
  test_add_on_each_backend (tcase, test_metas_survive_common_elements);
  test_add_on_gpu (tcase, test_metas_survive_upload_and_download);
  test_add_on_gpu (tcase, test_back_ends_can_be_mixed);
  test_add_on_each_backend (tcase, test_branches_do_not_see_each_other);
}

TEST_MAIN ("neighbours", add_tests)
