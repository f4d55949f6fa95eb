#include "gstcudavisionfilter.h"

#include "cudavision.h"
#include "gstcudavisioncaps.h"
#include "gstcudavisionclock.h"
#include "gstcudavisionmaskpool.h"

GST_DEBUG_CATEGORY_STATIC (gst_cuda_vision_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_vision_filter_debug

#define MAX_THREADS 256

typedef enum
{
  BACKEND_AUTO,
  BACKEND_CUDA,
  BACKEND_CPU,
} Backend;

enum
{
  PROP_BACKEND = 1,
  PROP_ACTIVE_BACKEND,
  PROP_CUDA_DEVICE_ID,
  PROP_N_THREADS,
};

typedef struct
{
  /* Guarded by the object lock. */
  Backend wanted_backend, active_backend;
  gint wanted_device_id;
  guint n_threads;
  GstCudaContext *shared_context; /* what the neighbours are told */

  /* The streaming thread's. */
  gint device_id;
  GstCudaVisionDevice device;
  GstVideoInfo info;
  GstCudaVisionClock clock;
  GstBuffer *buffer;
  GstCudaVisionTransfer picture, upstream_mask;
  CuvMask upstream_mask_view;
  GstCudaVisionMaskPool masks;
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

static GstCudaContext *
get_shared_context (GstCudaVisionFilter *self)
{
  GstCudaContext *context;

  GST_OBJECT_LOCK (self);
  context = PRIVATE (self)->shared_context;
  if (context)
    gst_object_ref (context);
  GST_OBJECT_UNLOCK (self);
  return context;
}

static void
set_shared_context (GstCudaVisionFilter *self, GstCudaContext *context)
{
  GST_OBJECT_LOCK (self);
  gst_object_replace (
      (GstObject **) &PRIVATE (self)->shared_context, (GstObject *) context);
  GST_OBJECT_UNLOCK (self);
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
  g_clear_pointer (&priv->device.backend, cuv_backend_free);
  gst_clear_object (&priv->device.context);
}

static gboolean
move_to_context (
    GstCudaVisionFilter *self, GstCudaContext *context, GError **error)
{
  CuvBackend *backend = gst_cuda_vision_gpu_new_backend (context, error);

  if (!backend)
    return FALSE;
  GST_INFO_OBJECT (self, "working in %" GST_PTR_FORMAT, context);
  close_device (self);
  PRIVATE (self)->device =
      (GstCudaVisionDevice){ backend, gst_object_ref (context) };
  set_shared_context (self, context);
  return TRUE;
}

static gboolean
open_gpu (GstCudaVisionFilter *self, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);

  /* A context may have been offered before cuda-device-id was set. */
  if (priv->shared_context &&
      !gst_cuda_vision_gpu_is_on_device (priv->shared_context, priv->device_id))
    set_shared_context (self, NULL);
  return gst_cuda_vision_gpu_open (GST_ELEMENT (self), priv->device_id,
             &priv->shared_context, error) &&
      move_to_context (self, priv->shared_context, error);
}

static gboolean
open_device (GstCudaVisionFilter *self, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GError) problem = NULL;
  Backend wanted;

  GST_OBJECT_LOCK (self);
  wanted = priv->wanted_backend;
  priv->device_id = priv->wanted_device_id;
  GST_OBJECT_UNLOCK (self);

  if (wanted != BACKEND_CPU && !open_gpu (self, &problem)) {
    if (wanted == BACKEND_CUDA || problem->code != CUV_ERROR_NO_DEVICE) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }
    GST_ELEMENT_INFO (self, RESOURCE, NOT_FOUND,
        ("%s. Using the CPU back end.", problem->message), (NULL));
  }
  if (!priv->device.backend)
    priv->device.backend = cuv_backend_new_cpu (0);

  GST_OBJECT_LOCK (self);
  priv->active_backend = priv->device.context ? BACKEND_CUDA : BACKEND_CPU;
  GST_OBJECT_UNLOCK (self);
  g_object_notify (G_OBJECT (self), "active-backend");
  return TRUE;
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
  set_shared_context (self, NULL);
  return TRUE;
}

static gboolean
gst_cuda_vision_filter_start (GstBaseTransform *transform)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (transform);
  GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);
  g_autoptr (GError) error = NULL;

  PRIVATE (self)->clock = (GstCudaVisionClock){ 0 };
  if (open_device (self, &error) &&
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
  return gst_video_info_from_caps (&PRIVATE (transform)->info, input);
}

static gboolean
gst_cuda_vision_filter_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP ||
      GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    gst_cuda_vision_clock_interrupt (&PRIVATE (transform)->clock);
    interrupt (GST_CUDA_VISION_FILTER (transform));
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (transform, event);
}

static void
gst_cuda_vision_filter_set_context (GstElement *element, GstContext *context)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (element);

  GST_OBJECT_LOCK (element);
  gst_cuda_vision_gpu_accept_context (
      element, context, priv->wanted_device_id, &priv->shared_context);
  GST_OBJECT_UNLOCK (element);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

static gboolean
gst_cuda_vision_filter_query (
    GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT) {
    GstCudaContext *context =
        get_shared_context (GST_CUDA_VISION_FILTER (transform));
    gboolean answered = context &&
        gst_cuda_vision_gpu_answer_query (
            GST_ELEMENT (transform), query, context);

    gst_clear_object (&context);
    if (answered)
      return TRUE;
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->query (transform, direction, query);
}

static gboolean
offer_pinned_pool (GstCudaContext *context, GstQuery *query)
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
  pool = gst_cuda_vision_gpu_new_pinned_pool (context);
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  if (!gst_buffer_pool_set_config (pool, config))
    return FALSE;
  gst_query_add_allocation_pool (query, pool, info.size, 0, 0);
  return TRUE;
}

