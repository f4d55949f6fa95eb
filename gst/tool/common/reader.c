/* filesrc ! parsebin, and the loop that waits for the pipeline behind them. */
#include "common/reader.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdatomic.h>

#include "common/console.h"
#include "common/demuxing.h"
#include "common/runtime.h"
#include "common/signals.h"
#include "file/refuse.h"

#define TICK (100 * GST_MSECOND)
/* Some damaged files never end. Counted in ticks, as the clock also runs while
 * the process is suspended. */
#define PATIENCE_SECONDS 30
#define PATIENCE_TICKS (PATIENCE_SECONDS * GST_SECOND / TICK)
#define ASSUMED_FRAME_TIME (GST_SECOND / 25)
#define FIRST_STEP_PAST_DAMAGE (2 * GST_SECOND)
#define DRAIN_TIME (5 * GST_SECOND)

struct CuvReader
{
  GstElement *pipeline, *parser;
  guint64 size;
  GstPad *video_sink;
  GPtrArray *sound_sinks;
  CuvMessageFunc on_message;
  CuvShareFunc on_share;
  gpointer message_data, share_data;
  GstClockTime start, stop;
  gboolean is_for_copy;
  gboolean is_jammed; /* by an error that no end of stream will follow */

  /* Written by streaming threads. */
  GstCaps *video_caps, *container_caps;
  GPtrArray *sound_caps;
  GstClockTime movie_duration;
  GWeakRef newest_element; /* of the parser */
  _Atomic guint64 n_bytes, position, sound_end;
  atomic_int n_open_sounds;
  atomic_bool has_skipped;
};

GstClockTime
cuv_get_stream_time (GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;
  guint64 time;

  if (!event || !GST_BUFFER_PTS_IS_VALID (buffer))
    return GST_CLOCK_TIME_NONE;
  gst_event_parse_segment (event, &segment);
  if (segment->format != GST_FORMAT_TIME)
    return GST_CLOCK_TIME_NONE;
  return gst_segment_to_stream_time_full (
             segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer), &time) > 0
      ? time
      : 0;
}

GstClockTime
cuv_get_frame_duration (GstBuffer *buffer)
{
  return GST_BUFFER_DURATION_IS_VALID (buffer) &&
          GST_BUFFER_DURATION (buffer) > 0
      ? GST_BUFFER_DURATION (buffer)
      : ASSUMED_FRAME_TIME;
}

static GstPadProbeReturn
on_video (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  CuvReader *self = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstClockTime time = cuv_get_stream_time (pad, buffer);

  self->n_bytes += gst_buffer_get_size (buffer);
  if (GST_CLOCK_TIME_IS_VALID (time))
    self->position = time;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_sound (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  CuvReader *self = data;
  GstClockTime time = GST_CLOCK_TIME_NONE;

  if (probe->type & GST_PAD_PROBE_TYPE_BUFFER)
    time = cuv_get_stream_time (pad, probe->data);
  else if (GST_EVENT_TYPE (probe->data) == GST_EVENT_EOS)
    self->n_open_sounds--;
  if (GST_CLOCK_TIME_IS_VALID (time) && time > self->sound_end)
    self->sound_end = time;
  return GST_PAD_PROBE_OK;
}

/* A demuxer stops if none of its streams is linked, and the video may be yet to
 * appear. So the lack of one is known only at the end. */
static GstPadProbeReturn
on_unused (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  CuvReader *self = data;

  if (probe->type & GST_PAD_PROBE_TYPE_BUFFER)
    return GST_PAD_PROBE_DROP;
  if (GST_EVENT_TYPE (probe->data) == GST_EVENT_EOS && !self->video_caps)
    GST_ELEMENT_ERROR (self->parser, STREAM, WRONG_TYPE, (NULL), (NULL));
  return GST_PAD_PROBE_OK;
}

static void
on_stream (GstElement *parser, GstPad *pad, CuvReader *self)
{
  g_autoptr (GstStream) stream = gst_pad_get_stream (pad);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const gchar *type;
  GstPad *sink = NULL;

  if (!caps)
    caps = stream ? gst_stream_get_caps (stream) : NULL;
  if (!caps || gst_caps_get_size (caps) == 0)
    return;
  type = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  if (g_str_has_prefix (type, "audio/")) {
    if (self->sound_caps->len < self->sound_sinks->len)
      sink = self->sound_sinks->pdata[self->sound_caps->len];
    if (sink)
      sink = cuv_demuxing_time_sound (
          self->pipeline, self->container_caps, caps, sink);
    g_ptr_array_add (self->sound_caps, gst_caps_ref (caps));
    self->n_open_sounds++;
    gst_pad_add_probe (pad,
        GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        on_sound, self, NULL);
  } else if (!gst_pad_is_linked (self->video_sink) &&
      (g_str_has_prefix (type, "video/") ||
          g_str_has_prefix (type, "image/"))) {
    sink = self->video_sink;
    if (!self->video_caps)
      self->video_caps = gst_caps_ref (caps);
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_video, self, NULL);
  }
  if (sink)
    gst_pad_link_full (pad, sink, GST_PAD_LINK_CHECK_NOTHING);
  else
    gst_pad_add_probe (pad,
        GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        on_unused, self, NULL);
}

