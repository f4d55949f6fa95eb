/* What cudahaardetect reports, and how it takes its cascade. */
#include "meta/reader.h"
#include "support/cascade-samples.h"
#include "support/spots.h"

#define LEFT TEST_LEFT_SPOT
#define MIDDLE TEST_MIDDLE_SPOT
#define RIGHT TEST_RIGHT_SPOT

static GstBuffer *
run (GstHarness *harness, guint spots, guint index)
{
  return gst_harness_push_and_pull (harness, test_spots_buffer (spots, index));
}

static guint
count_messages (GstHarness *harness, GstMessageType type)
{
  guint count = 0;

  for (GstMessage *message; (message = test_harness_pop (harness, type));) {
    gst_message_unref (message);
    count++;
  }
  return count;
}

GST_START_TEST (objects_are_metadata)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT name=finder label=\"пятно, 1\"");
  g_autoptr (GstBuffer) result = run (harness, LEFT | RIGHT, 0);
  g_autoptr (GstBuffer) empty = run (harness, 0, 1);
  guint width = 0, height = 0;

  fail_unless_equals_int (gst_cuda_vision_get_n_objects (result), 2);
  for (gint id = 0; id < 2; id++) {
    GstCudaVisionObject object = test_get_object (result, id);
    CuvRect spot = test_spot_box (2 * id);

    fail_unless_equals_string (object.label, "пятно, 1");
    fail_unless_equals_string (
        gst_cuda_vision_get_object_detector (result, id), "finder");
    fail_unless (object.id == id && object.parent_id == -1);
    fail_unless (object.neighbors > 3 && object.track_id > 0);
    fail_unless (object.x < (guint) spot.x &&
        object.x + object.width > (guint) (spot.x + spot.width));
  }
  fail_unless (gst_cuda_vision_get_objects_size (empty, &width, &height));
  fail_unless (width == TEST_SPOTS_WIDTH && height == TEST_SPOTS_HEIGHT);
  fail_unless_equals_int (gst_cuda_vision_get_n_objects (empty), 0);
}
GST_END_TEST

/* These do not survive cudadownload, so the CPU stands for both back ends. */
GST_START_TEST (objects_are_regions_of_interest)
{
  g_autoptr (GstHarness) harness = test_spots_harness (TEST_CPU, "DETECT");
  g_autoptr (GstBuffer) result = run (harness, LEFT | RIGHT, 0);
  GstCudaVisionObject object = test_get_object (result, 1);
  GstVideoRegionOfInterestMeta *roi =
      gst_buffer_get_video_region_of_interest_meta_id (result, 1);

  fail_unless (roi && roi->x == object.x && roi->h == object.height &&
      roi->roi_type == g_quark_from_string ("face"));
}
GST_END_TEST

GST_START_TEST (message_is_that_of_facedetect)
{
  g_autoptr (GstHarness) harness = test_spots_harness (__i__, "DETECT");
  g_autoptr (GstBuffer) result = NULL;
  g_autoptr (GstMessage) message = NULL;
  g_autoptr (GstStructure) expected = NULL;
  g_autofree gchar *text = NULL;
  GstCudaVisionObject face;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 1;
  segment.time = 10;
  segment.base = 100;
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  result = run (harness, MIDDLE, 1);
  face = test_get_object (result, 0);
  message = test_harness_pop (harness, GST_MESSAGE_ELEMENT);

  text = g_strdup_printf (
      "facedetect, timestamp=(guint64)40000000, stream-time=(guint64)40000009, "
      "running-time=(guint64)40000099, duration=(guint64)40000000, "
      "faces={[face, x=(uint)%u, y=(uint)%u, width=(uint)%u, height=(uint)%u]}",
      face.x, face.y, face.width, face.height);
  expected = gst_structure_from_string (text, NULL);
  fail_unless (
      gst_structure_is_equal (gst_message_get_structure (message), expected));
  fail_unless (GST_VALUE_HOLDS_LIST (
      gst_structure_get_value (gst_message_get_structure (message), "faces")));
}
GST_END_TEST

