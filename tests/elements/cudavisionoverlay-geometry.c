/* Elements that move the picture between the analysis and cudavisionoverlay. */
#include "support/cascade-samples.h"
#include "support/overlay.h"
#include "support/spots.h"

#define REDACT "cudavisionoverlay redact=fill"
#define SQUARE "pixel-aspect-ratio=1/1"
#define BLACK 16
#define ALL_SPOTS (TEST_LEFT_SPOT | TEST_MIDDLE_SPOT | TEST_RIGHT_SPOT)

static const struct
{
  const gchar *chain, *cause;
} moves[] = {
  { "videoflip name=f video-direction=horiz", "videoflip \"f\" mirrors" },
  { "videoflip video-direction=vert", "mirrors or turns" },
  { "videoflip video-direction=180", "mirrors or turns" },
  { "videoflip video-direction=90r", "mirrors or turns" },
  { "videoflip video-direction=90l", "mirrors or turns" },
  { "videoflip video-direction=ul-lr", "mirrors or turns" },
  { "videoflip video-direction=ur-ll", "mirrors or turns" },
  { "videocrop name=c left=32 top=20", "videocrop \"c\" crops" },
  { "videocrop left=-1 ! video/x-raw,width=180", "crops" },
  { "video/x-raw ! aspectratiocrop aspect-ratio=1/1", "crops" },
  { "videoconvert ! videobox name=b left=-40", "videobox \"b\"" },
  { "videoconvert ! videobox left=24 right=-24",
      "crops the picture or adds borders" },
  { "videoconvert ! videobox autocrop=true ! video/x-raw,width=280,height=160",
      "videobox" },
  { "videoscale ! video/x-raw,width=200,height=200," SQUARE, "add-borders" },
  { "videoconvertscale ! video/x-raw,width=400,height=80," SQUARE,
      "add-borders" },
  { "videoconvert ! rotate angle=3 ! videoconvert", "rotate" },
  { "queue ! videoflip video-direction=180 ! tee ! queue ! videoconvert ! "
    "identity",
      "turns" },
  { "identity ! ( identity ! ( videoflip video-direction=180 ! queue ) ) ! "
    "identity",
      "turns" },
  { "videoflip video-direction=180 ! input-selector", "turns" },
};

static const gchar *const harmless[] = {
  "videoscale ! video/x-raw,width=100,height=40," SQUARE,
  "videoscale ! video/x-raw,width=333,height=133," SQUARE,
  "videoscale ! video/x-raw,width=200,height=200",
  "videoscale add-borders=false ! video/x-raw,width=90,height=200," SQUARE,
  "videoconvert ! video/x-raw,format=BGRx ! videoconvert ! "
  "video/x-raw,format=I420",
  "videoflip",
  "videocrop ! videoconvert ! videobox ! videoscale",
};

static GstHarness *
new_harness (TestBackend backend, const gchar *before, const gchar *overlay)
{
  GstHarness *harness = test_harness_new (backend,
      "identity ! %s ! %s ! videoconvert ! capsfilter "
      "caps=video/x-raw,format=NV12",
      before, overlay);

  test_harness_set_video (
      harness, GST_VIDEO_FORMAT_NV12, TEST_SPOTS_WIDTH, TEST_SPOTS_HEIGHT);
  return harness;
}

typedef enum
{
  BOXES_NONE,
  BOXES_OWN,
  BOXES_FOREIGN,
} Boxes;

static GstBuffer *
new_frame (Boxes boxes)
{
  GstBuffer *frame = test_spots_buffer (ALL_SPOTS, 0);

  GST_BUFFER_DURATION (frame) = GST_SECOND;
  for (guint i = 0; i < TEST_N_SPOTS; i++) {
    if (boxes == BOXES_OWN)
      test_attach_object (frame, TEST_SPOTS_WIDTH, TEST_SPOTS_HEIGHT, "face",
          test_spot_box (i));
    else if (boxes == BOXES_FOREIGN)
      test_attach_roi (frame, "face", test_spot_box (i), 0.9);
  }
  return frame;
}

