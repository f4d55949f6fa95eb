/* The unit of painting, and the arithmetic that both back ends do on it.
 *
 * A batch is small enough to be a kernel's parameter, so nothing is uploaded.
 * Each pixel is written by one thread, from the last shape that covers it. */
#pragma once

#include "frame/pixel.h"
#include "mask/mask.h"

#define CUV_BATCH_SHAPES 128
#define CUV_PAINT_TILE 32
#define CUV_PAINT_TILE_THREAD_ROWS (CUV_BATCH_SHAPES / CUV_PAINT_TILE)

/* Blur and mosaic keep only a grid of mean colours, at most this many a side.
 * That is too few to show eyes or a mouth. */
#define CUV_PATCH_SIDE 5
#define CUV_PATCH_CELLS (CUV_PATCH_SIDE * CUV_PATCH_SIDE)
/* A cell's mean is taken from a fixed grid of samples, whatever its size. */
#define CUV_CELL_SIDE 16
#define CUV_CELL_SAMPLES (CUV_CELL_SIDE * CUV_CELL_SIDE)

#define CUV_MASK_STEP_SHIFT 16

typedef enum
{
  CUV_SHAPE_LINE,
  CUV_SHAPE_OUTLINE,
  CUV_SHAPE_FILL,
  CUV_SHAPE_BLUR,
  CUV_SHAPE_MOSAIC,
} CuvShapeKind;

/* An "ink" is a colour as the frame stores it, with component c in byte c. */
typedef struct
{
  /* A line's ends, or a box's first pixel and the one past its last. */
  int16_t x0, y0, x1, y1;
  uint32_t ink;
  uint8_t kind;
  uint8_t columns, rows; /* of a blur's or mosaic's cells */
} CuvShape;

typedef struct
{
  CuvFrame frame;
  CuvRect area; /* holds all that the batch paints */
  CuvMask mask; /* without data if there is nothing to tint */
  int32_t mask_step_x, mask_step_y;
  uint32_t tint, black; /* inks */
  int32_t thickness; /* of lines and outlines, without their dark edge */
  uint32_t *cells; /* back-end memory: CUV_PATCH_CELLS inks for each shape */
  int32_t n_shapes;
  CuvShape shapes[CUV_BATCH_SHAPES];
} CuvBatch;

CUV_INLINE int32_t
cuv_magnitude (int32_t value)
{
  return value < 0 ? -value : value;
}

CUV_INLINE uint32_t
cuv_frame_read_ink (const CuvFrame *frame, int32_t x, int32_t y)
{
  uint32_t ink = *cuv_frame_sample (frame, 0, x, y);

  if (frame->model == CUV_COLOR_GRAY)
    return ink;
  return ink | *cuv_frame_sample (frame, 1, x, y) << 8 |
      *cuv_frame_sample (frame, 2, x, y) << 16;
}

CUV_INLINE bool
cuv_frame_owns_all_components (const CuvFrame *frame, int32_t x, int32_t y)
{
  return frame->model != CUV_COLOR_GRAY && cuv_frame_owns_chroma (frame, x, y);
}

CUV_INLINE void
cuv_frame_write_ink (const CuvFrame *frame, int32_t x, int32_t y, uint32_t ink)
{
  cuv_frame_write_sample (frame, 0, x, y, ink);
  if (cuv_frame_owns_all_components (frame, x, y)) {
    cuv_frame_write_sample (frame, 1, x, y, ink >> 8);
    cuv_frame_write_sample (frame, 2, x, y, ink >> 16);
  }
}

/* Tint */

CUV_INLINE int32_t
cuv_mask_place (int32_t place, int32_t step)
{
  return (place * step + step / 2) >> CUV_MASK_STEP_SHIFT;
}

CUV_INLINE const uint8_t *
cuv_batch_mask_at (const CuvBatch *batch, int32_t x, int32_t y)
{
  return batch->mask.data +
      (ptrdiff_t) cuv_mask_place (y, batch->mask_step_y) * batch->mask.stride +
      cuv_mask_place (x, batch->mask_step_x);
}

