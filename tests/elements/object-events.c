/* The events and regions of cudabgfg trigger=objects. */
#include "meta/reader.h"
#include "support/lane.h"
#include "support/picture.h"
#include "support/room.h"

#define ENTRY_MS 1000
#define LEFT_ZONE "0,0 0.25,0 0.25,1 0,1"
#define RIGHT_ZONE "0.25,0 1,0 1,1 0.25,1"

typedef TestLane (*Script) (gint ms);

typedef struct
{
  GstHarness *harness;
  GstVideoInfo info;
  gint ms, step_ms;
  GstBuffer *last;
} Camera;

static Camera
camera_new (TestBackend backend, gint step_ms, const gchar *settings)
{
  GstHarness *harness =
      test_harness_new (backend, "cudabgfg trigger=objects %s", settings);

  return (Camera){ .harness = harness,
    .step_ms = step_ms,
    .info = test_harness_set_video (
        harness, GST_VIDEO_FORMAT_GRAY8, TEST_LANE_WIDTH, TEST_LANE_HEIGHT) };
}

static void
camera_clear (Camera *camera)
{
  gst_clear_buffer (&camera->last);
  gst_harness_teardown (camera->harness);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Camera, camera_clear)

/* Up to and with the frame at @end_ms. */
static void
film (Camera *camera, Script script, gint end_ms)
{
  for (; camera->ms <= end_ms; camera->ms += camera->step_ms) {
    guint8 *bytes = g_malloc0 (camera->info.size);
    GstBuffer *buffer = gst_buffer_new_wrapped (bytes, camera->info.size);
    CuvFrame frame = test_describe_bytes (&camera->info, bytes);
    TestLane lane = script (camera->ms);

    lane.seed = camera->ms;
    test_lane_draw (&lane, &frame);
    GST_BUFFER_PTS (buffer) = camera->ms * GST_MSECOND;
    gst_clear_buffer (&camera->last);
    camera->last = gst_harness_push_and_pull (camera->harness, buffer);
  }
}

/* Steps into view at the left, walks for two seconds, and stands. */
static TestLane
visit (gint ms)
{
  gint x = (MIN (ms - ENTRY_MS, 2000)) / 40 - 4;

  return (TestLane){ .figure = { x, 40, ms >= ENTRY_MS ? 8 : 0, 22 } };
}

static TestLane
approach (gint ms)
{
  gint size = ms >= ENTRY_MS ? 4 + (ms - ENTRY_MS) / 500 : 0;
  gint height = size > 0 ? 10 + (ms - ENTRY_MS) / 200 : 0;

  return (
      TestLane){ .figure = { 80 - size, 45 - height, 2 * size, 2 * height } };
}

/* Gains a tenth in height in a second, and swings its arms. */
static TestLane
slow_approach (gint ms)
{
  gint height = 26 + (ms - ENTRY_MS) / 400, arms = ms / 100 % 2;

  return (TestLane){ .figure = { 75 - arms, 30,
                         ms >= ENTRY_MS ? 8 + 2 * arms : 0, height } };
}

static TestLane
fidgeting (gint ms)
{
  TestLane lane = slow_approach (ms);

  lane.figure.height = 26;
  return lane;
}

static TestLane
drifting_fog (gint ms)
{
  return (TestLane){ .fog = 70, .clearing = ms / 50 - 40 };
}

static TestLane
sharp_shadow (gint ms)
{
  return (TestLane){ .sharp_shade = (ms - ENTRY_MS) / 50 };
}

static TestLane
visit_in_a_gale (gint ms)
{
  TestLane lane = visit (ms - 1000);

  lane.pan_x = (gint[]){ 0, 3, -1, -4 }[ms / 100 % 4];
  lane.roll = (gint[]){ 0, 0, 4, 0, -4 }[ms / 100 % 5];
  lane.figure.x -= lane.pan_x;
  return lane;
}

