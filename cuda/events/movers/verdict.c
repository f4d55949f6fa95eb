/* The tests that a blob must pass. Lengths are in the sketch's pixels, of which
 * a 16:9 picture is 135 high. */
#include "events/movers/verdict.h"

#include <math.h>

#define FIRST 0
#define LAST (CUV_STRETCH_PARTS - 1)

/* A slow thing needs a long stretch to get somewhere. The shortest is a
 * glimpse, and the third ends within a second of an entry at any frame rate. */
static const gfloat stretch_seconds[] = { 0.24F, 0.48F, 0.88F, 1.92F, 3.84F,
  7.68F };
#define GLIMPSE_SECONDS 0.47F
/* Nothing sways in one direction, and no insect stays before the lens, for so
 * long. */
#define SWAY_SECONDS 3.0F
#define FLIGHT_SECONDS 0.85F

/* A size is a box's longer side, and an outline a count of pixels. */
#define LEAST_SIZE 6.0F
#define LEAST_OUTLINE 10.0F
#define LARGE_SIZE 20.0F
#define TINY_SIZE 8.4F
#define LARGEST_MOTE 14.0F
#define LEAST_LOOMING 600.0F
#define LEAST_OUTLINE_IN_CELL 3.5F

#define LEAST_TRAVEL 3.0F
#define FAR_ENOUGH 8.0F
/* A sprinter makes 5, and a car on a motorway 8. */
#define MOST_SIZES_PER_SECOND 9.0F
/* Of a stretch's travel or growth, between two parts. Even would be a third. */
#define LEAST_PROGRESS (1 / 7.0F)

#define ALL_BRIGHT 0.85F
/* Specks in a frame. A lone one counts itself. */
#define SPECKS_OF_DUST 1.5F
#define SPECKS_OF_SNOW 4.0F
#define MOST_HABIT 0.12F
#define MOST_CLUTTER 0.12F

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

