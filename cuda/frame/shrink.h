/* Averages squares of 2, 4 or 8 pixels a side. Squares that cross the right or
 * bottom edge repeat the last column or row. */
#pragma once

#include "device/kernel.h"
#include "frame/pixel.h"

typedef struct
{
  CuvFrame from;
  CuvFrame to; /* grey or RGB, and CUV_DIV_UP of the size */
  int32_t shift; /* the side of a square is 1 << shift */
} CuvShrinkArgs;

/* The sum of up to 64 packed pixels, in 16 bits a channel. */
typedef struct
{
  uint32_t red_blue, green;
} CuvPixelSum;

CUV_INLINE void
cuv_pixel_sum_add (CuvPixelSum *sum, uint32_t pixel)
{
  sum->red_blue += pixel & 0xff00ff;
  sum->green += pixel & 0xff00;
}

/* The rounded mean of 1 << @shift pixels. */
CUV_INLINE uint32_t
cuv_pixel_sum_mean (CuvPixelSum sum, int32_t shift)
{
  uint32_t half = 1U << shift >> 1;

  return ((sum.red_blue + half * 0x10001) >> shift & 0xff00ff) |
      ((sum.green + half * 0x100) >> shift & 0xff00);
}

CUV_KERNEL ("shrink", shrink_frame, CuvShrinkArgs);

#ifndef __CUDACC__
#include "device/backend.h"

void cuv_frame_shrink (CuvBackend *backend, CuvShrinkArgs *args);
#endif
