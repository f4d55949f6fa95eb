/* Where cudahaardetect looks. */
#include "meta/reader.h"
#include "support/cascade-samples.h"
#include "support/findings.h"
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
    { "videoconvert ! DETECT search=objects", "Add another cudahaardetect" },
    /* The overlay's probes on the converter are no detector. */
    { "videoconvert ! DETECT search=objects ! cudavisionoverlay",
        "Add another cudahaardetect" },
  };
  g_autoptr (GstHarness) harness =
      test_spots_harness (TEST_CPU, cases[__i__][0]);

  fail_unless_equals_int (
      gst_harness_push (harness, test_spots_buffer (ALL, 0)), GST_FLOW_ERROR);
  test_harness_expect (harness, GST_MESSAGE_ERROR, cases[__i__][1]);
}
GST_END_TEST

static GstPadProbeReturn
find_nothing (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_PAD_PROBE_OK;
}

static void
take_handoff (GstElement *identity, GstBuffer *buffer, gpointer unused)
{
}

/* An element of a module that has detectors, or an application's callback. */
GST_START_TEST (a_foreign_detector_may_find_nothing_at_first)
{
  g_autoptr (GstHarness) harness = test_spots_harness (TEST_CPU,
      __i__ ? "identity ! DETECT search=objects"
            : "errorignore ! DETECT search=objects");

  if (__i__ == 2)
    g_signal_connect (test_harness_find (harness, "identity"), "handoff",
        G_CALLBACK (take_handoff), NULL);
  if (__i__ == 1)
    gst_pad_add_probe (
        harness->srcpad, GST_PAD_PROBE_TYPE_BUFFER, find_nothing, NULL, NULL);
  fail_unless_equals_int (test_spots_count (harness, ALL, 0), 0);
  fail_if (test_harness_pop (harness, GST_MESSAGE_WARNING));
}
GST_END_TEST

/* In system memory, since cudaupload drops regions of interest. */
GST_START_TEST (boxes_of_other_plugins_become_parents)
{
  g_autoptr (GstHarness) harness = test_harness_new (__i__,
      "cudahaardetect name=inner profile=%s search=objects search-label=person",
      test_cascade_file (test_spot_xml));
  GstBuffer *input = test_spots_buffer (ALL, 1);
  g_autoptr (GstBuffer) result = NULL;
  g_autoptr (GArray) objects = NULL;
  guint n_faces = 0;

  test_harness_set_video (
      harness, GST_VIDEO_FORMAT_NV12, TEST_SPOTS_WIDTH, TEST_SPOTS_HEIGHT);
  gst_buffer_add_video_region_of_interest_meta (input, "car", 0, 0, 66, 80);
  gst_buffer_add_video_region_of_interest_meta (
      input, "person\r", 132, 0, 1000, 80);
  result = gst_harness_push_and_pull (harness, input);
  fail_unless_equals_int (test_spots_found (result), RIGHT);

  objects = gst_cuda_vision_read_findings (
      result, TEST_SPOTS_WIDTH, TEST_SPOTS_HEIGHT);
  fail_unless_equals_int (objects->len, 3);
  for (guint i = 0; i < objects->len; i++) {
    const GstCudaVisionFinding *all = (gconstpointer) objects->data;

    if (g_str_equal (all[i].label, "face")) {
      n_faces++;
      fail_unless_equals_string (all[i].detector, "inner");
      fail_unless_equals_string (all[all[i].parent_id].label, "person\r");
    }
  }
  fail_unless_equals_int (n_faces, 1);
  fail_unless_equals_int (test_spots_count (harness, ALL, 2), 0);
}
GST_END_TEST

GST_START_TEST (missing_parents_cut_the_list_short)
{
  g_autoptr (GstHarness) harness = test_spots_harness (
      __i__, "DETECT max-objects=1 ! DETECT search=objects label=eye");

  for (guint index = 0; index < 2; index++) {
    g_autoptr (GstBuffer) result = gst_harness_push_and_pull (
        harness, test_spots_buffer (index ? ALL : LEFT, index));

    fail_unless_equals_int (
        gst_cuda_vision_is_cut_short (result, "eye"), index);
  }
}
GST_END_TEST

GST_START_TEST (objects_become_parents)
{
  /* At half the frame's size, as from before a scaler. */
  const guint width = TEST_SPOTS_WIDTH / 2, height = TEST_SPOTS_HEIGHT / 2;
  g_autoptr (GstHarness) harness =
      test_spots_harness (__i__, "DETECT search=objects search-label=room");
  GstBuffer *input = test_spots_buffer (ALL, 0);
  g_autoptr (GstBuffer) result = NULL;

  test_attach_object (input, width, height, "door", (CuvRect){ 0, 0, 33, 40 });
  test_attach_object (input, width, height, "room", (CuvRect){ 66, 0, 34, 40 });
  test_attach_object (input, width, height, "room", (CuvRect){ 33, 0, 33, 40 });
  result = gst_harness_push_and_pull (harness, input);
  fail_unless_equals_int (test_spots_found (result), MIDDLE | RIGHT);
  fail_unless_equals_int (gst_cuda_vision_get_n_objects (result), 5);
  fail_unless_equals_int (test_get_object (result, 3).parent_id, 2);
  fail_unless_equals_int (test_get_object (result, 4).parent_id, 1);
}
GST_END_TEST

GST_START_TEST (largest_is_held_for_each_parent)
{
  static const CuvRect rooms[] = { { 0, 0, 132, TEST_SPOTS_HEIGHT },
    { 132, 0, 68, TEST_SPOTS_HEIGHT } };
  static const guint seen[] = { LEFT | RIGHT, MIDDLE, 0 };
  static const guint shown[] = { LEFT | RIGHT, MIDDLE | RIGHT, MIDDLE | RIGHT };
  g_autoptr (GstHarness) harness = test_spots_harness (TEST_CPU,
      "DETECT search=objects search-label=room find-largest=true hold-time=10");

  for (guint i = 0; i < G_N_ELEMENTS (seen); i++) {
    GstBuffer *input = test_spots_buffer (seen[i], i);

    for (guint r = 0; r < G_N_ELEMENTS (rooms); r++)
      test_attach_object (
          input, TEST_SPOTS_WIDTH, TEST_SPOTS_HEIGHT, "room", rooms[r]);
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
  tcase_add_loop_test (tcase, missing_upstream_says_what_to_add, 0, 4);
  tcase_add_loop_test (
      tcase, a_foreign_detector_may_find_nothing_at_first, 0, 3);
  test_add_on_each_backend (tcase, boxes_of_other_plugins_become_parents);
  test_add_on_each_backend (tcase, missing_parents_cut_the_list_short);
  test_add_on_each_backend (tcase, objects_become_parents);
  tcase_add_test (tcase, largest_is_held_for_each_parent);
  test_add_on_each_backend (tcase, no_parents_give_nothing);
}

TEST_MAIN ("cudahaardetect-search", add_tests)
