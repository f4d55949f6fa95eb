/* What a scan works on, for both back ends.
 *
 * Each level of the pyramid is a grid of windows, cut into tiles. A tile is
 * resized and integrated on its own, so no level is ever stored. */
#pragma once

#include "cascade/model/cascade.h"
#include "frame/frame.h"

/* Columns and rows count windows. */
typedef struct
{
  double x_ratio, y_ratio; /* frame pixels to one of the level */
  CuvRect area; /* the part of the frame that is scanned as a picture */
  float scale;
  int32_t object_width, object_height;
  int32_t step; /* level pixels from window to window: 1 or 2 */
  int32_t columns, rows;
  int32_t first_tile, tiles_across;
} CuvLevel;

/* Sorts by level, row and column. */
typedef uint64_t CuvHit;

CUV_INLINE CuvHit
cuv_hit_new (uint32_t level, uint32_t column, uint32_t row)
{
  return (uint64_t) level << 32 | row << 16 | column;
}

CUV_INLINE uint32_t
cuv_hit_level (CuvHit hit)
{
  return (uint32_t) (hit >> 32);
}

CUV_INLINE int32_t
cuv_hit_row (CuvHit hit)
{
  return (int32_t) (hit >> 16 & 0xffff);
}

CUV_INLINE int32_t
cuv_hit_column (CuvHit hit)
{
  return (int32_t) (hit & 0xffff);
}

/* Four entries of a tile's integral, in words from a window's own. Haar: a
 * rectangle, which sums to [0] - [1] - [2] + [3]. LBP: a line of the grid. */
typedef struct __attribute__ ((aligned (16)))
{
  int32_t at[4];
} CuvCorners;

/* A vote is a leaf in fixed point. Votes add up in any order. */
typedef struct __attribute__ ((aligned (16)))
{
  uint32_t first_corners, n_corners; /* also index the weights */
  float threshold;
  int32_t vote[2];
  int32_t child[2];
  float leaf[2];
} CuvScanNode;

/* Between the two bounds the votes are too close to call, and the leaves are
 * added as the original does. */
typedef struct
{
  int32_t fail_below, pass_from;
  float threshold;
} CuvStageBounds;

typedef struct
{
  uint32_t first_tree, end_tree;
  CuvStageBounds bounds[2]; /* indexed by CuvScan.integer */
} CuvScanStage;

/* How the integral of a tile is stored. At step 2 a row holds its even columns
 * and then its odd ones, so that neighbouring windows read neighbouring words.
 * The row of the tilted integral, if there is one, follows the upright row. */
typedef struct
{
  const CuvCorners *corners;
  int32_t step;
  int32_t columns, rows; /* windows in a whole tile */
  int32_t stride, odd_offset, tilted_offset; /* in words */
  int32_t inner[4]; /* corners of the window less its border */
} CuvTileLayout;

/* A cascade, prepared for scanning. */
typedef struct
{
  const CuvScanStage *stages;
  const CuvScanNode *nodes;
  const float *weights;
  const CuvCascadeSubset *subsets; /* NULL unless it is LBP */
  uint32_t n_stages;
  int32_t width, height;
  CuvTileLayout layouts[2]; /* indexed by step - 1 */
} CuvPreparedCascade;

/* Integrals of a whole picture: height + 1 rows of cuv_sums_stride(). */
typedef struct
{
  uint32_t *sums;
  uint64_t *squares;
  int32_t width, height;
} CuvSums;

CUV_INLINE int32_t
cuv_sums_stride (const CuvSums *sums)
{
  return CUV_ROUND_UP (sums->width + 1, 4);
}

typedef struct
{
  uint8_t *data;
  int32_t width, height, stride;
} CuvPlane;

typedef struct
{
  CuvPreparedCascade prepared;
  CuvPlane gray; /* the frame's own luma plane, or a copy if it has none */
  const CuvLevel *levels;
  int32_t n_levels;
  bool integer; /* NCV's scan */
  bool skipping; /* OpenCV's skip rule */
  CuvSums luma; /* for the integer scan */
  CuvSums motion; /* of the mask's foreground; sums is NULL without a mask */
} CuvScan;

/* A block of windows of one level, and the memory for its integrals. */
typedef struct
{
  const CuvLevel *level;
  const CuvTileLayout *layout;
  uint32_t level_index;
  int32_t first_column, first_row, columns, rows;
  int32_t x, y, width, height; /* in level pixels */
  uint32_t *integral; /* height + 1 rows */
  /* For each column of windows, the squares across their inner width, summed
   * down the tile: height + 1 rows of the layout's columns + 1. */
  uint32_t *squares;
} CuvTile;
