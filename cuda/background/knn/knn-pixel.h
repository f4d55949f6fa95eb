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

/* Pixels are numbered along rows that are padded to whole mask words. The
 * samples of this many pixels lie together, slot by slot in scan order, so that
 * a pixel's samples are a constant apart. */
#define KNN_TILE 1024

/* A GPU thread starts with four pixels. */
#define KNN_BLOCK_THREADS 512
#define KNN_BLOCK_PIXELS (KNN_BLOCK_THREADS * 4)

/* A clock that is past every phase. */
#define KNN_NONE_DUE 256

/* Slots that a batch may read beyond the last tile. */
#define KNN_SPARE_SLOTS 32

typedef struct
{
  uint32_t *samples;
  /* A plane for each ring. A lag counts the cycles that ended before a pixel
   * was due, modulo the ring's size. */
  uint8_t *phases, *lags;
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
  uint32_t clocks[KNN_RINGS]; /* up to KNN_NONE_DUE */
  /* What a pixel without a lag replaces in this cycle. */
  int32_t positions[KNN_RINGS];
  int32_t has_lags, upwards;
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

/* The sample that a ring of the pixel at @index replaces next. Each ring moves
 * on once in a cycle, so no pixel needs to remember its position. */
CUV_INLINE uint32_t *
knn_find_oldest (const KnnArgs *args, uint32_t index, int ring, uint32_t phase)
{
  const KnnPlanes *planes = &args->planes;
  int32_t position = args->positions[ring] + (phase < args->clocks[ring]);
  uint32_t offset;

  if (args->has_lags) {
    position -= planes->lags[ring * planes->plane_size + index];
    position += position < 0 ? planes->ring_size : 0;
  }
  position = position < planes->ring_size ? position : 0;
  offset = (ring * planes->ring_size + position) * KNN_TILE;
  return knn_find_samples (planes, index) + offset;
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
