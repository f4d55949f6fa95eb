/* The results as GstAnalytics metadata. */
#include "config.h"

#include "meta/analytics.h"
#include "support/clip.h"
#include "support/harness.h"

#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
#define HAVE_SEGMENTATION
#endif

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>

#define N_FRAMES 12

/* The last of some frames of the scene, whose block is then a motion object. */
static GstBuffer *
analyse_scene (GstHarness *harness)
{
  GstVideoInfo info =
      test_harness_set_video (harness, GST_VIDEO_FORMAT_BGRx, 160, 120);
  GstBuffer *buffer = NULL;

  for (guint i = 0; i < N_FRAMES; i++) {
    gst_clear_buffer (&buffer);
    buffer =
        gst_harness_push_and_pull (harness, test_scene_buffer (&info, 1, i));
  }
  fail_unless (gst_cuda_vision_get_n_objects (buffer) > 0);
  return buffer;
}

static void
check_track (GstAnalyticsODMtd *detection, guint track_id, GstClockTime time)
{
  GstAnalyticsTrackingMtd track;
  GstClockTime first_seen, last_seen;
  gboolean lost;
  guint64 id;

  fail_unless (gst_analytics_relation_meta_get_direct_related (detection->meta,
      detection->id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
      gst_analytics_tracking_mtd_get_mtd_type (), NULL, &track));
  gst_analytics_tracking_mtd_get_info (
      &track, &id, &first_seen, &last_seen, &lost);
  fail_unless_equals_uint64 ((guint32) id, track_id);
  fail_unless_equals_uint64 (last_seen, time);
  fail_if (lost);
}

/* Compares each detection with its object, and returns how many there are. */
static guint
check_detections (GstBuffer *buffer)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd detection;
  gpointer state = NULL;
  guint n = 0;

  fail_unless (meta != NULL);
  while (gst_analytics_relation_meta_iterate (
      meta, &state, gst_analytics_od_mtd_get_mtd_type (), &detection)) {
    GstCudaVisionObject object = { 0 };
    gint x, y, width, height;
    gfloat confidence;

    fail_unless (gst_cuda_vision_get_object (buffer, n++, &object));
    gst_analytics_od_mtd_get_location (
        &detection, &x, &y, &width, &height, &confidence);
    fail_unless_equals_int (x, object.x);
    fail_unless_equals_int (y, object.y);
    fail_unless_equals_int (width, object.width);
    fail_unless_equals_int (height, object.height);
    fail_unless_equals_string (
        g_quark_to_string (gst_analytics_od_mtd_get_obj_type (&detection)),
        object.label);
    if (object.track_id != 0)
      check_track (&detection, object.track_id, GST_BUFFER_PTS (buffer));
  }
  return n;
}

GST_START_TEST (test_objects_of_all_elements_are_tracked_detections)
{
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_MEGAMIND, N_FRAMES);
  g_autoptr (GstHarness) harness = test_harness_new (__i__,
      "cudabgfg scene-change-threshold=0 ! cudahaardetect min-size-width=80 "
      "min-size-height=80 profile=\"%s\"",
      test_opencv_path ("haarcascades/haarcascade_frontalface_default.xml"));
  g_autoptr (GstBuffer) buffer = NULL;
  GstCudaVisionObject motion = { 0 }, face = { 0 };
  guint n_objects;

  test_harness_set_video (
      harness, GST_VIDEO_FORMAT_BGR, clip->width, clip->height);
  for (guint i = 0; i < N_FRAMES; i++) {
    gst_clear_buffer (&buffer);
    buffer = gst_harness_push_and_pull (harness, test_clip_buffer (clip, i));
  }

  n_objects = gst_cuda_vision_get_n_objects (buffer);
  fail_unless (gst_cuda_vision_get_object (buffer, 0, &motion));
  fail_unless (gst_cuda_vision_get_object (buffer, n_objects - 1, &face));
  fail_unless_equals_string (motion.label, "motion");
  fail_unless_equals_string (face.label, "face");
  fail_unless (motion.track_id != 0 && face.track_id != 0);
  fail_unless_equals_int (check_detections (buffer), n_objects);
}

GST_END_TEST;

GST_START_TEST (test_detections_survive_conversion)
{
  g_autoptr (GstHarness) harness = test_harness_new (
      __i__, "cudabgfg ! videoconvert ! video/x-raw,format=I420 ! queue");
  g_autoptr (GstBuffer) buffer = analyse_scene (harness);

  fail_unless_equals_int (
      check_detections (buffer), gst_cuda_vision_get_n_objects (buffer));
}

GST_END_TEST;

