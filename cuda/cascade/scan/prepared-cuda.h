/* Puts a prepared cascade on the GPU. */
#pragma once

#include "cascade/scan/prepared.h"
#include "cascade/scan/scan-kernels.h"
#include "device/backend.h"

/* The nodes in each of @cascade's CuvPackedTrees, or 0 if it cannot be packed
 * for these layouts. */
guint cuv_packed_tree_size (
    const CuvCascade *cascade, const CuvTileLayout layouts[2]);

/* Fills @prepared, @packed unless @tree_size is 0, and @whole if all trees are
 * whole stumps. Returns the device memory that holds their tables. */
gpointer cuv_cascade_upload (CuvBackend *backend, const CuvCascade *cascade,
    const CuvTileLayout layouts[2], guint tree_size,
    CuvPreparedCascade *prepared, CuvPackedTrees packed[2],
    CuvPackedTrees whole[2], GError **error);
