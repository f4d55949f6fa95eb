/* Where cudahaardetect looks. */
#include "meta/meta.h"
#include "support/spots.h"

#define LEFT TEST_LEFT_SPOT
#define MIDDLE TEST_MIDDLE_SPOT
#define RIGHT TEST_RIGHT_SPOT
#define ALL (LEFT | MIDDLE | RIGHT)

#define MASK_SCALE 2

/* All spots, with a smaller mask that marks one pixel of the left one as
 * foreground, and one of the right one as shadow. */
static GstBuffer *
masked_buffer (guint index)
{
  GstBuffer *buffer = test_spots_buffer (ALL, index);
  guint width = TEST_SPOTS_WIDTH / MASK_SCALE;
  guint height = TEST_SPOTS_HEIGHT / MASK_SCALE;
  guint8 *bytes = g_malloc0 (width * height);
  g_autoptr (GstBuffer) mask = gst_buffer_new_wrapped (bytes, width * height);
  CuvRect left = test_spot_box (0), right = test_spot_box (2);

  bytes[left.y / MASK_SCALE * width + left.x / MASK_SCALE] = 255;
  bytes[right.y / MASK_SCALE * width + right.x / MASK_SCALE] = 127;
  gst_buffer_add_video_meta (mask, 0, GST_VIDEO_FORMAT_GRAY8, width, height);
  gst_structure_set (gst_custom_meta_get_structure (gst_buffer_add_custom_meta (
                         buffer, GST_CUDA_VISION_MASK_META_NAME)),
      "mask", GST_TYPE_BUFFER, mask, "width", G_TYPE_UINT, width, "height",
      G_TYPE_UINT, height, "stride", G_TYPE_UINT, width, "foreground-ratio",
      G_TYPE_DOUBLE, 1.0 / (width * height), "warming-up", G_TYPE_BOOLEAN,
      FALSE, NULL);
  return buffer;
}

GST_START_TEST (motion_keeps_to_the_foreground)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT search=motion full-scan-interval=0");

  for (guint index = 0; index < 100; index += 50)
    fail_unless_equals_int (
        test_spots_push (harness, masked_buffer (index)), LEFT);
}
GST_END_TEST

GST_START_TEST (full_scans_go_by_stream_time)
{
  /* A varying rate, and then a step back. */
  static const guint frames[] = { 3, 4, 27, 28, 29, 90, 91, 10, 11 };
  static const gchar full[] = "100101010";
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT search=motion");

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    fail_unless_equals_int (
        test_spots_push (harness, masked_buffer (frames[i])),
        full[i] == '1' ? ALL : LEFT);
}
GST_END_TEST

GST_START_TEST (motion_takes_the_mask_of_cudabgfg)
{
  g_autoptr (GstHarness) harness = test_spots_harness (__i__,
      "cudabgfg downscale=2 ! DETECT search=motion full-scan-interval=0");
  guint index = 0;

  while (index < 20)
    test_spots_push (harness, test_spots_buffer (LEFT, index++));
  fail_unless_equals_int (
      test_spots_push (harness, test_spots_buffer (LEFT | RIGHT, index)),
      RIGHT);
}
GST_END_TEST

GST_START_TEST (missing_upstream_says_what_to_add)
{
  static const gchar *const cases[][2] = {
    { "DETECT search=motion", "Add cudabgfg" },
    { "DETECT search=objects", "Add another cudahaardetect" },
  };
  g_autoptr (GstHarness) harness =
      test_spots_harness (TEST_CPU, cases[__i__][0]);

  fail_unless_equals_int (
      gst_harness_push (harness, test_spots_buffer (ALL, 0)), GST_FLOW_ERROR);
  test_harness_expect (harness, GST_MESSAGE_ERROR, cases[__i__][1]);
}
GST_END_TEST

GST_START_TEST (objects_become_parents)
{
  /* At half the frame's size, as from before a scaler. */
  static const GstCudaVisionObject upstream[] = {
    { "door", 0, 0, 33, 40, .parent_id = -1 },
    { "room", 66, 0, 34, 40, .parent_id = -1 },
    { "room", 33, 0, 33, 40, .parent_id = -1 },
  };
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT search=objects search-label=room");
  GstBuffer *input = test_spots_buffer (ALL, 0);
  g_autoptr (GstBuffer) result = NULL;

  gst_cuda_vision_append_objects (input, TEST_SPOTS_WIDTH / 2,
      TEST_SPOTS_HEIGHT / 2, "room", upstream, G_N_ELEMENTS (upstream));
  result = gst_harness_push_and_pull (harness, input);
  fail_unless_equals_int (test_spots_found (result), MIDDLE | RIGHT);
  fail_unless_equals_int (gst_cuda_vision_get_n_objects (result), 5);
  fail_unless_equals_int (test_get_object (result, 3).parent_id, 2);
  fail_unless_equals_int (test_get_object (result, 4).parent_id, 1);
}
GST_END_TEST

GST_START_TEST (largest_is_held_for_each_parent)
{
  static const GstCudaVisionObject rooms[] = {
    { "room", 0, 0, 132, TEST_SPOTS_HEIGHT, .parent_id = -1 },
    { "room", 132, 0, 68, TEST_SPOTS_HEIGHT, .parent_id = -1 },
  };
  static const guint seen[] = { LEFT | RIGHT, MIDDLE, 0 };
  static const guint shown[] = { LEFT | RIGHT, MIDDLE | RIGHT, MIDDLE | RIGHT };
  g_autoptr (GstHarness) harness = test_spots_harness (TEST_CPU,
      "DETECT search=objects search-label=room find-largest=true hold-time=10");

  for (guint i = 0; i < G_N_ELEMENTS (seen); i++) {
    GstBuffer *input = test_spots_buffer (seen[i], i);

    gst_cuda_vision_append_objects (input, TEST_SPOTS_WIDTH, TEST_SPOTS_HEIGHT,
        "room", rooms, G_N_ELEMENTS (rooms));
    fail_unless_equals_int (test_spots_push (harness, input), shown[i]);
  }
}
GST_END_TEST

GST_START_TEST (no_parents_give_nothing)
{
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT label=other ! DETECT search=objects");

  fail_unless_equals_int (
      test_spots_push (harness, test_spots_buffer (ALL, 0)), 0);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, motion_keeps_to_the_foreground);
  test_add_on_each_backend (tcase, full_scans_go_by_stream_time);
  test_add_on_each_backend (tcase, motion_takes_the_mask_of_cudabgfg);
  tcase_add_loop_test (tcase, missing_upstream_says_what_to_add, 0, 2);
  test_add_on_each_backend (tcase, objects_become_parents);
  tcase_add_test (tcase, largest_is_held_for_each_parent);
  test_add_on_each_backend (tcase, no_parents_give_nothing);
}

TEST_MAIN ("cudahaardetect-search", add_tests)
