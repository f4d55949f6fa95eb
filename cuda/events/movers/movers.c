/* Follows blobs from frame to frame, and says since when each zone has had a
 * confirmed one that moves. */
#include "events/movers/movers.h"

#include <math.h>

#include "events/movers/verdict.h"
#include "events/movers/view.h"
#include "track/tracker.h"

/* Frames that come sooner are passed over. They would tell little more, and
 * this way every test means the same at any frame rate. */
#define LEAST_INTERVAL 0.075F
#define MOST_CANDIDATES (2 * CUV_MOST_BLOBS)
/* A confirmed thing may pause or turn for so long. */
#define TRUST_SECONDS 3.0F
/* Less if it has only just passed, or where leaves may take over its trail. */
#define SHORT_TRUST_SECONDS 1.0F
/* In the sketch's pixels. */
#define LEAST_STIR 1.5F
#define SPARED_MARGIN 3

typedef struct
{
  guint id;
  guint64 last_frame;
  CuvTrail trail;
  CuvVerdict verdict;
  gboolean is_confirmed, is_sure;
  guint64 proven; /* when it last passed the tests */
  CuvMeasures rest; /* where it was when it last stirred */
} Candidate;

struct CuvMovers
{
  CuvBackend *backend;
  gint width, height;
  CuvOutliner *outliner;
  const CuvOutlines *outlines;
  CuvZoneGrid zones;
  CuvBlobFinder *finder;
  CuvTracker *tracker;

  CuvMoment now;
  gfloat seconds; /* since the last frame */
  guint64 n_frames; /* since the scene was forgotten */
  CuvView view;
  guint64 attended_until; /* a confirmed thing may be what hides the view */
  CuvSpared spared;
  /* Those past the count are never touched, and so cost no memory. */
  guint n_candidates;
  Candidate candidates[MOST_CANDIDATES];

  CuvMover movers[CUV_MOST_BLOBS];
  CuvMovement movement;
};

CuvMovers *
cuv_movers_new (CuvBackend *backend, gint width, gint height, GError **error)
{
  CuvOutliner *outliner = cuv_outliner_new (backend, width, height, error);
  CuvMovers *self;

  if (!outliner)
    return NULL;
  self = g_new0 (CuvMovers, 1);
  self->backend = backend;
  self->width = width;
  self->height = height;
  self->outliner = outliner;
  self->outlines = cuv_outliner_get_outlines (outliner);
  self->finder = cuv_blob_finder_new (self->outlines, &self->zones);
  self->tracker = cuv_tracker_new ();
  return self;
}

void
cuv_movers_free (CuvMovers *self)
{
  cuv_tracker_free (self->tracker);
  cuv_blob_finder_free (self->finder);
  cuv_zone_grid_clear (&self->zones);
  cuv_outliner_free (self->outliner);
  g_free (self);
}

gboolean
cuv_movers_fit (const CuvMovers *self, const CuvFrame *frame)
{
  return self->width == frame->width && self->height == frame->height;
}

void
cuv_movers_forget (CuvMovers *self)
{
  cuv_outliner_forget (self->outliner);
  cuv_tracker_forget (self->tracker);
  self->n_frames = 0;
  self->view.x = self->view.y = self->spared.count = 0;
  self->n_candidates = 0;
}

void
cuv_movers_start (CuvMovers *self, const CuvFrame *frame, CuvMoment now)
{
  self->seconds =
      self->n_frames > 0 ? cuv_seconds_between (self->now.time, now.time) : 0;
  self->movement.is_old = self->n_frames > 0 && self->seconds < LEAST_INTERVAL;
  if (self->movement.is_old)
    return;
  self->now = now;
  self->n_frames++;
  cuv_outliner_start (self->outliner, frame, self->seconds, &self->spared,
      self->view.light_has_changed);
  cuv_backend_mark (self->backend);
}

/* Takes the place of the one that has been gone longest, if it is new. */
static Candidate *
find_candidate (CuvMovers *self, guint id)
{
  Candidate *stalest = self->candidates;

  for (guint i = 0; i < self->n_candidates; i++) {
    Candidate *candidate = &self->candidates[i];

    if (candidate->id == id)
      return candidate;
    if (candidate->last_frame < stalest->last_frame)
      stalest = candidate;
  }
  if (self->n_candidates < MOST_CANDIDATES)
    stalest = &self->candidates[self->n_candidates++];
  stalest->id = id;
  stalest->last_frame = self->n_frames - 1;
  stalest->trail.n_steps = 0;
  stalest->verdict = CUV_VERDICT_YOUNG;
  stalest->is_confirmed = stalest->is_sure = FALSE;
  return stalest;
}

