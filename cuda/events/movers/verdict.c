/* The tests that a blob must pass. Lengths are in the sketch's pixels, of which
 * a 16:9 picture is 135 high. */
#include "events/movers/verdict.h"

#include <math.h>

#define FIRST 0
#define LAST (CUV_STRETCH_PARTS - 1)

/* Stretches double from this, so that a slow thing has time to get somewhere.
 */
#define SHORTEST_SECONDS 0.5F
#define N_STRETCHES 5

#define SWAY_SECONDS 3.0F
#define LEAST_SIZE 6.0F
#define LEAST_OUTLINE 10.0F
#define LEAST_TRAVEL 3.0F
#define FAR_ENOUGH 8.0F
#define MOST_SIZES_PER_SECOND 9.0F
#define LARGE_SIZE 20.0F

static gfloat
length_of (gfloat x, gfloat y)
{
  return sqrtf (x * x + y * y);
}

static gfloat
width_of (const CuvMeasures *blob)
{
  return blob->of[CUV_MEASURE_RIGHT] - blob->of[CUV_MEASURE_LEFT];
}

static gfloat
height_of (const CuvMeasures *blob)
{
  return blob->of[CUV_MEASURE_BOTTOM] - blob->of[CUV_MEASURE_TOP];
}

static gfloat
size_of (const CuvMeasures *blob)
{
  return MAX (width_of (blob), height_of (blob));
}

static gfloat
change_of (const CuvStretch *stretch, gint measure, gint from, gint to)
{
  return stretch->parts[to].of[measure] - stretch->parts[from].of[measure];
}

static gfloat
travel_of (const CuvStretch *stretch)
{
  return length_of (change_of (stretch, CUV_MEASURE_X, FIRST, LAST),
      change_of (stretch, CUV_MEASURE_Y, FIRST, LAST));
}

/* How far the box's front or rear has come, in the direction of travel. A rear
 * at the picture's border is out of sight, and taken to follow the front. */
static gfloat
advance_of (const CuvStretch *stretch, gboolean of_rear)
{
  gfloat advance = 0;

  for (gint axis = 0; axis < 2; axis++) {
    gfloat way = change_of (stretch, CUV_MEASURE_X + axis, FIRST, LAST);
    gint front = axis + 2 * (way > 0), rear = front ^ 2;
    gboolean takes_rear = of_rear ? !(stretch->borders >> rear & 1)
                                  : stretch->borders >> front & 1;

    advance += way *
        change_of (stretch, CUV_MEASURE_LEFT + (takes_rear ? rear : front),
            FIRST, LAST);
  }
  return advance / travel_of (stretch);
}

/* Each part has its share of the way, and little of the path is detours. */
static gboolean
travels_steadily (const CuvStretch *stretch)
{
  gfloat x = change_of (stretch, CUV_MEASURE_X, FIRST, LAST);
  gfloat y = change_of (stretch, CUV_MEASURE_Y, FIRST, LAST);
  gfloat travel = length_of (x, y), path = 0;

  for (gint part = FIRST; part < LAST; part++) {
    gfloat across = change_of (stretch, CUV_MEASURE_X, part, part + 1);
    gfloat down = change_of (stretch, CUV_MEASURE_Y, part, part + 1);

    if (across * x + down * y < travel * travel / 7)
      return FALSE;
    path += length_of (across, down);
  }
  return path < 1.25F * travel && advance_of (stretch, FALSE) > travel / 2;
}

/* What comes nearer gets taller at both ends, and what leaves gets shorter. */
static gboolean
grows_steadily (const CuvStretch *stretch)
{
  const CuvMeasures *parts = stretch->parts;
  gfloat growth = height_of (&parts[LAST]) - height_of (&parts[FIRST]);

  if (growth < MAX (2.5F, height_of (&stretch->mean) / 10))
    return FALSE;
  for (gint part = FIRST; part < LAST; part++) {
    if (height_of (&parts[part + 1]) - height_of (&parts[part]) < growth / 7)
      return FALSE;
  }
  return width_of (&stretch->mean) >= 5 && height_of (&parts[FIRST]) >= 14;
}

static gboolean
holds_together (const CuvStretch *stretch)
{
  for (gint part = FIRST; part < LAST; part++) {
    gfloat before = stretch->parts[part].of[CUV_MEASURE_OUTLINE];
    gfloat after = stretch->parts[part + 1].of[CUV_MEASURE_OUTLINE];

    if (after > 2.5F * before || before > 2 * after)
      return FALSE;
  }
  return stretch->mean.of[CUV_MEASURE_MISSED] <= 0.25F;
}