/* The spots are gone, and not all of the wall is. */
static void
assert_hidden (GstHarness *harness, GstBuffer *frame, const gchar *chain)
{
  g_autoptr (GstBuffer) result = NULL;
  gsize n_spot = 0, n_wall = 0;
  GstMapInfo map;

  fail_unless (gst_harness_push (harness, frame) == GST_FLOW_OK, "%s", chain);
  result = gst_harness_pull (harness);
  fail_unless (gst_buffer_map (result, &map, GST_MAP_READ));
  {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
    GstVideoInfo info;

    fail_unless (gst_video_info_from_caps (&info, caps));
    for (gint i = 0; i < info.width * info.height; i++) {
      guint8 value = map.data[i / info.width * info.stride[0] + i % info.width];

      n_spot += value > 64;
      n_wall += value > BLACK;
    }
  }
  gst_buffer_unmap (result, &map);
  fail_unless (n_spot == 0 && n_wall > map.size / 20,
      "%s leaves %zu of the spots and %zu of the wall", chain, n_spot, n_wall);
  fail_if (test_harness_pop (harness, GST_MESSAGE_WARNING), "%s", chain);
}

/* Behind a queue the error comes later. */
static void
assert_error (GstHarness *harness, guint n_passed, const gchar *cause)
{
  GstBus *bus = GST_ELEMENT_BUS (harness->element);
  g_autoptr (GstMessage) message = NULL;
  g_autoptr (GError) error = NULL;

  message =
      gst_bus_timed_pop_filtered (bus, 30 * GST_SECOND, GST_MESSAGE_ERROR);
  fail_unless (message != NULL, "no error about '%s'", cause);
  gst_message_parse_error (message, &error, NULL);
  fail_unless (strstr (error->message, cause) != NULL, "'%s' lacks '%s'",
      error->message, cause);
  ck_assert_uint_eq (gst_harness_buffers_received (harness), n_passed);
}

static void
assert_refused (GstHarness *harness, GstBuffer *frame, const gchar *cause)
{
  guint n_before = gst_harness_buffers_received (harness);

  gst_harness_push (harness, frame);
  assert_error (harness, n_before, cause);
}

GST_START_TEST (a_move_stops_redaction_and_is_named)
{
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (moves); i++) {
    g_autoptr (GstHarness) harness = new_harness (
        __i__, moves[i / 2].chain, REDACT " require-objects=false labels=face");

    assert_refused (harness, new_frame (i % 2 ? BOXES_FOREIGN : BOXES_OWN),
        moves[i / 2].cause);
  }
}
GST_END_TEST

static void
get_direction (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_enum (value, GST_VIDEO_ORIENTATION_HORIZ);
}

static void
add_direction (gpointer klass, gpointer unused)
{
  G_OBJECT_CLASS (klass)->get_property = get_direction;
  g_object_class_install_property (klass, 1,
      g_param_spec_enum ("video-direction", NULL, NULL,
          GST_TYPE_VIDEO_ORIENTATION_METHOD, 0, G_PARAM_READABLE));
}

/* Like autovideoflip, which leaks its child, it has the property of a flip
 * without the interface. */
static void
register_bare_flip (void)
{
  g_autoptr (GstElement) identity =
      gst_object_ref_sink (gst_element_factory_make ("identity", NULL));
  GTypeQuery parent;

  g_type_query (G_OBJECT_TYPE (identity), &parent);
  gst_element_register (NULL, "bareflip", GST_RANK_NONE,
      g_type_register_static_simple (parent.type, "TestBareFlip",
          parent.class_size, add_direction, parent.instance_size, NULL, 0));
}

GST_START_TEST (elements_that_hide_their_kind_are_seen)
{
  const gchar *cases[][2] = {
    { "autovideoconvert ! video/x-raw,width=200,height=200," SQUARE,
        "adds borders" },
    { "bareflip", "mirrors" },
  };

  register_bare_flip ();
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) harness =
        new_harness (TEST_CPU, cases[i][0], REDACT);

    assert_refused (harness, new_frame (BOXES_OWN), cases[i][1]);
  }
}
GST_END_TEST

