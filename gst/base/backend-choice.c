/* Opens the back end that the properties and the pipeline call for. */
#include "base/backend-choice.h"

#define MAX_THREADS 256

enum
{
  BACKEND_AUTO,
  BACKEND_CUDA,
  BACKEND_CPU,
};

enum
{
  PROP_BACKEND = 1,
  PROP_ACTIVE_BACKEND,
  PROP_CUDA_DEVICE_ID,
  PROP_N_THREADS,
};

void
gst_cuda_vision_backend_choice_init (
    GstCudaVisionBackendChoice *self, GstElement *element)
{
  *self = (GstCudaVisionBackendChoice){ .element = element,
    .wanted_device_id = -1 };
}

void
gst_cuda_vision_backend_choice_install_properties (GObjectClass *klass)
{
  static const GEnumValue backends[] = {
    { BACKEND_AUTO, "CUDA if there is a GPU, and else the CPU", "auto" },
    { BACKEND_CUDA, "CUDA", "cuda" },
    { BACKEND_CPU, "CPU", "cpu" },
    { 0 },
  };
  GType backend = g_enum_register_static ("GstCudaVisionBackend", backends);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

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

void
gst_cuda_vision_backend_choice_set_property (GstCudaVisionBackendChoice *self,
    guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (self->element);
  switch (id) {
    case PROP_BACKEND:
      self->wanted_backend = g_value_get_enum (value);
      break;
    case PROP_CUDA_DEVICE_ID:
      self->wanted_device_id = g_value_get_int (value);
      break;
    case PROP_N_THREADS:
      self->n_threads = g_value_get_uint (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (self->element, id, pspec);
  }
  GST_OBJECT_UNLOCK (self->element);
}

void
gst_cuda_vision_backend_choice_get_property (GstCudaVisionBackendChoice *self,
    guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (self->element);
  switch (id) {
    case PROP_BACKEND:
      g_value_set_enum (value, self->wanted_backend);
      break;
    case PROP_ACTIVE_BACKEND:
      g_value_set_enum (value, self->active_backend);
      break;
    case PROP_CUDA_DEVICE_ID:
      g_value_set_int (value, self->wanted_device_id);
      break;
    case PROP_N_THREADS:
      g_value_set_uint (value, self->n_threads);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (self->element, id, pspec);
  }
  GST_OBJECT_UNLOCK (self->element);
}

static GstCudaContext *
get_shared_context (GstCudaVisionBackendChoice *self)
{
  GstCudaContext *context;

  GST_OBJECT_LOCK (self->element);
  context = self->shared_context ? gst_object_ref (self->shared_context) : NULL;
  GST_OBJECT_UNLOCK (self->element);
  return context;
}

static void
set_shared_context (GstCudaVisionBackendChoice *self, GstCudaContext *context)
{
  GST_OBJECT_LOCK (self->element);
  gst_object_replace (
      (GstObject **) &self->shared_context, (GstObject *) context);
  GST_OBJECT_UNLOCK (self->element);
}

static gboolean
open_in_context (GstCudaVisionBackendChoice *self, GstCudaContext *context,
    GstCudaVisionDevice *device, GError **error)
{
  device->backend = gst_cuda_vision_gpu_new_backend (context, error);
  if (!device->backend)
    return FALSE;
  device->context = gst_object_ref (context);
  set_shared_context (self, context);
  return TRUE;
}

static gboolean
open_gpu (GstCudaVisionBackendChoice *self, GstCudaVisionDevice *device,
    GError **error)
{
  /* A context may have been offered before cuda-device-id was set. */
  if (self->shared_context &&
      !gst_cuda_vision_gpu_is_on_device (self->shared_context, self->device_id))
    set_shared_context (self, NULL);
  return gst_cuda_vision_gpu_open (
             self->element, self->device_id, &self->shared_context, error) &&
      open_in_context (self, self->shared_context, device, error);
}

gboolean
gst_cuda_vision_backend_choice_start (GstCudaVisionBackendChoice *self,
    GstCudaVisionDevice *device, GError **error)
{
  g_autoptr (GError) problem = NULL;
  gint wanted;

  GST_OBJECT_LOCK (self->element);
  wanted = self->wanted_backend;
  self->device_id = self->wanted_device_id;
  GST_OBJECT_UNLOCK (self->element);

  if (wanted != BACKEND_CPU && !open_gpu (self, device, &problem)) {
    if (wanted == BACKEND_CUDA || problem->code != CUV_ERROR_NO_DEVICE) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }
    GST_ELEMENT_INFO (self->element, RESOURCE, NOT_FOUND,
        ("%s. Using the CPU back end.", problem->message), (NULL));
  }
  if (!device->backend)
    device->backend = cuv_backend_new_cpu (0);
  if (device->context)
    GST_CAT_INFO_OBJECT (device->log, self->element,
        "using the CUDA back end in %" GST_PTR_FORMAT ": %s", device->context,
        wanted == BACKEND_CUDA ? "backend=cuda" : "there is a usable GPU");
  else
    GST_CAT_INFO_OBJECT (device->log, self->element,
        "using the CPU back end: %s",
        problem ? problem->message : "backend=cpu");

  GST_OBJECT_LOCK (self->element);
  self->active_backend = device->context ? BACKEND_CUDA : BACKEND_CPU;
  GST_OBJECT_UNLOCK (self->element);
  g_object_notify (G_OBJECT (self->element), "active-backend");
  return TRUE;
}

gboolean
gst_cuda_vision_backend_choice_follow (GstCudaVisionBackendChoice *self,
    const GstCudaVisionDevice *device, GstBuffer *buffer,
    GstCudaVisionDevice *next, GError **error)
{
  GstCudaContext *context;
  guint n_threads;

  if (!device->context) {
    GST_OBJECT_LOCK (self->element);
    n_threads = self->n_threads;
    GST_OBJECT_UNLOCK (self->element);
    cuv_backend_set_n_threads (device->backend, n_threads);
    return TRUE;
  }
  /* Frames from another GPU than the one asked for go through system memory. */
  context = gst_cuda_vision_gpu_get_buffer_context (buffer);
  if (!context || context == device->context ||
      !gst_cuda_vision_gpu_is_on_device (context, self->device_id))
    return TRUE;
  return open_in_context (self, context, next, error);
}

void
gst_cuda_vision_backend_choice_stop (GstCudaVisionBackendChoice *self)
{
  set_shared_context (self, NULL);
}

void
gst_cuda_vision_backend_choice_set_context (
    GstCudaVisionBackendChoice *self, GstContext *context)
{
  GST_OBJECT_LOCK (self->element);
  gst_cuda_vision_gpu_accept_context (
      self->element, context, self->wanted_device_id, &self->shared_context);
  GST_OBJECT_UNLOCK (self->element);
}

gboolean
gst_cuda_vision_backend_choice_query (
    GstCudaVisionBackendChoice *self, GstQuery *query)
{
  GstCudaContext *context = GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT
      ? get_shared_context (self)
      : NULL;
  gboolean answered = context &&
      gst_cuda_vision_gpu_answer_query (self->element, query, context);

  gst_clear_object (&context);
  return answered;
}
