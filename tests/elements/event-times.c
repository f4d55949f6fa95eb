/* The times of events, their way downstream, and their lines in the log. */
#include <json-glib/json-glib.h>

#include "meta/events.h"
#include "support/pipeline.h"
#include "support/room.h"

#define NTP_1970 (G_GUINT64_CONSTANT (2208988800) * GST_SECOND)
#define NEW_YEAR_2024 (G_GUINT64_CONSTANT (1704067200) * GST_SECOND)

static void
send_segment (GstHarness *harness, GstSegment part)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = part.rate != 0 ? part.rate : 1;
  segment.start = part.start * GST_MSECOND;
  segment.stop = part.stop ? part.stop * GST_MSECOND : GST_CLOCK_TIME_NONE;
  segment.time = part.time * GST_MSECOND;
  segment.base = part.base * GST_MSECOND;
  fail_unless (
      gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

static guint64
get_time (const GstStructure *fields, const gchar *name)
{
  guint64 time;

  fail_unless (gst_structure_get_uint64 (fields, name, &time), "no %s", name);
  return time;
}

/* The next message must have these milliseconds, and be downstream too. */
static void
expect_times (GstHarness *harness, const gchar *name, guint timestamp,
    guint stream, guint running)
{
  g_autoptr (GstMessage) message =
      test_harness_pop (harness, GST_MESSAGE_ELEMENT);
  g_autoptr (GstEvent) event = NULL;
  const GstStructure *fields;

  fail_unless (message && gst_message_has_name (message, name));
  fields = gst_message_get_structure (message);
  assert_equals_uint64 (
      get_time (fields, "timestamp"), timestamp * GST_MSECOND);
  assert_equals_uint64 (get_time (fields, "stream-time"), stream * GST_MSECOND);
  assert_equals_uint64 (
      get_time (fields, "running-time"), running * GST_MSECOND);
  fail_if (gst_structure_has_field (fields, "wall-time"));
  do {
    gst_clear_event (&event);
    event = gst_harness_try_pull_event (harness);
    fail_unless (event && GST_EVENT_TYPE (event) != GST_EVENT_EOS);
  } while (!gst_cuda_vision_event_parse (event));
  fail_unless (GST_EVENT_IS_SERIALIZED (event));
  fail_unless (
      gst_structure_is_equal (gst_event_get_structure (event), fields));
}

static void
expect_log (GstHarness *harness, const gchar *expected)
{
  g_autoptr (GString) log = g_string_new (NULL);
  GstBuffer *line;

  while ((line = gst_harness_try_pull (harness))) {
    GstMapInfo map;

    gst_buffer_map (line, &map, GST_MAP_READ);
    g_string_append_len (log, (const gchar *) map.data, (gssize) map.size);
    gst_buffer_unmap (line, &map);
    gst_buffer_unref (line);
  }
  assert_equals_string (g_strdelimit (log->str, "\"", '\''), expected);
}

GST_START_TEST (test_times_are_those_of_the_frame_that_is_reported)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");

  /* An edit list, as a file has that was cut between key frames. */
  send_segment (harness, (GstSegment){ .start = 2200, .base = 100 });
  test_room_learn (harness, TEST_ROOM_SIDE, 2200);
  test_room_film (harness, 10200, 11000, 100, TEST_LEFT);
  expect_times (harness, "motion", 10200, 8000, 8100);
  send_segment (
      harness, (GstSegment){ .start = 11000, .time = 60000, .base = 8900 });
  test_room_film (harness, 11000, 11500, 100, TEST_NOBODY);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_times (harness, "motion", 10900, 8700, 8800);
}
GST_END_TEST

GST_START_TEST (test_a_change_of_scene_has_the_times_too)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");
  GstBuffer *lit =
      test_room_frame (TEST_ROOM_SIDE, 2 * GST_SECOND, TEST_NOBODY);

  send_segment (harness, (GstSegment){ .rate = 2, .start = 1000, .time = 30 });
  test_room_film (harness, 1000, 2000, 100, TEST_NOBODY);
  gst_buffer_memset (lit, 0, 200, gst_buffer_get_size (lit));
  gst_harness_push (harness, lit);
  expect_times (harness, "scene-change", 2000, 1030, 500);
}
GST_END_TEST

