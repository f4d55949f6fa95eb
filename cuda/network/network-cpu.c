/* The layers on the CPU. A thread takes a tile down row by row, so that what
 * lies between a layer's convolutions stays in its cache. The innermost loops
 * run over a group of channels, which makes a vector. */
#include <math.h>
#include <string.h>

#include "device/vector.h"
#include "frame/pixel.h"
#include "network/network-ops.h"

#define TILE_WIDTH 64
#define MAX_TILE_HEIGHT 32
#define MIN_TILE_HEIGHT 4
/* Cells that share each load of weights. Their sums fill AVX2's registers. */
#define RUN 6
/* With the neighbours that the 3x3 needs. */
#define SPAN CUV_ROUND_UP (TILE_WIDTH + 2, RUN)
/* The picture's columns under a span, from an even one on. */
#define PICTURE_SPAN (2 * SPAN + 2)

/* Stops GCC from unrolling a group's loop before it has made vectors of it,
 * and lets it do so afterwards, which keeps the sums in registers. */
#define AS_VECTORS _Pragma ("GCC ivdep") _Pragma ("GCC unroll 4")

typedef float Cell[CUV_GROUP];

typedef struct
{
  const CuvLayerJobs *jobs;
  const CuvStem *stem;
  gint tile_height;
} Work;

typedef struct
{
  const CuvLayerJob *job;
  gint x, width; /* of the results; the span starts a cell further left */
  _Alignas(64) Cell inputs[CUV_MAX_GROUPS][SPAN];
  Cell points[3][CUV_MAX_GROUPS][SPAN]; /* of row y at (y + 1) % 3 */
  Cell results[2][CUV_MAX_GROUPS][TILE_WIDTH]; /* of row y at y % 2 */
  float colours[3][3][PICTURE_SPAN]; /* of picture row y at (y + 3) % 3 */
} Tile;

/* As the GPU's maximum, this gives @floor for a NaN. */
CUV_INLINE float
at_least (float value, float floor)
{
  return value > floor ? value : floor;
}

/* A plain copy would become narrow stores, which stall the wide loads. */
CUV_INLINE void
start_sums (Cell sums[RUN], const Cell bias)
{
#pragma GCC unroll 6
  for (int i = 0; i < RUN; i++) {
    AS_VECTORS
    for (int k = 0; k < CUV_GROUP; k++)
      sums[i][k] = at_least (bias[k], -INFINITY);
  }
}

/* Cell i of the run has its input at @inputs[i * @step]. */
CUV_INLINE void
add_terms (Cell sums[RUN], const float *inputs, int step, const Cell weights)
{
#pragma GCC unroll 6
  for (int i = 0; i < RUN; i++) {
    AS_VECTORS
    for (int k = 0; k < CUV_GROUP; k++)
      sums[i][k] = fmaf (inputs[i * step], weights[k], sums[i][k]);
  }
}

CUV_INLINE void
finish_sums (Cell *results, Cell sums[RUN], float floor)
{
#pragma GCC unroll 6
  for (int i = 0; i < RUN; i++) {
    AS_VECTORS
    for (int k = 0; k < CUV_GROUP; k++)
      results[i][k] = at_least (sums[i][k], floor);
  }
}

/* Reads a row under the tile. The picture is black outside its edges. */
CUV_VECTORIZED static void
read_colours (Tile *tile, const CuvFrame *picture, gint y)
{
  uint32_t pixels[PICTURE_SPAN] = { 0 };
  const gint left = 2 * tile->x - 4, first = MAX (left, 0);
  CuvFrame part = *picture;

  part.width = MIN (left + PICTURE_SPAN, picture->width) - first;
  if (y >= 0 && y < picture->height && part.width > 0) {
    for (int c = 0; c < cuv_frame_n_components (picture); c++)
      part.component[c].data = cuv_frame_sample (picture, c, first, 0);
    cuv_frame_read_pixel_row (&part, y, pixels + (first - left));
  }
  for (int c = 0; c < 3; c++) {
    for (int x = 0; x < PICTURE_SPAN; x++)
      tile->colours[(y + 3) % 3][c][x] = cuv_pixel_channel (pixels[x], c);
  }
}

CUV_VECTORIZED static void
convolve_stem (Tile *tile, const CuvStem *stem, gint group, gint y)
{
  const CuvStemWeights *weights = &stem->weights[group];

  for (int x = 0; x < tile->width + 2; x += RUN) {
    Cell sums[RUN];

    start_sums (sums, weights->bias);
    for (int row = 0; row < 3; row++) {
      const float *colours =
          &tile->colours[(2 * y + 2 + row) % 3][0][2 * x + 1];

      for (int column = 0; column < 3; column++) {
#pragma GCC unroll 1
        for (int c = 0; c < 3; c++)
          add_terms (sums, colours + c * PICTURE_SPAN + column, 2,
              weights->taps[row][column][c]);
      }
    }
    finish_sums (&tile->inputs[group][x], sums, stem->floor);
  }
}

