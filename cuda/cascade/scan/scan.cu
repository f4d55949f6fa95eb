/* A scan is two launches. In the first, each block takes a tile of any level
 * through the early stages. In the second, each block takes single survivors
 * through the deep ones, which are long and would hold up their tiles. */
#include "cascade/scan/early.cuh"
#include "cascade/scan/order.cuh"
#include "cascade/scan/whole-stumps.cuh"

#define DEEP_WARPS (CUV_DEEP_THREADS / CUV_WARP)

template <bool kSpilled>
CUV_INLINE uint8_t *
block_memory (const CuvScanJob &job)
{
  extern __shared__ uint4 shared_memory[];

  return kSpilled ? job.spill + (size_t) blockIdx.x * job.spill_stride
                  : (uint8_t *) shared_memory;
}

/* A copy of @job from which the compiler learns what the kernel never meets.
 * Indexing it with a variable would move it to memory. */
template <typename Trees>
CUV_INLINE CuvScanJob
narrow_job (CuvScanJob job)
{
  if (Trees::kFairHaarOnly) {
    job.scan.integer = false;
    job.scan.prepared.subsets = nullptr;
  }
  return job;
}

CUV_INLINE int
find_level (const CuvScan &scan, int tile)
{
  int count = 0;

#pragma unroll 1
  for (int first = 0; first < scan.n_levels; first += CUV_TILE_THREADS) {
    int level = first + threadIdx.x;

    /* A thread looks at one level, and the barrier adds up their answers. */
    count += __syncthreads_count (
        level < scan.n_levels && scan.levels[level].first_tile <= tile);
  }
  return count - 1;
}

template <typename Trees, bool kSpilled>
CUV_INLINE void
scan_tiles (const CuvScanJob &job)
{
  const CuvScan &scan = job.scan;
  uint32_t place = order_find_place (job);
  int number = job.end_tile - 1 - place;
  int level = uniform (find_level (scan, number));
  int step = scan.levels[level].step;
  Tile tile = place_tile (job, level, step,
      cuv_level_tile (
          &scan.levels[level], &scan.prepared.layouts[step - 1], number),
      block_memory<kSpilled> (job));

  order_note_work (job, place,
      cuv_tile_moves (&tile, &scan, 0, 0, tile.columns, tile.rows)
          ? run_early_stages<Trees> (narrow_job<Trees> (job), tile)
          : 0);
}

/* Builds the @count windows of @hit's row from pixel @x on, at step 1. */
template <bool kSpilled>
CUV_INLINE Tile
build_windows (const CuvScanJob &job, CuvHit hit, int step, int x, int count,
    bool with_norms)
{
  Tile tile = place_tile (job, cuv_hit_level (hit), 1,
      { x, cuv_hit_row (hit) * step, count, 1 }, block_memory<kSpilled> (job));

  build_tile<CUV_DEEP_THREADS> (tile, job.scan, with_norms, false);
  return tile;
}

/* Each warp takes a stage, so that a face needs few turns. */
template <typename Trees>
CUV_INLINE bool
passes_deep_stages (
    const CuvScanJob &job, const Tile &tile, const Window &window)
{
  const uint32_t last = job.scan.prepared.n_stages - 1;
  bool fails = false;
  /* Each stage is asked for while the one before it runs. */
  Stage next =
      load_stage (job.scan, cuv_min (job.deep_stage + tile.warp, last));

  for (uint32_t first = job.deep_stage; first <= last && !fails;
       first += DEEP_WARPS) {
    const Stage stage = next;
    const uint32_t number = first + tile.warp;

    next = load_stage (job.scan, cuv_min (number + DEEP_WARPS, last));
    fails = __syncthreads_or (number <= last &&
        !warp_passes<Trees::kDeepLoads, Trees> (job, tile, window, stage));
  }
  return !fails;
}

/* The windows of a tile of one row that fail the first stage, as bits. */
template <typename Trees>
CUV_INLINE uint32_t
find_failures (const CuvScanJob &job, const Tile &tile)
{
  const Stage stage = load_stage (job.scan, 0);
  int column = lane_index ();
  float norm = column < tile.columns
      ? cuv_window_norm (&tile, &job.scan, column, 0)
      : CUV_NORM_FLAT;
  Window window = window_at (tile, job.scan, column, norm);
  __shared__ int32_t shares[DEEP_WARPS][CUV_WARP];
  int32_t votes;

  count_votes<1> (Trees (job, tile), warp_index (), stage.end_tree, DEEP_WARPS,
      &window, &votes);
  shares[warp_index ()][column] = votes;
  /* Every warp's share is stored before any is read. */
  __syncthreads ();

  votes = 0;
  for (int warp = 0; warp < DEEP_WARPS; warp++)
    votes += shares[warp][column];

  bool passed =
      lane_passes (job.scan, tile, stage, norm >= 0, column, norm, votes);

  return __ballot_sync (ALL_LANES, norm >= 0 && !passed);
}

/* Walks left from @hit, for as long as windows fail the
 * first stage. @tile has the first @count of them. */
