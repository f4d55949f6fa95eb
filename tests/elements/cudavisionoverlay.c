/* What cudavisionoverlay draws, hides and refuses. */
#include "meta/meta.h"
#include "support/clip.h"
#include "support/overlay.h"

#define WIDTH TEST_GREY_WIDTH
#define HEIGHT TEST_GREY_HEIGHT

static const CuvRect face = { 20, 30, 40, 50 };
static const CuvRect walker = { 100, 10, 30, 20 };

static GstBuffer *
new_frame_with_objects (void)
{
  GstBuffer *frame = test_grey_frame ();

  test_attach_object (frame, WIDTH, HEIGHT, "face", face);
  test_attach_object (frame, WIDTH, HEIGHT, "motion", walker);
  return frame;
}

GST_START_TEST (each_label_has_one_colour)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "");
  g_autoptr (GstBuffer) painted = NULL;
  GstBuffer *frame = new_frame_with_objects ();

  test_attach_object (frame, WIDTH, HEIGHT, "face", (CuvRect){ 90, 90, 9, 9 });
  painted = test_paint (harness, frame);
  ck_assert_uint_ne (test_pixel_at (painted, face.x, face.y), TEST_GREY);
  ck_assert_uint_eq (
      test_pixel_at (painted, face.x + 9, face.y + 9), TEST_GREY);
  ck_assert_uint_eq (
      test_pixel_at (painted, face.x, face.y), test_pixel_at (painted, 90, 90));
  ck_assert_uint_ne (test_pixel_at (painted, face.x, face.y),
      test_pixel_at (painted, walker.x, walker.y));
  ck_assert_uint_eq (gst_cuda_vision_get_n_objects (painted), 3);
}
GST_END_TEST

GST_START_TEST (labels_choose_the_objects)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "labels=face");

  test_assert_rect (
      test_find_paint (harness, new_frame_with_objects ()), 20, 30, 40, 50);
  test_overlay_set (harness, "labels", "fac, motion ,");
  test_assert_rect (
      test_find_paint (harness, new_frame_with_objects ()), 100, 10, 30, 20);
  test_overlay_set (harness, "labels", " ");
  test_assert_rect (
      test_find_paint (harness, new_frame_with_objects ()), 20, 10, 110, 70);
  test_overlay_set (harness, "show-boxes", "false");
  test_assert_rect (test_find_paint (harness, new_frame_with_objects ()), 0);
}
GST_END_TEST

static GstBuffer *
new_frame_with_mask (CuvRect foreground, const gchar *zones)
{
  GstBuffer *frame = test_grey_frame ();

  test_attach_mask (frame, WIDTH / 4, HEIGHT / 4, foreground, zones);
  return frame;
}

GST_START_TEST (metadata_of_another_size_is_rescaled)
{
  const CuvRect box = { 3, 5, 7, 9 };
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "");
  GstBuffer *frame = test_grey_frame ();

  test_attach_object (frame, WIDTH / 2, HEIGHT / 3, "face", box);
  test_assert_rect (test_find_paint (harness, frame), 6, 15, 14, 27);
  test_assert_rect (
      test_find_paint (harness, new_frame_with_mask (box, "")), 12, 20, 28, 36);
  test_overlay_set (harness, "show-mask", "false");
  test_assert_rect (
      test_find_paint (harness, new_frame_with_mask (box, "")), 0);
}
GST_END_TEST

GST_START_TEST (zones_follow_the_mask_meta)
{
  const CuvRect none = { 0 };
  const gchar *door = "door=0.25,0.25 0.5,0.25 0.5,0.5 0.25,0.5";
  const gchar *gate = "0.5,0.5 0.75,0.5 0.75,0.75 0.5,0.75";
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "");
  GstBuffer *ignoring = new_frame_with_mask (none, "");

  test_assert_rect (test_find_paint (harness, new_frame_with_mask (none, door)),
      38, 28, 45, 35);
  test_assert_rect (test_find_paint (harness, new_frame_with_mask (none, gate)),
      78, 58, 45, 35);
  test_assert_rect (
      test_find_paint (harness, new_frame_with_mask (none, "")), 0);
  gst_structure_set (
      gst_cuda_vision_get_fields (ignoring, GST_CUDA_VISION_MASK_META_NAME),
      "ignore-zones", G_TYPE_STRING, door, NULL);
  test_assert_rect (test_find_paint (harness, ignoring), 38, 28, 45, 35);
  test_overlay_set (harness, "show-zones", "false");
  test_assert_rect (
      test_find_paint (harness, new_frame_with_mask (none, door)), 0);
}
GST_END_TEST

