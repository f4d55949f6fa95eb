/* What KNN does with one pixel, on both back ends. */
#pragma once

#include "frame/pixel.h"
#include "mask/mask.h"

#define KNN_RINGS 3
/* A sample is a packed pixel and this flag: it counts as background. */
#define KNN_FLAG (1U << 31)
#define KNN_COLOR 0xffffffU
/* Samples that are read for every pixel. They settle nine in ten. */
#define KNN_HEAD 2

/* Samples that are read at once, to hide the GPU's latency. */
#ifdef __CUDACC__
#define KNN_BATCH 7
#define KNN_COUNT_BITS __popc
#define KNN_ESTIMATE_QUOTIENT __fdividef
#else
#define KNN_BATCH 1
#define KNN_COUNT_BITS(bit) ((int32_t) (bit))
#define KNN_ESTIMATE_QUOTIENT(a, b) ((a) / (b))
#endif
/* Near the limit, both terms of the shadow test are below 2^18 and a few
 * roundings of 2^-23 off, in the estimate as in the exact test. */
#define KNN_ESTIMATE_ERROR 0.5f

/* Pixels are numbered along rows that are padded to whole mask words. The
 * samples of this many pixels lie together, slot by slot in scan order, so that
 * a pixel's samples are a constant apart. */
#define KNN_TILE 1024
#define KNN_BLOCK_THREADS (KNN_TILE / 4)

/* Slots that a batch may read beyond the last tile. */
#define KNN_SPARE_SLOTS 32

typedef struct
{
  uint32_t *samples;
  uint8_t *phases, *positions; /* a plane for each ring */
  uint32_t plane_size;
  int32_t width, height, stride;
  int32_t ring_size;
} KnnPlanes;

typedef struct
{
  CuvFrame frame;
  CuvRawMask mask;
  KnnPlanes planes;
  uint32_t channels; /* the bytes of a packed pixel that count */
  int32_t clocks[KNN_RINGS]; /* negative if no pixel is due */
  int32_t neighbors;
  uint32_t distance_limit; /* the threshold, rounded up */
  int32_t detect_shadows;
  float threshold, shadow_threshold;
} KnnArgs;

typedef struct
{
  KnnPlanes planes;
  int32_t is_gray;
  uint32_t *pixels;
} KnnRenderArgs;

typedef enum
{
  KNN_BACKGROUND,
  KNN_SHADOW,
  KNN_FOREGROUND,
} KnnVerdict;

CUV_INLINE uint32_t
knn_dot (uint32_t a, uint32_t b)
{
#ifdef __CUDACC__
  return __dp4a (a, b, 0U);
#else
  uint32_t sum = 0;

  for (int c = 0; c < 3; c++)
    sum += cuv_pixel_channel (a, c) * cuv_pixel_channel (b, c);
  return sum;
#endif
}

/* The top bit is set if @sample is near @pixel. */
CUV_INLINE uint32_t
knn_compare (uint32_t sample, uint32_t pixel, uint32_t distance_limit)
{
#ifdef __CUDACC__
  /* With or without its flag, the top byte differs from 64 by 64. */
  uint32_t differences = __vabsdiffu4 (sample, pixel | 64 << 24);

  return __dp4a (differences, differences, -distance_limit - 64 * 64);
#else
  uint32_t sum = 0;

  for (int c = 0; c < 3; c++) {
    int32_t d = cuv_pixel_channel (sample, c) - cuv_pixel_channel (pixel, c);

    sum += d * d;
  }
  return sum - distance_limit;
#endif
}

/* 1 if @sample speaks for @pixel being background, else 0. */
CUV_INLINE int32_t
knn_supports (uint32_t sample, uint32_t pixel, uint32_t distance_limit)
{
  return (
      int32_t) ((sample & knn_compare (sample, pixel, distance_limit)) >> 31);
}

/* The pixel's first sample. */
CUV_INLINE uint32_t *
knn_find_samples (const KnnPlanes *planes, uint32_t index)
{
  uint32_t tile_size = KNN_RINGS * planes->ring_size * KNN_TILE;

  return planes->samples + (size_t) (index / KNN_TILE) * tile_size +
      index % KNN_TILE;
}

CUV_INLINE uint32_t *
knn_find_slot (
    const KnnPlanes *planes, uint32_t *samples, int ring, uint32_t position)
{
  uint32_t offset = (ring * planes->ring_size + position) * KNN_TILE;

  return samples + offset;
}

/* A bit for each sample of a batch that exists. */
CUV_INLINE uint32_t
knn_batch_bits (int32_t n_slots_left)
{
  return (1U << cuv_min (n_slots_left, KNN_BATCH)) - 1;
}

/* Moves the top bit of @word in at the bottom of @bits. */
CUV_INLINE uint32_t
knn_shift_in (uint32_t bits, uint32_t word)
{
  return bits << 1 | word >> 31;
}

/* OpenCV's test, with its rounding, for a colour whose gain is in range. */
CUV_INLINE bool
knn_is_darker_copy (uint32_t color, uint32_t pixel, float threshold)
{
  float gain = (float) knn_dot (color, pixel) / (float) knn_dot (color, color);
  float distance = 0;

  for (int c = 0; c < 3; c++) {
    float d = gain * (float) cuv_pixel_channel (color, c) -
        (float) cuv_pixel_channel (pixel, c);

    distance += d * d;
  }
  return distance < threshold * gain * gain;
}

/* The samples of a batch whose shadow @pixel may be, a bit each. An estimate
 * without branches decides all but the near misses. */
typedef struct
{
  uint32_t certain, possible, black;
} KnnShadowVotes;

