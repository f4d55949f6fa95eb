/* One object as a GstStructure, by walking its fields. Before GStreamer 1.26
 * each use of a field's name takes a process-wide lock, and a few dozen cameras
 * would spend most of their time waiting for it. */
#pragma once

#include "cudavision.h"

/* Has every field, with the numbers 0. Copying a blank takes no lock. */
GstStructure *gst_cuda_vision_object_new_blank (const gchar *label);
/* Writes all but the label. */
void gst_cuda_vision_object_fill_blank (
    GstStructure *blank, const GstCudaVisionObject *object);
/* Returns FALSE unless @fields has exactly the fields of a blank. */
gboolean gst_cuda_vision_object_read (
    const GstStructure *fields, GstCudaVisionObject *object);
