/* The labels, trails and counting lines of cudavisionoverlay. */
#include "config.h"

#include "meta/counts.h"
#include "support/overlay.h"

#define WIDTH TEST_GREY_WIDTH
#define HEIGHT TEST_GREY_HEIGHT
#define LABELS "show-labels=true show-boxes=false"
#define TRAILS "show-trails=true show-boxes=false"

static GstBuffer *
new_frame_with (GstCudaVisionFinding finding)
{
  GstBuffer *frame = test_grey_frame ();

  finding.parent_id = -1;
  test_attach_findings (frame,
      &(GstCudaVisionReport){ .width = WIDTH,
          .height = HEIGHT,
          .label = "person",
          .findings = &finding,
          .n_findings = 1 });
  return frame;
}

/* Its feet are at @x, 79. */
static GstBuffer *
new_walker (guint track_id, gint x, gdouble seconds)
{
  GstBuffer *frame = new_frame_with ((GstCudaVisionFinding){
      .box = { x - 5, 50, 10, 30 }, .track_id = track_id });

  GST_BUFFER_PTS (frame) = (GstClockTime) (seconds * GST_SECOND);
  return frame;
}

GST_START_TEST (a_trail_shows_the_last_seconds_of_its_track)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, TRAILS);

  test_assert_rect (test_find_paint (harness, new_walker (1, 20, 0)), 0);
  test_assert_rect (
      test_find_paint (harness, new_walker (1, 40, 1)), 18, 77, 25, 5);
  test_assert_rect (test_find_paint (harness, new_walker (2, 90, 1.5)), 0);
  test_assert_rect (
      test_find_paint (harness, new_walker (1, 60, 2)), 18, 77, 45, 5);
  test_assert_rect (
      test_find_paint (harness, new_walker (1, 80, 3.5)), 38, 77, 45, 5);
  /* Time goes back, as after a seek. */
  test_assert_rect (test_find_paint (harness, new_walker (1, 100, 0)), 0);
  test_overlay_set (harness, "show-trails", "false");
  test_assert_rect (test_find_paint (harness, new_walker (1, 120, 1)), 0);
}
GST_END_TEST

GST_START_TEST (objects_without_a_track_have_no_trail)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, TRAILS);

  for (gint i = 0; i < 3; i++)
    test_assert_rect (
        test_find_paint (harness, new_walker (0, 20 + 20 * i, i)), 0);
}
GST_END_TEST

static GstBuffer *
new_counted_frame (const gchar *line, guint64 forward, guint64 backward)
{
  GstBuffer *frame = new_walker (1, 20, 0);

  gst_cuda_vision_add_counts (frame,
      &(GstCudaVisionCounts){ .lines = line,
          .n_lines = 1,
          .forward = { forward },
          .backward = { backward } });
  return frame;
}

GST_START_TEST (a_line_is_open_and_its_arrow_points_forward)
{
  const gchar *bent = "0.25,0.5 0.25,0.9 0.75,0.9";
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "show-boxes=false");
  g_autoptr (GstBuffer) painted =
      test_paint (harness, new_counted_frame (bent, 0, 0));

  ck_assert_uint_ne (test_pixel_at (painted, 40, 70), TEST_GREY);
  ck_assert_uint_ne (test_pixel_at (painted, 100, 108), TEST_GREY);
  ck_assert_uint_eq (test_pixel_at (painted, 80, 84), TEST_GREY);
  ck_assert_uint_ne (test_pixel_at (painted, 47, 84), TEST_GREY);
  ck_assert_uint_eq (test_pixel_at (painted, 33, 84), TEST_GREY);
  test_overlay_set (harness, "show-lines", "false");
  test_assert_rect (
      test_find_paint (harness, new_counted_frame (bent, 0, 0)), 0);
}
GST_END_TEST

#ifdef HAVE_PANGO
static gboolean
look_alike (GstHarness *harness, GstBuffer *one, GstBuffer *other)
{
  g_autoptr (GstBuffer) a = test_paint (harness, one);
  g_autoptr (GstBuffer) b = test_paint (harness, other);
  g_autofree gpointer bytes = NULL;
  gsize size;

  gst_buffer_extract_dup (a, 0, gst_buffer_get_size (a), &bytes, &size);
  return gst_buffer_memcmp (b, 0, bytes, size) == 0;
}

