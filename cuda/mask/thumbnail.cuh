/* Samples a frame and its mask into a thumbnail. */
#pragma once

#include "mask/tile.cuh"

/* A block owns a few cells, a warp one of them, and a thread one of its points.
 */
CUV_INLINE void
take_thumbnail (const CuvCleaning &cleaning, const CuvFrame &picture, int block)
{
  __shared__ CuvThumbnailSum sums[CUV_BLOCK_CELLS];
  CuvThumbnail &thumbnail = cleaning.report->thumbnail;
  int first = block * CUV_BLOCK_CELLS;
  int cell = threadIdx.x / CUV_THUMBNAIL_POINTS;
  int point = threadIdx.x % CUV_THUMBNAIL_POINTS;
  CuvThumbnailSum sum = {};

  cuv_thumbnail_add_point (&picture, &cleaning.raw, first + cell, point, &sum);
  sum = { { (uint32_t) warp_sum (sum.color.red_blue),
              (uint32_t) warp_sum (sum.color.green) },
    (uint32_t) warp_sum (sum.n_marked), (uint32_t) warp_sum (sum.lumas) };
  if (point == 0)
    sums[cell] = sum;
  /* The first warp reads the sums of all. */
  __syncthreads ();

  /* The cells cross the bus in two writes. */
  if (threadIdx.x < CUV_BLOCK_CELLS) {
    thumbnail.cells[first + threadIdx.x] =
        cuv_thumbnail_pack_cell (sums[threadIdx.x]);
    thumbnail.lumas[first + threadIdx.x] = sums[threadIdx.x].lumas;
  }
}
