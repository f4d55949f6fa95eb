/* What KNN does with one pixel, on both back ends. */
#pragma once

#include "frame/pixel.h"
#include "mask/mask.h"

#define KNN_RINGS 3
/* A sample is a packed pixel and this flag: it counts as background. */
#define KNN_FLAG (1U << 24)
#define KNN_COLOR (KNN_FLAG - 1)
/* Samples that are read for every pixel. They settle nine in ten. */
#define KNN_HEAD 2

/* Samples that are read at once, to hide the GPU's latency. */
#ifdef __CUDACC__
#define KNN_BATCH 11
#define KNN_ESTIMATE_QUOTIENT __fdividef
#else
#define KNN_BATCH 1
#define KNN_ESTIMATE_QUOTIENT(a, b) ((a) / (b))
#endif
/* Near the limit, both terms of the shadow test are below 2^18 and a few
 * roundings of 2^-23 off, in the estimate as in the exact test. */
#define KNN_ESTIMATE_ERROR 0.5f

#define KNN_BLOCK_THREADS 256
#define KNN_BLOCK_PIXELS (4 * KNN_BLOCK_THREADS)

/* Each array is a set of planes, whose rows are padded to whole mask words. */
typedef struct
{
  uint32_t *samples; /* a plane for each slot, in scan order */
  uint8_t *phases, *positions; /* a plane for each ring */
  size_t plane_size;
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

CUV_INLINE uint32_t
knn_distance (uint32_t sample, uint32_t pixel)
{
#ifdef __CUDACC__
  uint32_t differences = __vabsdiffu4 (sample & KNN_COLOR, pixel);

  return knn_dot (differences, differences);
#else
  uint32_t sum = 0;

  for (int c = 0; c < 3; c++) {
    int32_t d = cuv_pixel_channel (sample, c) - cuv_pixel_channel (pixel, c);

    sum += d * d;
  }
  return sum;
#endif
}

/* 1 if @sample speaks for @pixel being background, else 0. */
CUV_INLINE int32_t
knn_supports (uint32_t sample, uint32_t pixel, uint32_t distance_limit)
{
  return (int32_t) (sample >> 24) &
      (knn_distance (sample, pixel) < distance_limit);
}

/* Reads from slot @first on. Slots past the end read as unflagged. */
CUV_INLINE void
knn_read_batch (const KnnPlanes *planes, uint32_t index, int32_t first,
    uint32_t batch[KNN_BATCH])
{
  const uint32_t *sample = planes->samples + first * planes->plane_size + index;
  int32_t n_left = KNN_RINGS * planes->ring_size - first;

  for (int32_t i = 0; i < KNN_BATCH; i++, sample += planes->plane_size)
    batch[i] = i < n_left ? *sample : 0;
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

/* A bit for each sample of @batch whose shadow @pixel is. An estimate without
 * branches decides all but the near misses, which get the exact test. */
CUV_INLINE uint32_t
knn_find_shadow_votes (const KnnArgs *args, size_t index, int32_t first,
    const uint32_t batch[KNN_BATCH], uint32_t pixel)
{
  float brightness = (float) knn_dot (pixel, pixel);
  uint32_t votes = 0, near_misses = 0;

  for (int32_t i = 0; i < KNN_BATCH; i++) {
    float overlap = (float) knn_dot (batch[i], pixel);
    float norm = (float) knn_dot (batch[i], batch[i] & KNN_COLOR);
    float gain = KNN_ESTIMATE_QUOTIENT (overlap, norm);
    float slack = gain * (args->threshold * gain + overlap) - brightness;
    bool in_range = (batch[i] > KNN_FLAG) & (overlap <= norm) &
        (overlap >= args->shadow_threshold * norm);

    votes |= (uint32_t) (in_range & (slack > KNN_ESTIMATE_ERROR)) << i;
    near_misses |= (uint32_t) (in_range & (slack >= -KNN_ESTIMATE_ERROR)) << i;
  }
  near_misses &= ~votes;
  for (int32_t i = 0; near_misses >> i; i++) {
    if (near_misses >> i & 1) {
      uint32_t sample =
          args->planes.samples[(first + i) * args->planes.plane_size + index];

      votes |= (uint32_t) knn_is_darker_copy (
                   sample & KNN_COLOR, pixel, args->threshold)
          << i;
    }
  }
  return votes;
}

CUV_INLINE bool
knn_is_shadow (const KnnArgs *args, size_t index, uint32_t pixel)
{
  int32_t n_votes = 0;
  bool met_black = false;

  for (int32_t first = 0; first < KNN_RINGS * args->planes.ring_size &&
       n_votes < args->neighbors && !met_black;
       first += KNN_BATCH) {
    uint32_t batch[KNN_BATCH], votes;

    knn_read_batch (&args->planes, index, first, batch);
    votes = knn_find_shadow_votes (args, index, first, batch, pixel);
    /* OpenCV gives up at a black sample. */
    for (int32_t i = 0; i < KNN_BATCH; i++) {
      met_black |= batch[i] == KNN_FLAG;
      n_votes += (int32_t) (votes >> i) & !met_black;
    }
  }
  return n_votes >= args->neighbors;
}

CUV_INLINE KnnVerdict
knn_classify (const KnnArgs *args, size_t index, uint32_t pixel, bool *flag)
{
  int32_t n_slots = KNN_RINGS * args->planes.ring_size;
  int32_t near = 0, support = 0;

  for (int32_t first = 0; first < n_slots && support < args->neighbors;
       first += KNN_BATCH) {
    uint32_t batch[KNN_BATCH];

    knn_read_batch (&args->planes, index, first, batch);
    for (int32_t i = 0; i < KNN_BATCH; i++) {
      near += first + i < n_slots &&
          knn_distance (batch[i], pixel) < args->distance_limit;
      support += knn_supports (batch[i], pixel, args->distance_limit);
    }
  }
  *flag = near >= args->neighbors;
  if (support >= args->neighbors)
    return KNN_BACKGROUND;
  return args->detect_shadows && knn_is_shadow (args, index, pixel)
      ? KNN_SHADOW
      : KNN_FOREGROUND;
}

/* Each due ring takes the oldest sample of the next faster one, or @newest. */
CUV_INLINE void
knn_update (const KnnPlanes *planes, size_t index, uint32_t due_rings,
    const uint8_t positions[KNN_RINGS], uint32_t newest)
{
  uint32_t *oldest[KNN_RINGS];
  uint32_t incoming[KNN_RINGS] = { newest };

  for (int ring = 0; ring < KNN_RINGS; ring++) {
    oldest[ring] = planes->samples + index +
        (size_t) (ring * planes->ring_size + positions[ring]) *
            planes->plane_size;
    if (ring > 0 && due_rings >> ring & 1)
      incoming[ring] = *oldest[ring - 1];
  }
  for (int ring = 0; ring < KNN_RINGS; ring++) {
    if (due_rings >> ring & 1) {
      *oldest[ring] = incoming[ring];
      planes->positions[ring * planes->plane_size + index] =
          positions[ring] + 1 < planes->ring_size ? positions[ring] + 1 : 0;
    }
  }
}

/* A chore has a bit for each due ring, and this one if the head of the samples
 * did not show the pixel to be background. Most pixels have none. */
#define KNN_UNSETTLED (1U << KNN_RINGS)

CUV_INLINE KnnVerdict
knn_do_chore (const KnnArgs *args, size_t index, uint32_t pixel, uint32_t chore)
{
  const KnnPlanes *planes = &args->planes;
  uint32_t due_rings = chore & ~KNN_UNSETTLED;
  uint8_t positions[KNN_RINGS] = { 0 };
  KnnVerdict verdict = KNN_BACKGROUND;
  bool flag = true;

  for (int ring = 0; ring < KNN_RINGS; ring++) {
    if (due_rings >> ring & 3)
      positions[ring] = planes->positions[ring * planes->plane_size + index];
  }
  if (chore & KNN_UNSETTLED)
    verdict = knn_classify (args, index, pixel, &flag);
  if (due_rings)
    knn_update (planes, index, due_rings, positions, pixel | flag * KNN_FLAG);
  return verdict;
}

CUV_INLINE void
knn_render_pixel (const KnnRenderArgs *args, int32_t x, int32_t y)
{
  const KnnPlanes *planes = &args->planes;
  const uint32_t *samples = planes->samples + (size_t) y * planes->stride + x;
  uint32_t sample = 0, color;

  for (int32_t slot = 0;
       slot < KNN_RINGS * planes->ring_size && sample < KNN_FLAG; slot++)
    sample = samples[slot * planes->plane_size];
  color = sample < KNN_FLAG ? 0 : sample & KNN_COLOR;
  args->pixels[(size_t) y * planes->width + x] =
      args->is_gray ? cuv_pixel_from_gray (color) : color;
}
