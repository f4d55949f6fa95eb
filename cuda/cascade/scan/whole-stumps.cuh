/* The fastest way to hold a cascade's trees, for those that allow it: see
 * CUV_WHOLE_PARTS, and trees.cuh for the others. */
#pragma once

#include "cascade/scan/trees.cuh"

/* The compiler would select and then add, which takes an instruction more. */
CUV_INLINE void
add_if_less (int32_t &sum, uint32_t term, float value, float limit)
{
#if __CUDA_ARCH__ >= 800
  asm("{ .reg .pred less; setp.lt.f32 less, %2, %3; @less add.s32 %0, %0, %1; }"
      : "+r"(sum)
      : "r"(term), "f"(value), "f"(limit));
#else
  if (value < limit)
    sum = (int32_t) (sum + term);
#endif
}

struct WholeStump
{
  uint4 corners, terms;

  __device__ uint32_t shape () const { return terms.w & 0xffff; }

  /* Sums wrap around, and only the feature's value is in range. If all lanes
   * have this stump (kUniform), the loads add the offsets at no cost. */
  template <CuvWholeShape kShape, int kCount, bool kUniform>
  __device__ __forceinline__ void measure (
      const Window *windows, int32_t *values) const
  {
    constexpr int kCorners = kShape == CUV_SHAPE_EDGE ? 6
        : kShape == CUV_SHAPE_NESTED                  ? 8
                                                      : 9;
    uint32_t offsets[kCorners];

#pragma unroll
    for (int i = 0; i < kCorners; i++) {
      uint32_t offset =
          i == 8 ? terms.w >> 16 : (&corners.x)[i / 2] >> i % 2 * 16 & 0xffff;

      offsets[i] = kUniform ? uniform (offset) : offset;
    }
#pragma unroll
    for (int i = 0; i < kCount; i++) {
      auto at = [&] (int corner) {
        return corner < kCorners ? corner_at (windows[i], offsets[corner]) : 0;
      };

      values[i] = kShape == CUV_SHAPE_CHECKER ? terms.z *
              (at (0) + at (1) + at (2) + at (3) -
                  2 * (at (4) + at (5) + at (6) + at (7)) + 4 * at (8))
                                              : at (0) - at (1) - at (2) +
              at (3) + terms.z * (at (4) - at (5) - at (6) + at (7));
    }
  }

  __device__ __forceinline__ void vote (
      int32_t value, const Window &window, int32_t &votes) const
  {
    add_if_less (votes, terms.y, (float) value * window.gains.value,
        __uint_as_float (terms.x));
  }
};

struct NearWholeStumps : NearCopy<CUV_WHOLE_PARTS, true>
{
  using NearCopy::NearCopy;
  static constexpr int kRowBatch = 4, kQueueBatch = 6;

  template <int kCount>
  __device__ __forceinline__ void vote (
      const uint4 *parts, const Window *windows, int32_t *votes) const
  {
    const WholeStump stump = { parts[0], parts[kNodes] };
    int32_t values[kCount];

    if (stump.shape () == CUV_SHAPE_EDGE)
      stump.measure<CUV_SHAPE_EDGE, kCount, true> (windows, values);
    else if (stump.shape () == CUV_SHAPE_NESTED)
      stump.measure<CUV_SHAPE_NESTED, kCount, true> (windows, values);
    else
      stump.measure<CUV_SHAPE_CHECKER, kCount, true> (windows, values);
#pragma unroll
    for (int i = 0; i < kCount; i++)
      stump.vote (values[i], windows[i], votes[i]);
  }
};

/* In device memory, for threads that each take another stump. */
struct WholeStumps
{
  using Near = NearWholeStumps;
  static constexpr bool kFairHaarOnly = true;
  static constexpr int kEarlyLoads = 2, kDeepLoads = 4;
  const CuvPackedTrees &table;

  __device__ WholeStumps (const CuvScanJob &, const Tile &tile)
      : table (*tile.packed)
  {
  }

  __device__ WholeStump load (uint32_t tree) const
  {
    return { fetch_part (table, 0, tree), fetch_part (table, 1, tree) };
  }

  /* The lanes' shapes differ, so none branches. The corners that an edge lacks
   * are the same one, and cancel out. */
  template <int kCount>
  __device__ __forceinline__ void vote (
      const WholeStump &stump, const Window *window, int32_t *votes) const
  {
    static_assert (kCount == 1);

    int32_t nested, checker;

    stump.measure<CUV_SHAPE_NESTED, 1, false> (window, &nested);
    stump.measure<CUV_SHAPE_CHECKER, 1, false> (window, &checker);
    stump.vote (stump.shape () == CUV_SHAPE_CHECKER ? checker : nested, *window,
        *votes);
  }
};
