/* Each pass is a function of a row. It works on its own copy of the job and on
 * short runs of pixels, which is what lets the compiler use vector code. */
#include <string.h>

#include "background/adaptive/adaptive-ops.h"
#include "background/adaptive/learn.h"
#include "background/adaptive/fit.h"
#include "device/vector.h"

#define ROWS_AT_A_TIME 8
#define RUN 256
/* Pixels that search the samples together, until the last has its matches. */
#define LANES 8

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma ("GCC ivdep")
#endif

typedef void (*RowFunc) (const CuvAdaptiveJob *job, gint y);

typedef struct
{
  const CuvAdaptiveJob *job;
  RowFunc func;
} RowPass;

static void
run_rows (gpointer data, guint first, guint end, guint worker)
{
  const RowPass *pass = data;

  for (guint y = first; y < end; y++)
    pass->func (pass->job, (gint) y);
}

static void
for_each_row (CuvBackend *backend, const CuvAdaptiveJob *job, RowFunc func)
{
  cuv_backend_parallel_for (backend, job->frame.height, ROWS_AT_A_TIME,
      run_rows, &(RowPass){ job, func });
}

static void
repeat_edges (const CuvAdaptiveJob *job, guint32 *plane, gint y)
{
  gint width = job->frame.width;
  guint32 *row = plane + cuv_adaptive_at (job, 0, y);
  guint32 *start = row - CUV_ADAPTIVE_BORDER;
  gsize size = (width + 2 * CUV_ADAPTIVE_BORDER) * sizeof *row;

  for (gint i = 1; i <= CUV_ADAPTIVE_BORDER; i++) {
    row[-i] = row[0];
    row[width - 1 + i] = row[width - 1];
  }
  for (gint i = 1; i <= CUV_ADAPTIVE_BORDER; i++) {
    if (y == 0)
      memcpy (start - i * job->stride, start, size);
    if (y == job->frame.height - 1)
      memcpy (start + i * job->stride, start, size);
  }
}

CUV_VECTORIZED static void
convert_row (const CuvAdaptiveJob *job, gint y)
{
  guint32 *row = job->picture + cuv_adaptive_at (job, 0, y);
  gint width = job->frame.width;

  cuv_frame_read_pixel_row (&job->frame, y, row);
  for (gint x = 0; x < width; x++)
    row[x] = cuv_color_from_pixel (row[x]);
  repeat_edges (job, job->picture, y);
}

static void
add_district_costs (const CuvAdaptiveJob *job, const CuvProbe *probes,
    CuvOffset shift, gint *districts)
{
  for (gint i = 0; i < CUV_PROBES; i++)
    districts[cuv_probe_district (i)] += cuv_probe_cost (job, probes[i], shift);
}

CUV_INLINE void
add_costs (const guint32 *colors, CuvProbe probe, ptrdiff_t step,
    gint n_candidates, gint *costs)
{
  INDEPENDENT
  for (gint i = 0; i < n_candidates; i++)
    costs[i] += cuv_probe_cost_of (probe, cuv_luma (colors[i * step]));
}

/* Ranks a row of candidates, and gives up once all are worse than @to_beat. */
CUV_VECTORIZED static guint32
rank_candidates (const CuvAdaptiveJob *job, const CuvProbe *probes, gint round,
    gint row, guint32 to_beat)
{
  CuvOffset center = cuv_search_best (job, round);
  gint reach = cuv_search_reach (job, round);
  CuvOffset leftmost = cuv_search_candidate (job, round, center, -reach, row);
  const guint32 *picture =
      job->picture + cuv_adaptive_at (job, leftmost.x, leftmost.y);
  gint step = round == 0 ? job->search_step : 1;
  gint costs[CUV_WARP] = { 0 };
  guint32 best = 0;

  for (gint first = 0; first < CUV_PROBES && best <= to_beat;
       first += CUV_PROBE_COLUMNS) {
    for (gint i = first; i < first + CUV_PROBE_COLUMNS; i++)
      /* Whole vectors are quicker, and at worst reach into the next row. */
      if (step == 1)
        add_costs (picture + probes[i].at, probes[i], 1, CUV_WARP, costs);
      else
        add_costs (
            picture + probes[i].at, probes[i], step, 2 * reach + 1, costs);

    best = G_MAXUINT32;
    for (gint column = -reach; column <= reach; column++)
      best = MIN (best, cuv_search_rank (costs[column + reach], column, row));
  }
  return best;
}

