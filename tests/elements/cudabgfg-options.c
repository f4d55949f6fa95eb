/* Of cudabgfg: output=alpha, attach-mask, a list of regions that is cut short,
 * and the warnings about zones. */
#include "meta/reader.h"
#include "support/pipeline.h"
#include "support/room.h"

#define WIDTH 96
#define HEIGHT 48
#define WHOLE "0,0 1,0 1,1 0,1"
#define SPECK "0.5,0.5 0.52,0.5 0.52,0.52 0.5,0.52"

/* The last has a block of foreground, and its shadow. */
static GstBuffer *
play_scene (GstHarness *harness, const GstVideoInfo *info)
{
  for (guint i = 0; i < 12; i++)
    gst_buffer_unref (
        gst_harness_push_and_pull (harness, test_scene_buffer (info, 1, i)));
  return gst_harness_push_and_pull (harness, test_scene_buffer (info, 1, 12));
}

GST_START_TEST (test_alpha_is_the_foreground_and_colours_stay)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_RGBA,
    GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_ARGB, GST_VIDEO_FORMAT_ABGR };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    gsize factor = 1 + i % 2;
    g_autoptr (GstHarness) harness =
        test_harness_new (__i__, "cudabgfg output=alpha downscale=%zu", factor);
    GstVideoInfo info =
        test_harness_set_video (harness, formats[i], WIDTH, HEIGHT);
    g_autoptr (GstBuffer) out = play_scene (harness, &info);
    g_autoptr (GstBuffer) in = test_scene_buffer (&info, 1, 12);
    g_autoptr (GBytes) mask = test_read_mask (out);
    const guint8 *marks = g_bytes_get_data (mask, NULL);
    g_autofree guint8 *expected = g_malloc (info.size);

    fail_unless (memchr (marks, 255, g_bytes_get_size (mask)));
    fail_unless (memchr (marks, 127, g_bytes_get_size (mask)));
    gst_buffer_extract (in, 0, expected, info.size);
    for (gsize p = 0; p < info.size / 4; p++)
      expected[4 * p + info.finfo->poffset[GST_VIDEO_COMP_A]] =
          marks[p / WIDTH / factor * (WIDTH / factor) + p % WIDTH / factor] ==
              255
          ? 255
          : 0;
    gst_check_buffer_data (out, expected, info.size);
  }
}
GST_END_TEST

GST_START_TEST (test_a_compositor_replaces_the_background)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (__i__,
      "videotestsrc pattern=ball background-color=0xff606060 num-buffers=12 ! "
      "video/x-raw,format=NV12,width=128,height=96,framerate=5/1 ! "
      "videoconvert ! "
      "cudabgfg output=alpha ! compositor background=black ! "
      "video/x-raw,format=RGBA ! " TEST_SINK " name=out");
  g_autoptr (GstSample) last = NULL;
  guint n_black = 0, n_bright = 0;
  GstMapInfo map;

  for (guint i = 0; i < 12; i++) {
    g_clear_pointer (&last, gst_sample_unref);
    last = test_pipeline_pull (pipeline, "out");
  }
  gst_buffer_map (gst_sample_get_buffer (last), &map, GST_MAP_READ);
  for (gsize i = 0; i < map.size; i += 4) {
    n_black += map.data[i] == 0;
    n_bright += map.data[i] > 200;
  }
  gst_buffer_unmap (gst_sample_get_buffer (last), &map);
  ck_assert_uint_gt (n_black, 128 * 96 * 3 / 4);
  ck_assert_uint_gt (n_bright, 20);
}
GST_END_TEST

GST_START_TEST (test_alpha_needs_a_format_that_has_one)
{
  g_autoptr (GstHarness) at_start = test_room_watch (__i__, "output=alpha");
  g_autoptr (GstHarness) later = test_room_watch (__i__, "");

  assert_equals_int (gst_harness_push (at_start,
                         test_room_frame (TEST_ROOM_SIDE, 0, TEST_NOBODY)),
      GST_FLOW_ERROR);
  test_harness_expect (at_start, GST_MESSAGE_ERROR, "the video is GRAY8");

  test_room_film (later, 0, 1, 1, TEST_NOBODY);
  gst_util_set_object_arg (
      G_OBJECT (test_harness_find (later, "cudabgfg")), "output", "alpha");
  test_room_film (later, 1, 3, 1, TEST_NOBODY);
  test_harness_expect (later, GST_MESSAGE_WARNING, "earlier settings stay");
}
GST_END_TEST

GST_START_TEST (test_without_the_mask_the_other_fields_stay)
{
  g_autoptr (GstHarness) with = test_harness_new (__i__, "cudabgfg");
  /* The first one's mask must not stay under the second one's figures. */
  g_autoptr (GstHarness) without = test_harness_new (
      __i__, "cudabgfg downscale=2 ! cudabgfg attach-mask=false");
  GstVideoInfo info =
      test_harness_set_video (with, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);
  g_autoptr (GstBuffer) full = play_scene (with, &info);
  g_autoptr (GstBuffer) light = NULL;
  g_autoptr (GstStructure) expected = gst_structure_copy (
      gst_cuda_vision_get_fields (full, GST_CUDA_VISION_MASK_META_NAME));

  test_harness_set_video (without, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);
  light = play_scene (without, &info);
  gst_structure_remove_field (expected, "mask");
  fail_unless (gst_structure_is_equal (expected,
      gst_cuda_vision_get_fields (light, GST_CUDA_VISION_MASK_META_NAME)));
}
GST_END_TEST

