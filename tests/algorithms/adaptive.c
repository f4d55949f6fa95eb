/* The adaptive method, on scenes that each hold one difficulty. */
#include "background/adaptive/adaptive.h"
#include "frame/pixel.h"
#include "support/clip.h"
#include "support/model.h"
#include "support/stage.h"

#define WIDTH 128
#define HEIGHT 96

static const CuvRect person = { 50, 20, 24, 56 };

/* A model, and the tally of its masks against the labels. */
typedef struct
{
  CuvModelSettings settings;
  TestPicture *picture;
  TestModel *model;
  guint index;
  guint hits, false_alarms, misses, shadows;
} Trial;

static Trial *
trial_new_sized (
    TestBackend backend, GstVideoFormat format, gint width, gint height)
{
  Trial *trial = g_new0 (Trial, 1);

  trial->settings = test_model_defaults ();
  trial->picture =
      test_picture_new (test_backend_new (backend), format, width, height, 0);
  trial->model =
      test_model_new (&cuv_adaptive_method, &trial->settings, trial->picture);
  return trial;
}

static Trial *
trial_new (void)
{
  return trial_new_sized (TEST_CPU, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
}

static void
trial_free (Trial *trial)
{
  CuvBackend *backend = trial->picture->backend;

  test_model_free (trial->model);
  test_picture_free (trial->picture);
  cuv_backend_free (backend);
  g_free (trial);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Trial, trial_free)

static GBytes *
trial_apply (Trial *trial)
{
  return test_model_apply (trial->model, &trial->settings, trial->picture);
}

static void
trial_show (Trial *trial, TestStage stage, guint n_frames)
{
  gint width = trial->picture->host.width, height = trial->picture->host.height;

  for (guint i = 0; i < n_frames; i++) {
    test_stage_draw (&stage, trial->index++, trial->picture);

    g_autoptr (GBytes) bytes = trial_apply (trial);
    const guint8 *mask = g_bytes_get_data (bytes, NULL);

    for (gint at = 0; at < width * height; at++) {
      gboolean object = test_stage_is_object (&stage, at % width, at / width);

      trial->hits += mask[at] == 255 && object;
      trial->false_alarms += mask[at] == 255 && !object;
      trial->misses += mask[at] != 255 && object;
      trial->shadows += mask[at] == 127;
    }
  }
}

static void
trial_clear_tally (Trial *trial)
{
  trial->hits = trial->false_alarms = trial->misses = trial->shadows = 0;
}

/* Tallies one more frame alone. */
static void
trial_probe (Trial *trial, TestStage stage)
{
  trial_clear_tally (trial);
  trial_show (trial, stage, 1);
}

static void
assert_f_measure (const Trial *trial, gdouble least)
{
  gdouble f = 2.0 * trial->hits /
      (2 * trial->hits + trial->false_alarms + trial->misses);

  fail_unless (f >= least, "F is %.3f: %u hits, %u false alarms, %u misses", f,
      trial->hits, trial->false_alarms, trial->misses);
}

static CuvRect
walker (guint step)
{
  return (CuvRect){ (gint) (step * 3 % WIDTH) - person.width, person.y,
    person.width, person.height };
}

static TestStage
shaken (TestStage stage, guint index, gint reach)
{
  stage.camera_x = (gint) (index * 7 + reach) % (2 * reach + 1) - reach;
  stage.camera_y = (gint) (index * 4 + reach) % (2 * reach + 1) - reach;
  return stage;
}

GST_START_TEST (test_a_shaking_camera_is_not_motion)
{
  g_autoptr (Trial) trial = trial_new ();

  for (guint i = 0; i < 80; i++)
    trial_show (trial,
        shaken ((TestStage){ .object = walker (i < 40 ? 0 : i - 40) }, i, 6),
        1);
  assert_f_measure (trial, 0.93);
}
GST_END_TEST

/* Large pictures are searched in two rounds. */
GST_START_TEST (test_a_large_picture_may_shake_further)
{
  g_autoptr (Trial) trial =
      trial_new_sized (__i__, GST_VIDEO_FORMAT_GRAY8, 720, 720);

  trial_show (trial, (TestStage){ 0 }, 1);
  trial_show (trial, (TestStage){ .camera_x = 27, .camera_y = -19 }, 1);
  assert_equals_int (trial->false_alarms, 0);
}
GST_END_TEST

GST_START_TEST (test_the_only_object_on_a_plain_wall_is_not_the_camera)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .object = person, .plain_wall = TRUE };

  trial_show (trial, stage, 10);
  stage.object.x += 8;
  trial_probe (trial, stage);
  fail_unless (trial->hits >= 6 * (guint) person.height);
}
GST_END_TEST

