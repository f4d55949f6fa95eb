/* The order in which blocks take tiles. One tile can be many times the work of
 * another, and the GPU idles while a late one ends. But a video's next frame is
 * much like its last, so the tiles that were slowest go first. No result
 * depends on the order. */
#pragma once

#include "cascade/scan/scan-kernels.h"
#include "device/warp.cuh"

#define ORDER_RANKS (2 * CUV_WARP)

/* Places count back from the last tile. Without an order, small levels thus go
 * first: they have few flat windows, and are slow. */
CUV_INLINE uint32_t
order_find_place (const CuvScanJob &job)
{
  return job.is_ordered ? job.order->places[blockIdx.x] : blockIdx.x;
}

CUV_INLINE void
order_note_work (const CuvScanJob &job, uint32_t place, uint32_t work)
{
  if (threadIdx.x == 0 && job.n_to_order > 0)
    job.order->ranks[place] =
        cuv_max (ORDER_RANKS - 1 - (int32_t) sqrtf (work / 4), 0);
}

/* A counting sort by one block. The barriers stand between clearing, counting,
 * summing and placing. */
CUV_INLINE void
order_sort (const CuvScanJob &job)
{
  __shared__ uint32_t starts[ORDER_RANKS];
  /* Sixteen ranks are one load. Those past the end are rubbish. */
  auto for_each_tile = [&] (auto visit) {
    for (uint32_t first = 16 * threadIdx.x; first < job.n_to_order;
         first += 16 * CUV_DEEP_THREADS) {
      const uint4 ranks = *(const uint4 *) &job.order->ranks[first];

#pragma unroll
      for (int i = 0; i < 16; i++) {
        if (first + i < job.n_to_order)
          visit (first + i, (&ranks.x)[i / 4] >> i % 4 * 8 & 0xff);
      }
    }
  };

  if (threadIdx.x < ORDER_RANKS)
    starts[threadIdx.x] = 0;
  __syncthreads ();
  for_each_tile (
      [&] (uint32_t, uint32_t rank) { atomicAdd (&starts[rank], 1); });
  __syncthreads ();
  if (threadIdx.x < CUV_WARP) {
    uint32_t *own = &starts[2 * threadIdx.x], first = own[0], second = own[1];
    uint32_t end = warp_sum_through (first + second);

    own[0] = end - second - first;
    own[1] = end - second;
  }
  __syncthreads ();
  for_each_tile ([&] (uint32_t place, uint32_t rank) {
    job.order->places[atomicAdd (&starts[rank], 1)] = place;
  });
}
