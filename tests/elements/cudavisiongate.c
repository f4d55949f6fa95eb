/* Which frames cudavisiongate passes, and the gaps that stand for the others.
 */
#include "support/findings.h"
#include "support/pipeline.h"
#include "support/room.h"

#define LEFT_AND_RIGHT "a=0,0 0.4,0 0.4,1 0,1; b=0.4,0 1,0 1,1 0.4,1"

/* Notes '#' for a frame, and '.' for a gap. */
static GstPadProbeReturn
note (GstPad *pad, GstPadProbeInfo *info, gpointer seen)
{
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    g_string_append_c (seen, '#');
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP)
    g_string_append_c (seen, '.');
  return GST_PAD_PROBE_OK;
}

static void
free_text (gpointer text)
{
  g_string_free (text, TRUE);
}

static GString *
watch_output (GstHarness *harness)
{
  GString *seen = g_string_new (NULL);

  gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, note,
      seen, free_text);
  return seen;
}

static void
expect (GString *seen, const gchar *expected)
{
  assert_equals_string (seen->str, expected);
  g_string_truncate (seen, 0);
}

static GstHarness *
new_gate (const gchar *properties)
{
  GstHarness *harness =
      test_harness_new (TEST_CPU, "cudavisiongate %s", properties);

  test_harness_set_video (
      harness, GST_VIDEO_FORMAT_GRAY8, TEST_ROOM_SIDE, TEST_ROOM_SIDE);
  return harness;
}

GST_START_TEST (test_frames_pass_while_any_zone_has_an_event)
{
  g_autoptr (GstHarness) harness = test_room_watch (
      __i__, "motion-gap=0.3 zones=\"" LEFT_AND_RIGHT "\" ! cudavisiongate");
  GString *seen = watch_output (harness);

  test_room_learn (harness, TEST_ROOM_SIDE, 0);
  expect (seen, "........");
  test_room_film (harness, 100, 600, 100, TEST_LEFT);
  expect (seen, "..###");
  test_room_film (harness, 600, 1200, 100, TEST_RIGHT);
  expect (seen, "######");
  test_room_film (harness, 1200, 1700, 100, TEST_NOBODY);
  expect (seen, "##...");
}
GST_END_TEST

GST_START_TEST (test_a_seek_closes_it_until_the_next_event)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "! cudavisiongate");
  GstSegment segment;
  GString *seen;

  test_room_learn (harness, TEST_ROOM_SIDE, 0);
  test_room_film (harness, 100, 600, 100, TEST_LEFT);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  seen = watch_output (harness);
  test_room_film (harness, 0, 500, 100, TEST_LEFT);
  expect (seen, "..###");
}
GST_END_TEST

GST_START_TEST (test_objects_open_it_but_not_those_of_the_warm_up)
{
  g_autoptr (GstHarness) harness =
      test_room_watch (__i__, "! cudavisiongate open-on=objects");
  GString *seen = watch_output (harness);

  test_room_learn (harness, TEST_ROOM_SIDE, 0);
  test_room_film (harness, 100, 300, 100, TEST_LEFT);
  test_room_film (harness, 300, 500, 100, TEST_NOBODY);
  expect (seen, "........##..");
}
GST_END_TEST

GST_START_TEST (test_labels_choose_among_our_objects_and_others)
{
  static const gchar *const labels[] = { "face", "cat", "car", "ca" };
  g_autoptr (GstHarness) harness =
      new_gate ("open-on=objects labels=\" car, face,\"");
  GString *seen = watch_output (harness);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (labels); i++) {
    GstBuffer *frame = test_room_frame (TEST_ROOM_SIDE, i, TEST_NOBODY);
    CuvRect box = { 1, 2, 3, 4 };

    if (i % 2)
      test_attach_roi (frame, labels[i / 2], box, 0.5);
    else
      test_attach_object (frame, 64, 64, labels[i / 2], box);
    gst_harness_push (harness, frame);
  }
  expect (seen, "##..##..");
}
GST_END_TEST

GST_START_TEST (test_keep_alive_passes_one_frame_with_or_without_timestamps)
{
  for (gboolean is_stamped = FALSE; is_stamped <= TRUE; is_stamped++) {
    g_autoptr (GstHarness) harness = new_gate ("keep-alive=0.12");
    GString *seen = watch_output (harness);
    GstClockTime next = 0;
    GstEvent *event;

    for (guint i = 0; i < 9; i++)
      test_room_push (harness, TEST_ROOM_SIDE,
          is_stamped ? 40 * GST_MSECOND * i : GST_CLOCK_TIME_NONE, TEST_NOBODY);
    expect (seen, "...#..#..");
    while ((event = gst_harness_try_pull_event (harness))) {
      GstClockTime time, duration;

      if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
        gst_event_parse_gap (event, &time, &duration);
        ck_assert_uint_ge (time, next);
        next = time + duration;
      }
      gst_event_unref (event);
    }
    assert_equals_uint64 (next, 360 * GST_MSECOND);
  }
}
GST_END_TEST

GST_START_TEST (test_the_picture_is_never_mapped)
{
  g_autoptr (GstHarness) harness = new_gate ("open-on=objects");
  GstBuffer *empty = gst_buffer_new ();
  g_autoptr (GstBuffer) out = NULL;

  gst_harness_set_src_caps_str (harness,
      "video/x-raw(memory:CUDAMemory),format=NV12,width=8,height=8,framerate=0/"
      "1");
  test_attach_roi (empty, "car", (CuvRect){ 1, 2, 3, 4 }, -1);
  out = gst_harness_push_and_pull (harness, empty);
  fail_unless (out == empty);
}
GST_END_TEST

GST_START_TEST (test_a_pipeline_prerolls_and_ends_with_the_gate_shut)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (__i__,
      "videotestsrc pattern=black num-buffers=5 ! "
      "video/x-raw,format=NV12,width=64,height=48 ! cudabgfg ! cudavisiongate "
      "! " TEST_SINK " name=out");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  assert_equals_int (
      gst_element_get_state (pipeline, NULL, NULL, 100 * GST_SECOND),
      GST_STATE_CHANGE_SUCCESS);
  fail_if (test_pipeline_pull (pipeline, "out"));
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_watch_pipelines (tcase);
  test_add_on_each_backend (
      tcase, test_frames_pass_while_any_zone_has_an_event);
  test_add_on_each_backend (tcase, test_a_seek_closes_it_until_the_next_event);
  test_add_on_each_backend (
      tcase, test_objects_open_it_but_not_those_of_the_warm_up);
  tcase_add_test (tcase, test_labels_choose_among_our_objects_and_others);
  tcase_add_test (
      tcase, test_keep_alive_passes_one_frame_with_or_without_timestamps);
  tcase_add_test (tcase, test_the_picture_is_never_mapped);
  test_add_on_each_backend (
      tcase, test_a_pipeline_prerolls_and_ends_with_the_gate_shut);
}

TEST_MAIN ("cudavisiongate", add_tests)
