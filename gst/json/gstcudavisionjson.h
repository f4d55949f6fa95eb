/* Registers cudavisionjson. */
#pragma once

#include <gst/gst.h>

#define GST_TYPE_CUDA_VISION_JSON (gst_cuda_vision_json_get_type ())
G_DECLARE_FINAL_TYPE (
    GstCudaVisionJson, gst_cuda_vision_json, GST, CUDA_VISION_JSON, GstElement)

GST_ELEMENT_REGISTER_DECLARE (cudavisionjson);
