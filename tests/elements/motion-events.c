/* The motion and scene-change messages of cudabgfg. */
#include "support/room.h"

#define SIDE TEST_ROOM_SIDE
#define LEFT_ZONE "0,0 0.5,0 0.5,1 0,1"
#define RIGHT_ZONE "0.5,0 1,0 1,1 0.5,1"

GST_START_TEST (test_events_follow_the_time_at_any_rate)
{
  /* Milliseconds between frames, during the visit and after it. */
  static const guint steps[][2] = { { 333, 333 }, { 33, 33 }, { 20, 700 } };

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autoptr (GstHarness) harness = test_room_watch (__i__, "");

    test_room_learn (harness, SIDE, 0);
    test_room_film (harness, 1000, 1190, steps[i][0], TEST_LEFT);
    test_room_expect (harness, "");
    test_room_film (harness, 1333, 2000, steps[i][0], TEST_LEFT);
    test_room_film (harness, 2000, 2001, 1, TEST_LEFT);
    test_room_expect (harness, "+1000 ");
    test_room_film (harness, 2010, 3990, steps[i][1], TEST_NOBODY);
    test_room_expect (harness, "");
    test_room_film (harness, 4000, 4001, 1, TEST_NOBODY);
    test_room_expect (harness, "-2000 ");
  }
}
GST_END_TEST

GST_START_TEST (test_blips_and_warm_up_are_no_events_and_pauses_are_bridged)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");

  test_room_film (harness, 0, 4000, 1000, TEST_NOBODY);
  test_room_learn (harness, SIDE, 4000);
  test_room_film (harness, 5000, 5150, 50, TEST_LEFT);
  test_room_film (harness, 5150, 6000, 50, TEST_NOBODY);
  test_room_expect (harness, "");
  test_room_film (harness, 6000, 6500, 50, TEST_LEFT);
  test_room_film (harness, 6500, 8000, 50, TEST_NOBODY);
  test_room_film (harness, 8000, 8050, 50, TEST_RIGHT);
  test_room_film (harness, 8050, 11000, 50, TEST_NOBODY);
  test_room_expect (harness, "+6000 -8000 ");
}
GST_END_TEST

GST_START_TEST (test_a_flickering_mask_still_begins_an_event)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");

  test_room_learn (harness, SIDE, 0);
  for (guint i = 0; i < 20; i++)
    test_room_push (harness, SIDE, (1000 + i * 33) * GST_MSECOND, i % 5 < 4);
  test_room_expect (harness, "+1000 ");
}
GST_END_TEST

GST_START_TEST (test_events_end_in_holes_and_gaps)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");

  test_room_learn (harness, SIDE, 0);
  test_room_film (harness, 1000, 1500, 100, TEST_LEFT);
  test_room_film (harness, 60000, 60500, 100, TEST_LEFT);
  test_room_expect (harness, "+1000 -1400 +60000 ");
  gst_harness_push_event (
      harness, gst_event_new_gap (61 * GST_SECOND, GST_SECOND));
  test_room_expect (harness, "");
  gst_harness_push_event (
      harness, gst_event_new_gap (62 * GST_SECOND, GST_SECOND));
  test_room_expect (harness, "-60400 ");
}
GST_END_TEST

GST_START_TEST (test_swapped_timestamps_do_not_stretch_time)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "motion-min-time=1");

  test_room_learn (harness, SIDE, 0);
  for (guint i = 0; i < 20; i++)
    test_room_push (
        harness, SIDE, (1000 + (i ^ 1) * 40) * GST_MSECOND, TEST_LEFT);
  test_room_expect (harness, "");
}
GST_END_TEST

GST_START_TEST (test_a_flush_and_the_end_close_events)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");
  GstSegment segment;

  test_room_learn (harness, SIDE, 0);
  test_room_film (harness, 1000, 1500, 100, TEST_LEFT);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  test_room_expect (harness, "+1000 -1400 ");

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  test_room_film (harness, 500, 1000, 100, TEST_LEFT);
  gst_harness_push_event (harness, gst_event_new_eos ());
  test_room_expect (harness, "+500 -900 ");
}
GST_END_TEST

GST_START_TEST (test_frames_without_timestamps_go_by_the_frame_rate)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "learning-rate=-1");

  for (guint i = 0; i < 100; i++) {
    if (i == 10)
      g_object_set (
          test_harness_find (harness, "cudabgfg"), "learning-rate", 0., NULL);
    test_room_push (harness, SIDE, GST_CLOCK_TIME_NONE, i >= 25 && i < 35);
  }
  test_room_expect (harness, "+1000 -1360 ");
}
GST_END_TEST

GST_START_TEST (test_zones_have_their_own_events_and_may_change)
{
  g_autoptr (GstHarness) harness =
      test_room_watch (__i__, "zones=\"door=" LEFT_ZONE "; " RIGHT_ZONE "\"");

  test_room_learn (harness, SIDE, 0);
  test_room_film (harness, 1000, 1500, 100, TEST_LEFT);
  test_room_film (harness, 1500, 2000, 100, TEST_RIGHT);
  test_room_expect (harness, "door+1000 2+1500 ");

  g_object_set (test_harness_find (harness, "cudabgfg"), "zones",
      "door=" LEFT_ZONE, NULL);
  test_room_film (harness, 2000, 4000, 100, TEST_RIGHT);
  test_room_expect (harness, "2-1900 door-1400 ");

  test_harness_set_video (harness, GST_VIDEO_FORMAT_GRAY8, 2 * SIDE, 2 * SIDE);
  test_room_learn (harness, (gsize) 2 * SIDE, 4000);
  for (guint ms = 5000; ms < 6000; ms += 100)
    test_room_push (harness, (gsize) 2 * SIDE, ms * GST_MSECOND,
        ms < 5500 ? TEST_RIGHT : TEST_LEFT);
  test_room_expect (harness, "door+5500 ");
}
GST_END_TEST

GST_START_TEST (test_ignored_zones_and_the_threshold_silence_motion)
{
  g_autoptr (GstHarness) harness = test_room_watch (
      __i__, "ignore-zones=\"" LEFT_ZONE "\" motion-threshold=0.13");

  test_room_learn (harness, SIDE, 0);
  test_room_film (harness, 1000, 2000, 100, TEST_RIGHT);
  g_object_set (
      test_harness_find (harness, "cudabgfg"), "motion-threshold", 0.12, NULL);
  test_room_film (harness, 2000, 3000, 100, TEST_LEFT);
  test_room_expect (harness, "");
  test_room_film (harness, 3000, 4000, 100, TEST_RIGHT);
  test_room_expect (harness, "+3000 ");
}
GST_END_TEST

GST_START_TEST (test_a_light_switch_empties_the_mask_until_relearnt)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");
  g_autoptr (GstMessage) message = NULL;

  test_room_film (harness, 0, 1000, 100, TEST_NOBODY);
  gst_harness_set_drop_buffers (harness, FALSE);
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
  test_room_expect (harness, "");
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
