/* Detectors search the picture as a player shows it. */
#include "config.h"

#include "frame/rect.h"
#include "support/findings.h"
#include "support/stream.h"

/* Of the upright picture. */
#define WIDTH 72
#define HEIGHT 40

typedef struct
{
  const gchar *tag, *direction;
  /* Where the upright picture's top left pixel is stored, as shares of the
   * frame, and the way in which its rows and columns run from there. */
  gint corner[2], right[2], down[2];
} Storage;

static const Storage storages[] = {
  { "rotate-0", "identity", { 0, 0 }, { 1, 0 }, { 0, 1 } },
  { "rotate-90", "90r", { 0, 1 }, { 0, -1 }, { 1, 0 } },
  { "rotate-180", "180", { 1, 1 }, { -1, 0 }, { 0, -1 } },
  { "rotate-270", "90l", { 1, 0 }, { 0, 1 }, { -1, 0 } },
  { "flip-rotate-0", "horiz", { 1, 0 }, { -1, 0 }, { 0, 1 } },
  { "flip-rotate-180", "vert", { 0, 1 }, { 1, 0 }, { 0, -1 } },
  { "flip-rotate-270", "ul-lr", { 0, 0 }, { 0, 1 }, { 1, 0 } },
  { "flip-rotate-90", "ur-ll", { 1, 1 }, { 0, -1 }, { -1, 0 } },
};
#define UPRIGHT (&storages[0])
#define SIDEWAYS (&storages[1])
#define UPSIDE_DOWN (&storages[2])
#define SIDEWAYS_MIRRORED (&storages[7])

static CuvRect
store_box (const Storage *storage, CuvRect box)
{
  gint start[2], length[2];

  for (gint axis = 0; axis < 2; axis++) {
    gint right = storage->right[axis], down = storage->down[axis];
    gint extent = box.width * right + box.height * down;

    start[axis] = storage->corner[axis] * (right ? WIDTH : HEIGHT) +
        box.x * right + box.y * down + MIN (extent, 0);
    length[axis] = ABS (extent);
  }
  return (CuvRect){ start[0], start[1], length[0], length[1] };
}

static GstVideoInfo
store_video (const Storage *storage)
{
  CuvRect size = store_box (storage, (CuvRect){ 0, 0, WIDTH, HEIGHT });

  return test_video (GST_VIDEO_FORMAT_BGRx, size.width, size.height);
}

/* Two bright bars on a dark ground, which no turn leaves as they are. */
static GstBuffer *
store_picture (const Storage *storage)
{
  static const CuvRect bars[] = { { 12, 6, 12, 14 }, { 48, 20, 12, 12 } };
  GstVideoInfo info = store_video (storage);
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info.size, NULL);

  gst_buffer_memset (buffer, 0, 20, info.size);
  for (guint i = 0; i < G_N_ELEMENTS (bars); i++) {
    CuvRect bar = store_box (storage, bars[i]);

    for (gint y = bar.y; y < bar.y + bar.height; y++)
      gst_buffer_memset (
          buffer, y * info.stride[0] + 4 * bar.x, 220, 4 * bar.width);
  }
  return buffer;
}

static GstEvent *
new_tag (const gchar *orientation, GstTagScope scope)
{
  GstTagList *tags =
      gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL);

  gst_tag_list_set_scope (tags, scope);
  return gst_event_new_tag (tags);
}

static void
send_tag (TestStream *stream, const gchar *orientation)
{
  fail_unless (gst_harness_push_event (
      stream->harness, new_tag (orientation, GST_TAG_SCOPE_STREAM)));
}

/* @before and @after go round the subject's description. */
static TestStream *
start (const TestSubject *subject, const gchar *before, const gchar *after,
    const Storage *storage)
{
  g_autofree gchar *description =
      g_strjoin (" ", before, subject->description, after, NULL);
  TestStream *stream =
      test_stream_new (&(TestSubject){ g_intern_string (description),
          subject->backend, subject->in_cuda_memory });

  test_stream_set_video (stream, store_video (storage));
  return stream;
}

