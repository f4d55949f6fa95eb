/* The base class of the detectors. It loads their file, shows them each picture
 * upright, and turns their findings into tracks, metadata and messages. */
#pragma once

#include "base/filter.h"
#include "detect/detector-settings.h"
#include "detect/results.h"
#include "frame/view.h"

#define GST_TYPE_CUDA_VISION_DETECTOR (gst_cuda_vision_detector_get_type ())
GType gst_cuda_vision_detector_get_type (void);

/* Not declared as derivable, since settings.h needs fields in the instance. */
typedef struct
{
  GstCudaVisionFilter parent;

  /* Under the object lock. */
  GstCudaVisionDetectorSettings settings;
  gchar *model_name;
} GstCudaVisionDetector;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaVisionDetector, gst_object_unref)

/* A model is what a detector reads from a file: a cascade or a network. */
typedef struct
{
  GstCudaVisionFilterClass filter;

  const gchar *model_noun; /* for messages */
  /* What the search itself has a limit on, and what helps when a frame passes
   * that or max-objects. */
  const gchar *hits_noun, *limit_advice;
  guint max_hits;

  /* Called on any thread. */
  gpointer (*load_model) (const gchar *name, GError **error);
  GDestroyNotify free_model;

  /* Readies the back end for @model, which lives until close is called. */
  gboolean (*open) (
      GstCudaVisionDetector *self, gpointer model, GError **error);
  void (*close) (GstCudaVisionDetector *self);
  /* Adds to @results, which are empty. */
  gboolean (*search) (GstCudaVisionDetector *self, GstBuffer *buffer,
      GstCudaVisionResults *results, GError **error);
} GstCudaVisionDetectorClass;

/* Installs the string property that names the model, and the accessors of
 * settings.h for the other properties of @klass. */
void gst_cuda_vision_detector_class_install_model (
    GstCudaVisionDetectorClass *klass, GParamSpec *pspec);

/* The rest is for use inside search. */

const CuvView *gst_cuda_vision_detector_get_view (GstCudaVisionDetector *self);
/* The picture and the upstream mask as shown, in back-end memory. @access is
 * LUMA or READ. */
const CuvFrame *gst_cuda_vision_detector_map_picture (
    GstCudaVisionDetector *self, GstCudaVisionAccess access, GError **error);
const CuvMask *gst_cuda_vision_detector_map_mask (
    GstCudaVisionDetector *self, GError **error);
