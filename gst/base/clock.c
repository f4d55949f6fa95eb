/* Turns timestamps into a time that never goes back. */
#include "base/clock.h"

#define ASSUMED_FRAME_RATE 25
/* Cameras' timestamps jitter, and some decoders swap neighbouring ones. */
#define LONGEST_JITTER GST_SECOND

static guint64
find_duration (GstBuffer *buffer, const GstVideoInfo *info)
{
  if (GST_BUFFER_DURATION_IS_VALID (buffer) && GST_BUFFER_DURATION (buffer) > 0)
    return GST_BUFFER_DURATION (buffer);
  if (info->fps_n > 0)
    return gst_util_uint64_scale_int_ceil (
        GST_SECOND, info->fps_d, info->fps_n);
  return GST_SECOND / ASSUMED_FRAME_RATE;
}

gboolean
gst_cuda_vision_clock_advance (
    GstCudaVisionClock *clock, GstBuffer *buffer, const GstVideoInfo *info)
{
  GstClockTime timestamp = GST_BUFFER_PTS (buffer);
  gboolean is_stamped = GST_CLOCK_TIME_IS_VALID (timestamp);
  gboolean can_compare = is_stamped && clock->has_timestamp;
  gboolean continues =
      !can_compare || timestamp + LONGEST_JITTER >= clock->timestamp;
  guint64 step = can_compare && timestamp > clock->timestamp
      ? timestamp - clock->timestamp
      : clock->duration;

  /* A late frame has been counted already, by the one that overtook it. */
  if (can_compare && continues && timestamp < clock->timestamp)
    return TRUE;
  clock->time += step;
  clock->duration = find_duration (buffer, info);
  clock->timestamp = is_stamped ? timestamp : clock->timestamp + step;
  clock->has_timestamp |= is_stamped;
  return continues;
}

void
gst_cuda_vision_clock_interrupt (GstCudaVisionClock *clock)
{
  clock->has_timestamp = FALSE;
}
