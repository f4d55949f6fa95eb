/* Runs a stream through its parser, and times what comes out. */
#include "record/input.h"

#include "record/log.h"

/* These forms keep the parameter sets in the caps, so a camera need not repeat
 * them. */
static GstStaticPadTemplate parsed_template =
    GST_STATIC_PAD_TEMPLATE ("parsed", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("video/x-h264, stream-format=avc, alignment=au; "
                         "video/x-h265, stream-format=hvc1, alignment=au; "
                         "audio/mpeg, mpegversion={2,4}, stream-format=raw; "
                         "audio/mpeg, mpegversion=1; image/jpeg"));

struct GstCudaVisionInput
{
  GstPad *pad;
  GstCudaVisionPacketFunc deliver;

  /* All NULL for a stream that needs no parser. */
  GstElement *parser;
  GstPad *unparsed, *parsed;

  GstCudaVisionClock clock;
  GstVideoInfo info; /* only the frame rate */
  GstCudaVisionPacket last; /* owns only its caps */
  gboolean has_only_keys;
  GstClockTimeDiff latest_times[GST_CUDA_VISION_MAX_REORDER_DEPTH];
};

GstCudaVisionInput *
gst_cuda_vision_input_new (GstPad *pad, GstCudaVisionPacketFunc deliver)
{
  GstCudaVisionInput *self = g_new0 (GstCudaVisionInput, 1);

  self->pad = pad;
  self->deliver = deliver;
  for (gsize i = 0; i < G_N_ELEMENTS (self->latest_times); i++)
    self->latest_times[i] = G_MININT64;
  gst_cuda_vision_clock_init (&self->clock);
  return self;
}

static void
drop_parser (GstCudaVisionInput *self)
{
  if (!self->parser)
    return;
  gst_element_set_state (self->parser, GST_STATE_NULL);
  gst_pad_set_active (self->parsed, FALSE);
  gst_clear_object (&self->unparsed);
  gst_clear_object (&self->parser);
  gst_clear_object (&self->parsed);
}

void
gst_cuda_vision_input_free (GstCudaVisionInput *self)
{
  drop_parser (self);
  gst_clear_caps (&self->last.caps);
  g_free (self);
}

GstClockTimeDiff
gst_cuda_vision_input_find_time (
    const GstCudaVisionClock *clock, GstBuffer *buffer)
{
  guint64 time = 0;
  gint sign =
      gst_segment_to_running_time_full (&clock->segment, GST_FORMAT_TIME,
          GST_BUFFER_PTS_IS_VALID (buffer) ? GST_BUFFER_PTS (buffer)
                                           : clock->timestamp,
          &time);

  return sign * (GstClockTimeDiff) time;
}

static void
measure_reordering (GstCudaVisionInput *self, GstCudaVisionPacket *packet)
{
  GstClockTimeDiff time = packet->time;
  guint depth = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (self->latest_times); i++) {
    GstClockTimeDiff other =
        packet->is_key ? G_MININT64 : self->latest_times[i];

    depth += other > packet->time;
    self->latest_times[i] = MAX (other, time);
    time = MIN (other, time);
  }
  /* Encoders use B-frames as they see fit, so expect the usual pyramid. */
  if (depth > 0 ||
      GST_BUFFER_DTS (packet->buffer) < GST_BUFFER_PTS (packet->buffer))
    packet->reorder_depth = MAX (packet->reorder_depth, MAX (depth, 2));
}

static GstFlowReturn
take_parsed_buffer (GstCudaVisionInput *self, GstBuffer *incoming)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_make_writable (incoming);
  GstCudaVisionPacket *packet = &self->last;
  if (!packet->caps)
    return GST_FLOW_NOT_NEGOTIATED;
  if (gst_buffer_get_size (buffer) == 0 || self->clock.segment.rate < 0)
    return GST_FLOW_OK;
  /* As decoders do, for raw streams and AVI. */
  GST_BUFFER_PTS (buffer) = GST_BUFFER_PTS_IS_VALID (buffer)
      ? GST_BUFFER_PTS (buffer)
      : GST_BUFFER_DTS (buffer);
  gst_cuda_vision_clock_advance (&self->clock, self->pad, buffer, &self->info);

  packet->buffer = buffer;
  packet->time = gst_cuda_vision_input_find_time (&self->clock, buffer);
  packet->duration = (GstClockTimeDiff) self->clock.duration;
  packet->moment = self->clock.now;
  packet->is_key = self->has_only_keys ||
      !GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  measure_reordering (self, packet);
  return self->deliver (self->pad, packet);
}

