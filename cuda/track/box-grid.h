/* Tells at once which of up to 64 boxes may overlap a given one. */
#pragma once

#include <glib.h>

#include "frame/frame.h"

#define CUV_GRID_BOXES 64
#define CUV_GRID_CELL_SIDE 32
#define CUV_GRID_CELLS (CUV_MAX_FRAME_SIDE / CUV_GRID_CELL_SIDE)

/* For each cell, a bit for each box that starts in or before it, and for each
 * that ends before it. */
typedef struct
{
  guint64 started[CUV_GRID_CELLS + 1], ended[CUV_GRID_CELLS + 1];
  gint last_cell; /* later ones would equal it */
} CuvGridAxis;

typedef struct
{
  CuvGridAxis x, y;
} CuvBoxGrid;

void cuv_box_grid_fill (CuvBoxGrid *grid, const CuvRect *boxes, guint n_boxes);

static inline gint
cuv_grid_get_cell (gint position, gint last_cell)
{
  return cuv_clamp (position / CUV_GRID_CELL_SIDE, 0, last_cell);
}

static inline guint64
cuv_grid_axis_find (const CuvGridAxis *axis, gint start, gint length)
{
  return axis->started[cuv_grid_get_cell (start + length, axis->last_cell)] &
      ~axis->ended[cuv_grid_get_cell (start, axis->last_cell)];
}

/* A bit for each box that has a cell in common with @box. */
static inline guint64
cuv_box_grid_find (const CuvBoxGrid *grid, const CuvRect *box)
{
  return cuv_grid_axis_find (&grid->x, box->x, box->width) &
      cuv_grid_axis_find (&grid->y, box->y, box->height);
}
