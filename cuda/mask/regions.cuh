/* One block picks the largest components, by a radix selection on their ranks.
 */
#pragma once

#include "mask/tile.cuh"

#define DIGIT_BITS 8
static_assert (1 << DIGIT_BITS == CUV_TILE_THREADS, "a thread takes one digit");

struct Selection
{
  uint32_t histogram[CUV_TILE_THREADS]; /* from the highest digit down */
  uint32_t warp_sums[CUV_TILE_THREADS / 32];
  uint64_t lowest; /* the known digits of the lowest key to report */
  uint32_t wanted; /* of the components that start with those digits */
  uint32_t n_regions;
};

/* The rank in floating point: five bits for its length, and then its bits
 * after the leading one. So the first digits tell small areas apart too. */
CUV_INLINE uint64_t
get_key (const CuvComponentSize &size)
{
  uint64_t exponent = 31 - __clz (size.area);

  return exponent << 59 |
      cuv_component_get_rank (&size) << (64 - CUV_PLACE_BITS - exponent) >> 5;
}

/* Calls @visit with the size of each component that is kept. */
template <typename Visit>
CUV_INLINE void
for_each_component (const CuvCleanerArguments &args, Visit visit)
{
  const uint32_t batch = 4; /* loads in flight */
  uint32_t n_parts = args.counters->n_parts;

  for (uint32_t first = threadIdx.x; first < n_parts;
       first += batch * CUV_TILE_THREADS) {
    CuvComponentSize sizes[batch];
    bool is_root[batch];

#pragma unroll
    for (uint32_t i = 0; i < batch; i++) {
      uint32_t part = first + i * CUV_TILE_THREADS;
      uint32_t valid = min (part, n_parts - 1);

      sizes[i] = args.labels.sizes[valid];
      is_root[i] = args.labels.roots[valid] == part;
    }
#pragma unroll
    for (uint32_t i = 0; i < batch; i++) {
      if (is_root[i] &&
          !cuv_cleaning_removes (
              &args.cleaning, CUV_LAYER_FOREGROUND, &sizes[i]))
        visit (sizes[i]);
    }
  }
}

/* The sum of @value over this thread and the block's earlier ones. */
CUV_INLINE uint32_t
sum_up_to_thread (Selection &selection, uint32_t value)
{
  uint32_t lane = threadIdx.x % 32, warp = threadIdx.x / 32;

  value = warp_sum_through (value);
  if (lane == 31)
    selection.warp_sums[warp] = value;
  /* A warp needs the sums of the warps before it. */
  __syncthreads ();
#pragma unroll 1
  for (uint32_t i = 0; i < warp; i++)
    value += selection.warp_sums[i];
  return value;
}

/* Finds the lowest key's digit at @shift. Returns whether further digits are
 * needed to tell the wanted components from the rest. */
CUV_INLINE bool
find_digit (const CuvCleanerArguments &args, Selection &selection, int shift)
{
  const uint32_t top_digit = CUV_TILE_THREADS - 1;
  uint64_t lowest = selection.lowest;
  uint32_t wanted = selection.wanted, equal, at_least;
  bool splits;

  selection.histogram[threadIdx.x] = 0;
  /* The histogram is cleared before anyone counts. */
  __syncthreads ();
  for_each_component (args, [&] (const CuvComponentSize &size) {
    uint64_t digit = (get_key (size) ^ lowest) >> shift;

    if (digit <= top_digit)
      atomicAdd (&selection.histogram[top_digit - digit], 1);
  });
  /* It is complete before anyone reads. */
  __syncthreads ();

  equal = selection.histogram[threadIdx.x];
  at_least = sum_up_to_thread (selection, equal);
  /* The first component that is not wanted has this digit. */
  splits = at_least > wanted && at_least - equal <= wanted;
  if (splits) {
    wanted -= at_least - equal;
    selection.wanted = wanted;
    selection.lowest = lowest +
        ((uint64_t) (top_digit - threadIdx.x + (wanted == 0)) << shift);
  }
  /* All see the new selection, and get the same answer. */
  return __syncthreads_or (splits && wanted > 0);
}

CUV_INLINE void
report_regions (const CuvCleanerArguments &args)
{
  __shared__ Selection selection;
  CuvCleaningReport *report = args.cleaning.report;

  if (threadIdx.x == 0) {
    selection.lowest = 0;
    selection.wanted = args.cleaning.max_regions;
    selection.n_regions = 0;
  }
  /* All see the empty selection. */
  __syncthreads ();
  if (args.counters->n_parts > args.cleaning.max_regions) {
    int shift = 64 - DIGIT_BITS;

    while (find_digit (args, selection, shift))
      shift -= DIGIT_BITS;
  }

  for_each_component (args, [&] (const CuvComponentSize &size) {
    if (get_key (size) >= selection.lowest)
      report->regions[atomicAdd (&selection.n_regions, 1)] =
          cuv_component_get_region (&size);
  });
  /* Every region is counted before the number is reported. */
  __syncthreads ();
  if (threadIdx.x == 0)
    report->n_regions = selection.n_regions;
}
