/* KNN's model on both back ends. */
#include "background/knn/knn-phases.h"
#include "background/knn/knn.h"
#include "device/backend-private.h"
#include "support/clip.h"
#include "support/model.h"

GST_START_TEST (test_a_jump_equals_its_steps)
{
  static const guint64 starts[] = { 0xffffffff, 1, 12345, (guint64) -2,
    (guint64) G_MININT };
  guint64 powers[KNN_JUMP_BITS];

  knn_generator_find_powers (powers);
  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++) {
    guint64 state = starts[i];

    for (guint steps = 0; steps < 3000; steps++) {
      assert_equals_uint64 (
          knn_generator_jump (starts[i], steps, powers), state);
      state = knn_generator_step (state);
    }
  }
}
GST_END_TEST

GST_START_TEST (test_backends_agree_in_every_format)
{
  CuvModelSettings settings = test_model_defaults ();

  for (guint i = 0; i < test_n_formats; i++)
    test_model_compare_backends (
        &cuv_knn_method, &settings, test_formats[i], 33, 17, 24);
  test_model_compare_backends (
      &cuv_knn_method, &settings, GST_VIDEO_FORMAT_BGRx, 36, 17, 24);
  test_model_compare_backends (&cuv_knn_method, &settings,
      GST_VIDEO_FORMAT_NV12, TEST_AMOUNT (766, 382), TEST_AMOUNT (570, 90), 24);
  test_model_compare_backends (
      &cuv_knn_method, &settings, GST_VIDEO_FORMAT_RGB, 1, 1, 24);
  /* Several blocks share a row. */
  test_model_compare_backends (
      &cuv_knn_method, &settings, GST_VIDEO_FORMAT_NV12, 2090, 6, 24);
}
GST_END_TEST

GST_START_TEST (test_backends_agree_with_other_settings)
{
  static const struct
  {
    CuvKnnSettings knn;
    gdouble learning_rate;
    gint seed;
  } cases[] = {
    { { 1, 1, 100.5 }, -1, 1 },
    { { 3, 4, 900 }, 0.3, -1 },
    { { 90, 3, 400 }, 0.001, 77 },
    { { 2, 1, 400 }, 0.0001, 0 },
    { { 7, 2, 0 }, 1, 5 },
  };
  CuvModelSettings settings = test_model_defaults ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    settings.knn = cases[i].knn;
    settings.learning_rate = cases[i].learning_rate;
    settings.seed = cases[i].seed;
    test_model_compare_backends (
        &cuv_knn_method, &settings, GST_VIDEO_FORMAT_I420, 67, 35, 48);
  }
}
GST_END_TEST

static void
add_to_sum (GChecksum *sum, GBytes *taken)
{
  g_checksum_update (
      sum, g_bytes_get_data (taken, NULL), (gssize) g_bytes_get_size (taken));
  g_bytes_unref (taken);
}

/* Of all masks that cv2.createBackgroundSubtractorKNN() gives for these frames
 * after cv2.setRNGSeed(0). For hosts without cv2: tests/opencv compares live.
 */
static void
expect_masks_of_opencv (CuvBackend *backend)
{
  CuvModelSettings settings = test_model_defaults ();
  g_autoptr (TestClip) clip =
      test_clip_new (TEST_CLIP_VTEST, TEST_AMOUNT (300, 20));
  g_autoptr (TestPicture) picture = test_picture_new (
      backend, GST_VIDEO_FORMAT_BGR, clip->width, clip->height, 0);
  g_autoptr (TestModel) model =
      test_model_new (&cuv_knn_method, &settings, picture);
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_MD5);

  for (guint i = 0; i < clip->n_frames; i++) {
    test_clip_fill_picture (clip, i, picture);
    add_to_sum (sum, test_model_apply (model, &settings, picture));
  }
  assert_equals_string (g_checksum_get_string (sum),
      TEST_AMOUNT ("c88f5882ceb5c863cc75a95ebe7f3ab6",
          "946f774064ef8ddc116326a29317d247"));
}

GST_START_TEST (test_real_video_gives_the_masks_of_opencv)
{
  g_autoptr (CuvBackend) backend = test_backend_new (__i__);

  expect_masks_of_opencv (backend);
}
GST_END_TEST

static gboolean
is_always_crowded (const CuvBackend *backend)
{
  return TRUE;
}

GST_START_TEST (test_a_paced_sweep_gives_the_same_masks)
{
  static CuvBackendOps crowded;
  g_autoptr (CuvBackend) backend = test_backend_new (TEST_CUDA);

  crowded = *backend->ops;
  crowded.is_crowded = is_always_crowded;
  backend->ops = &crowded;
  expect_masks_of_opencv (backend);
}
GST_END_TEST

/* Bursts of a high rate end cycles before all pixels were due. The slow stretch
 * takes the clocks past the last phase. */
static gdouble
changing_rate (guint frame)
{
  if (frame < 10)
    return -1;
  if (frame >= 100 && frame < 400)
    return 0.0001;
  return frame % 7 == 6 ? 0.3 : 0.01;
}

/* The sum is of cv2 4.6's masks and background images. */
GST_START_TEST (test_cycles_that_end_early_equal_opencv)
{
  CuvModelSettings settings = test_model_defaults ();
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_VTEST, 20);
  g_autoptr (CuvBackend) backend = test_backend_new (__i__);
  g_autoptr (TestPicture) picture =
      test_picture_new (backend, GST_VIDEO_FORMAT_BGR, 70, 20, 0);
  g_autoptr (TestModel) model =
      test_model_new (&cuv_knn_method, &settings, picture);
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_MD5);

  for (guint i = 0; i < 440; i++) {
    settings.learning_rate = changing_rate (i);
    test_clip_fill_picture (clip, i % clip->n_frames, picture);
    add_to_sum (sum, test_model_apply (model, &settings, picture));
    add_to_sum (sum, test_model_render (model, &settings));
  }
  assert_equals_string (
      g_checksum_get_string (sum), "229a06320e9b345dfcb2ffe8b0a5022c");
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, test_a_jump_equals_its_steps);
  test_add_on_gpu (tcase, test_backends_agree_in_every_format);
  test_add_on_gpu (tcase, test_backends_agree_with_other_settings);
  test_add_on_each_backend (tcase, test_real_video_gives_the_masks_of_opencv);
  test_add_on_gpu (tcase, test_a_paced_sweep_gives_the_same_masks);
  test_add_on_each_backend (tcase, test_cycles_that_end_early_equal_opencv);
}

TEST_MAIN ("knn", add_tests)
