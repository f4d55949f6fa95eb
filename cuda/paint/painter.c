/* Turns a painting into batches of shapes. */
#include "paint/painter.h"

#include "frame/pixel.h"
#include "paint/batch.h"

#define TINT_COLOR 0xff2060
#define ZONE_COLOR 0xffffff
#define IGNORED_ZONE_COLOR 0xff8040
/* Puts the usual labels far apart: faces green, motion red, eyes yellow. */
#define HASH_SPREAD 341U
#define FRAME_SIDE_PER_THICKNESS 360
/* Or the cells of a small box would be its pixels, and hide nothing. */
#define MIN_CELL_SIZE 4

struct CuvPainter
{
  CuvBackend *backend;
  CuvBatch batch;
  bool has_cells;
};

CuvPainter *
cuv_painter_new (CuvBackend *backend, GError **error)
{
  CuvPainter *painter;
  uint32_t *cells = cuv_backend_alloc (backend,
      sizeof (uint32_t) * CUV_BATCH_SHAPES * CUV_PATCH_CELLS, "painting",
      error);

  if (!cells)
    return NULL;
  painter = g_new0 (CuvPainter, 1);
  painter->backend = backend;
  painter->batch.cells = cells;
  return painter;
}

void
cuv_painter_free (CuvPainter *painter)
{
  cuv_backend_release (painter->backend, painter->batch.cells);
  g_free (painter);
}

guint32
cuv_label_color (const gchar *label)
{
  /* Six ramps lead round the hue circle, and no channel is ever dark. */
  const gint low = 64;
  const gint ramp = 255 - low;
  gint hue = (gint) (g_str_hash (label) * HASH_SPREAD % (6U * ramp));
  guint32 color = 0;

  for (gint c = 0; c < 3; c++) {
    gint distance = ABS ((hue + 2 * c * ramp) % (6 * ramp) - 3 * ramp);

    color |= (guint32) (low + CLAMP (distance - ramp, 0, ramp)) << 8 * c;
  }
  return color;
}

static uint32_t
ink_for (const CuvFrame *frame, uint32_t color)
{
  uint32_t ink = 0;

  for (int c = 0; c < cuv_frame_n_components (frame); c++)
    ink |= cuv_frame_encode (frame, c, color) << 8 * c;
  return ink;
}

static CuvRect
find_area (const CuvBatch *batch)
{
  const CuvFrame *frame = &batch->frame;
  int32_t reach = batch->thickness;
  int32_t left = frame->width;
  int32_t top = frame->height;
  int32_t right = 0;
  int32_t bottom = 0;

  if (batch->mask.data)
    return (CuvRect){ 0, 0, frame->width, frame->height };
  for (int32_t i = 0; i < batch->n_shapes; i++) {
    const CuvShape *shape = &batch->shapes[i];

    left = cuv_min (left, cuv_min (shape->x0, shape->x1) - reach);
    top = cuv_min (top, cuv_min (shape->y0, shape->y1) - reach);
    right = cuv_max (right, cuv_max (shape->x0, shape->x1) + reach + 1);
    bottom = cuv_max (bottom, cuv_max (shape->y0, shape->y1) + reach + 1);
  }
  left = cuv_max (left, 0);
  top = cuv_max (top, 0);
  return (CuvRect){ left, top, cuv_min (right, frame->width) - left,
    cuv_min (bottom, frame->height) - top };
}

static void
flush (CuvPainter *painter)
{
  CuvBatch *batch = &painter->batch;

  if (batch->n_shapes == 0 && !batch->mask.data)
    return;
  batch->area = find_area (batch);
  if (cuv_backend_is_cuda (painter->backend))
    cuv_batch_paint_cuda (painter->backend, batch, painter->has_cells);
  else
    cuv_batch_paint_cpu (painter->backend, batch, painter->has_cells);
  batch->n_shapes = 0;
  batch->mask.data = NULL;
  painter->has_cells = false;
}

static void
add_shape (CuvPainter *painter, CuvShape shape)
{
  CuvBatch *batch = &painter->batch;

  shape.index = (uint8_t) batch->n_shapes;
  batch->shapes[batch->n_shapes++] = shape;
  painter->has_cells |= shape.columns > 0;
  if (batch->n_shapes == CUV_BATCH_SHAPES)
    flush (painter);
}

static void
add_mask (CuvBatch *batch, const CuvMask *mask)
{
  batch->mask = *mask;
  batch->mask_step_x =
      (mask->width << CUV_MASK_STEP_SHIFT) / batch->frame.width;
  batch->mask_step_y =
      (mask->height << CUV_MASK_STEP_SHIFT) / batch->frame.height;
  batch->tint = ink_for (&batch->frame, TINT_COLOR);
}

static int16_t
pixel_at (gdouble share, int32_t size)
{
  return (int16_t) cuv_clamp ((int32_t) (share * size), 0, size - 1);
}

static void
add_zones (CuvPainter *painter, const CuvZones *zones, uint32_t color)
{
  const CuvFrame *frame = &painter->batch.frame;
  CuvShape line = { .kind = CUV_SHAPE_LINE, .ink = ink_for (frame, color) };

  for (guint z = 0; zones && z < zones->n_zones; z++) {
    const CuvZone *zone = &zones->zones[z];

    for (guint i = 0; i < zone->n_points; i++) {
      const CuvPoint *from = &zone->points[i];
      const CuvPoint *to = &zone->points[(i + 1) % zone->n_points];

      line.x0 = pixel_at (from->x, frame->width);
      line.y0 = pixel_at (from->y, frame->height);
      line.x1 = pixel_at (to->x, frame->width);
      line.y1 = pixel_at (to->y, frame->height);
      add_shape (painter, line);
    }
  }
}

static int16_t
clip (gint64 place, int32_t size)
{
  return (int16_t) CLAMP (place, 0, size);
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

static void
add_box (CuvPainter *painter, const CuvPaintedBox *painted, CuvRedaction how)
{
  static const uint8_t kinds[] = {
    [CUV_REDACT_NONE] = CUV_SHAPE_OUTLINE,
    [CUV_REDACT_BLUR] = CUV_SHAPE_BLUR,
    [CUV_REDACT_MOSAIC] = CUV_SHAPE_MOSAIC,
    [CUV_REDACT_FILL] = CUV_SHAPE_FILL,
  };
  const CuvFrame *frame = &painter->batch.frame;
  const CuvRect *box = &painted->box;
  CuvShape shape = {
    .x0 = clip (box->x, frame->width),
    .y0 = clip (box->y, frame->height),
    .x1 = clip ((gint64) box->x + box->width, frame->width),
    .y1 = clip ((gint64) box->y + box->height, frame->height),
    .ink = ink_for (frame, how == CUV_REDACT_NONE ? painted->color : 0),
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
  add_shape (painter, shape);
}

void
cuv_painter_paint (
    CuvPainter *painter, const CuvFrame *frame, const CuvPainting *painting)
{
  CuvBatch *batch = &painter->batch;

  batch->frame = *frame;
  batch->black = ink_for (frame, 0);
  /* Two pixels always include one that owns its chroma. */
  batch->thickness =
      MAX (2, MIN (frame->width, frame->height) / FRAME_SIDE_PER_THICKNESS);

  if (painting->mask)
    add_mask (batch, painting->mask);
  add_zones (painter, painting->ignored_zones, IGNORED_ZONE_COLOR);
  add_zones (painter, painting->zones, ZONE_COLOR);
  for (guint i = 0; i < painting->n_boxes; i++)
    add_box (painter, &painting->boxes[i], painting->redaction);
  flush (painter);
}