/* From the middle outwards, where the best is likeliest. */
static void
search (const CuvAdaptiveJob *job, const CuvProbe *probes, gint round)
{
  gint reach = cuv_search_reach (job, round);
  guint32 best = G_MAXUINT32;

  for (gint i = 0; i <= 2 * reach; i++) {
    gint row = i % 2 ? -(i + 1) / 2 : i / 2;
    guint32 rank = rank_candidates (job, probes, round, row, best);

    job->view->best_in_row[round][row + reach] = rank;
    best = MIN (best, rank);
  }
}

static void
find_view (const CuvAdaptiveJob *job)
{
  CuvProbe probes[CUV_PROBES];
  CuvDistrictCosts costs = { 0 };
  gint bins[CUV_GAIN_BINS] = { 0 };

  for (gint i = 0; i < CUV_PROBES; i++)
    probes[i] = cuv_probe_get (job, i);
  for (gint round = 0; round < cuv_search_n_rounds (job); round++)
    search (job, probes, round);

  CuvOffset shift = cuv_search_best (job, cuv_search_n_rounds (job));

  add_district_costs (job, probes, (CuvOffset){ 0, 0 }, costs.unmoved);
  add_district_costs (job, probes, shift, costs.moved);
  if (!cuv_districts_approve (&costs))
    shift = (CuvOffset){ 0, 0 };
  for (gint i = 0; i < CUV_PROBES; i++) {
    gint bin = cuv_probe_gain_bin (job, probes[i], i, shift);

    if (bin >= 0)
      bins[bin]++;
  }
  cuv_view_commit (job, shift, bins);
}

CUV_VECTORIZED static void
expect_row (const CuvAdaptiveJob *shared, gint y)
{
  const CuvAdaptiveJob job = *shared;
  gint gain = job.view->gain;
  ptrdiff_t at = cuv_adaptive_at (&job, 0, y);
  ptrdiff_t place = cuv_adaptive_place (&job.scene, job.view->shift, 0, y);

  INDEPENDENT
  for (gint x = 0; x < job.frame.width; x++)
    job.expected[at + x] =
        cuv_adaptive_expect (&job.scene, place + x, gain, job.picture[at + x]);
  repeat_edges (shared, job.expected, y);
}

/* Pixels on their way through the samples. */
typedef struct
{
  guint32 color[RUN], texture[RUN];
  gint threshold[RUN], enough[RUN], nearest[RUN], second[RUN];
} Comparison;

CUV_INLINE gboolean
has_unmatched (const Comparison *run, gint first)
{
  gint unmatched = 0;

#pragma GCC unroll 1
  for (gint i = first; i < first + LANES; i++)
    unmatched |= run->second[i] > run->enough[i];
  return unmatched;
}

CUV_INLINE void
compare_with_sample (const CuvAdaptiveScene *scene, ptrdiff_t place, gint slot,
    Comparison *run, gint first)
{
  INDEPENDENT
#pragma GCC unroll 1
  for (gint i = first; i < first + LANES; i++) {
    CuvDistances distances = cuv_distances_add_sample (
        (CuvDistances){ run->nearest[i], run->second[i] }, scene, place + i,
        slot, (CuvAppearance){ run->color[i], run->texture[i] });

    run->nearest[i] = distances.nearest;
    run->second[i] = distances.second;
  }
}

/* Sample by sample, so that memory is read in order. */
CUV_INLINE void
compare_with_samples (const CuvAdaptiveScene *scene, ptrdiff_t place,
    Comparison *run, gint length)
{
  gint waiting[RUN / LANES], n_waiting = 0;

  for (gint first = 0; first < length; first += LANES)
    if (has_unmatched (run, first))
      waiting[n_waiting++] = first;
  for (gint slot = 0; slot < CUV_ADAPTIVE_SAMPLES && n_waiting; slot++) {
    gint n_left = 0;

    for (gint i = 0; i < n_waiting; i++) {
      /* The planes are too many for the processor to foresee. */
      const CuvAppearance *ahead = scene->samples + place + waiting[i] +
          (ptrdiff_t) MIN (slot + 2, CUV_ADAPTIVE_SAMPLES - 1) *
              scene->plane_size;

      __builtin_prefetch (ahead);
      __builtin_prefetch (ahead + LANES - 1);
      compare_with_sample (scene, place, slot, run, waiting[i]);
      waiting[n_left] = waiting[i];
      n_left += has_unmatched (run, waiting[i]);
    }
    n_waiting = n_left;
  }
}

