/* One track: how it moves, and what it learns from a frame. */
#include "track/follower-private.h"

/* Standard deviations, in sizes and seconds. */
#define FIRST_SPEED 2.5F
#define FIRST_STEP 0.5F /* at any frame rate */
#define SWERVE 0.8F
#define SWERVE_PER_SPEED 0.12F
/* Of an edge, in lengths of its axis: in a second, and over a way of one size.
 * A body looks different when it moves, and so keeps its shape as it fades. */
#define DETECTION_RESHAPE 0.04F
#define REGION_RESHAPE 0.025F
#define RESHAPE_PER_WAY 0.055F
#define MERGED_RESHAPE 0.1F /* as a share of those variances */

/* How much of a sudden change of length is taken for an error. Regions lose
 * parts more often than they gain any. */
#define DOUBT_OF_LOSS 1.0F
#define DOUBT_OF_GAIN 0.6F
#define DOUBT_OF_DETECTION 0.8F
#define DOUBT_IN_MERGE 0.25F
#define LEAST_TRUST 0.3F
/* A change that lasts is believed this much. Any is learnt at a rate per size
 * of the way, and a gain also at a rate per second. */
#define BELIEF 0.6F
#define MISFIT_PER_WAY 1.0F
#define MISFIT_OF_GAIN 1.5F
/* The usual lengths follow by at most such shares of themselves. In a merge the
 * box returns to them at the last rate. */
#define USUAL_PER_WAY 0.25F
#define USUAL_OF_GAIN 0.1F
#define RETURN_IN_MERGE 1.5F
/* Growth by something thin is doubted more, and learnt more slowly. */
#define DOUBT_OF_THIN 2.5F
#define USUAL_OF_THIN 0.4F
/* From this many times the usual length such a region is loose. Its edges then
 * draw a track only from within this many sizes. */
#define LOOSE_LENGTH 1.15F
#define LOOSE_EDGE 0.15F
/* A track with this share of a shared region's height takes its scale from it,
 * at this rate. */
#define FULL_HEIGHT 0.85F
#define SCALE_PER_WAY 0.15F
/* Rates for the mass, as for a change that lasts. */
#define MASS_PER_WAY 0.5F
#define MASS_OF_GAIN 3.0F

/* Seconds in which the velocity of an unseen track dies away. */
#define MOMENTUM 2.0F
/* A region shows several tracks if its box and its mass are this many times the
 * box of any of them. */
#define CROWDED 1.25F
#define CROWDED_MASS 0.7F

static void
measure_size (CuvBody *body)
{
  CuvBox *box = &body->estimate.box;

  for (gint axis = 0; axis < CUV_AXES; axis++)
    box->edge[axis][CUV_HIGH] =
        MAX (box->edge[axis][CUV_HIGH], box->edge[axis][CUV_LOW] + 1);
  body->size = sqrtf (cuv_box_area (box));
}

void
cuv_body_reshape (CuvBody *body, const CuvBox *box, gfloat mass)
{
  body->estimate.box = *box;
  measure_size (body);
  body->mass = mass;
  for (gint axis = 0; axis < CUV_AXES; axis++) {
    body->usual[axis] = cuv_box_length (box, axis);
    body->misfit[axis] = 0;
  }
}

static gfloat
get_edge_variance (const CuvBody *body)
{
  /* Whole pixels are no finer than this. */
  return cuv_square (CUV_EDGE_NOISE * body->size) + 0.25F;
}

void
cuv_body_begin (CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *box = &body->evidence.box;

  cuv_body_reshape (body, box, body->evidence.mass);
  for (gint axis = 0; axis < CUV_AXES; axis++)
    for (gint end = 0; end < CUV_ENDS; end++)
      body->estimate.spread[axis].edge[end] = get_edge_variance (body);
  body->trial.first_box = body->trial.milestone = *box;
  body->trial.first_moment = follower->input.moment;
  body->last_box = body->stand = *box;
  body->seen = follower->input.moment.time;
  body->n_sightings = 1;
  body->presence = 1;
}

void
cuv_body_predict (CuvBody *body, const CuvFollower *follower)
{
  CuvEstimate *estimate = &body->estimate;
  gfloat seconds = cuv_seconds (follower->step);
  gfloat speed = cuv_estimate_speed (estimate);
  gfloat pace = body->pace = speed / body->size;
  gfloat swerve =
      cuv_square (SWERVE * body->size) + cuv_square (SWERVE_PER_SPEED * speed);
  gfloat reshape =
      cuv_square (body->is_region ? REGION_RESHAPE : DETECTION_RESHAPE) +
      cuv_square (RESHAPE_PER_WAY) * pace;
  gboolean was_seen =
      body->seen + follower->step >= follower->input.moment.time;

  if (body->is_merged)
    reshape *= MERGED_RESHAPE;
  for (gint axis = 0; axis < CUV_AXES; axis++) {
    if (body->n_sightings == 1 && was_seen)
      estimate->spread[axis].velocity = cuv_square (
          body->size * MAX (FIRST_SPEED, FIRST_STEP / MAX (seconds, 0.001F)));
    if (!was_seen && body->is_standing) {
      cuv_estimate_slow (estimate, axis, 0);
      continue;
    }
    if (!was_seen && !body->is_merged)
      cuv_estimate_slow (estimate, axis, MOMENTUM / (MOMENTUM + seconds));
    cuv_estimate_advance (estimate, axis, seconds, swerve * seconds,
        reshape * seconds * cuv_square (cuv_box_length (&estimate->box, axis)));
  }
  body->evidence = CUV_NO_EVIDENCE;
}

