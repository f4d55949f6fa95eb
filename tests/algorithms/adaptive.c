/* The adaptive method, on scenes that each hold one difficulty. */
#include "background/adaptive/adaptive.h"
#include "frame/pixel.h"
#include "support/trial.h"

GST_START_TEST (test_a_shaking_camera_is_not_motion)
{
  g_autoptr (Trial) trial = trial_new ();

  for (guint i = 0; i < 80; i++)
    trial_show (trial,
        trial_shaken (
            (TestStage){ .object = trial_walker (i < 40 ? 0 : i - 40) }, i, 6),
        1);
  trial_assert_f_measure (trial, 0.93);
}
GST_END_TEST

/* By more than the picture's width, so that nothing of the first view stays. */
GST_START_TEST (test_a_pan_is_followed)
{
  static const gint speeds[][2] = { { 4, 0 }, { -7, 3 }, { 1, -1 } }; /* 4ths */
  g_autoptr (Trial) trial = trial_new ();

  for (gint i = 0; i < 150; i++) {
    TestStage stage = { .camera_x = speeds[__i__][0] * i / 4,
      .camera_y = speeds[__i__][1] * i / 4 };

    if (i >= 130)
      stage.object = (CuvRect){ stage.camera_x + 3 * (i - 120),
        stage.camera_y + person.y, person.width, person.height };
    trial_show (trial, stage, 1);
  }
  trial_assert_f_measure (trial, 0.93);
}
GST_END_TEST

/* It gathers speed, up to three quarters of the search's reach in a frame. */
GST_START_TEST (test_a_quick_pan_is_followed)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { 0 };

  trial_show (trial, stage, 10);
  for (gint i = 0; i < 30; i++) {
    stage.camera_x += MIN (i, 6);
    trial_show (trial, stage, 1);
  }
  assert_equals_int (trial->false_alarms, 0);
}
GST_END_TEST

GST_START_TEST (test_a_zoom_is_followed)
{
  g_autoptr (Trial) trial = trial_new ();

  for (gint i = 0; i < 80; i++)
    trial_show (trial,
        (TestStage){ .zoom = __i__ ? 4 * i : -3 * i,
            .object = trial_walker (i < 55 ? 0 : i - 55) },
        1);
  trial_assert_f_measure (trial, 0.9);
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
  trial_assert_f_measure (trial, 0.97);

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
  trial_assert_f_measure (trial, 0.99);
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
  trial_assert_f_measure (trial, 0.9);
}
GST_END_TEST

GST_START_TEST (test_changing_light_is_followed_even_behind_an_object)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ 0 }, 20);
  for (gint i = 0; i < 30; i++)
    trial_show (
        trial, (TestStage){ .object = person, .extra_light = -2 * i }, 1);
  trial_assert_f_measure (trial, 0.95);

  trial_probe (trial, (TestStage){ .extra_light = -60 });
  assert_equals_int (trial->false_alarms + trial->shadows, 0);
}
GST_END_TEST

GST_START_TEST (test_an_object_that_creeps_is_not_learnt_with_changing_light)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ 0 }, 20);
  for (gint i = 0; i < 80; i++) {
    /* It comes in a column at a time, each too thin to be foreground. */
    TestStage stage = { .object = { i / 4 - 30, 20, 30, 40 },
      .extra_light = 2 * ABS (i % 40 - 20) - 40 };

    if (i == 60)
      trial_clear_tally (trial);
    trial_show (trial, stage, 1);
  }
  trial_assert_f_measure (trial, 0.9);
}
GST_END_TEST

GST_START_TEST (test_water_is_learnt_and_a_boat_is_not)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .water = { 0, 40, WIDTH, HEIGHT } };

  trial_show (trial, stage, 120);
  trial_clear_tally (trial);
  for (guint i = 0; i < 40; i++) {
    stage.object = trial_walker (i);
    trial_show (trial, stage, 1);
  }
  trial_assert_f_measure (trial, 0.93);
}
GST_END_TEST

static TestStage
windy (guint index, gint strength)
{
  return (TestStage){ .tree = { 0, 0, WIDTH, 60 },
    .sway = (gint) (index * 3 % (2 * strength + 1)) - strength };
}

GST_START_TEST (test_a_gust_in_a_tree_is_not_motion)
{
  g_autoptr (Trial) trial = trial_new ();

  for (guint i = 0; i < 100; i++)
    trial_show (trial, windy (i, 2), 1);
  trial_clear_tally (trial);
  for (guint i = 0; i < 30; i++) {
    TestStage stage = windy (i, 5);

    stage.object = trial_walker (i);
    trial_show (trial, stage, 1);
  }
  trial_assert_f_measure (trial, 0.9);
}
GST_END_TEST

/* Beside it, as on it, only a colour that the scene lacks is believed. */
GST_START_TEST (test_a_small_object_beside_water_is_found)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .water = { 0, 40, WIDTH, HEIGHT } };

  trial_show (trial, stage, 200);
  trial_clear_tally (trial);
  for (gint i = 0; i < 30; i++) {
    stage.object = (CuvRect){ 10 + 3 * i, 34, 6, 6 };
    trial_show (trial, stage, 1);
  }
  trial_assert_f_measure (trial, 0.8);
}
GST_END_TEST

GST_START_TEST (test_heavy_noise_is_known_after_warm_up)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ .extra_noise = 25 }, 4);
  trial_clear_tally (trial);
  for (guint i = 0; i < 20; i++)
    trial_show (trial,
        (TestStage){ .extra_noise = 25, .object = trial_walker (i + 8) }, 1);
  trial_assert_f_measure (trial, 0.93);
}
GST_END_TEST

