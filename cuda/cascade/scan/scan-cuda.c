/* The scan on the GPU: sizes its tiles, and launches them in batches. */
#include "cascade/scan/prepared-cuda.h"
#include "cascade/scan/scan-ops.h"
#include "cascade/scan/tile.h"

/* Rows of windows in the largest tiles. With the usual windows, four blocks of
 * either step then share 228 KiB. */
#define STEP_1_ROWS CUV_MAX_TILE_ROWS
#define STEP_2_ROWS 32
/* A tile has a row for this many pixels of a multiprocessor's share, but no
 * fewer than SMALL_ROWS unless shared memory is short. */
#define PIXELS_PER_ROW 256
#define SMALL_ROWS 16
#define FEWEST_ROWS 4
/* The stages that begin within about this many nodes are early. */
#define EARLY_NODES 500

#define STATIC_SHARED_BYTES 5120
#define MAX_SPILL_BYTES (64 << 20)

typedef struct
{
  CUV_LAUNCH (CuvScanJob) tiles, deep;
} Kernels;

static const Kernels whole_stump_kernels = { cuv_scan_tiles_whole_stumps,
  cuv_scan_deep_whole_stumps };
static const Kernels stump_kernels = { cuv_scan_tiles_stumps,
  cuv_scan_deep_stumps };
static const Kernels small_tree_kernels = { cuv_scan_tiles_small_trees,
  cuv_scan_deep_small_trees };
static const Kernels any_tree_kernels = { cuv_scan_tiles_any_trees,
  cuv_scan_deep_any_trees };
static const Kernels spilled_kernels = { cuv_scan_tiles_spilled,
  cuv_scan_deep_spilled };

typedef struct
{
  CuvSurvivor survivors[CUV_SCAN_CAPACITY];
  CuvLevel levels[CUV_SCAN_MAX_LEVELS];
  CuvTileOrder order;
  CuvScanCounters counters;
} DeviceState;

typedef struct
{
  CuvScanReport report;
  CuvHit hits[CUV_SCAN_CAPACITY];
} HostState;

/* The cascade on the GPU, shared within a context. */
typedef struct
{
  gpointer memory;
  const Kernels *kernels;
  CuvPreparedCascade prepared; /* with its largest tiles */
  CuvPackedTrees packed[2], whole[2];
} Tables;

typedef struct
{
  CuvBackend *backend;
  const CuvCascade *cascade;
  Tables *tables;
  const Kernels *kernels; /* for this scan */
  CuvScanJob job;
  guint spill_blocks;
  DeviceState *device;
  HostState *host;
  GArray *uploaded_levels;
} CudaScan;

/* A block's memory for @rows of windows. */
static CuvTileMemory
plan_memory (
    const CuvPreparedCascade *prepared, const CuvTileLayout *layout, gint rows)
{
  guint height = cuv_layout_height (prepared, layout, rows);
  guint pixel_rows = CUV_ROUND_UP (height - 1, CUV_RESIZE_BATCH);
  guint width = (CUV_WARP - 1) * layout->step + prepared->width;
  /* An odd number of words, two of which are only read ahead. */
  guint pixel_stride = 4 * ((CUV_DIV_UP (width, 4) + 2) | 1);
  CuvTileMemory memory = { .pixel_stride = pixel_stride };

  memory.squares = CUV_ROUND_UP (4 * layout->stride * height, 16);
  memory.work = memory.squares +
      4 * MAX ((CUV_WARP + 1) * height, CUV_ROUND_UP (width, 4) + pixel_rows);
  memory.size = memory.work +
      MAX (
          pixel_stride * pixel_rows, (guint) rows * CUV_WARP * CUV_QUEUE_BYTES);
  return memory;
}

/* Lays out the blocks' memory in @job, and returns its size. */
static guint
plan_job_memory (CuvScanJob *job, gboolean deep)
{
  const CuvPreparedCascade *prepared = &job->scan.prepared;

  for (gint i = 0; i < 2; i++)
    job->memory[i] = plan_memory (
        prepared, &prepared->layouts[i], deep ? 1 : prepared->layouts[i].rows);
  return MAX (job->memory[0].size, deep ? 0 : job->memory[1].size);
}

/* Takes rows off @layout until a block needs no more than @bytes, unless that
 * would leave fewer than @fewest. */
static gboolean
fit_layout (
    const CuvCascade *cascade, CuvTileLayout *layout, guint bytes, gint fewest)
{
  CuvPreparedCascade shape = { .width = cascade->width,
    .height = cascade->height };

  for (gint rows = layout->rows; rows >= fewest; rows--) {
    if (plan_memory (&shape, layout, rows).size + STATIC_SHARED_BYTES <=
        bytes) {
      layout->rows = rows;
      return TRUE;
    }
  }
  return FALSE;
}

/* Blocks that share a multiprocessor fill each other's waits. FALSE if the
 * window is too large for shared memory. */