static gboolean
on_type (GstElement *parser, GstPad *pad, GstCaps *caps, CuvReader *self)
{
  if (!self->container_caps)
    self->container_caps = gst_caps_ref (caps);
  return TRUE;
}

static void
on_element (GstBin *parser, GstElement *element, CuvReader *self)
{
  g_weak_ref_set (&self->newest_element, element);
  cuv_demuxing_adjust (element, self->is_for_copy);
}

static gboolean
is_from_plugin (GstMessage *message)
{
  GstElementFactory *factory = GST_IS_ELEMENT (message->src)
      ? gst_element_get_factory (GST_ELEMENT (message->src))
      : NULL;

  return factory &&
      g_strcmp0 (
          gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)),
          "cudavision") == 0;
}

static void
take_warning (CuvReader *self, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;

  gst_message_parse_warning (message, &warning, NULL);
  if (is_from_plugin (message))
    cuv_say_once ("%s", warning->message);
  else if (g_error_matches (
               warning, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE) ||
      g_error_matches (warning, GST_STREAM_ERROR, GST_STREAM_ERROR_DEMUX))
    self->has_skipped = TRUE;
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  CuvReader *self = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    take_warning (self, message);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT &&
      self->on_message)
    self->on_message (gst_message_get_structure (message), self->message_data);
  return GST_BUS_PASS;
}

static gboolean
measure_file (const gchar *path, guint64 *size, GError **error)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0 || g_access (path, R_OK) != 0)
    return CUV_REFUSE (error, "%s", g_strerror (errno));
  if (S_ISDIR (status.st_mode))
    return CUV_REFUSE (error, "It is a folder; name the files in it");
  if (!S_ISREG (status.st_mode))
    return CUV_REFUSE (error, "It is a pipe or a device, and not a file");
  *size = status.st_size;
  return *size > 0 || CUV_REFUSE (error, "It is empty");
}