GST_START_TEST (test_who_stands_still_stays_for_four_histories)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .object = person };

  trial->settings.history = 80;
  trial_show (trial, (TestStage){ 0 }, 20);
  trial_show (trial, stage, 310);
  trial_probe (trial, stage);
  assert_f_measure (trial, 0.97);

  trial_show (trial, stage, 40);
  trial_probe (trial, stage);
  assert_equals_int (trial->hits, 0);
}
GST_END_TEST

/* Its middle is far from the edges that show it to be an object. */
GST_START_TEST (test_a_large_object_that_appears_at_once_stays_whole)
{
  g_autoptr (Trial) trial =
      trial_new_sized (TEST_CPU, GST_VIDEO_FORMAT_BGRx, 240, 200);
  TestStage stage = { .object = { 40, 30, 160, 140 } };

  trial_show (trial, (TestStage){ 0 }, 30);
  trial_show (trial, stage, 80);
  trial_probe (trial, stage);
  assert_f_measure (trial, 0.99);
}
GST_END_TEST

GST_START_TEST (test_a_ghost_goes_within_forty_frames)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ .object = person }, 150);
  trial_probe (trial, (TestStage){ 0 });
  fail_unless (trial->false_alarms > 1000);

  trial_show (trial, (TestStage){ 0 }, 40);
  trial_probe (trial, (TestStage){ 0 });
  assert_equals_int (trial->false_alarms, 0);

  /* Nor does the model take it for background when it returns. */
  trial_probe (trial, (TestStage){ .object = person });
  assert_f_measure (trial, 0.9);
}
GST_END_TEST

GST_START_TEST (test_changing_light_is_followed_even_behind_an_object)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ 0 }, 20);
  for (gint i = 0; i < 30; i++)
    trial_show (
        trial, (TestStage){ .object = person, .extra_light = -2 * i }, 1);
  assert_f_measure (trial, 0.95);

  trial_probe (trial, (TestStage){ .extra_light = -60 });
  assert_equals_int (trial->false_alarms + trial->shadows, 0);
}
GST_END_TEST

GST_START_TEST (test_water_is_learnt_and_a_boat_is_not)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .water = { 0, 40, WIDTH, HEIGHT } };

  trial_show (trial, stage, 120);
  trial_clear_tally (trial);
  for (guint i = 0; i < 40; i++) {
    stage.object = walker (i);
    trial_show (trial, stage, 1);
  }
  assert_f_measure (trial, 0.93);
}
GST_END_TEST

GST_START_TEST (test_a_small_object_is_found)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ 0 }, 20);
  for (gint i = 0; i < 40; i++)
    trial_show (trial, (TestStage){ .object = { 3 * i, 2 * i, 7, 5 } }, 1);
  assert_f_measure (trial, 0.85);
}
GST_END_TEST

GST_START_TEST (test_shadows_follow_their_settings)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .shadow = { 30, 20, 60, 50 }, .plain_wall = TRUE };

  trial_show (trial, (TestStage){ .plain_wall = TRUE }, 20);
  trial->settings.learning_rate = 0;
  trial_probe (trial, stage);
  fail_unless (trial->shadows > 2500 && trial->false_alarms < 100);

  trial->settings.shadow_threshold = 0.8;
  trial_probe (trial, stage);
  fail_unless (trial->shadows == 0 && trial->false_alarms > 2500);

  trial->settings.shadow_threshold = 0.5;
  trial->settings.detect_shadows = FALSE;
  trial_probe (trial, stage);
  fail_unless (trial->shadows == 0 && trial->false_alarms > 2500);
}
GST_END_TEST

GST_START_TEST (test_sensitivity_decides_on_faint_changes)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .shadow = person };

  trial->settings.detect_shadows = FALSE;
  trial_show (trial, (TestStage){ 0 }, 20);
  trial->settings.adaptive.sensitivity = 2;
  trial_probe (trial, stage);
  fail_unless (trial->false_alarms > 1200);

  trial->settings.adaptive.sensitivity = 0.25;
  trial_probe (trial, stage);
  assert_equals_int (trial->false_alarms, 0);
}
GST_END_TEST

