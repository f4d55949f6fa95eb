/* The scan on the CPU: threads take tiles. */
#include "cascade/scan/classifier.h"
#include "cascade/scan/scan-ops.h"
#include "cascade/scan/stages-cpu.h"
#include "cascade/scan/tile-cpu.h"
#include "device/vector.h"

#define TILE_COLUMNS 128
#define TILE_ROWS 64
#define FEWEST_ROWS 16
/* A tile has a row for this many pixels of a thread's share. */
#define PIXELS_PER_ROW 2048
#define GROUPS (TILE_COLUMNS / CUV_LANES)
/* Tiles between two looks at the number of hits. */
#define BATCH 1024

typedef struct
{
  CuvTileBuilder *builder;
  GArray *hits;
  GArray *unsettled; /* hits that the skip rule may still remove */
} Worker;

typedef struct
{
  CuvBackend *backend;
  CuvHostCascade *host;
  GPtrArray *workers;
} CpuScan;

typedef struct
{
  const CuvScan *scan;
  Worker **workers;
  gint first_tile;
} Job;

/* The first stage of a row of windows. Each group of lanes has a byte. */
typedef struct
{
  guint8 unknown[GROUPS]; /* left out for lack of motion */
  guint8 passed[GROUPS], failed[GROUPS]; /* flat windows do neither */
  gfloat norms[TILE_COLUMNS];
} Row;

static gboolean
has_bit (const guint8 *groups, guint column)
{
  return groups[column / CUV_LANES] >> column % CUV_LANES & 1;
}

CUV_VECTORIZED static void
run_first_stage (const CuvScan *scan, const CuvTile *tile, gint y, Row *row)
{
  for (gint first = 0; first < tile->columns; first += CUV_LANES) {
    gint count = MIN (CUV_LANES, tile->columns - first);
    guint known = 0, alive = 0, passed = 0;

    if (cuv_tile_moves (tile, scan, first, y, count, 1)) {
      for (gint lane = 0; lane < count; lane++) {
        gfloat norm = cuv_window_norm (tile, scan, first + lane, y);

        row->norms[first + lane] = norm;
        known |= cuv_tile_moves (tile, scan, first + lane, y, 1, 1) << lane;
        alive |= (norm != CUV_NORM_FLAT) << lane;
      }
    }
    alive &= known;
    if (alive)
      passed = cuv_stages_run (scan, tile->layout,
          tile->integral + cuv_layout_window (tile->layout, first, y),
          row->norms + first, alive, 0, 1);
    row->unknown[first / CUV_LANES] = ~known;
    row->passed[first / CUV_LANES] = passed;
    row->failed[first / CUV_LANES] = alive & ~passed;
  }
}

static gint
failures_before (const Row *row, gint column)
{
  gint count = 0;

  while (count < column && has_bit (row->failed, column - count - 1))
    count++;
  return count;
}

/* Applies the skip rule to a group, as far as the row shows it. Returns the
 * lanes that are left, of which @unsettled need windows that it lacks. */
static guint
apply_skip (const CuvTile *tile, const Row *row, gint first, guint *unsettled)
{
  guint alive = row->passed[first / CUV_LANES];

  for (guint lanes = alive; lanes; lanes &= lanes - 1) {
    gint lane = __builtin_ctz (lanes);
    gint run = failures_before (row, first + lane);
    gint before = first + lane - run - 1;

    if (before < 0 ? tile->first_column > 0 : has_bit (row->unknown, before))
      *unsettled |= 1U << lane;
    else if (run % 2)
      alive &= ~(1U << lane);
  }
  return alive;
}

static void
finish_row (const CuvScan *scan, const CuvTile *tile, gint y, const Row *row,
    Worker *worker)
{
  for (gint first = 0; first < tile->columns; first += CUV_LANES) {
    guint unsettled = 0;
    guint alive = scan->skipping ? apply_skip (tile, row, first, &unsettled)
                                 : row->passed[first / CUV_LANES];

    if (alive)
      alive = cuv_stages_run (scan, tile->layout,
          tile->integral + cuv_layout_window (tile->layout, first, y),
          row->norms + first, alive, 1, scan->prepared.n_stages);
    for (; alive; alive &= alive - 1) {
      gint lane = __builtin_ctz (alive);
      CuvHit hit = cuv_hit_new (tile->level_index,
          tile->first_column + first + lane, tile->first_row + y);

      g_array_append_val (
          unsettled >> lane & 1 ? worker->unsettled : worker->hits, hit);
    }
  }
}

/* Walks left from @hit, for as long as windows fail the first stage. */
static gboolean
is_skipped (CuvScan scan, const CuvTileLayout *layout, CuvHit hit,
    CuvTileBuilder *builder)
{
  gint end = cuv_hit_column (hit), run = CUV_LANES;
  Row row = { 0 };

  scan.motion.sums = NULL;
  for (; end > 0 && run == CUV_LANES; end -= run) {
    gint count = MIN (end, CUV_LANES);
    CuvTile tile;

    cuv_tile_place (&tile, &scan, cuv_hit_level (hit), layout,
        (CuvRect){ end - count, cuv_hit_row (hit), count, 1 });
    cuv_tile_build (builder, &scan, &tile);
    run_first_stage (&scan, &tile, 0, &row);
    run = failures_before (&row, count);
  }
  return (cuv_hit_column (hit) - end) % 2;
}

static void
scan_tile (const CuvScan *scan, CuvTile *tile, Worker *worker)
{
  Row row = { 0 };

  cuv_tile_build (worker->builder, scan, tile);
  for (gint y = 0; y < tile->rows; y++) {
    run_first_stage (scan, tile, y, &row);
    finish_row (scan, tile, y, &row, worker);
  }
  for (guint i = 0; i < worker->unsettled->len; i++) {
    CuvHit hit = g_array_index (worker->unsettled, CuvHit, i);

    if (!is_skipped (*scan, tile->layout, hit, worker->builder))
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
  worker->hits = g_array_new (FALSE, FALSE, sizeof (CuvHit));
  worker->unsettled = g_array_new (FALSE, FALSE, sizeof (CuvHit));
  return worker;
}

static void
worker_free (gpointer data)
{
  Worker *worker = data;

  cuv_tile_builder_free (worker->builder);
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

  cuv_host_cascade_free (self->host);
  g_free (self);
}

static gpointer
create (CuvBackend *backend, const CuvCascade *cascade, GError **error)
{
  CpuScan *self = g_new0 (CpuScan, 1);
  CuvTileLayout layouts[2] = {
    cuv_tile_layout_new (cascade, 1, TILE_COLUMNS, TILE_ROWS),
    cuv_tile_layout_new (cascade, 2, TILE_COLUMNS, TILE_ROWS),
  };

  self->backend = backend;
  self->host = cuv_host_cascade_new (cascade, layouts);
  self->workers = g_ptr_array_new_with_free_func (worker_free);

  return self;
}

const CuvScanOps cuv_scan_cpu_ops = { create, get_prepared, copy_luma,
  integrate, scan_range, free_scan };
