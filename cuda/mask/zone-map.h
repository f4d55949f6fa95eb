/* Zones as planes of bits in back-end memory. A pixel is in a polygon if its
 * centre is, by the even-odd rule. */
#pragma once

#include "device/backend.h"
#include "mask/mask.h"
#include "mask/zones.h"

typedef struct
{
  CuvZones *zones, *ignored;
  /* The watched pixels, and then each zone's. NULL without any polygon. */
  guint32 *planes;
  guint n_zones;
  guint n_pixels[1 + CUV_MAX_ZONES]; /* in each plane */
} CuvZoneMap;

/* Overwrites @bits, which are in the host's memory. */
void cuv_zone_draw (const CuvBits *bits, const CuvZone *zone);

/* Draws the planes, shaped like @shape, unless @map already has these zones.
 * Either list may be NULL. @map starts zeroed. */
gboolean cuv_zone_map_update (CuvZoneMap *map, CuvBackend *backend,
    const CuvBits *shape, CuvZones *zones, CuvZones *ignored, GError **error);
void cuv_zone_map_clear (CuvZoneMap *map, CuvBackend *backend);

/* A bit for each of @zones that has no watched pixel at the given size.
 * @ignored may be NULL. */
guint32 cuv_zone_map_find_empty (
    const CuvZones *zones, const CuvZones *ignored, gint width, gint height);