/* The wall shows for a quarter of the time, and not in the first frame. */
GST_START_TEST (test_the_background_is_found_behind_clutter)
{
  g_autoptr (Trial) trial = trial_new ();
  const CuvRect all = { 0, 0, WIDTH, HEIGHT };
  const TestStage clutter[] = { { .object = all },
    { .object = all, .extra_light = 60 } };

  trial_show (trial, (TestStage){ .tree = all }, 1);
  for (gint i = 0; i < 130; i++) {
    if (i == 100)
      trial_clear_tally (trial);
    trial_show (trial, i % 16 < 12 ? clutter[i % 2] : (TestStage){ 0 }, 1);
  }
  trial_assert_f_measure (trial, 0.95);
}
GST_END_TEST

static gboolean
is_covered (Trial *trial)
{
  return cuv_adaptive_method.is_covered (trial->model->state, &trial->settings);
}

GST_START_TEST (test_what_comes_before_the_lens_covers_it_for_a_while)
{
  g_autoptr (Trial) trial = trial_new ();
  TestStage stage = { .object = { 0, 0, 0, HEIGHT } };

  trial->settings.history = 100;
  trial_show (trial, stage, 20);
  fail_if (is_covered (trial));
  for (; stage.object.width < WIDTH; stage.object.width += WIDTH / 4)
    trial_show (trial, stage, 1);
  trial_show (trial, stage, 20);
  fail_unless (is_covered (trial));
  trial_assert_f_measure (trial, 0.97);
  trial_show (trial, stage, 15);
  fail_if (is_covered (trial));
}
GST_END_TEST

GST_START_TEST (test_light_darkness_and_a_new_view_are_no_cover)
{
  static const TestStage changes[] = { { .extra_light = 60 },
    { .extra_light = -65 }, { .extra_light = -100 }, { .camera_x = 300 } };
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ 0 }, 10);
  trial_probe (trial, changes[__i__]);
  fail_unless (trial->false_alarms > WIDTH * HEIGHT / 4);
  fail_if (is_covered (trial));
}
GST_END_TEST

GST_START_TEST (test_hard_shadows_are_learnt)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ 0 }, 20);
  for (guint i = 0; i < 20; i++)
    trial_probe (trial, (TestStage){ .hard_shadow = trial_walker (i) });
  fail_unless (trial->shadows > 1000 && trial->false_alarms < 100);

  trial->settings.shadow_threshold = 0.7;
  trial_probe (trial, (TestStage){ .hard_shadow = person });
  fail_unless (trial->false_alarms > 1000);
}
GST_END_TEST

GST_START_TEST (test_a_dark_coat_is_no_hard_shadow)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ 0 }, 20);
  for (guint i = 0; i < 80; i++)
    trial_show (trial, (TestStage){ .coat = trial_walker (i) }, 1);
  trial_assert_f_measure (trial, 0.93);
}
GST_END_TEST

GST_START_TEST (test_a_small_object_is_found)
{
  g_autoptr (Trial) trial = trial_new ();

  trial_show (trial, (TestStage){ 0 }, 20);
  for (gint i = 0; i < 40; i++)
    trial_show (trial, (TestStage){ .object = { 3 * i, 2 * i, 7, 5 } }, 1);
  trial_assert_f_measure (trial, 0.85);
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
  trial_assert_f_measure (trial, 0.97);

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

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_a_large_picture_may_shake_further);
  /* The rest use the CPU alone. */
  if (test_gpu_is_emulated ())
    return;
  tcase_add_test (tcase, test_a_shaking_camera_is_not_motion);
  tcase_add_loop_test (tcase, test_a_pan_is_followed, 0, 3);
  tcase_add_test (tcase, test_a_quick_pan_is_followed);
  tcase_add_loop_test (tcase, test_a_zoom_is_followed, 0, 2);
  tcase_add_test (
      tcase, test_the_only_object_on_a_plain_wall_is_not_the_camera);
  tcase_add_test (tcase, test_who_stands_still_stays_for_four_histories);
  tcase_add_test (tcase, test_a_large_object_that_appears_at_once_stays_whole);
  tcase_add_test (tcase, test_a_ghost_goes_within_forty_frames);
  tcase_add_test (tcase, test_changing_light_is_followed_even_behind_an_object);
  tcase_add_test (
      tcase, test_an_object_that_creeps_is_not_learnt_with_changing_light);
  tcase_add_test (tcase, test_water_is_learnt_and_a_boat_is_not);
  tcase_add_test (tcase, test_a_gust_in_a_tree_is_not_motion);
  tcase_add_test (tcase, test_a_small_object_beside_water_is_found);
  tcase_add_test (tcase, test_heavy_noise_is_known_after_warm_up);
  tcase_add_test (tcase, test_the_background_is_found_behind_clutter);
  tcase_add_test (tcase, test_what_comes_before_the_lens_covers_it_for_a_while);
  tcase_add_test (tcase, test_hard_shadows_are_learnt);
  tcase_add_test (tcase, test_a_dark_coat_is_no_hard_shadow);
  tcase_add_loop_test (
      tcase, test_light_darkness_and_a_new_view_are_no_cover, 0, 4);
  tcase_add_test (tcase, test_a_small_object_is_found);
  tcase_add_test (tcase, test_shadows_follow_their_settings);
  tcase_add_test (tcase, test_sensitivity_decides_on_faint_changes);
  tcase_add_test (tcase, test_rate_zero_freezes_and_rate_one_forgets);
  tcase_add_test (tcase, test_the_background_image_is_within_a_level);
}

TEST_MAIN ("adaptive", add_tests)
