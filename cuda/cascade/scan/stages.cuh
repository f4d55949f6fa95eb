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

/* What this scan needs of a CuvScanStage. */
struct Stage
{
  uint32_t number, first_tree, end_tree;
  int32_t fail_below, pass_from;
};

CUV_INLINE Stage
load_stage (const CuvScan &scan, uint32_t number)
{
  const CuvScanStage &stage = scan.prepared.stages[number];
  const CuvStageBounds &bounds = stage.bounds[scan.integer];

  return { number, __ldg (&stage.first_tree), __ldg (&stage.end_tree),
    __ldg (&bounds.fail_below), __ldg (&bounds.pass_from) };
}

/* A warp finds the leaves of one window, and adds them in the file's order. */
CUV_INLINE bool
passes_exactly (const CuvScan &scan, const CuvTileLayout *layout,
    const Stage &stage, Window window)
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
  return !(
      sum < scan.prepared.stages[stage.number].bounds[scan.integer].threshold);
}

/* A warp takes one window through a stage, with a tree for each lane. Little
 * else hides the time that a tree takes, so kLoads of them run interleaved. */
template <int kLoads, typename Trees>
CUV_INLINE bool
warp_passes (const CuvScanJob &job, const Tile &tile, const Window &window,
    const Stage &stage)
{
  const uint32_t end = stage.end_tree;
  Trees trees (job, tile);
  int32_t votes = 0;

#pragma unroll 1
  for (uint32_t first = stage.first_tree + lane_index (); first < end;
       first += kLoads * CUV_WARP) {
    decltype (trees.load (0)) loaded[kLoads];

#pragma unroll
    for (int i = 0; i < kLoads; i++)
      loaded[i] = trees.load (cuv_min (first + i * CUV_WARP, end - 1));
#pragma unroll
    for (int i = 0; i < kLoads; i++) {
      int32_t vote = 0;

      trees.template vote<1> (loaded[i], &window, &vote);
      votes += first + i * CUV_WARP < end ? vote : 0;
    }
  }
  votes = warp_sum (votes);
  return votes >= stage.fail_below &&
      (votes >= stage.pass_from ||
          passes_exactly (job.scan, tile.layout, stage, window));
}

/* For a warp with a window in each lane that is @alive. */
CUV_INLINE bool
lane_passes (const CuvScan &scan, const Tile &tile, const Stage &stage,
    bool alive, int offset, float norm, int32_t votes)
{
  bool passes = alive && votes >= stage.fail_below;

  for (uint32_t close =
           __ballot_sync (ALL_LANES, passes && votes < stage.pass_from);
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

/* Where the unbroken run of bits of @failed just below bit @column starts. */
CUV_INLINE int
failures_start (uint32_t failed, int column)
{
  return CUV_WARP - __clz (~failed & (uint32_t) ((1ULL << column) - 1));
}
