/* The order in which boxes are reported. */
#pragma once

#include "frame/frame.h"

/* By y, x, width and height. */
CUV_INLINE int32_t
cuv_rect_compare (const CuvRect *a, const CuvRect *b)
{
  if (a->y != b->y)
    return a->y - b->y;
  if (a->x != b->x)
    return a->x - b->x;
  return a->width != b->width ? a->width - b->width : a->height - b->height;
}
