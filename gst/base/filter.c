/* The life of a video element, and the way of each frame through it. */
#include "base/filter.h"

#include "cudavision.h"
#include "base/caps.h"
#include "base/backend-choice.h"
#include "memory/mask-pool.h"

#define GST_CAT_DEFAULT (GST_CUDA_VISION_FILTER_GET_CLASS (self)->log)

typedef struct
{
  GstCudaVisionBackendChoice choice;

  /* The streaming thread's. */
  GstCudaVisionDevice device;
  GstVideoInfo info;
  GstCudaVisionClock clock;
  GstBuffer *buffer;
  GstCudaVisionTransfer picture, upstream_mask;
  CuvMask upstream_mask_view;
  GstCudaVisionMaskPool masks;
  GQueue originals; /* of CUDA buffers whose shallow copies may be in use */
} GstCudaVisionFilterPrivate;

#define parent_class gst_cuda_vision_filter_parent_class
G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstCudaVisionFilter, gst_cuda_vision_filter, GST_TYPE_BASE_TRANSFORM)
#define PRIVATE(self) \
  ((GstCudaVisionFilterPrivate *) \
          gst_cuda_vision_filter_get_instance_private ( \
              (GstCudaVisionFilter *) (self)))

static void
post_error (GstCudaVisionFilter *self, const GError *error)
{
  static const GstResourceError codes[] = {
    [CUV_ERROR_NO_DEVICE] = GST_RESOURCE_ERROR_NOT_FOUND,
    [CUV_ERROR_DEVICE] = GST_RESOURCE_ERROR_FAILED,
    [CUV_ERROR_NO_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
    [CUV_ERROR_SETTINGS] = GST_RESOURCE_ERROR_SETTINGS,
    [CUV_ERROR_NOT_FOUND] = GST_RESOURCE_ERROR_NOT_FOUND,
    [CUV_ERROR_BAD_FILE] = GST_RESOURCE_ERROR_READ,
  };
  GQuark domain = error->domain;
  gint code = error->code;

  if (g_error_matches (error, CUV_ERROR, CUV_ERROR_BAD_INPUT)) {
    domain = GST_STREAM_ERROR;
    code = GST_STREAM_ERROR_FORMAT;
  } else if (domain == CUV_ERROR) {
    domain = GST_RESOURCE_ERROR;
    code = codes[code];
  }
  gst_element_message_full (GST_ELEMENT (self), GST_MESSAGE_ERROR, domain, code,
      g_strdup (error->message), NULL, __FILE__, GST_FUNCTION, __LINE__);
}

static void
close_device (GstCudaVisionFilter *self)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);

  if (!priv->device.backend)
    return;
  GST_CUDA_VISION_FILTER_GET_CLASS (self)->release (self);
  gst_cuda_vision_transfer_release (&priv->picture, priv->device.backend);
  gst_cuda_vision_transfer_release (&priv->upstream_mask, priv->device.backend);
  gst_cuda_vision_mask_pool_release (&priv->masks);
  g_queue_clear_full (&priv->originals, (GDestroyNotify) gst_buffer_unref);
  g_clear_pointer (&priv->device.backend, cuv_backend_free);
  gst_clear_object (&priv->device.context);
}

static void
interrupt (GstCudaVisionFilter *self)
{
  GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);

  if (klass->interrupt)
    klass->interrupt (self);
}

static gboolean
gst_cuda_vision_filter_stop (GstBaseTransform *transform)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (transform);

  interrupt (self);
  close_device (self);
  gst_cuda_vision_backend_choice_stop (&PRIVATE (self)->choice);
  return TRUE;
}

static gboolean
gst_cuda_vision_filter_start (GstBaseTransform *transform)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (transform);
  GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GError) error = NULL;

  gst_cuda_vision_clock_init (&priv->clock);
  priv->device.element = GST_ELEMENT (self);
  priv->device.log = klass->log;
  if (gst_cuda_vision_backend_choice_start (
          &priv->choice, &priv->device, &error) &&
      (!klass->prepare || klass->prepare (self, &error)))
    return TRUE;
  post_error (self, error);
  gst_cuda_vision_filter_stop (transform);
  return FALSE;
}

static gboolean
gst_cuda_vision_filter_set_caps (
    GstBaseTransform *transform, GstCaps *input, GstCaps *output)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (transform);

  GST_INFO_OBJECT (self, "negotiated %" GST_PTR_FORMAT, input);
  return gst_video_info_from_caps (&PRIVATE (self)->info, input);
}

