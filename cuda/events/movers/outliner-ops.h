/* One frame's work for the outliner, as both back ends get it. */
#pragma once

#include "device/kernel.h"
#include "events/movers/outline.h"

/* Cells that a block marks, which cross the bus in one write. */
#define CUV_CELLS_PER_BLOCK 16

typedef struct
{
  CuvFrame frame;
  CuvSketch sketch;
  CuvMemory memory;
  CuvSpared spared;
  CuvTiles tiles;
  CuvCameraChange *camera;
  /* For each pixel. Kernels have these in shared memory and registers. */
  uint32_t *expected, *states;

  /* In the host's memory. */
  CuvCameraChange *reported_camera;
  uint32_t *cells;
  int32_t cell_columns, cell_rows;
} CuvOutlinerArgs;

CUV_INLINE const uint16_t *
cuv_outliner_remembered_luma (const CuvOutlinerArgs *args)
{
  return args->memory.before +
      (size_t) (CUV_PLANE_USUAL + CUV_SKETCH_LUMA) * args->memory.plane_size;
}

CUV_KERNEL ("outliner", outliner_take_sketch, CuvOutlinerArgs);
CUV_KERNEL ("outliner", outliner_match_tiles, CuvOutlinerArgs);
CUV_KERNEL ("outliner", outliner_count_votes, CuvOutlinerArgs);
CUV_KERNEL ("outliner", outliner_mark_cells, CuvOutlinerArgs);

#ifndef __CUDACC__
void cuv_outliner_run_cpu (CuvBackend *backend, CuvOutlinerArgs *args);
void cuv_outliner_run_cuda (CuvBackend *backend, CuvOutlinerArgs *args);
#endif
