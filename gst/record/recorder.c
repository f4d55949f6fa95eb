/* Turns motion into spans of time, and writes each as far as all streams have
 * come. Whichever thread brings the missing piece does the writing. */
#include "record/recorder.h"

#include "record/log.h"
#include "record/reel.h"
#include "record/timeline.h"

#define SECONDS(n) ((GstClockTimeDiff) ((n) * (gdouble) GST_SECOND))
/* Timestamps are rounded, to a millisecond in some containers. */
#define ROUNDING SECONDS (0.001)

#define MOST_VIDEO_MIB 256
#define MOST_AUDIO_MIB 32
/* How far a camera's video may be ahead of its analysis before that is given
 * up on, and a file's ahead of its sound. */
#define LONGEST_LAG SECONDS (60)
/* A file's video waits if it is this far ahead and half the room is used, but
 * only for an analysis that shows signs of life. No decoder needs such a lead.
 */
#define NEEDLESS_LEAD SECONDS (10)
#define PATIENCE (5 * G_TIME_SPAN_SECOND)

/* What one clip must cover: events that overlap, with pre-roll and post-roll.
 */
typedef struct
{
  GstClockTimeDiff start, end;
  gboolean is_cued; /* for this start */
} Span;

struct GstCudaVisionRecorder
{
  GstElement *element;
  const GstCudaVisionRecorderSettings *wanted;

  GMutex lock; /* for the rest */
  GCond trigger_moved;
  GstCudaVisionRecorderSettings settings;
  GstCudaVisionTimeline timeline;
  GstCudaVisionProgress progress[GST_CUDA_VISION_N_STREAMS];
  GstClockTimeDiff first_frame_time;
  gboolean is_live, is_trigger_stuck;

  GQueue spans; /* only the last can grow */
  guint n_open_events;
  GstCudaVisionReel reel;
  gboolean has_failed, has_warned_of_room;
};

#define VIDEO(self) (&(self)->progress[GST_CUDA_VISION_VIDEO])
#define AUDIO(self) (&(self)->progress[GST_CUDA_VISION_AUDIO])
#define TRIGGER(self) (&(self)->progress[GST_CUDA_VISION_TRIGGER])

GstCudaVisionRecorder *
gst_cuda_vision_recorder_new (GstElement *element,
    const GstCudaVisionRecorderSettings *settings,
    GstCudaVisionCreateFunc create)
{
  GstCudaVisionRecorder *self = g_new0 (GstCudaVisionRecorder, 1);

  self->element = element;
  self->wanted = settings;
  g_mutex_init (&self->lock);
  g_cond_init (&self->trigger_moved);
  gst_cuda_vision_reel_init (&self->reel, element, create);
  for (guint i = 0; i < GST_CUDA_VISION_N_STREAMS; i++)
    self->progress[i].newest = GST_CUDA_VISION_NEVER;
  AUDIO (self)->has_ended = TRUE;
  return self;
}

