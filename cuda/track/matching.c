/* Pairs each track with the observation that is most likely to be it. */
#include "track/follower-private.h"

/* Standard deviations from its prediction at which a track is still found, but
 * never more than so many sizes. */
#define GATE 2.8F
#define MAX_REACH 2.0F
/* One that overlaps this much is near, wherever its middle is. */
#define NEAR_OVERLAP 0.4F
/* Of a box's middle, in times the noise of an edge. */
#define REGION_PLACE_NOISE 1.5F
#define DETECTION_PLACE_NOISE 3.0F
/* How much a whole track's area can differ from the last. */
#define MAX_AREA_RATIO 3.0F
/* Of the logarithm of a length, between frames. */
#define WIDTH_NOISE 0.2F
#define HEIGHT_NOISE 0.3F
/* Weak observations and tracks on trial take what the others leave. */
#define COST_OF_WEAKNESS 100.0F
#define COST_OF_TRIAL 4.0F
/* So does one that is often missing, or stray detections would keep it alive.
 */
#define COST_OF_ABSENCE 3.0F
/* Of a region that is so loose that a track fits it anywhere. It must have this
 * share of the track's mass. */
#define COST_OF_LOOSENESS 2.0F
#define LOOSE_MASS 0.5F
/* A missing track is hidden if another's detection covers this share of it. */
#define HIDING_COVER 0.3F
#define REMEMBERED_DOUBTS 200

typedef struct
{
  gfloat variance[CUV_AXES], reach[CUV_AXES];
  gfloat cost; /* of a perfect fit: a vague prediction explains less */
} Expectation;

static Expectation
expect (const CuvBody *body)
{
  gfloat noise = body->is_region ? REGION_PLACE_NOISE : DETECTION_PLACE_NOISE;
  Expectation expected;

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    expected.variance[axis] = cuv_estimate_doubt (&body->estimate, axis) +
        cuv_square (noise * CUV_EDGE_NOISE * body->size) + 1;
    expected.reach[axis] =
        MIN (GATE * sqrtf (expected.variance[axis]), MAX_REACH * body->size);
  }
  expected.cost = logf (expected.variance[CUV_X] * expected.variance[CUV_Y] /
                      cuv_square (cuv_square (body->size))) /
          2 +
      (body->id == 0 ? COST_OF_TRIAL : COST_OF_ABSENCE * (1 - body->presence));
  return expected;
}

/* The negative logarithm of the likelihood, give or take a constant. */
static gfloat
find_cost (const CuvBody *body, const Expectation *expected, const CuvBox *box,
    gfloat common)
{
  const gfloat noise[CUV_AXES] = { WIDTH_NOISE, HEIGHT_NOISE };
  const CuvBox *predicted = &body->estimate.box;
  gfloat area = cuv_box_area (box), own_area = cuv_square (body->size);
  gfloat off_place = 0, off_shape = 0, off_reach = 0;
  gboolean is_near, is_alike;

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    gfloat miss = cuv_box_middle (box, axis) - cuv_box_middle (predicted, axis);
    gfloat length = cuv_box_length (box, axis);
    gfloat own_length = cuv_box_length (predicted, axis);

    off_place += cuv_square (miss) / expected->variance[axis];
    off_reach += cuv_square (miss / expected->reach[axis]);
    off_shape += cuv_square (
        2 * (length - own_length) / ((length + own_length) * noise[axis]));
  }
  is_alike = MAX (area, own_area) <= MAX_AREA_RATIO * MIN (area, own_area);
  is_near = off_reach <= 1 || common > NEAR_OVERLAP * MAX (area, own_area);
  if (!(is_near && is_alike))
    return INFINITY;
  return expected->cost + (off_place + off_shape) / 2;
}

/* Cuts a loose @region down to where the track would be in it. */
static gboolean
trim (const CuvBody *body, CuvBox *region, gfloat mass)
{
  const CuvBox whole = *region;
  gboolean is_trimmed = FALSE;

  if (!cuv_is_thin (region, mass) || mass < LOOSE_MASS * body->mass)
    return FALSE;
  for (gint axis = 0; axis < CUV_AXES; axis++) {
    gfloat *edge = region->edge[axis], length = body->usual[axis];
    gfloat start = cuv_box_middle (&body->estimate.box, axis) - length / 2;

    if (!cuv_body_is_loose_in (body, &whole, mass, axis))
      continue;
    edge[CUV_LOW] = CLAMP (start, edge[CUV_LOW], edge[CUV_HIGH] - length);
    edge[CUV_HIGH] = edge[CUV_LOW] + length;
    is_trimmed = TRUE;
  }
  return is_trimmed;
}

