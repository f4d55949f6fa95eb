/* Runs test pipelines, and gathers their messages. */
#include "support/pipeline.h"

static GSList *pipelines;

static void
stop_pipelines (void)
{
  while (pipelines)
    test_pipeline_free (pipelines->data);
}

void
test_watch_pipelines (TCase *tcase)
{
  tcase_add_checked_fixture (tcase, stop_pipelines, NULL);
}

TestPipeline *
test_pipeline_new (TestBackend backend, const gchar *format, ...)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *description = NULL;
  TestPipeline *pipeline;
  va_list arguments;

  va_start (arguments, format);
  description = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  pipeline = gst_parse_launch (description, &error);
  if (error)
    fail ("%s: %s", description, error->message);
  test_set_backend (pipeline, backend);
  pipelines = g_slist_prepend (pipelines, pipeline);
  return pipeline;
}

void
test_pipeline_free (TestPipeline *pipeline)
{
  pipelines = g_slist_remove (pipelines, pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

const gchar *
test_source (const TestSubject *subject, guint n_frames)
{
  g_autofree gchar *text = g_strdup_printf (
      "videotestsrc pattern=ball background-color=0xff606060 num-buffers=%u ! "
      "video/x-raw,format=NV12,width=128,height=96,framerate=10/1%s",
      n_frames,
      subject->in_cuda_memory ? " ! cudaupload ! " TEST_CUDA_CAPS : "");

  return g_intern_string (text);
}

GstSample *
test_pipeline_pull (TestPipeline *pipeline, const gchar *sink)
{
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), sink);
  GstSample *sample;

  if (GST_STATE_TARGET (pipeline) != GST_STATE_PLAYING)
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
  do {
    sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (element), GST_SECOND / 10);
    test_assert_no_error (GST_ELEMENT_BUS (pipeline));
  } while (!sample && !gst_app_sink_is_eos (GST_APP_SINK (element)));
  return sample;
}

gchar *
test_summarise_sample (GstSample *sample)
{
  return test_summarise (
      gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
}

gchar *
test_pipeline_drain (TestPipeline *pipeline, const gchar *sink)
{
  GString *log = g_string_new (NULL);
  GstSample *sample;

  while ((sample = test_pipeline_pull (pipeline, sink))) {
    g_autofree gchar *summary = test_summarise_sample (sample);

    g_string_append (log, summary);
    gst_sample_unref (sample);
  }
  return g_string_free (log, FALSE);
}

gchar *
test_pipeline_drain_without (
    TestPipeline *pipeline, const gchar *sink, const gchar *ignored)
{
  g_autoptr (GRegex) regex = g_regex_new (ignored, 0, 0, NULL);
  g_autofree gchar *log = test_pipeline_drain (pipeline, sink);

  return g_regex_replace_literal (regex, log, -1, 0, "", 0, NULL);
}
