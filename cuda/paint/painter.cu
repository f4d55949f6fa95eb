#include "paint/batch.h"

#define WARP_SIZE 32
#define ALL_LANES 0xffffffffU
#define ROWS_PER_THREAD (CUV_PAINT_TILE / CUV_PAINT_TILE_THREAD_ROWS)

/* A block for each cell of each shape, and a thread for each sample. */
extern "C" __global__ void
measure_cells (const __grid_constant__ CuvBatch batch)
{
  __shared__ unsigned long long warp_sums[CUV_CELL_SAMPLES / WARP_SIZE];
  const CuvShape *shape = &batch.shapes[blockIdx.y];

  if (!cuv_shape_has_cell (shape, blockIdx.x))
    return;

  unsigned long long sum =
      cuv_shape_read_sample (shape, &batch.frame, blockIdx.x, threadIdx.x);

  for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
    sum += __shfl_down_sync (ALL_LANES, sum, distance);
  if (threadIdx.x % WARP_SIZE == 0)
    warp_sums[threadIdx.x / WARP_SIZE] = sum;
  __syncthreads ();

  if (threadIdx.x == 0) {
    for (int warp = 1; warp < CUV_CELL_SAMPLES / WARP_SIZE; warp++)
      sum += warp_sums[warp];
    batch.cells[blockIdx.y * CUV_PATCH_CELLS + blockIdx.x] =
        cuv_mean_of_samples (sum);
  }
}

/* Lists the shapes that touch @tile, in order. Each thread tests one. */
CUV_INLINE int32_t
list_nearby (const CuvBatch *batch, CuvRect tile, uint8_t *nearby)
{
  __shared__ int32_t warp_counts[CUV_PAINT_TILE_THREAD_ROWS];
  int32_t index = threadIdx.y * WARP_SIZE + threadIdx.x;
  bool touches =
      index < batch->n_shapes && cuv_batch_shape_touches (batch, index, tile);
  uint32_t lanes = __ballot_sync (ALL_LANES, touches);

  if (threadIdx.x == 0)
    warp_counts[threadIdx.y] = __popc (lanes);

  int32_t n_nearby = __syncthreads_count (touches);

  if (touches) {
    int32_t place = __popc (lanes & ((1U << threadIdx.x) - 1));

    for (uint32_t warp = 0; warp < threadIdx.y; warp++)
      place += warp_counts[warp];
    nearby[place] = (uint8_t) index;
  }
  __syncthreads ();
  return n_nearby;
}

/* A bit for each of a thread's pixels. Their loads are in flight together. */
CUV_INLINE uint32_t
read_foreground (const CuvBatch *batch, int32_t x, int32_t top)
{
  uint32_t bits = 0;

  x = cuv_min (x, batch->frame.width - 1);
#pragma unroll
  for (int i = 0; i < ROWS_PER_THREAD; i++) {
    int32_t y = cuv_min (top + i, batch->frame.height - 1);

    bits |= (__ldg (cuv_batch_mask_at (batch, x, y)) == CUV_MASK_FOREGROUND)
        << i;
  }
  return bits;
}

/* A block for each tile, and a thread for each short column of it. */
extern "C" __global__ void
paint_tiles (const __grid_constant__ CuvBatch batch)
{
  __shared__ uint8_t nearby[CUV_BATCH_SHAPES];
  CuvRect tile = cuv_batch_tile (&batch, blockIdx.x, blockIdx.y);
  int32_t x = tile.x + threadIdx.x;
  int32_t top = tile.y + threadIdx.y * ROWS_PER_THREAD;
  int32_t bottom = cuv_min (top + ROWS_PER_THREAD, tile.y + tile.height);
  uint32_t foreground = batch.mask.data ? read_foreground (&batch, x, top) : 0;
  int32_t n_nearby = list_nearby (&batch, tile, nearby);

  if (x >= tile.x + tile.width || (n_nearby == 0 && foreground == 0))
    return;
  for (int32_t y = top; y < bottom; y++, foreground >>= 1)
    cuv_batch_paint_pixel (&batch, nearby, n_nearby, x, y, foreground & 1);
}