CuvReader *
cuv_reader_new (const gchar *path, GError **error)
{
  g_autoptr (CuvReader) self = g_new0 (CuvReader, 1);
  g_autoptr (GstBus) bus = NULL;
  GstElement *source;

  self->pipeline = cuv_pipeline_new ();
  self->sound_sinks = g_ptr_array_new_with_free_func (gst_object_unref);
  self->sound_caps =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_caps_unref);
  self->stop = GST_CLOCK_TIME_NONE;
  self->position = self->movie_duration = GST_CLOCK_TIME_NONE;
  if (cuv_readers_get_signal ()) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_FILE, "Interrupted");
    return NULL;
  }
  if (!measure_file (path, &self->size, error))
    return NULL;
  source = cuv_bin_make (self->pipeline, "filesrc", error);
  self->parser =
      source ? cuv_bin_make (self->pipeline, "parsebin", error) : NULL;
  if (!self->parser)
    return NULL;

  g_object_set (source, "location", path, NULL);
  gst_element_link (source, self->parser);
  cuv_demuxing_keep_all_tracks (source, &self->movie_duration);
  g_object_connect (self->parser, "signal::autoplug-continue", on_type, self,
      "signal::element-added", on_element, self, "signal::pad-added", on_stream,
      self, NULL);
  bus = gst_element_get_bus (self->pipeline);
  gst_bus_set_sync_handler (bus, on_message, self, NULL);
  return g_steal_pointer (&self);
}

void
cuv_reader_free (CuvReader *self)
{
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  g_weak_ref_clear (&self->newest_element);
  gst_clear_object (&self->video_sink);
  g_ptr_array_unref (self->sound_sinks);
  gst_object_unref (self->pipeline);
  gst_clear_caps (&self->video_caps);
  gst_clear_caps (&self->container_caps);
  g_ptr_array_unref (self->sound_caps);
  g_free (self);
}

void
cuv_reader_prepare_copy (CuvReader *self)
{
  self->is_for_copy = TRUE;
}

GstElement *
cuv_reader_get_pipeline (CuvReader *self)
{
  return self->pipeline;
}

void
cuv_reader_send_video (CuvReader *self, GstPad *sink)
{
  self->video_sink = gst_object_ref (sink);
}

GstElement *
cuv_reader_add_decoder (CuvReader *self, CuvDecoding decoding, GError **error)
{
  GstElement *decoder = cuv_decoder_new (decoding, error);

  if (decoder) {
    gst_bin_add (GST_BIN (self->pipeline), decoder);
    self->video_sink = gst_element_get_static_pad (decoder, "sink");
  }
  return decoder;
}

void
cuv_reader_send_sound (CuvReader *self, GstPad *sink)
{
  g_ptr_array_add (self->sound_sinks, gst_object_ref (sink));
}

void
cuv_reader_listen (CuvReader *self, CuvMessageFunc func, gpointer data)
{
  self->on_message = func;
  self->message_data = data;
}

void
cuv_reader_follow (CuvReader *self, CuvShareFunc func, gpointer data)
{
  self->on_share = func;
  self->share_data = data;
}

GstClockTime
cuv_reader_get_duration (CuvReader *self)
{
  gint64 duration = (gint64) self->movie_duration;

  if (duration <= 0)
    gst_element_query_duration (self->pipeline, GST_FORMAT_TIME, &duration);
  return duration > 0 ? (GstClockTime) duration : GST_CLOCK_TIME_NONE;
}

static gdouble
find_share (CuvReader *self)
{
  GstClockTime position = self->position;
  gint64 stop = (gint64) self->stop;

  if (stop < 0 && GST_CLOCK_TIME_IS_VALID (position))
    stop = (gint64) cuv_reader_get_duration (self);
  if (!GST_CLOCK_TIME_IS_VALID (position) || stop <= (gint64) self->start)
    return MIN ((gdouble) self->n_bytes / (gdouble) self->size, 1);
  return CLAMP (((gdouble) position - (gdouble) self->start) /
          (gdouble) (stop - self->start),
      0, 1);
}

