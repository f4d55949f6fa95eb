/* Which frames cudavisionrecord puts into which clip, however its branches are
 * timed. tests/record has real codecs. */
#include "support/studio.h"

/* Moving from @first to @last, as cudabgfg reports it by default. */
static void
play_event (TestStudio *studio, guint from, guint first, guint last, guint end)
{
  test_studio_play (studio, from, first + 2);
  test_studio_begin (studio, first);
  test_studio_play (studio, first + 2, last + 20);
  test_studio_finish (studio, last);
  test_studio_play (studio, last + 20, end);
}

GST_START_TEST (test_a_clip_has_its_rolls_and_comes_as_soon_as_it_can)
{
  g_autoptr (TestStudio) studio = test_studio_new ("pre-roll=3 post-roll=4");

  play_event (studio, 0, 259, 270, 311);
  test_studio_expect (studio, "");
  test_studio_play (studio, 311, 312);
  test_studio_expect (studio, "0.mkv:220-310 ");
  play_event (studio, 312, 330, 335, 360);
  test_studio_end (studio);
  test_studio_expect (studio, "1.mkv:300-359 ");
  test_studio_expect_warning (studio, NULL);
}
GST_END_TEST

GST_START_TEST (test_an_event_at_the_start_begins_at_the_first_key_frame)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  play_event (studio, 3, 5, 15, 50);
  test_studio_expect (studio, "0.mkv:10-35 ");
  test_studio_expect_warning (studio, NULL);
}
GST_END_TEST

GST_START_TEST (test_either_branch_may_be_any_way_ahead)
{
  for (gboolean video_leads = FALSE; video_leads <= TRUE; video_leads++) {
    g_autoptr (TestStudio) studio = test_studio_new ("");

    if (video_leads)
      test_studio_film (studio, 0, 1500);
    for (guint start = 0; start < 1500; start += 500) {
      test_studio_analyse (studio, start, start + 210);
      test_studio_begin (studio, start + 205);
      test_studio_analyse (studio, start + 210, start + 230);
      test_studio_finish (studio, start + 210);
      test_studio_analyse (studio, start + 230, start + 500);
    }
    if (!video_leads)
      test_studio_film (studio, 0, 1500);
    test_studio_expect (studio, "0.mkv:180-230 1.mkv:680-730 2.mkv:1180-1230 ");
  }
}
GST_END_TEST

GST_START_TEST (test_an_event_may_be_confirmed_max_delay_late)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  test_studio_play (studio, 0, 320);
  test_studio_begin (studio, 219);
  test_studio_finish (studio, 300);
  test_studio_play (studio, 320, 600);
  test_studio_expect (studio, "0.mkv:190-320 ");
  test_studio_expect_warning (studio, NULL);

  test_studio_begin (studio, 400);
  test_studio_expect_warning (studio, "19.9 s after its first frame");
  test_studio_end (studio);
  test_studio_expect (studio, "1.mkv:470-599 ");
}
GST_END_TEST

GST_START_TEST (test_events_that_overlap_share_a_clip)
{
  g_autoptr (TestStudio) studio = test_studio_new ("post-roll=5");

  test_studio_play (studio, 0, 200);
  test_studio_begin (studio, 195);
  test_studio_play (studio, 200, 210);
  /* In another zone, something slow has been moving for longer. */
  test_studio_begin (studio, 150);
  test_studio_finish (studio, 200);
  test_studio_play (studio, 210, 300);
  test_studio_finish (studio, 280);
  play_event (studio, 300, 320, 340, 400);
  test_studio_expect (studio, "0.mkv:130-390 ");
}
GST_END_TEST

GST_START_TEST (test_a_long_clip_goes_on_at_a_key_frame)
{
  g_autoptr (TestStudio) studio = test_studio_new ("max-duration=4.5");

  play_event (studio, 0, 50, 125, 150);
  test_studio_expect (studio, "0.mkv:30-79 1.mkv:80-129 2.mkv:130-145 ");
}
GST_END_TEST

GST_START_TEST (test_gaps_on_the_trigger_count_as_frames)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  test_studio_film (studio, 0, 100);
  test_studio_begin (studio, 50);
  test_studio_finish (studio, 55);
  test_studio_expect (studio, "");
  gst_pad_push_event (
      studio->trigger, gst_event_new_gap (80 * TEST_TICK, TEST_TICK));
  test_studio_expect (studio, "0.mkv:30-75 ");
}
GST_END_TEST

static void
flush (GstPad *pad)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (pad, gst_event_new_flush_start ());
  gst_pad_push_event (pad, gst_event_new_flush_stop (TRUE));
  gst_pad_push_event (pad, gst_event_new_segment (&segment));
}

GST_START_TEST (test_a_seek_and_a_stop_complete_the_clip)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  test_studio_play (studio, 0, 60);
  test_studio_begin (studio, 55);
  flush (studio->trigger);
  test_studio_finish (studio, 59);
  flush (studio->video);
  test_studio_expect (studio, "0.mkv:30-59 ");

  test_studio_play (studio, 10, 20);
  test_studio_begin (studio, 15);
  gst_element_set_state (studio->pipeline, GST_STATE_READY);
  test_studio_expect (studio, "1.mkv:10-19 ");
}
GST_END_TEST

GST_START_TEST (test_timestamps_may_start_again)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  test_studio_play (studio, 0, 200);
  test_studio_film (studio, 0, 5);
  test_studio_analyse (studio, 0, 5);
  play_event (studio, 5, 100, 110, 150);
  test_studio_expect (studio, "0.mkv:80-130 ");
  test_studio_expect_warning (studio, NULL);
}
GST_END_TEST

