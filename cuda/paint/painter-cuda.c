/* The painter's launches. */
#include "paint/batch.h"

void
cuv_batch_paint_cuda (CuvBackend *backend, CuvBatch *batch, bool has_cells)
{
  CuvGrid cells = {
    .blocks = { CUV_PATCH_CELLS, batch->n_shapes },
    .threads = { CUV_CELL_SAMPLES },
  };
  CuvGrid tiles = {
    .blocks = { CUV_DIV_UP (batch->area.width, CUV_PAINT_TILE),
        CUV_DIV_UP (batch->area.height, CUV_PAINT_TILE) },
    .threads = { CUV_PAINT_TILE, CUV_TILE_STRIPS },
  };

  if (has_cells)
    cuv_paint_measure_cells (backend, cells, batch);
  cuv_paint_tiles (backend, tiles, batch);
}
