/* Registers cudahaardetect. */
#pragma once

#include "detect/detector.h"

#define GST_TYPE_CUDA_HAAR_DETECT (gst_cuda_haar_detect_get_type ())
G_DECLARE_FINAL_TYPE (GstCudaHaarDetect, gst_cuda_haar_detect, GST,
    CUDA_HAAR_DETECT, GstCudaVisionDetector)

GST_ELEMENT_REGISTER_DECLARE (cudahaardetect);
