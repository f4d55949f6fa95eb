/* The one way in which elements read objects: from our meta, from regions of
 * interest and from GstAnalytics. A box that stands in several counts once. */
#pragma once

#include "meta/finding.h"

/* The GstCudaVisionFindings of @buffer, whose frame has the given size. Ours
 * come first, rescaled outwards, and other plugins' take the following ids.
 * Never NULL. The strings last until the buffer goes or its objects are
 * replaced. */
GArray *gst_cuda_vision_read_findings (
    GstBuffer *buffer, guint width, guint height);

/* The same, and also what tracks have replaced and any box that is only
 * probably a copy. Ids mean nothing. NULL if an object is unreadable. */
GArray *gst_cuda_vision_read_findings_to_hide (
    GstBuffer *buffer, guint width, guint height);

/* Whether the motion regions that are real get `confirmed` sooner or later. */
gboolean gst_cuda_vision_is_confirming (GstBuffer *buffer);

/* Whether the objects meta shows that a detector saw the frame. Other plugins'
 * may attach nothing when they find nothing. */
gboolean gst_cuda_vision_was_searched (GstBuffer *buffer);

/* The regions of interest and the detections, of any origin, copies too. */
guint gst_cuda_vision_count_standard_boxes (GstBuffer *buffer);

/* The labels that were searched for, or NULL if the objects meta does not say.
 */
GStrv gst_cuda_vision_read_labels (GstBuffer *buffer);

/* Whether objects with @label, or with any if it is NULL, were left out. */
gboolean gst_cuda_vision_is_cut_short (GstBuffer *buffer, const gchar *label);
