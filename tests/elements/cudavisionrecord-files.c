/* The names of cudavisionrecord's files, its errors, and whole pipelines. */
#include <glib/gstdio.h>

#include "support/pipeline.h"
#include "support/studio.h"

static void
set_location (TestStudio *studio, const gchar *name)
{
  g_autofree gchar *path = test_studio_path (studio, name);

  g_object_set (studio->recorder, "location", path, NULL);
}

/* Records the frames from @first + 10 to @first + 50. */
static void
record_clip (TestStudio *studio, guint first)
{
  test_studio_begin (studio, first + 30);
  test_studio_finish (studio, first + 30);
  test_studio_play (studio, first, first + 60);
}

static void
plant (TestStudio *studio, const gchar *name)
{
  g_autofree gchar *path = test_studio_path (studio, name);

  fail_unless (g_file_set_contents (path, "<<v7", 5, NULL));
}

static void
expect_untouched (TestStudio *studio, const gchar *name)
{
  g_autofree gchar *frames = test_studio_read (studio, name, 'v');

  assert_equals_string (frames, "7-7");
}

GST_START_TEST (test_no_file_is_overwritten_whatever_the_name)
{
  static const gchar *const cases[][3] = {
    { "%03d.mkv", "000.mkv", "001.mkv:10-50 " },
    { "door.MKV", "door.MKV", "door-1.MKV:10-50 " },
    { "100%% %s%n \"a\" ! b%u.mp4", "100% %s%n \"a\" ! b0.mp4",
        "100% %s%n \"a\" ! b1.mp4:10-50 " },
    { "café%d.mov", "café0.mov", "café1.mov:10-50 " },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestStudio) studio = test_studio_new ("");

    plant (studio, cases[i][1]);
    set_location (studio, cases[i][0]);
    record_clip (studio, 0);
    test_studio_expect (studio, cases[i][2]);
    expect_untouched (studio, cases[i][1]);
  }
}
GST_END_TEST

GST_START_TEST (test_a_name_need_not_be_utf8)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");
  g_autofree gchar *frames = NULL;

  set_location (studio, "%d-caf\xe9.mkv");
  record_clip (studio, 0);
  frames = test_studio_read (studio, "0-caf\xe9.mkv", 'v');
  assert_equals_string (frames, "10-50");
}
GST_END_TEST

static gchar *
name_even_clips (GstElement *recorder, guint index, TestStudio *studio)
{
  return index % 2 ? NULL : test_studio_path (studio, "50%d.mp4");
}

GST_START_TEST (test_the_signal_overrides_the_location)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  g_signal_connect (studio->recorder, "format-location",
      G_CALLBACK (name_even_clips), studio);
  for (guint first = 0; first < 180; first += 60)
    record_clip (studio, first);
  test_studio_expect (
      studio, "50%d.mp4:10-50 1.mkv:70-110 50%d-1.mp4:130-170 ");
}
GST_END_TEST

static void
expect_error (GstElement *pipeline, const gchar *words)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), 100 * GST_SECOND, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  fail_unless (message, "no error with %s", words);
  gst_message_parse_error (message, &error, NULL);
  fail_unless (strstr (error->message, words), "%s", error->message);
}

GST_START_TEST (test_mistakes_show_before_the_first_event)
{
  static const gchar *const cases[][3] = {
    { "%d.avi", "image/jpeg", "must end in .mp4" },
    { "none/%d.mp4", "image/jpeg", "No such file or directory" },
    { "%d.mkv", "video/x-vp9", "the pad trigger is not linked" },
    { "%d.mp4", "video/x-raw", "takes encoded video" },
    { "%d.mp4", "application/x-rtp", "got application/x-rtp" },
    { "%d.mp4", "video/x-vp9", "ends in .mkv can" },
  };
  g_autoptr (TestStudio) studio = test_studio_new ("");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (TEST_CPU,
        "fakesrc format=time num-buffers=1 ! %s ! rec.video "
        "cudavisionrecord name=rec location=%s/%s",
        cases[i][1], studio->folder, cases[i][0]);

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    expect_error (pipeline, cases[i][2]);
  }
}
GST_END_TEST

GST_START_TEST (test_a_folder_that_has_gone_is_an_error)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");

  g_rmdir (studio->folder);
  test_studio_begin (studio, 0);
  assert_equals_int (test_studio_film (studio, 0, 10), GST_FLOW_ERROR);
  expect_error (studio->pipeline, "Cannot create the clip");
}
GST_END_TEST

