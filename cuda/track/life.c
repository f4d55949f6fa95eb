/* The life of a track: when it has proved itself, when it stands, for how long
 * it is predicted, and when it ends. */
#include "track/follower-private.h"

/* Seconds for which an unseen track's box is reported. */
#define REGION_PREDICTION 0.3F
#define DETECTION_PREDICTION 0.25F
/* Seconds for which a track on trial may be missed. Some detectors skip frames.
 */
#define DETECTION_PATIENCE 0.5F
#define REGION_PATIENCE 0.1F

/* A region proves itself by going straight for this many sizes, and by sweeping
 * this share of the frame. So the smaller it is, the further it must go. */
#define PROVING_WAY 0.15F
#define PROVING_SWEEP 0.0015F
#define PROVING_STRAIGHTNESS 0.7F
#define PROVING_TIME 0.15F
#define PROVING_SIGHTINGS 3
#define MILESTONE_DISTANCE 0.2F
/* A detection does so by being seen again, as confidently as is usual and clear
 * of other tracks, or else by lasting for this many seconds. */
#define PROVING_CREDIT 0.99F
#define LONGEST_TRIAL 1.0F
#define COST_OF_COVER 1.5F

/* A body stands if it keeps within this many sizes for this many seconds. */
#define STAND_RADIUS 0.25F
#define STAND_TIME 1.0F
#define TRAVEL_SWEEP 0.01F
#define FADING 0.7F
#define FADE_TIME 0.2F

/* A region that wavers gets a new trial, in case it sets off later. */
static void
try_region (CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *box = &body->estimate.box;
  CuvTrial *trial = &body->trial;
  gfloat hop = cuv_box_distance (box, &trial->milestone);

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

/* A body that stands is learnt as background bit by bit. One that is gone at
 * once has left, or has gone along with another. */
static void
watch_stand (CuvBody *body, const CuvFollower *follower)
{
  gfloat seconds = cuv_seconds (follower->step);
  gfloat way = cuv_box_distance (&body->estimate.box, &body->trial.first_box);

  body->has_travelled |= way * sqrtf (2 * body->mass) >=
      TRAVEL_SWEEP * follower->extent[CUV_X] * follower->extent[CUV_Y];
  if (cuv_box_distance (&body->estimate.box, &body->stand) >
      STAND_RADIUS * body->size) {
    body->stand = body->estimate.box;
    body->stood = body->faded = 0;
  }
  if (!body->is_merged) {
    body->stood += seconds;
    body->faded += body->evidence.mass < FADING * body->mass ? seconds : 0;
  }
  body->is_standing = body->has_travelled && body->stood >= STAND_TIME &&
      body->faded >= FADE_TIME;
}

void
cuv_body_note_sighting (CuvBody *body, const CuvFollower *follower)
{
  const CuvBox *box = &body->estimate.box;

  body->seen = follower->input.moment.time;
  body->n_sightings += body->n_sightings < G_MAXUINT;
  body->last_box = *box;
  if (body->id == 0)
    (body->is_region ? try_region : try_detection) (body, follower);
  else if (body->is_region)
    watch_stand (body, follower);
}

/* How far both edges have gone the same way, as a change of shape moves only
 * one. An edge that the border holds back does not count. */
static gfloat
find_shift (const CuvFollower *follower, const CuvBox *from, const CuvBox *to,
    gint axis)
{
  gfloat low = to->edge[axis][CUV_LOW] - from->edge[axis][CUV_LOW];
  gfloat high = to->edge[axis][CUV_HIGH] - from->edge[axis][CUV_HIGH];

  if (cuv_follower_is_border (follower, from, axis, CUV_LOW) ||
      cuv_follower_is_border (follower, from, axis, CUV_HIGH))
    return fabsf (low + high) / 2;
  return low * high > 0 ? MIN (fabsf (low), fabsf (high)) : 0;
}

gboolean
cuv_body_has_proved_itself (const CuvBody *body, const CuvFollower *follower)
{
  const CuvTrial *trial = &body->trial;
  const CuvBox *box = &body->estimate.box;
  gfloat way;

  if (body->seen != follower->input.moment.time || body->is_discarded)
    return FALSE;
  /* What the first frame shows has had no chance to be seen before. */
  if (!body->is_region)
    return trial->credit >= PROVING_CREDIT || !follower->has_begun;
  if (trial->has_split_off)
    return TRUE;

  way = hypotf (find_shift (follower, &trial->first_box, box, CUV_X),
      find_shift (follower, &trial->first_box, box, CUV_Y));
  return body->n_sightings >= PROVING_SIGHTINGS &&
      cuv_follower_since (follower, trial->first_moment.time) >= PROVING_TIME &&
      way >= PROVING_WAY * body->size &&
      way * sqrtf (2 * body->mass) >=
      PROVING_SWEEP * follower->extent[CUV_X] * follower->extent[CUV_Y];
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
    limit = MAX (limit, input->max_still_time);
  return body->is_discarded || time - body->seen > limit + wait ||
      (body->seen != input->moment.time && is_outside (body, follower));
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
