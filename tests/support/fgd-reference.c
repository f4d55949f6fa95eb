/* FGD written plainly, sharing no code with the product. */
#include "support/fgd-reference.h"

#include <math.h>
#include <string.h>

typedef struct
{
  guint8 key[6];
  gfloat pv, pvb;
} Entry;

typedef struct
{
  gfloat pb;
  gboolean trained;
  guint n;
  Entry entries[CUV_FGD_MAX_ENTRIES];
} Table;

struct TestFgdPixel
{
  guint8 key[6]; /* the current colour, then the previous one */
  gboolean moved, differs;
  Table color, pair;
};

static guint8
channel (guint32 pixel, gint c)
{
  return pixel >> 8 * c & 0xff;
}

TestFgd *
test_fgd_new (const guint32 *first_frame, gint n_pixels)
{
  TestFgd *fgd = g_new0 (TestFgd, 1);

  fgd->n_pixels = n_pixels;
  fgd->pixels = g_new0 (TestFgdPixel, n_pixels);
  fgd->background = g_memdup2 (first_frame, n_pixels * sizeof (guint32));
  fgd->mask = g_malloc0 (n_pixels);
  for (gint i = 0; i < n_pixels; i++)
    for (gint c = 0; c < 3; c++)
      fgd->pixels[i].key[c] = channel (first_frame[i], c);
  return fgd;
}

void
test_fgd_free (TestFgd *fgd)
{
  g_free (fgd->pixels);
  g_free (fgd->background);
  g_free (fgd->mask);
  g_free (fgd);
}

static gint
threshold_of (const guint *histogram)
{
  gdouble best = 10;

  for (gint t = 0; t < 255; t++) {
    gdouble n = 0, s = 0, q = 0;

    for (gint j = t; j < 256; j++) {
      n += histogram[j];
      s += (gdouble) j * histogram[j];
      q += (gdouble) j * j * histogram[j];
    }
    n = fmax (n, 1);
    best = fmax (best, sqrt (q / n - (s / n) * (s / n)));
  }
  return (gint) floor (best);
}

static gint
change_of (const TestFgd *fgd, gint i, gint c, gboolean from_background)
{
  const guint8 *key = fgd->pixels[i].key;

  return ABS (key[c] -
      (from_background ? channel (fgd->background[i], c) : key[3 + c]));
}

static void
detect_changes (TestFgd *fgd, gboolean from_background)
{
  fgd->thresholds[from_background] = 0;
  for (gint c = 0; c < 3; c++) {
    guint histogram[256] = { 0 };

    for (gint i = 0; i < fgd->n_pixels; i++)
      histogram[change_of (fgd, i, c, from_background)]++;

    gint threshold = threshold_of (histogram);

    fgd->thresholds[from_background] |= threshold << 8 * c;
    for (gint i = 0; i < fgd->n_pixels; i++) {
      TestFgdPixel *pixel = &fgd->pixels[i];

      if (change_of (fgd, i, c, from_background) > threshold)
        *(from_background ? &pixel->differs : &pixel->moved) = TRUE;
    }
  }
}

/* -1 if the entry does not match. */
static gint
distance_of (
    const Entry *entry, const guint8 *key, gint key_size, gint tolerance)
{
  gint sum = 0;

  for (gint i = 0; i < key_size; i++) {
    if (ABS (entry->key[i] - key[i]) > tolerance)
      return -1;
    sum += ABS (entry->key[i] - key[i]);
  }
  return sum;
}

static gboolean
consult (const Table *table, const CuvFgdTableSettings *shape, gfloat alpha2,
    const guint8 *key, gint key_size)
{
  gfloat v = 0, w = 0;

  for (guint i = 0; i < MIN (table->n, shape->decisive); i++) {
    const Entry *entry = &table->entries[i];

    if (entry->pv > alpha2 &&
        distance_of (entry, key, key_size, shape->tolerance) >= 0) {
      v += entry->pv;
      w += entry->pvb;
    }
  }
  return (2 * w) * table->pb <= v;
}

void
test_fgd_classify (
    TestFgd *fgd, const CuvModelSettings *settings, const guint32 *frame)
{
  const CuvFgdSettings *s = &settings->fgd;

  for (gint i = 0; i < fgd->n_pixels; i++) {
    TestFgdPixel *pixel = &fgd->pixels[i];

    for (gint c = 0; c < 3; c++) {
      pixel->key[3 + c] = pixel->key[c];
      pixel->key[c] = channel (frame[i], c);
    }
    pixel->moved = pixel->differs = FALSE;
  }
  detect_changes (fgd, FALSE);
  detect_changes (fgd, TRUE);

  for (gint i = 0; i < fgd->n_pixels; i++) {
    const TestFgdPixel *p = &fgd->pixels[i];

    if (p->moved)
      fgd->mask[i] = !p->pair.trained ||
          consult (&p->pair, &s->pair, s->trained_rate, p->key, 6);
    else
      fgd->mask[i] = p->differs && p->color.trained &&
          consult (&p->color, &s->color, s->trained_rate, p->key, 3);
  }
}