static gfloat
path_of (const CuvStretch *stretch)
{
  return stretch->mean.of[CUV_MEASURE_PATH] * (gfloat) stretch->n_steps;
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

/* Each part has its share of the way, and little of it is leaps or detours. */
static gboolean
travels_steadily (const CuvStretch *stretch)
{
  gfloat x = change_of (stretch, CUV_MEASURE_X, FIRST, LAST);
  gfloat y = change_of (stretch, CUV_MEASURE_Y, FIRST, LAST);
  gfloat travel = length_of (x, y), path = 0;

  for (gint part = FIRST; part < LAST; part++) {
    gfloat across = change_of (stretch, CUV_MEASURE_X, part, part + 1);
    gfloat down = change_of (stretch, CUV_MEASURE_Y, part, part + 1);

    if (across * x + down * y < LEAST_PROGRESS * travel * travel)
      return FALSE;
    path += length_of (across, down);
  }
  return stretch->longest_path <
      3 * travel / (gfloat) stretch->n_steps + size_of (&stretch->mean) / 3 &&
      path < 1.25F * travel && advance_of (stretch, FALSE) > travel / 2;
}

/* What comes straight at the camera, or leaves it, only changes its height,
 * and does so more slowly and smoothly than a flag. */
static gboolean
grows_steadily (const CuvStretch *stretch)
{
  const CuvMeasures *parts = stretch->parts;
  gfloat growth = height_of (&parts[LAST]) - height_of (&parts[FIRST]);
  gfloat height = height_of (&stretch->mean);

  if (fabsf (growth) < MAX (2.5F, height / 10) ||
      fabsf (growth) > height * stretch->seconds / 2 ||
      growth * change_of (stretch, CUV_MEASURE_OUTLINE, FIRST, LAST) <= 0 ||
      stretch->mean.of[CUV_MEASURE_FLUTTER] > 0.15F)
    return FALSE;
  for (gint part = FIRST; part < LAST; part++) {
    if ((height_of (&parts[part + 1]) - height_of (&parts[part])) / growth <
        LEAST_PROGRESS)
      return FALSE;
  }
  return width_of (&stretch->mean) >= 5 && height_of (&parts[FIRST]) >= 14;
}

/* Upright, with an outline all round that keeps stirring, as limbs do. */
static gboolean
is_lively_figure (const CuvStretch *stretch)
{
  for (gint part = FIRST; part <= LAST; part++) {
    const CuvMeasures *blob = &stretch->parts[part];
    gfloat outline = blob->of[CUV_MEASURE_OUTLINE];

    if (height_of (blob) < 14 || outline < 3 * height_of (blob) ||
        blob->of[CUV_MARK_FRESH] < outline / 5)
      return FALSE;
  }
  return height_of (&stretch->mean) >= 1.4F * width_of (&stretch->mean) &&
      stretch->mean.of[CUV_MEASURE_FLUTTER] < 0.17F &&
      stretch->mean.of[CUV_MARK_RELIT] <
      stretch->mean.of[CUV_MEASURE_OUTLINE] / 5;
}

/* Someone far off who comes or goes gains a pixel or two in a second. That is
 * enough for a figure, as wind moves upright things sideways. */
static gboolean
walks_in_depth (const CuvStretch *stretch)
{
  const CuvMeasures *parts = stretch->parts;
  gfloat growth = height_of (&parts[LAST]) - height_of (&parts[FIRST]);
  gfloat descent = change_of (stretch, CUV_MEASURE_Y, FIRST, LAST);
  gfloat gain = fabsf (growth) + fabsf (descent);

  if (stretch->seconds < FLIGHT_SECONDS || !is_lively_figure (stretch) ||
      gain < MAX (1.5F, height_of (&stretch->mean) / 20) * stretch->seconds ||
      fabsf (change_of (stretch, CUV_MEASURE_X, FIRST, LAST)) > gain)
    return FALSE;
  /* Strides blur single parts, so each is compared with the next but one. */
  for (gint part = FIRST; part + 2 <= LAST; part++) {
    gfloat grown = height_of (&parts[part + 2]) - height_of (&parts[part]);

    if (grown * copysignf (1, growth) +
            change_of (stretch, CUV_MEASURE_Y, part, part + 2) *
                copysignf (1, descent) <
        gain / 8)
      return FALSE;
  }
  return TRUE;
}

/* Upright, and going sideways. */
static gboolean
walks (const CuvStretch *stretch)
{
  return height_of (&stretch->mean) >= 1.5F * width_of (&stretch->mean) &&
      fabsf (change_of (stretch, CUV_MEASURE_X, FIRST, LAST)) >
      1.5F * fabsf (change_of (stretch, CUV_MEASURE_Y, FIRST, LAST));
}

/* Only a part of a faint, distant figure has an outline. It proves itself by
 * going far. */
static gboolean
is_too_small (const CuvStretch *stretch)
{
  gfloat share =
      walks (stretch) && travel_of (stretch) >= 1.5F * FAR_ENOUGH ? 0.6F : 1;

  return size_of (&stretch->mean) < share * LEAST_SIZE ||
      stretch->mean.of[CUV_MEASURE_OUTLINE] < share * LEAST_OUTLINE;
}

/* As a spider's threads are in the camera's lamp. */
static gboolean
is_threadlike (const CuvMeasures *blob)
{
  gfloat outline = blob->of[CUV_MEASURE_OUTLINE];
  gfloat area = width_of (blob) * height_of (blob);
  gfloat bright_share = blob->of[CUV_MARK_BRIGHT] / outline;

  return (bright_share > 0.7F &&
             outline + blob->of[CUV_MARK_COVERED] < area / 6) ||
      (bright_share > 0.4F && size_of (blob) * size_of (blob) > 5 * area &&
          size_of (blob) > 2 * LARGE_SIZE);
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

static gboolean
goes_far_enough (const CuvStretch *stretch)
{
  const CuvMeasures *mean = &stretch->mean;
  gfloat travel = travel_of (stretch);
  /* A gust carries a bough some way. It is broad, and hides little. */
  gboolean is_leafy = !stretch->borders && width_of (mean) > height_of (mean) &&
      mean->of[CUV_MARK_COVERED] < mean->of[CUV_MEASURE_OUTLINE] / 6;

  /* The middle of what creeps into view goes at half its speed. */
  if (stretch->seconds > SWAY_SECONDS)
    return travel >= LEAST_TRAVEL * (stretch->borders ? 2 / 3.0F : 1);
  return travel >=
      CLAMP (size_of (mean) / 4, LEAST_TRAVEL, FAR_ENOUGH * (is_leafy ? 2 : 1));
}

/* An outline that moves keeps coming to new pixels. The middle of scattered
 * marks that only come and go may wander without that. */
static gboolean
is_renewed (const CuvStretch *stretch)
{
  const gfloat *mean = stretch->mean.of;
  gfloat n_steps = (gfloat) stretch->n_steps;
  gfloat travel = travel_of (stretch);
  gfloat renewals = MAX (MIN (travel / 4, n_steps / 3), 1.25F);
  /* What is long and goes lengthwise renews only its ends. */
  gfloat facing =
      fabsf (change_of (stretch, CUV_MEASURE_X, FIRST, LAST)) > travel / 2
      ? CLAMP (height_of (&stretch->mean) / width_of (&stretch->mean), 0.5F, 1)
      : 1;
  gint n_stale = 0;

  renewals *= facing;
  /* A solid edge jumps at each pixel that it creeps over. A cloud's fades in.
   */
  renewals = MAX (renewals,
      MIN (1.25F * travel, n_steps / 4) *
          (stretch->seconds > SWAY_SECONDS / 2 ? 1 : facing));
  for (gint part = FIRST; part <= LAST; part++)
    n_stale += 15 * stretch->parts[part].of[CUV_MARK_FRESH] <
        stretch->parts[part].of[CUV_MEASURE_OUTLINE];
  return n_stale <= 1 &&
      mean[CUV_MARK_FRESH] * n_steps >= renewals * mean[CUV_MEASURE_OUTLINE];
}

static gboolean
is_light (const CuvStretch *stretch)
{
  const gfloat *mean = stretch->mean.of;
  gfloat outline = mean[CUV_MEASURE_OUTLINE], size = size_of (&stretch->mean);
  gfloat relit = mean[CUV_MARK_RELIT], covered = mean[CUV_MARK_COVERED];

  /* A thing has two sides. One long edge is that of a sharp shadow, however
   * little texture the ground has to show through. */
  if (size >= 1.5F * LARGE_SIZE && outline < 4.3F * size &&
      outline > 4.7F * mean[CUV_MEASURE_CELLS] &&
      relit > MAX (3 * covered, outline / 16))
    return TRUE;
  return (covered < outline / 5 || relit > outline) &&
      relit > 2.5F * covered + outline / 10 + 2;
}

/* A gap in fog or smoke travels too. But its outline is the scene's own edges,
 * which fade in, where a solid edge at that pace would jump. */
static gboolean
is_haze (const CuvStretch *stretch)
{
  const gfloat *mean = stretch->mean.of;
  gfloat outline = mean[CUV_MEASURE_OUTLINE], relit = mean[CUV_MARK_RELIT];

  /* Smoke changes a wide patch, and has an outline along little of it. */
  if (relit > 2 * outline)
    return TRUE;
  return mean[CUV_MARK_FRESH] < 0.45F * outline &&
      (relit > MAX (outline, mean[CUV_MARK_COVERED]) ||
          (relit > outline / 3 &&
              travel_of (stretch) >= (gfloat) stretch->n_steps / 2));
}

/* What is in the air near the lens is lit by the camera's lamp or the sky, and
 * is brighter than the scene all over. It is round, or drawn out along its way.
 */
static gboolean
is_airborne (const CuvStretch *stretch, gfloat specks)
{
  const CuvMeasures *mean = &stretch->mean;
  gfloat outline = mean->of[CUV_MEASURE_OUTLINE], size = size_of (mean);
  gfloat across = fabsf (change_of (stretch, CUV_MEASURE_X, FIRST, LAST));
  gfloat down = change_of (stretch, CUV_MEASURE_Y, FIRST, LAST);
  gboolean is_round = size < 1.5F * MIN (width_of (mean), height_of (mean));
  gboolean is_figure = walks (stretch) && height_of (mean) >= 10;
  gboolean is_snowing = specks > SPECKS_OF_SNOW;
  /* Dust is tiny, or comes in company, or the scene shows through it. */
  gboolean is_tiny = size < TINY_SIZE;
  gboolean has_company = specks > SPECKS_OF_DUST;
  gboolean is_mote = (is_tiny && has_company) ||
      (is_round && size < LARGEST_MOTE &&
          (is_tiny || has_company ||
              mean->of[CUV_MARK_RELIT] >
                  mean->of[CUV_MARK_COVERED] + outline / 10));
  gfloat large = LARGE_SIZE * (is_snowing && down > across / 2 ? 2 : 1);

  if (mean->of[CUV_MARK_BRIGHT] < ALL_BRIGHT * outline ||
      (size >= large && outline >= 4 * large))
    return FALSE;
  return stretch->seconds < FLIGHT_SECONDS || (is_snowing && !is_figure) ||
      is_mote;
}

/* Leaves, and snow before the sky, are dark. What is as tiny and on the ground
 * is far off, and comes down the picture slowly. */
static gboolean
falls (const CuvStretch *stretch)
{
  gfloat size = size_of (&stretch->mean);
  gfloat down = change_of (stretch, CUV_MEASURE_Y, FIRST, LAST);

  return size < TINY_SIZE && down > 2 * size * stretch->seconds &&
      down > fabsf (change_of (stretch, CUV_MEASURE_X, FIRST, LAST));
}

/* Among leaves, on water or while the camera turns, marks come and go all
 * round, and some line up by chance. */
static gboolean
is_restless (const CuvMeasures *blob)
{
  gboolean is_slight = blob->of[CUV_MEASURE_OUTLINE] < 4 * LEAST_OUTLINE;
  gfloat habit = blob->of[CUV_MEASURE_HABIT] / MOST_HABIT;
  gfloat clutter =
      blob->of[CUV_MEASURE_CLUTTER] / MOST_CLUTTER * (is_slight ? 2.0F : 1);

  /* Either sign is enough, and so are two that each fall a little short. */
  return habit > 1 || clutter > 1 || habit + clutter > 1.4F;
}

/* Chance does not carry one shape far along a smooth path. A gust carries a
 * spray of leaves some way, so what is as sparse must go twice as far. */
static gboolean
stands_out (const CuvStretch *stretch)
{
  gfloat travel = travel_of (stretch);
  gboolean is_sparse = stretch->mean.of[CUV_MEASURE_OUTLINE] <
      5 * stretch->mean.of[CUV_MEASURE_CELLS];

  for (gint part = FIRST; part <= LAST; part++) {
    const CuvMeasures *blob = &stretch->parts[part];
    gfloat outline = blob->of[CUV_MEASURE_OUTLINE];

    if (!stretch->borders &&
        (outline < 0.65F * stretch->mean.of[CUV_MEASURE_OUTLINE] ||
            size_of (blob) < 0.7F * size_of (&stretch->mean)))
      return FALSE;
  }
  /* A gust runs through a tree faster than any of its leaves move, so few marks
   * are fresh. That says nothing of what is long and goes lengthwise. */
  if (is_sparse && width_of (&stretch->mean) < 2 * height_of (&stretch->mean) &&
      travel > 2 * (gfloat) stretch->n_steps &&
      stretch->mean.of[CUV_MARK_FRESH] <
          stretch->mean.of[CUV_MEASURE_OUTLINE] / 2)
    return FALSE;
  return travel >= (is_sparse ? 4 : 2) * FAR_ENOUGH &&
      advance_of (stretch, TRUE) > travel / 2 &&
      stretch->mean.of[CUV_MEASURE_OUTLINE] >= 2.5F * LEAST_OUTLINE &&
      stretch->mean.of[CUV_MEASURE_MISSED] < 0.1F &&
      stretch->mean.of[CUV_MEASURE_FLUTTER] < 0.22F &&
      path_of (stretch) < 2.5F * travel;
}

/* Someone near the camera fills much of the picture, and has no middle that
 * gets anywhere. But nothing else hides so much of it and keeps changing. */
static gboolean
looms (const CuvStretch *stretch)
{
  gfloat way = 0;

  for (gint part = FIRST; part <= LAST; part++) {
    const gfloat *blob = stretch->parts[part].of;

    if (blob[CUV_MARK_COVERED] <
            MAX (LEAST_LOOMING,
                blob[CUV_MARK_RELIT] + blob[CUV_MEASURE_OUTLINE] / 2) ||
        blob[CUV_MARK_FRESH] <
            MAX (LEAST_LOOMING / 8, blob[CUV_MEASURE_OUTLINE] / 4))
      return FALSE;
    if (part < LAST)
      way += length_of (change_of (stretch, CUV_MEASURE_X, part, part + 1),
          change_of (stretch, CUV_MEASURE_Y, part, part + 1));
  }
  return way >= FAR_ENOUGH;
}

/* A glimpse is enough only of something as large and plain as a passing car. */
static gboolean
is_unmistakable (const CuvStretch *stretch)
{
  const gfloat *mean = stretch->mean.of;

  return mean[CUV_MEASURE_OUTLINE] >= 20 * LEAST_OUTLINE &&
      mean[CUV_MARK_BRIGHT] < ALL_BRIGHT * mean[CUV_MEASURE_OUTLINE] &&
      mean[CUV_MARK_COVERED] > mean[CUV_MARK_RELIT] &&
      travel_of (stretch) >= 3 * FAR_ENOUGH;
}

static CuvVerdict
judge_stretch (const CuvStretch *stretch, gfloat specks)
{
  const gfloat *mean = stretch->mean.of;
  gfloat outline = mean[CUV_MEASURE_OUTLINE], size = size_of (&stretch->mean);
  gfloat travel = travel_of (stretch);
  gboolean goes_far = goes_far_enough (stretch);
  gboolean travels = goes_far && travels_steadily (stretch);
  gboolean grows = grows_steadily (stretch) || walks_in_depth (stretch);

  if (stretch->seconds < GLIMPSE_SECONDS &&
      !(travels && is_unmistakable (stretch)))
    return CUV_VERDICT_YOUNG;
  if (looms (stretch))
    return CUV_VERDICT_LOOMS;
  if (stretch->parts[LAST].of[CUV_MARK_FRESH] < 1 || !is_renewed (stretch))
    return CUV_VERDICT_STILL;
  if (!travels && !grows)
    return goes_far ? CUV_VERDICT_ERRATIC : CUV_VERDICT_IN_PLACE;
  if (!holds_together (stretch) ||
      outline < LEAST_OUTLINE_IN_CELL * (mean[CUV_MEASURE_CELLS] - 1))
    return CUV_VERDICT_FLICKERS;
  if (is_too_small (stretch))
    return CUV_VERDICT_SMALL;
  if (path_of (stretch) > MOST_SIZES_PER_SECOND * size * stretch->seconds)
    return CUV_VERDICT_FAST;
  if (is_light (stretch))
    return CUV_VERDICT_LIGHT;
  if (is_haze (stretch))
    return CUV_VERDICT_HAZE;
  if (is_airborne (stretch, specks))
    return CUV_VERDICT_AIRBORNE;
  if (falls (stretch))
    return CUV_VERDICT_FALLS;
  if (!grows && advance_of (stretch, TRUE) < travel / 3 &&
      advance_of (stretch, FALSE) < 2 * FAR_ENOUGH)
    return CUV_VERDICT_TETHERED;
  if (is_threadlike (&stretch->mean) && !(travels && stands_out (stretch)))
    return CUV_VERDICT_THREADLIKE;
  if (is_restless (&stretch->mean) && !(travels && stands_out (stretch)))
    return CUV_VERDICT_HABITUAL;
  return travels ? CUV_VERDICT_TRAVELS : CUV_VERDICT_GROWS;
}

/* More than a flag or a branch does in a gust. */
static gboolean
is_beyond_doubt (const CuvStretch *stretch, CuvVerdict verdict)
{
  return verdict == CUV_VERDICT_LOOMS ||
      travel_of (stretch) >= 1.5F * FAR_ENOUGH ||
      stretch->seconds >
      (verdict == CUV_VERDICT_GROWS ? SWAY_SECONDS / 2 : SWAY_SECONDS);
}

CuvJudgement
cuv_verdict_reach (const CuvTrail *trail, gfloat specks)
{
  CuvJudgement best = { CUV_VERDICT_YOUNG, 0, FALSE, FALSE };
  CuvStretch stretch;

  for (gsize i = 0; i < G_N_ELEMENTS (stretch_seconds) && !best.is_sure &&
       cuv_trail_get_stretch (trail, stretch_seconds[i], &stretch);
       i++) {
    CuvVerdict verdict = judge_stretch (&stretch, specks);

    if (i <= 1)
      best.is_restless = is_restless (&stretch.mean);
    if (verdict > best.verdict && !cuv_verdict_confirms (best.verdict)) {
      best.verdict = verdict;
      best.n_steps = stretch.n_steps;
    }
    best.is_sure =
        cuv_verdict_confirms (verdict) && is_beyond_doubt (&stretch, verdict);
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
    [CUV_VERDICT_HAZE] = "it fades in and out, like fog or smoke",
    [CUV_VERDICT_AIRBORNE] = "it is small and bright, like snow or an insect",
    [CUV_VERDICT_FALLS] = "it is tiny and falls, like a leaf",
    [CUV_VERDICT_TETHERED] = "it has not left its place",
    [CUV_VERDICT_THREADLIKE] = "it is thin and bright, like a cobweb",
    [CUV_VERDICT_HABITUAL] = "something often stirs there",
    [CUV_VERDICT_LOOMS] = "it moves close to the camera",
    [CUV_VERDICT_GROWS] = "it grows or shrinks",
    [CUV_VERDICT_TRAVELS] = "it travels",
  };

  return reasons[verdict];
}
