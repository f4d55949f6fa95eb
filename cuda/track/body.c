/* One track: how it moves, and what it learns from a frame. */
#include "track/follower-private.h"

/* Standard deviations, in sizes and seconds. */
#define FIRST_SPEED 2.5F
#define FIRST_STEP 0.5F /* at any frame rate */
#define SWERVE 0.8F
#define SWERVE_PER_SPEED 0.15F
/* Of an edge, in lengths of its axis: in a second, and over a way of one size.
 * A body looks different when it moves, and so keeps its shape as it fades. */
#define DETECTION_RESHAPE 0.05F
#define REGION_RESHAPE 0.03F
#define RESHAPE_PER_WAY 0.07F
#define MERGED_RESHAPE 0.1F /* as a share of those */

/* How much of a sudden change of length is taken for an error. Regions lose
 * parts far more often than they gain any. */
#define DOUBT_OF_LOSS 1.0F
#define DOUBT_OF_GAIN 0.6F
#define DOUBT_OF_DETECTION 0.5F
#define U_WAY 0.2F
#define U_GAIN 0.1F
#define U_BELIEF 1.0F
#define U_MERGE 2.0F
/* A change that lasts is believed: any after a way of about a size, and a gain
 * also after a time. These are the rates, per size and per second. */
#define LEARNING_PER_WAY 1.0F
#define LEARNING_OF_GAIN 1.5F
#define BELIEF 0.6F
#define LEAST_TRUST 0.3F
#define DOUBT_IN_MERGE 0.3F
#define MASS_RATE 1.0F

/* Seconds in which the velocity of an unseen track dies away. */
#define MOMENTUM 2.0F
/* A region shows several tracks if it is this much larger than any of them. */
#define CROWDED 1.25F

void
cuv_body_set_box (CuvBody *body, const CuvBox *box)
{
  CuvBox *own = &body->estimate.box;

  *own = *box;
  for (gint axis = 0; axis < CUV_AXES; axis++)
    own->edge[axis][CUV_HIGH] =
        MAX (own->edge[axis][CUV_HIGH], own->edge[axis][CUV_LOW] + 1);
  body->size = sqrtf (cuv_box_area (own));
}

void
cuv_body_reshape (CuvBody *body, const CuvBox *box, gfloat mass)
{
  cuv_body_set_box (body, box);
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
}

