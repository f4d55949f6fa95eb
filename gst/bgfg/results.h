/* Attaches what cudabgfg found to the frame. */
#pragma once

#include <gst/video/video.h>

#include "bgfg/settings.h"
#include "events/movers/movers.h"

typedef struct GstCudaBgFgResults GstCudaBgFgResults;

GstCudaBgFgResults *gst_cuda_bg_fg_results_new (GstElement *element);
void gst_cuda_bg_fg_results_free (GstCudaBgFgResults *self);
/* The next frame's regions get new track ids. */
void gst_cuda_bg_fg_results_forget (GstCudaBgFgResults *self);

/* Does what can be done while the back end works. */
void gst_cuda_bg_fg_results_prepare (
    GstCudaBgFgResults *self, const GstCudaBgFgSettings *settings);

/* @mask is the mapping of @mask_buffer. */
void gst_cuda_bg_fg_results_attach_mask (GstBuffer *buffer,
    const GstVideoInfo *info, const GstCudaBgFgSettings *settings,
    GstBuffer *mask_buffer, const CuvMask *mask, const CuvSubtraction *result);
/* @movement is NULL with trigger=area. */
void gst_cuda_bg_fg_results_attach_regions (GstCudaBgFgResults *self,
    GstBuffer *buffer, const GstVideoInfo *info,
    const GstCudaBgFgSettings *settings, const CuvMaskSummary *summary,
    const CuvMovement *movement, guint64 time);