/* Returns how many it wrote to @pairs. */
static guint
list_pairs (CuvFollower *follower, guint index, CuvPair *pairs)
{
  CuvBody *body = CUV_BODY (follower, index);
  Expectation expected = expect (body);
  CuvBox area = cuv_box_grow (
      &body->estimate.box, expected.reach[CUV_X], expected.reach[CUV_Y]);
  guint found[CUV_MAX_NEIGHBOURS], n_pairs = 0;
  guint n_found = cuv_box_index_find (follower->index, &area, found);

  for (guint i = 0; i < n_found; i++) {
    const CuvObservation *seen = &follower->input.observations[found[i]];
    CuvBox box = *CUV_BOX (follower, found[i]);
    CuvPair pair = { .body = index, .observation = found[i] };

    if (seen->label != body->label)
      continue;
    pair.common = cuv_box_common_area (&box, &body->estimate.box);
    if (pair.common > 0 &&
        trim (body, &box, cuv_follower_get_mass (follower, (gint) found[i])))
      pair.cost = COST_OF_LOOSENESS;
    pair.cost += find_cost (body, &expected, &box, pair.common) +
        (seen->is_weak ? COST_OF_WEAKNESS : 0);
    if (isfinite (pair.cost)) {
      body->evidence.n_choices++;
      CUV_CLAIM (follower, found[i])->n_suitors++;
    }
    if (body->is_region || isfinite (pair.cost) || pair.common > 0)
      pairs[n_pairs++] = pair;
  }
  return n_pairs;
}

static gboolean
is_open (const CuvFollower *follower, const CuvPair *pair)
{
  return CUV_BODY (follower, pair->body)->evidence.match == CUV_NONE &&
      !CUV_CLAIM (follower, pair->observation)->is_matched;
}

static void
match (CuvFollower *follower, const CuvPair *pair)
{
  CuvBody *body = CUV_BODY (follower, pair->body);
  CuvClaim *claim = CUV_CLAIM (follower, pair->observation);

  body->evidence.match = (gint) pair->observation;
  body->evidence.overlap = pair->common /
      (cuv_square (body->size) +
          cuv_box_area (CUV_BOX (follower, pair->observation)) - pair->common);
  claim->owner = (gint) pair->body;
  claim->is_matched = TRUE;
}

static gint
compare_costs (gconstpointer first, gconstpointer second)
{
  const CuvPair *a = first, *b = second;

  return (a->cost > b->cost) - (a->cost < b->cost);
}

/* Never 0, so that it can divide. */
static gfloat
get_doubt (const CuvFollower *follower, gint observation)
{
  return 1.01F - follower->input.observations[observation].confidence;
}

gfloat
cuv_follower_get_trust (const CuvFollower *follower, gint observation)
{
  gfloat trust = follower->usual_doubt / get_doubt (follower, observation);

  return follower->n_doubts > 0 ? MIN (trust, 1) : 1;
}

/* Learns the detector's usual confidence, and who covers whom. */
static void
note_detection (CuvFollower *follower, const CuvPair *pair)
{
  CuvBody *body = CUV_BODY (follower, pair->body);
  CuvClaim *claim = CUV_CLAIM (follower, pair->observation);

  if (body->is_region || body->id == 0)
    return;
  if (claim->owner == (gint) pair->body) {
    follower->n_doubts = MIN (follower->n_doubts + 1, REMEMBERED_DOUBTS);
    follower->usual_doubt +=
        (get_doubt (follower, body->evidence.match) - follower->usual_doubt) /
        (gfloat) follower->n_doubts;
  } else if (body->evidence.match != CUV_NONE) {
    claim->covered +=
        pair->common / cuv_box_area (CUV_BOX (follower, pair->observation));
  } else {
    body->evidence.is_covered |=
        pair->common > HIDING_COVER * cuv_square (body->size);
  }
}

void
cuv_follower_match (CuvFollower *follower)
{
  GArray *contested = g_array_set_size (follower->contested, 0);
  guint n_pairs = 0;

  for (guint i = 0; i < follower->bodies->len; i++) {
    if (n_pairs + CUV_MAX_NEIGHBOURS > follower->pairs->len)
      g_array_set_size (follower->pairs, n_pairs + 2 * CUV_MAX_NEIGHBOURS);
    n_pairs += list_pairs (follower, i, CUV_PAIR (follower, n_pairs));
  }
  g_array_set_size (follower->pairs, n_pairs);
  for (guint i = 0; i < follower->pairs->len; i++) {
    const CuvPair *pair = CUV_PAIR (follower, i);

    if (!isfinite (pair->cost))
      continue;
    if (CUV_BODY (follower, pair->body)->evidence.n_choices > 1 ||
        CUV_CLAIM (follower, pair->observation)->n_suitors > 1)
      g_array_append_vals (contested, pair, 1);
    else
      match (follower, pair);
  }
  g_array_sort (contested, compare_costs);
  for (guint i = 0; i < contested->len; i++) {
    const CuvPair *pair = &g_array_index (contested, CuvPair, i);

    if (is_open (follower, pair))
      match (follower, pair);
  }
  for (guint i = 0; i < follower->pairs->len; i++)
    note_detection (follower, CUV_PAIR (follower, i));
}
