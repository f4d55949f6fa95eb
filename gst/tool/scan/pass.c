/* Runs the analysis over a file, and collects its events and their pictures. */
#include "scan/pass.h"

#include "common/runtime.h"
#include "common/thumbnail.h"
#include "cudavision.h"
#include "file/refuse.h"
#include "scan/event.h"

/* A thumbnail gives way to one with this much more foreground, which bounds
 * their number however long the event lasts. */
#define BETTER_VIEW 1.5

typedef struct
{
  CuvPass *pass;
  const CuvPassOrder *order;
  GPtrArray *open; /* the events that the next frame shows */
} Collector;

static GstClockTime
to_player_time (const Collector *collector, GstClockTime stream_time)
{
  return stream_time - MIN (stream_time, collector->order->file->origin);
}

static CuvEvent *
open_event (Collector *collector, const gchar *place, GstClockTime time)
{
  CuvEvent *event = g_new0 (CuvEvent, 1);

  event->place = g_strdup (place);
  event->begin = event->end = time;
  g_ptr_array_add (collector->pass->events, event);
  g_ptr_array_add (collector->open, event);
  return event;
}

static void
close_motion (Collector *collector, const gchar *zone, GstClockTime time)
{
  for (guint i = 0; i < collector->open->len; i++) {
    CuvEvent *event = collector->open->pdata[i];

    if (!event->direction && g_str_equal (event->place, zone)) {
      event->end = MAX (time, event->begin);
      g_ptr_array_remove_index (collector->open, i);
      return;
    }
  }
}

/* Messages come from the thread of the frames, or once that has stopped. */
static void
on_message (const GstStructure *fields, gpointer collector)
{
  GstClockTime time;

  if (!fields || !gst_structure_get_uint64 (fields, "stream-time", &time))
    return;
  time = to_player_time (collector, time);
  if (gst_structure_has_field (fields, "motion_begin")) {
    open_event (collector, gst_structure_get_string (fields, "zone"), time);
  } else if (gst_structure_has_field (fields, "motion_finished")) {
    close_motion (collector, gst_structure_get_string (fields, "zone"), time);
  } else if (gst_structure_has_name (fields, "line-crossed")) {
    CuvEvent *event =
        open_event (collector, gst_structure_get_string (fields, "line"), time);

    event->direction =
        g_strdup (gst_structure_get_string (fields, "direction"));
    gst_structure_get_uint (fields, "track-id", &event->track_id);
  }
}

static void
take_thumbnails (const GPtrArray *events, GstPad *pad, GstBuffer *frame)
{
  g_autoptr (GBytes) thumbnail = NULL;
  GstCudaVisionMask mask = { 0 };

  gst_cuda_vision_get_mask_summary (frame, &mask);
  for (guint i = 0; i < events->len; i++) {
    CuvEvent *event = events->pdata[i];

    if (event->thumbnail &&
        mask.foreground_ratio <= event->prominence * BETTER_VIEW)
      continue;
    if (!thumbnail)
      thumbnail = cuv_thumbnail_take (pad, frame);
    if (!thumbnail)
      return;
    g_clear_pointer (&event->thumbnail, g_bytes_unref);
    event->thumbnail = g_bytes_ref (thumbnail);
    event->prominence = mask.foreground_ratio;
  }
}

static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Collector *collector = data;
  CuvPass *pass = collector->pass;
  GstBuffer *frame = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstClockTime time = cuv_get_stream_time (pad, frame);

  time = GST_CLOCK_TIME_IS_VALID (time) ? to_player_time (collector, time)
                                        : pass->last;
  if (pass->n_frames++ == 0)
    pass->first = time;
  pass->last = time + cuv_get_frame_duration (frame);
  if (collector->order->takes_thumbnails && collector->open->len > 0)
    take_thumbnails (collector->open, pad, frame);
  for (guint i = collector->open->len; i-- > 0;) {
    if (((CuvEvent *) collector->open->pdata[i])->direction)
      g_ptr_array_remove_index (collector->open, i);
  }
  return GST_PAD_PROBE_OK;
}

/* Opening has shown the model the file's first frame. */
static gboolean
go_to_part (CuvReader *reader, GstElement *subtractor, Collector *collector,
    GError **error)
{
  if (!cuv_reader_open (reader, error))
    return FALSE;
  g_signal_emit_by_name (subtractor, "reset");
  collector->pass->n_frames = 0;
  return cuv_reader_seek (
             reader, collector->order->start, collector->order->stop) ||
      CUV_REFUSE (error, "Cannot seek");
}

static gboolean
read_file (CuvReader *reader, Collector *collector, GError **error)
{
  const CuvPassOrder *order = collector->order;
  GstElement *pipeline = cuv_reader_get_pipeline (reader);
  GstElement *sink = cuv_bin_make (pipeline, "fakesink", error);
  GstElement *analysis =
      sink ? cuv_analysis_new (order->settings, error) : NULL;
  g_autoptr (GstPad) video = NULL, frames = NULL;
  GstElement *subtractor;
  gdouble gap;

  if (!analysis)
    return FALSE;
  g_object_set (sink, "enable-last-sample", FALSE, NULL);
  gst_bin_add (GST_BIN (pipeline), analysis);
  gst_element_link (analysis, sink);
  subtractor = cuv_analysis_get_subtractor (analysis);
  g_object_get (subtractor, "motion-gap", &gap, NULL);
  collector->pass->motion_gap = (GstClockTime) (gap * GST_SECOND);

  video = gst_element_get_static_pad (analysis, "sink");
  frames = gst_element_get_static_pad (sink, "sink");
  gst_pad_add_probe (
      frames, GST_PAD_PROBE_TYPE_BUFFER, on_frame, collector, NULL);
  cuv_reader_send_video (reader, video);
  cuv_reader_listen (reader, on_message, collector);
  cuv_reader_follow (reader, order->on_share, order->data);
  if ((order->start > 0 || GST_CLOCK_TIME_IS_VALID (order->stop)) &&
      !go_to_part (reader, subtractor, collector, error))
    return FALSE;
  return GST_CLOCK_TIME_IS_VALID (order->stop)
      ? cuv_reader_run (reader, error)
      : cuv_reader_run_past_damage (reader, order->file->duration, error);
}

void
cuv_pass_run (CuvPass *pass, const CuvPassOrder *order)
{
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  Collector collector = { pass, order, open };
  g_autoptr (CuvReader) reader = NULL;

  *pass = (CuvPass){ .events = cuv_events_new () };
  reader = cuv_reader_new (order->path, &pass->error);
  if (!reader)
    return;
  read_file (reader, &collector, &pass->error);
  pass->has_skipped =
      cuv_reader_has_skipped (reader, order->file->origin + pass->last);
  pass->sound_end =
      to_player_time (&collector, cuv_reader_get_sound_end (reader));
}

void
cuv_pass_clear (CuvPass *pass)
{
  g_clear_pointer (&pass->events, g_ptr_array_unref);
  g_clear_error (&pass->error);
}
