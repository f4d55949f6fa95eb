/* Reading and writing objects: ours, other plugins', and their copies. */
#include "config.h"

#include "meta/meta.h"
#include "meta/reader.h"
#include "support/overlay.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDTH TEST_GREY_WIDTH
#define HEIGHT TEST_GREY_HEIGHT
#define FINDING(findings, index) \
  (&g_array_index (findings, GstCudaVisionFinding, index))

static const CuvRect face = { 21, 31, 41, 51 };
static const CuvRect car = { 90, 10, 60, 40 };

static guint
count_findings (GstBuffer *buffer, guint width, guint height)
{
  g_autoptr (GArray) findings =
      gst_cuda_vision_read_findings (buffer, width, height);

  return findings->len;
}

GST_START_TEST (other_plugins_boxes_follow_ours)
{
  g_autoptr (GstBuffer) frame = test_grey_frame ();
  g_autoptr (GArray) findings = NULL;
  const GstCudaVisionFinding *own, *other;

  gst_video_region_of_interest_meta_add_param (
      test_attach_roi (frame, "car", car, 0.75),
      gst_structure_new ("object_id", "id", G_TYPE_INT, 12, NULL));
  test_attach_object (frame, WIDTH, HEIGHT, "face", face);
  findings = gst_cuda_vision_read_findings (frame, WIDTH, HEIGHT);
  ck_assert_uint_eq (findings->len, 2);
  own = FINDING (findings, 0);
  other = FINDING (findings, 1);
  ck_assert_str_eq (own->detector, "upstream");
  fail_if (own->has_confidence);
  ck_assert_str_eq (other->label, "car");
  ck_assert_str_eq (other->detector, "");
  test_assert_rect (other->box, 90, 10, 60, 40);
  fail_unless (other->has_confidence && other->confidence == 0.75);
  fail_unless (
      other->id == 1 && other->parent_id == -1 && other->track_id == 12);
}
GST_END_TEST

GST_START_TEST (the_header_gives_the_detector_and_the_confidence)
{
  g_autoptr (GstBuffer) frame = test_grey_frame ();
  GstCudaVisionFinding both[] = { { .box = face },
    { .box = car, .has_confidence = TRUE, .confidence = 0.5 } };
  gdouble confidence = 0;

  test_attach_findings (frame,
      &(GstCudaVisionReport){ .width = WIDTH,
          .height = HEIGHT,
          .label = "thing",
          .findings = both,
          .n_findings = 2 });
  ck_assert_str_eq (gst_cuda_vision_get_object_detector (frame, 0), "upstream");
  fail_if (gst_cuda_vision_get_object_detector (frame, 2));
  fail_if (gst_cuda_vision_get_object_confidence (frame, 0, &confidence));
  fail_unless (gst_cuda_vision_get_object_confidence (frame, 1, &confidence));
  fail_unless (confidence == 0.5);
}
GST_END_TEST

