/* KNN's launches. */
#include "background/knn/knn-kernels.h"
#include "background/knn/knn-ops.h"

static void
classify (CuvBackend *backend, KnnArgs *args)
{
  guint n_runs = CUV_DIV_UP (args->planes.plane_size, KNN_BLOCK_PIXELS);
  CuvGrid grid = {
    .blocks = { cuv_backend_pace (backend, n_runs, KNN_BLOCK_THREADS) },
    .threads = { KNN_BLOCK_THREADS },
  };

  if (grid.blocks[0] < n_runs)
    knn_classify_paced (backend, grid, args);
  else
    knn_classify_frame (backend, grid, args);
}

static void
draw_phases (CuvBackend *backend, KnnPhaseArgs *args)
{
  knn_draw_frame_phases (backend,
      cuv_grid_for_items (args->stride / KNN_DRAW_RUN, args->height), args);
}

static void
render (CuvBackend *backend, KnnRenderArgs *args)
{
  knn_render (backend,
      cuv_grid_for_items (args->planes.width, args->planes.height), args);
}

const KnnOps cuv_knn_cuda_ops = { classify, draw_phases, render };
