/* CUDA finds what the CPU finds. */
#include <gio/gio.h>
#include <glib/gstdio.h>

#include "support/clip.h"
#include "support/detect.h"

#define FACES "haarcascades/haarcascade_frontalface_default.xml"
#define ARCHIVE "data/cascades.tar.xz"
/* Stock cascades find little in most pictures; their first stages find a lot.
 */
#define FEW_STAGES 2

typedef struct
{
  TestDetector *on[2];
  const gchar *name;
} Pair;

static Pair
pair_new (const CuvCascade *cascade, const gchar *name)
{
  return (Pair){ { test_detector_new (TEST_CPU, cascade),
                     test_detector_new (TEST_CUDA, cascade) },
    name };
}

static void
pair_clear (Pair *pair)
{
  test_detector_free (pair->on[TEST_CPU]);
  test_detector_free (pair->on[TEST_CUDA]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

static void
show_noise (Pair *pair, GstVideoFormat format, gint width, gint height)
{
  for (gint i = 0; i < 2; i++)
    test_detector_set_noise (pair->on[i], format, width, height, width);
}

static void
show_clip (Pair *pair, const TestClip *clip, gint width, gint height)
{
  show_noise (pair, GST_VIDEO_FORMAT_BGR, width, height);
  for (gint i = 0; i < 2; i++)
    test_clip_fill_picture (clip, clip->n_frames - 1, pair->on[i]->picture);
}

/* Returns the number of objects. */
static guint
compare (Pair *pair, CuvDetectorSettings settings)
{
  g_autoptr (GArray) cpu = test_detect (pair->on[TEST_CPU], settings, NULL);
  g_autoptr (GArray) cuda = test_detect (pair->on[TEST_CUDA], settings, NULL);

  test_detections_expect (cuda, cpu, pair->name);
  return cpu->len;
}

static guint
compare_scans (Pair *pair, gdouble factor)
{
  compare (pair,
      (CuvDetectorSettings){
          factor, .scaling = CUV_SCALING_INTEGER, .pixel_step = 2 });
  return compare (pair, (CuvDetectorSettings){ .scale_factor = factor });
}

static CuvCascade *
first_stages (const CuvCascade *cascade)
{
  CuvCascade draft = *cascade;

  draft.n_stages = MIN (draft.n_stages, FEW_STAGES);
  draft.n_trees = draft.stages[draft.n_stages - 1].first_tree +
      draft.stages[draft.n_stages - 1].n_trees;
  return cuv_cascade_new (&draft, NULL);
}

static guint
compare_file (const CuvCascade *cascade, const gchar *name, TestClip *clip)
{
  g_autoptr (CuvCascade) start = first_stages (cascade);
  guint hits;

  fail_unless (start != NULL);
  {
    g_auto (Pair) pair = pair_new (cascade, name);

    show_clip (&pair, clip, 541, 383);
    hits = compare (&pair, (CuvDetectorSettings){ .scale_factor = 1.25 });
  }

  g_auto (Pair) pair = pair_new (start, name);
  guint early_hits;

  show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, TEST_AMOUNT (151, 101),
      TEST_AMOUNT (133, 99));
  early_hits = compare_scans (&pair, 1.5);
  show_clip (&pair, clip, TEST_AMOUNT (333, 167), TEST_AMOUNT (250, 125));
  early_hits += compare_scans (&pair, 1.5);
  fail_unless (early_hits > 0, "%s: no hits to compare", name);
  return hits;
}

/* Returns the number of files that load. */
static guint
compare_folder (const gchar *folder)
{
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_MEGAMIND, 3);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint files = 0, hits = 0;

  fail_unless (dir != NULL, "%s is missing", folder);
  for (const gchar *name; (name = g_dir_read_name (dir));) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);
    g_autoptr (CuvCascade) cascade = cuv_cascade_load (path, NULL);

    if (cascade) {
      hits += compare_file (cascade, name, clip);
      files++;
    }
  }
  fail_unless (hits > 0);
  return files;
}

GST_START_TEST (test_stock_files)
{
  fail_unless (compare_folder (test_opencv_path ("haarcascades")) >= 17);
  fail_unless (compare_folder (test_opencv_path ("lbpcascades")) >= 5);
}
GST_END_TEST

static void
run_tool (const gchar *const *arguments)
{
  g_autoptr (GSubprocess) tool = g_subprocess_newv (arguments, 0, NULL);

  fail_unless (tool && g_subprocess_wait_check (tool, NULL, NULL), "%s failed",
      arguments[0]);
}

GST_START_TEST (test_collected_files)
{
  g_autofree gchar *folder = g_dir_make_tmp ("cascades-XXXXXX", NULL);

  run_tool ((const gchar *[]){ "tar", "xf", test_shared_path (ARCHIVE), "-C",
      folder, "--strip-components=1", NULL });
  fail_unless_equals_int (compare_folder (folder), 10);
  run_tool ((const gchar *[]){ "rm", "-r", folder, NULL });
}
GST_END_TEST