/* Nothing sways for seconds in one direction, so a long stretch needs less. */
static gfloat
least_travel (const CuvStretch *stretch)
{
  return CLAMP (size_of (&stretch->mean) / 4, LEAST_TRAVEL,
      stretch->seconds > SWAY_SECONDS ? LEAST_TRAVEL : FAR_ENOUGH);
}

static gboolean
is_airborne (const CuvStretch *stretch, gfloat specks)
{
  const CuvMeasures *mean = &stretch->mean;
  gfloat outline = mean->of[CUV_MEASURE_OUTLINE], size = size_of (mean);
  gboolean is_round = size < 1.35F * MIN (width_of (mean), height_of (mean));

  if (mean->of[CUV_MARK_BRIGHT] < 0.85F * outline ||
      (size >= LARGE_SIZE && outline >= 4 * LARGE_SIZE))
    return FALSE;
  return stretch->seconds < 0.85F || specks > 4 || (is_round && size < 14);
}

static CuvVerdict
judge_stretch (const CuvStretch *stretch, gfloat specks)
{
  const gfloat *mean = stretch->mean.of;
  gfloat outline = mean[CUV_MEASURE_OUTLINE], size = size_of (&stretch->mean);
  gfloat travel = travel_of (stretch);
  gfloat speed =
      mean[CUV_MEASURE_PATH] * (gfloat) stretch->n_steps / stretch->seconds;
  gboolean goes_far = travel >= least_travel (stretch);
  gboolean travels = goes_far && travels_steadily (stretch);
  gboolean is_restless =
      mean[CUV_MEASURE_HABIT] > 0.2F || mean[CUV_MEASURE_CLUTTER] > 0.12F;

  if (stretch->parts[LAST].of[CUV_MARK_FRESH] < 1)
    return CUV_VERDICT_STILL;
  if (!travels && !grows_steadily (stretch))
    return goes_far ? CUV_VERDICT_ERRATIC : CUV_VERDICT_IN_PLACE;
  if (!holds_together (stretch) || outline < 3.5F * mean[CUV_MEASURE_CELLS])
    return CUV_VERDICT_FLICKERS;
  if (size < LEAST_SIZE || outline < LEAST_OUTLINE)
    return CUV_VERDICT_SMALL;
  if (speed > MOST_SIZES_PER_SECOND * size)
    return CUV_VERDICT_FAST;
  if (mean[CUV_MARK_RELIT] > 4 * mean[CUV_MARK_COVERED] + outline / 8 + 2)
    return CUV_VERDICT_LIGHT;
  if (is_airborne (stretch, specks))
    return CUV_VERDICT_AIRBORNE;
  if (travels && advance_of (stretch, TRUE) < travel / 3 &&
      travel < 2 * FAR_ENOUGH && !grows_steadily (stretch))
    return CUV_VERDICT_TETHERED;
  if (is_restless &&
      (!travels || travel < 2 * FAR_ENOUGH ||
          advance_of (stretch, TRUE) < travel / 2))
    return CUV_VERDICT_HABITUAL;
  return travels ? CUV_VERDICT_TRAVELS : CUV_VERDICT_GROWS;
}

CuvJudgement
cuv_verdict_reach (const CuvTrail *trail, gfloat specks)
{
  CuvJudgement best = { CUV_VERDICT_YOUNG, 0 };
  CuvStretch stretch;

  for (gint i = 0; i < N_STRETCHES && !cuv_verdict_confirms (best.verdict) &&
       cuv_trail_get_stretch (
           trail, SHORTEST_SECONDS * (gfloat) (1 << i), &stretch);
       i++) {
    CuvVerdict verdict = judge_stretch (&stretch, specks);

    if (verdict > best.verdict)
      best = (CuvJudgement){ verdict, stretch.n_steps };
  }
  return best;
}

const gchar *
cuv_verdict_explain (CuvVerdict verdict)
{
  static const gchar *const reasons[] = {
    [CUV_VERDICT_YOUNG] = "it has not lasted yet",
    [CUV_VERDICT_STILL] = "it is still",
    [CUV_VERDICT_IN_PLACE] = "it gets nowhere",
    [CUV_VERDICT_ERRATIC] = "it sways or jumps",
    [CUV_VERDICT_FLICKERS] = "it does not hold together",
    [CUV_VERDICT_SMALL] = "it is too small",
    [CUV_VERDICT_FAST] = "it is too fast for its size",
    [CUV_VERDICT_LIGHT] = "it is light or shade: the scene shows through",
    [CUV_VERDICT_AIRBORNE] = "it is small and bright, like snow or an insect",
    [CUV_VERDICT_TETHERED] = "it has not left its place",
    [CUV_VERDICT_HABITUAL] = "something often stirs there",
    [CUV_VERDICT_GROWS] = "it grows",
    [CUV_VERDICT_TRAVELS] = "it travels",
  };

  return reasons[verdict];
}
