/* The painter's kernels. */
#include "device/warp.cuh"
#include "paint/strip.h"

/* A block for each cell of each shape, and a thread for each sample. */
extern "C" __global__ void
cuv_paint_measure_cells (const __grid_constant__ CuvBatch batch)
{
  __shared__ unsigned long long warp_sums[CUV_CELL_SAMPLES / CUV_WARP];
  const CuvShape *shape = &batch.shapes[blockIdx.y];

  if (!cuv_shape_has_cell (shape, blockIdx.x))
    return;

  unsigned long long sum =
      cuv_shape_read_sample (shape, &batch.frame, blockIdx.x, threadIdx.x);

  for (int distance = CUV_WARP / 2; distance > 0; distance /= 2)
    sum += __shfl_down_sync (ALL_LANES, sum, distance);
  if (threadIdx.x % CUV_WARP == 0)
    warp_sums[threadIdx.x / CUV_WARP] = sum;
  __syncthreads ();

  if (threadIdx.x == 0) {
    for (int warp = 1; warp < CUV_CELL_SAMPLES / CUV_WARP; warp++)
      sum += warp_sums[warp];
    batch.cells[blockIdx.y * CUV_PATCH_CELLS + blockIdx.x] =
        cuv_mean_of_samples (sum);
  }
}

/* The constant cache, which holds parameters, serves a warp one address at a
 * time. Hiding where the pointer comes from makes these ordinary loads. */
CUV_INLINE CuvShape
load_shape (const CuvShape *from)
{
  asm("" : "+l"(from));
  return *from;
}

/* Lists the shapes that touch @tile, in order. Each thread tests one. */
CUV_INLINE int32_t
list_nearby (const CuvBatch *batch, CuvRect tile, CuvShape *nearby)
{
  static_assert (CUV_PAINT_TILE == CUV_WARP &&
      CUV_PAINT_TILE * CUV_TILE_STRIPS >= CUV_BATCH_SHAPES);
  __shared__ int32_t warp_counts[CUV_TILE_STRIPS];
  int32_t index = threadIdx.y * CUV_WARP + threadIdx.x;
  CuvShape shape;
  bool touches = false;

  if (index < batch->n_shapes) {
    shape = load_shape (&batch->shapes[index]);
    touches = cuv_batch_touches (batch, &shape, tile);
  }

  uint32_t lanes = __ballot_sync (ALL_LANES, touches);

  if (threadIdx.x == 0)
    warp_counts[threadIdx.y] = __popc (lanes);

  int32_t n_nearby = __syncthreads_count (touches);

  if (touches) {
    int32_t place = __popc (lanes & ((1U << threadIdx.x) - 1));

    for (uint32_t warp = 0; warp < threadIdx.y; warp++)
      place += warp_counts[warp];
    nearby[place] = shape;
  }
  __syncthreads ();
  return n_nearby;
}

/* A block for each tile, and a thread for each strip. */
extern "C" __global__ void
cuv_paint_tiles (const __grid_constant__ CuvBatch batch)
{
  __shared__ CuvShape nearby[CUV_BATCH_SHAPES];
  CuvRect tile = cuv_batch_tile (&batch, blockIdx.x, blockIdx.y);
  int32_t x = tile.x + threadIdx.x;
  int32_t top = tile.y + threadIdx.y * CUV_STRIP_ROWS;
  bool inside = x < tile.x + tile.width;
  uint32_t foreground = inside && batch.mask.data
      ? cuv_batch_read_foreground (&batch, x, top)
      : 0;
  int32_t n_nearby = list_nearby (&batch, tile, nearby);

  if (inside && (n_nearby > 0 || foreground))
    cuv_batch_paint_strip (&batch, nearby, n_nearby, x, top, foreground);
}
