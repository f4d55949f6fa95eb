/* One body may be several motion regions. This gives each track its parts, and
 * notices when they are two bodies after all. */
#include "track/follower-private.h"

/* A region may be a part of a track whose box, grown by these many sizes, holds
 * this share of it. */
#define MARGIN_ACROSS 0.15F
#define MARGIN_UP 0.3F
#define PART_COVER 0.5F
/* It is one if its pixels fill this share of what it adds to the box around the
 * heavier parts. Where the track was expected, far fewer will do. */
#define FILL 0.25F
#define EXPECTED_FILL 0.05F
/* Less than this share of a track's mass says nothing of where the track is. */
#define CRUMB 0.05F
/* The parts of a new track lie within this many heights of its first. */
#define MAX_GAP 0.3F

/* Two bodies are alike: the lighter has this share of the heavier's mass. They
 * are apart by this share of the heavier's length, or are upright and side by
 * side over this share of its height. */
#define PEER_MASS 0.22F
#define SPARSE 0.6F
#define X_CAR 0.15F
#define WIDE_GAP 0.6F
#define SIDE_BY_SIDE 0.7F
/* The gap between them must travel this many sizes, and is remembered for this
 * many seconds. */
#define RIFT_TRAVEL 0.1F
#define RIFT_MEMORY 1.0F
#define SPLIT_MASS 0.6F
#define FREE_MASS 0.1F
#define X_SPLIT 0.4F

static void
claim_part (CuvFollower *follower, const CuvPair *pair)
{
  const CuvBody *body = CUV_BODY (follower, pair->body);
  const CuvBox *region = CUV_BOX (follower, pair->observation);
  CuvClaim *claim = CUV_CLAIM (follower, pair->observation);
  CuvBox surroundings;
  gfloat fit;

  if (!body->is_region || body->is_discarded || claim->n_sharers > 0 ||
      (claim->is_matched && body->id == 0))
    return;
  surroundings = cuv_box_grow (
      &body->estimate.box, MARGIN_ACROSS * body->size, MARGIN_UP * body->size);
  fit = cuv_box_common_area (region, &surroundings) / cuv_box_area (region);
  if (fit < PART_COVER)
    return;
  /* Proven tracks come first. */
  fit += pair->common / cuv_box_area (region) + (body->id != 0 ? 2.0F : 0);
  if (fit <= claim->fit)
    return;
  if (claim->is_matched)
    claim->rival = claim->owner + 1;
  claim->is_matched = FALSE;
  claim->owner = (gint) pair->body;
  claim->fit = fit;
}

static void
insert_by_mass (CuvFollower *follower, gint *list, gint part)
{
  gfloat mass = cuv_follower_get_mass (follower, part);

  while (*list != CUV_NONE && cuv_follower_get_mass (follower, *list) >= mass)
    list = &CUV_CLAIM (follower, *list)->next_part;
  CUV_CLAIM (follower, part)->next_part = *list;
  *list = part;
}

/* Takes in @part if it belongs. @expected may be NULL. */
static gboolean
try_part (const CuvFollower *follower, CuvEvidence *evidence, gint part,
    const CuvBox *expected)
{
  gfloat mass = cuv_follower_get_mass (follower, part), added, foreseen = 0;
  CuvBox whole = evidence->box;

  cuv_box_include (&whole, CUV_BOX (follower, part));
  added = cuv_box_area (&whole) - cuv_box_area (&evidence->box);
  if (expected)
    foreseen = cuv_box_common_area (&whole, expected) -
        cuv_box_common_area (&evidence->box, expected);
  if (mass < FILL * (added - foreseen) + EXPECTED_FILL * foreseen)
    return FALSE;
  evidence->box = whole;
  evidence->mass += mass;
  return TRUE;
}

/* Whether two parts look like two bodies. Sets @gap to what lies between. */
static gboolean
find_rift (const CuvBox *large, const CuvBox *small, CuvBox *gap)
{
  gfloat height = cuv_box_length (large, CUV_Y);
  gboolean is_wide = FALSE;

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    gap->edge[axis][CUV_LOW] =
        MIN (large->edge[axis][CUV_HIGH], small->edge[axis][CUV_HIGH]);
    gap->edge[axis][CUV_HIGH] =
        MAX (large->edge[axis][CUV_LOW], small->edge[axis][CUV_LOW]);
    is_wide |=
        cuv_box_length (gap, axis) > WIDE_GAP * cuv_box_length (large, axis);
  }
  CuvBox whole = *large;
  cuv_box_include (&whole, small);
  is_wide |= cuv_box_area (large) + cuv_box_area (small) <
      SPARSE * cuv_box_area (&whole);
  is_wide |= cuv_box_length (gap, CUV_Y) > X_CAR * height &&
      cuv_box_length (large, CUV_X) > height &&
      cuv_box_length (large, CUV_X) < 2 * height &&
      cuv_box_length (small, CUV_X) > cuv_box_length (small, CUV_Y) &&
      cuv_box_length (small, CUV_X) < 2 * cuv_box_length (small, CUV_Y);
  return is_wide ||
      (cuv_box_common_length (large, small, CUV_Y) > SIDE_BY_SIDE * height &&
          cuv_box_length (large, CUV_X) < height &&
          cuv_box_length (small, CUV_X) < height);
}

/* The gap that a post cuts stays where it is. One between bodies goes along, at
 * both its sides unless one is a ghost. Returns how many sides have moved. */
static gint
count_moved_sides (const CuvRift *rift, const CuvBox *gap, gfloat size)
{
  gint axis =
      cuv_box_length (gap, CUV_X) > cuv_box_length (gap, CUV_Y) ? CUV_X : CUV_Y;
  gint n_moved = 0;

  for (gint end = 0; end < CUV_ENDS; end++)
    n_moved += fabsf (gap->edge[axis][end] - rift->box.edge[axis][end]) >
        RIFT_TRAVEL * size;
  return n_moved;
}

