/* Runs the search for movers while trigger=objects, and logs its reasons. */
#include "bgfg/trigger.h"

void
gst_cuda_bg_fg_trigger_release (GstCudaBgFgTrigger *self)
{
  g_clear_pointer (&self->movers, cuv_movers_free);
  self->movement = NULL;
}

void
gst_cuda_bg_fg_trigger_forget (GstCudaBgFgTrigger *self)
{
  if (self->movers)
    cuv_movers_forget (self->movers);
}

gboolean
gst_cuda_bg_fg_trigger_start (GstCudaBgFgTrigger *self,
    const GstCudaBgFgSettings *settings, CuvBackend *backend,
    const CuvFrame *frame, CuvMoment now, GError **error)
{
  gboolean is_wanted = settings->trigger == GST_CUDA_BG_FG_TRIGGER_OBJECTS;

  if (self->movers && !(is_wanted && cuv_movers_fit (self->movers, frame)))
    gst_cuda_bg_fg_trigger_release (self);
  if (!is_wanted)
    return TRUE;
  if (!self->movers)
    self->movers = cuv_movers_new (backend, frame->width, frame->height, error);
  if (self->movers)
    cuv_movers_start (self->movers, frame, now);
  return self->movers != NULL;
}

static void
log_mover (const GstCudaBgFgTrigger *self, const CuvMover *mover, CuvMoment now)
{
  GstDebugLevel level = mover->has_new_reason ? GST_LEVEL_DEBUG : GST_LEVEL_LOG;

  GST_CAT_LEVEL_LOG (self->log, level, self->element,
      "%" GST_TIME_FORMAT ": region %u, %dx%d at %d,%d, is %s: %s",
      GST_TIME_ARGS (now.timestamp), mover->id, mover->box.width,
      mover->box.height, mover->box.x, mover->box.y,
      mover->is_confirmed ? "confirmed" : "not confirmed", mover->reason);
}

gboolean
gst_cuda_bg_fg_trigger_finish (GstCudaBgFgTrigger *self,
    const GstCudaBgFgSettings *settings, CuvMoment now, GError **error)
{
  const CuvCleanerSettings *cleaner = &settings->subtractor.cleaner;
  const CuvMovement *movement;

  if (!self->movers)
    return TRUE;
  movement = self->movement = cuv_movers_finish (
      self->movers, cleaner->zones, cleaner->ignore_zones, error);
  if (!movement || movement->is_old)
    return movement != NULL;
  if (movement->has_lost_scene)
    GST_CAT_DEBUG_OBJECT (self->log, self->element,
        "%" GST_TIME_FORMAT ": the view has changed, and is learnt afresh",
        GST_TIME_ARGS (now.timestamp));
  for (guint i = 0; i < movement->n_movers; i++)
    log_mover (self, &movement->movers[i], now);
  return TRUE;
}
