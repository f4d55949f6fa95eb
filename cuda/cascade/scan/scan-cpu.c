/* The scan on the CPU: threads take tiles. */
#include "cascade/scan/band-cpu.h"
#include "cascade/scan/scan-ops.h"
#include "cascade/scan/tile-cpu.h"
#include "cascade/scan/tile.h"

#define TILE_ROWS 64
#define FEWEST_ROWS 16
/* A tile has a row for this many pixels of a thread's share. */
#define PIXELS_PER_ROW 2048
/* Tiles between two looks at the number of hits. */
#define BATCH 1024

typedef struct
{
  CuvTileBuilder *builder;
  CuvBand *band;
  GArray *hits;
  GArray *unsettled; /* hits that the skip rule may still remove */
} Worker;

typedef struct
{
  CuvBackend *backend;
  const CuvCascade *cascade;
  CuvHostCascade *host; /* shared */
  GPtrArray *workers;
} CpuScan;

typedef struct
{
  const CuvScan *scan;
  Worker **workers;
  gint first_tile;
} Job;

/* The ends of the runs of first-stage failures that begin at one of @starts:
 * the sum's carry travels through each run. */
static CuvColumns
find_run_ends (const CuvBandRow *row, CuvColumns starts)
{
  return (row->failed + (starts & row->failed)) & ~row->failed;
}

/* Applies the skip rule, as far as the row shows it: a window is skipped after
 * an odd number of failures. Returns those that need windows which it lacks. */
static CuvColumns
apply_skip (const CuvTile *tile, CuvBandRow *row)
{
  const CuvColumns even = ~(CuvColumns) 0 / 3;
  const CuvColumns starts = ~(row->failed << 1);
  const CuvColumns after_gaps = row->unknown << 1 | (tile->first_column > 0);
  const CuvColumns unsettled = after_gaps | find_run_ends (row, after_gaps);
  const CuvColumns skipped = (find_run_ends (row, starts & even) & ~even) |
      (find_run_ends (row, starts & ~even) & even);

  row->alive &= unsettled | ~skipped;
  return unsettled;
}

static void
scan_band (const CuvScan *scan, const CuvTile *tile, gint top, Worker *worker)
{
  CuvBand *band = worker->band;
  CuvColumns unsettled[CUV_BAND_ROWS] = { 0 };

  cuv_band_start (band, scan, tile, top);
  for (gint y = 0; scan->skipping && y < band->n_rows; y++)
    unsettled[y] = apply_skip (tile, &band->rows[y]);
  cuv_band_finish (band);
  for (gint y = 0; y < band->n_rows; y++) {
    for (CuvColumns left = band->rows[y].alive; left; left &= left - 1) {
      gint column = cuv_columns_find_first (left);
      CuvHit hit = cuv_hit_new (tile->level_index, tile->first_column + column,
          tile->first_row + top + y);

      g_array_append_val (
          unsettled[y] >> column & 1 ? worker->unsettled : worker->hits, hit);
    }
  }
}

/* Walks left from @hit, for as long as windows fail the first stage. */
static gboolean
is_skipped (
    CuvScan scan, const CuvTileLayout *layout, CuvHit hit, Worker *worker)
{
  gint end = cuv_hit_column (hit), run = CUV_LANES;

  scan.motion.sums = NULL;
  for (; end > 0 && run == CUV_LANES; end -= run) {
    gint count = MIN (end, CUV_LANES);
    CuvTile tile;

    cuv_tile_place (&tile, &scan, cuv_hit_level (hit), layout,
        (CuvRect){ end - count, cuv_hit_row (hit), count, 1 });
    cuv_tile_build (worker->builder, &scan, &tile);
    cuv_band_start (worker->band, &scan, &tile, 0);
    run = 0;
    while (run < count && worker->band->rows[0].failed >> (count - run - 1) & 1)
      run++;
  }
  return (cuv_hit_column (hit) - end) % 2;
}

static void
scan_tile (const CuvScan *scan, CuvTile *tile, Worker *worker)
{
  cuv_tile_build (worker->builder, scan, tile);
  for (gint top = 0; top < tile->rows; top += CUV_BAND_ROWS)
    scan_band (scan, tile, top, worker);
  for (guint i = 0; i < worker->unsettled->len; i++) {
    CuvHit hit = g_array_index (worker->unsettled, CuvHit, i);

    if (!is_skipped (*scan, tile->layout, hit, worker))
      g_array_append_val (worker->hits, hit);
  }
  g_array_set_size (worker->unsettled, 0);
}

static void
scan_tiles (gpointer data, guint first, guint end, guint worker)
{
  const Job *job = data;
  const CuvScan *scan = job->scan;
  gint level = 0;

  for (gint number = job->first_tile + first;
       number < job->first_tile + (gint) end; number++) {
    CuvTile tile;

    while (level + 1 < scan->n_levels &&
        scan->levels[level + 1].first_tile <= number)
      level++;

    const CuvTileLayout *layout =
        &scan->prepared.layouts[scan->levels[level].step - 1];

    cuv_tile_place (&tile, scan, level, layout,
        cuv_level_tile (&scan->levels[level], layout, number));
    if (cuv_tile_moves (&tile, scan, 0, 0, tile.columns, tile.rows))
      scan_tile (scan, &tile, job->workers[worker]);
  }
}

