/* A scan is two launches. In the first, each block takes a tile of any level
 * through the early stages. In the second, each block takes single survivors
 * through the deep ones, which are long and would hold up their tiles. */
#include "cascade/scan/early.cuh"
#include "cascade/scan/order.cuh"

#define DEEP_WARPS (CUV_DEEP_THREADS / CUV_WARP)

template <bool kSpilled>
CUV_INLINE uint8_t *
block_memory (const CuvScanJob &job)
{
  extern __shared__ uint4 shared_memory[];

  return kSpilled ? job.spill + (size_t) blockIdx.x * job.spill_stride
                  : (uint8_t *) shared_memory;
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

/* Returns its work. */
template <typename Trees, int kStep>
CUV_INLINE uint32_t
scan_tile (const CuvScanJob &job, int level, int number, uint8_t *memory)
{
  const CuvScan &scan = job.scan;
  Tile tile = place_tile<kStep> (job, level,
      cuv_level_tile (
          &scan.levels[level], &scan.prepared.layouts[kStep - 1], number),
      memory);

  return cuv_tile_moves (&tile, &scan, 0, 0, tile.columns, tile.rows)
      ? run_early_stages<Trees> (job, tile)
      : 0;
}

template <typename Trees, bool kSpilled>
CUV_INLINE void
scan_tiles (const CuvScanJob &job)
{
  uint8_t *memory = block_memory<kSpilled> (job);
  uint32_t place = order_find_place (job);
  int number = job.end_tile - 1 - place;
  int level = find_level (job.scan, number);

  order_note_work (job, place,
      job.scan.levels[level].step == 1
          ? scan_tile<Trees, 1> (job, level, number, memory)
          : scan_tile<Trees, 2> (job, level, number, memory));
}

/* Builds the @count windows of @hit's row from pixel @x on, at step 1. */
template <bool kSpilled>
CUV_INLINE Tile
build_windows (const CuvScanJob &job, CuvHit hit, int step, int x, int count,
    bool with_norms)
{
  Tile tile = place_tile<1> (job, cuv_hit_level (hit),
      { x, cuv_hit_row (hit) * step, count, 1 }, block_memory<kSpilled> (job));

  build_tile<CUV_DEEP_THREADS> (tile, job.scan, with_norms);
  return tile;
}

/* Each warp takes a stage, so that a face needs few turns. */
template <typename Trees, bool kSpilled>
CUV_INLINE bool
passes_deep_stages (const CuvScanJob &job, const CuvSurvivor &survivor)
{
  const CuvPreparedCascade &prepared = job.scan.prepared;

  if (job.deep_stage == prepared.n_stages)
    return true;

  int step = job.scan.levels[cuv_hit_level (survivor.hit)].step;
  Tile tile = build_windows<kSpilled> (
      job, survivor.hit, step, cuv_hit_column (survivor.hit) * step, 1, false);
  Window window = window_at (tile, job.scan, 0, survivor.norm);
  bool fails = false;
  /* Each stage is asked for while the one before it runs. */
  const uint32_t last = prepared.n_stages - 1;
  CuvScanStage next =
      prepared.stages[cuv_min (job.deep_stage + warp_index (), last)];

  for (uint32_t first = job.deep_stage; first <= last && !fails;
       first += DEEP_WARPS) {
    const CuvScanStage stage = next;
    const uint32_t number = first + warp_index ();

    next = prepared.stages[cuv_min (number + DEEP_WARPS, last)];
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
  const CuvScanStage &stage = job.scan.prepared.stages[0];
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

/* Walks left from @hit, for as long as windows fail the first stage. */
template <typename Trees, bool kSpilled>
CUV_INLINE bool
is_skipped (const CuvScanJob &job, CuvHit hit)
{
  int step = job.scan.levels[cuv_hit_level (hit)].step;
  int start = cuv_hit_column (hit) * step, x = start;
  uint32_t between_windows = step == 2 ? 0xaaaaaaaaU : 0;

  for (int run = CUV_WARP; x > 0 && run == CUV_WARP; x -= run) {
    int count = cuv_min (x, CUV_WARP);

    /* No thread still uses the last tile or its shares. */
    __syncthreads ();

    Tile tile =
        build_windows<kSpilled> (job, hit, step, x - count, count, true);

    run = failures_before (
        find_failures<Trees> (job, tile) | between_windows, count);
  }
  return (start - x) / step % 2;
}

/* The last block to finish tells the host, and resets the counters. It needs no
 * fence, as each block has had the answers to its additions. */
CUV_INLINE void
finish_block (const CuvScanJob &job, uint32_t n_survivors)
{
  if (atomicAdd (&job.counters->finished_blocks, 1) == gridDim.x - 1) {
    *job.report = { n_survivors, atomicAdd (&job.counters->hits, 0) };
    *job.counters = {};
  }
}

template <typename Trees, bool kSpilled>
CUV_INLINE void
scan_survivors (const CuvScanJob &job)
{
  __shared__ uint32_t next;
  uint32_t n_survivors = job.counters->survivors;
  uint32_t end = n_survivors <= CUV_SCAN_CAPACITY ? n_survivors : 0;

  /* It is the least likely to get a survivor. */
  if (blockIdx.x == gridDim.x - 1)
    order_sort (job);
  for (uint32_t index = blockIdx.x; index < end; index = next) {
    CuvSurvivor survivor = job.survivors[index];
    uint32_t taken = threadIdx.x == 0 ? atomicAdd (&job.counters->taken, 1) : 0;
    bool found = passes_deep_stages<Trees, kSpilled> (job, survivor) &&
        !(survivor.unsettled &&
            is_skipped<Trees, kSpilled> (job, survivor.hit));

    /* All have read `next`, and are done with this window's tile. */
    __syncthreads ();
    if (threadIdx.x == 0) {
      next = gridDim.x + taken;
      if (found)
        job.hits[atomicAdd (&job.counters->hits, 1)] = survivor.hit;
    }
    /* All see the new `next`. */
    __syncthreads ();
  }
  /* No thread may still have to read the counters when they are reset. */
  __syncthreads ();
  if (threadIdx.x == 0)
    finish_block (job, n_survivors);
}

/* In these four, a block owns a tile of windows. A lane has a column of them in
 * the first stage, and then a queue; see early.cuh. */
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

/* In these four, a block owns one survivor at a time, a warp some of its
 * stages, and a lane some of their trees. */
extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, 8)
    cuv_scan_deep_stumps (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<Stumps, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, 8)
    cuv_scan_deep_small_trees (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<SmallTrees, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, 8)
    cuv_scan_deep_any_trees (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<AnyTrees, false> (job);
}

extern "C" __global__ void
__launch_bounds__ (CUV_DEEP_THREADS, 4)
    cuv_scan_deep_spilled (const __grid_constant__ CuvScanJob job)
{
  scan_survivors<AnyTrees, true> (job);
}