void
cuv_body_predict (CuvBody *body, const CuvFollower *follower)
{
  CuvEstimate *estimate = &body->estimate;
  gfloat seconds = cuv_seconds (follower->step);
  gfloat speed = cuv_estimate_speed (estimate);
  gfloat swerve =
      cuv_square (SWERVE * body->size) + cuv_square (SWERVE_PER_SPEED * speed);
  gfloat reshape =
      cuv_square (body->is_region ? REGION_RESHAPE : DETECTION_RESHAPE) +
      cuv_square (RESHAPE_PER_WAY) * speed / body->size;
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

/* The share of a region's change of length by @gain that is no surprise. */
static gfloat
learn_misfit (CuvBody *body, gint axis, gfloat gain, gfloat seconds)
{
  gfloat *misfit = &body->misfit[axis];
  gfloat rate =
      LEARNING_PER_WAY * cuv_estimate_speed (&body->estimate) / body->size +
      (gain > 0 ? LEARNING_OF_GAIN : 0);

  *misfit += (gain - *misfit) * MIN (1, rate * seconds);
  return gain * *misfit > 0 ? BELIEF * MIN (1, cuv_square (*misfit / gain)) : 0;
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
  gfloat noise = get_edge_variance (body), variances[CUV_ENDS];
  gfloat doubt = DOUBT_OF_DETECTION, belief = 0;

  if (body->is_region) {
    gfloat length = cuv_box_length (seen, axis), *usual = &body->usual[axis];
    gfloat rate = cuv_seconds (follower->step) *
        (U_WAY * cuv_estimate_speed (estimate) / body->size +
            (length > *usual ? U_GAIN : 0));
    gfloat before = fabsf (length - gain - *usual),
           after = fabsf (length - *usual);

    doubt = gain < 0 ? DOUBT_OF_LOSS : DOUBT_OF_GAIN;
    belief = learn_misfit (body, axis, gain, cuv_seconds (follower->step));
    if (after < before) {
      gfloat share = (before - after) / fabsf (gain);
      belief = MAX (belief, U_BELIEF * share);
      doubt *= 1 - share;
    }
    if (body->id == 0 ||
        cuv_follower_is_border (follower, seen, axis, CUV_LOW) ||
        cuv_follower_is_border (follower, seen, axis, CUV_HIGH))
      *usual = length;
    else
      *usual += CLAMP (length - *usual, -rate * *usual, rate * *usual);
  } else {
    gfloat trust = cuv_follower_get_trust (follower, body->evidence.match);

    noise /= MAX (trust, LEAST_TRUST);
  }
  for (gint end = 0; end < CUV_ENDS; end++) {
    gfloat miss = seen->edge[axis][end] - estimate->box.edge[axis][end];
    gfloat blame = MIN (cuv_square (gain), cuv_square (miss));
    /* At the border, and while little is known, the change is real. */
    gboolean is_real =
        body->id == 0 || cuv_follower_is_border (follower, seen, axis, end);

    estimate->spread[axis].edge[end] += is_real ? blame : blame * belief;
    variances[end] = is_real ? noise : noise + doubt * blame;
  }
  for (gint end = 0; end < CUV_ENDS; end++)
    cuv_estimate_correct (
        estimate, axis, end, seen->edge[axis][end], variances[end]);
}

/* Each edge of a shared region is that of the outermost track in it. Of the
 * others it only says that they lie inside. */
static void
correct_merged (CuvBody *body, const CuvFollower *follower, gint axis)
{
  const CuvEvidence *evidence = &body->evidence;
  const CuvClaim *claim = CUV_CLAIM (follower, evidence->shared);
  const CuvBox *region = CUV_BOX (follower, evidence->shared);
  CuvBox predicted = body->estimate.box;

  for (gint end = 0; end < CUV_ENDS; end++) {
    gfloat place = region->edge[axis][end], edge = predicted.edge[axis][end];
    gfloat beyond = cuv_outwards (end) * (place - edge);

    if (beyond < 0 || edge == claim->sharers.edge[axis][end])
      cuv_estimate_correct (&body->estimate, axis, end, place,
          get_edge_variance (body) + DOUBT_IN_MERGE * cuv_square (beyond));
  }
  {
    gfloat lack = (MIN (body->usual[axis], cuv_box_length (region, axis)) -
                      cuv_box_length (&body->estimate.box, axis)) *
        MIN (1, U_MERGE * cuv_seconds (follower->step));
    body->estimate.box.edge[axis][CUV_LOW] -= lack / 2;
    body->estimate.box.edge[axis][CUV_HIGH] += lack / 2;
  }
}

/* A track inside a region that another fills alone may not be there at all. */
static gboolean
shows_in_merge (const CuvBody *body, const CuvFollower *follower)
{
  gint shared = body->evidence.shared;

  return shared == body->evidence.match ||
      cuv_box_area (CUV_BOX (follower, shared)) >
      CROWDED * CUV_CLAIM (follower, shared)->largest_sharer;
}

/* A body that stands loses its pixels to the background, and stays the same. */
static void
learn_mass (CuvBody *body, gfloat seconds)
{
  gfloat gain = body->evidence.mass - body->mass;
  gfloat rate = gain > 0
      ? 4 * MASS_RATE
      : MASS_RATE * cuv_estimate_speed (&body->estimate) / body->size;

  body->mass += gain * MIN (1, rate * seconds);
}

gboolean
cuv_body_correct (CuvBody *body, const CuvFollower *follower)
{
  body->is_merged = body->evidence.shared != CUV_NONE;
  if (!body->is_merged && body->evidence.parts == CUV_NONE)
    return FALSE;
  for (gint axis = 0; axis < CUV_AXES; axis++) {
    if (body->is_merged)
      correct_merged (body, follower, axis);
    else
      correct_alone (body, follower, axis);
  }
  cuv_body_set_box (body, &body->estimate.box);
  if (body->is_merged)
    return shows_in_merge (body, follower);
  learn_mass (body, cuv_seconds (follower->step));
  return TRUE;
}
