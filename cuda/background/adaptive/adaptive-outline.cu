/* The adaptive method's kernels that turn evidence into bit planes. */
#include "background/adaptive/adaptive-kernels.h"
#include "background/adaptive/learn.h"
#include "device/items.cuh"
#include "device/warp.cuh"

#define TILE_THREADS (32 * CUV_ADAPTIVE_TILE_WARPS)
#define HALO_TILE (CUV_ADAPTIVE_TILE + 2 * CUV_FAR_RADIUS)
#define HALO_PIXELS (HALO_TILE * HALO_TILE)

/* Returns whether this thread has met evidence that can matter. */
CUV_INLINE bool
load_scores (const CuvAdaptiveJob &job, uint32_t *scores)
{
  constexpr int kRounds = CUV_DIV_UP (HALO_PIXELS, TILE_THREADS);
  const int32_t thread = threadIdx.y * 32 + threadIdx.x;
  uint32_t evidence[kRounds];
  bool matters = false;

#pragma unroll
  for (int round = 0; round < kRounds; round++) {
    uint32_t i = cuv_min (round * TILE_THREADS + thread, HALO_PIXELS - 1);

    evidence[round] = job.evidence[cuv_adaptive_at_nearest (&job,
        blockIdx.x * 32 - CUV_FAR_RADIUS + i % HALO_TILE,
        blockIdx.y * CUV_ADAPTIVE_TILE - CUV_FAR_RADIUS + i / HALO_TILE)];
  }
#pragma unroll
  for (int round = 0; round < kRounds; round++) {
    if (round * TILE_THREADS + thread < HALO_PIXELS)
      scores[round * TILE_THREADS + thread] =
          cuv_evidence_scores (evidence[round]);
    matters |= cuv_evidence_matters (evidence[round]);
  }
  return matters;
}

/* The scores are summed along the rows, and then down the columns. The barrier
 * stands between the two. */
CUV_INLINE void
weigh_tile (
    const CuvAdaptiveJob &job, const uint32_t *scores, CuvVerdict *verdicts)
{
  constexpr int kRows = CUV_ADAPTIVE_TILE / CUV_ADAPTIVE_TILE_WARPS;
  __shared__ uint32_t near[HALO_TILE * 32], far[HALO_TILE * 32];
  const int32_t x = cuv_item_x (), first = threadIdx.y * kRows;
  const int32_t top = blockIdx.y * CUV_ADAPTIVE_TILE + first;
  CuvVerdict own[kRows];

#pragma unroll
  for (int i = 0; i < HALO_TILE / CUV_ADAPTIVE_TILE_WARPS; i++) {
    int row = i * CUV_ADAPTIVE_TILE_WARPS + threadIdx.y;
    const uint32_t *center =
        &scores[row * HALO_TILE + CUV_FAR_RADIUS + threadIdx.x];
    uint32_t near_sum = cuv_sum_around (center, 1, CUV_NEAR_RADIUS);
    uint32_t far_sum = cuv_sum_around (center, 1, CUV_FAR_RADIUS);

    near[row * 32 + threadIdx.x] = near_sum;
    far[row * 32 + threadIdx.x] = far_sum;
  }
  __syncthreads ();

#pragma unroll
  for (int i = 0; i < kRows; i++) {
    int32_t center = (first + i + CUV_FAR_RADIUS) * 32 + threadIdx.x;

    own[i] = cuv_evidence_weigh (
        job.evidence[cuv_adaptive_at_nearest (&job, x, top + i)],
        cuv_sum_around (&near[center], 32, CUV_NEAR_RADIUS),
        cuv_sum_around (&far[center], 32, CUV_FAR_RADIUS));
  }
#pragma unroll
  for (int i = 0; i < kRows; i++) {
    uint32_t inside = cuv_bits_inside (&job.strong, blockIdx.x);
    auto gather = [&] (uint32_t bit) {
      return __ballot_sync (ALL_LANES, bit) & inside;
    };
    CuvVerdict all = { gather (own[i].strong), gather (own[i].weak),
      gather (own[i].recolored), gather (own[i].shaded),
      gather (own[i].restless),
      gather (own[i].strong && cuv_patch_is_novel (&job, x, top + i)) };

    if (threadIdx.x == 0)
      verdicts[first + i] = all;
  }
}

static_assert (HALO_TILE % CUV_ADAPTIVE_TILE_WARPS == 0, "whole rounds");

/* A block owns a tile, a warp some words of it, and a lane one bit. Each
 * barrier hands shared values to other threads. */
extern "C" __global__ void
__launch_bounds__ (TILE_THREADS)
    adaptive_weigh (const __grid_constant__ CuvAdaptiveJob job)
{
  __shared__ uint32_t scores[HALO_PIXELS];
  __shared__ CuvVerdict verdicts[CUV_ADAPTIVE_TILE];
  const int32_t y = blockIdx.y * CUV_ADAPTIVE_TILE + threadIdx.x;
  const bool matters = __syncthreads_or (load_scores (job, scores));

  if (matters) {
    weigh_tile (job, scores, verdicts);
    __syncthreads ();
  }
  if (threadIdx.y == 0 && y < job.frame.height)
    cuv_outline_store (
        &job, blockIdx.x, y, matters ? verdicts[threadIdx.x] : CuvVerdict{});
}

/* In this kernel and the next three, a thread owns a word of a bit plane. Each
 * reads the words around its own, so they cannot be one kernel. */
extern "C" __global__ void
adaptive_seed (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, 32 * cuv_item_x (), cuv_item_y ()))
    cuv_outline_seed (&job, cuv_item_x (), cuv_item_y ());
}

extern "C" __global__ void
adaptive_widen (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, 32 * cuv_item_x (), cuv_item_y ()))
    cuv_outline_widen (&job, cuv_item_x (), cuv_item_y ());
}

extern "C" __global__ void
adaptive_fill (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, 32 * cuv_item_x (), cuv_item_y ()))
    cuv_outline_fill (&job, cuv_item_x (), cuv_item_y ());
}

extern "C" __global__ void
adaptive_surround (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, 32 * cuv_item_x (), cuv_item_y ()))
    cuv_standing_prepare (&job, cuv_item_x (), cuv_item_y ());
}
