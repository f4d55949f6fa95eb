/* The kernels of knn.cu. */
#pragma once

#include "background/knn/knn-phases.h"
#include "background/knn/knn-pixel.h"
#include "device/kernel.h"

CUV_KERNEL ("knn", knn_classify_frame, KnnArgs);
CUV_KERNEL ("knn", knn_classify_paced, KnnArgs);
CUV_KERNEL ("knn", knn_draw_frame_phases, KnnPhaseArgs);
CUV_KERNEL ("knn", knn_render, KnnRenderArgs);
