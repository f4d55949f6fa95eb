/* The adaptive method's model: its memory, settings and schedule. */
#include "background/adaptive/adaptive.h"
#include "device/arena.h"

#include <math.h>

#include "background/adaptive/adaptive-ops.h"
#include "background/adaptive/learn.h"

/* Distances that follow the size of the picture grow by one step for this many
 * pixels of its shorter side. */
#define SIDE_PER_STEP 360
#define MIN_HULL_RADIUS 10
#define GHOST_FRAMES 12
#define WARM_UP_FRAMES 4

typedef struct
{
  CuvBackend *backend;
  const CuvAdaptiveOps *ops;
  CuvAdaptiveJob job;
  guint8 *memory;
  gsize size;
  guint64 n_learned;
} Model;

static guint32 *
take_working_plane (CuvArena *arena, const CuvAdaptiveJob *job)
{
  /* A whole row of 32 pixels on the left keeps the first pixel aligned. */
  gsize start = (gsize) CUV_ADAPTIVE_BORDER * job->stride + 32;
  gsize rest = (gsize) (job->frame.height + CUV_ADAPTIVE_BORDER) * job->stride;
  guint32 *plane = cuv_arena_take (arena, (start + rest) * sizeof (guint32));

  return plane ? plane + start : NULL;
}

static CuvBits
take_bits (CuvArena *arena, const CuvFrame *frame)
{
  gint stride = CUV_DIV_UP (frame->width, 32);
  gsize size = (gsize) stride * frame->height * sizeof (guint32);

  return (CuvBits){ cuv_arena_take (arena, size), frame->width, frame->height,
    stride };
}

/* Sets the size, and once there is memory, the pointers. */
static void
lay_out (Model *model)
{
  CuvAdaptiveJob *job = &model->job;
  CuvAdaptiveScene *scene = &job->scene;
  CuvBits *planes[] = { &job->strong, &job->weak, &job->recolored, &job->shaded,
    &job->seeds, &job->widened, &job->near_cleaned };
  CuvArena arena = { model->memory, 0 };
  gsize size = scene->plane_size;

  job->view = cuv_arena_take (&arena, sizeof (CuvAdaptiveView));
  scene->slack = cuv_arena_take (&arena, size * sizeof (guint16));
  scene->age = cuv_arena_take (&arena, size * sizeof (guint16));
  scene->ghost = cuv_arena_take (&arena, size * sizeof (gint16));
  for (gint c = 0; c < 3; c++)
    scene->mean[c] = cuv_arena_take (&arena, size * sizeof (guint16));
  scene->blinks = cuv_arena_take (&arena, size);
  scene->last_luma = cuv_arena_take (&arena, size);
  scene->still = cuv_arena_take (&arena, size);

  size *= CUV_ADAPTIVE_SAMPLES * sizeof (guint32);
  scene->colors = cuv_arena_take (&arena, size);
  scene->textures = cuv_arena_take (&arena, size);
  job->picture = take_working_plane (&arena, job);
  job->texture = take_working_plane (&arena, job);
  job->expected = take_working_plane (&arena, job);
  job->evidence = take_working_plane (&arena, job);
  for (guint i = 0; i < G_N_ELEMENTS (planes); i++)
    *planes[i] = take_bits (&arena, &job->frame);
  model->size = arena.used;
}

static void
choose_distances (CuvAdaptiveJob *job)
{
  CuvAdaptiveScene *scene = &job->scene;
  gint width = job->frame.width, height = job->frame.height;
  gint side = MIN (width, height), step = MAX (1, side / SIDE_PER_STEP);

  job->search_step = job->ghost_stride = step;
  job->search_reach = MIN (CUV_ADAPTIVE_MAX_REACH, side / 12);
  job->hull_radius =
      CLAMP (side / 24, MIN_HULL_RADIUS, CUV_ADAPTIVE_MAX_HULL_RADIUS);
  job->stride = CUV_ROUND_UP (width + 2 * CUV_ADAPTIVE_BORDER, 32);
  scene->margin = job->search_reach * step + step / 2;
  scene->stride = CUV_ROUND_UP (width + 2 * scene->margin, 32);
  scene->plane_size = scene->stride * (height + 2 * scene->margin);
}

