/* Updates the scene from one pixel. A pixel writes only its own place, and
 * reads its neighbours from the working planes, so the order does not matter.
 */
#pragma once

#include "background/adaptive/outline.h"

/* Pixels this close to foreground may be part of it. */
#define CUV_SAFE_DISTANCE 2
#define CUV_MAX_SLACK 4000
#define CUV_MAX_AGE 0xffff
#define CUV_CALM_FRAMES 8
#define CUV_NEAR_MISS_RISE 12
#define CUV_CALM_FALL 4
#define CUV_STILL_LEVELS 12

/* A pixel blinks if it changes sides more often than once in this period. */
#define CUV_BLINK_PERIOD 4
#define CUV_BLINKING_FROM 32
#define CUV_BLINK_RISE 64

/* A pixel with this much slack is restless, and renews its samples faster. */
#define CUV_RESTLESS_FROM 64
#define CUV_RESTLESS_HASTE 4
/* So do all pixels while the light changes, and their means follow closely. */
#define CUV_UNREST_FROM 96
#define CUV_UNREST_HASTE 8
#define CUV_UNREST_MEAN_RATE 1024
/* 16ths of new samples that come from a neighbour. */
#define CUV_NEIGHBOR_SHARE 4

/* Ghost values run from -CUV_GHOST_SCALE, for a certain object, to the same
 * for a certain ghost. Within CUV_GHOST_DOUBT of 0 they tell nothing. */
#define CUV_GHOST_SCALE 2048
#define CUV_GHOST_DOUBT 160
#define CUV_GHOST_OCTAVES 5
#define CUV_GHOST_PEER_AGE 20

/* What the masks say of a pixel, or of each in a word, as a bit. */
typedef struct
{
  uint32_t foreground, near_foreground, shadow;
} CuvStanding;

CUV_INLINE void
cuv_standing_prepare (const CuvAdaptiveJob *job, int32_t word, int32_t y)
{
  cuv_bits_row (&job->near_cleaned, y)[word] =
      cuv_bits_dilated (&job->cleaned, word, y, CUV_SAFE_DISTANCE);
}

CUV_INLINE CuvStanding
cuv_standing_of_word (const CuvAdaptiveJob *job, int32_t word, int32_t y)
{
  CuvStanding standings = { cuv_bits_row (&job->cleaned, y)[word],
    cuv_bits_row (&job->near_cleaned, y)[word],
    cuv_bits_row (&job->mask.shadow, y)[word] };

  return standings;
}

CUV_INLINE CuvStanding
cuv_standing_of_bit (CuvStanding word, int32_t bit)
{
  CuvStanding standing = { word.foreground >> bit & 1,
    word.near_foreground >> bit & 1, word.shadow >> bit & 1 };

  return standing;
}

CUV_INLINE uint32_t
cuv_adaptive_hash (uint32_t value)
{
  value = (value ^ value >> 16) * 0x85ebca6bU;
  value = (value ^ value >> 13) * 0xc2b2ae35U;
  return value ^ value >> 16;
}

CUV_INLINE uint32_t
cuv_adaptive_random (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  return cuv_adaptive_hash (job->random_key + y * CUV_MAX_FRAME_SIDE + x);
}

/* From -@reach to @reach, by the low byte of @random. */
CUV_INLINE int32_t
cuv_random_offset (uint32_t random, int32_t reach)
{
  return (int32_t) ((random & 0xff) * (2 * reach + 1) >> 8) - reach;
}

CUV_INLINE void
cuv_scene_set_sample (const CuvAdaptiveScene *scene, ptrdiff_t place, int slot,
    CuvAppearance look)
{
  ptrdiff_t index = (ptrdiff_t) slot * scene->plane_size + place;

  scene->colors[index] = look.color;
  scene->textures[index] = look.texture;
}

