/* All that the elements need of GstCuda. A build without CUDA has the same
 * functions, and never a context. */
#pragma once

#include <gst/video/video.h>

#include "device/backend.h"

typedef struct _GstCudaContext GstCudaContext;

/* Finds the pipeline's context, or makes and announces one. @context is the
 * field that the element's set_context fills. CUV_ERROR_NO_DEVICE means that
 * there is no GPU at all. */
gboolean gst_cuda_vision_gpu_open (GstElement *element, gint device_id,
    GstCudaContext **context, GError **error);
void gst_cuda_vision_gpu_accept_context (GstElement *element, GstContext *offer,
    gint device_id, GstCudaContext **context);
gboolean gst_cuda_vision_gpu_answer_query (
    GstElement *element, GstQuery *query, GstCudaContext *context);

/* A @device_id of -1 is any device. */
gboolean gst_cuda_vision_gpu_is_on_device (
    GstCudaContext *context, gint device_id);
CuvBackend *gst_cuda_vision_gpu_new_backend (
    GstCudaContext *context, GError **error);

/* The context that all of @buffer's memory belongs to, or NULL. */
GstCudaContext *gst_cuda_vision_gpu_get_buffer_context (GstBuffer *buffer);
/* The layout of a CUDA buffer that has no video meta. */
const GstVideoInfo *gst_cuda_vision_gpu_get_layout (GstBuffer *buffer);
/* Whether GstCuda must first move the newest pixels to the side that maps. */
gboolean gst_cuda_vision_gpu_map_would_copy (
    GstBuffer *buffer, gboolean on_device);
/* Maps a CUDA buffer for kernels, once its producer has finished. */
gboolean gst_cuda_vision_gpu_map (GstVideoFrame *frame,
    const GstVideoInfo *info, GstBuffer *buffer, GstMapFlags flags);

/* Gives a CUDA @buffer its own copy of the memory that it shares. A write map
 * would allocate one for each frame; these are kept in @spares for reuse. */
gboolean gst_cuda_vision_gpu_unshare (
    GQueue *spares, GstBuffer *buffer, CuvBackend *backend, GError **error);
/* Call for each input. A shared buffer is copied to get metadata, and before
 * GStreamer 1.22.8 its pool frees the memory if that copy outlives it. So it
 * waits in @originals, which spares an allocation for each frame. */
void gst_cuda_vision_gpu_keep_original (GQueue *originals, GstBuffer *input);

/* An active pool of buffers with at least @size contiguous device bytes, or
 * NULL if the GPU is full. */
GstBufferPool *gst_cuda_vision_gpu_new_linear_pool (
    GstCudaContext *context, gsize size);
/* Adds a pool of system memory that the GPU reads at full speed to an
 * allocation query, if that is for system memory and has no pool yet. */
gboolean gst_cuda_vision_gpu_offer_pinned_pool (
    GstCudaContext *context, GstQuery *query);
