/* Decides what to hide. In doubt that is the whole frame, or it is an error. */
#pragma once

#include <gst/video/video.h>

#include "overlay/settings.h"

/* Starts zeroed. */
typedef struct
{
  gchar *unknown_labels; /* of the last frame, so as to warn once */
  GHashTable *met_labels; /* chosen ones that only other plugins find */
  GHashTable *seen_causes; /* of moves that did no harm */
} GstCudaVisionRedactor;

void gst_cuda_vision_redactor_clear (GstCudaVisionRedactor *redactor);

typedef struct
{
  GstElement *element;
  GstBuffer *buffer;
  const GstVideoInfo *info;
  const GstCudaVisionOverlaySettings *settings;
  GStrv labels;
  const GPtrArray *upstream; /* GstCudaVisionLinks */
} GstCudaVisionRedactionJob;

/* Appends CuvPaintedBoxes. */
gboolean gst_cuda_vision_redactor_choose (GstCudaVisionRedactor *redactor,
    const GstCudaVisionRedactionJob *job, GArray *boxes, GError **error);
