/* The adaptive method gives the same bytes on both back ends. */
#include "background/adaptive/adaptive.h"
#include "support/clip.h"
#include "support/trial.h"

/* Both trials hold the same picture. */
static void
assert_same_step (Trial *a, Trial *b, guint index)
{
  g_autoptr (GBytes) mask_a = trial_apply (a);
  g_autoptr (GBytes) mask_b = trial_apply (b);
  g_autoptr (GBytes) image_a = test_model_render (a->model, &a->settings);
  g_autoptr (GBytes) image_b = test_model_render (b->model, &b->settings);

  fail_unless (g_bytes_equal (mask_a, mask_b), "mask %u differs", index);
  fail_unless (g_bytes_equal (image_a, image_b), "image %u differs", index);
}

GST_START_TEST (test_backends_agree_in_every_format_and_size)
{
  /* Width, height, and the frames on a real and on the emulated GPU. */
  static const gint sizes[][4] = { { 1, 1, 12, 4 }, { 2, 67, 12, 4 },
    { 67, 3, 12, 4 }, { 60, 33, 24, 8 }, { 8192, 2, 4, 3 }, { 2, 8192, 4, 3 },
    { 766, 570, 8, 0 } };
  CuvModelSettings settings = test_model_defaults ();

  for (guint i = 0; i < test_n_formats; i++)
    test_model_compare_backends (&cuv_adaptive_method, &settings,
        test_formats[i], 33, 17, TEST_AMOUNT (8, 1));
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    test_model_compare_backends (&cuv_adaptive_method, &settings,
        GST_VIDEO_FORMAT_NV12, sizes[i][0], sizes[i][1],
        TEST_AMOUNT (sizes[i][2], sizes[i][3]));
}
GST_END_TEST

/* Shake, light, water, a shadow and a ghost, while the settings change. */
static void
compare_backends_on_stage (gint width, gint height, gint reach, guint n_frames)
{
  g_autoptr (Trial) cpu =
      trial_new_sized (TEST_CPU, GST_VIDEO_FORMAT_BGRx, width, height);
  g_autoptr (Trial) cuda =
      trial_new_sized (TEST_CUDA, GST_VIDEO_FORMAT_BGRx, width, height);

  for (guint i = 0; i < n_frames; i++) {
    TestStage stage = trial_shaken (
        (TestStage){ .object = i < 2 ? person : trial_walker (MIN (i, 12)),
            .shadow = { 90, (gint) i, 20, 20 },
            .water = { 0, height - 15, width, height },
            .extra_light = 3 * ABS ((gint) i - 20) - 30 },
        i, reach);

    cpu->settings.seed = -7;
    cpu->settings.history = i < n_frames * 3 / 4 ? 500 : 8;
    cpu->settings.learning_rate = i % 16 == 9 ? 0 : -1;
    cpu->settings.adaptive.sensitivity = 0.7 + 0.3 * (i % 4);
    cuda->settings = cpu->settings;
    test_stage_draw (&stage, i, cpu->picture);
    test_stage_draw (&stage, i, cuda->picture);
    assert_same_step (cpu, cuda, i);
  }
}

GST_START_TEST (test_backends_agree_on_an_eventful_scene)
{
  compare_backends_on_stage (WIDTH + 3, TEST_AMOUNT (HEIGHT + 1, 45),
      TEST_AMOUNT (5, 2), TEST_AMOUNT (64, 32));
  compare_backends_on_stage (731, 722, 25, TEST_AMOUNT (4, 2));
}
GST_END_TEST

/* What the fit shows, and the moving of the scene. */
/* Long enough for the water to count as restless. */
GST_START_TEST (test_backends_agree_on_an_object_beside_water)
{
  g_autoptr (Trial) cpu =
      trial_new_sized (TEST_CPU, GST_VIDEO_FORMAT_BGRx, 70, 33);
  g_autoptr (Trial) cuda =
      trial_new_sized (TEST_CUDA, GST_VIDEO_FORMAT_BGRx, 70, 33);
  TestStage stage = { .water = { 0, 14, WIDTH, HEIGHT } };

  for (gint i = 0; i < 170; i++) {
    if (i >= 150)
      stage.object = (CuvRect){ 3 * (i - 150), 8, 6, 6 };
    test_stage_draw (&stage, i, cpu->picture);
    test_stage_draw (&stage, i, cuda->picture);
    assert_same_step (cpu, cuda, i);
  }
}
GST_END_TEST

GST_START_TEST (test_backends_agree_as_the_camera_pans_and_zooms)
{
  g_autoptr (Trial) cpu =
      trial_new_sized (TEST_CPU, GST_VIDEO_FORMAT_BGRx, 70, 45);
  g_autoptr (Trial) cuda =
      trial_new_sized (TEST_CUDA, GST_VIDEO_FORMAT_BGRx, 70, 45);

  for (gint i = 0; i < TEST_AMOUNT (60, 20); i++) {
    TestStage stage = { .camera_x = MIN (i, 8),
      .zoom = 20 * MAX (i - 8, 0),
      .hard_shadow = { 4 * i - 20, 0, 20, 30 },
      /* In the first block alone, so that no neighbour makes up for it. */
      .object = { 75 - 3 * i, 1, 8, 6 },
      .extra_noise = 10 };

    test_stage_draw (&stage, i, cpu->picture);
    test_stage_draw (&stage, i, cuda->picture);
    assert_same_step (cpu, cuda, i);
  }
}
GST_END_TEST

GST_START_TEST (test_backends_agree_on_real_video)
{
  g_autoptr (TestClip) clip =
      test_clip_new (TEST_CLIP_VTEST, TEST_AMOUNT (40, 2));
  g_autoptr (Trial) cpu = trial_new_sized (
      TEST_CPU, GST_VIDEO_FORMAT_BGR, clip->width, clip->height);
  g_autoptr (Trial) cuda = trial_new_sized (
      TEST_CUDA, GST_VIDEO_FORMAT_BGR, clip->width, clip->height);

  for (guint i = 0; i < clip->n_frames; i++) {
    test_clip_fill_picture (clip, i, cpu->picture);
    test_clip_fill_picture (clip, i, cuda->picture);
    assert_same_step (cpu, cuda, i);
  }
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_gpu (tcase, test_backends_agree_in_every_format_and_size);
  test_add_on_gpu (tcase, test_backends_agree_on_an_eventful_scene);
  test_add_on_gpu (tcase, test_backends_agree_on_an_object_beside_water);
  test_add_on_gpu (tcase, test_backends_agree_as_the_camera_pans_and_zooms);
  test_add_on_gpu (tcase, test_backends_agree_on_real_video);
}

TEST_MAIN ("adaptive-equality", add_tests)