CUV_INLINE CuvAppearance
cuv_adaptive_look_nearby (const CuvAdaptiveJob *job, int32_t x, int32_t y,
    int32_t reach, uint32_t random)
{
  x = cuv_clamp (
      x + cuv_random_offset (random, reach), 0, job->frame.width - 1);
  y = cuv_clamp (
      y + cuv_random_offset (random >> 8, reach), 0, job->frame.height - 1);

  ptrdiff_t at = cuv_adaptive_at (job, x, y);
  CuvAppearance look = { job->picture[at], job->texture[at] };

  return look;
}

/* Makes the pixel background as it is now, in every @slot_step-th sample. */
CUV_INLINE void
cuv_adaptive_adopt (const CuvAdaptiveJob *job, int32_t x, int32_t y,
    ptrdiff_t place, int32_t reach, int slot_step)
{
  const CuvAdaptiveScene *scene = &job->scene;
  uint32_t color = job->picture[cuv_adaptive_at (job, x, y)];
  uint32_t random = cuv_adaptive_random (job, x, y);

  for (int c = 0; c < 3; c++)
    scene->mean[c][place] = cuv_pixel_channel (color, c) << 8;
  for (int slot = (int) (random % slot_step); slot < CUV_ADAPTIVE_SAMPLES;
       slot += slot_step)
    cuv_scene_set_sample (scene, place, slot,
        cuv_adaptive_look_nearby (
            job, x, y, reach, cuv_adaptive_hash (random + slot)));
}

/* One frame says nothing of how a pixel varies, so its neighbours stand in. */
CUV_INLINE void
cuv_adaptive_see_first (
    const CuvAdaptiveJob *job, int32_t x, int32_t y, ptrdiff_t place)
{
  cuv_adaptive_adopt (job, x, y, place, 1, 1);
  job->scene.slack[place] = 1;
}

CUV_INLINE void
cuv_adaptive_follow_channel (const CuvAdaptiveScene *scene, ptrdiff_t place,
    int c, int32_t gain, uint32_t color, int32_t rate)
{
  int32_t mean = cuv_relight (scene->mean[c][place], gain);
  int32_t error = (cuv_pixel_channel (color, c) << 8) - mean;

  scene->mean[c][place] = mean + ((error * rate + 2048) >> 12);
}

/* Returns 1 if the pixel has just changed sides, and does so all the time. */
CUV_INLINE int32_t
cuv_adaptive_count_blinks (
    const CuvAdaptiveScene *scene, ptrdiff_t place, uint32_t evidence)
{
  int32_t stood_out = scene->blinks[place] & 1;
  int32_t stands_out = (int32_t) (evidence & CUV_EVIDENCE_SCORE) >
      (stood_out ? CUV_MAX_SCORE / 4 : CUV_MAX_SCORE * 3 / 4);
  int32_t blinked = stands_out ^ stood_out;
  int32_t tally =
      cuv_clamp ((scene->blinks[place] >> 1) + blinked * CUV_BLINK_PERIOD - 1,
          0, CUV_BLINKING_FROM + 2 * CUV_BLINK_PERIOD);

  scene->blinks[place] = 2 * tally + stands_out;
  return blinked & (tally >= CUV_BLINKING_FROM);
}

/* In clear background the slack rises on a near miss and else falls, so it
 * settles where near misses are rare. It falls faster in a lull, or traffic
 * that was once overlooked would keep it high. Blinking raises it even under
 * the mask, where rough water would otherwise stay for good. */
CUV_INLINE void
cuv_adaptive_tune_slack (
    const CuvAdaptiveJob *job, ptrdiff_t at, ptrdiff_t place, int32_t clear)
{
  uint32_t evidence = job->evidence[at];
  int32_t fall = job->scene.still[place] > CUV_CALM_FRAMES ? CUV_CALM_FALL : 1;
  int32_t change =
      clear * (evidence & CUV_EVIDENCE_NEAR_MISS ? CUV_NEAR_MISS_RISE : -fall) +
      cuv_adaptive_count_blinks (&job->scene, place, evidence) * CUV_BLINK_RISE;

  job->scene.slack[place] =
      cuv_clamp (job->scene.slack[place] + change, 1, CUV_MAX_SLACK);
}

