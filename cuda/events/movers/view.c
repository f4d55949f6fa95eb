/* Adds up the camera's changes, and judges the picture as a whole. */
#include "events/movers/view.h"

#include <math.h>

/* The camera is turning if it has gone so far in about so long. A pole that
 * shakes comes back. */
#define LEAST_TURN 3.0F
#define TURN_SECONDS 2.0F
#define KEPT_SECONDS 4.0F
#define SPECKS_SECONDS 1.0F
#define LEAST_RELIT_SHARE 0.02F

/* It goes to and fro, so the remembered view will fit again. */
static gboolean
is_shaking (const CuvView *view)
{
  return view->path > 3 * MAX (fabsf (view->turn_x), fabsf (view->turn_y));
}

gboolean
cuv_view_is_lost (
    const CuvView *view, const CuvCameraChange *camera, const CuvBlobs *blobs)
{
  gfloat n_kept = (gfloat) camera->n_kept;

  /* A turn or zoom distorts the view little by little. Without one, the cause
   * may be someone at the lens, who leaves a part of it as it was. */
  if (view->is_turning && !is_shaking (view))
    return n_kept < view->kept_tiles / 2 && blobs->outlined_share > 0.04F;
  return n_kept < view->kept_tiles / (view->is_zooming ? 3 : 5) &&
      blobs->outlined_share > 0.15F;
}

void
cuv_view_update (CuvView *view, const CuvCameraChange *camera,
    const CuvBlobs *blobs, gfloat seconds)
{
  gfloat turn_kept = MAX (1 - seconds / TURN_SECONDS, 0);

  view->x += camera->shift_x;
  view->y += camera->shift_y;
  view->turn_x = view->turn_x * turn_kept + (gfloat) camera->shift_x;
  view->turn_y = view->turn_y * turn_kept + (gfloat) camera->shift_y;
  view->path = view->path * turn_kept +
      (gfloat) MAX (ABS (camera->shift_x), ABS (camera->shift_y));
  view->is_turning =
      MAX (fabsf (view->turn_x), fabsf (view->turn_y)) >= LEAST_TURN;
  view->is_zooming = camera->n_strayed > MAX (camera->n_kept / 2, 3);
  view->light_has_changed =
      blobs->relit_share > MAX (LEAST_RELIT_SHARE, 2 * blobs->covered_share);
  view->specks += ((gfloat) blobs->n_specks - view->specks) *
      MIN (seconds / SPECKS_SECONDS, 1);
  view->kept_tiles = MAX ((gfloat) camera->n_kept,
      view->kept_tiles * (1 - MIN (seconds / KEPT_SECONDS, 0.5F)));
}
