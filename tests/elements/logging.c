/* What each element tells its own debug category. */
#include "support/stream.h"

static GString *lines;

static void
keep_line (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message,
    gpointer name)
{
  if (g_str_equal (gst_debug_category_get_name (category), name))
    g_string_append_printf (lines, "%s\n", gst_debug_message_get (message));
}

/* The log of the category @name over three frames. */
static gchar *
record (const gchar *name, const TestSubject *subject)
{
  lines = g_string_new (NULL);
  gst_debug_add_log_function (keep_line, (gpointer) name, NULL);
  gst_debug_set_threshold_for_name (name, GST_LEVEL_LOG);
  test_stream_free (
      test_stream_run (subject, test_video (GST_VIDEO_FORMAT_NV12, 64, 48), 3));
  gst_debug_unset_threshold_for_name (name);
  gst_debug_remove_log_function (keep_line);
  return g_string_free (lines, FALSE);
}

static guint
count (const gchar *log, const gchar *words)
{
  g_auto (GStrv) parts = g_strsplit (log, words, -1);

  return MAX (g_strv_length (parts), 1) - 1;
}

static void
check_log (const TestSubject *subject)
{
  static const gchar *const names[] = { "cudabgfg", "cudahaardetect",
    "cudavisionoverlay" };
  gboolean on_gpu = subject->backend == TEST_CUDA;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree gchar *log = record (names[i], subject);

    fail_unless_equals_int (count (log,
                                on_gpu ? "using the CUDA back end"
                                       : "using the CPU back end: backend=cpu"),
        1);
    fail_unless_equals_int (count (log, "negotiated video/x-raw"), 1);
    fail_unless_equals_int (count (log, " took "), 3);
    /* The first element is the one that has to fetch each frame. */
    if (i == 0) {
      fail_unless_equals_int (count (log, "host to the GPU"),
          on_gpu && !subject->in_cuda_memory ? 3 : 0);
      fail_unless_equals_int (count (log, "GPU to the host"),
          !on_gpu && subject->in_cuda_memory ? 3 : 0);
    }
  }
}

GST_START_TEST (test_back_end_caps_copies_and_times_are_logged)
{
  test_check_in_each_memory (__i__, test_chain ("", 0), check_log);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (
      tcase, test_back_end_caps_copies_and_times_are_logged);
}

TEST_MAIN ("logging", add_tests)
