/* Feeds cudavisionrecord numbered packets, and finds them in its files. */
#include "support/studio.h"

#include <glib/gstdio.h>

#include "meta/events.h"

/* A codec that the recorder does not parse. */
#define VIDEO_CAPS \
  "video/" \
  "mpeg,mpegversion=4,systemstream=false,width=64,height=48,framerate=10/" \
  "1,codec_data=(buffer)000001b001"

static gboolean
answer_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  const TestStudio *self = gst_pad_get_element_private (pad);

  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_pad_query_default (pad, parent, query);
  gst_query_set_latency (query, self->is_live, 0, GST_CLOCK_TIME_NONE);
  return TRUE;
}

/* Takes @sink. */
static GstPad *
start_stream (TestStudio *self, GstPad *sink, const gchar *format)
{
  GstPad *src = gst_object_ref_sink (gst_pad_new (NULL, GST_PAD_SRC));
  g_autoptr (GstCaps) caps = gst_caps_from_string (format);

  gst_pad_set_element_private (src, self);
  gst_pad_set_query_function (src, answer_query);
  gst_pad_set_active (src, TRUE);
  assert_equals_int (gst_pad_link_full (src, sink, GST_PAD_LINK_CHECK_NOTHING),
      GST_PAD_LINK_OK);
  gst_check_setup_events_with_stream_id (
      src, self->recorder, caps, GST_FORMAT_TIME, GST_PAD_NAME (sink));
  gst_object_unref (sink);
  return src;
}

gchar *
test_studio_path (TestStudio *self, const gchar *name)
{
  return g_build_filename (self->folder, name, NULL);
}

TestStudio *
test_studio_new (const gchar *properties)
{
  TestStudio *self = g_new0 (TestStudio, 1);
  self->folder = g_dir_make_tmp ("cudavision-clips-XXXXXX", NULL);
  self->pipeline = test_pipeline_new (TEST_CPU,
      "pipeline.( cudavisionrecord name=rec async=false location=%s/%%d.mkv %s "
      ")",
      self->folder, properties);
  self->recorder = gst_bin_get_by_name (GST_BIN (self->pipeline), "rec");
  gst_object_unref (self->recorder);
  self->clips = g_string_new (NULL);
  self->warnings = g_string_new (NULL);
  self->frame_size = 16;
  assert_equals_int (gst_element_set_state (self->pipeline, GST_STATE_PLAYING),
      GST_STATE_CHANGE_SUCCESS);
  self->video = start_stream (
      self, gst_element_get_static_pad (self->recorder, "video"), VIDEO_CAPS);
  self->trigger = start_stream (self,
      gst_element_get_static_pad (self->recorder, "trigger"), "video/x-raw");
  return self;
}

void
test_studio_free (TestStudio *self)
{
  g_autoptr (GDir) folder = NULL;
  const gchar *name;

  test_pipeline_free (self->pipeline);
  gst_object_unref (self->video);
  gst_object_unref (self->trigger);
  gst_clear_object (&self->audio);
  folder = g_dir_open (self->folder, 0, NULL);
  while (folder && (name = g_dir_read_name (folder))) {
    g_autofree gchar *path = test_studio_path (self, name);

    g_remove (path);
  }
  g_rmdir (self->folder);
  g_string_free (self->clips, TRUE);
  g_string_free (self->warnings, TRUE);
  g_free (self->folder);
  g_free (self);
}

void
test_studio_add_sound (TestStudio *self, const gchar *caps)
{
  self->audio = start_stream (
      self, gst_element_request_pad_simple (self->recorder, "audio"), caps);
}

static GstFlowReturn
push (GstPad *pad, gchar kind, gsize size, guint first, guint end)
{
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint time = first; time < end && flow == GST_FLOW_OK; time++) {
    gchar *data = g_malloc0 (size);
    GstBuffer *buffer = gst_buffer_new_wrapped (data, size);

    g_snprintf (data, size, "<<%c%u", kind, time);
    GST_BUFFER_PTS (buffer) = time * TEST_TICK;
    GST_BUFFER_DURATION (buffer) = TEST_TICK;
    if (kind == 'v' && time % 10 != 0)
      GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
    flow = gst_pad_push (pad, buffer);
  }
  return flow;
}

GstFlowReturn
test_studio_film (TestStudio *self, guint first, guint end)
{
  return push (self->video, 'v', self->frame_size, first, end);
}

