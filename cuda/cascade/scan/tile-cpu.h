/* Resizes and integrates tiles on the CPU. */
#pragma once

#include <glib.h>

#include "cascade/scan/scan.h"

/* The memory of one thread. */
typedef struct CuvTileBuilder CuvTileBuilder;

CuvTileBuilder *cuv_tile_builder_new (const CuvPreparedCascade *prepared);
void cuv_tile_builder_free (CuvTileBuilder *self);

/* Gives a placed @tile its integrals, which last until the next call. */
void cuv_tile_build (CuvTileBuilder *self, const CuvScan *scan, CuvTile *tile);
