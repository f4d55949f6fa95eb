/* The integer scan on the GPU, against what NCV found in Megamind.avi. */
#include <json-glib/json-glib.h>

#include "support/clip.h"
#include "support/detect.h"

#define FOLDER "data/recordings"
#define N_FRAMES 270
#define FRAME_STEP TEST_AMOUNT (1, 90)

static gboolean
has_box (const GArray *found, JsonArray *numbers)
{
  CuvRect box = { json_array_get_int_element (numbers, 0),
    json_array_get_int_element (numbers, 1),
    json_array_get_int_element (numbers, 2),
    json_array_get_int_element (numbers, 3) };

  for (guint i = 0; i < found->len; i++) {
    if (!memcmp (&g_array_index (found, CuvDetection, i).box, &box, sizeof box))
      return TRUE;
  }
  return FALSE;
}

static gboolean
are_equal (const GArray *found, JsonArray *recorded)
{
  gboolean equal = found->len == json_array_get_length (recorded);

  for (guint i = 0; equal && i < found->len; i++)
    equal = has_box (found, json_array_get_array_element (recorded, i));
  return equal;
}

static void
check_recording (TestBackend backend, const TestClip *clip, const gchar *name)
{
  const gchar *folder = test_shared_path (FOLDER);
  g_autofree gchar *nvbin =
      g_strdup_printf ("%s/frontalface_%s.nvbin", folder, name);
  g_autofree gchar *json =
      g_strdup_printf ("%s/ncv-megamind-%s.json", folder, name);
  g_autoptr (CuvCascade) cascade = cuv_cascade_load (nvbin, NULL);
  g_autoptr (JsonParser) parser = json_parser_new ();
  CuvDetectorSettings settings = { 1.2, 4, .scaling = CUV_SCALING_INTEGER };
  guint compared = 0, equal = 0;

  fail_unless (cascade && json_parser_load_from_file (parser, json, NULL));

  g_autoptr (TestDetector) test = test_detector_new (backend, cascade);
  JsonArray *frames = json_node_get_array (json_parser_get_root (parser));

  test_detector_set_noise (
      test, GST_VIDEO_FORMAT_BGR, clip->width, clip->height, 0);
  for (guint i = FRAME_STEP / 2; i < N_FRAMES; i += FRAME_STEP, compared++) {
    test_clip_fill_picture (clip, i, test->picture);

    g_autoptr (GArray) found = test_detect (test, settings, NULL);

    equal += are_equal (found, json_array_get_array_element (frames, i));
  }
  g_print ("%s: %u of %u frames equal NCV's\n", name, equal, compared);
  fail_unless (100 * equal >= 99 * compared);
}

GST_START_TEST (test_recordings)
{
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_MEGAMIND, N_FRAMES);

  check_recording (__i__, clip, "default");
  check_recording (__i__, clip, "alt");
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  if (test_require_path ("test_recordings", test_shared_path (FOLDER)))
    test_add_on_gpu (tcase, test_recordings);
}

TEST_MAIN ("cascade-scan-recordings", add_tests)