static CuvStep
measure (const CuvMovers *self, const CuvBlob *blob, guint64 n_missed)
{
  CuvStep step = { self->now, blob->zones, blob->borders, { { 0 } } };
  gint left = blob->box.x + self->view.x, top = blob->box.y + self->view.y;
  gfloat *of = step.measures.of;

  for (gint mark = 0; mark < CUV_MARKS; mark++)
    of[mark] = (gfloat) blob->counts[mark];
  of[CUV_MEASURE_X] = blob->x + (gfloat) self->view.x;
  of[CUV_MEASURE_Y] = blob->y + (gfloat) self->view.y;
  of[CUV_MEASURE_LEFT] = (gfloat) left;
  of[CUV_MEASURE_TOP] = (gfloat) top;
  of[CUV_MEASURE_RIGHT] = (gfloat) (left + blob->box.width);
  of[CUV_MEASURE_BOTTOM] = (gfloat) (top + blob->box.height);
  of[CUV_MEASURE_CELLS] = (gfloat) blob->n_cells;
  of[CUV_MEASURE_CLUTTER] =
      self->view.is_turning || self->view.is_zooming ? 1 : blob->clutter;
  of[CUV_MEASURE_HABIT] = blob->habit;
  of[CUV_MEASURE_MISSED] = (gfloat) n_missed;
  return step;
}

/* A thing that sinks into the background changes its shape too, but nothing
 * fresh appears. One that creeps is seldom a whole pixel further. */
static gboolean
stirs (Candidate *candidate, const CuvStep *step)
{
  const gfloat *now = step->measures.of;
  gfloat farthest = 0;

  for (gint i = CUV_MEASURE_X; i <= CUV_MEASURE_BOTTOM; i++)
    farthest = MAX (farthest, fabsf (now[i] - candidate->rest.of[i]));
  if (farthest < LEAST_STIR)
    return candidate->proven == step->moment.time &&
        10 * now[CUV_MARK_FRESH] >= now[CUV_MEASURE_OUTLINE];
  candidate->rest = step->measures;
  /* Fog or shade that it has merged with may go on without it. */
  return now[CUV_MARK_FRESH] >= 2 &&
      (candidate->proven == step->moment.time ||
          now[CUV_MARK_FRESH] >= 1.5F * now[CUV_MARK_RELIT]);
}

static void
note_step (CuvActivity *activity, const CuvStep *step)
{
  for (guint32 zones = step->zones; zones; zones &= zones - 1) {
    gint zone = __builtin_ctz (zones);

    if (!(activity->zones >> zone & 1)) {
      activity->zones |= 1U << zone;
      activity->first[zone] = activity->last[zone] = step->moment;
    }
    if (step->moment.time < activity->first[zone].time)
      activity->first[zone] = step->moment;
    if (step->moment.time > activity->last[zone].time)
      activity->last[zone] = step->moment;
  }
}

static void
judge (CuvMovers *self, Candidate *candidate)
{
  const CuvTrail *trail = &candidate->trail;
  CuvJudgement judgement = cuv_verdict_reach (trail, self->view.specks);
  gboolean was_confirmed = candidate->is_confirmed;

  if (cuv_verdict_confirms (judgement.verdict)) {
    candidate->is_confirmed = TRUE;
    candidate->is_sure |= judgement.is_sure;
    candidate->proven = self->now.time;
    self->attended_until = self->now.time + (guint64) (TRUST_SECONDS * 1e9);
  } else if (cuv_seconds_between (candidate->proven, self->now.time) >
      (judgement.is_restless || !candidate->is_sure ? SHORT_TRUST_SECONDS
                                                    : TRUST_SECONDS)) {
    candidate->is_confirmed = candidate->is_sure = FALSE;
  }
  if (!was_confirmed || !candidate->is_confirmed)
    candidate->verdict = judgement.verdict;
  if (was_confirmed || !candidate->is_confirmed)
    return;
  candidate->rest = cuv_trail_get (trail, 0)->measures;
  for (guint age = cuv_trail_find_onset (trail, judgement.n_steps) + 1;
       age-- > 0;)
    note_step (&self->movement.activity, cuv_trail_get (trail, age));
}