GST_START_TEST (updates_choose_the_frames)
{
  static const guint spots[] = { 0, LEFT, RIGHT, LEFT | RIGHT, 0, 0 };
  static const gchar *const cases[][2] = {
    { "DETECT", "111111" },
    { "DETECT updates=on_change", "010110" },
    { "DETECT updates=on_face", "011100" },
    { "DETECT updates=none", "000000" },
  };
  g_autoptr (GstHarness) harness =
      test_spots_harness (TEST_CPU, cases[__i__][0]);

  for (guint i = 0; i < G_N_ELEMENTS (spots); i++) {
    test_spots_push (harness, test_spots_buffer (spots[i], i));
    fail_unless_equals_int (count_messages (harness, GST_MESSAGE_ELEMENT),
        cases[__i__][1][i] - '0');
  }
}
GST_END_TEST

GST_START_TEST (hold_time_bridges_a_gap)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT hold-time=0.08");
  static const gchar seen[] = "10010001";
  static const gchar shown[] = "11111101";

  for (guint i = 0; seen[i]; i++) {
    g_autoptr (GstBuffer) result = run (harness, seen[i] == '1' ? LEFT : 0, i);

    fail_unless_equals_int (test_spots_found (result), shown[i] == '1');
    if (shown[i] == '1') {
      GstCudaVisionObject object = test_get_object (result, 0);

      fail_unless_equals_int (object.track_id, 1);
      fail_unless_equals_int (object.neighbors > 0, seen[i] == '1');
    }
  }
}
GST_END_TEST

/* Only the first frame has a spot. Returns how many frames show it. */
static guint
count_frames_held (TestBackend backend, gdouble rate, guint length, guint laps)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (backend, "DETECT hold-time=0.19");
  guint n_shown = 0;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = rate;
  segment.stop = length * GST_SECOND / 25;
  for (guint i = 0; i < length * laps; i++) {
    if (i % length == 0) {
      fail_unless (
          gst_harness_push_event (harness, gst_event_new_segment (&segment)));
      segment.base += segment.stop;
    }
    n_shown += test_spots_count (harness, i == 0 ? LEFT : 0,
        rate < 0 ? length - 1 - i % length : i % length);
  }
  return n_shown;
}

GST_START_TEST (hold_time_expires_in_loops_and_in_reverse)
{
  fail_unless_equals_int (count_frames_held (__i__, 1, 3, 3), 5);
  fail_unless_equals_int (count_frames_held (__i__, -1, 8, 1), 5);
  fail_unless_equals_int (count_frames_held (__i__, -1, 3, 3), 5);
}
GST_END_TEST

GST_START_TEST (held_boxes_end_with_their_stream)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (TEST_CPU, "DETECT hold-time=10");

  fail_unless_equals_int (test_spots_count (harness, RIGHT, 50), 1);
  fail_unless_equals_int (test_spots_count (harness, 0, 0), 0);
  fail_unless_equals_int (test_spots_count (harness, RIGHT, 1), 1);
  test_harness_set_video (harness, GST_VIDEO_FORMAT_GRAY8, 64, 64);
  fail_unless_equals_int (test_spots_count (harness, 0, 2), 0);
}
GST_END_TEST

GST_START_TEST (held_boxes_end_with_their_profile_and_label)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (TEST_CPU, "DETECT hold-time=10");
  GstElement *element = test_harness_find (harness, "cudahaardetect");

  fail_unless_equals_int (test_spots_count (harness, LEFT, 0), 1);
  g_object_set (element, "profile", test_cascade_file (test_spot_xml), "label",
      "face", NULL);
  g_object_set (element, "profile", "/missing.xml", NULL);
  fail_unless_equals_int (test_spots_count (harness, 0, 1), 1);
  g_object_set (element, "label", "eye", NULL);
  fail_unless_equals_int (test_spots_count (harness, 0, 2), 0);

  fail_unless_equals_int (test_spots_count (harness, LEFT, 3), 1);
  g_object_set (element, "profile", test_cascade_file (test_greedy_xml), NULL);
  fail_unless_equals_int (test_spots_count (harness, 0, 4), 0);
}
GST_END_TEST

