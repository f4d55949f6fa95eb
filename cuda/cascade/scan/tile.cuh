/* A tile, and where its parts lie in a block's memory. */
#pragma once

#include "cascade/scan/scan-kernels.h"
#include "cascade/scan/tile.h"
#include "device/warp.cuh"

#define TILE_WARPS (CUV_TILE_THREADS / CUV_WARP)

/* For a @value that all lanes share. Once the compiler knows that, it keeps one
 * copy for the warp, and need not prepare for lanes that branch apart. */
CUV_INLINE int
uniform (int value)
{
#if __CUDA_ARCH__ >= 800
  return __shfl_sync (ALL_LANES, value, 0);
#else
  return value;
#endif
}

struct Tile : CuvTile
{
  uint8_t *work;
  int pixel_stride;
  int warp; /* of this thread, and uniform */
  const CuvPackedTrees *packed;
};

CUV_INLINE Tile
place_tile (const CuvScanJob &job, int level, int step, CuvRect windows,
    uint8_t *memory)
{
  const CuvTileLayout *layout = &job.scan.prepared.layouts[step - 1];
  const CuvTileMemory &offsets = job.memory[step - 1];
  Tile tile;

  __builtin_assume (layout->step == step);
  __builtin_assume (layout->columns == CUV_WARP);
  cuv_tile_place (&tile, &job.scan, level, layout, windows);
  tile.integral = (uint32_t *) memory;
  tile.squares = (uint32_t *) (memory + offsets.squares);
  tile.work = memory + offsets.work;
  tile.pixel_stride = offsets.pixel_stride;
  tile.warp = uniform (warp_index ());
  tile.packed = &job.packed[step - 1];
  return tile;
}
