/* One body may be several motion regions. This gives each track its parts. */
#include "track/follower-private.h"

/* A region may be a part of a track whose box, grown by these many sizes, holds
 * this share of it. */
#define MARGIN_ACROSS 0.15F
#define MARGIN_UP 0.3F
#define PART_COVER 0.6F
/* Ahead it is grown by the way of this many seconds, for a front that comes out
 * from behind a post. */
#define AHEAD_TIME 0.2F
/* It is one if its pixels fill this share of what it adds to the box around the
 * heavier parts. Where the track was expected, far fewer will do. */
#define FILL 0.2F
#define EXPECTED_FILL 0.05F
/* Shares of a track's mass. Less than a crumb says nothing of where it is, and
 * a region that is no part of it needs the other to go its own way. */
#define CRUMB 0.05F
#define FREE_MASS 0.1F
/* So that no track dwindles until noise keeps it alive, this share of its peak
 * mass is a crumb too, up to this share of the frame. */
#define CRUMB_OF_PEAK 0.08F
#define SPECK 0.0005F
/* The parts of a new track lie within this many heights of its first, and have
 * this much of their width in line with it. */
#define NEW_PART_GAP 0.3F
#define NEW_PART_IN_LINE 0.5F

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
  for (gint axis = 0; axis < CUV_AXES; axis++) {
    gfloat ahead = body->estimate.velocity[axis] * AHEAD_TIME;

    surroundings.edge[axis][ahead > 0] +=
        CLAMP (ahead, -body->size, body->size);
  }
  fit = cuv_box_common_area (region, &surroundings) / cuv_box_area (region);
  if (fit < PART_COVER)
    return;
  /* Proven tracks come first. */
  fit += pair->common / cuv_box_area (region) + (body->id != 0 ? 2.0F : 0);
  if (fit <= claim->fit)
    return;
  if (claim->is_matched)
    claim->rival = claim->owner;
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
  CuvBox whole = cuv_box_unite (&evidence->box, CUV_BOX (follower, part));
  gfloat added = cuv_box_area (&whole) - cuv_box_area (&evidence->box);
  gfloat mass = cuv_follower_get_mass (follower, part), foreseen = 0;

  if (expected)
    foreseen = cuv_box_common_area (&whole, expected) -
        cuv_box_common_area (&evidence->box, expected);
  if (mass < FILL * (added - foreseen) + EXPECTED_FILL * foreseen)
    return FALSE;
  evidence->box = whole;
  evidence->mass += mass;
  return TRUE;
}

static gboolean
are_crumbs (const CuvFollower *follower, const CuvBody *body)
{
  gfloat speck = SPECK * follower->extent[CUV_X] * follower->extent[CUV_Y];

  return body->evidence.mass <
      MAX (CRUMB * body->mass, MIN (CRUMB_OF_PEAK * body->peak_mass, speck));
}

static void
assemble (CuvFollower *follower, CuvBody *body)
{
  CuvEvidence *evidence = &body->evidence;
  gint part = evidence->parts;

  evidence->box = *CUV_BOX (follower, part);
  evidence->mass = cuv_follower_get_mass (follower, part);
  while ((part = CUV_CLAIM (follower, part)->next_part) != CUV_NONE) {
    if (!try_part (follower, evidence, part, &body->estimate.box) &&
        cuv_follower_get_mass (follower, part) > FREE_MASS * body->mass)
      CUV_CLAIM (follower, part)->owner = CUV_CLAIM (follower, part)->rival;
  }
  if (body->is_region && are_crumbs (follower, body))
    evidence->parts = CUV_NONE;
}

/* The track on trial gets its region back, or was only a part. */
static void
settle_rivalry (CuvFollower *follower, gint region)
{
  CuvClaim *claim = CUV_CLAIM (follower, region);
  CuvBody *rival = CUV_BODY (follower, claim->rival);

  if (claim->owner != claim->rival) {
    rival->is_discarded = TRUE;
    return;
  }
  rival->evidence.parts = region;
  claim->next_part = CUV_NONE;
  assemble (follower, rival);
}

void
cuv_follower_gather_parts (CuvFollower *follower)
{
  gint n_regions = (gint) follower->claims->len;

  for (guint i = 0; i < follower->pairs->len; i++)
    claim_part (follower, CUV_PAIR (follower, i));
  for (gint i = 0; i < n_regions; i++) {
    const CuvClaim *claim = CUV_CLAIM (follower, i);

    if (claim->owner != CUV_NONE && claim->n_sharers <= 1)
      insert_by_mass (
          follower, &CUV_BODY (follower, claim->owner)->evidence.parts, i);
  }
  for (guint i = 0; i < follower->bodies->len; i++) {
    CuvBody *body = CUV_BODY (follower, i);

    if (body->evidence.parts != CUV_NONE) {
      cuv_follower_try_split (follower, body);
      assemble (follower, body);
    }
  }
  for (gint i = 0; i < n_regions; i++) {
    if (CUV_CLAIM (follower, i)->rival != CUV_NONE)
      settle_rivalry (follower, i);
  }
}

void
cuv_follower_join_parts (CuvFollower *follower, CuvEvidence *evidence)
{
  const CuvObservation *observations = follower->input.observations;
  const CuvBox *first = CUV_BOX (follower, evidence->match);
  CuvBox area =
      cuv_box_grow (first, 0, NEW_PART_GAP * cuv_box_length (first, CUV_Y));
  guint found[CUV_MAX_NEIGHBOURS];
  guint n_found = cuv_box_index_find (follower->index, &area, found);

  for (guint i = 0; i < n_found; i++) {
    CuvClaim *claim = CUV_CLAIM (follower, found[i]);

    if (claim->owner == CUV_NONE &&
        observations[found[i]].label == observations[evidence->match].label &&
        cuv_box_is_in_line (
            CUV_BOX (follower, found[i]), first, NEW_PART_IN_LINE) &&
        try_part (follower, evidence, (gint) found[i], NULL))
      claim->owner = CUV_CLAIM (follower, evidence->match)->owner;
  }
}
