/* Makes masks, and cleans them plainly for comparison. */
#include "support/masks.h"

#include <string.h>

static gboolean
is_in_pattern (
    TestMaskKind kind, gint x, gint y, gint width, gint height, GRand *random)
{
  gint ring = MIN (MIN (x, width - 1 - x), MIN (y, height - 1 - y));

  switch (kind) {
    case TEST_MASK_FULL:
      return TRUE;
    case TEST_MASK_SPARSE_NOISE:
      return g_rand_int (random) % 100 < 10;
    case TEST_MASK_NOISE: /* where components begin to span the frame */
      return g_rand_int (random) % 100 < 42;
    case TEST_MASK_DENSE_NOISE:
      return g_rand_int (random) % 100 < 85;
    case TEST_MASK_CHECKERBOARD:
      return (x + y) % 2 == 0;
    case TEST_MASK_DOTS:
      return x % 2 == 0 && y % 2 == 0;
    case TEST_MASK_SPIRAL: /* rings, each cut and led into the next */
      return (ring % 2 == 0) != (x == ring && y == ring + 1);
    case TEST_MASK_RINGS:
      return ring / 3 % 2 == 1;
    case TEST_MASK_COMB:
      return x % 2 == 0 || y == height - 1;
    case TEST_MASK_DIAGONALS: /* through the corners of words */
      return x < width / 2 ? (x - y) % 8 == 0 : (x + y) % 8 == 7;
    default:
      return FALSE;
  }
}

/* Discs of foreground and of background, on top of each other. */
static void
draw_blobs (guint8 *mask, gint width, gint height, GRand *random)
{
  for (gint i = 0; i < 4 + width * height / 300; i++) {
    gint radius = g_rand_int_range (random, 0, i % 32 == 0 ? 70 : 9);
    gint cx = g_rand_int_range (random, 0, width);
    gint cy = g_rand_int_range (random, 0, height);
    guint8 value = g_rand_boolean (random) ? CUV_MASK_FOREGROUND : 0;

    for (gint y = MAX (cy - radius, 0); y <= MIN (cy + radius, height - 1); y++)
      for (gint x = MAX (cx - radius, 0); x <= MIN (cx + radius, width - 1);
           x++)
        if ((x - cx) * (x - cx) + (y - cy) * (y - cy) <= radius * radius)
          mask[y * width + x] = value;
  }
}

guint8 *
test_mask_new (TestMaskKind kind, gint width, gint height, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  guint8 *mask = g_malloc0 ((gsize) width * height);

  if (kind == TEST_MASK_BLOBS)
    draw_blobs (mask, width, height, random);
  for (gint y = 0, i = 0; y < height; y++) {
    for (gint x = 0; x < width; x++, i++) {
      if (is_in_pattern (kind, x, y, width, height, random))
        mask[i] = CUV_MASK_FOREGROUND;
      else if (mask[i] == 0 && kind != TEST_MASK_EMPTY && (x ^ y) % 7 == 3)
        mask[i] = TEST_RAW_SHADOW;
    }
  }
  return mask;
}

typedef struct
{
  gint width, height, n_pixels;
  guint8 *set, *watched, *visited;
  gint *members; /* of the component that was flooded last */
} Picture;

/* Makes a pixel @value if any in the frame within @radius along a row, or a
 * column, is. */
static void
spread_along (Picture *picture, guint8 value, gint radius, gboolean rows)
{
  g_autofree guint8 *before = g_memdup2 (picture->set, picture->n_pixels);
  gint step = rows ? 1 : picture->width;
  gint length = rows ? picture->width : picture->height;

  for (gint i = 0; i < picture->n_pixels; i++) {
    gint at = i / step % length;

    for (gint d = -MIN (radius, at); d <= radius && at + d < length; d++)
      if (before[i + d * step] == value)
        picture->set[i] = value;
  }
}

static gboolean
is_in_zone (const Picture *picture, const CuvZone *zone, gint pixel)
{
  gint row = pixel / picture->width;
  gdouble x = (pixel % picture->width + 0.5) / picture->width;
  gdouble y = (row + 0.5) / picture->height;
  gboolean inside = FALSE;

  for (guint i = 0; i < zone->n_points; i++) {
    CuvPoint a = zone->points[i], b = zone->points[(i + 1) % zone->n_points];

    if ((a.y > y) != (b.y > y) &&
        x < a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y))
      inside = !inside;
  }
  return inside;
}

static gboolean
is_in_any (const Picture *picture, const CuvZones *zones, gint pixel)
{
  for (guint i = 0; zones && i < zones->n_zones; i++)
    if (is_in_zone (picture, &zones->zones[i], pixel))
      return TRUE;
  return FALSE;
}

