/* How a picture lies in its buffer makes no difference to the results. */
#include "support/picture.h"
#include "support/stream.h"

#define WIDTH 70
#define HEIGHT 46
#define N_FRAMES TEST_AMOUNT (6, 3)
#define FILLER 0xa5

typedef struct
{
  gint row_padding, plane_gap;
  gboolean separate_memories;
  guint crop_x, crop_y;
} Layout;

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_YV12, GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_P010_10LE,
  GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_RGB,
  GST_VIDEO_FORMAT_xBGR };

/* A buffer full of FILLER, with room for the crop's margin on all sides. */
static GstBuffer *
new_canvas (
    const GstVideoInfo *picture, const Layout *layout, GstVideoInfo *info)
{
  GstBuffer *buffer = gst_buffer_new ();
  gsize end = 0;

  *info = test_video (picture->finfo->format, WIDTH + 2 * layout->crop_x,
      HEIGHT + 2 * layout->crop_y);
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    info->stride[p] += layout->row_padding;
    info->offset[p] = end + layout->plane_gap;
    end = info->offset[p] +
        info->stride[p] * GST_VIDEO_INFO_COMP_HEIGHT (info, p);
    if (layout->separate_memories || p + 1 == GST_VIDEO_INFO_N_PLANES (info))
      gst_buffer_append_memory (buffer,
          gst_allocator_alloc (NULL, end - gst_buffer_get_size (buffer), NULL));
  }
  gst_buffer_memset (buffer, 0, FILLER, end);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      info->finfo->format, info->width, info->height, info->finfo->n_planes,
      info->offset, info->stride);
  return buffer;
}

/* Copies the picture of @plain into such a buffer. */
static GstBuffer *
lay_out (GstBuffer *plain, const GstVideoInfo *picture, const Layout *layout,
    GstVideoInfo *info)
{
  GstBuffer *buffer = new_canvas (picture, layout, info);
  const GstVideoFormatInfo *format = info->finfo;
  GstVideoFrame from, to, window;

  fail_unless (gst_video_frame_map (&from, picture, plain, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&to, info, buffer, GST_MAP_WRITE));
  window = to;
  window.info.width = WIDTH;
  window.info.height = HEIGHT;
  for (guint p = 0; p < format->n_planes; p++)
    window.data[p] = (guint8 *) to.data[p] +
        (layout->crop_y >> format->h_sub[p]) * info->stride[p] +
        (layout->crop_x >> format->w_sub[p]) * format->pixel_stride[p];
  fail_unless (gst_video_frame_copy (&window, &from));
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
  gst_buffer_copy_into (buffer, plain, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return buffer;
}

static void
push_laid_out (TestStream *stream, const Layout *layout, guint index)
{
  g_autoptr (GstBuffer) plain = test_scene_buffer (&stream->info, 0, index);
  GstVideoInfo info;
  GstBuffer *buffer = lay_out (plain, &stream->info, layout, &info);

  buffer = test_stream_place (stream, &info, buffer);
  if (layout->crop_x > 0) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

    crop->x = layout->crop_x;
    crop->y = layout->crop_y;
    crop->width = WIDTH;
    crop->height = HEIGHT;
  }
  test_stream_push (stream, buffer);
}

static void
assert_surroundings_untouched (const TestStream *stream, const Layout *layout)
{
  GstVideoInfo info;
  g_autoptr (GstBuffer) canvas = new_canvas (&stream->info, layout, &info);
  gsize size = gst_buffer_get_size (canvas);
  g_autofree guint8 *bytes = g_malloc (size), *inside = g_malloc (size);
  g_autoptr (GstBuffer) black =
      gst_buffer_new_memdup (memset (bytes, 0, size), stream->info.size);
  g_autoptr (GstBuffer) marked = lay_out (black, &stream->info, layout, &info);

  gst_buffer_extract (marked, 0, inside, size);
  fail_unless_equals_int (
      gst_buffer_extract (stream->last, 0, bytes, size), size);
  for (gsize i = 0; i < size; i++) {
    if (inside[i] == FILLER && bytes[i] != FILLER)
      fail ("%s wrote outside the %s picture, at byte %zu",
          stream->subject.description, info.finfo->name, i);
  }
}

