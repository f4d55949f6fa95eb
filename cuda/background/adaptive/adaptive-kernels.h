/* The shapes of the blocks. A warp is always 32 pixels or words of a row. */
#pragma once

#define CUV_ADAPTIVE_BLOCK_ROWS 8
/* The two kernels that find the view. */
#define CUV_ADAPTIVE_VIEW_WARPS 32
/* A block that weighs evidence does a square of this side. */
#define CUV_ADAPTIVE_TILE 32
