/* Joins the events of neighbouring parts into those of a single pass. */
#include "scan/event.h"

/* Events are reported late, so the part that ends at the seam misses motion
 * that began, and crossings that were made, up to this long before it. */
#define MOTION_DELAY (10 * GST_SECOND)
#define CROSSING_DELAY (3 * GST_SECOND)
/* By which two passes may differ on the time of one thing. */
#define TOLERANCE GST_SECOND

static void
free_event (gpointer data)
{
  CuvEvent *event = data;

  if (!event)
    return;
  g_free (event->place);
  g_free (event->direction);
  g_clear_pointer (&event->thumbnail, g_bytes_unref);
  g_free (event->clip);
  g_free (event);
}

GPtrArray *
cuv_events_new (void)
{
  return g_ptr_array_new_with_free_func (free_event);
}

static gint
compare_events (gconstpointer first, gconstpointer second)
{
  const CuvEvent *a = *(CuvEvent *const *) first;
  const CuvEvent *b = *(CuvEvent *const *) second;

  if (a->begin != b->begin)
    return a->begin < b->begin ? -1 : 1;
  return strcmp (a->place, b->place);
}

void
cuv_events_sort (GPtrArray *events)
{
  g_ptr_array_sort (events, compare_events);
}

static gboolean
is_alike (const CuvEvent *a, const CuvEvent *b)
{
  return g_str_equal (a->place, b->place) &&
      g_strcmp0 (a->direction, b->direction) == 0;
}

/* The one of the @n_earlier that @motion goes on with, or NULL. Once the later
 * part has seen an event too, it knows best where that ends. */
static CuvEvent *
find_beginning (const GPtrArray *events, guint n_earlier,
    const CuvEvent *motion, GstClockTime gap, gboolean *has_twin)
{
  for (guint i = n_earlier; i-- > 0;) {
    CuvEvent *earlier = events->pdata[i];

    if (is_alike (earlier, motion) && earlier->begin <= motion->end &&
        earlier->end + (has_twin[i] ? 0 : gap) >= motion->begin) {
      has_twin[i] = TRUE;
      return earlier;
    }
  }
  return NULL;
}

static void
extend (CuvEvent *earlier, CuvEvent *motion)
{
  earlier->end = MAX (earlier->end, motion->end);
  if (motion->thumbnail && motion->prominence > earlier->prominence) {
    g_clear_pointer (&earlier->thumbnail, g_bytes_unref);
    earlier->thumbnail = g_steal_pointer (&motion->thumbnail);
    earlier->prominence = motion->prominence;
  }
}

/* Each earlier crossing stands for one later one, as people walk in pairs. */
static gboolean
find_twin (const GPtrArray *events, guint n_earlier, const CuvEvent *crossing,
    gboolean *has_twin)
{
  for (guint i = 0; i < n_earlier; i++) {
    const CuvEvent *earlier = events->pdata[i];

    if (!has_twin[i] && is_alike (earlier, crossing) &&
        earlier->begin <= crossing->begin + TOLERANCE &&
        crossing->begin <= earlier->begin + TOLERANCE) {
      has_twin[i] = TRUE;
      return TRUE;
    }
  }
  return FALSE;
}

static guint
find_last_track (const GPtrArray *events)
{
  guint last = 0;

  for (guint i = 0; i < events->len; i++)
    last = MAX (last, ((const CuvEvent *) events->pdata[i])->track_id);
  return last;
}

void
cuv_events_join (
    GPtrArray *events, GPtrArray *later, GstClockTime seam, GstClockTime gap)
{
  guint n_earlier = events->len, last_track = find_last_track (events);
  g_autofree gboolean *has_twin = g_new0 (gboolean, n_earlier);

  cuv_events_sort (later);
  for (guint i = 0; i < later->len; i++) {
    CuvEvent *event = later->pdata[i];

    if (event->direction) {
      if (find_twin (events, n_earlier, event, has_twin) ||
          event->begin + CROSSING_DELAY < seam)
        continue;
      event->track_id += last_track;
    } else {
      CuvEvent *earlier =
          find_beginning (events, n_earlier, event, gap, has_twin);

      if (event->end + TOLERANCE < seam)
        continue;
      if (earlier) {
        extend (earlier, event);
        continue;
      }
      event->begin = MAX (event->begin, seam - MIN (seam, MOTION_DELAY));
    }
    g_ptr_array_add (events, g_steal_pointer (&later->pdata[i]));
  }
}
