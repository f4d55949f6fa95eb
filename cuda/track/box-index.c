/* Lists boxes by the cells that they touch. Cells are as large as a typical
 * box, and never many more than the boxes. A few go into a CuvBoxGrid. */
#include "track/box-index.h"

#include <string.h>

#include "track/box-grid.h"

G_STATIC_ASSERT (CUV_GRID_BOXES <= CUV_MAX_NEIGHBOURS);

/* Cells and entries that one search may look at. */
#define MAX_STEPS 512

struct CuvBoxIndex
{
  const CuvBox *boxes;
  gboolean are_few;
  CuvBoxGrid grid;

  gint n_cells[CUV_AXES];
  gfloat cells_per_pixel[CUV_AXES];
  GArray *starts; /* of each cell's entries, and the end of the last */
  GArray *entries; /* indices of boxes */
  GArray *spans; /* of each box */
};

typedef struct
{
  gint first[CUV_AXES], last[CUV_AXES];
} Span;

CuvBoxIndex *
cuv_box_index_new (void)
{
  CuvBoxIndex *index = g_new0 (CuvBoxIndex, 1);

  index->starts = g_array_new (FALSE, FALSE, sizeof (guint));
  index->entries = g_array_new (FALSE, FALSE, sizeof (guint));
  index->spans = g_array_new (FALSE, FALSE, sizeof (Span));
  return index;
}

void
cuv_box_index_free (CuvBoxIndex *index)
{
  g_array_unref (index->starts);
  g_array_unref (index->entries);
  g_array_unref (index->spans);
  g_free (index);
}

static inline gint
find_cell (const CuvBoxIndex *index, gint axis, gfloat place)
{
  gfloat cell = place * index->cells_per_pixel[axis];

  return (gint) CLAMP (cell, 0, (gfloat) (index->n_cells[axis] - 1));
}

static inline Span
find_span (const CuvBoxIndex *index, const CuvBox *box)
{
  Span span;

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    span.first[axis] = find_cell (index, axis, box->edge[axis][CUV_LOW]);
    span.last[axis] = find_cell (index, axis, box->edge[axis][CUV_HIGH]);
  }
  return span;
}

/* With sides that are root mean squares, boxes average at most four cells. */
static void
choose_cells (CuvBoxIndex *index, guint n_boxes, const gfloat *extent)
{
  gfloat count = (gfloat) MAX (n_boxes, 1);

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    gfloat sum = 1, n_cells;

    for (guint i = 0; i < n_boxes; i++)
      sum += cuv_square (cuv_box_length (&index->boxes[i], axis));
    n_cells = MIN (extent[axis] / sqrtf (sum / count), sqrtf (count));
    index->n_cells[axis] = MAX ((gint) n_cells, 1);
    index->cells_per_pixel[axis] = (gfloat) index->n_cells[axis] / extent[axis];
  }
}

static void
fill_cells (CuvBoxIndex *index, guint n_boxes, const gfloat extent[CUV_AXES])
{
  const CuvBox *boxes = index->boxes;
  Span *spans = (Span *) g_array_set_size (index->spans, n_boxes)->data;
  guint *starts, *entries;
  gint columns, n_cells;

  choose_cells (index, n_boxes, extent);
  columns = index->n_cells[CUV_X];
  n_cells = columns * index->n_cells[CUV_Y];
  starts = (guint *) g_array_set_size (index->starts, n_cells + 1)->data;
  memset (starts, 0, (n_cells + 1) * sizeof (guint));

  for (guint i = 0; i < n_boxes; i++) {
    Span span = spans[i] = find_span (index, &boxes[i]);

    for (gint y = span.first[CUV_Y]; y <= span.last[CUV_Y]; y++)
      for (gint x = span.first[CUV_X]; x <= span.last[CUV_X]; x++)
        starts[y * columns + x]++;
  }
  for (gint cell = 0; cell < n_cells; cell++)
    starts[cell + 1] += starts[cell];

  entries = (guint *) g_array_set_size (index->entries, starts[n_cells])->data;
  for (guint i = n_boxes; i-- > 0;) {
    Span span = spans[i];

    for (gint y = span.first[CUV_Y]; y <= span.last[CUV_Y]; y++)
      for (gint x = span.first[CUV_X]; x <= span.last[CUV_X]; x++)
        entries[--starts[y * columns + x]] = i;
  }
}