/* How much of a @gain is learnt in this frame. A body that stands loses its
 * pixels to the background, so losses are learnt only on the way. */
static gfloat
find_rate (const CuvBody *body, const CuvFollower *follower, gfloat gain,
    gfloat per_way, gfloat of_gain)
{
  gfloat rate = per_way * body->pace + (gain > 0 ? of_gain : 0);

  return MIN (1, rate * cuv_seconds (follower->step));
}

/* What to make of a change of length. */
typedef struct
{
  gfloat noise; /* the variance of any edge */
  gfloat doubt, belief; /* shares that are error, and that are real */
} Judgement;

/* A change is real if it lasts, or if it leads back to the usual length. */
static Judgement
judge_region (
    CuvBody *body, const CuvFollower *follower, gint axis, gfloat gain)
{
  const CuvBox *seen = &body->evidence.box;
  gfloat *misfit = &body->misfit[axis], *usual = &body->usual[axis];
  gfloat unusual = cuv_box_length (seen, axis) - *usual;
  gfloat recovery = fabsf (unusual - gain) - fabsf (unusual);
  gfloat most = *usual *
      find_rate (body, follower, unusual, USUAL_PER_WAY, USUAL_OF_GAIN);
  Judgement judgement = { get_edge_variance (body),
    gain < 0 ? DOUBT_OF_LOSS : DOUBT_OF_GAIN, 0 };

  *misfit += (gain - *misfit) *
      find_rate (body, follower, gain, MISFIT_PER_WAY, MISFIT_OF_GAIN);
  if (gain * *misfit > 0)
    judgement.belief = BELIEF * MIN (1, cuv_square (*misfit / gain));
  if (unusual > 0 && cuv_is_thin (seen, body->evidence.mass)) {
    judgement.belief = 0;
    judgement.doubt = DOUBT_OF_THIN;
    most *= USUAL_OF_THIN;
  }
  if (recovery > 0) {
    gfloat share = MIN (recovery / fabsf (gain), 1);

    judgement.belief = MAX (judgement.belief, share);
    judgement.doubt *= 1 - share;
  }
  if (body->id == 0 || cuv_follower_is_cut (follower, seen, axis))
    *usual += unusual;
  else
    *usual += CLAMP (unusual, -most, most);
  return judgement;
}

static Judgement
judge_detection (const CuvBody *body, const CuvFollower *follower)
{
  gfloat trust = cuv_follower_get_trust (follower, body->evidence.match);

  return (Judgement){ get_edge_variance (body) / MAX (trust, LEAST_TRUST),
    DOUBT_OF_DETECTION, 0 };
}

/* If the length has changed, the edge that is further from its prediction gets
 * the blame: something hides it, or has joined it. */
static void
correct_alone (CuvBody *body, const CuvFollower *follower, gint axis)
{
  CuvEstimate *estimate = &body->estimate;
  const CuvBox *seen = &body->evidence.box;
  gfloat gain =
      cuv_box_length (seen, axis) - cuv_box_length (&estimate->box, axis);
  Judgement judgement = body->is_region
      ? judge_region (body, follower, axis, gain)
      : judge_detection (body, follower);
  gfloat variances[CUV_ENDS];

  for (gint end = 0; end < CUV_ENDS; end++) {
    gfloat miss = seen->edge[axis][end] - estimate->box.edge[axis][end];
    gfloat blame = MIN (cuv_square (gain), cuv_square (miss));
    /* At the border, and while little is known, the change is real. */
    gboolean is_real =
        body->id == 0 || cuv_follower_is_border (follower, seen, axis, end);

    estimate->spread[axis].edge[end] +=
        blame * (is_real ? 1 : judgement.belief);
    variances[end] = judgement.noise + (is_real ? 0 : judgement.doubt * blame);
  }
  for (gint end = 0; end < CUV_ENDS; end++)
    cuv_estimate_correct (
        estimate, axis, end, seen->edge[axis][end], variances[end]);
}

gboolean
cuv_body_is_loose_in (
    const CuvBody *body, const CuvBox *region, gfloat mass, gint axis)
{
  return cuv_is_thin (region, mass) && body->is_region && body->id != 0 &&
      cuv_box_length (region, axis) >
      LOOSE_LENGTH * body->usual[axis] * MAX (mass / body->mass, 1);
}