static Worker *
worker_new (const CuvPreparedCascade *prepared)
{
  Worker *worker = g_new (Worker, 1);

  worker->builder = cuv_tile_builder_new (prepared);
  worker->band = g_new0 (CuvBand, 1);
  worker->hits = g_array_new (FALSE, FALSE, sizeof (CuvHit));
  worker->unsettled = g_array_new (FALSE, FALSE, sizeof (CuvHit));
  return worker;
}

static void
worker_free (gpointer data)
{
  Worker *worker = data;

  cuv_tile_builder_free (worker->builder);
  g_free (worker->band);
  g_array_unref (worker->hits);
  g_array_unref (worker->unsettled);
  g_free (worker);
}

static gboolean
scan_range (gpointer state, const CuvScan *scan, gint first_tile, gint end_tile,
    GArray *hits, guint enough, GError **error)
{
  CpuScan *self = state;

  while (self->workers->len < cuv_backend_get_n_workers (self->backend))
    g_ptr_array_add (self->workers, worker_new (&self->host->prepared));

  Job job = { scan, (Worker **) self->workers->pdata, first_tile };

  for (; job.first_tile < end_tile && hits->len < enough;
       job.first_tile += BATCH) {
    cuv_backend_parallel_for (self->backend,
        MIN (BATCH, end_tile - job.first_tile), 1, scan_tiles, &job);
    for (guint i = 0; i < self->workers->len; i++) {
      GArray *found = job.workers[i]->hits;

      g_array_append_vals (hits, found->data, found->len);
      g_array_set_size (found, 0);
    }
  }
  return cuv_backend_finish (self->backend, error);
}

typedef struct
{
  const CuvFrame *from;
  const CuvPlane *to;
} Conversion;

static void
copy_luma_rows (
    gpointer data, guint first, guint end, G_GNUC_UNUSED guint worker)
{
  const Conversion *job = data;

  for (guint y = first; y < end; y++)
    cuv_frame_read_luma_row (
        job->from, y, job->to->data + (gsize) y * job->to->stride);
}

static void
copy_luma (gpointer state, const CuvFrame *frame, const CuvPlane *gray)
{
  CpuScan *self = state;

  cuv_backend_parallel_for (self->backend, frame->height, 64, copy_luma_rows,
      &(Conversion){ frame, gray });
}

static void
integrate (gpointer state, const CuvPlane *plane, const CuvSums *table)
{
  gssize stride = cuv_sums_stride (table);

  memset (table->sums, 0, stride * sizeof *table->sums);
  if (table->squares)
    memset (table->squares, 0, stride * sizeof *table->squares);
  for (gint y = 0; y < table->height; y++) {
    const guint8 *row = plane->data + (gssize) y * plane->stride;
    guint32 *sums = table->sums + (y + 1) * stride, sum = 0;

    sums[0] = 0;
    for (gint x = 0; x < table->width; x++) {
      sum += table->squares ? row[x] : row[x] == CUV_MASK_FOREGROUND;
      sums[x + 1] = sums[x + 1 - stride] + sum;
    }
    if (!table->squares)
      continue;

    guint64 *squares = table->squares + (y + 1) * stride, square = 0;

    squares[0] = 0;
    for (gint x = 0; x < table->width; x++) {
      square += row[x] * row[x];
      squares[x + 1] = squares[x + 1 - stride] + square;
    }
  }
}

/* Each thread needs several tiles, or some will wait for the others. */
static CuvPreparedCascade
get_prepared (gpointer state, gint64 pixels)
{
  CpuScan *self = state;
  CuvPreparedCascade prepared = self->host->prepared;
  gint64 rows =
      pixels / cuv_backend_get_n_workers (self->backend) / PIXELS_PER_ROW;

  for (gint i = 0; i < 2; i++)
    prepared.layouts[i].rows = CLAMP (rows, FEWEST_ROWS, TILE_ROWS);
  return prepared;
}

static void
free_scan (gpointer state)
{
  CpuScan *self = state;

  g_ptr_array_unref (self->workers);
  if (cuv_backend_unshare (self->backend, self->cascade))
    cuv_host_cascade_free (self->host);
  g_free (self);
}

static gpointer
prepare (CuvBackend *backend, gconstpointer cascade, GError **error)
{
  CuvTileLayout layouts[2] = {
    cuv_tile_layout_new (cascade, 1, CUV_BAND_COLUMNS, TILE_ROWS),
    cuv_tile_layout_new (cascade, 2, CUV_BAND_COLUMNS, TILE_ROWS),
  };

  return cuv_host_cascade_new (cascade, layouts);
}

static gpointer
create (CuvBackend *backend, const CuvCascade *cascade, GError **error)
{
  CpuScan *self = g_new0 (CpuScan, 1);

  self->backend = backend;
  self->cascade = cascade;
  self->host = cuv_backend_share (backend, cascade, prepare, error);
  self->workers = g_ptr_array_new_with_free_func (worker_free);
  return self;
}

const CuvScanOps cuv_scan_cpu_ops = { create, get_prepared, copy_luma,
  integrate, scan_range, free_scan };
