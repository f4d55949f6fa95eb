/* An encoded frame, or a piece of sound. */
#pragma once

#include <gst/gst.h>

#include "events/moment.h"

/* Enough for a pyramid of 31 B-frames. */
#define GST_CUDA_VISION_MAX_REORDER_DEPTH 5

typedef struct
{
  GstBuffer *buffer;
  GstCaps *caps;
  GstClockTimeDiff time; /* of showing; negative before the segment's start */
  GstClockTimeDiff duration;
  CuvMoment moment;
  gboolean is_key;

  /* Of frames. */
  guint reorder_depth; /* most frames so far that overtook one */
  const gchar *orientation; /* the tag, interned, or NULL if upright */
} GstCudaVisionPacket;
