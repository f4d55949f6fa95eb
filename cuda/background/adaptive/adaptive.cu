/* The adaptive method's kernels. Where no more is said, a block owns 32 by 8 of
 * whatever its threads own, and they share nothing. */
#include "background/adaptive/adaptive-kernels.h"
#include "background/adaptive/learn.h"
#include "background/adaptive/fit.h"
#include "device/items.cuh"
#include "device/warp.cuh"
#include "frame/quad.cuh"

#define BLOCK_THREADS (32 * CUV_ADAPTIVE_BLOCK_ROWS)
#define VIEW_THREADS (32 * CUV_ADAPTIVE_VIEW_WARPS)
/* Samples that are loaded together, between two looks at the result. */
#define SAMPLE_BATCH 4

static_assert (CUV_ADAPTIVE_SAMPLES % SAMPLE_BATCH == 0, "whole batches");

CUV_INLINE int32_t
thread_in_block ()
{
  return threadIdx.y * 32 + threadIdx.x;
}

/* A pixel at the frame's edge also fills the border beyond it. */
CUV_INLINE void
fill_border (const CuvAdaptiveJob *job, uint32_t *plane, int32_t x, int32_t y,
    uint32_t value)
{
  int32_t left = x == 0 ? CUV_ADAPTIVE_BORDER : 0;
  int32_t up = y == 0 ? CUV_ADAPTIVE_BORDER : 0;
  int32_t right = x == job->frame.width - 1 ? CUV_ADAPTIVE_BORDER : 0;
  int32_t down = y == job->frame.height - 1 ? CUV_ADAPTIVE_BORDER : 0;

#pragma unroll 1
  for (int32_t row = y - up; row <= y + down; row++)
#pragma unroll 1
    for (int32_t column = x - left; column <= x + right; column++)
      plane[cuv_adaptive_at (job, column, row)] = value;
}

CUV_INLINE bool
touches_edge (const CuvAdaptiveJob *job, int32_t x, int32_t y, int32_t length)
{
  return x == 0 || y == 0 || x + length >= job->frame.width ||
      y == job->frame.height - 1;
}

/* A thread owns four pixels of a row, and the border beyond them. */
extern "C" __global__ void
adaptive_convert (const __grid_constant__ CuvAdaptiveJob job)
{
  int32_t x = 4 * cuv_item_x (), y = cuv_item_y ();
  uint32_t colors[4];

  if (!cuv_adaptive_is_inside (&job, x, y))
    return;
  cuv_frame_read_quad (&job.frame, x, y, colors);
#pragma unroll
  for (int i = 0; i < 4; i++)
    colors[i] = cuv_color_from_pixel (colors[i]);

  if (!touches_edge (&job, x, y, 4)) {
    *(uint4 *) (job.picture + cuv_adaptive_at (&job, x, y)) =
        make_uint4 (colors[0], colors[1], colors[2], colors[3]);
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; i++)
    if (x + i < job.frame.width)
      fill_border (&job, job.picture, x + i, y, colors[i]);
}

/* A block ranks one row of candidates: a lane for each, with the probes shared
 * out among the warps. The barriers follow the setting up of the shared values,
 * the summing of the warps' costs, and the choice of the best. */
