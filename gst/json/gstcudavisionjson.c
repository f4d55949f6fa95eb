/**
 * SECTION:element-cudavisionjson
 *
 * Turns each frame's metadata, or each event, into a line of JSON. It never
 * maps the picture, so CUDA frames stay on the GPU.
 *
 * |[
 * gst-launch-1.0 filesrc location=door.mp4 ! decodebin ! cudabgfg \
 *     ! cudavisionjson skip-empty=true ! filesink location=door.ndjson
 * gst-launch-1.0 -q v4l2src ! videoconvert ! cudabgfg \
 *     ! cudavisionjson content=events source=door ! fdsink
 * ]|
 */
#include "json/gstcudavisionjson.h"

#include "base/clock.h"
#include "base/settings.h"
#include "json/line.h"
#include "meta/events.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

typedef enum
{
  CONTENT_FRAMES,
  CONTENT_EVENTS,
  CONTENT_BOTH,
} Content;

struct _GstCudaVisionJson
{
  GstElement parent;
  GstPad *src;

  /* Guarded by the object lock. */
  gboolean skip_empty;
  Content content;
  gchar *source;

  /* The streaming thread's. */
  GstVideoInfo info;
  GstCudaVisionClock clock;
  gboolean has_segment;
  GQueue waiting; /* lines of events that a flush ended, until the segment */
  GstFlowReturn event_flow; /* for the next frame to return */
};

G_DEFINE_TYPE (GstCudaVisionJson, gst_cuda_vision_json, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    cudavisionjson, "cudavisionjson", GST_RANK_NONE, GST_TYPE_CUDA_VISION_JSON);

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("video/x-raw(memory:CUDAMemory); video/x-raw"));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("application/x-ndjson"));

static Content
get_content (GstCudaVisionJson *self)
{
  Content content;

  GST_OBJECT_LOCK (self);
  content = self->content;
  GST_OBJECT_UNLOCK (self);
  return content;
}

/* Takes @json. */
static GstBuffer *
new_line (GstCudaVisionJson *self, JsonObject *json)
{
  g_autofree gchar *source = NULL;
  GString *text;
  gsize size;

  GST_OBJECT_LOCK (self);
  source = g_strdup (self->source);
  GST_OBJECT_UNLOCK (self);
  text = gst_cuda_vision_json_write_line (json, source);
  size = text->len;
  return gst_buffer_new_wrapped (g_string_free (text, FALSE), size);
}

static void
push_events (GstCudaVisionJson *self)
{
  while (self->has_segment && self->waiting.length > 0)
    self->event_flow =
        gst_pad_push (self->src, g_queue_pop_head (&self->waiting));
}

/* The line has no timestamp, so that a sink writes it at once. */
static void
log_event (GstCudaVisionJson *self, const GstStructure *fields)
{
  if (!fields || get_content (self) == CONTENT_FRAMES)
    return;
  GST_DEBUG_OBJECT (self, "logging %" GST_PTR_FORMAT, fields);
  g_queue_push_tail (&self->waiting,
      new_line (self, gst_cuda_vision_json_describe_event (fields)));
  push_events (self);
}

/* Without a gap the sink would never preroll, and hold up other branches. */
static GstFlowReturn
skip_frame (GstCudaVisionJson *self, GstBuffer *frame)
{
  GstClockTime time = GST_BUFFER_PTS_IS_VALID (frame)
      ? GST_BUFFER_PTS (frame)
      : self->clock.segment.start;

  GST_LOG_OBJECT (
      self, "no line for the frame at %" GST_TIME_FORMAT, GST_TIME_ARGS (time));
  gst_pad_push_event (
      self->src, gst_event_new_gap (time, GST_BUFFER_DURATION (frame)));
  return GST_FLOW_OK;
}

static GstFlowReturn
log_frame (GstCudaVisionJson *self, GstBuffer *frame)
{
  GstClockTime start = gst_util_get_timestamp ();
  g_autoptr (JsonObject) json =
      gst_cuda_vision_json_describe_frame (frame, &self->info, self->clock.now);
  gboolean skip_empty;
  GstBuffer *line;

  GST_OBJECT_LOCK (self);
  skip_empty = self->skip_empty;
  GST_OBJECT_UNLOCK (self);
  if (skip_empty &&
      json_array_get_length (json_object_get_array_member (json, "objects")) ==
          0)
    return skip_frame (self, frame);

  line = new_line (self, g_steal_pointer (&json));
  GST_BUFFER_PTS (line) = GST_BUFFER_PTS (frame);
  GST_BUFFER_DURATION (line) = GST_BUFFER_DURATION (frame);
  GST_LOG_OBJECT (self, "the frame at %" GST_TIME_FORMAT " took %.3f ms",
      GST_TIME_ARGS (GST_BUFFER_PTS (frame)),
      (gdouble) (gst_util_get_timestamp () - start) / GST_MSECOND);
  return gst_pad_push (self->src, line);
}

static GstFlowReturn
gst_cuda_vision_json_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstCudaVisionJson *self = GST_CUDA_VISION_JSON (parent);
  g_autoptr (GstBuffer) frame = buffer;
  GstFlowReturn event_flow = self->event_flow;

  if (!gst_pad_has_current_caps (pad))
    return GST_FLOW_NOT_NEGOTIATED;
  self->event_flow = GST_FLOW_OK;
  if (event_flow != GST_FLOW_OK)
    return event_flow;
  if (get_content (self) == CONTENT_EVENTS)
    return skip_frame (self, frame);
  gst_cuda_vision_clock_advance (&self->clock, pad, frame, &self->info);
  return log_frame (self, frame);
}

