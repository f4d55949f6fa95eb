/* Turns a painting into batches of shapes. */
#include "paint/painter.h"

#include "paint/layer.h"
#include "paint/painter-ops.h"
#include "paint/shapes.h"

#define TINT_COLOR 0xff2060
/* Puts the usual labels far apart: faces green, motion red, eyes yellow. */
#define HASH_SPREAD 341U
#define FRAME_SIDE_PER_THICKNESS 360
#define BATCH_CELLS (CUV_BATCH_SHAPES * CUV_PATCH_CELLS)

G_STATIC_ASSERT (2 * CUV_MAX_FIGURES < CUV_LAYER_INKS);

/* Figures that are drawn already. */
typedef struct
{
  CuvScratch pixels;
  int32_t width, height;
  CuvFigure figures[CUV_MAX_FIGURES];
  guint n_figures;
} Layer;

struct CuvPainter
{
  CuvBackend *backend;
  const CuvPainterOps *ops;
  CuvBatch batch;
  GArray *shapes; /* of the whole painting */
  CuvScratch cells, letters;
  Layer layer;
};

#define SHAPE(painter, index) \
  (&g_array_index ((painter)->shapes, CuvShape, index))

/* In powers of two, so that a growing crowd seldom allocates. */
static gpointer
reserve (CuvPainter *painter, CuvScratch *scratch, gsize size, GError **error)
{
  return cuv_backend_reserve (painter->backend, scratch,
      (gsize) 1 << g_bit_storage (size), "painting", error);
}

CuvPainter *
cuv_painter_new (CuvBackend *backend, GError **error)
{
  g_autoptr (CuvPainter) painter = g_new0 (CuvPainter, 1);

  painter->backend = backend;
  painter->ops = cuv_backend_is_cuda (backend) ? &cuv_painter_cuda_ops
                                               : &cuv_painter_cpu_ops;
  painter->shapes = g_array_new (FALSE, FALSE, sizeof (CuvShape));
  if (!reserve (
          painter, &painter->cells, sizeof (uint32_t) * BATCH_CELLS, error))
    return NULL;
  return g_steal_pointer (&painter);
}

static void
forget_figures (Layer *layer)
{
  while (layer->n_figures > 0)
    cuv_zones_unref (layer->figures[--layer->n_figures].zones);
}

