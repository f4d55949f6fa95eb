/* Prints the mask and the boxes of each frame of a video file.
 *
 *   cc read-metadata.c $(pkg-config --cflags --libs gstreamer-cudavision-1.0)
 *   ./a.out door.mp4 */
#include <gst/cudavision/cudavision.h>

static guint
count_foreground (const GstCudaVisionMask *mask)
{
  GstMapInfo map;
  guint count = 0;

  /* This downloads the mask, if it is on the GPU. */
  if (!gst_buffer_map (mask->buffer, &map, GST_MAP_READ))
    return 0;
  for (gsize y = 0; y < mask->height; y++) {
    for (gsize x = 0; x < mask->width; x++)
      count += map.data[y * mask->stride + x] == 255;
  }
  gst_buffer_unmap (mask->buffer, &map);
  return count;
}

static void
print_frame (GstElement *sink, GstBuffer *frame, GstPad *pad, gpointer data)
{
  GstCudaVisionMask mask;
  GstCudaVisionObject object;

  if (gst_cuda_vision_get_mask (frame, &mask))
    g_print ("%.2f s: %u foreground pixels\n",
        (gdouble) GST_BUFFER_PTS (frame) / GST_SECOND,
        count_foreground (&mask));
  for (guint id = 0; gst_cuda_vision_get_object (frame, id, &object); id++)
    g_print ("  %s %u: %ux%u at %u,%u\n", object.label, object.track_id,
        object.width, object.height, object.x, object.y);
}

static void
play (GstElement *pipeline, const gchar *path, GError **error)
{
  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) end = NULL;

  g_object_set (file, "location", path, NULL);
  g_signal_connect (sink, "handoff", G_CALLBACK (print_frame), NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  end = gst_bus_timed_pop_filtered (
      bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    gst_message_parse_error (end, error, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = NULL;

  gst_init (&argc, &argv);
  if (argc != 2) {
    g_printerr ("Usage: %s VIDEO\n", argv[0]);
    return 2;
  }
  pipeline = gst_parse_launch (
      "filesrc name=in ! decodebin ! videoconvert ! cudabgfg ! cudahaardetect "
      "! fakesink name=out signal-handoffs=true",
      &error);
  if (!error)
    play (pipeline, argv[1], &error);
  if (error)
    g_printerr ("%s\n", error->message);
  return error ? 1 : 0;
}