static gint
compare_boxes (gconstpointer a, gconstpointer b)
{
  return cuv_rect_compare (a, b);
}

/* The boxes of @buffer, as if stored in @storage. */
static gchar *
list_boxes (GstBuffer *buffer, const Storage *storage)
{
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (CuvRect));
  GString *text = g_string_new (NULL);
  GstCudaVisionObject object;

  for (guint id = 0; gst_cuda_vision_get_object (buffer, id, &object); id++) {
    CuvRect box = store_box (storage,
        (CuvRect){ (gint) object.x, (gint) object.y, (gint) object.width,
            (gint) object.height });

    g_array_append_val (boxes, box);
  }
  g_array_sort (boxes, compare_boxes);
  for (guint i = 0; i < boxes->len; i++) {
    CuvRect box = g_array_index (boxes, CuvRect, i);

    g_string_append_printf (
        text, "%dx%d at %d,%d; ", box.width, box.height, box.x, box.y);
  }
  return g_string_free (text, FALSE);
}

/* Takes @buffer. */
static gchar *
find (TestStream *stream, GstBuffer *buffer, const Storage *storage)
{
  test_stream_push (stream, test_stream_place (stream, &stream->info, buffer));
  return list_boxes (stream->last, storage);
}

/* Pushes a picture that is stored as @sent, and reaches the detector as
 * @arrived. It must give the boxes of the upright picture. */
static void
expect_upright_boxes (const TestSubject *subject, TestStream *stream,
    const Storage *sent, const Storage *arrived)
{
  TestSubject on_cpu = test_reference_of (subject);
  g_autoptr (TestStream) plain = start (&on_cpu, "", "", UPRIGHT);
  g_autofree gchar *expected = find (plain, store_picture (UPRIGHT), arrived);
  g_autofree gchar *found = find (stream, store_picture (sent), UPRIGHT);

  fail_unless (*expected);
  fail_unless (g_str_equal (found, expected), "%s on %s: %s, not %s",
      stream->subject.description, sent->tag, found, expected);
}

static void
check_each_detector (
    TestBackend backend, TestSubjectFunc check, gboolean on_gpu)
{
  TestSubject subject = { test_edge_detector (0), backend,
    on_gpu && backend == TEST_CUDA };

  check (&subject);
#ifdef HAVE_ONNX
  subject.description = test_face_detector ();
  check (&subject);
#endif
}

static void
check_tags_and_directions (const TestSubject *subject)
{
  g_autoptr (TestStream) tagged = start (subject, "", "", UPRIGHT);
  g_autoptr (TestStream) told = start (subject, "", "name=detector", UPRIGHT);
  g_autoptr (GstElement) detector =
      gst_bin_get_by_name (GST_BIN (told->harness->element), "detector");

  send_tag (told, SIDEWAYS->tag);
  for (guint i = 0; i < G_N_ELEMENTS (storages); i++) {
    const Storage *storage = &storages[i];

    test_stream_set_video (tagged, store_video (storage));
    send_tag (tagged, storage->tag);
    expect_upright_boxes (subject, tagged, storage, storage);

    test_stream_set_video (told, store_video (storage));
    gst_util_set_object_arg (
        G_OBJECT (detector), "video-direction", storage->direction);
    expect_upright_boxes (subject, told, storage, storage);
  }
}

GST_START_TEST (every_orientation_gives_the_upright_boxes)
{
  check_each_detector (__i__, check_tags_and_directions, TRUE);
}
GST_END_TEST

