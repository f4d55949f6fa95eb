/* What each element tells its own debug category. */
#include "support/room.h"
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

static void
start_log (const gchar *name)
{
  lines = g_string_new (NULL);
  gst_debug_add_log_function (keep_line, (gpointer) name, NULL);
  gst_debug_set_threshold_for_name (name, GST_LEVEL_LOG);
}

static gchar *
finish_log (const gchar *name)
{
  gst_debug_unset_threshold_for_name (name);
  gst_debug_remove_log_function (keep_line);
  return g_string_free (lines, FALSE);
}

/* The log of the category @name over three frames. */
static gchar *
record (const gchar *name, const TestSubject *subject)
{
  start_log (name);
  test_stream_free (
      test_stream_run (subject, test_video (GST_VIDEO_FORMAT_NV12, 64, 48), 3));
  return finish_log (name);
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

GST_START_TEST (test_restarts_of_the_model_are_logged_with_their_cause)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");
  GstElement *element = test_harness_find (harness, "cudabgfg");
  GstBuffer *lit = test_room_frame (TEST_ROOM_SIDE, GST_SECOND, TEST_NOBODY);
  g_autofree gchar *log = NULL;

  start_log ("cudabgfg");
  test_room_film (harness, 0, 1000, 100, TEST_NOBODY);
  gst_buffer_memset (lit, 0, 200, gst_buffer_get_size (lit));
  gst_harness_push (harness, gst_buffer_ref (lit));
  gst_harness_push (harness, lit);
  g_signal_emit_by_name (element, "reset");
  test_room_film (harness, 1100, 1300, 100, TEST_NOBODY);
  g_object_set (element, "downscale", 2, NULL);
  test_room_film (harness, 1300, 1500, 100, TEST_NOBODY);
  log = finish_log ("cudabgfg");
  fail_unless_equals_int (count (log, "starts anew"), 4);
  fail_unless (g_pattern_match_simple (
      "*none yet*scene has changed*reset*shape has changed*", log));
}
GST_END_TEST;

GST_START_TEST (test_the_json_log_has_a_category_too)
{
  g_autoptr (GstHarness) harness = NULL;
  g_autofree gchar *log = NULL;

  start_log ("cudavisionjson");
  harness = test_room_watch (TEST_CPU, "! cudavisionjson content=both");
  test_room_learn (harness, TEST_ROOM_SIDE, 0);
  test_room_film (harness, 1000, 1400, 100, TEST_LEFT);
  log = finish_log ("cudavisionjson");
  fail_unless_equals_int (count (log, "negotiated video/x-raw"), 1);
  fail_unless_equals_int (count (log, " took "), 12);
  fail_unless_equals_int (count (log, "logging motion"), 1);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (
      tcase, test_restarts_of_the_model_are_logged_with_their_cause);
  tcase_add_test (tcase, test_the_json_log_has_a_category_too);
  test_add_on_each_backend (
      tcase, test_back_end_caps_copies_and_times_are_logged);
}

TEST_MAIN ("logging", add_tests)
