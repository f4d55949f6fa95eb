/* The same results as GstAnalytics metadata, where GStreamer has it. */
#pragma once

#include "cudavision.h"
#include "meta/finding.h"

/* GstAnalytics keeps a matrix of all pairs, so its cost grows as the square. */
#define GST_CUDA_VISION_ANALYTICS_MAX_OBJECTS 1024

/* From GStreamer 1.24, adds a detection, related to its track, whose id is
 * counted from @track_base. An object whose id is past the maximum is left out,
 * which is logged. @n_expected is about how many the caller adds in all. */
void gst_cuda_vision_analytics_add_object (GstBuffer *buffer, GQuark label,
    const GstCudaVisionFinding *object, guint64 track_base, guint n_expected);

gboolean gst_cuda_vision_analytics_has_tracks (GstBuffer *buffer);

/* From GStreamer 1.26, adds a segmentation that shares the mask's buffer, so
 * the pixels stay where they are. @shadow_value is 0 if there are no shadows.
 * A mask without a buffer adds nothing. */
void gst_cuda_vision_analytics_add_mask (GstBuffer *buffer,
    const GstCudaVisionMask *mask, guint frame_width, guint frame_height,
    guint shadow_value);

/* Removes the segmentations that were added so. */
void gst_cuda_vision_analytics_drop_masks (GstBuffer *buffer);
