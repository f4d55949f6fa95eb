/* Sorts boxes into cells, so that a box meets only its neighbours. */
#include "track/box-grid.h"

#include <string.h>

static void
clear_axis (CuvGridAxis *axis, gint extent)
{
  axis->last_cell = cuv_grid_get_cell (extent, CUV_GRID_CELLS - 1) + 1;
  memset (axis->started, 0, (axis->last_cell + 1) * sizeof (guint64));
  memset (axis->ended, 0, (axis->last_cell + 1) * sizeof (guint64));
}

static void
mark (CuvGridAxis *axis, guint64 bit, gint start, gint length)
{
  axis->started[cuv_grid_get_cell (start, axis->last_cell - 1)] |= bit;
  axis->ended[cuv_grid_get_cell (start + length, axis->last_cell - 1) + 1] |=
      bit;
}

static void
accumulate (CuvGridAxis *axis)
{
  for (gint cell = 0; cell < axis->last_cell; cell++) {
    axis->started[cell + 1] |= axis->started[cell];
    axis->ended[cell + 1] |= axis->ended[cell];
  }
}

void
cuv_box_grid_fill (CuvBoxGrid *grid, const CuvRect *boxes, guint n_boxes)
{
  gint right = 0, bottom = 0;

  for (guint i = 0; i < n_boxes; i++) {
    right = MAX (right, boxes[i].x + boxes[i].width);
    bottom = MAX (bottom, boxes[i].y + boxes[i].height);
  }
  clear_axis (&grid->x, right);
  clear_axis (&grid->y, bottom);
  for (guint i = 0; i < n_boxes; i++) {
    mark (&grid->x, (guint64) 1 << i, boxes[i].x, boxes[i].width);
    mark (&grid->y, (guint64) 1 << i, boxes[i].y, boxes[i].height);
  }
  accumulate (&grid->x);
  accumulate (&grid->y);
}
