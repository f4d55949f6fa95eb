/* FGD's passes over whole images, in quads of four pixels. */
#include "background/fgd/fgd-kernels.h"
#include "device/warp.cuh"
#include "frame/quad.cuh"

#define QUADS_PER_TILE (CUV_FGD_TILE / 4)
#define N_COUNTS (CUV_FGD_N_HISTOGRAMS * CUV_FGD_BINS)

struct __align__ (16) Quad { uint32_t pixels[4]; };

CUV_INLINE Quad
load_quad (const uint32_t *image, uint32_t index)
{
  return ((const Quad *) image)[index];
}

CUV_INLINE void
store_quad (uint32_t *image, uint32_t index, Quad quad)
{
  ((Quad *) image)[index] = quad;
}

/* Returns how many of the quad's pixels are inside the frame. The others are
 * black in every image, so they never change. */
CUV_INLINE int32_t
read_frame (const CuvFrame *frame, uint32_t index, Quad *quad)
{
  uint32_t quads_in_row =
      CUV_DIV_UP ((uint32_t) frame->width, CUV_FGD_TILE) * QUADS_PER_TILE;
  int32_t x = index % quads_in_row * 4;
  int32_t n_inside = frame->width - x;

  cuv_frame_read_quad (frame, x, index / quads_in_row, quad->pixels);
#pragma unroll
  for (int i = 0; i < 4; i++)
    if (i >= n_inside)
      quad->pixels[i] = 0;
  return n_inside;
}

/* Takes the first frame for the background, and empties the tables. A thread
 * owns a quad, and a block a run of them. */
extern "C" __global__ void
cuv_fgd_start (const __grid_constant__ CuvFgdArguments arguments)
{
  uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  Quad quad;

  if (index >= arguments.n_tiles * QUADS_PER_TILE)
    return;

  read_frame (&arguments.frame, index, &quad);
  store_quad (arguments.records[1].pixels, index, quad);
  store_quad (arguments.background, index, quad);
  for (int i = 0; i < 4; i++)
    for (int kind = 0; kind < CUV_FGD_N_TABLES; kind++)
      arguments.stores[kind].heads[index * 4 + i] = CuvFgdHead{};
  if (index % QUADS_PER_TILE == 0)
    arguments.backlog[index / QUADS_PER_TILE] = 0;
}

CUV_INLINE void
measure_quad (
    const CuvFgdArguments *arguments, uint32_t index, uint32_t *counts)
{
  Quad references[] = { load_quad (arguments->records[1].pixels, index),
    load_quad (arguments->background, index) };
  Quad quad;
  int32_t n_inside = read_frame (&arguments->frame, index, &quad);

  store_quad (arguments->records[0].pixels, index, quad);
#pragma unroll
  for (int i = 0; i < 4; i++) {
    if (i >= n_inside)
      break;
#pragma unroll
    for (int h = 0; h < CUV_FGD_N_HISTOGRAMS; h++) {
      uint32_t difference =
          cuv_fgd_difference (quad.pixels[i], references[h / 3].pixels[i]);

      atomicAdd (
          &counts[h * CUV_FGD_BINS + cuv_pixel_channel (difference, h % 3)],
          1U);
    }
  }
}

/* The sum of @value over the lanes above this one. */
CUV_INLINE uint64_t
sum_above (uint64_t value, int lane)
{
  uint64_t sum = value;

  for (int step = 1; step < 32; step *= 2) {
    uint64_t other = __shfl_down_sync (ALL_LANES, sum, step);

    if (lane + step < 32)
      sum += other;
  }
  return sum - value;
}

/* By a whole warp, each lane for a run of bins. */
CUV_INLINE int32_t
find_threshold (const uint32_t *histogram, int lane)
{
  int first = lane * (CUV_FGD_BINS / 32), end = first + CUV_FGD_BINS / 32;
  CuvFgdMoments own = {};

  for (int bin = first; bin < end; bin++)
    cuv_fgd_moments_add (&own, bin, histogram[bin]);

  CuvFgdMoments above = { sum_above (own.count, lane),
    sum_above (own.sum, lane), sum_above (own.squares, lane) };
  return warp_max (cuv_fgd_find_threshold (above, histogram, first, end));
}

/* By the last block to finish. It also readies the counters for this frame's
 * other kernels, and for the next frame. */
CUV_INLINE void
choose_thresholds (const CuvFgdArguments *arguments, uint32_t *counts)
{
  CuvFgdCounters *counters = arguments->counters;
  int h = threadIdx.x / 32, lane = threadIdx.x % 32;

  for (int i = threadIdx.x; i < N_COUNTS; i += CUV_FGD_MEASURE_THREADS)
    counts[i] = atomicExch (&counters->histograms[i], 0U);
  if (threadIdx.x == 0) {
    counters->n_measured = 0;
    counters->n_requests = 0;
    *arguments->records[0].n_foreground = 0;
  }
  /* A warp reads bins that other warps have fetched. */
  __syncthreads ();

  if (h < CUV_FGD_N_HISTOGRAMS) {
    int32_t threshold = find_threshold (&counts[h * CUV_FGD_BINS], lane);

    if (lane == 0)
      ((uint8_t *) &counters->thresholds[h / 3])[h % 3] = threshold;
  }
}

