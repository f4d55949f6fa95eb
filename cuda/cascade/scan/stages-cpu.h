/* Runs a stage on the CPU, for many groups of neighbouring windows at once. */
#pragma once

#include <glib.h>

#include "cascade/scan/scan.h"

#define CUV_LANES 8

/* CUV_LANES windows of a row. */
typedef struct
{
  gint32 votes[CUV_LANES];
  gint32 waiting_at[CUV_LANES]; /* a node of the current tree */
  gfloat norms[CUV_LANES];
  const guint32 *window; /* the first */
  guint16 row, column;
  guint alive; /* a bit for each */
} CuvWindowGroup;

/* Clears the bits of the windows that fail stage number @stage. */
void cuv_stage_run (const CuvScan *scan, const CuvTileLayout *layout,
    guint stage, CuvWindowGroup *groups, guint n_groups);
