/* The CPU's larger passes. Each is a CuvRangeFunc whose data is the job, and
 * does a band of at most CUV_BAND_ROWS rows. */
#pragma once

#include "background/adaptive/job.h"
#include "device/vector.h"

#define CUV_BAND_ROWS 16
#define CUV_MAX_ROW_WORDS (CUV_MAX_FRAME_SIDE / 32)

/* Before a loop in which no turn reads what another writes. */
#ifdef __clang__
#define CUV_INDEPENDENT
#else
#define CUV_INDEPENDENT _Pragma ("GCC ivdep")
#endif

void cuv_band_compare (gpointer data, guint first, guint end, guint worker);
void cuv_band_weigh (gpointer data, guint first, guint end, guint worker);
void cuv_band_seed (gpointer data, guint first, guint end, guint worker);
void cuv_band_widen (gpointer data, guint first, guint end, guint worker);
void cuv_band_fill (gpointer data, guint first, guint end, guint worker);
void cuv_band_learn (gpointer data, guint first, guint end, guint worker);

/* Sets in @row what cuv_bits_dilated() gives for row @y, and clears nothing. */
void cuv_bits_add_dilated_row (
    const CuvBits *bits, gint y, gint radius, guint32 *row);
