/* Bodies that came into view together share one track. This notices when its
 * two heaviest parts are two bodies, and lets one of them go. */
#include "track/follower-private.h"

/* Two bodies are alike: the lighter has this share of the heavier's mass. And
 * unlike the rest of a hidden one, they have this share of the track's. */
#define PEER_MASS 0.22F
#define WHOLE_MASS 0.6F
/* They are apart by this share of the heavier's length, or their boxes fill
 * less than this share of the box around both. */
#define WIDE_GAP 0.6F
#define SPARSE 0.6F
/* Or they are upright and side by side over this share of the height, or squat
 * and queue with a gap of this share of it. */
#define SIDE_BY_SIDE 0.7F
#define QUEUE_GAP 0.15F
/* The gap between them must travel this many sizes, and is remembered for this
 * many seconds. */
#define RIFT_TRAVEL 0.1F
#define RIFT_MEMORY 1.0F
/* What a body leaves within this many seconds of standing must prove itself. */
#define GHOST_TIME 2.0F

static CuvBox
find_gap (const CuvBox *a, const CuvBox *b)
{
  CuvBox gap;

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    gap.edge[axis][CUV_LOW] =
        MIN (a->edge[axis][CUV_HIGH], b->edge[axis][CUV_HIGH]);
    gap.edge[axis][CUV_HIGH] =
        MAX (a->edge[axis][CUV_LOW], b->edge[axis][CUV_LOW]);
  }
  return gap;
}

/* Wider than tall, but not a mere strip. */
static gboolean
is_squat (const CuvBox *box)
{
  return cuv_box_slimness (box) < 1 && 2 * cuv_box_slimness (box) > 1;
}

static gboolean
look_like_two (const CuvBox *heavy, const CuvBox *light, const CuvBox *gap)
{
  CuvBox whole = cuv_box_unite (heavy, light);
  gfloat height = cuv_box_length (heavy, CUV_Y);

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    if (cuv_box_length (gap, axis) > WIDE_GAP * cuv_box_length (heavy, axis))
      return TRUE;
  }
  if (cuv_box_area (heavy) + cuv_box_area (light) <
      SPARSE * cuv_box_area (&whole))
    return TRUE;
  if (is_squat (heavy) && is_squat (light))
    return cuv_box_length (gap, CUV_Y) > QUEUE_GAP * height;
  return cuv_box_common_length (heavy, light, CUV_Y) > SIDE_BY_SIDE * height &&
      MAX (cuv_box_length (heavy, CUV_X), cuv_box_length (light, CUV_X)) <
      height;
}

/* The gap that a post cuts stays where it is. One between bodies goes along, at
 * both its sides unless one is a ghost. Returns how many sides have moved. */
static gint
watch_rift (const CuvFollower *follower, CuvBody *body, const CuvBox *gap)
{
  gint axis =
      cuv_box_length (gap, CUV_X) > cuv_box_length (gap, CUV_Y) ? CUV_X : CUV_Y;
  CuvRift *rift = &body->rift;
  gint n_moved = 0;

  if (rift->seen == 0 ||
      cuv_follower_since (follower, rift->seen + follower->step) > RIFT_MEMORY)
    rift->box = *gap;
  rift->seen = follower->input.moment.time;
  for (gint end = 0; end < CUV_ENDS; end++)
    n_moved += fabsf (gap->edge[axis][end] - rift->box.edge[axis][end]) >
        RIFT_TRAVEL * body->size;
  return n_moved;
}

/* The part ahead keeps the track, since the other may be the ghost that a body
 * leaves where it stood. */
static void
split (CuvFollower *follower, CuvBody *body, gboolean both_move)
{
  CuvEvidence *evidence = &body->evidence;
  gint kept = evidence->parts, freed = CUV_CLAIM (follower, kept)->next_part;
  gint rest = CUV_CLAIM (follower, freed)->next_part;
  gboolean may_leave_ghost = body->rested != 0 &&
      cuv_follower_since (follower, body->rested) < GHOST_TIME;
  gfloat lead = 0;

  for (gint axis = 0; axis < CUV_AXES; axis++)
    lead += body->estimate.velocity[axis] *
        (cuv_box_middle (CUV_BOX (follower, freed), axis) -
            cuv_box_middle (CUV_BOX (follower, kept), axis));
  if (lead > 0) {
    kept = freed;
    freed = evidence->parts;
  }
  CUV_CLAIM (follower, freed)->owner = CUV_NONE;
  CUV_CLAIM (follower, freed)->has_split_off =
      both_move && body->has_travelled && !may_leave_ghost;
  if (CUV_CLAIM (follower, freed)->has_split_off &&
      cuv_body_has_come_as_two (body) &&
      cuv_looks_single (CUV_BOX (follower, kept)) &&
      cuv_looks_single (CUV_BOX (follower, freed)))
    CUV_CLAIM (follower, freed)->companion = CUV_CLAIM (follower, kept)->owner;
  CUV_CLAIM (follower, kept)->next_part = rest;
  evidence->match = evidence->parts = kept;
  cuv_body_reshape (
      body, CUV_BOX (follower, kept), cuv_follower_get_mass (follower, kept));
  body->rift.seen = 0;
  body->apart_time = 0;
}

void
cuv_follower_try_split (CuvFollower *follower, CuvBody *body)
{
  gint heavy = body->evidence.parts;
  gint light = CUV_CLAIM (follower, heavy)->next_part;
  gfloat heavy_mass, light_mass;
  gint n_moved;
  CuvBox gap;

  if (light == CUV_NONE || body->evidence.shared != CUV_NONE)
    return;
  heavy_mass = cuv_follower_get_mass (follower, heavy);
  light_mass = cuv_follower_get_mass (follower, light);
  gap = find_gap (CUV_BOX (follower, heavy), CUV_BOX (follower, light));
  if (light_mass < PEER_MASS * heavy_mass ||
      light_mass + heavy_mass < WHOLE_MASS * body->mass ||
      !look_like_two (
          CUV_BOX (follower, heavy), CUV_BOX (follower, light), &gap))
    return;
  n_moved = watch_rift (follower, body, &gap);
  if (n_moved > 0)
    split (follower, body, n_moved == CUV_ENDS);
}
