/* Covers each track from shortly before its first sighting to shortly after its
 * last, gaps included. */
#include "redact/plan.h"

#include <math.h>

#include "redact/tracks.h"

/* A face is hidden for both of these before it is found and after it is lost.
 */
#define HOLD_SECONDS 0.5
#define HOLD_FRAMES 2
/* In a shorter gap a face gets nowhere but along the line between its ends. */
#define SHORT_GAP_SECONDS 0.25
/* A guessed box grows on every side by this share of its size each second. */
#define SPREAD_PER_SECOND 0.3
/* A face's speed is measured over this long, as single boxes jitter. */
#define SPEED_SECONDS 0.3
/* Doubts of one kind that are closer than this are shown as one. */
#define SAME_MOMENT_SECONDS 1.0

typedef struct
{
  const CuvFootage *footage;
  const CuvSighting *sightings;
  const CuvLink *links;
  CuvPlan *plan;
} Planner;

/* Signed. */
static gdouble
measure (const CuvFootage *footage, guint from, guint to)
{
  return (gdouble) GST_CLOCK_DIFF (cuv_footage_get_time (footage, from),
             cuv_footage_get_time (footage, to)) /
      GST_SECOND;
}

static CuvArea
mix (CuvArea a, CuvArea b, gdouble share)
{
  return (CuvArea){ a.left + (b.left - a.left) * share,
    a.top + (b.top - a.top) * share, a.right + (b.right - a.right) * share,
    a.bottom + (b.bottom - a.bottom) * share };
}

static CuvArea
spread (CuvArea area, gdouble seconds)
{
  gdouble share = SPREAD_PER_SECOND * MIN (seconds, 1);
  gdouble across = (area.right - area.left) * share;
  gdouble down = (area.bottom - area.top) * share;

  return (CuvArea){ area.left - across, area.top - down, area.right + across,
    area.bottom + down };
}

static void
cover (Planner *planner, guint frame, CuvArea area)
{
  CuvCover item = { frame, area };

  g_array_append_val (planner->plan->covers, item);
}

static void
doubt (Planner *planner, CuvDoubtKind kind, guint first, guint last,
    guint frame, CuvArea area)
{
  CuvDoubt item = { kind, first, last, frame, area, NULL };

  g_array_append_val (planner->plan->doubts, item);
}

/* In frame sizes a second, from the sightings that lie against @step. */
static void
find_speed (const Planner *planner, guint index, gint step, gdouble speed[2])
{
  const CuvSighting *end = &planner->sightings[index], *other = end;
  gdouble seconds = 0;

  while (fabs (seconds) < SPEED_SECONDS) {
    index =
        step > 0 ? planner->links[index].previous : planner->links[index].next;
    if (index == CUV_NO_SIGHTING)
      break;
    other = &planner->sightings[index];
    seconds = measure (planner->footage, other->frame, end->frame);
  }
  seconds = copysign (MAX (fabs (seconds), SPEED_SECONDS / 2), step);
  speed[0] = (end->area.left + end->area.right - other->area.left -
                 other->area.right) /
      2 / seconds;
  speed[1] = (end->area.top + end->area.bottom - other->area.top -
                 other->area.bottom) /
      2 / seconds;
}

/* Covers the frames from a sighting towards @limit, which is left out. The face
 * may have stopped or gone on, so the box holds both places. Returns the first
 * frame that is not covered. */
static gint64
hold (Planner *planner, guint index, gint64 limit)
{
  const CuvSighting *seen = &planner->sightings[index];
  gint step = limit > seen->frame ? 1 : -1;
  gint64 frame = (gint64) seen->frame + step;
  gdouble speed[2];

  find_speed (planner, index, step, speed);
  for (guint count = 0; frame != limit; frame += step, count++) {
    gdouble seconds = measure (planner->footage, seen->frame, frame);
    CuvArea area = spread (seen->area, fabs (seconds));

    if (count >= HOLD_FRAMES && fabs (seconds) > HOLD_SECONDS)
      break;
    area.left += MIN (speed[0] * seconds, 0);
    area.right += MAX (speed[0] * seconds, 0);
    area.top += MIN (speed[1] * seconds, 0);
    area.bottom += MAX (speed[1] * seconds, 0);
    cover (planner, frame, area);
  }
  return frame;
}

