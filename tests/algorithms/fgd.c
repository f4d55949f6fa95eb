/* FGD against a plain transcription of the method. */
#include "background/fgd/fgd.h"

#include "support/fgd-reference.h"
#include "support/model.h"

#define CHANGE_FRAME 40

/* The product and the transcription, side by side on a made-up scene. */
typedef struct
{
  CuvBackend *backend;
  CuvModelSettings settings;
  gint width, height;
  guint index, flash_frame;
  GRand *random;
  TestPicture *picture;
  TestModel *model;
  TestFgd *reference;
} Trial;

/* @settings of NULL are the defaults. */
static Trial *
trial_new (TestBackend backend, const CuvModelSettings *settings, gint width,
    gint height)
{
  Trial *trial = g_new0 (Trial, 1);

  trial->backend = test_backend_new (backend);
  trial->settings = settings ? *settings : test_model_defaults ();
  trial->width = width;
  trial->height = height;
  trial->flash_frame = G_MAXUINT;
  trial->random = g_rand_new_with_seed (width * height);
  trial->picture = test_picture_new (
      trial->backend, GST_VIDEO_FORMAT_BGRx, width, height, 0);
  trial->model =
      test_model_new (&cuv_fgd_method, &trial->settings, trial->picture);
  return trial;
}

static void
trial_free (Trial *trial)
{
  g_clear_pointer (&trial->reference, test_fgd_free);
  test_model_free (trial->model);
  test_picture_free (trial->picture);
  g_rand_free (trial->random);
  cuv_backend_free (trial->backend);
  g_free (trial);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Trial, trial_free)

typedef enum
{
  ROW_CHANGES, /* once, and for good */
  ROW_ALTERNATES, /* between two colours, from the same frame on */
  ROW_SPARKLES, /* rarely, so that whole tiles are left alone for a while */
  ROW_IS_NOISY, /* enough to fill the tables */
  ROW_SWAYS, /* between a few colours */
  ROW_IS_STILL,
  N_ROW_KINDS = ROW_IS_STILL + 3,
} RowKind;

static guint32
draw_pixel (Trial *trial, gint x, gint y)
{
  guint32 dice = g_rand_int (trial->random);
  guint32 color = 0x102018 + (x * 0x030507 & 0x0f0f0f) + (dice & 0x030303);
  gboolean late = trial->index >= CHANGE_FRAME;

  if (trial->index == trial->flash_frame)
    return color + 0xc0c0c0;

  switch (y % N_ROW_KINDS) {
    case ROW_CHANGES:
      return color + (late ? 0xb0a0c0 : 0);
    case ROW_ALTERNATES:
      return color + (late ? 0xc00000 >> trial->index % 2 * 16 : 0);
    case ROW_SPARKLES:
      return color + (dice >> 24 < 2 ? 0x00c000 : 0);
    case ROW_IS_NOISY:
      return x % 2 ? dice & 0xffffff : color + (dice >> 2 & 0x1f1f1f);
    case ROW_SWAYS:
      return color + (dice >> 30) * 0x403c38 + (dice >> 2 & 0x070707);
    default:
      return color;
  }
}

static void
compare_masks (Trial *trial)
{
  CuvBits bits = trial->model->mask.foreground;
  g_autofree guint32 *words = test_download (
      trial->backend, bits.words, sizeof (guint32) * bits.stride * bits.height);

  bits.words = words;
  for (gint y = 0; y < bits.height; y++)
    for (gint x = 0; x < bits.stride * 32; x++)
      if (cuv_bits_get (&bits, x, y) !=
          (x < bits.width && trial->reference->mask[y * bits.width + x]))
        fail ("frame %u: the masks differ at %d,%d", trial->index, x, y);
}

static void
compare_memory (Trial *trial, gconstpointer memory, gconstpointer expected,
    gsize size, const gchar *what)
{
  g_autofree gpointer found = test_download (trial->backend, memory, size);

  fail_unless (memcmp (found, expected, size) == 0, "frame %u: the %s differ",
      trial->index, what);
}

/* Stands in for the clean-up, by flipping some pixels of a few columns. */
static guint8 *
clean_mask (Trial *trial)
{
  CuvBits bits = trial->model->mask.foreground;
  g_autofree guint32 *words = g_new0 (guint32, bits.stride * bits.height);
  guint8 *mask = g_memdup2 (trial->reference->mask, bits.width * bits.height);

  for (gint y = 0; y < bits.height; y++) {
    for (gint x = 0; x < bits.width; x++) {
      guint8 *pixel = &mask[y * bits.width + x];

      *pixel ^= x % 5 == 4 && g_rand_int (trial->random) % 4 == 0;
      words[y * bits.stride + x / 32] |= (guint32) *pixel << x % 32;
    }
  }
  cuv_backend_copy (trial->backend, bits.words, words,
      sizeof (guint32) * bits.stride * bits.height);
  return mask;
}

