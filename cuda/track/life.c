/* The life of a track: when it has proved itself, when it stands, for how long
 * it is predicted, and when it ends. */
#include "track/follower-private.h"

/* Seconds over which a track's presence is averaged. */
#define PRESENCE_TIME 1.5F
/* Seconds for which an unseen track's box is reported. */
#define REGION_PREDICTION 0.2F
#define DETECTION_PREDICTION 0.25F
/* Seconds for which a track on trial may be missed. Some detectors skip frames.
 */
#define DETECTION_PATIENCE 0.5F
#define REGION_PATIENCE 0.1F

/* A region proves itself by going straight for this many sizes, and by sweeping
 * this share of the frame. So the smaller it is, the further it must go. */
#define PROVING_WAY 0.15F
#define PROVING_SWEEP 0.0015F
#define PROVING_STRAIGHTNESS 0.85F
#define PROVING_TIME 0.15F
#define PROVING_SIGHTINGS 3
#define MILESTONE_DISTANCE 0.2F /* in sizes, so that jitter makes no way */
/* One that comes straight at the camera only grows. After this many seconds,
 * this share of its gain in size counts as its way. */
#define GROWING_TIME 1.0F
#define WAY_OF_GROWTH 0.5F
/* A detection does so by being seen again, as confidently as is usual and clear
 * of other tracks, or else by lasting for this many seconds. */
#define PROVING_CREDIT 0.99F
#define LONGEST_TRIAL 1.0F
#define COST_OF_COVER 1.2F

/* A body stands if it has kept within this many sizes for this many seconds. */
#define STAND_RADIUS 0.25F
#define STAND_TIME 1.0F
/* It must have come there, sweeping this share of the frame. And for this many
 * seconds it must have shown less than this share of its mass, since it is
 * learnt as background bit by bit: one that is gone at once has left. */
#define TRAVEL_SWEEP 0.01F
#define FADE_TIME 0.2F
#define FADING 0.7F
/* First it must have been there whole for this many seconds, unlike the shadow
 * that is left at the border. */
#define WHOLE_TIME 0.15F
/* It crumbles if, after this many seconds in a place and below this speed in
 * sizes a second, less than this share of its mass shows, and none of that
 * further than this many sizes outside its box. */
#define CRUMBLING_TIME 0.5F
#define CRUMBLING_PACE 0.2F
#define CRUMBLING_MASS 0.5F
#define CRUMBLING_MARGIN 0.07F
/* After this many seconds in a place, crumbs show that it is still there. */
#define HALT_TIME 0.3F
/* Unseen, it is kept for at most this many times as long as it was seen there.
 */
#define STILL_PER_STOOD 10.0F

/* The share of the frame that it covers on a @way. */
static gfloat
find_sweep (const CuvBody *body, const CuvFollower *follower, gfloat way)
{
  return way * sqrtf (2 * body->mass) /
      (follower->extent[CUV_X] * follower->extent[CUV_Y]);
}

/* A region that wavers gets a new trial, in case it sets off later. */
static void
try_region (CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *box = &body->estimate.box;
  CuvTrial *trial = &body->trial;
  gfloat hop = cuv_box_distance (box, &trial->milestone);

  trial->is_confirmed |=
      follower->input.observations[body->evidence.parts].is_confirmed;
  if (hop < MILESTONE_DISTANCE * body->size)
    return;
  trial->path += hop;
  trial->milestone = *box;
  if (cuv_box_distance (box, &trial->first_box) <
      PROVING_STRAIGHTNESS * trial->path)
    *trial = (CuvTrial){ .first_box = *box,
      .first_moment = follower->input.moment,
      .milestone = *box };
}

static void
try_detection (CuvBody *body, const CuvFollower *follower)
{
  gint match = body->evidence.match;
  gfloat credit = cuv_follower_get_trust (follower, match) *
      (1 - COST_OF_COVER * CUV_CLAIM (follower, match)->covered);

  body->trial.credit +=
      MAX (credit, cuv_seconds (follower->step) / LONGEST_TRIAL);
}

static void
stay (CuvBody *body, const CuvFollower *follower)
{
  gfloat seconds = cuv_seconds (follower->step);

  if (!body->is_merged) {
    body->stood += seconds;
    body->faded += body->evidence.mass < FADING * body->mass ? seconds : 0;
  }
  body->has_halted |= body->stood - body->faded >= WHOLE_TIME;
  body->is_standing = body->has_travelled && body->stood >= STAND_TIME &&
      body->faded >= FADE_TIME && body->has_halted;
  if (body->is_standing)
    body->rested = follower->input.moment.time;
}

static void
watch_stand (CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *box = &body->estimate.box;
  gfloat way = cuv_box_distance (box, &body->trial.first_box);

  body->has_travelled |= find_sweep (body, follower, way) >= TRAVEL_SWEEP;
  if (cuv_box_distance (box, &body->stand) > STAND_RADIUS * body->size) {
    /* One who has faded may shift its feet, but not walk off or leave. */
    if (body->is_merged || body->evidence.mass >= FADING * body->mass ||
        cuv_follower_is_cut (follower, box, CUV_X))
      body->has_halted = FALSE;
    body->stand = *box;
    body->stood = body->faded = 0;
  }
  stay (body, follower);
}

gboolean
cuv_body_is_crumbling (const CuvBody *body)
{
  const CuvBox *seen = &body->evidence.box, *box = &body->estimate.box;

  if (body->is_merged || body->stood < CRUMBLING_TIME ||
      body->evidence.mass >= CRUMBLING_MASS * body->mass ||
      body->pace >= CRUMBLING_PACE)
    return FALSE;
  for (gint axis = 0; axis < CUV_AXES; axis++)
    for (gint end = 0; end < CUV_ENDS; end++)
      if (cuv_outwards (end) * (seen->edge[axis][end] - box->edge[axis][end]) >
          CRUMBLING_MARGIN * body->size)
        return FALSE;
  return TRUE;
}

