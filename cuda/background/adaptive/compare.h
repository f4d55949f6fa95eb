/* Compares one pixel with the scene, and sums the result up as evidence. */
#pragma once

#include "background/adaptive/view.h"

/* The threshold: levels, plus 256ths of the mean's luma and of its contrast. */
#define CUV_THRESHOLD_LEVELS 16
#define CUV_THRESHOLD_LUMA_SHARE 18
#define CUV_THRESHOLD_CONTRAST_SHARE 32
/* The first two without colour, whose channels add nothing to a distance. */
#define CUV_COLORLESS_LEVELS 10
#define CUV_COLORLESS_LUMA_SHARE 12
/* 16ths of the threshold. */
#define CUV_NEAR_MISS_FROM 10
#define CUV_RECOLORED_FROM 12

/* The play of a shaking camera, in search steps, and what it costs to use. */
#define CUV_MAX_PLAY 6
#define CUV_PLAY_PENALTY 12

/* How much a shadow may change the hue, and vary between neighbours. */
#define CUV_SHADOW_HUE_LEVELS 6
#define CUV_SHADOW_HUE_SHARE 6
#define CUV_SHADOW_ROUGHNESS 20
/* The same for a change of light, and how far it goes, in 128ths. */
#define CUV_LIGHT_ROUGHNESS 8
#define CUV_LIGHT_RANGE 32

/* The evidence word. Its score rises from 0 at half the threshold to the most
 * at one and a half times. Age and ghost are copies of the scene's, for
 * neighbours to read while those are being rewritten. */
#define CUV_MAX_SCORE 64
#define CUV_EVIDENCE_SCORE 0x7f
#define CUV_EVIDENCE_SHADED 0x80
#define CUV_EVIDENCE_RECOLORED 0x100
#define CUV_EVIDENCE_NEAR_MISS 0x200
#define CUV_EVIDENCE_AGE_SHIFT 10
#define CUV_EVIDENCE_MAX_AGE 31
#define CUV_EVIDENCE_RELIT 0x8000
#define CUV_EVIDENCE_UNREST_SHIFT 16
#define CUV_EVIDENCE_MAX_UNREST 3
#define CUV_EVIDENCE_TEXTURED 0x40000
#define CUV_EVIDENCE_GHOST_SHIFT 19
#define CUV_SLACK_PER_UNREST 128
#define CUV_FLUTTER_PER_UNREST 64
/* Foreground churns if it is this old, on a mean with less than this trust, and
 * has not been still for these frames. */
#define CUV_CHURNING_AGE 60
#define CUV_CHURNING_TRUST 64
#define CUV_CHURNING_STILL 6
#define CUV_CHURNING_UNREST 2

/* A pixel is as far from the scene as from its second nearest sample, or from
 * the mean if that is nearer. */
typedef struct
{
  int32_t nearest, second;
} CuvDistances;

/* The colour that the pixel should have, and in the top byte its brightness in
 * 128ths of that. What was never seen is expected as it is. */
CUV_INLINE uint32_t
cuv_expect_color (CuvMean mean, bool was_seen, uint32_t color)
{
  uint32_t known = cuv_color_of_mean (mean);
  uint32_t expected = was_seen ? known : color;
  uint32_t ratio = cuv_min (255,
      cuv_small_quotient (
          (cuv_luma (color) + 4) * 128, cuv_luma (expected) + 4));

  return expected | ratio << 24;
}

/* The change of byte @channel across the pixel at @center. */
CUV_INLINE int32_t
cuv_slope (const uint32_t *center, ptrdiff_t step, int channel)
{
  return cuv_channel_gap (center[step], center[-step], channel);
}

CUV_INLINE int32_t
cuv_contrast (const uint32_t *center, ptrdiff_t stride)
{
  return cuv_slope (center, 1, 0) + cuv_slope (center, stride - 1, 0) +
      cuv_slope (center, stride, 0) + cuv_slope (center, stride + 1, 0);
}

/* Bright places and edges suffer more from noise and compression, and light
 * never changes evenly. @contrast is that of the expected picture. */
