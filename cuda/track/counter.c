/* Decides when a track has really crossed a line or the edge of a zone. A
 * crossing is pending until the track is clear of the boundary, so that jitter
 * cancels out. */
#include "track/counter.h"

#include <math.h>

#include "track/boundary.h"

/* How far a track is from a line when it is clear of it, in sides of a square
 * of its area. A zone is entered at once, so its margin is all on one side. */
#define LINE_MARGIN 0.18
#define ZONE_MARGIN (2 * LINE_MARGIN)
#define LEAST_MARGIN 2.0 /* in pixels */
/* A track that stops just outside a zone has left it after this long. */
#define SETTLING_TIME G_GUINT64_CONSTANT (2000000000)

/* One track at one line or zone. */
typedef struct
{
  gint pending; /* positive is forward, or into the zone */
  CuvMoment crossed; /* when that last changed */
  /* It has been clear since the last crossing that counted. */
  gboolean is_fresh;
  gboolean is_inside, has_dwelt;
  guint64 entered;
} Relation;

typedef struct
{
  guint id;
  const gchar *label;
  CuvPoint place; /* of its anchor, in shares of the frame */
  CuvMoment seen;
  Relation *lines, *zones;
} Visitor;

struct CuvCounter
{
  CuvCounterSettings settings;
  CuvBoundary lines[CUV_MAX_ZONES], zones[CUV_MAX_ZONES];
  guint n_lines, n_zones;
  GHashTable *visitors; /* by their id */
  CuvTally tally;
  GArray *passages, *reported;
};

static void
free_visitor (gpointer data)
{
  Visitor *visitor = data;

  g_free (visitor->lines);
  g_free (visitor->zones);
  g_free (visitor);
}

CuvCounter *
cuv_counter_new (void)
{
  CuvCounter *counter = g_new0 (CuvCounter, 1);

  counter->passages = g_array_new (FALSE, FALSE, sizeof (CuvPassage));
  counter->reported = g_array_new (FALSE, FALSE, sizeof (CuvPassage));
  counter->visitors = g_hash_table_new_full (NULL, NULL, NULL, free_visitor);
  return counter;
}

static void
drop_boundaries (CuvCounter *counter)
{
  for (guint i = 0; i < CUV_MAX_ZONES; i++) {
    cuv_boundary_clear (&counter->lines[i]);
    cuv_boundary_clear (&counter->zones[i]);
  }
  g_clear_pointer (&counter->settings.lines, cuv_zones_unref);
  g_clear_pointer (&counter->settings.zones, cuv_zones_unref);
}

void
cuv_counter_free (CuvCounter *counter)
{
  drop_boundaries (counter);
  g_hash_table_unref (counter->visitors);
  g_array_unref (counter->passages);
  g_array_unref (counter->reported);
  g_free (counter);
}

const CuvCounterSettings *
cuv_counter_get_settings (const CuvCounter *counter)
{
  return &counter->settings;
}

const CuvTally *
cuv_counter_get_tally (const CuvCounter *counter)
{
  return &counter->tally;
}

gint
cuv_counter_find_name (const CuvZones *shapes, const gchar *name)
{
  for (guint i = 0; shapes && i < shapes->n_zones; i++) {
    if (g_str_equal (shapes->zones[i].name, name))
      return (gint) i;
  }
  return -1;
}

static void
report (const CuvCounter *counter, const Visitor *visitor, CuvPassage passage)
{
  passage.track_id = visitor->id;
  passage.label = visitor->label;
  g_array_append_val (counter->passages, passage);
}

static void
cross_line (CuvCounter *counter, Visitor *visitor, guint line)
{
  Relation *relation = &visitor->lines[line];
  gboolean is_forward = relation->pending > 0;

  (is_forward ? counter->tally.forward : counter->tally.backward)[line]++;
  relation->pending = 0;
  relation->is_fresh = FALSE;
  report (counter, visitor,
      (CuvPassage){ is_forward ? CUV_CROSSED_FORWARD : CUV_CROSSED_BACKWARD,
          counter->lines[line].name, .moment = relation->crossed });
}

static void
enter_zone (CuvCounter *counter, Visitor *visitor, guint zone)
{
  CuvMoment moment = visitor->zones[zone].crossed;

  counter->tally.inside[zone]++;
  visitor->zones[zone] =
      (Relation){ .is_inside = TRUE, .entered = moment.time };
  report (counter, visitor,
      (CuvPassage){
          CUV_ZONE_ENTERED, counter->zones[zone].name, .moment = moment });
}