static gboolean
gst_cuda_vision_filter_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (transform);
  gboolean flushes = GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP;
  gboolean ok;

  if (!gst_cuda_vision_clock_take_event (&PRIVATE (self)->clock, event) &&
      !flushes)
    interrupt (self);
  ok = GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (transform, event);
  /* Only now can the events that end here go downstream. */
  if (flushes)
    interrupt (self);
  return ok;
}

static void
gst_cuda_vision_filter_set_context (GstElement *element, GstContext *context)
{
  gst_cuda_vision_backend_choice_set_context (
      &PRIVATE (element)->choice, context);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

static gboolean
gst_cuda_vision_filter_query (
    GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  return gst_cuda_vision_backend_choice_query (
             &PRIVATE (transform)->choice, query) ||
      GST_BASE_TRANSFORM_CLASS (parent_class)
          ->query (transform, direction, query);
}

static gboolean
gst_cuda_vision_filter_propose_allocation (
    GstBaseTransform *transform, GstQuery *decided, GstQuery *query)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (transform);
  GstCudaContext *context = PRIVATE (self)->device.context;
  gboolean answered = GST_BASE_TRANSFORM_CLASS (parent_class)
                          ->propose_allocation (transform, decided, query);

  if (!context || !gst_cuda_vision_gpu_offer_pinned_pool (context, query))
    return answered;
  GST_INFO_OBJECT (self, "offering upstream a pool of pinned memory");
  return TRUE;
}

static GstFlowReturn
gst_cuda_vision_filter_prepare_output_buffer (
    GstBaseTransform *transform, GstBuffer *input, GstBuffer **output)
{
  gst_cuda_vision_gpu_keep_original (&PRIVATE (transform)->originals, input);
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->prepare_output_buffer (transform, input, output);
}

static gboolean
prepare_device (GstCudaVisionFilter *self, GstBuffer *buffer, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);
  GstCudaVisionDevice next = { .element = priv->device.element,
    .log = priv->device.log };

  if (!gst_cuda_vision_backend_choice_follow (
          &priv->choice, &priv->device, buffer, &next, error))
    return FALSE;
  if (next.backend) {
    GST_INFO_OBJECT (self,
        "frames come from %" GST_PTR_FORMAT
        ", so the work moves there and starts again",
        next.context);
    close_device (self);
    priv->device = next;
  }
  return TRUE;
}

static gboolean
process (GstCudaVisionFilter *self, GstBuffer *buffer, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);
  GstClockTime start = gst_util_get_timestamp ();
  gboolean ok;

  priv->buffer = buffer;
  ok = GST_CUDA_VISION_FILTER_GET_CLASS (self)->process (self, buffer, error);
  if (ok)
    gst_cuda_vision_transfer_write_back (&priv->picture, &priv->device);
  /* Also after a failure: kernels may still be reading the buffer. */
  if (!cuv_backend_finish (priv->device.backend, ok ? error : NULL))
    ok = FALSE;
  gst_cuda_vision_transfer_unmap (&priv->picture);
  gst_cuda_vision_transfer_unmap (&priv->upstream_mask);
  gst_cuda_vision_mask_pool_unmap (&priv->masks);
  priv->buffer = NULL;
  GST_LOG_OBJECT (self, "the frame at %" GST_TIME_FORMAT " took %.3f ms",
      GST_TIME_ARGS (GST_BUFFER_PTS (buffer)),
      (gdouble) (gst_util_get_timestamp () - start) / GST_MSECOND);
  return ok;
}

static GstFlowReturn
gst_cuda_vision_filter_transform_ip (
    GstBaseTransform *transform, GstBuffer *buffer)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (transform);
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GError) error = NULL;

  if (!gst_cuda_vision_clock_advance (
          &priv->clock, transform->sinkpad, buffer, &priv->info))
    interrupt (self);
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0)
    return GST_FLOW_OK;

  if (gst_cuda_vision_transfer_check (buffer, &priv->info, &error) &&
      prepare_device (self, buffer, &error) && process (self, buffer, &error))
    return GST_FLOW_OK;
  post_error (self, error);
  return GST_FLOW_ERROR;
}

CuvBackend *
gst_cuda_vision_filter_get_backend (GstCudaVisionFilter *filter)
{
  return PRIVATE (filter)->device.backend;
}

const GstVideoInfo *
gst_cuda_vision_filter_get_info (GstCudaVisionFilter *filter)
{
  return &PRIVATE (filter)->info;
}

guint64
gst_cuda_vision_filter_get_time (GstCudaVisionFilter *filter)
{
  return PRIVATE (filter)->clock.now.time;
}

