/* One pixel's mixture of Gaussians, on both back ends. The order of the
 * floating-point operations is OpenCV's, and decides results. */
#pragma once

#include <float.h>
#include <math.h>

#include "frame/pixel.h"
#include "mask/mask.h"

/* The GPU has faster kernels for models of up to the usual number of modes. */
#define CUV_MOG2_USUAL_MODES 5
#define CUV_MOG2_MAX_MODES 8
#define CUV_MOG2_THREADS 128

/* Loops over modes must be unrolled for the weights to stay in registers. */
#ifdef __CUDACC__
#define CUV_MOG2_UNROLL _Pragma ("unroll")
#else
#define CUV_MOG2_UNROLL
#endif

typedef enum
{
  CUV_MOG2_BACKGROUND,
  CUV_MOG2_SHADOW,
  CUV_MOG2_FOREGROUND,
} CuvMog2Verdict;

typedef struct __attribute__ ((aligned (16)))
{
  float variance, mean[3];
} CuvMog2Gaussian;

typedef struct __attribute__ ((aligned (8)))
{
  float variance, mean;
} CuvMog2GrayGaussian;

/* A plane for each mode, heaviest first, so that unused modes cost no traffic.
 * Rows are padded to whole mask words. */
typedef struct
{
  uint8_t *counts;
  float *weights;
  void *gaussians;
  uint32_t pitch, plane; /* in pixels */
  int32_t capacity;
} CuvMog2Planes;

