/* A stream's time that never goes back, whatever its timestamps do, and each
 * frame's other times. It belongs to the streaming thread. */
#pragma once

#include <gst/video/video.h>

#include "events/moment.h"

typedef struct
{
  CuvMoment now; /* of the newest frame */
  guint64 duration; /* of that frame */
  GstSegment segment; /* always in time */

  guint64 timestamp; /* the furthest that a frame had, or should have had */
  guint64 first_timestamp; /* since they last began again */
  gboolean has_timestamp, has_new_segment;
  gboolean knows_source, is_live;
} GstCudaVisionClock;

void gst_cuda_vision_clock_init (GstCudaVisionClock *clock);

/* Wants every serialised event of the sink pad. Returns FALSE if the stream
 * breaks off here: at a flush, and at its end. */
gboolean gst_cuda_vision_clock_take_event (
    GstCudaVisionClock *clock, GstEvent *event);

/* Moves `now` to @buffer, which came in by @sink. Returns FALSE if it is from
 * so much earlier that it starts anew. */
gboolean gst_cuda_vision_clock_advance (GstCudaVisionClock *clock, GstPad *sink,
    GstBuffer *buffer, const GstVideoInfo *info);

/* What `now.time` would be for a frame at the far end of the gap event @gap. */
guint64 gst_cuda_vision_clock_find_gap_end (
    const GstCudaVisionClock *clock, GstEvent *gap);

GstClockTime gst_cuda_vision_time_from_seconds (gdouble seconds);
