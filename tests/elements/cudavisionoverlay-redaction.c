/* Redaction of other plugins' boxes, of lists that were cut short and of what
 * tracks have replaced. */
#include "meta/meta.h"
#include "support/overlay.h"
#include "support/spots.h"

#define WIDTH TEST_GREY_WIDTH
#define HEIGHT TEST_GREY_HEIGHT
#define FILL "redact=fill redact-margin=0 "

static const CuvRect face = { 20, 30, 40, 50 };

static GstBuffer *
new_frame_with_roi (const gchar *label, CuvRect box)
{
  GstBuffer *frame = test_grey_frame ();

  test_attach_roi (frame, label, box, 0.01);
  return frame;
}

GST_START_TEST (other_plugins_boxes_are_outlined_and_hidden)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "labels=plate");
  GstBuffer *both = new_frame_with_roi ("plate", face);

  test_assert_rect (
      test_find_paint (harness, new_frame_with_roi ("plate", face)), 20, 30, 40,
      50);
  test_overlay_set (harness, "redact", "fill");
  test_assert_rect (
      test_find_paint (harness, new_frame_with_roi ("plate", face)), 12, 20, 56,
      70);
  test_assert_rect (
      test_find_paint (harness, new_frame_with_roi ("car", face)), 0);

  test_attach_object (
      both, WIDTH, HEIGHT, "face", (CuvRect){ 100, 100, 10, 10 });
  test_overlay_set (harness, "labels", "plate,face");
  test_assert_rect (test_find_paint (harness, both), 12, 20, 100, 92);
  fail_if (test_harness_pop (harness, GST_MESSAGE_WARNING));
}
GST_END_TEST

GST_START_TEST (boxes_that_leave_the_frame_are_hidden_up_to_its_edge)
{
  const CuvRect boxes[][2] = {
    { { -10, -5, 30, 20 }, { 0, 0, 20, 15 } },
    { { 150, 110, 30, 20 }, { 150, 110, 10, 10 } },
    { { 150, 110, -1, G_MAXINT }, { 150, 110, 10, 10 } },
    { { WIDTH, 0, 30, 20 }, { 0 } },
    { { 5, 5, 0, 20 }, { 0 } },
  };
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, FILL);

  for (gsize i = 0; i < G_N_ELEMENTS (boxes); i++) {
    CuvRect wanted = boxes[i][1];

    test_assert_rect (
        test_find_paint (harness, new_frame_with_roi (NULL, boxes[i][0])),
        wanted.x, wanted.y, wanted.width, wanted.height);
  }
}
GST_END_TEST

GST_START_TEST (blanks_and_synonyms_in_a_label_do_not_matter)
{
  const gchar *chosen[] = { "tv\r", " tv ", "tv, monitor", "monitor,tv" };
  const gchar *others[] = { "tv set", "cctv", "", "\xff" };
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, FILL "labels=tv");
  GstBuffer *cut = test_grey_frame ();

  for (gsize i = 0; i < G_N_ELEMENTS (chosen); i++) {
    test_assert_rect (
        test_find_paint (harness, new_frame_with_roi (chosen[i], face)), 20, 30,
        40, 50);
    test_assert_rect (
        test_find_paint (harness, new_frame_with_roi (others[i], face)), 0);
  }
  test_attach_findings (cut,
      &(GstCudaVisionReport){ .width = WIDTH,
          .height = HEIGHT,
          .label = "tv, monitor",
          .is_cut_short = TRUE });
  test_assert_rect (test_find_paint (harness, cut), 0, 0, WIDTH, HEIGHT);
  fail_if (test_harness_pop (harness, GST_MESSAGE_WARNING));
}
GST_END_TEST

GST_START_TEST (a_frame_without_boxes_passes_only_on_request)
{
  g_autoptr (GstHarness) harness =
      test_overlay_new (__i__, FILL "require-objects=false");

  test_assert_rect (test_find_paint (harness, test_grey_frame ()), 0);
  test_overlay_set (harness, "require-objects", "true");
  test_assert_rect (
      test_find_paint (harness, new_frame_with_roi ("face", face)), 20, 30, 40,
      50);
  ck_assert_int_eq (
      gst_harness_push (harness, test_grey_frame ()), GST_FLOW_ERROR);
  test_harness_expect (harness, GST_MESSAGE_ERROR, "require-objects=false");
}
GST_END_TEST

