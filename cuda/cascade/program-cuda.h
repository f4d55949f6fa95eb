/* Puts a prepared cascade on the GPU. */
#pragma once

#include "cascade/program.h"
#include "cascade/scan-kernels.h"
#include "device/backend.h"

/* Whether @cascade can be held as CuvStumps, in these layouts. */
gboolean cuv_program_fits_stumps (
    const CuvCascade *cascade, const CuvTileLayout layouts[2]);

/* Fills @program, and @stumps unless that is NULL. Returns the device memory
 * that holds their tables. */
gpointer cuv_program_upload (CuvBackend *backend, const CuvCascade *cascade,
    const CuvTileLayout layouts[2], CuvProgram *program, CuvStumps stumps[2],
    GError **error);
