/* Pictures with spots, and a cascade that finds them. */
#include "support/spots.h"

#include <glib/gstdio.h>

#include "support/cascade-samples.h"

#define DARK 20
#define BRIGHT 220
#define NO_COLOR 128
#define FRAME_TIME (GST_SECOND / 25)

static GHashTable *files;

static void
remove_file (gpointer path)
{
  g_remove (path);
  g_free (path);
}

static void
remove_files (void)
{
  g_hash_table_unref (files);
}

const gchar *
test_cascade_file (const gchar *text)
{
  gchar *path;

  if (!files) {
    files = g_hash_table_new_full (NULL, NULL, NULL, remove_file);
    fail_unless (atexit (remove_files) == 0);
  }
  if (!g_hash_table_contains (files, text)) {
    fail_unless (g_close (g_file_open_tmp (NULL, &path, NULL), NULL));
    fail_unless (g_file_set_contents (path, text, -1, NULL));
    g_hash_table_insert (files, (gpointer) text, path);
  }
  return g_hash_table_lookup (files, text);
}

GstHarness *
test_spots_harness (TestBackend backend, const gchar *chain)
{
  g_autoptr (GString) text = g_string_new (chain);
  g_autofree gchar *detector = g_strdup_printf (
      "cudahaardetect profile=\"%s\"", test_cascade_file (test_spot_xml));
  GstHarness *harness;

  g_string_replace (text, "DETECT", detector, 0);
  harness = test_harness_new (backend,
      backend == TEST_CUDA ? "cudaupload ! video/x-raw(memory:CUDAMemory) ! %s "
                             "! cudadownload"
                           : "%s",
      text->str);
  gst_harness_set_sink_caps_str (harness, "video/x-raw");
  test_harness_set_video (
      harness, GST_VIDEO_FORMAT_NV12, TEST_SPOTS_WIDTH, TEST_SPOTS_HEIGHT);
  return harness;
}

CuvRect
test_spot_box (guint number)
{
  return (CuvRect){ 28 + 66 * (gint) number, 30 + 4 * (gint) number,
    TEST_SPOT_SIDE, TEST_SPOT_SIDE };
}

GstBuffer *
test_spots_buffer (guint spots, guint index)
{
  gsize size = TEST_SPOTS_WIDTH * TEST_SPOTS_HEIGHT;
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size * 3 / 2, NULL);

  gst_buffer_memset (buffer, 0, DARK, size);
  gst_buffer_memset (buffer, size, NO_COLOR, size / 2);
  for (guint i = 0; i < TEST_N_SPOTS; i++) {
    CuvRect box = test_spot_box (i);

    for (gint y = box.y; spots >> i & 1 && y < box.y + box.height; y++)
      gst_buffer_memset (
          buffer, y * TEST_SPOTS_WIDTH + box.x, BRIGHT, box.width);
  }
  GST_BUFFER_PTS (buffer) = index * FRAME_TIME;
  GST_BUFFER_DURATION (buffer) = FRAME_TIME;
  return buffer;
}

GstCudaVisionObject
test_get_object (GstBuffer *buffer, guint id)
{
  GstCudaVisionObject object = { .label = "" };

  fail_unless (gst_cuda_vision_get_object (buffer, id, &object));
  return object;
}

static guint
spot_under (const GstCudaVisionObject *object)
{
  gint x = (gint) (object->x + object->width / 2);
  gint y = (gint) (object->y + object->height / 2);

  for (guint i = 0; i < TEST_N_SPOTS; i++) {
    CuvRect box = test_spot_box (i);

    if (x >= box.x && x < box.x + box.width && y >= box.y &&
        y < box.y + box.height)
      return 1U << i;
  }
  fail ("an object is centred on %d,%d, where there is no spot", x, y);
  return 0;
}

guint
test_spots_found (GstBuffer *buffer)
{
  guint spots = 0;

  for (guint id = 0; id < gst_cuda_vision_get_n_objects (buffer); id++) {
    GstCudaVisionObject object = test_get_object (buffer, id);

    if (g_str_equal (object.label, "face"))
      spots |= spot_under (&object);
  }
  return spots;
}

guint
test_spots_push (GstHarness *harness, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) result = NULL;

  fail_unless_equals_int (gst_harness_push (harness, buffer), GST_FLOW_OK);
  result = gst_harness_pull (harness);
  return test_spots_found (result);
}

guint
test_spots_count (GstHarness *harness, guint spots, guint index)
{
  g_autoptr (GstBuffer) result =
      gst_harness_push_and_pull (harness, test_spots_buffer (spots, index));

  return gst_cuda_vision_get_n_objects (result);
}
