/* Writing the metas. cudavision.h reads them. */
#pragma once

#include "cudavision.h"

/* Of the regions of cudabgfg. */
#define GST_CUDA_VISION_MOTION_LABEL "motion"

void gst_cuda_vision_meta_register (void);

/* Replaces any earlier mask. The texts of the zones travel in the fields
 * "zones" and "ignore-zones", for cudavisionoverlay. */
void gst_cuda_vision_set_mask (GstBuffer *buffer, const GstCudaVisionMask *mask,
    const gchar *zones, const gchar *ignore_zones);

/* Appends to the objects meta, which it makes if need be, and adds each object
 * as ROI and analytics metadata. The ids of @objects are ignored. @label is
 * recorded as searched for, even if there are no objects. */
void gst_cuda_vision_append_objects (GstBuffer *buffer, guint width,
    guint height, const gchar *label, const GstCudaVisionObject *objects,
    guint n_objects);

/* Making an object's structure costs far more than filling it in, so an element
 * that finds many makes them while the GPU works. @blanks holds GstStructures,
 * all with the label that is searched for. Prepare them at least once;
 * appending uses up as many as it needs and finds. */
void gst_cuda_vision_prepare_objects (
    GPtrArray *blanks, const gchar *label, guint count);
void gst_cuda_vision_append_prepared_objects (GstBuffer *buffer, guint width,
    guint height, const GstCudaVisionObject *objects, guint n_objects,
    GPtrArray *blanks);

/* The labels that were searched for, or NULL if the objects meta does not say.
 */
GStrv gst_cuda_vision_read_labels (GstBuffer *buffer);

/* The GstCudaVisionObjects of @buffer, rescaled outwards to a frame of the
 * given size, or NULL if it has no objects meta. */
GArray *gst_cuda_vision_read_objects (
    GstBuffer *buffer, guint width, guint height);
