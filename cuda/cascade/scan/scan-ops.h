/* What the detector asks of a back end: the raw hits of a range of tiles. */
#pragma once

#include "cascade/scan/prepared.h"
#include "device/backend.h"
#include "mask/mask.h"

#define CUV_SCAN_MAX_LEVELS 4096
/* No row of tiles has more windows. */
#define CUV_TILE_ROW_WINDOWS (CUV_MAX_FRAME_SIDE * 128)

typedef struct
{
  /* The state that the others take. @cascade must outlive it. */
  gpointer (*create) (
      CuvBackend *backend, const CuvCascade *cascade, GError **error);
  /* The prepared cascade, with tiles that suit a search of so many pixels. Its
   * tables are in back-end memory. */
  CuvPreparedCascade (*get_prepared) (gpointer state, gint64 pixels);
  /* Copies the luma of @frame. */
  void (*copy_luma) (
      gpointer state, const CuvFrame *frame, const CuvPlane *gray);
  /* Fills a table with squares from the bytes of @plane, and one without from
   * its foreground. */
  void (*integrate) (
      gpointer state, const CuvPlane *plane, const CuvSums *table);
  /* Appends CuvHits in any order. The levels are in ordinary memory. May leave
   * out the last tiles once there are @enough hits. */
  gboolean (*scan) (gpointer state, const CuvScan *scan, gint first_tile,
      gint end_tile, GArray *hits, guint enough, GError **error);
  void (*free) (gpointer state);
} CuvScanOps;

extern const CuvScanOps cuv_scan_cpu_ops, cuv_scan_cuda_ops;