GST_START_TEST (test_rate_zero_freezes_and_rate_one_forgets)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .object = person };

  trial->settings.history = 5;
  trial_show (trial, (TestStage){ 0 }, 10);
  trial->settings.learning_rate = 0;

  g_autoptr (GBytes) before =
      test_model_render (trial->model, &trial->settings);

  trial_show (trial, stage, 60);
  trial_probe (trial, stage);
  assert_f_measure (trial, 0.97);

  g_autoptr (GBytes) after = test_model_render (trial->model, &trial->settings);

  fail_unless (g_bytes_equal (before, after));

  trial->settings.learning_rate = 1;
  trial_show (trial, stage, 6);
  trial_probe (trial, stage);
  assert_equals_int (trial->hits, 0);
}
GST_END_TEST

GST_START_TEST (test_the_background_image_is_within_a_level)
{
  g_autoptr (Trial) trial = trial_new ();

  test_picture_fill_noise (trial->picture, 1);
  g_bytes_unref (trial_apply (trial));

  g_autoptr (GBytes) image = test_model_render (trial->model, &trial->settings);
  const guint32 *pixels = g_bytes_get_data (image, NULL);

  for (gint at = 0; at < WIDTH * HEIGHT; at++) {
    guint32 shown =
        cuv_frame_read_pixel (&trial->picture->host, at % WIDTH, at / WIDTH);

    for (gint c = 0; c < 3; c++)
      if (ABS (cuv_pixel_channel (pixels[at], c) -
              cuv_pixel_channel (shown, c)) > 1)
        ck_abort_msg ("%06x became %06x", shown, pixels[at]);
  }
}
GST_END_TEST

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
  static const gint sizes[][3] = { { 1, 1, 12 }, { 2, 67, 12 }, { 67, 3, 12 },
    { 60, 33, 24 }, { 8192, 2, 4 }, { 2, 8192, 4 }, { 766, 570, 8 } };
  CuvModelSettings settings = test_model_defaults ();

  for (guint i = 0; i < test_n_formats; i++)
    test_model_compare_backends (
        &cuv_adaptive_method, &settings, test_formats[i], 33, 17, 8);
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    test_model_compare_backends (&cuv_adaptive_method, &settings,
        GST_VIDEO_FORMAT_NV12, sizes[i][0], sizes[i][1], sizes[i][2]);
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
    TestStage stage =
        shaken ((TestStage){ .object = i < 2 ? person : walker (MIN (i, 12)),
                    .shadow = { 90, (gint) i, 20, 20 },
                    .water = { 0, height - 15, width, height },
                    .extra_light = 3 * ABS ((gint) i - 20) - 30 },
            i, reach);

    cpu->settings.seed = -7;
    cpu->settings.history = i < 50 ? 500 : 8;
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
  compare_backends_on_stage (WIDTH + 3, HEIGHT + 1, 5, 64);
  compare_backends_on_stage (731, 722, 25, 4);
}
GST_END_TEST

GST_START_TEST (test_backends_agree_on_real_video)
{
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_VTEST, 40);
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
  tcase_add_test (tcase, test_a_shaking_camera_is_not_motion);
  test_add_on_each_backend (tcase, test_a_large_picture_may_shake_further);
  tcase_add_test (
      tcase, test_the_only_object_on_a_plain_wall_is_not_the_camera);
  tcase_add_test (tcase, test_who_stands_still_stays_for_four_histories);
  tcase_add_test (tcase, test_a_large_object_that_appears_at_once_stays_whole);
  tcase_add_test (tcase, test_a_ghost_goes_within_forty_frames);
  tcase_add_test (tcase, test_changing_light_is_followed_even_behind_an_object);
  tcase_add_test (tcase, test_water_is_learnt_and_a_boat_is_not);
  tcase_add_test (tcase, test_a_small_object_is_found);
  tcase_add_test (tcase, test_shadows_follow_their_settings);
  tcase_add_test (tcase, test_sensitivity_decides_on_faint_changes);
  tcase_add_test (tcase, test_rate_zero_freezes_and_rate_one_forgets);
  tcase_add_test (tcase, test_the_background_image_is_within_a_level);
  test_add_on_gpu (tcase, test_backends_agree_in_every_format_and_size);
  test_add_on_gpu (tcase, test_backends_agree_on_an_eventful_scene);
  test_add_on_gpu (tcase, test_backends_agree_on_real_video);
}

TEST_MAIN ("adaptive", add_tests)
