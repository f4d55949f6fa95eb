/* One time for the recorder's three streams. It is their running time, moved on
 * wherever that jumps back, as in recordings that were joined. */
#pragma once

#include <gst/gst.h>

/* Before all times, with room to subtract from it. */
#define GST_CUDA_VISION_NEVER (G_MININT64 / 2)

/* Starts zeroed. The first stream to reach a jump sets it for the others. */
typedef struct
{
  guint n_jumps;
  GstClockTimeDiff offset;
} GstCudaVisionTimeline;

/* How far a stream has come. */
typedef struct
{
  GstCudaVisionTimeline timeline; /* as it was at that place */
  GstClockTimeDiff newest; /* GST_CUDA_VISION_NEVER at first */
  gboolean has_ended;
} GstCudaVisionProgress;

/* Moves @progress on to @running_time, and returns that on the timeline.
 * @is_in_order is false for frames that may be shown before earlier ones. */
GstClockTimeDiff gst_cuda_vision_timeline_advance (GstCudaVisionTimeline *self,
    GstCudaVisionProgress *progress, GstClockTimeDiff running_time,
    gboolean is_in_order);
