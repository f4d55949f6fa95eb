/**
 * SECTION:element-cudavisionrecord
 *
 * Saves a clip of each motion event without re-encoding. The pads `video` and
 * `audio` take the encoded streams, and `trigger` the video that cudabgfg has
 * analysed.
 *
 * |[
 * gst-launch-1.0 -e rtspsrc location=rtsp://camera.example/stream \
 *     ! rtph264depay ! h264parse ! tee name=t \
 *     t. ! queue ! nvh264dec ! cudabgfg ! rec.trigger \
 *     t. ! queue ! rec.video \
 *     cudavisionrecord name=rec location=door-%05d.mp4
 * ]|
 */
#include "record/gstcudavisionrecord.h"

#include "base/settings.h"
#include "meta/events.h"
#include "record/container.h"
#include "record/input.h"
#include "record/location.h"
#include "record/log.h"
#include "record/recorder.h"

GST_DEBUG_CATEGORY (gst_cuda_vision_record_debug);

#define DAY (24 * 3600.)

G_DECLARE_FINAL_TYPE (GstCudaVisionRecord, gst_cuda_vision_record, GST,
    CUDA_VISION_RECORD, GstBin)

struct _GstCudaVisionRecord
{
  GstBin parent;
  /* Of the child that makes the bin a sink. It gets the trigger's frames, and
   * the end of the stream once the last clip is complete. */
  GstPad *sink;

  /* Guarded by the object lock. */
  gchar *location;
  gboolean prerolls;
  GstCudaVisionRecorderSettings settings;

  /* From PAUSED on. */
  GstCudaVisionRecorder *recorder;
  guint index; /* of the next clip; guarded by the recorder */
  GstCudaVisionInput *inputs[GST_CUDA_VISION_TRIGGER]; /* each its thread's */
  GstCudaVisionClock trigger_clock;
  GstVideoInfo trigger_info; /* only the frame rate */
  guint32 eos_seqnum;
};

G_DEFINE_TYPE (GstCudaVisionRecord, gst_cuda_vision_record, GST_TYPE_BIN)
GST_ELEMENT_REGISTER_DEFINE (cudavisionrecord, "cudavisionrecord",
    GST_RANK_NONE, gst_cuda_vision_record_get_type ());

static guint format_location_signal;

/* In the order of GstCudaVisionStream. Caps are checked when they come, for a
 * better error than a failure to link. */
static GstStaticPadTemplate templates[] = {
  GST_STATIC_PAD_TEMPLATE (
      "video", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
  GST_STATIC_PAD_TEMPLATE (
      "audio", GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS_ANY),
  GST_STATIC_PAD_TEMPLATE (
      "trigger", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
};

static GstCudaVisionStream
stream_of (GstPad *pad)
{
  return GPOINTER_TO_UINT (gst_pad_get_element_private (pad));
}

static void
post_error (GstCudaVisionRecord *self, GError *error)
{
  gst_element_post_message (GST_ELEMENT (self),
      gst_message_new_error (GST_OBJECT (self), error, NULL));
}

static gchar *
get_location (GstCudaVisionRecord *self)
{
  gchar *location;

  GST_OBJECT_LOCK (self);
  location = g_strdup (self->location ? self->location : "");
  GST_OBJECT_UNLOCK (self);
  return location;
}

static gchar *
create_file (GstElement *element, const GstCaps *video, GError **error)
{
  GstCudaVisionRecord *self = GST_CUDA_VISION_RECORD (element);
  g_autofree gchar *chosen = NULL;
  g_autofree gchar *pattern = get_location (self);

  g_signal_emit (self, format_location_signal, 0, self->index, &chosen);
  if (!gst_cuda_vision_container_choose (
          chosen ? chosen : pattern, video, error))
    return NULL;
  if (!chosen)
    return gst_cuda_vision_location_create_numbered (
        pattern, &self->index, error);
  self->index++;
  return gst_cuda_vision_location_create (chosen, error);
}

/* A mistake must show at the start, and not in the night of the first event. */
static gboolean
check_location (GstCudaVisionRecord *self, const GstCaps *video, GError **error)
{
  g_autofree gchar *pattern = get_location (self);
  g_autofree gchar *name = gst_cuda_vision_location_format (pattern, 0);

  return g_signal_has_handler_pending (
             self, format_location_signal, 0, FALSE) ||
      (gst_cuda_vision_container_choose (pattern, video, error) &&
          gst_cuda_vision_location_check (name, error));
}

static gboolean
check_caps (
    GstCudaVisionRecord *self, GstPad *pad, GstEvent *event, GError **error)
{
  gboolean is_video = stream_of (pad) == GST_CUDA_VISION_VIDEO;
  g_autoptr (GstCaps) codec = NULL;
  const gchar *name;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  name = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  if (g_str_equal (name, "video/x-raw") ||
      !(g_str_has_prefix (name, is_video ? "video/" : "audio/") ||
          (is_video && g_str_has_prefix (name, "image/")))) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
        "The pad %s takes encoded %s, as a parser or depayloader gives it, but "
        "got %s",
        GST_PAD_NAME (pad), is_video ? "video" : "sound", name);
    return FALSE;
  }
  codec = gst_caps_new_empty_simple (name);
  return !is_video || check_location (self, codec, error);
}

