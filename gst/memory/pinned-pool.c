/* A video pool of page-locked memory, which uploads four times as fast as
 * ordinary memory. Its allocator is not offered alone: allocating is too slow
 * for an element that would do it for every frame. */
#include <gst/cuda/gstcudacontext.h>

#include "device/driver.h"
#include "memory/gpu.h"

G_DECLARE_FINAL_TYPE (GstCudaVisionPinnedAllocator,
    gst_cuda_vision_pinned_allocator, GST, CUDA_VISION_PINNED_ALLOCATOR,
    GstAllocator)

struct _GstCudaVisionPinnedAllocator
{
  GstAllocator parent;
  GstCudaContext *context;
};

G_DEFINE_TYPE (GstCudaVisionPinnedAllocator, gst_cuda_vision_pinned_allocator,
    GST_TYPE_ALLOCATOR)

typedef struct
{
  GstCudaContext *context;
  gpointer data;
} PinnedBlock;

static void
free_block (gpointer data)
{
  PinnedBlock *block = data;

  if (block->data && gst_cuda_context_push (block->context)) {
    cuv_driver_get (NULL)->cuMemFreeHost (block->data);
    gst_cuda_context_pop (NULL);
  }
  gst_object_unref (block->context);
  g_free (block);
}

static GstMemory *
alloc_pinned (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  GstCudaContext *context =
      GST_CUDA_VISION_PINNED_ALLOCATOR (allocator)->context;
  gsize full_size = params->prefix + size + params->padding;
  PinnedBlock *block = g_new0 (PinnedBlock, 1);
  guint8 *aligned;

  block->context = gst_object_ref (context);
  if (gst_cuda_context_push (context)) {
    if (cuv_driver_get (NULL)->cuMemAllocHost (
            &block->data, full_size + params->align) != CUDA_SUCCESS)
      block->data = NULL;
    gst_cuda_context_pop (NULL);
  }
  if (!block->data) {
    /* Pinned memory can run out, and ordinary memory is only slower. */
    free_block (block);
    return gst_allocator_alloc (NULL, size, params);
  }
  aligned = (guint8 *) block->data + (-(guintptr) block->data & params->align);
  memset (aligned, 0, full_size);
  return gst_memory_new_wrapped (params->flags, aligned, full_size,
      params->prefix, size, block, free_block);
}

static void
finalize_allocator (GObject *object)
{
  gst_object_unref (GST_CUDA_VISION_PINNED_ALLOCATOR (object)->context);
  G_OBJECT_CLASS (gst_cuda_vision_pinned_allocator_parent_class)
      ->finalize (object);
}

static void
gst_cuda_vision_pinned_allocator_class_init (
    GstCudaVisionPinnedAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize_allocator;
  GST_ALLOCATOR_CLASS (klass)->alloc = alloc_pinned;
}

static void
gst_cuda_vision_pinned_allocator_init (GstCudaVisionPinnedAllocator *self)
{
}

typedef struct
{
  GstVideoBufferPool parent;
  GstCudaVisionPinnedAllocator *allocator;
} GstCudaVisionPinnedPool;

typedef GstVideoBufferPoolClass GstCudaVisionPinnedPoolClass;

static GType gst_cuda_vision_pinned_pool_get_type (void);
G_DEFINE_TYPE (GstCudaVisionPinnedPool, gst_cuda_vision_pinned_pool,
    GST_TYPE_VIDEO_BUFFER_POOL)

static gboolean
set_config (GstBufferPool *pool, GstStructure *config)
{
  GstCudaVisionPinnedPool *self = (GstCudaVisionPinnedPool *) pool;
  GstAllocator *wanted = NULL;
  GstAllocationParams params;

  gst_buffer_pool_config_get_allocator (config, &wanted, &params);
  if (!wanted || g_strcmp0 (wanted->mem_type, GST_ALLOCATOR_SYSMEM) == 0)
    gst_buffer_pool_config_set_allocator (
        config, GST_ALLOCATOR (self->allocator), &params);
  return GST_BUFFER_POOL_CLASS (gst_cuda_vision_pinned_pool_parent_class)
      ->set_config (pool, config);
}

static void
finalize_pool (GObject *object)
{
  gst_object_unref (((GstCudaVisionPinnedPool *) object)->allocator);
  G_OBJECT_CLASS (gst_cuda_vision_pinned_pool_parent_class)->finalize (object);
}

static void
gst_cuda_vision_pinned_pool_class_init (GstCudaVisionPinnedPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize_pool;
  GST_BUFFER_POOL_CLASS (klass)->set_config = set_config;
}

static void
gst_cuda_vision_pinned_pool_init (GstCudaVisionPinnedPool *self)
{
  self->allocator = gst_object_ref_sink (
      g_object_new (gst_cuda_vision_pinned_allocator_get_type (), NULL));
}

static GstBufferPool *
new_pool (GstCudaContext *context)
{
  GstCudaVisionPinnedPool *self =
      g_object_new (gst_cuda_vision_pinned_pool_get_type (), NULL);

  self->allocator->context = gst_object_ref (context);
  return gst_object_ref_sink (self);
}

gboolean
gst_cuda_vision_gpu_offer_pinned_pool (GstCudaContext *context, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  GstVideoInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps || gst_query_get_n_allocation_pools (query) > 0 ||
      !gst_caps_features_is_equal (gst_caps_get_features (caps, 0),
          GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY) ||
      !gst_video_info_from_caps (&info, caps))
    return FALSE;
  pool = new_pool (context);
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  if (!gst_buffer_pool_set_config (pool, config))
    return FALSE;
  gst_query_add_allocation_pool (query, pool, info.size, 0, 0);
  return TRUE;
}