static Cell *
find_row (
    const float *tensor, const CuvLayerJob *job, gint shift, gint group, gint y)
{
  if (!tensor)
    return NULL;
  return (Cell *) tensor +
      ((gsize) group * (job->height >> shift) + (y >> shift)) *
      (job->width >> shift);
}

/* Cells beyond the tensor's sides repeat its edge. */
CUV_VECTORIZED static void
read_terms (Tile *tile, gint group, gint y)
{
  const CuvLayerJob *job = tile->job;
  const int n_cells = CUV_ROUND_UP (tile->width + 2, RUN);

  for (int t = 0; t < 2 && job->terms[t].tensor; t++) {
    const gint shift = job->terms[t].shift;
    Cell *row = find_row (job->terms[t].tensor, job, shift, group, y);

    for (int x = 0; x < n_cells; x++) {
      const float *restrict from =
          row[cuv_clamp (tile->x - 1 + x, 0, job->width - 1) >> shift];
      float *to = tile->inputs[group][x];

      if (t == 0) {
        memcpy (to, from, sizeof (Cell));
        continue;
      }
      AS_VECTORS
      for (int k = 0; k < CUV_GROUP; k++)
        to[k] += from[k];
    }
  }
}

CUV_INLINE void
prefetch_run (Cell *row, gint x, gint shift)
{
  for (int i = 0; row && i < RUN >> shift; i++)
    __builtin_prefetch (row + (x >> shift) + i);
}

/* Also fetches what the next row reads and writes: a tile's rows are too short
 * for the processor to foresee that. */
CUV_VECTORIZED static void
convolve_points (Tile *tile, gint group, gint y)
{
  const CuvLayerJob *job = tile->job;
  const CuvGroupWeights *weights = &job->weights[group];
  Cell *points = tile->points[(y + 1) % 3][group];
  const CuvJobTerm *term = &job->terms[0];
  const gint next = MIN (y + 1, job->height - 1);
  Cell *inputs = group < job->n_input_groups
      ? find_row (term->tensor, job, term->shift, group, next)
      : NULL;
  Cell *full = find_row (job->full, job, 0, group, y);
  Cell *pooled = find_row (job->pooled, job, 1, group, y);

  for (int x = 0; x < tile->width + 2; x += RUN) {
    Cell sums[RUN];

    prefetch_run (inputs, tile->x + x, term->shift);
    prefetch_run (full, tile->x + x, 0);
    prefetch_run (pooled, tile->x + x, 1);
    start_sums (sums, weights->point_bias);
    for (int from = 0; from < job->n_input_groups; from++) {
#pragma GCC unroll 2
      for (int k = 0; k < CUV_GROUP; k++)
        add_terms (sums,
            (const float *) tile->inputs + (from * SPAN + x) * CUV_GROUP + k,
            CUV_GROUP, weights->point[from * CUV_GROUP + k]);
    }
    finish_sums (&points[x], sums, job->point_floor);
  }
  if (tile->x == 0)
    memset (points[0], 0, sizeof (Cell));
  if (tile->x + tile->width == job->width)
    memset (points[tile->width + 1], 0, sizeof (Cell));
}

CUV_VECTORIZED static void
convolve_depth (Tile *tile, gint group, gint y, Cell *restrict results)
{
  const CuvGroupWeights *restrict weights = &tile->job->weights[group];
  const float floor = tile->job->depth_floor;
  Cell *rows[3];

  for (int row = 0; row < 3; row++)
    rows[row] = tile->points[(y + row) % 3][group];
  for (int x = 0, width = tile->width; x < width; x++) {
    for (int k = 0; k < CUV_GROUP; k++) {
      float sum = weights->depth_bias[k];

#pragma GCC unroll 9
      for (int tap = 0; tap < 9; tap++)
        sum = fmaf (rows[tap / 3][x + tap % 3][k],
            weights->depth[tap / 3][tap % 3][k], sum);
      results[x][k] = at_least (sum, floor);
    }
  }
}

