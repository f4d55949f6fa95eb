/* The outliner on the CPU. */
#include <string.h>

#include "device/vector.h"
#include "events/movers/outliner-ops.h"

#define VIEW_SIDE (2 * CUV_OUTLINE_REACH + 1)

CUV_INLINE void
take_sketch_rows_by (
    const CuvOutlinerArgs *args, int32_t first, int32_t end, int n)
{
  const CuvFrame frame = args->frame;
  const CuvSketch sketch = args->sketch;
  int32_t columns[CUV_MOST_SKETCH_SIDE][CUV_MOST_POINTS], rows[CUV_MOST_POINTS];

  for (int32_t x = 0; x < sketch.width; x++)
    cuv_sketch_spread (x, sketch.width, frame.width, n, columns[x]);
  for (int32_t y = first; y < end; y++) {
    cuv_sketch_spread (y, sketch.height, frame.height, n, rows);
    for (int32_t x = 0; x < sketch.width; x++)
      sketch.pixels[y * sketch.width + x] =
          cuv_sketch_take_pixel (&frame, columns[x], rows, n);
  }
}

static void
take_sketch_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvOutlinerArgs *args = data;

  if (args->sketch.n_points == 4)
    take_sketch_rows_by (args, (int32_t) first, (int32_t) end, 4);
  else if (args->sketch.n_points == 2)
    take_sketch_rows_by (args, (int32_t) first, (int32_t) end, 2);
  else
    take_sketch_rows_by (args, (int32_t) first, (int32_t) end, 1);
}

static void
fetch_lumas (
    const CuvOutlinerArgs *args, int32_t left, int32_t top, CuvTileLumas *lumas)
{
  const uint16_t *remembered = cuv_outliner_remembered_luma (args);
  const CuvSketch sketch = args->sketch;
  const int32_t margin = CUV_MOST_SHIFT + CUV_DETAIL_REACH;
  int32_t columns[CUV_BEFORE_SIDE];

  for (int32_t x = 0; x < CUV_BEFORE_SIDE; x++)
    columns[x] = cuv_sketch_index (&sketch, left - margin + x, 0);
  for (int32_t y = 0; y < CUV_BEFORE_SIDE; y++) {
    int32_t row = cuv_sketch_index (&sketch, 0, top - margin + y);

    for (int32_t x = 0; x < CUV_BEFORE_SIDE; x++)
      lumas->before[y * CUV_BEFORE_SIDE + x] = remembered[row + columns[x]];
  }
  for (int32_t y = 0; y < CUV_NOW_SIDE; y++) {
    int32_t row = cuv_sketch_index (&sketch, 0, top - CUV_DETAIL_REACH + y);

    for (int32_t x = 0; x < CUV_NOW_SIDE; x++)
      lumas->now[y * CUV_NOW_SIDE + x] =
          cuv_tile_luma (sketch.pixels[row + columns[x + CUV_MOST_SHIFT]]);
  }
}