/* Returns the component of @start. It is @open if it cannot be a hole. */
static CuvRegion
flood (Picture *picture, gint start, gboolean *open)
{
  gint width = picture->width, height = picture->height;
  gint left = width, right = 0, top = start / width, bottom = 0, n = 1;
  guint8 value = picture->set[start];

  picture->members[0] = start;
  picture->visited[start] = TRUE;
  *open = FALSE;
  for (gint i = 0; i < n; i++) {
    gint x = picture->members[i] % width, y = picture->members[i] / width;

    left = MIN (left, x);
    right = MAX (right, x);
    bottom = MAX (bottom, y);
    *open |= x == 0 || y == 0 || x == width - 1 || y == height - 1 ||
        !picture->watched[picture->members[i]];
    for (gint v = MAX (y - 1, 0); v <= MIN (y + 1, height - 1); v++) {
      for (gint u = MAX (x - 1, 0); u <= MIN (x + 1, width - 1); u++) {
        gint next = v * width + u;

        if (picture->set[next] == value && !picture->visited[next] &&
            (value || u == x || v == y)) {
          picture->visited[next] = TRUE;
          picture->members[n++] = next;
        }
      }
    }
  }
  return (CuvRegion){ { left, top, right - left + 1, bottom - top + 1 }, n };
}

/* Flips the components of @value that have to go, and returns the others. */
static GArray *
filter (Picture *picture, guint8 value, const CuvCleanerSettings *settings)
{
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (CuvRegion));

  memset (picture->visited, 0, picture->n_pixels);
  for (gint i = 0; i < picture->n_pixels; i++) {
    gint rim = value ? 0 : 2;
    gboolean open, small;
    CuvRegion region;

    if (picture->set[i] != value || picture->visited[i])
      continue;
    region = flood (picture, i, &open);
    small = (guint) ((region.box.width + rim) * (region.box.height + rim)) <
        settings->min_area;
    if (value ? small : !open && (small || settings->fill_holes)) {
      for (guint member = 0; member < region.area; member++)
        picture->set[picture->members[member]] = !value;
    } else {
      g_array_append_val (kept, region);
    }
  }
  return kept;
}

static gint
compare_areas (gconstpointer a, gconstpointer b)
{
  return (gint) ((const CuvRegion *) b)->area -
      (gint) ((const CuvRegion *) a)->area;
}

static gint
compare_places (gconstpointer first, gconstpointer second)
{
  const CuvRegion *a = first, *b = second;
  const gint differences[] = { a->box.y - b->box.y, a->box.x - b->box.x,
    a->box.width - b->box.width, a->box.height - b->box.height };

  for (guint i = 0; i < G_N_ELEMENTS (differences); i++)
    if (differences[i] != 0)
      return differences[i];
  return -compare_areas (a, b);
}

static void
write_and_count (const Picture *picture, const guint8 *raw,
    const CuvCleanerSettings *settings, TestCleanMask *clean)
{
  CuvMaskSummary *summary = &clean->summary;

  for (gint i = 0; i < picture->n_pixels; i++) {
    if (!picture->watched[i])
      continue;
    summary->whole.watched++;
    if (picture->set[i]) {
      clean->bytes[i] = CUV_MASK_FOREGROUND;
      summary->whole.foreground++;
    } else if (raw[i] == TEST_RAW_SHADOW) {
      clean->bytes[i] = settings->shadow_value;
      summary->shadow++;
    }
    for (guint z = 0; settings->zones && z < settings->zones->n_zones; z++) {
      if (is_in_zone (picture, &settings->zones->zones[z], i)) {
        summary->zones[z].watched++;
        summary->zones[z].foreground += picture->set[i];
      }
    }
  }
}

TestCleanMask
test_clean_naively (const guint8 *raw, gint width, gint height,
    const CuvCleanerSettings *settings)
{
  gint n = width * height, radius = (gint) settings->morphology_radius;
  g_autofree guint8 *planes = g_malloc0_n (n, 3);
  g_autofree gint *members = g_new (gint, n);
  Picture picture = { width, height, n, planes, planes + n, planes + n + n,
    members };
  TestCleanMask clean = { .bytes = g_malloc0 (n) };

  for (gint i = 0; i < n; i++)
    picture.set[i] = raw[i] == CUV_MASK_FOREGROUND;
  for (gint step = 0; step < 4 && radius > 0; step++) {
    spread_along (&picture, step == 1 || step == 2, radius, TRUE);
    spread_along (&picture, step == 1 || step == 2, radius, FALSE);
  }
  for (gint i = 0; i < n; i++) {
    picture.watched[i] = !is_in_any (&picture, settings->ignore_zones, i) &&
        (settings->zones == NULL || settings->zones->n_zones == 0 ||
            is_in_any (&picture, settings->zones, i));
    picture.set[i] &= picture.watched[i];
  }
  g_array_unref (filter (&picture, 1, settings));
  g_array_unref (filter (&picture, 0, settings));
  clean.regions = filter (&picture, 1, settings);

  /* The sort is stable, so of equal areas the one found first stays. */
  g_array_sort (clean.regions, compare_areas);
  g_array_set_size (
      clean.regions, MIN (clean.regions->len, settings->max_regions));
  g_array_sort (clean.regions, compare_places);
  clean.summary.regions = (const CuvRegion *) clean.regions->data;
  clean.summary.n_regions = clean.regions->len;
  write_and_count (&picture, raw, settings, &clean);
  return clean;
}

void
test_clean_mask_clear (TestCleanMask *mask)
{
  g_clear_pointer (&mask->bytes, g_free);
  g_clear_pointer (&mask->regions, g_array_unref);
}
