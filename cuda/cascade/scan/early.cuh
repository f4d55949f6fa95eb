/* The early stages of a tile.
 *
 * Windows that are still alive wait in 32 queues, one for each bank of shared
 * memory that a window's origin can lie in. Lane n serves queue n, so however
 * the windows are scattered, no two lanes ever read the same bank. */
#pragma once

#include "cascade/scan/stages.cuh"

#define TILE_WARPS (CUV_TILE_THREADS / CUV_WARP)
/* An entry is a window's row, and this flag. */
#define ENTRY_UNSETTLED 0x80
/* In runs of a tree: for a row of the tile up to the first stage, for the waits
 * of each further stage, and for a window that gets a warp. */
#define BUILD_WORK 12
#define STAGE_WORK 64
#define FOLLOWING_WORK 24
/* The norm of a window that is left out for lack of motion. */
#define NORM_UNKNOWN (-2.0F)

/* Arrays of 32 columns, one for each bank. A stage reads one half of the
 * entries and of the lengths, and fills the other. */
struct Queues
{
  float *norms; /* by the window's row */
  int32_t *votes; /* by its place in the queue */
  uint8_t *entries;
  int size; /* of each array, or half */
  int pitch; /* words from one row of windows to the next */

  __device__ Queues (const Tile &tile)
      : size (tile.layout->rows * CUV_WARP),
        pitch (cuv_layout_window (tile.layout, 0, 1))
  {
    norms = (float *) tile.work;
    votes = (int32_t *) (norms + size);
    entries = (uint8_t *) (votes + size);
  }

  __device__ int bank_of (int column, int row) const
  {
    return (row * pitch + column) & (CUV_WARP - 1);
  }

  __device__ float &norm (int row, int bank) const
  {
    return norms[row * CUV_WARP + bank];
  }

  CUV_INLINE int32_t &length (uint32_t stage, int bank)
  {
    __shared__ int32_t lengths[2][CUV_WARP];

    return lengths[stage % 2][bank];
  }

  __device__ uint8_t &entry (uint32_t stage, int place, int bank) const
  {
    return entries[stage % 2 * size + place * CUV_WARP + bank];
  }

  __device__ void push (uint32_t stage, int bank, uint8_t value) const
  {
    entry (stage, atomicAdd (&length (stage, bank), 1), bank) = value;
  }
};

struct Queued
{
  uint8_t entry;
  int column, row, offset;
  float norm;
};

/* If it is not @there, gives a window that is harmless to read. */
CUV_INLINE Queued
peek (const Queues &queues, uint32_t stage, int place, int bank, bool there)
{
  uint8_t entry = there ? queues.entry (stage, place, bank) : 0;
  int row = entry & ~ENTRY_UNSETTLED;
  int column = (bank - row * queues.pitch) & (CUV_WARP - 1);

  return { entry, column, row, row * queues.pitch + column,
    queues.norm (row, bank) };
}

/* In the first stage the lanes are the columns of a row. Each thread reads back
 * only what it stored itself. Returns whether the row has any work. */
CUV_INLINE bool
store_norms (
    const CuvScan &scan, const Tile &tile, const Queues &queues, int row)
{
  int column = lane_index ();
  float norm = NORM_UNKNOWN;

  if (column < tile.columns && cuv_tile_moves (&tile, &scan, column, row, 1, 1))
    norm = cuv_window_norm (&tile, &scan, column, row);
  queues.norm (row, queues.bank_of (column, row)) = norm;
  queues.votes[row * CUV_WARP + column] = 0;
  return __any_sync (ALL_LANES, norm >= 0);
}

/* A warp keeps a set of its rows as bits. */
CUV_INLINE int
lowest_row (uint32_t rows)
{
  return (__ffs (rows) - 1) * TILE_WARPS + warp_index ();
}

/* Counts the votes of the first few of @rows, and returns the rest. */
template <int kCount, typename Trees>
CUV_INLINE uint32_t
vote_rows (const CuvScan &scan, const Tile &tile, const Trees &trees,
    const Queues &queues, uint32_t rows)
{
  if constexpr (kCount > 1) {
    if (__popc (rows) < kCount)
      return vote_rows<kCount / 2> (scan, tile, trees, queues, rows);
  }

  Window windows[kCount];
  int32_t votes[kCount];
  uint32_t rest = rows;

#pragma unroll
  for (int i = 0; i < kCount; i++, rest &= rest - 1) {
    int row = lowest_row (rest);

    windows[i] = window_at (tile, scan, row * queues.pitch + lane_index (),
        queues.norm (row, queues.bank_of (lane_index (), row)));
  }
  count_votes<kCount> (
      trees, 0, scan.prepared.stages[0].end_tree, 1, windows, votes);
#pragma unroll
  for (int i = 0; i < kCount; i++, rows &= rows - 1)
    queues.votes[lowest_row (rows) * CUV_WARP + lane_index ()] = votes[i];
  return rest;
}

