/* Bodies that touch are one motion region. This finds the tracks that share it.
 */
#include "track/follower-private.h"

/* A track has merged into a region that covers this share of it, unless another
 * overlaps it this well or has this share of its mass. */
#define MERGE_COVER 0.4F
#define GOOD_OVERLAP 0.6F
#define OWN_MASS 0.6F
/* Seconds after its last sighting in which a track can enter a merge. */
#define MERGE_TIME 0.5F

static gfloat
get_cover (const CuvFollower *follower, const CuvBody *body, gint observation)
{
  return observation == CUV_NONE ? 0
                                 : cuv_box_common_area (&body->estimate.box,
                                       CUV_BOX (follower, observation));
}

static gboolean
can_merge (const CuvFollower *follower, const CuvBody *body)
{
  gint match = body->evidence.match;

  if (!body->is_region || body->id == 0 ||
      body->evidence.overlap >= GOOD_OVERLAP ||
      (match != CUV_NONE &&
          cuv_follower_get_mass (follower, match) >= OWN_MASS * body->mass))
    return FALSE;
  return body->is_merged ||
      cuv_follower_since (follower, body->seen + follower->step) <= MERGE_TIME;
}

static void
choose_region (CuvFollower *follower, const CuvPair *pair)
{
  CuvBody *body = CUV_BODY (follower, pair->body);
  CuvEvidence *evidence = &body->evidence;

  if (pair->common >= MERGE_COVER * cuv_square (body->size) &&
      can_merge (follower, body) &&
      pair->common > get_cover (follower, body, evidence->shared) &&
      pair->common > get_cover (follower, body, evidence->match))
    evidence->shared = (gint) pair->observation;
}

/* Leaves each track with one region, which it may yet have to itself. */
static void
give_up_match (CuvFollower *follower, CuvEvidence *evidence)
{
  if (evidence->shared == CUV_NONE) {
    evidence->shared = evidence->match;
  } else if (evidence->match != CUV_NONE) {
    *CUV_CLAIM (follower, evidence->match) = CUV_UNCLAIMED;
    evidence->match = CUV_NONE;
  }
}

static void
enter_region (CuvFollower *follower, guint index)
{
  const CuvBody *body = CUV_BODY (follower, index);
  CuvClaim *claim = CUV_CLAIM (follower, body->evidence.shared);

  /* A track on trial gives way, as it is most likely a part of this one. */
  if (claim->owner != CUV_NONE && CUV_BODY (follower, claim->owner)->id == 0) {
    CUV_BODY (follower, claim->owner)->is_discarded = TRUE;
    claim->owner = CUV_NONE;
  }
  /* Two tracks that took turns would keep each other alive on one body. */
  if (claim->owner == CUV_NONE ||
      body->seen > CUV_BODY (follower, claim->owner)->seen)
    claim->owner = (gint) index;
  claim->is_matched = TRUE;
  if (claim->n_sharers++ == 0)
    claim->sharers = body->estimate.box;
  claim->sharers = cuv_box_unite (&claim->sharers, &body->estimate.box);
  claim->largest_sharer = MAX (claim->largest_sharer, cuv_square (body->size));
}

static void
settle (CuvFollower *follower, guint index)
{
  CuvEvidence *evidence = &CUV_BODY (follower, index)->evidence;
  const CuvClaim *claim = CUV_CLAIM (follower, evidence->shared);

  evidence->match = claim->owner == (gint) index ? evidence->shared : CUV_NONE;
  if (claim->n_sharers == 1)
    evidence->shared = CUV_NONE;
}

void
cuv_follower_share_regions (CuvFollower *follower)
{
  guint n_bodies = follower->bodies->len;

  for (guint i = 0; i < follower->pairs->len; i++)
    choose_region (follower, CUV_PAIR (follower, i));
  for (guint i = 0; i < n_bodies; i++) {
    CuvBody *body = CUV_BODY (follower, i);

    if (body->is_region && body->id != 0)
      give_up_match (follower, &body->evidence);
  }
  for (guint i = 0; i < n_bodies; i++) {
    if (CUV_BODY (follower, i)->evidence.shared != CUV_NONE)
      enter_region (follower, i);
  }
  for (guint i = 0; i < n_bodies; i++) {
    if (CUV_BODY (follower, i)->evidence.shared != CUV_NONE)
      settle (follower, i);
  }
}
