/* The detector's options, each against what a plain scan gives. */
#include "support/detect.h"

#define WIDTH 233
#define HEIGHT 101

static const CuvDetectorSettings fair = { .scale_factor = 1.3 };
static const CuvDetectorSettings integer = { .scale_factor = 1.3,
  .scaling = CUV_SCALING_INTEGER };

static CuvCascade *
new_busy_cascade (void)
{
  return test_cascade_random ((TestCascadeShape){ CUV_CASCADE_HAAR, 12, 10,
                                  .n_stages = 3, .n_trees = 3 },
      7);
}

static GArray *
new_detections (void)
{
  return g_array_new (FALSE, FALSE, sizeof (CuvDetection));
}

static const CuvDetection *
nth (const GArray *detections, guint index)
{
  return &g_array_index (detections, CuvDetection, index);
}

/* In ordinary memory: a few specks of foreground on a shadow. */
static CuvMask
new_mask (gint width, gint height, guint specks)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (width);
  CuvMask mask = { NULL, width, height, width + 3 };

  mask.data = g_malloc (mask.stride * height);
  for (gint i = 0; i < mask.stride * height; i++)
    mask.data[i] = i % mask.stride >= width ? 255 : i % 3 * 127;
  for (guint i = 0; i < specks; i++) {
    gint y = g_rand_int_range (rand, 0, height);

    mask.data[y * mask.stride + g_rand_int_range (rand, 0, width)] = 255;
  }
  return mask;
}

static gboolean
holds_foreground (CuvRect box, const CuvMask *mask)
{
  for (gint y = box.y * mask->height / HEIGHT;
       y * HEIGHT < (box.y + box.height) * mask->height; y++) {
    for (gint x = box.x * mask->width / WIDTH;
         x * WIDTH < (box.x + box.width) * mask->width; x++) {
      if (mask->data[y * mask->stride + x] == 255)
        return TRUE;
    }
  }
  return FALSE;
}

/* Returns the number of hits. */
static guint
check_motion (TestDetector *test, CuvDetectorSettings settings,
    const GArray *all, CuvMask host)
{
  gsize size = host.stride * host.height;
  g_autoptr (GArray) expected = new_detections ();
  CuvMask mask = host;

  mask.data = cuv_backend_alloc (test->backend, size, "a mask", NULL);
  cuv_backend_copy (test->backend, mask.data, host.data, size);

  g_autoptr (GArray) found =
      test_detect (test, settings, &(CuvSearch){ .mask = &mask });

  for (guint i = 0; i < all->len; i++) {
    if (holds_foreground (nth (all, i)->box, &host))
      g_array_append_vals (expected, nth (all, i), 1);
  }
  test_detections_expect (found, expected, "motion");
  cuv_backend_release (test->backend, mask.data);
  g_free (host.data);
  return found->len;
}

GST_START_TEST (test_motion_keeps_the_hits_that_hold_foreground)
{
  static const gint sizes[][2] = { { WIDTH, HEIGHT }, { 117, 51 }, { 30, 13 },
    { 500, 333 } };
  g_autoptr (CuvCascade) cascade = new_busy_cascade ();
  g_autoptr (TestDetector) test = test_detector_new (__i__, cascade);

  test_detector_set_noise (test, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT, 1);
  for (gint scan = 0; scan < 2; scan++) {
    CuvDetectorSettings settings = scan ? integer : fair;
    g_autoptr (GArray) all = test_detect (test, settings, NULL);

    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
      guint hits = check_motion (
          test, settings, all, new_mask (sizes[i][0], sizes[i][1], 6));

      fail_unless (hits > 20 && hits < all->len / 2);
    }
    fail_unless_equals_int (
        check_motion (test, settings, all, new_mask (WIDTH, HEIGHT, 0)), 0);
    fail_unless_equals_int (
        check_motion (test, settings, all, new_mask (1, 1, 1)), all->len);
  }
}
GST_END_TEST

/* Adds what is found in a picture that is only @box of the test's. */
static void
detect_in_crop (TestDetector *test, CuvDetectorSettings settings, CuvRect box,
    gint parent, GArray *detections)
{
  CuvFrame whole = test->picture->frame;
  const CuvComponent *gray = &whole.component[0];

  test->picture->frame =
      cuv_frame_wrap_gray (gray->data + box.y * gray->stride + box.x,
          gray->stride, box.width, box.height);

  g_autoptr (GArray) found = test_detect (test, settings, NULL);

  test->picture->frame = whole;
  for (guint i = 0; i < found->len; i++) {
    CuvDetection moved = *nth (found, i);

    moved.box.x += box.x;
    moved.box.y += box.y;
    moved.parent = parent;
    g_array_append_val (detections, moved);
  }
}

