/* The masks, regions, outputs and settings of cudabgfg. */
#include "frame/pixel.h"
#include "support/harness.h"
#include "support/picture.h"

#define WIDTH 96
#define HEIGHT 48
#define TRAINING 30

/* Pushes frames of the scene, and returns the last. */
static GstBuffer *
play (GstHarness *harness, const GstVideoInfo *info, guint first, guint count)
{
  GstBuffer *last = NULL;

  for (guint i = first; i < first + count; i++) {
    gst_clear_buffer (&last);
    last = gst_harness_push_and_pull (harness, test_scene_buffer (info, 1, i));
    fail_unless (last != NULL);
  }
  return last;
}

static GstCudaVisionMask
get_mask (GstBuffer *buffer)
{
  GstCudaVisionMask mask = { 0 };

  fail_unless (gst_cuda_vision_get_mask (buffer, &mask));
  return mask;
}

static gboolean
is_warming_up_at (GstHarness *harness, const GstVideoInfo *info, guint index)
{
  g_autoptr (GstBuffer) buffer = play (harness, info, index, 1);

  return get_mask (buffer).warming_up;
}

static guint
count_value (GBytes *mask, guint8 value)
{
  gsize size;
  const guint8 *bytes = g_bytes_get_data (mask, &size);
  guint count = 0;

  for (gsize i = 0; i < size; i++)
    count += bytes[i] == value;
  return count;
}

GST_START_TEST (test_the_mask_and_regions_describe_the_moving_block)
{
  g_autoptr (GstHarness) harness = test_harness_new (__i__, "cudabgfg");
  GstVideoInfo info =
      test_harness_set_video (harness, GST_VIDEO_FORMAT_RGB, WIDTH, HEIGHT);
  g_autoptr (GstBuffer) buffer = play (harness, &info, 0, 13);
  g_autoptr (GBytes) bytes = test_read_mask (buffer);
  GstCudaVisionMask mask = get_mask (buffer);
  const GstVideoMeta *layout = gst_buffer_get_video_meta (mask.buffer);
  const GstVideoRegionOfInterestMeta *roi =
      gst_buffer_get_video_region_of_interest_meta_id (buffer, 0);
  GstCudaVisionObject block;

  assert_equals_int (layout->format, GST_VIDEO_FORMAT_GRAY8);
  assert_equals_int (layout->width, WIDTH);
  assert_equals_int (layout->stride[0], mask.stride);
  assert_equals_int (count_value (bytes, 255), 12 * 16);
  assert_equals_int (count_value (bytes, 127), 6 * 16);
  assert_equals_float (mask.foreground_ratio, 12. * 16 / (WIDTH * HEIGHT));

  assert_equals_int (gst_cuda_vision_get_n_objects (buffer), 1);
  fail_unless (gst_cuda_vision_get_object (buffer, 0, &block));
  assert_equals_string (block.label, "motion");
  fail_unless (block.x == 72 && block.y == 16 && block.width == 12 &&
      block.height == 16 && block.area == 12 * 16 && block.track_id > 0);
  fail_unless (roi && roi->x == 72 && roi->w == 12 && roi->parent_id == -1);
  assert_equals_string (g_quark_to_string (roi->roi_type), "motion");
}
GST_END_TEST

GST_START_TEST (test_downscaling_keeps_boxes_in_frame_pixels)
{
  g_autoptr (GstHarness) harness = test_harness_new (
      __i__, "cudabgfg downscale=4 morphology-radius=0 min-area=4");
  GstVideoInfo info = test_harness_set_video (
      harness, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT + 1);
  g_autoptr (GstBuffer) buffer = play (harness, &info, 0, 13);
  GstCudaVisionObject block;

  assert_equals_int (get_mask (buffer).width, WIDTH / 4);
  assert_equals_int (get_mask (buffer).height, HEIGHT / 4 + 1);
  fail_unless (gst_cuda_vision_get_object (buffer, 0, &block));
  fail_unless (block.x == 72 && block.y == 16 && block.width == 12 &&
      block.height == 16 && block.area == 12 * 16);
}
GST_END_TEST

