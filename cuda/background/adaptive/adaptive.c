/* The adaptive method's model: its memory, settings and schedule. */
#include "background/adaptive/adaptive.h"
#include "device/arena.h"

#include <math.h>

#include "background/adaptive/adaptive-ops.h"
#include "background/adaptive/camera.h"
#include "background/adaptive/conditions.h"
#include "background/adaptive/learn.h"

/* Distances that follow the size of the picture grow by one step for this many
 * pixels of its shorter side. */
#define SIDE_PER_STEP 360
#define SIDE_PER_SWAY_STEP 60
#define SIDE_PER_PATCH_RADIUS 240.0
#define MIN_HULL_RADIUS 10
#define GHOST_FRAMES 10
#define LEAST_DOUBTFUL_FRAMES 12
/* A step of zoom moves the edge of the picture this far, in search steps. */
#define ZOOM_PIXELS 2
#define WARM_UP_FRAMES 4

typedef struct
{
  CuvBackend *backend;
  const CuvAdaptiveOps *ops;
  CuvAdaptiveJob job;
  guint8 *memory;
  gsize size;
  gpointer spare_plane; /* through which the scene moves */
  guint64 n_learned;
  CuvCamera camera;
  CuvConditions conditions;
  gboolean has_new_fit;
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
    &job->restless, &job->novel, &job->seeds, &job->widened,
    &job->near_cleaned };
  CuvArena arena = { model->memory, 0 };
  gsize size = scene->plane_size;

  job->view = cuv_arena_take (&arena, sizeof (CuvAdaptiveView));
  job->tally = cuv_arena_take (&arena, sizeof (CuvViewTally));
  scene->slack = cuv_arena_take (&arena, size * sizeof (guint16));
  scene->age = cuv_arena_take (&arena, size * sizeof (guint16));
  scene->ghost = cuv_arena_take (&arena, size * sizeof (gint16));
  for (gint c = 0; c < 3; c++)
    scene->mean[c] = cuv_arena_take (&arena, size * sizeof (guint16));
  scene->rival = cuv_arena_take (&arena, size * sizeof (guint32));
  scene->trust = cuv_arena_take (&arena, size);
  scene->flutter = cuv_arena_take (&arena, size);
  scene->blinks = cuv_arena_take (&arena, size);
  scene->last_luma = cuv_arena_take (&arena, size);
  scene->still = cuv_arena_take (&arena, size);

  scene->samples = cuv_arena_take (
      &arena, size * CUV_ADAPTIVE_SAMPLES * sizeof (CuvAppearance));
  model->spare_plane = cuv_arena_take (&arena, size * sizeof (CuvAppearance));
  job->picture = take_working_plane (&arena, job);
  job->lumas = cuv_arena_take (&arena, (gsize) job->stride * job->frame.height);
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
  job->sway_step = MAX (2, side / SIDE_PER_SWAY_STEP);
  job->patch_side = 2 * MAX (1, (gint) lround (side / SIDE_PER_PATCH_RADIUS));
  job->stride = CUV_ROUND_UP (width + 2 * CUV_ADAPTIVE_BORDER, 32);
  scene->margin = job->search_reach * step + step / 2;
  /* The probes need room to look aside. */
  job->zoom_step =
      MIN (ZOOM_PIXELS * step, scene->margin) * 2 * 65536 / MAX (width, height);
  scene->stride = CUV_ROUND_UP (width + 2 * scene->margin, 32);
  scene->plane_size = scene->stride * (height + 2 * scene->margin);
}