/* Keeps it inside @region, and draws it to the edges that it is within @reach
 * of. */
static void
correct_inside (CuvBody *body, const CuvBox *region, gint axis,
    const gfloat reach[CUV_ENDS])
{
  CuvBox predicted = body->estimate.box;

  for (gint end = 0; end < CUV_ENDS; end++) {
    gfloat place = region->edge[axis][end];
    gfloat beyond = cuv_outwards (end) * (place - predicted.edge[axis][end]);
    gfloat doubt = beyond > 0 ? DOUBT_OF_GAIN : DOUBT_IN_MERGE;

    if (beyond < reach[end])
      cuv_estimate_correct (&body->estimate, axis, end, place,
          get_edge_variance (body) + doubt * cuv_square (beyond));
  }
}

/* The edge behind it may be that of the thin thing, which would hold it back.
 */
static void
correct_loose (CuvBody *body, gint axis)
{
  gfloat reach[CUV_ENDS] = { 0 };

  reach[body->estimate.velocity[axis] > 0] = LOOSE_EDGE * body->size;
  correct_inside (body, &body->evidence.box, axis, reach);
}

/* Each edge of a shared region is that of the outermost track in it. Of the
 * others it only says that they lie inside. */
static void
correct_merged (CuvBody *body, const CuvFollower *follower, gint axis)
{
  const CuvEvidence *evidence = &body->evidence;
  const CuvClaim *claim = CUV_CLAIM (follower, evidence->shared);
  const CuvBox *region = CUV_BOX (follower, evidence->shared);
  /* Its head, say, may be a region of its own. */
  CuvBox bounds = evidence->parts != CUV_NONE
      ? cuv_box_unite (region, &evidence->box)
      : *region;
  gboolean is_thin =
      cuv_is_thin (region, cuv_follower_get_mass (follower, evidence->shared));
  gfloat reach[CUV_ENDS] = { 0 }, lack;

  for (gint end = 0; end < CUV_ENDS; end++) {
    if (body->estimate.box.edge[axis][end] == claim->sharers.edge[axis][end])
      reach[end] = is_thin ? LOOSE_EDGE * body->size : INFINITY;
  }
  correct_inside (body, &bounds, axis, reach);
  lack = MIN (body->usual[axis], cuv_box_length (region, axis)) -
      cuv_box_length (&body->estimate.box, axis);
  lack *= MIN (1, RETURN_IN_MERGE * cuv_seconds (follower->step));
  for (gint end = 0; end < CUV_ENDS; end++)
    body->estimate.box.edge[axis][end] += cuv_outwards (end) * lack / 2;
}

/* Those who walk side by side shrink and grow together. */
static void
follow_perspective (CuvBody *body, const CuvFollower *follower)
{
  gfloat height =
      cuv_box_length (CUV_BOX (follower, body->evidence.shared), CUV_Y);
  gfloat most = find_rate (body, follower, 0, SCALE_PER_WAY, 0);
  gfloat change = CLAMP (height / body->usual[CUV_Y] - 1, -most, most);

  if (body->usual[CUV_Y] < FULL_HEIGHT * height)
    return;
  for (gint axis = 0; axis < CUV_AXES; axis++)
    body->usual[axis] *= 1 + change;
  body->mass *= cuv_square (1 + change);
}

/* A track inside a region that another fills alone may not be there at all. */
static gboolean
shows_in_merge (const CuvBody *body, const CuvFollower *follower)
{
  gint shared = body->evidence.shared;
  gfloat largest = CUV_CLAIM (follower, shared)->largest_sharer;

  return shared == body->evidence.match ||
      (cuv_box_area (CUV_BOX (follower, shared)) > CROWDED * largest &&
          cuv_follower_get_mass (follower, shared) > CROWDED_MASS * largest);
}

gboolean
cuv_body_correct (CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *seen = &body->evidence.box;
  gfloat gain = body->evidence.mass - body->mass;

  body->is_merged = body->evidence.shared != CUV_NONE;
  if (!body->is_merged && body->evidence.parts == CUV_NONE)
    return FALSE;
  /* Its edges would seem to move as they crumble. */
  if (cuv_body_is_crumbling (body)) {
    cuv_estimate_stop (&body->estimate);
    return TRUE;
  }
  for (gint axis = 0; axis < CUV_AXES; axis++) {
    if (body->is_merged)
      correct_merged (body, follower, axis);
    else if (cuv_body_is_loose_in (body, seen, body->evidence.mass, axis))
      correct_loose (body, axis);
    else
      correct_alone (body, follower, axis);
  }
  measure_size (body);
  if (body->is_merged) {
    follow_perspective (body, follower);
    return shows_in_merge (body, follower);
  }
  body->mass +=
      gain * find_rate (body, follower, gain, MASS_PER_WAY, MASS_OF_GAIN);
  body->peak_mass = MAX (body->peak_mass, body->mass);
  return TRUE;
}
