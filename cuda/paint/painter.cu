/* The painter's kernels. */
#include "device/items.cuh"
#include "device/warp.cuh"
#include "paint/drawings.h"
#include "paint/strip.h"

/* A block owns one cell of one shape, and a thread one of its samples. Blocks
 * without a cell leave whole, before the barrier, which lets the first thread
 * read every warp's sum. */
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

/* Lists the shapes that touch @tile, in order. Each thread tests one. The first
 * barrier completes the warps' counts, from which a thread learns its place in
 * the list, and the second completes the list. */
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

/* A block owns a tile, and a thread a strip of its pixels, with the chroma that
 * those own. Threads outside the frame stay for list_nearby()'s barriers. */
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

/* A block owns 32 by 8 pixels, and a thread one of them, with the chroma that
 * it owns. Threads share nothing, so there is no barrier. */
extern "C" __global__ void
cuv_paint_layer (const __grid_constant__ CuvLayerJob job)
{
  int32_t x = cuv_item_x ();
  int32_t y = cuv_item_y ();

  if (x < job.frame.width && y < job.frame.height)
    cuv_layer_paint_pixel (&job, x, y);
}

/* A block owns 32 by 8 pixels of one plate, and a thread one of them. It leaves
 * a pixel that a later plate covers, so each is written once, with no barrier.
 */
extern "C" __global__ void
cuv_paint_captions (const __grid_constant__ CuvCaptionJob job)
{
  const CuvPlate *plate = &job.plates[blockIdx.z];
  int32_t column = cuv_item_x ();
  int32_t row = cuv_item_y ();

  if (column >= plate->box.width || row >= plate->box.height)
    return;
  for (int32_t i = blockIdx.z + 1; i < job.n_plates; i++) {
    CuvRect later = job.plates[i].box;

    if ((uint32_t) (plate->box.x + column - later.x) < (uint32_t) later.width &&
        (uint32_t) (plate->box.y + row - later.y) < (uint32_t) later.height)
      return;
  }
  cuv_plate_paint_pixel (plate, &job.frame, column, row);
}