typedef struct
{
  float rate; /* 0 leaves the model untouched */
  float keep; /* 1 - rate */
  float penalty; /* taken from each weight, and the least that a mode needs */
  float threshold, match_threshold, background_ratio;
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

/* One pixel. Callers make the last two constants, for the compiler's sake. */
typedef struct
{
  const CuvMog2Planes *planes;
  uint32_t index;
  int n_channels, max_modes;
} CuvMog2Mixture;

/* Below 2^32 for the largest frame and the most modes. */
CUV_INLINE uint32_t
cuv_mog2_locate (CuvMog2Mixture mixture, int mode)
{
  return mode * mixture.planes->plane + mixture.index;
}

CUV_INLINE float *
cuv_mog2_weight (CuvMog2Mixture mixture, int mode)
{
  return &mixture.planes->weights[cuv_mog2_locate (mixture, mode)];
}

/* On the CPU, the heaviest modes of this many pixels have their variances side
 * by side, and then each channel of their means, which makes vectors. */
#define CUV_MOG2_RUN 32

CUV_INLINE bool
cuv_mog2_is_in_run (int mode)
{
#ifdef __CUDACC__
  return false;
#else
  return mode == 0;
#endif
}

/* The heaviest mode's variance. */
CUV_INLINE float *
cuv_mog2_find_in_run (CuvMog2Mixture mixture)
{
  size_t lane = mixture.index % CUV_MOG2_RUN;

  return (float *) mixture.planes->gaussians +
      (mixture.index - lane) * (mixture.n_channels + 1) + lane;
}

CUV_INLINE CuvMog2Gaussian
cuv_mog2_load (CuvMog2Mixture mixture, int mode)
{
  uint32_t at = cuv_mog2_locate (mixture, mode);

  if (cuv_mog2_is_in_run (mode)) {
    const float *values = cuv_mog2_find_in_run (mixture);
    CuvMog2Gaussian heaviest = { values[0], { 0, 0, 0 } };

    for (ptrdiff_t c = 0; c < mixture.n_channels; c++)
      heaviest.mean[c] = values[(c + 1) * CUV_MOG2_RUN];
    return heaviest;
  }
  if (mixture.n_channels == 3)
    return ((const CuvMog2Gaussian *) mixture.planes->gaussians)[at];

  CuvMog2GrayGaussian gray =
      ((const CuvMog2GrayGaussian *) mixture.planes->gaussians)[at];
  CuvMog2Gaussian gaussian = { gray.variance, { gray.mean, 0, 0 } };

  return gaussian;
}

CUV_INLINE void
cuv_mog2_store (CuvMog2Mixture mixture, int mode, CuvMog2Gaussian gaussian)
{
  uint32_t at = cuv_mog2_locate (mixture, mode);
  CuvMog2GrayGaussian gray = { gaussian.variance, gaussian.mean[0] };

  if (cuv_mog2_is_in_run (mode)) {
    float *values = cuv_mog2_find_in_run (mixture);

    values[0] = gaussian.variance;
    for (ptrdiff_t c = 0; c < mixture.n_channels; c++)
      values[(c + 1) * CUV_MOG2_RUN] = gaussian.mean[c];
  } else if (mixture.n_channels == 3) {
    ((CuvMog2Gaussian *) mixture.planes->gaussians)[at] = gaussian;
  } else {
    ((CuvMog2GrayGaussian *) mixture.planes->gaussians)[at] = gray;
  }
}

CUV_INLINE float
cuv_mog2_dot (const float *a, const float *b, int n_channels)
{
  float sum = a[0] * b[0];

  for (int c = 1; c < n_channels; c++)
    sum += a[c] * b[c];
  return sum;
}

/* The squared distance of @color from @scale times @mean. */
CUV_INLINE float
cuv_mog2_distance (
    const float *mean, float scale, const float *color, int n_channels)
{
  float offset[3];

  for (int c = 0; c < n_channels; c++)
    offset[c] = scale * mean[c] - color[c];
  return cuv_mog2_dot (offset, offset, n_channels);
}

CUV_INLINE float
cuv_mog2_inverse (float total)
{
  return fabsf (total) > FLT_EPSILON ? 1 / total : 0;
}

/* A pixel's modes while it learns. One of them is credited with the colour:
 * the first that matches, or else a new one. */
typedef struct
{
  float weights[CUV_MOG2_MAX_MODES];
  float total;
  int count;
  int n_aged; /* may exceed the count by a mode that has just been dropped */
  int credited; /* -1 until there is one */
  float credited_weight, distance;
  CuvMog2Gaussian gaussian; /* the last one looked at */
  bool background;
} CuvMog2Update;

/* Ages the weights, and looks for a match on the way. As in OpenCV, a mode
 * that has become too light costs the mixture its last mode, whichever it is.
 */
CUV_INLINE void
cuv_mog2_search (CuvMog2Mixture mixture, const CuvMog2Rules *rules,
    const float *color, CuvMog2Update *update)
{
  CUV_MOG2_UNROLL
  for (int mode = 0; mode < mixture.max_modes; mode++) {
    if (mode >= update->count)
      break;

    float weight = rules->keep * update->weights[mode] - rules->penalty;

    if (update->credited < 0) {
      if (mode > 0)
        update->gaussian = cuv_mog2_load (mixture, mode);
      update->distance = cuv_mog2_distance (
          update->gaussian.mean, 1, color, mixture.n_channels);
      update->background |= update->total < rules->background_ratio &&
          update->distance < rules->threshold * update->gaussian.variance;
      if (update->distance <
          rules->match_threshold * update->gaussian.variance) {
        weight += rules->rate;
        update->credited = mode;
        update->credited_weight = weight;
      }
    }
    if (weight < rules->penalty) {
      weight = 0;
      update->count--;
    }
    update->weights[mode] = weight;
    update->total += weight;
    update->n_aged = mode + 1;
  }
}

/* The place to which the credited mode rises. */
CUV_INLINE int
cuv_mog2_find_place (CuvMog2Mixture mixture, const CuvMog2Update *update)
{
  int place = 0;

  CUV_MOG2_UNROLL
  for (int mode = 0; mode < mixture.max_modes - 1; mode++)
    if (mode < update->credited &&
        update->credited_weight < update->weights[mode])
      place = mode + 1;
  return place;
}

CUV_INLINE void
cuv_mog2_scale_weights (
    CuvMog2Mixture mixture, CuvMog2Update *update, float factor)
{
  CUV_MOG2_UNROLL
  for (int mode = 0; mode < mixture.max_modes; mode++)
    update->weights[mode] *= factor;
}

/* Moves the matching mode towards @color, and returns its new place. */
CUV_INLINE int
cuv_mog2_adapt (CuvMog2Mixture mixture, const CuvMog2Rules *rules,
    const float *color, CuvMog2Update *update)
{
  CuvMog2Gaussian *gaussian = &update->gaussian;
  float gain = rules->rate / update->credited_weight;
  float variance =
      gaussian->variance + gain * (update->distance - gaussian->variance);
  int place = cuv_mog2_find_place (mixture, update);

  for (int c = 0; c < mixture.n_channels; c++)
    gaussian->mean[c] -= gain * (gaussian->mean[c] - color[c]);
  variance = variance < rules->min_variance ? rules->min_variance : variance;
  gaussian->variance =
      variance > rules->max_variance ? rules->max_variance : variance;
  cuv_mog2_scale_weights (mixture, update, cuv_mog2_inverse (update->total));
  return place;
}

/* Adds a mode at @color, for the lightest if need be, and returns its place. */
CUV_INLINE int
cuv_mog2_add (CuvMog2Mixture mixture, const CuvMog2Rules *rules,
    const float *color, CuvMog2Update *update)
{
  update->count = cuv_min (update->count + 1, mixture.planes->capacity);
  update->n_aged = update->count;
  update->credited = update->count - 1;
  update->credited_weight = update->count == 1 ? 1 : rules->rate;
  update->gaussian.variance = rules->initial_variance;
  for (int c = 0; c < mixture.n_channels; c++)
    update->gaussian.mean[c] = color[c];

  cuv_mog2_scale_weights (mixture, update, cuv_mog2_inverse (update->total));
  cuv_mog2_scale_weights (mixture, update, rules->keep);
  CUV_MOG2_UNROLL
  for (int mode = 0; mode < mixture.max_modes; mode++)
    update->weights[mode] = mode == update->credited ? update->credited_weight
                                                     : update->weights[mode];
  return cuv_mog2_find_place (mixture, update);
}

/* Writes the modes back, with the credited one at @place. */
CUV_INLINE void
cuv_mog2_commit (CuvMog2Mixture mixture, const CuvMog2Update *update, int place)
{
  CUV_MOG2_UNROLL
  for (int mode = 0; mode < mixture.max_modes; mode++) {
    int to = mode == update->credited
        ? place
        : mode + (mode >= place && mode < update->credited);

    if (mode >= update->n_aged)
      break;
    *cuv_mog2_weight (mixture, to) = update->weights[mode];
  }
  for (int mode = update->credited; mode > place; mode--)
    cuv_mog2_store (mixture, mode, cuv_mog2_load (mixture, mode - 1));
  cuv_mog2_store (mixture, place, update->gaussian);
}

/* Whether @color is a dimmed copy of a background mode (Prati et al., 2003). */
CUV_INLINE bool
cuv_mog2_is_shadow (CuvMog2Mixture mixture, const CuvMog2Rules *rules,
    const float *color, int count)
{
  float total = 0;

  for (int mode = 0; mode < count && total <= rules->background_ratio; mode++) {
    CuvMog2Gaussian gaussian = cuv_mog2_load (mixture, mode);
    float along = cuv_mog2_dot (color, gaussian.mean, mixture.n_channels);
    float full =
        cuv_mog2_dot (gaussian.mean, gaussian.mean, mixture.n_channels);

    if (full == 0)
      return false;
    if (along <= full && along >= rules->shadow_threshold * full) {
      float share = along / full;

      if (cuv_mog2_distance (gaussian.mean, share, color, mixture.n_channels) <
          rules->threshold * gaussian.variance * share * share)
        return true;
    }
    total += *cuv_mog2_weight (mixture, mode);
  }
  return false;
}

/* Reads what every pixel needs. A kernel calls this before it reads the frame,
 * so that it waits for both at once. */
CUV_INLINE CuvMog2Update
cuv_mog2_begin (CuvMog2Mixture mixture)
{
  CuvMog2Update update = {
    .weights = { *cuv_mog2_weight (mixture, 0) },
    .count = mixture.planes->counts[mixture.index],
    .credited = -1,
    .gaussian = cuv_mog2_load (mixture, 0),
  };

  return update;
}

/* Judges @pixel, and learns from it. */
CUV_INLINE CuvMog2Verdict
cuv_mog2_step (CuvMog2Mixture mixture, const CuvMog2Rules *rules,
    CuvMog2Update update, uint32_t pixel)
{
  int old_count = update.count;
  float color[3];

  CUV_MOG2_UNROLL
  for (int mode = 1; mode < mixture.max_modes; mode++)
    if (mode < old_count)
      update.weights[mode] = *cuv_mog2_weight (mixture, mode);
  for (int c = 0; c < mixture.n_channels; c++)
    color[c] = (float) cuv_pixel_channel (pixel, c);

  cuv_mog2_search (mixture, rules, color, &update);
  if (rules->rate > 0) {
    int place = update.credited < 0
        ? cuv_mog2_add (mixture, rules, color, &update)
        : cuv_mog2_adapt (mixture, rules, color, &update);

    cuv_mog2_commit (mixture, &update, place);
    if (update.count != old_count)
      mixture.planes->counts[mixture.index] = (uint8_t) update.count;
  }

  if (update.background)
    return CUV_MOG2_BACKGROUND;
  return rules->detect_shadows &&
          cuv_mog2_is_shadow (mixture, rules, color, update.count)
      ? CUV_MOG2_SHADOW
      : CUV_MOG2_FOREGROUND;
}

/* Writes the weighted mean of the background modes. */
CUV_INLINE void
cuv_mog2_render (const CuvMog2RenderArguments *arguments, int32_t x, int32_t y)
{
  CuvMog2Mixture mixture = { &arguments->planes,
    y * arguments->planes.pitch + x, arguments->n_channels,
    CUV_MOG2_MAX_MODES };
  int count = mixture.planes->counts[mixture.index];
  float sum[3] = { 0, 0, 0 }, total = 0;
  uint32_t pixel = 0;

  for (int mode = 0; mode < count && total <= arguments->background_ratio;
       mode++) {
    CuvMog2Gaussian gaussian = cuv_mog2_load (mixture, mode);
    float weight = *cuv_mog2_weight (mixture, mode);

    for (int c = 0; c < 3; c++)
      sum[c] += weight * gaussian.mean[c];
    total += weight;
  }
  for (int c = 0; c < 3; c++)
    pixel |= (uint32_t) rintf (
                 fminf (fmaxf (sum[c] * cuv_mog2_inverse (total), 0), 255))
        << 8 * c;
  arguments->pixels[(size_t) y * arguments->width + x] =
      mixture.n_channels == 1 ? cuv_pixel_from_gray (pixel) : pixel;
}