CUV_INLINE void
cuv_adaptive_grow_older (const CuvAdaptiveScene *scene, ptrdiff_t place,
    int32_t luma, bool foreground)
{
  int32_t age = scene->age[place], still = scene->still[place];
  bool moved = cuv_gap (luma, scene->last_luma[place]) >=
      CUV_STILL_LEVELS + (scene->slack[place] >> 5);

  scene->age[place] =
      cuv_clamp (foreground ? age + 1 : age - 4 - (age >> 3), 0, CUV_MAX_AGE);
  scene->ghost[place] *= foreground;
  scene->still[place] = cuv_min (moved ? still >> 1 : still + 1, 255);
  scene->last_luma[place] = luma;
}

/* The updates that every known pixel gets. */
CUV_INLINE void
cuv_adaptive_follow (const CuvAdaptiveJob *job, const CuvAdaptiveView *view,
    ptrdiff_t at, ptrdiff_t place, CuvStanding standing)
{
  const CuvAdaptiveScene *scene = &job->scene;
  uint32_t color = job->picture[at];
  int32_t unrest = view->unrest > CUV_UNREST_FROM;
  int32_t clear = (int32_t) ((standing.near_foreground | standing.shadow) ^ 1);
  int32_t rate =
      clear * cuv_max (job->rates.mean_rate, unrest * CUV_UNREST_MEAN_RATE);

  cuv_adaptive_follow_channel (scene, place, 0, view->gain, color, rate);
  cuv_adaptive_follow_channel (scene, place, 1, 0, color, rate);
  cuv_adaptive_follow_channel (scene, place, 2, 0, color, rate);
  cuv_adaptive_tune_slack (job, at, place, clear);
  cuv_adaptive_grow_older (scene, place, cuv_luma (color), standing.foreground);
}

/* 1 for foreground, and for background whose turn it is to give a sample. */
CUV_INLINE uint32_t
cuv_adaptive_needs_revising (const CuvAdaptiveJob *job,
    const CuvAdaptiveView *view, int32_t x, int32_t y, ptrdiff_t place,
    CuvStanding standing)
{
  uint32_t evidence = job->evidence[cuv_adaptive_at (job, x, y)];
  int32_t fits = (evidence & CUV_EVIDENCE_SCORE) < CUV_STRONG_FROM;
  int32_t restless = job->scene.slack[place] >= CUV_RESTLESS_FROM;
  int32_t chance = job->rates.sample_chance *
      (restless ? CUV_RESTLESS_HASTE : 1) *
      (view->unrest > CUV_UNREST_FROM ? CUV_UNREST_HASTE : 1);
  int32_t draw = (int32_t) (cuv_adaptive_random (job, x, y) >> 16);

  return standing.foreground |
      ((draw < chance) & (fits | (standing.near_foreground ^ 1)));
}

CUV_INLINE void
cuv_adaptive_take_sample (const CuvAdaptiveJob *job, int32_t x, int32_t y,
    ptrdiff_t place, CuvStanding standing)
{
  uint32_t random = cuv_adaptive_hash (cuv_adaptive_random (job, x, y));
  int slot = (int) ((random >> 20) * CUV_ADAPTIVE_SAMPLES >> 12);
  bool from_neighbor =
      !standing.near_foreground && (random >> 16 & 15) < CUV_NEIGHBOR_SHARE;

  cuv_scene_set_sample (&job->scene, place, slot,
      cuv_adaptive_look_nearby (job, x, y, from_neighbor, random));
}

/* Where the mask ends, an object has an edge in the picture, and a ghost has
 * one in the model. Moves @ghost towards what the edges near the pixel say. */
