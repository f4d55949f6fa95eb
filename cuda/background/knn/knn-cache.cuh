/* Accesses whose data the L2 cache is to give up first. A frame goes through
 * more memory than the cache holds, and the head of the samples is the part
 * that is best kept for the next. */
#pragma once

#include "frame/quad.cuh"

#if __CUDA_ARCH__ >= 800
CUV_INLINE uint64_t
knn_evict_first ()
{
  uint64_t policy;

  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  return policy;
}
#endif

CUV_INLINE uint32_t
knn_read_once (const void *address)
{
#if __CUDA_ARCH__ >= 800
  uint32_t word;

  asm volatile("ld.global.L2::cache_hint.b32 %0, [%1], %2;"
               : "=r"(word)
               : "l"(address), "l"(knn_evict_first ()));
  return word;
#else
  return *(const uint32_t *) address;
#endif
}

CUV_INLINE void
knn_write_once (uint32_t *address, uint32_t word)
{
#if __CUDA_ARCH__ >= 800
  asm volatile("st.global.L2::cache_hint.b32 [%0], %1, %2;"
               :
               : "l"(address), "r"(word), "l"(knn_evict_first ())
               : "memory");
#else
  *address = word;
#endif
}

/* Like cuv_frame_read_quad(). Only the decoders' format gets the hint. */
CUV_INLINE void
knn_read_quad_once (
    const CuvFrame *frame, int32_t x, int32_t y, uint32_t pixels[4])
{
  if (x + 4 > frame->width || frame->layout != CUV_LAYOUT_NV12)
    cuv_frame_read_quad (frame, x, y, pixels);
  else
    cuv_frame_read_nv12_quad<knn_read_once> (frame, x, y, pixels);
}
