/* Two tracks may be one body: its upper and lower half, or the same body before
 * and after it was lost. This makes them one. */
#include "track/follower-private.h"

/* A new track is a lost one's heir if it began within this many sizes of where
 * that was last seen, and has this share of its size. */
#define HEIR_DISTANCE 0.3F
#define HEIR_SIZE 0.5F
/* A standing track of which less than this share shows is as good as lost. */
#define FADED 0.5F

/* Tracks are close within this many sizes of the larger. One that has been
 * clear of all others for this many seconds is a body of its own. */
#define CLOSE 0.5F
#define DISTINCT_TIME 1.0F
/* A piece has this much of its width in line with the rest of its body, and
 * drifts from it by at most this many sizes a second. */
#define IN_LINE 0.7F
#define DRIFT 1.2F
#define SLIMMEST 4.0F
#define SQUATTEST 1.5F
#define X_FLAT 0.55F
#define X_TOUCH 0.2F
#define X_HALF 0.3F
#define X_PEER 0.7F
/* Seconds for which a proven track must seem to be a piece. */
#define PIECE_TIME 0.5F

static gboolean
is_heir (const CuvFollower *follower, const CuvBody *lost, const CuvBody *heir)
{
  gfloat reach = HEIR_DISTANCE * lost->size;
  CuvBox near;

  if (lost->id == 0 || heir->id != 0 || lost->is_merged ||
      heir->size < HEIR_SIZE * lost->size)
    return FALSE;
  if (lost->evidence.parts != CUV_NONE &&
      !(lost->is_standing && lost->evidence.mass < FADED * lost->mass))
    return FALSE;
  near = cuv_box_grow (&lost->last_box, reach, reach);
  return cuv_box_common_area (&near, &heir->trial.first_box) > 0 &&
      cuv_body_has_proved_itself (heir, follower);
}

static gboolean
is_piece (const CuvBody *large, const CuvBody *small)
{
  const CuvBox *rest = &large->estimate.box, *piece = &small->estimate.box;
  gfloat narrower =
      MIN (cuv_box_length (rest, CUV_X), cuv_box_length (piece, CUV_X));
  gfloat drift = 0, slimness;
  CuvBox whole = *rest;

  if (MIN (small->apart_time,
          small->size > X_PEER * large->size ? large->apart_time : 1e9) >=
          DISTINCT_TIME ||
      cuv_box_common_length (rest, piece, CUV_X) < IN_LINE * narrower)
    return FALSE;
  if (cuv_box_length (piece, CUV_Y) > X_PEER * cuv_box_length (rest, CUV_Y) &&
      cuv_box_length (piece, CUV_Y) > 2 * cuv_box_length (piece, CUV_X) &&
      cuv_box_common_length (rest, piece, CUV_Y) >
          0.5F * cuv_box_length (rest, CUV_Y))
    return FALSE;
  cuv_box_include (&whole, piece);
  slimness = cuv_box_length (&whole, CUV_Y) / cuv_box_length (&whole, CUV_X);
  for (gint axis = 0; axis < CUV_AXES; axis++)
    drift += cuv_square (
        large->estimate.velocity[axis] - small->estimate.velocity[axis]);
  return drift < cuv_square (DRIFT) * cuv_box_area (&whole) &&
      slimness < SLIMMEST &&
      ((small->is_merged && small->evidence.shared == large->evidence.shared) ||
          (cuv_box_length (piece, CUV_Y) <
                  X_FLAT * cuv_box_length (rest, CUV_Y) &&
              cuv_box_common_length (rest, piece, CUV_Y) >
                  -X_TOUCH * large->size) ||
          (slimness > SQUATTEST && small->size > X_HALF * large->size));
}

static void
join (CuvBody *kept, CuvBody *piece)
{
  CuvBox whole = kept->estimate.box;

  piece->is_piece = TRUE;
  if (piece->id != 0 ? piece->piece_time < PIECE_TIME : piece->n_sightings < 2)
    return;
  /* The older id lives on. */
  if (piece->id != 0 && (kept->id == 0 || piece->id < kept->id)) {
    guint id = kept->id;

    kept->id = piece->id;
    piece->id = id;
  }
  piece->is_discarded = TRUE;
  cuv_box_include (&whole, &piece->estimate.box);
  cuv_body_reshape (kept, &whole, kept->mass + piece->mass);
  if (kept->id == 0)
    cuv_box_include (&kept->trial.first_box, &piece->trial.first_box);
}

static void
compare (CuvFollower *follower, CuvBody *body, CuvBody *other)
{
  CuvBody *large = body->size >= other->size ? body : other;
  CuvBody *small = large == body ? other : body;
  CuvBox near = cuv_box_grow (
      &large->estimate.box, CLOSE * large->size, CLOSE * large->size);

  if (body->is_discarded || other->is_discarded)
    return;
  if (is_heir (follower, body, other)) {
    other->id = body->id;
    body->id = 0;
    body->is_discarded = TRUE;
  } else if (cuv_box_common_area (&near, &small->estimate.box) > 0) {
    small->has_company = TRUE;
    large->has_company |= small->id != 0;
    if (large->seen == follower->input.moment.time &&
        (small->seen == large->seen || small->is_merged) &&
        is_piece (large, small))
      join (large, small);
  }
}

void
cuv_follower_unite_doubles (CuvFollower *follower)
{
  gfloat seconds = cuv_seconds (follower->step);

  for (guint i = 0; i < follower->pairs->len; i++) {
    const CuvPair *pair = CUV_PAIR (follower, i);
    gint owner = CUV_CLAIM (follower, pair->observation)->owner;
    CuvBody *body = CUV_BODY (follower, pair->body);

    if (body->is_region && owner != CUV_NONE && owner != (gint) pair->body)
      compare (follower, body, CUV_BODY (follower, owner));
  }
  for (guint i = 0; i < follower->bodies->len; i++) {
    CuvBody *body = CUV_BODY (follower, i);

    body->piece_time =
        MAX (0, body->piece_time + (body->is_piece ? seconds : -seconds));
    if (!body->has_company && !body->is_merged &&
        body->seen == follower->input.moment.time)
      body->apart_time += seconds;
    body->is_piece = body->has_company = FALSE;
  }
}