static void
check_lifetime_of_tags (const TestSubject *subject)
{
  g_autoptr (TestStream) stream = start (subject, "", "", UPRIGHT);
  GstHarness *harness = stream->harness;

  gst_harness_push_event (
      harness, new_tag (UPSIDE_DOWN->tag, GST_TAG_SCOPE_GLOBAL));
  expect_upright_boxes (subject, stream, UPSIDE_DOWN, UPSIDE_DOWN);

  send_tag (stream, storages[5].tag);
  gst_harness_push_event (
      harness, new_tag (UPSIDE_DOWN->tag, GST_TAG_SCOPE_GLOBAL));
  gst_harness_push_event (harness,
      gst_event_new_tag (gst_tag_list_new (GST_TAG_BITRATE, 1000U, NULL)));
  expect_upright_boxes (subject, stream, &storages[5], &storages[5]);

  gst_harness_push_event (harness, gst_event_new_stream_start ("next clip"));
  expect_upright_boxes (subject, stream, UPRIGHT, UPRIGHT);
}

GST_START_TEST (a_tag_lasts_as_long_as_its_stream)
{
  check_each_detector (__i__, check_lifetime_of_tags, TRUE);
}
GST_END_TEST

static void
check_flips (const TestSubject *subject)
{
  static const struct
  {
    const gchar *before;
    const Storage *arrived;
  } cases[] = {
    { "videoflip video-direction=90r !", UPRIGHT },
    { "videoflip video-direction=90r ! identity ! tee ! videoconvert !",
        UPRIGHT },
    { "videoflip !", SIDEWAYS },
    { "videoflip video-direction=horiz !", SIDEWAYS_MIRRORED },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestStream) stream =
        start (subject, cases[i].before, "", SIDEWAYS);

    send_tag (stream, SIDEWAYS->tag);
    expect_upright_boxes (subject, stream, SIDEWAYS, cases[i].arrived);
  }
  /* So videoflip confirms the table. */
  for (guint i = 0; i < G_N_ELEMENTS (storages); i++) {
    g_autoptr (TestStream) stream = start (subject,
        "identity ! ( videoflip video-direction=auto ) !", "", &storages[i]);

    send_tag (stream, storages[i].tag);
    expect_upright_boxes (subject, stream, &storages[i], UPRIGHT);
  }
}

GST_START_TEST (a_flip_that_turns_outdates_the_tag)
{
  check_each_detector (__i__, check_flips, FALSE);
}
GST_END_TEST

static void
check_changing_flip (const TestSubject *subject)
{
  g_autoptr (TestStream) stream = start (subject, "videoflip !", "", UPRIGHT);
  GstElement *flip = test_harness_find (stream->harness, "videoflip");

  send_tag (stream, UPSIDE_DOWN->tag);
  expect_upright_boxes (subject, stream, UPSIDE_DOWN, UPSIDE_DOWN);
  gst_util_set_object_arg (G_OBJECT (flip), "video-direction", "180");
  expect_upright_boxes (subject, stream, UPSIDE_DOWN, UPRIGHT);
}

GST_START_TEST (a_flip_is_followed_while_playing)
{
  check_each_detector (__i__, check_changing_flip, FALSE);
}
GST_END_TEST

/* The tag does not come again, as the pads behind the flip have it already. */
GST_START_TEST (a_flip_may_be_put_in_and_taken_out)
{
  TestSubject subject = { test_edge_detector (0), __i__, FALSE };
  g_autoptr (TestStream) stream =
      start (&subject, "identity name=a ! identity name=b !", "", UPRIGHT);
  GstBin *bin = GST_BIN (stream->harness->element);
  g_autoptr (GstElement) a = gst_bin_get_by_name (bin, "a");
  g_autoptr (GstElement) b = gst_bin_get_by_name (bin, "b");
  GstElement *flip = gst_element_factory_make_full (
      "videoflip", "video-direction", GST_VIDEO_ORIENTATION_180, NULL);

  send_tag (stream, UPSIDE_DOWN->tag);
  expect_upright_boxes (&subject, stream, UPSIDE_DOWN, UPSIDE_DOWN);
  gst_element_unlink (a, b);
  gst_bin_add (bin, flip);
  fail_unless (gst_element_link_many (a, flip, b, NULL));
  gst_element_sync_state_with_parent (flip);
  expect_upright_boxes (&subject, stream, UPSIDE_DOWN, UPRIGHT);

  gst_element_set_state (flip, GST_STATE_NULL);
  gst_bin_remove (bin, flip);
  fail_unless (gst_element_link (a, b));
  expect_upright_boxes (&subject, stream, UPSIDE_DOWN, UPSIDE_DOWN);
}
GST_END_TEST

