/* Chooses where an element works: from its properties, the machine, the
 * pipeline's CUDA context, and the context that its frames come from. */
#pragma once

#include "memory/transfer.h"

typedef struct
{
  GstElement *element;
  gint device_id; /* as it was at the start */

  /* Guarded by the element's object lock. */
  gint wanted_backend, active_backend;
  gint wanted_device_id;
  guint n_threads;
  GstCudaContext *shared_context; /* what the neighbours are told */
} GstCudaVisionBackendChoice;

void gst_cuda_vision_backend_choice_init (
    GstCudaVisionBackendChoice *self, GstElement *element);

/* backend, active-backend, cuda-device-id and n-threads. */
void gst_cuda_vision_backend_choice_install_properties (GObjectClass *klass);
void gst_cuda_vision_backend_choice_set_property (
    GstCudaVisionBackendChoice *self, guint id, const GValue *value,
    GParamSpec *pspec);
void gst_cuda_vision_backend_choice_get_property (
    GstCudaVisionBackendChoice *self, guint id, GValue *value,
    GParamSpec *pspec);

/* Opens @device, which then belongs to the caller. */
gboolean gst_cuda_vision_backend_choice_start (GstCudaVisionBackendChoice *self,
    GstCudaVisionDevice *device, GError **error);
/* Readies @device for @buffer, or opens @next if the work must move there. */
gboolean gst_cuda_vision_backend_choice_follow (
    GstCudaVisionBackendChoice *self, const GstCudaVisionDevice *device,
    GstBuffer *buffer, GstCudaVisionDevice *next, GError **error);
void gst_cuda_vision_backend_choice_stop (GstCudaVisionBackendChoice *self);

void gst_cuda_vision_backend_choice_set_context (
    GstCudaVisionBackendChoice *self, GstContext *context);
/* Returns TRUE if @query asked for the CUDA context, and has been answered. */
gboolean gst_cuda_vision_backend_choice_query (
    GstCudaVisionBackendChoice *self, GstQuery *query);