GST_START_TEST (scaling_and_idle_elements_are_followed)
{
  for (gsize i = 0; i < G_N_ELEMENTS (harmless); i++) {
    g_autoptr (GstHarness) harness = new_harness (__i__, harmless[i], REDACT);

    assert_hidden (harness, new_frame (BOXES_OWN), harmless[i]);
    assert_hidden (harness, new_frame (BOXES_FOREIGN), harmless[i]);
  }
}
GST_END_TEST

/* GStreamer 1.28 loses this one, which touches the edge. */
static GstBuffer *
new_frame_with_long_box (void)
{
  GstBuffer *frame = test_spots_buffer (ALL_SPOTS, 0);

  test_attach_roi (
      frame, "face", (CuvRect){ 0, 28, TEST_SPOTS_WIDTH, 24 }, 0.9);
  test_attach_roi (frame, "face", (CuvRect){ 4, 4, 4, 4 }, 0.9);
  return frame;
}

GST_START_TEST (boxes_that_are_dropped_on_the_way_are_still_hidden)
{
  const gchar *chains[] = {
    "videoflip ! videoflip video-direction=auto",
    "videoconvert ! rotate ! videoconvert ! videoscale ! "
    "video/x-raw,width=100,height=40",
    "cudaupload ! video/x-raw(memory:CUDAMemory) ! cudadownload ! video/x-raw",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (chains) - (__i__ == TEST_CPU); i++) {
    g_autofree gchar *flipped =
        g_strconcat (chains[i], " ! videoflip video-direction=180", NULL);
    g_autoptr (GstHarness) harness =
        new_harness (__i__, chains[i], REDACT " require-objects=false");
    g_autoptr (GstHarness) moved =
        new_harness (__i__, flipped, REDACT " require-objects=false");

    assert_hidden (harness, new_frame (BOXES_OWN), chains[i]);
    assert_hidden (harness, new_frame_with_long_box (), chains[i]);
    assert_refused (moved, new_frame_with_long_box (), "videoflip");
  }
}
GST_END_TEST

GST_START_TEST (scaling_does_not_shrink_or_misplace_other_plugins_boxes)
{
  const gchar *chain =
      "videoscale method=nearest-neighbour ! video/x-raw,width=62,height=26";
  g_autoptr (GstHarness) harness =
      new_harness (__i__, chain, REDACT " redact-margin=0");
  GstBuffer *outside = test_spots_buffer (TEST_LEFT_SPOT, 0);

  assert_hidden (harness, new_frame (BOXES_FOREIGN), chain);
  test_attach_roi (outside, "face", (CuvRect){ -10, -10, 60, 60 }, 0.9);
  test_overlay_set (harness, "require-objects", "false");
  assert_hidden (harness, outside, chain);
}
GST_END_TEST

GST_START_TEST (a_compositor_stops_redaction)
{
  const gchar *mixer = "compositor name=m sink_0::xpos=20";
  g_autoptr (GstHarness) own = new_harness (__i__, mixer, REDACT);
  g_autoptr (GstHarness) foreign =
      new_harness (__i__, mixer, REDACT " require-objects=false");

  assert_refused (own, new_frame (BOXES_OWN), "Cannot redact");
  assert_refused (foreign, new_frame (BOXES_FOREIGN), "compositor \"m\" mixes");
}
GST_END_TEST

GST_START_TEST (a_move_is_seen_through_cuda_memory)
{
  g_autoptr (GstHarness) harness = new_harness (__i__,
      "videoflip ! cudaupload ! video/x-raw(memory:CUDAMemory)",
      REDACT " ! cudadownload ! video/x-raw");

  assert_hidden (harness, new_frame (BOXES_OWN), "cudaupload");
  gst_util_set_object_arg (G_OBJECT (test_harness_find (harness, "videoflip")),
      "video-direction", "180");
  assert_refused (harness, new_frame (BOXES_OWN), "videoflip");
}
GST_END_TEST

