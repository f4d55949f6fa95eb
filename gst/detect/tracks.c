/* Gives detections track ids, and holds the boxes of lost ones. */
#include "detect/tracks.h"

#include "track/tracker.h"

struct GstCudaVisionTracks
{
  CuvTracker *tracker;
  /* The ids of the lost tracks that have made way for another box, and so must
   * not come back. */
  GHashTable *displaced;
};

GstCudaVisionTracks *
gst_cuda_vision_tracks_new (void)
{
  GstCudaVisionTracks *self = g_new (GstCudaVisionTracks, 1);

  self->tracker = cuv_tracker_new ();
  self->displaced = g_hash_table_new (NULL, NULL);
  return self;
}

void
gst_cuda_vision_tracks_free (GstCudaVisionTracks *self)
{
  cuv_tracker_free (self->tracker);
  g_hash_table_unref (self->displaced);
  g_free (self);
}

void
gst_cuda_vision_tracks_forget (GstCudaVisionTracks *self)
{
  cuv_tracker_forget (self->tracker);
}

/* Whether the middle of @box lies in a parent in which something was found. */
static gboolean
is_in_taken_parent (CuvRect box, const GArray *parents)
{
  gint x = box.x + box.width / 2, y = box.y + box.height / 2;

  for (guint i = 0; i < parents->len; i++) {
    CuvRect parent = g_array_index (parents, CuvRect, i);

    if (x >= parent.x && x < parent.x + parent.width && y >= parent.y &&
        y < parent.y + parent.height)
      return TRUE;
  }
  return FALSE;
}

/* Takes one of @room for the lost @track, if it is to be held. */
static gboolean
hold (GHashTable *displaced, const CuvTrack *track,
    GstCudaVisionResults *results, guint *room)
{
  if (*room == 0 ||
      g_hash_table_contains (displaced, GUINT_TO_POINTER (track->track_id))) {
    /* To make way for the largest is what was asked for. */
    results->is_incomplete |= !results->only_largest;
    return FALSE;
  }
  if (is_in_taken_parent (track->box, results->taken_parents))
    return FALSE;
  --*room;
  return TRUE;
}

GArray *
gst_cuda_vision_tracks_update (GstCudaVisionTracks *self,
    GstCudaVisionResults *results, GstClockTime time, GstClockTime hold_time)
{
  const GstCudaVisionFinding *fresh = (gconstpointer) results->found->data;
  guint n_fresh = results->found->len;
  guint limit = results->only_largest && !results->is_inside_objects
      ? 1
      : results->max_objects;
  guint room = limit - n_fresh;
  g_autofree CuvRect *boxes = g_new (CuvRect, n_fresh);
  g_autoptr (GHashTable) displaced = self->displaced;
  const GArray *tracks;
  GArray *objects;

  for (guint i = 0; i < n_fresh; i++)
    boxes[i] = fresh[i].box;
  tracks = cuv_tracker_update (self->tracker, boxes, n_fresh, time, hold_time);

  self->displaced = g_hash_table_new (NULL, NULL);
  objects = g_array_sized_new (
      FALSE, FALSE, sizeof (GstCudaVisionFinding), tracks->len);
  for (guint i = 0; i < tracks->len; i++) {
    const CuvTrack *track = &g_array_index (tracks, CuvTrack, i);
    GstCudaVisionFinding object = { .box = track->box, .parent_id = -1 };

    if (track->source >= 0) {
      object = fresh[track->source];
    } else if (!hold (displaced, track, results, &room)) {
      g_hash_table_add (self->displaced, GUINT_TO_POINTER (track->track_id));
      continue;
    }
    object.track_id = track->track_id;
    g_array_append_val (objects, object);
  }
  return objects;
}
