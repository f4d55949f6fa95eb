/* Takes a few rows of a tile's windows through the stages, on the CPU. */
#pragma once

#include "cascade/scan/stages-cpu.h"

#define CUV_BAND_COLUMNS 128
#define CUV_BAND_ROWS 8

/* A bit for each window of a row. */
typedef unsigned __int128 CuvColumns;

typedef struct
{
  CuvColumns unknown; /* left out for lack of motion */
  CuvColumns failed; /* the first stage, which flat windows do not reach */
  CuvColumns alive;
  gfloat norms[CUV_BAND_COLUMNS];
} CuvBandRow;

typedef struct
{
  const CuvScan *scan;
  const CuvTile *tile;
  gint top, n_rows;
  CuvBandRow rows[CUV_BAND_ROWS];
  CuvWindowGroup groups[CUV_BAND_ROWS * CUV_BAND_COLUMNS / CUV_LANES];
} CuvBand;

/* @columns must not be 0. */
CUV_INLINE gint
cuv_columns_find_first (CuvColumns columns)
{
  return (guint64) columns ? __builtin_ctzll ((guint64) columns)
                           : 64 + __builtin_ctzll ((guint64) (columns >> 64));
}

/* Runs the first stage on the rows of a built @tile from @top on. */
void cuv_band_start (
    CuvBand *band, const CuvScan *scan, const CuvTile *tile, gint top);
/* Runs the other stages on the windows that are alive. */
void cuv_band_finish (CuvBand *band);