GST_START_TEST (test_a_clip_that_has_gone_is_not_announced_and_goes_on)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");
  g_autofree gchar *early = test_studio_path (studio, "0.mkv");
  g_autofree gchar *late = test_studio_path (studio, "2.mkv");

  test_studio_begin (studio, 30);
  test_studio_play (studio, 0, 45);
  assert_equals_int (g_unlink (early), 0);
  test_studio_finish (studio, 45);
  test_studio_play (studio, 45, 100);
  test_studio_expect (studio, "1.mkv:50-65 ");
  test_studio_expect_warning (studio, "0.mkv\" was deleted or moved");

  test_studio_begin (studio, 100);
  test_studio_play (studio, 100, 105);
  assert_equals_int (g_unlink (late), 0);
  test_studio_end (studio);
  test_studio_expect (studio, "");
  test_studio_expect_warning (studio, "2.mkv\" was deleted or moved");
}
GST_END_TEST

GST_START_TEST (test_it_prerolls_on_the_trigger_alone)
{
  for (guint n_frames = 0; n_frames <= 1; n_frames++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (TEST_CPU,
        "%s ! rec.trigger appsrc ! rec.video cudavisionrecord name=rec "
        "location=%s/%%d.mkv",
        n_frames ? "videotestsrc" : "appsrc", g_get_tmp_dir ());

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    assert_equals_int (gst_element_get_state (
                           pipeline, NULL, NULL, 100 * GST_SECOND * n_frames),
        n_frames ? GST_STATE_CHANGE_SUCCESS : GST_STATE_CHANGE_ASYNC);
  }
}
GST_END_TEST

static guint
count_descriptors (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder))
    count++;
  return count;
}

GST_START_TEST (test_a_clip_leaves_no_descriptor_open)
{
  g_autoptr (TestStudio) studio = test_studio_new ("");
  guint before;

  record_clip (studio, 0);
  before = count_descriptors ();
  record_clip (studio, 60);
  test_studio_expect (studio, "0.mkv:10-50 1.mkv:70-110 ");
  assert_equals_int (count_descriptors (), before);
}
GST_END_TEST

static guint
count_packets (const gchar *path, const gchar *demuxer, const gchar *pad)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (TEST_CPU,
      "filesrc location=%s ! %s name=in in.%s ! " TEST_SINK " name=out", path,
      demuxer, pad);
  GstSample *sample;
  guint count = 0;

  for (; (sample = test_pipeline_pull (pipeline, "out")); count++)
    gst_sample_unref (sample);
  return count;
}

GST_START_TEST (test_a_camera_with_mjpeg_and_g711_is_recorded)
{
  static const gchar *const files[][2] = { { "0.mp4", "qtdemux" },
    { "0.mkv", "matroskademux" } };
  g_autoptr (TestStudio) studio = test_studio_new ("");

  for (gboolean live = FALSE; live <= TRUE; live++) {
    g_autofree gchar *path = test_studio_path (studio, files[live][0]);
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (__i__,
        "videotestsrc is-live=%d pattern=ball num-buffers=20 ! "
        "video/x-raw,format=I420,width=64,height=64,framerate=50/1 ! jpegenc ! "
        "tee name=t t. ! queue ! jpegdec ! cudabgfg motion-min-time=0 ! "
        "rec.trigger t. ! queue ! rec.video "
        "cudavisionrecord name=rec location=%s "
        "audiotestsrc is-live=%d num-buffers=20 samplesperbuffer=160 ! "
        "audio/x-raw,rate=8000 ! alawenc ! rec.audio",
        live, path, live);
    g_autoptr (GstMessage) end = NULL;

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    end = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
        200 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    fail_unless (end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS);
    assert_equals_int (count_packets (path, files[live][1], "video_0"), 20);
    if (!live)
      ck_assert_uint_gt (count_packets (path, files[live][1], "audio_0"), 0);
  }
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_watch_pipelines (tcase);
  tcase_add_test (tcase, test_it_prerolls_on_the_trigger_alone);
  tcase_add_test (tcase, test_a_name_need_not_be_utf8);
  tcase_add_test (tcase, test_no_file_is_overwritten_whatever_the_name);
  tcase_add_test (tcase, test_the_signal_overrides_the_location);
  tcase_add_test (tcase, test_mistakes_show_before_the_first_event);
  tcase_add_test (tcase, test_a_folder_that_has_gone_is_an_error);
  tcase_add_test (
      tcase, test_a_clip_that_has_gone_is_not_announced_and_goes_on);
  tcase_add_test (tcase, test_a_clip_leaves_no_descriptor_open);
  test_add_on_each_backend (
      tcase, test_a_camera_with_mjpeg_and_g711_is_recorded);
}

TEST_MAIN ("cudavisionrecord-files", add_tests)
