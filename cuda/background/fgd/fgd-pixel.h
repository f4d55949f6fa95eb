/* Change detection and the background image, on both back ends. */
#pragma once

#include <math.h>

#include "frame/pixel.h"

#define CUV_FGD_BINS 256
#define CUV_FGD_MIN_THRESHOLD 10

/* What a frame is compared with. Each has a histogram for each channel. */
enum
{
  CUV_FGD_PREVIOUS,
  CUV_FGD_BACKGROUND,
  CUV_FGD_N_REFERENCES,
};
#define CUV_FGD_N_HISTOGRAMS (3 * CUV_FGD_N_REFERENCES)

/* The absolute difference of each channel, as a packed pixel. */
CUV_INLINE uint32_t
cuv_fgd_difference (uint32_t a, uint32_t b)
{
#ifdef __CUDACC__
  return __vabsdiffu4 (a, b);
#else
  uint32_t difference = 0;

  for (int c = 0; c < 3; c++)
    difference |= (uint32_t) __builtin_abs (
                      cuv_pixel_channel (a, c) - cuv_pixel_channel (b, c))
        << 8 * c;
  return difference;
#endif
}

CUV_INLINE uint32_t
cuv_fgd_sum_channels (uint32_t pixel)
{
#ifdef __CUDACC__
  return __dp4a (pixel, 0x010101U, 0U);
#else
  return (pixel & 0xff) + (pixel >> 8 & 0xff) + (pixel >> 16);
#endif
}

/* Whether any channel of @difference is above that of @limits: then, and only
 * then, does the subtraction borrow from one byte for another. */
CUV_INLINE bool
cuv_fgd_exceeds (uint32_t difference, uint32_t limits)
{
  return ((limits - difference) ^ limits ^ difference) & 0x01010100;
}

/* Of the bins from some value upwards. */
typedef struct
{
  uint64_t count, sum, squares;
} CuvFgdMoments;

CUV_INLINE void
cuv_fgd_moments_add (CuvFgdMoments *moments, uint32_t bin, uint64_t count)
{
  moments->count += count;
  moments->sum += count * bin;
  moments->squares += count * bin * bin;
}

/* Adds the bins end-1 down to @first, and returns the highest threshold that
 * any of them calls for: the standard deviation from that bin upwards. */
CUV_INLINE int32_t
cuv_fgd_find_threshold (
    CuvFgdMoments moments, const uint32_t *histogram, int first, int end)
{
  double highest = CUV_FGD_MIN_THRESHOLD * CUV_FGD_MIN_THRESHOLD;

  for (int bin = end - 1; bin >= first; bin--) {
    cuv_fgd_moments_add (&moments, bin, histogram[bin]);

    double count = moments.count ? (double) moments.count : 1;
    double mean = (double) moments.sum / count;
    double variance = (double) moments.squares / count - mean * mean;

    if (variance > highest)
      highest = variance;
  }
  return (int32_t) sqrt (highest);
}

/* When the raw mask covers most of the frame, all tables count as trained. */
CUV_INLINE bool
cuv_fgd_forces_training (uint32_t n_foreground, int32_t width, int32_t height)
{
  return 2 * n_foreground > (uint32_t) (width * height);
}

/* The background image of a quiet pixel drifts towards the frame. */
CUV_INLINE uint32_t
cuv_fgd_blend (uint32_t background, uint32_t pixel, float rate)
{
  uint32_t blended = 0;

  for (int c = 0; c < 3; c++) {
    float kept = (float) cuv_pixel_channel (background, c) * (1 - rate);
    /* From 2^23 on floats are whole, so this sum rounds, with ties to even. */
    union
    {
      float value;
      uint32_t bits;
    } sum = { fmaf ((float) cuv_pixel_channel (pixel, c), rate, kept) +
      0x1p23F };

    blended |= (sum.bits & 0xff) << 8 * c;
  }
  return blended;
}