CUV_VECTORIZED static void
match_tile (const CuvTileLumas *lumas, CuvTileVote *vote)
{
  CuvTileSums sums = { .least_cost = INT32_MAX };
  int32_t costs[CUV_SHIFTS], gain;
  CuvTileDetail detail;

  for (int32_t y = 0; y < CUV_TILE_SIDE; y++) {
    for (int32_t x = 0; x < CUV_TILE_SIDE; x++) {
      const uint16_t *luma =
          cuv_tile_at (lumas->now, CUV_NOW_SIDE, CUV_TILE_SIDE, x, y);

      sums.now += *luma;
      sums.before +=
          *cuv_tile_at (lumas->before, CUV_BEFORE_SIDE, CUV_TILE_SIDE, x, y);
      detail.now[y * CUV_TILE_SIDE + x] =
          cuv_tile_detail (luma, CUV_NOW_SIDE, CUV_GAIN_ONE);
    }
  }
  for (int32_t i = 0; i < CUV_TILE_PIXELS; i++)
    sums.detail += abs (detail.now[i] - CUV_NO_DETAIL);
  gain = cuv_tile_gain (sums.now, sums.before);
  for (int32_t y = 0; y < CUV_SEARCH_SIDE; y++) {
    for (int32_t x = 0; x < CUV_SEARCH_SIDE; x++)
      detail.before[y * CUV_SEARCH_SIDE + x] = cuv_tile_detail (
          cuv_tile_at (lumas->before, CUV_BEFORE_SIDE, CUV_SEARCH_SIDE, x, y),
          CUV_BEFORE_SIDE, gain);
  }
  for (int32_t column = 0; column < CUV_SHIFTS_ACROSS; column++) {
    /* With its rows side by side, a shift's cost is one long loop. */
    uint8_t strip[CUV_SEARCH_SIDE * CUV_TILE_SIDE];

    for (gsize y = 0; y < CUV_SEARCH_SIDE; y++)
      memcpy (&strip[y * CUV_TILE_SIDE],
          &detail.before[y * CUV_SEARCH_SIDE + column], CUV_TILE_SIDE);
    for (int32_t row = 0; row < CUV_SHIFTS_ACROSS; row++) {
      int32_t cost = 0;

      for (int32_t i = 0; i < CUV_TILE_PIXELS; i++)
        cost += abs (detail.now[i] - strip[row * CUV_TILE_SIDE + i]);
      costs[row * CUV_SHIFTS_ACROSS + column] = cost;
    }
  }
  for (int32_t shift = 0; shift < CUV_SHIFTS; shift++) {
    sums.least_cost = MIN (sums.least_cost, costs[shift]);
    sums.total_cost += costs[shift];
  }
  for (int32_t shift = 0; shift < CUV_SHIFTS; shift++)
    vote->accepts[shift] = cuv_tile_accepts (costs[shift], sums.least_cost);
  cuv_tile_sum_up (vote, &sums);
}

static void
match_tiles (gpointer data, guint first, guint end, guint worker)
{
  const CuvOutlinerArgs *args = data;
  const CuvSketch *sketch = &args->sketch;
  const CuvTiles *tiles = &args->tiles;
  CuvTileLumas lumas;

  for (int32_t tile = (int32_t) first; tile < (int32_t) end; tile++) {
    fetch_lumas (args,
        cuv_tile_start (tile % tiles->columns, tiles->columns, sketch->width),
        cuv_tile_start (tile / tiles->columns, tiles->rows, sketch->height),
        &lumas);
    match_tile (&lumas, &tiles->votes[tile]);
  }
}

static void
count_votes (const CuvOutlinerArgs *args)
{
  int32_t n_tiles = args->tiles.columns * args->tiles.rows;
  CuvCameraChange change = { .gain = CUV_GAIN_ONE };
  CuvBallot ballot = { 0 };

  for (int32_t shift = 0; shift < CUV_SHIFTS; shift++) {
    uint32_t rank = cuv_ballot_take_shift (&ballot, &args->tiles, shift);

    ballot.best_rank = MAX (ballot.best_rank, rank);
  }
  for (int32_t tile = 0; tile < n_tiles; tile++)
    cuv_ballot_take_tile (&ballot, &args->tiles, tile);
  for (int32_t tile = 0; tile < n_tiles; tile++)
    cuv_ballot_offer_tile (&ballot, n_tiles, tile, &change);
  cuv_ballot_decide (&ballot, n_tiles, &change);
  *args->camera = *args->reported_camera = change;
}

static void
find_spared (const CuvOutlinerArgs *args, int32_t y, uint8_t *row)
{
  memset (row, 0, args->sketch.width);
  for (int32_t i = 0; i < args->spared.count; i++) {
    const CuvRect *box = &args->spared.boxes[i];

    if (y >= box->y && y < box->y + box->height)
      memset (row + box->x, 1, box->width);
  }
}

