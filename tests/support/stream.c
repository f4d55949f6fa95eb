/* Pushes a made-up stream through elements. */
#include "support/stream.h"

#include "base/caps.h"
#include "support/picture.h"

TestStream *
test_stream_new (const TestSubject *subject)
{
  TestStream *stream = g_new0 (TestStream, 1);

  stream->subject = *subject;
  stream->harness =
      test_harness_new (subject->backend, "%s", subject->description);
  stream->log = g_ptr_array_new_with_free_func (g_free);
  return stream;
}

void
test_stream_free (TestStream *stream)
{
  gst_clear_buffer (&stream->last);
  gst_harness_teardown (stream->harness);
  g_clear_pointer (&stream->uploader, gst_harness_teardown);
  g_ptr_array_unref (stream->log);
  g_free (stream);
}

GstVideoInfo
test_video (GstVideoFormat format, gint width, gint height)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_set_format (&info, format, width, height));
  info.fps_n = 25;
  return info;
}

static gboolean
can_upload (TestStream *stream, GstCaps *caps)
{
  g_autoptr (GstCaps) possible = NULL;

  if (!stream->uploader)
    stream->uploader = test_harness_new (TEST_CUDA, "cudaupload");
  gst_harness_set_sink_caps_str (stream->uploader, TEST_CUDA_CAPS);
  possible = gst_pad_peer_query_caps (stream->uploader->srcpad, NULL);
  return gst_caps_can_intersect (caps, possible);
}

/* At odd sizes GStreamer itself loses chroma on the way up or down: the last
 * sample of YUY2's rows, and in 1.22 the last plane of I420. */
static gboolean
survives_upload (TestStream *stream, GstCaps *caps)
{
  g_autoptr (GstBuffer) plain =
      test_scene_buffer (&stream->info, stream->seed, 0);
  g_autoptr (GstBuffer) placed = test_stream_frame (stream, 0);
  g_autofree gchar *before = test_summarise (plain, caps);
  g_autofree gchar *after = test_summarise (placed, caps);

  return g_str_equal (before, after);
}

void
test_stream_set_video (TestStream *stream, GstVideoInfo info)
{
  GstCaps *caps = gst_video_info_to_caps (&info);

  stream->info = info;
  stream->uploads = stream->subject.in_cuda_memory && can_upload (stream, caps);
  if (stream->uploads && (info.width | info.height) & 1)
    stream->uploads = survives_upload (stream, caps);
  if (stream->uploads)
    gst_caps_set_features (
        caps, 0, gst_caps_features_from_string ("memory:CUDAMemory"));
  gst_harness_set_src_caps (stream->harness, caps);
}

GstBuffer *
test_stream_place (
    TestStream *stream, const GstVideoInfo *info, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);
  g_autoptr (GstCaps) current = NULL;

  if (!stream->uploads)
    return buffer;
  current = gst_pad_get_current_caps (stream->uploader->srcpad);
  if (!current || !gst_caps_is_equal (caps, current))
    gst_harness_set_src_caps (stream->uploader, gst_caps_ref (caps));
  fail_unless_equals_int (
      gst_harness_push (stream->uploader, buffer), GST_FLOW_OK);
  return gst_harness_pull (stream->uploader);
}

GstBuffer *
test_stream_frame (TestStream *stream, guint index)
{
  return test_stream_place (stream, &stream->info,
      test_scene_buffer (&stream->info, stream->seed, index));
}

static gchar *
name_stream (const TestStream *stream)
{
  return g_strdup_printf ("%s on %s, %s %dx%d in %s memory",
      stream->subject.description, test_backend_name (stream->subject.backend),
      stream->info.finfo->name, stream->info.width, stream->info.height,
      stream->uploads ? "CUDA" : "system");
}

void
test_assert_no_error (GstBus *bus)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (!message)
    return;
  gst_message_parse_error (message, &error, NULL);
  fail ("%s: %s", GST_MESSAGE_SRC_NAME (message), error->message);
}

void
test_stream_push (TestStream *stream, GstBuffer *buffer)
{
  GstFlowReturn flow = gst_harness_push (stream->harness, buffer);
  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (stream->harness->sinkpad);

  test_assert_no_error (GST_ELEMENT_BUS (stream->harness->element));
  if (flow != GST_FLOW_OK)
    fail ("%s: %s", name_stream (stream), gst_flow_get_name (flow));
  fail_unless_equals_int (gst_harness_buffers_in_queue (stream->harness), 1);
  gst_clear_buffer (&stream->last);
  stream->last = gst_harness_pull (stream->harness);
  g_ptr_array_add (stream->log, test_summarise (stream->last, caps));
}