CUV_INLINE int32_t
cuv_ghost_inspect_edges (
    const CuvAdaptiveJob *job, int32_t x, int32_t y, int32_t ghost)
{
  int32_t sum = 0, count = 0;

  for (int side = 0; side < 4; side++) {
    int32_t dx = (side == 0) - (side == 1), dy = (side == 2) - (side == 3);
    int32_t in_x = x - dx, out_x = x + (CUV_RIM + 1) * dx;
    int32_t in_y = y - dy, out_y = y + (CUV_RIM + 1) * dy;

    if (!cuv_adaptive_is_inside (job, out_x, out_y) ||
        cuv_bits_get (&job->cleaned, out_x, out_y) ||
        !cuv_adaptive_is_inside (job, in_x, in_y) ||
        !cuv_bits_get (&job->cleaned, in_x, in_y))
      continue;

    ptrdiff_t in = cuv_adaptive_at (job, in_x, in_y);
    ptrdiff_t out = cuv_adaptive_at (job, out_x, out_y);
    int32_t seen = cuv_color_distance (job->picture[in], job->picture[out]);
    int32_t known = cuv_color_distance (job->expected[in], job->expected[out]);

    sum += cuv_quotient (
        (known - seen) * CUV_GHOST_SCALE, known + seen + CUV_THRESHOLD_LEVELS);
    count++;
  }
  return count ? ghost + (cuv_quotient (sum, count) - ghost) / 4 : ghost;
}

/* Averages @ghost with two random pixels of the foreground that are not much
 * younger. Over some frames, a whole region comes to share its edges' view. */
CUV_INLINE int32_t
cuv_ghost_consult_peers (
    const CuvAdaptiveJob *job, int32_t x, int32_t y, int32_t age, int32_t ghost)
{
  uint32_t random = cuv_adaptive_random (job, x, y);
  int32_t count = 1;

  for (int i = 0; i < 2; i++) {
    random = cuv_adaptive_hash (random);

    int32_t reach = 2 * job->ghost_stride
        << ((random >> 16) * CUV_GHOST_OCTAVES >> 16);
    int32_t peer_x = x + cuv_random_offset (random, reach);
    int32_t peer_y = y + cuv_random_offset (random >> 8, reach);

    if (!cuv_adaptive_is_inside (job, peer_x, peer_y) ||
        !cuv_bits_get (&job->cleaned, peer_x, peer_y))
      continue;

    uint32_t peer = job->evidence[cuv_adaptive_at (job, peer_x, peer_y)];
    int32_t peer_age = peer >> CUV_EVIDENCE_AGE_SHIFT & CUV_EVIDENCE_MAX_AGE;

    if (peer_age >= cuv_min (age / 2, CUV_GHOST_PEER_AGE)) {
      ghost += (int16_t) (peer >> CUV_EVIDENCE_GHOST_SHIFT);
      count++;
    }
  }
  return cuv_quotient (ghost, count);
}

/* Lets a ghost go at once, doubtful foreground later, and an object last. */
CUV_INLINE void
cuv_adaptive_review_foreground (
    const CuvAdaptiveJob *job, int32_t x, int32_t y, ptrdiff_t place)
{
  const CuvAdaptiveScene *scene = &job->scene;
  const CuvAdaptiveRates *rates = &job->rates;
  int32_t age = scene->age[place];
  int32_t ghost = cuv_ghost_consult_peers (
      job, x, y, age, cuv_ghost_inspect_edges (job, x, y, scene->ghost[place]));

  scene->ghost[place] = (int16_t) ghost;
  if (ghost > CUV_GHOST_DOUBT && age > rates->ghost_age &&
      scene->still[place] > rates->ghost_age / 2)
    cuv_adaptive_adopt (job, x, y, place, 0, 1);
  else if (age >
      (ghost > -CUV_GHOST_DOUBT ? rates->doubtful_age : rates->object_age))
    cuv_adaptive_adopt (job, x, y, place, 0, 4);
}

CUV_INLINE void
cuv_adaptive_revise (const CuvAdaptiveJob *job, int32_t x, int32_t y,
    ptrdiff_t place, CuvStanding standing)
{
  if (standing.foreground)
    cuv_adaptive_review_foreground (job, x, y, place);
  else
    cuv_adaptive_take_sample (job, x, y, place, standing);
}