GST_START_TEST (test_a_list_of_regions_says_when_it_was_cut_short)
{
  static const struct
  {
    const gchar *properties;
    gboolean is_cut_short;
  } cases[] = {
    { "max-regions=0", TRUE },
    { "max-regions=1", TRUE },
    { "max-regions=1 downscale=2", TRUE },
    { "max-regions=2", FALSE },
    { "max-regions=2 fill-holes=true ignore-zones=\"0.1,0.1 0.2,0.1 0.1,0.2\"",
        FALSE },
    { "max-regions=1 zones=\"0,0 0.4,0 0.4,1 0,1\"", FALSE },
    { "max-regions=0 min-area=999", FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) harness =
        test_room_watch (__i__, cases[i].properties);
    GstBuffer *two = test_room_frame (TEST_ROOM_SIDE, GST_SECOND, TEST_LEFT);
    g_autoptr (GstBuffer) out = NULL;

    for (gsize y = 40; y < 52; y++)
      gst_buffer_memset (two, y * TEST_ROOM_SIDE + 40, 250, 12);
    test_room_learn (harness, TEST_ROOM_SIDE, 0);
    gst_harness_set_drop_buffers (harness, FALSE);
    out = gst_harness_push_and_pull (harness, two);
    fail_unless (
        gst_cuda_vision_is_cut_short (out, "motion") == cases[i].is_cut_short,
        "%s", cases[i].properties);
  }
}
GST_END_TEST

static void
expect_one_warning (GstHarness *harness, const gchar *words)
{
  test_room_film (harness, 0, 3, 1, TEST_NOBODY);
  if (words)
    test_harness_expect (harness, GST_MESSAGE_WARNING, words);
  fail_if (test_harness_pop (harness, GST_MESSAGE_WARNING));
}

GST_START_TEST (test_zones_that_look_mistaken_get_a_warning)
{
  static const gchar *const cases[][2] = {
    { "zones=\"0,0 0.4,0 0.4,1\n0.6,0 1,0 1,1\"", "put a semicolon" },
    { "zones=\"a=0,0 0.4,0 0.4,1 \r\n\r\n 0.6,0 1,0 1,1\n\"",
        "zone \"a\" goes on" },
    { "ignore-zones=\"0,0 0.4,0 0.4,1\n0.6,0 1,0 1,1\"", "ignore-zones" },
    { "zones=\"0,0 0.4,0 0.4,1;\n0.6,0 1,0 1,1\n\"", NULL },
    { "zones=\"0,0\n1,0\n1,1\n0,1\"", NULL },
    { "zones=\"0,0 1,0 1,1\n0,1\"", NULL },
    { "zones=\"" WHOLE "; bell=" SPECK "\"", NULL },
    { "zones=\"" WHOLE "; bell=" SPECK "\" downscale=4",
        "\"bell\" covers no pixel of the 16x16" },
    { "ignore-zones=\"" SPECK "\" downscale=4",
        "Ignored zone \"1\" covers no" },
    { "zones=\"" SPECK "\" ignore-zones=\"" WHOLE "\"", "that is not ignored" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) harness = test_room_watch (__i__, cases[i][0]);

    expect_one_warning (harness, cases[i][1]);
  }
}
GST_END_TEST

GST_START_TEST (test_zones_are_looked_at_again_after_a_change)
{
  g_autoptr (GstHarness) harness =
      test_room_watch (__i__, "zones=\"" SPECK "\"");
  GstElement *element = test_harness_find (harness, "cudabgfg");

  expect_one_warning (harness, NULL);
  g_object_set (element, "downscale", 4, NULL);
  expect_one_warning (harness, "covers no pixel");
  g_object_set (element, "zones", "0,0 0.4,0 0.4,1\n0.6,0 1,0 1,1", NULL);
  expect_one_warning (harness, "one polygon");
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_watch_pipelines (tcase);
  test_add_on_each_backend (
      tcase, test_alpha_is_the_foreground_and_colours_stay);
  test_add_on_each_backend (tcase, test_a_compositor_replaces_the_background);
  test_add_on_each_backend (tcase, test_alpha_needs_a_format_that_has_one);
  test_add_on_each_backend (tcase, test_without_the_mask_the_other_fields_stay);
  test_add_on_each_backend (
      tcase, test_a_list_of_regions_says_when_it_was_cut_short);
  test_add_on_each_backend (tcase, test_zones_that_look_mistaken_get_a_warning);
  test_add_on_each_backend (
      tcase, test_zones_are_looked_at_again_after_a_change);
}

TEST_MAIN ("cudabgfg-options", add_tests)
