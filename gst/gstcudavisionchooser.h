/* Chooses where an element works: from its properties, the machine, the
 * pipeline's CUDA context, and the context that its frames come from. */
#pragma once

#include "gstcudavisiontransfer.h"

typedef struct
{
  GstElement *element;
  gint device_id; /* as it was at the start */

  /* Guarded by the element's object lock. */
  gint wanted_backend, active_backend;
  gint wanted_device_id;
  guint n_threads;
  GstCudaContext *shared_context; /* what the neighbours are told */
} GstCudaVisionChooser;

void gst_cuda_vision_chooser_init (
    GstCudaVisionChooser *self, GstElement *element);

/* backend, active-backend, cuda-device-id and n-threads. */
void gst_cuda_vision_chooser_install_properties (GObjectClass *klass);
void gst_cuda_vision_chooser_set_property (GstCudaVisionChooser *self, guint id,
    const GValue *value, GParamSpec *pspec);
void gst_cuda_vision_chooser_get_property (
    GstCudaVisionChooser *self, guint id, GValue *value, GParamSpec *pspec);

/* Opens @device, which then belongs to the caller. */
gboolean gst_cuda_vision_chooser_start (
    GstCudaVisionChooser *self, GstCudaVisionDevice *device, GError **error);
/* Readies @device for @buffer, or opens @next if the work must move there. */
gboolean gst_cuda_vision_chooser_follow (GstCudaVisionChooser *self,
    const GstCudaVisionDevice *device, GstBuffer *buffer,
    GstCudaVisionDevice *next, GError **error);
void gst_cuda_vision_chooser_stop (GstCudaVisionChooser *self);

void gst_cuda_vision_chooser_set_context (
    GstCudaVisionChooser *self, GstContext *context);
/* Returns TRUE if @query asked for the CUDA context, and has been answered. */
gboolean gst_cuda_vision_chooser_query (
    GstCudaVisionChooser *self, GstQuery *query);
