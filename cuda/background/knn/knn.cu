/* KNN's kernels. */
#include "background/knn/knn-chore.cuh"
#include "background/knn/knn-kernels.h"
#include "device/items.cuh"
#include "device/warp.cuh"
#include "frame/quad.cuh"

#define BLOCK_WORDS (KNN_TILE / 32)
#define CHORE_BITS 4

/* The pixels of a block that need more than a look at their first samples.
 * Listing them keeps whole warps busy with that slower work. */
struct Chores
{
  uint32_t count;
  uint32_t pixels[KNN_TILE];
  uint16_t entries[KNN_TILE]; /* place in the block, and the chore */
};

/* Returns the chores of the four pixels at @index, a byte each. */
CUV_INLINE uint32_t
find_chores (const KnnArgs &args, uint32_t index, uint32_t pixels[4])
{
  const KnnPlanes &planes = args.planes;
  int32_t y = index / (uint32_t) planes.stride, x = index - y * planes.stride;
  uint32_t phases[KNN_RINGS], chores = 0;
  uint4 head[KNN_HEAD];

  if (y >= planes.height || x >= planes.width)
    return 0;
  for (int slot = 0; slot < KNN_HEAD; slot++)
    head[slot] =
        *(const uint4 *) (knn_find_samples (&planes, index) + slot * KNN_TILE);
  for (int ring = 0; ring < KNN_RINGS; ring++)
    phases[ring] = *(
        const uint32_t *) (planes.phases + (ring * planes.plane_size + index));
  cuv_frame_read_quad (&args.frame, x, y, pixels);

#pragma unroll
  for (int i = 0; i < 4; i++) {
    int32_t support = 0;

    pixels[i] &= args.channels;
    for (int slot = 0; slot < KNN_HEAD; slot++)
      support +=
          knn_supports ((&head[slot].x)[i], pixels[i], args.distance_limit);
    if (support < args.neighbors)
      chores |= KNN_UNSETTLED << 8 * i;
  }
  for (int ring = 0; ring < KNN_RINGS; ring++) {
    if (args.clocks[ring] >= 0)
      chores |= __vseteq4 (phases[ring], args.clocks[ring] * 0x01010101U)
          << ring;
  }
  return chores & UINT32_MAX >> 8 * cuv_max (x + 4 - planes.width, 0);
}

/* In the pixels' order, so that neighbours share their memory accesses. */
CUV_INLINE void
list_chores (Chores &list, uint32_t chores, const uint32_t pixels[4])
{
  uint32_t lane = threadIdx.x % 32;
  uint32_t count = __popc (__vsetne4 (chores, 0));
  uint32_t place = 0, start = 0;

#pragma unroll
  for (int bit = 0; bit < 3; bit++)
    place += __popc (__ballot_sync (ALL_LANES, count >> bit & 1) &
                 ((1U << lane) - 1))
        << bit;
  if (lane == 31)
    start = atomicAdd (&list.count, place + count);
  place += __shfl_sync (ALL_LANES, start, 31);

#pragma unroll
  for (int i = 0; i < 4; i++) {
    uint32_t chore = chores >> 8 * i & 0xff;

    if (chore) {
      list.pixels[place] = pixels[i];
      list.entries[place++] = (threadIdx.x * 4 + i) << CHORE_BITS | chore;
    }
  }
}

/* A block owns KNN_TILE pixels in a run, and their mask words. A thread looks
 * at four of them, and then takes its share of the block's chores. */
extern "C" __global__ void
__launch_bounds__ (KNN_BLOCK_THREADS)
    knn_classify_frame (const __grid_constant__ KnnArgs args)
{
  __shared__ Chores list;
  __shared__ uint32_t foreground[BLOCK_WORDS], shadow[BLOCK_WORDS];
  uint32_t start = blockIdx.x * KNN_TILE;
  uint32_t word = start / 32 + threadIdx.x;
  uint32_t pixels[4], chores;

  if (threadIdx.x < BLOCK_WORDS)
    foreground[threadIdx.x] = shadow[threadIdx.x] = 0;
  if (threadIdx.x == 0)
    list.count = 0;
  /* The list and the words are empty before anyone adds to them. */
  __syncthreads ();

  chores = find_chores (args, start + threadIdx.x * 4, pixels);
  list_chores (list, chores, pixels);
  /* The list is complete before it is shared out. */
  __syncthreads ();

  for (uint32_t i = threadIdx.x; i < list.count; i += KNN_BLOCK_THREADS) {
    uint32_t place = list.entries[i] >> CHORE_BITS;
    KnnVerdict verdict = knn_do_chore (&args, start + place, list.pixels[i],
        list.entries[i] % (1 << CHORE_BITS));
    uint32_t *words = verdict == KNN_SHADOW ? shadow : foreground;

    if (verdict != KNN_BACKGROUND)
      atomicOr (&words[place / 32], 1U << place % 32);
  }
  /* Any thread may have set bits in the word that another stores. */
  __syncthreads ();

  if (threadIdx.x < BLOCK_WORDS && word < args.planes.plane_size / 32) {
    args.mask.foreground.words[word] = foreground[threadIdx.x];
    args.mask.shadow.words[word] = shadow[threadIdx.x];
  }
}

/* A thread owns KNN_DRAW_RUN pixels of a row, and a block a rectangle of such
 * runs. */
extern "C" __global__ void
knn_draw_frame_phases (const __grid_constant__ KnnPhaseArgs args)
{
  int32_t x = cuv_item_x () * KNN_DRAW_RUN, y = cuv_item_y ();
  uint4 phases[KNN_DRAW_RUN / sizeof (uint4)];

  if (x >= args.width || y >= args.height)
    return;
  /* Those past the width fall into the row's padding. */
  knn_draw_phases (&args, x, y, KNN_DRAW_RUN, (uint8_t *) phases);
  for (uint32_t i = 0; i < KNN_DRAW_RUN / sizeof (uint4); i++)
    ((uint4 *) (args.phases + (size_t) y * args.stride + x))[i] = phases[i];
}

/* A thread owns a pixel of the background image, and a block a rectangle. */
extern "C" __global__ void
knn_render (const __grid_constant__ KnnRenderArgs args)
{
  int32_t x = cuv_item_x (), y = cuv_item_y ();

  if (x < args.planes.width && y < args.planes.height)
    knn_render_pixel (&args, x, y);
}
