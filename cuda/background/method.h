/* What a background subtraction method provides. All work on a frame is
 * queued on the back end: a method never waits, and allocates only in create.
 * The caller waits between learning one frame and classifying the next.
 */
#pragma once

#include "background/settings.h"
#include "device/backend.h"
#include "frame/frame.h"
#include "mask/mask.h"

typedef struct
{
  /* Optional. Refuses settings that contradict each other, by their property
   * names. */
  gboolean (*check) (const CuvModelSettings *settings, GError **error);

  /* A model for frames of the size of @frame, and as grey or coloured as it. */
  gpointer (*create) (CuvBackend *backend, const CuvModelSettings *settings,
      const CuvFrame *frame, GError **error);
  void (*free) (gpointer model);
  /* Optional. FALSE if @settings need a new model, of another shape. */
  gboolean (*fits) (gconstpointer model, const CuvModelSettings *settings);
  /* Optional. Stands in for free and create where something outlives a model's
   * shape. After a failure the model can only be freed. */
  gboolean (*reshape) (gpointer model, const CuvModelSettings *settings,
      const CuvFrame *frame, GError **error);
  /* Forgets all frames. */
  void (*reset) (gpointer model);

  /* Writes every word of the foreground, and of the shadow plane unless the
   * method never finds any. */
  void (*classify) (gpointer model, const CuvModelSettings *settings,
      const CuvFrame *frame, const CuvRawMask *mask);
  /* Optional. Follows classify, with the foreground after clean-up. */
  void (*learn) (gpointer model, const CuvModelSettings *settings,
      const CuvFrame *frame, const CuvBits *foreground);

  /* Writes the background image as rows of packed pixels, without padding. */
  void (*render) (
      gpointer model, const CuvModelSettings *settings, guint32 *pixels);
  /* Whether the last mask came from a model too young to trust. */
  gboolean (*is_warming_up) (
      gconstpointer model, const CuvModelSettings *settings);
  /* Optional. Whether an object hides much of the last frame, which is then no
   * change of scene. Call after cuv_backend_finish(). */
  gboolean (*is_covered) (gpointer model, const CuvModelSettings *settings);
} CuvBackgroundMethod;