/* Its far edges are in the same whole pixels. */
static inline CuvRect
truncate_box (const CuvBox *box)
{
  gint x = (gint) box->edge[CUV_X][CUV_LOW];
  gint y = (gint) box->edge[CUV_Y][CUV_LOW];

  return (CuvRect){ x, y, (gint) box->edge[CUV_X][CUV_HIGH] - x,
    (gint) box->edge[CUV_Y][CUV_HIGH] - y };
}

void
cuv_box_index_fill (CuvBoxIndex *index, const CuvBox *boxes, guint n_boxes,
    const gfloat extent[CUV_AXES])
{
  CuvRect rects[CUV_GRID_BOXES];

  index->boxes = boxes;
  index->are_few = n_boxes <= CUV_GRID_BOXES;
  if (!index->are_few) {
    fill_cells (index, n_boxes, extent);
    return;
  }
  for (guint i = 0; i < n_boxes; i++)
    rects[i] = truncate_box (&boxes[i]);
  cuv_box_grid_fill (&index->grid, rects, n_boxes);
}

static inline gboolean
overlaps (const CuvBox *a, const CuvBox *b)
{
  return (cuv_box_common_length (a, b, CUV_X) > 0) &
      (cuv_box_common_length (a, b, CUV_Y) > 0);
}

static guint
find_in_grid (const CuvBoxIndex *index, const CuvBox *area, guint *found)
{
  CuvRect rect = truncate_box (area);
  guint n_found = 0;

  for (guint64 near = cuv_box_grid_find (&index->grid, &rect); near != 0;
       near &= near - 1) {
    guint i = found[n_found] = __builtin_ctzll (near);

    n_found += overlaps (area, &index->boxes[i]);
  }
  return n_found;
}

static inline gint
step_round (const Span *span, gint axis, gint cell)
{
  return cell == span->last[axis] ? span->first[axis] : cell + 1;
}

static guint
find_in_cells (const CuvBoxIndex *index, const CuvBox *area, guint *found)
{
  const guint *starts = (guint *) index->starts->data;
  const guint *entries = (guint *) index->entries->data;
  const Span *spans = (Span *) index->spans->data;
  Span span = find_span (index, area);
  gint middle_x = find_cell (index, CUV_X, cuv_box_middle (area, CUV_X));
  gint middle_y = find_cell (index, CUV_Y, cuv_box_middle (area, CUV_Y));
  gint x = middle_x, y = middle_y;
  guint n_found = 0, steps = 0;

  do {
    const guint *cell = &starts[y * index->n_cells[CUV_X] + x];

    for (guint at = cell[0]; at < cell[1]; at++) {
      guint i = entries[at];

      /* A box in several cells counts in the first that the area has too. */
      found[n_found] = i;
      n_found += (x == MAX (spans[i].first[CUV_X], span.first[CUV_X])) &
          (y == MAX (spans[i].first[CUV_Y], span.first[CUV_Y])) &
          overlaps (area, &index->boxes[i]);
      if (n_found == CUV_MAX_NEIGHBOURS || ++steps >= MAX_STEPS)
        return n_found;
    }
    x = step_round (&span, CUV_X, x);
    if (x == middle_x)
      y = step_round (&span, CUV_Y, y);
  } while ((x != middle_x || y != middle_y) && ++steps < MAX_STEPS);
  return n_found;
}

guint
cuv_box_index_find (const CuvBoxIndex *index, const CuvBox *area,
    guint found[CUV_MAX_NEIGHBOURS])
{
  return (index->are_few ? find_in_grid : find_in_cells) (index, area, found);
}
