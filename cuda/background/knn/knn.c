/* KNN's model: its memory, and when each ring of samples is renewed. */
#include "background/knn/knn.h"

#include <math.h>

#include "background/knn/knn-ops.h"

#define UNSEEDED_GENERATOR 0xffffffffU
#define BYTES_FOR_PHASE_AND_LAG 2

/* A ring's round, in which each pixel replaces one sample. */
typedef struct
{
  gint clock;
  gint last_phase; /* that may have been drawn */
  gint position;
} Cycle;

typedef struct
{
  CuvBackend *backend;
  const KnnOps *ops;
  KnnPlanes planes;
  gsize size;
  gboolean is_gray;

  guint64 n_frames;
  guint64 n_short_cycles;
  Cycle cycles[KNN_RINGS];
  gboolean has_lags;
  gboolean is_warming_up;

  /* As in OpenCV, the generator goes on through resets and changes of size. */
  gint seed;
  guint64 generator;
} Knn;

static void
restart_clocks (Knn *self)
{
  self->n_frames = 0;
  self->n_short_cycles = 0;
  self->has_lags = FALSE;
  for (int ring = 0; ring < KNN_RINGS; ring++)
    self->cycles[ring] = (Cycle){ 0 };
}

static void
knn_reset (gpointer model)
{
  Knn *self = model;

  cuv_backend_clear (self->backend, self->planes.samples, self->size);
  restart_clocks (self);
}

static gboolean
knn_reshape (gpointer model, const CuvModelSettings *settings,
    const CuvFrame *frame, GError **error)
{
  Knn *self = model;
  KnnPlanes *planes = &self->planes;
  gsize n_samples;

  cuv_backend_release (self->backend, planes->samples);
  *planes = (KnnPlanes){
    .width = frame->width,
    .height = frame->height,
    .stride = CUV_ROUND_UP (frame->width, 32),
    .ring_size = (gint) settings->knn.samples,
  };
  planes->plane_size = planes->stride * planes->height;
  n_samples = ((gsize) CUV_DIV_UP (planes->plane_size, KNN_TILE) * KNN_RINGS *
                      planes->ring_size +
                  KNN_SPARE_SLOTS) *
      KNN_TILE;
  self->size = n_samples * sizeof (guint32) +
      (gsize) planes->plane_size * KNN_RINGS * BYTES_FOR_PHASE_AND_LAG;
  planes->samples =
      cuv_backend_alloc (self->backend, self->size, "the KNN model", error);
  if (!planes->samples)
    return FALSE;
  planes->phases = (guint8 *) (planes->samples + n_samples);
  planes->lags = planes->phases + (gsize) planes->plane_size * KNN_RINGS;
  self->is_gray = frame->model == CUV_COLOR_GRAY;
  restart_clocks (self);
  return TRUE;
}

static void
knn_free (gpointer model)
{
  Knn *self = model;

  cuv_backend_release (self->backend, self->planes.samples);
  g_free (self);
}

static gpointer
knn_create (CuvBackend *backend, const CuvModelSettings *settings,
    const CuvFrame *frame, GError **error)
{
  Knn *self = g_new0 (Knn, 1);

  self->backend = backend;
  self->ops =
      cuv_backend_is_cuda (backend) ? &cuv_knn_cuda_ops : &cuv_knn_cpu_ops;
  self->generator = UNSEEDED_GENERATOR;
  if (knn_reshape (self, settings, frame, error))
    return self;
  knn_free (self);
  return NULL;
}

static gboolean
knn_fits (gconstpointer model, const CuvModelSettings *settings)
{
  return (gint) settings->knn.samples ==
      ((const Knn *) model)->planes.ring_size;
}

/* The frames after which a sample's weight has fallen to @weight. */
static gint
count_frames_until (gdouble weight, gdouble rate)
{
  gdouble decay = log (1 - rate);

  if (decay >= 0 || log (weight) / decay >= G_MAXINT / 2)
    return G_MAXINT / 2;
  return (gint) (log (weight) / decay);
}

static void
find_periods (gdouble rate, gint ring_size, gint periods[KNN_RINGS])
{
  static const gdouble weights[KNN_RINGS] = { 0.7, 0.4, 0.1 };
  gint covered = -1;

  for (int ring = 0; ring < KNN_RINGS; ring++) {
    gint frames = count_frames_until (weights[ring], rate);

    periods[ring] = (frames - covered) / ring_size + 1;
    covered = frames;
  }
}

