/* Opens and closes each zone's motion events. */
#include "events/motion.h"

/* Timestamps are rounded, to a millisecond in some containers, and that must
 * not cost an event a frame. */
#define ROUNDING_NS 1e6
/* A wait for a frame is a hole in the stream if it is this many times the last,
 * and at least a second. */
#define HOLE_INTERVALS 4

/* Motion in one zone, from its first frame until it has ended. */
typedef struct
{
  gchar *zone;
  CuvMoment first, last;
  gboolean has_begun;
} Episode;

struct CuvMotion
{
  CuvMotionFunc report;
  gpointer data;
  GArray *episodes;
  GHashTable *ends; /* the time of each zone's last event, by its name */
  guint64 last_time, last_interval; /* of frames */
};

static void
clear_episode (gpointer episode)
{
  g_free (((Episode *) episode)->zone);
}

CuvMotion *
cuv_motion_new (CuvMotionFunc report, gpointer data)
{
  CuvMotion *motion = g_new0 (CuvMotion, 1);

  motion->report = report;
  motion->data = data;
  motion->episodes = g_array_new (FALSE, FALSE, sizeof (Episode));
  g_array_set_clear_func (motion->episodes, clear_episode);
  motion->ends =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return motion;
}

void
cuv_motion_free (CuvMotion *motion)
{
  g_array_unref (motion->episodes);
  g_hash_table_unref (motion->ends);
  g_free (motion);
}

static gboolean
has_lasted (CuvMoment since, CuvMoment now, gdouble seconds)
{
  return (gdouble) (now.time - since.time) + ROUNDING_NS >= seconds * 1e9;
}

static void
end_episode (CuvMotion *motion, guint index)
{
  const Episode *episode = &g_array_index (motion->episodes, Episode, index);

  if (episode->has_begun) {
    motion->report (motion->data, episode->zone, FALSE, episode->last);
    g_hash_table_insert (motion->ends, g_strdup (episode->zone),
        g_memdup2 (&episode->last.time, sizeof (guint64)));
  }
  g_array_remove_index (motion->episodes, index);
}

static guint
find_episode (const CuvMotion *motion, const gchar *zone)
{
  guint index = 0;

  while (index < motion->episodes->len &&
      !g_str_equal (
          g_array_index (motion->episodes, Episode, index).zone, zone))
    index++;
  return index;
}

static void
note_quiet (CuvMotion *motion, const CuvMotionSettings *settings,
    const gchar *zone, CuvMoment now)
{
  guint index = find_episode (motion, zone);
  const Episode *episode;

  if (index == motion->episodes->len)
    return;
  episode = &g_array_index (motion->episodes, Episode, index);
  /* A flicker in the mask must not keep an event from ever beginning. */
  if (has_lasted (episode->last, now,
          episode->has_begun ? settings->gap : settings->min_time / 2))
    end_episode (motion, index);
}

/* Late news of motion must not reach back into an event that has ended. */
static gboolean
was_reported (const CuvMotion *motion, const gchar *zone, CuvMoment moment)
{
  const guint64 *end = g_hash_table_lookup (motion->ends, zone);

  return end && moment.time <= *end;
}

static void
note_motion (CuvMotion *motion, const CuvMotionSettings *settings,
    const gchar *zone, CuvMoment first, CuvMoment last)
{
  guint index = find_episode (motion, zone);
  Episode *episode;

  if (index == motion->episodes->len)
    g_array_append_vals (motion->episodes,
        &(Episode){ .zone = g_strdup (zone),
            .first = was_reported (motion, zone, first) ? last : first },
        1);
  episode = &g_array_index (motion->episodes, Episode, index);
  if (last.time >= episode->last.time)
    episode->last = last;
  if (!episode->has_begun &&
      has_lasted (episode->first, episode->last, settings->min_time)) {
    episode->has_begun = TRUE;
    motion->report (motion->data, zone, TRUE, episode->first);
  }
}

static gboolean
is_watched (const CuvZones *zones, const gchar *name)
{
  for (guint i = 0; i < zones->n_zones; i++) {
    if (g_str_equal (zones->zones[i].name, name))
      return TRUE;
  }
  return zones->n_zones == 0 && !*name;
}

/* Nobody knows what happened in a hole, so motion does not reach across one. */
static void
notice_hole (CuvMotion *motion, const CuvMotionSettings *settings, guint64 time)
{
  guint64 interval = time - motion->last_time;

  if ((gdouble) interval >= MAX (settings->gap, 1) * 1e9 &&
      interval / HOLE_INTERVALS > motion->last_interval)
    cuv_motion_close (motion);
  motion->last_time = time;
  motion->last_interval = interval;
}

static gboolean
is_unwatched (gpointer zone, gpointer end, gpointer zones)
{
  return !is_watched (zones, zone);
}

void
cuv_motion_update_activity (CuvMotion *motion,
    const CuvMotionSettings *settings, const CuvZones *zones,
    const CuvActivity *activity, CuvMoment now)
{
  notice_hole (motion, settings, now.time);
  for (guint i = motion->episodes->len; i-- > 0;) {
    if (!is_watched (zones, g_array_index (motion->episodes, Episode, i).zone))
      end_episode (motion, i);
  }
  if (g_hash_table_size (motion->ends) > CUV_MAX_ZONES)
    g_hash_table_foreach_remove (motion->ends, is_unwatched, (gpointer) zones);

  for (guint i = 0; i < MAX (zones->n_zones, 1); i++) {
    const gchar *zone = zones->n_zones > 0 ? zones->zones[i].name : "";

    if (activity->zones >> i & 1)
      note_motion (
          motion, settings, zone, activity->first[i], activity->last[i]);
    else
      note_quiet (motion, settings, zone, now);
  }
}

void
cuv_motion_update (CuvMotion *motion, const CuvMotionSettings *settings,
    const CuvZones *zones, const CuvMaskSummary *summary, CuvMoment now)
{
  CuvActivity activity;

  activity.zones = 0;
  for (guint i = 0; i < MAX (zones->n_zones, 1); i++) {
    CuvCoverage part = zones->n_zones > 0 ? summary->zones[i] : summary->whole;
    guint32 moves = part.foreground > 0 &&
        (gdouble) part.foreground / part.watched >= settings->threshold;

    activity.zones |= moves << i;
    activity.first[i] = activity.last[i] = now;
  }
  cuv_motion_update_activity (motion, settings, zones, &activity, now);
}

void
cuv_motion_skip_to (
    CuvMotion *motion, const CuvMotionSettings *settings, guint64 time)
{
  for (guint i = motion->episodes->len; i-- > 0;) {
    guint64 last = g_array_index (motion->episodes, Episode, i).last.time;

    if ((gdouble) (time - last) >= settings->gap * 1e9)
      end_episode (motion, i);
  }
}

void
cuv_motion_close (CuvMotion *motion)
{
  while (motion->episodes->len > 0)
    end_episode (motion, 0);
}
