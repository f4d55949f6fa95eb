/* The network's kernels and their arguments. */
#pragma once

#include "device/kernel.h"
#include "network/job.h"

/* A cell of a tensor is one load of four channels. */
#define NETWORK_LANES 4

/* A block's 1x1 convolution covers a warp's width, and four rows for each of
 * its four warps. The 3x3 that follows gives all but the rim of that. */
#define NETWORK_THREADS 128
#define NETWORK_SPAN_HEIGHT 16
#define NETWORK_TILE_WIDTH (CUV_WARP - 2)
#define NETWORK_TILE_HEIGHT (NETWORK_SPAN_HEIGHT - 2)

#define NETWORK_SELECT_THREADS 256

typedef struct
{
  CuvLayerJobs jobs;
  uint32_t end_block[CUV_MAX_JOBS]; /* job n has the blocks up to this */
} NetworkLayerArgs;

/* The dynamic shared memory holds the stem's weights. */
typedef struct
{
  NetworkLayerArgs layer;
  CuvStem stem;
} NetworkStemArgs;

CUV_KERNEL ("network", network_first_layer, NetworkStemArgs);
CUV_KERNEL ("network", network_layer, NetworkLayerArgs);
CUV_KERNEL ("network", network_sum_layer, NetworkLayerArgs);
CUV_KERNEL ("network", network_select, CuvSelection);