/* Goes indoors at 2 s. Then a leaf tumbles about further along the way. */
static TestLane
visit_and_leaf (gint ms)
{
  CuvRect leaf = { 33 + ms / 100 % 2 * 2, 49, ms >= 2400 ? 3 : 0, 3 };

  return ms <= 2000 ? visit (ms) : (TestLane){ .figure = leaf };
}

/* Plain, and wide enough to have no outline in its middle. */
static TestLane
van (gint ms)
{
  return (TestLane){ .figure = { (ms - ENTRY_MS) / 10 - 55, 20,
                         ms >= ENTRY_MS ? 60 : 0, 50 } };
}

static TestLane
bad_weather (gint ms)
{
  return (TestLane){ .pan_x = CLAMP (ms - 1500, 0, 1000) / 25,
    .pan_y = ms / 100 % 3,
    .exposure = ms / 700 % 2 * 30,
    .shade = MAX (ms - 500, 0) / 15,
    .rain = ms > 0 ? 25 : 0 };
}

static TestLane
visit_in_bad_weather (gint ms)
{
  TestLane lane = bad_weather (ms);

  lane.figure = visit (ms - 3000).figure;
  return lane;
}

static TestLane
swaying (gint ms)
{
  return (TestLane){ .figure = { 70 + ABS (ms / 100 % 8 - 4), 30, 10, 30 } };
}

static TestLane
visit_as_the_light_goes (gint ms)
{
  TestLane lane = visit (ms);

  lane.exposure = -CLAMP (ms - 1900, 0, 200) / 4;
  return lane;
}

/* Crosses the picture in half a second. */
static TestLane
speeding (gint ms)
{
  return (TestLane){ .figure = { (ms - ENTRY_MS) * 3 / 10 - 30, 20,
                         ms >= ENTRY_MS ? 50 : 0, 30 } };
}

/* Fills a third of the picture, and shifts from foot to foot. */
static TestLane
at_the_door (gint ms)
{
  return (TestLane){ .figure = { 40 + 5 * ABS (ms / 100 % 6 - 3), 0,
                         ms >= ENTRY_MS ? 55 : 0, TEST_LANE_HEIGHT } };
}

/* The camera is knocked round, and a visitor comes a second later. */
static TestLane
visit_after_a_knock (gint ms)
{
  TestLane lane = visit (ms - 1000);

  lane.pan_x = ms >= 1000 ? 70 : 0;
  return lane;
}

GST_START_TEST (test_a_visit_is_reported_from_its_entry_until_it_stands)
{
  static const gint steps[] = { 200, 100, 20 };

  for (gsize i = 0; i < TEST_AMOUNT (G_N_ELEMENTS (steps), 1); i++) {
    g_auto (Camera) camera = camera_new (__i__, steps[i], "downscale=4");
    /* At 50 frames a second, every fourth is looked at. */
    gboolean is_fast = steps[i] == 20;

    film (&camera, visit, ENTRY_MS + 1000);
    test_room_expect (camera.harness, is_fast ? "+1040 " : "+1000 ");
    film (&camera, visit, 5200);
    test_room_expect (camera.harness, is_fast ? "-3040 " : "-3000 ");
  }
}
GST_END_TEST

GST_START_TEST (test_every_method_gives_the_same_events)
{
  static const gchar *const settings[] = { "method=fgd downscale=8",
    "method=mog2 motion-threshold=1", "method=adaptive downscale=2" };

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_auto (Camera) camera = camera_new (TEST_CPU, 200, settings[i]);

    film (&camera, visit, 5000);
    test_room_expect (camera.harness, "+1000 -3000 ");
  }
}
GST_END_TEST

GST_START_TEST (test_what_grows_speeds_or_looms_is_motion)
{
  static const Script scripts[] = { approach, slow_approach, speeding,
    at_the_door };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++) {
    g_auto (Camera) camera = camera_new (TEST_CPU, 100, "");

    film (&camera, scripts[i], 2000);
    test_room_expect (camera.harness, "+1000 ");
  }
}
GST_END_TEST

GST_START_TEST (test_a_new_view_is_learnt_at_once)
{
  g_auto (Camera) camera =
      camera_new (TEST_CPU, 100, "scene-change-threshold=0");

  film (&camera, visit_after_a_knock, 2700);
  test_room_expect (camera.harness, "+2000 ");
}
GST_END_TEST

