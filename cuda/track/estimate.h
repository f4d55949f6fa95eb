/* A Kalman filter for a moving box. Each axis has two edges and their common
 * velocity, so that one edge can be seen while the other is hidden. */
#pragma once

#include "track/box.h"

typedef struct
{
  gfloat edge[CUV_ENDS]; /* variances */
  gfloat edges; /* covariance of the two */
  gfloat edge_velocity[CUV_ENDS]; /* covariances */
  gfloat velocity; /* variance */
} CuvSpread;

typedef struct
{
  CuvBox box;
  gfloat velocity[CUV_AXES]; /* in pixels a second */
  CuvSpread spread[CUV_AXES];
} CuvEstimate;

static inline gfloat
cuv_estimate_speed (const CuvEstimate *estimate)
{
  return sqrtf (cuv_square (estimate->velocity[CUV_X]) +
      cuv_square (estimate->velocity[CUV_Y]));
}

/* The variance of the box's middle. */
static inline gfloat
cuv_estimate_doubt (const CuvEstimate *estimate, gint axis)
{
  const CuvSpread *spread = &estimate->spread[axis];

  return (spread->edge[CUV_LOW] + spread->edge[CUV_HIGH] + 2 * spread->edges) /
      4;
}

/* @swerve and @reshape are the variances that the velocity and each edge gain
 * in these @seconds. */
static inline void
cuv_estimate_advance (CuvEstimate *estimate, gint axis, gfloat seconds,
    gfloat swerve, gfloat reshape)
{
  CuvSpread *spread = &estimate->spread[axis];
  gfloat common = cuv_square (seconds) * (spread->velocity + swerve / 3);

  spread->edges += common +
      seconds *
          (spread->edge_velocity[CUV_LOW] + spread->edge_velocity[CUV_HIGH]);
  for (gint end = 0; end < CUV_ENDS; end++) {
    estimate->box.edge[axis][end] += seconds * estimate->velocity[axis];
    spread->edge[end] +=
        common + 2 * seconds * spread->edge_velocity[end] + reshape;
    spread->edge_velocity[end] += seconds * (spread->velocity + swerve / 2);
  }
  spread->velocity += swerve;
}

/* Takes in that an edge was seen at @place, give or take @variance. */
static inline void
cuv_estimate_correct (
    CuvEstimate *estimate, gint axis, gint end, gfloat place, gfloat variance)
{
  CuvSpread *spread = &estimate->spread[axis];
  gfloat *edge = estimate->box.edge[axis];
  gint other = !end;
  gfloat weight = 1 / (spread->edge[end] + variance);
  gfloat miss = (place - edge[end]) * weight, kept = variance * weight;
  gfloat with_other = spread->edges, with_velocity = spread->edge_velocity[end];

  edge[end] += spread->edge[end] * miss;
  edge[other] += with_other * miss;
  estimate->velocity[axis] += with_velocity * miss;

  /* Rounding must not take a variance below zero. */
  spread->edge[other] =
      MAX (spread->edge[other] - with_other * with_other * weight, 0);
  spread->velocity =
      MAX (spread->velocity - with_velocity * with_velocity * weight, 0);
  spread->edge_velocity[other] -= with_other * with_velocity * weight;
  spread->edge[end] *= kept;
  spread->edges *= kept;
  spread->edge_velocity[end] *= kept;
}

/* Scales the velocity by @factor, as friction does. */
static inline void
cuv_estimate_slow (CuvEstimate *estimate, gint axis, gfloat factor)
{
  CuvSpread *spread = &estimate->spread[axis];

  estimate->velocity[axis] *= factor;
  spread->velocity *= factor * factor;
  spread->edge_velocity[CUV_LOW] *= factor;
  spread->edge_velocity[CUV_HIGH] *= factor;
}

static inline void
cuv_estimate_stop (CuvEstimate *estimate)
{
  for (gint axis = 0; axis < CUV_AXES; axis++)
    cuv_estimate_slow (estimate, axis, 0);
}

static inline void
cuv_estimate_rescale (CuvEstimate *estimate, gint axis, gfloat factor)
{
  CuvSpread *spread = &estimate->spread[axis];

  cuv_box_rescale (&estimate->box, axis, factor);
  estimate->velocity[axis] *= factor;
  for (gint end = 0; end < CUV_ENDS; end++) {
    spread->edge[end] *= factor * factor;
    spread->edge_velocity[end] *= factor * factor;
  }
  spread->edges *= factor * factor;
  spread->velocity *= factor * factor;
}