extern "C" __global__ void
__launch_bounds__ (VIEW_THREADS)
    adaptive_search (const __grid_constant__ CuvAdaptiveJob job)
{
  __shared__ int32_t costs[32];
  __shared__ uint32_t best;
  __shared__ CuvOffset center;
  int32_t reach = cuv_search_reach (&job, job.search_round);
  int32_t row = blockIdx.x - reach;
  int32_t column = cuv_min (threadIdx.x - reach, reach);
  int32_t cost = 0;

  if (threadIdx.y == 0)
    costs[threadIdx.x] = 0;
  if (thread_in_block () == 0) {
    best = UINT32_MAX;
    center = cuv_search_best (&job, job.search_round);
  }
  __syncthreads ();

  CuvOffset shift =
      cuv_search_candidate (&job, job.search_round, center, column, row);

  for (int32_t first = 0; first < CUV_PROBES; first += VIEW_THREADS) {
    CuvProbe own = cuv_probe_get (&job, first + thread_in_block ());

#pragma unroll
    for (int lane = 0; lane < 32; lane++) {
      CuvProbe probe = { __shfl_sync (ALL_LANES, own.at, lane),
        __shfl_sync (ALL_LANES, own.mean, lane) };

      cost += cuv_probe_cost (&job, probe, shift);
    }
  }
  atomicAdd (&costs[threadIdx.x], cost);
  __syncthreads ();
  if (threadIdx.y == 0)
    atomicMin (&best, cuv_search_rank (costs[threadIdx.x], column, row));
  __syncthreads ();
  if (thread_in_block () == 0)
    job.view->best_in_row[job.search_round][blockIdx.x] = best;
}

/* One block owns the view, and a thread three probes. All threads tally and the
 * first decides, on the shift and then on the gain; a barrier stands at each
 * handing over between them. */
extern "C" __global__ void
__launch_bounds__ (VIEW_THREADS)
    adaptive_view (const __grid_constant__ CuvAdaptiveJob job)
{
  __shared__ CuvDistrictCosts costs;
  __shared__ int32_t bins[CUV_GAIN_BINS];
  __shared__ CuvOffset shift;
  int32_t thread = thread_in_block ();
  CuvOffset none = { 0, 0 };
  CuvProbe probes[CUV_PROBES / VIEW_THREADS];

  if (thread < CUV_GAIN_BINS)
    bins[thread] = 0;
  if (thread < CUV_DISTRICTS)
    costs.unmoved[thread] = costs.moved[thread] = 0;
  if (thread == 0)
    shift = cuv_search_best (&job, cuv_search_n_rounds (&job));
#pragma unroll
  for (int i = 0; i < CUV_PROBES / VIEW_THREADS; i++)
    probes[i] = cuv_probe_get (&job, i * VIEW_THREADS + thread);
  __syncthreads ();

#pragma unroll
  for (int i = 0; i < CUV_PROBES / VIEW_THREADS; i++) {
    int32_t district = cuv_probe_district (i * VIEW_THREADS + thread);

    atomicAdd (
        &costs.unmoved[district], cuv_probe_cost (&job, probes[i], none));
    atomicAdd (&costs.moved[district], cuv_probe_cost (&job, probes[i], shift));
  }
  __syncthreads ();
  if (thread == 0 && !cuv_districts_approve (&costs))
    shift = none;
  __syncthreads ();

#pragma unroll
  for (int i = 0; i < CUV_PROBES / VIEW_THREADS; i++) {
    int32_t bin =
        cuv_probe_gain_bin (&job, probes[i], i * VIEW_THREADS + thread, shift);

    if (bin >= 0)
      atomicAdd (&bins[bin], 1);
  }
  __syncthreads ();
  if (thread == 0)
    cuv_view_commit (&job, shift, bins);
}

/* A thread owns a pixel, and the border beyond it. */
extern "C" __global__ void
adaptive_expect (const __grid_constant__ CuvAdaptiveJob job)
{
  int32_t x = cuv_item_x (), y = cuv_item_y ();

  if (!cuv_adaptive_is_inside (&job, x, y))
    return;

  ptrdiff_t at = cuv_adaptive_at (&job, x, y);
  uint32_t expected = cuv_adaptive_expect (&job.scene,
      cuv_adaptive_place (&job.scene, job.view->shift, x, y), job.view->gain,
      job.picture[at]);

  if (touches_edge (&job, x, y, 1))
    fill_border (&job, job.expected, x, y, expected);
  else
    job.expected[at] = expected;
}

