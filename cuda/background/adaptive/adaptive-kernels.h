/* The adaptive method's kernels, and the shapes of their blocks. */
#pragma once

#include "background/adaptive/fit.h"
#include "background/adaptive/move.h"
#include "device/kernel.h"

/* A warp is 32 pixels or words of a row. */
#define CUV_ADAPTIVE_BLOCK_ROWS 4
#define CUV_ADAPTIVE_EXPECT_ROWS 4
/* A block that weighs evidence does a square of this side. */
#define CUV_ADAPTIVE_TILE 32
#define CUV_ADAPTIVE_TILE_WARPS 8
#define CUV_ADAPTIVE_PROBE_THREADS 256

CUV_KERNEL ("adaptive-probes", adaptive_search, CuvAdaptiveJob);
CUV_KERNEL ("adaptive-probes", adaptive_view, CuvAdaptiveJob);
CUV_KERNEL ("adaptive-probes", adaptive_measure_fit, CuvAdaptiveJob);
CUV_KERNEL ("adaptive-outline", adaptive_weigh, CuvAdaptiveJob);
CUV_KERNEL ("adaptive-outline", adaptive_seed, CuvAdaptiveJob);
CUV_KERNEL ("adaptive-outline", adaptive_widen, CuvAdaptiveJob);
CUV_KERNEL ("adaptive-outline", adaptive_fill, CuvAdaptiveJob);
CUV_KERNEL ("adaptive-outline", adaptive_surround, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_convert, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_expect, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_compare, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_learn, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_render, CuvAdaptiveJob);
CUV_KERNEL ("adaptive", adaptive_move, CuvAdaptiveMove);
