/* MOG2's kernels. */
#include "background/mog2/mog2-kernels.h"
#include "background/mog2/mog2-plain.h"
#include "background/mog2/mog2-update.h"
#include "device/warp.cuh"
#include "frame/quad.cuh"

#define QUAD 4
#define QUADS_IN_A_WORD (32 / QUAD)
/* More would make a thread spill registers. */
#define RESIDENT_BLOCKS 6
/* About as many as the L2 cache keeps from one frame to the next. */
#define CACHED_PIXELS (640 * 1024)

/* The pixels of a block that are not plain. Listing them keeps whole warps busy
 * with that slower work. */
struct Others
{
  /* For each pixel of the block, with its count of modes in the top byte. */
  uint4 pixels[CUV_MOG2_THREADS];
  uint16_t places[CUV_MOG2_THREADS * QUAD];
  uint32_t count;
};

CUV_INLINE void
copy_quad (float *to, const float *from)
{
  *(float4 *) to = *(const float4 *) from;
}

/* Makes the compiler work addresses out again, not hold them in registers from
 * the loads to the stores. */
CUV_INLINE CuvMog2Mixture
forget_addresses (CuvMog2Mixture mixture)
{
  asm volatile("" : "+r"(mixture.index));
  return mixture;
}

/* What the sweep writes early is gone from the cache before it is read again,
 * so it may as well go first. */
CUV_INLINE void
store_quad (const CuvMog2Planes *planes, float *to, const float *from)
{
#ifdef __NVCC__
  if ((gridDim.y - blockIdx.y) * planes->pitch > CACHED_PIXELS) {
    __stcs ((float4 *) to, *(const float4 *) from);
    return;
  }
#endif
  copy_quad (to, from);
}

CUV_INLINE bool
has_changed (const float *quad, float4 old)
{
  return (quad[0] != old.x) | (quad[1] != old.y) | (quad[2] != old.z) |
      (quad[3] != old.w);
}

/* Learns from the plain ones of the four pixels at @x, @y, and returns the bits
 * of the others. @noted gets what Others holds about all four. */
CUV_INLINE uint32_t
learn_quad (const CuvMog2Arguments &arguments, CuvMog2Mixture first,
    int max_modes, int32_t x, int32_t y, uint4 &noted)
{
  alignas (float4) float weights[CUV_MOG2_MAX_MODES * QUAD], heaviest[4 * QUAD];
  uint32_t *count_bytes = (uint32_t *) (first.planes->counts + first.index);
  float *run = cuv_mog2_find_gaussian (first, 0);
  uint32_t old_counts = *count_bytes, new_counts = 0, pixels[QUAD];
  int32_t counts[QUAD], is_plain[QUAD];
  CuvMog2Group group = { counts, weights, heaviest, pixels, QUAD, 0, max_modes,
    QUAD, first.n_channels };

  copy_quad (weights, cuv_mog2_find_weight (first, 0));
  for (ptrdiff_t n = 0; n <= first.n_channels; n++)
    copy_quad (heaviest + n * QUAD, run + n * CUV_MOG2_RUN);
  cuv_frame_read_quad (&arguments.frame, x, y, pixels);
  for (int i = 0; i < QUAD; i++) {
    counts[i] = cuv_pixel_channel (old_counts, i);
    group.n_modes = cuv_max (group.n_modes, counts[i]);
  }
#pragma unroll
  for (int mode = 1; mode < max_modes; mode++) {
    if (mode < group.n_modes)
      copy_quad (weights + mode * QUAD, cuv_mog2_find_weight (first, mode));
  }
  noted = make_uint4 (pixels[0] | counts[0] << 24, pixels[1] | counts[1] << 24,
      pixels[2] | counts[2] << 24, pixels[3] | counts[3] << 24);

  uint32_t others = cuv_mog2_find_plain (group, &arguments.rules, is_plain);
  float4 old_weights = *(float4 *) weights;

  if (!(arguments.rules.rate > 0) || others == (1U << QUAD) - 1)
    return others;

  cuv_mog2_adapt_plain (group, &arguments.rules, is_plain);
  for (ptrdiff_t n = 0; n <= first.n_channels; n++)
    store_quad (first.planes, run + n * CUV_MOG2_RUN, heaviest + n * QUAD);

  cuv_mog2_weigh_plain (group, &arguments.rules, is_plain);
  first = forget_addresses (first);
  /* A lone mode's weight rests at 1. */
  if (has_changed (weights, old_weights))
    store_quad (first.planes, cuv_mog2_find_weight (first, 0), weights);
#pragma unroll
  for (int mode = 1; mode < max_modes; mode++) {
    if (mode < group.n_modes)
      store_quad (first.planes, cuv_mog2_find_weight (first, mode),
          weights + mode * QUAD);
  }
  for (int i = 0; i < QUAD; i++)
    new_counts |= counts[i] << 8 * i;
  if (new_counts != old_counts)
    *count_bytes = new_counts;
  return others;
}

