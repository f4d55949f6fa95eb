/* Finds objects in frames with one cascade, on either back end. */
#pragma once

#include "cascade/model/cascade.h"
#include "device/backend.h"
#include "frame/frame.h"
#include "mask/mask.h"

/* Settings that give a picture more levels than this are an error. */
#define CUV_MAX_LEVELS 2048
/* A frame with more raw hits than this keeps only its first ones: those of the
 * smallest windows, or of the largest with find_largest. */
#define CUV_MAX_HITS (1 << 24)

typedef enum
{
  CUV_SCALING_FAIR, /* OpenCV's CPU scan */
  CUV_SCALING_INTEGER, /* NCV's scan; Haar cascades and LBP alike */
} CuvScaling;

typedef struct
{
  gdouble scale_factor; /* above 1 */
  gint min_neighbors; /* 0 gives the raw hits */
  gint min_width, min_height;
  gint max_width, max_height; /* 0 is no limit on that axis */
  CuvScaling scaling;
  guint pixel_step; /* 0 is the scan's own rule; else 1 or 2 */
  gboolean find_largest; /* one object, or one in each parent */
} CuvDetectorSettings;

/* Where to look. All zero is the whole frame. */
typedef struct
{
  /* Only windows that overlap a 255 of this mask, which is stretched over the
   * frame and may have any size. Ignored inside parents. */
  const CuvMask *mask;
  /* Only inside these, each clipped to the frame and scanned as a picture of
   * its own. There may be none. */
  gboolean inside_parents;
  const CuvRect *parents;
  guint n_parents;
} CuvSearch;

typedef struct
{
  CuvRect box; /* in frame pixels, inside the frame */
  guint neighbors; /* raw hits merged into the box; 1 for a raw hit */
  gint parent; /* an index into the parents, or -1 */
} CuvDetection;

typedef struct
{
  const CuvDetection *items; /* sorted by y, x, width, height and parent */
  guint n_items;
  gboolean truncated; /* CUV_MAX_HITS was reached */
} CuvDetections;

typedef struct CuvDetector CuvDetector;

/* @cascade and @backend must outlive the detector. Settings and frame sizes
 * may change from run to run. */
CuvDetector *cuv_detector_new (
    CuvBackend *backend, const CuvCascade *cascade, GError **error);
void cuv_detector_free (CuvDetector *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvDetector, cuv_detector_free)

/* @frame and the mask are in back-end memory; @search may be NULL. Calls
 * cuv_backend_finish() itself. The result is valid until the next run. */
const CuvDetections *cuv_detector_run (CuvDetector *self,
    const CuvDetectorSettings *settings, const CuvFrame *frame,
    const CuvSearch *search, GError **error);