void
test_stream_play (TestStream *stream, guint first, guint end)
{
  for (guint index = first; index < end; index++)
    test_stream_push (stream, test_stream_frame (stream, index));
}

TestStream *
test_stream_run (const TestSubject *subject, GstVideoInfo info, guint n_frames)
{
  TestStream *stream = test_stream_new (subject);

  test_stream_set_video (stream, info);
  test_stream_play (stream, 0, n_frames);
  return stream;
}

static guint64
hash_samples (guint64 hash, const guint8 *samples, gsize n_samples, gsize step)
{
  for (gsize i = 0; i < n_samples; i++)
    hash = hash * 1000003 + samples[i * step];
  return hash;
}

static guint64
hash_picture (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  GstVideoFrame mapping;
  guint64 hash = 0;
  CuvFrame frame;

  fail_unless (gst_video_frame_map (&mapping, info, buffer, GST_MAP_READ));
  frame = gst_cuda_vision_describe_frame (info, (guint8 **) mapping.data,
      mapping.info.stride, crop ? crop->x : 0, crop ? crop->y : 0);
  for (guint c = 0; c < MIN (info->finfo->n_components, 3); c++) {
    const CuvComponent *part = &frame.component[c];

    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++)
      hash = hash_samples (hash, part->data + y * part->stride,
          GST_VIDEO_INFO_COMP_WIDTH (info, c), part->step);
  }
  gst_video_frame_unmap (&mapping);
  return hash;
}

static gchar *
summarise_video (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstStructure *objects =
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME);
  GString *text = g_string_new (NULL);
  GstCudaVisionMask mask;

  if (gst_cuda_vision_get_mask (buffer, &mask)) {
    g_autoptr (GBytes) rows = test_read_mask (buffer);

    g_string_append_printf (text, "mask %ux%u %g %d %" G_GUINT64_FORMAT "\n",
        mask.width, mask.height, mask.foreground_ratio, mask.warming_up,
        hash_samples (
            0, g_bytes_get_data (rows, NULL), g_bytes_get_size (rows), 1));
  }
  if (objects) {
    g_autofree gchar *fields = gst_structure_to_string (objects);

    g_string_append_printf (text, "objects %s\n", fields);
  }
  g_string_append_printf (
      text, "picture %" G_GUINT64_FORMAT "\n", hash_picture (buffer, info));
  return g_string_free (text, FALSE);
}

/* GStreamer numbers the elements of all pipelines in one row. Takes @text. */
static gchar *
drop_detector_numbers (gchar *text)
{
  g_autofree gchar *numbered = text;
  g_autoptr (GRegex) number =
      g_regex_new ("(detector\\W+(?:string\\W+)?cuda[a-z]+)\\d+", 0, 0, NULL);

  return g_regex_replace (number, numbered, -1, 0, "\\1", 0, NULL);
}

gchar *
test_summarise (GstBuffer *buffer, const GstCaps *caps)
{
  g_autofree gchar *text = NULL;
  GstVideoInfo info;
  gsize size;

  if (gst_structure_has_name (
          gst_caps_get_structure (caps, 0), "video/x-raw")) {
    fail_unless (gst_video_info_from_caps (&info, caps));
    return drop_detector_numbers (summarise_video (buffer, &info));
  }
  gst_buffer_extract_dup (buffer, 0, G_MAXSIZE, (gpointer *) &text, &size);
  return drop_detector_numbers (
      g_strdup_printf ("json %.*s", (int) size, text));
}

void
test_stream_assert_same (
    const TestStream *stream, const TestStream *reference, const gchar *part)
{
  guint first = stream->log->len - reference->log->len;

  fail_unless (reference->log->len > 0);
  fail_unless (reference->log->len <= stream->log->len);
  for (guint i = first; i < stream->log->len; i++) {
    g_auto (GStrv) got = g_strsplit (stream->log->pdata[i], "\n", -1);
    g_auto (GStrv) wanted =
        g_strsplit (reference->log->pdata[i - first], "\n", -1);

    fail_unless_equals_int (g_strv_length (got), g_strv_length (wanted));
    for (guint line = 0; got[line]; line++) {
      if (g_str_has_prefix (wanted[line], part) &&
          !g_str_equal (got[line], wanted[line]))
        fail ("%s, frame %u:\n%.900s\ninstead of\n%.900s", name_stream (stream),
            i, got[line], wanted[line]);
    }
  }
}
