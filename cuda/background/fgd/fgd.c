/* FGD's model: its settings, and the order of its steps. */
#include "background/fgd/fgd.h"

#include "background/fgd/fgd-ops.h"

/* From then on even untrained tables, which only see motion, are of use. */
#define WARM_UP_FRAMES 4

typedef struct
{
  const CuvFgdOps *ops;
  CuvFgdState *state;
  guint64 n_frames; /* classified since the reset */
} Model;

static gboolean
check_table (
    const CuvFgdTableSettings *table, const gchar *name, GError **error)
{
  if (table->decisive <= table->entries)
    return TRUE;

  g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "fgd-%s-decisive (%u) must not be more than fgd-%s-entries (%u)", name,
      table->decisive, name, table->entries);
  return FALSE;
}

static gboolean
check_rate (gdouble rate, const gchar *name, GError **error)
{
  if ((gfloat) rate > 0 && (gfloat) rate < 1)
    return TRUE;

  g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "%s (%g) must be above 0 and below 1", name, rate);
  return FALSE;
}

static gboolean
fgd_check (const CuvModelSettings *settings, GError **error)
{
  const CuvFgdSettings *fgd = &settings->fgd;

  return check_table (&fgd->color, "color", error) &&
      check_table (&fgd->pair, "pair", error) &&
      check_rate (fgd->trained_rate, "fgd-trained-rate", error) &&
      check_rate (fgd->untrained_rate, "fgd-untrained-rate", error);
}

static CuvFgdRules
make_rules (const CuvModelSettings *settings)
{
  const CuvFgdSettings *fgd = &settings->fgd;

  return (CuvFgdRules){
    .tolerances = { cuv_pixel_from_gray (MIN (fgd->color.tolerance, 255)),
        cuv_pixel_from_gray (MIN (fgd->pair.tolerance, 255)) },
    .decisive = { fgd->color.decisive, fgd->pair.decisive },
    .background_rate = fgd->background_rate,
    .trained_rate = fgd->trained_rate,
    .untrained_rate = fgd->untrained_rate,
    .threshold = fgd->threshold,
    .frozen = settings->learning_rate == 0,
  };
}

static void
fgd_reset (gpointer data)
{
  ((Model *) data)->n_frames = 0;
}

static gpointer
fgd_create (CuvBackend *backend, const CuvModelSettings *settings,
    const CuvFrame *frame, GError **error)
{
  const CuvFgdOps *ops =
      cuv_backend_is_cuda (backend) ? &cuv_fgd_cuda_ops : &cuv_fgd_cpu_ops;
  g_autofree CuvFgdState *state = g_malloc0 (ops->state_size);

  state->backend = backend;
  state->shape = (CuvFgdShape){ frame->width, frame->height,
    { settings->fgd.color.entries, settings->fgd.pair.entries } };
  state->pitch = CUV_ROUND_UP (frame->width, 32);
  state->memory =
      cuv_backend_alloc (backend, ops->lay_out (state), "the FGD model", error);
  if (!state->memory)
    return NULL;
  ops->lay_out (state);

  Model *model = g_new0 (Model, 1);

  model->ops = ops;
  model->state = g_steal_pointer (&state);
  return model;
}

static void
fgd_free (gpointer data)
{
  Model *model = data;

  cuv_backend_release (model->state->backend, model->state->memory);
  g_free (model->state);
  g_free (model);
}

static gboolean
fgd_fits (gconstpointer data, const CuvModelSettings *settings)
{
  const Model *model = data;
  const gint *capacity = model->state->shape.capacity;

  return capacity[CUV_FGD_COLORS] == (gint) settings->fgd.color.entries &&
      capacity[CUV_FGD_PAIRS] == (gint) settings->fgd.pair.entries;
}

static void
fgd_classify (gpointer data, const CuvModelSettings *settings,
    const CuvFrame *frame, const CuvRawMask *mask)
{
  Model *model = data;
  const CuvBits *bits = &mask->foreground;
  CuvFgdRules rules = make_rules (settings);

  if (model->n_frames++ == 0) {
    model->ops->start (model->state, frame);
    cuv_backend_clear (model->state->backend, bits->words,
        sizeof (guint32) * bits->stride * bits->height);
    return;
  }
  model->ops->classify (model->state, &rules, frame, bits);
}

static void
fgd_learn (gpointer data, const CuvModelSettings *settings,
    const CuvFrame *frame, const CuvBits *foreground)
{
  Model *model = data;
  CuvFgdRules rules = make_rules (settings);

  if (model->n_frames > 1)
    model->ops->learn (model->state, &rules, foreground);
}

static void
fgd_render (gpointer data, const CuvModelSettings *settings, guint32 *pixels)
{
  const CuvFgdState *state = ((Model *) data)->state;
  gsize row_size = sizeof (guint32) * state->shape.width;

  cuv_backend_copy_rows (state->backend, pixels, row_size, state->background,
      sizeof (guint32) * state->pitch, row_size, state->shape.height);
}

static gboolean
fgd_is_warming_up (gconstpointer data, const CuvModelSettings *settings)
{
  return ((const Model *) data)->n_frames <= WARM_UP_FRAMES;
}

const guint32 *
cuv_fgd_get_thresholds (gconstpointer model)
{
  return ((const Model *) model)->state->thresholds;
}

const CuvBackgroundMethod cuv_fgd_method = {
  .check = fgd_check,
  .create = fgd_create,
  .free = fgd_free,
  .fits = fgd_fits,
  .reset = fgd_reset,
  .classify = fgd_classify,
  .learn = fgd_learn,
  .render = fgd_render,
  .is_warming_up = fgd_is_warming_up,
};