GST_START_TEST (redaction_has_a_margin_and_no_outline)
{
  g_autoptr (GstHarness) harness =
      test_overlay_new (__i__, "redact=fill labels=face show-boxes=false");

  test_assert_rect (
      test_find_paint (harness, new_frame_with_objects ()), 12, 20, 56, 70);
  test_overlay_set (harness, "redact-margin", "0");
  test_assert_rect (
      test_find_paint (harness, new_frame_with_objects ()), 20, 30, 40, 50);
  test_overlay_set (harness, "redact-margin", "1");
  test_assert_rect (
      test_find_paint (harness, new_frame_with_objects ()), 0, 0, 100, 120);
  /* Blurring a flat picture changes nothing. */
  test_overlay_set (harness, "redact", "blur");
  test_overlay_set (harness, "show-boxes", "true");
  test_assert_rect (test_find_paint (harness, new_frame_with_objects ()), 0);
}
GST_END_TEST

GST_START_TEST (redaction_fails_safe)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "redact=blur");
  GstBuffer *nothing_found = test_grey_frame ();

  test_attach_findings (nothing_found,
      &(GstCudaVisionReport){
          .width = WIDTH, .height = HEIGHT, .label = "face" });
  test_assert_rect (test_find_paint (harness, nothing_found), 0);
  ck_assert_int_eq (
      gst_harness_push (harness, test_grey_frame ()), GST_FLOW_ERROR);
  test_harness_expect (harness, GST_MESSAGE_ERROR, "objects meta");
  ck_assert_uint_eq (gst_harness_buffers_received (harness), 1);
}
GST_END_TEST

static GstBuffer *
new_warming_frame (void)
{
  GstBuffer *frame = new_frame_with_mask ((CuvRect){ 0 }, "");

  gst_structure_set (
      gst_cuda_vision_get_fields (frame, GST_CUDA_VISION_MASK_META_NAME),
      "warming-up", G_TYPE_BOOLEAN, TRUE, NULL);
  test_attach_findings (frame,
      &(GstCudaVisionReport){
          .width = WIDTH, .height = HEIGHT, .label = "motion" });
  test_attach_object (frame, WIDTH, HEIGHT, "face", face);
  return frame;
}

GST_START_TEST (warming_up_redacts_the_whole_frame)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "redact=fill");

  test_assert_rect (
      test_find_paint (harness, new_warming_frame ()), 0, 0, WIDTH, HEIGHT);
  test_overlay_set (harness, "labels", "motion");
  test_assert_rect (
      test_find_paint (harness, new_warming_frame ()), 0, 0, WIDTH, HEIGHT);
  test_overlay_set (harness, "redact", "none");
  test_assert_rect (test_find_paint (harness, new_warming_frame ()), 0);
  test_overlay_set (harness, "redact", "fill");
  test_overlay_set (harness, "labels", "face");
  test_assert_rect (
      test_find_paint (harness, new_warming_frame ()), 12, 20, 56, 70);
}
GST_END_TEST

