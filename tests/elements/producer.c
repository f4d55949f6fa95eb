/* From GStreamer 1.24, a producer pushes frames that it has not yet written.
 * That holds whichever version the plugin, and this program, were built for. */
#include "config.h"

#include "support/stream.h"

#ifdef HAVE_CUDA
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudamemory.h>

#include "device/driver.h"

#if !GST_CHECK_VERSION(1, 24, 0)
typedef struct _GstCudaStream GstCudaStream;
GST_CUDA_API GstCudaStream *gst_cuda_stream_new (GstCudaContext *context);
GST_CUDA_API CUstream gst_cuda_stream_get_handle (GstCudaStream *stream);
GST_CUDA_API void gst_buffer_pool_config_set_cuda_stream (
    GstStructure *config, GstCudaStream *stream);
#endif
#pragma weak gst_cuda_stream_new
#pragma weak gst_cuda_stream_get_handle
#pragma weak gst_buffer_pool_config_set_cuda_stream

#define N_FRAMES 6
/* Keeps a real GPU's stream busy for milliseconds. */
#define N_DELAYS TEST_AMOUNT (40, 0)
#define DELAY_BYTES (64 << 20)

typedef struct
{
  GstCudaContext *context;
  GstCudaStream *stream;
  GstBufferPool *pool;
  CUdeviceptr ballast;
} Producer;

static Producer
producer_open (GstCudaContext *context, const GstVideoInfo *info)
{
  Producer self = { context, gst_cuda_stream_new (context),
    gst_cuda_buffer_pool_new (context), 0 };
  GstStructure *config = gst_buffer_pool_get_config (self.pool);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);

  gst_buffer_pool_config_set_params (config, caps, info->size, N_FRAMES, 0);
  gst_buffer_pool_config_set_cuda_stream (config, self.stream);
  fail_unless (gst_buffer_pool_set_config (self.pool, config));
  fail_unless (gst_buffer_pool_set_active (self.pool, TRUE));
  gst_cuda_context_push (context);
  fail_unless (cuv_driver_get (NULL)->cuMemAlloc (
                   &self.ballast, 2 * DELAY_BYTES) == CUDA_SUCCESS);
  gst_cuda_context_pop (NULL);
  return self;
}

static void
producer_close (Producer *self)
{
  gst_cuda_context_push (self->context);
  cuv_driver_get (NULL)->cuMemFree (self->ballast);
  gst_cuda_context_pop (NULL);
  gst_buffer_pool_set_active (self->pool, FALSE);
  gst_object_unref (self->pool);
  gst_mini_object_unref ((GstMiniObject *) self->stream);
}

static void
queue_copy (Producer *self, gpointer to, gconstpointer from, gsize size)
{
  CUDA_MEMCPY2D copy = {
    .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcDevice = (CUdeviceptr) from,
    .srcPitch = size,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstDevice = (CUdeviceptr) to,
    .dstPitch = size,
    .WidthInBytes = size,
    .Height = 1,
  };

  fail_unless (cuv_driver_get (NULL)->cuMemcpy2DAsync (&copy,
                   gst_cuda_stream_get_handle (self->stream)) == CUDA_SUCCESS);
}

/* Returns a frame that will equal the CUDA frame @model, but does not yet. */
static GstBuffer *
produce (Producer *self, GstBuffer *model)
{
  GstBuffer *frame = NULL;
  GstMapInfo from, to;

  fail_unless (
      gst_buffer_pool_acquire_buffer (self->pool, &frame, NULL) == GST_FLOW_OK);
  gst_buffer_copy_into (frame, model, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  fail_unless (gst_buffer_map (model, &from, GST_MAP_READ | GST_MAP_CUDA));
  fail_unless (gst_buffer_map (frame, &to, GST_MAP_WRITE | GST_MAP_CUDA));
  fail_unless_equals_uint64 (to.size, from.size);
  gst_cuda_context_push (self->context);
  for (gint i = 0; i < N_DELAYS; i++)
    queue_copy (self, (gpointer) self->ballast,
        (gpointer) (self->ballast + DELAY_BYTES), DELAY_BYTES);
  queue_copy (self, to.data, from.data, from.size);
  gst_cuda_context_pop (NULL);
  gst_buffer_unmap (frame, &to);
  gst_buffer_unmap (model, &from);
  return frame;
}

static void
check_late_frames (const TestSubject *subject, gboolean shared)
{
  GstVideoInfo info = test_video (GST_VIDEO_FORMAT_NV12, 64, 48);
  TestSubject on_cpu = test_reference_of (subject);
  g_autoptr (TestStream) reference = test_stream_run (&on_cpu, info, N_FRAMES);
  g_autoptr (TestStream) stream = test_stream_run (subject, info, 0);
  g_autoptr (GstBufferList) models = gst_buffer_list_new ();
  GstMemory *memory;
  Producer producer;

  for (guint index = 0; index < N_FRAMES; index++)
    gst_buffer_list_add (models, test_stream_frame (stream, index));
  memory = gst_buffer_peek_memory (gst_buffer_list_get (models, 0), 0);
  producer = producer_open (GST_CUDA_MEMORY_CAST (memory)->context, &info);
  for (guint index = 0; index < N_FRAMES; index++) {
    GstBuffer *frame = produce (&producer, gst_buffer_list_get (models, index));
    g_autoptr (GstBuffer) other_branch = shared ? gst_buffer_ref (frame) : NULL;

    test_stream_push (stream, frame);
  }
  test_stream_assert_same (stream, reference, "");
  producer_close (&producer);
}

static void
check_subject (const TestSubject *subject)
{
  if (subject->in_cuda_memory) {
    check_late_frames (subject, FALSE);
    check_late_frames (subject, TRUE);
  }
}

GST_START_TEST (test_elements_wait_for_the_producer)
{
  test_check_each_subject (__i__, check_subject);
}
GST_END_TEST;
#endif

static void
add_tests (TCase *tcase)
{
#ifdef HAVE_CUDA
  if (gst_cuda_stream_new) {
    test_add_on_gpu (tcase, test_elements_wait_for_the_producer);
    return;
  }
#endif
  test_report_skip ("test_elements_wait_for_the_producer",
      "Queued frames need CUDA and GStreamer 1.24");
}

TEST_MAIN ("producer", add_tests)
