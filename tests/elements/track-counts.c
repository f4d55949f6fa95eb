/* The lines and zones of cudavisiontrack: its messages and its counts. */
#include "meta/counts.h"
#include "meta/events.h"
#include "support/tracking.h"

/* Both have an upright side at x = 200. */
#define GATE "lines=\"gate=0.5,0 0.5,1\" "
#define PORCH "zones=\"porch=0.5,0 1,0 1,1 0.5,1\" "

static guint
get_milliseconds (const GstStructure *fields, const gchar *name)
{
  guint64 time = 0;

  fail_unless (gst_structure_get_uint64 (fields, name, &time), "no %s", name);
  return time / GST_MSECOND;
}

/* A negative @duration must be absent. */
static void
expect_timed (
    TestTracking *tracking, const gchar *name, guint time, gint duration)
{
  g_autoptr (GstStructure) fields = test_tracking_pop (tracking);

  fail_unless_equals_string (gst_structure_get_name (fields), name);
  fail_unless_equals_string (
      gst_structure_get_string (fields, "label"), "person");
  fail_unless_equals_int (get_milliseconds (fields, "timestamp"), time);
  fail_unless_equals_int (get_milliseconds (fields, "stream-time"), time);
  fail_unless_equals_int (get_milliseconds (fields, "running-time"), time);
  if (duration < 0)
    fail_if (gst_structure_has_field (fields, "duration"));
  else
    fail_unless_equals_int (get_milliseconds (fields, "duration"), duration);
}

static const GstStructure *
get_child (const GstStructure *parent, const gchar *name)
{
  fail_unless (gst_structure_has_field (parent, name), "no %s", name);
  return gst_value_get_structure (gst_structure_get_value (parent, name));
}

/* @direction is NULL for a zone. */
static guint64
get_count (TestTracking *tracking, const gchar *name, const gchar *direction)
{
  g_autoptr (GstStructure) counts = NULL;
  guint64 count = 0;

  g_object_get (tracking->element, "counts", &counts, NULL);
  fail_unless (direction ? gst_structure_get_uint64 (
                               get_child (get_child (counts, "lines"), name),
                               direction, &count)
                         : gst_structure_get_uint64 (
                               get_child (counts, "zones"), name, &count));
  return count;
}

static void
end_stream (TestTracking *tracking)
{
  fail_unless (
      gst_harness_push_event (tracking->harness, gst_event_new_eos ()));
}

GST_START_TEST (test_crossing_has_the_time_of_its_frame)
{
  g_autoptr (TestTracking) tracking = test_tracking_new (GATE);
  GstCudaVisionCounts meta;

  fail_unless_equals_int (get_count (tracking, "gate", "forward"), 0);
  test_tracking_walk (tracking, 103, 200, 303, 200, 40);
  expect_timed (tracking, "line-crossed", 2000, -1);
  fail_unless_equals_int (get_count (tracking, "gate", "forward"), 1);
  fail_unless_equals_int (get_count (tracking, "gate", "backward"), 0);

  test_tracking_walk (tracking, 303, 200, 103, 200, 40);
  test_tracking_expect (tracking, "gate backward 1");
  fail_unless (gst_cuda_vision_get_counts (tracking->last, 0, &meta));
  fail_unless_equals_string (meta.lines, "gate=0.5,0 0.5,1");
  fail_unless (meta.forward[0] == 1 && meta.backward[0] == 1);
}
GST_END_TEST;

GST_START_TEST (test_shapes_of_lines)
{
  static const struct
  {
    const gchar *properties, *expected;
  } cases[] = {
    { "lines=\"up=0.5,1 0.5,0\"", "up backward 1" },
    { "lines=\"short=0.5,0 0.5,0.6\"", "" },
    { "lines=\"short=0.5,0 0.5,0.6\" anchor=center", "short forward 1" },
    { "lines=\"corner=0.3,0 0.5,0.7 0.3,1\"", "corner forward 1" },
    { "lines=\"cup=0.4,0 0.4,0.9 0.6,0.9 0.6,0\"",
        "cup forward 1, cup backward 1" },
    { "lines=\"0.6,0 0.6,1; <b>tür</b>=0.4,0 0.4,0 0.4,1\"",
        "<b>tür</b> forward 1, 1 forward 1" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestTracking) tracking = test_tracking_new (cases[i].properties);

    test_tracking_walk (tracking, 100, 210, 300, 210, 40);
    end_stream (tracking);
    test_tracking_expect (tracking, cases[i].expected);
  }
}
GST_END_TEST;