GST_START_TEST (redacting_an_unknown_label_warns_once)
{
  g_autoptr (GstHarness) harness = test_harness_new (TEST_CPU,
      "cudabgfg ! cudahaardetect profile=\"%s\" ! "
      "cudavisionoverlay labels=fase,motion",
      test_opencv_path ("haarcascades/haarcascade_frontalface_default.xml"));

  test_harness_set_video (harness, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
  test_assert_no_warning (harness, test_grey_frame ());
  test_overlay_set (harness, "redact", "fill");
  gst_buffer_unref (test_paint (harness, test_grey_frame ()));
  test_harness_expect (harness, GST_MESSAGE_WARNING,
      "\"fase\" is redacted, as upstream elements search only for \"motion, "
      "face\"");
  test_assert_no_warning (harness, test_grey_frame ());
  test_overlay_set (harness, "labels", "face");
  test_assert_no_warning (harness, test_grey_frame ());
}
GST_END_TEST

GST_START_TEST (a_meta_without_labels_gives_no_warning)
{
  g_autoptr (GstHarness) harness =
      test_overlay_new (TEST_CPU, "redact=fill labels=plate");
  GstBuffer *frame = new_frame_with_objects ();

  gst_structure_remove_field (
      gst_cuda_vision_get_fields (frame, GST_CUDA_VISION_OBJECTS_META_NAME),
      "labels");
  test_attach_object (frame, WIDTH, HEIGHT, "eye", face);
  test_assert_no_warning (harness, frame);
}
GST_END_TEST

GST_START_TEST (a_shared_picture_is_copied_only_to_be_painted)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "labels=eye");
  g_autoptr (GstBuffer) frame = new_frame_with_objects ();
  g_autoptr (GstBuffer) passed = NULL;

  test_attach_mask (frame, WIDTH, HEIGHT, (CuvRect){ 0 }, "");
  passed = test_paint (harness, gst_buffer_ref (frame));
  ck_assert_ptr_eq (
      gst_buffer_peek_memory (passed, 0), gst_buffer_peek_memory (frame, 0));

  test_overlay_set (harness, "labels", "face");
  test_assert_rect (
      test_find_paint (harness, gst_buffer_ref (frame)), 20, 30, 40, 50);
  ck_assert_uint_eq (test_pixel_at (frame, face.x, face.y), TEST_GREY);
}
GST_END_TEST

static GBytes *
paint_clip (TestBackend backend, const TestClip *clip, const gchar *format)
{
  const gchar *redactions[] = { "none", "blur", "mosaic", "fill" };
  g_autoptr (GstHarness) harness = test_harness_new (backend,
      "videoconvert ! video/x-raw,format=%s ! %s", format,
      backend == TEST_CUDA ? "cudaupload ! cudavisionoverlay ! cudadownload"
                           : "cudavisionoverlay");
  GByteArray *bytes = g_byte_array_new ();

  test_harness_set_video (
      harness, GST_VIDEO_FORMAT_BGR, clip->width, clip->height);
  for (guint i = 0; i < G_N_ELEMENTS (redactions); i++) {
    GstBuffer *frame = test_clip_buffer (clip, i);
    g_autoptr (GstBuffer) painted = NULL;
    GstMapInfo map;

    test_attach_mask (frame, 191, 143, face, "0,0 1,0.1 0.9,1 0.1,0.8");
    test_attach_object (frame, 151, 97, "face", face);
    test_attach_object (frame, 129, 127, "motion", walker);
    test_overlay_set (harness, "redact", redactions[i]);
    painted = test_paint (harness, frame);
    fail_unless (gst_buffer_map (painted, &map, GST_MAP_READ));
    g_byte_array_append (bytes, map.data, map.size);
    gst_buffer_unmap (painted, &map);
  }
  return g_byte_array_free_to_bytes (bytes);
}

GST_START_TEST (cuda_frames_equal_the_cpus)
{
  const gchar *formats[] = { "NV12", "I420", "P010_10LE", "RGBA" };
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_VTEST, 4);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (GBytes) cpu = paint_clip (TEST_CPU, clip, formats[i]);
    g_autoptr (GBytes) cuda = paint_clip (TEST_CUDA, clip, formats[i]);

    fail_unless (g_bytes_equal (cpu, cuda), "%s differs", formats[i]);
  }
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, each_label_has_one_colour);
  test_add_on_each_backend (tcase, labels_choose_the_objects);
  test_add_on_each_backend (tcase, metadata_of_another_size_is_rescaled);
  test_add_on_each_backend (tcase, zones_follow_the_mask_meta);
  test_add_on_each_backend (tcase, redaction_has_a_margin_and_no_outline);
  test_add_on_each_backend (tcase, redaction_fails_safe);
  test_add_on_each_backend (tcase, warming_up_redacts_the_whole_frame);
  tcase_add_test (tcase, redacting_an_unknown_label_warns_once);
  tcase_add_test (tcase, a_meta_without_labels_gives_no_warning);
  test_add_on_each_backend (
      tcase, a_shared_picture_is_copied_only_to_be_painted);
  test_add_on_gpu (tcase, cuda_frames_equal_the_cpus);
}

TEST_MAIN ("cudavisionoverlay", add_tests)
