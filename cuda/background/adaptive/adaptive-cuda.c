#include "background/adaptive/adaptive-kernels.h"
#include "background/adaptive/adaptive-ops.h"
#include "background/adaptive/view.h"

static const CuvKernel convert_kernel = { "adaptive", "adaptive_convert" };
static const CuvKernel search_kernel = { "adaptive", "adaptive_search" };
static const CuvKernel view_kernel = { "adaptive", "adaptive_view" };
static const CuvKernel expect_kernel = { "adaptive", "adaptive_expect" };
static const CuvKernel compare_kernel = { "adaptive", "adaptive_compare" };
static const CuvKernel weigh_kernel = { "adaptive", "adaptive_weigh" };
static const CuvKernel seed_kernel = { "adaptive", "adaptive_seed" };
static const CuvKernel widen_kernel = { "adaptive", "adaptive_widen" };
static const CuvKernel fill_kernel = { "adaptive", "adaptive_fill" };
static const CuvKernel surround_kernel = { "adaptive", "adaptive_surround" };
static const CuvKernel learn_kernel = { "adaptive", "adaptive_learn" };
static const CuvKernel render_kernel = { "adaptive", "adaptive_render" };

/* Launches a thread for each piece of @width by @height pixels. */
static void
launch_over_frame (CuvBackend *backend, const CuvKernel *kernel,
    const CuvAdaptiveJob *job, gint width, gint height)
{
  CuvGrid grid = {
    .blocks = { CUV_DIV_UP (job->frame.width, 32 * width),
        CUV_DIV_UP (job->frame.height, CUV_ADAPTIVE_BLOCK_ROWS * height) },
    .threads = { 32, CUV_ADAPTIVE_BLOCK_ROWS },
  };

  cuv_backend_launch (backend, kernel, grid, job);
}

static void
find_view (CuvBackend *backend, CuvAdaptiveJob job)
{
  CuvGrid grid = { .threads = { 32, CUV_ADAPTIVE_VIEW_WARPS } };

  for (gint round = 0; round < cuv_search_n_rounds (&job); round++) {
    job.search_round = round;
    grid.blocks[0] = 2 * cuv_search_reach (&job, round) + 1;
    cuv_backend_launch (backend, &search_kernel, grid, &job);
  }
  grid.blocks[0] = 1;
  cuv_backend_launch (backend, &view_kernel, grid, &job);
}

static void
classify (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  launch_over_frame (backend, &convert_kernel, job, 4, 1);
  if (!job->first_frame)
    find_view (backend, *job);
  launch_over_frame (backend, &expect_kernel, job, 1, 1);
  launch_over_frame (backend, &compare_kernel, job, 1, 1);
  launch_over_frame (backend, &weigh_kernel, job, 1,
      CUV_ADAPTIVE_TILE / CUV_ADAPTIVE_BLOCK_ROWS);
  launch_over_frame (backend, &seed_kernel, job, 32, 1);
  launch_over_frame (backend, &widen_kernel, job, 32, 1);
  launch_over_frame (backend, &fill_kernel, job, 32, 1);
}

static void
learn (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  launch_over_frame (backend, &surround_kernel, job, 32, 1);
  launch_over_frame (backend, &learn_kernel, job, 1, 1);
}

static void
render (CuvBackend *backend, const CuvAdaptiveJob *job)
{
  launch_over_frame (backend, &render_kernel, job, 1, 1);
}

const CuvAdaptiveOps cuv_adaptive_cuda_ops = { classify, learn, render };