static void
age (Table *table, gfloat d, TestFgdPaths *paths)
{
  guint kept = 0;

  for (guint i = 0; i < table->n; i++) {
    Entry entry = table->entries[i];

    if (entry.pv < 1e-10F) {
      paths->dropped++;
      continue;
    }
    entry.pv *= d;
    entry.pvb *= d;
    table->entries[kept++] = entry;
  }
  table->n = kept;
}

static void
touch (Table *table, const CuvFgdTableSettings *shape, const guint8 *key,
    gint key_size, gfloat a, gfloat b, TestFgdPaths *paths)
{
  gint at = -1, nearest = G_MAXINT;

  for (guint i = 0; i < table->n; i++) {
    gint distance =
        distance_of (&table->entries[i], key, key_size, shape->tolerance);

    if (distance >= 0 && distance < nearest) {
      nearest = distance;
      at = i;
    }
  }

  if (at >= 0) {
    table->entries[at].pv += a;
    table->entries[at].pvb += b * a;
  } else {
    if (table->n == shape->entries) {
      table->n--;
      paths->evicted++;
    }
    at = table->n++;
    table->entries[at] = (Entry){ .pv = a, .pvb = a };
    memcpy (table->entries[at].key, key, key_size);
  }

  for (; at > 0 && table->entries[at - 1].pv <= table->entries[at].pv; at--) {
    Entry swapped = table->entries[at];

    table->entries[at] = table->entries[at - 1];
    table->entries[at - 1] = swapped;
  }
}

static void
update (Table *table, const CuvFgdSettings *settings, const guint8 *key,
    gint key_size, gfloat b, TestFgdPaths *paths)
{
  const CuvFgdTableSettings *shape =
      key_size == 3 ? &settings->color : &settings->pair;
  gfloat a = table->trained ? settings->trained_rate : settings->untrained_rate;
  gfloat d = 1 - a, t = settings->threshold, s = 0, sb = 0;

  table->pb = table->pb * d + b * a;
  age (table, d, paths);
  touch (table, shape, key, key_size, a, b, paths);

  guint n1 = MIN (table->n, shape->decisive);

  for (guint i = 0; i < n1; i++) {
    s += table->entries[i].pv;
    sb += table->entries[i].pvb;
  }
  if (s > t)
    table->trained = TRUE;
  if (fmaf (-table->pb, sb, s) <= t || table->pb == 1)
    return;

  paths->relearned++;
  for (guint i = 0; i < n1; i++) {
    Entry *entry = &table->entries[i];

    entry->pvb = fmaf (-table->pb, entry->pvb, entry->pv) / (1 - table->pb);
  }
  if (key_size == 3)
    table->pb = 1 - table->pb;
}

static guint32
next_background (const TestFgdPixel *pixel, guint32 old, gfloat alpha1)
{
  guint32 next = 0;

  for (gint c = 0; c < 3; c++) {
    gfloat value = pixel->key[c];

    if (!pixel->moved && !pixel->differs)
      value = rintf (fmaf (value, alpha1, channel (old, c) * (1 - alpha1)));
    next |= (guint32) value << 8 * c;
  }
  return next;
}

void
test_fgd_learn (
    TestFgd *fgd, const CuvModelSettings *settings, const guint8 *final_mask)
{
  const CuvFgdSettings *s = &settings->fgd;
  gint covered = 0;

  if (settings->learning_rate == 0)
    return;

  for (gint i = 0; i < fgd->n_pixels; i++)
    covered += fgd->mask[i];

  for (gint i = 0; i < fgd->n_pixels; i++) {
    TestFgdPixel *p = &fgd->pixels[i];
    gboolean b = !final_mask[i];

    if (covered > fgd->n_pixels / 2.0) {
      fgd->color_paths.forced += !p->color.trained;
      fgd->pair_paths.forced += !p->pair.trained;
      p->color.trained = p->pair.trained = TRUE;
    }
    if (p->moved || !p->pair.trained)
      update (&p->pair, s, p->key, 6, b, &fgd->pair_paths);
    if (!p->moved)
      update (&p->color, s, p->key, 3, b, &fgd->color_paths);
    if (b)
      fgd->background[i] =
          next_background (p, fgd->background[i], s->background_rate);
  }
}