static gboolean
take_caps (GstCudaVisionJson *self, GstEvent *event)
{
  g_autoptr (GstCaps) text = gst_pad_get_pad_template_caps (self->src);
  GstCaps *video;

  gst_event_parse_caps (event, &video);
  GST_INFO_OBJECT (self, "negotiated %" GST_PTR_FORMAT, video);
  return gst_video_info_from_caps (&self->info, video) &&
      gst_pad_set_caps (self->src, text);
}

/* A segment in bytes counts the video's, and would make filesink seek in the
 * log. Lines are timed instead. */
static gboolean
take_segment (GstCudaVisionJson *self, GstEvent *event)
{
  GstEvent *timed = gst_event_new_segment (&self->clock.segment);
  gboolean ok;

  gst_event_set_seqnum (timed, gst_event_get_seqnum (event));
  ok = gst_pad_push_event (self->src, timed);
  self->has_segment = TRUE;
  push_events (self);
  return ok;
}

static gboolean
gst_cuda_vision_json_sink_event (
    GstPad *pad, GstObject *parent, GstEvent *incoming)
{
  GstCudaVisionJson *self = GST_CUDA_VISION_JSON (parent);
  g_autoptr (GstEvent) event = incoming;

  gst_cuda_vision_clock_take_event (&self->clock, event);
  log_event (self, gst_cuda_vision_event_parse (event));
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    self->has_segment = FALSE;
    self->event_flow = GST_FLOW_OK;
  }
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return take_caps (self, event);
    case GST_EVENT_SEGMENT:
      return take_segment (self, event);
    default:
      return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
  }
}

static gboolean
gst_cuda_vision_json_sink_query (
    GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);

  /* Any layout will do, so upstream need not copy frames to repack them. */
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

/* A place in the log's bytes is no place in the video. */
static gboolean
gst_cuda_vision_json_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstFormat format = GST_FORMAT_UNDEFINED;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    gst_event_parse_seek (event, NULL, &format, NULL, NULL, NULL, NULL, NULL);
  if (format != GST_FORMAT_BYTES)
    return gst_pad_event_default (pad, parent, event);
  gst_event_unref (event);
  return FALSE;
}

static void
forget_stream (GstCudaVisionJson *self)
{
  gst_cuda_vision_clock_init (&self->clock);
  g_queue_clear_full (&self->waiting, (GDestroyNotify) gst_buffer_unref);
  self->has_segment = FALSE;
  self->event_flow = GST_FLOW_OK;
}

static GstStateChangeReturn
gst_cuda_vision_json_change_state (
    GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_cuda_vision_json_parent_class)
          ->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    forget_stream (GST_CUDA_VISION_JSON (element));
  return result;
}

static void
gst_cuda_vision_json_finalize (GObject *object)
{
  g_free (GST_CUDA_VISION_JSON (object)->source);
  G_OBJECT_CLASS (gst_cuda_vision_json_parent_class)->finalize (object);
}

static void
gst_cuda_vision_json_class_init (GstCudaVisionJsonClass *klass)
{
  static const GEnumValue contents[] = {
    { CONTENT_FRAMES, "A line for each frame", "frames" },
    { CONTENT_EVENTS, "A line for each event", "events" },
    { CONTENT_BOTH, "Both, in the order in which they come", "both" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudavisionjson", 0, "The log in JSON");
  object_class->finalize = gst_cuda_vision_json_finalize;
  object_class->set_property = gst_cuda_vision_setting_set;
  object_class->get_property = gst_cuda_vision_setting_get;
  GST_CUDA_VISION_INSTALL_SETTING (object_class, 0, GstCudaVisionJson,
      skip_empty, boolean, "skip-empty", "Skip empty",
      "Leave out frames without objects", FALSE);
  GST_CUDA_VISION_INSTALL_SETTING (object_class, 0, GstCudaVisionJson, content,
      enum, "content", "Content", "What gets a line",
      g_enum_register_static ("GstCudaVisionJsonContent", contents),
      CONTENT_FRAMES);
  GST_CUDA_VISION_INSTALL_SETTING (object_class, 0, GstCudaVisionJson, source,
      string, "source", "Source", "A camera's name, to put into every line",
      "");

  element_class->change_state = gst_cuda_vision_json_change_state;
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "CUDA vision log",
      "Filter/Converter/Metadata",
      "Writes each frame's objects, or each event, as a line of JSON",
      "The gst-cudavision authors");
}

static void
gst_cuda_vision_json_init (GstCudaVisionJson *self)
{
  GstPad *sink = gst_pad_new_from_static_template (&sink_template, "sink");

  gst_pad_set_chain_function (sink, gst_cuda_vision_json_chain);
  gst_pad_set_event_function (sink, gst_cuda_vision_json_sink_event);
  gst_pad_set_query_function (sink, gst_cuda_vision_json_sink_query);
  gst_element_add_pad (GST_ELEMENT (self), sink);

  self->src = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_event_function (self->src, gst_cuda_vision_json_src_event);
  gst_pad_use_fixed_caps (self->src);
  gst_element_add_pad (GST_ELEMENT (self), self->src);
  forget_stream (self);
  gst_cuda_vision_settings_set_defaults (self);
}
