/* Finds out whether a cascade is one of whole stumps, and packs them. */
#pragma once

#include "cascade/scan/prepared.h"
#include "cascade/scan/scan-kernels.h"

/* Packs node @index of a cascade of stumps into @parts[0] and @parts[@stride].
 * FALSE if it is not a whole stump. */
gboolean cuv_whole_stump_pack (const CuvCascade *cascade,
    const CuvPreparedCascade *prepared, const CuvTileLayout *layout,
    guint index, CuvNodePart *parts, gsize stride);
