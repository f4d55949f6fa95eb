/* Pushes grey frames through an overlay. */
#include "support/overlay.h"

#define WIDTH TEST_GREY_WIDTH
#define HEIGHT TEST_GREY_HEIGHT

GstHarness *
test_overlay_new (TestBackend backend, const gchar *properties)
{
  GstHarness *harness =
      test_harness_new (backend, "cudavisionoverlay %s", properties);

  test_harness_set_video (harness, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
  return harness;
}

GstBuffer *
test_grey_frame (void)
{
  guint32 *pixels = g_new (guint32, WIDTH * HEIGHT);

  for (gint i = 0; i < WIDTH * HEIGHT; i++)
    pixels[i] = TEST_GREY;
  return gst_buffer_new_wrapped (pixels, sizeof (guint32) * WIDTH * HEIGHT);
}

guint32
test_pixel_at (GstBuffer *frame, gint x, gint y)
{
  guint32 pixel;

  gst_buffer_extract (
      frame, sizeof pixel * (y * WIDTH + x), &pixel, sizeof pixel);
  return pixel;
}

GstBuffer *
test_paint (GstHarness *harness, GstBuffer *frame)
{
  ck_assert_int_eq (gst_harness_push (harness, frame), GST_FLOW_OK);
  return gst_harness_pull (harness);
}

CuvRect
test_find_paint (GstHarness *harness, GstBuffer *frame)
{
  g_autoptr (GstBuffer) painted = test_paint (harness, frame);
  gint left = WIDTH;
  gint top = HEIGHT;
  gint right = 0;
  gint bottom = 0;

  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    if (test_pixel_at (painted, i % WIDTH, i / WIDTH) == TEST_GREY)
      continue;
    left = MIN (left, i % WIDTH);
    top = MIN (top, i / WIDTH);
    right = MAX (right, i % WIDTH + 1);
    bottom = i / WIDTH + 1;
  }
  return right ? (CuvRect){ left, top, right - left, bottom - top }
               : (CuvRect){ 0 };
}

void
test_overlay_set (GstHarness *harness, const gchar *name, const gchar *value)
{
  gst_util_set_object_arg (
      G_OBJECT (test_harness_find (harness, "cudavisionoverlay")), name, value);
}

void
test_assert_no_warning (GstHarness *harness, GstBuffer *frame)
{
  gst_buffer_unref (test_paint (harness, frame));
  fail_if (test_harness_pop (harness, GST_MESSAGE_WARNING));
}
