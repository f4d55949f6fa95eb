/* The boxes in GStreamer's own metas, whoever put them there. */
#pragma once

#include "meta/finding.h"

typedef struct
{
  const gchar *label;
  CuvRect box; /* as given: it may reach outside the frame */
  gint id; /* in its own meta's numbering */
  /* One of the two is set. */
  GstVideoRegionOfInterestMeta *roi;
  GstMeta *analytics;
} GstCudaVisionStandardBox;

/* Each appends GstCudaVisionStandardBoxes. */
void gst_cuda_vision_roi_list (GstBuffer *buffer, GArray *boxes);
void gst_cuda_vision_analytics_list (GstBuffer *buffer, GArray *boxes);

/* Each adds the confidence and track id of @box, unless @finding has them, and
 * returns the id of its parent, or -1. */
gint gst_cuda_vision_roi_describe (
    const GstCudaVisionStandardBox *box, GstCudaVisionFinding *finding);
gint gst_cuda_vision_analytics_describe (
    const GstCudaVisionStandardBox *box, GstCudaVisionFinding *finding);

static inline void
gst_cuda_vision_finding_offer_confidence (
    GstCudaVisionFinding *finding, gdouble confidence)
{
  if (!finding->has_confidence && confidence >= 0 && confidence <= 1) {
    finding->has_confidence = TRUE;
    finding->confidence = confidence;
  }
}