GST_START_TEST (drawing_warns_once)
{
  g_autoptr (GstHarness) harness =
      new_harness (__i__, "videoflip video-direction=180", "cudavisionoverlay");

  test_assert_no_warning (harness, new_frame (BOXES_NONE));
  gst_buffer_unref (test_paint (harness, new_frame (BOXES_OWN)));
  test_harness_expect (harness, GST_MESSAGE_WARNING, "videoflip");
  test_assert_no_warning (harness, new_frame (BOXES_OWN));
}
GST_END_TEST

static GstHarness *
new_detecting_harness (TestBackend backend, const gchar *before,
    const gchar *search, const gchar *labels)
{
  g_autofree gchar *rest =
      g_strdup_printf ("cudahaardetect profile=\"%s\" search=%s ! " REDACT
                       " show-mask=false labels=\"%s\"",
          test_cascade_file (test_spot_xml), search, labels);

  return new_harness (backend, before, rest);
}

GST_START_TEST (a_move_matters_only_to_what_was_found_before_it)
{
  /* videoflip would leak the mask, in GStreamer 1.28. */
  const gchar *flipped =
      "cudabgfg attach-mask=false ! videoflip video-direction=180";
  g_autoptr (GstHarness) first = new_detecting_harness (
      __i__, "videoflip video-direction=180 ! videocrop top=8", "frame", "");
  g_autoptr (GstHarness) faces =
      new_detecting_harness (__i__, flipped, "frame", "face");
  g_autoptr (GstHarness) all =
      new_detecting_harness (__i__, flipped, "frame", "");
  g_autoptr (GstHarness) guided =
      new_detecting_harness (__i__, flipped, "objects", "face");

  assert_hidden (first, new_frame (BOXES_NONE), "a move before the analysis");
  assert_hidden (faces, new_frame (BOXES_NONE), flipped);
  assert_refused (all, new_frame (BOXES_NONE), "videoflip");
  assert_refused (guided, new_frame (BOXES_NONE), "videoflip");
}
GST_END_TEST

GST_START_TEST (a_search_inside_dropped_boxes_stops_redaction)
{
  /* An idle rotate drops them in every version. */
  const gchar *chain = "videoconvert ! rotate ! videoconvert";

  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstHarness) harness =
        new_detecting_harness (__i__, chain, "objects", "");

    test_overlay_set (harness, "require-objects", i ? "true" : "false");
    assert_refused (harness, new_frame (BOXES_FOREIGN), "search=objects");
  }
}
GST_END_TEST