static void
check_later_tag (const TestSubject *subject)
{
  g_autoptr (TestStream) stream =
      start (subject, "videoflip video-direction=90l !", "", UPRIGHT);
  GstElement *flip = test_harness_find (stream->harness, "videoflip");

  fail_unless (gst_pad_push_event (
      flip->srcpads->data, new_tag (SIDEWAYS->tag, GST_TAG_SCOPE_STREAM)));
  expect_upright_boxes (subject, stream, UPRIGHT, SIDEWAYS);
}

GST_START_TEST (a_tag_from_behind_the_flip_counts)
{
  check_each_detector (__i__, check_later_tag, FALSE);
}
GST_END_TEST

/* The queue holds the tag back until another has replaced it upstream. */
GST_START_TEST (a_flip_is_found_behind_a_queue)
{
  TestSubject subject = { test_edge_detector (0), __i__, FALSE };
  g_autoptr (TestStream) plain = start (&subject, "", "", UPRIGHT);
  g_autoptr (TestStream) stream =
      start (&subject, "videoflip video-direction=90r ! queue !", "", SIDEWAYS);
  GstHarness *harness = stream->harness;
  GstPad *outlet = test_harness_find (harness, "queue")->srcpads->data;
  gulong block = gst_pad_add_probe (
      outlet, GST_PAD_PROBE_TYPE_BLOCK_DOWNSTREAM, NULL, NULL, NULL);
  g_autoptr (GstBuffer) result = NULL;
  g_autofree gchar *expected = find (plain, store_picture (UPRIGHT), UPRIGHT);
  g_autofree gchar *found = NULL;

  send_tag (stream, SIDEWAYS->tag);
  gst_harness_push_event (harness,
      gst_event_new_tag (gst_tag_list_new (GST_TAG_BITRATE, 1000U, NULL)));
  gst_pad_remove_probe (outlet, block);
  result = gst_harness_push_and_pull (harness, store_picture (SIDEWAYS));
  found = list_boxes (result, UPRIGHT);
  /* A failure would otherwise wait for the queue's thread. */
  g_clear_pointer (&stream, test_stream_free);
  fail_unless_equals_string (found, expected);
}
GST_END_TEST

/* Pixels twice as long along @axis, so that the picture has half as many. */
static GstBuffer *
squeeze (TestStream *stream, const Storage *storage, gint axis)
{
  g_autoptr (GstBuffer) whole = store_picture (storage);
  GstVideoInfo full = store_video (storage);
  GstVideoInfo half = test_video (
      GST_VIDEO_FORMAT_BGRx, full.width >> !axis, full.height >> axis);
  guint32 *pixels = g_malloc (half.size);

  for (gint i = 0; i < half.width * half.height; i++)
    gst_buffer_extract (whole,
        (i / half.width << axis) * full.stride[0] +
            4 * (i % half.width << !axis),
        &pixels[i], 4);
  half.par_n = 1 << !axis;
  half.par_d = 1 << axis;
  test_stream_set_video (stream, half);
  return gst_buffer_new_wrapped (pixels, half.size);
}

