/* Drives elements through GstHarness. */
#include "support/harness.h"

#include "support/picture.h"

#define FRAME_RATE 25
#define BUS_KEY "test-bus"

static void
set_backend (const GValue *item, gpointer name)
{
  GObject *element = g_value_get_object (item);

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), "backend"))
    gst_util_set_object_arg (element, "backend", name);
}

void
test_set_backend (GstElement *bin, TestBackend backend)
{
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (bin));

  gst_iterator_foreach (
      elements, set_backend, (gpointer) test_backend_name (backend));
}

static void
drop_bus (gpointer bus)
{
  /* Messages hold references to the elements. */
  gst_bus_set_flushing (bus, TRUE);
  gst_object_unref (bus);
}

GstHarness *
test_harness_new (TestBackend backend, const gchar *format, ...)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) bin = NULL;
  g_autofree gchar *description = NULL;
  GstBus *bus = gst_bus_new ();
  GstHarness *harness;
  va_list arguments;

  va_start (arguments, format);
  description = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  bin = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (error)
    fail ("%s: %s", description, error->message);
  gst_object_ref_sink (bin);

  test_set_backend (bin, backend);
  if (backend == TEST_CUDA)
    test_share_cuda_context (bin);
  gst_element_set_bus (bin, bus);
  harness = gst_harness_new_with_element (bin, "sink", "src");
  /* Or every log would have the time of day in it. */
  gst_harness_set_live (harness, FALSE);
  g_object_set_data_full (G_OBJECT (harness->srcpad), BUS_KEY, bus, drop_bus);
  return harness;
}

GstVideoInfo
test_harness_set_video (
    GstHarness *harness, GstVideoFormat format, gint width, gint height)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_set_format (&info, format, width, height));
  info.fps_n = FRAME_RATE;
  gst_harness_set_src_caps (harness, gst_video_info_to_caps (&info));
  return info;
}

GstElement *
test_harness_find (GstHarness *harness, const gchar *factory)
{
  g_autoptr (GstIterator) elements =
      gst_bin_iterate_all_by_element_factory_name (
          GST_BIN (harness->element), factory);
  g_auto (GValue) item = G_VALUE_INIT;
  GstElement *first = NULL;

  /* A bin lists its newest child first. */
  while (gst_iterator_next (elements, &item) == GST_ITERATOR_OK)
    first = g_value_get_object (&item);
  fail_unless (first != NULL, "no %s", factory);
  return first;
}

GstMessage *
test_harness_pop (GstHarness *harness, GstMessageType types)
{
  return gst_bus_pop_filtered (GST_ELEMENT_BUS (harness->element), types);
}

void
test_harness_expect (
    GstHarness *harness, GstMessageType type, const gchar *words)
{
  g_autoptr (GstMessage) message = test_harness_pop (harness, type);
  g_autoptr (GError) error = NULL;

  fail_unless (message != NULL, "no message about '%s'", words);
  gst_structure_get (gst_message_get_structure (message), "gerror",
      G_TYPE_ERROR, &error, NULL);
  fail_unless (strstr (error->message, words) != NULL, "'%s' lacks '%s'",
      error->message, words);
}

GstBuffer *
test_scene_buffer (const GstVideoInfo *info, guint32 seed, guint index)
{
  guint8 *bytes = g_malloc0 (info->size);
  CuvFrame frame = test_describe_bytes (info, bytes);
  GstBuffer *buffer = gst_buffer_new_wrapped (bytes, info->size);

  test_draw_scene (&frame, seed, index);
  GST_BUFFER_DURATION (buffer) = GST_SECOND / FRAME_RATE;
  GST_BUFFER_PTS (buffer) = index * GST_BUFFER_DURATION (buffer);
  return buffer;
}

GBytes *
test_read_mask (GstBuffer *buffer)
{
  GstCudaVisionMask mask = { 0 };
  GByteArray *rows = g_byte_array_new ();
  GstMapInfo map;

  fail_unless (gst_cuda_vision_get_mask (buffer, &mask));
  fail_unless (gst_buffer_map (mask.buffer, &map, GST_MAP_READ));
  for (gsize y = 0; y < mask.height; y++)
    g_byte_array_append (rows, map.data + y * mask.stride, mask.width);
  gst_buffer_unmap (mask.buffer, &map);
  return g_byte_array_free_to_bytes (rows);
}
