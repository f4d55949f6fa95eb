/* The kernels that sketch a frame, find the camera's part in its change, and
 * mark the rest. */
#include "device/items.cuh"
#include "device/warp.cuh"
#include "events/movers/outliner-ops.h"

CUV_INLINE uint32_t
take_pixel (const CuvOutlinerArgs *args, int32_t x, int32_t y, int n)
{
  int32_t columns[CUV_MOST_POINTS], rows[CUV_MOST_POINTS];

  cuv_sketch_spread (x, args->sketch.width, args->frame.width, n, columns);
  cuv_sketch_spread (y, args->sketch.height, args->frame.height, n, rows);
  return cuv_sketch_take_pixel (&args->frame, columns, rows, n);
}

/* A thread owns a pixel of the sketch. */
extern "C" __global__ void
outliner_take_sketch (const __grid_constant__ CuvOutlinerArgs args)
{
  int32_t x = cuv_item_x (), y = cuv_item_y (), n = args.sketch.n_points;

  if (x < args.sketch.width && y < args.sketch.height)
    args.sketch.pixels[y * args.sketch.width + x] = n == 4
        ? take_pixel (&args, x, y, 4)
        : n == 2 ? take_pixel (&args, x, y, 2)
                 : take_pixel (&args, x, y, 1);
}

/* Every thread of the block calls this. */
CUV_INLINE void
add_to_block_sum (int32_t *sum, int32_t value)
{
  value = warp_sum (value);
  if (lane_index () == 0)
    atomicAdd (sum, value);
}

/* The place in the sketch of item @i of a square around a tile. */
CUV_INLINE int32_t
index_around_tile (const CuvSketch *sketch, int32_t side, int32_t i)
{
  int32_t margin = (side - CUV_TILE_SIDE) / 2;

  return cuv_sketch_index (sketch,
      cuv_tile_start (blockIdx.x, gridDim.x, sketch->width) - margin + i % side,
      cuv_tile_start (blockIdx.y, gridDim.y, sketch->height) - margin +
          i / side);
}

CUV_INLINE int32_t
get_cost (const CuvTileDetail *detail, int32_t shift)
{
  const uint8_t *before = detail->before +
      shift / CUV_SHIFTS_ACROSS * CUV_SEARCH_SIDE + shift % CUV_SHIFTS_ACROSS;
  int32_t cost = 0;

  for (int y = 0; y < CUV_TILE_SIDE; y++) {
    for (int x = 0; x < CUV_TILE_SIDE; x++)
      cost += abs (
          detail->now[y * CUV_TILE_SIDE + x] - before[y * CUV_SEARCH_SIDE + x]);
  }
  return cost;
}