/* Applies the skip rule as far as the row shows it, and queues what is left. */
CUV_INLINE void
queue_row (const CuvScan &scan, const Tile &tile, const Queues &queues, int row)
{
  int column = lane_index (), bank = queues.bank_of (column, row);
  int32_t &votes = queues.votes[row * CUV_WARP + column];
  float norm = queues.norm (row, bank);
  bool passed = lane_passes (scan, tile, scan.prepared.stages[0], norm >= 0,
      row * queues.pitch + column, norm, votes);
  uint32_t unknown = __ballot_sync (ALL_LANES, norm == NORM_UNKNOWN);
  int run =
      failures_before (__ballot_sync (ALL_LANES, norm >= 0 && !passed), column);
  bool unsettled =
      run == column ? tile.first_column > 0 : unknown >> (column - run - 1) & 1;

  votes = 0;
  if (passed && (!scan.skipping || unsettled || run % 2 == 0))
    queues.push (
        1, bank, row | (scan.skipping && unsettled ? ENTRY_UNSETTLED : 0));
}

template <typename Trees>
CUV_INLINE void
run_first_stage (const CuvScan &scan, const Tile &tile, const Trees &trees,
    const Queues &queues)
{
  uint32_t rows = 0;

#pragma unroll 1
  for (int row = warp_index (); row < tile.rows; row += TILE_WARPS)
    rows |= store_norms (scan, tile, queues, row) << (row / TILE_WARPS);
  for (uint32_t rest = rows; rest;)
    rest = vote_rows<Trees::kBatch> (scan, tile, trees, queues, rest);
  for (; rows; rows &= rows - 1)
    queue_row (scan, tile, queues, lowest_row (rows));
}

/* Some trees of a stage, for @count places of all queues. */
struct Share
{
  uint32_t stage;
  int first_place, count;
  uint32_t first_tree, end_tree;
  int tree_stride;
};

template <int kCount, typename Trees>
CUV_INLINE void
vote_share (const CuvScan &scan, const Tile &tile, const Trees &trees,
    const Queues &queues, int length, const Share &share)
{
  if constexpr (kCount > 1) {
    if (share.count < kCount)
      return vote_share<kCount - 1> (scan, tile, trees, queues, length, share);
  }

  Window windows[kCount];
  int32_t votes[kCount];

#pragma unroll
  for (int i = 0; i < kCount; i++) {
    int place = share.first_place + i;
    Queued queued =
        peek (queues, share.stage, place, lane_index (), place < length);

    windows[i] = window_at (tile, scan, queued.offset, queued.norm);
  }
  count_votes<kCount> (trees, share.first_tree, share.end_tree,
      share.tree_stride, windows, votes);
#pragma unroll
  for (int i = 0; i < kCount; i++)
    atomicAdd (
        &queues.votes[(share.first_place + i) * CUV_WARP + lane_index ()],
        votes[i]);
}

/* Warps form teams. The teams share out the places of the queues evenly, and
 * the warps of a team share out the trees. Ends with a barrier. */
template <typename Trees>
CUV_INLINE void
vote_queues (const CuvScan &scan, const Tile &tile, Trees &trees,
    const Queues &queues, uint32_t stage, int length, int longest)
{
  constexpr int kBatch = Trees::kBatch;
  uint32_t tree = scan.prepared.stages[stage].first_tree;
  uint32_t end_tree = scan.prepared.stages[stage].end_tree;
  int shift = 0;

  while (2 << shift <= TILE_WARPS && 2 * kBatch << shift <= longest)
    shift++;

  int team = warp_index () & ((1 << shift) - 1);
  int end = longest * (team + 1) >> shift;

  while (tree < end_tree) {
    Share share = { stage, longest * team >> shift, 0,
      tree + (warp_index () >> shift), trees.cover (tree, end_tree),
      TILE_WARPS >> shift };

    for (; share.first_place < end; share.first_place += kBatch) {
      share.count = end - share.first_place;
      vote_share<kBatch> (scan, tile, trees, queues, length, share);
    }
    tree = share.end_tree;
    /* These votes are in, and cover() may replace these trees. */
    __syncthreads ();
  }
}