static void
take_parsed_caps (GstCudaVisionInput *self, GstEvent *event)
{
  const GstStructure *codec;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  GST_INFO_OBJECT (self->pad, "negotiated %" GST_PTR_FORMAT, caps);
  gst_caps_replace (&self->last.caps, caps);
  codec = gst_caps_get_structure (caps, 0);
  self->has_only_keys =
      !g_str_has_prefix (gst_structure_get_name (codec), "video/");
  self->info.fps_n = 0;
  gst_structure_get_fraction (
      codec, "framerate", &self->info.fps_n, &self->info.fps_d);
}

static void
take_parsed_event (GstCudaVisionInput *self, GstEvent *event)
{
  gst_cuda_vision_clock_take_event (&self->clock, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    take_parsed_caps (self, event);
}

static GstFlowReturn
on_parsed_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return take_parsed_buffer (gst_pad_get_element_private (pad), buffer);
}

static gboolean
on_parsed_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  take_parsed_event (gst_pad_get_element_private (pad), event);
  gst_event_unref (event);
  return TRUE;
}

static const gchar *
choose_parser (const GstStructure *codec)
{
  gint version = 0;

  if (gst_structure_has_name (codec, "video/x-h264"))
    return "h264parse";
  if (gst_structure_has_name (codec, "video/x-h265"))
    return "h265parse";
  if (gst_structure_has_name (codec, "image/jpeg"))
    return gst_structure_has_field (codec, "width") ? NULL : "jpegparse";
  if (!gst_structure_has_name (codec, "audio/mpeg"))
    return NULL;
  gst_structure_get_int (codec, "mpegversion", &version);
  return version == 1 ? "mpegaudioparse" : "aacparse";
}

static gboolean
make_parser (GstCudaVisionInput *self, const gchar *name, GError **error)
{
  g_autoptr (GstPad) src = NULL;

  self->parser = gst_element_factory_make (name, NULL);
  if (!self->parser) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        "Recording this stream needs GStreamer's %s", name);
    return FALSE;
  }
  gst_object_ref_sink (self->parser);
  self->unparsed = gst_element_get_static_pad (self->parser, "sink");
  self->parsed = gst_object_ref_sink (
      gst_pad_new_from_static_template (&parsed_template, "parsed"));
  gst_pad_set_element_private (self->parsed, self);
  gst_pad_set_chain_function (self->parsed, on_parsed_buffer);
  gst_pad_set_event_function (self->parsed, on_parsed_event);
  gst_pad_set_active (self->parsed, TRUE);
  src = gst_element_get_static_pad (self->parser, "src");
  gst_pad_link_full (src, self->parsed, GST_PAD_LINK_CHECK_NOTHING);
  gst_element_set_state (self->parser, GST_STATE_PAUSED);
  return TRUE;
}

static gboolean
forward (GstCudaVisionInput *self, GstEvent *event)
{
  if (self->parser)
    return gst_pad_send_event (self->unparsed, gst_event_ref (event));
  take_parsed_event (self, event);
  return TRUE;
}

static void
repeat (GstCudaVisionInput *self, GstEventType type)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (self->pad, type, 0);

  if (event)
    forward (self, event);
}

static gboolean
take_caps (GstCudaVisionInput *self, GstEvent *event, GError **error)
{
  const gchar *had = self->parser
      ? GST_OBJECT_NAME (gst_element_get_factory (self->parser))
      : NULL;
  const gchar *name;
  gboolean is_new;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  name = choose_parser (gst_caps_get_structure (caps, 0));
  is_new = g_strcmp0 (name, had) != 0;
  if (is_new) {
    drop_parser (self);
    if (name && !make_parser (self, name, error))
      return FALSE;
    repeat (self, GST_EVENT_STREAM_START);
  }
  if (!forward (self, event)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "%s cannot read this stream", name);
    return FALSE;
  }
  if (is_new)
    repeat (self, GST_EVENT_SEGMENT);
  return TRUE;
}

static void
take_tags (GstCudaVisionInput *self, GstEvent *event)
{
  g_autofree gchar *orientation = NULL;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  if (gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation))
    self->last.orientation = g_str_equal (orientation, "rotate-0")
        ? NULL
        : g_intern_string (orientation);
}

gboolean
gst_cuda_vision_input_take_event (
    GstCudaVisionInput *self, GstEvent *event, GError **error)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return take_caps (self, event, error);
    case GST_EVENT_TAG:
      take_tags (self, event);
      return TRUE;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_EOS:
      forward (self, event);
      return TRUE;
    default:
      return TRUE;
  }
}

GstFlowReturn
gst_cuda_vision_input_push (GstCudaVisionInput *self, GstBuffer *buffer)
{
  return self->parser ? gst_pad_chain (self->unparsed, buffer)
                      : take_parsed_buffer (self, buffer);
}
