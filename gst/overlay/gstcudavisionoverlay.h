/* Registers cudavisionoverlay. */
#pragma once

#include "base/filter.h"

#define GST_TYPE_CUDA_VISION_OVERLAY (gst_cuda_vision_overlay_get_type ())
G_DECLARE_FINAL_TYPE (GstCudaVisionOverlay, gst_cuda_vision_overlay, GST,
    CUDA_VISION_OVERLAY, GstCudaVisionFilter)

GST_ELEMENT_REGISTER_DECLARE (cudavisionoverlay);