GST_START_TEST (a_copy_counts_once_and_a_twin_twice)
{
  g_autoptr (GstHarness) harness = test_harness_new (TEST_CPU,
      "videoscale ! video/x-raw,width=93,height=71 ! videoconvert ! capsfilter "
      "caps=video/x-raw,format=I420");
  GstBuffer *frame = test_grey_frame ();
  g_autoptr (GstBuffer) scaled = NULL;

  test_attach_object (frame, WIDTH, HEIGHT, "face", face);
  test_attach_roi (frame, "car", car, -1);
  test_attach_roi (frame, "car", car, -1);
  test_attach_roi (frame, "head", face, -1);
  ck_assert_uint_eq (count_findings (frame, WIDTH, HEIGHT), 4);
  test_harness_set_video (harness, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
  scaled = gst_harness_push_and_pull (harness, frame);
  ck_assert_uint_eq (count_findings (scaled, 93, 71), 4);
}
GST_END_TEST

GST_START_TEST (a_track_takes_the_place_of_what_it_follows)
{
  g_autoptr (GstBuffer) frame = test_grey_frame ();
  GstCudaVisionFinding eye = { .box = { 30, 40, 8, 8 }, .parent_id = 0 };
  g_autoptr (GArray) seen = NULL;
  g_autoptr (GArray) hidden = NULL;

  test_attach_roi (frame, "car", car, 0.2);
  test_attach_object (frame, WIDTH, HEIGHT, "face", face);
  test_attach_findings (frame,
      &(GstCudaVisionReport){ .width = WIDTH,
          .height = HEIGHT,
          .label = "eye",
          .findings = &eye,
          .n_findings = 1 });
  test_replace_findings (frame, WIDTH, HEIGHT,
      (gint[]){
          0, GST_CUDA_VISION_FINDING_PASSES, GST_CUDA_VISION_FINDING_DROPPED },
      &(GstCudaVisionFinding){ .label = "face",
          .box = { 25, 35, 40, 50 },
          .parent_id = -1,
          .track_id = 1 });

  seen = gst_cuda_vision_read_findings (frame, WIDTH, HEIGHT);
  ck_assert_uint_eq (seen->len, 2);
  ck_assert_str_eq (FINDING (seen, 0)->label, "eye");
  ck_assert_int_eq (FINDING (seen, 0)->parent_id, 1);
  ck_assert_str_eq (FINDING (seen, 1)->detector, "tracker");
  hidden = gst_cuda_vision_read_findings_to_hide (frame, WIDTH, HEIGHT);
  ck_assert_uint_eq (hidden->len, 4);
  test_assert_rect (FINDING (hidden, 2)->box, 21, 31, 41, 51);
  test_assert_rect (FINDING (hidden, 3)->box, 90, 10, 60, 40);
}
GST_END_TEST

/* The second of four faces passes, and an application has marked the third. */
GST_START_TEST (a_track_has_a_clean_region_of_interest_in_its_place)
{
  g_autoptr (GstBuffer) frame = test_grey_frame ();
  GstVideoRegionOfInterestMeta *rois[3] = { 0 };
  gpointer state = NULL;

  for (gint i = 0; i < 4; i++)
    test_attach_object (
        frame, WIDTH, HEIGHT, "face", (CuvRect){ 20 * i, 5, 10, 10 });
  gst_video_region_of_interest_meta_add_param (
      gst_buffer_get_video_region_of_interest_meta_id (frame, 2),
      gst_structure_new_empty ("mark"));
  test_replace_findings (frame, WIDTH, HEIGHT,
      (gint[]){ 0, GST_CUDA_VISION_FINDING_PASSES, 0, 0 },
      &(GstCudaVisionFinding){ .label = "car", .box = car, .parent_id = -1 });

  for (gsize i = 0; i < G_N_ELEMENTS (rois) && (i == 0 || rois[i - 1]); i++)
    rois[i] = (gpointer) gst_buffer_iterate_meta_filtered (
        frame, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
  ck_assert (rois[0] && rois[0]->id == 0 && rois[0]->x == 20);
  ck_assert (rois[1] && rois[1]->id == 1 && !rois[1]->params && !rois[2]);
  ck_assert_str_eq (g_quark_to_string (rois[1]->roi_type), "car");
  ck_assert (rois[1]->x == 90 && rois[1]->y == 10 && rois[1]->w == 60 &&
      rois[1]->h == 40);
}
GST_END_TEST

#ifdef HAVE_GST_ANALYTICS
static void
attach_tracked_detection (GstBuffer *buffer, CuvRect box, guint64 track_id)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsODMtd detection;
  GstAnalyticsTrackingMtd track;

  gst_analytics_relation_meta_add_od_mtd (meta, g_quark_from_string ("car"),
      box.x, box.y, box.width, box.height, 0.5f, &detection);
  gst_analytics_relation_meta_add_tracking_mtd (meta, track_id, 0, &track);
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, track.id);
}