/* In the pixels' order, so that neighbours share their memory accesses. */
CUV_INLINE void
list_others (Others &list, uint32_t others)
{
  if (!__any_sync (ALL_LANES, others))
    return;

  uint32_t end = warp_sum_through (__popc (others)), start = 0;

  if (lane_index () == CUV_WARP - 1)
    start = atomicAdd (&list.count, end);
  end += __shfl_sync (ALL_LANES, start, CUV_WARP - 1);
#pragma unroll
  for (int i = QUAD - 1; i >= 0; i--) {
    if (others >> i & 1)
      list.places[--end] = threadIdx.x * QUAD + i;
  }
}

/* Between registers and the planes, in either direction. */
CUV_INLINE void
copy_gaussian (float *to, ptrdiff_t to_spacing, const float *from,
    ptrdiff_t from_spacing, int n_channels)
{
  if (to_spacing != from_spacing) {
    for (ptrdiff_t n = 0; n <= n_channels; n++)
      to[n * to_spacing] = from[n * from_spacing];
  } else if (n_channels == 3) {
    copy_quad (to, from);
  } else {
    *(float2 *) to = *(const float2 *) from;
  }
}

/* Reads all modes at once, so as not to wait for each in turn. */
CUV_INLINE CuvMog2Verdicts
update_pixel (const CuvMog2Rules &rules, CuvMog2Mixture mixture, int max_modes,
    uint32_t pixel, int32_t old_count)
{
  alignas (float4) float gaussians[CUV_MOG2_MAX_MODES * 4] = { 0 };
  float weights[CUV_MOG2_MAX_MODES] = { 0 };
  int32_t count = old_count;
  CuvMog2Group group = { &count, weights, gaussians, &pixel, 1, max_modes,
    max_modes, 1, mixture.n_channels };
  CuvMog2Update update;

#pragma unroll
  for (int mode = 0; mode < max_modes; mode++) {
    if (mode < count) {
      weights[mode] = *cuv_mog2_find_weight (mixture, mode);
      copy_gaussian (cuv_mog2_numbers (group, mode, 0), 1,
          cuv_mog2_find_gaussian (mixture, mode), cuv_mog2_spacing (mode),
          mixture.n_channels);
    }
  }

  CuvMog2Verdicts verdicts =
      cuv_mog2_update (group, &rules, mixture.planes->capacity, &update);

  if (!(rules.rate > 0))
    return verdicts;
  mixture = forget_addresses (mixture);
#pragma unroll
  for (int mode = 0; mode < max_modes; mode++) {
    if (mode < count)
      *cuv_mog2_find_weight (mixture, mode) = weights[mode];
    if (mode >= update.places[0] && mode <= update.credited[0])
      copy_gaussian (cuv_mog2_find_gaussian (mixture, mode),
          cuv_mog2_spacing (mode), cuv_mog2_numbers (group, mode, 0), 1,
          mixture.n_channels);
  }
  if (count != old_count)
    mixture.planes->counts[mixture.index] = (uint8_t) count;
  return verdicts;
}

