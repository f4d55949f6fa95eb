/* The early stages of a tile. After the first, they work on its queues. */
#pragma once

#include "cascade/scan/first-stage.cuh"

/* In runs of a tree: for a row of the tile up to the first stage, for the waits
 * of each further stage, and for a window that gets a warp. */
#define BUILD_WORK 12
#define STAGE_WORK 64
#define FOLLOWING_WORK 24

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
    const Queues &queues, const Share &share)
{
  if constexpr (kCount > 1) {
    if (share.count < kCount)
      return vote_share<kCount - 1> (scan, tile, trees, queues, share);
  }

  Window windows[kCount];
  int32_t votes[kCount];

#pragma unroll
  for (int i = 0; i < kCount; i++) {
    Queued queued =
        queues.peek (share.stage, share.first_place + i, lane_index ());

    windows[i] = window_at (tile, scan, queued.offset, queued.signed_norm);
  }
  count_votes<kCount> (trees, share.first_tree, share.end_tree,
      share.tree_stride, windows, votes);
#pragma unroll
  for (int i = 0; i < kCount; i++)
    atomicAdd (&queues.votes (share.first_place + i, lane_index ()), votes[i]);
}

/* Warps form teams, as few as can take all places of the queues in one batch
 * each. The warps of a team share out the trees. Ends with a barrier. */
template <typename Trees>
CUV_INLINE void
vote_queues (const CuvScan &scan, const Tile &tile, Trees &trees,
    const Queues &queues, const Stage &stage, int longest)
{
  constexpr int kBatch = Trees::kQueueBatch;
  int shift = 0;

#pragma unroll
  for (int teams = 1; teams < TILE_WARPS; teams *= 2)
    shift += longest > teams * kBatch;

  int team = tile.warp & ((1 << shift) - 1);
  int end = longest * (team + 1) >> shift;
  uint32_t tree = stage.first_tree;

  do {
    Share share = { stage.number, longest * team >> shift, 0,
      tree + (tile.warp >> shift), trees.cover (tree, stage.end_tree),
      TILE_WARPS >> shift };

    for (; share.first_place < end; share.first_place += kBatch) {
      share.count = end - share.first_place;
      vote_share<kBatch> (scan, tile, trees, queues, share);
    }
    tree = share.end_tree;
    /* These votes are in, and cover() may replace these trees. */
    __syncthreads ();
  } while (tree < stage.end_tree);
}

CUV_INLINE void
requeue (const CuvScan &scan, const Tile &tile, const Queues &queues,
    const Stage &stage, int length, int longest)
{
  int bank = lane_index ();

  for (int place = tile.warp; place < longest; place += TILE_WARPS) {
    Queued queued = queues.peek (stage.number, place, bank);
    int32_t &votes = queues.votes (place, bank);

    if (lane_passes (scan, tile, stage, place < length, queued.offset,
            queued.signed_norm, votes))
      queues.push (stage.number + 1, bank, queued.row);
    votes = 0;
  }
}

CUV_INLINE void
hand_over (const CuvScanJob &job, const Tile &tile, const Queued &queued)
{
  int column = queued.offset - cuv_layout_window (tile.layout, 0, queued.row);
  uint32_t index = atomicAdd (&job.counters->survivors, 1);

  if (index < CUV_SCAN_CAPACITY)
    job.survivors[index] = { cuv_hit_new (tile.level_index,
                                 tile.first_column + column,
                                 tile.first_row + queued.row),
      fabsf (queued.signed_norm), copysignf (1, queued.signed_norm) < 0 };
}

/* A warp takes one window through the remaining early stages. */
template <typename Trees>
CUV_INLINE void
follow_window (const CuvScanJob &job, const Tile &tile, const Queued &queued,
    uint32_t from)
{
  Window window = window_at (tile, job.scan, queued.offset, queued.signed_norm);

  for (uint32_t stage = from; stage < job.deep_stage; stage++) {
    if (!warp_passes<Trees::kEarlyLoads, Trees> (
            job, tile, window, load_stage (job.scan, stage)))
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
        ALL_LANES, place < length && number % TILE_WARPS == tile.warp);

    for (; mine; mine &= mine - 1)
      follow_window<Trees> (
          job, tile, queues.peek (stage, place, __ffs (mine) - 1), stage);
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
  if (!build_tile<CUV_TILE_THREADS> (tile, job.scan, true, true))
    return 0;
  run_first_stage (job.scan, tile, near, queues);
  for (uint32_t number = 1;; number++) {
    /* Its loads need not wait for the barrier. */
    const Stage stage =
        load_stage (job.scan, cuv_min (number, job.deep_stage - 1));

    /* The stage before has filled this stage's queues. */
    __syncthreads ();

    int length = queues.length (number, lane_index ());
    int longest = warp_max (length);

    if (number == job.deep_stage) {
      for (int place = tile.warp; place < length; place += TILE_WARPS)
        hand_over (job, tile, queues.peek (number, place, lane_index ()));
      return work;
    }

    int n_left = warp_sum (length);

    if (n_left <= longest * CUV_SPARSE_LANES) {
      follow_windows<Trees> (job, tile, queues, number, length, longest);
      return work + n_left * FOLLOWING_WORK;
    }
    work += STAGE_WORK + longest * (stage.end_tree - stage.first_tree);

    if (tile.warp == 0)
      queues.length (number + 1, lane_index ()) = 0;
    vote_queues (job.scan, tile, near, queues, stage, longest);
    requeue (job.scan, tile, queues, stage, length, longest);
  }
}