GST_START_TEST (a_move_that_begins_while_playing_is_seen)
{
  g_autoptr (GstHarness) set = new_harness (__i__, "videoflip", REDACT);
  g_autoptr (GstHarness) tagged =
      new_harness (__i__, "videoflip video-direction=auto", REDACT);
  g_autoptr (GstHarness) resized = new_harness (
      __i__, "videoscale ! video/x-raw,width=100,height=40," SQUARE, REDACT);

  assert_hidden (set, new_frame (BOXES_OWN), "idle");
  gst_util_set_object_arg (G_OBJECT (test_harness_find (set, "videoflip")),
      "video-direction", "horiz");
  assert_refused (set, new_frame (BOXES_OWN), "videoflip");

  assert_hidden (tagged, new_frame (BOXES_OWN), "untagged");
  gst_harness_push_event (tagged,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-180", NULL)));
  assert_refused (tagged, new_frame (BOXES_OWN), "videoflip");

  assert_hidden (resized, new_frame (BOXES_OWN), "of the same shape");
  test_harness_set_video (
      resized, GST_VIDEO_FORMAT_NV12, TEST_SPOTS_WIDTH / 2, TEST_SPOTS_HEIGHT);
  assert_refused (resized, new_frame (BOXES_OWN), "add-borders");
}
GST_END_TEST

/* Between the elements "a" and "b". */
static void
insert (GstHarness *harness, const gchar *description)
{
  GstBin *bin = GST_BIN (harness->element);
  g_autoptr (GstElement) a = gst_bin_get_by_name (bin, "a");
  g_autoptr (GstElement) b = gst_bin_get_by_name (bin, "b");
  GstElement *element = gst_parse_launch (description, NULL);

  gst_element_unlink (a, b);
  gst_bin_add (bin, element);
  fail_unless (gst_element_link_many (a, element, b, NULL));
  gst_element_sync_state_with_parent (element);
}

/* Takes @frame. */
static gboolean
starts_black (GstBuffer *frame)
{
  guint8 first;

  gst_buffer_extract (frame, 0, &first, 1);
  gst_buffer_unref (frame);
  return first <= BLACK;
}

/* No event tells the overlay of it. Its first frame has passed unwatched, and
 * the marks of another element say nothing about that. */
GST_START_TEST (an_element_that_is_put_in_while_playing_is_seen)
{
  const gchar *chains[] = { "identity",
    "cudabgfg attach-mask=false ! videocrop top=8" };

  for (gsize i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autofree gchar *rest =
        g_strdup_printf ("cudahaardetect profile=\"%s\" ! identity name=a ! "
                         "identity name=b ! " REDACT " labels=face",
            test_cascade_file (test_spot_xml));
    g_autoptr (GstHarness) harness = new_harness (__i__, chains[i], rest);

    assert_hidden (harness, new_frame (BOXES_NONE), "unmoved");
    insert (harness, "videoflip video-direction=180");
    fail_unless (starts_black (test_paint (harness, new_frame (BOXES_NONE))));
    assert_refused (harness, new_frame (BOXES_NONE), "videoflip");
  }
}
GST_END_TEST

static GstPadProbeReturn
drop_serialized (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_QUERY_IS_SERIALIZED (GST_PAD_PROBE_INFO_QUERY (info))
      ? GST_PAD_PROBE_DROP
      : GST_PAD_PROBE_OK;
}

/* Keeps frames in the harness's queue, until the probe is removed. */
static gulong
hold_back (GstHarness *harness, GstPad **outlet)
{
  GstElement *queue = test_harness_find (harness, "queue");

  /* Such a query would wait for the queue to drain. */
  gst_pad_add_probe (queue->sinkpads->data, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      drop_serialized, NULL, NULL);
  *outlet = queue->srcpads->data;
  return gst_pad_add_probe (
      *outlet, GST_PAD_PROBE_TYPE_BLOCK_DOWNSTREAM, NULL, NULL, NULL);
}

GST_START_TEST (a_mixer_that_is_put_in_while_playing_is_seen)
{
  g_autoptr (GstHarness) harness = new_harness (
      __i__, "identity name=a ! queue name=b", REDACT " require-objects=false");
  GstBuffer *frame = new_frame (BOXES_FOREIGN);
  guint n_queued = 0;
  GstPad *outlet;
  gulong block;

  assert_hidden (harness, new_frame (BOXES_FOREIGN), "unmixed");
  block = hold_back (harness, &outlet);
  insert (harness, "compositor");
  GST_BUFFER_DURATION (frame) = GST_SECOND / 25;
  gst_harness_push (harness, frame);
  while (n_queued == 0) {
    g_usleep (1000);
    g_object_get (
        GST_PAD_PARENT (outlet), "current-level-buffers", &n_queued, NULL);
  }
  gst_pad_remove_probe (outlet, block);
  fail_unless (starts_black (gst_harness_pull (harness)));
}
GST_END_TEST

/* As when a recording is started, behind a camera that hangs upside down. */
GST_START_TEST (a_late_branch_is_not_hidden_for_a_move_before_its_analysis)
{
  g_autoptr (GstHarness) harness =
      test_harness_new (__i__, "cudahaardetect profile=\"%s\" ! " REDACT,
          test_cascade_file (test_spot_xml));
  g_autoptr (GstElement) camera =
      gst_parse_launch ("videotestsrc num-buffers=1 pattern=white ! "
                        "video/x-raw,format=NV12,width=64,height=48 ! "
                        "videoflip video-direction=180 ! identity name=last",
          NULL);
  g_autoptr (GstElement) last = gst_bin_get_by_name (GST_BIN (camera), "last");
  GstPad *outlet = last->srcpads->data;
  GstPad *inlet = harness->element->sinkpads->data;
  gulong block = gst_pad_add_probe (outlet,
      GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  gboolean is_hidden;

  gst_element_set_state (camera, GST_STATE_PLAYING);
  while (!gst_pad_is_blocking (outlet))
    g_usleep (1000);
  gst_pad_unlink (harness->srcpad, inlet);
  ck_assert_int_eq (
      gst_pad_link_full (outlet, inlet, GST_PAD_LINK_CHECK_NOTHING),
      GST_PAD_LINK_OK);
  gst_pad_remove_probe (outlet, block);
  is_hidden = starts_black (gst_harness_pull (harness));
  gst_element_set_state (camera, GST_STATE_NULL);
  fail_if (is_hidden);
}
GST_END_TEST

static void
select_input (GstHarness *harness, const gchar *name)
{
  GstElement *selector = test_harness_find (harness, "input-selector");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (selector, name);

  g_object_set (selector, "active-pad", pad, NULL);
}

/* The selector is back at its first input when the overlay gets the frame. */
GST_START_TEST (every_input_of_a_selector_is_watched)
{
  g_autoptr (GstHarness) harness = new_harness (__i__,
      "tee name=t ! s.sink_0  t. ! videoflip video-direction=180 ! s.sink_1  "
      "input-selector name=s sync-streams=false ! queue",
      REDACT);
  GstPad *outlet;
  gulong block;

  select_input (harness, "sink_0");
  assert_hidden (harness, new_frame (BOXES_OWN), "the first input");
  block = hold_back (harness, &outlet);
  select_input (harness, "sink_1");
  gst_harness_push (harness, new_frame (BOXES_OWN));
  select_input (harness, "sink_0");
  gst_pad_remove_probe (outlet, block);
  assert_error (harness, 1, "videoflip");
}
GST_END_TEST

GST_START_TEST (a_move_in_another_branch_does_not_matter)
{
  const gchar *chain =
      "tee name=t ! videoflip video-direction=180 ! cudavisionoverlay "
      "show-boxes=false ! fakesink async=false  t.";
  g_autoptr (GstHarness) harness = new_harness (__i__, chain, REDACT);
  g_autoptr (GstBuffer) result = test_paint (harness, new_frame (BOXES_OWN));

  test_harness_expect (harness, GST_MESSAGE_WARNING, "videoflip");
  assert_hidden (harness, new_frame (BOXES_OWN), chain);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, a_move_stops_redaction_and_is_named);
  test_add_on_each_backend (tcase, scaling_and_idle_elements_are_followed);
  test_add_on_each_backend (
      tcase, boxes_that_are_dropped_on_the_way_are_still_hidden);
  test_add_on_each_backend (
      tcase, scaling_does_not_shrink_or_misplace_other_plugins_boxes);
  test_add_on_each_backend (tcase, a_compositor_stops_redaction);
  test_add_on_gpu (tcase, a_move_is_seen_through_cuda_memory);
  test_add_on_each_backend (tcase, drawing_warns_once);
  test_add_on_each_backend (
      tcase, a_move_matters_only_to_what_was_found_before_it);
  test_add_on_each_backend (
      tcase, a_search_inside_dropped_boxes_stops_redaction);
  test_add_on_each_backend (tcase, a_move_that_begins_while_playing_is_seen);
  test_add_on_each_backend (
      tcase, an_element_that_is_put_in_while_playing_is_seen);
  test_add_on_each_backend (
      tcase, a_mixer_that_is_put_in_while_playing_is_seen);
  test_add_on_each_backend (
      tcase, a_late_branch_is_not_hidden_for_a_move_before_its_analysis);
  test_add_on_each_backend (tcase, every_input_of_a_selector_is_watched);
  tcase_add_test (tcase, elements_that_hide_their_kind_are_seen);
  test_add_on_each_backend (tcase, a_move_in_another_branch_does_not_matter);
}

TEST_MAIN ("cudavisionoverlay-geometry", add_tests)
