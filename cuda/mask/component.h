/* What is measured of a connected set of pixels. */
#pragma once

#include "frame/frame.h"

#define CUV_MAX_REGIONS 4096
/* Bits that a pixel's place in reading order takes. */
#define CUV_PLACE_BITS 26

typedef struct
{
  CuvRect box;
  uint32_t area;
} CuvRegion;

typedef struct
{
  uint32_t first; /* y * CUV_MAX_FRAME_SIDE + x of the first pixel */
  uint32_t left, right, bottom; /* inclusive */
  uint32_t area;
} CuvComponentSize;

CUV_INLINE CuvComponentSize
cuv_component_of_run (uint32_t x, uint32_t y, uint32_t length)
{
  CuvComponentSize size = { y * CUV_MAX_FRAME_SIDE + x, x, x + length - 1, y,
    length };

  return size;
}

CUV_INLINE CuvRegion
cuv_component_get_region (const CuvComponentSize *size)
{
  int32_t top = (int32_t) (size->first / CUV_MAX_FRAME_SIDE);
  int32_t left = (int32_t) size->left;
  CuvRegion region = { { left, top, (int32_t) size->right - left + 1,
                           (int32_t) size->bottom - top + 1 },
    size->area };

  return region;
}

/* Higher for more pixels, and then for an earlier start. Never 0, and never
 * the same for two components. */
CUV_INLINE uint64_t
cuv_component_get_rank (const CuvComponentSize *size)
{
  return (uint64_t) size->area << CUV_PLACE_BITS |
      ((1U << CUV_PLACE_BITS) - 1 - size->first);
}
