/* Films a grey room, and reads its motion events. */
#include "support/room.h"

GstHarness *
test_room_watch (TestBackend backend, const gchar *rest)
{
  GstHarness *harness = test_harness_new (backend, "cudabgfg %s", rest);

  test_harness_set_video (
      harness, GST_VIDEO_FORMAT_GRAY8, TEST_ROOM_SIDE, TEST_ROOM_SIDE);
  gst_harness_set_drop_buffers (harness, TRUE);
  return harness;
}

GstBuffer *
test_room_frame (gsize side, GstClockTime time, TestVisitor visitor)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (side * side);

  gst_buffer_memset (buffer, 0, 100, side * side);
  for (gsize y = 0; visitor != TEST_NOBODY && y < side / 4; y++)
    gst_buffer_memset (
        buffer, y * side + (visitor == TEST_RIGHT) * side / 2, 250, side / 4);
  GST_BUFFER_PTS (buffer) = time;
  return buffer;
}

void
test_room_push (
    GstHarness *harness, gsize side, GstClockTime time, TestVisitor visitor)
{
  assert_equals_int (
      gst_harness_push (harness, test_room_frame (side, time, visitor)),
      GST_FLOW_OK);
}

void
test_room_film (GstHarness *harness, guint first, guint end, guint step,
    TestVisitor visitor)
{
  for (guint done = 0; done < MAX (first, end) - MIN (first, end); done += step)
    test_room_push (harness, TEST_ROOM_SIDE,
        (first < end ? first + done : first - done) * GST_MSECOND, visitor);
}

void
test_room_learn (GstHarness *harness, gsize side, guint first_ms)
{
  GstElement *element = test_harness_find (harness, "cudabgfg");

  g_object_set (element, "learning-rate", -1., NULL);
  for (guint ms = first_ms; ms < first_ms + 8; ms++)
    test_room_push (harness, side, ms * GST_MSECOND, TEST_NOBODY);
  g_object_set (element, "learning-rate", 0., NULL);
}

void
test_room_expect (GstHarness *harness, const gchar *expected)
{
  g_autoptr (GString) events = g_string_new (NULL);
  GstMessage *message;

  while ((message = test_harness_pop (harness, GST_MESSAGE_ELEMENT))) {
    const GstStructure *fields = gst_message_get_structure (message);
    guint64 time = 0;
    gboolean begins = gst_structure_get_uint64 (fields, "motion_begin", &time);

    fail_unless (gst_structure_has_name (fields, "motion"));
    fail_unless (
        begins || gst_structure_get_uint64 (fields, "motion_finished", &time));
    g_string_append_printf (events, "%s%c%u ",
        gst_structure_get_string (fields, "zone"), begins ? '+' : '-',
        (guint) (time / GST_MSECOND));
    gst_message_unref (message);
  }
  assert_equals_string (events->str, expected);
}
