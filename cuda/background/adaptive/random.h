/* Random numbers that depend only on the seed, the frame and the pixel. */
#pragma once

#include "background/adaptive/job.h"

CUV_INLINE uint32_t
cuv_adaptive_hash (uint32_t value)
{
  value = (value ^ value >> 16) * 0x85ebca6bU;
  value = (value ^ value >> 13) * 0xc2b2ae35U;
  return value ^ value >> 16;
}

CUV_INLINE uint32_t
cuv_adaptive_random (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  return cuv_adaptive_hash (job->random_key + y * CUV_MAX_FRAME_SIDE + x);
}

/* From -@reach to @reach, by the low byte of @random. */
CUV_INLINE int32_t
cuv_random_offset (uint32_t random, int32_t reach)
{
  return (int32_t) ((random & 0xff) * (2 * reach + 1) >> 8) - reach;
}
