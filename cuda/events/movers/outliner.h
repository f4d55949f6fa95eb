/* All that reads pixels for the search for movers. The host gets a word for
 * each cell of a coarse grid. */
#pragma once

#include "device/backend.h"
#include "events/movers/cell.h"
#include "events/movers/memory.h"

/* Valid from the end of the work until the next start. */
typedef struct
{
  gint width, height; /* of the sketch */
  const guint32 *cells; /* see cell.h */
  gint cell_columns, cell_rows;
  const CuvCameraChange *camera;
} CuvOutlines;

typedef struct CuvOutliner CuvOutliner;

/* For frames of this size. */
CuvOutliner *cuv_outliner_new (
    CuvBackend *backend, gint width, gint height, GError **error);
void cuv_outliner_free (CuvOutliner *outliner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvOutliner, cuv_outliner_free)

/* The next frame is taken for the empty scene, and nothing is marked in it. */
void cuv_outliner_forget (CuvOutliner *outliner);
/* Queues the work on @frame, which comes @seconds after the last. @spared are
 * inside the sketch. If the light has changed, whatever stays still is learnt
 * much sooner. */
void cuv_outliner_start (CuvOutliner *outliner, const CuvFrame *frame,
    gdouble seconds, const CuvSpared *spared, gboolean light_has_changed);
const CuvOutlines *cuv_outliner_get_outlines (const CuvOutliner *outliner);
