/* The lines of cudavisionjson. */
#include <glib/gstdio.h>
#include <json-glib/json-glib.h>

#include "meta/meta.h"
#include "meta/writer.h"
#include "support/findings.h"
#include "support/harness.h"

#define VIDEO "video/x-raw,format=NV12,width=320,height=240"

static GstHarness *
new_harness (const gchar *properties, const gchar *caps)
{
  GstHarness *harness =
      test_harness_new (TEST_CPU, "cudavisionjson %s", properties);

  gst_harness_set_src_caps_str (harness, caps);
  return harness;
}

/* It has no memory at all, so mapping its picture would fail. */
static GstBuffer *
new_frame (GstClockTime pts)
{
  GstBuffer *frame = gst_buffer_new ();

  GST_BUFFER_PTS (frame) = pts;
  return frame;
}

static gchar *
pull_line (GstHarness *harness)
{
  g_autoptr (GstBuffer) line = gst_harness_try_pull (harness);
  gchar *text;

  fail_unless (line);
  text = g_malloc0 (gst_buffer_get_size (line) + 1);
  gst_buffer_extract (line, 0, text, gst_buffer_get_size (line));
  ck_assert_ptr_eq (strchr (text, '\n'), text + strlen (text) - 1);
  return text;
}

static void
assert_line (GstHarness *harness, GstBuffer *frame, const gchar *quoted)
{
  g_autofree gchar *expected =
      g_strdelimit (g_strconcat (quoted, "\n", NULL), "'", '"');
  g_autofree gchar *line = NULL;

  ck_assert_int_eq (gst_harness_push (harness, frame), GST_FLOW_OK);
  line = pull_line (harness);
  ck_assert_str_eq (line, expected);
}

GST_START_TEST (a_line_holds_all_metadata_at_the_frames_size)
{
  g_autoptr (GstHarness) harness = new_harness ("", VIDEO);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  GstBuffer *frame = new_frame (5000000000);

  fail_unless (gst_structure_has_name (
      gst_caps_get_structure (caps, 0), "application/x-ndjson"));
  test_attach_mask (frame, 8, 4, (CuvRect){ 0, 0, 4, 2 }, "");
  test_attach_object (frame, 160, 120, "face", (CuvRect){ 10, 20, 30, 40 });
  assert_line (harness, frame,
      "{'pts':5000000000,'stream-time':5000000000,'width':320,'height':240,'"
      "objects':[{'label':'face',"
      "'x':20,'y':40,'width':60,'height':80,'id':0,'parent-id':-1,"
      "'neighbors':3,'area':20,'track-id':7,'detector':'upstream'}],"
      "'foreground-ratio':0.25,'warming-up':false}");
}
GST_END_TEST

GST_START_TEST (a_line_has_confidence_landmarks_and_other_plugins_boxes)
{
  g_autoptr (GstHarness) harness =
      new_harness ("skip-empty=true source=door", VIDEO);
  g_autoptr (GstCudaVisionWriter) writer =
      gst_cuda_vision_writer_new (harness->element);
  GstCudaVisionFinding face = { .box = { 1, 2, 3, 4 },
    .parent_id = -1,
    .has_confidence = TRUE,
    .confidence = 0.5,
    .n_landmarks = 1,
    .landmarks = { { 1.5, 2.5 } } };
  GstBuffer *ours = new_frame (0), *theirs = new_frame (1);
  g_autofree gchar *line = NULL;
  g_autofree gchar *expected = g_strdup_printf (
      "'detector':'%s','confidence':0.5,'landmarks':[3.0,5.0]}]",
      GST_OBJECT_NAME (harness->element));

  gst_cuda_vision_writer_append (writer, ours,
      &(GstCudaVisionReport){ .width = 160,
          .height = 120,
          .label = "face",
          .findings = &face,
          .n_findings = 1 });
  gst_harness_push (harness, ours);
  line = g_strdelimit (pull_line (harness), "\"", '\'');
  fail_unless (strstr (line, expected), "%s", line);

  gst_video_region_of_interest_meta_add_param (
      gst_buffer_add_video_region_of_interest_meta (
          theirs, "caf\xe9", 5, 6, 7, 8),
      gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, 0.75, NULL));
  assert_line (harness, theirs,
      "{'pts':1,'stream-time':1,'width':320,'height':240,'objects':[{'label':'"
      "caf\uFFFD',"
      "'x':5,'y':6,'width':7,'height':8,'id':0,'parent-id':-1,'neighbors':0,'"
      "area':0,"
      "'track-id':0,'detector':'','confidence':0.75}],'source':'door'}");
}
GST_END_TEST

