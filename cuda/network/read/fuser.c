/* Builds fused layers from a graph's operators. */
#include "network/read/fuser.h"

#include <math.h>
#include <string.h>

/* Starts a layer that changes nothing. */
static CuvLayer *
start_layer (CuvNetwork *network, CuvFeatures *features)
{
  CuvLayer *layer = g_new0 (CuvLayer, 1);

  memcpy (layer->terms, features->terms, sizeof layer->terms);
  layer->n_inputs = features->n_channels;
  layer->point_floor = layer->depth_floor = -INFINITY;
  for (gint k = 0; k < features->n_channels; k++) {
    layer->weights[k / CUV_GROUP].point[k][k % CUV_GROUP] = 1;
    layer->weights[k / CUV_GROUP].depth[1][1][k % CUV_GROUP] = 1;
  }
  layer->full = (CuvTensor){
    .layer = layer, .level = features->level, .n_channels = features->n_channels
  };
  g_ptr_array_add (network->layers, layer);

  features->terms[0] = (CuvTerm){ .tensor = &layer->full };
  features->terms[1] = (CuvTerm){ 0 };
  features->stage = CUV_STAGE_POINTWISE;
  return layer;
}

/* A layer that has room for an operator of @stage. */
static CuvLayer *
advance (CuvNetwork *network, CuvFeatures *features, CuvStage stage)
{
  CuvLayer *layer = features->stage < stage ? features->terms[0].tensor->layer
                                            : start_layer (network, features);

  features->stage = stage;
  return layer;
}

CuvFeatures
cuv_fuse_stem (CuvNetwork *network, const CuvConvolution *stem)
{
  CuvFeatures features = { .level = 1, .n_channels = stem->n_outputs };

  for (gint k = 0; k < stem->n_outputs; k++) {
    CuvStemWeights *group = &network->stem[k / CUV_GROUP];

    group->bias[k % CUV_GROUP] = stem->bias[k];
    for (gint i = 0; i < 27; i++)
      group->taps[i / 3 % 3][i % 3][i / 9][k % CUV_GROUP] =
          stem->weights[k * 27 + i];
  }
  network->stem_floor = -INFINITY;
  start_layer (network, &features);
  features.stage = CUV_STAGE_STEM;
  return features;
}

void
cuv_fuse_pointwise (CuvNetwork *network, CuvFeatures *features,
    const CuvConvolution *convolution)
{
  CuvLayer *layer = advance (network, features, CUV_STAGE_POINTWISE);

  memset (layer->weights, 0, sizeof layer->weights);
  for (gint k = 0; k < convolution->n_outputs; k++) {
    CuvGroupWeights *group = &layer->weights[k / CUV_GROUP];

    group->point_bias[k % CUV_GROUP] = convolution->bias[k];
    for (gint input = 0; input < layer->n_inputs; input++)
      group->point[input][k % CUV_GROUP] =
          convolution->weights[k * layer->n_inputs + input];
    group->depth[1][1][k % CUV_GROUP] = 1;
  }
  features->n_channels = layer->full.n_channels = convolution->n_outputs;
}

void
cuv_fuse_depthwise (CuvNetwork *network, CuvFeatures *features,
    const CuvConvolution *convolution)
{
  CuvLayer *layer = advance (network, features, CUV_STAGE_DEPTHWISE);

  for (gint k = 0; k < convolution->n_outputs; k++) {
    CuvGroupWeights *group = &layer->weights[k / CUV_GROUP];

    group->depth_bias[k % CUV_GROUP] = convolution->bias[k];
    for (gint tap = 0; tap < 9; tap++)
      group->depth[tap / 3][tap % 3][k % CUV_GROUP] =
          convolution->weights[k * 9 + tap];
  }
}

void
cuv_fuse_relu (CuvNetwork *network, CuvFeatures *features)
{
  if (features->stage == CUV_STAGE_CLOSED)
    start_layer (network, features);

  if (features->stage == CUV_STAGE_STEM)
    network->stem_floor = 0;
  else if (features->stage == CUV_STAGE_POINTWISE)
    features->terms[0].tensor->layer->point_floor = 0;
  else
    features->terms[0].tensor->layer->depth_floor = 0;
}

CuvTensor *
cuv_fuse_store (CuvNetwork *network, CuvFeatures *features)
{
  if (features->terms[0].shift || features->terms[1].tensor)
    start_layer (network, features);
  return features->terms[0].tensor;
}

void
cuv_fuse_pool (CuvNetwork *network, CuvFeatures *features)
{
  CuvTensor *tensor = cuv_fuse_store (network, features);
  CuvLayer *layer = tensor == &tensor->layer->full
      ? tensor->layer
      : start_layer (network, features);

  layer->pooled = layer->full;
  layer->pooled.level = ++features->level;
  features->terms[0].tensor = &layer->pooled;
  features->stage = CUV_STAGE_CLOSED;
}

void
cuv_fuse_enlarge (CuvFeatures *features)
{
  for (gint t = 0; t < 2 && features->terms[t].tensor; t++)
    features->terms[t].shift++;
  features->level--;
  features->stage = CUV_STAGE_CLOSED;
}

void
cuv_fuse_add (CuvNetwork *network, CuvFeatures *features, CuvFeatures other)
{
  if (features->terms[1].tensor)
    start_layer (network, features);
  if (other.terms[1].tensor)
    start_layer (network, &other);
  features->terms[1] = other.terms[0];
  features->stage = CUV_STAGE_CLOSED;
}