static void
trial_step (Trial *trial)
{
  const CuvModelSettings *settings = &trial->settings;
  const CuvFrame *frame = &trial->picture->frame;
  guint32 *pixels = (guint32 *) trial->picture->bytes;
  gint n_pixels = trial->width * trial->height;
  gboolean first = !trial->reference;

  for (gint i = 0; i < n_pixels; i++)
    pixels[i] = draw_pixel (trial, i % trial->width, i / trial->width);
  test_picture_upload (trial->picture);

  cuv_fgd_method.classify (
      trial->model->state, settings, frame, &trial->model->mask);
  if (first) {
    trial->reference = test_fgd_new (pixels, n_pixels);
  } else {
    test_fgd_classify (trial->reference, settings, pixels);
    compare_memory (trial, cuv_fgd_get_thresholds (trial->model->state),
        trial->reference->thresholds, 2 * sizeof (guint32), "thresholds");
  }
  compare_masks (trial);

  g_autofree guint8 *cleaned = clean_mask (trial);

  cuv_fgd_method.learn (
      trial->model->state, settings, frame, &trial->model->mask.foreground);
  if (!first)
    test_fgd_learn (trial->reference, settings, cleaned);
  cuv_fgd_method.render (
      trial->model->state, settings, trial->model->background);
  compare_memory (trial, trial->model->background, trial->reference->background,
      n_pixels * sizeof (guint32), "backgrounds");
  trial->index++;
}

static void
trial_run (Trial *trial, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    trial_step (trial);
}

GST_START_TEST (test_absorbs_a_lasting_change)
{
  g_autoptr (Trial) trial = trial_new (__i__, NULL, 33, 17);

  trial_run (trial, CHANGE_FRAME + 200);
  fail_unless (trial->reference->mask[0]);
  fail_unless_equals_int (trial->reference->color_paths.relearned, 0);
  trial_run (trial, 260);
  fail_if (trial->reference->mask[0]);
  fail_unless (trial->reference->color_paths.relearned > 0);
  fail_unless (trial->reference->pair_paths.relearned > 0);
  fail_unless (trial->reference->color_paths.evicted > 0);
  fail_unless (trial->reference->pair_paths.evicted > 0);
}
GST_END_TEST;

GST_START_TEST (test_a_flash_forces_training)
{
  g_autoptr (Trial) trial = trial_new (__i__, NULL, 70, 9);

  trial->flash_frame = 5;
  trial_run (trial, 80);
  fail_unless_equals_int (trial->reference->color_paths.forced, 70 * 9);
  fail_unless_equals_int (trial->reference->pair_paths.forced, 70 * 9);
}
GST_END_TEST;

GST_START_TEST (test_fast_rates_drop_entries)
{
  CuvModelSettings settings = test_model_defaults ();

  settings.fgd.trained_rate = 0.6;
  settings.fgd.untrained_rate = 0.75;
  settings.fgd.threshold = 0;

  g_autoptr (Trial) trial = trial_new (__i__, &settings, 40, 9);

  trial_run (trial, 100);
  fail_unless (trial->reference->color_paths.dropped > 0);
  fail_unless (trial->reference->pair_paths.dropped > 0);
}
GST_END_TEST;

