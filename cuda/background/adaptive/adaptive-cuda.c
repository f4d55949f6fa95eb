/* The adaptive method's launches. */
#include "background/adaptive/adaptive-kernels.h"
#include "background/adaptive/adaptive-ops.h"
#include "background/adaptive/fit.h"

/* Launches a thread for each piece of @width by @height pixels. */
static void
launch_over_frame (CuvBackend *backend, CUV_LAUNCH (CuvAdaptiveJob) kernel,
    const CuvAdaptiveJob *job, gint width, gint height)
{
  CuvGrid grid = {
    .blocks = { CUV_DIV_UP (job->frame.width, 32 * width),
        CUV_DIV_UP (job->frame.height, CUV_ADAPTIVE_BLOCK_ROWS * height) },
    .threads = { 32, CUV_ADAPTIVE_BLOCK_ROWS },
  };

  kernel (backend, grid, job);
}

static void
find_view (CuvBackend *backend, CuvAdaptiveJob job)
{
  CuvGrid grid = { .threads = { 32, CUV_ADAPTIVE_VIEW_WARPS } };

  for (gint round = 0; round < cuv_search_n_rounds (&job); round++) {
    job.search_round = round;
    grid.blocks[0] = 2 * cuv_search_reach (&job, round) + 1;
    adaptive_search (backend, grid, &job);
  }
  grid.blocks[0] = 1;
  adaptive_view (backend, grid, &job);
}

static void
classify (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  launch_over_frame (backend, adaptive_convert, job, 4, 1);
  if (!job->first_frame)
    find_view (backend, *job);
  launch_over_frame (backend, adaptive_expect, job, 1, 1);
  launch_over_frame (backend, adaptive_compare, job, 1, 1);
  launch_over_frame (backend, adaptive_weigh, job, 1,
      CUV_ADAPTIVE_TILE / CUV_ADAPTIVE_BLOCK_ROWS);
  launch_over_frame (backend, adaptive_seed, job, 32, 1);
  launch_over_frame (backend, adaptive_widen, job, 32, 1);
  launch_over_frame (backend, adaptive_fill, job, 32, 1);
  if (!job->first_frame)
    adaptive_measure_fit (backend,
        (CuvGrid){
            .blocks = { CUV_DISTRICTS }, .threads = { CUV_DISTRICT_PROBES } },
        job);
}

static void
learn (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  launch_over_frame (backend, adaptive_surround, job, 32, 1);
  launch_over_frame (backend, adaptive_learn, job, 1, 1);
}

static void
render (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  launch_over_frame (backend, adaptive_render, job, 1, 1);
}

static void
move_plane (CuvBackend *backend, const CuvAdaptiveMove *move)
{
  adaptive_move (backend, cuv_grid_for_items (move->width, move->height), move);
}

const CuvAdaptiveOps cuv_adaptive_cuda_ops = { classify, learn, render,
  move_plane };