GST_START_TEST (held_boxes_keep_to_the_limits)
{
  static const guint seen[] = { LEFT, RIGHT, 0, MIDDLE, 0 };
  static const struct
  {
    const gchar *chain;
    guint shown[G_N_ELEMENTS (seen)];
  } cases[] = {
    { "DETECT hold-time=10 find-largest=true",
        { LEFT, RIGHT, RIGHT, MIDDLE, MIDDLE } },
    { "DETECT hold-time=10 max-objects=1",
        { LEFT, RIGHT, RIGHT, MIDDLE, MIDDLE } },
    { "DETECT hold-time=10 max-objects=2",
        { LEFT, LEFT | RIGHT, LEFT | RIGHT, LEFT | MIDDLE, LEFT | MIDDLE } },
  };
  g_autoptr (GstHarness) harness =
      test_spots_harness (TEST_CPU, cases[__i__].chain);

  for (guint i = 0; i < G_N_ELEMENTS (seen); i++)
    fail_unless_equals_int (
        test_spots_push (harness, test_spots_buffer (seen[i], i)),
        cases[__i__].shown[i]);
}
GST_END_TEST

static guint8
pixel_at (GstBuffer *buffer, guint x, guint y)
{
  GstVideoMeta *layout = gst_buffer_get_video_meta (buffer);
  guint8 value = 0;

  gst_buffer_extract (buffer,
      y * (layout ? layout->stride[0] : TEST_SPOTS_WIDTH) + x, &value, 1);
  return value;
}

GST_START_TEST (display_outlines_the_boxes)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT display=true");
  g_autoptr (GstBuffer) input = test_spots_buffer (LEFT, 0);
  g_autoptr (GstBuffer) result =
      gst_harness_push_and_pull (harness, gst_buffer_ref (input));
  GstCudaVisionObject box = test_get_object (result, 0);
  guint right = box.x + box.width - 1, bottom = box.y + box.height - 1;
  guint8 dark = pixel_at (input, 0, 0);

  fail_unless (pixel_at (result, box.x, box.y) > dark);
  fail_unless (pixel_at (result, right, bottom) > dark);
  fail_unless_equals_int (pixel_at (result, right + 1, bottom), dark);
  fail_unless_equals_int (pixel_at (result, box.x + 5, box.y + 5), dark);
  fail_unless_equals_int (pixel_at (input, box.x, box.y), dark);
}
GST_END_TEST

GST_START_TEST (picture_is_copied_only_to_draw)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (TEST_CPU, __i__ ? "DETECT display=true" : "DETECT");
  g_autoptr (GstBuffer) input = test_spots_buffer (__i__ ? 0 : LEFT, 0);
  g_autoptr (GstBuffer) result =
      gst_harness_push_and_pull (harness, gst_buffer_ref (input));

  fail_unless (
      gst_buffer_peek_memory (result, 0) == gst_buffer_peek_memory (input, 0));
}
GST_END_TEST

GST_START_TEST (object_limit_gives_a_warning)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT max-objects=2");

  fail_unless_equals_int (test_spots_count (harness, LEFT | RIGHT, 0), 2);
  fail_unless_equals_int (count_messages (harness, GST_MESSAGE_WARNING), 0);
  fail_unless_equals_int (
      test_spots_count (harness, LEFT | MIDDLE | RIGHT, 1), 2);
  test_harness_expect (harness, GST_MESSAGE_WARNING, "limit of 2");
  test_spots_count (harness, LEFT | MIDDLE | RIGHT, 2);
  fail_unless_equals_int (count_messages (harness, GST_MESSAGE_WARNING), 0);
}
GST_END_TEST

GST_START_TEST (limits_are_recorded_for_redaction)
{
  static const guint seen[] = { LEFT, LEFT | RIGHT, MIDDLE };
  static const gchar *const cases[][2] = {
    { "DETECT max-objects=1", "010" },
    { "DETECT max-objects=2", "000" },
    { "DETECT max-objects=2 hold-time=1", "001" },
    { "DETECT find-largest=true hold-time=1", "000" },
  };

  for (guint c = 0; c < G_N_ELEMENTS (cases); c++) {
    g_autoptr (GstHarness) harness = test_spots_harness (__i__, cases[c][0]);

    for (guint i = 0; i < G_N_ELEMENTS (seen); i++) {
      g_autoptr (GstBuffer) result = run (harness, seen[i], i);

      fail_unless_equals_int (
          gst_cuda_vision_is_cut_short (result, "face"), cases[c][1][i] - '0');
    }
  }
}
GST_END_TEST

