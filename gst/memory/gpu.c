/* Contexts, mapping and device pools, through GstCuda. */
#include "memory/gpu.h"

#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

#include "device/driver.h"

/* Rows of this many bytes get no padding from cuMemAllocPitch(). */
#define UNPADDED_ROW 512
/* Bounds what an application that keeps a frame can make an element hold. */
#define MAX_HELD 16

gboolean
gst_cuda_vision_gpu_open (GstElement *element, gint device_id,
    GstCudaContext **context, GError **error)
{
  /* Asked first, because GstCuda aborts or hangs if the driver cannot start. */
  const CuvDriver *driver = cuv_driver_get (error);

  if (!driver)
    return FALSE;
  if (device_id >= driver->n_devices) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "There is no CUDA device %d: cuda-device-id must be from -1 to %d",
        device_id, driver->n_devices - 1);
    return FALSE;
  }
  if (!gst_cuda_load_library ()) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "No usable CUDA GPU: GStreamer could not load the NVIDIA driver");
    return FALSE;
  }
  gst_cuda_memory_init_once ();
  if (!gst_cuda_ensure_element_context (element, device_id, context)) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_DEVICE,
        "Could not create a context on CUDA device %d: it may be full, or "
        "reserved by another process",
        MAX (device_id, 0));
    return FALSE;
  }
  return TRUE;
}

void
gst_cuda_vision_gpu_accept_context (GstElement *element, GstContext *offer,
    gint device_id, GstCudaContext **context)
{
  gst_cuda_handle_set_context (element, offer, device_id, context);
}

gboolean
gst_cuda_vision_gpu_answer_query (
    GstElement *element, GstQuery *query, GstCudaContext *context)
{
  return gst_cuda_handle_context_query (element, query, context);
}

gboolean
gst_cuda_vision_gpu_is_on_device (GstCudaContext *context, gint device_id)
{
  guint actual;

  g_object_get (context, "cuda-device-id", &actual, NULL);
  return device_id < 0 || actual == (guint) device_id;
}

CuvBackend *
gst_cuda_vision_gpu_new_backend (GstCudaContext *context, GError **error)
{
  return cuv_backend_new_cuda (gst_cuda_context_get_handle (context), error);
}

GstCudaContext *
gst_cuda_vision_gpu_get_buffer_context (GstBuffer *buffer)
{
  GstCudaContext *context = NULL;

  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);

    if (!gst_is_cuda_memory (memory) ||
        (context && context != GST_CUDA_MEMORY_CAST (memory)->context))
      return NULL;
    context = GST_CUDA_MEMORY_CAST (memory)->context;
  }
  return context;
}

const GstVideoInfo *
gst_cuda_vision_gpu_get_layout (GstBuffer *buffer)
{
  return &GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0))->info;
}

gboolean
gst_cuda_vision_gpu_map_would_copy (GstBuffer *buffer, gboolean on_device)
{
  return gst_cuda_vision_gpu_get_buffer_context (buffer) &&
      GST_MEMORY_FLAG_IS_SET (gst_buffer_peek_memory (buffer, 0),
          on_device ? GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD
                    : GST_CUDA_MEMORY_TRANSFER_NEED_DOWNLOAD);
}

/* From GStreamer 1.24, producers push with their work still queued on the
 * memory's stream. A build for 1.22 loads into those versions too, so it is
 * the loader that says whether this function exists. */
#if !GST_CHECK_VERSION(1, 24, 0)
GST_CUDA_API void gst_cuda_memory_sync (GstCudaMemory *memory);
#endif
#pragma weak gst_cuda_memory_sync

static void
wait_for_producer (GstMemory *memory)
{
  if (gst_cuda_memory_sync)
    gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (memory));
}

gboolean
gst_cuda_vision_gpu_map (GstVideoFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags)
{
  if (!gst_video_frame_map (frame, info, buffer, flags | GST_MAP_CUDA))
    return FALSE;
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++)
    wait_for_producer (gst_buffer_peek_memory (buffer, i));
  return TRUE;
}

static gboolean
wait_for_default_stream (GstCudaContext *context)
{
  gboolean done;

  if (!gst_cuda_context_push (context))
    return FALSE;
  done = CuStreamSynchronize (NULL) == CUDA_SUCCESS;
  gst_cuda_context_pop (NULL);
  return done;
}

