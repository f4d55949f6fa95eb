/* Describes frames and events in JSON. */
#include "json/line.h"

#include "cudavision.h"
#include "meta/reader.h"

/* Other plugins' labels, and names from a shell, may be in any encoding. */
static void
set_text (JsonObject *json, const gchar *name, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text ? text : "", -1);

  json_object_set_string_member (json, name, valid);
}

/* As text, since JavaScript would round the nanoseconds since 1970. */
static void
set_wall_time (JsonObject *json, guint64 time)
{
  g_autoptr (GDateTime) second =
      g_date_time_new_from_unix_utc ((gint64) (time / GST_SECOND));
  g_autoptr (GDateTime) exact =
      g_date_time_add (second, (GTimeSpan) (time % GST_SECOND / GST_USECOND));
  g_autofree gchar *text = g_date_time_format (exact, "%FT%T.%fZ");

  json_object_set_string_member (json, "wall-time", text);
}

static JsonArray *
describe_landmarks (const GstCudaVisionFinding *finding)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < finding->n_landmarks; i++) {
    json_array_add_double_element (array, finding->landmarks[i].x);
    json_array_add_double_element (array, finding->landmarks[i].y);
  }
  return array;
}

static JsonObject *
describe_finding (const GstCudaVisionFinding *finding)
{
  JsonObject *json = json_object_new ();

  set_text (json, "label", finding->label);
  json_object_set_int_member (json, "x", finding->box.x);
  json_object_set_int_member (json, "y", finding->box.y);
  json_object_set_int_member (json, "width", finding->box.width);
  json_object_set_int_member (json, "height", finding->box.height);
  json_object_set_int_member (json, "id", finding->id);
  json_object_set_int_member (json, "parent-id", finding->parent_id);
  json_object_set_int_member (json, "neighbors", finding->neighbors);
  json_object_set_int_member (json, "area", finding->area);
  json_object_set_int_member (json, "track-id", finding->track_id);
  set_text (json, "detector", finding->detector);
  if (finding->is_confirmed)
    json_object_set_boolean_member (json, "confirmed", TRUE);
  if (finding->has_confidence)
    json_object_set_double_member (json, "confidence", finding->confidence);
  if (finding->n_landmarks > 0)
    json_object_set_array_member (
        json, "landmarks", describe_landmarks (finding));
  return json;
}

JsonObject *
gst_cuda_vision_json_describe_frame (
    GstBuffer *frame, const GstVideoInfo *info, CuvMoment moment)
{
  g_autoptr (GArray) findings =
      gst_cuda_vision_read_findings (frame, info->width, info->height);
  JsonObject *json = json_object_new ();
  JsonArray *objects = json_array_new ();
  GstCudaVisionMask mask;

  for (guint i = 0; i < findings->len; i++)
    json_array_add_object_element (objects,
        describe_finding (&g_array_index (findings, GstCudaVisionFinding, i)));

  if (GST_BUFFER_PTS_IS_VALID (frame)) {
    json_object_set_int_member (json, "pts", (gint64) moment.timestamp);
    json_object_set_int_member (
        json, "stream-time", (gint64) moment.stream_time);
  } else {
    json_object_set_null_member (json, "pts");
    json_object_set_null_member (json, "stream-time");
  }
  if (moment.wall_time != CUV_NO_WALL_TIME)
    set_wall_time (json, moment.wall_time);
  json_object_set_int_member (json, "width", info->width);
  json_object_set_int_member (json, "height", info->height);
  json_object_set_array_member (json, "objects", objects);
  if (gst_cuda_vision_get_mask_summary (frame, &mask)) {
    json_object_set_double_member (
        json, "foreground-ratio", mask.foreground_ratio);
    json_object_set_boolean_member (json, "warming-up", mask.warming_up);
  }
  return json;
}

JsonObject *
gst_cuda_vision_json_describe_event (const GstStructure *fields)
{
  JsonObject *json = json_object_new ();

  set_text (json, "event", gst_structure_get_name (fields));
  for (gint i = 0; i < gst_structure_n_fields (fields); i++) {
    const gchar *name = gst_structure_nth_field_name (fields, i);
    const GValue *value = gst_structure_get_value (fields, name);
    g_auto (GValue) number = G_VALUE_INIT;

    if (G_VALUE_HOLDS_STRING (value))
      set_text (json, name, g_value_get_string (value));
    else if (G_VALUE_HOLDS_UINT64 (value) && g_str_equal (name, "wall-time"))
      set_wall_time (json, g_value_get_uint64 (value));
    else if (g_value_transform (value, g_value_init (&number, G_TYPE_INT64)))
      json_object_set_int_member (json, name, g_value_get_int64 (&number));
  }
  return json;
}

GString *
gst_cuda_vision_json_write_line (JsonObject *json, const gchar *source)
{
  g_autoptr (JsonNode) root = json_node_new (JSON_NODE_OBJECT);
  g_autoptr (JsonGenerator) generator = json_generator_new ();
  GString *text = g_string_new (NULL);

  if (source && *source)
    set_text (json, "source", source);
  json_node_take_object (root, json);
  json_generator_set_root (generator, root);
  json_generator_to_gstring (generator, text);
  /* json-glib 1.6 escapes every control character but this one. */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  return g_string_append_c (text, '\n');
}