/* A thread owns a pixel, and reads samples until two are close enough. */
extern "C" __global__ void
adaptive_compare (const __grid_constant__ CuvAdaptiveJob job)
{
  int32_t x = cuv_item_x (), y = cuv_item_y ();

  if (!cuv_adaptive_is_inside (&job, x, y))
    return;

  ptrdiff_t at = cuv_adaptive_at (&job, x, y);
  ptrdiff_t place = cuv_adaptive_place (&job.scene, job.view->shift, x, y);
  CuvAppearance look = cuv_appearance_read (job.picture + at, job.stride);
  CuvDistances distances = cuv_distances_from_mean (&job, at, look);
  int32_t contrast = cuv_contrast (job.expected + at, job.stride);
  int32_t threshold = cuv_adaptive_threshold (&job, at, place, contrast);
  int32_t enough = cuv_adaptive_close_enough (&job, threshold);

#pragma unroll 1
  for (int slot = 0; slot < CUV_ADAPTIVE_SAMPLES && distances.second > enough;
       slot += SAMPLE_BATCH)
#pragma unroll
    for (int i = 0; i < SAMPLE_BATCH; i++)
      distances = cuv_distances_add_sample (
          distances, &job.scene, place, slot + i, look);

  int32_t play = cuv_adaptive_play (&job);

  if (play > 0 && distances.second > enough)
    distances.second = cuv_min (
        distances.second, cuv_adaptive_distance_nearby (&job, x, y, play));
  job.texture[at] = look.texture;
  job.evidence[at] = cuv_adaptive_evidence (
      &job, at, place, look.texture, contrast, threshold, distances.second);
}

#define HALO_TILE (CUV_ADAPTIVE_TILE + 2 * CUV_FAR_RADIUS)

/* A block owns a tile, a warp every eighth word of it, and a lane one bit. The
 * tile is loaded, summed along its rows, and then down its columns; each step
 * reads what other threads wrote in the last, hence the barriers. */
extern "C" __global__ void
adaptive_weigh (const __grid_constant__ CuvAdaptiveJob job)
{
  __shared__ uint32_t scores[HALO_TILE * HALO_TILE];
  __shared__ uint32_t near[HALO_TILE * 32], far[HALO_TILE * 32];
  int32_t left = blockIdx.x * 32, top = blockIdx.y * CUV_ADAPTIVE_TILE;
  int32_t x = cuv_item_x ();

#pragma unroll
  for (int first = 0; first < HALO_TILE * HALO_TILE; first += BLOCK_THREADS) {
    int32_t i = first + thread_in_block ();

    if (i < HALO_TILE * HALO_TILE)
      scores[i] = cuv_evidence_scores (job.evidence[cuv_adaptive_at_nearest (
          &job, left - CUV_FAR_RADIUS + i % HALO_TILE,
          top - CUV_FAR_RADIUS + i / HALO_TILE)]);
  }
  __syncthreads ();
  for (int row = threadIdx.y; row < HALO_TILE; row += CUV_ADAPTIVE_BLOCK_ROWS) {
    const uint32_t *center =
        &scores[row * HALO_TILE + CUV_FAR_RADIUS + threadIdx.x];
    uint32_t near_sum = cuv_sum_around (center, 1, CUV_NEAR_RADIUS);
    uint32_t far_sum = cuv_sum_around (center, 1, CUV_FAR_RADIUS);

    near[row * 32 + threadIdx.x] = near_sum;
    far[row * 32 + threadIdx.x] = far_sum;
  }
  __syncthreads ();

  for (int row = threadIdx.y;
       row < CUV_ADAPTIVE_TILE && top + row < job.frame.height;
       row += CUV_ADAPTIVE_BLOCK_ROWS) {
    int32_t center = (row + CUV_FAR_RADIUS) * 32 + threadIdx.x;
    CuvVerdict own = {};

    if (x < job.frame.width)
      own = cuv_evidence_weigh (
          job.evidence[cuv_adaptive_at (&job, x, top + row)],
          cuv_sum_around (&near[center], 32, CUV_NEAR_RADIUS),
          cuv_sum_around (&far[center], 32, CUV_FAR_RADIUS));
    if (own.strong)
      own.novel = cuv_patch_is_novel (&job, x, top + row);

    CuvVerdict all = { __ballot_sync (ALL_LANES, own.strong),
      __ballot_sync (ALL_LANES, own.weak),
      __ballot_sync (ALL_LANES, own.recolored),
      __ballot_sync (ALL_LANES, own.shaded),
      __ballot_sync (ALL_LANES, own.restless),
      __ballot_sync (ALL_LANES, own.novel) };

    if (threadIdx.x == 0)
      cuv_outline_store (&job, blockIdx.x, top + row, all);
  }
}

