/* Gives boxes the ids of the tracks that they continue. */
#include "track/tracker.h"

#include "frame/rect.h"
#include "track/box-grid.h"
#include "track/forecast.h"

#define SECOND G_GUINT64_CONSTANT (1000000000)
/* How long an object may be missing and keep its id. */
#define MEMORY (SECOND * 6 / 10)
#define LONGEST_PAUSE (SECOND * 5)
#define MAX_OBJECTS (2 * CUV_MAX_TRACKED)
/* For each object, which bounds the work on a crowd of overlapping boxes. */
#define MAX_CANDIDATES 8

typedef struct
{
  CuvSighting sighting;
  guint64 seen;
  guint id; /* 0 before it has one, and after it has passed it on */
} Object;

typedef struct
{
  gfloat cost;
  guint16 before, now;
} Match;

struct CuvTracker
{
  GArray *tracks;
  guint64 time; /* of the last frame */
  guint last_id;
  /* One list is of earlier frames, and the other is being made for this one.
   * A frame's own objects come first, and then the missing ones by age. */
  Object lists[2][MAX_OBJECTS], *before, *now;
  guint n_before, n_now;
  CuvBoxGrid grids[CUV_MAX_TRACKED / CUV_GRID_BOXES];
  Match matches[MAX_OBJECTS * MAX_CANDIDATES + 1];
};

CuvTracker *
cuv_tracker_new (void)
{
  CuvTracker *tracker = g_new0 (CuvTracker, 1);

  tracker->tracks = g_array_new (FALSE, FALSE, sizeof (CuvTrack));
  tracker->before = tracker->lists[0];
  tracker->now = tracker->lists[1];
  return tracker;
}

void
cuv_tracker_free (CuvTracker *tracker)
{
  g_array_unref (tracker->tracks);
  g_free (tracker);
}

void
cuv_tracker_forget (CuvTracker *tracker)
{
  tracker->n_before = 0;
}

static gfloat
get_seconds_unseen (const CuvTracker *tracker, const Object *object)
{
  return (gfloat) (gint64) (tracker->time - object->seen) * (1.0F / SECOND);
}

/* Writes an earlier object's best matches, and returns how many. */
static guint
find_candidates (const CuvTracker *tracker, guint before, Match *best)
{
  const Object *object = &tracker->before[before];
  CuvForecast forecast =
      cuv_forecast (&object->sighting, get_seconds_unseen (tracker, object));
  guint n_best = 0;

  for (guint first = 0; first < tracker->n_now; first += CUV_GRID_BOXES) {
    guint64 nearby = cuv_box_grid_find (
        &tracker->grids[first / CUV_GRID_BOXES], &forecast.surroundings);

    for (; nearby != 0; nearby &= nearby - 1) {
      guint now = first + __builtin_ctzll (nearby), at = n_best;
      gfloat cost =
          cuv_forecast_get_cost (&forecast, &tracker->now[now].sighting.box);

      if (isinf (cost))
        continue;
      for (; at > 0 && best[at - 1].cost > cost; at--)
        best[at] = best[at - 1];
      best[at] = (Match){ cost, before, now };
      n_best = MIN (n_best + 1, MAX_CANDIDATES);
    }
  }
  return n_best;
}

/* Makes the matches that are the best of both their sides, which is the same
 * as taking the best first, without sorting. Returns how many are still open.
 */
static guint
settle_matches (CuvTracker *tracker, guint n_matches)
{
  Match *matches = tracker->matches;
  gfloat lowest[CUV_MAX_TRACKED];
  guint n_open = 0;

  for (guint i = 0; i < n_matches; i++)
    lowest[matches[i].now] = INFINITY;
  for (guint i = 0; i < n_matches; i++)
    lowest[matches[i].now] = MIN (lowest[matches[i].now], matches[i].cost);

  for (guint i = 0; i < n_matches; i++) {
    Object *before = &tracker->before[matches[i].before];
    Object *now = &tracker->now[matches[i].now];
    gboolean first_choice =
        i == 0 || matches[i - 1].before != matches[i].before;

    if (first_choice && now->id == 0 &&
        matches[i].cost == lowest[matches[i].now]) {
      cuv_sighting_follow (&now->sighting, &before->sighting,
          get_seconds_unseen (tracker, before));
      now->id = before->id;
      before->id = 0;
    }
  }

  for (guint i = 0; i < n_matches; i++) {
    Match match = matches[i];

    matches[n_open] = match;
    n_open += (tracker->before[match.before].id != 0) &
        (tracker->now[match.now].id == 0);
  }
  return n_open;
}

