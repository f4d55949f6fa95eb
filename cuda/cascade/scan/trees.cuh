/* Three ways to hold a cascade's trees. Each loads a tree, and adds its vote
 * for each of kCount windows. The cost of loading is shared by kRowBatch
 * windows in the first stage, and by kQueueBatch in later ones. For a single
 * window, a thread loads kEarlyLoads or kDeepLoads at once. */
#pragma once

#include "cascade/scan/classifier.h"
#include "cascade/scan/integrals.cuh"

struct Window
{
  const uint32_t *integral;
  CuvGains gains;
};

/* The sign of @norm is ignored. */
CUV_INLINE Window
window_at (const Tile &tile, const CuvScan &scan, int offset, float norm)
{
  return { tile.integral + offset, cuv_gains_new (&scan, fabsf (norm)) };
}

/* Any cascade, walked in device memory. */
struct AnyTrees
{
  using Near = AnyTrees;
  static constexpr bool kFairHaarOnly = false;
  static constexpr int kRowBatch = 1, kQueueBatch = 1, kEarlyLoads = 1,
                       kDeepLoads = 1;
  const CuvPreparedCascade &prepared;
  const CuvTileLayout *layout;

  __device__ AnyTrees (const CuvScanJob &job, const Tile &tile)
      : prepared (job.scan.prepared), layout (tile.layout)
  {
  }

  __device__ void hold (uint32_t) const {}

  __device__ uint32_t cover (uint32_t, uint32_t end) const { return end; }

  __device__ uint32_t load (uint32_t tree) const { return tree; }

  template <int kCount>
  __device__ __forceinline__ void vote (
      uint32_t tree, const Window *windows, int32_t *votes) const
  {
#pragma unroll
    for (int i = 0; i < kCount; i++)
      votes[i] += cuv_tree_walk (
          &prepared, layout, tree, windows[i].integral, windows[i].gains)
                      .vote;
  }
};

CUV_INLINE uint32_t
corner_at (const Window &window, uint32_t bytes)
{
  return *(const uint32_t *) ((const uint8_t *) window.integral + bytes);
}

CUV_INLINE float
weighted_sum (
    const Window &window, uint32_t upper, uint32_t lower, uint32_t weight)
{
  auto at = [&] (uint32_t bytes) { return corner_at (window, bytes); };
  uint32_t sum = at (upper & 0xffff) - at (upper >> 16) - at (lower & 0xffff) +
      at (lower >> 16);

  return __uint_as_float (weight) * (float) (int32_t) sum;
}

/* Up to kCount windows on their way through one packed tree. */
template <int kCount, bool kStumps> struct Walk
{
  const Window *windows;
  int32_t *votes;
  uint32_t reached[kCount]; /* a bit for each node but the root */

  /* The parts are those of CuvPackedTrees. Few stumps need their @third, but
   * where each lane has another tree, one of them nearly always does. */
  template <bool kSameTree>
  __device__ __forceinline__ void visit (
      uint32_t node, uint4 corners, uint4 terms, const uint4 &third)
  {
    float values[kCount];

#pragma unroll
    for (int i = 0; i < kCount; i++)
      values[i] =
          weighted_sum (windows[i], corners.x & ~1U, corners.y, terms.x) +
          weighted_sum (windows[i], corners.z, corners.w, terms.y);
    if (!kSameTree || corners.x & 1) {
      uint4 last = third;

#pragma unroll
      for (int i = 0; i < kCount; i++)
        values[i] += weighted_sum (windows[i], last.x, last.y, last.z);
    }

    uint32_t children = kStumps ? 0 : third.w;

#pragma unroll
    for (int i = 0; i < kCount; i++) {
      bool here = node == 0 || reached[i] >> node & 1;
      bool left = cuv_haar_goes_left (
          values[i], __uint_as_float (terms.z), windows[i].gains);

      if (here && left)
        votes[i] = (int32_t) (votes[i] + terms.w);
      if (here)
        reached[i] |= left ? children & 0xffff : children >> 16;
    }
  }
};