static void
start_cycle (Knn *self, int ring, gint period)
{
  const KnnPlanes *planes = &self->planes;
  Cycle *cycle = &self->cycles[ring];
  KnnPhaseArgs args = {
    .phases = planes->phases + (gsize) ring * planes->plane_size,
    .lags = planes->lags + (gsize) ring * planes->plane_size,
    .width = planes->width,
    .height = planes->height,
    .stride = planes->stride,
    .ring_size = planes->ring_size,
    .first_missed = cycle->clock <= cycle->last_phase ? cycle->clock : 0,
    .period = period,
    .generator = self->generator,
  };

  knn_generator_find_powers (args.powers);
  self->ops->draw_phases (self->backend, &args);
  self->generator = knn_generator_jump (self->generator,
      knn_count_steps_before (&args, planes->width * planes->height),
      args.powers);
  self->has_lags |= args.first_missed > 0;
  *cycle = (Cycle){
    .last_phase = MIN (period - 1, G_MAXUINT8),
    .position = (cycle->position + 1) % planes->ring_size,
  };
  self->n_short_cycles += ring == 0;
}

static void
advance_clocks (Knn *self, const CuvModelSettings *settings)
{
  gdouble rate = settings->learning_rate >= 0 && self->n_frames > 1
      ? settings->learning_rate
      : 1. / (gdouble) MIN (2 * self->n_frames, settings->history);
  gint periods[KNN_RINGS];

  if (settings->seed != self->seed) {
    self->seed = settings->seed;
    self->generator = self->seed ? (guint64) self->seed : UNSEEDED_GENERATOR;
  }
  find_periods (rate, self->planes.ring_size, periods);
  for (int ring = 0; ring < KNN_RINGS; ring++) {
    if (++self->cycles[ring].clock >= periods[ring])
      start_cycle (self, ring, periods[ring]);
  }
}

static void
knn_classify_frame (gpointer model, const CuvModelSettings *settings,
    const CuvFrame *frame, const CuvRawMask *mask)
{
  Knn *self = model;
  gfloat threshold = (gfloat) settings->knn.threshold;
  KnnArgs args = {
    .frame = *frame,
    .mask = *mask,
    .planes = self->planes,
    .channels = self->is_gray ? 0xff : KNN_COLOR,
    .neighbors = (gint) settings->knn.neighbors,
    .distance_limit = (guint32) ceilf (MIN (threshold, (gfloat) KNN_COLOR)),
    .detect_shadows = settings->detect_shadows,
    .threshold = threshold,
    .shadow_threshold = (gfloat) settings->shadow_threshold,
  };
  gboolean is_frozen;

  if (settings->learning_rate >= 1)
    knn_reset (self);
  is_frozen = ++self->n_frames > 1 && settings->learning_rate == 0;
  /* It takes k samples before any is flagged, and then k flagged ones. */
  self->is_warming_up =
      self->n_short_cycles < (guint64) 2 * settings->knn.neighbors;

  for (int ring = 0; ring < KNN_RINGS; ring++) {
    const Cycle *cycle = &self->cycles[ring];

    args.clocks[ring] =
        is_frozen ? KNN_NONE_DUE : MIN (cycle->clock, KNN_NONE_DUE);
    args.positions[ring] = cycle->position;
  }
  args.has_lags = self->has_lags;
  args.upwards = self->n_frames % 2 == 1;
  self->ops->classify (self->backend, &args);
  if (!is_frozen)
    advance_clocks (self, settings);
}

static void
knn_render (gpointer model, const CuvModelSettings *settings, guint32 *pixels)
{
  Knn *self = model;
  KnnRenderArgs args = { self->planes, self->is_gray, pixels };

  self->ops->render (self->backend, &args);
}

static gboolean
knn_is_warming_up (gconstpointer model, const CuvModelSettings *settings)
{
  return ((const Knn *) model)->is_warming_up;
}

const CuvBackgroundMethod cuv_knn_method = {
  .create = knn_create,
  .free = knn_free,
  .fits = knn_fits,
  .reshape = knn_reshape,
  .reset = knn_reset,
  .classify = knn_classify_frame,
  .render = knn_render,
  .is_warming_up = knn_is_warming_up,
};
