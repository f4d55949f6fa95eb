/* An object as the elements handle it. It has all that the metas know, whereas
 * the public GstCudaVisionObject must keep its size. */
#pragma once

#include <gst/video/video.h>

#include "frame/frame.h"

/* Of the regions of cudabgfg. */
#define GST_CUDA_VISION_MOTION_LABEL "motion"

#define GST_CUDA_VISION_MAX_LANDMARKS 5

typedef struct
{
  const gchar *label;
  const gchar *detector; /* an element's name; empty for another plugin's */
  CuvRect box; /* inside the frame */
  gint id, parent_id; /* -1 for no parent */
  guint neighbors, area, track_id;
  gboolean is_confirmed; /* a motion region that is a thing on the move */
  gboolean has_confidence;
  gdouble confidence;
  guint n_landmarks;

  /* These four are set by the reader, and ignored in what is written. */

  /* A motion region from a model that is too young to trust. */
  gboolean is_warming_up;
  /* Its structure has the fields of a template, in their order, and no others.
   */
  gboolean is_plain;
  /* Where the standard metas hold it. */
  GstVideoRegionOfInterestMeta *roi;
  gboolean is_in_analytics;

  /* Last, as most findings need not clear them. */
  struct
  {
    gdouble x, y;
  } landmarks[GST_CUDA_VISION_MAX_LANDMARKS];
} GstCudaVisionFinding;
