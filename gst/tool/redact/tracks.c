/* Gives each sighting the nearest earlier one that could be the same face.
 * Unlike a live tracker it drops nothing, as one sighting is worth hiding. */
#include "redact/tracks.h"

#include <math.h>

/* A track outlasts a gap that is within either of these. */
#define LONGEST_GAP (2 * GST_SECOND)
#define LONGEST_GAP_FRAMES 3
/* How far a face may get, in its own sizes: at once, and more each second. */
#define REACH 1.0
#define REACH_PER_SECOND 4.0
#define LARGEST_GROWTH 2.5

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
find_cost (const CuvArea *a, const CuvArea *b, gdouble seconds)
{
  gdouble width = MAX (a->right - a->left, b->right - b->left);
  gdouble height = MAX (a->bottom - a->top, b->bottom - b->top);
  gdouble growth = height / MIN (a->bottom - a->top, b->bottom - b->top);
  gdouble across = (a->left + a->right - b->left - b->right) / 2 / width;
  gdouble down = (a->top + a->bottom - b->top - b->bottom) / 2 / height;
  gdouble distance = sqrt (across * across + down * down);

  if (growth <= LARGEST_GROWTH &&
      distance <= REACH + REACH_PER_SECOND * seconds)
    return distance + (growth - 1) / 2 + seconds;
  return -1;
}

static gint
compare_pairs (gconstpointer first, gconstpointer second)
{
  const Pair *a = first, *b = second;

  return (a->cost > b->cost) - (a->cost < b->cost);
}

/* Leaves in @ends the last sightings of the tracks that @frame may continue. */
static void
forget_ends (
    const CuvFootage *footage, const CuvLink *links, GArray *ends, guint frame)
{
  for (guint i = ends->len; i-- > 0;) {
    guint end = g_array_index (ends, guint, i);
    guint last = get_sighting (footage, end)->frame;

    if (links[end].next != CUV_NO_SIGHTING ||
        (frame - last > LONGEST_GAP_FRAMES &&
            measure_gap (footage, last, frame) > LONGEST_GAP))
      g_array_remove_index_fast (ends, i);
  }
}

static void
add_pairs (
    const CuvFootage *footage, const GArray *ends, guint later, GArray *pairs)
{
  const CuvSighting *now = get_sighting (footage, later);

  for (guint i = 0; i < ends->len; i++) {
    guint earlier = g_array_index (ends, guint, i);
    const CuvSighting *then = get_sighting (footage, earlier);
    Pair pair = { find_cost (&then->area, &now->area,
                      (gdouble) measure_gap (footage, then->frame, now->frame) /
                          GST_SECOND),
      earlier, later };

    if (pair.cost >= 0)
      g_array_append_val (pairs, pair);
  }
}

static void
link_cheapest (GArray *pairs, CuvLink *links)
{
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

CuvLink *
cuv_link_sightings (const CuvFootage *footage)
{
  guint count = footage->sightings->len, end = 0;
  CuvLink *links = g_new0 (CuvLink, count);
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (Pair));

  for (guint first = 0; first < count; first = end) {
    guint frame = get_sighting (footage, first)->frame;

    forget_ends (footage, links, ends, frame);
    g_array_set_size (pairs, 0);
    for (; end < count && get_sighting (footage, end)->frame == frame; end++) {
      links[end] = (CuvLink){ CUV_NO_SIGHTING, CUV_NO_SIGHTING };
      add_pairs (footage, ends, end, pairs);
    }
    link_cheapest (pairs, links);
    for (guint i = first; i < end; i++)
      g_array_append_val (ends, i);
  }
  return links;
}
