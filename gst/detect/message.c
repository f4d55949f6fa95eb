/* Builds the message that facedetect posts. */
#include "detect/message.h"

#include "meta/finding.h"

static void
append_face (GValue *list, CuvRect box)
{
  GValue item = G_VALUE_INIT;

  g_value_init (&item, GST_TYPE_STRUCTURE);
  g_value_take_boxed (&item,
      gst_structure_new ("face", "x", G_TYPE_UINT, box.x, "y", G_TYPE_UINT,
          box.y, "width", G_TYPE_UINT, box.width, "height", G_TYPE_UINT,
          box.height, NULL));
  gst_value_list_append_and_take_value (list, &item);
}

void
gst_cuda_vision_post_faces (
    GstBaseTransform *element, GstBuffer *buffer, const GArray *objects)
{
  const GstSegment *segment = &element->segment;
  GstClockTime timestamp = GST_BUFFER_PTS (buffer);
  GstClockTime stream_time = GST_CLOCK_TIME_NONE;
  GstClockTime running_time = GST_CLOCK_TIME_NONE;
  GValue faces = G_VALUE_INIT;
  GstStructure *fields;

  if (segment->format == GST_FORMAT_TIME) {
    stream_time =
        gst_segment_to_stream_time (segment, GST_FORMAT_TIME, timestamp);
    running_time =
        gst_segment_to_running_time (segment, GST_FORMAT_TIME, timestamp);
  }
  fields = gst_structure_new ("facedetect", "timestamp", G_TYPE_UINT64,
      timestamp, "stream-time", G_TYPE_UINT64, stream_time, "running-time",
      G_TYPE_UINT64, running_time, "duration", G_TYPE_UINT64,
      GST_BUFFER_DURATION (buffer), NULL);

  gst_value_list_init (&faces, objects->len);
  for (guint i = 0; i < objects->len; i++)
    append_face (&faces, g_array_index (objects, GstCudaVisionFinding, i).box);
  gst_structure_take_value (fields, "faces", &faces);
  gst_element_post_message (GST_ELEMENT (element),
      gst_message_new_element (GST_OBJECT (element), fields));
}