CUV_INLINE int32_t
cuv_adaptive_threshold (
    const CuvAdaptiveJob *job, ptrdiff_t at, ptrdiff_t place, int32_t contrast)
{
  int32_t light_doubt = cuv_min (job->view->unrest >> 5, CUV_MAX_GAIN);
  int32_t levels = job->colorless ? CUV_COLORLESS_LEVELS : CUV_THRESHOLD_LEVELS;
  int32_t luma_share =
      job->colorless ? CUV_COLORLESS_LUMA_SHARE : CUV_THRESHOLD_LUMA_SHARE;
  int32_t shares = cuv_luma (job->expected[at]) * (luma_share + light_doubt) +
      contrast * CUV_THRESHOLD_CONTRAST_SHARE;

  return cuv_max (job->noise_floor, levels + (shares >> 8)) +
      (job->scene.slack[place] >> 4);
}

/* All distances up to this give the same evidence, so a search of the samples
 * may stop there or go on. */
CUV_INLINE int32_t
cuv_adaptive_close_enough (const CuvAdaptiveJob *job, int32_t threshold)
{
  return cuv_small_quotient (threshold * 128, cuv_max (job->sensitivity, 256));
}

CUV_INLINE CuvDistances
cuv_distances_from_mean (
    const CuvAdaptiveJob *job, ptrdiff_t at, CuvAppearance look)
{
  int32_t distance = cuv_appearance_distance (
      look, cuv_appearance_read (job->expected + at, job->stride));
  CuvDistances distances = { distance, distance };

  return distances;
}

CUV_INLINE CuvDistances
cuv_distances_add_sample (CuvDistances distances, const CuvAdaptiveScene *scene,
    ptrdiff_t place, int slot, CuvAppearance look)
{
  ptrdiff_t index = (ptrdiff_t) slot * scene->plane_size + place;
#ifdef __CUDACC__
  CuvAppearance sample = scene->samples[index];
#else
  /* GCC makes no vector code of a struct's copy. */
  CuvAppearance sample = { scene->samples[index].color,
    scene->samples[index].texture };
#endif
  int32_t distance = cuv_appearance_distance (look, sample);

  distances.second =
      cuv_min (distances.second, cuv_max (distances.nearest, distance));
  distances.nearest = cuv_min (distances.nearest, distance);
  return distances;
}

/* A shaking camera also turns and blurs, which no shift undoes. So a pixel may
 * show what is expected this far from it: half the camera's usual step. */
CUV_INLINE int32_t
cuv_adaptive_play (const CuvAdaptiveJob *job)
{
  return cuv_clamp ((job->view->shake + 256) >> 9, job->least_play,
      CUV_MAX_PLAY * job->search_step);
}

/* By colour alone, which is scaled up to stand for texture too. */
CUV_INLINE int32_t
cuv_adaptive_distance_nearby (
    const CuvAdaptiveJob *job, int32_t x, int32_t y, int32_t play)
{
  uint32_t color = job->picture[cuv_adaptive_at (job, x, y)];
  int32_t least = INT32_MAX;

  for (int row = -2; row <= 2; row++)
    for (int column = -2; column <= 2; column++) {
      ptrdiff_t at = cuv_adaptive_at_nearest (
          job, x + column * play / 2, y + row * play / 2);

      least = cuv_min (least, cuv_color_distance (color, job->expected[at]));
    }
  return least * 3 / 2 + CUV_PLAY_PENALTY;
}

CUV_INLINE int32_t
cuv_hue_change (uint32_t color, uint32_t expected, int32_t ratio, int channel)
{
  return cuv_gap ((cuv_pixel_channel (color, channel) - 128) * 128,
      (cuv_pixel_channel (expected, channel) - 128) * ratio);
}

CUV_INLINE bool
cuv_adaptive_keeps_hue (const CuvAdaptiveJob *job, ptrdiff_t at)
{
  uint32_t color = job->picture[at], expected = job->expected[at];
  int32_t ratio = cuv_pixel_channel (expected, 3);

  return cuv_hue_change (color, expected, ratio, 1) +
      cuv_hue_change (color, expected, ratio, 2) <=
      128 * CUV_SHADOW_HUE_LEVELS + (128 - ratio) * CUV_SHADOW_HUE_SHARE;
}

/* How unevenly the brightness has changed around a pixel. Edges of the scene
 * get an allowance, as they never stand quite still. */
CUV_INLINE int32_t
cuv_adaptive_roughness (
    const CuvAdaptiveJob *job, ptrdiff_t at, int32_t contrast)
{
  const uint32_t *expected = job->expected + at;

  return cuv_slope (expected, 1, 3) + cuv_slope (expected, job->stride, 3) -
      (contrast >> 3);
}

