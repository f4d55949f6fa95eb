/* Painting a strip of pixels, on both back ends. Sets of its rows are bits.
 * Each pixel is written once, so shapes that overlap need no ordering. */
#pragma once

#include "paint/cells.h"

typedef struct
{
  int32_t x, top;
  uint32_t open; /* the rows that shapes further down may still paint */
  uint32_t painted;
  uint32_t inks[CUV_STRIP_ROWS];
} CuvStrip;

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

/* Rows past the frame repeat the last, so that all loads can go at once. */
CUV_INLINE uint32_t
cuv_batch_read_foreground (const CuvBatch *batch, int32_t x, int32_t top)
{
  uint32_t rows = 0;

  for (int i = 0; i < CUV_STRIP_ROWS; i++) {
    int32_t y = cuv_min (top + i, batch->frame.height - 1);

    rows |= (*cuv_batch_mask_at (batch, x, y) == CUV_MASK_FOREGROUND) << i;
  }
  return rows;
}

CUV_INLINE uint32_t
cuv_strip_rows_above (const CuvStrip *strip, int32_t y)
{
  return (1U << cuv_clamp (y - strip->top, 0, CUV_STRIP_ROWS)) - 1;
}

CUV_INLINE uint32_t
cuv_strip_in_box (const CuvStrip *strip, const CuvShape *box, int32_t inset)
{
  if (strip->x < box->x0 + inset || strip->x >= box->x1 - inset)
    return 0;
  return strip->open & cuv_strip_rows_above (strip, box->y1 - inset) &
      ~cuv_strip_rows_above (strip, box->y0 + inset);
}

CUV_INLINE uint32_t
cuv_strip_on_line (
    const CuvStrip *strip, const CuvShape *line, int32_t thickness)
{
  uint32_t rows = 0;

  for (int i = 0; i < CUV_STRIP_ROWS; i++) {
    CuvRect pixel = { strip->x, strip->top + i, 1, 1 };

    rows |= cuv_line_touches (line, thickness, pixel) << i;
  }
  return strip->open & rows;
}

CUV_INLINE void
cuv_strip_stroke (CuvStrip *strip, const CuvBatch *batch, uint32_t ink,
    uint32_t rows, uint32_t light_rows)
{
  uint32_t dark = cuv_batch_darken (batch, ink);

  for (int i = 0; i < CUV_STRIP_ROWS; i++) {
    if (rows >> i & 1)
      strip->inks[i] = light_rows >> i & 1 ? ink : dark;
  }
}

/* Shapes are added from the topmost down. */
CUV_INLINE void
cuv_strip_add (CuvStrip *strip, const CuvBatch *batch, const CuvShape *shape)
{
  int32_t thickness = batch->thickness;
  bool is_line = shape->kind == CUV_SHAPE_LINE;
  uint32_t rows = is_line
      ? cuv_strip_on_line (strip, shape, thickness + CUV_LINE_EDGES)
      : cuv_strip_in_box (strip, shape, 0);
  uint32_t light_rows = rows;

  if (shape->kind == CUV_SHAPE_OUTLINE) {
    light_rows &= ~cuv_strip_in_box (strip, shape, thickness);
    rows &= ~cuv_strip_in_box (strip, shape, thickness + CUV_OUTLINE_EDGES);
  }
  if (!rows)
    return;
  if (is_line)
    light_rows = cuv_strip_on_line (strip, shape, thickness);

  if (shape->columns > 0)
    cuv_spread_cells (batch, shape, strip->x, strip->top, rows, strip->inks);
  else
    cuv_strip_stroke (strip, batch, shape->ink, rows, light_rows);
  strip->painted |= rows;
  /* A line's edge gives way to other lines, or it would notch the corners. */
  strip->open &= is_line ? ~light_rows : ~rows;
}

/* The rows whose pixels write component @c: see cuv_frame_owns_chroma(). */
CUV_INLINE uint32_t
cuv_strip_owners (const CuvStrip *strip, const CuvFrame *frame, int c)
{
  if (c == 0)
    return UINT32_MAX;
  if (frame->model == CUV_COLOR_GRAY ||
      !cuv_frame_owns_chroma (frame, strip->x, 0))
    return 0;
  if (!frame->chroma_shift_y)
    return UINT32_MAX;
  return 0x55555555U << ((strip->top + frame->chroma_phase_y) & 1) |
      (strip->top == 0);
}

CUV_INLINE void
cuv_strip_tint (CuvStrip *strip, const CuvBatch *batch, uint32_t rows)
{
  const CuvFrame *frame = &batch->frame;
  uint32_t old[CUV_STRIP_ROWS] = { 0 };

  for (int c = 0; c < 3; c++) {
    uint32_t owned = rows & cuv_strip_owners (strip, frame, c);

    for (int i = 0; i < CUV_STRIP_ROWS; i++) {
      if (owned >> i & 1)
        old[i] |= *cuv_frame_sample (frame, c, strip->x, strip->top + i)
            << 8 * c;
    }
  }
  for (int i = 0; i < CUV_STRIP_ROWS; i++) {
    /* Any one grey would vanish on some object; stripes do not. */
    uint32_t stripe = (strip->x + strip->top + i) & 4 ? 255 : 0;
    uint32_t tint = frame->model == CUV_COLOR_GRAY ? stripe : batch->tint;

    /* The mean of each byte. */
    if (rows >> i & 1)
      strip->inks[i] = (old[i] & tint) + (((old[i] ^ tint) & 0xfefefe) >> 1);
  }
  strip->painted |= rows;
}

CUV_INLINE void
cuv_strip_write (const CuvStrip *strip, const CuvFrame *frame)
{
  for (int c = 0; c < 3; c++) {
    uint32_t owned = strip->painted & cuv_strip_owners (strip, frame, c);

    for (int i = 0; i < CUV_STRIP_ROWS; i++) {
      if (owned >> i & 1)
        cuv_frame_write_sample (
            frame, c, strip->x, strip->top + i, strip->inks[i] >> 8 * c);
    }
  }
}

/* @nearby lists, in order, the shapes that touch the strip's tile. */
CUV_INLINE void
cuv_batch_paint_strip (const CuvBatch *batch, const CuvShape *nearby,
    int32_t n_nearby, int32_t x, int32_t top, uint32_t foreground)
{
  CuvStrip strip = { x, top, 0, 0, { 0 } };

  strip.open =
      cuv_strip_rows_above (&strip, batch->area.y + batch->area.height);
  for (int32_t i = n_nearby - 1; i >= 0 && strip.open; i--) {
    CuvShape shape = nearby[i];

    cuv_strip_add (&strip, batch, &shape);
  }
  foreground &= strip.open & ~strip.painted;
  if (foreground)
    cuv_strip_tint (&strip, batch, foreground);
  if (strip.painted)
    cuv_strip_write (&strip, &batch->frame);
}