CUV_INLINE KnnShadowVotes
knn_estimate_shadow (const KnnArgs *args, const uint32_t *batch, uint32_t pixel)
{
  float brightness = (float) knn_dot (pixel, pixel);
  KnnShadowVotes votes = { 0, 0, 0 };

  for (int32_t i = 0; i < KNN_BATCH; i++) {
    uint32_t sample = batch[(ptrdiff_t) i * KNN_TILE];
    float overlap = (float) knn_dot (sample, pixel);
    float norm = (float) knn_dot (sample, sample & KNN_COLOR);
    float gain = KNN_ESTIMATE_QUOTIENT (overlap, norm);
    float slack = gain * (args->threshold * gain + overlap) - brightness;
    bool in_range = (sample > KNN_FLAG) & (overlap <= norm) &
        (overlap >= args->shadow_threshold * norm);

    votes.certain |= in_range & (slack > KNN_ESTIMATE_ERROR) ? 1U << i : 0;
    votes.possible |= in_range & (slack >= -KNN_ESTIMATE_ERROR) ? 1U << i : 0;
    votes.black |= sample == KNN_FLAG ? 1U << i : 0;
  }
  return votes;
}

CUV_INLINE bool
knn_is_shadow (const KnnArgs *args, const uint32_t *batch, uint32_t pixel)
{
  int32_t n_votes = 0;

  for (int32_t n_left = KNN_RINGS * args->planes.ring_size;
       n_left > 0 && n_votes < args->neighbors; n_left -= KNN_BATCH) {
    KnnShadowVotes votes = knn_estimate_shadow (args, batch, pixel);
    /* OpenCV gives up at a black sample. */
    uint32_t counted =
        knn_batch_bits (n_left) & (votes.black - 1) & ~votes.black;
    uint32_t near_misses = votes.possible & ~votes.certain & counted;

    n_votes += KNN_COUNT_BITS (votes.certain & counted);
    for (ptrdiff_t i = 0; near_misses >> i; i++)
      n_votes += (near_misses >> i & 1) &&
          knn_is_darker_copy (
              batch[i * KNN_TILE] & KNN_COLOR, pixel, args->threshold);
    if (votes.black)
      break;
    batch += (ptrdiff_t) KNN_BATCH * KNN_TILE;
  }
  return n_votes >= args->neighbors;
}

CUV_INLINE KnnVerdict
knn_classify (
    const KnnArgs *args, const uint32_t *samples, uint32_t pixel, bool *flag)
{
  const uint32_t *batch = samples;
  int32_t n_near = 0, support = 0;

  for (int32_t n_left = KNN_RINGS * args->planes.ring_size;
       n_left > 0 && support < args->neighbors; n_left -= KNN_BATCH) {
    uint32_t near = 0, flagged = 0;

    for (ptrdiff_t i = KNN_BATCH - 1; i >= 0; i--) {
      uint32_t sample = batch[i * KNN_TILE];

      near = knn_shift_in (
          near, knn_compare (sample, pixel, args->distance_limit));
      flagged = knn_shift_in (flagged, sample);
    }
    near &= knn_batch_bits (n_left);
    n_near += KNN_COUNT_BITS (near);
    support += KNN_COUNT_BITS (near & flagged);
    batch += (ptrdiff_t) KNN_BATCH * KNN_TILE;
  }
  *flag = n_near >= args->neighbors;
  if (support >= args->neighbors)
    return KNN_BACKGROUND;
  return args->detect_shadows && knn_is_shadow (args, samples, pixel)
      ? KNN_SHADOW
      : KNN_FOREGROUND;
}

/* A chore has a bit for each due ring, and this one if the head of the samples
 * did not show the pixel to be background. Most pixels have none. */
#define KNN_UNSETTLED (1U << KNN_RINGS)

CUV_INLINE KnnVerdict
knn_do_chore (
    const KnnArgs *args, uint32_t index, uint32_t pixel, uint32_t chore)
{
  const KnnPlanes *planes = &args->planes;
  uint32_t *samples = knn_find_samples (planes, index);
  uint32_t due_rings = chore & ~KNN_UNSETTLED;
  uint32_t positions[KNN_RINGS] = { 0 };
  KnnVerdict verdict = KNN_BACKGROUND;
  bool flag = true;

  for (int ring = 0; ring < KNN_RINGS; ring++) {
    if (due_rings >> ring & 3)
      positions[ring] = planes->positions[ring * planes->plane_size + index];
  }
  if (chore & KNN_UNSETTLED)
    verdict = knn_classify (args, samples, pixel, &flag);

  /* Slowest first, as each ring takes the oldest sample of the next faster. */
  for (int ring = KNN_RINGS - 1; ring >= 0; ring--) {
    uint32_t next = positions[ring] + 1;

    if (!(due_rings >> ring & 1))
      continue;
    *knn_find_slot (planes, samples, ring, positions[ring]) = ring > 0
        ? *knn_find_slot (planes, samples, ring - 1, positions[ring - 1])
        : pixel | (flag ? KNN_FLAG : 0);
    planes->positions[ring * planes->plane_size + index] =
        next < (uint32_t) planes->ring_size ? next : 0;
  }
  return verdict;
}

CUV_INLINE void
knn_render_pixel (const KnnRenderArgs *args, int32_t x, int32_t y)
{
  const KnnPlanes *planes = &args->planes;
  const uint32_t *samples = knn_find_samples (planes, y * planes->stride + x);
  uint32_t sample = 0, color;

  for (int32_t slot = 0;
       slot < KNN_RINGS * planes->ring_size && sample < KNN_FLAG; slot++)
    sample = samples[(ptrdiff_t) slot * KNN_TILE];
  color = sample < KNN_FLAG ? 0 : sample & KNN_COLOR;
  args->pixels[(size_t) y * planes->width + x] =
      args->is_gray ? cuv_pixel_from_gray (color) : color;
}
