/* A driver that is too old for the toolkit. The plugin asks only once, so this
 * is a program of its own. */
#include "support/harness.h"
#include "support/spy.h"

GST_START_TEST (test_the_error_gives_both_versions)
{
  g_autoptr (GstElement) element =
      gst_parse_launch ("cudabgfg backend=cuda", NULL);
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GstMessage) message = NULL;
  g_autoptr (GError) error = NULL;

  test_spy_pose_as_cuda (11040);
  gst_element_set_bus (element, bus);
  fail_unless_equals_int (gst_element_set_state (element, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  gst_message_parse_error (message, &error, NULL);
  fail_unless (
      g_regex_match_simple (
          "supports CUDA 11\\.4, .* built with CUDA "
          "(12\\.\\d+\\. Install driver 525|13\\.\\d+\\. Install driver 580)",
          error->message, 0, 0),
      "%s", error->message);
  gst_bus_set_flushing (bus, TRUE);
  gst_element_set_state (element, GST_STATE_NULL);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_gpu (tcase, test_the_error_gives_both_versions);
}

TEST_MAIN ("old-driver", add_tests)