GST_START_TEST (a_line_has_the_players_time_and_needs_no_pixels_of_the_mask)
{
  g_autoptr (GstHarness) harness = new_harness ("", VIDEO);
  GstBuffer *frame = new_frame (10200);
  GstSegment cut;

  gst_segment_init (&cut, GST_FORMAT_TIME);
  cut.start = 2200;
  gst_harness_push_event (harness, gst_event_new_segment (&cut));
  gst_cuda_vision_set_mask (frame,
      &(GstCudaVisionMask){ .foreground_ratio = 0.5, .warming_up = TRUE }, NULL,
      NULL);
  assert_line (harness, frame,
      "{'pts':10200,'stream-time':8000,'width':320,'height':240,'objects':[],"
      "'foreground-ratio':0.5,'warming-up':true}");
}
GST_END_TEST

GST_START_TEST (bare_frames_are_logged_in_any_memory_and_size)
{
  g_autoptr (GstHarness) harness = new_harness ("", VIDEO);

  assert_line (harness, new_frame (GST_CLOCK_TIME_NONE),
      "{'pts':null,'stream-time':null,'width':320,'height':240,'objects':[]}");
  gst_harness_set_src_caps_str (
      harness, "video/x-raw(memory:CUDAMemory),format=NV12,width=4,height=2");
  assert_line (harness, new_frame (0),
      "{'pts':0,'stream-time':0,'width':4,'height':2,'objects':[]}");
}
GST_END_TEST

GST_START_TEST (any_label_stays_text)
{
  const gchar *label = "a \"b\",\\ \n\t\x01\x1f}] größe 顔 %s";
  g_autoptr (GstHarness) harness = new_harness ("", VIDEO);
  g_autoptr (JsonNode) root = NULL;
  g_autofree gchar *line = NULL;
  GstBuffer *frame = new_frame (0);
  JsonArray *objects;

  test_attach_object (frame, 320, 240, label, (CuvRect){ 1, 2, 3, 4 });
  gst_harness_push (harness, frame);
  line = pull_line (harness);
  ck_assert_ptr_eq (strpbrk (line, "\t\x01\x1f"), NULL);
  root = json_from_string (line, NULL);
  objects =
      json_object_get_array_member (json_node_get_object (root), "objects");
  ck_assert_str_eq (json_object_get_string_member (
                        json_array_get_object_element (objects, 0), "label"),
      label);
}
GST_END_TEST

GST_START_TEST (skipped_frames_still_preroll_the_sink)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "videotestsrc ! cudavisionjson skip-empty=true ! fakesink", NULL);

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  ck_assert_int_eq (
      gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
      GST_STATE_CHANGE_SUCCESS);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST

GST_START_TEST (skip_empty_leaves_out_frames_without_objects)
{
  g_autoptr (GstHarness) harness = new_harness ("skip-empty=true", VIDEO);
  GstBuffer *frame = new_frame (1);

  test_attach_object (frame, 320, 240, "face", (CuvRect){ 1, 2, 3, 4 });
  gst_harness_push (harness, new_frame (GST_CLOCK_TIME_NONE));
  gst_harness_push (harness, frame);
  gst_harness_push (harness, new_frame (2));
  ck_assert_uint_eq (gst_harness_buffers_received (harness), 1);

  g_object_set (
      test_harness_find (harness, "cudavisionjson"), "skip-empty", FALSE, NULL);
  gst_harness_push (harness, new_frame (3));
  ck_assert_uint_eq (gst_harness_buffers_received (harness), 2);
}
GST_END_TEST

