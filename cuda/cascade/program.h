/* Prepares a cascade for scanning tiles of a chosen size. */
#pragma once

#include <glib.h>

#include "cascade/scan.h"

/* In ordinary memory. */
typedef struct
{
  CuvProgram program;
  guint n_corners;
} CuvHostProgram;

/* A layout for @columns x @rows windows, without its corners. */
CuvTileLayout cuv_tile_layout_new (
    const CuvCascade *cascade, gint step, gint columns, gint rows);

/* The node of the leaf that going right from @index leads to. Votes count from
 * the rightmost leaf of their tree, so a stump has only one. */
const CuvScanNode *cuv_rightmost_node (const CuvScanNode *nodes, gint index);

/* @cascade must outlive the result. */
CuvHostProgram *cuv_program_new (
    const CuvCascade *cascade, const CuvTileLayout layouts[2]);
void cuv_program_free (CuvHostProgram *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvHostProgram, cuv_program_free)