/* In this kernel and the next three, a thread owns a word of a bit plane. Each
 * reads the words around its own, so they cannot be one kernel. */
extern "C" __global__ void
adaptive_seed (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, 32 * cuv_item_x (), cuv_item_y ()))
    cuv_outline_seed (&job, cuv_item_x (), cuv_item_y ());
}

extern "C" __global__ void
adaptive_widen (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, 32 * cuv_item_x (), cuv_item_y ()))
    cuv_outline_widen (&job, cuv_item_x (), cuv_item_y ());
}

extern "C" __global__ void
adaptive_fill (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, 32 * cuv_item_x (), cuv_item_y ()))
    cuv_outline_fill (&job, cuv_item_x (), cuv_item_y ());
}

extern "C" __global__ void
adaptive_surround (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, 32 * cuv_item_x (), cuv_item_y ()))
    cuv_standing_prepare (&job, cuv_item_x (), cuv_item_y ());
}

#define FIT_COUNTERS (sizeof (CuvDistrictFit) / sizeof (int32_t))

static_assert (FIT_COUNTERS <= CUV_DISTRICT_PROBES, "a thread for each");

/* A block owns a district, and a thread one of its probes. The barriers keep
 * the tallying apart from the clearing of the counters and from their copy to
 * the host. */
extern "C" __global__ void
adaptive_measure_fit (const __grid_constant__ CuvAdaptiveJob job)
{
  __shared__ CuvDistrictFit fit;
  int32_t *counters = (int32_t *) &fit;

  if (threadIdx.x < FIT_COUNTERS)
    counters[threadIdx.x] = 0;
  __syncthreads ();
  cuv_fit_add_probe (&job, blockIdx.x, threadIdx.x, &fit);
  __syncthreads ();
  if (threadIdx.x < FIT_COUNTERS)
    ((int32_t *) &job.fit->districts[blockIdx.x])[threadIdx.x] =
        counters[threadIdx.x];
  if (blockIdx.x == 0 && threadIdx.x == 0)
    job.fit->shift = job.view->shift;
}

/* A thread owns a pixel and its place in the scene; a warp, a word of masks. */
extern "C" __global__ void
adaptive_learn (const __grid_constant__ CuvAdaptiveJob job)
{
  int32_t x = cuv_item_x (), y = cuv_item_y ();

  if (!cuv_adaptive_is_inside (&job, x, y))
    return;

  const CuvAdaptiveView view = *job.view;
  ptrdiff_t place = cuv_adaptive_place (&job.scene, view.shift, x, y);
  CuvStanding standing = cuv_standing_of_bit (
      cuv_standing_of_word (&job, blockIdx.x, y), threadIdx.x);

  if (job.scene.slack[place] == 0)
    cuv_adaptive_see_first (&job, x, y, place);
  if (job.rates.frozen)
    return;
  cuv_adaptive_follow (
      &job, &view, cuv_adaptive_at (&job, x, y), place, standing);
  if (cuv_adaptive_needs_revising (&job, x, y, place, standing))
    cuv_adaptive_revise (&job, x, y, place, standing);
}

/* A thread owns a place of the plane that is written. */
extern "C" __global__ void
adaptive_move (const __grid_constant__ CuvAdaptiveMove move)
{
  if (cuv_item_x () < move.width && cuv_item_y () < move.height)
    cuv_move_place (&move, cuv_item_x (), cuv_item_y ());
}

/* A thread owns a pixel of the image. */
extern "C" __global__ void
adaptive_render (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, cuv_item_x (), cuv_item_y ()))
    cuv_scene_render (&job, cuv_item_x (), cuv_item_y ());
}
