/* The zones at the size of the sketch, on the host. */
#pragma once

#include "events/movers/outliner.h"
#include "mask/zones.h"

/* Starts zeroed. */
typedef struct
{
  CuvZones *zones, *ignored;
  /* For each pixel a bit for each zone that it is in. Without zones, the whole
   * picture is the first. */
  guint32 *pixel_zones;
  /* For each cell, those of all its pixels that are not ignored. */
  guint32 *cell_zones;
  /* For each cell, the bits of its word that are not ignored. */
  guint32 *cell_masks;
} CuvZoneGrid;

/* Draws the zones, unless @grid has them already. Either may be NULL. Returns
 * whether it drew. */
gboolean cuv_zone_grid_update (CuvZoneGrid *grid, const CuvOutlines *shape,
    CuvZones *zones, CuvZones *ignored);
void cuv_zone_grid_clear (CuvZoneGrid *grid);
