/* The norms and the first stage of a tile. The lanes are the columns of a row,
 * and a warp has every few rows. Each thread reads back only what it stored
 * itself. */
#pragma once

#include "cascade/scan/queues.cuh"
#include "cascade/scan/stages.cuh"

/* The norm of a window that is left out for lack of motion. */
#define NORM_UNKNOWN (-2.0F)

/* Some of a warp's rows. */
struct RowList
{
  static constexpr int kBits = 4;
  uint32_t turns; /* a few bits for each row, which count the warp's rows */
  int count, first_row;

  __device__ void add (int turn)
  {
    turns = turns << kBits | turn;
    count++;
  }

  __device__ int row (int index) const
  {
    return (turns >> kBits * index) % (1 << kBits) * TILE_WARPS + first_row;
  }

  __device__ void drop (int first_few)
  {
    turns >>= kBits * first_few;
    count -= first_few;
  }
};

static_assert (CUV_MAX_TILE_ROWS / TILE_WARPS * RowList::kBits <= 32);

/* A bit for each turn in which the lane's window is to be tested. */
CUV_INLINE uint32_t
find_wanted (const CuvScan &scan, const Tile &tile)
{
  uint32_t wanted = 0;

  if (lane_index () >= tile.columns)
    return 0;
  if (!scan.motion.sums)
    return ~0U;
#pragma unroll 1
  for (int row = tile.warp; row < tile.rows; row += TILE_WARPS)
    wanted |= cuv_tile_moves (&tile, &scan, lane_index (), row, 1, 1)
        << row / TILE_WARPS;
  return wanted;
}

/* What cuv_window_norm() reads in OpenCV's scan, for one of a warp's rows after
 * another. Offsets are in bytes. */
struct FairNorms
{
  const uint8_t *window, *squares;
  int corners[4], below, window_advance, squares_advance, area;

  __device__ FairNorms (const CuvScan &scan, const Tile &tile)
  {
    const CuvTileLayout &layout = *tile.layout;
    int height = scan.prepared.height - 2;

    window = (const uint8_t *) (tile.integral +
        cuv_layout_window (&layout, lane_index (), tile.warp));
    squares = (const uint8_t *) (tile.squares +
        (tile.warp * layout.step + 1) * SQUARES_STRIDE + lane_index ());
#pragma unroll
    for (int i = 0; i < 4; i++)
      corners[i] = uniform (4 * layout.inner[i]);
    below = uniform (4 * height * SQUARES_STRIDE);
    window_advance = uniform (4 * cuv_layout_window (&layout, 0, TILE_WARPS));
    squares_advance = uniform (4 * TILE_WARPS * layout.step * SQUARES_STRIDE);
    area = (scan.prepared.width - 2) * height;
  }

  __device__ float norm () const
  {
    auto at = [] (const uint8_t *bytes) { return *(const uint32_t *) bytes; };

    return cuv_fair_norm (area,
        at (window + corners[0]) - at (window + corners[1]) -
            at (window + corners[2]) + at (window + corners[3]),
        at (squares + below) - at (squares));
  }

  __device__ void advance ()
  {
    window += window_advance;
    squares += squares_advance;
  }
};

/* Also clears the votes. Returns the rows that have any work. */
CUV_INLINE RowList
store_norms (const CuvScan &scan, const Tile &tile, const Queues &queues)
{
  const int column = lane_index ();
  const uint32_t wanted = find_wanted (scan, tile);
  FairNorms fair (scan, tile);
  RowList rows = { 0, 0, tile.warp };

#pragma unroll 1
  for (int turn = 0, row = tile.warp; row < tile.rows;
       turn++, row += TILE_WARPS) {
    float norm = NORM_UNKNOWN;

    if (wanted >> turn & 1)
      norm = scan.integer || scan.prepared.subsets
          ? cuv_window_norm (&tile, &scan, column, row)
          : fair.norm ();
    fair.advance ();
    queues.votes (row, column) = 0;
    if (__any_sync (ALL_LANES, norm >= 0)) {
      queues.norm (row, queues.bank_of (column, row)) = norm;
      rows.add (turn);
    }
  }
  return rows;
}

/* Counts the votes of the first few of @rows, and drops them. */
template <int kCount, typename Trees>
CUV_INLINE void
vote_rows (const CuvScan &scan, const Tile &tile, const Trees &trees,
    const Queues &queues, uint32_t n_trees, RowList &rows)
{
  if constexpr (kCount > 1) {
    if (rows.count < kCount)
      return vote_rows<kCount - 1> (scan, tile, trees, queues, n_trees, rows);
  }

  Window windows[kCount];
  int32_t votes[kCount];

#pragma unroll
  for (int i = 0; i < kCount; i++) {
    int row = rows.row (i);

    windows[i] = window_at (tile, scan, row * queues.pitch + lane_index (),
        queues.norm (row, queues.bank_of (lane_index (), row)));
  }
  count_votes<kCount> (trees, 0, n_trees, 1, windows, votes);
#pragma unroll
  for (int i = 0; i < kCount; i++)
    queues.votes (rows.row (i), lane_index ()) = votes[i];
  rows.drop (kCount);
}

/* Applies the skip rule as far as the row shows it, and queues what is left. */
CUV_INLINE void
queue_row (const CuvScan &scan, const Tile &tile, const Queues &queues,
    const Stage &stage, int row)
{
  int column = lane_index (), bank = queues.bank_of (column, row);
  int32_t &votes = queues.votes (row, column);
  float &stored_norm = queues.norm (row, bank), norm = stored_norm;
  bool passed = lane_passes (
      scan, tile, stage, norm >= 0, row * queues.pitch + column, norm, votes);
  /* Columns whose left neighbour has no verdict here. */
  uint32_t after_unknown = __ballot_sync (ALL_LANES, norm == NORM_UNKNOWN)
          << 1 |
      (tile.first_column > 0);
  int start =
      failures_start (__ballot_sync (ALL_LANES, norm >= 0 && !passed), column);
  bool unsettled = scan.skipping & after_unknown >> start;
  bool skipped = scan.skipping & (column - start) & !unsettled;

  votes = 0;
  if (unsettled)
    stored_norm = -norm;
  if (passed & !skipped)
    queues.push (1, bank, row);
}

template <typename Trees>
CUV_INLINE void
run_first_stage (const CuvScan &scan, const Tile &tile, const Trees &trees,
    const Queues &queues)
{
  const Stage stage = load_stage (scan, 0);
  RowList rows = store_norms (scan, tile, queues);

  for (RowList rest = rows; rest.count > 0;)
    vote_rows<Trees::kRowBatch> (
        scan, tile, trees, queues, stage.end_tree, rest);
  for (; rows.count > 0; rows.drop (1))
    queue_row (scan, tile, queues, stage, rows.row (0));
}
