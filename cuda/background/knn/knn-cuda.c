#include "background/knn/knn-ops.h"

static void
classify (CuvBackend *backend, KnnArgs *args)
{
  static const CuvKernel kernel = { "knn", "knn_classify_frame" };
  CuvGrid grid = {
    .blocks = { CUV_DIV_UP (args->planes.plane_size, KNN_TILE) },
    .threads = { KNN_BLOCK_THREADS },
  };

  cuv_backend_launch (backend, &kernel, grid, args);
}

static void
draw_phases (CuvBackend *backend, KnnPhaseArgs *args)
{
  static const CuvKernel kernel = { "knn", "knn_draw_frame_phases" };

  cuv_backend_launch (backend, &kernel,
      cuv_grid_for_items (args->stride / KNN_DRAW_RUN, args->height), args);
}

static void
render (CuvBackend *backend, KnnRenderArgs *args)
{
  static const CuvKernel kernel = { "knn", "knn_render" };

  cuv_backend_launch (backend, &kernel,
      cuv_grid_for_items (args->planes.width, args->planes.height), args);
}

const KnnOps cuv_knn_cuda_ops = { classify, draw_phases, render };
