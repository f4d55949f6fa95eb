/* Drives cudavisiontrack with other plugins' boxes. */
#include "support/tracking.h"

#include "meta/reader.h"
#include "support/findings.h"

TestTracking *
test_tracking_new (const gchar *properties)
{
  TestTracking *tracking = g_new0 (TestTracking, 1);

  tracking->harness =
      test_harness_new (TEST_CPU, "cudavisiontrack name=track %s", properties);
  tracking->element = test_harness_find (tracking->harness, "cudavisiontrack");
  tracking->step = GST_SECOND / 10;
  test_tracking_set_size (tracking, 400, 300);
  return tracking;
}

void
test_tracking_free (TestTracking *tracking)
{
  g_clear_pointer (&tracking->tracks, g_array_unref);
  gst_clear_buffer (&tracking->last);
  gst_harness_teardown (tracking->harness);
  g_free (tracking);
}

void
test_tracking_set_size (TestTracking *tracking, gint width, gint height)
{
  tracking->width = width;
  tracking->height = height;
  test_harness_set_video (
      tracking->harness, GST_VIDEO_FORMAT_GRAY8, width, height);
}

/* It has no picture, which the element must never look at. */
GstBuffer *
test_tracking_new_frame (TestTracking *tracking)
{
  GstBuffer *frame = gst_buffer_new ();

  GST_BUFFER_PTS (frame) = tracking->time;
  GST_BUFFER_DURATION (frame) = tracking->step;
  tracking->time += tracking->step;
  return frame;
}

guint
test_tracking_push (TestTracking *tracking, GstBuffer *frame)
{
  GstFlowReturn flow = gst_harness_push (tracking->harness, frame);

  g_clear_pointer (&tracking->tracks, g_array_unref);
  gst_clear_buffer (&tracking->last);
  tracking->last = gst_harness_try_pull (tracking->harness);
  fail_unless (flow == GST_FLOW_OK && tracking->last, "a frame was held back");
  tracking->tracks = gst_cuda_vision_read_findings (
      tracking->last, tracking->width, tracking->height);
  return tracking->tracks->len;
}

guint
test_tracking_show (TestTracking *tracking, CuvRect box, gdouble confidence)
{
  GstBuffer *frame = test_tracking_new_frame (tracking);

  test_attach_roi (frame, "person", box, confidence);
  return test_tracking_push (tracking, frame);
}

void
test_tracking_show_nothing (TestTracking *tracking, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    test_tracking_push (tracking, test_tracking_new_frame (tracking));
}

CuvRect
test_person (gint x, gint y)
{
  return (CuvRect){ x - 15, y - 80, 30, 80 };
}

void
test_tracking_walk (TestTracking *tracking, gint from_x, gint from_y, gint to_x,
    gint to_y, gint n_steps)
{
  for (gint i = 0; i < n_steps; i++)
    test_tracking_show (tracking,
        test_person (from_x + (to_x - from_x) * i / n_steps,
            from_y + (to_y - from_y) * i / n_steps),
        0.9);
}

static GstStructure *
try_pop (TestTracking *tracking)
{
  g_autoptr (GstMessage) message =
      test_harness_pop (tracking->harness, GST_MESSAGE_ELEMENT);

  return message ? gst_structure_copy (gst_message_get_structure (message))
                 : NULL;
}

GstStructure *
test_tracking_pop (TestTracking *tracking)
{
  GstStructure *fields = try_pop (tracking);

  fail_unless (fields != NULL, "no message");
  return fields;
}

void
test_tracking_expect (TestTracking *tracking, const gchar *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GstStructure *fields;

  while ((fields = try_pop (tracking))) {
    gboolean crossed = gst_structure_has_name (fields, "line-crossed");
    guint id = 0;

    gst_structure_get_uint (fields, "track-id", &id);
    g_string_append_printf (text, "%s%s %s %u", text->len ? ", " : "",
        crossed ? gst_structure_get_string (fields, "line")
                : gst_structure_get_name (fields),
        gst_structure_get_string (fields, crossed ? "direction" : "zone"), id);
    gst_structure_free (fields);
  }
  fail_unless_equals_string (text->str, expected);
}
