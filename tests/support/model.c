/* Runs a background method for tests, and compares the back ends. */
#include "support/model.h"

CuvModelSettings
test_model_defaults (void)
{
  return (CuvModelSettings){
    .history = 500,
    .learning_rate = -1,
    .detect_shadows = TRUE,
    .shadow_threshold = 0.5,
    .knn = { 7, 2, 400 },
    .fgd = { { 4, 25, 15 }, { 8, 40, 25 }, 0.1, 0.005, 0.1, 0.9 },
    .mog2 = { 5, 16, 9, 0.9, 15, 4, 75, 0.05 },
    .adaptive = { 1 },
  };
}

static gsize
plane_size (const CuvBits *bits)
{
  return sizeof (guint32) * bits->stride * bits->height;
}

static gsize
image_size (const CuvBits *bits)
{
  return sizeof (guint32) * bits->width * bits->height;
}

TestModel *
test_model_new (const CuvBackgroundMethod *method,
    const CuvModelSettings *settings, const TestPicture *picture)
{
  const CuvFrame *frame = &picture->frame;
  CuvBackend *backend = picture->backend;
  CuvBits bits = { NULL, frame->width, frame->height,
    CUV_DIV_UP (frame->width, 32) };
  TestModel *model = g_new0 (TestModel, 1);

  *model = (TestModel){ method, method->create (backend, settings, frame, NULL),
    backend, { bits, bits },
    cuv_backend_alloc (backend, image_size (&bits), "an image", NULL) };
  model->mask.foreground.words =
      cuv_backend_alloc (backend, plane_size (&bits), "a mask", NULL);
  model->mask.shadow.words =
      cuv_backend_alloc (backend, plane_size (&bits), "a mask", NULL);
  fail_unless (model->state != NULL);
  return model;
}

void
test_model_free (TestModel *model)
{
  model->method->free (model->state);
  cuv_backend_release (model->backend, model->mask.foreground.words);
  cuv_backend_release (model->backend, model->mask.shadow.words);
  cuv_backend_release (model->backend, model->background);
  g_free (model);
}

static void
add_plane (CuvBackend *backend, CuvBits bits, guint8 value, guint8 *bytes)
{
  g_autofree guint32 *words =
      test_download (backend, bits.words, plane_size (&bits));
  guint32 outside = 0;

  bits.words = words;
  for (gint y = 0; y < bits.height; y++) {
    for (gint x = 0; x < bits.width; x++)
      *bytes++ += cuv_bits_get (&bits, x, y) * value;
    outside |= cuv_bits_row (&bits, y)[bits.stride - 1] &
        ~cuv_bits_inside (&bits, bits.stride - 1);
  }
  fail_if (outside, "bits are set past the mask's width");
}

GBytes *
test_model_apply (TestModel *model, const CuvModelSettings *settings,
    const TestPicture *picture)
{
  const CuvFrame *frame = &picture->frame;
  gsize size = (gsize) frame->width * frame->height;
  guint8 *bytes = g_malloc0 (size);

  model->method->classify (model->state, settings, frame, &model->mask);
  if (model->method->learn)
    model->method->learn (
        model->state, settings, frame, &model->mask.foreground);
  add_plane (model->backend, model->mask.foreground, 255, bytes);
  add_plane (model->backend, model->mask.shadow, 127, bytes);
  return g_bytes_new_take (bytes, size);
}

GBytes *
test_model_render (TestModel *model, const CuvModelSettings *settings)
{
  gsize size = image_size (&model->mask.foreground);

  model->method->render (model->state, settings, model->background);
  return g_bytes_new_take (
      test_download (model->backend, model->background, size), size);
}

/* Returns each frame's mask and background image. */
static GPtrArray *
run_scene (TestBackend kind, const CuvBackgroundMethod *method,
    const CuvModelSettings *settings, const GstVideoInfo *info, guint n_frames)
{
  g_autoptr (CuvBackend) backend = test_backend_new (kind);
  g_autoptr (TestPicture) picture = test_picture_new (
      backend, info->finfo->format, info->width, info->height, 0);
  g_autoptr (TestModel) model = test_model_new (method, settings, picture);
  GPtrArray *results =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (guint i = 0; i < n_frames; i++) {
    if (i == n_frames / 2)
      test_picture_fill_noise (picture, i);
    else
      test_picture_fill_scene (picture, 1, i);
    if (i == n_frames * 7 / 8)
      method->reset (model->state);
    g_ptr_array_add (results, test_model_apply (model, settings, picture));
    g_ptr_array_add (results, test_model_render (model, settings));
  }
  return results;
}

void
test_model_compare_backends (const CuvBackgroundMethod *method,
    const CuvModelSettings *settings, GstVideoFormat format, gint width,
    gint height, guint n_frames)
{
  g_autoptr (GPtrArray) cpu = NULL;
  g_autoptr (GPtrArray) cuda = NULL;
  GstVideoInfo info;

  gst_video_info_set_format (&info, format, width, height);
  cpu = run_scene (TEST_CPU, method, settings, &info, n_frames);
  cuda = run_scene (TEST_CUDA, method, settings, &info, n_frames);
  for (guint i = 0; i < cpu->len; i++)
    fail_unless (g_bytes_equal (cpu->pdata[i], cuda->pdata[i]),
        "%s at %dx%d: the %s of frame %u differ", info.finfo->name, width,
        height, i % 2 ? "background images" : "masks", i / 2);
}
