/* Draws zones into bit planes. */
#include "mask/zone-map.h"

#include <math.h>
#include <string.h>

/* The first pixel whose centre is not before @position. */
static gint
first_pixel_from (gdouble position)
{
  return MAX ((gint) ceil (position - 0.5), 0);
}

/* Flips, in each row that the edge crosses, the first pixel on its right. */
static void
mark_crossings (const CuvBits *bits, CuvPoint a, CuvPoint b)
{
  /* Always downwards, so that zones with a common edge meet exactly. */
  CuvPoint top = a.y < b.y ? a : b, bottom = a.y < b.y ? b : a;
  gdouble top_y = top.y * bits->height, bottom_y = bottom.y * bits->height;

  for (gint y = first_pixel_from (top_y); y < first_pixel_from (bottom_y);
       y++) {
    gdouble along = (y + 0.5 - top_y) / (bottom_y - top_y);
    gint x =
        first_pixel_from ((top.x + along * (bottom.x - top.x)) * bits->width);

    if (x < bits->width)
      cuv_bits_row (bits, y)[x / 32] ^= 1U << x % 32;
  }
}

/* Makes each pixel the parity of the crossings up to it. */
static void
fill_between_crossings (const CuvBits *bits, gint y)
{
  guint32 *row = cuv_bits_row (bits, y);
  guint32 parity = 0;

  for (gint i = 0; i < bits->stride; i++) {
    guint32 word = row[i] ^ parity;

    for (gint shift = 1; shift < 32; shift *= 2)
      word ^= word << shift;
    parity = word >> 31;
    row[i] = word & cuv_bits_inside (bits, i);
  }
}

void
cuv_zone_draw (const CuvBits *bits, const CuvZone *zone)
{
  memset (bits->words, 0, cuv_bits_count_words (bits) * sizeof (guint32));
  for (guint i = 0; i < zone->n_points; i++)
    mark_crossings (
        bits, zone->points[i], zone->points[(i + 1) % zone->n_points]);
  for (gint y = 0; y < bits->height; y++)
    fill_between_crossings (bits, y);
}

static guint
count_zones (const CuvZones *zones)
{
  return zones ? zones->n_zones : 0;
}

static void
draw_watched (guint32 *watched, const CuvBits *scratch, const CuvZones *zones,
    const CuvZones *ignored)
{
  gsize n_words = cuv_bits_count_words (scratch);

  for (gsize i = 0; i < n_words; i++)
    watched[i] = count_zones (zones) > 0
        ? 0
        : cuv_bits_inside (scratch, (gint) (i % scratch->stride));
  for (guint zone = 0; zone < count_zones (zones); zone++) {
    cuv_zone_draw (scratch, &zones->zones[zone]);
    for (gsize i = 0; i < n_words; i++)
      watched[i] |= scratch->words[i];
  }
  for (guint zone = 0; zone < count_zones (ignored); zone++) {
    cuv_zone_draw (scratch, &ignored->zones[zone]);
    for (gsize i = 0; i < n_words; i++)
      watched[i] &= ~scratch->words[i];
  }
}

static void
store_plane (CuvZoneMap *map, CuvBackend *backend, guint plane,
    const guint32 *words, gsize n_words)
{
  map->n_pixels[plane] = 0;
  for (gsize i = 0; i < n_words; i++)
    map->n_pixels[plane] += __builtin_popcount (words[i]);
  cuv_backend_copy (backend, map->planes + plane * n_words, words,
      n_words * sizeof (guint32));
}

static void
draw_planes (CuvZoneMap *map, CuvBackend *backend, const CuvBits *shape)
{
  gsize n_words = cuv_bits_count_words (shape);
  g_autofree guint32 *watched = g_new0 (guint32, n_words);
  g_autofree guint32 *words = g_new0 (guint32, n_words);
  CuvBits scratch = *shape;

  scratch.words = words;
  draw_watched (watched, &scratch, map->zones, map->ignored);
  store_plane (map, backend, 0, watched, n_words);
  for (guint zone = 0; zone < map->n_zones; zone++) {
    cuv_zone_draw (&scratch, &map->zones->zones[zone]);
    for (gsize i = 0; i < n_words; i++)
      words[i] &= watched[i];
    store_plane (map, backend, zone + 1, words, n_words);
  }
}

gboolean
cuv_zone_map_update (CuvZoneMap *map, CuvBackend *backend, const CuvBits *shape,
    CuvZones *zones, CuvZones *ignored, GError **error)
{
  gsize plane_size = cuv_bits_count_words (shape) * sizeof (guint32);

  if (zones != map->zones || ignored != map->ignored)
    cuv_zone_map_clear (map, backend);
  if (map->planes)
    return TRUE;
  if (count_zones (zones) + count_zones (ignored) == 0) {
    map->n_pixels[0] = shape->width * shape->height;
    return TRUE;
  }

  map->planes = cuv_backend_alloc (backend,
      (1 + count_zones (zones)) * plane_size, "the map of the zones", error);
  if (map->planes == NULL)
    return FALSE;
  map->zones = zones ? cuv_zones_ref (zones) : NULL;
  map->ignored = ignored ? cuv_zones_ref (ignored) : NULL;
  map->n_zones = count_zones (zones);
  draw_planes (map, backend, shape);
  return TRUE;
}

void
cuv_zone_map_clear (CuvZoneMap *map, CuvBackend *backend)
{
  if (map->planes)
    cuv_backend_release (backend, g_steal_pointer (&map->planes));
  g_clear_pointer (&map->zones, cuv_zones_unref);
  g_clear_pointer (&map->ignored, cuv_zones_unref);
  map->n_zones = 0;
}

guint32
cuv_zone_map_find_empty (
    const CuvZones *zones, const CuvZones *ignored, gint width, gint height)
{
  CuvBits scratch = { NULL, width, height, CUV_DIV_UP (width, 32) };
  gsize n_words = cuv_bits_count_words (&scratch);
  g_autofree guint32 *watched = NULL;
  guint32 empty = 0;

  if (zones->n_zones == 0)
    return 0;
  watched = g_new0 (guint32, 2 * n_words);
  scratch.words = watched + n_words;
  draw_watched (watched, &scratch, NULL, ignored);
  for (guint zone = 0; zone < zones->n_zones; zone++) {
    guint32 covered = 0;

    cuv_zone_draw (&scratch, &zones->zones[zone]);
    for (gsize i = 0; i < n_words; i++)
      covered |= scratch.words[i] & watched[i];
    empty |= (guint32) (covered == 0) << zone;
  }
  return empty;
}