const GstCudaVisionClock *
gst_cuda_vision_filter_get_clock (GstCudaVisionFilter *filter)
{
  return &PRIVATE (filter)->clock;
}

const CuvFrame *
gst_cuda_vision_filter_map_picture (
    GstCudaVisionFilter *filter, GstCudaVisionAccess access, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (filter);

  if (priv->picture.is_mapped) {
    if (priv->picture.access >= access)
      return &priv->picture.frame;
    if (!cuv_backend_finish (priv->device.backend, error))
      return NULL;
    gst_cuda_vision_transfer_unmap (&priv->picture);
  }
  if (!gst_cuda_vision_transfer_map (&priv->picture, &priv->device,
          priv->buffer, &priv->info, access, error))
    return NULL;
  return &priv->picture.frame;
}

const CuvMask *
gst_cuda_vision_filter_map_mask (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (filter);
  const CuvFrame *frame = &priv->upstream_mask.frame;
  GstCudaVisionMask mask;
  GstVideoInfo info;

  if (priv->upstream_mask.is_mapped)
    return &priv->upstream_mask_view;
  if (!gst_cuda_vision_get_mask (priv->buffer, &mask) || !mask.buffer ||
      mask.width - 1 >= CUV_MAX_FRAME_SIDE ||
      mask.height - 1 >= CUV_MAX_FRAME_SIDE || mask.stride < mask.width ||
      mask.stride > G_MAXINT) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "The frame's mask metadata is incomplete, as after attach-mask=false "
        "or drop-mask=true, or gives an impossible size");
    return NULL;
  }
  /* A mask from another process has lost its video meta. */
  gst_video_info_set_format (
      &info, GST_VIDEO_FORMAT_GRAY8, mask.width, mask.height);
  info.stride[0] = (gint) mask.stride;
  info.size = (gsize) mask.stride * (mask.height - 1) + mask.width;
  if (!gst_cuda_vision_transfer_check (mask.buffer, &info, error) ||
      !gst_cuda_vision_transfer_map (&priv->upstream_mask, &priv->device,
          mask.buffer, &info, GST_CUDA_VISION_ACCESS_READ, error))
    return NULL;
  priv->upstream_mask_view = (CuvMask){ frame->component[0].data, frame->width,
    frame->height, frame->component[0].stride };
  return &priv->upstream_mask_view;
}

GstBuffer *
gst_cuda_vision_filter_new_mask (GstCudaVisionFilter *filter, gint width,
    gint height, CuvMask *mask, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (filter);

  return gst_cuda_vision_mask_pool_acquire (
      &priv->masks, priv->device.context, width, height, mask, error);
}

static void
gst_cuda_vision_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cuda_vision_backend_choice_set_property (
      &PRIVATE (object)->choice, id, value, pspec);
}

static void
gst_cuda_vision_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  gst_cuda_vision_backend_choice_get_property (
      &PRIVATE (object)->choice, id, value, pspec);
}

static void
gst_cuda_vision_filter_finalize (GObject *object)
{
  gst_cuda_vision_backend_choice_stop (&PRIVATE (object)->choice);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cuda_vision_filter_class_init (GstCudaVisionFilterClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);
  GstElementClass *element = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_cuda_vision_video_caps ();

  object->finalize = gst_cuda_vision_filter_finalize;
  object->set_property = gst_cuda_vision_filter_set_property;
  object->get_property = gst_cuda_vision_filter_get_property;
  gst_cuda_vision_backend_choice_install_properties (object);

  element->set_context = gst_cuda_vision_filter_set_context;
  gst_element_class_add_pad_template (element,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      element, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

  transform->start = gst_cuda_vision_filter_start;
  transform->stop = gst_cuda_vision_filter_stop;
  transform->set_caps = gst_cuda_vision_filter_set_caps;
  transform->sink_event = gst_cuda_vision_filter_sink_event;
  transform->query = gst_cuda_vision_filter_query;
  transform->propose_allocation = gst_cuda_vision_filter_propose_allocation;
  transform->prepare_output_buffer =
      gst_cuda_vision_filter_prepare_output_buffer;
  transform->transform_ip = gst_cuda_vision_filter_transform_ip;
}

static void
gst_cuda_vision_filter_init (GstCudaVisionFilter *self)
{
  gst_cuda_vision_backend_choice_init (
      &PRIVATE (self)->choice, GST_ELEMENT (self));
  /* Or the flag would be gone from the empty buffers that stand for gaps. */
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}
