/* The debug category of all the recorder's files. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_vision_record_debug);
#define GST_CAT_DEFAULT gst_cuda_vision_record_debug
