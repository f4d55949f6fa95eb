/* Tells an object from background that has swayed. A gust takes leaves further
 * than the model has seen them, but brings no colour that the scene lacks. */
#pragma once

#include "background/adaptive/job.h"

/* In sway steps: how far colours are sought, and how far restless background
 * casts doubt or a novel colour lifts it. */
#define CUV_SWAY_SEARCH 2
#define CUV_SWAY_REACH 4
#define CUV_SWAY_MAX_REACH 31

CUV_INLINE int32_t
cuv_sway_reach (const CuvAdaptiveJob *job)
{
  return cuv_min (CUV_SWAY_REACH * job->sway_step, CUV_SWAY_MAX_REACH);
}

/* The mean of a patch's corners. It blends leaves and sky, as the scene's mean
 * does over time. */
CUV_INLINE uint32_t
cuv_patch_color (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  int32_t radius = job->patch_side / 2;
  uint32_t sum = 0x010101;

  for (int corner = 0; corner < 4; corner++) {
    ptrdiff_t at =
        cuv_adaptive_at_nearest (job, corner & 1 ? x + radius : x - radius,
            corner & 2 ? y + radius : y - radius);

    sum += job->picture[at] >> 2 & 0x3f3f3f;
  }
  return sum;
}

/* Whether a patch's middle is here, and its colour differs from all that are
 * expected around it by a third of their greatest brightness. */
CUV_INLINE bool
cuv_patch_is_novel (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  if (y % job->patch_side || x % job->patch_side)
    return false;

  uint32_t color = cuv_patch_color (job, x, y);
  int32_t least = INT32_MAX, brightest = 0;

  /* Unrolled, it would cost the whole kernel registers. */
#ifdef __CUDACC__
#pragma unroll 1
#endif
  for (int row = -CUV_SWAY_SEARCH; row <= CUV_SWAY_SEARCH; row++)
    for (int column = -CUV_SWAY_SEARCH; column <= CUV_SWAY_SEARCH; column++) {
      uint32_t expected = job->expected[cuv_adaptive_at_nearest (
          job, x + column * job->sway_step, y + row * job->sway_step)];

      least = cuv_min (least, cuv_color_distance (color, expected));
      brightest = cuv_max (brightest, cuv_luma (expected));
    }
  return 3 * least > brightest;
}