void
cuv_painter_free (CuvPainter *painter)
{
  forget_figures (&painter->layer);
  cuv_backend_release (painter->backend, painter->layer.pixels.memory);
  cuv_backend_release (painter->backend, painter->letters.memory);
  cuv_backend_release (painter->backend, painter->cells.memory);
  g_array_unref (painter->shapes);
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
add_mask (CuvBatch *batch, const CuvMask *mask)
{
  batch->mask = *mask;
  batch->mask_step_x =
      (mask->width << CUV_MASK_STEP_SHIFT) / batch->frame.width;
  batch->mask_step_y =
      (mask->height << CUV_MASK_STEP_SHIFT) / batch->frame.height;
  batch->tint = cuv_ink_for (&batch->frame, TINT_COLOR);
}

static gboolean
needs_layer (const CuvPainting *painting)
{
  guint n_lines = 0;

  for (guint f = 0; f < painting->n_figures; f++) {
    for (guint z = 0; z < painting->figures[f].zones->n_zones; z++)
      n_lines += cuv_figure_count_sides (&painting->figures[f], z);
  }
  return n_lines > CUV_BATCH_SHAPES;
}

static gboolean
is_layer_current (
    const Layer *layer, const CuvFrame *frame, const CuvPainting *painting)
{
  gboolean is_current = layer->width == frame->width &&
      layer->height == frame->height && layer->n_figures == painting->n_figures;

  for (guint f = 0; is_current && f < layer->n_figures; f++)
    is_current = layer->figures[f].zones == painting->figures[f].zones &&
        layer->figures[f].is_open == painting->figures[f].is_open;
  return is_current;
}

/* Call while there are no shapes. */
static gboolean
refresh_layer (CuvPainter *painter, const CuvPainting *painting, GError **error)
{
  const CuvFrame *frame = &painter->batch.frame;
  gsize size = (gsize) frame->width * frame->height;
  Layer *layer = &painter->layer;
  g_autofree uint8_t *pixels = NULL;

  if (is_layer_current (layer, frame, painting))
    return TRUE;
  forget_figures (layer);
  if (!cuv_backend_reserve (
          painter->backend, &layer->pixels, size, "drawing the zones", error))
    return FALSE;
  for (guint f = 0; f < painting->n_figures; f++) {
    layer->figures[layer->n_figures++] = painting->figures[f];
    cuv_zones_ref (painting->figures[f].zones);
    cuv_shapes_add_figure (
        painter->shapes, frame, &painting->figures[f], 1 + 2 * f);
  }
  layer->width = frame->width;
  layer->height = frame->height;
  pixels = g_malloc0 (size);
  cuv_layer_draw (pixels, frame->width, frame->height, SHAPE (painter, 0),
      painter->shapes->len, painter->batch.thickness);
  cuv_backend_copy (painter->backend, layer->pixels.memory, pixels, size);
  g_array_set_size (painter->shapes, 0);
  return TRUE;
}

static void
paint_layer (CuvPainter *painter, const CuvPainting *painting)
{
  CuvLayerJob job = { .frame = painter->batch.frame,
    .pixels = painter->layer.pixels.memory };

  for (guint f = 0; f < painting->n_figures; f++) {
    uint32_t ink = cuv_ink_for (&job.frame, painting->figures[f].color);

    job.inks[1 + 2 * f] = ink;
    job.inks[2 + 2 * f] = cuv_batch_darken (&painter->batch, ink);
  }
  painter->ops->paint_layer (painter->backend, &job);
}

/* Makes the batch of the shapes from @first on. */
static void
load_batch (CuvPainter *painter, guint first)
{
  CuvBatch *batch = &painter->batch;

  batch->n_shapes =
      (int32_t) MIN (painter->shapes->len - first, CUV_BATCH_SHAPES);
  for (int32_t i = 0; i < batch->n_shapes; i++) {
    batch->shapes[i] = *SHAPE (painter, first + i);
    batch->shapes[i].index = (uint8_t) i;
  }
}

static uint32_t *
find_cells (const CuvPainter *painter, guint first_shape)
{
  return (uint32_t *) painter->cells.memory +
      (gsize) first_shape * CUV_PATCH_CELLS;
}

/* Puts the coarsest of the boxes, which start at @first_box, on top. All are
 * measured before any is painted, so that none depends on another. */
static gboolean
measure_boxes (CuvPainter *painter, guint first_box, GError **error)
{
  guint n_shapes = painter->shapes->len;

  if (!reserve (painter, &painter->cells,
          sizeof (uint32_t) * CUV_PATCH_CELLS * n_shapes, error))
    return FALSE;
  cuv_shapes_sort_by_cells (SHAPE (painter, first_box), n_shapes - first_box);
  for (guint first = first_box - first_box % CUV_BATCH_SHAPES; first < n_shapes;
       first += CUV_BATCH_SHAPES) {
    load_batch (painter, first);
    painter->batch.cells = find_cells (painter, first);
    painter->ops->measure_cells (painter->backend, &painter->batch);
  }
  return TRUE;
}

/* The mask is tinted only once. */
static void
paint_batch (CuvPainter *painter)
{
  CuvBatch *batch = &painter->batch;

  if (batch->n_shapes == 0 && !batch->mask.data)
    return;
  batch->area = find_area (batch);
  painter->ops->paint_batch (painter->backend, batch);
  batch->mask.data = NULL;
}

static void
paint_shapes (CuvPainter *painter, gboolean has_cells)
{
  guint first = 0;

  do {
    load_batch (painter, first);
    painter->batch.cells = has_cells ? find_cells (painter, first) : NULL;
    paint_batch (painter);
    first += CUV_BATCH_SHAPES;
  } while (first < painter->shapes->len);
}

/* Their letters go to the back end in one piece. */
static gboolean
paint_captions (
    CuvPainter *painter, const CuvPainting *painting, GError **error)
{
  CuvCaptionJob job = { .frame = painter->batch.frame };
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  uint8_t *letters;

  for (guint i = 0; i < painting->n_captions; i++) {
    const CuvCaption *caption = &painting->captions[i];

    g_byte_array_append (
        bytes, caption->coverage, caption->box.width * caption->box.height);
  }
  letters = reserve (painter, &painter->letters, bytes->len, error);
  if (!letters)
    return FALSE;
  cuv_backend_copy (painter->backend, letters, bytes->data, bytes->len);

  for (guint i = 0; i < painting->n_captions; i++) {
    CuvRect box = painting->captions[i].box;
    uint32_t ink = cuv_ink_for (&job.frame, painting->captions[i].color);

    job.plates[job.n_plates++] =
        (CuvPlate){ { box.x, box.y, MIN (box.width, job.frame.width - box.x),
                        MIN (box.height, job.frame.height - box.y) },
          letters, box.width, ink, cuv_batch_darken (&painter->batch, ink) };
    letters += (ptrdiff_t) box.width * box.height;
    if (job.n_plates == CUV_BATCH_CAPTIONS || i + 1 == painting->n_captions) {
      painter->ops->paint_captions (painter->backend, &job);
      job.n_plates = 0;
    }
  }
  return TRUE;
}

static void
begin (CuvPainter *painter, const CuvFrame *frame, const CuvMask *mask)
{
  CuvBatch *batch = &painter->batch;

  batch->frame = *frame;
  batch->black = cuv_ink_for (frame, 0);
  /* Two pixels always include one that owns its chroma. */
  batch->thickness =
      MAX (2, MIN (frame->width, frame->height) / FRAME_SIDE_PER_THICKNESS);
  batch->mask.data = NULL;
  if (mask)
    add_mask (batch, mask);
  g_array_set_size (painter->shapes, 0);
}

gboolean
cuv_painter_paint (CuvPainter *painter, const CuvFrame *frame,
    const CuvPainting *painting, GError **error)
{
  gboolean has_layer = needs_layer (painting);
  gboolean has_cells;
  guint first_box;

  begin (painter, frame, painting->mask);
  if (has_layer && !refresh_layer (painter, painting, error))
    return FALSE;
  for (guint f = 0; !has_layer && f < painting->n_figures; f++)
    cuv_shapes_add_figure (painter->shapes, frame, &painting->figures[f],
        cuv_ink_for (frame, painting->figures[f].color));
  for (guint i = 0; i < painting->n_strokes; i++)
    cuv_shapes_add_stroke (painter->shapes, frame, &painting->strokes[i]);
  first_box = painter->shapes->len;
  for (guint i = 0; i < painting->n_boxes; i++)
    cuv_shapes_add_box (
        painter->shapes, frame, &painting->boxes[i], painting->redaction);

  has_cells = painter->shapes->len > first_box &&
      SHAPE (painter, first_box)->columns > 0;
  if (has_cells && !measure_boxes (painter, first_box, error))
    return FALSE;
  if (has_layer) {
    /* The tint, which lies under the layer. */
    painter->batch.n_shapes = 0;
    paint_batch (painter);
    paint_layer (painter, painting);
  }
  paint_shapes (painter, has_cells);
  return painting->n_captions == 0 || paint_captions (painter, painting, error);
}
