/* The work that a back end is given: one layer or head on one picture.
 *
 * A tensor is planes of cells in reading order, and a cell holds a few
 * neighbouring channels. How many is the back end's choice: its `lanes`. */
#pragma once

#include "frame/frame.h"
#include "network/weights.h"

#define CUV_MAX_PICTURES 4
/* Three heads, or layers that run together, on each picture. */
#define CUV_MAX_JOBS (3 * CUV_MAX_PICTURES)

typedef struct
{
  const float *tensor; /* NULL if there is no such term */
  int32_t shift; /* its sides are those of the job >> shift */
} CuvJobTerm;

typedef struct
{
  CuvJobTerm terms[2];
  float *full, *pooled; /* either may be NULL */
  const CuvGroupWeights *weights;
  int32_t width, height;
  int32_t n_input_groups, n_groups;
  float point_floor, depth_floor;
} CuvLayerJob;

typedef struct
{
  CuvLayerJob items[CUV_MAX_JOBS];
  int32_t n_items;
} CuvLayerJobs;

/* What the first layer reads instead of terms. Job n has picture n. */
typedef struct
{
  CuvFrame pictures[CUV_MAX_PICTURES];
  const CuvStemWeights *weights;
  float floor;
} CuvStem;

/* A cell's values: the outputs of its head, one after the other. */
enum
{
  CUV_VALUE_CLASS,
  CUV_VALUE_OBJECT,
  CUV_VALUE_BOX,
  CUV_VALUE_LANDMARKS = CUV_VALUE_BOX + 4,
  CUV_N_VALUES = CUV_VALUE_LANDMARKS + 10,
};

typedef struct
{
  const float *values[CUV_N_VALUES]; /* of the first cell */
  int32_t n_cells;
} CuvHeadJob;

/* Aligned, so that a kernel sends it to the host in few pieces. */
typedef struct
{
  float values[CUV_N_VALUES];
  int32_t head, cell;
} __attribute__ ((aligned (16))) CuvCandidate;

/* Collects, in any order, the cells whose two scores both reach a bound. */
typedef struct
{
  CuvHeadJob heads[CUV_MAX_JOBS];
  int32_t n_heads;
  float least_logit;
  CuvCandidate *candidates; /* shared memory */
  uint32_t capacity;
  uint32_t *n_found; /* shared memory; may exceed the capacity */
  uint32_t *counters; /* two in back-end memory, which are 0 between runs */
} CuvSelection;

CUV_INLINE bool
cuv_head_selects (
    const CuvHeadJob *head, int32_t cell, int32_t lanes, float least_logit)
{
  return head->values[CUV_VALUE_OBJECT][cell * lanes] >= least_logit &&
      head->values[CUV_VALUE_CLASS][cell * lanes] >= least_logit;
}

CUV_INLINE CuvCandidate
cuv_selection_read (
    const CuvSelection *selection, int32_t head, int32_t cell, int32_t lanes)
{
  CuvCandidate candidate;

  candidate.head = head;
  candidate.cell = cell;
  for (int i = 0; i < CUV_N_VALUES; i++)
    candidate.values[i] = selection->heads[head].values[i][cell * lanes];
  return candidate;
}