GST_START_TEST (test_feet_on_the_edge_of_the_frame_count)
{
  g_autoptr (TestTracking) tracking = test_tracking_new (PORCH GATE);

  test_tracking_walk (tracking, 100, 300, 300, 300, 40);
  test_tracking_expect (tracking, "zone-entered porch 1, gate forward 1");
}
GST_END_TEST;

GST_START_TEST (test_jitter_counts_once)
{
  static const gint rates[] = { 5, 10, 30 };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (rates); i++) {
    g_autoptr (TestTracking) tracking = test_tracking_new (GATE PORCH);
    g_autoptr (GRand) random = g_rand_new_with_seed (i);
    gint rate = rates[i / 2];
    gboolean goes_on = i % 2 == 0;

    tracking->step = GST_SECOND / rate;
    test_tracking_walk (tracking, 120, 200, 200, 200, 2 * rate);
    for (gint frame = 0; frame < 20 * rate; frame++)
      test_tracking_show (tracking,
          test_person (200 + g_rand_int_range (random, -7, 8), 200), 0.9);
    test_tracking_walk (tracking, 200, 200, goes_on ? 280 : 120, 200, 2 * rate);

    fail_unless_equals_int (get_count (tracking, "porch", NULL), goes_on);
    test_tracking_expect (tracking,
        goes_on ? "zone-entered porch 1, gate forward 1"
                : "zone-entered porch 1, zone-left porch 1");
  }
}
GST_END_TEST;

GST_START_TEST (test_stopping_or_vanishing_just_behind_a_line_counts)
{
  g_autoptr (TestTracking) stops = test_tracking_new (GATE);
  g_autoptr (TestTracking) vanishes = test_tracking_new (GATE);
  g_autoptr (TestTracking) falls_short = test_tracking_new (GATE);

  test_tracking_walk (stops, 165, 200, 205, 200, 20);
  test_tracking_walk (stops, 205, 200, 205, 200, 40);
  end_stream (stops);
  test_tracking_expect (stops, "gate forward 1");

  test_tracking_walk (vanishes, 110, 200, 210, 200, 20);
  test_tracking_show_nothing (vanishes, 30);
  test_tracking_expect (vanishes, "gate forward 1");

  test_tracking_walk (falls_short, 100, 200, 200, 200, 20);
  test_tracking_show_nothing (falls_short, 30);
  test_tracking_expect (falls_short, "");
}
GST_END_TEST;

GST_START_TEST (test_visit_is_timed)
{
  g_autoptr (TestTracking) tracking = test_tracking_new (
      "zones=\"mat=0.5,0 0.75,0 0.75,1 0.5,1\" dwell-time=1");

  test_tracking_walk (tracking, 103, 200, 253, 200, 30);
  fail_unless_equals_int (get_count (tracking, "mat", NULL), 1);
  test_tracking_walk (tracking, 253, 200, 353, 200, 20);
  fail_unless_equals_int (get_count (tracking, "mat", NULL), 0);
  expect_timed (tracking, "zone-entered", 2000, -1);
  expect_timed (tracking, "zone-dwell", 3000, 1000);
  expect_timed (tracking, "zone-left", 4000, 2000);
  test_tracking_expect (tracking, "");
}
GST_END_TEST;

GST_START_TEST (test_visit_outlasts_a_short_absence)
{
  g_autoptr (TestTracking) tracking = test_tracking_new (PORCH);

  test_tracking_walk (tracking, 300, 200, 300, 200, 10);
  test_tracking_show_nothing (tracking, 15);
  test_tracking_walk (tracking, 300, 200, 300, 200, 10);
  test_tracking_expect (tracking, "zone-entered porch 1");
}
GST_END_TEST;

