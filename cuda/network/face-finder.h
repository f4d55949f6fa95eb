/* Finds faces in frames with one network, on either back end. */
#pragma once

#include "device/backend.h"
#include "frame/frame.h"
#include "network/network.h"

/* Only this many cells of a picture, the best, become boxes, as in OpenCV. */
#define CUV_MAX_FACE_CANDIDATES 5000
#define CUV_N_LANDMARKS 5

typedef struct
{
  gfloat min_confidence; /* cv::FaceDetectorYN's score threshold */
  gfloat overlap_threshold; /* and its NMS threshold */
  gboolean large_faces; /* also search reduced pictures */
} CuvFaceSettings;

/* In frame pixels, as OpenCV gives it: not rounded, and not clipped, so a box
 * may lie partly or wholly outside the frame. All numbers are finite, and
 * within 2^20 of 0. */
typedef struct
{
  gfloat x, y, width, height;
  /* The right eye, left eye, nose, right and left corner of the mouth. */
  struct
  {
    gfloat x, y;
  } landmarks[CUV_N_LANDMARKS];
  gfloat confidence;
} CuvFace;

typedef struct
{
  const CuvFace *items; /* by falling confidence */
  guint n_items;
  gboolean truncated; /* CUV_MAX_FACE_CANDIDATES was exceeded */
} CuvFaces;

typedef struct CuvFaceFinder CuvFaceFinder;

/* @network and @backend must outlive the finder. Settings, formats and frame
 * sizes may change from run to run. */
CuvFaceFinder *cuv_face_finder_new (
    CuvBackend *backend, const CuvNetwork *network, GError **error);
void cuv_face_finder_free (CuvFaceFinder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvFaceFinder, cuv_face_finder_free)

/* @frame is upright, and in back-end memory. Calls cuv_backend_finish() itself.
 * The result is valid until the next run. */
const CuvFaces *cuv_face_finder_run (CuvFaceFinder *self,
    const CuvFaceSettings *settings, const CuvFrame *frame, GError **error);
