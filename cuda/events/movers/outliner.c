/* Sizes the sketch, keeps its memory, and turns times into learning rates. */
#include "events/movers/outliner.h"

#include <math.h>

#include "device/arena.h"
#include "events/movers/outliner-ops.h"

#define SKETCH_PIXELS (240 * 135)

#define SETTLING_MS 2500
#define HASTY_SETTLING_MS 300

/* Time constants. */
#define USUAL_SECONDS 1.5
#define CHANGED_SECONDS 8.0
#define RECENT_SECONDS 2.0
#define ROUSING_SECONDS 1.6
#define CALMING_SECONDS 20.0

struct CuvOutliner
{
  CuvBackend *backend;
  gpointer memory, shared_memory;
  guint16 *memories[2];
  guint64 n_frames; /* since the scene was last forgotten */
  CuvOutlinerArgs args;
  CuvOutlines outlines;
};

static void
choose_sizes (CuvOutlinerArgs *args, gint width, gint height)
{
  gdouble scale = MIN (sqrt (SKETCH_PIXELS / ((gdouble) width * height)), 1);
  CuvSketch *sketch = &args->sketch;
  gdouble spacing;

  sketch->width =
      CLAMP ((gint) lround (width * scale), 1, CUV_MOST_SKETCH_SIDE);
  sketch->height =
      CLAMP ((gint) lround (height * scale), 1, CUV_MOST_SKETCH_SIDE);
  sketch->n_points = scale > 0.9 ? 1 : scale > 0.4 ? 2 : CUV_MOST_POINTS;
  args->memory.plane_size = sketch->width * sketch->height;
  args->cell_columns = CUV_DIV_UP (sketch->width, CUV_CELL_SIDE);
  args->cell_rows = CUV_DIV_UP (sketch->height, CUV_CELL_SIDE);

  spacing =
      MAX (sqrt ((gdouble) sketch->width * sketch->height / CUV_MOST_TILES),
          1.5 * CUV_TILE_SIDE);
  args->tiles.rows =
      CLAMP ((gint) (sketch->height / spacing), 1, CUV_MOST_TILES);
  args->tiles.columns = CLAMP (
      (gint) (sketch->width / spacing), 1, CUV_MOST_TILES / args->tiles.rows);
}

static gsize
lay_out (CuvOutliner *outliner)
{
  CuvOutlinerArgs *args = &outliner->args;
  CuvArena arena = { .memory = outliner->memory };
  gsize n_pixels = (gsize) args->sketch.width * args->sketch.height;

  args->sketch.pixels = cuv_arena_take (&arena, n_pixels * sizeof (guint32));
  for (guint i = 0; i < G_N_ELEMENTS (outliner->memories); i++)
    outliner->memories[i] =
        cuv_arena_take (&arena, n_pixels * CUV_PLANES * sizeof (guint16));
  args->expected = cuv_arena_take (&arena, n_pixels * sizeof (guint32));
  args->states = cuv_arena_take (&arena, n_pixels * sizeof (guint32));
  args->tiles.votes =
      cuv_arena_take (&arena, CUV_MOST_TILES * sizeof (CuvTileVote));
  args->camera = cuv_arena_take (&arena, sizeof (CuvCameraChange));
  return arena.used;
}

static gsize
lay_out_shared (CuvOutliner *outliner)
{
  CuvOutlinerArgs *args = &outliner->args;
  CuvArena arena = { .memory = outliner->shared_memory };

  args->reported_camera = cuv_arena_take (&arena, sizeof (CuvCameraChange));
  args->cells = cuv_arena_take (
      &arena, sizeof (guint32) * args->cell_columns * args->cell_rows);
  return arena.used;
}

CuvOutliner *
cuv_outliner_new (CuvBackend *backend, gint width, gint height, GError **error)
{
  g_autoptr (CuvOutliner) outliner = g_new0 (CuvOutliner, 1);
  const CuvOutlinerArgs *args = &outliner->args;

  outliner->backend = backend;
  choose_sizes (&outliner->args, width, height);
  outliner->memory = cuv_backend_alloc (
      backend, lay_out (outliner), "the search for objects", error);
  if (!outliner->memory)
    return NULL;
  outliner->shared_memory = cuv_backend_alloc_shared (
      backend, lay_out_shared (outliner), "the objects' outlines", error);
  if (!outliner->shared_memory)
    return NULL;
  lay_out (outliner);
  lay_out_shared (outliner);
  outliner->outlines = (CuvOutlines){ args->sketch.width, args->sketch.height,
    args->cells, args->cell_columns, args->cell_rows, args->reported_camera };
  return g_steal_pointer (&outliner);
}

void
cuv_outliner_free (CuvOutliner *outliner)
{
  cuv_backend_release (outliner->backend, outliner->memory);
  cuv_backend_release (outliner->backend, outliner->shared_memory);
  g_free (outliner);
}

void
cuv_outliner_forget (CuvOutliner *outliner)
{
  outliner->n_frames = 0;
}

static gint32
rate_of (gdouble share)
{
  return (gint32) ceil (MIN (share, 0.5) * CUV_RATE_ONE);
}

void
cuv_outliner_start (CuvOutliner *outliner, const CuvFrame *frame,
    gdouble seconds, const CuvSpared *spared, gboolean light_has_changed)
{
  CuvOutlinerArgs *args = &outliner->args;
  /* A young memory is the mean of its frames, so that their noise soon goes. */
  gdouble young_share = 1 / (gdouble) (outliner->n_frames + 1);

  args->frame = *frame;
  args->spared = *spared;
  args->memory.before = outliner->memories[outliner->n_frames % 2];
  args->memory.after = outliner->memories[(outliner->n_frames + 1) % 2];
  args->memory.is_blank = outliner->n_frames == 0;
  args->memory.elapsed_ms =
      (gint32) lround (MIN (seconds * 1000, SETTLING_MS / 2.0));
  args->memory.settling_ms =
      light_has_changed ? HASTY_SETTLING_MS : SETTLING_MS;
  args->memory.rates = (CuvRates){
    .usual = rate_of (MAX (seconds / USUAL_SECONDS, young_share)),
    .changed = rate_of (seconds / CHANGED_SECONDS),
    .recent = rate_of (MAX (seconds / RECENT_SECONDS, young_share)),
    .rousing = rate_of (seconds / ROUSING_SECONDS),
    .calming = rate_of (seconds / CALMING_SECONDS),
  };
  outliner->n_frames++;

  if (cuv_backend_is_cuda (outliner->backend))
    cuv_outliner_run_cuda (outliner->backend, args);
  else
    cuv_outliner_run_cpu (outliner->backend, args);
}

const CuvOutlines *
cuv_outliner_get_outlines (const CuvOutliner *outliner)
{
  return &outliner->outlines;
}
