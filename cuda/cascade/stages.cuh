/* Stages on the GPU. Votes are integers, so a stage's trees may be shared out
 * among threads in any way. */
#pragma once

#include "cascade/classifier.h"
#include "cascade/tile.cuh"

struct Window
{
  const uint32_t *integral;
  CuvGains gains;
};

CUV_INLINE Window
window_at (const Tile &tile, const CuvScan &scan, int offset, float norm)
{
  return { tile.integral + offset, cuv_gains_new (&scan, norm) };
}

/* A classifier loads a tree, and adds its vote for each of kCount windows.
 * kBatch windows at a time share the cost of loading best. */
struct AnyTrees
{
  static constexpr int kBatch = 1;
  const CuvProgram &program;
  const CuvTileLayout *layout;

  __device__ AnyTrees (const CuvScanJob &job, const Tile &tile)
      : program (job.scan.program), layout (tile.layout)
  {
  }

  template <bool kAhead>
  __device__ __forceinline__ uint32_t load (uint32_t tree) const
  {
    return tree;
  }

  template <int kCount, bool kAhead>
  __device__ __forceinline__ void vote (
      uint32_t tree, const Window *windows, int32_t *votes) const
  {
#pragma unroll
    for (int i = 0; i < kCount; i++)
      votes[i] += cuv_tree_walk (
          &program, layout, tree, windows[i].integral, windows[i].gains)
                      .vote;
  }
};

struct HaarStumps
{
  static constexpr int kBatch = 4;
  const CuvStumps &table;

  __device__ HaarStumps (const CuvScanJob &job, const Tile &tile)
      : table (*tile.stumps)
  {
  }

  CUV_INLINE float rect_sum (
      const Window &window, uint32_t upper, uint32_t lower)
  {
    auto at = [&] (uint32_t offset) {
      return *(const uint32_t *) ((const uint8_t *) window.integral + offset);
    };

    return (float) (int32_t) (at (upper & 0xfffc) - at (upper >> 16) -
        at (lower & 0xffff) + at (lower >> 16));
  }

  template <typename Record> CUV_INLINE Record fetch (const Record *from)
  {
    uint4 words = __ldg ((const uint4 *) from);
    Record record;

    memcpy (&record, &words, sizeof record);
    return record;
  }

  struct Stump
  {
    uint32_t index;
    CuvStumpCorners first;
    CuvStumpTerms terms;
    CuvStumpThird third;
  };

  /* Loading ahead cannot wait to see whether there is a third rectangle. */
  template <bool kAhead>
  __device__ __forceinline__ Stump load (uint32_t tree) const
  {
    return { tree, fetch (table.corners + tree), fetch (table.terms + tree),
      kAhead ? fetch (table.thirds + tree) : CuvStumpThird{} };
  }

  template <int kCount, bool kAhead>
  __device__ __forceinline__ void vote (
      const Stump &stump, const Window *windows, int32_t *votes) const
  {
    const CuvStumpCorners &first = stump.first;
    const CuvStumpTerms &terms = stump.terms;
    float values[kCount];

#pragma unroll
    for (int i = 0; i < kCount; i++)
      values[i] = terms.weights[0] *
              rect_sum (windows[i], first.corners[0], first.corners[1]) +
          terms.weights[1] *
              rect_sum (windows[i], first.corners[2], first.corners[3]);
    if (first.corners[0] & 1) {
      CuvStumpThird third =
          kAhead ? stump.third : fetch (table.thirds + stump.index);

#pragma unroll
      for (int i = 0; i < kCount; i++)
        values[i] += third.weight *
            rect_sum (windows[i], third.corners[0], third.corners[1]);
    }
#pragma unroll
    for (int i = 0; i < kCount; i++) {
      if (cuv_haar_goes_left (values[i], terms.threshold, windows[i].gains))
        votes[i] += terms.vote;
    }
  }
};

/* The votes of every @stride-th tree of @stage, from its @first on. */
template <int kCount, typename Classifier>
CUV_INLINE void
count_votes (const Classifier &classifier, const CuvScanStage &stage, int first,
    int stride, const Window *windows, int32_t *votes)
{
  uint32_t end = stage.end_tree;

#pragma unroll
  for (int i = 0; i < kCount; i++)
    votes[i] = 0;
#pragma unroll 1
  for (uint32_t tree = stage.first_tree + first; tree < end; tree += stride)
    classifier.template vote<kCount, false> (
        classifier.template load<false> (tree), windows, votes);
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
      leaf = cuv_tree_walk (&scan.program, layout, first + lane_index (),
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
template <int kThreads, typename Classifier, typename AddUp>
CUV_INLINE bool
team_passes (const CuvScanJob &job, const Tile &tile, const Window &window,
    uint32_t first, uint32_t end, AddUp add_up)
{
  const CuvScan &scan = job.scan;
  Classifier classifier (job, tile);
  uint32_t member = threadIdx.x % kThreads;
  uint32_t round = scan.program.stages[first].first_tree;
  auto next = classifier.template load<true> (round + member);

  for (uint32_t s = first; s < end; s++) {
    const CuvScanStage &stage = scan.program.stages[s];
    CuvStageBounds bounds = stage.bounds[scan.integer];
    uint32_t end_tree = stage.end_tree;
    int32_t votes = 0;

#pragma unroll 1
    do {
      auto tree = next;
      bool mine = round + member < end_tree;

      round = cuv_min (round + kThreads, end_tree);
      next = classifier.template load<true> (round + member);
      if (mine)
        classifier.template vote<1, true> (tree, &window, &votes);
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
