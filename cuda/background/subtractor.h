/* A frame's way from the picture to the mask: shrinking, the method's model,
 * clean-up, and relearning after a change of the whole scene. */
#pragma once

#include "background/method.h"
#include "background/output.h"
#include "mask/cleaner.h"

typedef struct
{
  const CuvBackgroundMethod *method;
  CuvModelSettings model;
  CuvCleanerSettings cleaner;
  guint downscale; /* 1, 2, 4 or 8 */
  gdouble scene_change_threshold; /* 0 is off */
} CuvSubtractorSettings;

typedef struct
{
  CuvMaskSummary summary; /* in the mask's pixels */
  gboolean is_warming_up;
  gboolean scene_changed;
  const gchar *restart_cause; /* if the model began anew with this frame */
} CuvSubtraction;

typedef struct CuvSubtractor CuvSubtractor;

CuvSubtractor *cuv_subtractor_new (CuvBackend *backend);
void cuv_subtractor_free (CuvSubtractor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvSubtractor, cuv_subtractor_free)

/* Refuses settings that cannot be used. The other calls assume good ones. */
gboolean cuv_subtractor_check (
    const CuvSubtractorSettings *settings, GError **error);
void cuv_subtractor_reset (CuvSubtractor *self);

/* Queues the work that fills @mask, whose sides are CUV_DIV_UP (the frame's,
 * downscale). */
gboolean cuv_subtractor_start (CuvSubtractor *self,
    const CuvSubtractorSettings *settings, const CuvFrame *frame,
    const CuvMask *mask, GError **error);
/* Waits for that work. The result is valid until the next start. */
const CuvSubtraction *cuv_subtractor_finish (CuvSubtractor *self,
    const CuvSubtractorSettings *settings, const CuvMask *mask, GError **error);

/* Follows a finish: queues the writing of @output over @frame.
 */
gboolean cuv_subtractor_show (CuvSubtractor *self,
    const CuvSubtractorSettings *settings, CuvOutput output,
    const CuvFrame *frame, const CuvMask *mask, GError **error);