/* Or the pipeline would wait for that pad's end for ever. */
static void
check_link (GstCudaVisionRecord *self, const gchar *name)
{
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (GST_ELEMENT (self), name);
  g_autoptr (GstEvent) segment =
      gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

  /* An application may feed a pad without linking it. */
  if (!gst_pad_is_linked (pad) && !segment)
    GST_ELEMENT_ERROR (self, CORE, PAD,
        ("Nothing was recorded, as the pad %s is not linked.", name), (NULL));
}

static void
end_stream (GstCudaVisionRecord *self, GstCudaVisionStream stream)
{
  GstEvent *eos;

  if (stream != GST_CUDA_VISION_AUDIO)
    check_link (self, stream == GST_CUDA_VISION_VIDEO ? "trigger" : "video");
  if (!gst_cuda_vision_recorder_end (self->recorder, stream))
    return;
  eos = gst_event_new_eos ();
  gst_event_set_seqnum (eos, self->eos_seqnum);
  gst_pad_send_event (self->sink, eos);
}

static void
follow_stream (GstCudaVisionRecord *self, GstPad *pad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    gst_cuda_vision_recorder_begin (self->recorder, stream_of (pad));
  else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    gst_cuda_vision_recorder_flush (self->recorder, stream_of (pad));
  else if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    end_stream (self, stream_of (pad));
}

static GstFlowReturn
deliver (GstPad *pad, const GstCudaVisionPacket *packet)
{
  GstCudaVisionRecord *self = GST_CUDA_VISION_RECORD (GST_PAD_PARENT (pad));

  return gst_cuda_vision_recorder_add_packet (
      self->recorder, stream_of (pad), packet);
}

static GstCudaVisionInput *
get_input (GstCudaVisionRecord *self, GstPad *pad)
{
  GstCudaVisionInput **input = &self->inputs[stream_of (pad)];

  if (!*input)
    *input = gst_cuda_vision_input_new (pad, deliver);
  return *input;
}

static GstFlowReturn
encoded_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return gst_cuda_vision_input_push (
      get_input (GST_CUDA_VISION_RECORD (parent), pad), buffer);
}

static gboolean
encoded_event (GstPad *pad, GstObject *parent, GstEvent *incoming)
{
  GstCudaVisionRecord *self = GST_CUDA_VISION_RECORD (parent);
  g_autoptr (GstEvent) event = incoming;
  g_autoptr (GError) error = NULL;

  if (!GST_EVENT_IS_SERIALIZED (event))
    return TRUE;
  if ((GST_EVENT_TYPE (event) == GST_EVENT_CAPS &&
          !check_caps (self, pad, event, &error)) ||
      !gst_cuda_vision_input_take_event (
          get_input (self, pad), event, &error)) {
    post_error (self, error);
    return FALSE;
  }
  follow_stream (self, pad, event);
  return TRUE;
}

static GstFlowReturn
advance_trigger (GstCudaVisionRecord *self, GstPad *pad, GstBuffer *frame)
{
  gst_cuda_vision_clock_advance (
      &self->trigger_clock, pad, frame, &self->trigger_info);
  return gst_cuda_vision_recorder_advance (self->recorder,
      gst_cuda_vision_input_find_time (&self->trigger_clock, frame));
}

static GstFlowReturn
trigger_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstFlowReturn flow =
      advance_trigger (GST_CUDA_VISION_RECORD (parent), pad, buffer);

  if (flow == GST_FLOW_OK)
    return gst_proxy_pad_chain_default (pad, parent, buffer);
  gst_buffer_unref (buffer);
  return flow;
}

