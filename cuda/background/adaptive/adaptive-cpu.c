/* The adaptive method on the CPU: the order of the passes, and the small ones.
 * A pass works on its own copy of the job, which lets the compiler use vector
 * code. */
#include <string.h>

#include "background/adaptive/adaptive-ops.h"
#include "background/adaptive/bands.h"
#include "background/adaptive/fit.h"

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
  cuv_backend_parallel_for (backend, job->frame.height, CUV_BAND_ROWS, run_rows,
      &(RowPass){ job, func });
}

static void
for_each_band (
    CuvBackend *backend, const CuvAdaptiveJob *job, CuvRangeFunc func)
{
  cuv_backend_parallel_for (
      backend, job->frame.height, CUV_BAND_ROWS, func, (gpointer) job);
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
  CUV_INDEPENDENT
  for (gint i = 0; i < n_candidates; i++)
    costs[i] += cuv_probe_cost_of (probe, cuv_luma (colors[i * step]));
}

/* Ranks a row of candidates, and gives up once all are worse than @to_beat. */
CUV_VECTORIZED static guint32
rank_candidates (const CuvAdaptiveJob *job, const CuvProbe *probes, gint round,
    CuvOffset center, gint row, guint32 to_beat)
{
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
static CuvOffset
search (const CuvAdaptiveJob *job, const CuvProbe *probes, gint round,
    CuvOffset center)
{
  gint reach = cuv_search_reach (job, round);
  guint32 best = G_MAXUINT32;

  for (gint i = 0; i <= 2 * reach; i++) {
    gint row = i % 2 ? -(i + 1) / 2 : i / 2;
    guint32 rank = rank_candidates (job, probes, round, center, row, best);

    best = MIN (best, rank);
  }
  return cuv_search_decode (job, round, center, best);
}

static void
find_view (const CuvAdaptiveJob *job)
{
  CuvProbe probes[CUV_PROBES];
  CuvDistrictCosts costs = { 0 };
  gint bins[CUV_GAIN_BINS] = { 0 };
  CuvOffset shift = { 0, 0 };

  for (gint i = 0; i < CUV_PROBES; i++)
    probes[i] = cuv_probe_get (job, i);
  for (gint round = 0; round < cuv_search_n_rounds (job); round++)
    shift = search (job, probes, round, shift);

  add_district_costs (job, probes, (CuvOffset){ 0, 0 }, costs.unmoved);
  add_district_costs (job, probes, shift, costs.moved);
  if (!cuv_districts_approve (&costs))
    shift = (CuvOffset){ 0, 0 };
  for (gint i = 0; i < CUV_PROBES; i++) {
    gint bin = cuv_probe_gain_bin (job, probes[i], i, shift);

    if (bin >= 0)
      bins[bin]++;
  }
  cuv_view_commit (job, shift, cuv_view_choose_gain (bins));
}

CUV_INLINE void
expect_with_gain (const CuvAdaptiveJob *job, gint y, gint gain)
{
  ptrdiff_t at = cuv_adaptive_at (job, 0, y);
  ptrdiff_t place = cuv_adaptive_place (&job->scene, job->view->shift, 0, y);

  CUV_INDEPENDENT
  for (gint x = 0; x < job->frame.width; x++)
    job->expected[at + x] =
        cuv_expect_color (cuv_scene_relit_mean (&job->scene, place + x, gain),
            job->scene.slack[place + x] != 0, job->picture[at + x]);
}

CUV_VECTORIZED static void
expect_row (const CuvAdaptiveJob *shared, gint y)
{
  const CuvAdaptiveJob job = *shared;

  /* In steady light the code is shorter. */
  if (job.view->gain == 0)
    expect_with_gain (&job, y, 0);
  else
    expect_with_gain (&job, y, job.view->gain);
  repeat_edges (shared, job.expected, y);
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
  for_each_band (backend, job, cuv_band_compare);
  for_each_band (backend, job, cuv_band_weigh);
  for_each_band (backend, job, cuv_band_seed);
  for_each_band (backend, job, cuv_band_widen);
  for_each_band (backend, job, cuv_band_fill);
  if (!job->first_frame)
    measure_fit (job);
}

static void
learn (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  for_each_band (backend, job, cuv_band_learn);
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
      backend, move->height, CUV_BAND_ROWS, move_rows, (gpointer) move);
}

const CuvAdaptiveOps cuv_adaptive_cpu_ops = { classify, learn, render,
  move_plane };
