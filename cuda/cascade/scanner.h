/* What the detector asks of a back end: the raw hits of a range of tiles. */
#pragma once

#include "cascade/program.h"
#include "device/backend.h"
#include "mask/mask.h"

#define CUV_SCANNER_MAX_LEVELS 4096
/* No row of tiles has more windows. */
#define CUV_TILE_ROW_WINDOWS (CUV_MAX_FRAME_SIDE * 128)

typedef struct CuvScanner CuvScanner;

struct CuvScanner
{
  /* The program, with tiles that suit a search of so many pixels. Its tables
   * are in back-end memory. */
  CuvProgram (*get_program) (CuvScanner *scanner, gint64 pixels);
  /* Copies the luma of @frame. */
  void (*copy_luma) (
      CuvScanner *scanner, const CuvFrame *frame, const CuvPlane *gray);
  /* Fills a table with squares from the bytes of @plane, and one without from
   * its foreground. */
  void (*integrate) (
      CuvScanner *scanner, const CuvPlane *plane, const CuvSums *table);
  /* Appends CuvHits in any order. The levels are in ordinary memory. May leave
   * out the last tiles once there are @enough hits. */
  gboolean (*scan) (CuvScanner *scanner, const CuvScan *scan, gint first_tile,
      gint end_tile, GArray *hits, guint enough, GError **error);
  void (*free) (CuvScanner *scanner);
};

CuvScanner *cuv_scanner_new_cpu (
    CuvBackend *backend, const CuvCascade *cascade);
CuvScanner *cuv_scanner_new_cuda (
    CuvBackend *backend, const CuvCascade *cascade, GError **error);
