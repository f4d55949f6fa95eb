/* On one thread: at a bit for each pixel, waking others would cost about as
 * much as the work. */
#include <string.h>

#include "device/vector.h"
#include "mask/cleaner-ops.h"
#include "mask/labeller-cpu.h"

#define MARGIN_ROWS (CUV_MAX_MORPHOLOGY_RADIUS / 2 + 1)

/* Morphology's planes have an empty word after each row and empty rows around
 * them, so that one long loop covers the frame. */
typedef struct
{
  guint32 *memory;
  guint32 *planes[2], *inside;
  gssize stride, n_words;
  CuvLabeller *labeller;
} CpuCleaner;

static gpointer
create (CuvBackend *backend, const CuvBits *shape, GError **error)
{
  CpuCleaner *cleaner = g_new (CpuCleaner, 1);
  gssize stride = shape->stride + 1, margin = MARGIN_ROWS * stride;
  gssize n_words = stride * shape->height;

  cleaner->stride = stride;
  cleaner->n_words = n_words;
  cleaner->memory = g_new0 (guint32, 3 * (margin + n_words));
  cleaner->planes[0] = cleaner->memory + margin;
  cleaner->planes[1] = cleaner->planes[0] + n_words + margin;
  cleaner->inside = cleaner->planes[1] + n_words + margin;
  for (gssize i = 0; i < n_words; i++)
    cleaner->inside[i] = cuv_bits_inside (shape, (gint) (i % stride));
  cleaner->labeller = cuv_labeller_new ();
  return cleaner;
}

static void
free_cleaner (gpointer state)
{
  CpuCleaner *cleaner = state;

  cuv_labeller_free (cleaner->labeller);
  g_free (cleaner->memory);
  g_free (cleaner);
}

CUV_INLINE guint32
get_column (const guint32 *word, gssize distance)
{
  return word[-distance] | word[0] | word[distance];
}

/* Replaces the first plane by the OR of nine pixels that are @distance apart,
 * XOR @inversion. */
CUV_VECTORIZED static void
spread (CpuCleaner *cleaner, gint distance, guint32 inversion)
{
  guint32 *restrict from = cleaner->planes[0];
  guint32 *restrict to = cleaner->planes[1];
  const guint32 *restrict inside = cleaner->inside;
  gssize rows = distance * cleaner->stride, n_words = cleaner->n_words;

  for (gssize i = 0; i < n_words; i++) {
    guint32 word = get_column (from + i, rows);

    word |= cuv_word_neighbors (get_column (from + i - 1, rows), word,
        get_column (from + i + 1, rows), distance);
    to[i] = (word ^ inversion) & inside[i];
  }
  cleaner->planes[0] = to;
  cleaner->planes[1] = from;
}

CUV_VECTORIZED static void
load_complement (CpuCleaner *cleaner, const CuvBits *raw)
{
  gint n_words = raw->stride;

  for (gint y = 0; y < raw->height; y++) {
    const guint32 *from = cuv_bits_row (raw, y);
    guint32 *restrict to = cleaner->planes[0] + y * cleaner->stride;

    for (gint i = 0; i < n_words; i++)
      to[i] = ~from[i] & cleaner->inside[i];
  }
}

static void
open_and_close (CpuCleaner *cleaner, const CuvCleaning *cleaning)
{
  const CuvBits *clean = &cleaning->clean;

  load_complement (cleaner, &cleaning->raw.foreground);
  for (gint step = 0; step < CUV_MORPHOLOGY_STEPS; step++) {
    /* Each spread doubles the reach, which leaves no gaps even at an edge. */
    for (gint left = cleaning->radius, reach = 1; left > 0;
         left -= reach, reach *= 2)
      spread (cleaner, MIN (reach, left),
          reach >= left ? cuv_morphology_inversion (step) : 0);
  }
  for (gint y = 0; y < clean->height; y++)
    memcpy (cuv_bits_row (clean, y), cleaner->planes[0] + y * cleaner->stride,
        clean->stride * sizeof (guint32));
}

