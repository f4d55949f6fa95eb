/* A stream's time that never goes back, whatever its timestamps do. */
#pragma once

#include <gst/video/video.h>

/* Starts zeroed. */
typedef struct
{
  guint64 time; /* of the newest frame, in nanoseconds */
  guint64 duration; /* of that frame */
  guint64 timestamp; /* the one that it had, or should have had */
  gboolean has_timestamp;
} GstCudaVisionClock;

/* Returns FALSE if @buffer is from so much earlier that it starts anew. */
gboolean gst_cuda_vision_clock_advance (
    GstCudaVisionClock *clock, GstBuffer *buffer, const GstVideoInfo *info);
/* The next timestamp has nothing to do with the last. */
void gst_cuda_vision_clock_interrupt (GstCudaVisionClock *clock);
