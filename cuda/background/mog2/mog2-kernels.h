/* The kernels of mog2.cu. */
#pragma once

#include "background/mog2/mog2-pixel.h"
#include "device/kernel.h"

CUV_KERNEL ("mog2", cuv_mog2_color, CuvMog2Arguments);
CUV_KERNEL ("mog2", cuv_mog2_color_many, CuvMog2Arguments);
CUV_KERNEL ("mog2", cuv_mog2_gray, CuvMog2Arguments);
CUV_KERNEL ("mog2", cuv_mog2_gray_many, CuvMog2Arguments);
CUV_KERNEL ("mog2", cuv_mog2_background, CuvMog2RenderArguments);
