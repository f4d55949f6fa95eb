/* The adaptive method's kernels that look at the probes. Scattered reads are
 * slow on one multiprocessor, so many blocks add up to CuvViewTally. */
#include "background/adaptive/adaptive-kernels.h"
#include "device/last-block.cuh"
#include "device/warp.cuh"

#define THREADS CUV_ADAPTIVE_PROBE_THREADS
#define CANDIDATES (CUV_ADAPTIVE_SEARCH_ROWS * CUV_WARP)

static_assert (CUV_PROBES % THREADS == 0, "a thread for each probe");

/* The best shift of the rounds that are done. All of a block calls this. The
 * barriers keep the comparing apart from the clearing and from the reading. */
CUV_INLINE CuvOffset
find_best (const CuvAdaptiveJob &job, int32_t rounds_done)
{
  __shared__ uint32_t best[CUV_ADAPTIVE_ROUNDS];
  uint32_t own[CUV_ADAPTIVE_ROUNDS];
  CuvOffset shift = { 0, 0 };

  if (rounds_done == 0)
    return shift;
  if (threadIdx.x < CUV_ADAPTIVE_ROUNDS)
    best[threadIdx.x] = UINT32_MAX;
#pragma unroll
  for (int round = 0; round < CUV_ADAPTIVE_ROUNDS; round++) {
    int32_t reach = cuv_search_reach (&job, round);

    own[round] = UINT32_MAX;
    if (round >= rounds_done)
      continue;
#pragma unroll
    for (int first = 0; first < CANDIDATES; first += THREADS) {
      int32_t row = cuv_min (first / CUV_WARP + warp_index (), 2 * reach);
      int32_t column = cuv_min (lane_index (), 2 * reach);

      own[round] = min (own[round],
          cuv_search_rank (job.tally->costs[round][row][column], column - reach,
              row - reach));
    }
  }
  __syncthreads ();
#pragma unroll
  for (int round = 0; round < CUV_ADAPTIVE_ROUNDS; round++)
    atomicMin (&best[round], own[round]);
  __syncthreads ();
  for (int round = 0; round < rounds_done; round++)
    shift = cuv_search_decode (&job, round, shift, best[round]);
  return shift;
}

/* A block adds some probes to one row of candidates, with a lane for each. The
 * barriers keep the summing apart from the clearing and from the reading. */
extern "C" __global__ void
__launch_bounds__ (THREADS)
    adaptive_search (const __grid_constant__ CuvAdaptiveJob job)
{
  __shared__ int32_t costs[CUV_WARP];
  const int32_t round = job.search_round;
  const int32_t reach = cuv_search_reach (&job, round);
  const CuvProbe own = cuv_probe_get (&job, blockIdx.x * THREADS + threadIdx.x);
  const CuvOffset shift =
      cuv_search_candidate (&job, round, find_best (job, round),
          cuv_min (lane_index () - reach, reach), blockIdx.y - reach);
  const uint8_t *lumas = job.lumas + cuv_adaptive_at (&job, shift.x, shift.y);
  int32_t seen[CUV_WARP], cost = 0;

  if (threadIdx.x < CUV_WARP)
    costs[threadIdx.x] = 0;
#pragma unroll
  for (int lane = 0; lane < CUV_WARP; lane++)
    seen[lane] = lumas[__shfl_sync (ALL_LANES, own.at, lane)];
  __syncthreads ();
#pragma unroll
  for (int lane = 0; lane < CUV_WARP; lane++)
    cost += cuv_probe_cost_of (
        { 0, __shfl_sync (ALL_LANES, own.mean, lane) }, seen[lane]);
  atomicAdd (&costs[lane_index ()], cost);
  __syncthreads ();
  if (threadIdx.x < CUV_WARP)
    atomicAdd (
        &job.tally->costs[round][blockIdx.y][threadIdx.x], costs[threadIdx.x]);
}

#define VOTE_COUNTERS (sizeof (CuvViewVotes) / sizeof (int32_t))

/* Calls @visit with this thread's share of the places of the votes. */
template <typename Visit>
CUV_INLINE void
for_each_counter (Visit visit)
{
#pragma unroll
  for (uint32_t first = 0; first < VOTE_COUNTERS; first += THREADS) {
    if (first + threadIdx.x < VOTE_COUNTERS)
      visit (first + threadIdx.x);
  }
}

