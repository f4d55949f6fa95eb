/* Where tiles and windows lie, and the pixels under them, on both back ends. */
#pragma once

#include <math.h>

#include "cascade/scan/scan.h"

#define CUV_TAP_ONE 256
#define CUV_TAP_BITS 9
/* Half a grey level, in a value that was blended along both axes. */
#define CUV_TAP_HALF (CUV_TAP_ONE * CUV_TAP_ONE / 2)

/* Sets everything but the memory. Columns and rows are at the layout's step,
 * which may be finer than the level's. */
CUV_INLINE void
cuv_tile_place (CuvTile *tile, const CuvScan *scan, uint32_t level_index,
    const CuvTileLayout *layout, CuvRect windows)
{
  tile->level = &scan->levels[level_index];
  tile->layout = layout;
  tile->level_index = level_index;
  tile->first_column = windows.x;
  tile->first_row = windows.y;
  tile->columns = windows.width;
  tile->rows = windows.height;
  tile->x = windows.x * layout->step;
  tile->y = windows.y * layout->step;
  tile->width = (windows.width - 1) * layout->step + scan->prepared.width;
  tile->height = (windows.height - 1) * layout->step + scan->prepared.height;
}

/* The windows of tile @number, which is one of @level's. */
CUV_INLINE CuvRect
cuv_level_tile (
    const CuvLevel *level, const CuvTileLayout *layout, int32_t number)
{
  uint32_t index = number - level->first_tile, across = level->tiles_across;
  int32_t column = index % across * layout->columns;
  int32_t row = index / across * layout->rows;
  CuvRect windows = { column, row,
    cuv_min (layout->columns, level->columns - column),
    cuv_min (layout->rows, level->rows - row) };

  return windows;
}

/* The word of a row of the integral that holds column @x. */
CUV_INLINE int32_t
cuv_layout_column (const CuvTileLayout *layout, int32_t x)
{
  return layout->step == 1 ? x : (x & 1) * layout->odd_offset + (x >> 1);
}

CUV_INLINE int32_t
cuv_layout_window (const CuvTileLayout *layout, int32_t column, int32_t row)
{
  return row * layout->step * layout->stride + column;
}

/* Rows of the integral of a tile with @rows of windows. */
CUV_INLINE int32_t
cuv_layout_height (const CuvPreparedCascade *prepared,
    const CuvTileLayout *layout, int32_t rows)
{
  return (rows - 1) * layout->step + prepared->height + 1;
}

/* Where level pixel @position lies between two of @size source pixels: the
 * first one's index, and below it the second one's weight. */
CUV_INLINE uint32_t
cuv_tap_new (int32_t position, double ratio, int32_t size)
{
  double exact = ratio * (position + 0.5) - 0.5;
  double index = floor (exact);

  if (index < 0)
    return 0;
  if (index >= size - 1)
    return (uint32_t) (size - 2) << CUV_TAP_BITS | CUV_TAP_ONE;
  return (uint32_t) index << CUV_TAP_BITS |
      (uint32_t) rint (CUV_TAP_ONE * (exact - index));
}

CUV_INLINE int32_t
cuv_tap_index (uint32_t tap)
{
  return (int32_t) (tap >> CUV_TAP_BITS);
}

CUV_INLINE uint32_t
cuv_tap_blend (uint32_t tap, uint32_t first, uint32_t second)
{
  uint32_t weight = tap & ((1 << CUV_TAP_BITS) - 1);

  return (CUV_TAP_ONE - weight) * first + weight * second;
}

/* The pixel for a value that was blended along both axes. */
CUV_INLINE uint32_t
cuv_tap_round (uint32_t blended)
{
  return (blended + CUV_TAP_HALF) >> 16;
}

/* Entry @x, @y of the frame's integrals, sampled for a tile of NCV's scan. */
CUV_INLINE int32_t
cuv_tile_sample (const CuvTile *tile, const CuvSums *luma, int32_t x, int32_t y)
{
  const CuvLevel *level = tile->level;
  int32_t scale = (int32_t) level->scale;

  return (level->area.y + (tile->y + y) * scale) * cuv_sums_stride (luma) +
      level->area.x + (tile->x + x) * scale;
}

/* Pixels from the origin of the level's area to a column or row of windows. */
CUV_INLINE int32_t
cuv_level_offset (const CuvLevel *level, int32_t index)
{
  return (int32_t) rintf ((float) (index * level->step) * level->scale);
}

/* The mask pixels that the frame pixels @first..@end-1 overlap. */
CUV_INLINE void
cuv_stretch_span (int32_t *first, int32_t *end, uint32_t from, uint32_t to)
{
  *first = cuv_min (*first, from);
  *end = cuv_min (*end, from);
  if (from != to) {
    *first = *first * to / from;
    *end = CUV_DIV_UP (*end * to, from);
  }
}

/* Whether any of a block of a tile's windows overlaps foreground. */
CUV_INLINE bool
cuv_tile_moves (const CuvTile *tile, const CuvScan *scan, int32_t column,
    int32_t row, int32_t columns, int32_t rows)
{
  const CuvSums *motion = &scan->motion;
  const CuvLevel *level = tile->level;

  if (!motion->sums)
    return true;

  column += tile->first_column;
  row += tile->first_row;

  int32_t left = cuv_level_offset (level, column);
  int32_t top = cuv_level_offset (level, row);
  int32_t right =
      cuv_level_offset (level, column + columns - 1) + level->object_width;
  int32_t bottom =
      cuv_level_offset (level, row + rows - 1) + level->object_height;

  cuv_stretch_span (&left, &right, scan->gray.width, motion->width);
  cuv_stretch_span (&top, &bottom, scan->gray.height, motion->height);

  const uint32_t *above = motion->sums + top * cuv_sums_stride (motion);
  const uint32_t *below = motion->sums + bottom * cuv_sums_stride (motion);

  return below[right] - below[left] != above[right] - above[left];
}
