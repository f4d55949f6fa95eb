/* The base class of the video elements. It chooses the back end, follows the
 * pipeline's CUDA context, and brings pictures and masks to the back end. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include "base/clock.h"
#include "memory/transfer.h"
#include "mask/mask.h"

#define GST_TYPE_CUDA_VISION_FILTER (gst_cuda_vision_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCudaVisionFilter, gst_cuda_vision_filter, GST,
    CUDA_VISION_FILTER, GstBaseTransform)

/* No two of these are called at the same time. */
struct _GstCudaVisionFilterClass
{
  GstBaseTransformClass parent_class;

  /* The element's own, in which the base class logs for it. */
  GstDebugCategory *log;

  /* Optional. Loads files and checks settings before the first frame. */
  gboolean (*prepare) (GstCudaVisionFilter *filter, GError **error);
  /* Works on a buffer whose metadata is writable. Afterwards the base class
   * waits for the back end, unmaps, and posts any error. */
  gboolean (*process) (
      GstCudaVisionFilter *filter, GstBuffer *buffer, GError **error);
  /* Optional. The next frame does not continue the last: there was a flush,
   * the end of the stream or a stop, or time went back. */
  void (*interrupt) (GstCudaVisionFilter *filter);
  /* Frees all that lives on the back end, which is about to go: at a stop, and
   * when frames come from another CUDA context. */
  void (*release) (GstCudaVisionFilter *filter);
};

/* For the streaming thread. */
const GstCudaVisionClock *gst_cuda_vision_filter_get_clock (
    GstCudaVisionFilter *filter);

/* The rest is for use inside process, and what it returns is valid until
 * process returns. */

CuvBackend *gst_cuda_vision_filter_get_backend (GstCudaVisionFilter *filter);
const GstVideoInfo *gst_cuda_vision_filter_get_info (
    GstCudaVisionFilter *filter);

/* The frame's time in nanoseconds, on a clock that follows the timestamps,
 * goes by the frame rate where they are missing, and never goes back. */
guint64 gst_cuda_vision_filter_get_time (GstCudaVisionFilter *filter);

/* The picture, in back-end memory. It may be asked for again with more access,
 * which ends the validity of the earlier answer. */
const CuvFrame *gst_cuda_vision_filter_map_picture (
    GstCudaVisionFilter *filter, GstCudaVisionAccess access, GError **error);

/* The mask of an upstream cudabgfg, in back-end memory and at its own size.
 * The buffer must have the mask meta. */
const CuvMask *gst_cuda_vision_filter_map_mask (
    GstCudaVisionFilter *filter, GError **error);

/* Attaches nothing: returns a pooled GRAY8 buffer, mapped into @mask for the
 * back end to fill. */
GstBuffer *gst_cuda_vision_filter_new_mask (GstCudaVisionFilter *filter,
    gint width, gint height, CuvMask *mask, GError **error);