/* As cuv_view_choose_gain(), by one warp. */
CUV_INLINE int32_t
choose_gain (const int32_t *bins)
{
  constexpr int kLaneBins = (CUV_GAIN_BINS - 1) / CUV_WARP;
  const int32_t *own = bins + lane_index () * kLaneBins;
  CuvGainSpread spread = { 0, 0, 0 };
  int32_t sum = 0;

  static_assert (kLaneBins * CUV_WARP == CUV_GAIN_BINS - 1, "equal shares");
  for (int i = 0; i < kLaneBins; i++)
    sum += own[i];

  int32_t total = warp_sum (sum) + bins[CUV_GAIN_BINS - 1];
  int32_t below = warp_sum_through (sum) - sum;

  for (int i = 0; i < kLaneBins; i++)
    cuv_gain_spread_add (&spread, below += own[i], total);
  return cuv_gain_spread_judge (
      { warp_sum (spread.low), warp_sum (spread.median),
          warp_sum (spread.high) },
      total);
}

/* Takes the tally's votes, and leaves all of it cleared. The barrier passes the
 * votes to the first warp. */
CUV_INLINE void
decide_view (const CuvAdaptiveJob &job, CuvOffset shift, CuvViewVotes &votes)
{
  for_each_counter ([&] (uint32_t i) {
    ((int32_t *) &votes)[i] = atomicExch ((int32_t *) &job.tally->votes + i, 0);
  });
  for (int i = threadIdx.x; i < CUV_ADAPTIVE_ROUNDS * CANDIDATES; i += THREADS)
    ((int32_t *) job.tally->costs)[i] = 0;
  __syncthreads ();
  if (warp_index () > 0)
    return;

  bool has_moved = cuv_districts_approve (&votes.costs);
  int32_t gain = choose_gain (votes.bins[has_moved]);

  if (threadIdx.x == 0)
    cuv_view_commit (&job, has_moved ? shift : CuvOffset{ 0, 0 }, gain);
}

/* A thread owns a probe, and votes on the best shift and on the gain with and
 * without it. The last block decides. */
extern "C" __global__ void
__launch_bounds__ (THREADS)
    adaptive_view (const __grid_constant__ CuvAdaptiveJob job)
{
  __shared__ CuvViewVotes votes;
  const int32_t index = blockIdx.x * THREADS + threadIdx.x;
  const int32_t district = cuv_probe_district (index);
  const CuvProbe probe = cuv_probe_get (&job, index);
  const CuvOffset none = { 0, 0 };
  const int32_t unmoved_cost = cuv_probe_cost (&job, probe, none);
  const int32_t unmoved_bin = cuv_probe_gain_bin (&job, probe, index, none);

  /* Its barriers also keep this apart from the voting. */
  for_each_counter ([&] (uint32_t i) { ((int32_t *) &votes)[i] = 0; });
  const CuvOffset shift = find_best (job, cuv_search_n_rounds (&job));

  atomicAdd (&votes.costs.unmoved[district], unmoved_cost);
  atomicAdd (&votes.costs.moved[district], cuv_probe_cost (&job, probe, shift));
  if (unmoved_bin >= 0) {
    atomicAdd (&votes.bins[false][unmoved_bin], 1);
    atomicAdd (
        &votes.bins[true][cuv_probe_gain_bin (&job, probe, index, shift)], 1);
  }
  /* The block's votes are complete. */
  __syncthreads ();
  for_each_counter ([&] (uint32_t i) {
    cuv_tally ((int32_t *) &job.tally->votes + i, ((int32_t *) &votes)[i]);
  });
  if (is_last_block (&job.tally->finished_blocks))
    decide_view (job, shift, votes);
}

#define FIT_COUNTERS (sizeof (CuvDistrictFit) / sizeof (int32_t))

static_assert (FIT_COUNTERS <= CUV_DISTRICT_PROBES, "a thread for each");

/* A block owns a district, and a thread one of its probes. The barriers keep
 * the tallying apart from the clearing of the counters and from their copy to
 * the host. */
extern "C" __global__ void
adaptive_measure_fit (const __grid_constant__ CuvAdaptiveJob job)
{
  __shared__ CuvDistrictFit fit;
  int32_t *counters = (int32_t *) &fit;

  if (threadIdx.x < FIT_COUNTERS)
    counters[threadIdx.x] = 0;
  __syncthreads ();
  cuv_fit_add_probe (&job, blockIdx.x, threadIdx.x, &fit);
  __syncthreads ();
  if (threadIdx.x < FIT_COUNTERS)
    ((int32_t *) &job.fit->districts[blockIdx.x])[threadIdx.x] =
        counters[threadIdx.x];
  if (blockIdx.x == 0 && threadIdx.x == 0)
    job.fit->shift = job.view->shift;
}
