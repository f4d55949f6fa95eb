/* Registers cudafacedetect. */
#pragma once

#include "detect/detector.h"

#define GST_TYPE_CUDA_FACE_DETECT (gst_cuda_face_detect_get_type ())
G_DECLARE_FINAL_TYPE (GstCudaFaceDetect, gst_cuda_face_detect, GST,
    CUDA_FACE_DETECT, GstCudaVisionDetector)

GST_ELEMENT_REGISTER_DECLARE (cudafacedetect);
