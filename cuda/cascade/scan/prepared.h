/* Prepares a cascade for scanning tiles of a chosen size. */
#pragma once

#include <glib.h>

#include "cascade/scan/scan.h"

/* In ordinary memory. */
typedef struct
{
  CuvPreparedCascade prepared;
  guint n_corners;
} CuvHostCascade;

/* A layout for @columns x @rows windows, without its corners. */
CuvTileLayout cuv_tile_layout_new (
    const CuvCascade *cascade, gint step, gint columns, gint rows);

/* The node of the leaf that going right from @index leads to. Votes count from
 * the rightmost leaf of their tree, so a stump has only one. */
const CuvScanNode *cuv_rightmost_node (const CuvScanNode *nodes, gint index);

/* @cascade must outlive the result. */
CuvHostCascade *cuv_host_cascade_new (
    const CuvCascade *cascade, const CuvTileLayout layouts[2]);
void cuv_host_cascade_free (CuvHostCascade *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvHostCascade, cuv_host_cascade_free)