/* A block owns a tile. A thread owns one of its pixels, and then one shift. */
extern "C" __global__ void
outliner_match_tiles (const __grid_constant__ CuvOutlinerArgs args)
{
  __shared__ CuvTileLumas lumas;
  __shared__ CuvTileDetail detail;
  __shared__ CuvTileSums sums;
  const uint16_t *remembered = cuv_outliner_remembered_luma (&args);
  CuvTileVote *vote = &args.tiles.votes[blockIdx.y * gridDim.x + blockIdx.x];
  int32_t own = threadIdx.x, now = 0, before = 0, lead = 0;

  if (own == 0)
    sums = { 0, 0, 0, INT32_MAX, 0 };
  for (int32_t i = own; i < CUV_NOW_SIDE * CUV_NOW_SIDE; i += blockDim.x)
    lumas.now[i] = cuv_tile_luma (
        args.sketch.pixels[index_around_tile (&args.sketch, CUV_NOW_SIDE, i)]);
  for (int32_t i = own; i < CUV_BEFORE_SIDE * CUV_BEFORE_SIDE; i += blockDim.x)
    lumas.before[i] =
        remembered[index_around_tile (&args.sketch, CUV_BEFORE_SIDE, i)];
  /* Detail reads other threads' lumas. The sums are cleared before they are
   * added to, */
  __syncthreads ();

  if (own < CUV_TILE_PIXELS) {
    int32_t x = own % CUV_TILE_SIDE, y = own / CUV_TILE_SIDE;
    const uint16_t *luma =
        cuv_tile_at (lumas.now, CUV_NOW_SIDE, CUV_TILE_SIDE, x, y);

    now = *luma;
    before = *cuv_tile_at (lumas.before, CUV_BEFORE_SIDE, CUV_TILE_SIDE, x, y);
    detail.now[own] = cuv_tile_detail (luma, CUV_NOW_SIDE, CUV_GAIN_ONE);
    lead = abs (detail.now[own] - CUV_NO_DETAIL);
  }
  add_to_block_sum (&sums.now, now);
  add_to_block_sum (&sums.before, before);
  add_to_block_sum (&sums.detail, lead);
  /* and whole before the gain is taken. */
  __syncthreads ();

  int32_t gain = cuv_tile_gain (sums.now, sums.before);

  for (int32_t i = own; i < CUV_SEARCH_SIDE * CUV_SEARCH_SIDE; i += blockDim.x)
    detail.before[i] = cuv_tile_detail (
        cuv_tile_at (lumas.before, CUV_BEFORE_SIDE, CUV_SEARCH_SIDE,
            i % CUV_SEARCH_SIDE, i / CUV_SEARCH_SIDE),
        CUV_BEFORE_SIDE, gain);
  /* A shift's cost reads the detail of all threads. */
  __syncthreads ();

  int32_t cost = get_cost (&detail, cuv_min (own, CUV_SHIFTS - 1));
  int32_t least_of_warp = -warp_max (-cost);

  add_to_block_sum (&sums.total_cost, own < CUV_SHIFTS ? cost : 0);
  if (lane_index () == 0)
    atomicMin (&sums.least_cost, least_of_warp);
  /* Each cost is held against the least of all. */
  __syncthreads ();

  if (own < CUV_SHIFTS)
    vote->accepts[own] = cuv_tile_accepts (cost, sums.least_cost);
  if (own == 0)
    cuv_tile_sum_up (vote, &sums);
}

/* One block. A thread owns a shift, and the first ones a tile each too. */
extern "C" __global__ void
outliner_count_votes (const __grid_constant__ CuvOutlinerArgs args)
{
  __shared__ CuvBallot ballot;
  __shared__ CuvCameraChange change;
  int32_t own = threadIdx.x, n_tiles = args.tiles.columns * args.tiles.rows;

  if (own == 0) {
    ballot.best_rank = 0;
    change = { 0, 0, CUV_GAIN_ONE, 0, 0, 0, 0 };
  }
  if (own < n_tiles)
    cuv_ballot_take_tile (&ballot, &args.tiles, own);

  int32_t rank = warp_max (
      own < CUV_SHIFTS ? cuv_ballot_take_shift (&ballot, &args.tiles, own) : 0);

  /* A median needs all tiles, and must not be overwritten by the default. */
  __syncthreads ();
  if (lane_index () == 0)
    atomicMax (&ballot.best_rank, (uint32_t) rank);
  if (own < n_tiles)
    cuv_ballot_offer_tile (&ballot, n_tiles, own, &change);
  /* The first thread reads the best rank and the medians. */
  __syncthreads ();

  if (own == 0) {
    cuv_ballot_decide (&ballot, n_tiles, &change);
    *args.camera = *args.reported_camera = change;
  }
}

/* A block's pixels, with those around them that their marks look at. */
#define BLOCK_WIDTH (CUV_CELLS_PER_BLOCK * CUV_CELL_SIDE)
#define VIEW_WIDTH (BLOCK_WIDTH + 2 * CUV_OUTLINE_REACH)
#define VIEW_PIXELS (VIEW_WIDTH * (CUV_CELL_SIDE + 2 * CUV_OUTLINE_REACH))

/* Where a pixel is in the memory, or -1. */
CUV_INLINE int32_t
find_old (const CuvOutlinerArgs *args, const CuvCameraChange *camera, int32_t x,
    int32_t y)
{
  x += camera->shift_x;
  y += camera->shift_y;
  return args->memory.is_blank || x < 0 || x >= args->sketch.width || y < 0 ||
          y >= args->sketch.height
      ? -1
      : y * args->sketch.width + x;
}

