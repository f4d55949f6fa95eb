/* Sends events to the bus and downstream, and recognises them there. */
#include "meta/events.h"

void
gst_cuda_vision_event_set_times (GstStructure *fields, CuvMoment moment)
{
  gst_structure_set (fields, "timestamp", G_TYPE_UINT64, moment.timestamp,
      "stream-time", G_TYPE_UINT64, moment.stream_time, "running-time",
      G_TYPE_UINT64, moment.running_time, NULL);
  if (moment.wall_time != CUV_NO_WALL_TIME)
    gst_structure_set (
        fields, "wall-time", G_TYPE_UINT64, moment.wall_time, NULL);
}

void
gst_cuda_vision_event_post (GstPad *src, GstStructure *fields, CuvMoment moment)
{
  GstElement *element = GST_PAD_PARENT (src);

  gst_cuda_vision_event_set_times (fields, moment);
  gst_element_post_message (element,
      gst_message_new_element (
          GST_OBJECT (element), gst_structure_copy (fields)));
  gst_pad_push_event (
      src, gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, fields));
}

const GstStructure *
gst_cuda_vision_event_parse (GstEvent *event)
{
  /* By name, as GStreamer's request for a key frame has the same times. */
  static const gchar *const names[] = { "motion", "scene-change",
    "line-crossed", "zone-entered", "zone-dwell", "zone-left", NULL };
  const GstStructure *fields = gst_event_get_structure (event);

  if (GST_EVENT_TYPE (event) != GST_EVENT_CUSTOM_DOWNSTREAM || !fields ||
      !g_strv_contains (names, gst_structure_get_name (fields)))
    return NULL;
  return fields;
}

gint
gst_cuda_vision_event_count_motion (GstEvent *event)
{
  const GstStructure *fields = gst_cuda_vision_event_parse (event);

  if (!fields || !gst_structure_has_name (fields, "motion"))
    return 0;
  return gst_structure_has_field (fields, "motion_begin") -
      gst_structure_has_field (fields, "motion_finished");
}
