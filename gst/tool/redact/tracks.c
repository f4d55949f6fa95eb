/* Links sightings in neighbouring frames first, and then the ends of those runs
 * across gaps, best fit first. So a face that comes back gets its own track
 * again, although a neighbour appeared sooner. Unlike a live tracker this drops
 * nothing, as one sighting is worth hiding. */
#include "redact/tracks.h"

#include <math.h>

/* A track outlasts a gap that is within either of these. */
#define LONGEST_GAP (2 * GST_SECOND)
#define LONGEST_GAP_FRAMES 3
/* Of each sighting, which bounds the memory that a crowd takes. */
#define MOST_CANDIDATES 4

/* How far a face may get, in its own sizes, and by what factor it may grow. */
typedef struct
{
  gdouble at_once, per_second, growth;
} Reach;

static const Reach usual_reach = { 1, 4, 2.5 };
/* Across a gap, for a run that is faint throughout. Most of those are no faces,
 * and must not become part of one that passes by. */
static const Reach short_reach = { 0.5, 0.5, 1.5 };

typedef struct
{
  gdouble cost;
  guint earlier, later;
} Pair;

static const CuvSighting *
get_sighting (const CuvFootage *footage, guint index)
{
  return &g_array_index (footage->sightings, CuvSighting, index);
}

static GstClockTime
measure_gap (const CuvFootage *footage, guint earlier, guint later)
{
  return cuv_footage_get_time (footage, later) -
      cuv_footage_get_time (footage, earlier);
}

/* Negative if they cannot be one face. A track that was seen just now goes
 * before one that was lost at the same place. */
static gdouble
find_cost (
    const CuvArea *a, const CuvArea *b, gdouble seconds, const Reach *reach)
{
  gdouble width = MAX (a->right - a->left, b->right - b->left);
  gdouble height = MAX (a->bottom - a->top, b->bottom - b->top);
  gdouble growth = height / MIN (a->bottom - a->top, b->bottom - b->top);
  gdouble across = (a->left + a->right - b->left - b->right) / 2 / width;
  gdouble down = (a->top + a->bottom - b->top - b->bottom) / 2 / height;
  gdouble distance = sqrt (across * across + down * down);

  if (growth <= reach->growth &&
      distance <= reach->at_once + reach->per_second * seconds)
    return distance + (growth - 1 + seconds) / 2;
  return -1;
}

static gint
compare_pairs (gconstpointer first, gconstpointer second)
{
  const Pair *a = first, *b = second;

  return (a->cost > b->cost) - (a->cost < b->cost);
}

/* Fills @pairs with the best of the loose ends that @later may continue.
 * Gaps are crossed once the runs are known, which is when @in_sure_run is set.
 */
static void
find_candidates (const CuvFootage *footage, const CuvLink *links, guint later,
    const gboolean *in_sure_run, GArray *pairs)
{
  const CuvSighting *now = get_sighting (footage, later);

  g_array_set_size (pairs, 0);
  for (guint earlier = later; earlier-- > 0;) {
    const CuvSighting *then = get_sighting (footage, earlier);
    GstClockTime gap = measure_gap (footage, then->frame, now->frame);
    guint n_frames = now->frame - then->frame;
    Pair pair = { 0, earlier, later };

    if (in_sure_run ? n_frames > LONGEST_GAP_FRAMES && gap > LONGEST_GAP
                    : n_frames > 1)
      break;
    if (n_frames == 0 || links[earlier].next != CUV_NO_SIGHTING)
      continue;
    pair.cost = find_cost (&then->area, &now->area, (gdouble) gap / GST_SECOND,
        !in_sure_run || (in_sure_run[earlier] && in_sure_run[later])
            ? &usual_reach
            : &short_reach);
    if (pair.cost >= 0)
      g_array_append_val (pairs, pair);
  }
  g_array_sort (pairs, compare_pairs);
  g_array_set_size (pairs, MIN (pairs->len, MOST_CANDIDATES));
}

static void
link_loose_ends (
    const CuvFootage *footage, CuvLink *links, const gboolean *in_sure_run)
{
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  g_autoptr (GArray) best = g_array_new (FALSE, FALSE, sizeof (Pair));

  for (guint i = 0; i < footage->sightings->len; i++) {
    if (links[i].previous == CUV_NO_SIGHTING) {
      find_candidates (footage, links, i, in_sure_run, best);
      g_array_append_vals (pairs, best->data, best->len);
    }
  }
  g_array_sort (pairs, compare_pairs);
  for (guint i = 0; i < pairs->len; i++) {
    const Pair *pair = &g_array_index (pairs, Pair, i);

    if (links[pair->earlier].next == CUV_NO_SIGHTING &&
        links[pair->later].previous == CUV_NO_SIGHTING) {
      links[pair->earlier].next = pair->later;
      links[pair->later].previous = pair->earlier;
    }
  }
}

/* For each sighting, whether it or one that it is linked with is sure. */
static gboolean *
find_sure_runs (const CuvFootage *footage, const CuvLink *links)
{
  guint count = footage->sightings->len;
  gboolean *is_sure = g_new0 (gboolean, count);

  for (guint i = 0; i < count; i++)
    is_sure[i] = get_sighting (footage, i)->is_sure ||
        (links[i].previous != CUV_NO_SIGHTING && is_sure[links[i].previous]);
  for (guint i = count; i-- > 0;)
    is_sure[i] |= links[i].next != CUV_NO_SIGHTING && is_sure[links[i].next];
  return is_sure;
}

CuvLink *
cuv_link_sightings (const CuvFootage *footage)
{
  CuvLink *links = g_new0 (CuvLink, footage->sightings->len);
  g_autofree gboolean *in_sure_run = NULL;

  for (guint i = 0; i < footage->sightings->len; i++)
    links[i] = (CuvLink){ CUV_NO_SIGHTING, CUV_NO_SIGHTING };
  link_loose_ends (footage, links, NULL);
  in_sure_run = find_sure_runs (footage, links);
  link_loose_ends (footage, links, in_sure_run);
  return links;
}
