/* Launches the outliner's kernels. */
#include "events/movers/outliner-ops.h"

#define SHIFT_THREADS CUV_ROUND_UP (CUV_SHIFTS, CUV_WARP)

void
cuv_outliner_run_cuda (CuvBackend *backend, CuvOutlinerArgs *args)
{
  outliner_take_sketch (backend,
      cuv_grid_for_items (args->sketch.width, args->sketch.height), args);
  outliner_match_tiles (backend,
      (CuvGrid){ .blocks = { args->tiles.columns, args->tiles.rows },
          .threads = { SHIFT_THREADS } },
      args);
  outliner_count_votes (
      backend, (CuvGrid){ .threads = { SHIFT_THREADS } }, args);
  outliner_mark_cells (backend,
      (CuvGrid){
          .blocks = { CUV_DIV_UP (args->cell_columns, CUV_CELLS_PER_BLOCK),
              args->cell_rows },
          .threads = { CUV_CELLS_PER_BLOCK * CUV_CELL_SIDE * CUV_CELL_SIDE } },
      args);
}
