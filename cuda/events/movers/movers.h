/* Finds the things that move in a picture: those that hold together, have
 * structure of their own, and travel or grow. It does not use the mask, so it
 * sees on while a background model relearns. */
#pragma once

#include "device/backend.h"
#include "events/motion.h"
#include "frame/frame.h"

typedef struct
{
  CuvRect box; /* in the frame's pixels */
  guint id;
  gboolean is_confirmed;
  gboolean is_watched; /* it reaches into a zone, or there are none */
  const gchar *reason; /* why it is confirmed or not */
  gboolean has_new_reason;
} CuvMover;

typedef struct
{
  const CuvMover *movers; /* with those that are not confirmed */
  guint n_movers;
  CuvActivity activity;
  /* The frame came too soon to be looked at, and this is an earlier one's. */
  gboolean is_old;
  gboolean has_lost_scene; /* the view is another, and is learnt afresh */
} CuvMovement;

typedef struct CuvMovers CuvMovers;

/* For frames of this size. */
CuvMovers *cuv_movers_new (
    CuvBackend *backend, gint width, gint height, GError **error);
void cuv_movers_free (CuvMovers *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvMovers, cuv_movers_free)

gboolean cuv_movers_fit (const CuvMovers *self, const CuvFrame *frame);
/* The next frame is taken for the empty scene. */
void cuv_movers_forget (CuvMovers *self);

/* Queues the work on @frame. */
void cuv_movers_start (CuvMovers *self, const CuvFrame *frame, CuvMoment now);
/* Waits for that, but not for work that was queued later. Either list of zones
 * may be NULL. The result is valid until the next start. */
const CuvMovement *cuv_movers_finish (
    CuvMovers *self, CuvZones *zones, CuvZones *ignored, GError **error);