GST_START_TEST (test_parents_are_scanned_as_pictures)
{
  static const CuvRect parents[] = { { 7, 9, 90, 61 }, { 50, 20, 11, 40 },
    { 41, 30, 77, 45 }, { -9, 70, 60, G_MAXINT }, { 900, 0, 50, 50 } };
  static const CuvRect inside[] = { { 7, 9, 90, 61 }, { 50, 20, 11, 40 },
    { 41, 30, 77, 45 }, { 0, 70, 51, HEIGHT - 70 } };
  const CuvDetectorSettings settings[] = { fair, integer,
    { 1.3, .min_neighbors = 1 }, { 1.3, .find_largest = TRUE } };
  g_autoptr (CuvCascade) cascade = new_busy_cascade ();
  g_autoptr (TestDetector) test = test_detector_new (__i__, cascade);
  CuvSearch search = { NULL, TRUE, parents, G_N_ELEMENTS (parents) };

  test_detector_set_noise (test, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT, 2);
  for (guint s = 0; s < G_N_ELEMENTS (settings); s++) {
    g_autoptr (GArray) found = test_detect (test, settings[s], &search);
    g_autoptr (GArray) expected = new_detections ();

    for (guint i = 0; i < G_N_ELEMENTS (inside); i++)
      detect_in_crop (test, settings[s], inside[i], i, expected);
    test_detections_sort (expected);
    fail_unless (expected->len >= 3);
    test_detections_expect (found, expected, "parents");
  }
  search.n_parents = 0;

  g_autoptr (GArray) none = test_detect (test, fair, &search);

  fail_unless_equals_int (none->len, 0);
}
GST_END_TEST

/* More levels than one launch takes. */
GST_START_TEST (test_thousands_of_parents)
{
  enum
  {
    N_PARENTS = 2500
  };
  g_autoptr (CuvCascade) cascade = test_cascade_pass_all (8, 8);
  g_autoptr (TestDetector) test = test_detector_new (__i__, cascade);
  g_autofree CuvRect *parents = g_new (CuvRect, N_PARENTS);

  test_detector_set_noise (test, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT, 3);
  for (gint i = 0; i < N_PARENTS; i++)
    parents[i] = (CuvRect){ i % 100, i / 100, 8, 8 };

  g_autoptr (GArray) found =
      test_detect (test, fair, &(CuvSearch){ NULL, TRUE, parents, N_PARENTS });

  fail_unless_equals_int (found->len, N_PARENTS);
  for (gint i = 0; i < N_PARENTS; i++) {
    fail_unless_equals_int (nth (found, i)->parent, i);
    fail_unless (!memcmp (&nth (found, i)->box, &parents[i], sizeof (CuvRect)));
  }
}
GST_END_TEST

GST_START_TEST (test_pixel_step_and_skipping)
{
  g_autoptr (CuvCascade) cascade = new_busy_cascade ();
  g_autoptr (TestDetector) test = test_detector_new (__i__, cascade);
  g_autoptr (GArray) even = new_detections ();
  CuvDetectorSettings settings = { 2, .max_width = 12 };
  guint shared = 0;

  test_detector_set_noise (test, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT, 4);

  g_autoptr (GArray) skipping = test_detect (test, settings, NULL);
  settings.pixel_step = 1;
  g_autoptr (GArray) step_1 = test_detect (test, settings, NULL);
  settings.pixel_step = 2;
  g_autoptr (GArray) step_2 = test_detect (test, settings, NULL);

  for (guint i = 0; i < step_1->len; i++) {
    if (nth (step_1, i)->box.x % 2 == 0 && nth (step_1, i)->box.y % 2 == 0)
      g_array_append_vals (even, nth (step_1, i), 1);
  }
  test_detections_expect (step_2, even, "step 2");

  for (guint i = 0; i < step_2->len && shared < skipping->len; i++)
    shared += !memcmp (
        nth (step_2, i), nth (skipping, shared), sizeof (CuvDetection));
  fail_unless (shared == skipping->len && shared > 0 && shared < step_2->len);
}
GST_END_TEST

/* Raising the smallest size leaves out the smallest levels, and nothing else.
 */