CUV_INLINE void
classify (const CuvMog2Arguments &arguments, int n_channels, int max_modes)
{
  __shared__ Others list;
  const CuvFrame &frame = arguments.frame;
  const CuvRawMask &mask = arguments.mask;
  int32_t left = blockIdx.x * CUV_MOG2_THREADS * QUAD;
  int32_t x = left + threadIdx.x * QUAD;
  /* Each frame starts where the last one ended, which is still in the cache. */
  int32_t y = arguments.upwards ? frame.height - 1 - blockIdx.y : blockIdx.y;
  uint32_t start = y * arguments.planes.pitch + left, others = 0;

  if (threadIdx.x == 0)
    list.count = 0;
  /* The list is empty before anyone adds to it. */
  __syncthreads ();

  if (x < frame.width) {
    uint32_t index = start + threadIdx.x * QUAD;

    others = learn_quad (arguments, { &arguments.planes, index, n_channels },
                 max_modes, x, y, list.pixels[threadIdx.x]) &
        ((1U << cuv_min (frame.width - x, QUAD)) - 1);
    if (threadIdx.x % QUADS_IN_A_WORD == 0)
      mask.foreground.words[index / 32] = mask.shadow.words[index / 32] = 0;
  }
  list_others (list, others);
  /* The list is complete, and the quads and the empty words are written. */
  __syncthreads ();

  for (uint32_t i = threadIdx.x; i < list.count; i += CUV_MOG2_THREADS) {
    uint32_t place = list.places[i], index = start + place;
    uint32_t pixel = ((const uint32_t *) list.pixels)[place];
    CuvMog2Verdicts verdicts =
        update_pixel (arguments.rules, { &arguments.planes, index, n_channels },
            max_modes, pixel, cuv_pixel_channel (pixel, 3));
    uint32_t *words =
        verdicts.shadow ? mask.shadow.words : mask.foreground.words;

    if (verdicts.foreground | verdicts.shadow)
      atomicOr (&words[index / 32], 1U << index % 32);
  }
}

/* In all four, a block owns a stretch of a row, and its mask words. A thread
 * learns from the plain ones of four pixels, and then takes its share of the
 * block's others. */
extern "C" __global__ void
__launch_bounds__ (CUV_MOG2_THREADS, RESIDENT_BLOCKS)
    cuv_mog2_color (const __grid_constant__ CuvMog2Arguments arguments)
{
  classify (arguments, 3, CUV_MOG2_USUAL_MODES);
}

extern "C" __global__ void
__launch_bounds__ (CUV_MOG2_THREADS)
    cuv_mog2_color_many (const __grid_constant__ CuvMog2Arguments arguments)
{
  classify (arguments, 3, CUV_MOG2_MAX_MODES);
}

extern "C" __global__ void
__launch_bounds__ (CUV_MOG2_THREADS, RESIDENT_BLOCKS)
    cuv_mog2_gray (const __grid_constant__ CuvMog2Arguments arguments)
{
  classify (arguments, 1, CUV_MOG2_USUAL_MODES);
}

extern "C" __global__ void
__launch_bounds__ (CUV_MOG2_THREADS)
    cuv_mog2_gray_many (const __grid_constant__ CuvMog2Arguments arguments)
{
  classify (arguments, 1, CUV_MOG2_MAX_MODES);
}

/* A block owns a stretch of a row of the image, and a thread a pixel. */
extern "C" __global__ void
cuv_mog2_background (const __grid_constant__ CuvMog2RenderArguments arguments)
{
  int32_t x = blockIdx.x * CUV_MOG2_THREADS + threadIdx.x;

  if (x < arguments.width)
    cuv_mog2_render (&arguments, x, blockIdx.y);
}
