/* Where a tracked object is expected, and how well a box fits that. */
#pragma once

#include <glib.h>
#include <math.h>

#include "frame/frame.h"

/* How far from its expected place an object is looked for, in its own longer
 * sides: at once, and for each second since it was seen, up to a limit. */
#define CUV_REACH 0.75F
#define CUV_REACH_PER_SECOND 4.0F
#define CUV_MAX_REACH 3.0F
/* Boxes that do not overlap may differ this much in area. */
#define CUV_MAX_AREA_RATIO 4.0F
/* Seconds over which velocity is averaged, and at most extrapolated. */
#define CUV_VELOCITY_SPAN 0.15F
#define CUV_MAX_FORECAST 1.0F

typedef struct
{
  gfloat x, y;
} CuvVector;

typedef struct
{
  CuvRect box;
  CuvVector velocity; /* of the centre, in pixels a second */
  gfloat velocity_span; /* 0 until the object has been seen twice */
} CuvSighting;

typedef struct
{
  CuvRect last;
  CuvRect surroundings; /* no box outside can fit */
  CuvVector movement;
  gfloat seconds, side, reach;
} CuvForecast;

static inline CuvVector
cuv_get_movement (const CuvRect *from, const CuvRect *to)
{
  return (CuvVector){
    (gfloat) (2 * (to->x - from->x) + to->width - from->width) / 2,
    (gfloat) (2 * (to->y - from->y) + to->height - from->height) / 2
  };
}

static inline void
cuv_sighting_follow (
    CuvSighting *now, const CuvSighting *before, gfloat seconds)
{
  CuvVector moved = cuv_get_movement (&before->box, &now->box);
  gfloat span = before->velocity_span;
  /* A first step says little at a high frame rate, where boxes jitter. */
  gfloat total = MAX (span + seconds, CUV_VELOCITY_SPAN);

  now->velocity.x = (before->velocity.x * span + moved.x) / total;
  now->velocity.y = (before->velocity.y * span + moved.y) / total;
  now->velocity_span = CUV_VELOCITY_SPAN;
}

static inline CuvForecast
cuv_forecast (const CuvSighting *sighting, gfloat elapsed)
{
  const CuvRect *last = &sighting->box;
  gfloat seconds = MIN (elapsed, CUV_MAX_FORECAST);
  gfloat side = (gfloat) cuv_max (cuv_max (last->width, last->height), 1);
  gfloat reach =
      side * MIN (CUV_REACH + CUV_REACH_PER_SECOND * seconds, CUV_MAX_REACH);
  CuvVector movement = { sighting->velocity.x * seconds,
    sighting->velocity.y * seconds };
  gint across = (gint) (reach + fabsf (movement.x)) + 1;
  gint down = (gint) (reach + fabsf (movement.y)) + 1;

  return (CuvForecast){ *last,
    { last->x - across, last->y - down, last->width + 2 * across,
        last->height + 2 * down },
    movement, seconds, side, reach };
}

/* The common length of two sides whose centres are @distance apart. */
static inline gfloat
cuv_get_common_length (gint a, gint b, gfloat distance)
{
  gint length = (a + b + 1) / 2 - (gint) fabsf (distance);

  return (gfloat) cuv_clamp (length, 0, cuv_min (a, b));
}

static inline gfloat
cuv_get_common_area (const CuvRect *a, const CuvRect *b, CuvVector distance)
{
  return cuv_get_common_length (a->width, b->width, distance.x) *
      cuv_get_common_length (a->height, b->height, distance.y);
}

/* 0 for a perfect fit, and infinite if @box cannot be the object. A side of
 * distance, no overlap, no likeness of size and a second of absence each
 * cost 1. */
static inline gfloat
cuv_forecast_get_cost (const CuvForecast *forecast, const CuvRect *box)
{
  const CuvRect *last = &forecast->last;
  CuvVector moved = cuv_get_movement (last, box);
  CuvVector miss = { moved.x - forecast->movement.x,
    moved.y - forecast->movement.y };
  gfloat distance = sqrtf (miss.x * miss.x + miss.y * miss.y);
  gfloat common = cuv_get_common_area (last, box, miss);
  gint old_area = last->width * last->height, area = box->width * box->height;
  gfloat smaller = (gfloat) cuv_max (cuv_min (old_area, area), 1);
  gfloat larger = (gfloat) cuv_max (cuv_max (old_area, area), 1);
  gboolean near =
      (distance <= forecast->reach) & (larger <= CUV_MAX_AREA_RATIO * smaller);

  if (!(near | (common + cuv_get_common_area (last, box, moved) > 0)))
    return INFINITY;
  return distance / forecast->side +
      (1 - common / (smaller + larger - common)) + (1 - smaller / larger) +
      forecast->seconds;
}