GST_START_TEST (test_large_faces)
{
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_MEGAMIND, 3);
  g_autoptr (CuvCascade) cascade = test_cascade_stock (FACES);
  g_auto (Pair) pair = pair_new (cascade, FACES);
  CuvDetectorSettings settings = { 1.3, .min_neighbors = 2, .min_width = 80 };

  show_clip (&pair, clip, 766, 570);
  fail_unless_equals_int (compare (&pair, settings), 2);
  show_clip (&pair, clip, 33, 17);
  fail_unless_equals_int (compare (&pair, settings), 0);
}
GST_END_TEST

/* The size of the picture decides that of the tiles. */
GST_START_TEST (test_all_faces)
{
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_MEGAMIND, 3);
  g_autoptr (CuvCascade) cascade = test_cascade_stock (FACES);
  g_auto (Pair) pair = pair_new (cascade, FACES);

  show_clip (&pair, clip, 766, 570);
  fail_unless (compare_scans (&pair, 1.2) > 20);
  show_clip (&pair, clip, TEST_AMOUNT (1919, 959), TEST_AMOUNT (1079, 539));
  fail_unless (
      compare (&pair, (CuvDetectorSettings){ .scale_factor = 1.4 }) > 20);
}
GST_END_TEST

/* Those with over 500 nodes have deep stages. */
GST_START_TEST (test_random_cascades)
{
  static const TestCascadeShape shapes[] = {
    { CUV_CASCADE_HAAR, 4, 3, .n_stages = 3, .n_trees = 4 },
    { CUV_CASCADE_HAAR, 21, 13, .n_stages = 3, .n_trees = 260, .n_rects = 3 },
    { CUV_CASCADE_HAAR, 10, 27, .n_stages = 8, .n_trees = 80, .tilted = TRUE },
    { CUV_CASCADE_HAAR, 16, 16, .n_stages = 5, .n_trees = 170, .n_nodes = 3,
        .tilted = TRUE },
    { CUV_CASCADE_HAAR, 15, 11, .n_stages = 8, .n_trees = 21, .n_nodes = 4,
        .n_rects = 3 },
    { CUV_CASCADE_HAAR, 11, 15, .n_stages = 3, .n_trees = 5, .n_nodes = 5 },
    { CUV_CASCADE_HAAR, 12, 9, .n_stages = 4, .n_trees = 3, .n_rects = 31 },
    { CUV_CASCADE_HAAR, 19, 14, .n_stages = 3, .n_trees = 4,
        .wild_leaves = TRUE },
    { CUV_CASCADE_HAAR, 14, 19, .n_stages = 8, .n_trees = 80,
        .wild_leaves = TRUE },
    { CUV_CASCADE_LBP, 9, 17, .n_stages = 5, .n_trees = 170 },
    { CUV_CASCADE_LBP, 24, 12, .n_stages = 3, .n_trees = 5, .n_nodes = 2 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autoptr (CuvCascade) cascade = test_cascade_random (shapes[i], i);
    g_autofree gchar *name = g_strdup_printf ("shape %u", i);
    g_auto (Pair) pair = pair_new (cascade, name);

    show_noise (&pair, GST_VIDEO_FORMAT_NV12, 117, 83);
    fail_unless (compare_scans (&pair, 1.5) > 10, "%s has no hits", name);
    show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, 33, 17);
    compare_scans (&pair, 1.1);
    compare (&pair, (CuvDetectorSettings){ 1.1, .pixel_step = 1 });
  }
}
GST_END_TEST

/* Later stages may be longer than a tile's copy of the stumps. */
GST_START_TEST (test_long_early_stage)
{
  g_autoptr (CuvCascade) even =
      test_cascade_random ((TestCascadeShape){ CUV_CASCADE_HAAR, 14, 14,
                               .n_stages = 1, .n_trees = 300 },
          1);
  CuvCascade draft = *even;

  draft.n_stages = 3;
  draft.stages =
      (CuvCascadeStage[]){ { 0, 5, 0 }, { 5, 200, 0 }, { 205, 95, 0 } };

  g_autoptr (CuvCascade) cascade = cuv_cascade_new (&draft, NULL);
  g_auto (Pair) pair = pair_new (cascade, "long stage");

  show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, 117, 83);
  fail_unless (compare_scans (&pair, 1.5) > 10);
}
GST_END_TEST

/* The usual features are added up as integers, but not these relatives. */
GST_START_TEST (test_unusual_weights)
{
  static const gfloat factors[] = { 1, -1, 0, 1.25F, 1234567 };
  g_autoptr (CuvCascade) stock = test_cascade_stock (FACES);
  g_autoptr (CuvCascade) start = first_stages (stock);
  guint hits = 0;

  for (guint i = 0; i < G_N_ELEMENTS (factors); i++) {
    g_autofree CuvCascadeRect *rects =
        g_memdup2 (start->rects, start->n_rects * sizeof *rects);
    CuvCascade draft = *start;

    for (guint n = 0; n < 4; n++)
      rects[start->nodes[n].feature.first_rect + 1].weight *= factors[i];
    draft.rects = rects;

    g_autoptr (CuvCascade) cascade = cuv_cascade_new (&draft, NULL);
    g_auto (Pair) pair = pair_new (cascade, "unusual weights");

    show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, 117, 83);
    hits += compare_scans (&pair, 1.5);
  }
  fail_unless (hits > 100);
}
GST_END_TEST