CUV_VECTORIZED static void
pool_rows (Cell *upper, Cell *lower, gint width, Cell *restrict pooled)
{
  for (int x = 0; x < width; x += 2) {
    AS_VECTORS
    for (int k = 0; k < CUV_GROUP; k++)
      pooled[x / 2][k] = at_least (at_least (upper[x][k], lower[x][k]),
          at_least (upper[x + 1][k], lower[x + 1][k]));
  }
}

static Cell *
find_results (Tile *tile, gint group, gint y)
{
  const CuvLayerJob *job = tile->job;

  return job->full ? find_row (job->full, job, 0, group, y) + tile->x
                   : tile->results[y % 2][group];
}

static void
finish_row (Tile *tile, gint y)
{
  const CuvLayerJob *job = tile->job;

  for (gint group = 0; group < job->n_groups; group++) {
    Cell *results = find_results (tile, group, y);

    convolve_depth (tile, group, y, results);
    if (job->pooled && y % 2)
      pool_rows (find_results (tile, group, y - 1), results, tile->width,
          find_row (job->pooled, job, 1, group, y) + tile->x / 2);
  }
}

/* Takes row @y as far as the 1x1 convolution. */
static void
start_row (Tile *tile, const CuvStem *stem, gint y)
{
  const CuvLayerJob *job = tile->job;

  if (y < 0 || y >= job->height) {
    memset (
        tile->points[(y + 1) % 3], 0, job->n_groups * sizeof **tile->points);
    return;
  }
  for (gint group = 0; group < job->n_input_groups; group++) {
    if (stem)
      convolve_stem (tile, stem, group, y);
    else
      read_terms (tile, group, y);
  }
  for (gint group = 0; group < job->n_groups; group++)
    convolve_points (tile, group, y);
}

static guint
count_tiles (const CuvLayerJob *job, gint tile_height)
{
  return CUV_DIV_UP (job->width, TILE_WIDTH) *
      CUV_DIV_UP (job->height, tile_height);
}

static void
run_tile (gpointer data, guint index, guint end, guint worker)
{
  const Work *work = data;
  const CuvLayerJob *job = work->jobs->items;
  const CuvFrame *picture;
  gint n_columns, top, bottom;
  Tile tile;

  while (index >= count_tiles (job, work->tile_height))
    index -= count_tiles (job++, work->tile_height);
  picture = work->stem ? &work->stem->pictures[job - work->jobs->items] : NULL;
  n_columns = CUV_DIV_UP (job->width, TILE_WIDTH);
  tile.job = job;
  tile.x = (gint) index % n_columns * TILE_WIDTH;
  tile.width = MIN (TILE_WIDTH, job->width - tile.x);
  top = (gint) index / n_columns * work->tile_height;
  bottom = MIN (top + work->tile_height, job->height);

  if (picture)
    read_colours (&tile, picture, 2 * top - 3);
  for (gint y = top - 1; y <= bottom; y++) {
    if (picture) {
      read_colours (&tile, picture, 2 * y);
      read_colours (&tile, picture, 2 * y + 1);
    }
    start_row (&tile, work->stem, y);
    if (y > top)
      finish_row (&tile, y - 1);
  }
}

static guint
count_all_tiles (const Work *work)
{
  guint n_tiles = 0;

  for (gint i = 0; i < work->jobs->n_items; i++)
    n_tiles += count_tiles (&work->jobs->items[i], work->tile_height);
  return n_tiles;
}

static void
run_layers (CuvBackend *backend, const CuvLayerJobs *jobs, const CuvStem *stem)
{
  const guint enough = 3 * (cuv_backend_get_n_workers (backend) - 1);
  Work work = { jobs, stem, MAX_TILE_HEIGHT };

  /* Low tiles repeat more rows, but keep every thread busy. */
  while (work.tile_height > MIN_TILE_HEIGHT && count_all_tiles (&work) < enough)
    work.tile_height /= 2;
  cuv_backend_parallel_for (
      backend, count_all_tiles (&work), 1, run_tile, &work);
}

static void
select_cells (CuvBackend *backend, const CuvSelection *selection)
{
  guint n_found = 0;

  for (gint head = 0; head < selection->n_heads; head++) {
    const CuvHeadJob *job = &selection->heads[head];

    for (gint cell = 0; cell < job->n_cells; cell++) {
      if (cuv_head_selects (job, cell, CUV_GROUP, selection->least_logit) &&
          n_found++ < selection->capacity)
        selection->candidates[n_found - 1] =
            cuv_selection_read (selection, head, cell, CUV_GROUP);
    }
  }
  *selection->n_found = n_found;
}

const CuvNetworkOps cuv_network_cpu_ops = {
  .lanes = CUV_GROUP,
  .run_layers = run_layers,
  .select = select_cells,
};