static void
flush (TestTracking *tracking)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (tracking->harness, gst_event_new_flush_start ());
  gst_harness_push_event (tracking->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (tracking->harness, gst_event_new_segment (&segment));
}

static void
vanish (TestTracking *tracking)
{
  test_tracking_show_nothing (tracking, 25);
}

static void
skip (TestTracking *tracking, GstClockTime duration)
{
  gst_harness_push_event (
      tracking->harness, gst_event_new_gap (tracking->time, duration));
  tracking->time += duration;
}

static void
skip_long (TestTracking *tracking)
{
  skip (tracking, 3 * GST_SECOND);
}

static void
send_empty_gap (TestTracking *tracking)
{
  GstBuffer *gap;

  tracking->time += 3 * GST_SECOND;
  gap = test_tracking_new_frame (tracking);
  GST_BUFFER_FLAG_SET (gap, GST_BUFFER_FLAG_GAP);
  test_tracking_push (tracking, gap);
}

static void
go_back (TestTracking *tracking)
{
  tracking->time = 0;
  test_tracking_show_nothing (tracking, 1);
}

static void
stop (TestTracking *tracking)
{
  gst_element_set_state (tracking->element, GST_STATE_READY);
}

static guint
count_downstream_events (TestTracking *tracking)
{
  GstEvent *event;
  guint n_events = 0;

  while ((event = gst_harness_try_pull_event (tracking->harness))) {
    n_events += gst_cuda_vision_event_parse (event) != NULL;
    gst_event_unref (event);
  }
  return n_events;
}

GST_START_TEST (test_every_end_of_a_track_leaves_the_zone)
{
  static void (*const endings[]) (TestTracking *) = { vanish, end_stream, flush,
    skip_long, send_empty_gap, go_back, stop };

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++) {
    g_autoptr (TestTracking) tracking = test_tracking_new (PORCH);

    test_tracking_walk (tracking, 300, 200, 300, 200, 21);
    endings[i](tracking);
    expect_timed (tracking, "zone-entered", 0, -1);
    expect_timed (tracking, "zone-left", 2000, 2000);
    fail_unless_equals_int (get_count (tracking, "porch", NULL), 0);
    fail_unless_equals_int (
        count_downstream_events (tracking), endings[i] == stop ? 1 : 2);
  }
}
GST_END_TEST;

GST_START_TEST (test_seek_crosses_nothing_and_keeps_the_counts)
{
  g_autoptr (TestTracking) tracking = test_tracking_new (GATE);

  test_tracking_walk (tracking, 120, 200, 220, 200, 20);
  test_tracking_expect (tracking, "gate forward 1");
  flush (tracking);
  test_tracking_walk (tracking, 185, 200, 185, 200, 10);
  test_tracking_expect (tracking, "");
  test_tracking_walk (tracking, 185, 200, 235, 200, 10);
  test_tracking_expect (tracking, "gate forward 2");
  fail_unless_equals_int (get_count (tracking, "gate", "forward"), 2);
}
GST_END_TEST;

GST_START_TEST (test_crossing_in_a_short_gap_counts)
{
  g_autoptr (TestTracking) tracking = test_tracking_new (GATE);

  test_tracking_walk (tracking, 80, 200, 180, 200, 20);
  skip (tracking, GST_SECOND);
  test_tracking_walk (tracking, 230, 200, 280, 200, 10);
  test_tracking_expect (tracking, "gate forward 1");
}
GST_END_TEST;

GST_START_TEST (test_change_of_size_crosses_nothing)
{
  g_autoptr (TestTracking) tracking = test_tracking_new (GATE PORCH);

  test_tracking_walk (tracking, 260, 200, 260, 200, 10);
  test_tracking_expect (tracking, "zone-entered porch 1");
  test_tracking_set_size (tracking, 1200, 600);
  for (gint x = 735; x > 400; x -= 15) {
    fail_unless_equals_int (
        test_tracking_show (tracking, (CuvRect){ x, 240, 90, 160 }, 0.9), 1);
    if (x > 570)
      test_tracking_expect (tracking, "");
  }
  test_tracking_expect (tracking, "gate backward 1, zone-left porch 1");
}
GST_END_TEST;