/* Rows that start at a word are read in words, up to a scale of 3. */
GST_START_TEST (test_aligned_rows)
{
  static const gint widths[] = { 7, 8, 9, 200, 201, 202, 203 };
  g_autoptr (CuvCascade) cascade = test_cascade_random (
      (TestCascadeShape){ CUV_CASCADE_HAAR, 5, 4, .n_stages = 2, .n_trees = 3 },
      1);
  g_auto (Pair) pair = pair_new (cascade, "aligned rows");

  for (guint w = 0; w < G_N_ELEMENTS (widths); w++) {
    show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, widths[w], 41);
    fail_unless (
        compare (&pair, (CuvDetectorSettings){ .scale_factor = 1.2 }) > 0);
  }
}
GST_END_TEST

/* Stripes with a deviation from just below that of a flat window to above. */
GST_START_TEST (test_faint_contrast)
{
  g_autoptr (CuvCascade) cascade = test_cascade_pass_all (10, 10);
  g_auto (Pair) pair = pair_new (cascade, "faint contrast");

  show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, 128, 32);
  for (gint swing = 9; swing <= 12; swing++) {
    for (gint i = 0; i < 2; i++) {
      TestPicture *picture = pair.on[i]->picture;

      /* The middles of the tiles have the mean. */
      for (gsize at = 0; at < picture->info.size; at++)
        picture->bytes[at] =
            at / 128 == 16 ? 100 : 100 + (at % 2 ? swing : -swing);
      test_picture_upload (picture);
    }

    guint hits = compare (&pair, (CuvDetectorSettings){ .scale_factor = 1.2 });

    fail_unless (swing == 10 || (hits > 0) == (swing > 10));
  }
}
GST_END_TEST

/* From those that just fit into shared memory to those that never do. */
GST_START_TEST (test_large_windows)
{
  static const TestCascadeShape shapes[] = {
    { CUV_CASCADE_HAAR, 100, 100, .n_stages = 3, .n_trees = 260 },
    { CUV_CASCADE_HAAR, 150, 150, .n_stages = 3, .n_trees = 5 },
    { CUV_CASCADE_HAAR, 255, 255, .n_stages = 3, .n_trees = 260,
        .tilted = TRUE },
    { CUV_CASCADE_LBP, 1024, 40, .n_stages = 3, .n_trees = 5 },
    { CUV_CASCADE_HAAR, 3, 1024, .n_stages = 3, .n_trees = 5 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autoptr (CuvCascade) cascade = test_cascade_random (shapes[i], i);
    g_auto (Pair) pair = pair_new (cascade, "large window");

    show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, shapes[i].width + 75,
        shapes[i].height + 9);
    fail_unless (compare_scans (&pair, 1.02) > 0, "shape %u has no hits", i);
  }
}
GST_END_TEST

GST_START_TEST (test_formats_and_sizes)
{
  static const gint sizes[][2] = { { 1, 1 }, { 2, 2 }, { 5, 4 }, { 33, 17 } };
  g_autoptr (CuvCascade) cascade = test_cascade_random (
      (TestCascadeShape){ CUV_CASCADE_HAAR, 5, 4, .n_stages = 2, .n_trees = 3 },
      1);
  g_auto (Pair) pair = pair_new (cascade, "formats");

  for (guint f = 0; f < test_n_formats; f++) {
    guint hits = 0;

    for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
      show_noise (&pair, test_formats[f], sizes[s][0], sizes[s][1]);
      hits += compare_scans (&pair, 1.6);
    }
    fail_unless (hits > 0);
  }
  show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, 8192, 5);
  fail_unless (compare_scans (&pair, 1.2) > 100);
  show_noise (&pair, GST_VIDEO_FORMAT_GRAY8, 6, 8192);
  fail_unless (compare_scans (&pair, 1.2) > 100);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_gpu (tcase, test_large_faces);
  test_add_on_gpu (tcase, test_all_faces);
  test_add_on_gpu (tcase, test_random_cascades);
  test_add_on_gpu (tcase, test_long_early_stage);
  test_add_on_gpu (tcase, test_unusual_weights);
  test_add_on_gpu (tcase, test_aligned_rows);
  test_add_on_gpu (tcase, test_faint_contrast);
  test_add_on_gpu (tcase, test_large_windows);
  test_add_on_gpu (tcase, test_formats_and_sizes);
  test_add_on_gpu (tcase, test_stock_files);
  if (test_require_path ("test_collected_files", test_shared_path (ARCHIVE)))
    test_add_on_gpu (tcase, test_collected_files);
}

TEST_MAIN ("cascade-scan-equality", add_tests)
