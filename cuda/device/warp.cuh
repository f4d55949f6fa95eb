/* Sums and maxima over a whole warp. */
#pragma once

#include "device/portable.h"

#define ALL_LANES 0xffffffffU

CUV_INLINE int
lane_index ()
{
  return threadIdx.x % CUV_WARP;
}

CUV_INLINE int
warp_index ()
{
  return threadIdx.x / CUV_WARP;
}

/* Wraps around, so it also adds packed fields. */
CUV_INLINE int32_t
warp_sum (int32_t value)
{
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync (ALL_LANES, value);
#else
  for (int distance = 1; distance < CUV_WARP; distance *= 2)
    value += (uint32_t) __shfl_xor_sync (ALL_LANES, value, distance);
  return value;
#endif
}

/* The sum over this lane and those before it. */
CUV_INLINE int32_t
warp_sum_through (int32_t value)
{
  for (int distance = 1; distance < CUV_WARP; distance *= 2) {
    int32_t earlier = __shfl_up_sync (ALL_LANES, value, distance);

    value += lane_index () >= distance ? earlier : 0;
  }
  return value;
}

CUV_INLINE int32_t
warp_max (int32_t value)
{
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync (ALL_LANES, value);
#else
  for (int distance = 1; distance < CUV_WARP; distance *= 2)
    value = cuv_max (value, __shfl_xor_sync (ALL_LANES, value, distance));
  return value;
#endif
}
