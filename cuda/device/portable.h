/* For headers that both C and device code include. These use <stdint.h> types,
 * as device code has no GLib. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CUV_INLINE static __device__ __forceinline__
#else
#define CUV_INLINE static inline __attribute__ ((always_inline))
#endif

#define CUV_WARP 32

#define CUV_DIV_UP(value, unit) (((value) + (unit) -1) / (unit))
#define CUV_ROUND_UP(value, unit) (CUV_DIV_UP (value, unit) * (unit))

CUV_INLINE int32_t
cuv_min (int32_t a, int32_t b)
{
  return a < b ? a : b;
}

CUV_INLINE int32_t
cuv_max (int32_t a, int32_t b)
{
  return a > b ? a : b;
}

CUV_INLINE int32_t
cuv_clamp (int32_t value, int32_t low, int32_t high)
{
  return cuv_min (cuv_max (value, low), high);
}