static gboolean
choose_layouts (
    CuvBackend *backend, const CuvCascade *cascade, CuvTileLayout layouts[2])
{
  guint bytes = cuv_backend_get_max_shared_bytes (backend);
  gboolean fits = TRUE;

  layouts[0] = cuv_tile_layout_new (cascade, 1, CUV_WARP, STEP_1_ROWS);
  layouts[1] = cuv_tile_layout_new (cascade, 2, CUV_WARP, STEP_2_ROWS);
  for (gint i = 1; i >= 0 && fits; i--)
    fits = fit_layout (cascade, &layouts[i], bytes / 4, SMALL_ROWS) ||
        fit_layout (cascade, &layouts[i], bytes / 2, 2 * FEWEST_ROWS) ||
        fit_layout (cascade, &layouts[i], bytes, FEWEST_ROWS);
  return fits;
}

/* Large tiles overlap least, but a small picture has too few of them to keep
 * the GPU evenly busy. */
static CuvPreparedCascade
get_prepared (gpointer state, gint64 pixels)
{
  CudaScan *self = state;
  CuvPreparedCascade prepared = self->tables->prepared;
  gint64 share = pixels / cuv_backend_get_n_workers (self->backend);
  gint64 rows = MAX (SMALL_ROWS, CUV_ROUND_UP (share / PIXELS_PER_ROW, 8));

  for (gint i = 0; i < 2; i++)
    prepared.layouts[i].rows = MIN (prepared.layouts[i].rows, rows);
  return prepared;
}

static void
copy_luma (gpointer state, const CuvFrame *frame, const CuvPlane *gray)
{
  cuv_copy_luma (((CudaScan *) state)->backend,
      (CuvGrid){ { CUV_DIV_UP (gray->width, 4 * CUV_WARP),
                     CUV_DIV_UP (gray->height, 8) },
          { CUV_WARP, 8 }, 0 },
      &(CuvLumaJob){ *frame, *gray });
}

static void
integrate (gpointer state, const CuvPlane *plane, const CuvSums *table)
{
  CuvBackend *backend = ((CudaScan *) state)->backend;
  CuvSumsJob job = { *plane, *table };
  guint planes = job.table.squares ? 2 : 1;

  cuv_sums_columns (backend,
      (CuvGrid){
          { CUV_DIV_UP (cuv_sums_stride (&job.table), CUV_SUMS_STRIP), planes },
          { CUV_SUMS_STRIP, CUV_SUMS_BANDS }, 0 },
      &job);
  cuv_sums_rows (backend,
      (CuvGrid){ { CUV_DIV_UP (job.table.height, CUV_SUMS_ROWS), planes },
          { CUV_SUMS_ROWS * CUV_WARP }, 0 },
      &job);
}

static void
upload_levels (CudaScan *self, const CuvScan *scan)
{
  GArray *uploaded = self->uploaded_levels;
  gsize size = scan->n_levels * sizeof (CuvLevel);

  if (uploaded->len == (guint) scan->n_levels &&
      memcmp (uploaded->data, scan->levels, size) == 0)
    return;
  g_array_set_size (uploaded, 0);
  g_array_append_vals (uploaded, scan->levels, scan->n_levels);
  cuv_backend_copy (self->backend, self->device->levels, scan->levels, size);
}

/* Returns the number of blocks, which spilled memory may limit. */
static guint
launch (CudaScan *self, gboolean deep, guint blocks)
{
  CuvGrid grid = { { blocks }, { deep ? CUV_DEEP_THREADS : CUV_TILE_THREADS },
    plan_job_memory (&self->job, deep) };

  if (self->job.spill) {
    grid.blocks[0] = MIN (blocks, self->spill_blocks);
    grid.shared_bytes = 0;
  }
  (deep ? self->kernels->deep : self->kernels->tiles) (
      self->backend, grid, &self->job);
  return grid.blocks[0];
}

/* After a failure, any of the queued work may have been left out. */
static void
forget_state (CudaScan *self)
{
  g_array_set_size (self->uploaded_levels, 0);
  self->job.n_to_order = 0;
  cuv_backend_clear (
      self->backend, self->job.counters, sizeof *self->job.counters);
}

/* Any order of as many tiles is a valid one. A few tiles all start at once. */
static void
plan_order (CudaScan *self, guint n_tiles)
{
  CuvScanJob *job = &self->job;
  gboolean pays = n_tiles > cuv_backend_get_n_workers (self->backend) &&
      n_tiles <= CUV_MAX_ORDERED_TILES && !job->spill;

  job->is_ordered = job->n_to_order == n_tiles;
  job->n_to_order = pays ? n_tiles : 0;
}

/* NCV's sums grow with the scale, until single precision rounds them. */
static void
choose_trees (CudaScan *self, const CuvScan *scan)
{
  const Tables *tables = self->tables;
  gboolean whole =
      !scan->integer && tables->whole[0].parts && tables->whole[1].parts;

  self->kernels = whole ? &whole_stump_kernels : tables->kernels;
  memcpy (self->job.packed, whole ? tables->whole : tables->packed,
      sizeof self->job.packed);
}

/* Tries all tiles at once. When their survivors do not fit, it goes on with
 * batches that are small enough. */
