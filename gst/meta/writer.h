/* Writes an element's objects: into our meta, and as regions of interest and
 * GstAnalytics detections. Buffers must be writable. */
#pragma once

#include "meta/finding.h"

/* One for each element, used by its streaming thread. */
typedef struct GstCudaVisionWriter GstCudaVisionWriter;

/* The name of @element, which must outlive the writer, is the objects'
 * `detector`. */
GstCudaVisionWriter *gst_cuda_vision_writer_new (GstElement *element);
void gst_cuda_vision_writer_free (GstCudaVisionWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaVisionWriter, gst_cuda_vision_writer_free)

/* Optional. Does the costly part of writing up to @count objects ahead, for an
 * element that would otherwise only wait for the GPU. */
void gst_cuda_vision_writer_reserve (GstCudaVisionWriter *writer, guint count);

typedef struct
{
  guint width, height; /* of the frame */
  const gchar *label; /* recorded as searched for, even if nothing was found */
  /* Their `detector` and `id` are ignored, and a NULL `label` is the one above.
   * A `parent_id` is an id that the reader gave. */
  const GstCudaVisionFinding *findings;
  guint n_findings;
  /* There were more, so redaction hides the whole frame. */
  gboolean is_cut_short;
  /* Only upstream objects were searched. If the stream never had any, the frame
   * does not count as searched. */
  gboolean is_inside_objects;
  /* Motion regions were tested, so those that are not confirmed may be noise.
   */
  gboolean is_confirming;
} GstCudaVisionReport;

void gst_cuda_vision_writer_append (GstCudaVisionWriter *writer,
    GstBuffer *buffer, const GstCudaVisionReport *report);

#define GST_CUDA_VISION_FINDING_DROPPED (-1)
#define GST_CUDA_VISION_FINDING_PASSES (-2)

typedef struct
{
  guint width, height; /* of the frame */
  /* All that gst_cuda_vision_read_findings() gave for this buffer and size. */
  const GArray *findings;
  /* For each of those: the index of its track, or one of the values above. */
  const gint *successors;
  /* Their `detector` and `id` are ignored. A `parent_id` is the id of one of
   * the findings. Labels must not be the findings' own strings. */
  const GstCudaVisionFinding *tracks;
  guint n_tracks;
} GstCudaVisionReplacement;

/* Leaves the findings that pass, followed by the tracks. The others are kept
 * for redaction alone. Afterwards the findings' strings are invalid. */
void gst_cuda_vision_writer_replace (GstCudaVisionWriter *writer,
    GstBuffer *buffer, const GstCudaVisionReplacement *replacement);