GST_START_TEST (upstream_may_use_any_layout)
{
  g_autoptr (GstHarness) harness = new_harness ("", VIDEO);
  g_autoptr (GstCaps) caps = gst_caps_from_string (VIDEO);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  fail_unless (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  ck_assert_uint_eq (gst_query_get_n_allocation_pools (query), 0);
}
GST_END_TEST

static gboolean
seek (GstHarness *harness, GstFormat format)
{
  return gst_harness_push_upstream_event (harness,
      gst_event_new_seek (1, format, GST_SEEK_FLAG_NONE, GST_SEEK_TYPE_SET, 9,
          GST_SEEK_TYPE_NONE, 0));
}

GST_START_TEST (seeks_go_by_time_alone)
{
  g_autoptr (GstHarness) harness = new_harness ("", VIDEO);

  fail_unless (seek (harness, GST_FORMAT_TIME));
  fail_if (seek (harness, GST_FORMAT_BYTES));
}
GST_END_TEST

GST_START_TEST (new_segments_do_not_move_the_place_in_the_file)
{
  g_autofree gchar *path = NULL;
  g_autofree gchar *log = NULL;
  g_autofree gchar *sink = NULL;
  GstHarness *harness;
  GstSegment segment;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  sink = g_strdup_printf ("! filesink async=false location=\"%s\"", path);
  harness = new_harness (sink, VIDEO);
  for (guint i = 0; i < 3; i++) {
    gst_segment_init (&segment, i == 1 ? GST_FORMAT_TIME : GST_FORMAT_BYTES);
    segment.start = i == 0 ? 1000 : 0;
    gst_harness_push_event (harness, gst_event_new_segment (&segment));
    gst_harness_push (harness, new_frame (i));
  }
  gst_harness_teardown (harness);

  fail_unless (g_file_get_contents (path, &log, NULL, NULL));
  g_unlink (path);
  ck_assert_str_eq (g_strdelimit (log, "\"", '\''),
      "{'pts':0,'stream-time':0,'width':320,'height':240,'objects':[]}\n"
      "{'pts':1,'stream-time':1,'width':320,'height':240,'objects':[]}\n"
      "{'pts':2,'stream-time':2,'width':320,'height':240,'objects':[]}\n");
}
GST_END_TEST

GST_START_TEST (cuda_gives_the_same_log)
{
  g_autoptr (GstHarness) cpu =
      test_harness_new (TEST_CPU, "cudabgfg name=finder ! cudavisionjson");
  g_autoptr (GstHarness) cuda = test_harness_new (
      TEST_CUDA, "cudaupload ! cudabgfg name=finder ! cudavisionjson");
  GstVideoInfo info =
      test_harness_set_video (cpu, GST_VIDEO_FORMAT_NV12, 128, 96);
  gboolean saw_motion = FALSE;

  test_harness_set_video (cuda, GST_VIDEO_FORMAT_NV12, 128, 96);
  for (guint i = 0; i < 20; i++) {
    g_autofree gchar *expected = NULL;
    g_autofree gchar *line = NULL;

    gst_harness_push (cpu, test_scene_buffer (&info, 1, i));
    gst_harness_push (cuda, test_scene_buffer (&info, 1, i));
    expected = pull_line (cpu);
    line = pull_line (cuda);
    ck_assert_str_eq (line, expected);
    saw_motion |= strstr (line, "motion") != NULL;
  }
  fail_unless (saw_motion);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, a_line_holds_all_metadata_at_the_frames_size);
  tcase_add_test (
      tcase, a_line_has_confidence_landmarks_and_other_plugins_boxes);
  tcase_add_test (
      tcase, a_line_has_the_players_time_and_needs_no_pixels_of_the_mask);
  tcase_add_test (tcase, bare_frames_are_logged_in_any_memory_and_size);
  tcase_add_test (tcase, any_label_stays_text);
  tcase_add_test (tcase, skipped_frames_still_preroll_the_sink);
  tcase_add_test (tcase, skip_empty_leaves_out_frames_without_objects);
  tcase_add_test (tcase, upstream_may_use_any_layout);
  tcase_add_test (tcase, seeks_go_by_time_alone);
  tcase_add_test (tcase, new_segments_do_not_move_the_place_in_the_file);
  test_add_on_gpu (tcase, cuda_gives_the_same_log);
}

TEST_MAIN ("cudavisionjson", add_tests)
