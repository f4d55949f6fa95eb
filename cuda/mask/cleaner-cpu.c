/* On one thread: at a bit for each pixel, waking others would cost about as
 * much as the work. */
#include <string.h>

#include "device/vector.h"
#include "mask/cleaner-backend.h"
#include "mask/labeller-cpu.h"

#define MAX_ROW_WORDS (CUV_MAX_FRAME_SIDE / 32)

typedef struct
{
  CuvBits scratch;
  CuvLabeller *labeller;
} CpuCleaner;

static gpointer
create (G_GNUC_UNUSED CuvBackend *backend, const CuvBits *shape,
    G_GNUC_UNUSED GError **error)
{
  CpuCleaner *cleaner = g_new (CpuCleaner, 1);

  cleaner->scratch = *shape;
  cleaner->scratch.words = g_new (guint32, cuv_bits_count_words (shape));
  cleaner->labeller = cuv_labeller_new ();
  return cleaner;
}

static void
free_cleaner (gpointer state)
{
  CpuCleaner *cleaner = state;

  cuv_labeller_free (cleaner->labeller);
  g_free (cleaner->scratch.words);
  g_free (cleaner);
}

/* Dilates @from XOR @before, and stores that XOR @after. */
CUV_VECTORIZED static void
dilate (const CuvBits *from, const CuvBits *to, gint radius, guint32 before,
    guint32 after)
{
  gint n_words = from->stride;
  guint32 last_inside = cuv_bits_inside (from, n_words - 1);
  guint32 padded[1 + MAX_ROW_WORDS + 1] = { 0 };
  guint32 *column = padded + 1;

  for (gint y = 0; y < from->height; y++) {
    gint last_row = MIN (y + radius, from->height - 1);
    guint32 *restrict out = cuv_bits_row (to, y);

    memset (column, 0, n_words * sizeof (guint32));
    for (gint row = MAX (y - radius, 0); row <= last_row; row++) {
      const guint32 *in = cuv_bits_row (from, row);

      for (gint i = 0; i < n_words; i++)
        column[i] |= in[i] ^ before;
    }
    column[n_words - 1] &= last_inside;

    memcpy (out, column, n_words * sizeof (guint32));
    for (gint distance = 1; distance <= radius; distance++) {
      for (gint i = 0; i < n_words; i++)
        out[i] |= cuv_word_neighbors (
            column[i - 1], column[i], column[i + 1], distance);
    }
    for (gint i = 0; i < n_words; i++)
      out[i] ^= after;
    out[n_words - 1] &= last_inside;
  }
}

static void
open_and_close (const CuvCleaning *cleaning, const CuvBits *scratch)
{
  const CuvBits *from = &cleaning->raw.foreground;

  for (gint step = 0; step < CUV_MORPHOLOGY_STEPS; step++) {
    const CuvBits *to = step % 2 == 0 ? scratch : &cleaning->clean;

    dilate (from, to, cleaning->radius, step == 0 ? UINT32_MAX : 0,
        cuv_morphology_inversion (step));
    from = to;
  }
}

static void
prepare (const CuvCleaning *cleaning, const CuvBits *scratch)
{
  gsize n_words = cuv_bits_count_words (&cleaning->clean);

  if (cleaning->radius > 0)
    open_and_close (cleaning, scratch);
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

  memset (bytes, 0, mask->width);
  for (gint x = 0; x < mask->width; x += 32, word++) {
    guint32 foreground = cleaning->clean.words[word];
    guint32 shadow = cleaning->raw.shadow.words[word];

    if ((foreground | shadow) == 0)
      continue;
    shadow &= ~foreground & cuv_cleaning_get_watched (cleaning, word);
    write_word (cleaning, bytes + x, mask->width - x, foreground, shadow);
    counts[CUV_COUNT_FOREGROUND] += __builtin_popcount (foreground);
    counts[CUV_COUNT_SHADOW] += __builtin_popcount (shadow);
    for (guint zone = 0; zone < cleaning->n_zones; zone++)
      counts[CUV_COUNT_FIRST_ZONE + zone] += __builtin_popcount (
          foreground & cuv_cleaning_get_zone (cleaning, zone, word));
  }
}

static gboolean
run (gpointer state, const CuvCleaning *cleaning, G_GNUC_UNUSED GError **error)
{
  CpuCleaner *cleaner = state;
  CuvCleaningReport *report = cleaning->report;

  prepare (cleaning, &cleaner->scratch);
  for (guint i = 0; i < cleaning->n_layers; i++)
    cuv_labeller_filter (cleaner->labeller, cleaning, cleaning->layers[i]);
  if (cleaning->max_regions > 0)
    cuv_labeller_report (cleaner->labeller, cleaning);

  memset (report->counts, 0, sizeof report->counts);
  for (gint y = 0; y < cleaning->mask.height; y++)
    write_row (cleaning, y, report->counts);
  return TRUE;
}

const CuvCleanerBackend cuv_cleaner_cpu = { create, free_cleaner, run };
