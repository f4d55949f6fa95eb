/* Turns the detections of cudahaardetect into objects: gives them track ids,
 * holds lost ones, and keeps to the limits. */
#pragma once

#include "cudavision.h"
#include "detect/haar-settings.h"

/* What search=objects looks inside. Both are NULL in other searches. */
typedef struct
{
  GArray *boxes, *ids; /* of CuvRect and gint */
} GstCudaHaarParents;

typedef struct GstCudaHaarTracks GstCudaHaarTracks;

GstCudaHaarTracks *gst_cuda_haar_tracks_new (void);
void gst_cuda_haar_tracks_free (GstCudaHaarTracks *self);
void gst_cuda_haar_tracks_forget (GstCudaHaarTracks *self);

/* Returns the frame's GstCudaVisionObjects, which borrow @settings' label. */
GArray *gst_cuda_haar_tracks_update (GstCudaHaarTracks *self,
    const GstCudaHaarSettings *settings, const CuvDetections *found,
    const GstCudaHaarParents *parents, GstClockTime time,
    GstClockTime hold_time);
