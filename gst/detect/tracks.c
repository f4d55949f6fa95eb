/* Gives detections track ids, and holds the boxes of lost ones. */
#include "detect/tracks.h"

#include "track/tracker.h"

struct GstCudaHaarTracks
{
  CuvTracker *tracker;
  /* The track ids of the last frame's objects. Only these are held, so that a
   * box that has made way for another does not come back. */
  GHashTable *reported;
};

GstCudaHaarTracks *
gst_cuda_haar_tracks_new (void)
{
  GstCudaHaarTracks *self = g_new (GstCudaHaarTracks, 1);

  self->tracker = cuv_tracker_new ();
  self->reported = g_hash_table_new (NULL, NULL);
  return self;
}

void
gst_cuda_haar_tracks_free (GstCudaHaarTracks *self)
{
  cuv_tracker_free (self->tracker);
  g_hash_table_unref (self->reported);
  g_free (self);
}

void
gst_cuda_haar_tracks_forget (GstCudaHaarTracks *self)
{
  cuv_tracker_forget (self->tracker);
}

static GstCudaVisionObject
describe_track (const CuvTrack *track, const gchar *label,
    const CuvDetections *found, const GstCudaHaarParents *parents)
{
  GstCudaVisionObject object = { .label = label,
    .x = track->box.x,
    .y = track->box.y,
    .width = track->box.width,
    .height = track->box.height,
    .parent_id = -1,
    .track_id = track->track_id };

  if ((guint) track->source < found->n_items) { /* not a held box */
    const CuvDetection *detection = &found->items[track->source];

    object.neighbors = detection->neighbors;
    if (parents->ids)
      object.parent_id = g_array_index (parents->ids, gint, detection->parent);
  }
  return object;
}

/* Whether the middle of @box lies in a parent in which something was found. */
static gboolean
is_in_taken_parent (
    CuvRect box, const CuvDetections *found, const GstCudaHaarParents *parents)
{
  gint x = box.x + box.width / 2, y = box.y + box.height / 2;

  for (guint i = 0; parents->boxes && i < found->n_items; i++) {
    CuvRect parent =
        g_array_index (parents->boxes, CuvRect, found->items[i].parent);

    if (x >= parent.x && x < parent.x + parent.width && y >= parent.y &&
        y < parent.y + parent.height)
      return TRUE;
  }
  return FALSE;
}

static void
remember_reported (GstCudaHaarTracks *self, const GArray *objects)
{
  g_hash_table_remove_all (self->reported);
  for (guint i = 0; i < objects->len; i++)
    g_hash_table_add (self->reported,
        GUINT_TO_POINTER (
            g_array_index (objects, GstCudaVisionObject, i).track_id));
}

GArray *
gst_cuda_haar_tracks_update (GstCudaHaarTracks *self,
    const GstCudaHaarSettings *settings, const CuvDetections *found,
    const GstCudaHaarParents *parents, GstClockTime time,
    GstClockTime hold_time)
{
  gboolean largest = settings->detector.find_largest;
  guint limit = largest && !parents->boxes ? 1 : settings->max_objects;
  guint n_fresh = MIN (found->n_items, limit), room = limit - n_fresh;
  g_autofree CuvRect *boxes = g_new (CuvRect, n_fresh);
  const GArray *tracks;
  GArray *objects;

  for (guint i = 0; i < n_fresh; i++)
    boxes[i] = found->items[i].box;
  tracks = cuv_tracker_update (self->tracker, boxes, n_fresh, time, hold_time);

  objects = g_array_sized_new (
      FALSE, FALSE, sizeof (GstCudaVisionObject), tracks->len);
  for (guint i = 0; i < tracks->len; i++) {
    const CuvTrack *track = &g_array_index (tracks, CuvTrack, i);
    GstCudaVisionObject object =
        describe_track (track, settings->label, found, parents);

    if (track->source < 0) {
      if (room == 0 ||
          !g_hash_table_contains (
              self->reported, GUINT_TO_POINTER (track->track_id)) ||
          (largest && is_in_taken_parent (track->box, found, parents)))
        continue;
      room--;
    }
    g_array_append_val (objects, object);
  }
  remember_reported (self, objects);
  return objects;
}
