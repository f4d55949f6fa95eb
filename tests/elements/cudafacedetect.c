/* What cudafacedetect reports, and how it takes its model. */
#include <glib/gstdio.h>

#include "meta/reader.h"
#include "support/network-samples.h"
#include "support/spots.h"
#include "support/subject.h"

#define LEFT TEST_LEFT_SPOT
#define MIDDLE TEST_MIDDLE_SPOT
#define RIGHT TEST_RIGHT_SPOT
#define ALL (LEFT | MIDDLE | RIGHT)

/* @rest follows the detector: its properties, and other elements. */
static GstHarness *
start (TestBackend backend, const gchar *rest)
{
  g_autofree gchar *chain = g_strjoin (" ", test_face_detector (), rest, NULL);

  return test_spots_harness (backend, chain);
}

static GstBuffer *
run (GstHarness *harness, guint spots, guint index)
{
  return gst_harness_push_and_pull (harness, test_spots_buffer (spots, index));
}

static GArray *
read_faces (GstBuffer *buffer)
{
  return gst_cuda_vision_read_findings (
      buffer, TEST_SPOTS_WIDTH, TEST_SPOTS_HEIGHT);
}

GST_START_TEST (faces_have_confidence_and_landmarks)
{
  g_autoptr (GstHarness) harness = start (__i__, "name=finder");
  g_autoptr (GstBuffer) result = run (harness, LEFT | RIGHT, 0);
  g_autoptr (GstMessage) message =
      test_harness_pop (harness, GST_MESSAGE_ELEMENT);
  g_autoptr (GstBuffer) empty = run (harness, 0, 1);
  gdouble confidence, x, y;

  fail_unless_equals_int (test_spots_found (result), LEFT | RIGHT);
  fail_unless_equals_int (gst_cuda_vision_get_n_objects (result), 2);
  for (guint id = 0; id < 2; id++) {
    GstCudaVisionObject face = test_get_object (result, id);
    guint n = 0;

    fail_unless (face.width == TEST_FACE_SIDE && face.height == TEST_FACE_SIDE);
    fail_unless (face.parent_id == -1 && face.track_id > 0);
    fail_unless_equals_string (
        gst_cuda_vision_get_object_detector (result, id), "finder");
    fail_unless (
        gst_cuda_vision_get_object_confidence (result, id, &confidence));
    fail_unless (confidence > 0.9 && confidence <= 1);
    for (; gst_cuda_vision_get_object_landmark (result, id, n, &x, &y); n++)
      fail_unless (x > face.x && x < face.x + face.width && y > face.y &&
          y < face.y + face.height);
    fail_unless_equals_int (n, 5);
  }

  fail_unless (gst_message_has_name (message, "facedetect"));
  fail_unless_equals_int (gst_value_list_get_size (gst_structure_get_value (
                              gst_message_get_structure (message), "faces")),
      2);
  fail_unless (gst_cuda_vision_was_searched (empty));
  fail_unless_equals_int (gst_cuda_vision_get_n_objects (empty), 0);
}
GST_END_TEST

GST_START_TEST (boxes_are_clipped_to_the_frame)
{
  g_autoptr (GstHarness) harness = start (__i__, "");
  GstBuffer *input = test_spots_buffer (0, 0);
  g_autoptr (GstBuffer) result = NULL;
  GstCudaVisionObject first, last;

  for (gint y = 0; y < TEST_SPOT_SIDE; y++) {
    gst_buffer_memset (input, y * TEST_SPOTS_WIDTH, 220, TEST_SPOT_SIDE);
    gst_buffer_memset (input,
        (TEST_SPOTS_HEIGHT - y) * TEST_SPOTS_WIDTH - TEST_SPOT_SIDE, 220,
        TEST_SPOT_SIDE);
  }
  result = gst_harness_push_and_pull (harness, input);
  fail_unless_equals_int (gst_cuda_vision_get_n_objects (result), 2);
  first = test_get_object (result, 0);
  last = test_get_object (result, 1);
  fail_unless (first.x == 0 && first.y == 0 && first.width < TEST_FACE_SIDE);
  fail_unless_equals_int (last.x + last.width, TEST_SPOTS_WIDTH);
  fail_unless_equals_int (last.y + last.height, TEST_SPOTS_HEIGHT);
}
GST_END_TEST

GST_START_TEST (thresholds_change_while_playing)
{
  g_autoptr (GstHarness) harness = start (__i__, "");
  GstElement *element = test_harness_find (harness, "cudafacedetect");

  fail_unless_equals_int (test_spots_count (harness, ALL, 0), 3);
  g_object_set (element, "overlap-threshold", 1.0, NULL);
  fail_unless (test_spots_count (harness, ALL, 1) > 3);
  g_object_set (element, "min-confidence", 1.0, NULL);
  fail_unless_equals_int (test_spots_count (harness, ALL, 2), 0);
}
GST_END_TEST

