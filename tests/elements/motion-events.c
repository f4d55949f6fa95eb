/* The motion and scene-change messages of cudabgfg. */
#include "support/harness.h"

#define SIDE 64
#define LEFT_ZONE "0,0 0.5,0 0.5,1 0,1"
#define RIGHT_ZONE "0.5,0 1,0 1,1 0.5,1"

typedef enum
{
  NOBODY,
  LEFT,
  RIGHT,
} Visitor;

static GstHarness *
watch_room (TestBackend backend, const gchar *properties)
{
  GstHarness *harness = test_harness_new (backend, "cudabgfg %s", properties);

  test_harness_set_video (harness, GST_VIDEO_FORMAT_GRAY8, SIDE, SIDE);
  return harness;
}

static void
push_frame (GstHarness *harness, gsize side, GstClockTime time, Visitor visitor)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (side * side);

  gst_buffer_memset (buffer, 0, 100, side * side);
  for (gsize y = 0; visitor != NOBODY && y < side / 4; y++)
    gst_buffer_memset (
        buffer, y * side + (visitor == RIGHT) * side / 2, 250, side / 4);
  GST_BUFFER_PTS (buffer) = time;
  gst_buffer_unref (gst_harness_push_and_pull (harness, buffer));
}

/* Frames from @first up to @end milliseconds, @step apart. */
static void
film (GstHarness *harness, guint first, guint end, guint step, Visitor visitor)
{
  for (guint ms = first; ms < end; ms += step)
    push_frame (harness, SIDE, ms * GST_MSECOND, visitor);
}

/* The model is frozen once it knows the room, so a visitor never fades. */
static void
learn_room (GstHarness *harness, gsize side, guint first_ms)
{
  GstElement *element = test_harness_find (harness, "cudabgfg");

  g_object_set (element, "learning-rate", -1., NULL);
  for (guint ms = first_ms; ms < first_ms + 8; ms++)
    push_frame (harness, side, ms * GST_MSECOND, NOBODY);
  g_object_set (element, "learning-rate", 0., NULL);
}

/* @expected lists the new events, as in "door+1000 door-2000 ". */
static void
expect_events (GstHarness *harness, const gchar *expected)
{
  g_autoptr (GString) events = g_string_new (NULL);
  GstMessage *message;

  while ((message = test_harness_pop (harness, GST_MESSAGE_ELEMENT))) {
    const GstStructure *fields = gst_message_get_structure (message);
    guint64 time = 0;
    gboolean begins = gst_structure_get_uint64 (fields, "motion_begin", &time);

    fail_unless (gst_structure_has_name (fields, "motion"));
    fail_unless (
        begins || gst_structure_get_uint64 (fields, "motion_finished", &time));
    g_string_append_printf (events, "%s%c%u ",
        gst_structure_get_string (fields, "zone"), begins ? '+' : '-',
        (guint) (time / GST_MSECOND));
    gst_message_unref (message);
  }
  assert_equals_string (events->str, expected);
}

GST_START_TEST (test_events_follow_the_time_at_any_rate)
{
  /* Milliseconds between frames, during the visit and after it. */
  static const guint steps[][2] = { { 333, 333 }, { 33, 33 }, { 20, 700 } };

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autoptr (GstHarness) harness = watch_room (__i__, "");

    learn_room (harness, SIDE, 0);
    film (harness, 1000, 1190, steps[i][0], LEFT);
    expect_events (harness, "");
    film (harness, 1333, 2000, steps[i][0], LEFT);
    film (harness, 2000, 2001, 1, LEFT);
    expect_events (harness, "+1000 ");
    film (harness, 2010, 3990, steps[i][1], NOBODY);
    expect_events (harness, "");
    film (harness, 4000, 4001, 1, NOBODY);
    expect_events (harness, "-2000 ");
  }
}
GST_END_TEST

GST_START_TEST (test_blips_and_warm_up_are_no_events_and_pauses_are_bridged)
{
  g_autoptr (GstHarness) harness = watch_room (__i__, "");

  film (harness, 0, 4000, 1000, NOBODY);
  learn_room (harness, SIDE, 4000);
  film (harness, 5000, 5150, 50, LEFT);
  film (harness, 5150, 6000, 50, NOBODY);
  expect_events (harness, "");
  film (harness, 6000, 6500, 50, LEFT);
  film (harness, 6500, 8000, 50, NOBODY);
  film (harness, 8000, 8050, 50, RIGHT);
  film (harness, 8050, 11000, 50, NOBODY);
  expect_events (harness, "+6000 -8000 ");
}
GST_END_TEST

GST_START_TEST (test_a_flickering_mask_still_begins_an_event)
{
  g_autoptr (GstHarness) harness = watch_room (__i__, "");

  learn_room (harness, SIDE, 0);
  for (guint i = 0; i < 20; i++)
    push_frame (harness, SIDE, (1000 + i * 33) * GST_MSECOND, i % 5 < 4);
  expect_events (harness, "+1000 ");
}
GST_END_TEST

GST_START_TEST (test_events_end_in_holes_and_gaps)
{
  g_autoptr (GstHarness) harness = watch_room (__i__, "");

  learn_room (harness, SIDE, 0);
  film (harness, 1000, 1500, 100, LEFT);
  film (harness, 60000, 60500, 100, LEFT);
  expect_events (harness, "+1000 -1400 +60000 ");
  gst_harness_push_event (
      harness, gst_event_new_gap (61 * GST_SECOND, GST_SECOND));
  expect_events (harness, "");
  gst_harness_push_event (
      harness, gst_event_new_gap (62 * GST_SECOND, GST_SECOND));
  expect_events (harness, "-60400 ");
}
GST_END_TEST

