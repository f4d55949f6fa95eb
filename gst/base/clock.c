/* Turns timestamps into a time that never goes back, and into stream, running
 * and wall time. */
#include "base/clock.h"

#include <math.h>

#define ASSUMED_FRAME_RATE 25
/* Cameras' timestamps jitter, and some decoders swap neighbouring ones. */
#define LONGEST_JITTER GST_SECOND
#define NTP_TIME_OF_1970 (G_GUINT64_CONSTANT (2208988800) * GST_SECOND)

void
gst_cuda_vision_clock_init (GstCudaVisionClock *clock)
{
  *clock = (GstCudaVisionClock){ .now.wall_time = CUV_NO_WALL_TIME };
  gst_segment_init (&clock->segment, GST_FORMAT_TIME);
}

gboolean
gst_cuda_vision_clock_take_event (GstCudaVisionClock *clock, GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &clock->segment);
      if (clock->segment.format != GST_FORMAT_TIME)
        gst_segment_init (&clock->segment, GST_FORMAT_TIME);
      clock->has_new_segment = TRUE;
      clock->knows_source = FALSE;
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_EOS:
      clock->has_timestamp = FALSE;
      return FALSE;
    default:
      return TRUE;
  }
}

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

/* How far @to lies after @from in the direction of play. */
static GstClockTimeDiff
measure (const GstCudaVisionClock *clock, guint64 from, guint64 to)
{
  return (GstClockTimeDiff) (clock->segment.rate < 0 ? from - to : to - from);
}

static gboolean
follow_timestamp (GstCudaVisionClock *clock, GstClockTime timestamp)
{
  GstClockTimeDiff step =
      clock->has_timestamp ? measure (clock, clock->timestamp, timestamp) : 0;
  gboolean continues = step >= -(GstClockTimeDiff) LONGEST_JITTER;
  gboolean loops = clock->has_new_segment ||
      measure (clock, clock->first_timestamp, timestamp) <= 0;

  /* A late frame has been counted already, by the one that overtook it. */
  if (step < 0 && continues && !loops)
    return TRUE;
  if (step < 0 || !clock->has_timestamp)
    clock->first_timestamp = timestamp;
  clock->now.time += step > 0 ? (guint64) step : clock->duration;
  clock->timestamp = timestamp;
  clock->has_timestamp = TRUE;
  clock->has_new_segment = FALSE;
  return continues;
}

static void
follow_frame_rate (GstCudaVisionClock *clock)
{
  clock->now.time += clock->duration;
  if (clock->segment.rate < 0)
    clock->timestamp -= MIN (clock->duration, clock->timestamp);
  else
    clock->timestamp += clock->duration;
}

static guint64
read_camera_time (GstBuffer *buffer)
{
  const GstReferenceTimestampMeta *meta;
  gpointer state = NULL;

  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_REFERENCE_TIMESTAMP_META_API_TYPE))) {
    const GstStructure *reference = gst_caps_get_size (meta->reference) > 0
        ? gst_caps_get_structure (meta->reference, 0)
        : NULL;

    if (!reference || !GST_CLOCK_TIME_IS_VALID (meta->timestamp))
      continue;
    if (gst_structure_has_name (reference, "timestamp/x-unix"))
      return meta->timestamp;
    /* A camera without a calendar counts from its start, in 1900. */
    if (gst_structure_has_name (reference, "timestamp/x-ntp") &&
        meta->timestamp >= NTP_TIME_OF_1970)
      return meta->timestamp - NTP_TIME_OF_1970;
  }
  return CUV_NO_WALL_TIME;
}

static gboolean
is_live (GstCudaVisionClock *clock, GstPad *sink)
{
  if (!clock->knows_source) {
    g_autoptr (GstQuery) query = gst_query_new_latency ();

    clock->is_live = FALSE;
    clock->knows_source = gst_pad_peer_query (sink, query);
    if (clock->knows_source)
      gst_query_parse_latency (query, &clock->is_live, NULL, NULL);
  }
  return clock->is_live;
}

/* A live source stamps a frame with the running time of its arrival, so the
 * wait in jitter buffers, decoders and queues can be taken off. */
static guint64
find_arrival_time (GstPad *sink, GstClockTime running_time)
{
  GstClockTime now =
      gst_element_get_current_running_time (GST_PAD_PARENT (sink));
  guint64 wall_time = g_get_real_time () * GST_USECOND;

  if (GST_CLOCK_TIME_IS_VALID (now) && now > running_time)
    wall_time -= MIN (now - running_time, wall_time);
  return wall_time;
}

gboolean
gst_cuda_vision_clock_advance (GstCudaVisionClock *clock, GstPad *sink,
    GstBuffer *buffer, const GstVideoInfo *info)
{
  gboolean is_stamped = GST_BUFFER_PTS_IS_VALID (buffer), continues = TRUE;
  CuvMoment *now = &clock->now;
  guint64 position;

  if (is_stamped)
    continues = follow_timestamp (clock, GST_BUFFER_PTS (buffer));
  else
    follow_frame_rate (clock);
  clock->duration = find_duration (buffer, info);

  position = is_stamped ? GST_BUFFER_PTS (buffer) : clock->timestamp;
  now->timestamp = is_stamped ? position : now->time;
  if (gst_segment_to_stream_time_full (
          &clock->segment, GST_FORMAT_TIME, position, &now->stream_time) <= 0)
    now->stream_time = 0;
  if (gst_segment_to_running_time_full (
          &clock->segment, GST_FORMAT_TIME, position, &now->running_time) <= 0)
    now->running_time = 0;
  now->wall_time = read_camera_time (buffer);
  if (now->wall_time == CUV_NO_WALL_TIME && is_live (clock, sink))
    now->wall_time = find_arrival_time (
        sink, is_stamped ? now->running_time : GST_CLOCK_TIME_NONE);
  return continues;
}

guint64
gst_cuda_vision_clock_find_gap_end (
    const GstCudaVisionClock *clock, GstEvent *gap)
{
  GstClockTime end, duration;

  gst_event_parse_gap (gap, &end, &duration);
  if (GST_CLOCK_TIME_IS_VALID (duration) && clock->segment.rate > 0)
    end += duration;
  return clock->now.time + MAX (measure (clock, clock->timestamp, end), 0);
}

GstClockTime
gst_cuda_vision_time_from_seconds (gdouble seconds)
{
  return (GstClockTime) llround (seconds * GST_SECOND);
}
