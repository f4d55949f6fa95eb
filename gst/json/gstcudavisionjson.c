/**
 * SECTION:element-cudavisionjson
 *
 * Turns each frame's metadata into a line of JSON. It never maps the picture,
 * so CUDA frames stay on the GPU.
 *
 * |[
 * gst-launch-1.0 filesrc location=door.mp4 ! decodebin ! cudabgfg \
 *     ! cudavisionjson skip-empty=true ! filesink location=door.ndjson
 * ]|
 */
#include "json/gstcudavisionjson.h"

#include <gst/video/video.h>
#include <json-glib/json-glib.h>

#include "meta/meta.h"
#include "base/settings.h"

struct _GstCudaVisionJson
{
  GstElement parent;
  GstPad *src;
  gboolean skip_empty;

  GstVideoInfo info;
  GstClockTime segment_start;
};

G_DEFINE_TYPE (GstCudaVisionJson, gst_cuda_vision_json, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    cudavisionjson, "cudavisionjson", GST_RANK_NONE, GST_TYPE_CUDA_VISION_JSON);

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("video/x-raw(memory:CUDAMemory); video/x-raw"));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("application/x-ndjson"));

static JsonObject *
describe_object (const GstCudaVisionObject *object)
{
  JsonObject *json = json_object_new ();

  json_object_set_string_member (json, "label", object->label);
  json_object_set_int_member (json, "x", object->x);
  json_object_set_int_member (json, "y", object->y);
  json_object_set_int_member (json, "width", object->width);
  json_object_set_int_member (json, "height", object->height);
  json_object_set_int_member (json, "id", object->id);
  json_object_set_int_member (json, "parent-id", object->parent_id);
  json_object_set_int_member (json, "neighbors", object->neighbors);
  json_object_set_int_member (json, "area", object->area);
  json_object_set_int_member (json, "track-id", object->track_id);
  return json;
}

static JsonObject *
describe_frame (GstBuffer *frame, const GstVideoInfo *info)
{
  g_autoptr (GArray) objects =
      gst_cuda_vision_read_objects (frame, info->width, info->height);
  JsonObject *json = json_object_new ();
  JsonArray *array = json_array_new ();
  GstCudaVisionMask mask;

  for (guint i = 0; objects && i < objects->len; i++)
    json_array_add_object_element (array,
        describe_object (&g_array_index (objects, GstCudaVisionObject, i)));

  if (GST_BUFFER_PTS_IS_VALID (frame))
    json_object_set_int_member (json, "pts", (gint64) GST_BUFFER_PTS (frame));
  else
    json_object_set_null_member (json, "pts");
  json_object_set_int_member (json, "width", info->width);
  json_object_set_int_member (json, "height", info->height);
  json_object_set_array_member (json, "objects", array);
  if (gst_cuda_vision_get_mask (frame, &mask))
    json_object_set_double_member (
        json, "foreground-ratio", mask.foreground_ratio);
  return json;
}

static GstBuffer *
new_line (GstBuffer *frame, const GstVideoInfo *info)
{
  g_autoptr (JsonNode) root = json_node_new (JSON_NODE_OBJECT);
  g_autoptr (JsonGenerator) generator = json_generator_new ();
  GString *text = g_string_new (NULL);
  GstBuffer *line;
  gsize size;

  json_node_take_object (root, describe_frame (frame, info));
  json_generator_set_root (generator, root);
  json_generator_to_gstring (generator, text);
  /* json-glib 1.6 escapes every control character but this one. */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  size = g_string_append_c (text, '\n')->len;
  line = gst_buffer_new_wrapped (g_string_free (text, FALSE), size);
  GST_BUFFER_PTS (line) = GST_BUFFER_PTS (frame);
  GST_BUFFER_DURATION (line) = GST_BUFFER_DURATION (frame);
  return line;
}

/* Without a gap the sink would never preroll, and hold up other branches. */
static GstFlowReturn
skip_frame (GstCudaVisionJson *self, GstBuffer *frame)
{
  GstClockTime time = GST_BUFFER_PTS_IS_VALID (frame) ? GST_BUFFER_PTS (frame)
                                                      : self->segment_start;

  gst_pad_push_event (
      self->src, gst_event_new_gap (time, GST_BUFFER_DURATION (frame)));
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_cuda_vision_json_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstCudaVisionJson *self = GST_CUDA_VISION_JSON (parent);
  g_autoptr (GstBuffer) frame = buffer;
  gboolean skip_empty;

  if (!gst_pad_has_current_caps (pad))
    return GST_FLOW_NOT_NEGOTIATED;

  GST_OBJECT_LOCK (self);
  skip_empty = self->skip_empty;
  GST_OBJECT_UNLOCK (self);

  if (skip_empty && gst_cuda_vision_get_n_objects (frame) == 0)
    return skip_frame (self, frame);
  return gst_pad_push (self->src, new_line (frame, &self->info));
}

static gboolean
take_caps (GstCudaVisionJson *self, GstEvent *event)
{
  g_autoptr (GstCaps) text = gst_pad_get_pad_template_caps (self->src);
  GstCaps *video;

  gst_event_parse_caps (event, &video);
  return gst_video_info_from_caps (&self->info, video) &&
      gst_pad_set_caps (self->src, text);
}

/* A segment in bytes counts the video's, and would make filesink seek in the
 * log. Lines are timed instead. */
static gboolean
take_segment (GstCudaVisionJson *self, GstEvent *event)
{
  GstSegment segment;
  GstEvent *timed;

  gst_event_copy_segment (event, &segment);
  if (segment.format != GST_FORMAT_TIME)
    gst_segment_init (&segment, GST_FORMAT_TIME);
  self->segment_start = segment.start;

  timed = gst_event_new_segment (&segment);
  gst_event_set_seqnum (timed, gst_event_get_seqnum (event));
  return gst_pad_push_event (self->src, timed);
}

static gboolean
gst_cuda_vision_json_sink_event (
    GstPad *pad, GstObject *parent, GstEvent *incoming)
{
  GstCudaVisionJson *self = GST_CUDA_VISION_JSON (parent);
  g_autoptr (GstEvent) event = incoming;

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
gst_cuda_vision_json_class_init (GstCudaVisionJsonClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = gst_cuda_vision_setting_set;
  object_class->get_property = gst_cuda_vision_setting_get;
  GST_CUDA_VISION_INSTALL_SETTING (object_class, 0, GstCudaVisionJson,
      skip_empty, boolean, "skip-empty", "Skip empty",
      "Leave out frames without objects", FALSE);

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "CUDA vision log",
      "Filter/Converter/Metadata",
      "Writes each frame's objects and foreground ratio as a line of JSON",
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
  gst_cuda_vision_settings_set_defaults (self);
}