/* Records the frame as packed pixels, and finds its change thresholds. The
 * threads stride over the quads, and a block owns a copy of the histograms. */
extern "C" __global__ void
__launch_bounds__ (CUV_FGD_MEASURE_THREADS)
    cuv_fgd_measure (const __grid_constant__ CuvFgdArguments arguments)
{
  __shared__ uint32_t counts[N_COUNTS];
  CuvFgdCounters *counters = arguments.counters;

  for (int i = threadIdx.x; i < N_COUNTS; i += CUV_FGD_MEASURE_THREADS)
    counts[i] = 0;
  /* The counts are cleared before anyone adds to them. */
  __syncthreads ();

  for (uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
       index < arguments.n_tiles * QUADS_PER_TILE;
       index += gridDim.x * blockDim.x)
    measure_quad (&arguments, index, counts);
  /* The block's counts are complete before they are sent. */
  __syncthreads ();

  for (int i = threadIdx.x; i < N_COUNTS; i += CUV_FGD_MEASURE_THREADS)
    if (counts[i])
      atomicAdd (&counters->histograms[i], counts[i]);
  /* All of them have arrived before the block counts as finished. */
  __threadfence ();
  __syncthreads ();

  /* Tells every thread whether this block is the last. */
  if (__syncthreads_or (threadIdx.x == 0 &&
          atomicAdd (&counters->n_measured, 1U) == gridDim.x - 1))
    choose_thresholds (&arguments, counts);
}

/* The tile's word of pixels that differ by more than @thresholds. */
CUV_INLINE uint32_t
compare_tile (Quad a, Quad b, uint32_t thresholds)
{
  uint32_t word = 0;

#pragma unroll
  for (int i = 0; i < 4; i++)
    word |= cuv_fgd_exceeds (
                cuv_fgd_difference (a.pixels[i], b.pixels[i]), thresholds)
        << i;
  word <<= threadIdx.x % QUADS_PER_TILE * 4;
#pragma unroll
  for (int step = 1; step < QUADS_PER_TILE; step *= 2)
    word |= __shfl_xor_sync (ALL_LANES, word, step);
  return word;
}

/* Marks the pixels that need a decision, and requests visits to their tiles. A
 * thread owns a quad, eight lanes a tile, and a block a run of tiles. */
extern "C" __global__ void
cuv_fgd_flag (const __grid_constant__ CuvFgdArguments arguments)
{
  uint32_t own = blockIdx.x * blockDim.x + threadIdx.x;
  /* Spare threads of the last block stay for the shuffles. */
  uint32_t index = min (own, arguments.n_tiles * QUADS_PER_TILE - 1);
  uint32_t tile = index / QUADS_PER_TILE;
  CuvFgdCounters *counters = arguments.counters;
  Quad quad = load_quad (arguments.records[0].pixels, index);
  Quad previous = load_quad (arguments.records[1].pixels, index);
  Quad background = load_quad (arguments.background, index);
  uint32_t moved =
      compare_tile (quad, previous, counters->thresholds[CUV_FGD_PREVIOUS]);
  uint32_t changed = moved |
      compare_tile (quad, background, counters->thresholds[CUV_FGD_BACKGROUND]);

  if (own != tile * QUADS_PER_TILE)
    return;

  arguments.records[0].moved[tile] = moved;
  arguments.changed[tile] = changed;
  arguments.mask.words[tile] = 0;
  if (changed && tile % CUV_FGD_PERIOD != arguments.turn)
    arguments.requests[atomicAdd (&counters->n_requests, 1U)] = tile;
}

/* Completes the frame's record, and updates the background image. A thread owns
 * a quad, and a block a run of them. */
extern "C" __global__ void
cuv_fgd_record (const __grid_constant__ CuvFgdArguments arguments)
{
  const CuvFgdRecord *record = &arguments.records[0];
  uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  uint32_t tile = index / QUADS_PER_TILE, shift = index % QUADS_PER_TILE * 4;

  if (tile >= arguments.n_tiles)
    return;

  uint32_t foreground = arguments.mask.words[tile];
  uint32_t changed = arguments.changed[tile];
  Quad quad = load_quad (record->pixels, index);
  Quad background = load_quad (arguments.background, index);
  bool updated = false;

#pragma unroll
  for (int i = 0; i < 4; i++) {
    uint32_t old = background.pixels[i];

    if (foreground >> (shift + i) & 1)
      continue;
    background.pixels[i] = changed >> (shift + i) & 1
        ? quad.pixels[i]
        : cuv_fgd_blend (old, quad.pixels[i], record->rules.background_rate);
    updated |= background.pixels[i] != old;
  }
  if (updated && !record->rules.frozen)
    store_quad (arguments.background, index, background);

  if (shift == 0) {
    record->foreground[tile] = foreground;
    arguments.backlog[tile]++;
  }
}
