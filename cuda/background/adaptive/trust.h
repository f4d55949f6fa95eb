/* Weighs looks by how long they have kept recurring. What moves does not count,
 * so the background leads even where clutter hides it most of the time. */
#pragma once

#include "background/adaptive/compare.h"

#define CUV_MAX_TRUST 127
#define CUV_MAX_LEAD 255
/* The lead that a rival needs, and so much more for each unit of trust. */
#define CUV_WINNING_LEAD 16
#define CUV_TRUST_WEIGHT 4
#define CUV_LIKENESS_LEVELS 4
#define CUV_TEXTURED_WEIGHT 3

/* Two views of one still thing are no further apart in colour than this. */
CUV_INLINE CuvShort
cuv_adaptive_likeness (const CuvAdaptiveJob *job, CuvShort luma, CuvShort slack)
{
  return CUV_LIKENESS_LEVELS + (luma >> 4) + job->noise_floor / 2 +
      (slack >> 5);
}

/* A plain patch looks still even as it moves, so it proves less. */
CUV_INLINE CuvShort
cuv_look_weight (uint32_t evidence)
{
  CuvShort textured =
      (evidence & CUV_EVIDENCE_TEXTURED) / CUV_EVIDENCE_TEXTURED;

  return 1 + textured * (CUV_TEXTURED_WEIGHT - 1);
}

/* The scene's trust field, one frame on. The pixel is @stray from its mean, and
 * its luma has changed by @change. */
CUV_INLINE CuvShort
cuv_trust_update (CuvShort trust, uint32_t evidence, CuvShort likeness,
    CuvShort stray, CuvShort change)
{
  CuvShort steady = (CuvShort) (2 * change) <= likeness;
  CuvShort confirms = steady & (stray <= likeness);
  CuvShort tally = (trust >> 1) + confirms * cuv_look_weight (evidence);

  return 2 * cuv_short_min (tally, CUV_MAX_TRUST) + steady;
}

/* A majority vote among the steady colours of a foreground pixel. Returns the
 * winner's lead if the pixel shows it now, and else 0. */
CUV_INLINE int32_t
cuv_rival_vote (const CuvAdaptiveJob *job, ptrdiff_t at, ptrdiff_t place)
{
  const CuvAdaptiveScene *scene = &job->scene;

  if (!(scene->trust[place] & 1))
    return 0;

  uint32_t color = job->picture[at], rival = scene->rival[place];
  /* The age runs out while the background shows, and the lead with it. */
  int32_t lead = cuv_min (cuv_pixel_channel (rival, 3), scene->age[place] - 1);
  uint32_t leader = lead > 0 ? rival & 0xffffff : color;
  bool recurs = cuv_color_distance (color, leader) <=
      cuv_adaptive_likeness (job, cuv_luma (color), scene->slack[place]);

  lead = recurs
      ? cuv_min (lead + cuv_look_weight (job->evidence[at]), CUV_MAX_LEAD)
      : lead - 1 - lead / 8;
  scene->rival[place] = leader | (uint32_t) lead << 24;
  return recurs ? lead : 0;
}

/* A mean that was never borne out soon yields. A trusted one holds out until
 * the outline has had time to show that the rival is an object. */
CUV_INLINE bool
cuv_rival_wins (
    const CuvAdaptiveRates *rates, int32_t lead, int32_t trust, int32_t age)
{
  return lead > CUV_WINNING_LEAD +
      (age > rates->steady_age ? 0 : CUV_TRUST_WEIGHT * trust);
}
