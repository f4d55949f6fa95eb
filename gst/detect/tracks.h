/* Turns a detector's results into objects: gives them track ids, and holds lost
 * ones within the limits. */
#pragma once

#include "detect/results.h"

typedef struct GstCudaVisionTracks GstCudaVisionTracks;

GstCudaVisionTracks *gst_cuda_vision_tracks_new (void);
void gst_cuda_vision_tracks_free (GstCudaVisionTracks *self);
void gst_cuda_vision_tracks_forget (GstCudaVisionTracks *self);

/* Returns the frame's GstCudaVisionFindings, in order of position. Marks
 * @results as incomplete if max-objects leaves no room for a held box. */
GArray *gst_cuda_vision_tracks_update (GstCudaVisionTracks *self,
    GstCudaVisionResults *results, GstClockTime time, GstClockTime hold_time);
