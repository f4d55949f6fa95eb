#include "paint/batch.h"

static const CuvKernel measure_cells = { "painter", "measure_cells" };
static const CuvKernel paint_tiles = { "painter", "paint_tiles" };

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
    cuv_backend_launch (backend, &measure_cells, cells, batch);
  cuv_backend_launch (backend, &paint_tiles, tiles, batch);
}
