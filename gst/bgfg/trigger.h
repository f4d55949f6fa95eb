/* What makes a frame a moving one: its foreground's share, or its objects. */
#pragma once

#include "bgfg/settings.h"
#include "events/movers/movers.h"

/* Starts zeroed, but for the first two. */
typedef struct
{
  GstElement *element;
  GstDebugCategory *log;
  CuvMovers *movers; /* with trigger=objects */
  const CuvMovement *movement; /* what they last found, or NULL */
} GstCudaBgFgTrigger;

/* Queues the work on @frame. */
gboolean gst_cuda_bg_fg_trigger_start (GstCudaBgFgTrigger *self,
    const GstCudaBgFgSettings *settings, CuvBackend *backend,
    const CuvFrame *frame, CuvMoment now, GError **error);
/* Waits for that work alone, and sets `movement`. */
gboolean gst_cuda_bg_fg_trigger_finish (GstCudaBgFgTrigger *self,
    const GstCudaBgFgSettings *settings, CuvMoment now, GError **error);

/* The next frame does not continue the last. */
void gst_cuda_bg_fg_trigger_forget (GstCudaBgFgTrigger *self);
void gst_cuda_bg_fg_trigger_release (GstCudaBgFgTrigger *self);
