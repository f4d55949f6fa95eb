/* The cleaner's memory and launches on the GPU. */
#include "mask/cleaner-ops.h"
#include "mask/cleaner-kernels.h"

typedef struct
{
  CuvBackend *backend;
  CuvCleanerArguments arguments;
  gpointer label_memory;
  gsize max_parts;
} CudaCleaner;

static gpointer
create (CuvBackend *backend, const CuvBits *shape, GError **error)
{
  CuvCleanerCounters *counters = cuv_backend_alloc (
      backend, sizeof (CuvCleanerCounters), "the mask's counts", error);
  CudaCleaner *cleaner;

  if (counters == NULL)
    return NULL;
  cleaner = g_new0 (CudaCleaner, 1);
  cleaner->backend = backend;
  cleaner->arguments.counters = counters;
  cleaner->arguments.tiles_across = CUV_DIV_UP (shape->stride, CUV_TILE_WORDS);
  cleaner->arguments.tiles_down = CUV_DIV_UP (shape->height, CUV_TILE_ROWS);
  return cleaner;
}

static void
free_cleaner (gpointer state)
{
  CudaCleaner *cleaner = state;

  cuv_backend_release (cleaner->backend, cleaner->label_memory);
  cuv_backend_release (cleaner->backend, cleaner->arguments.counters);
  g_free (cleaner);
}

/* The worst masks are a checkerboard for the background, and a dot in every
 * square of four pixels for the foreground. */
static gsize
count_max_parts (const CuvCleaning *cleaning)
{
  gsize rows = 0;

  for (guint i = 0; i < cleaning->n_layers; i++) {
    gsize height = cleaning->clean.height;

    rows = MAX (rows,
        cleaning->layers[i] == CUV_LAYER_BACKGROUND ? height
                                                    : CUV_DIV_UP (height, 2));
  }
  return rows * CUV_DIV_UP (cleaning->clean.width, 2);
}

static gboolean
reserve_labels (CudaCleaner *cleaner, gsize n_parts, GError **error)
{
  CuvCleanerArguments *arguments = &cleaner->arguments;
  CuvLabels *labels = &arguments->labels;
  gsize n_tiles = (gsize) arguments->tiles_across * arguments->tiles_down;
  gsize n_runs =
      cuv_bits_count_words (&arguments->cleaning.clean) * CUV_MAX_WORD_RUNS;
  gsize n_pairs = n_tiles * CUV_TILE_CONTACTS;
  gsize n_numbers = n_tiles * (1 + CUV_TILE_SEAMS) + n_parts;

  if (n_parts <= cleaner->max_parts)
    return TRUE;
  cuv_backend_release (cleaner->backend, cleaner->label_memory);
  cleaner->label_memory = cuv_backend_alloc (cleaner->backend,
      n_numbers * sizeof (guint32) + n_parts * sizeof (CuvComponentSize) +
          n_runs * sizeof (guint16) + n_pairs * sizeof (CuvPartPair),
      "finding the mask's regions", error);
  cleaner->max_parts = cleaner->label_memory ? n_parts : 0;
  if (cleaner->label_memory == NULL)
    return FALSE;

  labels->run_parts = cleaner->label_memory;
  labels->pairs = (CuvPartPair *) (labels->run_parts + n_runs);
  labels->first_parts = (guint32 *) (labels->pairs + n_pairs);
  labels->seams = labels->first_parts + n_tiles;
  labels->roots = labels->seams + n_tiles * CUV_TILE_SEAMS;
  labels->sizes = (CuvComponentSize *) (labels->roots + n_parts);
  return TRUE;
}

static CuvGrid
get_grid (const CudaCleaner *cleaner, guint extra_blocks, gsize shared_words)
{
  const CuvCleanerArguments *arguments = &cleaner->arguments;

  return (CuvGrid){
    .blocks = { arguments->tiles_across * arguments->tiles_down +
        extra_blocks },
    .threads = { CUV_TILE_THREADS },
    .shared_bytes = shared_words * sizeof (guint32),
  };
}

static void
launch_writer (const CudaCleaner *cleaner, const CuvMask *mask,
    const CuvFrame *picture, gsize shared_words)
{
  CuvWriterArguments arguments = { .cleaner = cleaner->arguments,
    .region_blocks = cleaner->arguments.cleaning.max_regions > 0 };

  arguments.cleaner.cleaning.mask = *mask;
  if (picture) {
    arguments.thumbnail_blocks = CUV_THUMBNAIL_CELLS / CUV_BLOCK_CELLS;
    arguments.picture = *picture;
  }
  cuv_cleaner_write (cleaner->backend,
      get_grid (cleaner, arguments.region_blocks + arguments.thumbnail_blocks,
          shared_words),
      &arguments);
}

static gboolean
run (gpointer state, const CuvCleaning *cleaning, const CuvFrame *picture,
    GError **error)
{
  CudaCleaner *cleaner = state;
  CuvCleanerArguments *arguments = &cleaner->arguments;
  gint radius = cleaning->radius;
  gint patches = 2 * CUV_PATCH_WORDS (radius) * CUV_PATCH_ROWS (radius);
  /* A link for each run, and half a word for its part. */
  gint run_labels = CUV_TILE_NODES * 3 / 2;

  arguments->cleaning = *cleaning;
  /* Without it, these launches are the same in every frame. */
  arguments->cleaning.mask = (CuvMask){ 0 };
  if (!reserve_labels (cleaner, count_max_parts (cleaning), error))
    return FALSE;

  /* The last filter is part of writing the mask. */
  for (guint pass = 0; pass < cleaning->n_layers; pass++) {
    if (pass > 0)
      cuv_cleaner_filter (
          cleaner->backend, get_grid (cleaner, 0, 0), arguments);
    arguments->pass = pass;
    cuv_cleaner_label (cleaner->backend,
        get_grid (cleaner, 0, MAX (patches, run_labels)), arguments);
  }
  launch_writer (
      cleaner, &cleaning->mask, picture, cleaning->n_layers == 0 ? patches : 0);
  return TRUE;
}

const CuvCleanerOps cuv_cleaner_cuda_ops = { create, free_cleaner, run };