CUV_INLINE void
cuv_batch_tint (const CuvBatch *batch, int32_t x, int32_t y)
{
  const CuvFrame *frame = &batch->frame;
  uint32_t tint = batch->tint;
  uint32_t ink = cuv_frame_owns_all_components (frame, x, y)
      ? cuv_frame_read_ink (frame, x, y)
      : *cuv_frame_sample (frame, 0, x, y);

  /* Any one grey would vanish on some object; stripes do not. */
  if (frame->model == CUV_COLOR_GRAY)
    tint = (x + y) & 4 ? 255 : 0;
  /* The mean of each byte. */
  cuv_frame_write_ink (
      frame, x, y, (ink & tint) + (((ink ^ tint) & 0xfefefe) >> 1));
}

/* Blur and mosaic */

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
  int32_t column =
      cell % CUV_PATCH_SIDE * CUV_CELL_SIDE + sample % CUV_CELL_SIDE;
  int32_t row = cell / CUV_PATCH_SIDE * CUV_CELL_SIDE + sample / CUV_CELL_SIDE;
  uint64_t ink = cuv_frame_read_ink (frame,
      cuv_middle_of_part (
          shape->x0, shape->x1, column, shape->columns * CUV_CELL_SIDE),
      cuv_middle_of_part (
          shape->y0, shape->y1, row, shape->rows * CUV_CELL_SIDE));

  return (ink & 0xff) | (ink & 0xff00) << 8 | (ink & 0xff0000) << 16;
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

/* Where the middle of pixel @place is among @n_cells, in 256ths of a cell. */
CUV_INLINE int32_t
cuv_place_in_cells (int32_t place, int32_t start, int32_t end, int32_t n_cells)
{
  return (2 * (place - start) + 1) * n_cells * 128 / (end - start);
}

/* The quadratic B-spline, which is close to a Gaussian: the weights of the
 * cell before @place, of its own and of the next. They sum to 256. */
CUV_INLINE void
cuv_blur_weights (int32_t place, uint32_t weights[3])
{
  uint32_t fraction = place & 255;

  weights[0] = (256 - fraction) * (256 - fraction) >> 9;
  weights[2] = fraction * fraction >> 9;
  weights[1] = 256 - weights[0] - weights[2];
}

CUV_INLINE uint32_t
cuv_shape_blur (
    const CuvShape *shape, const uint32_t *cells, int32_t u, int32_t v)
{
  uint32_t across[3];
  uint32_t down[3];
  uint32_t sums[3] = { 1 << 15, 1 << 15, 1 << 15 };

  cuv_blur_weights (u, across);
  cuv_blur_weights (v, down);
  for (int j = 0; j < 3; j++) {
    int32_t row = cuv_clamp ((v >> 8) + j - 1, 0, shape->rows - 1);

    for (int i = 0; i < 3; i++) {
      int32_t column = cuv_clamp ((u >> 8) + i - 1, 0, shape->columns - 1);
      uint32_t ink = cells[row * CUV_PATCH_SIDE + column];

      for (int c = 0; c < 3; c++)
        sums[c] += across[i] * down[j] * cuv_pixel_channel (ink, c);
    }
  }
  return sums[0] >> 16 | sums[1] >> 16 << 8 | sums[2] >> 16 << 16;
}

CUV_INLINE uint32_t
cuv_batch_patch_ink (const CuvBatch *batch, int32_t index, int32_t x, int32_t y)
{
  const CuvShape *shape = &batch->shapes[index];
  const uint32_t *cells = batch->cells + (ptrdiff_t) index * CUV_PATCH_CELLS;
  int32_t u = cuv_place_in_cells (x, shape->x0, shape->x1, shape->columns);
  int32_t v = cuv_place_in_cells (y, shape->y0, shape->y1, shape->rows);

  if (shape->kind == CUV_SHAPE_BLUR)
    return cuv_shape_blur (shape, cells, u, v);
  return cells[(v >> 8) * CUV_PATCH_SIDE + (u >> 8)];
}

/* Coverage */

