#include "track/tracker.h"

#include <math.h>

#include "frame/rect.h"

#define SECOND G_GUINT64_CONSTANT (1000000000)
/* How long an object may be missing and keep its id. */
#define MEMORY (SECOND * 6 / 10)
#define LONGEST_PAUSE (SECOND * 5)
/* How far from its expected place an object is looked for, in its own longer
 * sides: at once, and for each second since it was seen, up to a limit. */
#define REACH 0.75
#define REACH_PER_SECOND 4.0
#define MAX_REACH 3.0
/* Boxes that do not overlap may differ this much in area. */
#define MAX_AREA_RATIO 4.0
/* Seconds over which velocity is averaged, and at most extrapolated. */
#define VELOCITY_SPAN 0.15
#define MAX_FORECAST 1.0
/* What a second of absence costs a match, so that a live object keeps its box
 * against one that was lost nearby. */
#define ABSENCE_COST 1.0
#define MAX_CANDIDATES 8

typedef struct
{
  gdouble x, y;
} Vector;

typedef struct
{
  CuvTrack track;
  guint64 seen;
  Vector velocity; /* of the centre, in pixels a second */
  gboolean has_velocity;
} Object;

/* Where an object is expected in this frame. */
typedef struct
{
  CuvRect last;
  CuvRect surroundings; /* no box outside can match */
  Vector movement;
  gdouble side, reach, absence_cost;
} Forecast;

typedef struct
{
  gdouble cost;
  guint before, now;
} Match;

struct CuvTracker
{
  GArray *objects; /* those of the last frame first, and then by age */
  GArray *tracks;
  guint64 time; /* of the last frame */
  guint last_id;
};

CuvTracker *
cuv_tracker_new (void)
{
  CuvTracker *tracker = g_new0 (CuvTracker, 1);

  tracker->objects = g_array_new (FALSE, FALSE, sizeof (Object));
  tracker->tracks = g_array_new (FALSE, FALSE, sizeof (CuvTrack));
  return tracker;
}

void
cuv_tracker_free (CuvTracker *tracker)
{
  g_array_unref (tracker->objects);
  g_array_unref (tracker->tracks);
  g_free (tracker);
}

void
cuv_tracker_forget (CuvTracker *tracker)
{
  g_array_set_size (tracker->objects, 0);
}

static gdouble
get_area (const CuvRect *box)
{
  return (gdouble) box->width * box->height;
}

static Vector
get_movement (const CuvRect *from, const CuvRect *to)
{
  return (Vector){ to->x - from->x + (to->width - from->width) / 2.0,
    to->y - from->y + (to->height - from->height) / 2.0 };
}

static gdouble
get_seconds (guint64 from, guint64 to)
{
  return (gdouble) (to - from) / SECOND;
}

/* The common length of two sides whose centres are @distance apart. */
static gdouble
get_common_length (gint a, gint b, gdouble distance)
{
  return CLAMP ((a + b) / 2.0 - fabs (distance), 0, MIN (a, b));
}

static Forecast
get_forecast (const Object *object, guint64 time)
{
  const CuvRect *last = &object->track.box;
  gdouble seconds = MIN (get_seconds (object->seen, time), MAX_FORECAST);
  Forecast forecast = {
    .last = *last,
    .movement = { object->velocity.x * seconds, object->velocity.y * seconds },
    .side = MAX (MAX (last->width, last->height), 1),
    .reach = MIN (REACH + REACH_PER_SECOND * seconds, MAX_REACH),
    .absence_cost = ABSENCE_COST * seconds,
  };
  gint margin = (gint) ceil (forecast.reach * forecast.side +
      MAX (fabs (forecast.movement.x), fabs (forecast.movement.y)));

  forecast.surroundings = (CuvRect){ last->x - margin, last->y - margin,
    last->width + 2 * margin, last->height + 2 * margin };
  return forecast;
}

static gboolean
overlap (const CuvRect *a, const CuvRect *b)
{
  return (a->x < b->x + b->width) & (b->x < a->x + a->width) &
      (a->y < b->y + b->height) & (b->y < a->y + a->height);
}

/* Lower for a better fit, and infinite if @box cannot be the object. */
static gdouble
get_cost (const Forecast *forecast, const CuvRect *box)
{
  const CuvRect *last = &forecast->last;
  Vector moved = get_movement (last, box);
  Vector miss = { moved.x - forecast->movement.x,
    moved.y - forecast->movement.y };
  gdouble distance = sqrt (miss.x * miss.x + miss.y * miss.y) / forecast->side;
  gdouble common = get_common_length (last->width, box->width, miss.x) *
      get_common_length (last->height, box->height, miss.y);
  gdouble smaller = MIN (get_area (last), get_area (box));
  gdouble larger = MAX (get_area (last), get_area (box));
  gboolean near =
      distance <= forecast->reach && larger <= MAX_AREA_RATIO * smaller;

  if (!near && common == 0 && !overlap (last, box))
    return INFINITY;
  return distance + (1 - common / MAX (smaller + larger - common, 1)) +
      (1 - smaller / MAX (larger, 1)) + forecast->absence_cost;
}

/* Appends the best few matches of one object, which bounds the sorting. */
static void
add_candidates (const CuvTracker *tracker, guint index, const GArray *followed,
    guint64 time, GArray *matches)
{
  Forecast forecast =
      get_forecast (&g_array_index (tracker->objects, Object, index), time);
  Match best[MAX_CANDIDATES + 1];
  guint n_best = 0;

  for (guint i = 0; i < followed->len; i++) {
    const CuvRect *box = &g_array_index (followed, Object, i).track.box;
    gdouble cost = overlap (&forecast.surroundings, box)
        ? get_cost (&forecast, box)
        : INFINITY;
    guint at = n_best;

    if (isinf (cost))
      continue;
    for (; at > 0 && best[at - 1].cost > cost; at--)
      best[at] = best[at - 1];
    best[at] = (Match){ cost, index, i };
    n_best = MIN (n_best + 1, MAX_CANDIDATES);
  }
  g_array_append_vals (matches, best, n_best);
}