GST_START_TEST (an_unreadable_meta_never_passes)
{
  g_autoptr (GstHarness) harness =
      test_overlay_new (__i__, FILL "require-objects=false");
  GstBuffer *frame = test_grey_frame ();

  test_attach_object (frame, WIDTH, HEIGHT, "face", face);
  gst_structure_set (
      (GstStructure *) gst_cuda_vision_get_object_fields (frame, 0), "x",
      G_TYPE_DOUBLE, 20.0, NULL);
  ck_assert_int_eq (gst_harness_push (harness, frame), GST_FLOW_ERROR);
  test_harness_expect (harness, GST_MESSAGE_ERROR, "unreadable");
}
GST_END_TEST

static GstBuffer *
new_frame_cut_short (void)
{
  GstBuffer *frame = test_grey_frame ();

  test_attach_findings (frame,
      &(GstCudaVisionReport){ .width = WIDTH,
          .height = HEIGHT,
          .label = "motion",
          .is_cut_short = TRUE });
  test_attach_object (frame, WIDTH, HEIGHT, "face", face);
  return frame;
}

GST_START_TEST (a_list_that_was_cut_short_hides_the_whole_frame)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, FILL);

  test_assert_rect (
      test_find_paint (harness, new_frame_cut_short ()), 0, 0, WIDTH, HEIGHT);
  test_overlay_set (harness, "labels", "face,motion");
  test_assert_rect (
      test_find_paint (harness, new_frame_cut_short ()), 0, 0, WIDTH, HEIGHT);
  test_overlay_set (harness, "labels", "face");
  test_assert_rect (
      test_find_paint (harness, new_frame_cut_short ()), 20, 30, 40, 50);
}
GST_END_TEST

/* Up to 12 by 11 white squares. */
static GstBuffer *
new_frame_with_squares (guint n_squares, guint index)
{
  GstBuffer *frame = test_grey_frame ();

  for (gsize i = 0; i < 5 * (gsize) n_squares; i++) {
    gsize x = 4 + i / 5 % 12 * 13, y = 4 + i / 5 / 12 * 10 + i % 5;

    gst_buffer_memset (frame, 4 * (y * WIDTH + x), 255, 20);
  }
  GST_BUFFER_PTS (frame) = index * GST_SECOND / 25;
  return frame;
}

static guint
count_pixels (GstBuffer *frame, guint32 color)
{
  guint n = 0;

  for (gint i = 0; i < WIDTH * HEIGHT; i++)
    n += (test_pixel_at (frame, i % WIDTH, i / WIDTH) & 0xffffff) == color;
  return n;
}

