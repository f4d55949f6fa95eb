/* The mixtures of a few pixels, which are worked on side by side and without
 * branches: in the CPU's vectors, or in a GPU thread's registers. */
#pragma once

#include "background/mog2/mog2-pixel.h"

#ifdef __CUDACC__
#define CUV_MOG2_LANES 4
/* Loops must be unrolled for their arrays to stay in registers. */
#define CUV_MOG2_LANE_LOOP _Pragma ("unroll")
#define CUV_MOG2_MODE_LOOP _Pragma ("unroll")
#else
#include "device/vector.h"
#define CUV_MOG2_LANES CUV_MOG2_RUN
#define CUV_MOG2_LANE_LOOP CUV_LANE_LOOP
#define CUV_MOG2_MODE_LOOP
#endif

/* Each array has a lane for each pixel. */
typedef struct
{
  int32_t *counts;
  float *weights, *gaussians;
  const uint32_t *pixels;
  ptrdiff_t mode_step; /* from one mode's weights to the next's */
  int n_modes; /* that are at hand */
  /* Callers make these constants, for the compiler's sake. */
  int max_modes, n_lanes, n_channels;
} CuvMog2Group;

typedef struct
{
  float variance, mean[3];
} CuvMog2Gaussian;

/* A condition has all bits or none. */
CUV_INLINE float
cuv_mog2_pick (int32_t condition, float if_set, float if_clear)
{
#ifdef __CUDACC__
  return condition ? if_set : if_clear;
#else
  return cuv_select (condition, if_set, if_clear);
#endif
}

/* The bit of @lane, if @condition holds. */
CUV_INLINE uint32_t
cuv_mog2_vote (int32_t condition, ptrdiff_t lane)
{
#ifdef __CUDACC__
  return condition ? 1U << lane : 0;
#else
  return condition & cuv_lane_bit (lane);
#endif
}

CUV_INLINE float *
cuv_mog2_weights (CuvMog2Group group, ptrdiff_t mode)
{
  return group.weights + mode * group.mode_step;
}

/* The variances for @number 0, and then each channel of the means. */
CUV_INLINE float *
cuv_mog2_numbers (CuvMog2Group group, ptrdiff_t mode, ptrdiff_t number)
{
  return group.gaussians + mode * group.mode_step * (group.n_channels + 1) +
      number * group.n_lanes;
}

CUV_INLINE CuvMog2Gaussian
cuv_mog2_get (CuvMog2Group group, int mode, ptrdiff_t lane)
{
  CuvMog2Gaussian gaussian = { cuv_mog2_numbers (group, mode, 0)[lane],
    { 0, 0, 0 } };

  for (int c = 0; c < group.n_channels; c++)
    gaussian.mean[c] = cuv_mog2_numbers (group, mode, c + 1)[lane];
  return gaussian;
}

CUV_INLINE void
cuv_mog2_set (
    CuvMog2Group group, int mode, ptrdiff_t lane, CuvMog2Gaussian gaussian)
{
  cuv_mog2_numbers (group, mode, 0)[lane] = gaussian.variance;
  for (int c = 0; c < group.n_channels; c++)
    cuv_mog2_numbers (group, mode, c + 1)[lane] = gaussian.mean[c];
}

CUV_INLINE void
cuv_mog2_set_if (int32_t condition, CuvMog2Group group, int mode,
    ptrdiff_t lane, CuvMog2Gaussian gaussian)
{
  float *variance = cuv_mog2_numbers (group, mode, 0) + lane;

  *variance = cuv_mog2_pick (condition, gaussian.variance, *variance);
  for (int c = 0; c < group.n_channels; c++) {
    float *mean = cuv_mog2_numbers (group, mode, c + 1) + lane;

    *mean = cuv_mog2_pick (condition, gaussian.mean[c], *mean);
  }
}

CUV_INLINE float
cuv_mog2_channel (CuvMog2Group group, int channel, ptrdiff_t lane)
{
  return (float) cuv_pixel_channel (group.pixels[lane], channel);
}

/* The squared distance of a lane's colour from @scale times @mean. */
CUV_INLINE float
cuv_mog2_distance (
    CuvMog2Group group, ptrdiff_t lane, const float *mean, float scale)
{
  float sum = 0;

  for (int c = 0; c < group.n_channels; c++) {
    float offset = scale * mean[c] - cuv_mog2_channel (group, c, lane);

    sum = c > 0 ? sum + offset * offset : offset * offset;
  }
  return sum;
}

/* Moves a matching mode, which has @weight, towards its lane's colour. */
CUV_INLINE CuvMog2Gaussian
cuv_mog2_adapt (CuvMog2Group group, const CuvMog2Rules *rules, ptrdiff_t lane,
    CuvMog2Gaussian gaussian, float weight)
{
  float gain = rules->rate / weight;
  float distance = cuv_mog2_distance (group, lane, gaussian.mean, 1);
  float variance = gaussian.variance + gain * (distance - gaussian.variance);

  for (int c = 0; c < group.n_channels; c++)
    gaussian.mean[c] -=
        gain * (gaussian.mean[c] - cuv_mog2_channel (group, c, lane));
  variance = variance < rules->min_variance ? rules->min_variance : variance;
  gaussian.variance =
      variance > rules->max_variance ? rules->max_variance : variance;
  return gaussian;
}

/* Returns what becomes of a mode's aged @weight. As in OpenCV, one that is too
 * light costs the mixture its last mode, whichever it is. */
CUV_INLINE float
cuv_mog2_settle (
    CuvMog2Group group, int mode, ptrdiff_t lane, float weight, float least)
{
  int32_t exists = -(mode < group.counts[lane]), is_light = -(weight < least);

  group.counts[lane] += exists & is_light;
  return cuv_mog2_pick (exists & ~is_light, weight, 0);
}

/* What makes weights of this sum add up to 1. */
CUV_INLINE float
cuv_mog2_normalizer (float total)
{
  return cuv_mog2_pick (-(total > FLT_EPSILON), 1 / total, 0);
}
