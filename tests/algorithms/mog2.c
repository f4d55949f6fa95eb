/* MOG2 by itself. tests/opencv/test_mog2.py compares it with OpenCV. */
#include "background/mog2/mog2.h"

#include "support/clip.h"
#include "support/model.h"

#define GROUND 0x8090a0
#define SHADED 0x606c78
#define OBJECT 0xe02010

/* Returns the mask's value for a frame of one colour. */
static guint
show (TestModel *model, const CuvModelSettings *settings, TestPicture *picture,
    guint32 color)
{
  for (gsize i = 0; i < picture->info.size / 4; i++)
    ((guint32 *) picture->bytes)[i] = color;
  test_picture_upload (picture);

  g_autoptr (GBytes) mask = test_model_apply (model, settings, picture);
  gsize size;
  const guint8 *bytes = g_bytes_get_data (mask, &size);

  fail_unless (memcmp (bytes, bytes + 1, size - 1) == 0);
  return bytes[0];
}

static guint32
background_of (TestModel *model, const CuvModelSettings *settings)
{
  g_autoptr (GBytes) image = test_model_render (model, settings);

  return *(const guint32 *) g_bytes_get_data (image, NULL);
}

GST_START_TEST (test_shadows_freezing_and_absorption)
{
  CuvModelSettings settings = test_model_defaults ();
  g_autoptr (CuvBackend) backend = test_backend_new (__i__);
  g_autoptr (TestPicture) picture =
      test_picture_new (backend, GST_VIDEO_FORMAT_BGRx, 33, 17, 0);
  g_autoptr (TestModel) model =
      test_model_new (&cuv_mog2_method, &settings, picture);

  /* The first frame is learnt at any rate. */
  settings.learning_rate = 0;
  show (model, &settings, picture, GROUND);
  fail_unless_equals_int (show (model, &settings, picture, GROUND), 0);
  fail_unless_equals_int (show (model, &settings, picture, SHADED), 127);
  for (guint i = 0; i < 30; i++)
    fail_unless_equals_int (show (model, &settings, picture, OBJECT), 255);
  fail_unless_equals_int (background_of (model, &settings), GROUND);
  settings.detect_shadows = FALSE;
  fail_unless_equals_int (show (model, &settings, picture, SHADED), 255);

  /* The ground's weight falls below 0.9 in the eleventh frame. */
  settings.learning_rate = 0.01;
  for (guint i = 0; i < 20; i++)
    fail_unless_equals_int (
        show (model, &settings, picture, OBJECT), i < 10 ? 255 : 0);

  cuv_mog2_method.reset (model->state);
  show (model, &settings, picture, SHADED);
  fail_unless (cuv_mog2_method.is_warming_up (model->state, &settings));
  fail_unless_equals_int (background_of (model, &settings), SHADED);
}
GST_END_TEST;

GST_START_TEST (test_back_ends_agree)
{
  CuvModelSettings settings = test_model_defaults ();

  test_model_compare_backends (
      &cuv_mog2_method, &settings, GST_VIDEO_FORMAT_NV12, 766, 570, 12);
  test_model_compare_backends (
      &cuv_mog2_method, &settings, GST_VIDEO_FORMAT_BGRx, 1, 1, 12);
  /* Several blocks share a row. */
  test_model_compare_backends (
      &cuv_mog2_method, &settings, GST_VIDEO_FORMAT_NV12, 2090, 6, 12);
  for (guint i = 0; i < test_n_formats; i++)
    test_model_compare_backends (
        &cuv_mog2_method, &settings, test_formats[i], 33, 17, 24);
}
GST_END_TEST;

/* Narrow modes and a high rate fill the mixtures, and drop modes often. */
GST_START_TEST (test_back_ends_agree_on_any_number_of_modes)
{
  CuvModelSettings settings = test_model_defaults ();

  settings.mog2.match_threshold = 0.05;
  settings.history = 8;
  for (guint n = 1; n <= CUV_MOG2_MAX_MIXTURES; n++) {
    settings.mog2.mixtures = n;
    settings.mog2.complexity_reduction = n % 3 * 0.3;
    test_model_compare_backends (
        &cuv_mog2_method, &settings, GST_VIDEO_FORMAT_RGB, 65, 9, 40);
    test_model_compare_backends (
        &cuv_mog2_method, &settings, GST_VIDEO_FORMAT_GRAY8, 65, 9, 40);
  }
}
GST_END_TEST;

/* Returns a digest of all masks, and of the last background image. */
static gchar *
digest_clip (TestBackend kind, const TestClip *clip)
{
  CuvModelSettings settings = test_model_defaults ();
  g_autoptr (CuvBackend) backend = test_backend_new (kind);
  g_autoptr (TestPicture) picture =
      test_picture_new (backend, GST_VIDEO_FORMAT_BGR, 400, 300, 0);
  g_autoptr (TestModel) model =
      test_model_new (&cuv_mog2_method, &settings, picture);
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_MD5);

  for (guint i = 0; i <= clip->n_frames; i++) {
    g_autoptr (GBytes) bytes = NULL;

    if (i < clip->n_frames) {
      test_clip_fill_picture (clip, i, picture);
      bytes = test_model_apply (model, &settings, picture);
    } else {
      bytes = test_model_render (model, &settings);
    }
    g_checksum_update (
        sum, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
  }
  return g_strdup (g_checksum_get_string (sum));
}

GST_START_TEST (test_real_video_equals_opencv)
{
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_VTEST, 60);
  g_autofree gchar *digest = digest_clip (__i__, clip);

  /* Of cv2 4.6's results for the same corner of the clip. */
  fail_unless_equals_string (digest, "d7fa39c63a8bcee0f15dd99172dadee1");
}
GST_END_TEST;

GST_START_TEST (test_refuses_crossed_variance_bounds)
{
  CuvModelSettings settings = test_model_defaults ();
  g_autoptr (GError) error = NULL;

  fail_unless (cuv_mog2_method.check (&settings, NULL));
  settings.mog2.min_variance = 80;
  fail_if (cuv_mog2_method.check (&settings, &error));
  fail_unless (strstr (error->message, "mog2-min-variance (80)"));
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_shadows_freezing_and_absorption);
  test_add_on_each_backend (tcase, test_real_video_equals_opencv);
  test_add_on_gpu (tcase, test_back_ends_agree);
  test_add_on_gpu (tcase, test_back_ends_agree_on_any_number_of_modes);
  tcase_add_test (tcase, test_refuses_crossed_variance_bounds);
}

TEST_MAIN ("mog2", add_tests)