static void
spare (CuvMovers *self, CuvRect box)
{
  gint left = MAX (box.x - SPARED_MARGIN, 0);
  gint top = MAX (box.y - SPARED_MARGIN, 0);
  gint right = MIN (box.x + box.width + SPARED_MARGIN, self->outlines->width);
  gint bottom =
      MIN (box.y + box.height + SPARED_MARGIN, self->outlines->height);

  if (self->spared.count < CUV_MOST_SPARED)
    self->spared.boxes[self->spared.count++] =
        (CuvRect){ left, top, right - left, bottom - top };
}

static CuvRect
enlarge_to_frame (const CuvMovers *self, CuvRect box)
{
  gint width = self->outlines->width, height = self->outlines->height;
  gint left = box.x * self->width / width, top = box.y * self->height / height;

  return (CuvRect){ left, top,
    CUV_DIV_UP ((box.x + box.width) * self->width, width) - left,
    CUV_DIV_UP ((box.y + box.height) * self->height, height) - top };
}

static CuvMover
follow (CuvMovers *self, const CuvBlob *blob, guint id)
{
  Candidate *candidate = find_candidate (self, id);
  CuvStep step =
      measure (self, blob, self->n_frames - 1 - candidate->last_frame);
  CuvVerdict earlier = candidate->verdict;

  candidate->last_frame = self->n_frames;
  /* A flake or a leaf must not take over the trust in a thing that has gone. */
  if (cuv_trail_is_taken_over (&candidate->trail, &step)) {
    candidate->trail.n_steps = 0;
    candidate->is_confirmed = candidate->is_sure = FALSE;
  }
  /* A thing that arrives must not inherit the past of a speck or a ghost. */
  if (!candidate->is_confirmed &&
      !cuv_trail_leads_to (&candidate->trail, &step))
    candidate->trail.n_steps = 0;
  cuv_trail_add (&candidate->trail, &step);
  judge (self, candidate);
  if (candidate->is_sure)
    spare (self, blob->box);
  if (candidate->is_confirmed && stirs (candidate, &step))
    note_step (&self->movement.activity, &step);
  return (CuvMover){ .box = enlarge_to_frame (self, blob->box),
    .id = id,
    .is_confirmed = candidate->is_confirmed,
    .is_watched = blob->zones != 0,
    .reason = cuv_verdict_explain (candidate->verdict),
    .has_new_reason =
        candidate->verdict != earlier || candidate->trail.n_steps == 1 };
}

static void
follow_blobs (CuvMovers *self, const CuvBlobs *blobs)
{
  CuvRect boxes[CUV_MOST_BLOBS];
  const GArray *tracks;

  for (guint i = 0; i < blobs->n_blobs; i++)
    boxes[i] = blobs->blobs[i].box;
  tracks = cuv_tracker_update (
      self->tracker, boxes, blobs->n_blobs, self->now.time, 0);
  self->spared.count = 0;
  for (guint i = 0; i < tracks->len; i++) {
    const CuvTrack *track = &g_array_index (tracks, CuvTrack, i);

    self->movers[self->movement.n_movers++] =
        follow (self, &blobs->blobs[track->source], track->track_id);
  }
}

const CuvMovement *
cuv_movers_finish (
    CuvMovers *self, CuvZones *zones, CuvZones *ignored, GError **error)
{
  CuvMovement *movement = &self->movement;
  const CuvBlobs *blobs;

  if (movement->is_old)
    return movement;
  if (!cuv_backend_finish_to_mark (self->backend, error))
    return NULL;
  movement->movers = self->movers;
  movement->n_movers = movement->activity.zones = 0;
  movement->has_lost_scene = FALSE;
  if (cuv_zone_grid_update (&self->zones, self->outlines, zones, ignored)) {
    for (guint i = 0; i < self->n_candidates; i++)
      cuv_trail_forget_zones (&self->candidates[i].trail);
  }
  if (self->n_frames == 1)
    return movement;

  blobs = cuv_blob_finder_run (self->finder, self->seconds, &self->spared);
  movement->has_lost_scene = self->now.time >= self->attended_until &&
      cuv_view_is_lost (&self->view, self->outlines->camera, blobs);
  if (movement->has_lost_scene) {
    cuv_movers_forget (self);
    return movement;
  }
  cuv_view_update (&self->view, self->outlines->camera, blobs, self->seconds);
  follow_blobs (self, blobs);
  return movement;
}