void
test_studio_sound (TestStudio *self, guint first, guint end)
{
  fail_unless (push (self->audio, 'a', 800, first, end) == GST_FLOW_OK);
}

void
test_studio_analyse (TestStudio *self, guint first, guint end)
{
  fail_unless (push (self->trigger, 't', 16, first, end) == GST_FLOW_OK);
}

void
test_studio_play (TestStudio *self, guint first, guint end)
{
  for (guint time = first; time < end; time++) {
    assert_equals_int (test_studio_film (self, time, time + 1), GST_FLOW_OK);
    test_studio_analyse (self, time, time + 1);
  }
}

static void
report_motion (TestStudio *self, const gchar *field, guint64 time)
{
  GstStructure *fields =
      gst_structure_new ("motion", field, G_TYPE_UINT64, time, NULL);

  gst_cuda_vision_event_set_times (
      fields, (CuvMoment){ time, time, time, time, CUV_NO_WALL_TIME });
  gst_pad_push_event (self->trigger,
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, fields));
}

void
test_studio_begin (TestStudio *self, guint time)
{
  report_motion (self, "motion_begin", time * TEST_TICK);
}

void
test_studio_finish (TestStudio *self, guint time)
{
  report_motion (self, "motion_finished", time * TEST_TICK);
}

gchar *
test_studio_read (TestStudio *self, const gchar *name, gchar kind)
{
  g_autofree gchar *path = test_studio_path (self, name);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  const gchar mark[] = { '<', '<', kind };
  GString *runs = g_string_new (NULL);
  const gchar *at, *end;
  gint last = -2;

  fail_unless (file, "no %s", path);
  at = g_mapped_file_get_contents (file);
  end = at + g_mapped_file_get_length (file);
  while ((at = memmem (at, end - at, mark, sizeof mark))) {
    gint number = (gint) g_ascii_strtoll (at += sizeof mark, NULL, 10);

    if (number != last + 1 && last >= 0)
      g_string_append_printf (runs, "%d,", last);
    if (number != last + 1)
      g_string_append_printf (runs, "%d-", number);
    last = number;
  }
  if (last >= 0)
    g_string_append_printf (runs, "%d", last);
  return g_string_free (runs, FALSE);
}

static void
note_clip (TestStudio *self, const GstStructure *fields)
{
  g_autofree gchar *name =
      g_path_get_basename (gst_structure_get_string (fields, "location"));
  g_autofree gchar *frames = test_studio_read (self, name, 'v');
  guint64 timestamp = 0;

  gst_structure_get_uint64 (fields, "timestamp", &timestamp);
  assert_equals_uint64 (
      timestamp, g_ascii_strtoull (frames, NULL, 10) * TEST_TICK);
  assert_equals_int (
      gst_structure_has_field (fields, "wall-time"), self->is_live);
  g_string_append_printf (self->clips, "%s:%s ", name, frames);
}

/* Returns whether the stream has ended. */
static gboolean
read_messages (TestStudio *self)
{
  gboolean has_ended = FALSE;
  GstMessage *next;

  while ((next = gst_bus_pop (GST_ELEMENT_BUS (self->pipeline)))) {
    g_autoptr (GstMessage) message = next;
    g_autoptr (GError) problem = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error (message, &problem, NULL);
      fail ("%s", problem->message);
    } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
      gst_message_parse_warning (message, &problem, NULL);
      g_string_append_printf (self->warnings, "%s\n", problem->message);
    } else if (gst_message_has_name (message, "clip")) {
      fail_if (has_ended);
      note_clip (self, gst_message_get_structure (message));
    }
    has_ended |= GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
  }
  return has_ended;
}

void
test_studio_end (TestStudio *self)
{
  gst_pad_push_event (self->trigger, gst_event_new_eos ());
  if (self->audio)
    gst_pad_push_event (self->audio, gst_event_new_eos ());
  fail_if (read_messages (self));
  gst_pad_push_event (self->video, gst_event_new_eos ());
  fail_unless (read_messages (self));
}

void
test_studio_expect (TestStudio *self, const gchar *clips)
{
  read_messages (self);
  assert_equals_string (self->clips->str, clips);
  g_string_truncate (self->clips, 0);
}

void
test_studio_expect_warning (TestStudio *self, const gchar *words)
{
  const gchar *text;

  read_messages (self);
  text = self->warnings->str;
  fail_unless (words ? strstr (text, words) && !strchr (text, '\n')[1] : !*text,
      "warnings: %s", text);
  g_string_truncate (self->warnings, 0);
}
