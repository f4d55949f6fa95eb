/* Registers the metas, and writes the mask's. For objects see reader.h and
 * writer.h. */
#pragma once

#include "cudavision.h"
#include "meta/finding.h"

void gst_cuda_vision_meta_register (void);

/* Replaces any earlier mask. Without a `buffer` the field "mask" is left out.
 * The texts of the zones travel in the fields "zones" and "ignore-zones", for
 * cudavisionoverlay. */
void gst_cuda_vision_set_mask (GstBuffer *buffer, const GstCudaVisionMask *mask,
    const gchar *zones, const gchar *ignore_zones);

/* Lets go of the mask's pixels, in every meta, and keeps its other fields. */
void gst_cuda_vision_drop_mask (GstBuffer *buffer);

/* Whether the frame's background model is too young to trust. */
gboolean gst_cuda_vision_is_warming_up (GstBuffer *buffer);
