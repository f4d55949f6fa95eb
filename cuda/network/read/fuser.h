/* Builds fused layers from a graph's operators, taken in the graph's order. */
#pragma once

#include "network/layers.h"

/* How much of a layer is filled in. An operator joins a layer that has not yet
 * come to its stage. */
typedef enum
{
  CUV_STAGE_STEM,
  CUV_STAGE_POINTWISE,
  CUV_STAGE_DEPTHWISE,
  CUV_STAGE_CLOSED, /* others read it too, or it is no longer a layer's result
                     */
} CuvStage;

/* An operator's result. Sums and enlargements wait for the layer that reads
 * them. */
typedef struct
{
  CuvTerm terms[2];
  gint level, n_channels;
  CuvStage stage;
} CuvFeatures;

/* In ONNX's order: by output channel, input channel, row and column. */
typedef struct
{
  gint n_outputs;
  gfloat weights[CUV_MAX_CHANNELS * CUV_MAX_CHANNELS];
  gfloat bias[CUV_MAX_CHANNELS];
} CuvConvolution;

/* The stem comes first, and once. The others turn @features into their result,
 * and expect sizes that fit. Each adds at most two layers. */
CuvFeatures cuv_fuse_stem (CuvNetwork *network, const CuvConvolution *stem);
void cuv_fuse_pointwise (CuvNetwork *network, CuvFeatures *features,
    const CuvConvolution *convolution);
void cuv_fuse_depthwise (CuvNetwork *network, CuvFeatures *features,
    const CuvConvolution *convolution);
void cuv_fuse_relu (CuvNetwork *network, CuvFeatures *features);
void cuv_fuse_pool (CuvNetwork *network, CuvFeatures *features);
void cuv_fuse_enlarge (CuvFeatures *features);
void cuv_fuse_add (
    CuvNetwork *network, CuvFeatures *features, CuvFeatures other);
/* The tensor that holds @features as they are. */
CuvTensor *cuv_fuse_store (CuvNetwork *network, CuvFeatures *features);