GST_START_TEST (a_detection_is_read_once_and_redacted)
{
  g_autoptr (GstHarness) harness =
      test_overlay_new (__i__, "redact=fill redact-margin=0");
  g_autoptr (GArray) findings = NULL;
  GstBuffer *frame = test_grey_frame ();

  attach_tracked_detection (frame, car, 9);
  test_assert_rect (
      test_find_paint (harness, gst_buffer_copy (frame)), 90, 10, 60, 40);
  test_attach_roi (frame, "car", car, -1);
  findings = gst_cuda_vision_read_findings (frame, WIDTH, HEIGHT);
  ck_assert_uint_eq (findings->len, 1);
  fail_unless (FINDING (findings, 0)->confidence == 0.5);
  ck_assert_uint_eq (FINDING (findings, 0)->track_id, 9);
  gst_buffer_unref (frame);
}
GST_END_TEST

static guint
count_distinct_tracks (GstBuffer *buffer)
{
  g_autoptr (GHashTable) ids =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  GstAnalyticsTrackingMtd track;
  gpointer state = NULL;

  while (gst_analytics_relation_meta_iterate (
      gst_buffer_get_analytics_relation_meta (buffer), &state,
      gst_analytics_tracking_mtd_get_mtd_type (), &track)) {
    GstClockTime first_seen, last_seen;
    guint64 *id = g_new (guint64, 1);
    gboolean lost;

    gst_analytics_tracking_mtd_get_info (
        &track, id, &first_seen, &last_seen, &lost);
    g_hash_table_add (ids, id);
  }
  return g_hash_table_size (ids);
}

/* Each of them calls its track 7. */
GST_START_TEST (track_ids_of_different_elements_do_not_collide)
{
  for (guint n_foreign = 0; n_foreign <= 1; n_foreign++) {
    g_autoptr (GstBuffer) frame = test_grey_frame ();

    if (n_foreign)
      attach_tracked_detection (frame, car, 7);
    test_attach_object (frame, WIDTH, HEIGHT, "motion", face);
    test_attach_object (frame, WIDTH, HEIGHT, "face", face);
    test_attach_object (frame, WIDTH, HEIGHT, "face", car);
    ck_assert_uint_eq (count_distinct_tracks (frame), 3 + n_foreign);
  }
}
GST_END_TEST

/* The segmentation holds the mask too. */
GST_START_TEST (dropping_the_mask_keeps_the_detections)
{
  g_autoptr (GstHarness) harness = test_harness_new (__i__, "cudabgfg");
  GstVideoInfo info =
      test_harness_set_video (harness, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
  g_autoptr (GstBuffer) frame = test_scene_buffer (&info, 1, 0);
  g_autoptr (GstBuffer) pixels = NULL;
  GstCudaVisionMask mask = { 0 };
  guint n_tracks, n_findings;

  attach_tracked_detection (frame, car, 7);
  frame = gst_harness_push_and_pull (harness, frame);
  n_tracks = count_distinct_tracks (frame);
  n_findings = count_findings (frame, WIDTH, HEIGHT);
  fail_unless (gst_cuda_vision_get_mask (frame, &mask));
  pixels = gst_buffer_ref (mask.buffer);
  gst_cuda_vision_drop_mask (frame);
  ASSERT_BUFFER_REFCOUNT (pixels, "the mask", 1);
  ck_assert_uint_eq (count_distinct_tracks (frame), n_tracks);
  ck_assert_uint_eq (count_findings (frame, WIDTH, HEIGHT), n_findings);
}
GST_END_TEST
#endif

static void
add_tests (TCase *tcase)
{
  gst_cuda_vision_meta_register ();
  tcase_add_test (tcase, other_plugins_boxes_follow_ours);
  tcase_add_test (tcase, the_header_gives_the_detector_and_the_confidence);
  tcase_add_test (tcase, a_copy_counts_once_and_a_twin_twice);
  tcase_add_test (tcase, a_track_takes_the_place_of_what_it_follows);
  tcase_add_test (tcase, a_track_has_a_clean_region_of_interest_in_its_place);
#ifdef HAVE_GST_ANALYTICS
  test_add_on_each_backend (tcase, a_detection_is_read_once_and_redacted);
  tcase_add_test (tcase, track_ids_of_different_elements_do_not_collide);
  test_add_on_each_backend (tcase, dropping_the_mask_keeps_the_detections);
#else
  test_report_skip ("detections", "GstAnalytics needs GStreamer 1.24");
#endif
}

TEST_MAIN ("objects", add_tests)
