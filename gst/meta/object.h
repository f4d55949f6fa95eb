/* One object as a GstStructure, by walking its fields. Before GStreamer 1.26
 * each use of a field's name takes a process-wide lock, and a few dozen cameras
 * would spend most of their time waiting for it. */
#pragma once

#include "meta/finding.h"

/* Has the fields of an object, with the numbers 0. Copying it takes no lock. */
GstStructure *gst_cuda_vision_object_new_template (
    const gchar *detector, gboolean has_confidence);
/* Writes into a structure with a template's fields. The finding's label must be
 * interned, and a NULL detector leaves the one that is there. */
void gst_cuda_vision_object_fill (
    GstStructure *fields, const GstCudaVisionFinding *finding);
/* Returns FALSE if @fields is NULL or has no box. */
gboolean gst_cuda_vision_object_read (
    const GstStructure *fields, GstCudaVisionFinding *finding);
/* Writes what rescaling changes, and keeps whatever else an application has put
 * in @fields. */
void gst_cuda_vision_object_move (
    GstStructure *fields, const GstCudaVisionFinding *finding);

typedef struct
{
  guint from_width, from_height, to_width, to_height;
} GstCudaVisionRescaling;

/* Cuts the box to its frame, and rounds outwards, so that a redacted box still
 * covers its object. */
CuvRect gst_cuda_vision_rescale_box (
    CuvRect box, const GstCudaVisionRescaling *rescaling);
void gst_cuda_vision_finding_rescale (
    GstCudaVisionFinding *finding, const GstCudaVisionRescaling *rescaling);
