/* The passes over a frame, as each back end runs them. */
#pragma once

#include "background/knn/knn-phases.h"
#include "background/knn/knn-pixel.h"
#include "device/backend.h"

typedef struct
{
  void (*classify) (CuvBackend *backend, KnnArgs *args);
  void (*draw_phases) (CuvBackend *backend, KnnPhaseArgs *args);
  void (*render) (CuvBackend *backend, KnnRenderArgs *args);
} KnnOps;

extern const KnnOps cuv_knn_cpu_ops, cuv_knn_cuda_ops;
