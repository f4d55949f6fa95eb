/* Brings a buffer's picture to a back end: in place where the back end can
 * reach its memory, and otherwise through a copy on the GPU. */
#pragma once

#include "frame/frame.h"
#include "memory/gpu.h"

typedef enum
{
  GST_CUDA_VISION_ACCESS_LUMA, /* only what cuv_frame_read_luma() reads */
  GST_CUDA_VISION_ACCESS_READ,
  GST_CUDA_VISION_ACCESS_WRITE,
} GstCudaVisionAccess;

/* Where an element works. */
typedef struct
{
  CuvBackend *backend;
  GstCudaContext *context; /* NULL on the CPU */
  GstElement *element; /* in whose name copies are logged */
  GstDebugCategory *log;
} GstCudaVisionDevice;

/* Starts zeroed. */
typedef struct
{
  CuvFrame frame;
  gboolean is_mapped;
  GstCudaVisionAccess access;

  /*< private >*/
  GstVideoFrame mapping;
  gint x, y; /* where the picture starts in the mapping */
  gboolean is_copied;
  CuvScratch copy;
  GQueue spares;
} GstCudaVisionTransfer;

/* Refuses a buffer that does not hold the picture that @info describes. */
gboolean gst_cuda_vision_transfer_check (
    GstBuffer *buffer, const GstVideoInfo *info, GError **error);

gboolean gst_cuda_vision_transfer_map (GstCudaVisionTransfer *transfer,
    const GstCudaVisionDevice *device, GstBuffer *buffer,
    const GstVideoInfo *info, GstCudaVisionAccess access, GError **error);
/* Queues the way back of a written copy. */
void gst_cuda_vision_transfer_write_back (
    GstCudaVisionTransfer *transfer, const GstCudaVisionDevice *device);
/* Call once the back end has finished. */
void gst_cuda_vision_transfer_unmap (GstCudaVisionTransfer *transfer);
void gst_cuda_vision_transfer_release (
    GstCudaVisionTransfer *transfer, CuvBackend *backend);