static guint
count_wrong_pixels (const gchar *output, const GstVideoInfo *info,
    GstBuffer *in, GstBuffer *out)
{
  g_autoptr (GBytes) mask = test_read_mask (out);
  const guint8 *marks = g_bytes_get_data (mask, NULL);
  g_autofree guint8 *before = g_malloc (info->size);
  g_autofree guint8 *after = g_malloc (info->size);
  CuvFrame was = test_describe_bytes (info, before);
  CuvFrame is = test_describe_bytes (info, after);
  guint n_wrong = 0;

  gst_buffer_extract (in, 0, before, info->size);
  gst_buffer_extract (out, 0, after, info->size);
  for (gint i = 0; i < info->width * info->height; i++) {
    gint x = i % info->width, y = i / info->width;
    guint32 shown = *cuv_frame_sample (&is, 0, x, y);

    if (g_str_equal (output, "mask"))
      n_wrong +=
          shown != cuv_frame_encode (&is, 0, cuv_pixel_from_gray (marks[i]));
    else if (g_str_equal (output, "input") || marks[i] == 255)
      n_wrong +=
          cuv_frame_read_pixel (&is, x, y) != cuv_frame_read_pixel (&was, x, y);
    else
      n_wrong += shown != cuv_frame_encode (&is, 0, 0);
  }
  return n_wrong;
}

GST_START_TEST (test_outputs_show_the_mask_in_every_format)
{
  static const gchar *const outputs[] = { "input", "mask", "foreground" };

  for (guint i = 0; i < test_n_formats * G_N_ELEMENTS (outputs); i++) {
    const gchar *output = outputs[i / test_n_formats];
    GstVideoFormat format = test_formats[i % test_n_formats];
    /* In grey the dark block would pass for a shadow. */
    g_autoptr (GstHarness) harness =
        test_harness_new (__i__, "cudabgfg output=%s detect-shadows=%s", output,
            format == GST_VIDEO_FORMAT_GRAY8 ? "false" : "true");
    GstVideoInfo info = test_harness_set_video (harness, format, 51, 27);
    g_autoptr (GstBuffer) out = play (harness, &info, 0, 12);
    g_autoptr (GstBuffer) in = test_scene_buffer (&info, 1, 11);

    fail_unless (get_mask (out).foreground_ratio > 0);
    fail_if (count_wrong_pixels (output, &info, in, out), "output=%s in %s",
        output, info.finfo->name);
  }
}
GST_END_TEST

GST_START_TEST (test_backends_give_the_same_pictures_and_masks)
{
  static const gchar *const settings[] = { "output=background",
    "output=foreground downscale=2", "output=background downscale=8",
    "output=mask zones=\"0,0 1,0.2 0.4,1\"" };

  for (guint i = 0; i < test_n_formats * G_N_ELEMENTS (settings); i++) {
    g_autoptr (GstBuffer) cpu = NULL;
    g_autoptr (GstBuffer) cuda = NULL;
    g_autoptr (GBytes) cpu_mask = NULL;
    g_autoptr (GBytes) cuda_mask = NULL;
    GstMapInfo map;

    for (TestBackend backend = TEST_CPU; backend <= TEST_CUDA; backend++) {
      g_autoptr (GstHarness) harness = test_harness_new (
          backend, "cudabgfg %s", settings[i / test_n_formats]);
      GstVideoInfo info = test_harness_set_video (
          harness, test_formats[i % test_n_formats], 33, 17);

      *(backend == TEST_CPU ? &cpu : &cuda) = play (harness, &info, 0, 8);
    }
    cpu_mask = test_read_mask (cpu);
    cuda_mask = test_read_mask (cuda);
    fail_unless (g_bytes_equal (cpu_mask, cuda_mask));
    gst_buffer_map (cpu, &map, GST_MAP_READ);
    gst_check_buffer_data (cuda, map.data, map.size);
    gst_buffer_unmap (cpu, &map);
  }
}
GST_END_TEST

GST_START_TEST (test_only_a_reset_or_a_new_shape_forgets_the_model)
{
  g_autoptr (GstHarness) harness = test_harness_new (__i__, "cudabgfg");
  GstElement *element = test_harness_find (harness, "cudabgfg");
  GstVideoInfo info =
      test_harness_set_video (harness, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);

  fail_unless (is_warming_up_at (harness, &info, 0));
  gst_buffer_unref (play (harness, &info, 1, 9));
  g_object_set (element, "knn-threshold", 500., "history", 100, NULL);
  info = test_harness_set_video (harness, GST_VIDEO_FORMAT_I420, WIDTH, HEIGHT);
  fail_if (is_warming_up_at (harness, &info, 10));

  g_signal_emit_by_name (element, "reset");
  fail_unless (is_warming_up_at (harness, &info, 11));
  gst_buffer_unref (play (harness, &info, 12, 9));
  g_object_set (element, "knn-samples", 5, NULL);
  fail_unless (is_warming_up_at (harness, &info, 21));
}
GST_END_TEST

