/* From cells to faces, as cv::FaceDetectorYN does it. This runs on the host for
 * both back ends. */
#pragma once

#include "network/face-finder.h"
#include "network/job.h"

/* A cell with a score below this, before its sigmoid, cannot reach
 * @min_confidence. */
gfloat cuv_boxes_least_logit (gfloat min_confidence);

/* Where a picture's cells lie in the frame. */
typedef struct
{
  gint first_head; /* the picture has CUV_N_HEADS from this one on */
  gint padded_width;
  gint reduction; /* frame pixels to one of the picture's */
} CuvCellLayout;

/* Sets @faces, an array of CuvFace, to those of one picture, the best first.
 * Returns whether CUV_MAX_FACE_CANDIDATES was exceeded. */
gboolean cuv_boxes_decode (const CuvCandidate *candidates, guint n_candidates,
    const CuvCellLayout *layout, const CuvFaceSettings *settings,
    GArray *faces);

/* Sorts @faces, and drops each that overlaps a better one that was kept. */
void cuv_boxes_suppress (GArray *faces, gfloat overlap_threshold);