/* When it stepped out, or else when it was last seen. */
static void
leave_zone (CuvCounter *counter, Visitor *visitor, guint zone)
{
  Relation visit = visitor->zones[zone];
  CuvMoment moment = visit.pending ? visit.crossed : visitor->seen;

  counter->tally.inside[zone]--;
  visitor->zones[zone] = (Relation){ 0 };
  report (counter, visitor,
      (CuvPassage){ CUV_ZONE_LEFT, counter->zones[zone].name, .moment = moment,
          .duration = moment.time - visit.entered });
}

static gboolean
has_settled (const Relation *relation, CuvMoment now)
{
  return relation->is_fresh &&
      now.time - relation->crossed.time >= SETTLING_TIME;
}

static void
watch_line (CuvCounter *counter, Visitor *visitor, guint line, gint crossings,
    gboolean is_clear)
{
  Relation *relation = &visitor->lines[line];

  if (crossings != 0) {
    relation->pending += crossings;
    relation->crossed = visitor->seen;
  }
  if (relation->pending && is_clear)
    cross_line (counter, visitor, line);
  relation->is_fresh |= is_clear;
}

static void
watch_zone (CuvCounter *counter, Visitor *visitor, guint zone, gboolean is_in,
    gboolean is_clear)
{
  Relation *relation = &visitor->zones[zone];
  guint64 dwell_time = counter->settings.dwell_time;
  CuvMoment now = visitor->seen;

  if (relation->pending != is_in - relation->is_inside) {
    relation->pending = is_in - relation->is_inside;
    relation->crossed = now;
  }
  if (relation->pending > 0 && (is_clear || relation->is_fresh))
    enter_zone (counter, visitor, zone);
  else if (relation->pending < 0 && (is_clear || has_settled (relation, now)))
    leave_zone (counter, visitor, zone);
  relation->is_fresh |= is_clear;

  if (is_in && relation->is_inside && !relation->has_dwelt && dwell_time > 0 &&
      now.time - relation->entered >= dwell_time) {
    relation->has_dwelt = TRUE;
    report (counter, visitor,
        (CuvPassage){ CUV_ZONE_DWELT_IN, counter->zones[zone].name,
            .moment = now, .duration = now.time - relation->entered });
  }
}

/* In shares of the frame. It is nudged off the grid, so that it never lies
 * exactly on a corner of a line, where two sides could both claim it. */
static CuvPoint
find_anchor (const CuvCounterSettings *settings, const CuvRect *box)
{
  gdouble down = settings->anchor == CUV_ANCHOR_BOTTOM ? box->height - 0.5
                                                       : box->height / 2.0;

  return (CuvPoint){ (box->x + box->width / 2.0 + G_PI / 1e4) / settings->width,
    (box->y + down + G_E / 1e4) / settings->height };
}

static CuvPoint
in_pixels (const CuvCounterSettings *settings, CuvPoint share)
{
  return (CuvPoint){ share.x * settings->width, share.y * settings->height };
}

/* A steadied box overshoots when its body stops, so margins grow by @stray. */
static void
move (CuvCounter *counter, Visitor *visitor, const CuvRect *box, gdouble stray,
    CuvMoment now)
{
  const CuvCounterSettings *settings = &counter->settings;
  gdouble size = sqrt ((gdouble) box->width * box->height);
  gdouble line_margin = MAX (LINE_MARGIN * size, LEAST_MARGIN) + stray;
  gdouble zone_margin = MAX (ZONE_MARGIN * size, LEAST_MARGIN) + stray;
  CuvPoint from = in_pixels (settings, visitor->place), to;

  visitor->place = find_anchor (settings, box);
  visitor->seen = now;
  to = in_pixels (settings, visitor->place);
  for (guint i = 0; i < counter->n_lines; i++)
    watch_line (counter, visitor, i,
        cuv_boundary_count_crossings (&counter->lines[i], from, to),
        !cuv_boundary_is_near (&counter->lines[i], to, line_margin));
  for (guint i = 0; i < counter->n_zones; i++)
    watch_zone (counter, visitor, i,
        cuv_boundary_holds (&counter->zones[i], to),
        !cuv_boundary_is_near (&counter->zones[i], to, zone_margin));
}

/* What it did while it was on trial counts too. */
static Visitor *
add_visitor (CuvCounter *counter, const CuvFollowed *track)
{
  Visitor *visitor = g_new (Visitor, 1);

  *visitor = (Visitor){ .id = track->id,
    .label = track->label,
    .place = find_anchor (&counter->settings, &track->first_box),
    .lines = g_new0 (Relation, counter->n_lines),
    .zones = g_new0 (Relation, counter->n_zones) };
  for (guint i = 0; i < counter->n_zones; i++)
    visitor->zones[i].is_fresh = TRUE;
  g_hash_table_insert (
      counter->visitors, GUINT_TO_POINTER (visitor->id), visitor);
  move (counter, visitor, &track->first_box, 0, track->first_moment);
  return visitor;
}