GST_START_TEST (test_only_detections_are_capped)
{
  g_autoptr (GstHarness) harness = test_harness_new (__i__,
      "cudabgfg morphology-radius=0 min-area=0 max-regions=%d",
      2 * GST_CUDA_VISION_ANALYTICS_MAX_OBJECTS);
  GstVideoInfo info =
      test_harness_set_video (harness, GST_VIDEO_FORMAT_GRAY8, 160, 120);
  g_autoptr (GstBuffer) buffer = NULL;

  /* Grey frames, then one with 40 x 30 white dots. */
  for (guint i = 0; i <= N_FRAMES; i++) {
    guint8 *pixels = memset (g_malloc (info.size), 60, info.size);

    for (gint y = 1; i == N_FRAMES && y < info.height; y += 4) {
      for (gint x = 1; x < info.width; x += 4)
        pixels[y * info.width + x] = 255;
    }
    gst_clear_buffer (&buffer);
    buffer = gst_harness_push_and_pull (
        harness, gst_buffer_new_wrapped (pixels, info.size));
  }

  fail_unless_equals_int (gst_cuda_vision_get_n_objects (buffer), 40 * 30);
  fail_unless_equals_int (
      check_detections (buffer), GST_CUDA_VISION_ANALYTICS_MAX_OBJECTS);
}

GST_END_TEST;

GST_START_TEST (test_objectdetectionoverlay_draws_the_boxes)
{
  const guint32 green = 0xff00ff00;
  g_autoptr (GstHarness) harness = test_harness_new (__i__,
      "cudabgfg ! objectdetectionoverlay draw-labels=false "
      "object-detection-outline-color=%u %s",
      green,
      GST_CHECK_VERSION (1, 28, 0)
          ? "tracking-outline-colors=false draw-tracking-labels=false"
          : "");
  g_autoptr (GstBuffer) buffer = analyse_scene (harness);
  GstCudaVisionObject object = { 0 };
  guint32 pixel;

  fail_unless (gst_cuda_vision_get_object (buffer, 0, &object));
  gst_buffer_extract (buffer,
      (object.y * 160 + object.x + object.width / 2) * sizeof pixel, &pixel,
      sizeof pixel);
  fail_unless_equals_int_hex (GUINT32_FROM_LE (pixel) | 0xff000000, green);
}

GST_END_TEST;
#endif

#ifdef HAVE_SEGMENTATION
GST_START_TEST (test_mask_is_a_segmentation_of_the_whole_frame)
{
  g_autoptr (GstHarness) harness =
      test_harness_new (__i__, "cudabgfg downscale=2 shadow-value=99");
  g_autoptr (GstBuffer) buffer = analyse_scene (harness);
  g_autoptr (GstBuffer) pixels = NULL;
  const guint values[] = { 0, 255, 99 };
  GstAnalyticsSegmentationMtd segmentation;
  GstCudaVisionMask mask = { 0 };
  gpointer state = NULL;
  guint width, height;
  gint x, y;

  fail_unless (gst_analytics_relation_meta_iterate (
      gst_buffer_get_analytics_relation_meta (buffer), &state,
      gst_analytics_segmentation_mtd_get_mtd_type (), &segmentation));
  pixels = gst_analytics_segmentation_mtd_get_mask (
      &segmentation, &x, &y, &width, &height);
  fail_unless (x == 0 && y == 0 && width == 160 && height == 120);

  /* The very same buffer, so nothing was downloaded or copied for it. */
  fail_unless (gst_cuda_vision_get_mask (buffer, &mask));
  fail_unless (pixels == mask.buffer);
  fail_unless_equals_int (gst_buffer_get_video_meta (pixels)->width, 80);

  fail_unless_equals_int (
      gst_analytics_segmentation_mtd_get_region_count (&segmentation), 3);
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    fail_unless_equals_int (
        gst_analytics_segmentation_mtd_get_region_id (&segmentation, i),
        values[i]);
}

GST_END_TEST;
#endif

#ifdef HAVE_GST_ANALYTICS
/* That element sees only metadata and system memory, so the GPU has no part. */
static void
add_overlay_test (TCase *tcase)
{
  if (gst_registry_check_feature_version (
          gst_registry_get (), "objectdetectionoverlay", 1, 24, 0))
    tcase_add_test (tcase, test_objectdetectionoverlay_draws_the_boxes);
  else
    test_report_skip ("overlay", "objectdetectionoverlay is not installed");
}
#endif

static void
add_tests (TCase *tcase)
{
#ifdef HAVE_GST_ANALYTICS
  test_add_on_each_backend (
      tcase, test_objects_of_all_elements_are_tracked_detections);
  test_add_on_each_backend (tcase, test_detections_survive_conversion);
  test_add_on_each_backend (tcase, test_only_detections_are_capped);
  if (!test_gpu_is_emulated ())
    add_overlay_test (tcase);
#else
  test_report_skip ("detections", "GstAnalytics needs GStreamer 1.24");
#endif
#ifdef HAVE_SEGMENTATION
  test_add_on_each_backend (
      tcase, test_mask_is_a_segmentation_of_the_whole_frame);
#else
  test_report_skip ("segmentation", "Segmentations need GStreamer 1.26");
#endif
}

TEST_MAIN ("analytics", add_tests)