GST_START_TEST (test_table_shapes_and_frame_sizes)
{
  static const struct
  {
    CuvFgdTableSettings color, pair;
    gint width, height;
    guint n_frames;
  } cases[] = {
    { { 4, 1, 1 }, { 8, 1, 1 }, 31, 8, 60 },
    { { 0, 4, 2 }, { 1, 6, 6 }, 65, 8, 60 },
    { { 255, 2, 2 }, { 130, 7, 3 }, 32, 8, 60 },
    { { 0, 255, 255 }, { 0, 255, 200 }, 35, 5, 300 },
    { { 4, 25, 15 }, { 8, 40, 25 }, 1, 1, 60 },
    { { 4, 25, 15 }, { 8, 40, 25 }, 3, 70, 60 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    CuvModelSettings settings = test_model_defaults ();

    settings.fgd.color = cases[i].color;
    settings.fgd.pair = cases[i].pair;
    settings.fgd.trained_rate = 0.04;
    settings.fgd.threshold = 0.5;

    g_autoptr (Trial) trial =
        trial_new (__i__, &settings, cases[i].width, cases[i].height);

    trial_run (trial, cases[i].n_frames);
  }
}
GST_END_TEST;

/* The GPU learns frames late, and must use the settings that each came with. */
GST_START_TEST (test_settings_change_between_frames)
{
  g_autoptr (Trial) trial = trial_new (__i__, NULL, 66, 9);
  CuvFgdSettings *fgd = &trial->settings.fgd;

  for (guint i = 0; i < 150; i++) {
    trial->settings.learning_rate = i % 11 < 3 ? 0 : -1;
    fgd->color.tolerance = i % 7;
    fgd->pair.tolerance = 4 + i % 9;
    fgd->color.decisive = 1 + i % 25;
    fgd->pair.decisive = 40 - i % 40;
    fgd->background_rate = i % 5 / 4.0;
    fgd->trained_rate = 0.01 + i % 3 * 0.04;
    fgd->untrained_rate = 0.1 + i % 2 * 0.2;
    fgd->threshold = 0.6 + i % 4 * 0.1;
    fail_unless (cuv_fgd_method.fits (trial->model->state, &trial->settings));
    trial_step (trial);
  }
  fgd->pair.entries++;
  fail_if (cuv_fgd_method.fits (trial->model->state, &trial->settings));
}
GST_END_TEST;

GST_START_TEST (test_instances_are_independent)
{
  CuvModelSettings other = test_model_defaults ();

  other.fgd =
      (CuvFgdSettings){ { 2, 9, 4 }, { 12, 11, 8 }, 0.3, 0.05, 0.2, 0.7 };

  g_autoptr (Trial) first = trial_new (__i__, NULL, 33, 17);
  g_autoptr (Trial) second = trial_new (__i__, &other, 50, 11);

  for (guint i = 0; i < 70; i++) {
    trial_step (first);
    trial_step (second);
  }
}
GST_END_TEST;

GST_START_TEST (test_warms_up_again_after_a_reset)
{
  g_autoptr (Trial) trial = trial_new (__i__, NULL, 33, 9);

  for (guint round = 0; round < 2; round++) {
    trial_run (trial, 4);
    fail_unless (
        cuv_fgd_method.is_warming_up (trial->model->state, &trial->settings));
    trial_step (trial);
    fail_if (
        cuv_fgd_method.is_warming_up (trial->model->state, &trial->settings));
    trial_run (trial, 48);

    cuv_fgd_method.reset (trial->model->state);
    g_clear_pointer (&trial->reference, test_fgd_free);
  }
}
GST_END_TEST;

GST_START_TEST (test_back_ends_agree)
{
  CuvModelSettings settings = test_model_defaults ();

  test_model_compare_backends (
      &cuv_fgd_method, &settings, GST_VIDEO_FORMAT_NV12, 766, 570, 16);
  for (guint i = 0; i < test_n_formats; i++)
    test_model_compare_backends (
        &cuv_fgd_method, &settings, test_formats[i], 33, 17, 32);
}
GST_END_TEST;

static void
expect_refusal (const CuvModelSettings *settings, const gchar *words)
{
  g_autoptr (GError) error = NULL;

  fail_if (cuv_fgd_method.check (settings, &error));
  fail_unless (strstr (error->message, words), "%s", error->message);
}

GST_START_TEST (test_refuses_contradicting_settings)
{
  CuvModelSettings settings = test_model_defaults ();

  fail_unless (cuv_fgd_method.check (&settings, NULL));
  settings.fgd.untrained_rate = 1;
  expect_refusal (&settings, "fgd-untrained-rate (1)");
  settings.fgd.trained_rate = 0;
  expect_refusal (&settings, "fgd-trained-rate (0)");
  settings.fgd.pair.entries = 24;
  expect_refusal (&settings, "fgd-pair-decisive (25)");
  settings.fgd.color.decisive = 26;
  expect_refusal (&settings, "fgd-color-entries (25)");
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_absorbs_a_lasting_change);
  test_add_on_each_backend (tcase, test_a_flash_forces_training);
  test_add_on_each_backend (tcase, test_fast_rates_drop_entries);
  test_add_on_each_backend (tcase, test_table_shapes_and_frame_sizes);
  test_add_on_each_backend (tcase, test_settings_change_between_frames);
  test_add_on_each_backend (tcase, test_instances_are_independent);
  test_add_on_each_backend (tcase, test_warms_up_again_after_a_reset);
  test_add_on_gpu (tcase, test_back_ends_agree);
  tcase_add_test (tcase, test_refuses_contradicting_settings);
}

TEST_MAIN ("fgd", add_tests)