/* One who vanishes just behind a line, as in a doorway, has crossed it. A piece
 * leaves that to the track that it has joined. */
static void
remove_visitor (CuvCounter *counter, Visitor *visitor, gboolean has_vanished)
{
  for (guint i = 0; has_vanished && i < counter->n_lines; i++) {
    if (visitor->lines[i].pending && visitor->lines[i].is_fresh)
      cross_line (counter, visitor, i);
  }
  for (guint i = 0; i < counter->n_zones; i++) {
    if (visitor->zones[i].is_inside)
      leave_zone (counter, visitor, i);
  }
  g_hash_table_remove (counter->visitors, GUINT_TO_POINTER (visitor->id));
}

const GArray *
cuv_counter_update (
    CuvCounter *counter, const CuvFollowerOutput *output, CuvMoment now)
{
  GArray *passages = counter->passages;

  for (guint i = 0; i < output->n_tracks; i++) {
    const CuvFollowed *track = &output->tracks[i];
    Visitor *visitor =
        g_hash_table_lookup (counter->visitors, GUINT_TO_POINTER (track->id));

    /* A prediction crosses nothing: the track does once it is seen again. */
    if (track->state == CUV_FOLLOWED_PRESENT)
      move (counter, visitor ? visitor : add_visitor (counter, track),
          &track->box, track->stray, now);
    else if (track->state >= CUV_FOLLOWED_ENDED && visitor)
      remove_visitor (counter, visitor, track->state == CUV_FOLLOWED_ENDED);
  }
  counter->passages = g_array_set_size (counter->reported, 0);
  counter->reported = passages;
  return passages;
}

/* Frees @relations, which were to @before, and returns those to @after. */
static Relation *
carry_relations (
    Relation *relations, const CuvZones *before, const CuvZones *after)
{
  Relation *carried = g_new (Relation, after->n_zones);

  for (guint i = 0; i < after->n_zones; i++) {
    gint old = cuv_counter_find_name (before, after->zones[i].name);

    carried[i] = old >= 0 ? relations[old] : (Relation){ .is_fresh = TRUE };
  }
  g_free (relations);
  return carried;
}

static void
carry_counts (guint64 *counts, const CuvZones *before, const CuvZones *after)
{
  g_autofree guint64 *old_counts =
      g_memdup2 (counts, CUV_MAX_ZONES * sizeof (guint64));

  for (guint i = 0; i < after->n_zones; i++) {
    gint old = cuv_counter_find_name (before, after->zones[i].name);

    counts[i] = old >= 0 ? old_counts[old] : 0;
  }
}

static void
carry_over (CuvCounter *counter, const CuvCounterSettings *after)
{
  const CuvCounterSettings *before = &counter->settings;
  GHashTableIter visitors;
  Visitor *visitor;

  g_hash_table_iter_init (&visitors, counter->visitors);
  while (g_hash_table_iter_next (&visitors, NULL, (gpointer *) &visitor)) {
    for (guint i = 0; i < counter->n_zones; i++) {
      if (visitor->zones[i].is_inside &&
          cuv_counter_find_name (after->zones, counter->zones[i].name) < 0)
        leave_zone (counter, visitor, i);
    }
    visitor->lines =
        carry_relations (visitor->lines, before->lines, after->lines);
    visitor->zones =
        carry_relations (visitor->zones, before->zones, after->zones);
  }
  carry_counts (counter->tally.forward, before->lines, after->lines);
  carry_counts (counter->tally.backward, before->lines, after->lines);
  carry_counts (counter->tally.inside, before->zones, after->zones);
}

void
cuv_counter_configure (CuvCounter *counter, const CuvCounterSettings *settings)
{
  const CuvCounterSettings *old = &counter->settings;
  CuvPoint frame = { settings->width, settings->height };

  if (settings->lines != old->lines || settings->zones != old->zones ||
      settings->width != old->width || settings->height != old->height) {
    carry_over (counter, settings);
    drop_boundaries (counter);
    counter->n_lines = cuv_zones_ref (settings->lines)->n_zones;
    counter->n_zones = cuv_zones_ref (settings->zones)->n_zones;
    for (guint i = 0; i < counter->n_lines; i++)
      cuv_boundary_init (
          &counter->lines[i], &settings->lines->zones[i], FALSE, frame);
    for (guint i = 0; i < counter->n_zones; i++)
      cuv_boundary_init (
          &counter->zones[i], &settings->zones->zones[i], TRUE, frame);
  }
  counter->settings = *settings;
}