GST_START_TEST (a_held_face_is_only_a_box)
{
  g_autoptr (GstHarness) harness = start (__i__, "hold-time=0.05");
  g_autoptr (GstBuffer) seen = run (harness, MIDDLE, 0);
  g_autoptr (GstBuffer) held = run (harness, 0, 1);
  g_autoptr (GArray) before = read_faces (seen), after = read_faces (held);
  const GstCudaVisionFinding *fresh = (gconstpointer) before->data;
  const GstCudaVisionFinding *lost = (gconstpointer) after->data;

  fail_unless (before->len == 1 && after->len == 1);
  fail_unless (memcmp (&fresh->box, &lost->box, sizeof lost->box) == 0);
  fail_unless_equals_int (lost->track_id, fresh->track_id);
  fail_unless (!lost->has_confidence && lost->n_landmarks == 0);
  fail_unless_equals_int (test_spots_count (harness, 0, 2), 0);
}
GST_END_TEST

GST_START_TEST (max_objects_keeps_the_surest_and_says_so)
{
  g_autoptr (GstHarness) harness = start (__i__, "max-objects=1");
  GstBuffer *input = test_spots_buffer (ALL, 0);
  g_autoptr (GstBuffer) result = NULL;
  CuvRect spot = test_spot_box (1);

  for (gint y = spot.y; y < spot.y + spot.height; y++)
    gst_buffer_memset (input, y * TEST_SPOTS_WIDTH + spot.x, 235, spot.width);
  result = gst_harness_push_and_pull (harness, input);
  fail_unless_equals_int (test_spots_found (result), MIDDLE);
  fail_unless (gst_cuda_vision_is_cut_short (result, "face"));
  test_harness_expect (harness, GST_MESSAGE_WARNING, "max-objects");
}
GST_END_TEST

GST_START_TEST (landmarks_are_in_the_stored_picture)
{
  g_autoptr (GstHarness) harness = start (__i__, "video-direction=180");
  g_autoptr (GstBuffer) result = run (harness, RIGHT, 0);
  g_autoptr (GArray) faces = read_faces (result);
  const GstCudaVisionFinding *face = (gconstpointer) faces->data;

  fail_unless_equals_int (test_spots_found (result), RIGHT);
  fail_unless (ABS (face->landmarks[2].x - face->box.x - 16) < 4);
  fail_unless (ABS (face->landmarks[2].y - face->box.y - 16) < 4);
  /* Upright, the first eye is the left one, and above the mouth. */
  fail_unless (face->landmarks[0].x > face->landmarks[1].x);
  fail_unless (face->landmarks[0].y > face->landmarks[3].y);
}
GST_END_TEST

GST_START_TEST (a_cascade_looks_inside_the_faces)
{
  g_autoptr (GstHarness) harness =
      start (__i__, "label=head ! DETECT search=objects search-label=head");
  g_autoptr (GstBuffer) result = run (harness, MIDDLE, 0);

  fail_unless_equals_int (test_spots_found (result), MIDDLE);
  fail_unless_equals_int (test_get_object (result, 1).parent_id, 0);
}
GST_END_TEST

static gchar *
write_model (gint box_side)
{
  g_autoptr (GBytes) model = test_network_spots (box_side);
  gchar *path;

  fail_unless (g_close (g_file_open_tmp (NULL, &path, NULL), NULL));
  fail_unless (g_file_set_contents (path, g_bytes_get_data (model, NULL),
      (gssize) g_bytes_get_size (model), NULL));
  return path;
}

static guint
find_width (GstHarness *harness, guint index)
{
  g_autoptr (GstBuffer) result = run (harness, MIDDLE, index);

  return test_get_object (result, 0).width;
}

GST_START_TEST (model_swaps_while_playing)
{
  g_autoptr (GstHarness) harness = start (__i__, "");
  GstElement *element = test_harness_find (harness, "cudafacedetect");
  g_autofree gchar *path = write_model (48), *in_use = NULL;

  fail_unless_equals_int (find_width (harness, 0), TEST_FACE_SIDE);
  g_object_set (element, "model", path, NULL);
  g_remove (path);
  fail_unless_equals_int (find_width (harness, 1), 48);

  g_object_set (element, "model", test_cascade_file ("<html>"), NULL);
  test_harness_expect (harness, GST_MESSAGE_WARNING, "web page");
  g_object_set (element, "model", NULL, NULL);
  test_harness_expect (harness, GST_MESSAGE_WARNING, "previous model");
  fail_unless_equals_int (find_width (harness, 2), 48);
  g_object_get (element, "model", &in_use, NULL);
  fail_unless_equals_string (in_use, path);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, faces_have_confidence_and_landmarks);
  test_add_on_each_backend (tcase, boxes_are_clipped_to_the_frame);
  test_add_on_each_backend (tcase, thresholds_change_while_playing);
  test_add_on_each_backend (tcase, a_held_face_is_only_a_box);
  test_add_on_each_backend (tcase, max_objects_keeps_the_surest_and_says_so);
  test_add_on_each_backend (tcase, landmarks_are_in_the_stored_picture);
  test_add_on_each_backend (tcase, a_cascade_looks_inside_the_faces);
  test_add_on_each_backend (tcase, model_swaps_while_playing);
}

TEST_MAIN ("cudafacedetect", add_tests)
