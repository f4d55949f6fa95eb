/* Keeps the streams in step across jumps of their timestamps. */
#include "record/timeline.h"

#define LONGEST_JITTER ((GstClockTimeDiff) GST_SECOND)

GstClockTimeDiff
gst_cuda_vision_timeline_advance (GstCudaVisionTimeline *self,
    GstCudaVisionProgress *progress, GstClockTimeDiff running_time,
    gboolean is_in_order)
{
  GstClockTimeDiff time = running_time + progress->timeline.offset;
  gboolean jumps = is_in_order && time < progress->newest - LONGEST_JITTER;

  if (jumps && progress->timeline.n_jumps == self->n_jumps) {
    self->n_jumps++;
    self->offset = progress->newest + LONGEST_JITTER - running_time;
  }
  if (jumps || progress->newest == GST_CUDA_VISION_NEVER) {
    progress->timeline = *self;
    time = running_time + self->offset;
  }
  progress->newest = MAX (progress->newest, time);
  return time;
}
