/* What holds for the whole picture over time: where the camera looks, whether
 * that is steady, and the weather. */
#pragma once

#include "events/movers/blobs.h"

/* Starts zeroed. */
typedef struct
{
  gint x, y; /* where the camera has turned to, in the sketch's pixels */
  gfloat turn_x, turn_y; /* the recent part of that */
  gfloat path; /* and the length of the way there */
  gboolean is_turning, is_zooming;
  gboolean light_has_changed;
  gfloat specks; /* the usual number of small bright blobs in a frame */
  gfloat kept_tiles; /* the usual number that are found in their place */
} CuvView;

/* Whether the camera has moved further, or otherwise, than a shift follows. */
gboolean cuv_view_is_lost (
    const CuvView *view, const CuvCameraChange *camera, const CuvBlobs *blobs);
/* Takes in a frame that comes @seconds after the last. */
void cuv_view_update (CuvView *view, const CuvCameraChange *camera,
    const CuvBlobs *blobs, gfloat seconds);