GST_START_TEST (no_mover_shows_beyond_max_regions_or_behind_a_tracker)
{
  for (guint i = 0; i < 4; i++) {
    guint n_squares = i % 2 ? 132 : 64;
    g_autoptr (GstHarness) harness = test_harness_new (__i__,
        "cudabgfg method=mog2 max-regions=64 ! %s ! cudavisionoverlay "
        "show-mask=false redact=fill",
        i < 2 ? "identity" : "cudavisiontrack");
    g_autoptr (GstBuffer) painted = NULL;
    guint index = 0;

    test_harness_set_video (harness, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
    do {
      gst_clear_buffer (&painted);
      painted = test_paint (harness, new_frame_with_squares (0, index++));
    } while (gst_cuda_vision_is_warming_up (painted));
    gst_buffer_unref (painted);
    painted = test_paint (harness, new_frame_with_squares (n_squares, index));
    ck_assert_uint_eq (count_pixels (painted, 0xffffff), 0);
    ck_assert_int_eq (count_pixels (painted, TEST_GREY) > 0, n_squares <= 64);
  }
}
GST_END_TEST

GST_START_TEST (no_face_shows_beyond_max_objects)
{
  g_autoptr (GstHarness) harness = test_spots_harness (
      __i__, "DETECT max-objects=2 ! cudavisionoverlay redact=fill");
  const guint spots[] = { TEST_LEFT_SPOT | TEST_MIDDLE_SPOT,
    TEST_LEFT_SPOT | TEST_MIDDLE_SPOT | TEST_RIGHT_SPOT };

  for (guint i = 0; i < G_N_ELEMENTS (spots); i++) {
    g_autoptr (GstBuffer) painted =
        test_paint (harness, test_spots_buffer (spots[i], i));
    guint8 corner;

    gst_buffer_extract (painted, TEST_SPOTS_WIDTH - 1, &corner, 1);
    ck_assert_int_eq (corner == 16, i == 1);
  }
}
GST_END_TEST

/* One box of ours that joins a track elsewhere, and another plugin's that is
 * dropped. */
static GstBuffer *
new_tracked_frame (void)
{
  GstBuffer *frame = new_frame_with_roi ("face", (CuvRect){ 140, 100, 4, 4 });

  test_attach_object (frame, WIDTH, HEIGHT, "face", face);
  test_replace_findings (frame, WIDTH, HEIGHT,
      (gint[]){ 0, GST_CUDA_VISION_FINDING_DROPPED },
      &(GstCudaVisionFinding){ .label = "face",
          .box = { 30, 10, 20, 20 },
          .parent_id = -1,
          .track_id = 1 });
  return frame;
}

GST_START_TEST (tracks_are_drawn_and_the_originals_hidden_too)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "redact-margin=0");
  g_autoptr (GstBuffer) painted = NULL;

  test_assert_rect (
      test_find_paint (harness, new_tracked_frame ()), 30, 10, 20, 20);
  test_overlay_set (harness, "redact", "fill");
  test_assert_rect (
      test_find_paint (harness, new_tracked_frame ()), 20, 10, 124, 94);
  painted = test_paint (harness, new_tracked_frame ());
  ck_assert_uint_eq (test_pixel_at (painted, 59, 79), 0);
  ck_assert_uint_eq (test_pixel_at (painted, 60, 79), TEST_GREY);
}
GST_END_TEST

GST_START_TEST (the_mask_is_dropped_after_use)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "drop-mask=true");
  g_autoptr (GstBuffer) shared = test_grey_frame ();
  g_autoptr (GstBuffer) painted = NULL;
  GstCudaVisionMask mask = { 0 };

  test_attach_mask (shared, WIDTH, HEIGHT, face, "");
  painted = test_paint (harness, gst_buffer_ref (shared));
  ck_assert_uint_ne (test_pixel_at (painted, face.x, face.y), TEST_GREY);
  fail_if (gst_cuda_vision_get_mask (painted, &mask));
  fail_unless (gst_cuda_vision_get_mask_summary (painted, &mask));
  fail_unless (mask.width == WIDTH && mask.foreground_ratio > 0);

  /* Another branch keeps its own. */
  fail_unless (gst_cuda_vision_get_mask (shared, &mask));
  ASSERT_BUFFER_REFCOUNT (mask.buffer, "the mask", 1);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, other_plugins_boxes_are_outlined_and_hidden);
  test_add_on_each_backend (
      tcase, boxes_that_leave_the_frame_are_hidden_up_to_its_edge);
  test_add_on_each_backend (
      tcase, a_frame_without_boxes_passes_only_on_request);
  test_add_on_each_backend (
      tcase, blanks_and_synonyms_in_a_label_do_not_matter);
  test_add_on_each_backend (tcase, an_unreadable_meta_never_passes);
  test_add_on_each_backend (
      tcase, a_list_that_was_cut_short_hides_the_whole_frame);
  test_add_on_each_backend (
      tcase, tracks_are_drawn_and_the_originals_hidden_too);
  test_add_on_each_backend (
      tcase, no_mover_shows_beyond_max_regions_or_behind_a_tracker);
  test_add_on_each_backend (tcase, no_face_shows_beyond_max_objects);
  test_add_on_each_backend (tcase, the_mask_is_dropped_after_use);
}

TEST_MAIN ("cudavisionoverlay-redaction", add_tests)