/* Whether @buffer has @object, if it is squeezed along @axis. */
static gboolean
has_squeezed (GstBuffer *buffer, GstCudaVisionObject object, gint axis)
{
  GstCudaVisionObject other;

  for (guint id = 0; gst_cuda_vision_get_object (buffer, id, &other); id++) {
    if (ABS ((gint) ((other.x << !axis) - object.x)) <= 3 &&
        ABS ((gint) ((other.y << axis) - object.y)) <= 3 &&
        ABS ((gint) ((other.width << !axis) - object.width)) <= 4 &&
        ABS ((gint) ((other.height << axis) - object.height)) <= 4)
      return TRUE;
  }
  return FALSE;
}

static void
check_long_pixels (const TestSubject *subject)
{
  for (guint i = 0; i < 4; i++) {
    const Storage *storage = i < 2 ? UPRIGHT : SIDEWAYS;
    g_autoptr (TestStream) stream = start (subject, "", "", storage);
    g_autoptr (GstBuffer) square = NULL;
    GstCudaVisionObject object;
    gint axis = i % 2;
    guint id = 0;

    send_tag (stream, storage->tag);
    g_free (find (stream, store_picture (storage), UPRIGHT));
    square = gst_buffer_ref (stream->last);
    g_free (find (stream, squeeze (stream, storage, axis), UPRIGHT));
    for (; gst_cuda_vision_get_object (square, id, &object); id++)
      fail_unless (has_squeezed (stream->last, object, axis), "case %u", i);
    fail_unless (id > 0);
  }
}

GST_START_TEST (long_pixels_are_made_square)
{
  check_each_detector (__i__, check_long_pixels, TRUE);
}
GST_END_TEST

/* A mask and a parent that leave out the second bar. */
static GstBuffer *
store_marked_picture (const Storage *storage)
{
  GstBuffer *buffer = store_picture (storage);
  GstVideoInfo info = store_video (storage);
  CuvRect area = store_box (storage, (CuvRect){ 10, 2, 26, 24 });

  test_attach_mask (buffer, info.width / 2, info.height / 2,
      (CuvRect){ area.x / 2, area.y / 2, area.width / 2, area.height / 2 }, "");
  test_attach_object (buffer, info.width, info.height, "face", area);
  return buffer;
}

GST_START_TEST (masks_and_parents_turn_with_the_picture)
{
  static const gchar *const searches[] = { "search=objects",
    "search=motion full-scan-interval=0" };
  TestSubject subject = { test_edge_detector (0), __i__, FALSE };

  for (guint s = 0; s < G_N_ELEMENTS (searches); s++) {
    g_autoptr (TestStream) plain = start (&subject, "", searches[s], UPRIGHT);
    g_autoptr (TestStream) stream = start (&subject, "", searches[s], UPRIGHT);

    for (guint i = 1; i < G_N_ELEMENTS (storages); i++) {
      g_autofree gchar *expected =
          find (plain, store_marked_picture (UPRIGHT), &storages[i]);
      g_autofree gchar *found = NULL;

      test_stream_set_video (stream, store_video (&storages[i]));
      send_tag (stream, storages[i].tag);
      found = find (stream, store_marked_picture (&storages[i]), UPRIGHT);
      fail_unless (gst_cuda_vision_get_n_objects (plain->last) > 1);
      fail_unless_equals_string (found, expected);
    }
  }
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, every_orientation_gives_the_upright_boxes);
  test_add_on_each_backend (tcase, a_tag_lasts_as_long_as_its_stream);
  test_add_on_each_backend (tcase, a_flip_that_turns_outdates_the_tag);
  test_add_on_each_backend (tcase, a_flip_is_followed_while_playing);
  test_add_on_each_backend (tcase, a_flip_may_be_put_in_and_taken_out);
  test_add_on_each_backend (tcase, a_tag_from_behind_the_flip_counts);
  test_add_on_each_backend (tcase, a_flip_is_found_behind_a_queue);
  test_add_on_each_backend (tcase, long_pixels_are_made_square);
  test_add_on_each_backend (tcase, masks_and_parents_turn_with_the_picture);
}

TEST_MAIN ("orientation", add_tests)
