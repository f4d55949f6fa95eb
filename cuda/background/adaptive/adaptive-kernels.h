/* The kernels of adaptive.cu, and the shapes of their blocks. A warp is always
 * 32 pixels or words of a row. */
#pragma once

#include "background/adaptive/move.h"
#include "device/kernel.h"

#define CUV_ADAPTIVE_BLOCK_ROWS 8
/* The two kernels that find the view. */
#define CUV_ADAPTIVE_VIEW_WARPS 32
/* A block that weighs evidence does a square of this side. */
#define CUV_ADAPTIVE_TILE 32

CUV_KERNEL ("adaptive", adaptive_convert, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_search, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_view, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_expect, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_compare, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_weigh, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_seed, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_widen, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_fill, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_measure_fit, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_surround, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_learn, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_render, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_move, CuvAdaptiveMove);
