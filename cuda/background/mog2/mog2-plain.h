/* The short way for plain pixels, which most are: they are background and match
 * their heaviest mode, so no mode moves, and no other Gaussian is read. The
 * arithmetic is that of mog2-update.h. */
#pragma once

#include "background/mog2/mog2-group.h"

CUV_INLINE float
cuv_mog2_credit (const CuvMog2Rules *rules, float weight)
{
  return rules->keep * weight - rules->penalty + rules->rate;
}

/* Sets a condition for each lane, and returns the bits of those that fail. */
CUV_INLINE uint32_t
cuv_mog2_find_plain (
    CuvMog2Group group, const CuvMog2Rules *rules, int32_t *is_plain)
{
  uint32_t others = 0;

  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
    CuvMog2Gaussian heaviest = cuv_mog2_get (group, 0, i);
    float distance = cuv_mog2_distance (group, i, heaviest.mean, 1);

    is_plain[i] = -((group.counts[i] > 0) &
        (distance < rules->plain_threshold * heaviest.variance) &
        (cuv_mog2_credit (rules, group.weights[i]) >= rules->penalty));
    others |= cuv_mog2_vote (~is_plain[i], i);
  }
  return others;
}

/* These two learn, in this order. They leave the lanes that are not plain as
 * they are. An @is_plain of NULL means that all are. */
CUV_INLINE void
cuv_mog2_adapt_plain (
    CuvMog2Group group, const CuvMog2Rules *rules, const int32_t *is_plain)
{
  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++)
    cuv_mog2_set_if (is_plain ? is_plain[i] : -1, group, 0, i,
        cuv_mog2_adapt (group, rules, i, cuv_mog2_get (group, 0, i),
            cuv_mog2_credit (rules, group.weights[i])));
}

CUV_INLINE void
cuv_mog2_weigh_plain (
    CuvMog2Group group, const CuvMog2Rules *rules, const int32_t *is_plain)
{
  float keeps[CUV_MOG2_LANES], penalties[CUV_MOG2_LANES];
  float totals[CUV_MOG2_LANES], factors[CUV_MOG2_LANES];

  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
    int32_t learns = is_plain ? is_plain[i] : -1;

    keeps[i] = cuv_mog2_pick (learns, rules->keep, 1);
    penalties[i] = cuv_mog2_pick (learns, rules->penalty, 0);
    totals[i] = group.weights[i] = cuv_mog2_pick (
        learns, cuv_mog2_credit (rules, group.weights[i]), group.weights[i]);
  }
  CUV_MOG2_MODE_LOOP
  for (int mode = 1; mode < group.max_modes && mode < group.n_modes; mode++) {
    float *weights = cuv_mog2_weights (group, mode);

    CUV_MOG2_LANE_LOOP
    for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
      weights[i] = cuv_mog2_settle (
          group, mode, i, keeps[i] * weights[i] - penalties[i], penalties[i]);
      totals[i] += weights[i];
    }
  }

  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
    factors[i] = cuv_mog2_pick (
        is_plain ? is_plain[i] : -1, cuv_mog2_normalizer (totals[i]), 1);
    group.weights[i] *= factors[i];
  }
  CUV_MOG2_MODE_LOOP
  for (int mode = 1; mode < group.max_modes && mode < group.n_modes; mode++) {
    CUV_MOG2_LANE_LOOP
    for (ptrdiff_t i = 0; i < group.n_lanes; i++)
      cuv_mog2_weights (group, mode)[i] *= factors[i];
  }
}