CUV_VECTORIZED static void
learn_row (const CuvOutlinerArgs *args, int32_t y)
{
  const CuvMemory memory = args->memory;
  const CuvCameraChange camera = *args->camera;
  const uint32_t *pixels = args->sketch.pixels;
  uint32_t *expected = args->expected, *states = args->states;
  int32_t width = args->sketch.width, old_y = y + camera.shift_y;
  int32_t start = y * width, to_old = camera.shift_y * width + camera.shift_x;
  /* The run of pixels that were in view before. */
  int32_t first = start + CLAMP (-camera.shift_x, 0, width);
  int32_t end = start + CLAMP (width - camera.shift_x, 0, width);
  uint8_t spared[CUV_MOST_SKETCH_SIDE];

  if (memory.is_blank || old_y < 0 || old_y >= args->sketch.height)
    first = end = start;
  for (int32_t i = start; i < start + width; i++) {
    if (i == first && (i = end) == start + width)
      break;
    cuv_memory_start (&memory, i, pixels[i]);
    expected[i] = pixels[i];
    states[i] = 0;
  }
  find_spared (args, y, spared);
#pragma GCC ivdep
  for (int32_t i = first; i < end; i++) {
    expected[i] = cuv_memory_recall_pixel (
        &memory, CUV_PLANE_USUAL, i + to_old, camera.gain);
    states[i] = cuv_memory_learn (
        &memory, &camera, i, i + to_old, pixels[i], spared[i - start]);
  }
}

static void
learn_rows (gpointer data, guint first, guint end, guint worker)
{
  for (guint y = first; y < end; y++)
    learn_row (data, (int32_t) y);
}

static uint32_t
mark_pixel (const CuvOutlinerArgs *args, int32_t x, int32_t y)
{
  const CuvSketch *sketch = &args->sketch;
  const int32_t reach = CUV_OUTLINE_REACH, middle = VIEW_SIDE * VIEW_SIDE / 2;
  int32_t index = y * sketch->width + x;
  uint32_t seen[VIEW_SIDE * VIEW_SIDE], expected[VIEW_SIDE * VIEW_SIDE];
  CuvComparison view = { sketch->pixels + index, args->expected + index,
    sketch->width, 0 };

  if (MIN (x, y) < reach || x >= sketch->width - reach ||
      y >= sketch->height - reach) {
    for (int32_t i = 0; i < VIEW_SIDE * VIEW_SIDE; i++) {
      int32_t nearest = cuv_sketch_index (
          sketch, x - reach + i % VIEW_SIDE, y - reach + i / VIEW_SIDE);

      seen[i] = sketch->pixels[nearest];
      expected[i] = args->expected[nearest];
    }
    view = (CuvComparison){ seen + middle, expected + middle, VIEW_SIDE, 0 };
  }
  return cuv_outline_mark (
      view, args->states[index], args->camera->noise, (x + y) % 2);
}

static uint32_t
mark_cell (const CuvOutlinerArgs *args, int32_t left, int32_t top)
{
  int32_t width = args->sketch.width, counts[CUV_MARKS] = { 0 };
  int32_t right = MIN (left + CUV_CELL_SIDE, width);
  int32_t bottom = MIN (top + CUV_CELL_SIDE, args->sketch.height);
  uint32_t cell = 0;

  for (int32_t y = top; y < bottom; y++) {
    for (int32_t x = left; x < right; x++) {
      uint32_t marks;

      if (!(args->states[y * width + x] & CUV_STATE_CHANGED))
        continue;
      marks = mark_pixel (args, x, y);
      cell |= (marks >> CUV_MARK_OUTLINE & 1)
          << ((y - top) * CUV_CELL_SIDE + x - left);
      for (int mark = 0; mark < CUV_MARKS; mark++)
        counts[mark] += (int32_t) (marks >> mark & 1);
    }
  }
  for (CuvMark mark = CUV_MARK_BRIGHT; mark < CUV_MARKS; mark++)
    cell |= cuv_cell_pack_count (mark, counts[mark]);
  return cell;
}

static void
mark_cell_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvOutlinerArgs *args = data;

  for (int32_t row = (int32_t) first; row < (int32_t) end; row++) {
    for (int32_t column = 0; column < args->cell_columns; column++)
      args->cells[row * args->cell_columns + column] =
          mark_cell (args, column * CUV_CELL_SIDE, row * CUV_CELL_SIDE);
  }
}

void
cuv_outliner_run_cpu (CuvBackend *backend, CuvOutlinerArgs *args)
{
  cuv_backend_parallel_for (
      backend, args->sketch.height, 32, take_sketch_rows, args);
  cuv_backend_parallel_for (
      backend, args->tiles.columns * args->tiles.rows, 4, match_tiles, args);
  count_votes (args);
  cuv_backend_parallel_for (backend, args->sketch.height, 32, learn_rows, args);
  cuv_backend_parallel_for (backend, args->cell_rows, 2, mark_cell_rows, args);
}
