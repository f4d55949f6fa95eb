/* MOG2's model: its memory and learning rate. */
#include "background/mog2/mog2.h"

#include "background/mog2/mog2-ops.h"

G_STATIC_ASSERT (CUV_MOG2_MAX_MODES == CUV_MOG2_MAX_MIXTURES);

/* By then the modes have begun to follow the noise. */
#define WARM_UP_FRAMES 4

typedef struct
{
  CuvBackend *backend;
  const CuvMog2Ops *ops;
  CuvMog2Planes planes;
  gint width, height, n_channels;
  guint64 n_frames;
} Model;

static gboolean
mog2_check (const CuvModelSettings *settings, GError **error)
{
  const CuvMog2Settings *mog2 = &settings->mog2;

  if (mog2->min_variance <= mog2->max_variance)
    return TRUE;

  g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "mog2-min-variance (%g) must not be more than mog2-max-variance (%g)",
      mog2->min_variance, mog2->max_variance);
  return FALSE;
}

static gpointer
mog2_create (CuvBackend *backend, const CuvModelSettings *settings,
    const CuvFrame *frame, GError **error)
{
  gint n_channels = cuv_frame_n_components (frame);
  guint pitch = CUV_ROUND_UP (frame->width, 32), plane = pitch * frame->height;
  gsize weights_size = sizeof (gfloat) * plane * settings->mog2.mixtures;
  gsize gaussians_size = weights_size * (n_channels + 1);
  guint8 *memory = cuv_backend_alloc (
      backend, gaussians_size + weights_size + plane, "the MOG2 model", error);

  if (!memory)
    return NULL;

  Model *model = g_new (Model, 1);

  *model = (Model){
    .backend = backend,
    .ops = cuv_backend_is_cuda (backend) ? &cuv_mog2_cuda_ops
                                            : &cuv_mog2_cpu_ops,
    .planes = {
      .gaussians = (gfloat *) memory,
      .weights = (gfloat *) (memory + gaussians_size),
      .counts = memory + gaussians_size + weights_size,
      .pitch = pitch,
      .plane = plane,
      .capacity = settings->mog2.mixtures,
    },
    .width = frame->width,
    .height = frame->height,
    .n_channels = n_channels,
  };
  return model;
}

static void
mog2_free (gpointer data)
{
  Model *model = data;

  cuv_backend_release (model->backend, model->planes.gaussians);
  g_free (model);
}

static gboolean
mog2_fits (gconstpointer data, const CuvModelSettings *settings)
{
  const Model *model = data;

  return model->planes.capacity == (gint) settings->mog2.mixtures;
}

static void
mog2_reset (gpointer data)
{
  Model *model = data;

  cuv_backend_clear (model->backend, model->planes.counts, model->planes.plane);
  model->n_frames = 0;
}

static CuvMog2Rules
make_rules (const CuvModelSettings *settings, guint64 n_frames)
{
  const CuvMog2Settings *mog2 = &settings->mog2;
  gdouble rate = settings->learning_rate >= 0 && n_frames > 1
      ? settings->learning_rate
      : 1.0 / MIN (2 * n_frames, settings->history);

  return (CuvMog2Rules){
    .rate = rate,
    .keep = 1 - (gfloat) rate,
    .penalty = rate * (gfloat) mog2->complexity_reduction,
    .threshold = mog2->threshold,
    .match_threshold = mog2->match_threshold,
    .background_ratio = mog2->background_ratio,
    .plain_threshold = (gfloat) mog2->background_ratio > 0
        ? MIN (mog2->threshold, mog2->match_threshold)
        : 0,
    .initial_variance = mog2->initial_variance,
    .min_variance = mog2->min_variance,
    .max_variance = mog2->max_variance,
    .shadow_threshold = settings->shadow_threshold,
    .detect_shadows = settings->detect_shadows,
  };
}

static void
mog2_classify (gpointer data, const CuvModelSettings *settings,
    const CuvFrame *frame, const CuvRawMask *mask)
{
  Model *model = data;

  if (settings->learning_rate >= 1)
    mog2_reset (model);
  model->n_frames++;

  CuvMog2Arguments arguments = {
    .frame = *frame,
    .mask = *mask,
    .planes = model->planes,
    .rules = make_rules (settings, model->n_frames),
    .upwards = model->n_frames % 2,
  };

  model->ops->classify (model->backend, &arguments);
}

static void
mog2_render (gpointer data, const CuvModelSettings *settings, guint32 *pixels)
{
  Model *model = data;
  CuvMog2RenderArguments arguments = { model->planes, pixels, model->width,
    model->height, model->n_channels, settings->mog2.background_ratio };

  model->ops->render (model->backend, &arguments);
}

static gboolean
mog2_is_warming_up (gconstpointer data, const CuvModelSettings *settings)
{
  const Model *model = data;

  return model->n_frames <= WARM_UP_FRAMES;
}

const CuvBackgroundMethod cuv_mog2_method = {
  .check = mog2_check,
  .create = mog2_create,
  .free = mog2_free,
  .fits = mog2_fits,
  .reset = mog2_reset,
  .classify = mog2_classify,
  .render = mog2_render,
  .is_warming_up = mog2_is_warming_up,
};