GST_START_TEST (a_line_shows_its_name_and_counts)
{
  const gchar *line = "a=0.1,0.5 0.1,1";
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, "");

  fail_unless (look_alike (
      harness, new_counted_frame (line, 1, 2), new_counted_frame (line, 1, 2)));
  fail_if (look_alike (
      harness, new_counted_frame (line, 1, 2), new_counted_frame (line, 3, 2)));
  fail_if (look_alike (
      harness, new_counted_frame (line, 1, 2), new_counted_frame (line, 1, 3)));
  fail_if (look_alike (harness, new_counted_frame (line, 1, 2),
      new_counted_frame ("b=0.1,0.5 0.1,1", 1, 2)));
}
GST_END_TEST

static GstBuffer *
new_labelled (const gchar *label, guint track_id, gdouble confidence)
{
  return new_frame_with ((GstCudaVisionFinding){ .label = label,
      .box = { 10, 50, 10, 30 },
      .track_id = track_id,
      .has_confidence = confidence > 0,
      .confidence = confidence });
}

GST_START_TEST (a_label_shows_the_track_and_the_confidence)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, LABELS);
  CuvRect plate = test_find_paint (harness, new_labelled ("car", 0, 0));

  fail_unless (
      plate.x == 10 && plate.y + plate.height == 50 && plate.width > 12);
  fail_unless (look_alike (
      harness, new_labelled ("car", 1, 0.5), new_labelled ("car", 1, 0.501)));
  fail_if (look_alike (
      harness, new_labelled ("car", 1, 0.5), new_labelled ("car", 2, 0.5)));
  fail_if (look_alike (
      harness, new_labelled ("car", 1, 0.5), new_labelled ("car", 1, 0.6)));
  test_overlay_set (harness, "labels", "bus");
  test_assert_rect (test_find_paint (harness, new_labelled ("car", 1, 0.5)), 0);
}
GST_END_TEST

GST_START_TEST (a_label_is_one_line_of_plain_text)
{
  g_autofree gchar *endless = g_strnfill (100000, 'w');
  const gchar *texts[] = { "<b>x</b>", "x &amp; <", "%s%n%s", "x\nx\nx",
    "gr\xff\xc3", "größe", endless };
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, LABELS);
  CuvRect x = test_find_paint (harness, new_labelled ("x", 0, 0));

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    CuvRect plate = test_find_paint (harness, new_labelled (texts[i], 0, 0));

    ck_assert_int_ge (plate.width, 2 * x.width);
    ck_assert_int_eq (plate.height, x.height);
  }
}
GST_END_TEST

GST_START_TEST (a_label_stays_inside_the_frame)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, LABELS);
  CuvRect whole = test_find_paint (harness, new_labelled (NULL, 0, 0));

  test_assert_rect (test_find_paint (harness,
                        new_frame_with ((GstCudaVisionFinding){
                            .box = { WIDTH - 4, 1, 4, 4 } })),
      WIDTH - whole.width, 0, whole.width, whole.height);
}
GST_END_TEST
#else
GST_START_TEST (labels_warn_that_they_need_pango)
{
  g_autoptr (GstHarness) harness = test_overlay_new (__i__, LABELS);

  test_assert_rect (test_find_paint (harness, new_walker (1, 20, 0)), 0);
  test_harness_expect (harness, GST_MESSAGE_WARNING, "Pango");
  test_assert_no_warning (harness, new_walker (1, 20, 1));
}
GST_END_TEST
#endif

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, a_trail_shows_the_last_seconds_of_its_track);
  test_add_on_each_backend (tcase, objects_without_a_track_have_no_trail);
  test_add_on_each_backend (tcase, a_line_is_open_and_its_arrow_points_forward);
#ifdef HAVE_PANGO
  test_add_on_each_backend (tcase, a_line_shows_its_name_and_counts);
  test_add_on_each_backend (tcase, a_label_shows_the_track_and_the_confidence);
  test_add_on_each_backend (tcase, a_label_is_one_line_of_plain_text);
  test_add_on_each_backend (tcase, a_label_stays_inside_the_frame);
#else
  test_add_on_each_backend (tcase, labels_warn_that_they_need_pango);
  test_report_skip ("text", "the build has no Pango");
#endif
}

TEST_MAIN ("cudavisionoverlay-drawing", add_tests)
