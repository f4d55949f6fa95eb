/* The adaptive method's launches. */
#include <string.h>

#include "background/adaptive/adaptive-kernels.h"
#include "background/adaptive/adaptive-ops.h"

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

/* Without what changes in every frame, a launch is the same as the last time,
 * which costs the host nothing. */
static CuvAdaptiveJob
get_steady_part (const CuvAdaptiveJob *job)
{
  CuvAdaptiveJob steady = *job;

  memset (steady.frame.component, 0, sizeof steady.frame.component);
  memset (&steady.rates, 0, sizeof steady.rates);
  steady.random_key = 0;
  return steady;
}

static void
find_view (CuvBackend *backend, CuvAdaptiveJob job)
{
  CuvGrid grid = { .blocks = { CUV_PROBES / CUV_ADAPTIVE_PROBE_THREADS },
    .threads = { CUV_ADAPTIVE_PROBE_THREADS } };

  for (gint round = 0; round < cuv_search_n_rounds (&job); round++) {
    job.search_round = round;
    grid.blocks[1] = 2 * cuv_search_reach (&job, round) + 1;
    adaptive_search (backend, grid, &job);
  }
  grid.blocks[1] = 1;
  adaptive_view (backend, grid, &job);
}

static void
classify (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  const CuvAdaptiveJob steady = get_steady_part (job);
  CuvGrid tiles = { .blocks = { CUV_DIV_UP (job->frame.width, 32),
                        CUV_DIV_UP (job->frame.height, CUV_ADAPTIVE_TILE) },
    .threads = { 32, CUV_ADAPTIVE_TILE_WARPS } };

  launch_over_frame (backend, adaptive_convert, job, 4, 1);
  if (!job->first_frame)
    find_view (backend, steady);
  launch_over_frame (
      backend, adaptive_expect, &steady, 1, CUV_ADAPTIVE_EXPECT_ROWS);
  launch_over_frame (backend, adaptive_compare, &steady, 1, 1);
  adaptive_weigh (backend, tiles, &steady);
  launch_over_frame (backend, adaptive_seed, &steady, 32, 1);
  launch_over_frame (backend, adaptive_widen, &steady, 32, 1);
  launch_over_frame (backend, adaptive_fill, &steady, 32, 1);
  if (!job->first_frame)
    adaptive_measure_fit (backend,
        (CuvGrid){
            .blocks = { CUV_DISTRICTS }, .threads = { CUV_DISTRICT_PROBES } },
        &steady);
}

/* It reads the model's own copy of the picture, so the frame can go on. */
static void
learn (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  const CuvAdaptiveJob steady = get_steady_part (job);

  cuv_backend_submit (backend);
  launch_over_frame (backend, adaptive_surround, &steady, 32, 1);
  launch_over_frame (backend, adaptive_learn, job, 1, 1);
  cuv_backend_submit_unawaited (backend);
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
