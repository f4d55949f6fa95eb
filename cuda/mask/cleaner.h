/* The stage that every background model's mask goes through: morphology,
 * zones, removal of small regions, and the byte mask with its statistics. */
#pragma once

#include "device/backend.h"
#include "mask/cleaning.h"
#include "mask/zones.h"

typedef struct
{
  guint morphology_radius;
  guint min_area;
  gboolean fill_holes;
  guint max_regions;
  guint shadow_value;
  CuvZones *zones, *ignore_zones; /* NULL is the same as empty */
} CuvCleanerSettings;

typedef struct
{
  guint watched; /* pixels in a zone, if there are any, and not ignored */
  guint foreground; /* of those */
} CuvCoverage;

typedef struct
{
  CuvCoverage whole;
  guint shadow; /* watched pixels that are marked as shadow */
  CuvCoverage zones[CUV_MAX_ZONES];
  /* The largest, sorted by y, x, width, height and area. */
  const CuvRegion *regions;
  guint n_regions;
} CuvMaskSummary;

typedef struct CuvCleaner CuvCleaner;

CuvCleaner *cuv_cleaner_new (
    CuvBackend *backend, gint width, gint height, GError **error);
void cuv_cleaner_free (CuvCleaner *cleaner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvCleaner, cuv_cleaner_free)

/* Where the model writes. Both planes start empty, and the cleaner never
 * changes them. */
const CuvRawMask *cuv_cleaner_get_input (const CuvCleaner *cleaner);

/* Queues the work that fills @mask, and that takes a thumbnail of @picture and
 * the raw mask unless @picture is NULL. Returns the 255 pixels as bits. */
const CuvBits *cuv_cleaner_run (CuvCleaner *cleaner,
    const CuvCleanerSettings *settings, const CuvFrame *picture,
    const CuvMask *mask, GError **error);

/* Call these after cuv_backend_finish(). Valid until the next run. */
const CuvMaskSummary *cuv_cleaner_get_summary (CuvCleaner *cleaner);
const CuvThumbnail *cuv_cleaner_get_thumbnail (const CuvCleaner *cleaner);