CUV_INLINE bool
is_spared (const CuvSpared *spared, int32_t x, int32_t y)
{
  bool is_inside = false;

  for (int i = 0; i < spared->count; i++) {
    const CuvRect *box = &spared->boxes[i];

    is_inside |= x >= box->x && x < box->x + box->width && y >= box->y &&
        y < box->y + box->height;
  }
  return is_inside;
}

/* Returns the pixel's state. */
CUV_INLINE uint32_t
learn_pixel (const CuvOutlinerArgs *args, const CuvCameraChange *camera,
    int32_t x, int32_t y)
{
  int32_t index = y * args->sketch.width + x;
  int32_t old = find_old (args, camera, x, y);
  uint32_t pixel = args->sketch.pixels[index];

  if (old >= 0)
    return cuv_memory_learn (&args->memory, camera, index, old, pixel,
        is_spared (&args->spared, x, y));
  cuv_memory_start (&args->memory, index, pixel);
  return 0;
}

/* A block owns a run of cells, half a warp a cell, and a thread a pixel. Blocks
 * read one memory and write the other, so their order does not matter. */
extern "C" __global__ void
outliner_mark_cells (const __grid_constant__ CuvOutlinerArgs args)
{
  __shared__ uint32_t seen[VIEW_PIXELS], expected[VIEW_PIXELS];
  __shared__ uint32_t cells[CUV_CELLS_PER_BLOCK];
  const CuvCameraChange camera = *args.camera;
  const CuvSketch *sketch = &args.sketch;
  int32_t first = blockIdx.x * CUV_CELLS_PER_BLOCK;
  int32_t left = blockIdx.x * BLOCK_WIDTH, top = blockIdx.y * CUV_CELL_SIDE;
  int32_t own_cell = threadIdx.x / CUV_CELL_PIXELS;
  int32_t own = threadIdx.x % CUV_CELL_PIXELS, row = own / CUV_CELL_SIDE;
  int32_t column = own_cell * CUV_CELL_SIDE + own % CUV_CELL_SIDE;
  int32_t place =
      (row + CUV_OUTLINE_REACH) * VIEW_WIDTH + column + CUV_OUTLINE_REACH;
  uint32_t state = 0, marks = 0, cell = 0;

  for (int32_t i = threadIdx.x; i < VIEW_PIXELS; i += blockDim.x) {
    int32_t x = cuv_clamp (
        left - CUV_OUTLINE_REACH + i % VIEW_WIDTH, 0, sketch->width - 1);
    int32_t y = cuv_clamp (
        top - CUV_OUTLINE_REACH + i / VIEW_WIDTH, 0, sketch->height - 1);
    int32_t old = find_old (&args, &camera, x, y);
    uint32_t pixel = sketch->pixels[y * sketch->width + x];

    seen[i] = pixel;
    expected[i] = old < 0 ? pixel
                          : cuv_memory_recall_pixel (&args.memory,
                                CUV_PLANE_USUAL, old, camera.gain);
  }
  if (left + column < sketch->width && top + row < sketch->height)
    state = learn_pixel (&args, &camera, left + column, top + row);
  /* A mark reads the pixels that other threads have fetched. */
  __syncthreads ();

  if (state & CUV_STATE_CHANGED)
    marks = cuv_outline_mark ({ seen + place, expected + place, VIEW_WIDTH, 0 },
        state, camera.noise, (column + row) % 2);
  for (int mark = 0; mark < CUV_MARKS; mark++) {
    uint32_t bits =
        __ballot_sync (ALL_LANES, marks >> mark & 1) >> own_cell % 2 * 16 &
        0xffff;

    cell |= mark == CUV_MARK_OUTLINE
        ? bits
        : cuv_cell_pack_count ((CuvMark) mark, __popc (bits));
  }
  if (own == 0)
    cells[own_cell] = cell;
  /* The first threads read the cells of all warps. */
  __syncthreads ();

  if (threadIdx.x < CUV_CELLS_PER_BLOCK &&
      first + (int32_t) threadIdx.x < args.cell_columns)
    args.cells[blockIdx.y * args.cell_columns + first + threadIdx.x] =
        cells[threadIdx.x];
}