static gint
compare_costs (gconstpointer first, gconstpointer second)
{
  const Match *a = first, *b = second;

  return (a->cost > b->cost) - (a->cost < b->cost);
}

/* Gives @now the identity of @before, which is left without one. */
static void
take_over (Object *now, Object *before)
{
  gdouble seconds = get_seconds (before->seen, now->seen);
  Vector moved = get_movement (&before->track.box, &now->track.box);
  gdouble span = before->has_velocity ? VELOCITY_SPAN : 0;
  /* A first step says little at a high frame rate, where boxes jitter. */
  gdouble total = MAX (span + seconds, VELOCITY_SPAN);

  now->velocity.x = (before->velocity.x * span + moved.x) / total;
  now->velocity.y = (before->velocity.y * span + moved.y) / total;
  now->has_velocity = TRUE;
  now->track.track_id = before->track.track_id;
  before->track.track_id = 0;
}

/* Best matches first. GLib's sort is stable, so ties are settled by order. */
static void
match (CuvTracker *tracker, GArray *followed, guint64 time)
{
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Match));

  for (guint i = 0; i < tracker->objects->len; i++)
    add_candidates (tracker, i, followed, time, matches);
  g_array_sort (matches, compare_costs);

  for (guint i = 0; i < matches->len; i++) {
    const Match *best = &g_array_index (matches, Match, i);
    Object *before = &g_array_index (tracker->objects, Object, best->before);
    Object *now = &g_array_index (followed, Object, best->now);

    if (before->track.track_id != 0 && now->track.track_id == 0)
      take_over (now, before);
  }
}

/* What counts is how long an object has been missed, which is up to the last
 * frame. So slow streams keep their ids, unless they pause altogether. */
static void
drop_lost (CuvTracker *tracker, guint64 time, guint64 hold_time)
{
  guint64 memory = MAX (hold_time, MEMORY);
  guint kept = 0;

  for (; kept < tracker->objects->len; kept++) {
    const Object *object = &g_array_index (tracker->objects, Object, kept);

    if (tracker->time - object->seen > memory ||
        time - object->seen > MAX (memory, LONGEST_PAUSE))
      break;
  }
  g_array_set_size (tracker->objects, kept);
}

static gint
compare_boxes (gconstpointer a, gconstpointer b)
{
  return cuv_rect_compare (
      &((const CuvTrack *) a)->box, &((const CuvTrack *) b)->box);
}

static gint
compare_areas (gconstpointer first, gconstpointer second)
{
  gdouble a = get_area (&((const CuvTrack *) first)->box);
  gdouble b = get_area (&((const CuvTrack *) second)->box);

  return a != b ? (a < b) - (a > b) : compare_boxes (first, second);
}

/* Lists the frame's boxes as tracks without ids, largest first, and returns
 * the first of them as objects. */
static GArray *
list_boxes (GArray *tracks, const CuvRect *boxes, guint n_boxes, guint64 time)
{
  GArray *followed = g_array_new (FALSE, FALSE, sizeof (Object));

  g_array_set_size (tracks, n_boxes);
  for (guint i = 0; i < n_boxes; i++)
    g_array_index (tracks, CuvTrack, i) = (CuvTrack){ boxes[i], 0, (gint) i };
  g_array_sort (tracks, compare_areas);

  g_array_set_size (followed, MIN (n_boxes, CUV_MAX_TRACKED));
  for (guint i = 0; i < followed->len; i++)
    g_array_index (followed, Object, i) =
        (Object){ .track = g_array_index (tracks, CuvTrack, i), .seen = time };
  return followed;
}

/* Gives each track its object's id or a new one. */
static void
assign_ids (CuvTracker *tracker, GArray *followed)
{
  for (guint i = 0; i < tracker->tracks->len; i++) {
    CuvTrack *track = &g_array_index (tracker->tracks, CuvTrack, i);
    CuvTrack *known =
        i < followed->len ? &g_array_index (followed, Object, i).track : track;

    if (known->track_id == 0) {
      tracker->last_id = tracker->last_id % G_MAXUINT + 1;
      known->track_id = tracker->last_id;
    }
    track->track_id = known->track_id;
  }
}

/* Moves the objects that no box took over to @followed, and holds their boxes.
 */
static void
keep_missing (
    CuvTracker *tracker, GArray *followed, guint64 time, guint64 hold_time)
{
  for (guint i = 0;
       i < tracker->objects->len && followed->len < 2 * CUV_MAX_TRACKED; i++) {
    Object object = g_array_index (tracker->objects, Object, i);

    if (object.track.track_id == 0)
      continue;
    object.track.source = -1;
    g_array_append_val (followed, object);
    if (hold_time > 0 && time - object.seen <= hold_time)
      g_array_append_val (tracker->tracks, object.track);
  }
}

const GArray *
cuv_tracker_update (CuvTracker *tracker, const CuvRect *boxes, guint n_boxes,
    guint64 time, guint64 hold_time)
{
  GArray *followed = list_boxes (tracker->tracks, boxes, n_boxes, time);

  drop_lost (tracker, time, hold_time);
  match (tracker, followed, time);
  assign_ids (tracker, followed);
  keep_missing (tracker, followed, time, hold_time);

  g_array_unref (tracker->objects);
  tracker->objects = followed;
  tracker->time = time;
  g_array_sort (tracker->tracks, compare_boxes);
  return tracker->tracks;
}
