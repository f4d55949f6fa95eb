/* Polygons in 0..1 coordinates, as in "door=0.1,0.2 0.4,0.2 0.4,0.9; ...". */
#pragma once

#include "device/error.h"
#include "mask/mask.h"

#define CUV_MAX_ZONE_POINTS 1024

typedef struct
{
  gdouble x, y;
} CuvPoint;

typedef struct
{
  gchar *name; /* its place in the list, from "1", if the text gives none */
  CuvPoint *points;
  guint n_points;
} CuvZone;

/* Immutable, and counted by reference from any thread. */
typedef struct
{
  gchar *text;
  CuvZone *zones;
  guint n_zones;
  gchar *doubt; /* why the text may not mean what its writer meant, or NULL */
} CuvZones;

/* NULL or blank @text gives no zones. An error points at the place. */
CuvZones *cuv_zones_parse (const gchar *text, GError **error);
/* The same for polylines, which need two points and no area. */
CuvZones *cuv_zones_parse_lines (const gchar *text, GError **error);
CuvZones *cuv_zones_ref (CuvZones *zones);
void cuv_zones_unref (CuvZones *zones);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvZones, cuv_zones_unref)
