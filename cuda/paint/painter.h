/* Paints on a frame in place: a mask's tint, lines, outlines or redaction, and
 * captions. */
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

/* Polygons or polylines that stay the same from frame to frame. */
typedef struct
{
  CuvZones *zones;
  guint32 color;
  gboolean is_open;
} CuvFigure;

#define CUV_MAX_FIGURES 16

/* A line between two pixels, which are moved into the frame. */
typedef struct
{
  gint x0, y0, x1, y1;
  guint32 color;
} CuvStroke;

/* Dark letters on a plate. The frame cuts it on the right and at the bottom. */
typedef struct
{
  CuvRect box; /* which starts inside the frame */
  const guint8 *coverage; /* host memory: a byte for each pixel of the box */
  guint32 color;
} CuvCaption;

/* Any part may be left 0. Later parts cover earlier ones. */
typedef struct
{
  const CuvMask *mask; /* of any size: it is stretched over the frame */
  const CuvFigure *figures;
  guint n_figures;
  const CuvStroke *strokes;
  guint n_strokes;
  const CuvPaintedBox *boxes;
  guint n_boxes;
  /* Of the boxes; with none they are outlined. Where blurs or mosaics overlap,
   * the one with the coarsest cells looks as it would alone. */
  CuvRedaction redaction;
  const CuvCaption *captions;
  guint n_captions;
} CuvPainting;

typedef struct CuvPainter CuvPainter;

CuvPainter *cuv_painter_new (CuvBackend *backend, GError **error);
void cuv_painter_free (CuvPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvPainter, cuv_painter_free)

/* Queues the work. Only the frame's and the mask's pixels need to outlive the
 * call. It allocates only when it needs more than ever before. */
gboolean cuv_painter_paint (CuvPainter *painter, const CuvFrame *frame,
    const CuvPainting *painting, GError **error);

/* A light colour that depends on the text alone. */
guint32 cuv_label_color (const gchar *label);