GST_START_TEST (test_reverse_playback_has_events)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "");

  test_room_learn (harness, TEST_ROOM_SIDE, 9000);
  send_segment (harness, (GstSegment){ .rate = -1, .stop = 9000 });
  test_room_film (harness, 8900, 8000, 100, TEST_NOBODY);
  test_room_film (harness, 8000, 7000, 100, TEST_LEFT);
  expect_times (harness, "motion", 8000, 8000, 1000);
  test_room_film (harness, 7000, 5200, 100, TEST_NOBODY);
  test_room_expect (harness, "");
  gst_harness_push_event (
      harness, gst_event_new_gap (5100 * GST_MSECOND, 100 * GST_MSECOND));
  expect_times (harness, "motion", 7100, 7100, 1900);
}
GST_END_TEST

GST_START_TEST (test_time_passes_in_a_short_loop)
{
  for (gboolean has_segments = FALSE; has_segments <= TRUE; has_segments++) {
    g_autoptr (GstHarness) harness = test_room_watch (__i__, "");
    guint start = has_segments ? 200 : 0;

    test_room_learn (harness, TEST_ROOM_SIDE, 0);
    test_room_film (harness, start + 40, start + 400, 40, TEST_LEFT);
    test_room_expect (harness, has_segments ? "+240 " : "+40 ");
    /* The gap of two seconds is five rounds. */
    for (guint round = 0; round < 5; round++) {
      test_room_expect (harness, "");
      if (has_segments)
        send_segment (
            harness, (GstSegment){ .start = start, .base = 600 + round * 400 });
      test_room_film (harness, start, start + 400, 40, TEST_NOBODY);
    }
    test_room_expect (harness, has_segments ? "-560 " : "-360 ");
  }
}
GST_END_TEST

static void
push_with_camera_time (GstHarness *harness, guint ms, guint64 ntp_time)
{
  g_autoptr (GstCaps) ntp =
      gst_caps_from_string ("timestamp/x-ntp, host=camera");
  GstBuffer *frame =
      test_room_frame (TEST_ROOM_SIDE, ms * GST_MSECOND, TEST_LEFT);

  gst_buffer_add_reference_timestamp_meta (
      frame, ntp, ntp_time, GST_CLOCK_TIME_NONE);
  assert_equals_int (gst_harness_push (harness, frame), GST_FLOW_OK);
}

GST_START_TEST (test_the_log_has_events_with_the_cameras_name_and_time)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__,
      "zones=\"door=0,0 1,0 1,1 0,1\" ! cudavisionjson content=events "
      "source=yard");

  gst_harness_set_drop_buffers (harness, FALSE);
  gst_harness_set_live (harness, TRUE);
  test_room_learn (harness, TEST_ROOM_SIDE, 0);
  for (guint ms = 1000; ms < 1500; ms += 100)
    push_with_camera_time (
        harness, ms, NTP_1970 + NEW_YEAR_2024 + ms * GST_MSECOND);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_log (harness,
      "{'event':'motion','motion_begin':1000000000,'zone':'door',"
      "'timestamp':1000000000,'stream-time':1000000000,'running-time':"
      "1000000000,"
      "'wall-time':'2024-01-01T00:00:01.000000Z','source':'yard'}\n"
      "{'event':'motion','motion_finished':1400000000,'zone':'door',"
      "'timestamp':1400000000,'stream-time':1400000000,'running-time':"
      "1400000000,"
      "'wall-time':'2024-01-01T00:00:01.400000Z','source':'yard'}\n");
}
GST_END_TEST

GST_START_TEST (test_an_event_that_a_flush_ends_is_logged)
{
  g_autoptr (GstHarness) harness =
      test_room_watch (__i__, "! cudavisionjson content=events");

  test_room_learn (harness, TEST_ROOM_SIDE, 0);
  test_room_film (harness, 1000, 1500, 100, TEST_LEFT);
  gst_harness_set_drop_buffers (harness, FALSE);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  expect_log (harness, "");
  send_segment (harness, (GstSegment){ .start = 5000 });
  expect_log (harness,
      "{'event':'motion','motion_finished':1400000000,'zone':'',"
      "'timestamp':1400000000,'stream-time':1400000000,'running-time':"
      "1400000000}\n");
}
GST_END_TEST

