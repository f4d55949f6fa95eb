/* Tells a pan or zoom from shaking, and says how the scene must follow. */
#pragma once

#include <glib.h>

#include "background/adaptive/move.h"
#include "background/adaptive/fit.h"

/* Starts zeroed. */
typedef struct
{
  CuvOffset drift; /* the recent mean of the shift, in 256ths */
  CuvOffset last_shift, last_step;
  CuvZoom last_zoom;
  guint n_zooms;
  /* Frames for which the camera still counts as doing so. */
  gint zooming, swinging, shaking;
} CuvCamera;

/* If the scene must move, sets the geometry of @move and the part of the shift
 * that it takes up, @panned. A scene that @is_hidden tells nothing. */
gboolean cuv_camera_follow (CuvCamera *camera, const CuvAdaptiveJob *job,
    gboolean is_hidden, CuvAdaptiveMove *move, CuvOffset *panned);
