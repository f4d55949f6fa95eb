/* Paints on the CPU. */
#include <string.h>

#include "paint/painter-ops.h"
#include "paint/strip.h"

static void
measure_some_cells (gpointer data, guint first, guint end, guint worker)
{
  const CuvBatch *batch = data;

  for (guint item = first; item < end; item++) {
    const CuvShape *shape = &batch->shapes[item / CUV_PATCH_CELLS];
    int32_t cell = (int32_t) (item % CUV_PATCH_CELLS);
    uint64_t sum = 0;

    if (!cuv_shape_has_cell (shape, cell))
      continue;
    for (int32_t sample = 0; sample < CUV_CELL_SAMPLES; sample++)
      sum += cuv_shape_read_sample (shape, &batch->frame, cell, sample);
    batch->cells[item] = cuv_mean_of_samples (sum);
  }
}

static bool
has_foreground (const CuvBatch *batch, CuvRect tile)
{
  for (int32_t y = tile.y; batch->mask.data && y < tile.y + tile.height; y++) {
    const uint8_t *first = cuv_batch_mask_at (batch, tile.x, y);
    const uint8_t *last = cuv_batch_mask_at (batch, tile.x + tile.width - 1, y);

    if (memchr (first, CUV_MASK_FOREGROUND, last - first + 1))
      return true;
  }
  return false;
}

static void
paint_tile (const CuvBatch *batch, CuvRect tile)
{
  CuvShape nearby[CUV_BATCH_SHAPES];
  int32_t n_nearby = 0;
  bool tinted = has_foreground (batch, tile);

  for (int32_t i = 0; i < batch->n_shapes; i++) {
    if (cuv_batch_touches (batch, &batch->shapes[i], tile))
      nearby[n_nearby++] = batch->shapes[i];
  }
  if (!tinted && n_nearby == 0)
    return;
  for (int32_t y = tile.y; y < tile.y + tile.height; y += CUV_STRIP_ROWS) {
    for (int32_t x = tile.x; x < tile.x + tile.width; x++)
      cuv_batch_paint_strip (batch, nearby, n_nearby, x, y,
          tinted ? cuv_batch_read_foreground (batch, x, y) : 0);
  }
}

static void
paint_tile_rows (gpointer data, guint first, guint end, guint worker)
{
  /* A copy, which the compiler knows that writing a pixel does not change. */
  const CuvBatch batch = *(const CuvBatch *) data;
  int32_t n_columns = CUV_DIV_UP (batch.area.width, CUV_PAINT_TILE);

  for (guint row = first; row < end; row++) {
    for (int32_t column = 0; column < n_columns; column++)
      paint_tile (&batch, cuv_batch_tile (&batch, column, (int32_t) row));
  }
}

static void
measure_cells (CuvBackend *backend, const CuvBatch *batch)
{
  cuv_backend_parallel_for (backend, batch->n_shapes * CUV_PATCH_CELLS,
      CUV_PATCH_CELLS, measure_some_cells, (gpointer) batch);
}

static void
paint_batch (CuvBackend *backend, const CuvBatch *batch)
{
  cuv_backend_parallel_for (backend,
      CUV_DIV_UP (batch->area.height, CUV_PAINT_TILE), 1, paint_tile_rows,
      (gpointer) batch);
}

static void
paint_layer_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvLayerJob job = *(const CuvLayerJob *) data;

  for (guint y = first; y < end; y++) {
    for (int32_t x = 0; x < job.frame.width; x++)
      cuv_layer_paint_pixel (&job, x, (int32_t) y);
  }
}

static void
paint_layer (CuvBackend *backend, const CuvLayerJob *job)
{
  cuv_backend_parallel_for (backend, job->frame.height, CUV_PAINT_TILE,
      paint_layer_rows, (gpointer) job);
}

/* In order, so that no plate need look for those that cover it. */
static void
paint_captions (CuvBackend *backend, const CuvCaptionJob *job)
{
  for (int32_t i = 0; i < job->n_plates; i++) {
    const CuvPlate *plate = &job->plates[i];

    for (int32_t row = 0; row < plate->box.height; row++) {
      for (int32_t column = 0; column < plate->box.width; column++)
        cuv_plate_paint_pixel (plate, &job->frame, column, row);
    }
  }
}

const CuvPainterOps cuv_painter_cpu_ops = {
  .measure_cells = measure_cells,
  .paint_batch = paint_batch,
  .paint_layer = paint_layer,
  .paint_captions = paint_captions,
};
