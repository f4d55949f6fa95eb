/* KNN's kernels. */
#include "background/knn/knn-chore.cuh"
#include "background/knn/knn-kernels.h"
#include "device/items.cuh"
#include "device/warp.cuh"

#define BLOCK_WORDS (KNN_BLOCK_PIXELS / 32)
/* Marks a pixel that is listed only because a ring is due. */
#define SETTLED (1U << 15)

/* The pixels of a block that need more than a look at their first samples.
 * Listing them keeps whole warps busy with that slower work. */
struct Chores
{
  /* Of all pixels in the block. */
  uint4 pixels[KNN_BLOCK_THREADS];
  uint32_t phases[KNN_RINGS][KNN_BLOCK_THREADS];

  uint16_t entries[KNN_BLOCK_PIXELS]; /* a place in the block, and SETTLED */
  uint32_t count;
};

/* A byte of 0 or 1 for each of four pixels. */
struct QuadChores
{
  uint32_t listed, settled;
};

/* Also leaves the four pixels at @index, and their phases, with @list. */
CUV_INLINE QuadChores
find_chores (const KnnArgs &args, uint32_t index, Chores &list)
{
  const KnnPlanes &planes = args.planes;
  int32_t y = index / (uint32_t) planes.stride, x = index - y * planes.stride;
  uint32_t phases[KNN_RINGS], pixels[4], unsettled = 0, due = 0, inside;
  uint4 head[KNN_HEAD];

  if (y >= planes.height || x >= planes.width)
    return { 0, 0 };
  for (int slot = 0; slot < KNN_HEAD; slot++)
    head[slot] =
        *(const uint4 *) (knn_find_samples (&planes, index) + slot * KNN_TILE);
  for (int ring = 0; ring < KNN_RINGS; ring++)
    phases[ring] =
        knn_read_once (planes.phases + (ring * planes.plane_size + index));
  knn_read_quad_once (&args.frame, x, y, pixels);

#pragma unroll
  for (int i = 0; i < 4; i++) {
    int32_t support = 0;

    pixels[i] &= args.channels;
    for (int slot = 0; slot < KNN_HEAD; slot++)
      support +=
          knn_supports ((&head[slot].x)[i], pixels[i], args.distance_limit);
    if (support < args.neighbors)
      unsettled |= 1U << 8 * i;
  }
  for (int ring = 0; ring < KNN_RINGS; ring++) {
    due |= __vseteq4 (phases[ring], args.clocks[ring] * 0x01010101U) &
        (args.clocks[ring] == KNN_NONE_DUE ? 0 : UINT32_MAX);
    list.phases[ring][threadIdx.x] = phases[ring];
  }
  list.pixels[threadIdx.x] =
      make_uint4 (pixels[0], pixels[1], pixels[2], pixels[3]);
  inside = 0x01010101U >> 8 * cuv_max (x + 4 - planes.width, 0);
  return { (unsettled | due) & inside, inside & ~unsettled };
}

/* In the pixels' order, so that neighbours share their memory accesses. Keeping
 * the settled ones apart would lose that. */
CUV_INLINE void
list_chores (Chores &list, QuadChores chores)
{
  uint32_t count = __popc (chores.listed);
  uint32_t through = warp_sum_through (count), start = 0;

  if (lane_index () == CUV_WARP - 1)
    start = atomicAdd (&list.count, through);
  start = __shfl_sync (ALL_LANES, start, CUV_WARP - 1) + through - count;

#pragma unroll
  for (int i = 0; i < 4; i++) {
    if (chores.listed >> 8 * i & 1)
      list.entries[start++] =
          (threadIdx.x * 4 + i) | (chores.settled >> 8 * i & 1) * SETTLED;
  }
}

/* A run is KNN_BLOCK_PIXELS, and their mask words. A thread looks at four of
 * them, and then takes its share of the block's chores. */
CUV_INLINE void
classify_run (const KnnArgs &args, uint32_t run)
{
  __shared__ Chores list;
  __shared__ uint32_t foreground[BLOCK_WORDS], shadow[BLOCK_WORDS];
  uint32_t start = run * KNN_BLOCK_PIXELS;
  uint32_t word = start / 32 + threadIdx.x;

  if (threadIdx.x < BLOCK_WORDS)
    foreground[threadIdx.x] = shadow[threadIdx.x] = 0;
  if (threadIdx.x == 0)
    list.count = 0;
  /* The list and the words are empty before anyone adds to them. */
  __syncthreads ();

  list_chores (list, find_chores (args, start + threadIdx.x * 4, list));
  /* The list is complete before it is shared out. */
  __syncthreads ();

  for (uint32_t i = threadIdx.x; i < list.count; i += KNN_BLOCK_THREADS) {
    uint32_t place = list.entries[i] & ~SETTLED, phases[KNN_RINGS];

    for (int ring = 0; ring < KNN_RINGS; ring++)
      phases[ring] = ((const uint8_t *) list.phases[ring])[place];

    KnnVerdict verdict = knn_do_chore (&args, start + place,
        ((const uint32_t *) list.pixels)[place], phases,
        list.entries[i] & SETTLED);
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

/* A block owns a run. */
extern "C" __global__ void
__launch_bounds__ (KNN_BLOCK_THREADS)
    knn_classify_frame (const __grid_constant__ KnnArgs args)
{
  /* Each frame starts where the last one ended, which is still in the cache. */
  classify_run (args, args.upwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x);
}

/* A block owns runs that are a grid apart. */
extern "C" __global__ void
__launch_bounds__ (KNN_BLOCK_THREADS)
    knn_classify_paced (const __grid_constant__ KnnArgs args)
{
  for (uint32_t run = blockIdx.x;
       run * KNN_BLOCK_PIXELS < args.planes.plane_size; run += gridDim.x)
    classify_run (args, run);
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
  knn_note_missed (&args, x, y, KNN_DRAW_RUN);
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