/* As a frame, so that later ones without timestamps are counted from it. */
static void
take_gap (GstCudaVisionRecord *self, GstPad *pad, GstEvent *gap)
{
  g_autoptr (GstBuffer) frame = gst_buffer_new ();

  gst_event_parse_gap (
      gap, &GST_BUFFER_PTS (frame), &GST_BUFFER_DURATION (frame));
  advance_trigger (self, pad, frame);
}

static void
take_motion (GstCudaVisionRecord *self, GstEvent *event)
{
  gint change = gst_cuda_vision_event_count_motion (event);
  guint64 time;

  if (change != 0 &&
      gst_structure_get_uint64 (
          gst_event_get_structure (event), "running-time", &time))
    gst_cuda_vision_recorder_add_motion (
        self->recorder, change > 0, (GstClockTimeDiff) time);
}

static gboolean
trigger_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCudaVisionRecord *self = GST_CUDA_VISION_RECORD (parent);
  GstCaps *caps;

  gst_cuda_vision_clock_take_event (&self->trigger_clock, event);
  take_motion (self, event);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      self->trigger_info.fps_n = 0;
      gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate",
          &self->trigger_info.fps_n, &self->trigger_info.fps_d);
      break;
    case GST_EVENT_GAP:
      take_gap (self, pad, event);
      break;
    case GST_EVENT_EOS:
      self->eos_seqnum = gst_event_get_seqnum (event);
      gst_event_unref (event);
      end_stream (self, GST_CUDA_VISION_TRIGGER);
      return TRUE;
    default:
      follow_stream (self, pad, event);
  }
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
trigger_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);

  /* Any layout will do, so upstream need not copy frames to repack them. */
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static GstPad *
add_encoded_pad (GstElement *element, GstCudaVisionStream stream)
{
  const gchar *name = templates[stream].name_template;
  GstPad *pad = gst_pad_new_from_template (
      gst_element_get_pad_template (element, name), name);

  gst_pad_set_element_private (pad, GUINT_TO_POINTER (stream));
  gst_pad_set_chain_function (pad, encoded_chain);
  gst_pad_set_event_function (pad, encoded_event);
  return gst_element_add_pad (element, pad) ? pad : NULL;
}

static GstPad *
gst_cuda_vision_record_request_new_pad (GstElement *element,
    GstPadTemplate *template, const gchar *name, const GstCaps *caps)
{
  g_autoptr (GstPad) existing = gst_element_get_static_pad (element, "audio");

  return existing ? NULL : add_encoded_pad (element, GST_CUDA_VISION_AUDIO);
}

static void
gst_cuda_vision_record_release_pad (GstElement *element, GstPad *pad)
{
  GstCudaVisionRecord *self = GST_CUDA_VISION_RECORD (element);

  gst_pad_set_active (pad, FALSE);
  g_clear_pointer (
      &self->inputs[GST_CUDA_VISION_AUDIO], gst_cuda_vision_input_free);
  if (self->recorder)
    end_stream (self, GST_CUDA_VISION_AUDIO);
  gst_element_remove_pad (element, pad);
}

static gboolean
start (GstCudaVisionRecord *self)
{
  g_autoptr (GError) error = NULL;
  gboolean prerolls;

  if (!check_location (self, NULL, &error)) {
    post_error (self, error);
    return FALSE;
  }
  /* Where only a decodebin prerolls, GstBin can lose the pipeline's EOS if the
   * application goes on to PLAYING at once. */
  g_object_get (self, "async", &prerolls, NULL);
  g_object_set (GST_PAD_PARENT (self->sink), "async", prerolls, NULL);
  self->recorder = gst_cuda_vision_recorder_new (
      GST_ELEMENT (self), &self->settings, create_file);
  self->index = 0;
  gst_cuda_vision_clock_init (&self->trigger_clock);
  return TRUE;
}

static void
stop (GstCudaVisionRecord *self)
{
  if (self->recorder)
    gst_cuda_vision_recorder_flush (self->recorder, GST_CUDA_VISION_VIDEO);
  g_clear_pointer (&self->recorder, gst_cuda_vision_recorder_free);
  for (gsize i = 0; i < G_N_ELEMENTS (self->inputs); i++)
    g_clear_pointer (&self->inputs[i], gst_cuda_vision_input_free);
}