static gboolean
gst_cuda_vision_filter_propose_allocation (
    GstBaseTransform *transform, GstQuery *decided, GstQuery *query)
{
  GstCudaContext *context = PRIVATE (transform)->device.context;
  gboolean answered = GST_BASE_TRANSFORM_CLASS (parent_class)
                          ->propose_allocation (transform, decided, query);

  return (context && offer_pinned_pool (context, query)) || answered;
}

/* Frames from another GPU than the one asked for go through system memory. */
static gboolean
prepare_device (GstCudaVisionFilter *self, GstBuffer *buffer, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);
  GstCudaContext *context;
  guint n_threads;

  if (!priv->device.context) {
    GST_OBJECT_LOCK (self);
    n_threads = priv->n_threads;
    GST_OBJECT_UNLOCK (self);
    cuv_backend_set_n_threads (priv->device.backend, n_threads);
    return TRUE;
  }
  context = gst_cuda_vision_gpu_get_buffer_context (buffer);
  if (!context || context == priv->device.context ||
      !gst_cuda_vision_gpu_is_on_device (context, priv->device_id))
    return TRUE;
  return move_to_context (self, context, error);
}

static gboolean
process (GstCudaVisionFilter *self, GstBuffer *buffer, GError **error)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);
  gboolean ok;

  priv->buffer = buffer;
  ok = GST_CUDA_VISION_FILTER_GET_CLASS (self)->process (self, buffer, error);
  if (ok)
    gst_cuda_vision_transfer_write_back (&priv->picture, priv->device.backend);
  /* Also after a failure: kernels may still be reading the buffer. */
  if (!cuv_backend_finish (priv->device.backend, ok ? error : NULL))
    ok = FALSE;
  gst_cuda_vision_transfer_unmap (&priv->picture);
  gst_cuda_vision_transfer_unmap (&priv->upstream_mask);
  gst_cuda_vision_mask_pool_unmap (&priv->masks);
  priv->buffer = NULL;
  return ok;
}

static GstFlowReturn
gst_cuda_vision_filter_transform_ip (
    GstBaseTransform *transform, GstBuffer *buffer)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (transform);
  GstCudaVisionFilterPrivate *priv = PRIVATE (self);
  g_autoptr (GError) error = NULL;

  if (!gst_cuda_vision_clock_advance (&priv->clock, buffer, &priv->info))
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
  return PRIVATE (filter)->clock.time;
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
        "The frame's mask metadata is incomplete, or gives an impossible size");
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
  GstCudaVisionFilterPrivate *priv = PRIVATE (object);

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_BACKEND:
      priv->wanted_backend = g_value_get_enum (value);
      break;
    case PROP_CUDA_DEVICE_ID:
      priv->wanted_device_id = g_value_get_int (value);
      break;
    case PROP_N_THREADS:
      priv->n_threads = g_value_get_uint (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cuda_vision_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCudaVisionFilterPrivate *priv = PRIVATE (object);

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_BACKEND:
      g_value_set_enum (value, priv->wanted_backend);
      break;
    case PROP_ACTIVE_BACKEND:
      g_value_set_enum (value, priv->active_backend);
      break;
    case PROP_CUDA_DEVICE_ID:
      g_value_set_int (value, priv->wanted_device_id);
      break;
    case PROP_N_THREADS:
      g_value_set_uint (value, priv->n_threads);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cuda_vision_filter_finalize (GObject *object)
{
  gst_clear_object (&PRIVATE (object)->shared_context);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue backends[] = {
    { BACKEND_AUTO, "CUDA if there is a GPU, and else the CPU", "auto" },
    { BACKEND_CUDA, "CUDA", "cuda" },
    { BACKEND_CPU, "CPU", "cpu" },
    { 0 },
  };
  GType backend = g_enum_register_static ("GstCudaVisionBackend", backends);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  klass->set_property = gst_cuda_vision_filter_set_property;
  klass->get_property = gst_cuda_vision_filter_get_property;
  g_object_class_install_property (klass, PROP_BACKEND,
      g_param_spec_enum ("backend", "Back end", "Where to work; read at start",
          backend, BACKEND_AUTO, flags | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (klass, PROP_ACTIVE_BACKEND,
      g_param_spec_enum ("active-backend", "Active back end",
          "The back end in use (auto until the element has started)", backend,
          BACKEND_AUTO, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_CUDA_DEVICE_ID,
      g_param_spec_int ("cuda-device-id", "CUDA device",
          "The GPU to use (-1 is the pipeline's); read at start", -1, G_MAXINT,
          -1, flags | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (klass, PROP_N_THREADS,
      g_param_spec_uint ("n-threads", "Threads",
          "Threads of the CPU back end (0 is one for each core)", 0,
          MAX_THREADS, 0, flags | GST_PARAM_MUTABLE_PLAYING));
}

static void
gst_cuda_vision_filter_class_init (GstCudaVisionFilterClass *klass)
{
  GstElementClass *element = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_cuda_vision_video_caps ();

  GST_DEBUG_CATEGORY_INIT (
      gst_cuda_vision_filter_debug, "cudavision", 0, "cudavision elements");
  G_OBJECT_CLASS (klass)->finalize = gst_cuda_vision_filter_finalize;
  install_properties (G_OBJECT_CLASS (klass));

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
  transform->transform_ip = gst_cuda_vision_filter_transform_ip;
}

static void
gst_cuda_vision_filter_init (GstCudaVisionFilter *self)
{
  PRIVATE (self)->wanted_device_id = -1;
  /* Or the flag would be gone from the empty buffers that stand for gaps. */
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}