/* The last lanes of a row may pass its end. They read the planes' padding, or
 * the next plane, and their results are not used. */
CUV_INLINE void
compare_run (const CuvAdaptiveJob *job, gint x, gint y, gint length)
{
  ptrdiff_t at = cuv_adaptive_at (job, x, y);
  ptrdiff_t place = cuv_adaptive_place (&job->scene, job->view->shift, x, y);
  gint play = cuv_adaptive_play (job);
  Comparison run = { 0 };

  INDEPENDENT
  for (gint i = 0; i < CUV_ROUND_UP (length, LANES); i++) {
    CuvAppearance look =
        cuv_appearance_read (job->picture + at + i, job->stride);
    CuvDistances distances = cuv_distances_from_mean (job, at + i, look);

    run.color[i] = look.color;
    run.texture[i] = look.texture;
    run.nearest[i] = distances.nearest;
    run.second[i] = distances.second;
    run.threshold[i] = cuv_adaptive_threshold (job, at + i, place + i);
    run.enough[i] = cuv_adaptive_close_enough (job, run.threshold[i]);
  }

  memcpy (job->texture + at, run.texture, length * sizeof (guint32));
  compare_with_samples (&job->scene, place, &run, length);
  for (gint i = 0; play > 0 && i < length; i++)
    if (run.second[i] > run.enough[i])
      run.second[i] = cuv_min (
          run.second[i], cuv_adaptive_distance_nearby (job, x + i, y, play));

  INDEPENDENT
  for (gint i = 0; i < length; i++)
    job->evidence[at + i] = cuv_adaptive_evidence (job, at + i, place + i,
        run.texture[i], run.threshold[i], run.second[i]);
}

CUV_VECTORIZED static void
compare_row (const CuvAdaptiveJob *shared, gint y)
{
  const CuvAdaptiveJob job = *shared;

  for (gint x = 0; x < job.frame.width; x += RUN)
    compare_run (&job, x, y, MIN (RUN, job.frame.width - x));
}

/* @sums has room for CUV_FAR_RADIUS more on each side. */
CUV_INLINE void
sum_columns (const CuvAdaptiveJob *job, gint y, gint radius, guint32 *sums)
{
  gint width = job->frame.width;

  memset (sums, 0, CUV_ROUND_UP (width, 32) * sizeof *sums);
  for (gint dy = -radius; dy <= radius; dy++) {
    const guint32 *row = job->evidence +
        cuv_adaptive_at (job, 0, CLAMP (y + dy, 0, job->frame.height - 1));

    for (gint x = 0; x < width; x++)
      sums[x] += cuv_evidence_scores (row[x]);
  }
  for (gint i = 1; i <= radius; i++) {
    sums[-i] = sums[0];
    sums[width - 1 + i] = sums[width - 1];
  }
}

CUV_VECTORIZED static void
weigh_row (const CuvAdaptiveJob *job, gint y)
{
  guint32 room[2][CUV_MAX_FRAME_SIDE + 2 * CUV_FAR_RADIUS];
  guint32 *near = room[0] + CUV_FAR_RADIUS, *far = room[1] + CUV_FAR_RADIUS;
  const guint32 *evidence = job->evidence + cuv_adaptive_at (job, 0, y);

  sum_columns (job, y, CUV_NEAR_RADIUS, near);
  sum_columns (job, y, CUV_FAR_RADIUS, far);
  for (gint word = 0; word < job->strong.stride; word++) {
    guint32 strong = 0, weak = 0, recolored = 0, shaded = 0;
    guint32 restless = 0, solid = 0;
    gint length = MIN (32, job->frame.width - 32 * word);

    for (gint bit = 0; bit < length; bit++) {
      gint x = 32 * word + bit;
      CuvVerdict verdict = cuv_evidence_weigh (evidence[x],
          cuv_sum_around (near + x, 1, CUV_NEAR_RADIUS),
          cuv_sum_around (far + x, 1, CUV_FAR_RADIUS));

      strong |= verdict.strong << bit;
      weak |= verdict.weak << bit;
      recolored |= verdict.recolored << bit;
      shaded |= verdict.shaded << bit;
      restless |= verdict.restless << bit;
      solid |= verdict.solid << bit;
    }
    cuv_outline_store (job, word, y,
        (CuvVerdict){ strong, weak, recolored, shaded, restless, solid });
  }
}

