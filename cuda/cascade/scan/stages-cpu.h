/* Runs stages on the CPU, for several neighbouring windows at once. */
#pragma once

#include <glib.h>

#include "cascade/scan/scan.h"

#define CUV_LANES 8

/* Of the CUV_LANES windows from @window on, returns as bits those of @alive
 * that pass the stages first..end-1. */
guint cuv_stages_run (const CuvScan *scan, const CuvTileLayout *layout,
    const guint32 *window, const gfloat *norms, guint alive, guint first,
    guint end);
