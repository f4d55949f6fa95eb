/* Paints on a frame in place: a mask's tint, redaction, zones and outlines. */
#pragma once

#include "device/backend.h"
#include "frame/frame.h"
#include "mask/mask.h"
#include "mask/zones.h"

typedef enum
{
  CUV_REDACT_NONE,
  CUV_REDACT_BLUR,
  CUV_REDACT_MOSAIC,
  CUV_REDACT_FILL,
} CuvRedaction;

typedef struct
{
  CuvRect box; /* may reach outside the frame */
  guint32 color; /* a packed pixel: see cuv_label_color() */
} CuvPaintedBox;

/* Any part may be left 0. Later parts cover earlier ones. */
typedef struct
{
  const CuvMask *mask; /* of any size: it is stretched over the frame */
  const CuvZones *zones, *ignored_zones;
  const CuvPaintedBox *boxes;
  guint n_boxes;
  CuvRedaction redaction; /* of the boxes; with none they are outlined */
} CuvPainting;

typedef struct CuvPainter CuvPainter;

CuvPainter *cuv_painter_new (CuvBackend *backend, GError **error);
void cuv_painter_free (CuvPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvPainter, cuv_painter_free)

/* Queues the work, and allocates nothing. Only the frame's and the mask's
 * pixels need to outlive the call. */
void cuv_painter_paint (
    CuvPainter *painter, const CuvFrame *frame, const CuvPainting *painting);

/* A light colour that depends on the text alone. */
guint32 cuv_label_color (const gchar *label);
