/* What cudavisiontrack makes of upstream objects. */
#include "meta/reader.h"
#include "support/findings.h"
#include "support/tracking.h"

GST_START_TEST (test_track_is_steadier_than_its_detections)
{
  g_autoptr (TestTracking) tracking = test_tracking_new ("");
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  gint noise = 0, error = 0;

  for (gint x = 40; x < 340; x += 3) {
    gint off = g_rand_int_range (random, -5, 6);
    const GstCudaVisionFinding *track;

    fail_unless_equals_int (
        test_tracking_show (tracking, test_person (x + off, 200), 0.75), 1);
    track = TEST_TRACK (tracking, 0);
    fail_unless_equals_int (track->track_id, 1);
    fail_unless_equals_string (track->label, "person");
    fail_unless_equals_string (track->detector, "track");
    fail_unless (track->has_confidence && track->confidence == 0.75);
    noise += ABS (off);
    error += ABS (track->box.x - test_person (x, 200).x);
  }
  fail_unless (4 * error < 3 * noise, "%d against %d", error, noise);
}
GST_END_TEST;

GST_START_TEST (test_weak_detections_continue_and_never_start)
{
  g_autoptr (TestTracking) tracking = test_tracking_new ("");

  for (gint x = 50; x < 350; x += 3) {
    guint n_tracks = test_tracking_show (
        tracking, test_person (x, 200), x >= 140 && x < 155 ? 0.9 : 0.2);

    if (x != 140)
      fail_unless_equals_int (n_tracks, x > 140);
    if (n_tracks > 0)
      fail_unless_equals_int (TEST_TRACK (tracking, 0)->track_id, 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_lost_time_is_in_seconds)
{
  static const struct
  {
    const gchar *properties;
    gint rate, absence; /* in tenths of a second */
    guint id;
  } cases[] = {
    { "", 5, 16, 1 },
    { "", 30, 16, 1 },
    { "", 5, 26, 2 },
    { "", 30, 26, 2 },
    { "max-lost-time=4", 30, 36, 1 },
    { "max-lost-time=0", 10, 2, 2 },
    { "max-lost-time=0", 1, 0, 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestTracking) tracking = test_tracking_new (cases[i].properties);
    gint rate = cases[i].rate, x = 100 + 3 * cases[i].absence;

    tracking->step = GST_SECOND / rate;
    test_tracking_walk (tracking, 40, 200, 100, 200, 2 * rate);
    test_tracking_show_nothing (tracking, cases[i].absence * rate / 10);
    test_tracking_walk (tracking, x, 200, x + 60, 200, 2 * rate);
    fail_unless_equals_int (tracking->tracks->len, 1);
    fail_unless (TEST_TRACK (tracking, 0)->track_id == cases[i].id,
        "case %" G_GSIZE_FORMAT, i);
  }
}
GST_END_TEST;

GST_START_TEST (test_people_who_pass_keep_their_ids)
{
  g_autoptr (TestTracking) tracking = test_tracking_new ("");

  for (gint step = 0; step <= 60; step++) {
    GstBuffer *frame = test_tracking_new_frame (tracking);

    test_attach_roi (frame, "person", test_person (50 + 5 * step, 200), -1);
    if (ABS (step - 30) > 2)
      test_attach_roi (frame, "person", test_person (350 - 5 * step, 196), -1);
    test_tracking_push (tracking, frame);
  }
  fail_unless_equals_int (tracking->tracks->len, 2);
  for (guint i = 0; i < 2; i++)
    fail_unless_equals_int (TEST_TRACK (tracking, i)->track_id,
        TEST_TRACK (tracking, i)->box.x > 200 ? 1 : 2);
}
GST_END_TEST;

GST_START_TEST (test_track_keeps_to_its_label)
{
  g_autoptr (TestTracking) tracking = test_tracking_new ("");

  test_tracking_walk (tracking, 100, 200, 100, 200, 10);
  for (gint i = 0; i < 10; i++) {
    GstBuffer *frame = test_tracking_new_frame (tracking);

    test_attach_roi (frame, "dog", test_person (100, 200), 0.9);
    test_tracking_push (tracking, frame);
  }
  fail_unless_equals_int (tracking->tracks->len, 1);
  fail_unless_equals_string (TEST_TRACK (tracking, 0)->label, "dog");
  fail_unless_equals_int (TEST_TRACK (tracking, 0)->track_id, 2);
}
GST_END_TEST;

GST_START_TEST (test_other_labels_pass_and_follow_their_parents)
{
  g_autoptr (TestTracking) tracking =
      test_tracking_new ("labels=\" dog, face,\"");
  GstBuffer *frame = test_tracking_new_frame (tracking);
  const GstCudaVisionFinding findings[] = {
    { .label = "face", .box = { 20, 20, 60, 60 }, .parent_id = -1 },
    { .label = "eye", .box = { 30, 30, 9, 9 }, .parent_id = 0, .track_id = 7 },
  };
  const GstCudaVisionFinding *eye, *face;

  test_attach_findings (frame,
      &(GstCudaVisionReport){
          .width = 400, .height = 300, .findings = findings, .n_findings = 2 });
  fail_unless_equals_int (test_tracking_push (tracking, frame), 2);
  eye = TEST_TRACK (tracking, 0);
  face = TEST_TRACK (tracking, 1);
  fail_unless_equals_string (eye->detector, "upstream");
  fail_unless (eye->id == 0 && eye->parent_id == 1 && eye->track_id == 7);
  fail_unless_equals_string (face->detector, "track");
  fail_unless (face->id == 1 && face->parent_id == -1 && face->track_id == 1);
}
GST_END_TEST;

static void
check_hidden (GstBuffer *frame, gint width, CuvRect box)
{
  GstMapInfo map;
  guint n_bare = 0;

  fail_unless (gst_buffer_map (frame, &map, GST_MAP_READ));
  for (gint y = box.y; y < box.y + box.height; y++)
    for (gint x = box.x; x < box.x + box.width; x++)
      n_bare += map.data[y * width + x] == 200;
  fail_unless_equals_int (n_bare, 0);
  fail_unless_equals_int (map.data[0], 200);
  gst_buffer_unmap (frame, &map);
}

GST_START_TEST (test_redaction_hides_what_was_steadied_or_dropped)
{
  g_autoptr (GstHarness) harness = test_harness_new (
      __i__, "cudavisiontrack ! cudavisionoverlay redact=fill redact-margin=0");
  GstVideoInfo info =
      test_harness_set_video (harness, GST_VIDEO_FORMAT_GRAY8, 160, 100);
  const CuvRect weak = { 120, 40, 20, 20 };

  for (gint i = 0; i < 8; i++) {
    GstBuffer *input = gst_buffer_new_and_alloc (info.size);
    g_autoptr (GstBuffer) output = NULL;
    CuvRect shaky = { 30 + i % 2 * 8, 20, 40, 40 };

    gst_buffer_memset (input, 0, 200, info.size);
    test_attach_object (input, info.width, info.height, "face", shaky);
    test_attach_roi (input, "face", weak, 0.1);
    output = gst_harness_push_and_pull (harness, input);
    fail_unless_equals_int (gst_cuda_vision_get_n_objects (output), 1);
    check_hidden (output, info.width, shaky);
    check_hidden (output, info.width, weak);
  }
}
GST_END_TEST;

GST_START_TEST (test_tracker_does_not_vouch_for_unsearched_frames)
{
  g_autoptr (TestTracking) tracking = test_tracking_new ("");

  test_tracking_show_nothing (tracking, 1);
  fail_if (gst_cuda_vision_was_searched (tracking->last));
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, test_track_is_steadier_than_its_detections);
  tcase_add_test (tcase, test_weak_detections_continue_and_never_start);
  tcase_add_test (tcase, test_lost_time_is_in_seconds);
  tcase_add_test (tcase, test_people_who_pass_keep_their_ids);
  tcase_add_test (tcase, test_track_keeps_to_its_label);
  tcase_add_test (tcase, test_other_labels_pass_and_follow_their_parents);
  test_add_on_each_backend (
      tcase, test_redaction_hides_what_was_steadied_or_dropped);
  tcase_add_test (tcase, test_tracker_does_not_vouch_for_unsearched_frames);
}

TEST_MAIN ("cudavisiontrack", add_tests)