static void
prepare (CpuCleaner *cleaner, const CuvCleaning *cleaning)
{
  gsize n_words = cuv_bits_count_words (&cleaning->clean);

  if (cleaning->radius > 0)
    open_and_close (cleaner, cleaning);
  else
    memcpy (cleaning->clean.words, cleaning->raw.foreground.words,
        n_words * sizeof (guint32));
  for (gsize i = 0; cleaning->zone_planes && i < n_words; i++)
    cleaning->clean.words[i] &= cleaning->zone_planes[i];
}

CUV_INLINE void
write_word (const CuvCleaning *cleaning, guint8 *bytes, gint n_pixels,
    guint32 foreground, guint32 shadow)
{
  guint32 quads[8];

  for (gint i = 0; i < 8; i++)
    quads[i] = GUINT32_TO_LE (cuv_cleaning_get_bytes (
        cleaning, foreground >> 4 * i, shadow >> 4 * i));
  if (n_pixels >= 32)
    memcpy (bytes, quads, 32);
  else
    memcpy (bytes, quads, n_pixels);
}

CUV_VECTORIZED static void
write_row (const CuvCleaning *cleaning, gint y, guint32 *restrict counts)
{
  const CuvMask *mask = &cleaning->mask;
  guint8 *bytes = mask->data + (gsize) y * mask->stride;
  gsize word = (gsize) y * cleaning->clean.stride;
  const guint32 *foregrounds = cleaning->clean.words;
  const guint32 *shadows = cleaning->raw.shadow.words;
  gint width = mask->width;

  memset (bytes, 0, width);
  for (gint x = 0; x < width; x += 32, word++) {
    guint32 foreground = foregrounds[word], shadow = shadows[word];

    if ((foreground | shadow) == 0)
      continue;
    shadow &= ~foreground & cuv_cleaning_get_watched (cleaning, word);
    write_word (cleaning, bytes + x, width - x, foreground, shadow);
    counts[CUV_COUNT_FOREGROUND] += __builtin_popcount (foreground);
    counts[CUV_COUNT_SHADOW] += __builtin_popcount (shadow);
    for (guint zone = 0; zone < cleaning->n_zones; zone++)
      counts[CUV_COUNT_FIRST_ZONE + zone] += __builtin_popcount (
          foreground & cuv_cleaning_get_zone (cleaning, zone, word));
  }
}

static void
take_thumbnail (const CuvCleaning *cleaning, const CuvFrame *picture)
{
  CuvThumbnail *thumbnail = &cleaning->report->thumbnail;

  for (gint cell = 0; cell < CUV_THUMBNAIL_CELLS; cell++) {
    CuvThumbnailSum sum = { 0 };

    for (gint point = 0; point < CUV_THUMBNAIL_POINTS; point++)
      cuv_thumbnail_add_point (picture, &cleaning->raw, cell, point, &sum);
    thumbnail->cells[cell] = cuv_thumbnail_pack_cell (sum);
    thumbnail->lumas[cell] = sum.lumas;
  }
}

static gboolean
run (gpointer state, const CuvCleaning *cleaning, const CuvFrame *picture,
    GError **error)
{
  CpuCleaner *cleaner = state;
  CuvCleaningReport *report = cleaning->report;

  prepare (cleaner, cleaning);
  for (guint i = 0; i < cleaning->n_layers; i++)
    cuv_labeller_filter (cleaner->labeller, cleaning, cleaning->layers[i]);
  if (cleaning->max_regions > 0)
    cuv_labeller_report (cleaner->labeller, cleaning);

  memset (report->counts, 0, sizeof report->counts);
  for (gint y = 0; y < cleaning->mask.height; y++)
    write_row (cleaning, y, report->counts);
  if (picture)
    take_thumbnail (cleaning, picture);
  return TRUE;
}

const CuvCleanerOps cuv_cleaner_cpu_ops = { create, free_cleaner, run };
