/* Hands a frame's objects to the follower, and puts its tracks in their place.
 */
#pragma once

#include "meta/writer.h"
#include "track/follower.h"

typedef struct GstCudaVisionTrackObjects GstCudaVisionTrackObjects;

GstCudaVisionTrackObjects *gst_cuda_vision_track_objects_new (
    GstElement *element);
void gst_cuda_vision_track_objects_free (GstCudaVisionTrackObjects *objects);

/* Fills the observations of @input, which has the frame's size, with the
 * objects that have one of @labels, or with all if there are none. */
void gst_cuda_vision_track_objects_read (GstCudaVisionTrackObjects *objects,
    GstBuffer *buffer, const gchar *labels, gdouble start_confidence,
    CuvFollowerInput *input);

/* @output is the follower's answer to that @input. */
void gst_cuda_vision_track_objects_replace (GstCudaVisionTrackObjects *objects,
    GstBuffer *buffer, const CuvFollowerInput *input,
    const CuvFollowerOutput *output);
