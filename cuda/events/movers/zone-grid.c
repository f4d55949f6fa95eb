/* Draws the zones for the sketch's pixels and cells. */
#include "events/movers/zone-grid.h"

#include "mask/zone-map.h"

void
cuv_zone_grid_clear (CuvZoneGrid *grid)
{
  g_clear_pointer (&grid->zones, cuv_zones_unref);
  g_clear_pointer (&grid->ignored, cuv_zones_unref);
  g_clear_pointer (&grid->pixel_zones, g_free);
  g_clear_pointer (&grid->cell_zones, g_free);
  g_clear_pointer (&grid->cell_masks, g_free);
}

/* Sets @bit in the word of each pixel that is in @zone, and counts them. */
static gint
paint (guint32 *pixels, const CuvBits *scratch, const CuvZone *zone, guint bit)
{
  gint count = 0;

  cuv_zone_draw (scratch, zone);
  for (gint y = 0; y < scratch->height; y++) {
    for (gint x = 0; x < scratch->width; x++) {
      gboolean is_inside = cuv_bits_get (scratch, x, y);

      pixels[y * scratch->width + x] |= (guint32) is_inside << bit;
      count += is_inside;
    }
  }
  return count;
}

/* The same for the pixels that its sides pass through. */
static void
trace (guint32 *pixels, gint width, gint height, const CuvZone *zone, guint bit)
{
  gint n_steps = MAX (width, height);

  for (guint i = 0; i < zone->n_points; i++) {
    CuvPoint from = zone->points[i],
             to = zone->points[(i + 1) % zone->n_points];

    for (gint step = 0; step < n_steps; step++) {
      gint x = (gint) ((from.x + (to.x - from.x) * step / n_steps) * width);
      gint y = (gint) ((from.y + (to.y - from.y) * step / n_steps) * height);

      pixels[CLAMP (y, 0, height - 1) * width + CLAMP (x, 0, width - 1)] |= 1U
          << bit;
    }
  }
}

gboolean
cuv_zone_grid_update (CuvZoneGrid *grid, const CuvOutlines *shape,
    CuvZones *zones, CuvZones *ignored)
{
  gint width = shape->width, height = shape->height;
  CuvBits scratch = { NULL, width, height, CUV_DIV_UP (width, 32) };
  gsize n_cells = (gsize) shape->cell_columns * shape->cell_rows;
  guint n_zones = zones ? zones->n_zones : 0;
  g_autofree guint32 *words = NULL;
  g_autofree guint32 *is_ignored = NULL;

  if (grid->pixel_zones && grid->zones == zones && grid->ignored == ignored)
    return FALSE;
  cuv_zone_grid_clear (grid);
  grid->zones = zones ? cuv_zones_ref (zones) : NULL;
  grid->ignored = ignored ? cuv_zones_ref (ignored) : NULL;
  grid->pixel_zones = g_new0 (guint32, (gsize) width * height);
  grid->cell_zones = g_new0 (guint32, n_cells);
  grid->cell_masks = g_new0 (guint32, n_cells);
  is_ignored = g_new0 (guint32, (gsize) width * height);
  words = g_new (guint32, cuv_bits_count_words (&scratch));
  scratch.words = words;

  for (guint i = 0; i < n_zones; i++) {
    /* A narrow zone may lie between the middles of the sketch's pixels. */
    if (paint (grid->pixel_zones, &scratch, &zones->zones[i], i) == 0)
      trace (grid->pixel_zones, width, height, &zones->zones[i], i);
  }
  for (guint i = 0; ignored && i < ignored->n_zones; i++)
    paint (is_ignored, &scratch, &ignored->zones[i], 0);
  for (gint i = 0; i < width * height; i++) {
    gint x = i % width, y = i / width;
    gint cell = y / CUV_CELL_SIDE * shape->cell_columns + x / CUV_CELL_SIDE;

    if (is_ignored[i])
      continue;
    grid->pixel_zones[i] |= n_zones == 0;
    grid->cell_zones[cell] |= grid->pixel_zones[i];
    grid->cell_masks[cell] |= ~CUV_CELL_OUTLINE |
        1U << (y % CUV_CELL_SIDE * CUV_CELL_SIDE + x % CUV_CELL_SIDE);
  }
  return TRUE;
}
