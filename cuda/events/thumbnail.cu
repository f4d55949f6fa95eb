/* The kernel that samples a frame and its mask into a thumbnail. */
#include "device/warp.cuh"
#include "events/thumbnail.h"

/* A block owns a row of cells, a warp a cell, and a thread one of its
 * points. */
extern "C" __global__ void
take_thumbnail (const __grid_constant__ CuvThumbnailArgs args)
{
  __shared__ CuvThumbnailSum sums[CUV_THUMBNAIL_COLUMNS];
  int32_t first = blockIdx.x * CUV_THUMBNAIL_COLUMNS;
  CuvThumbnailSum sum = {};

  cuv_thumbnail_add_point (&args, first + threadIdx.y, threadIdx.x, &sum);
  sum = { { (uint32_t) warp_sum (sum.color.red_blue),
              (uint32_t) warp_sum (sum.color.green) },
    (uint32_t) warp_sum (sum.n_marked), (uint32_t) warp_sum (sum.lumas) };
  if (threadIdx.x == 0)
    sums[threadIdx.y] = sum;
  /* The first warp reads the sums of all. */
  __syncthreads ();

  /* The row crosses the bus in two writes. */
  if (threadIdx.y == 0 && threadIdx.x < CUV_THUMBNAIL_COLUMNS) {
    args.thumbnail->cells[first + threadIdx.x] =
        cuv_thumbnail_pack_cell (sums[threadIdx.x]);
    args.thumbnail->lumas[first + threadIdx.x] = sums[threadIdx.x].lumas;
  }
}
