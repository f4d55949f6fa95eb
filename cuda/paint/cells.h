/* Blur and mosaic, on both back ends: measuring a box's cells, and spreading
 * them out again. */
#pragma once

#include "frame/pixel.h"
#include "paint/batch.h"

#define CUV_CELL_STEP_SHIFT 24

CUV_INLINE bool
cuv_shape_has_cell (const CuvShape *shape, int32_t cell)
{
  return cell % CUV_PATCH_SIDE < shape->columns &&
      cell / CUV_PATCH_SIDE < shape->rows;
}

/* The middle of part number @part, if @start to @end is cut into @n_parts. */
CUV_INLINE int32_t
cuv_middle_of_part (int32_t start, int32_t end, int32_t part, int32_t n_parts)
{
  return start + (2 * part + 1) * (end - start) / (2 * n_parts);
}

/* Components are 16 bits apart, so that a cell's samples can be summed. */
CUV_INLINE uint64_t
cuv_shape_read_sample (
    const CuvShape *shape, const CuvFrame *frame, int32_t cell, int32_t sample)
{
  int32_t x = cuv_middle_of_part (shape->x0, shape->x1,
      cell % CUV_PATCH_SIDE * CUV_CELL_SIDE + sample % CUV_CELL_SIDE,
      shape->columns * CUV_CELL_SIDE);
  int32_t y = cuv_middle_of_part (shape->y0, shape->y1,
      cell / CUV_PATCH_SIDE * CUV_CELL_SIDE + sample / CUV_CELL_SIDE,
      shape->rows * CUV_CELL_SIDE);
  uint64_t values = 0;

  for (int c = 0; c < cuv_frame_n_components (frame); c++)
    values |= (uint64_t) *cuv_frame_sample (frame, c, x, y) << 16 * c;
  return values;
}

CUV_INLINE uint32_t
cuv_mean_of_samples (uint64_t sum)
{
  uint32_t ink = 0;

  for (int c = 0; c < 3; c++) {
    uint32_t total = (uint32_t) (sum >> 16 * c) & 0xffff;

    ink |= (total + CUV_CELL_SAMPLES / 2) / CUV_CELL_SAMPLES << 8 * c;
  }
  return ink;
}

/* A pixel's cell along one axis, and the weights, which sum to 256, of the cell
 * before, of its own and of the next. */
typedef struct
{
  int32_t cell;
  uint32_t before, own, next;
} CuvCellWeights;

/* Blur is the quadratic B-spline, which is close to a Gaussian. @step is cells
 * for each pixel, with CUV_CELL_STEP_SHIFT bits of fraction. */
CUV_INLINE CuvCellWeights
cuv_cell_weights (const CuvShape *shape, int32_t offset, int32_t step)
{
  int32_t place = (offset * step + step / 2) >> (CUV_CELL_STEP_SHIFT - 8);
  uint32_t fraction = place & 255;
  CuvCellWeights weights = { place >> 8, 0, 256, 0 };

  if (shape->kind == CUV_SHAPE_BLUR) {
    weights.before = (256 - fraction) * (256 - fraction) >> 9;
    weights.next = fraction * fraction >> 9;
    weights.own = 256 - weights.before - weights.next;
  }
  return weights;
}

CUV_INLINE int32_t
cuv_cell_step (int32_t n_cells, int32_t n_pixels)
{
  return (n_cells << CUV_CELL_STEP_SHIFT) / n_pixels;
}

/* Two components at once, in the bytes 0 and 2. */
CUV_INLINE uint32_t
cuv_blend_pair (
    CuvCellWeights weights, uint32_t before, uint32_t own, uint32_t next)
{
  const uint32_t pair = 0xff00ff;

  return (weights.before * (before & pair) + weights.own * (own & pair) +
             weights.next * (next & pair) + 0x800080) >>
      8 &
      pair;
}

CUV_INLINE uint32_t
cuv_blend_inks (
    CuvCellWeights weights, uint32_t before, uint32_t own, uint32_t next)
{
  return cuv_blend_pair (weights, before, own, next) |
      cuv_blend_pair (weights, before >> 8, own >> 8, next >> 8) << 8;
}

/* The cells of @row, blended for one column of pixels. */
CUV_INLINE uint32_t
cuv_blend_across (const CuvBatch *batch, const CuvShape *shape,
    CuvCellWeights across, int32_t row)
{
  int32_t first = shape->index * CUV_PATCH_CELLS +
      cuv_clamp (row, 0, shape->rows - 1) * CUV_PATCH_SIDE;
  const uint32_t *cells = batch->cells + first;

  return cuv_blend_inks (across, cells[cuv_max (across.cell - 1, 0)],
      cells[across.cell], cells[cuv_min (across.cell + 1, shape->columns - 1)]);
}

/* Sets the @inks of those @rows of the strip whose top pixel is @x, @top. */
CUV_INLINE void
cuv_spread_cells (const CuvBatch *batch, const CuvShape *shape, int32_t x,
    int32_t top, uint32_t rows, uint32_t inks[CUV_STRIP_ROWS])
{
  CuvCellWeights across = cuv_cell_weights (shape, x - shape->x0,
      cuv_cell_step (shape->columns, shape->x1 - shape->x0));
  int32_t step = cuv_cell_step (shape->rows, shape->y1 - shape->y0);
  int32_t cell = -1;
  uint32_t before = 0;
  uint32_t own = 0;
  uint32_t next = 0;

  for (int i = 0; i < CUV_STRIP_ROWS; i++) {
    if (!(rows >> i & 1))
      continue;

    CuvCellWeights down = cuv_cell_weights (shape, top + i - shape->y0, step);

    if (down.cell != cell) {
      cell = down.cell;
      before = cuv_blend_across (batch, shape, across, cell - 1);
      own = cuv_blend_across (batch, shape, across, cell);
      next = cuv_blend_across (batch, shape, across, cell + 1);
    }
    inks[i] = cuv_blend_inks (down, before, own, next);
  }
}
