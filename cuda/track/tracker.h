/* Gives boxes an identity from frame to frame. */
#pragma once

#include <glib.h>

#include "frame/frame.h"

/* Of more boxes in a frame only the largest are followed. The others get a new
 * id each time, and are not held. */
#define CUV_MAX_TRACKED 1024

typedef struct
{
  CuvRect box;
  guint track_id; /* from 1, never reused by one tracker */
  gint source; /* index of this frame's box, or -1 if the box is being held */
} CuvTrack;

typedef struct CuvTracker CuvTracker;

CuvTracker *cuv_tracker_new (void);
void cuv_tracker_free (CuvTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvTracker, cuv_tracker_free)

void cuv_tracker_forget (CuvTracker *tracker);

/* Returns a CuvTrack for each of @boxes, and for each object that was last
 * seen no more than @hold_time ago, sorted by y, x, width and height. The array
 * is valid until the next call. Times are nanoseconds that never go back. */
const GArray *cuv_tracker_update (CuvTracker *tracker, const CuvRect *boxes,
    guint n_boxes, guint64 time, guint64 hold_time);
