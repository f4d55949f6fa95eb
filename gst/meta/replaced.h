/* The boxes that tracks have replaced. They are packed into one field of the
 * objects meta, as a structure for each would cost more than tracking does. */
#pragma once

#include "meta/finding.h"

typedef struct
{
  const gchar *label;
  CuvRect box;
  /* Which of the standard metas still held it. */
  gboolean is_roi, is_in_analytics;
} GstCudaVisionReplaced;

/* Appends those in the meta's @fields, which may be NULL, to @boxes, rescaled
 * to a frame of the given size. Returns FALSE if they are unreadable. */
gboolean gst_cuda_vision_replaced_read (
    const GstStructure *fields, guint width, guint height, GArray *boxes);

/* @boxes may point into the field that they replace. */
void gst_cuda_vision_replaced_write (
    GstStructure *fields, guint width, guint height, const GArray *boxes);