CUV_INLINE uint4
fetch_part (const CuvPackedTrees &table, int part, uint32_t node)
{
  return __ldg ((const uint4 *) table.parts + part * table.stride + node);
}

/* A copy of some packed trees in shared memory. Tiles leave little of the
 * first-level cache, and a warp would wait for each node in turn. */
template <int kParts, bool kStumps> struct NearCopy
{
  static constexpr int kNodes = CUV_NEAR_NODES (kParts);
  const CuvPackedTrees &table;
  uint32_t first;

  __device__ NearCopy (const CuvScanJob &, const Tile &tile)
      : table (*tile.packed)
  {
  }

  __device__ uint32_t tree_size () const
  {
    return kStumps ? 1 : table.tree_size;
  }

  CUV_INLINE uint4 *copy ()
  {
    __shared__ uint4 parts[kParts * kNodes];

    return parts;
  }

  /* The block copies the trees from @tree on. A barrier must follow. */
  __device__ void hold (uint32_t tree)
  {
    uint32_t i = threadIdx.x;

    first = tree;
    if (i < kParts * kNodes)
      copy ()[i] =
          fetch_part (table, i / kNodes, tree * tree_size () + i % kNodes);
  }

  /* Gets the trees from @tree towards @end ready, and returns how far that
   * went. No thread may still be using earlier ones. */
  __device__ uint32_t cover (uint32_t tree, uint32_t end)
  {
    uint32_t capacity = kNodes / tree_size ();

    if (end > first + capacity) {
      hold (tree);
      /* A thread reads nodes that others copied. */
      __syncthreads ();
    }
    return cuv_min (end, first + capacity);
  }

  /* Part p of node n is at p * kNodes + n. */
  __device__ const uint4 *load (uint32_t tree) const
  {
    return copy () + (tree - first) * tree_size ();
  }
};

template <bool kStumps> struct NearTrees : NearCopy<CUV_NODE_PARTS, kStumps>
{
  using Copy = NearCopy<CUV_NODE_PARTS, kStumps>;
  using Copy::Copy;
  static constexpr int kRowBatch = 4, kQueueBatch = 4;

  template <int kCount>
  __device__ __forceinline__ void vote (
      const uint4 *root, const Window *windows, int32_t *votes) const
  {
    Walk<kCount, kStumps> walk = { windows, votes, {} };

#pragma unroll 1
    for (uint32_t node = 0; node < Copy::tree_size (); node++)
      walk.template visit<true> (node, root[node], root[Copy::kNodes + node],
          root[2 * Copy::kNodes + node]);
  }
};

/* Packed trees in device memory, for threads that each take another one. */
template <bool kStumps> struct PackedTrees
{
  using Near = NearTrees<kStumps>;
  static constexpr bool kFairHaarOnly = false;
  static constexpr int kEarlyLoads = kStumps ? 2 : 1,
                       kDeepLoads = kStumps ? 3 : 1;
  const CuvPackedTrees &table;

  struct Node
  {
    uint32_t index;
    uint4 corners, terms, third;
  };

  __device__ PackedTrees (const CuvScanJob &, const Tile &tile)
      : table (*tile.packed)
  {
  }

  __device__ Node fetch (uint32_t index) const
  {
    return { index, fetch_part (table, 0, index), fetch_part (table, 1, index),
      fetch_part (table, 2, index) };
  }

  __device__ Node load (uint32_t tree) const
  {
    return fetch (kStumps ? tree : tree * table.tree_size);
  }

  template <int kCount>
  __device__ __forceinline__ void vote (
      const Node &root, const Window *windows, int32_t *votes) const
  {
    Walk<kCount, kStumps> walk = { windows, votes, {} };

    walk.template visit<false> (0, root.corners, root.terms, root.third);
#pragma unroll 1
    for (uint32_t node = 1; !kStumps && node < table.tree_size; node++) {
      Node next = fetch (root.index + node);

      walk.template visit<false> (node, next.corners, next.terms, next.third);
    }
  }
};

using Stumps = PackedTrees<true>;
using SmallTrees = PackedTrees<false>;