void
gst_cuda_vision_recorder_free (GstCudaVisionRecorder *self)
{
  gst_cuda_vision_reel_clear (&self->reel);
  g_queue_clear_full (&self->spans, g_free);
  g_cond_clear (&self->trigger_moved);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static GMutexLocker *
enter (GstCudaVisionRecorder *self)
{
  GMutexLocker *locker = g_mutex_locker_new (&self->lock);

  GST_OBJECT_LOCK (self->element);
  self->settings = *self->wanted;
  GST_OBJECT_UNLOCK (self->element);
  return locker;
}

/* Up to where the events are known, but for those that are confirmed late. */
static GstClockTimeDiff
find_analysed_time (GstCudaVisionRecorder *self)
{
  GstClockTimeDiff time = TRIGGER (self)->newest;

  if (TRIGGER (self)->has_ended)
    return MAX (time, VIDEO (self)->newest);
  return self->is_live ? MAX (time, VIDEO (self)->newest - LONGEST_LAG) : time;
}

static gboolean
can_grow (GstCudaVisionRecorder *self, const Span *span)
{
  return span == g_queue_peek_tail (&self->spans) &&
      !TRIGGER (self)->has_ended &&
      (self->n_open_events > 0 || find_analysed_time (self) < span->end);
}

static gboolean
must_wait_for_sound (GstCudaVisionRecorder *self, GstClockTimeDiff time)
{
  GstClockTimeDiff newest = MAX (AUDIO (self)->newest, self->first_frame_time);

  return !AUDIO (self)->has_ended && AUDIO (self)->newest < time &&
      VIDEO (self)->newest - newest <
      (self->is_live ? GST_CUDA_VISION_LONGEST_SILENCE : LONGEST_LAG);
}

typedef enum
{
  STEP_WAIT,
  STEP_CUE,
  STEP_WRITE,
  STEP_CUT,
} Step;

static Step
choose_start (GstCudaVisionRecorder *self, const Span *span, guint64 key)
{
  const GstCudaVisionPacket *frame =
      gst_cuda_vision_history_get (&self->reel.video, key);
  gboolean has_ended = VIDEO (self)->has_ended;

  /* A nearer key frame may still come. */
  if (VIDEO (self)->newest < span->start)
    return has_ended ? STEP_CUT : STEP_WAIT;
  if (frame && frame->time <= span->end)
    return STEP_CUE;
  if (can_grow (self, span) || (!frame && !has_ended))
    return STEP_WAIT;
  GST_ELEMENT_WARNING (self->element, STREAM, FAILED,
      ("An event has no clip, as no key frame from its time is held."), (NULL));
  return STEP_CUT;
}

static Step
choose_step (GstCudaVisionRecorder *self, const Span *span)
{
  const GstCudaVisionReel *reel = &self->reel;
  const GstCudaVisionPacket *frame =
      gst_cuda_vision_history_get (&reel->video, reel->next_frame);

  /* B-frames that are shown before the newest frame belong to it. */
  if (frame && (reel->newest < span->end || frame->time <= reel->newest))
    return must_wait_for_sound (self, frame->time) ? STEP_WAIT : STEP_WRITE;
  if (must_wait_for_sound (self, reel->end))
    return STEP_WAIT;
  if (!frame)
    return VIDEO (self)->has_ended ? STEP_CUT : STEP_WAIT;
  return can_grow (self, span) ? STEP_WAIT : STEP_CUT;
}

static gboolean
write_spans (GstCudaVisionRecorder *self, GError **error)
{
  GstCudaVisionReel *reel = &self->reel;
  gboolean ok = TRUE;
  Span *span;

  while (ok && (span = g_queue_peek_head (&self->spans))) {
    guint64 key = span->is_cued
        ? 0
        : gst_cuda_vision_history_find_key (&reel->video, span->start);

    switch (span->is_cued ? choose_step (self, span)
                          : choose_start (self, span, key)) {
      case STEP_WAIT:
        return TRUE;
      case STEP_CUE:
        gst_cuda_vision_reel_cue (reel, key);
        span->is_cued = TRUE;
        break;
      case STEP_WRITE:
        ok = gst_cuda_vision_reel_write (
            reel, SECONDS (self->settings.max_duration), error);
        break;
      case STEP_CUT:
        ok = gst_cuda_vision_reel_cut (reel, error);
        g_free (g_queue_pop_head (&self->spans));
        if (g_queue_is_empty (&self->spans))
          self->n_open_events = 0;
        break;
    }
  }
  return ok;
}

static gboolean
make_room (GstCudaVisionRecorder *self, GError **error)
{
  GstCudaVisionReel *reel = &self->reel;
  GstClockTimeDiff needed = find_analysed_time (self) - ROUNDING -
      SECONDS (self->settings.max_delay + self->settings.pre_roll);

  for (const GList *link = self->spans.head; link; link = link->next) {
    const Span *span = link->data;

    if (!span->is_cued)
      needed = MIN (needed, span->start);
  }
  gst_cuda_vision_reel_trim (reel, needed);
  gst_cuda_vision_history_shrink (&reel->audio, MOST_AUDIO_MIB << 20);
  if (gst_cuda_vision_history_shrink (&reel->video, MOST_VIDEO_MIB << 20) &&
      !self->has_warned_of_room) {
    self->has_warned_of_room = TRUE;
    GST_ELEMENT_WARNING (self->element, RESOURCE, NO_SPACE_LEFT,
        ("Clips may start late, as no more than %d MiB of video are held. "
         "Either nothing reaches the pad trigger, key frames are too rare, or "
         "pre-roll and max-delay are too long.",
            MOST_VIDEO_MIB),
        (NULL));
  }
  if (!reel->is_cued || reel->next_frame >= reel->video.first)
    return TRUE;
  ((Span *) g_queue_peek_head (&self->spans))->is_cued = FALSE;
  return gst_cuda_vision_reel_cut (reel, error);
}

static GstFlowReturn
work (GstCudaVisionRecorder *self)
{
  g_autoptr (GError) error = NULL;

  if (self->has_failed)
    return GST_FLOW_ERROR;
  if (self->n_open_events > 0) {
    Span *span = g_queue_peek_tail (&self->spans);

    span->end = MAX (span->end, find_analysed_time (self));
  }
  if (write_spans (self, &error) && make_room (self, &error))
    return GST_FLOW_OK;
  self->has_failed = TRUE;
  gst_element_post_message (self->element,
      gst_message_new_error (GST_OBJECT (self->element), error, NULL));
  return GST_FLOW_ERROR;
}

static void
wait_for_trigger (GstCudaVisionRecorder *self)
{
  while (!self->is_live && !self->is_trigger_stuck && !self->has_failed &&
      self->reel.video.size > (MOST_VIDEO_MIB << 20) / 2 &&
      VIDEO (self)->newest - find_analysed_time (self) > NEEDLESS_LEAD)
    self->is_trigger_stuck = !g_cond_wait_until (
        &self->trigger_moved, &self->lock, g_get_monotonic_time () + PATIENCE);
}

GstFlowReturn
gst_cuda_vision_recorder_add_packet (GstCudaVisionRecorder *self,
    GstCudaVisionStream stream, const GstCudaVisionPacket *packet)
{
  g_autoptr (GMutexLocker) locker = enter (self);
  gboolean is_video = stream == GST_CUDA_VISION_VIDEO, is_first;
  GstCudaVisionPacket timed = *packet;

  if (is_video)
    wait_for_trigger (self);
  if (self->has_failed)
    return GST_FLOW_ERROR;
  is_first = self->progress[stream].newest == GST_CUDA_VISION_NEVER;
  timed.time = gst_cuda_vision_timeline_advance (
      &self->timeline, &self->progress[stream], packet->time, packet->is_key);
  if (is_video && is_first)
    self->first_frame_time = timed.time;
  if (is_video)
    self->is_live = packet->moment.wall_time != CUV_NO_WALL_TIME;
  gst_cuda_vision_history_add (
      is_video ? &self->reel.video : &self->reel.audio, &timed);
  return work (self);
}

static void
wake_video (GstCudaVisionRecorder *self)
{
  self->is_trigger_stuck = FALSE;
  g_cond_signal (&self->trigger_moved);
}

GstFlowReturn
gst_cuda_vision_recorder_advance (
    GstCudaVisionRecorder *self, GstClockTimeDiff time)
{
  g_autoptr (GMutexLocker) locker = enter (self);

  gst_cuda_vision_timeline_advance (
      &self->timeline, TRIGGER (self), time, TRUE);
  wake_video (self);
  return work (self);
}

static void
begin_event (GstCudaVisionRecorder *self, GstClockTimeDiff time)
{
  GstClockTimeDiff start = time - SECONDS (self->settings.pre_roll);
  GstClockTimeDiff delay = find_analysed_time (self) - time;
  Span *span = g_queue_peek_tail (&self->spans);

  if (delay > SECONDS (self->settings.max_delay) + ROUNDING)
    GST_ELEMENT_WARNING (self->element, STREAM, FAILED,
        ("An event was confirmed %.1f s after its first frame, which is more "
         "than max-delay. Its clip starts at the oldest key frame that is "
         "held.",
            (gdouble) delay / GST_SECOND),
        (NULL));
  if (!span || !can_grow (self, span) ||
      (self->n_open_events == 0 && time > span->end)) {
    span = g_new (Span, 1);
    *span = (Span){ .start = start, .end = time };
    g_queue_push_tail (&self->spans, span);
  } else if (start < span->start) {
    span->start = start;
    span->is_cued = FALSE;
  }
  self->n_open_events++;
}

static void
finish_event (GstCudaVisionRecorder *self, GstClockTimeDiff time)
{
  Span *span = g_queue_peek_tail (&self->spans);

  span->end = MAX (span->end, time + SECONDS (self->settings.post_roll));
  self->n_open_events--;
}

void
gst_cuda_vision_recorder_add_motion (
    GstCudaVisionRecorder *self, gboolean begins, GstClockTimeDiff time)
{
  g_autoptr (GMutexLocker) locker = enter (self);

  GST_DEBUG_OBJECT (self->element, "motion %s at %" GST_STIME_FORMAT,
      begins ? "begins" : "finishes", GST_STIME_ARGS (time));
  time += TRIGGER (self)->timeline.offset;
  if (begins)
    begin_event (self, time);
  else if (self->n_open_events > 0)
    finish_event (self, time);
  work (self);
}

void
gst_cuda_vision_recorder_begin (
    GstCudaVisionRecorder *self, GstCudaVisionStream stream)
{
  g_autoptr (GMutexLocker) locker = enter (self);

  self->progress[stream].has_ended = FALSE;
}

static void
end_stream (GstCudaVisionRecorder *self, GstCudaVisionStream stream)
{
  self->progress[stream].has_ended = TRUE;
  while (stream == GST_CUDA_VISION_TRIGGER && self->n_open_events > 0)
    finish_event (self, TRIGGER (self)->newest);
  wake_video (self);
}

gboolean
gst_cuda_vision_recorder_end (
    GstCudaVisionRecorder *self, GstCudaVisionStream stream)
{
  g_autoptr (GMutexLocker) locker = enter (self);

  if (self->progress[stream].has_ended)
    return FALSE;
  end_stream (self, stream);
  work (self);
  return VIDEO (self)->has_ended && AUDIO (self)->has_ended &&
      TRIGGER (self)->has_ended;
}

static void
complete_clips (GstCudaVisionRecorder *self)
{
  gboolean had_ended[GST_CUDA_VISION_N_STREAMS];

  for (guint i = 0; i < GST_CUDA_VISION_N_STREAMS; i++) {
    had_ended[i] = self->progress[i].has_ended;
    end_stream (self, i);
  }
  work (self);
  for (guint i = 0; i < GST_CUDA_VISION_N_STREAMS; i++)
    self->progress[i].has_ended = had_ended[i];
}

void
gst_cuda_vision_recorder_flush (
    GstCudaVisionRecorder *self, GstCudaVisionStream stream)
{
  g_autoptr (GMutexLocker) locker = enter (self);

  complete_clips (self);
  if (stream == GST_CUDA_VISION_VIDEO)
    gst_cuda_vision_history_shrink (&self->reel.video, 0);
  if (stream == GST_CUDA_VISION_AUDIO)
    gst_cuda_vision_history_shrink (&self->reel.audio, 0);
  self->timeline = (GstCudaVisionTimeline){ 0 };
  self->progress[stream] =
      (GstCudaVisionProgress){ .newest = GST_CUDA_VISION_NEVER };
}