static JsonObject *
pull_json (TestPipeline *pipeline)
{
  g_autoptr (GstSample) sample = test_pipeline_pull (pipeline, "out");
  g_autofree gchar *text = sample ? test_summarise_sample (sample) : NULL;
  g_autoptr (JsonNode) root =
      text ? json_from_string (strchr (text, '{'), NULL) : NULL;

  return root ? json_node_dup_object (root) : NULL;
}

GST_START_TEST (test_only_a_live_source_has_an_arrival_time)
{
  for (gboolean live = FALSE; live <= TRUE; live++) {
    gint64 start = g_get_real_time ();
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (__i__,
        "videotestsrc is-live=%d pattern=ball num-buffers=12 ! "
        "video/x-raw,format=NV12,width=64,height=64,framerate=100/1 ! "
        "cudabgfg motion-min-time=0 ! cudavisionjson content=both ! " TEST_SINK
        " name=out",
        live);
    guint n_frames = 0, n_events = 0, n_warming_up = 0;
    JsonObject *line;

    while ((line = pull_json (pipeline))) {
      gboolean is_event = json_object_has_member (line, "event");

      n_events += is_event;
      n_frames += !is_event;
      n_warming_up +=
          !is_event && json_object_get_boolean_member (line, "warming-up");
      assert_equals_int (json_object_has_member (line, "wall-time"), live);
      if (live) {
        g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (
            json_object_get_string_member (line, "wall-time"), NULL);

        ck_assert_int_ge (g_date_time_to_unix (time), start / G_USEC_PER_SEC);
        ck_assert_int_le (
            g_date_time_to_unix (time), g_get_real_time () / G_USEC_PER_SEC);
      }
      json_object_unref (line);
    }
    assert_equals_int (n_frames, 12);
    assert_equals_int (n_events, 2);
    fail_unless (n_warming_up > 0 && n_warming_up < n_frames);
  }
}
GST_END_TEST

GST_START_TEST (test_arrival_is_before_the_wait_in_the_pipeline)
{
  g_autoptr (GstHarness) harness = test_room_watch (__i__, "motion-min-time=0");
  g_autoptr (GstMessage) message = NULL;
  guint64 before, arrival;

  gst_harness_set_live (harness, TRUE);
  gst_harness_set_time (harness, 3601 * GST_SECOND);
  test_room_learn (harness, TEST_ROOM_SIDE, 0);
  before = g_get_real_time () * GST_USECOND;
  /* Its camera has no calendar. */
  push_with_camera_time (harness, 1000, 77 * GST_SECOND);
  message = test_harness_pop (harness, GST_MESSAGE_ELEMENT);
  arrival = get_time (gst_message_get_structure (message), "wall-time");
  ck_assert_uint_ge (arrival + 3600 * GST_SECOND, before);
  ck_assert_uint_le (
      arrival + 3600 * GST_SECOND, g_get_real_time () * GST_USECOND);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_watch_pipelines (tcase);
  test_add_on_each_backend (
      tcase, test_times_are_those_of_the_frame_that_is_reported);
  test_add_on_each_backend (tcase, test_a_change_of_scene_has_the_times_too);
  test_add_on_each_backend (tcase, test_reverse_playback_has_events);
  test_add_on_each_backend (tcase, test_time_passes_in_a_short_loop);
  test_add_on_each_backend (
      tcase, test_the_log_has_events_with_the_cameras_name_and_time);
  test_add_on_each_backend (tcase, test_an_event_that_a_flush_ends_is_logged);
  test_add_on_each_backend (tcase, test_only_a_live_source_has_an_arrival_time);
  test_add_on_each_backend (
      tcase, test_arrival_is_before_the_wait_in_the_pipeline);
}

TEST_MAIN ("event-times", add_tests)
