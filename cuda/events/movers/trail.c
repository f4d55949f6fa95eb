/* Keeps a blob's steps in a ring, and averages them. */
#include "events/movers/trail.h"

#include <math.h>

#define ROUNDING_SECONDS 0.005F
/* A movement may have begun this long before the stretch that proves it. */
#define LEAD_SECONDS 1.0F

const CuvStep *
cuv_trail_get (const CuvTrail *trail, guint age)
{
  return age < MIN (trail->n_steps, CUV_TRAIL_STEPS)
      ? &trail->steps[(trail->n_steps - 1 - age) % CUV_TRAIL_STEPS]
      : NULL;
}

void
cuv_trail_add (CuvTrail *trail, const CuvStep *step)
{
  const CuvStep *last = cuv_trail_get (trail, 0);
  CuvStep *added = &trail->steps[trail->n_steps % CUV_TRAIL_STEPS];
  gfloat *now = added->measures.of;

  *added = *step;
  if (last) {
    gfloat outline = last->measures.of[CUV_MEASURE_OUTLINE];
    gfloat across = now[CUV_MEASURE_X] - last->measures.of[CUV_MEASURE_X];
    gfloat down = now[CUV_MEASURE_Y] - last->measures.of[CUV_MEASURE_Y];

    now[CUV_MEASURE_PATH] = sqrtf (across * across + down * down);
    now[CUV_MEASURE_FLUTTER] = fabsf (outline - now[CUV_MEASURE_OUTLINE]) /
        MAX (outline, now[CUV_MEASURE_OUTLINE]);
  }
  trail->n_steps++;
}

void
cuv_trail_forget_zones (CuvTrail *trail)
{
  for (guint i = 0; i < MIN (trail->n_steps, CUV_TRAIL_STEPS); i++)
    trail->steps[i].zones = 0;
}

static CuvMeasures
average (const CuvTrail *trail, guint first_age, guint end_age)
{
  CuvMeasures mean = { { 0 } };

  for (guint age = first_age; age < end_age; age++) {
    const CuvStep *step = cuv_trail_get (trail, age);

    for (gint i = 0; i < CUV_MEASURES; i++)
      mean.of[i] += step->measures.of[i];
  }
  for (gint i = 0; i < CUV_MEASURES; i++)
    mean.of[i] /= (gfloat) (end_age - first_age);
  return mean;
}

gboolean
cuv_trail_get_stretch (
    const CuvTrail *trail, gfloat seconds, CuvStretch *stretch)
{
  guint n = CUV_STRETCH_PARTS;

  for (;; n++) {
    const CuvStep *first = cuv_trail_get (trail, n - 1);

    if (!first)
      return FALSE;
    stretch->borders = first->borders;
    stretch->seconds = cuv_seconds_between (
        first->moment.time, cuv_trail_get (trail, 0)->moment.time);
    if (stretch->seconds + ROUNDING_SECONDS >= seconds)
      break;
  }
  stretch->n_steps = n;
  stretch->longest_path = 0;
  for (guint age = 0; age + 1 < n; age++)
    stretch->longest_path = MAX (stretch->longest_path,
        cuv_trail_get (trail, age)->measures.of[CUV_MEASURE_PATH]);
  stretch->mean = (CuvMeasures){ { 0 } };
  for (guint part = 0; part < CUV_STRETCH_PARTS; part++) {
    guint later = CUV_STRETCH_PARTS - 1 - part;

    stretch->parts[part] = average (trail, later * n / CUV_STRETCH_PARTS,
        (later + 1) * n / CUV_STRETCH_PARTS);
    for (gint i = 0; i < CUV_MEASURES; i++)
      stretch->mean.of[i] += stretch->parts[part].of[i] / CUV_STRETCH_PARTS;
  }
  return TRUE;
}

static gfloat
get_bright_share (const CuvStep *step)
{
  return step->measures.of[CUV_MARK_BRIGHT] /
      step->measures.of[CUV_MEASURE_OUTLINE];
}

gboolean
cuv_trail_leads_to (const CuvTrail *trail, const CuvStep *next)
{
  const CuvStep *last = cuv_trail_get (trail, 0);

  return last &&
      fabsf (get_bright_share (last) - get_bright_share (next)) < 0.7F &&
      (last->borders ||
          4 * last->measures.of[CUV_MEASURE_OUTLINE] >=
              next->measures.of[CUV_MEASURE_OUTLINE]);
}

gboolean
cuv_trail_is_taken_over (const CuvTrail *trail, const CuvStep *next)
{
  const CuvStep *last = cuv_trail_get (trail, 0);

  return last && next->measures.of[CUV_MEASURE_MISSED] > 0 &&
      3 * next->measures.of[CUV_MEASURE_OUTLINE] <
      last->measures.of[CUV_MEASURE_OUTLINE];
}

guint
cuv_trail_find_onset (const CuvTrail *trail, guint n_steps)
{
  guint64 proven = cuv_trail_get (trail, n_steps - 1)->moment.time;
  guint age = n_steps - 1;
  const CuvStep *step;

  while ((step = cuv_trail_get (trail, age + 1)) &&
      cuv_seconds_between (step->moment.time, proven) <= LEAD_SECONDS)
    age++;
  while (
      age > 0 && cuv_trail_get (trail, age)->measures.of[CUV_MARK_FRESH] == 0)
    age--;
  return age;
}