static void
seed_row (const CuvAdaptiveJob *job, gint y)
{
  for (gint word = 0; word < job->strong.stride; word++)
    cuv_outline_seed (job, word, y);
}

static void
widen_row (const CuvAdaptiveJob *job, gint y)
{
  for (gint word = 0; word < job->strong.stride; word++)
    cuv_outline_widen (job, word, y);
}

static void
fill_row (const CuvAdaptiveJob *job, gint y)
{
  for (gint word = 0; word < job->strong.stride; word++)
    cuv_outline_fill (job, word, y);
}

static void
measure_fit (const CuvAdaptiveJob *job)
{
  *job->fit = (CuvFit){ .shift = job->view->shift };
  for (gint district = 0; district < CUV_DISTRICTS; district++)
    for (gint i = 0; i < CUV_DISTRICT_PROBES; i++)
      cuv_fit_add_probe (job, district, i, &job->fit->districts[district]);
}

static void
classify (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  for_each_row (backend, job, convert_row);
  if (!job->first_frame)
    find_view (job);
  for_each_row (backend, job, expect_row);
  for_each_row (backend, job, compare_row);
  for_each_row (backend, job, weigh_row);
  for_each_row (backend, job, seed_row);
  for_each_row (backend, job, widen_row);
  for_each_row (backend, job, fill_row);
  if (!job->first_frame)
    measure_fit (job);
}

CUV_INLINE void
learn_word (
    const CuvAdaptiveJob *job, const CuvAdaptiveView *view, gint word, gint y)
{
  gint first = 32 * word, length = MIN (32, job->frame.width - first);
  ptrdiff_t at = cuv_adaptive_at (job, first, y);
  ptrdiff_t place = cuv_adaptive_place (&job->scene, view->shift, first, y);
  CuvStanding standings = cuv_standing_of_word (job, word, y);
  guint32 unseen = 0, busy = 0;

  for (gint i = 0; i < length; i++)
    unseen |= (guint32) (job->scene.slack[place + i] == 0) << i;
  for (guint32 left = unseen; left; left &= left - 1) {
    gint i = __builtin_ctz (left);

    cuv_adaptive_see_first (job, first + i, y, place + i);
  }
  if (job->rates.frozen)
    return;

  INDEPENDENT
  for (gint i = 0; i < length; i++)
    cuv_adaptive_follow (
        job, view, at + i, place + i, cuv_standing_of_bit (standings, i));
  for (gint i = 0; i < length; i++)
    busy |= cuv_adaptive_needs_revising (job, view, first + i, y, place + i,
                cuv_standing_of_bit (standings, i))
        << i;
  for (; busy; busy &= busy - 1) {
    gint i = __builtin_ctz (busy);

    cuv_adaptive_revise (
        job, first + i, y, place + i, cuv_standing_of_bit (standings, i));
  }
}

CUV_VECTORIZED static void
learn_row (const CuvAdaptiveJob *shared, gint y)
{
  const CuvAdaptiveJob job = *shared;
  const CuvAdaptiveView view = *job.view;

  for (gint word = 0; word < job.cleaned.stride; word++) {
    cuv_standing_prepare (&job, word, y);
    learn_word (&job, &view, word, y);
  }
}

static void
learn (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  for_each_row (backend, job, learn_row);
}

static void
render_row (const CuvAdaptiveJob *job, gint y)
{
  for (gint x = 0; x < job->frame.width; x++)
    cuv_scene_render (job, x, y);
}

static void
render (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  for_each_row (backend, job, render_row);
}

static void
move_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvAdaptiveMove move = *(const CuvAdaptiveMove *) data;

  for (gint y = (gint) first; y < (gint) end; y++)
    for (gint x = 0; x < move.width; x++)
      cuv_move_place (&move, x, y);
}

static void
move_plane (CuvBackend *backend, const CuvAdaptiveMove *move)
{
  cuv_backend_parallel_for (
      backend, move->height, ROWS_AT_A_TIME, move_rows, (gpointer) move);
}

const CuvAdaptiveOps cuv_adaptive_cpu_ops = { classify, learn, render,
  move_plane };