GST_START_TEST (test_weather_is_no_motion_and_hides_none)
{
  g_auto (Camera) camera =
      camera_new (__i__, 100, "downscale=4 scene-change-threshold=0");

  film (&camera, visit_in_bad_weather, 3900);
  test_room_expect (camera.harness, "");
  film (&camera, visit_in_bad_weather, 5000);
  test_room_expect (camera.harness, "+4000 ");
}
GST_END_TEST

GST_START_TEST (test_swaying_fog_and_shade_are_no_motion)
{
  static const Script scripts[] = { swaying, fidgeting, drifting_fog,
    sharp_shadow };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++) {
    g_auto (Camera) camera =
        camera_new (TEST_CPU, 100, "downscale=8 scene-change-threshold=0");

    film (&camera, scripts[i], 5000);
    test_room_expect (camera.harness, "");
  }
}
GST_END_TEST

GST_START_TEST (test_a_speck_does_not_prolong_a_visit)
{
  g_auto (Camera) camera = camera_new (TEST_CPU, 100, "downscale=8");

  film (&camera, visit_and_leaf, 4200);
  test_room_expect (camera.harness, "+1000 -2000 ");
}
GST_END_TEST

GST_START_TEST (test_a_narrow_zone_counts_while_a_thing_covers_it)
{
  g_auto (Camera) camera = camera_new (
      TEST_CPU, 100, "zones=\"sill=0.5,0.35 0.502,0.35 0.502,0.4 0.5,0.4\"");

  film (&camera, van, 3000);
  gst_harness_push_event (camera.harness, gst_event_new_eos ());
  test_room_expect (camera.harness, "sill+1800 sill-2300 ");
}
GST_END_TEST

GST_START_TEST (test_an_object_counts_for_the_zones_that_it_is_in)
{
  g_auto (Camera) camera = camera_new (TEST_CPU, 100,
      "zones=\"left=" LEFT_ZONE ";right=" RIGHT_ZONE ";sky=0,0 1,0 1,0.3\"");
  g_auto (Camera) blind =
      camera_new (TEST_CPU, 100, "ignore-zones=\"0,0.3 0.5,0.3 0.5,1 0,1\"");

  /* The figure's front reaches x = 40 at 2.5 s, and its rear at 2.8 s. */
  film (&camera, visit, 5000);
  test_room_expect (
      camera.harness, "left+1000 right+2500 left-2700 right-3000 ");
  film (&blind, visit, 5000);
  test_room_expect (blind.harness, "");
}
GST_END_TEST

static guint
count_regions (const Camera *camera, gboolean are_confirmed, CuvRect *box)
{
  g_autoptr (GArray) findings = gst_cuda_vision_read_findings (
      camera->last, camera->info.width, camera->info.height);
  guint count = 0;

  for (guint i = 0; i < findings->len; i++) {
    const GstCudaVisionFinding *finding =
        &g_array_index (findings, GstCudaVisionFinding, i);

    if (finding->is_confirmed == are_confirmed) {
      *box = finding->box;
      count++;
    }
  }
  return count;
}

GST_START_TEST (test_regions_are_confirmed_even_while_the_mask_is_relearnt)
{
  g_auto (Camera) camera = camera_new (TEST_CPU, 100, "detect-shadows=false");
  GstCudaVisionMask mask;
  CuvRect box = { 0 };

  film (&camera, visit_as_the_light_goes, ENTRY_MS + 200);
  assert_equals_int (count_regions (&camera, FALSE, &box), 1);
  assert_equals_int (count_regions (&camera, TRUE, &box), 0);
  film (&camera, visit_as_the_light_goes, ENTRY_MS + 900);
  assert_equals_int (count_regions (&camera, FALSE, &box), 0);
  assert_equals_int (count_regions (&camera, TRUE, &box), 1);

  film (&camera, visit_as_the_light_goes, 2200);
  fail_unless (gst_cuda_vision_get_mask_summary (camera.last, &mask));
  fail_unless (mask.warming_up && mask.foreground_ratio == 0);
  assert_equals_int (count_regions (&camera, TRUE, &box), 1);
  assert_equals_int (box.x, visit (2200).figure.x);
  assert_equals_int (box.height, visit (2200).figure.height);
}
GST_END_TEST

