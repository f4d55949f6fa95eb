/* Hands out mask buffers in the back end's memory. */
#include "memory/mask-pool.h"

static GstBufferPool *
new_system_pool (gsize size)
{
  GstBufferPool *pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, NULL, size, 0, 0);
  gst_buffer_pool_set_config (pool, config);
  gst_buffer_pool_set_active (pool, TRUE);
  return pool;
}

static void
label_as_mask (GstBuffer *buffer, const GstVideoInfo *info)
{
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (!meta)
    meta = gst_buffer_add_video_meta (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_FORMAT_GRAY8, info->width, info->height);
  meta->format = GST_VIDEO_FORMAT_GRAY8;
  meta->width = info->width;
  meta->height = info->height;
  meta->stride[0] = info->width;
}

static gboolean
map_for_writing (
    GstCudaVisionMaskPool *masks, GstCudaContext *context, GstBuffer *buffer)
{
  label_as_mask (buffer, &masks->info);
  if (context)
    return gst_cuda_vision_gpu_map (
        &masks->mapping, &masks->info, buffer, GST_MAP_WRITE);
  return gst_video_frame_map (
      &masks->mapping, &masks->info, buffer, GST_MAP_WRITE);
}

GstBuffer *
gst_cuda_vision_mask_pool_acquire (GstCudaVisionMaskPool *masks,
    GstCudaContext *context, gint width, gint height, CuvMask *mask,
    GError **error)
{
  gsize size = (gsize) width * height;
  g_autoptr (GstBuffer) buffer = NULL;

  if (masks->info.width != width || masks->info.height != height)
    gst_cuda_vision_mask_pool_release (masks);
  if (!masks->pool) {
    gst_video_info_set_format (
        &masks->info, GST_VIDEO_FORMAT_GRAY8, width, height);
    masks->pool = context ? gst_cuda_vision_gpu_new_linear_pool (context, size)
                          : new_system_pool (size);
  }

  masks->is_mapped = masks->pool &&
      gst_buffer_pool_acquire_buffer (masks->pool, &buffer, NULL) ==
          GST_FLOW_OK &&
      map_for_writing (masks, context, buffer);
  if (!masks->is_mapped) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
        "Could not allocate %smemory: a mask needs %zu KiB",
        context ? "GPU " : "", CUV_DIV_UP (size, 1024));
    return NULL;
  }
  *mask = (CuvMask){ masks->mapping.data[0], width, height, width };
  return g_steal_pointer (&buffer);
}

void
gst_cuda_vision_mask_pool_unmap (GstCudaVisionMaskPool *masks)
{
  if (masks->is_mapped)
    gst_video_frame_unmap (&masks->mapping);
  masks->is_mapped = FALSE;
}

void
gst_cuda_vision_mask_pool_release (GstCudaVisionMaskPool *masks)
{
  if (masks->pool)
    gst_buffer_pool_set_active (masks->pool, FALSE);
  gst_clear_object (&masks->pool);
}