/* A long gap's ends are held too: the face may have waited, or be another. */
static void
bridge (Planner *planner, guint earlier, guint later)
{
  const CuvSighting *from = &planner->sightings[earlier];
  const CuvSighting *to = &planner->sightings[later];
  gdouble length = measure (planner->footage, from->frame, to->frame);

  for (guint frame = from->frame + 1; frame < to->frame; frame++) {
    gdouble seconds = measure (planner->footage, from->frame, frame);

    cover (planner, frame,
        spread (mix (from->area, to->area, seconds / length),
            MIN (seconds, length - seconds)));
  }
  if (to->frame == from->frame + 1 || length <= SHORT_GAP_SECONDS)
    return;
  hold (planner, earlier, to->frame);
  hold (planner, later, from->frame);
  doubt (planner, CUV_DOUBT_GAP, from->frame + 1, to->frame - 1,
      (from->frame + to->frame) / 2, mix (from->area, to->area, 0.5));
}

static gboolean
is_at_edge (CuvArea area)
{
  gdouble across = (area.right - area.left) / 4;
  gdouble down = (area.bottom - area.top) / 4;

  return area.left < across || area.right > 1 - across || area.top < down ||
      area.bottom > 1 - down;
}

static void
end_track (Planner *planner, guint index, gint64 limit, CuvDoubtKind kind)
{
  CuvArea area = planner->sightings[index].area;
  gint64 bare = hold (planner, index, limit);

  if (bare != limit && !is_at_edge (area))
    doubt (planner, kind, bare, bare, bare, area);
}

static void
plan_track (Planner *planner, guint first)
{
  const CuvSighting *sightings = planner->sightings;
  const CuvLink *links = planner->links;
  gboolean is_sure = FALSE;
  guint last = first;

  for (guint i = first; i != CUV_NO_SIGHTING; i = links[i].next) {
    is_sure |= sightings[i].is_sure;
    last = i;
  }
  if (!is_sure) {
    doubt (planner, CUV_DOUBT_FAINT, sightings[first].frame,
        sightings[last].frame, sightings[first].frame, sightings[first].area);
    return;
  }
  planner->plan->n_tracks++;
  for (guint i = first; i != CUV_NO_SIGHTING; i = links[i].next) {
    cover (planner, sightings[i].frame, sightings[i].area);
    if (i != last)
      bridge (planner, i, links[i].next);
  }
  end_track (planner, first, -1, CUV_DOUBT_APPEARS);
  end_track (planner, last, planner->footage->frames->len, CUV_DOUBT_VANISHES);
}

static gint
compare_covers (gconstpointer first, gconstpointer second)
{
  const CuvCover *a = first, *b = second;

  return (a->frame > b->frame) - (a->frame < b->frame);
}

static gint
compare_doubts (gconstpointer first, gconstpointer second)
{
  const CuvDoubt *a = first, *b = second;

  return (a->frame > b->frame) - (a->frame < b->frame);
}

static void
merge_doubts (GArray *doubts, const CuvFootage *footage)
{
  CuvDoubt *latest[CUV_DOUBT_GAP + 1] = { NULL };
  guint n_kept = 0;

  g_array_sort (doubts, compare_doubts);
  for (guint i = 0; i < doubts->len; i++) {
    CuvDoubt item = g_array_index (doubts, CuvDoubt, i);
    CuvDoubt *same = latest[item.kind];

    if (same &&
        measure (footage, same->frame, item.frame) < SAME_MOMENT_SECONDS) {
      same->first = MIN (same->first, item.first);
      same->last = MAX (same->last, item.last);
    } else {
      latest[item.kind] = &g_array_index (doubts, CuvDoubt, n_kept++);
      *latest[item.kind] = item;
    }
  }
  g_array_set_size (doubts, n_kept);
}

static void
clear_doubt (gpointer item)
{
  g_clear_pointer (&((CuvDoubt *) item)->thumbnail, g_bytes_unref);
}

void
cuv_plan_make (CuvPlan *plan, const CuvFootage *footage)
{
  g_autofree CuvLink *links = cuv_link_sightings (footage);
  Planner planner = { footage, (const CuvSighting *) footage->sightings->data,
    links, plan };

  *plan = (CuvPlan){ .covers = g_array_new (FALSE, FALSE, sizeof (CuvCover)),
    .doubts = g_array_new (FALSE, FALSE, sizeof (CuvDoubt)) };
  g_array_set_clear_func (plan->doubts, clear_doubt);
  for (guint i = 0; i < footage->sightings->len; i++) {
    if (links[i].previous == CUV_NO_SIGHTING)
      plan_track (&planner, i);
  }
  g_array_sort (plan->covers, compare_covers);
  merge_doubts (plan->doubts, footage);
  for (guint i = 0; i < plan->covers->len; i++) {
    const CuvCover *item = &g_array_index (plan->covers, CuvCover, i);

    plan->n_covered_frames += i == 0 || item[-1].frame != item->frame;
  }
}

void
cuv_plan_clear (CuvPlan *plan)
{
  g_clear_pointer (&plan->covers, g_array_unref);
  g_clear_pointer (&plan->doubts, g_array_unref);
}
