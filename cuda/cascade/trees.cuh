/* Three ways to hold a cascade's trees. Each loads a tree, and adds its vote
 * for each of kCount windows; kBatch windows share the cost of loading best. */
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

/* Any cascade, walked in device memory. */
struct AnyTrees
{
  using Near = AnyTrees;
  static constexpr int kBatch = 1;
  const CuvProgram &program;
  const CuvTileLayout *layout;

  __device__ AnyTrees (const CuvScanJob &job, const Tile &tile)
      : program (job.scan.program), layout (tile.layout)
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
          &program, layout, tree, windows[i].integral, windows[i].gains)
                      .vote;
  }
};

CUV_INLINE float
weighted_sum (
    const Window &window, uint32_t upper, uint32_t lower, uint32_t weight)
{
  auto at = [&] (uint32_t offset) {
    return *(const uint32_t *) ((const uint8_t *) window.integral + offset);
  };
  uint32_t sum = at (upper & 0xffff) - at (upper >> 16) - at (lower & 0xffff) +
      at (lower >> 16);

  return __uint_as_float (weight) * (float) (int32_t) sum;
}

/* The parts are those of CuvStumps. The @third is read only if it is needed. */
template <int kCount>
CUV_INLINE void
vote_stump (uint4 corners, uint4 terms, const uint4 &third,
    const Window *windows, int32_t *votes)
{
  float values[kCount];

#pragma unroll
  for (int i = 0; i < kCount; i++)
    values[i] = weighted_sum (windows[i], corners.x & ~1U, corners.y, terms.x) +
        weighted_sum (windows[i], corners.z, corners.w, terms.y);
  if (corners.x & 1) {
    uint4 last = third;

#pragma unroll
    for (int i = 0; i < kCount; i++)
      values[i] += weighted_sum (windows[i], last.x, last.y, last.z);
  }
#pragma unroll
  for (int i = 0; i < kCount; i++) {
    if (cuv_haar_goes_left (
            values[i], __uint_as_float (terms.z), windows[i].gains))
      votes[i] += (int32_t) terms.w;
  }
}

CUV_INLINE uint4
fetch_part (const CuvStumps &table, int part, uint32_t tree)
{
  return __ldg ((const uint4 *) table.parts + part * table.stride + tree);
}

/* A copy of some stumps in shared memory. Tiles leave little of the first-level
 * cache, and a warp would wait for each stump in turn. */
struct NearStumps
{
  static constexpr int kBatch = 4;
  const CuvStumps &table;
  uint32_t first;

  __device__ NearStumps (const CuvScanJob &, const Tile &tile)
      : table (*tile.stumps)
  {
  }

  CUV_INLINE uint4 *copy ()
  {
    __shared__ uint4 parts[CUV_STUMP_PARTS * CUV_NEAR_STUMPS];

    return parts;
  }

  /* The block copies the stumps from @tree on. A barrier must follow. */
  __device__ void hold (uint32_t tree)
  {
    first = tree;
    for (int i = threadIdx.x; i < CUV_STUMP_PARTS * CUV_NEAR_STUMPS;
         i += CUV_TILE_THREADS)
      copy ()[i] =
          fetch_part (table, i / CUV_NEAR_STUMPS, tree + i % CUV_NEAR_STUMPS);
  }

  /* Gets the stumps from @tree towards @end ready, and returns how far that
   * went. No thread may still be using earlier ones. */
  __device__ uint32_t cover (uint32_t tree, uint32_t end)
  {
    if (end > first + CUV_NEAR_STUMPS) {
      hold (tree);
      __syncthreads ();
    }
    return cuv_min (end, first + CUV_NEAR_STUMPS);
  }

  __device__ const uint4 *load (uint32_t tree) const
  {
    return copy () + (tree - first);
  }

  template <int kCount>
  __device__ __forceinline__ void vote (
      const uint4 *stump, const Window *windows, int32_t *votes) const
  {
    vote_stump<kCount> (stump[0], stump[CUV_NEAR_STUMPS],
        stump[2 * CUV_NEAR_STUMPS], windows, votes);
  }
};

/* Haar stumps in device memory, for threads that each take another one. */
struct HaarStumps
{
  using Near = NearStumps;
  const CuvStumps &table;

  struct Stump
  {
    uint4 corners, terms, third;
  };

  __device__ HaarStumps (const CuvScanJob &, const Tile &tile)
      : table (*tile.stumps)
  {
  }

  __device__ Stump load (uint32_t tree) const
  {
    return { fetch_part (table, 0, tree), fetch_part (table, 1, tree),
      fetch_part (table, 2, tree) };
  }

  template <int kCount>
  __device__ __forceinline__ void vote (
      const Stump &stump, const Window *windows, int32_t *votes) const
  {
    vote_stump<kCount> (
        stump.corners, stump.terms, stump.third, windows, votes);
  }
};