/* Memory laid out like @model that nobody else has, or NULL if the GPU is full.
 */
static GstMemory *
take_spare (GQueue *spares, GstMemory *model)
{
  g_autoptr (GstMemory) memory = NULL;

  while (spares->length >= MAX_HELD ||
      (spares->head &&
          GST_MINI_OBJECT_REFCOUNT_VALUE (spares->head->data) == 1)) {
    g_autoptr (GstMemory) spare = g_queue_pop_head (spares);

    if (GST_MINI_OBJECT_REFCOUNT_VALUE (spare) == 1 &&
        spare->size == model->size &&
        gst_video_info_is_equal (&GST_CUDA_MEMORY_CAST (spare)->info,
            &GST_CUDA_MEMORY_CAST (model)->info))
      return g_steal_pointer (&spare);
  }
  /* GstCuda may leave this copy queued on the default stream. */
  memory = gst_memory_copy (model, 0, -1);
  if (memory && gst_is_cuda_memory (memory) &&
      wait_for_default_stream (GST_CUDA_MEMORY_CAST (model)->context))
    return g_steal_pointer (&memory);
  return NULL;
}

static gboolean
copy_memory (
    CuvBackend *backend, GstMemory *to, GstMemory *from, GError **error)
{
  GstMapInfo source = GST_MAP_INFO_INIT, target = GST_MAP_INFO_INIT;
  gboolean ok = to &&
      gst_memory_map (from, &source, GST_MAP_READ | GST_MAP_CUDA) &&
      gst_memory_map (to, &target, GST_MAP_WRITE | GST_MAP_CUDA);

  if (ok) {
    wait_for_producer (from);
    wait_for_producer (to);
    cuv_backend_copy (backend, target.data, source.data, source.size);
    ok = cuv_backend_finish (backend, error);
    gst_memory_unmap (to, &target);
  } else {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
        "Could not allocate GPU memory: a copy of the picture needs %zu KiB",
        CUV_DIV_UP (from->size, 1024));
  }
  if (source.memory)
    gst_memory_unmap (from, &source);
  return ok;
}

gboolean
gst_cuda_vision_gpu_unshare (
    GQueue *spares, GstBuffer *buffer, CuvBackend *backend, GError **error)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *shared = gst_buffer_peek_memory (buffer, i);
    g_autoptr (GstMemory) own = NULL;

    if (gst_memory_is_writable (shared))
      continue;
    own = take_spare (spares, shared);
    if (!copy_memory (backend, own, shared, error))
      return FALSE;
    g_queue_push_tail (spares, gst_memory_ref (own));
    gst_buffer_replace_memory (buffer, i, g_steal_pointer (&own));
  }
  return TRUE;
}

static gboolean
pools_discard_shared_memory (void)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return minor == 22 && micro < 8;
}

void
gst_cuda_vision_gpu_keep_original (GQueue *originals, GstBuffer *input)
{
  if (!pools_discard_shared_memory ())
    return;
  while (originals->length >= MAX_HELD ||
      (originals->head &&
          gst_buffer_is_all_memory_writable (originals->head->data)))
    gst_buffer_unref (g_queue_pop_head (originals));
  if (input->pool && !gst_buffer_is_writable (input) &&
      gst_cuda_vision_gpu_get_buffer_context (input))
    g_queue_push_tail (originals, gst_buffer_ref (input));
}

/* GstCuda allocates only pitched pictures, and none in GRAY8. */
GstBufferPool *
gst_cuda_vision_gpu_new_linear_pool (GstCudaContext *context, gsize size)
{
  g_autoptr (GstBufferPool) pool = gst_cuda_buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  g_autoptr (GstCaps) caps = NULL;
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA, UNPADDED_ROW / 4,
      CUV_DIV_UP (size, UNPADDED_ROW));
  caps = gst_video_info_to_caps (&info);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  if (!gst_buffer_pool_set_config (pool, config) ||
      !gst_buffer_pool_set_active (pool, TRUE))
    return NULL;
  return g_steal_pointer (&pool);
}
