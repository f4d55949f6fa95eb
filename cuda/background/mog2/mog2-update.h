/* How any pixel is judged, and what its mixture learns. The order of the
 * floating-point operations is OpenCV's, and decides results. The group must
 * have room at hand for a new mode, unless the model is full. */
#pragma once

#include "background/mog2/mog2-group.h"

/* One mode of each lane is credited with the colour: the first that matches, or
 * else a new one. It then rises to its place. */
typedef struct
{
  int32_t credited[CUV_MOG2_LANES]; /* -1 until there is one */
  int32_t places[CUV_MOG2_LANES];
  int32_t is_new[CUV_MOG2_LANES], is_background[CUV_MOG2_LANES];
  float totals[CUV_MOG2_LANES];
  /* Of the credited mode. */
  float weights[CUV_MOG2_LANES], gaussians[4 * CUV_MOG2_LANES];
} CuvMog2Update;

/* Bits for the lanes of a group. */
typedef struct
{
  uint32_t foreground, shadow;
} CuvMog2Verdicts;

/* The credited modes, as the only ones of a group. */
CUV_INLINE CuvMog2Group
cuv_mog2_view_credited (CuvMog2Group group, CuvMog2Update *update)
{
  group.weights = update->weights;
  group.gaussians = update->gaussians;
  return group;
}

/* Ages a mode, and sees whether it matches. The heaviest starts @update. */
CUV_INLINE void
cuv_mog2_try_mode (CuvMog2Group group, const CuvMog2Rules *rules, int mode,
    CuvMog2Update *update)
{
  CuvMog2Group credited = cuv_mog2_view_credited (group, update);
  float *weights = cuv_mog2_weights (group, mode);

  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
    CuvMog2Gaussian gaussian = cuv_mog2_get (group, mode, i);
    float distance = cuv_mog2_distance (group, i, gaussian.mean, 1);
    float weight = rules->keep * weights[i] - rules->penalty;
    float total = mode > 0 ? update->totals[i] : 0;
    int32_t earlier = mode > 0 ? update->credited[i] : -1;
    int32_t is_tried = -(mode < group.counts[i]) & -(earlier < 0);
    int32_t matches =
        is_tried & -(distance < rules->match_threshold * gaussian.variance);
    int32_t is_background = is_tried & -(total < rules->background_ratio) &
        -(distance < rules->threshold * gaussian.variance);

    weight = cuv_mog2_pick (matches, weight + rules->rate, weight);
    update->credited[i] = matches ? mode : earlier;
    if (mode > 0) {
      update->is_background[i] |= is_background;
      update->weights[i] = cuv_mog2_pick (matches, weight, update->weights[i]);
      cuv_mog2_set_if (matches, credited, 0, i, gaussian);
    } else {
      update->is_background[i] = is_background;
      update->weights[i] = weight;
      cuv_mog2_set (credited, 0, i, gaussian);
    }
    weights[i] = cuv_mog2_settle (group, mode, i, weight, rules->penalty);
    update->totals[i] = total + weights[i];
  }
}

/* Adapts the mode that matched, or adds one, for the lightest if need be. */
CUV_INLINE void
cuv_mog2_make_credited (CuvMog2Group group, const CuvMog2Rules *rules,
    int capacity, CuvMog2Update *update)
{
  CuvMog2Group credited = cuv_mog2_view_credited (group, update);

  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
    int32_t is_new = -(update->credited[i] < 0);
    int32_t last = cuv_min (group.counts[i], capacity - 1);
    CuvMog2Gaussian added = { rules->initial_variance, { 0, 0, 0 } };

    for (int c = 0; c < group.n_channels; c++)
      added.mean[c] = cuv_mog2_channel (group, c, i);
    cuv_mog2_set (credited, 0, i,
        cuv_mog2_adapt (group, rules, i, cuv_mog2_get (credited, 0, i),
            update->weights[i]));
    cuv_mog2_set_if (is_new, credited, 0, i, added);
    update->weights[i] = cuv_mog2_pick (is_new,
        cuv_mog2_pick (-(last == 0), 1, rules->rate), update->weights[i]);
    update->credited[i] = is_new ? last : update->credited[i];
    group.counts[i] = is_new ? last + 1 : group.counts[i];
    update->is_new[i] = is_new;
  }
}

/* Scales the weights to a sum of 1, and finds the credited mode's place. OpenCV
 * places a mode that matched before it scales, and a new one afterwards. */