GST_START_TEST (test_swapped_timestamps_do_not_stretch_time)
{
  g_autoptr (GstHarness) harness = watch_room (__i__, "motion-min-time=1");

  learn_room (harness, SIDE, 0);
  for (guint i = 0; i < 20; i++)
    push_frame (harness, SIDE, (1000 + (i ^ 1) * 40) * GST_MSECOND, LEFT);
  expect_events (harness, "");
}
GST_END_TEST

GST_START_TEST (test_a_flush_and_the_end_close_events)
{
  g_autoptr (GstHarness) harness = watch_room (__i__, "");
  GstSegment segment;

  learn_room (harness, SIDE, 0);
  film (harness, 1000, 1500, 100, LEFT);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  expect_events (harness, "+1000 -1400 ");

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  film (harness, 500, 1000, 100, LEFT);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_events (harness, "+500 -900 ");
}
GST_END_TEST

GST_START_TEST (test_frames_without_timestamps_go_by_the_frame_rate)
{
  g_autoptr (GstHarness) harness = watch_room (__i__, "learning-rate=-1");

  for (guint i = 0; i < 100; i++) {
    if (i == 10)
      g_object_set (
          test_harness_find (harness, "cudabgfg"), "learning-rate", 0., NULL);
    push_frame (harness, SIDE, GST_CLOCK_TIME_NONE, i >= 25 && i < 35);
  }
  expect_events (harness, "+1000 -1360 ");
}
GST_END_TEST

GST_START_TEST (test_zones_have_their_own_events_and_may_change)
{
  g_autoptr (GstHarness) harness =
      watch_room (__i__, "zones=\"door=" LEFT_ZONE "; " RIGHT_ZONE "\"");

  learn_room (harness, SIDE, 0);
  film (harness, 1000, 1500, 100, LEFT);
  film (harness, 1500, 2000, 100, RIGHT);
  expect_events (harness, "door+1000 2+1500 ");

  g_object_set (test_harness_find (harness, "cudabgfg"), "zones",
      "door=" LEFT_ZONE, NULL);
  film (harness, 2000, 4000, 100, RIGHT);
  expect_events (harness, "2-1900 door-1400 ");

  test_harness_set_video (harness, GST_VIDEO_FORMAT_GRAY8, 2 * SIDE, 2 * SIDE);
  learn_room (harness, (gsize) 2 * SIDE, 4000);
  for (guint ms = 5000; ms < 6000; ms += 100)
    push_frame (
        harness, (gsize) 2 * SIDE, ms * GST_MSECOND, ms < 5500 ? RIGHT : LEFT);
  expect_events (harness, "door+5500 ");
}
GST_END_TEST

GST_START_TEST (test_ignored_zones_and_the_threshold_silence_motion)
{
  g_autoptr (GstHarness) harness = watch_room (
      __i__, "ignore-zones=\"" LEFT_ZONE "\" motion-threshold=0.13");

  learn_room (harness, SIDE, 0);
  film (harness, 1000, 2000, 100, RIGHT);
  g_object_set (
      test_harness_find (harness, "cudabgfg"), "motion-threshold", 0.12, NULL);
  film (harness, 2000, 3000, 100, LEFT);
  expect_events (harness, "");
  film (harness, 3000, 4000, 100, RIGHT);
  expect_events (harness, "+3000 ");
}
GST_END_TEST

GST_START_TEST (test_a_light_switch_empties_the_mask_until_relearnt)
{
  g_autoptr (GstHarness) harness = watch_room (__i__, "");
  g_autoptr (GstMessage) message = NULL;

  film (harness, 0, 1000, 100, NOBODY);
  for (guint ms = 1000; ms < 2000; ms += 100) {
    GstBuffer *lit = gst_buffer_new_and_alloc ((gsize) SIDE * SIDE);
    g_autoptr (GstBuffer) out = NULL;
    g_autoptr (GBytes) mask = NULL;

    gst_buffer_memset (lit, 0, 200, (gsize) SIDE * SIDE);
    GST_BUFFER_PTS (lit) = ms * GST_MSECOND;
    out = gst_harness_push_and_pull (harness, lit);
    mask = test_read_mask (out);
    fail_if (
        memchr (g_bytes_get_data (mask, NULL), 255, g_bytes_get_size (mask)));
    assert_equals_int (gst_cuda_vision_get_n_objects (out), 0);
  }
  message = test_harness_pop (harness, GST_MESSAGE_ELEMENT);
  fail_unless (message && gst_message_has_name (message, "scene-change"));
  expect_events (harness, "");
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_events_follow_the_time_at_any_rate);
  test_add_on_each_backend (
      tcase, test_blips_and_warm_up_are_no_events_and_pauses_are_bridged);
  tcase_add_test (tcase, test_a_flickering_mask_still_begins_an_event);
  tcase_add_test (tcase, test_events_end_in_holes_and_gaps);
  tcase_add_test (tcase, test_swapped_timestamps_do_not_stretch_time);
  test_add_on_each_backend (tcase, test_a_flush_and_the_end_close_events);
  test_add_on_each_backend (
      tcase, test_frames_without_timestamps_go_by_the_frame_rate);
  test_add_on_each_backend (
      tcase, test_zones_have_their_own_events_and_may_change);
  test_add_on_each_backend (
      tcase, test_ignored_zones_and_the_threshold_silence_motion);
  test_add_on_each_backend (
      tcase, test_a_light_switch_empties_the_mask_until_relearnt);
}

TEST_MAIN ("motion-events", add_tests)
