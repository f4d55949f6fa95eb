/* Two tracks may be one body: a piece and the rest of it, or the same body
 * before and after it was lost. This makes them one. */
#include "track/follower-private.h"

/* A new track is a lost one's heir if it began within this many sizes of where
 * that was last seen, and has this share of its size. */
#define HEIR_DISTANCE 0.3F
#define HEIR_SIZE 0.5F

/* Tracks are in company within this many sizes of the larger. One that has been
 * without for this many seconds is a body of its own. */
#define COMPANY 0.5F
#define DISTINCT_TIME 0.8F
/* A piece has this much of its width in line with the rest of its body, and
 * drifts from it by at most this many sizes a second. */
#define IN_LINE 0.55F
#define DRIFT 1.5F
/* Heights over widths of someone upright. No body is slimmer. */
#define SQUATTEST 1.5F
#define SLIMMEST 4.0F
/* Shares of the larger track's size: of its peer, and of its other half. */
#define PEER_SIZE 0.85F
#define HALF_SIZE 0.3F
/* A strip, such as a car's roof or shadow, has at most this share of the body's
 * height, and is within this many sizes of it. */
#define STRIP_HEIGHT 0.55F
#define STRIP_GAP 0.2F
/* In heights of a person: of two, and of the smaller of them. */
#define TWO_HIGH 1.2F
#define ONE_HIGH 0.7F
/* Seconds for which a proven track must seem to be a piece. */
#define PIECE_TIME 0.35F

static gboolean
is_heir (const CuvFollower *follower, const CuvBody *lost, const CuvBody *heir)
{
  gfloat reach = HEIR_DISTANCE * lost->size;
  CuvBox near;

  if (lost->id == 0 || heir->id != 0 || lost->is_merged ||
      heir->size < HEIR_SIZE * lost->size)
    return FALSE;
  /* What shows of one that had faded may be the ghost that it leaves. */
  if (lost->evidence.parts != CUV_NONE && !lost->is_standing)
    return FALSE;
  near = cuv_box_grow (&lost->last_box, reach, reach);
  return cuv_box_common_area (&near, &heir->trial.first_box) > 0 &&
      cuv_body_has_proved_itself (heir, follower);
}

/* By their past, or as two people of whom one is in front of the other. */
static gboolean
are_distinct (const CuvBody *large, const CuvBody *small)
{
  const CuvBox *a = &large->estimate.box, *b = &small->estimate.box;

  if (small->size <= PEER_SIZE * large->size)
    return small->apart_time >= DISTINCT_TIME;
  return MIN (small->apart_time, large->apart_time) >= DISTINCT_TIME ||
      (cuv_box_slimness (b) > SQUATTEST &&
          2 * cuv_box_common_length (a, b, CUV_Y) > cuv_box_length (a, CUV_Y));
}

static gboolean
is_too_tall (
    const CuvFollower *follower, const CuvBox *whole, const CuvBox *piece)
{
  gfloat one = cuv_follower_expect_height (follower, whole);

  return one > 0 && cuv_box_slimness (whole) > SQUATTEST &&
      cuv_box_length (whole, CUV_Y) > TWO_HIGH * one &&
      cuv_box_length (piece, CUV_Y) > ONE_HIGH * one;
}

static gboolean
is_piece (
    const CuvFollower *follower, const CuvBody *large, const CuvBody *small)
{
  const CuvBox *rest = &large->estimate.box, *piece = &small->estimate.box;
  CuvBox whole = cuv_box_unite (rest, piece);
  gfloat drift = 0;
  gboolean is_attached, is_strip, is_half;

  for (gint axis = 0; axis < CUV_AXES; axis++)
    drift += cuv_square (
        large->estimate.velocity[axis] - small->estimate.velocity[axis]);
  if (are_distinct (large, small) ||
      !cuv_box_is_in_line (rest, piece, IN_LINE) ||
      drift >= cuv_square (DRIFT) * cuv_box_area (&whole) ||
      cuv_box_slimness (&whole) >= SLIMMEST ||
      (small->id != 0 && is_too_tall (follower, &whole, piece)))
    return FALSE;

  is_attached =
      small->is_merged && small->evidence.shared == large->evidence.shared;
  is_strip = cuv_box_length (piece, CUV_Y) <
          STRIP_HEIGHT * cuv_box_length (rest, CUV_Y) &&
      cuv_box_common_length (rest, piece, CUV_Y) > -STRIP_GAP * large->size;
  is_half = cuv_box_slimness (&whole) > SQUATTEST &&
      small->size > HALF_SIZE * large->size;
  return is_attached || is_strip || is_half;
}

static void
swap_ids (CuvBody *a, CuvBody *b)
{
  guint id = a->id;

  a->id = b->id;
  b->id = id;
}

static void
join (CuvBody *kept, CuvBody *piece)
{
  CuvBox whole = cuv_box_unite (&kept->estimate.box, &piece->estimate.box);

  /* The older id lives on. */
  if (piece->id != 0 && (kept->id == 0 || piece->id < kept->id))
    swap_ids (kept, piece);
  piece->is_discarded = TRUE;
  cuv_body_reshape (kept, &whole, kept->mass + piece->mass);
  if (kept->id == 0)
    kept->trial.first_box =
        cuv_box_unite (&kept->trial.first_box, &piece->trial.first_box);
}

static void
compare_sizes (const CuvFollower *follower, CuvBody *large, CuvBody *small)
{
  gfloat reach = COMPANY * large->size;
  CuvBox near = cuv_box_grow (&large->estimate.box, reach, reach);

  if (cuv_box_common_area (&near, &small->estimate.box) == 0)
    return;
  small->has_company = TRUE;
  large->has_company |= small->id != 0;
  if (!cuv_body_is_seen (large, follower) ||
      !(cuv_body_is_seen (small, follower) || small->is_merged) ||
      !is_piece (follower, large, small))
    return;
  small->is_piece = TRUE;
  if (small->id != 0 ? small->piece_time >= PIECE_TIME : small->n_sightings > 1)
    join (large, small);
}

static void
compare (const CuvFollower *follower, CuvBody *body, CuvBody *other)
{
  if (body->is_discarded || other->is_discarded)
    return;
  if (is_heir (follower, body, other)) {
    swap_ids (body, other);
    body->is_discarded = TRUE;
  } else if (body->size >= other->size) {
    compare_sizes (follower, body, other);
  } else {
    compare_sizes (follower, other, body);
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
        cuv_body_is_seen (body, follower))
      body->apart_time += seconds;
    body->is_piece = body->has_company = FALSE;
  }
}