static gboolean
explain (CuvReader *self, GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree gchar *details = NULL;
  const GstStructure *facts = NULL;
  gint flow = GST_FLOW_OK;
  gboolean is_in_stream;
  gsize length;

  gst_message_parse_error (message, &cause, &details);
  gst_message_parse_error_details (message, &facts);
  if (facts)
    gst_structure_get_int (facts, "flow-return", &flow);
  self->is_jammed =
      flow == GST_FLOW_NOT_NEGOTIATED || GST_IS_VIDEO_DECODER (message->src);
  length = strlen (cause->message);
  if (length > 0 && cause->message[length - 1] == '.')
    cause->message[length - 1] = '\0';
  /* Only the details end in the system's reason. */
  if (g_error_matches (cause, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE) &&
      details && strrchr (details, ':'))
    return CUV_REFUSE (error, "Cannot write%s", strrchr (details, ':'));
  if (is_from_plugin (message) || cause->domain == GST_RESOURCE_ERROR)
    return CUV_REFUSE (error, "%s", cause->message);
  if (!self->video_caps && self->sound_caps->len > 0)
    return CUV_REFUSE (error, "It has sound, but no video");
  if (!self->video_caps)
    return CUV_REFUSE (error, "It holds no video that GStreamer can read (%s)",
        cause->message);

  is_in_stream = cause->domain == GST_STREAM_ERROR &&
      cause->code != GST_STREAM_ERROR_CODEC_NOT_FOUND;
  g_set_error_literal (error, CUV_ERROR,
      is_in_stream ? CUV_ERROR_BAD_INPUT : CUV_ERROR_BAD_FILE,
      flow == GST_FLOW_NOT_NEGOTIATED
          ? "GStreamer cannot handle the format of a stream"
          : cause->message);
  return FALSE;
}

/* parsebin drops an error that a demuxer posts just as it is plugged. All that
 * shows then is a thread that has come to rest without a stream. */
static gboolean
has_demuxer_given_up (CuvReader *self)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&self->newest_element);
  g_autoptr (GstPad) pad =
      element ? gst_element_get_static_pad (element, "sink") : NULL;
  gboolean has_given_up;

  if (!pad || !GST_PAD_STREAM_TRYLOCK (pad))
    return FALSE;
  has_given_up = element->numsrcpads == 0 && !self->video_caps &&
      gst_pad_get_task_state (pad) == GST_TASK_PAUSED;
  GST_PAD_STREAM_UNLOCK (pad);
  return has_given_up;
}

static gboolean
wait_for (CuvReader *self, GstMessageType type, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);
  guint64 n_bytes = 0;

  for (guint idle = 0; idle < PATIENCE_TICKS; idle++) {
    /* Asked first, so that any error of its own is on the bus. */
    gboolean has_given_up = has_demuxer_given_up (self);
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (bus, TICK, type | GST_MESSAGE_ERROR);

    if (cuv_readers_get_signal ())
      return CUV_REFUSE (error, "Interrupted");
    if (message)
      return GST_MESSAGE_TYPE (message) == type ||
          explain (self, message, error);
    if (has_given_up)
      return CUV_REFUSE (error, "It holds no video that GStreamer can read");
    if (self->on_share && type == GST_MESSAGE_EOS)
      self->on_share (find_share (self), self->share_data);
    if (n_bytes != self->n_bytes)
      idle = 0;
    n_bytes = self->n_bytes;
  }
  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
      "No frame has come for %d s", PATIENCE_SECONDS);
  return FALSE;
}

gboolean
cuv_reader_open (CuvReader *self, GError **error)
{
  gst_element_set_state (self->pipeline, GST_STATE_PAUSED);
  return wait_for (self, GST_MESSAGE_ASYNC_DONE, error);
}

static gboolean
seek (CuvReader *self, GstClockTime start, GstClockTime stop)
{
  return gst_pad_push_event (self->video_sink,
      gst_event_new_seek (1, GST_FORMAT_TIME,
          GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET,
          (gint64) start, GST_SEEK_TYPE_SET, (gint64) stop));
}

gboolean
cuv_reader_seek (CuvReader *self, GstClockTime start, GstClockTime stop)
{
  self->start = start;
  self->stop = stop;
  return seek (self, start, stop);
}

/* Sound that is passed over has no sink, so the pipeline ends without it. If
 * the video ends early, only the sound's end tells that from damage. */