static void
check_layouts (const TestSubject *subject)
{
  static const Layout layouts[] = {
    { .row_padding = 58 },
    { .row_padding = 3, .plane_gap = 1 },
    { .plane_gap = 14, .separate_memories = TRUE },
    { .crop_x = 6, .crop_y = 4 },
    { .row_padding = 2, .separate_memories = TRUE, .crop_x = 16, .crop_y = 2 },
  };
  TestSubject on_cpu = test_reference_of (subject);

  for (gsize f = 0; f < G_N_ELEMENTS (formats); f++) {
    GstVideoInfo info = test_video (formats[f], WIDTH, HEIGHT);
    g_autoptr (TestStream) reference =
        test_stream_run (&on_cpu, info, N_FRAMES);

    for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
      g_autoptr (TestStream) stream = test_stream_run (subject, info, 0);

      for (guint index = 0; index < N_FRAMES; index++)
        push_laid_out (stream, &layouts[i], index);
      test_stream_assert_same (stream, reference, "");
      if (!stream->uploads && gst_buffer_get_video_meta (stream->last))
        assert_surroundings_untouched (stream, &layouts[i]);
    }
  }
}

GST_START_TEST (test_strides_offsets_memories_and_crops)
{
  test_check_each_subject (__i__, check_layouts);
}
GST_END_TEST;

static void
check_interlaced (const TestSubject *subject)
{
  TestSubject on_cpu = test_reference_of (subject);
  GstVideoInfo info = test_video (GST_VIDEO_FORMAT_NV12, 72, 48);
  g_autoptr (TestStream) reference = test_stream_run (&on_cpu, info, N_FRAMES);

  for (info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
       info.interlace_mode <= GST_VIDEO_INTERLACE_MODE_MIXED;
       info.interlace_mode++) {
    g_autoptr (TestStream) stream = test_stream_run (subject, info, N_FRAMES);

    test_stream_assert_same (stream, reference, "");
  }
}

GST_START_TEST (test_interlaced_frames_are_taken_whole)
{
  test_check_each_subject (__i__, check_interlaced);
}
GST_END_TEST;

static void
expect_refusal (TestBackend backend, const gchar *description,
    GstBuffer *buffer, const gchar *words)
{
  g_autoptr (GstHarness) harness =
      test_harness_new (backend, "%s", description);

  test_harness_set_video (harness, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);
  fail_unless_equals_int (gst_harness_push (harness, buffer), GST_FLOW_ERROR);
  test_harness_expect (harness, GST_MESSAGE_ERROR, words);
}

GST_START_TEST (test_buffers_that_do_not_hold_the_picture)
{
  const gchar *elements[] = { "cudabgfg", test_edge_detector (0),
    "cudavisionoverlay" };
  GstVideoInfo picture = test_video (GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT),
               info;
  const Layout padded = { .row_padding = 10 };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    GstBuffer *buffer = test_scene_buffer (&picture, 0, 0);

    gst_buffer_set_size (buffer, picture.size - 1);
    expect_refusal (__i__, elements[i], buffer, "too short");
    expect_refusal (__i__, elements[i], gst_buffer_new (), "too short");

    buffer = new_canvas (&picture, &padded, &info);
    gst_buffer_set_size (buffer, picture.size);
    expect_refusal (__i__, elements[i], buffer, "too short");

    buffer = new_canvas (&picture, &padded, &info);
    gst_buffer_get_video_meta (buffer)->stride[1] = WIDTH - 1;
    expect_refusal (__i__, elements[i], buffer, "stride");

    buffer = new_canvas (&picture, &padded, &info);
    gst_buffer_get_video_meta (buffer)->height = HEIGHT - 2;
    expect_refusal (__i__, elements[i], buffer, "caps say");
  }
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_strides_offsets_memories_and_crops);
  test_add_on_each_backend (tcase, test_interlaced_frames_are_taken_whole);
  test_add_on_each_backend (tcase, test_buffers_that_do_not_hold_the_picture);
}

TEST_MAIN ("layouts", add_tests)