CUV_INLINE void
cuv_mog2_weigh (
    CuvMog2Group group, const CuvMog2Rules *rules, CuvMog2Update *update)
{
  float factors[CUV_MOG2_LANES];

  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
    factors[i] = cuv_mog2_normalizer (update->totals[i]);
    update->places[i] = 0;
  }
  CUV_MOG2_MODE_LOOP
  for (int mode = 0; mode < group.n_modes; mode++) {
    float *weights = cuv_mog2_weights (group, mode);

    CUV_MOG2_LANE_LOOP
    for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
      int32_t is_new = update->is_new[i];
      float scaled =
          weights[i] * factors[i] * cuv_mog2_pick (is_new, rules->keep, 1);
      int32_t stays_ahead = -(mode < update->credited[i]) &
          -(update->weights[i] < cuv_mog2_pick (is_new, scaled, weights[i]));

      update->places[i] = stays_ahead ? mode + 1 : update->places[i];
      /* No later mode can be ahead of it. */
      update->weights[i] = cuv_mog2_pick (
          ~is_new & -(mode == update->credited[i]), scaled, update->weights[i]);
      weights[i] = scaled;
    }
  }
}

CUV_INLINE void
cuv_mog2_copy_if (int32_t condition, CuvMog2Group to, int to_mode,
    CuvMog2Group from, int from_mode, ptrdiff_t lane)
{
  float *weight = cuv_mog2_weights (to, to_mode) + lane;

  *weight = cuv_mog2_pick (
      condition, cuv_mog2_weights (from, from_mode)[lane], *weight);
  cuv_mog2_set_if (
      condition, to, to_mode, lane, cuv_mog2_get (from, from_mode, lane));
}

/* Puts the credited mode in its place. Those that it passes move down. */
CUV_INLINE void
cuv_mog2_reorder (CuvMog2Group group, CuvMog2Update *update)
{
  CuvMog2Group credited = cuv_mog2_view_credited (group, update);

  CUV_MOG2_MODE_LOOP
  for (int mode = group.n_modes - 1; mode > 0; mode--) {
    CUV_MOG2_LANE_LOOP
    for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
      cuv_mog2_copy_if (
          -(mode <= update->credited[i]) & -(mode > update->places[i]), group,
          mode, group, mode - 1, i);
      cuv_mog2_copy_if (
          -(mode == update->places[i]), group, mode, credited, 0, i);
    }
  }
  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++)
    cuv_mog2_copy_if (-(update->places[i] == 0), group, 0, credited, 0, i);
}

/* Which of the @open lanes are a dimmed copy of a background mode (Prati et
 * al., 2003). */
CUV_INLINE uint32_t
cuv_mog2_find_shadows (
    CuvMog2Group group, const CuvMog2Rules *rules, uint32_t open)
{
  float totals[CUV_MOG2_LANES] = { 0 };
  uint32_t shadows = 0;

  CUV_MOG2_MODE_LOOP
  for (int mode = 0; mode < group.n_modes && open; mode++) {
    uint32_t counted = 0, dimmed = 0, have_more = 0;

    CUV_MOG2_LANE_LOOP
    for (ptrdiff_t i = 0; i < group.n_lanes; i++) {
      CuvMog2Gaussian gaussian = cuv_mog2_get (group, mode, i);
      float along = 0, full = 0, share;

      for (int c = 0; c < group.n_channels; c++) {
        along += cuv_mog2_channel (group, c, i) * gaussian.mean[c];
        full += gaussian.mean[c] * gaussian.mean[c];
      }
      share = along / full;
      totals[i] += cuv_mog2_weights (group, mode)[i];
      counted |= cuv_mog2_vote (-(mode < group.counts[i]) & -(full != 0), i);
      dimmed |= cuv_mog2_vote (-(along <= full) &
              -(along >= rules->shadow_threshold * full) &
              -(cuv_mog2_distance (group, i, gaussian.mean, share) <
                  rules->threshold * gaussian.variance * share * share),
          i);
      have_more |= cuv_mog2_vote (-(totals[i] <= rules->background_ratio), i);
    }
    shadows |= open & counted & dimmed;
    open &= counted & ~dimmed & have_more;
  }
  return shadows;
}

/* Judges each lane's pixel, and learns from it. The Gaussians that change are
 * those from the place to the credited one in @update. */
CUV_INLINE CuvMog2Verdicts
cuv_mog2_update (CuvMog2Group group, const CuvMog2Rules *rules, int capacity,
    CuvMog2Update *update)
{
  CuvMog2Verdicts verdicts = { 0, 0 };

  cuv_mog2_try_mode (group, rules, 0, update);
  CUV_MOG2_MODE_LOOP
  for (int mode = 1; mode < group.n_modes; mode++)
    cuv_mog2_try_mode (group, rules, mode, update);
  if (rules->rate > 0) {
    cuv_mog2_make_credited (group, rules, capacity, update);
    cuv_mog2_weigh (group, rules, update);
    cuv_mog2_reorder (group, update);
  }

  CUV_MOG2_LANE_LOOP
  for (ptrdiff_t i = 0; i < group.n_lanes; i++)
    verdicts.foreground |= cuv_mog2_vote (~update->is_background[i], i);
  if (rules->detect_shadows)
    verdicts.shadow = cuv_mog2_find_shadows (group, rules, verdicts.foreground);
  verdicts.foreground &= ~verdicts.shadow;
  return verdicts;
}
