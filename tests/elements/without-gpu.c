/* A machine without a GPU, also where there is one. */
#include "support/pipeline.h"

#define N_ELEMENTS 3

/* Plays to the end, and returns the texts of all messages of @type. */
static GPtrArray *
play (guint element, const gchar *backend, GstMessageType type)
{
  const gchar *elements[N_ELEMENTS] = { "cudabgfg", test_edge_detector (30),
    "cudavisionoverlay" };
  g_autofree gchar *description =
      g_strdup_printf ("videotestsrc num-buffers=3 ! %s backend=%s ! fakesink",
          elements[element], backend);
  g_autoptr (TestPipeline) pipeline = gst_parse_launch (description, NULL);
  GPtrArray *texts = g_ptr_array_new_with_free_func (g_free);
  GstMessageType last = GST_MESSAGE_EOS | GST_MESSAGE_ERROR, seen;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  do {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, type | last);
    g_autoptr (GError) error = NULL;

    seen = GST_MESSAGE_TYPE (message);
    fail_unless (seen == type || seen == GST_MESSAGE_EOS);
    if (seen == type) {
      gst_structure_get (gst_message_get_structure (message), "gerror",
          G_TYPE_ERROR, &error, NULL);
      g_ptr_array_add (texts, g_strdup (error->message));
    }
  } while (!(seen & last));
  return texts;
}

GST_START_TEST (test_asking_for_cuda_is_an_error)
{
  g_autoptr (GPtrArray) errors = play (__i__, "cuda", GST_MESSAGE_ERROR);

  fail_unless_equals_int (errors->len, 1);
  fail_unless (strstr (errors->pdata[0], "CUDA") != NULL);
}
GST_END_TEST;

GST_START_TEST (test_falling_back_is_announced_once)
{
  g_autoptr (GPtrArray) chosen = play (__i__, "cpu", GST_MESSAGE_INFO);
  g_autoptr (GPtrArray) forced = play (__i__, "auto", GST_MESSAGE_INFO);

  fail_unless_equals_int (chosen->len, 0);
  fail_unless_equals_int (forced->len, 1);
  fail_unless (strstr (forced->pdata[0], "CPU back end") != NULL);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (tcase, test_asking_for_cuda_is_an_error, 0, N_ELEMENTS);
  tcase_add_loop_test (
      tcase, test_falling_back_is_announced_once, 0, N_ELEMENTS);
}

int
main (int argc, char **argv)
{
  /* Keeps the blindness out of the registry that other programs share. */
  gst_init (&argc, &argv);
  g_setenv ("CUDA_VISIBLE_DEVICES", "", TRUE);
  return test_main (argc, argv, "without-gpu", add_tests);
}