GST_START_TEST (a_longer_hold_time_holds_what_was_just_lost)
{
  g_autoptr (GstHarness) harness = test_spots_harness (TEST_CPU, "DETECT");
  g_autoptr (GstBuffer) result = NULL;

  fail_unless_equals_int (test_spots_count (harness, LEFT, 0), 1);
  fail_unless_equals_int (test_spots_count (harness, 0, 1), 0);
  g_object_set (
      test_harness_find (harness, "cudahaardetect"), "hold-time", 1.0, NULL);
  result = run (harness, 0, 2);
  fail_unless_equals_int (test_spots_found (result), LEFT);
  fail_if (gst_cuda_vision_is_cut_short (result, "face"));
}
GST_END_TEST

GST_START_TEST (bad_profile_at_start_is_an_error)
{
  g_autoptr (GstElement) element =
      gst_parse_launch ("videotestsrc num-buffers=1 ! cudahaardetect "
                        "profile=/missing.xml ! fakesink",
          NULL);
  g_autoptr (GstBus) bus = gst_element_get_bus (element);
  g_autoptr (GstMessage) message = NULL;
  g_autoptr (GError) error = NULL;

  gst_element_set_state (element, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (
      bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  gst_element_set_state (element, GST_STATE_NULL);
  fail_unless (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR);
  gst_message_parse_error (message, &error, NULL);
  fail_unless (strstr (error->message, "/missing.xml") != NULL);
}
GST_END_TEST

GST_START_TEST (profile_swaps_while_playing)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT min-neighbors=0");
  GstElement *element = test_harness_find (harness, "cudahaardetect");
  guint few = test_spots_count (harness, LEFT, 0), many;
  g_autofree gchar *profile = NULL;

  g_object_set (element, "profile", test_cascade_file (test_greedy_xml), NULL);
  many = test_spots_count (harness, LEFT, 1);
  fail_unless (few > 0 && many > few);
  fail_unless_equals_int (count_messages (harness, GST_MESSAGE_WARNING), 0);

  g_object_set (element, "profile", test_cascade_file ("<html>"), NULL);
  test_harness_expect (harness, GST_MESSAGE_WARNING, "web page");
  g_object_set (element, "profile", NULL, NULL);
  test_harness_expect (harness, GST_MESSAGE_WARNING, "previous cascade");
  fail_unless_equals_int (test_spots_count (harness, LEFT, 2), many);
  g_object_get (element, "profile", &profile, NULL);
  fail_unless_equals_string (profile, test_cascade_file (test_greedy_xml));
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, objects_are_metadata);
  tcase_add_test (tcase, objects_are_regions_of_interest);
  test_add_on_each_backend (tcase, message_is_that_of_facedetect);
  tcase_add_loop_test (tcase, updates_choose_the_frames, 0, 4);
  test_add_on_each_backend (tcase, hold_time_bridges_a_gap);
  test_add_on_each_backend (tcase, hold_time_expires_in_loops_and_in_reverse);
  tcase_add_test (tcase, held_boxes_end_with_their_stream);
  tcase_add_test (tcase, held_boxes_end_with_their_profile_and_label);
  tcase_add_loop_test (tcase, held_boxes_keep_to_the_limits, 0, 3);
  test_add_on_each_backend (tcase, display_outlines_the_boxes);
  tcase_add_loop_test (tcase, picture_is_copied_only_to_draw, 0, 2);
  test_add_on_each_backend (tcase, object_limit_gives_a_warning);
  test_add_on_each_backend (tcase, limits_are_recorded_for_redaction);
  tcase_add_test (tcase, a_longer_hold_time_holds_what_was_just_lost);
  tcase_add_test (tcase, bad_profile_at_start_is_an_error);
  test_add_on_each_backend (tcase, profile_swaps_while_playing);
}

TEST_MAIN ("cudahaardetect", add_tests)