static GstStateChangeReturn
gst_cuda_vision_record_change_state (
    GstElement *element, GstStateChange transition)
{
  GstCudaVisionRecord *self = GST_CUDA_VISION_RECORD (element);
  GstStateChangeReturn result;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !start (self))
    return GST_STATE_CHANGE_FAILURE;
  result = GST_ELEMENT_CLASS (gst_cuda_vision_record_parent_class)
               ->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    stop (self);
  return result;
}

static void
gst_cuda_vision_record_finalize (GObject *object)
{
  GstCudaVisionRecord *self = GST_CUDA_VISION_RECORD (object);

  gst_object_unref (self->sink);
  g_free (self->location);
  G_OBJECT_CLASS (gst_cuda_vision_record_parent_class)->finalize (object);
}

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING (object, 0, GstCudaVisionRecord, __VA_ARGS__)

static void
gst_cuda_vision_record_class_init (GstCudaVisionRecordClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);
  GstElementClass *element = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_cuda_vision_record_debug, "cudavisionrecord", 0,
      "Clips of motion events");
  object->finalize = gst_cuda_vision_record_finalize;
  object->set_property = gst_cuda_vision_setting_set;
  object->get_property = gst_cuda_vision_setting_get;
  INSTALL (location, string, "location", "Location",
      "The clips' names, with a number for %05d or the like. The ending "
      "chooses "
      "MP4 or Matroska",
      "clip-%05d.mp4");
  INSTALL (settings.pre_roll, double, "pre-roll", "Pre-roll",
      "Seconds kept, at least, before the first moving frame", 0, DAY, 2);
  INSTALL (settings.post_roll, double, "post-roll", "Post-roll",
      "Seconds kept, at least, after the last moving frame", 0, DAY, 2);
  INSTALL (settings.max_delay, double, "max-delay", "Maximum delay",
      "Seconds by which an event may be confirmed after its first frame", 0,
      DAY, 10);
  INSTALL (settings.max_duration, double, "max-duration", "Maximum duration",
      "Seconds after which a clip goes on in a new file (0 is never)", 0,
      7 * DAY, 600);
  INSTALL (prerolls, boolean, "async", "Async",
      "Reach PAUSED only with the trigger's first frame or gap (read at start)",
      TRUE);

  /**
   * GstCudaVisionRecord::format-location:
   * @index: counts the clips from 0
   *
   * Comes from a streaming thread, before each file is created.
   *
   * Returns: (transfer full) (nullable): its name, or %NULL to use `location`
   */
  format_location_signal = g_signal_new ("format-location",
      G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
      G_TYPE_STRING, 1, G_TYPE_UINT);

  element->change_state = gst_cuda_vision_record_change_state;
  element->request_new_pad = gst_cuda_vision_record_request_new_pad;
  element->release_pad = gst_cuda_vision_record_release_pad;
  for (gsize i = 0; i < G_N_ELEMENTS (templates); i++)
    gst_element_class_add_static_pad_template (element, &templates[i]);
  gst_element_class_set_static_metadata (element, "CUDA vision recorder",
      "Sink/File", "Saves a clip of each motion event without re-encoding",
      "The gst-cudavision authors");
}

static void
gst_cuda_vision_record_init (GstCudaVisionRecord *self)
{
  GstElement *element = GST_ELEMENT (self);
  GstElement *sink = gst_element_factory_make_full (
      "fakesink", "name", "sink", "enable-last-sample", FALSE, NULL);
  GstPad *trigger;

  gst_bin_add (GST_BIN (self), sink);
  self->sink = gst_element_get_static_pad (sink, "sink");
  add_encoded_pad (element, GST_CUDA_VISION_VIDEO);
  trigger = gst_ghost_pad_new_from_template (
      "trigger", self->sink, gst_element_get_pad_template (element, "trigger"));
  gst_pad_set_element_private (
      trigger, GUINT_TO_POINTER (GST_CUDA_VISION_TRIGGER));
  gst_pad_set_chain_function (trigger, trigger_chain);
  gst_pad_set_chain_list_function (trigger, NULL);
  gst_pad_set_event_function (trigger, trigger_event);
  gst_pad_set_query_function (trigger, trigger_query);
  gst_element_add_pad (element, trigger);
  gst_cuda_vision_settings_set_defaults (self);
}