static gboolean
scan_range (gpointer state, const CuvScan *scan, gint first_tile, gint end_tile,
    GArray *hits, guint enough, GError **error)
{
  CudaScan *self = state;
  const CuvScanReport *report = &self->host->report;
  CuvScanJob *job = &self->job;
  gint batch = end_tile - first_tile;

  upload_levels (self, scan);
  choose_trees (self, scan);
  job->scan = *scan;
  job->scan.levels = self->device->levels;
  while (first_tile < end_tile && hits->len < enough) {
    batch = MIN (batch, end_tile - first_tile);

    plan_order (self, batch);
    job->end_tile = first_tile + batch;
    while (job->end_tile > first_tile) {
      guint started = launch (self, FALSE, job->end_tile - first_tile);

      job->end_tile -= started;
    }
    launch (self, TRUE,
        CUV_DEEP_BLOCKS * cuv_backend_get_n_workers (self->backend));
    if (!cuv_backend_finish (self->backend, error)) {
      forget_state (self);
      return FALSE;
    }

    if (report->n_survivors > CUV_SCAN_CAPACITY) {
      batch = MAX (
          1, (gint64) batch * (CUV_SCAN_CAPACITY / 2) / report->n_survivors);
    } else {
      g_array_append_vals (hits, self->host->hits, report->n_hits);
      first_tile += batch;
    }
  }
  return TRUE;
}

static void
free_tables (CuvBackend *backend, Tables *tables)
{
  cuv_backend_release (backend, tables->memory);
  g_free (tables);
}

static void
free_scan (gpointer state)
{
  CudaScan *self = state;

  if (cuv_backend_unshare (self->backend, self->cascade))
    free_tables (self->backend, self->tables);
  cuv_backend_release (self->backend, self->device);
  cuv_backend_release (self->backend, self->host);
  cuv_backend_release (self->backend, self->job.spill);
  g_array_unref (self->uploaded_levels);
  g_free (self);
}

static gboolean
allocate_queues (CudaScan *self, GError **error)
{
  self->device = cuv_backend_alloc (
      self->backend, sizeof (DeviceState), "the cascade's queue", error);
  if (!self->device)
    return FALSE;
  self->host = cuv_backend_alloc_shared (
      self->backend, sizeof (HostState), "the cascade's hits", error);
  if (!self->host)
    return FALSE;

  self->job.survivors = self->device->survivors;
  self->job.order = &self->device->order;
  self->job.counters = &self->device->counters;
  self->job.report = &self->host->report;
  self->job.hits = self->host->hits;
  return TRUE;
}

static gboolean
allocate_spill (CudaScan *self, GError **error)
{
  CuvScanJob *job = &self->job;

  job->scan.prepared = self->tables->prepared;
  job->spill_stride = CUV_ROUND_UP (plan_job_memory (job, FALSE), 256);
  self->spill_blocks = MIN (MAX_SPILL_BYTES / job->spill_stride,
      2 * cuv_backend_get_n_workers (self->backend));
  job->spill = cuv_backend_alloc (self->backend,
      (gsize) self->spill_blocks * job->spill_stride,
      "the cascade's large window", error);
  return job->spill != NULL;
}

static guint
count_early_stages (const CuvCascade *cascade)
{
  guint count = 1;

  while (count < cascade->n_stages &&
      (guint64) cascade->stages[count].first_tree * cascade->n_nodes <
          (guint64) EARLY_NODES * cascade->n_trees)
    count++;
  return count;
}

static const Kernels *
choose_kernels (gboolean spilled, guint tree_size)
{
  if (tree_size == 0)
    return spilled ? &spilled_kernels : &any_tree_kernels;
  return tree_size == 1 ? &stump_kernels : &small_tree_kernels;
}

static gpointer
upload_tables (CuvBackend *backend, gconstpointer cascade, GError **error)
{
  Tables *tables = g_new0 (Tables, 1);
  CuvTileLayout layouts[2];
  gboolean spilled = !choose_layouts (backend, cascade, layouts);
  guint tree_size = spilled ? 0 : cuv_packed_tree_size (cascade, layouts);

  tables->kernels = choose_kernels (spilled, tree_size);
  tables->memory = cuv_cascade_upload (backend, cascade, layouts, tree_size,
      &tables->prepared, tables->packed, tables->whole, error);
  if (tables->memory && cuv_backend_finish (backend, error))
    return tables;
  free_tables (backend, tables);
  return NULL;
}

static gpointer
create (CuvBackend *backend, const CuvCascade *cascade, GError **error)
{
  Tables *tables = cuv_backend_share (backend, cascade, upload_tables, error);
  CudaScan *self;

  if (!tables)
    return NULL;
  self = g_new0 (CudaScan, 1);
  self->backend = backend;
  self->cascade = cascade;
  self->tables = tables;
  self->uploaded_levels = g_array_new (FALSE, FALSE, sizeof (CuvLevel));
  self->job.deep_stage = count_early_stages (cascade);
  if (!allocate_queues (self, error) ||
      (tables->kernels == &spilled_kernels && !allocate_spill (self, error))) {
    free_scan (self);
    return NULL;
  }
  return self;
}

const CuvScanOps cuv_scan_cuda_ops = { create, get_prepared, copy_luma,
  integrate, scan_range, free_scan };
