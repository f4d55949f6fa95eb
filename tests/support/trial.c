/* Shows the stage to the adaptive method, and tallies its masks. */
#include "support/trial.h"

#include "background/adaptive/adaptive.h"

Trial *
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

Trial *
trial_new (void)
{
  return trial_new_sized (TEST_CPU, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
}

void
trial_free (Trial *trial)
{
  CuvBackend *backend = trial->picture->backend;

  test_model_free (trial->model);
  test_picture_free (trial->picture);
  cuv_backend_free (backend);
  g_free (trial);
}

GBytes *
trial_apply (Trial *trial)
{
  return test_model_apply (trial->model, &trial->settings, trial->picture);
}

void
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

void
trial_clear_tally (Trial *trial)
{
  trial->hits = trial->false_alarms = trial->misses = trial->shadows = 0;
}

void
trial_probe (Trial *trial, TestStage stage)
{
  trial_clear_tally (trial);
  trial_show (trial, stage, 1);
}

void
trial_assert_f_measure (const Trial *trial, gdouble least)
{
  gdouble f = 2.0 * trial->hits /
      (2 * trial->hits + trial->false_alarms + trial->misses);

  fail_unless (f >= least, "F is %.3f: %u hits, %u false alarms, %u misses", f,
      trial->hits, trial->false_alarms, trial->misses);
}

CuvRect
trial_walker (guint step)
{
  return (CuvRect){ (gint) (step * 3 % WIDTH) - person.width, person.y,
    person.width, person.height };
}

TestStage
trial_shaken (TestStage stage, guint index, gint reach)
{
  stage.camera_x = (gint) (index * 7 + reach) % (2 * reach + 1) - reach;
  stage.camera_y = (gint) (index * 4 + reach) % (2 * reach + 1) - reach;
  return stage;
}
