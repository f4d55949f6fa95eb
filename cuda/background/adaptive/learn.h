/* Updates the scene from one pixel. A pixel writes only its own place, and
 * reads its neighbours from the working planes, so the order does not matter.
 */
#pragma once

#include "background/adaptive/ghost.h"
#include "background/adaptive/trust.h"

/* Pixels this close to foreground may be part of it. */
#define CUV_SAFE_DISTANCE 2
#define CUV_MAX_AGE 0xffff
/* A pixel that changes by less than these levels for so long is in a lull. */
#define CUV_STILL_LEVELS 12
#define CUV_CALM_FRAMES 8

/* Slack, and its steps. */
#define CUV_MAX_SLACK 4000
#define CUV_NEAR_MISS_RISE 12
#define CUV_BLINK_RISE 64
#define CUV_CALM_FALL 4

/* A pixel blinks if it changes sides more often than once in this period. */
#define CUV_BLINK_PERIOD 4
#define CUV_BLINKING_FROM 32

/* Flutter grows where background strays so far in over a fifth of frames. */
#define CUV_FLUTTER_LEVELS 24
#define CUV_FLUTTER_RISE 4

/* A pixel with this much slack is restless, and renews its samples faster. */
#define CUV_RESTLESS_FROM 64
#define CUV_RESTLESS_HASTE 4
/* While the light changes, the means of relit pixels follow it closely. */
#define CUV_UNREST_FROM 96
#define CUV_RELIT_MEAN_RATE 3584
/* 16ths of new samples that come from a neighbour. */
#define CUV_NEIGHBOR_SHARE 4

/* A pixel's fields of the scene. Loaded together, they cost one wait. */
typedef struct
{
  CuvMean mean;
  CuvUshort age;
  CuvShort slack, ghost, blinks, trust, flutter, last_luma, still;
} CuvRecord;

/* What the masks say of a pixel, or of each in a word, as a bit. */
typedef struct
{
  uint32_t foreground, near_foreground, shadow;
} CuvStanding;

