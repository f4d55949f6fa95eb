/* Stages on the GPU. Votes are integers, so a stage's trees may be shared out
 * among threads in any way. */
#pragma once

#include "cascade/scan/trees.cuh"

/* The votes of every @stride-th of the trees first..end-1. */
template <int kCount, typename Trees>
CUV_INLINE void
count_votes (const Trees &trees, uint32_t first, uint32_t end, int stride,
    const Window *windows, int32_t *votes)
{
#pragma unroll
  for (int i = 0; i < kCount; i++)
    votes[i] = 0;
#pragma unroll 1
  for (uint32_t tree = first; tree < end; tree += stride)
    trees.template vote<kCount> (trees.load (tree), windows, votes);
}

/* A warp finds the leaves of one window, and adds them in the file's order. */
CUV_INLINE bool
passes_exactly (const CuvScan &scan, const CuvTileLayout *layout,
    const CuvScanStage &stage, Window window)
{
  double sum = 0;

  for (uint32_t first = stage.first_tree; first < stage.end_tree;
       first += CUV_WARP) {
    int count = cuv_min (stage.end_tree - first, CUV_WARP);
    float leaf = 0;

    if (lane_index () < count)
      leaf = cuv_tree_walk (&scan.prepared, layout, first + lane_index (),
          window.integral, window.gains)
                 .value;

#pragma unroll 1
    for (int lane = 0; lane < count; lane++)
      sum = cuv_stage_add (&scan, sum, __shfl_sync (ALL_LANES, leaf, lane));
  }
  return !(sum < stage.bounds[scan.integer].threshold);
}

/* A team of kThreads takes one window through the stages first..end-1, with a
 * tree for each thread. @add_up gives every thread the sum of the team's votes.
 * Little else hides the time that trees take to load, so each thread has its
 * next one on the way. */
template <int kThreads, typename Trees, typename AddUp>
CUV_INLINE bool
team_passes (const CuvScanJob &job, const Tile &tile, const Window &window,
    uint32_t first, uint32_t end, AddUp add_up)
{
  const CuvScan &scan = job.scan;
  Trees trees (job, tile);
  uint32_t member = threadIdx.x % kThreads;
  const CuvScanStage *stages = scan.prepared.stages;
  uint32_t round = stages[first].first_tree, next_end = stages[first].end_tree;
  auto next = trees.load (round + member);

  for (uint32_t s = first; s < end; s++) {
    const CuvScanStage &stage = stages[s];
    CuvStageBounds bounds = stage.bounds[scan.integer];
    uint32_t end_tree = next_end;
    int32_t votes = 0;

    next_end = stages[cuv_min (s + 1, end - 1)].end_tree;

#pragma unroll 1
    do {
      auto tree = next;
      bool mine = round + member < end_tree;

      round = cuv_min (round + kThreads, end_tree);
      next = trees.load (round + member);
      if (mine)
        trees.template vote<1> (tree, &window, &votes);
    } while (round < end_tree);

    votes = add_up (votes, s);
    if (votes < bounds.fail_below ||
        (votes < bounds.pass_from &&
            !passes_exactly (scan, tile.layout, stage, window)))
      return false;
  }
  return true;
}

/* For a warp with a window in each lane that is @alive. */
CUV_INLINE bool
lane_passes (const CuvScan &scan, const Tile &tile, const CuvScanStage &stage,
    bool alive, int offset, float norm, int32_t votes)
{
  const CuvStageBounds &bounds = stage.bounds[scan.integer];
  bool passes = alive && votes >= bounds.fail_below;

  for (uint32_t close =
           __ballot_sync (ALL_LANES, passes && votes < bounds.pass_from);
       close; close &= close - 1) {
    int lane = __ffs (close) - 1;
    bool verdict = passes_exactly (scan, tile.layout, stage,
        window_at (tile, scan, __shfl_sync (ALL_LANES, offset, lane),
            __shfl_sync (ALL_LANES, norm, lane)));

    if (lane == lane_index ())
      passes = verdict;
  }
  return passes;
}

/* The unbroken run of bits of @failed just below bit @column. */
CUV_INLINE int
failures_before (uint32_t failed, int column)
{
  return column == 0 ? 0 : __clz (~(failed << (CUV_WARP - column)));
}