static void
wait_for_sound (CuvReader *self)
{
  GstClockTime duration = cuv_reader_get_duration (self), end = 0;

  if (GST_CLOCK_TIME_IS_VALID (self->stop) ||
      !GST_CLOCK_TIME_IS_VALID (duration) ||
      self->position + FIRST_STEP_PAST_DAMAGE >= duration)
    return;
  for (guint idle = 0; self->n_open_sounds > 0 && idle < PATIENCE_TICKS &&
       !cuv_readers_get_signal ();
       idle++) {
    g_usleep (TICK / GST_USECOND);
    if (end != self->sound_end)
      idle = 0;
    end = self->sound_end;
  }
}

gboolean
cuv_reader_run (CuvReader *self, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);
  GError *problem = NULL;

  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  if (wait_for (self, GST_MESSAGE_EOS, &problem)) {
    wait_for_sound (self);
    return TRUE;
  }
  /* A demuxer that gives up ends its streams, and decoders still hold frames.
   */
  if (problem->code == CUV_ERROR_BAD_INPUT && self->n_bytes > 0 &&
      !self->is_jammed) {
    GstMessage *end =
        gst_bus_timed_pop_filtered (bus, DRAIN_TIME, GST_MESSAGE_EOS);

    gst_clear_message (&end);
  }
  g_propagate_error (error, problem);
  return FALSE;
}

static gboolean
resume_at (CuvReader *self, GstClockTime place)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);

  gst_element_set_state (self->pipeline, GST_STATE_PAUSED);
  gst_bus_set_flushing (bus, TRUE);
  gst_bus_set_flushing (bus, FALSE);
  return seek (self, place, GST_CLOCK_TIME_NONE);
}

gboolean
cuv_reader_run_past_damage (
    CuvReader *self, GstClockTime duration, GError **error)
{
  GError *problem = NULL;
  gboolean ok = cuv_reader_run (self, &problem);
  GstClockTime reached = self->position, step = FIRST_STEP_PAST_DAMAGE;

  /* The video is only shorter than its sound. */
  if (ok && self->sound_end + step >= duration)
    return TRUE;
  while ((ok || problem->code == CUV_ERROR_BAD_INPUT) &&
      GST_CLOCK_TIME_IS_VALID (reached) && GST_CLOCK_TIME_IS_VALID (duration) &&
      reached + step < duration && resume_at (self, reached + step)) {
    GError *later_problem = NULL;
    gboolean later_ok = cuv_reader_run (self, &later_problem);
    gboolean has_found_more = GST_CLOCK_TIME_IS_VALID (self->position) &&
        self->position >= reached + step;

    if (has_found_more ||
        (!later_ok && later_problem->code != CUV_ERROR_BAD_INPUT)) {
      g_clear_error (&problem);
      problem = g_steal_pointer (&later_problem);
      ok = later_ok;
    }
    g_clear_error (&later_problem);
    if (has_found_more) {
      self->has_skipped = TRUE;
      reached = self->position;
    }
    step = has_found_more ? FIRST_STEP_PAST_DAMAGE : 2 * step;
  }
  if (!ok)
    g_propagate_error (error, problem);
  return ok;
}

gboolean
cuv_reader_has_skipped (CuvReader *self, GstClockTime end)
{
  GstClockTime position = self->position;

  /* Not every decoder says that it has given up. */
  return self->has_skipped ||
      (!GST_CLOCK_TIME_IS_VALID (self->stop) &&
          GST_CLOCK_TIME_IS_VALID (position) &&
          end + FIRST_STEP_PAST_DAMAGE < position);
}

GstClockTime
cuv_reader_get_sound_end (CuvReader *self)
{
  return self->sound_end;
}

GstCaps *
cuv_reader_get_video_caps (CuvReader *self)
{
  return self->video_caps;
}

GPtrArray *
cuv_reader_get_sound_caps (CuvReader *self)
{
  return self->sound_caps;
}

GstCaps *
cuv_reader_get_container_caps (CuvReader *self)
{
  return self->container_caps;
}