void
cuv_body_note_absence (CuvBody *body, const CuvFollower *follower)
{
  body->presence *= 1 - MIN (1, cuv_seconds (follower->step) / PRESENCE_TIME);
  if (body->is_merged || body->evidence.mass == 0 || body->stood < HALT_TIME)
    return;
  stay (body, follower);
  body->estimate.box = body->last_box;
  cuv_estimate_stop (&body->estimate);
}

void
cuv_body_note_sighting (CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *box = &body->estimate.box;

  body->seen = follower->input.moment.time;
  body->n_sightings += body->n_sightings < G_MAXUINT;
  body->last_box = *box;
  body->presence += (1 - body->presence) *
      MIN (1, cuv_seconds (follower->step) / PRESENCE_TIME);
  if (body->id == 0)
    (body->is_region ? try_region : try_detection) (body, follower);
  else if (body->is_region)
    watch_stand (body, follower);
}

/* An edge that the border holds back cannot move with the other. */
static gfloat
find_shift (const CuvFollower *follower, const CuvBox *from, const CuvBox *to,
    gint axis)
{
  return cuv_follower_is_cut (follower, from, axis)
      ? fabsf (cuv_box_middle (to, axis) - cuv_box_middle (from, axis))
      : cuv_box_shift (from, to, axis);
}

static gfloat
find_way (const CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *from = &body->trial.first_box, *to = &body->estimate.box;
  gfloat way = hypotf (find_shift (follower, from, to, CUV_X),
      find_shift (follower, from, to, CUV_Y));
  gfloat former_share =
      MAX (cuv_box_length (from, CUV_X) / cuv_box_length (to, CUV_X),
          cuv_box_length (from, CUV_Y) / cuv_box_length (to, CUV_Y));

  if (cuv_follower_since (follower, body->trial.first_moment.time) <
      GROWING_TIME)
    return way;
  return MAX (way, WAY_OF_GROWTH * (1 - former_share) * body->size);
}

gboolean
cuv_body_has_proved_itself (const CuvBody *body, const CuvFollower *follower)
{
  const CuvTrial *trial = &body->trial;
  gfloat way;

  if (!cuv_body_is_seen (body, follower) || body->is_discarded)
    return FALSE;
  /* What the first frame shows has had no chance to be seen before. */
  if (!body->is_region)
    return trial->credit >= PROVING_CREDIT || !follower->has_begun;
  if (trial->has_split_off)
    return TRUE;
  if (follower->input.needs_confirmation && !trial->is_confirmed)
    return FALSE;

  way = find_way (body, follower);
  return body->n_sightings >= PROVING_SIGHTINGS &&
      cuv_follower_since (follower, trial->first_moment.time) >= PROVING_TIME &&
      way >= PROVING_WAY * body->size &&
      (trial->is_confirmed ||
          find_sweep (body, follower, way) >= PROVING_SWEEP);
}

/* Whether it was last seen on its way out of the picture. */
static gboolean
is_leaving (const CuvBody *body, const CuvFollower *follower)
{
  for (gint axis = 0; axis < CUV_AXES; axis++) {
    gfloat velocity = body->estimate.velocity[axis];

    if (fabsf (velocity) > STAND_RADIUS / STAND_TIME * body->size &&
        cuv_follower_is_border (follower, &body->estimate.box, axis,
            velocity < 0 ? CUV_LOW : CUV_HIGH))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_outside (const CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *box = &body->estimate.box;

  for (gint axis = 0; axis < CUV_AXES; axis++)
    if (box->edge[axis][CUV_HIGH] <= 0 ||
        box->edge[axis][CUV_LOW] >= follower->extent[axis])
      return TRUE;
  return FALSE;
}

gboolean
cuv_body_has_ended (
    const CuvBody *body, const CuvFollower *follower, guint64 time)
{
  const CuvFollowerInput *input = &follower->input;
  /* The wait for the next frame is no absence, however slow the stream is. */
  guint64 wait = MAX (input->duration, follower->step) / 2 * 3;
  guint64 limit = input->max_lost_time;

  if (body->id == 0)
    limit = MIN (limit,
        (guint64) (1e9F *
            (body->is_region ? REGION_PATIENCE : DETECTION_PATIENCE)));
  else if (body->is_standing)
    limit = MAX (limit,
        MIN (input->max_still_time,
            (guint64) (1e9F * STILL_PER_STOOD * body->stood)));
  return body->is_discarded || time - body->seen > limit + wait ||
      (!cuv_body_is_seen (body, follower) && is_outside (body, follower));
}

CuvFollowedState
cuv_body_get_state (const CuvBody *body, const CuvFollower *follower)
{
  gfloat unseen = cuv_follower_since (follower, body->seen);
  gfloat known = cuv_seconds (body->seen - body->trial.first_moment.time);
  gfloat limit = body->is_region ? REGION_PREDICTION : DETECTION_PREDICTION;

  if (body->is_discarded)
    return CUV_FOLLOWED_LOST;
  if (unseen == 0 || body->is_standing)
    return CUV_FOLLOWED_PRESENT;
  if (unseen > MIN (limit, known) || body->evidence.is_covered ||
      is_leaving (body, follower))
    return CUV_FOLLOWED_LOST;
  return CUV_FOLLOWED_PREDICTED;
}
