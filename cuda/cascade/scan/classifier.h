/* The arithmetic of one window, on both back ends. A window is a pointer to its
 * top left entry in a tile's integral. */
#pragma once

#include "cascade/scan/tile.h"

/* The norm of a window that OpenCV rejects for its low contrast. */
#define CUV_NORM_FLAT (-1.0F)

CUV_INLINE int32_t
cuv_rect_sum (const uint32_t *window, const int32_t *at)
{
  uint32_t sum = window[at[0]] - window[at[1]] - window[at[2]] + window[at[3]];

  return (int32_t) sum;
}

/* 1 / sqrt (@value) in double precision, rounded to single. */
CUV_INLINE float
cuv_inverse_root (double value)
{
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 800
  /* This differs from the quotient by a few of the 29 bits that a float lacks,
   * so the two round alike unless they are about halfway between floats. */
  double near = rsqrt (value);

  if (((uint32_t) __double2loint (near) - (1 << 28) + 16) % (1 << 29) > 32)
    return (float) near;
#endif
  return (float) (1 / sqrt (value));
}

CUV_INLINE float
cuv_fair_norm (uint32_t area, uint32_t sum, uint32_t squares)
{
  uint64_t total = (uint64_t) area * squares, of_mean = (uint64_t) sum * sum;

  /* Spares windows that are clearly flat the root and the division. */
  if (total <= of_mean + (uint64_t) area * (area * 99))
    return CUV_NORM_FLAT;

  float norm = cuv_inverse_root ((double) (int64_t) (total - of_mean));

  return (double) area * norm < 0.1 ? norm : CUV_NORM_FLAT;
}

CUV_INLINE float
cuv_integer_norm (float area, uint32_t sum, uint64_t squares)
{
  float share = 1 / area;
  float mean = (float) sum * share;
  float variance = (float) ((double) squares * share) - mean * mean;

  return variance > 0 ? area * sqrtf (variance) : 0;
}

CUV_INLINE float
cuv_window_norm (
    const CuvTile *tile, const CuvScan *scan, int32_t column, int32_t row)
{
  const CuvTileLayout *layout = tile->layout;
  int32_t width = scan->prepared.width - 2, height = scan->prepared.height - 2;
  int32_t x = column * layout->step + 1, y = row * layout->step + 1;

  if (scan->prepared.subsets)
    return 1;

  int32_t sum = cuv_rect_sum (
      tile->integral + cuv_layout_window (layout, column, row), layout->inner);

  if (!scan->integer) {
    const uint32_t *squares = tile->squares + column;
    int32_t stride = layout->columns + 1;

    return cuv_fair_norm (width * height, sum,
        squares[(y + height) * stride] - squares[y * stride]);
  }

  const CuvSums *luma = &scan->luma;
  int32_t scale = (int32_t) tile->level->scale;
  const uint64_t *above = luma->squares + cuv_tile_sample (tile, luma, x, y);
  const uint64_t *below =
      luma->squares + cuv_tile_sample (tile, luma, x, y + height);

  return cuv_integer_norm ((float) (width * scale * height * scale), sum,
      below[width * scale] - below[0] - above[width * scale] + above[0]);
}

/* OpenCV multiplies a feature by the norm, NCV the threshold. */
typedef struct
{
  float value, threshold;
} CuvGains;

CUV_INLINE CuvGains
cuv_gains_new (const CuvScan *scan, float norm)
{
  CuvGains gains = { scan->integer ? 1 : norm, scan->integer ? norm : 1 };

  return gains;
}

CUV_INLINE bool
cuv_haar_goes_left (float value, float threshold, CuvGains gains)
{
  return value * gains.value < threshold * gains.threshold;
}

CUV_INLINE int32_t
cuv_lbp_cell (const uint32_t *window, const CuvCorners *lines, int x, int y)
{
  return (int32_t) (window[lines[y].at[x]] - window[lines[y].at[x + 1]] -
      window[lines[y + 1].at[x]] + window[lines[y + 1].at[x + 1]]);
}

CUV_INLINE uint32_t
cuv_lbp_code (const uint32_t *window, const CuvCorners *lines)
{
  int32_t centre = cuv_lbp_cell (window, lines, 1, 1);

  return (cuv_lbp_cell (window, lines, 0, 0) >= centre ? 128 : 0) |
      (cuv_lbp_cell (window, lines, 1, 0) >= centre ? 64 : 0) |
      (cuv_lbp_cell (window, lines, 2, 0) >= centre ? 32 : 0) |
      (cuv_lbp_cell (window, lines, 2, 1) >= centre ? 16 : 0) |
      (cuv_lbp_cell (window, lines, 2, 2) >= centre ? 8 : 0) |
      (cuv_lbp_cell (window, lines, 1, 2) >= centre ? 4 : 0) |
      (cuv_lbp_cell (window, lines, 0, 2) >= centre ? 2 : 0) |
      (cuv_lbp_cell (window, lines, 0, 1) >= centre ? 1 : 0);
}

CUV_INLINE bool
cuv_lbp_goes_left (uint32_t code, const CuvCascadeSubset *subset)
{
  return subset->words[code >> 5] >> (code & 31) & 1;
}

CUV_INLINE bool
cuv_node_goes_left (const CuvPreparedCascade *prepared,
    const CuvTileLayout *layout, uint32_t index, const uint32_t *window,
    CuvGains gains)
{
  const CuvScanNode *node = &prepared->nodes[index];
  const CuvCorners *corners = layout->corners + node->first_corners;
  const float *weights = prepared->weights + node->first_corners;
  float value = 0;

  if (prepared->subsets)
    return cuv_lbp_goes_left (
        cuv_lbp_code (window, corners), &prepared->subsets[index]);

#ifdef __CUDACC__
#pragma unroll 1
#endif
  for (uint32_t i = 0; i < node->n_corners; i++) {
    CuvCorners rect = corners[i];

    value += weights[i] * (float) cuv_rect_sum (window, rect.at);
  }
  return cuv_haar_goes_left (value, node->threshold, gains);
}

typedef struct
{
  int32_t vote;
  float value;
} CuvLeaf;

CUV_INLINE CuvLeaf
cuv_tree_walk (const CuvPreparedCascade *prepared, const CuvTileLayout *layout,
    int32_t index, const uint32_t *window, CuvGains gains)
{
  for (;;) {
    const CuvScanNode *node = &prepared->nodes[index];
    int side = !cuv_node_goes_left (prepared, layout, index, window, gains);
    CuvLeaf leaf = { node->vote[side], node->leaf[side] };

    index = node->child[side];
    if (index == CUV_CASCADE_LEAF)
      return leaf;
  }
}

/* OpenCV sums in double precision, NCV in single. */
CUV_INLINE double
cuv_stage_add (const CuvScan *scan, double sum, float leaf)
{
  return scan->integer ? (float) sum + leaf : sum + leaf;
}
