/* The unit of painting. A batch is small enough to be a kernel's parameter, so
 * nothing is uploaded. It is painted in tiles, each of which first picks out
 * the shapes that touch it. */
#pragma once

#include "device/kernel.h"
#include "frame/frame.h"
#include "mask/mask.h"

#define CUV_BATCH_SHAPES 128
#define CUV_PAINT_TILE 32
/* One thread paints a strip: this many pixels, one below the other. */
#define CUV_STRIP_ROWS 4
#define CUV_TILE_STRIPS (CUV_PAINT_TILE / CUV_STRIP_ROWS)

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
typedef struct __attribute__ ((aligned (8)))
{
  /* A line's ends, or a box's first pixel and the one past its last. */
  int16_t x0, y0, x1, y1;
  uint32_t ink;
  uint8_t kind;
  uint8_t columns, rows; /* of a blur's or mosaic's cells */
  uint8_t index; /* in the batch */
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

/* Strokes are light with a dark edge, so that they show on any grey: a pixel
 * on both sides of a line, and on the inside of an outline. */
#define CUV_LINE_EDGES 2
#define CUV_OUTLINE_EDGES 1

/* Within a few per cent, without a square root. */
CUV_INLINE int32_t
cuv_line_length (const CuvShape *line)
{
  int32_t run = cuv_magnitude (line->x1 - line->x0);
  int32_t rise = cuv_magnitude (line->y1 - line->y0);

  return cuv_max (run, rise) + cuv_min (run, rise) * 3 / 8;
}

/* An edge keeps the chroma, which it may share with the light part. */
CUV_INLINE uint32_t
cuv_batch_darken (const CuvBatch *batch, uint32_t ink)
{
  uint32_t kept = batch->frame.model == CUV_COLOR_YUV ? 0xffff00 : 0;

  return (ink & kept) | (batch->black & ~kept);
}

/* Whether a stroke of @thickness along the line passes through @area. */
CUV_INLINE bool
cuv_line_touches (const CuvShape *line, int32_t thickness, CuvRect area)
{
  int32_t dx = line->x1 - line->x0;
  int32_t dy = line->y1 - line->y0;
  int32_t run = cuv_magnitude (dx);
  int32_t rise = cuv_magnitude (dy);
  int32_t length = cuv_line_length (line);
  /* In half pixels, from the line's start to the area's middle. */
  int32_t x = 2 * (area.x - line->x0) + area.width - 1;
  int32_t y = 2 * (area.y - line->y0) + area.height - 1;

  return cuv_magnitude (x - dx) < run + thickness + area.width &&
      cuv_magnitude (y - dy) < rise + thickness + area.height &&
      cuv_magnitude (x * dy - y * dx) <=
      thickness * length + (area.width - 1) * rise + (area.height - 1) * run;
}

CUV_INLINE bool
cuv_batch_touches (const CuvBatch *batch, const CuvShape *shape, CuvRect area)
{
  int32_t right = area.x + area.width;
  int32_t bottom = area.y + area.height;
  int32_t ring = batch->thickness + CUV_OUTLINE_EDGES;

  if (shape->kind == CUV_SHAPE_LINE)
    return cuv_line_touches (shape, batch->thickness + CUV_LINE_EDGES, area);
  if (right <= shape->x0 || area.x >= shape->x1 || bottom <= shape->y0 ||
      area.y >= shape->y1)
    return false;
  return shape->kind != CUV_SHAPE_OUTLINE || area.x < shape->x0 + ring ||
      right > shape->x1 - ring || area.y < shape->y0 + ring ||
      bottom > shape->y1 - ring;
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

CUV_KERNEL ("painter", cuv_paint_measure_cells, CuvBatch);
CUV_KERNEL ("painter", cuv_paint_tiles, CuvBatch);
