/* Where a pixel's mixture of Gaussians lies, on both back ends. */
#pragma once

#include <float.h>
#include <math.h>

#include "frame/pixel.h"
#include "mask/mask.h"

/* The GPU has faster kernels for models of up to the usual number of modes. */
#define CUV_MOG2_USUAL_MODES 5
#define CUV_MOG2_MAX_MODES 8
#define CUV_MOG2_THREADS 128

/* A Gaussian is a variance, and then a mean for each channel. In a run of this
 * many pixels each of those numbers lies beside its neighbours', as a vector.
 */
#ifdef __CUDACC__
#define CUV_MOG2_RUN 32
#else
#define CUV_MOG2_RUN 16
#endif

/* A plane for each mode, heaviest first, so that unused modes cost no traffic.
 * Rows are padded to whole mask words. */
typedef struct
{
  uint8_t *counts;
  float *weights, *gaussians;
  uint32_t pitch, plane; /* in pixels */
  int32_t capacity;
} CuvMog2Planes;

typedef struct
{
  float rate; /* 0 leaves the model untouched */
  float keep; /* 1 - rate */
  float penalty; /* taken from each weight, and the least that a mode needs */
  float threshold, match_threshold, background_ratio;
  /* Within this of the heaviest mode, a pixel is background and a match. */
  float plain_threshold;
  float initial_variance, min_variance, max_variance;
  float shadow_threshold;
  bool detect_shadows;
} CuvMog2Rules;

typedef struct
{
  CuvFrame frame;
  CuvRawMask mask;
  CuvMog2Planes planes;
  CuvMog2Rules rules;
  bool upwards;
} CuvMog2Arguments;

typedef struct
{
  CuvMog2Planes planes;
  uint32_t *pixels;
  int32_t width, height, n_channels;
  float background_ratio;
} CuvMog2RenderArguments;

/* One pixel's place in the planes. */
typedef struct
{
  const CuvMog2Planes *planes;
  uint32_t index;
  int n_channels;
} CuvMog2Mixture;

/* Below 2^32 for the largest frame and the most modes. */
CUV_INLINE uint32_t
cuv_mog2_locate (CuvMog2Mixture mixture, int mode)
{
  return mode * mixture.planes->plane + mixture.index;
}

CUV_INLINE float *
cuv_mog2_find_weight (CuvMog2Mixture mixture, int mode)
{
  return &mixture.planes->weights[cuv_mog2_locate (mixture, mode)];
}

/* From one number of a Gaussian to the next. The GPU reads the lighter modes
 * for single pixels, so there they are not in runs. */
CUV_INLINE uint32_t
cuv_mog2_spacing (int mode)
{
#ifdef __CUDACC__
  return mode == 0 ? CUV_MOG2_RUN : 1;
#else
  return CUV_MOG2_RUN;
#endif
}

CUV_INLINE float *
cuv_mog2_find_gaussian (CuvMog2Mixture mixture, int mode)
{
  uint32_t lane = mixture.index % cuv_mog2_spacing (mode);
  uint32_t start = cuv_mog2_locate (mixture, mode) - lane;

  return mixture.planes->gaussians + (start * (mixture.n_channels + 1) + lane);
}

CUV_INLINE float
cuv_mog2_inverse (float total)
{
  return fabsf (total) > FLT_EPSILON ? 1 / total : 0;
}

/* Writes the weighted mean of the background modes. */
CUV_INLINE void
cuv_mog2_render (const CuvMog2RenderArguments *arguments, int32_t x, int32_t y)
{
  CuvMog2Mixture mixture = { &arguments->planes,
    y * arguments->planes.pitch + x, arguments->n_channels };
  int count = mixture.planes->counts[mixture.index];
  float sum[3] = { 0, 0, 0 }, total = 0;
  uint32_t pixel = 0;

  for (int mode = 0; mode < count && total <= arguments->background_ratio;
       mode++) {
    const float *gaussian = cuv_mog2_find_gaussian (mixture, mode);
    float weight = *cuv_mog2_find_weight (mixture, mode);

    for (ptrdiff_t c = 0; c < 3 && c < mixture.n_channels; c++)
      sum[c] += weight * gaussian[(c + 1) * cuv_mog2_spacing (mode)];
    total += weight;
  }
  for (int c = 0; c < 3; c++)
    pixel |= (uint32_t) rintf (
                 fminf (fmaxf (sum[c] * cuv_mog2_inverse (total), 0), 255))
        << 8 * c;
  arguments->pixels[(size_t) y * arguments->width + x] =
      mixture.n_channels == 1 ? cuv_pixel_from_gray (pixel) : pixel;
}
