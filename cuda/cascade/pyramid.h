/* Which scales are scanned, and which windows each has. */
#pragma once

#include "cascade/detector.h"
#include "cascade/scan/scan.h"

/* Appends the CuvLevels of @area, smallest windows first, or largest first with
 * find_largest. Their tiles are numbered on from those already in @levels. */
gboolean cuv_pyramid_append (GArray *levels, const CuvPreparedCascade *prepared,
    const CuvDetectorSettings *settings, CuvRect area, GError **error);

/* The number of the first tile after those of @level. */
gint cuv_level_end_tile (
    const CuvLevel *level, const CuvPreparedCascade *prepared);