GST_START_TEST (test_a_camera_that_shakes_and_rolls_sees_on)
{
  g_auto (Camera) camera =
      camera_new (TEST_CPU, 100, "downscale=8 scene-change-threshold=0");
  CuvRect box = { 0 };

  film (&camera, visit_in_a_gale, 1900);
  test_room_expect (camera.harness, "");
  film (&camera, visit_in_a_gale, 3600);
  assert_equals_int (count_regions (&camera, TRUE, &box), 1);
  fail_unless (ABS (box.x - visit_in_a_gale (3600).figure.x) <= 8);
}
GST_END_TEST

GST_START_TEST (test_the_trigger_and_the_size_may_change_while_playing)
{
  g_auto (Camera) camera = camera_new (TEST_CPU, 100, "");
  GstElement *element = test_harness_find (camera.harness, "cudabgfg");
  CuvRect box = { 0 };

  film (&camera, visit, 400);
  camera.info =
      test_harness_set_video (camera.harness, GST_VIDEO_FORMAT_NV12, 480, 270);
  film (&camera, visit, 2000);
  test_room_expect (camera.harness, "+1000 ");
  fail_unless (count_regions (&camera, TRUE, &box) > 0);
  gst_util_set_object_arg (G_OBJECT (element), "trigger", "area");
  film (&camera, visit, 2200);
  assert_equals_int (count_regions (&camera, TRUE, &box), 0);
  gst_harness_push_event (camera.harness, gst_event_new_eos ());
  test_room_expect (camera.harness, "-2200 ");
}
GST_END_TEST

static void
keep_line (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message,
    gpointer lines)
{
  g_string_append_printf (lines, "%s\n", gst_debug_message_get (message));
}

GST_START_TEST (test_the_debug_log_gives_reasons)
{
  g_auto (Camera) camera = camera_new (TEST_CPU, 100, "");
  g_autoptr (GString) log = g_string_new (NULL);

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (keep_line, log, NULL);
  gst_debug_set_threshold_for_name ("cudabgfg", GST_LEVEL_DEBUG);
  film (&camera, visit, 7000);
  gst_debug_unset_threshold_for_name ("cudabgfg");
  gst_debug_remove_log_function (keep_line);
  fail_unless (g_pattern_match_simple ("*region 1, 4x22 at 0,40, is not "
                                       "confirmed: it has not lasted yet\n"
                                       "*, is confirmed: it travels\n*",
                   log->str),
      "%s", log->str);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (
      tcase, test_a_visit_is_reported_from_its_entry_until_it_stands);
  test_add_on_each_backend (tcase, test_weather_is_no_motion_and_hides_none);
  tcase_add_test (tcase, test_every_method_gives_the_same_events);
  tcase_add_test (tcase, test_what_grows_speeds_or_looms_is_motion);
  tcase_add_test (tcase, test_a_new_view_is_learnt_at_once);
  tcase_add_test (tcase, test_swaying_fog_and_shade_are_no_motion);
  tcase_add_test (tcase, test_a_camera_that_shakes_and_rolls_sees_on);
  tcase_add_test (tcase, test_a_speck_does_not_prolong_a_visit);
  tcase_add_test (tcase, test_a_narrow_zone_counts_while_a_thing_covers_it);
  tcase_add_test (tcase, test_an_object_counts_for_the_zones_that_it_is_in);
  tcase_add_test (
      tcase, test_regions_are_confirmed_even_while_the_mask_is_relearnt);
  tcase_add_test (
      tcase, test_the_trigger_and_the_size_may_change_while_playing);
  tcase_add_test (tcase, test_the_debug_log_gives_reasons);
}

TEST_MAIN ("object-events", add_tests)