static void
match_objects (CuvTracker *tracker)
{
  guint n_matches = 0;

  for (guint first = 0; first < tracker->n_now; first += CUV_GRID_BOXES) {
    guint n_boxes = MIN (tracker->n_now - first, CUV_GRID_BOXES);
    CuvRect boxes[CUV_GRID_BOXES];

    for (guint i = 0; i < n_boxes; i++)
      boxes[i] = tracker->now[first + i].sighting.box;
    cuv_box_grid_fill (&tracker->grids[first / CUV_GRID_BOXES], boxes, n_boxes);
  }
  for (guint i = 0; i < tracker->n_before; i++)
    n_matches += find_candidates (tracker, i, tracker->matches + n_matches);
  while (n_matches > 0)
    n_matches = settle_matches (tracker, n_matches);
}

/* What counts is how long an object has been missed, which is up to the last
 * frame. So slow streams keep their ids, unless they pause altogether. */
static void
drop_lost (CuvTracker *tracker, guint64 time, guint64 hold_time)
{
  guint64 memory = MAX (hold_time, MEMORY);

  for (; tracker->n_before > 0; tracker->n_before--) {
    guint64 seen = tracker->before[tracker->n_before - 1].seen;

    if (tracker->time - seen <= memory &&
        time - seen <= MAX (memory, LONGEST_PAUSE))
      break;
  }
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
  const CuvTrack *a = first, *b = second;

  return b->box.width * b->box.height - a->box.width * a->box.height;
}

/* Lists the frame's boxes as tracks, and the first of those as objects. */
static void
list_boxes (CuvTracker *tracker, const CuvRect *boxes, guint n_boxes)
{
  GArray *tracks = g_array_set_size (tracker->tracks, n_boxes);

  for (guint i = 0; i < n_boxes; i++)
    g_array_index (tracks, CuvTrack, i) = (CuvTrack){ boxes[i], 0, (gint) i };
  if (n_boxes > CUV_MAX_TRACKED)
    g_array_sort (tracks, compare_areas);

  tracker->n_now = MIN (n_boxes, CUV_MAX_TRACKED);
  for (guint i = 0; i < tracker->n_now; i++)
    tracker->now[i] = (Object){
      .sighting.box = g_array_index (tracks, CuvTrack, i).box,
      .seen = tracker->time,
    };
}

static void
assign_ids (CuvTracker *tracker)
{
  for (guint i = 0; i < tracker->tracks->len; i++) {
    CuvTrack *track = &g_array_index (tracker->tracks, CuvTrack, i);
    guint *id = i < tracker->n_now ? &tracker->now[i].id : &track->track_id;

    if (*id == 0)
      *id = tracker->last_id = tracker->last_id % G_MAXUINT + 1;
    track->track_id = *id;
  }
}

/* Carries over the objects that no box matched, and holds their boxes. */
static void
keep_missing (CuvTracker *tracker, guint64 hold_time)
{
  for (guint i = 0; i < tracker->n_before && tracker->n_now < MAX_OBJECTS;
       i++) {
    const Object *object = &tracker->before[i];

    tracker->now[tracker->n_now] = *object;
    tracker->n_now += object->id != 0;
    if (hold_time > 0 && object->id != 0 &&
        tracker->time - object->seen <= hold_time) {
      CuvTrack held = { object->sighting.box, object->id, -1 };

      g_array_append_val (tracker->tracks, held);
    }
  }
}

/* Boxes usually arrive in order. */
static void
sort_tracks (GArray *tracks)
{
  for (guint i = 1; i < tracks->len; i++) {
    const CuvTrack *track = &g_array_index (tracks, CuvTrack, i);

    if (compare_boxes (track - 1, track) > 0) {
      g_array_sort (tracks, compare_boxes);
      return;
    }
  }
}

const GArray *
cuv_tracker_update (CuvTracker *tracker, const CuvRect *boxes, guint n_boxes,
    guint64 time, guint64 hold_time)
{
  Object *spare = tracker->before;

  drop_lost (tracker, time, hold_time);
  tracker->time = time;
  list_boxes (tracker, boxes, n_boxes);
  match_objects (tracker);
  assign_ids (tracker);
  keep_missing (tracker, hold_time);
  sort_tracks (tracker->tracks);

  tracker->before = tracker->now;
  tracker->n_before = tracker->n_now;
  tracker->now = spare;
  return tracker->tracks;
}