static gint
watch_rift (const CuvFollower *follower, CuvBody *body)
{
  gint first = body->evidence.parts;
  gint second = CUV_CLAIM (follower, first)->next_part;
  CuvRift *rift = &body->rift;
  CuvBox gap;

  if (second == CUV_NONE || body->evidence.shared != CUV_NONE ||
      cuv_follower_get_mass (follower, second) <
          PEER_MASS * cuv_follower_get_mass (follower, first) ||
      cuv_follower_get_mass (follower, first) +
              cuv_follower_get_mass (follower, second) <
          SPLIT_MASS * body->mass ||
      !find_rift (CUV_BOX (follower, first), CUV_BOX (follower, second), &gap))
    return 0;
  if (rift->seen == 0 ||
      cuv_follower_since (follower, rift->seen) > RIFT_MEMORY)
    rift->box = gap;
  rift->seen = follower->input.moment.time;
  return count_moved_sides (rift, &gap, body->size);
}

/* The part ahead keeps the track, since the other may be the ghost that a body
 * leaves where it stood. */
static void
split (CuvFollower *follower, CuvBody *body, gboolean both_move)
{
  CuvEvidence *evidence = &body->evidence;
  gint kept = evidence->parts, freed = CUV_CLAIM (follower, kept)->next_part;
  gint rest = CUV_CLAIM (follower, freed)->next_part;
  gfloat lead = 0;

  for (gint axis = 0; axis < CUV_AXES; axis++)
    lead += body->estimate.velocity[axis] *
        (cuv_box_middle (CUV_BOX (follower, freed), axis) -
            cuv_box_middle (CUV_BOX (follower, kept), axis));
  if (lead > 0) {
    kept = freed;
    freed = evidence->parts;
  }
  *CUV_CLAIM (follower, freed) = CUV_UNCLAIMED;
  CUV_CLAIM (follower, freed)->has_split_off =
      body->id != 0 && both_move && X_SPLIT > 0.3F;
  CUV_CLAIM (follower, kept)->next_part = rest;
  evidence->match = evidence->parts = kept;
  cuv_body_reshape (
      body, CUV_BOX (follower, kept), cuv_follower_get_mass (follower, kept));
  body->rift.seen = 0;
  body->apart_time = 0;
}

static void
assemble (CuvFollower *follower, CuvBody *body)
{
  CuvEvidence *evidence = &body->evidence;
  gint next = CUV_CLAIM (follower, evidence->parts)->next_part;

  evidence->box = *CUV_BOX (follower, evidence->parts);
  evidence->mass = cuv_follower_get_mass (follower, evidence->parts);
  while (next != CUV_NONE) {
    gint part = next;
    CuvClaim *claim = CUV_CLAIM (follower, part);

    next = claim->next_part;
    if (!try_part (follower, evidence, part, &body->estimate.box) &&
        cuv_follower_get_mass (follower, part) > FREE_MASS * body->mass)
      claim->owner = claim->rival - 1;
  }
  if (body->is_region && evidence->mass < CRUMB * body->mass)
    evidence->parts = CUV_NONE;
}

void
cuv_follower_gather_parts (CuvFollower *follower)
{
  for (guint i = 0; i < follower->pairs->len; i++)
    claim_part (follower, CUV_PAIR (follower, i));
  for (gint i = 0; i < (gint) follower->claims->len; i++) {
    const CuvClaim *claim = CUV_CLAIM (follower, i);

    if (claim->owner != CUV_NONE && claim->n_sharers <= 1)
      insert_by_mass (
          follower, &CUV_BODY (follower, claim->owner)->evidence.parts, i);
  }
  for (guint i = 0; i < follower->bodies->len; i++) {
    CuvBody *body = CUV_BODY (follower, i);
    gint n_moved;

    if (body->evidence.parts == CUV_NONE)
      continue;
    n_moved = watch_rift (follower, body);
    if (n_moved > 0)
      split (follower, body, n_moved == CUV_ENDS);
    assemble (follower, body);
  }
  for (gint i = 0; i < (gint) follower->claims->len; i++) {
    CuvClaim *claim = CUV_CLAIM (follower, i);
    CuvBody *rival;

    if (!claim->rival)
      continue;
    rival = CUV_BODY (follower, claim->rival - 1);
    if (claim->owner != claim->rival - 1) {
      rival->is_discarded = TRUE;
    } else {
      rival->evidence.parts = i;
      claim->next_part = CUV_NONE;
      assemble (follower, rival);
    }
  }
}

void
cuv_follower_join_parts (CuvFollower *follower, CuvEvidence *evidence)
{
  const CuvObservation *observations = follower->input.observations;
  const CuvBox *first = CUV_BOX (follower, evidence->match);
  CuvBox area =
      cuv_box_grow (first, 0, MAX_GAP * cuv_box_length (first, CUV_Y));
  guint found[CUV_MAX_NEIGHBOURS];
  guint n_found = cuv_box_index_find (follower->index, &area, found);

  for (guint i = 0; i < n_found; i++) {
    CuvClaim *claim = CUV_CLAIM (follower, found[i]);
    const CuvBox *part = CUV_BOX (follower, found[i]);
    gfloat narrower =
        MIN (cuv_box_length (part, CUV_X), cuv_box_length (first, CUV_X));

    if (claim->owner == CUV_NONE &&
        observations[found[i]].label == observations[evidence->match].label &&
        2 * cuv_box_common_length (part, first, CUV_X) >= narrower &&
        try_part (follower, evidence, (gint) found[i], NULL))
      claim->owner = CUV_CLAIM (follower, evidence->match)->owner;
  }
}
