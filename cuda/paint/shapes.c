/* Makes shapes of figures, strokes and boxes. */
#include "paint/shapes.h"

#include <stdlib.h>

#include "frame/pixel.h"

/* Or the cells of a small box would be its pixels, and hide nothing. */
#define MIN_CELL_SIZE 4

uint32_t
cuv_ink_for (const CuvFrame *frame, uint32_t color)
{
  uint32_t ink = 0;

  for (int c = 0; c < cuv_frame_n_components (frame); c++)
    ink |= cuv_frame_encode (frame, c, color) << 8 * c;
  return ink;
}

static int16_t
pixel_at (gdouble share, int32_t size)
{
  return (int16_t) cuv_clamp ((int32_t) (share * size), 0, size - 1);
}

guint
cuv_figure_count_sides (const CuvFigure *figure, guint z)
{
  return figure->zones->zones[z].n_points - (figure->is_open ? 1 : 0);
}

void
cuv_shapes_add_figure (GArray *shapes, const CuvFrame *frame,
    const CuvFigure *figure, uint32_t ink)
{
  CuvShape line = { .kind = CUV_SHAPE_LINE, .ink = ink };

  for (guint z = 0; z < figure->zones->n_zones; z++) {
    const CuvZone *zone = &figure->zones->zones[z];

    for (guint i = 0; i < cuv_figure_count_sides (figure, z); i++) {
      const CuvPoint *from = &zone->points[i];
      const CuvPoint *to = &zone->points[(i + 1) % zone->n_points];

      line.x0 = pixel_at (from->x, frame->width);
      line.y0 = pixel_at (from->y, frame->height);
      line.x1 = pixel_at (to->x, frame->width);
      line.y1 = pixel_at (to->y, frame->height);
      g_array_append_val (shapes, line);
    }
  }
}

static int16_t
clip (gint64 place, int32_t size)
{
  return (int16_t) CLAMP (place, 0, size);
}

void
cuv_shapes_add_stroke (
    GArray *shapes, const CuvFrame *frame, const CuvStroke *stroke)
{
  CuvShape line = {
    .x0 = clip (stroke->x0, frame->width - 1),
    .y0 = clip (stroke->y0, frame->height - 1),
    .x1 = clip (stroke->x1, frame->width - 1),
    .y1 = clip (stroke->y1, frame->height - 1),
    .ink = cuv_ink_for (frame, stroke->color),
    .kind = CUV_SHAPE_LINE,
  };

  g_array_append_val (shapes, line);
}

/* Grows a box to whole chroma samples, so that none keeps its colour. */
static void
align_to_chroma (CuvShape *shape, const CuvFrame *frame)
{
  int32_t odd_x = frame->chroma_shift_x;
  int32_t odd_y = frame->chroma_shift_y;

  shape->x0 = clip (
      shape->x0 - ((shape->x0 + frame->chroma_phase_x) & odd_x), frame->width);
  shape->x1 = clip (
      shape->x1 + ((shape->x1 + frame->chroma_phase_x) & odd_x), frame->width);
  shape->y0 = clip (
      shape->y0 - ((shape->y0 + frame->chroma_phase_y) & odd_y), frame->height);
  shape->y1 = clip (
      shape->y1 + ((shape->y1 + frame->chroma_phase_y) & odd_y), frame->height);
}

/* The cells' size follows the whole @box, though the frame may cut it. */
static uint8_t
count_cells (int32_t length, const CuvRect *box)
{
  int32_t size =
      MAX (MAX (box->width, box->height) / CUV_PATCH_SIDE, MIN_CELL_SIZE);

  return (uint8_t) cuv_clamp ((length + size / 2) / size, 1, CUV_PATCH_SIDE);
}

void
cuv_shapes_add_box (GArray *shapes, const CuvFrame *frame,
    const CuvPaintedBox *painted, CuvRedaction how)
{
  static const uint8_t kinds[] = {
    [CUV_REDACT_NONE] = CUV_SHAPE_OUTLINE,
    [CUV_REDACT_BLUR] = CUV_SHAPE_BLUR,
    [CUV_REDACT_MOSAIC] = CUV_SHAPE_MOSAIC,
    [CUV_REDACT_FILL] = CUV_SHAPE_FILL,
  };
  const CuvRect *box = &painted->box;
  CuvShape shape = {
    .x0 = clip (box->x, frame->width),
    .y0 = clip (box->y, frame->height),
    .x1 = clip ((gint64) box->x + box->width, frame->width),
    .y1 = clip ((gint64) box->y + box->height, frame->height),
    .ink = cuv_ink_for (frame, how == CUV_REDACT_NONE ? painted->color : 0),
    .kind = kinds[how],
  };

  if (shape.x0 >= shape.x1 || shape.y0 >= shape.y1)
    return;
  if (how != CUV_REDACT_NONE)
    align_to_chroma (&shape, frame);
  if (how == CUV_REDACT_BLUR || how == CUV_REDACT_MOSAIC) {
    shape.columns = count_cells (shape.x1 - shape.x0, box);
    shape.rows = count_cells (shape.y1 - shape.y0, box);
  }
  g_array_append_val (shapes, shape);
}

/* By the area of a cell. Places break ties, so that the order in which the
 * boxes came does not matter. */
static gint
compare_coarseness (gconstpointer first, gconstpointer second)
{
  const CuvShape *a = first;
  const CuvShape *b = second;
  gint64 area_a = (gint64) (a->x1 - a->x0) * (a->y1 - a->y0);
  gint64 area_b = (gint64) (b->x1 - b->x0) * (b->y1 - b->y0);
  gint64 differences[] = {
    area_a * b->columns * b->rows - area_b * a->columns * a->rows,
    area_a - area_b,
    a->y0 - b->y0,
    a->x0 - b->x0,
    a->x1 - b->x1,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (differences); i++) {
    if (differences[i] != 0)
      return differences[i] < 0 ? -1 : 1;
  }
  return 0;
}

void
cuv_shapes_sort_by_cells (CuvShape *shapes, guint n_shapes)
{
  qsort (shapes, n_shapes, sizeof (CuvShape), compare_coarseness);
}