static void
adaptive_free (gpointer data)
{
  Model *model = data;

  cuv_backend_release (model->backend, model->memory);
  g_free (model);
}

static gpointer
adaptive_create (CuvBackend *backend, const CuvModelSettings *settings,
    const CuvFrame *frame, GError **error)
{
  Model *model = g_new0 (Model, 1);

  model->backend = backend;
  model->ops = cuv_backend_is_cuda (backend) ? &cuv_adaptive_cuda_ops
                                             : &cuv_adaptive_cpu_ops;
  model->job.frame = *frame;
  choose_distances (&model->job);
  lay_out (model);
  model->memory =
      cuv_backend_alloc (backend, model->size, "the adaptive model", error);
  if (!model->memory) {
    g_free (model);
    return NULL;
  }
  lay_out (model);
  return model;
}

static void
adaptive_reset (gpointer data)
{
  Model *model = data;

  cuv_backend_clear (model->backend, model->memory, model->size);
  model->n_learned = 0;
}

/* The number of frames that the model remembers. */
static gdouble
memory_span (const CuvModelSettings *settings)
{
  return settings->learning_rate > 0 ? 1 / settings->learning_rate
                                     : MAX (settings->history, 1);
}

/* A young model learns faster, whatever its span. */
static CuvAdaptiveRates
choose_rates (const CuvModelSettings *settings, guint64 n_learned)
{
  gdouble span = memory_span (settings), age = (gdouble) n_learned;
  gdouble period = MAX (span / 16, 1);

  return (CuvAdaptiveRates){
    .sample_chance = (gint) ceil (65536 / MIN (period, 1 + age / 8)),
    .mean_rate = (gint) ceil (4096 / MIN (period, 1 + age)),
    .ghost_age = (gint) MIN (span, GHOST_FRAMES),
    .doubtful_age =
        (gint) MIN (MIN (span * 0.3, GHOST_FRAMES + age / 2), CUV_MAX_AGE - 1),
    .object_age = (gint) MIN (span * 4, CUV_MAX_AGE - 1),
    .frozen = settings->learning_rate == 0,
  };
}

static void
adaptive_classify (gpointer data, const CuvModelSettings *settings,
    const CuvFrame *frame, const CuvRawMask *mask)
{
  Model *model = data;
  CuvAdaptiveJob *job = &model->job;

  job->frame = *frame;
  job->mask = *mask;
  job->first_frame = model->n_learned == 0;
  job->sensitivity =
      (gint) CLAMP (round (settings->adaptive.sensitivity * 256), 1, 4096);
  job->darkest_shadow = settings->detect_shadows
      ? (gint) ceil (settings->shadow_threshold * 128)
      : 128;
  model->ops->classify (model->backend, job);
}

static void
adaptive_learn (gpointer data, const CuvModelSettings *settings,
    const CuvFrame *frame, const CuvBits *foreground)
{
  Model *model = data;
  CuvAdaptiveJob *job = &model->job;

  job->cleaned = *foreground;
  job->rates = choose_rates (settings, model->n_learned);
  job->random_key = cuv_adaptive_hash (
      cuv_adaptive_hash (settings->seed) + (guint32) model->n_learned);
  model->ops->learn (model->backend, job);
  if (job->first_frame || !job->rates.frozen)
    model->n_learned++;
}

static void
adaptive_render (
    gpointer data, const CuvModelSettings *settings, guint32 *pixels)
{
  Model *model = data;

  model->job.image = pixels;
  model->ops->render (model->backend, &model->job);
}

static gboolean
adaptive_is_warming_up (gconstpointer data, const CuvModelSettings *settings)
{
  const Model *model = data;

  if (settings->learning_rate == 0)
    return model->job.first_frame;
  return (gdouble) model->n_learned <=
      MIN (memory_span (settings), WARM_UP_FRAMES);
}

const CuvBackgroundMethod cuv_adaptive_method = {
  .create = adaptive_create,
  .free = adaptive_free,
  .reset = adaptive_reset,
  .classify = adaptive_classify,
  .learn = adaptive_learn,
  .render = adaptive_render,
  .is_warming_up = adaptive_is_warming_up,
};
