/* Buffers for masks: GRAY8 without padding, on the element's device. */
#pragma once

#include "memory/transfer.h"
#include "mask/mask.h"

/* Starts zeroed. */
typedef struct
{
  GstBufferPool *pool;
  GstVideoInfo info;
  GstVideoFrame mapping; /* of the newest buffer */
  gboolean is_mapped;
} GstCudaVisionMaskPool;

/* The buffer stays mapped into @mask until it is unmapped here. */
GstBuffer *gst_cuda_vision_mask_pool_acquire (GstCudaVisionMaskPool *masks,
    GstCudaContext *context, gint width, gint height, CuvMask *mask,
    GError **error);
void gst_cuda_vision_mask_pool_unmap (GstCudaVisionMaskPool *masks);
/* Masks that others hold stay valid. */
void gst_cuda_vision_mask_pool_release (GstCudaVisionMaskPool *masks);
