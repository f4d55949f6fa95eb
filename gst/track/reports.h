/* The counter's results, as messages, as a property and for the overlay. */
#pragma once

#include <gst/gst.h>

#include "track/counter.h"

/* The fields of its message, without the times. */
GstStructure *gst_cuda_vision_track_describe_passage (
    const CuvPassage *passage);

/* A tally with the lines and zones that it is of, which may be NULL. */
typedef struct
{
  CuvZones *lines, *zones;
  CuvTally tally;
} GstCudaVisionTrackCounts;

void gst_cuda_vision_track_counts_clear (GstCudaVisionTrackCounts *counts);

/* The `counts` property. It lists @lines and @zones, which may be NULL, or
 * newer than those that were counted. */
GstStructure *gst_cuda_vision_track_counts_describe (
    const GstCudaVisionTrackCounts *counts, const CuvZones *lines,
    const CuvZones *zones);

void gst_cuda_vision_track_counts_attach (
    const GstCudaVisionTrackCounts *counts, GstBuffer *buffer);
