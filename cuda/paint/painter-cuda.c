/* The painter's launches. */
#include "paint/painter-ops.h"

static void
measure_cells (CuvBackend *backend, const CuvBatch *batch)
{
  CuvGrid cells = {
    .blocks = { CUV_PATCH_CELLS, batch->n_shapes },
    .threads = { CUV_CELL_SAMPLES },
  };

  cuv_paint_measure_cells (backend, cells, batch);
}

static void
paint_batch (CuvBackend *backend, const CuvBatch *batch)
{
  CuvGrid tiles = {
    .blocks = { CUV_DIV_UP (batch->area.width, CUV_PAINT_TILE),
        CUV_DIV_UP (batch->area.height, CUV_PAINT_TILE) },
    .threads = { CUV_PAINT_TILE, CUV_TILE_STRIPS },
  };

  cuv_paint_tiles (backend, tiles, batch);
}

static void
paint_layer (CuvBackend *backend, const CuvLayerJob *job)
{
  cuv_paint_layer (
      backend, cuv_grid_for_items (job->frame.width, job->frame.height), job);
}

static void
paint_captions (CuvBackend *backend, const CuvCaptionJob *job)
{
  int32_t width = 0;
  int32_t height = 0;
  CuvGrid grid;

  for (int32_t i = 0; i < job->n_plates; i++) {
    width = cuv_max (width, job->plates[i].box.width);
    height = cuv_max (height, job->plates[i].box.height);
  }
  grid = cuv_grid_for_items (width, height);
  grid.blocks[2] = job->n_plates;
  cuv_paint_captions (backend, grid, job);
}

const CuvPainterOps cuv_painter_cuda_ops = {
  .measure_cells = measure_cells,
  .paint_batch = paint_batch,
  .paint_layer = paint_layer,
  .paint_captions = paint_captions,
};