CUV_INLINE void
requeue (const CuvScan &scan, const Tile &tile, const Queues &queues,
    uint32_t stage, int length, int longest)
{
  int bank = lane_index ();

  for (int place = warp_index (); place < longest; place += TILE_WARPS) {
    Queued queued = peek (queues, stage, place, bank, place < length);
    int32_t &votes = queues.votes[place * CUV_WARP + bank];

    if (lane_passes (scan, tile, scan.prepared.stages[stage], place < length,
            queued.offset, queued.norm, votes))
      queues.push (stage + 1, bank, queued.entry);
    votes = 0;
  }
}

CUV_INLINE void
hand_over (const CuvScanJob &job, const Tile &tile, const Queued &queued)
{
  uint32_t index = atomicAdd (&job.counters->survivors, 1);

  if (index < CUV_SCAN_CAPACITY)
    job.survivors[index] = { cuv_hit_new (tile.level_index,
                                 tile.first_column + queued.column,
                                 tile.first_row + queued.row),
      queued.norm, (uint32_t) queued.entry & ENTRY_UNSETTLED };
}

/* A warp takes one window through the remaining early stages. */
template <typename Trees>
CUV_INLINE void
follow_window (const CuvScanJob &job, const Tile &tile, const Queued &queued,
    uint32_t from)
{
  Window window = window_at (tile, job.scan, queued.offset, queued.norm);

  for (uint32_t stage = from; stage < job.deep_stage; stage++) {
    if (!warp_passes<Trees::kEarlyLoads, Trees> (
            job, tile, window, job.scan.prepared.stages[stage]))
      return;
  }
  if (lane_index () == 0)
    hand_over (job, tile, queued);
}

template <typename Trees>
CUV_INLINE void
follow_windows (const CuvScanJob &job, const Tile &tile, const Queues &queues,
    uint32_t stage, int length, int longest)
{
  int before = 0;

  for (int place = 0; place < longest; place++) {
    uint32_t banks = __ballot_sync (ALL_LANES, place < length);
    int number = before + __popc (banks & ((1U << lane_index ()) - 1));
    uint32_t mine = __ballot_sync (
        ALL_LANES, place < length && number % TILE_WARPS == warp_index ());

    for (; mine; mine &= mine - 1)
      follow_window<Trees> (job, tile,
          peek (queues, stage, place, __ffs (mine) - 1, true), stage);
    before += __popc (banks);
  }
}

/* Builds a tile, and takes it up to the deep stages. Returns about how many
 * times a warp has had to run a tree. */
template <typename Trees>
CUV_INLINE uint32_t
run_early_stages (const CuvScanJob &job, const Tile &tile)
{
  typename Trees::Near near (job, tile);
  Queues queues (tile);
  uint32_t work = tile.rows * BUILD_WORK;

  if (threadIdx.x < CUV_WARP)
    queues.length (1, threadIdx.x) = 0;
  near.hold (0);
  build_tile<CUV_TILE_THREADS> (tile, job.scan, true);
  run_first_stage (job.scan, tile, near, queues);
  for (uint32_t stage = 1;; stage++) {
    /* The stage before has filled this stage's queues. */
    __syncthreads ();

    int length = queues.length (stage, lane_index ());
    int longest = warp_max (length);

    if (stage == job.deep_stage) {
      for (int place = warp_index (); place < length; place += TILE_WARPS)
        hand_over (job, tile, peek (queues, stage, place, lane_index (), true));
      return work;
    }

    int n_left = warp_sum (length);

    if (n_left <= longest * CUV_SPARSE_LANES) {
      follow_windows<Trees> (job, tile, queues, stage, length, longest);
      return work + n_left * FOLLOWING_WORK;
    }
    work += STAGE_WORK +
        longest *
            (job.scan.prepared.stages[stage].end_tree -
                job.scan.prepared.stages[stage].first_tree);

    if (warp_index () == 0)
      queues.length (stage + 1, lane_index ()) = 0;
    vote_queues (job.scan, tile, near, queues, stage, length, longest);
    requeue (job.scan, tile, queues, stage, length, longest);
  }
}
