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
  return motion;
}

void
cuv_motion_free (CuvMotion *motion)
{
  g_array_unref (motion->episodes);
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

  if (episode->has_begun)
    motion->report (motion->data, episode->zone, FALSE, episode->last);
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
update_zone (CuvMotion *motion, const CuvMotionSettings *settings,
    const gchar *zone, CuvCoverage coverage, CuvMoment now)
{
  gboolean moves = coverage.foreground > 0 &&
      (gdouble) coverage.foreground / coverage.watched >= settings->threshold;
  guint index = find_episode (motion, zone);
  Episode *episode;

  if (index == motion->episodes->len) {
    if (!moves)
      return;
    g_array_append_vals (motion->episodes,
        &(Episode){ .zone = g_strdup (zone), .first = now }, 1);
  }
  episode = &g_array_index (motion->episodes, Episode, index);

  if (!moves) {
    /* A flicker in the mask must not keep an event from ever beginning. */
    if (has_lasted (episode->last, now,
            episode->has_begun ? settings->gap : settings->min_time / 2))
      end_episode (motion, index);
    return;
  }
  episode->last = now;
  if (!episode->has_begun &&
      has_lasted (episode->first, now, settings->min_time)) {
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

void
cuv_motion_update (CuvMotion *motion, const CuvMotionSettings *settings,
    const CuvZones *zones, const CuvMaskSummary *summary, CuvMoment now)
{
  notice_hole (motion, settings, now.time);
  for (guint i = motion->episodes->len; i-- > 0;) {
    if (!is_watched (zones, g_array_index (motion->episodes, Episode, i).zone))
      end_episode (motion, i);
  }
  if (zones->n_zones == 0)
    update_zone (motion, settings, "", summary->whole, now);
  for (guint i = 0; i < zones->n_zones; i++)
    update_zone (
        motion, settings, zones->zones[i].name, summary->zones[i], now);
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