template <typename Trees, bool kSpilled>
CUV_INLINE bool
is_skipped (const CuvScanJob &job, CuvHit hit, int step, Tile tile, int count)
{
  uint32_t between_windows = step == 2 ? 0xaaaaaaaaU : 0;
  int x;

  for (;;) {
    x = tile.x +
        failures_start (
            find_failures<Trees> (job, tile) | between_windows, count);
    if (x > tile.x || x == 0)
      break;
    count = cuv_min (x, CUV_WARP);
    /* No thread still uses the last tile or its shares. */
    __syncthreads ();
    tile = build_windows<kSpilled> (job, hit, step, x - count, count, true);
  }
  return (cuv_hit_column (hit) * step - x) / step % 2;
}

template <typename Trees, bool kSpilled>
CUV_INLINE bool
is_hit (const CuvScanJob &job, const CuvSurvivor &survivor)
{
  if (job.deep_stage == job.scan.prepared.n_stages && !survivor.unsettled)
    return true;

  int step = job.scan.levels[cuv_hit_level (survivor.hit)].step;
  int x = cuv_hit_column (survivor.hit) * step;
  /* One tile mostly serves the skip rule too. It must start at a window. */
  int before = survivor.unsettled ? cuv_min (x, CUV_WARP - 2) : 0;
  Tile tile = build_windows<kSpilled> (
      job, survivor.hit, step, x - before, before + 1, survivor.unsettled);

  return passes_deep_stages<Trees> (
             job, tile, window_at (tile, job.scan, before, survivor.norm)) &&
      !(survivor.unsettled &&
          is_skipped<Trees, kSpilled> (job, survivor.hit, step, tile, before));
}

/* The last block to finish tells the host, and resets the counters. It needs no
 * fence, as each block has had the answers to its additions. */
CUV_INLINE void
finish_block (const CuvScanJob &job, uint32_t n_survivors)
{
  uint64_t before = atomicAdd (&job.counters->progress, 1ULL << 32);

  if (before >> 32 == gridDim.x - 1) {
    *job.report = { n_survivors, (uint32_t) before };
    *job.counters = {};
  }
}

template <typename Trees, bool kSpilled>
CUV_INLINE void
scan_survivors (const CuvScanJob &job)
{
  __shared__ uint32_t next;
  /* It is loaded beside the count, and is rubbish if there are too few. */
  CuvSurvivor survivor = job.survivors[blockIdx.x];
  uint32_t n_survivors = job.counters->survivors;
  uint32_t end = n_survivors <= CUV_SCAN_CAPACITY ? n_survivors : 0;

  /* It is the least likely to get a survivor. */
  if (blockIdx.x == gridDim.x - 1)
    order_sort (job);
  for (uint32_t index = blockIdx.x; index < end;) {
    uint32_t taken = threadIdx.x == 0 ? atomicAdd (&job.counters->taken, 1) : 0;
    bool found = is_hit<Trees, kSpilled> (job, survivor);

    /* All have read `next`, and are done with this window's tile. */
    __syncthreads ();
    if (threadIdx.x == 0) {
      next = gridDim.x + taken;
      if (found)
        job.hits[(uint32_t) atomicAdd (&job.counters->progress, 1)] =
            survivor.hit;
    }
    /* All see the new `next`. */
    __syncthreads ();
    index = next;
    if (index < end)
      survivor = job.survivors[index];
  }
  /* No thread may still have to read the counters when they are reset. */
  __syncthreads ();
  if (threadIdx.x == 0)
    finish_block (job, n_survivors);
}

/* In these five, a block owns a tile of windows. A lane has a column of them in
 * the first stage, and then a queue; see queues.cuh. */
extern "C" __global__ void
__launch_bounds__ (CUV_TILE_THREADS, 4)
    cuv_scan_tiles_whole_stumps (const __grid_constant__ CuvScanJob job)
{
  scan_tiles<WholeStumps, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_TILE_THREADS, 4)
    cuv_scan_tiles_stumps (const __grid_constant__ CuvScanJob job)
{
  scan_tiles<Stumps, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_TILE_THREADS, 4)
    cuv_scan_tiles_small_trees (const __grid_constant__ CuvScanJob job)
{
  scan_tiles<SmallTrees, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_TILE_THREADS, 4)
    cuv_scan_tiles_any_trees (const __grid_constant__ CuvScanJob job)
{
  scan_tiles<AnyTrees, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_TILE_THREADS, 2)
    cuv_scan_tiles_spilled (const __grid_constant__ CuvScanJob job)
{
  scan_tiles<AnyTrees, true> (job);
}

/* In these five, a block owns one survivor at a time, a warp some of its
 * stages, and a lane some of their trees. */
extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, CUV_DEEP_BLOCKS)
    cuv_scan_deep_whole_stumps (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<WholeStumps, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, CUV_DEEP_BLOCKS)
    cuv_scan_deep_stumps (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<Stumps, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, CUV_DEEP_BLOCKS)
    cuv_scan_deep_small_trees (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<SmallTrees, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, CUV_DEEP_BLOCKS)
    cuv_scan_deep_any_trees (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<AnyTrees, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, CUV_DEEP_BLOCKS / 2)
    cuv_scan_deep_spilled (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<AnyTrees, true> (job);
}
