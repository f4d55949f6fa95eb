/* What a back end does for the painter. */
#pragma once

#include "paint/batch.h"
#include "paint/drawings.h"

typedef struct
{
  /* Fills in the batch's cells. */
  void (*measure_cells) (CuvBackend *backend, const CuvBatch *batch);
  void (*paint_batch) (CuvBackend *backend, const CuvBatch *batch);
  void (*paint_layer) (CuvBackend *backend, const CuvLayerJob *job);
  void (*paint_captions) (CuvBackend *backend, const CuvCaptionJob *job);
} CuvPainterOps;

extern const CuvPainterOps cuv_painter_cpu_ops, cuv_painter_cuda_ops;