/* A shadow dims all channels alike, and its neighbours about as much. */
CUV_INLINE bool
cuv_adaptive_is_shaded (
    const CuvAdaptiveJob *job, ptrdiff_t at, int32_t roughness)
{
  int32_t ratio = cuv_pixel_channel (job->expected[at], 3);

  return (ratio >= job->darkest_shadow) & (ratio < 128) &
      cuv_adaptive_keeps_hue (job, at) &
      (roughness <= CUV_SHADOW_ROUGHNESS + job->shadow_hardness);
}

/* Light changes a little at a time, and neighbours alike. An object that creeps
 * along changes as little, but by its edges. */
CUV_INLINE bool
cuv_adaptive_is_relit (
    const CuvAdaptiveJob *job, ptrdiff_t at, int32_t roughness)
{
  int32_t ratio = cuv_pixel_channel (job->expected[at], 3);

  return (cuv_gap (ratio, 128) < CUV_LIGHT_RANGE) &
      (roughness <= CUV_LIGHT_ROUGHNESS);
}

/* Slack and flutter grow only outside the mask. So rough water that was
 * foreground from the start would stay so, but for its churning. */
CUV_INLINE int32_t
cuv_scene_unrest (const CuvAdaptiveScene *scene, ptrdiff_t place)
{
  int32_t churns = (scene->age[place] > CUV_CHURNING_AGE) &
      (scene->trust[place] >> 1 < CUV_CHURNING_TRUST) &
      (scene->still[place] < CUV_CHURNING_STILL);
  int32_t unrest = cuv_min (scene->slack[place] / CUV_SLACK_PER_UNREST,
      scene->flutter[place] / CUV_FLUTTER_PER_UNREST);

  return cuv_min (
      unrest + churns * CUV_CHURNING_UNREST, CUV_EVIDENCE_MAX_UNREST);
}

/* The evidence word is made of these three parts. */
CUV_INLINE uint32_t
cuv_evidence_of_scene (const CuvAdaptiveScene *scene, ptrdiff_t place)
{
  uint32_t age = cuv_min (scene->age[place], CUV_EVIDENCE_MAX_AGE);

  return age << CUV_EVIDENCE_AGE_SHIFT |
      cuv_scene_unrest (scene, place) << CUV_EVIDENCE_UNREST_SHIFT |
      (uint32_t) scene->ghost[place] << CUV_EVIDENCE_GHOST_SHIFT;
}

CUV_INLINE uint32_t
cuv_evidence_of_look (
    const CuvAdaptiveJob *job, ptrdiff_t at, uint32_t texture, int32_t contrast)
{
  int32_t roughness = cuv_adaptive_roughness (job, at, contrast);

  return cuv_adaptive_is_shaded (job, at, roughness) * CUV_EVIDENCE_SHADED |
      cuv_adaptive_is_relit (job, at, roughness) * CUV_EVIDENCE_RELIT |
      ((texture & (texture - 1)) != 0) * CUV_EVIDENCE_TEXTURED;
}

/* 0 for a pixel that is close enough to its mean. */
CUV_INLINE uint32_t
cuv_evidence_of_distance (const CuvAdaptiveJob *job, ptrdiff_t at,
    int32_t threshold, int32_t distance)
{
  int32_t score = cuv_quotient (
      distance * job->sensitivity, threshold * 256 / CUV_MAX_SCORE);
  int32_t recoloring = cuv_color_distance (job->picture[at], job->expected[at]);

  return cuv_clamp (score - CUV_MAX_SCORE / 2, 0, CUV_MAX_SCORE) |
      (recoloring * job->sensitivity > threshold * 16 * CUV_RECOLORED_FROM) *
      CUV_EVIDENCE_RECOLORED |
      (distance * 16 > threshold * CUV_NEAR_MISS_FROM) * CUV_EVIDENCE_NEAR_MISS;
}

CUV_INLINE uint32_t
cuv_adaptive_evidence (const CuvAdaptiveJob *job, ptrdiff_t at, ptrdiff_t place,
    uint32_t texture, int32_t contrast, int32_t threshold, int32_t distance)
{
  return cuv_evidence_of_scene (&job->scene, place) |
      cuv_evidence_of_look (job, at, texture, contrast) |
      cuv_evidence_of_distance (job, at, threshold, distance);
}
