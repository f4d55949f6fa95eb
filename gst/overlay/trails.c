/* Keeps a few timed places for each track. */
#include "overlay/trails.h"

#include <string.h>

#include "paint/painter.h"

#define DURATION (3 * GST_SECOND)
#define MAX_PLACES 24
#define INTERVAL (DURATION / MAX_PLACES)
#define MAX_TRAILS 1024

typedef struct
{
  gdouble x, y; /* shares of the frame, whose size may change */
  guint64 time;
} Place;

/* Its own key. Other plugins' trackers have no name, and may count each label
 * apart. */
typedef struct
{
  gchar *detector, *label;
  guint track_id;
  Place places[MAX_PLACES]; /* the newest first */
  guint n_places;
} Trail;

struct GstCudaVisionTrails
{
  GHashTable *trails;
};

static guint
hash_trail (gconstpointer trail)
{
  return ((const Trail *) trail)->track_id;
}

static gboolean
is_same_track (gconstpointer first, gconstpointer second)
{
  const Trail *a = first;
  const Trail *b = second;

  return a->track_id == b->track_id && strcmp (a->detector, b->detector) == 0 &&
      strcmp (a->label, b->label) == 0;
}

static void
free_trail (gpointer data)
{
  Trail *trail = data;

  g_free (trail->detector);
  g_free (trail->label);
  g_free (trail);
}

GstCudaVisionTrails *
gst_cuda_vision_trails_new (void)
{
  GstCudaVisionTrails *trails = g_new (GstCudaVisionTrails, 1);

  trails->trails =
      g_hash_table_new_full (hash_trail, is_same_track, free_trail, NULL);
  return trails;
}

void
gst_cuda_vision_trails_free (GstCudaVisionTrails *trails)
{
  g_hash_table_unref (trails->trails);
  g_free (trails);
}

/* Returns whether nothing is left. */
static gboolean
fade (gpointer key, gpointer value, gpointer now)
{
  Trail *trail = key;

  while (trail->n_places > 0 &&
      *(guint64 *) now - trail->places[trail->n_places - 1].time > DURATION)
    trail->n_places--;
  return trail->n_places == 0;
}

/* NULL if there are too many. */
static Trail *
ensure_trail (GstCudaVisionTrails *trails, const GstCudaVisionFinding *finding)
{
  Trail key = { .detector = (gchar *) finding->detector,
    .label = (gchar *) finding->label,
    .track_id = finding->track_id };
  Trail *trail = g_hash_table_lookup (trails->trails, &key);

  if (trail || g_hash_table_size (trails->trails) == MAX_TRAILS)
    return trail;
  trail = g_memdup2 (&key, sizeof key);
  trail->detector = g_strdup (key.detector);
  trail->label = g_strdup (key.label);
  g_hash_table_add (trails->trails, trail);
  return trail;
}

static void
draw (const Trail *trail, Place from, const GstVideoInfo *info, GArray *strokes)
{
  guint32 color = cuv_label_color (trail->label);

  for (guint i = 0; i < trail->n_places; i++) {
    Place to = trail->places[i];
    CuvStroke stroke = { (gint) (from.x * info->width),
      (gint) (from.y * info->height), (gint) (to.x * info->width),
      (gint) (to.y * info->height), color };

    if (stroke.x0 != stroke.x1 || stroke.y0 != stroke.y1)
      g_array_append_val (strokes, stroke);
    from = to;
  }
}

static void
remember (Trail *trail, Place place)
{
  if (trail->n_places > 0 && place.time - trail->places[0].time < INTERVAL)
    return;
  trail->n_places = MIN (trail->n_places + 1, MAX_PLACES);
  memmove (
      trail->places + 1, trail->places, (trail->n_places - 1) * sizeof (Place));
  trail->places[0] = place;
}

void
gst_cuda_vision_trails_extend (GstCudaVisionTrails *trails,
    const GArray *findings, const GstVideoInfo *info, guint64 time,
    GArray *strokes)
{
  g_hash_table_foreach_remove (trails->trails, fade, &time);
  for (guint i = 0; i < findings->len; i++) {
    const GstCudaVisionFinding *finding =
        &g_array_index (findings, GstCudaVisionFinding, i);
    const CuvRect *box = &finding->box;
    /* The middle of the pixel on which it stands. */
    gint column = box->x + box->width / 2;
    Place place = { (column + 0.5) / info->width,
      (box->y + box->height - 0.5) / info->height, time };
    Trail *trail = finding->track_id != 0 && !finding->is_warming_up
        ? ensure_trail (trails, finding)
        : NULL;

    if (trail) {
      draw (trail, place, info, strokes);
      remember (trail, place);
    }
  }
}