static void
adaptive_free (gpointer data)
{
  Model *model = data;

  cuv_backend_release (model->backend, model->memory);
  cuv_backend_release (model->backend, model->job.fit);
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
  if (model->memory)
    model->job.fit = cuv_backend_alloc_shared (
        backend, sizeof (CuvFit), "the adaptive model's fit", error);
  if (!model->job.fit) {
    adaptive_free (model);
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
  model->camera = (CuvCamera){ 0 };
  model->conditions = (CuvConditions){ 0 };
  model->has_new_fit = FALSE;
}

/* The number of frames that the model remembers. */
static gdouble
memory_span (const CuvModelSettings *settings)
{
  return settings->learning_rate > 0 ? 1 / settings->learning_rate
                                     : MAX (settings->history, 1);
}

/* A young model learns faster, whatever its span. But in a crowded picture,
 * what a pixel happens to show is seldom the background. */
static CuvAdaptiveRates
choose_rates (const Model *model, const CuvModelSettings *settings)
{
  gdouble span = memory_span (settings), age = (gdouble) model->n_learned;
  gdouble period = MAX (span / 16, 1);
  gdouble doubt = MIN (span * 0.3, LEAST_DOUBTFUL_FRAMES + age / 2) *
      (1 + model->job.crowding / 16.0);
  gdouble longest = MIN (span * 4, CUV_MAX_AGE - 1);

  return (CuvAdaptiveRates){
    .sample_chance = (gint) ceil (65536 / MIN (period, 1 + age / 8)),
    .mean_rate = (gint) ceil (4096 / MIN (period, 1 + age)),
    .ghost_age = (gint) MIN (span, GHOST_FRAMES),
    .steady_age = (gint) MIN (span * 0.3, longest),
    .doubtful_age = (gint) MIN (doubt, longest),
    .object_age = (gint) longest,
    .frozen = settings->learning_rate == 0,
  };
}

static void
move_plane (Model *model, CuvAdaptiveMove move, gpointer plane, gint item_size)
{
  move.from = plane;
  move.to = model->spare_plane;
  move.item_size = item_size;
  model->ops->move (model->backend, &move);
  cuv_backend_copy (model->backend, plane, model->spare_plane,
      (gsize) model->job.scene.plane_size * item_size);
}

static void
follow_camera (Model *model)
{
  const CuvAdaptiveScene *scene = &model->job.scene;
  CuvAdaptiveMove move = { .width = scene->stride,
    .height = scene->plane_size / scene->stride };

  if (!cuv_camera_follow (&model->camera, &model->job,
          cuv_conditions_is_hidden (&model->conditions), &move,
          &model->job.panned))
    return;

#define MOVE(plane) move_plane (model, move, plane, sizeof *(plane))
  for (gsize slot = 0; slot < CUV_ADAPTIVE_SAMPLES; slot++)
    MOVE (scene->samples + slot * scene->plane_size);
  for (gint c = 0; c < 3; c++)
    MOVE (scene->mean[c]);
  MOVE (scene->slack);
  MOVE (scene->age);
  MOVE (scene->ghost);
  MOVE (scene->blinks);
  MOVE (scene->rival);
  MOVE (scene->trust);
  MOVE (scene->flutter);
  MOVE (scene->last_luma);
  MOVE (scene->still);
#undef MOVE
}

/* The job is still that of the frame whose fit was measured. */
static void
read_fit (Model *model)
{
  if (model->has_new_fit)
    cuv_conditions_update (&model->conditions, &model->job);
  model->has_new_fit = FALSE;
}

static void
choose_tolerances (Model *model, const CuvModelSettings *settings)
{
  CuvAdaptiveJob *job = &model->job;
  const CuvConditions *conditions = &model->conditions;
  gint trusted = (gint) ceil (settings->shadow_threshold * 128);
  gint darkest = cuv_conditions_get_darkest_shadow (conditions, trusted);

  job->sensitivity =
      (gint) CLAMP (round (settings->adaptive.sensitivity * 256), 1, 4096);
  job->noise_floor = cuv_conditions_get_noise_floor (conditions);
  job->colorless = cuv_conditions_is_colorless (conditions);
  job->crowding = cuv_conditions_get_crowding (conditions);
  job->least_play = model->camera.zooming ? job->search_step : 0;
  job->darkest_shadow = settings->detect_shadows ? darkest : 128;
  job->shadow_hardness = (trusted - darkest) / 2;
}

static void
adaptive_classify (gpointer data, const CuvModelSettings *settings,
    const CuvFrame *frame, const CuvRawMask *mask)
{
  Model *model = data;
  CuvAdaptiveJob *job = &model->job;
  gboolean has_fit = model->n_learned > 0 && !job->first_frame;

  read_fit (model);
  job->panned = (CuvOffset){ 0, 0 };
  if (has_fit && settings->learning_rate != 0)
    follow_camera (model);

  job->frame = *frame;
  job->mask = *mask;
  job->first_frame = model->n_learned == 0;
  job->warming_up = model->n_learned < WARM_UP_FRAMES;
  choose_tolerances (model, settings);
  model->ops->classify (model->backend, job);
  model->has_new_fit = !job->first_frame;
}

static void
adaptive_learn (gpointer data, const CuvModelSettings *settings,
    const CuvFrame *frame, const CuvBits *foreground)
{
  Model *model = data;
  CuvAdaptiveJob *job = &model->job;

  job->cleaned = *foreground;
  job->rates = choose_rates (model, settings);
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

/* A camera that swings away hides the scene's edges bit by bit too. */
static gboolean
adaptive_is_covered (gpointer data, const CuvModelSettings *settings)
{
  Model *model = data;

  read_fit (model);
  return !model->camera.swinging &&
      cuv_conditions_is_covered (
          &model->conditions, model->job.rates.steady_age);
}

const CuvBackgroundMethod cuv_adaptive_method = {
  .create = adaptive_create,
  .free = adaptive_free,
  .reset = adaptive_reset,
  .classify = adaptive_classify,
  .learn = adaptive_learn,
  .render = adaptive_render,
  .is_warming_up = adaptive_is_warming_up,
  .is_covered = adaptive_is_covered,
};