GST_START_TEST (test_shapes_change_while_playing)
{
  g_autoptr (TestTracking) tracking = test_tracking_new (GATE PORCH);

  test_tracking_walk (tracking, 150, 200, 300, 200, 30);
  test_tracking_expect (tracking, "zone-entered porch 1, gate forward 1");

  g_object_set (tracking->element, "lines", "new=0.1,0 0.1,1; gate=0.4,0 0.4,1",
      "zones", "all=0,0 1,0 1,1 0,1; porch=0.6,0 1,0 1,1 0.6,1", NULL);
  test_tracking_walk (tracking, 300, 200, 300, 200, 2);
  test_tracking_expect (tracking, "zone-entered all 1");
  fail_unless_equals_int (get_count (tracking, "gate", "forward"), 1);
  fail_unless_equals_int (get_count (tracking, "new", "forward"), 0);

  g_object_set (tracking->element, "zones", "all=0,0 1,0 1,1 0,1", NULL);
  test_tracking_walk (tracking, 300, 200, 300, 200, 2);
  test_tracking_expect (tracking, "zone-left porch 1");

  g_object_set (tracking->element, "lines", "gate=0.4,0", NULL);
  test_harness_expect (
      tracking->harness, GST_MESSAGE_WARNING, "The earlier lines stay");
  test_tracking_walk (tracking, 300, 200, 100, 200, 40);
  test_tracking_expect (tracking, "gate backward 1");
}
GST_END_TEST;

GST_START_TEST (test_malformed_text_is_an_error_at_its_place)
{
  static const gchar *const cases[][3] = {
    { "lines", "gate=0.4,0 0.4;1", "comma between x and y, at character 15" },
    { "lines", "gate=0.4,0 400,1", "at character 12 (\"400,1\")" },
    { "lines", "a=0,0 1,1; gate=0.4,0", "\"gate\" has too few points" },
    { "lines", "gate=0.4,0 0.4,0", "Bad lines: line \"gate\" has no length" },
    { "lines", "a=0,0 1,1; a=0,1 1,0", "duplicate line name \"a\"" },
    { "zones", "door=0,0 1,1", "Bad zones: zone \"door\" has too few points" },
  };
  g_autoptr (TestTracking) tracking = test_tracking_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    stop (tracking);
    g_object_set (tracking->element, "lines", "", NULL);
    g_object_set (tracking->element, cases[i][0], cases[i][1], NULL);
    fail_unless_equals_int (
        gst_element_set_state (tracking->element, GST_STATE_PAUSED),
        GST_STATE_CHANGE_FAILURE);
    test_harness_expect (tracking->harness, GST_MESSAGE_ERROR, cases[i][2]);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, test_crossing_has_the_time_of_its_frame);
  tcase_add_test (tcase, test_shapes_of_lines);
  tcase_add_test (tcase, test_feet_on_the_edge_of_the_frame_count);
  tcase_add_test (tcase, test_jitter_counts_once);
  tcase_add_test (tcase, test_stopping_or_vanishing_just_behind_a_line_counts);
  tcase_add_test (tcase, test_visit_is_timed);
  tcase_add_test (tcase, test_visit_outlasts_a_short_absence);
  tcase_add_test (tcase, test_every_end_of_a_track_leaves_the_zone);
  tcase_add_test (tcase, test_seek_crosses_nothing_and_keeps_the_counts);
  tcase_add_test (tcase, test_crossing_in_a_short_gap_counts);
  tcase_add_test (tcase, test_change_of_size_crosses_nothing);
  tcase_add_test (tcase, test_shapes_change_while_playing);
  tcase_add_test (tcase, test_malformed_text_is_an_error_at_its_place);
}

TEST_MAIN ("track-counts", add_tests)
