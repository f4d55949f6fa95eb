/* A network as the back ends run it: fused layers, in the order of their steps.
 *
 * A layer takes the sum of one or two tensors, each perhaps enlarged, through a
 * 1x1 and a depthwise 3x3 convolution, and gives the result at full size,
 * pooled or both. What the graph leaves out of that is an identity. The first
 * layer takes the stem's result instead of a tensor. */
#pragma once

#include "network/network.h"
#include "network/weights.h"

#define CUV_MAX_NODES 1024
#define CUV_MAX_LAYERS 96

/* A cell at level n is 1 << n pixels wide. Pictures are padded to whole cells
 * of the last level. */
#define CUV_FIRST_HEAD_LEVEL 3
#define CUV_LAST_LEVEL 5
#define CUV_N_HEADS (CUV_LAST_LEVEL - CUV_FIRST_HEAD_LEVEL + 1)

typedef enum
{
  CUV_OUTPUT_CLASS,
  CUV_OUTPUT_OBJECT,
  CUV_OUTPUT_BOX,
  CUV_OUTPUT_LANDMARKS,
  CUV_N_OUTPUTS,
} CuvOutputKind;

static const gint cuv_output_channels[CUV_N_OUTPUTS] = { 1, 1, 4, 10 };

typedef struct CuvLayer CuvLayer;

typedef struct
{
  CuvLayer *layer; /* that makes it; NULL is no tensor */
  gint level, n_channels;
  guint last_step; /* that reads it; 0 if nothing does */
  /* In the working memory, in floats for each cell of the last level. */
  gsize offset;
} CuvTensor;

typedef struct
{
  CuvTensor *tensor;
  gint shift; /* each cell is repeated 1 << shift times each way */
} CuvTerm;

struct CuvLayer
{
  CuvTerm terms[2];
  gint n_inputs; /* channels */
  /* The least result of each convolution: 0 after a Relu, else -INFINITY. */
  gfloat point_floor, depth_floor;
  CuvGroupWeights weights[CUV_MAX_GROUPS];
  CuvTensor full, pooled;
  guint step; /* layers of one step do not depend on each other */
};

/* The scores come without their sigmoid. */
typedef struct
{
  CuvTensor *tensor;
  gint first_channel;
} CuvOutput;

struct CuvNetwork
{
  CuvStemWeights stem[CUV_MAX_GROUPS];
  gfloat stem_floor;
  GPtrArray *layers;
  CuvOutput outputs[CUV_N_HEADS][CUV_N_OUTPUTS];
  gsize working_size; /* in the unit of a tensor's offset */
};

/* Takes layers in which each comes after those that it reads. Joins the heads,
 * drops what no output needs, and fills in the steps and offsets. */
void cuv_network_schedule (CuvNetwork *self);
