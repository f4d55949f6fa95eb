/* All that the host learns of a square of the sketch, in one word. */
#pragma once

#include "device/portable.h"

#define CUV_CELL_SIDE 4
#define CUV_CELL_PIXELS (CUV_CELL_SIDE * CUV_CELL_SIDE)
/* A bit for each outline pixel, row by row. Four bits for the count of each
 * other mark follow. */
#define CUV_CELL_OUTLINE 0xffffU

/* What can be said of a pixel. */
typedef enum
{
  CUV_MARK_OUTLINE,
  CUV_MARK_BRIGHT, /* an outline that is brighter than the scene */
  CUV_MARK_FRESH, /* an outline that has just jumped */
  CUV_MARK_RELIT, /* changed, but the scene's texture shows through */
  CUV_MARK_COVERED, /* changed, and the scene's texture is gone */
  CUV_MARKS,
} CuvMark;

CUV_INLINE uint32_t
cuv_cell_pack_count (CuvMark mark, int32_t count)
{
  return (uint32_t) cuv_min (count, 15) << (12 + 4 * mark);
}

CUV_INLINE int32_t
cuv_cell_get_count (uint32_t cell, CuvMark mark)
{
  return (int32_t) (cell >> (12 + 4 * mark) & 15);
}