GST_START_TEST (test_find_largest_stops_at_the_first_object)
{
  g_autoptr (CuvCascade) cascade = new_busy_cascade ();
  g_autoptr (TestDetector) test = test_detector_new (__i__, cascade);

  test_detector_set_noise (test, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT, 5);
  for (guint neighbors = 0; neighbors <= 6; neighbors += 3) {
    CuvDetectorSettings settings = integer;
    g_autoptr (GArray) expected = new_detections ();

    settings.min_neighbors = neighbors;
    for (settings.min_height = HEIGHT / 10 * 10;
         expected->len == 0 && settings.min_height > 0;
         settings.min_height -= 10) {
      g_autoptr (GArray) found = test_detect (test, settings, NULL);
      guint widest = 0;

      for (guint i = 0; i < found->len; i++)
        widest = nth (found, i)->box.width > nth (found, widest)->box.width
            ? i
            : widest;
      if (found->len > 0)
        g_array_append_vals (expected, nth (found, widest), 1);
    }
    settings.min_height = 0;
    settings.find_largest = TRUE;

    g_autoptr (GArray) largest = test_detect (test, settings, NULL);

    fail_unless_equals_int (expected->len, 1);
    test_detections_expect (largest, expected, "largest");
  }
}
GST_END_TEST

/* More than the GPU's queue of survivors holds. */
GST_START_TEST (test_every_window_is_a_hit)
{
  g_autoptr (CuvCascade) cascade = test_cascade_pass_all (10, 10);
  g_autoptr (TestDetector) test = test_detector_new (__i__, cascade);
  CuvDetectorSettings settings = { 2, .max_width = 10, .pixel_step = 1 };

  test_detector_set_noise (test, GST_VIDEO_FORMAT_GRAY8, 609, 459, 6);
  settings.min_neighbors = 1;

  g_autoptr (GArray) found = test_detect (test, settings, NULL);

  fail_unless_equals_int (found->len, 1);
  fail_unless_equals_int (nth (found, 0)->neighbors, 600 * 450);
  fail_unless_equals_int (nth (found, 0)->box.width, 10);
}
GST_END_TEST

GST_START_TEST (test_too_many_hits_are_reported)
{
  g_autoptr (CuvCascade) cascade = test_cascade_pass_all (10, 10);
  g_autoptr (TestDetector) test = test_detector_new (TEST_CPU, cascade);
  CuvDetectorSettings settings = { 2, .min_neighbors = 1, .max_width = 10,
    .pixel_step = 1 };
  TestPicture *picture = test_detector_set_noise (
      test, GST_VIDEO_FORMAT_GRAY8, CUV_MAX_FRAME_SIDE, 2070, 7);
  const CuvDetections *found =
      cuv_detector_run (test->detector, &settings, &picture->frame, NULL, NULL);

  fail_unless (found->truncated);
  fail_unless_equals_int (found->n_items, 1);
  fail_unless_equals_int (found->items[0].neighbors, CUV_MAX_HITS);
}
GST_END_TEST

GST_START_TEST (test_extreme_scale_factors)
{
  static const gdouble refused[] = { 1, 0.5, 1.0001, 1 + 1e-12 };
  g_autoptr (CuvCascade) cascade = test_cascade_pass_all (10, 10);
  g_autoptr (TestDetector) test = test_detector_new (__i__, cascade);
  TestPicture *picture =
      test_detector_set_noise (test, GST_VIDEO_FORMAT_GRAY8, 20, 20, 8);

  for (guint i = 0; i < G_N_ELEMENTS (refused); i++) {
    g_autoptr (GError) error = NULL;

    fail_if (cuv_detector_run (test->detector,
        &(CuvDetectorSettings){ .scale_factor = refused[i] }, &picture->frame,
        NULL, &error));
    fail_unless (g_error_matches (error, CUV_ERROR, CUV_ERROR_SETTINGS));
    fail_unless (strstr (error->message, "scale factor") != NULL);
  }

  g_autoptr (GArray) one_level = test_detect (
      test, (CuvDetectorSettings){ .scale_factor = G_MAXDOUBLE }, NULL);
  g_autoptr (GArray) many_levels = test_detect (
      test, (CuvDetectorSettings){ 1.002, .min_neighbors = 1 }, NULL);

  fail_unless_equals_int (one_level->len, 6 * 5);
  fail_unless_equals_int (many_levels->len, 1);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (
      tcase, test_motion_keeps_the_hits_that_hold_foreground);
  test_add_on_each_backend (tcase, test_parents_are_scanned_as_pictures);
  test_add_on_each_backend (tcase, test_thousands_of_parents);
  test_add_on_each_backend (tcase, test_pixel_step_and_skipping);
  test_add_on_each_backend (tcase, test_find_largest_stops_at_the_first_object);
  test_add_on_each_backend (tcase, test_every_window_is_a_hit);
  test_add_on_each_backend (tcase, test_extreme_scale_factors);
  tcase_add_test (tcase, test_too_many_hits_are_reported);
}

TEST_MAIN ("cascade-scan", add_tests)