/* Hard shadows are kept out of the model, as dark objects would match them. */
CUV_INLINE void
cuv_standing_prepare (const CuvAdaptiveJob *job, int32_t word, int32_t y)
{
  uint32_t near = cuv_bits_dilated (&job->cleaned, word, y, CUV_SAFE_DISTANCE);

  if (job->shadow_hardness)
    near |= cuv_bits_dilated (&job->mask.shadow, word, y, CUV_SAFE_DISTANCE);
  cuv_bits_row (&job->near_cleaned, y)[word] = near;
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

CUV_INLINE void
cuv_scene_set_sample (const CuvAdaptiveScene *scene, ptrdiff_t place, int slot,
    CuvAppearance look)
{
  ptrdiff_t index = (ptrdiff_t) slot * scene->plane_size + place;

  scene->samples[index] = look;
}

CUV_INLINE CuvAppearance
cuv_adaptive_look_nearby (const CuvAdaptiveJob *job, int32_t x, int32_t y,
    int32_t reach, uint32_t random)
{
  ptrdiff_t at =
      cuv_adaptive_at_nearest (job, x + cuv_random_offset (random, reach),
          y + cuv_random_offset (random >> 8, reach));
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

CUV_INLINE CuvRecord
cuv_record_load (const CuvAdaptiveScene *scene, ptrdiff_t place, int32_t gain)
{
  CuvRecord record = { cuv_scene_relit_mean (scene, place, gain),
    scene->age[place], scene->slack[place], scene->ghost[place],
    scene->blinks[place], scene->trust[place], scene->flutter[place],
    scene->last_luma[place], scene->still[place] };

  return record;
}

CUV_INLINE int32_t
cuv_mean_approach (int32_t mean, uint32_t color, int channel, int32_t rate)
{
  int32_t error = (cuv_pixel_channel (color, channel) << 8) - mean;

  return mean + ((error * rate + 2048) >> 12);
}

/* Returns 1 if the pixel has just changed sides, and does so all the time. */
CUV_INLINE CuvShort
cuv_record_count_blinks (CuvRecord *record, CuvUshort evidence)
{
  CuvShort stood_out = record->blinks & 1;
  CuvShort score = evidence & CUV_EVIDENCE_SCORE;
  CuvShort limit = CUV_MAX_SCORE * 3 / 4 - stood_out * (CUV_MAX_SCORE / 2);
  CuvShort stands_out = score > limit;
  CuvShort blinked = stands_out ^ stood_out;
  CuvShort tally =
      cuv_short_clamp ((record->blinks >> 1) + blinked * CUV_BLINK_PERIOD - 1,
          0, CUV_BLINKING_FROM + 2 * CUV_BLINK_PERIOD);

  record->blinks = 2 * tally + stands_out;
  return blinked & (tally >= CUV_BLINKING_FROM);
}

/* In clear background the slack rises on a near miss and else falls, so it
 * settles where near misses are rare. It falls faster in a lull, or traffic
 * that was once overlooked would keep it high. Blinking raises it even under
 * the mask, where rough water would otherwise stay for good. */
CUV_INLINE void
cuv_record_tune_slack (CuvRecord *record, CuvUshort evidence, CuvShort clear)
{
  CuvShort fall = record->still > CUV_CALM_FRAMES ? -CUV_CALM_FALL : -1;
  CuvShort step = evidence & CUV_EVIDENCE_NEAR_MISS ? CUV_NEAR_MISS_RISE : fall;
  CuvShort change = clear * step +
      cuv_record_count_blinks (record, evidence) * CUV_BLINK_RISE;

  record->slack = cuv_short_clamp (record->slack + change, 1, CUV_MAX_SLACK);
}

/* Dense traffic raises the slack as leaves do. But between cars, a road looks
 * like its mean. */
CUV_INLINE void
cuv_record_watch_flutter (const CuvAdaptiveJob *job, CuvRecord *record,
    CuvShort stray, CuvShort clear)
{
  CuvShort limit = cuv_max (CUV_FLUTTER_LEVELS, job->noise_floor);
  CuvShort step = stray > limit ? CUV_FLUTTER_RISE : -1;

  record->flutter = cuv_short_clamp (record->flutter + clear * step, 0, 255);
}

CUV_INLINE void
cuv_record_grow_older (const CuvAdaptiveJob *job, CuvRecord *record,
    CuvShort change, CuvShort foreground)
{
  CuvUshort age = record->age, loss = 4 + (age >> 3);
  CuvUshort older = age + (age < CUV_MAX_AGE);
  CuvUshort younger = (age > loss ? age : loss) - loss;
  CuvShort limit =
      CUV_STILL_LEVELS + job->noise_floor / 4 + (record->slack >> 5);
  CuvShort stiller = cuv_short_min (record->still + 1, 255);

  record->age = foreground ? older : younger;
  record->ghost *= foreground;
  record->still = change >= limit ? (CuvShort) (record->still >> 1) : stiller;
}

/* From @color to the mean, after rounding. */
CUV_INLINE CuvShort
cuv_mean_distance (CuvMean mean, uint32_t color)
{
#ifdef __CUDACC__
  return cuv_color_distance (color, cuv_color_of_mean (mean));
#else
  CuvUshort y = mean.y + 128, u = mean.u + 128, v = mean.v + 128;

  return cuv_short_gap (cuv_luma (color), y >> 8) +
      CUV_CHROMA_WEIGHT *
      (cuv_short_gap (cuv_pixel_channel (color, 1), u >> 8) +
          cuv_short_gap (cuv_pixel_channel (color, 2), v >> 8));
#endif
}

/* The updates that every known pixel gets. */
CUV_INLINE void
cuv_record_follow (const CuvAdaptiveJob *job, const CuvAdaptiveView *view,
    CuvRecord *record, uint32_t color, uint32_t evidence, CuvStanding standing)
{
  CuvShort luma = cuv_luma (color);
  CuvShort change = cuv_short_gap (luma, record->last_luma);
  CuvShort clear = (standing.near_foreground | standing.shadow) ^ 1;
  CuvShort stray = cuv_mean_distance (record->mean, color);
  /* Also beside an object, whose surroundings would else keep the old light. */
  int32_t follows_light = (view->unrest > CUV_UNREST_FROM) &
      ((evidence & CUV_EVIDENCE_RELIT) != 0) & (standing.foreground ^ 1);
  int32_t rate = cuv_max (
      clear * job->rates.mean_rate, follows_light * CUV_RELIT_MEAN_RATE);

  record->mean.y = cuv_mean_approach (record->mean.y, color, 0, rate);
  record->mean.u = cuv_mean_approach (record->mean.u, color, 1, rate);
  record->mean.v = cuv_mean_approach (record->mean.v, color, 2, rate);
  record->trust = cuv_trust_update (record->trust, evidence,
      cuv_adaptive_likeness (job, luma, record->slack), stray, change);
  record->last_luma = luma;
  cuv_record_watch_flutter (job, record, stray, clear);
  cuv_record_tune_slack (record, evidence, clear);
  cuv_record_grow_older (job, record, change, standing.foreground);
}

/* 1 for foreground, and for background whose turn it is to give a sample. */
CUV_INLINE uint32_t
cuv_pixel_needs_revising (const CuvAdaptiveJob *job, int32_t x, int32_t y,
    uint32_t evidence, int32_t still, int32_t slack, CuvStanding standing)
{
  int32_t fits = (evidence & CUV_EVIDENCE_SCORE) < CUV_STRONG_FROM;
  int32_t lasting_shadow = standing.shadow & (job->shadow_hardness > 0) &
      (still > 2 * CUV_CALM_FRAMES);
  int32_t restless = slack >= CUV_RESTLESS_FROM;
  int32_t chance =
      job->rates.sample_chance * (restless ? CUV_RESTLESS_HASTE : 1);
  int32_t draw = (int32_t) (cuv_adaptive_random (job, x, y) >> 16);

  return standing.foreground |
      ((draw < chance) &
          (fits | lasting_shadow | (standing.near_foreground ^ 1)));
}

CUV_INLINE uint32_t
cuv_sample_random (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  return cuv_adaptive_hash (cuv_adaptive_random (job, x, y));
}

CUV_INLINE int
cuv_sample_slot (uint32_t random)
{
  return (int) ((random >> 20) * CUV_ADAPTIVE_SAMPLES >> 12);
}

CUV_INLINE void
cuv_adaptive_take_sample (const CuvAdaptiveJob *job, int32_t x, int32_t y,
    ptrdiff_t place, CuvStanding standing)
{
  uint32_t random = cuv_sample_random (job, x, y);
  bool from_neighbor =
      !standing.near_foreground && (random >> 16 & 15) < CUV_NEIGHBOR_SHARE;

  cuv_scene_set_sample (&job->scene, place, cuv_sample_slot (random),
      cuv_adaptive_look_nearby (job, x, y, from_neighbor, random));
}

/* Lets a ghost go at once, doubtful foreground later, and an object last. The
 * old samples go too if they were a ghost's, or never borne out. */
CUV_INLINE void
cuv_adaptive_review_foreground (
    const CuvAdaptiveJob *job, int32_t x, int32_t y, ptrdiff_t place)
{
  const CuvAdaptiveScene *scene = &job->scene;
  const CuvAdaptiveRates *rates = &job->rates;
  int32_t age = scene->age[place];
  int32_t ghost = cuv_ghost_consult_peers (job, x, y, age,
      cuv_ghost_inspect_edges (job, x, y, age, scene->ghost[place]));

  int32_t lead = cuv_rival_vote (job, cuv_adaptive_at (job, x, y), place);
  int32_t trust = scene->trust[place] >> 1;
  bool is_object = ghost <= -CUV_GHOST_DOUBT;
  bool is_ghost = ghost > CUV_GHOST_DOUBT + (trust * job->crowding >> 4) &&
      age > rates->ghost_age && scene->still[place] > rates->ghost_age / 2;
  bool is_proven =
      is_ghost || (!is_object && cuv_rival_wins (rates, lead, trust, age));

  scene->ghost[place] = (int16_t) ghost;
  if (is_proven)
    scene->trust[place] = 2 * cuv_min (lead, CUV_MAX_TRUST);
  if (is_proven || age > (is_object ? rates->object_age : rates->doubtful_age))
    cuv_adaptive_adopt (job, x, y, place, 0,
        is_ghost || (is_proven && trust < CUV_WINNING_LEAD) ? 1 : 4);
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