/* Whether a stroke of @thickness along the line passes through @area. */
CUV_INLINE bool
cuv_line_touches (const CuvShape *line, int32_t thickness, CuvRect area)
{
  int32_t dx = line->x1 - line->x0;
  int32_t dy = line->y1 - line->y0;
  int32_t run = cuv_magnitude (dx);
  int32_t rise = cuv_magnitude (dy);
  int32_t length = cuv_max (run, rise) + cuv_min (run, rise) * 3 / 8;
  /* In half pixels, from the line's start to the area's middle. */
  int32_t x = 2 * (area.x - line->x0) + area.width - 1;
  int32_t y = 2 * (area.y - line->y0) + area.height - 1;

  return cuv_magnitude (x - dx) < run + thickness + area.width &&
      cuv_magnitude (y - dy) < rise + thickness + area.height &&
      cuv_magnitude (x * dy - y * dx) <=
      thickness * length + (area.width - 1) * rise + (area.height - 1) * run;
}

CUV_INLINE bool
cuv_shape_touches (const CuvShape *shape, int32_t thickness, CuvRect area)
{
  int32_t right = area.x + area.width;
  int32_t bottom = area.y + area.height;

  if (shape->kind == CUV_SHAPE_LINE)
    return cuv_line_touches (shape, thickness, area);
  if (right <= shape->x0 || area.x >= shape->x1 || bottom <= shape->y0 ||
      area.y >= shape->y1)
    return false;
  return shape->kind != CUV_SHAPE_OUTLINE || area.x < shape->x0 + thickness ||
      right > shape->x1 - thickness || area.y < shape->y0 + thickness ||
      bottom > shape->y1 - thickness;
}

/* Strokes are light with a dark edge, so that they show on any grey: a pixel
 * on both sides of a line, and on the inside of an outline. */
CUV_INLINE bool
cuv_batch_shape_touches (const CuvBatch *batch, int32_t index, CuvRect area)
{
  const CuvShape *shape = &batch->shapes[index];
  int32_t edge = shape->kind == CUV_SHAPE_LINE ? 2 : 1;

  return cuv_shape_touches (shape, batch->thickness + edge, area);
}

/* The ink of shape number @index at a @pixel that it touches. */
CUV_INLINE uint32_t
cuv_batch_ink (const CuvBatch *batch, int32_t index, CuvRect pixel)
{
  const CuvShape *shape = &batch->shapes[index];

  if (shape->columns > 0)
    return cuv_batch_patch_ink (batch, index, pixel.x, pixel.y);
  if (cuv_shape_touches (shape, batch->thickness, pixel))
    return shape->ink;
  /* The edge keeps the chroma, which it may share with the stroke. */
  if (batch->frame.model == CUV_COLOR_YUV)
    return (shape->ink & 0xffff00) | (batch->black & 0xff);
  return batch->black;
}

CUV_INLINE CuvRect
cuv_batch_tile (const CuvBatch *batch, int32_t column, int32_t row)
{
  int32_t x = column * CUV_PAINT_TILE;
  int32_t y = row * CUV_PAINT_TILE;
  CuvRect tile = { batch->area.x + x, batch->area.y + y,
    cuv_min (CUV_PAINT_TILE, batch->area.width - x),
    cuv_min (CUV_PAINT_TILE, batch->area.height - y) };

  return tile;
}

/* @nearby lists, in order, the shapes that touch the pixel's tile. */
CUV_INLINE void
cuv_batch_paint_pixel (const CuvBatch *batch, const uint8_t *nearby,
    int32_t n_nearby, int32_t x, int32_t y, bool foreground)
{
  CuvRect pixel = { x, y, 1, 1 };
  int32_t top = -1;

  for (int32_t i = n_nearby - 1; i >= 0; i--) {
    const CuvShape *shape = &batch->shapes[nearby[i]];

    if (!cuv_batch_shape_touches (batch, nearby[i], pixel))
      continue;
    top = nearby[i];
    /* A line's edge gives way to other lines, or it would notch the corners. */
    if (shape->kind != CUV_SHAPE_LINE ||
        cuv_line_touches (shape, batch->thickness, pixel))
      break;
  }
  if (top >= 0)
    cuv_frame_write_ink (
        &batch->frame, x, y, cuv_batch_ink (batch, top, pixel));
  else if (foreground)
    cuv_batch_tint (batch, x, y);
}

#ifndef __CUDACC__
#include "device/backend.h"

/* A back end first measures the cells, if @has_cells, and then paints. */
void cuv_batch_paint_cpu (CuvBackend *backend, CuvBatch *batch, bool has_cells);
void cuv_batch_paint_cuda (
    CuvBackend *backend, CuvBatch *batch, bool has_cells);
#endif
