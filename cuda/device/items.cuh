/* A thread's place in a grid from cuv_grid_for_items(). */
#pragma once

#include "device/portable.h"

CUV_INLINE int32_t
cuv_item_x (void)
{
  return blockIdx.x * blockDim.x + threadIdx.x;
}

CUV_INLINE int32_t
cuv_item_y (void)
{
  return blockIdx.y * blockDim.y + threadIdx.y;
}