GST_START_TEST (test_rate_zero_freezes_every_method)
{
  static const gchar *const methods[] = { "knn", "fgd", "mog2", "adaptive" };

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++) {
    g_autoptr (GstHarness) harness = test_harness_new (
        __i__, "cudabgfg method=%s output=background", methods[i]);
    GstVideoInfo info =
        test_harness_set_video (harness, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
    g_autoptr (GstBuffer) learnt = play (harness, &info, 0, TRAINING);
    GstMapInfo map;

    g_object_set (
        test_harness_find (harness, "cudabgfg"), "learning-rate", 0., NULL);
    gst_buffer_map (learnt, &map, GST_MAP_READ);
    for (guint n = TRAINING; n < 2 * TRAINING; n++) {
      GstBuffer *white = test_scene_buffer (&info, 1, n);
      g_autoptr (GstBuffer) out = NULL;
      g_autofree guint8 *shown = g_malloc (map.size);

      gst_buffer_memset (white, 0, 255, info.size);
      out = gst_harness_push_and_pull (harness, white);
      gst_buffer_extract (out, 0, shown, map.size);
      for (gsize byte = 3; byte < map.size; byte += 4)
        shown[byte] = map.data[byte];
      fail_if (memcmp (shown, map.data, map.size), "%s learns", methods[i]);
    }
    gst_buffer_unmap (learnt, &map);
  }
}
GST_END_TEST

GST_START_TEST (test_bad_settings_while_playing_warn_and_change_nothing)
{
  g_autoptr (GstHarness) harness =
      test_harness_new (__i__, "cudabgfg zones=\"0,0 1,0 1,1\"");
  GstElement *element = test_harness_find (harness, "cudabgfg");
  GstVideoInfo info =
      test_harness_set_video (harness, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);
  g_autofree gchar *zones = NULL;

  gst_buffer_unref (play (harness, &info, 0, 10));
  g_object_set (element, "zones", "0,0 1,x 1,1", NULL);
  test_harness_expect (harness, GST_MESSAGE_WARNING, "Bad zones");
  g_object_get (element, "zones", &zones, NULL);
  assert_equals_string (zones, "0,0 1,0 1,1");

  g_object_set (element, "downscale", 3, NULL);
  fail_if (is_warming_up_at (harness, &info, 10));
  fail_if (is_warming_up_at (harness, &info, 11));
  test_harness_expect (harness, GST_MESSAGE_WARNING, "1, 2, 4 or 8");
  fail_if (test_harness_pop (harness, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR));
}
GST_END_TEST

GST_START_TEST (test_bad_settings_at_the_start_are_errors)
{
  static const gchar *const cases[][2] = {
    { "zones=\"0,0 1,x 1,1\"", "Bad zones" },
    { "ignore-zones=\"0,0 1,1\"", "Bad ignore-zones" },
    { "downscale=3", "1, 2, 4 or 8" },
    { "method=fgd fgd-color-entries=5", "fgd-color-decisive" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *description = g_strdup_printf (
        "videotestsrc ! cudabgfg backend=cpu %s ! fakesink", cases[i][0]);
    g_autoptr (GstElement) pipeline =
        gst_object_ref_sink (gst_parse_launch (description, NULL));
    g_autoptr (GstMessage) message = NULL;
    g_autoptr (GError) error = NULL;

    assert_equals_int (gst_element_set_state (pipeline, GST_STATE_PAUSED),
        GST_STATE_CHANGE_FAILURE);
    message =
        gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
    gst_message_parse_error (message, &error, NULL);
    fail_unless (strstr (error->message, cases[i][1]), "%s", error->message);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (
      tcase, test_the_mask_and_regions_describe_the_moving_block);
  test_add_on_each_backend (
      tcase, test_downscaling_keeps_boxes_in_frame_pixels);
  test_add_on_each_backend (tcase, test_outputs_show_the_mask_in_every_format);
  test_add_on_gpu (tcase, test_backends_give_the_same_pictures_and_masks);
  test_add_on_each_backend (
      tcase, test_only_a_reset_or_a_new_shape_forgets_the_model);
  test_add_on_each_backend (tcase, test_rate_zero_freezes_every_method);
  test_add_on_each_backend (
      tcase, test_bad_settings_while_playing_warn_and_change_nothing);
  tcase_add_test (tcase, test_bad_settings_at_the_start_are_errors);
}

TEST_MAIN ("cudabgfg", add_tests)
