/* Two people side by side may never part. This learns what one looks like, and
 * divides a track that has the height of one and the bulk of two. */
#include "track/follower-private.h"

/* Of one who walks, in sizes a second. */
#define LEAST_PACE 0.3F
/* A couple, in times the measures of one. Cars are wider and heavier. */
#define LEAST_HEIGHT 0.85F
#define MOST_HEIGHT 1.3F
#define LEAST_WIDTH 1.4F
#define LEAST_MASS 1.5F
#define MOST_BULK 2.6F
/* Shares of its box that it fills: more than a cyclist, less than a crate. */
#define LEAST_COUPLE_FILL 0.48F
#define MOST_COUPLE_FILL 0.82F
/* Seconds for which a track must seem to be one. */
#define COUPLE_TIME 0.4F
/* A region is one person if its height and mass are within these shares of
 * one's. Its track has taken in another if it is this many times as long. */
#define HEIGHT_SPREAD 0.12F
#define MASS_SPREAD 0.3F
#define SWOLLEN 1.3F

static gboolean
is_between (gfloat value, gfloat least, gfloat most)
{
  return value >= least && value <= most;
}

static gboolean
is_in_full_view (const CuvFollower *follower, const CuvBody *body)
{
  const CuvBox *box = &body->evidence.box;

  return body->is_region && !body->is_discarded && !body->is_merged &&
      body->evidence.parts != CUV_NONE &&
      !cuv_follower_is_cut (follower, box, CUV_X) &&
      !cuv_follower_is_cut (follower, box, CUV_Y);
}

/* What is left when one of two has gone must not keep the shape of both. */
static void
shed_bulk (const CuvStature *one, CuvBody *body, gfloat height)
{
  const CuvEvidence *evidence = &body->evidence;

  if ((body->usual[CUV_X] > SWOLLEN * one->width * height ||
          body->usual[CUV_Y] > SWOLLEN * height) &&
      fabsf (cuv_box_length (&evidence->box, CUV_Y) - height) <
          HEIGHT_SPREAD * height &&
      fabsf (evidence->mass / (one->mass * cuv_square (height)) - 1) <
          MASS_SPREAD)
    cuv_body_reshape (body, &evidence->box, evidence->mass);
}

static void
watch_single (CuvFollower *follower, CuvBody *body, gfloat usual_height)
{
  const CuvEvidence *evidence = &body->evidence;

  if (!cuv_looks_single (&evidence->box))
    return;
  body->single_time += cuv_seconds (follower->step);
  if (body->id == 0)
    return;
  if (usual_height > 0)
    shed_bulk (&follower->stature, body, usual_height);
  if (body->pace >= LEAST_PACE && follower->step > 0)
    cuv_stature_learn (&follower->stature, &evidence->box, evidence->mass,
        follower->extent[CUV_Y], body->pace * cuv_seconds (follower->step));
}

static gboolean
looks_like_couple (
    const CuvStature *one, const CuvEvidence *evidence, gfloat usual_height)
{
  const CuvBox *box = &evidence->box;
  gfloat height = cuv_box_length (box, CUV_Y);

  return is_between (
             height, LEAST_HEIGHT * usual_height, MOST_HEIGHT * usual_height) &&
      is_between (cuv_box_length (box, CUV_X) / (one->width * height),
          LEAST_WIDTH, MOST_BULK) &&
      is_between (evidence->mass / (one->mass * cuv_square (height)),
          LEAST_MASS, MOST_BULK) &&
      is_between (evidence->mass / cuv_box_area (box), LEAST_COUPLE_FILL,
          MOST_COUPLE_FILL);
}

static void
take_side (CuvBody *body, gint end, gfloat width)
{
  CuvBox box = body->evidence.box;

  box.edge[CUV_X][!end] = box.edge[CUV_X][end] - cuv_outwards (end) * width;
  cuv_body_reshape (body, &box, body->evidence.mass / 2);
  body->last_box = body->stand = box;
  body->couple_time = 0;
  body->is_merged = TRUE;
}

static void
divide (CuvFollower *follower, CuvBody *body)
{
  const CuvBox *both = &body->evidence.box;
  gfloat width = follower->stature.width * cuv_box_length (both, CUV_Y);
  gint kept = cuv_box_middle (&body->estimate.box, CUV_X) >
      cuv_box_middle (both, CUV_X);
  CuvBody partner = *body;

  take_side (body, kept, width);
  take_side (&partner, !kept, width);
  partner.id = 0;
  partner.evidence = CUV_NO_EVIDENCE;
  partner.trial.has_split_off = TRUE;
  if (!cuv_body_has_come_as_two (body)) {
    partner.trial.first_box = partner.estimate.box;
    partner.trial.first_moment = follower->input.moment;
  }
  g_array_append_val (follower->bodies, partner);
}

void
cuv_follower_divide_couples (CuvFollower *follower)
{
  gfloat seconds = cuv_seconds (follower->step);
  guint n_bodies = follower->bodies->len;

  for (guint i = 0; i < n_bodies; i++) {
    CuvBody *body = CUV_BODY (follower, i);
    gfloat usual_height;

    if (!is_in_full_view (follower, body)) {
      body->couple_time = 0;
      body->single_time += body->is_merged ? seconds : 0;
      continue;
    }
    usual_height = cuv_follower_expect_height (follower, &body->evidence.box);
    if (looks_like_couple (&follower->stature, &body->evidence, usual_height)) {
      body->couple_time += seconds;
    } else {
      body->couple_time = MAX (body->couple_time - seconds, 0);
      watch_single (follower, body, usual_height);
    }
    if (body->id != 0 && body->couple_time >= COUPLE_TIME &&
        follower->bodies->len < CUV_MAX_FOLLOWED)
      divide (follower, body);
  }
}
