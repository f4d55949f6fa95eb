/* A layer's weights, as both back ends read them.
 *
 * Channels come in groups, and those that fill the last group have weights of
 * 0. Every sum starts with its bias and takes its terms in the order of these
 * arrays, by fused multiply-adds. */
#pragma once

#include "device/portable.h"

#define CUV_GROUP 16
#define CUV_MAX_CHANNELS 64
#define CUV_MAX_GROUPS (CUV_MAX_CHANNELS / CUV_GROUP)

/* One group of the full 3x3 convolution that reads the picture. */
typedef struct
{
  float bias[CUV_GROUP];
  float taps[3][3][3][CUV_GROUP]; /* by row, column and colour */
} CuvStemWeights;

/* One group of a 1x1 convolution, and of the depthwise 3x3 that follows it. */
typedef struct
{
  float depth_bias[CUV_GROUP];
  float depth[3][3][CUV_GROUP];
  float point_bias[CUV_GROUP];
  float point[CUV_MAX_CHANNELS][CUV_GROUP]; /* last, as few need it all */
} CuvGroupWeights;