GST_START_TEST (test_a_camera_is_not_held_for_ever_without_analysis)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  studio->is_live = TRUE;
  test_studio_film (studio, 0, 1000);
  test_studio_begin (studio, 50);
  test_studio_end (studio);
  test_studio_expect (studio, "0.mkv:270-399 ");
  test_studio_expect_warning (studio, "oldest key frame");
}
GST_END_TEST

GST_START_TEST (test_an_event_before_any_key_frame_is_missed_aloud)
{
  g_autoptr (TestStudio) studio = test_studio_new ("post-roll=0");

  test_studio_begin (studio, 2);
  test_studio_finish (studio, 4);
  test_studio_play (studio, 1, 30);
  test_studio_expect (studio, "");
  test_studio_expect_warning (studio, "has no clip");
}
GST_END_TEST

GST_START_TEST (test_a_dead_analysis_neither_stops_a_file_nor_fills_memory)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  studio->frame_size = 4 << 20;
  test_studio_film (studio, 0, 63);
  test_studio_expect_warning (studio, NULL);
  test_studio_film (studio, 63, 66);
  test_studio_expect_warning (studio, "256 MiB");
}
GST_END_TEST

#define G711 "audio/x-mulaw,rate=8000,channels=1"

static void
expect_sound (TestStudio *studio, const gchar *name, const gchar *expected)
{
  g_autofree gchar *sound = test_studio_read (studio, name, 'a');

  assert_equals_string (sound, expected);
}

GST_START_TEST (test_sound_may_come_before_or_after_its_video)
{
  for (gboolean leads = FALSE; leads <= TRUE; leads++) {
    g_autoptr (TestStudio) studio = test_studio_new ("");

    test_studio_add_sound (studio, G711);
    if (leads)
      test_studio_sound (studio, 0, 300);
    play_event (studio, 0, 55, 60, 300);
    if (!leads)
      test_studio_sound (studio, 0, 300);
    test_studio_expect (studio, "0.mkv:30-80 ");
    expect_sound (studio, "0.mkv", "30-80");
  }
}
GST_END_TEST

GST_START_TEST (test_a_camera_is_recorded_while_its_sound_comes_and_goes)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  studio->is_live = TRUE;
  test_studio_add_sound (studio, G711);
  play_event (studio, 0, 55, 60, 100);
  test_studio_expect (studio, "0.mkv:30-80 ");
  expect_sound (studio, "0.mkv", "");

  test_studio_sound (studio, 100, 140);
  test_studio_play (studio, 100, 130);
  test_studio_begin (studio, 125);
  test_studio_play (studio, 130, 205);
  test_studio_sound (studio, 205, 230);
  test_studio_play (studio, 205, 230);
  test_studio_end (studio);
  test_studio_expect (studio, "1.mkv:100-209 2.mkv:210-229 ");
  expect_sound (studio, "1.mkv", "100-139");
  expect_sound (studio, "2.mkv", "210-229");
}
GST_END_TEST

GST_START_TEST (test_sound_that_is_unknown_or_unused_stops_nothing)
{
  g_autoptr (TestStudio) unknown = test_studio_new ("");
  g_autoptr (TestStudio) unused = test_studio_new ("");

  test_studio_add_sound (unknown, "audio/x-unheard-of");
  test_studio_sound (unknown, 0, 100);
  play_event (unknown, 0, 55, 60, 100);
  test_studio_expect (unknown, "0.mkv:30-80 ");
  test_studio_expect_warning (unknown, "cannot hold audio/x-unheard-of");

  gst_object_unref (gst_element_request_pad_simple (unused->recorder, "audio"));
  play_event (unused, 0, 55, 60, 100);
  test_studio_end (unused);
  test_studio_expect (unused, "0.mkv:30-80 ");
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_watch_pipelines (tcase);
  tcase_add_test (tcase, test_a_clip_has_its_rolls_and_comes_as_soon_as_it_can);
  tcase_add_test (
      tcase, test_an_event_at_the_start_begins_at_the_first_key_frame);
  tcase_add_test (tcase, test_either_branch_may_be_any_way_ahead);
  tcase_add_test (tcase, test_an_event_may_be_confirmed_max_delay_late);
  tcase_add_test (tcase, test_events_that_overlap_share_a_clip);
  tcase_add_test (tcase, test_a_long_clip_goes_on_at_a_key_frame);
  tcase_add_test (tcase, test_gaps_on_the_trigger_count_as_frames);
  tcase_add_test (tcase, test_a_seek_and_a_stop_complete_the_clip);
  tcase_add_test (tcase, test_timestamps_may_start_again);
  tcase_add_test (tcase, test_a_camera_is_not_held_for_ever_without_analysis);
  tcase_add_test (tcase, test_an_event_before_any_key_frame_is_missed_aloud);
  tcase_add_test (
      tcase, test_a_dead_analysis_neither_stops_a_file_nor_fills_memory);
  tcase_add_test (tcase, test_sound_may_come_before_or_after_its_video);
  tcase_add_test (
      tcase, test_a_camera_is_recorded_while_its_sound_comes_and_goes);
  tcase_add_test (tcase, test_sound_that_is_unknown_or_unused_stops_nothing);
}

TEST_MAIN ("cudavisionrecord", add_tests)
