/* gpu.h in a build without CUDA. */
#include "memory/gpu.h"

gboolean
gst_cuda_vision_gpu_open (GstElement *element, gint device_id,
    GstCudaContext **context, GError **error)
{
  g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
      "No usable CUDA GPU: this plugin was built without CUDA");
  return FALSE;
}

void
gst_cuda_vision_gpu_accept_context (GstElement *element, GstContext *offer,
    gint device_id, GstCudaContext **context)
{
}

gboolean
gst_cuda_vision_gpu_answer_query (
    GstElement *element, GstQuery *query, GstCudaContext *context)
{
  return FALSE;
}

GstCudaContext *
gst_cuda_vision_gpu_get_buffer_context (GstBuffer *buffer)
{
  return NULL;
}

gboolean
gst_cuda_vision_gpu_map_would_copy (GstBuffer *buffer, gboolean on_device)
{
  return FALSE;
}

/* The rest need a context. */

gboolean
gst_cuda_vision_gpu_is_on_device (GstCudaContext *context, gint device_id)
{
  g_return_val_if_reached (FALSE);
}

CuvBackend *
gst_cuda_vision_gpu_new_backend (GstCudaContext *context, GError **error)
{
  g_return_val_if_reached (NULL);
}

const GstVideoInfo *
gst_cuda_vision_gpu_get_layout (GstBuffer *buffer)
{
  g_return_val_if_reached (NULL);
}

gboolean
gst_cuda_vision_gpu_map (GstVideoFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags)
{
  g_return_val_if_reached (FALSE);
}

gboolean
gst_cuda_vision_gpu_unshare (
    GQueue *spares, GstBuffer *buffer, CuvBackend *backend, GError **error)
{
  g_return_val_if_reached (FALSE);
}

void
gst_cuda_vision_gpu_keep_original (GQueue *originals, GstBuffer *input)
{
}

GstBufferPool *
gst_cuda_vision_gpu_new_linear_pool (GstCudaContext *context, gsize size)
{
  g_return_val_if_reached (NULL);
}

gboolean
gst_cuda_vision_gpu_offer_pinned_pool (GstCudaContext *context, GstQuery *query)
{
  return FALSE;
}
