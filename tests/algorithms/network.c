/* The face finder computes what the graph says, alike on both back ends. */
#include <math.h>

#include "frame/pixel.h"
#include "support/network-reference.h"
#include "support/network-samples.h"
#include "support/picture.h"
#include "support/suite.h"

#define SPOT 12
#define BOX 48

static const CuvFaceSettings every_cell = { 0, 1, FALSE };
static const CuvFaceSettings usual = { 0.6F, 0.3F, TRUE };

static const gchar *const models[] = {
  "data/models/face_detection_yunet_2023mar.onnx",
  "data/models/yunet_n_dynamic.onnx",
};

typedef struct
{
  CuvBackend *backend;
  CuvNetwork *network;
  CuvFaceFinder *finder;
} Rig;

static Rig
rig_new (CuvBackend *backend, GBytes *model)
{
  g_autoptr (GError) error = NULL;
  Rig rig = { .backend = backend };

  rig.network = cuv_network_parse (
      g_bytes_get_data (model, NULL), g_bytes_get_size (model), &error);
  fail_unless (rig.network, "%s", error ? error->message : "");
  rig.finder = cuv_face_finder_new (backend, rig.network, NULL);
  fail_unless (rig.finder);
  return rig;
}

static void
rig_clear (Rig *rig)
{
  cuv_face_finder_free (rig->finder);
  cuv_network_free (rig->network);
  cuv_backend_free (rig->backend);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static const CuvFaces *
find (Rig *rig, const CuvFaceSettings *settings, const CuvFrame *frame)
{
  g_autoptr (GError) error = NULL;
  const CuvFaces *faces =
      cuv_face_finder_run (rig->finder, settings, frame, &error);

  fail_unless (faces, "%s", error ? error->message : "");
  return faces;
}

static GBytes *
random_model (guint32 seed)
{
  g_autoptr (TestGraph) graph = test_graph_new_random (seed);

  return test_graph_pack (graph);
}

static GBytes *
real_model (guint index)
{
  gchar *data;
  gsize size;

  fail_unless (g_file_get_contents (
      test_shared_path (models[index]), &data, &size, NULL));
  return g_bytes_new_take (data, size);
}

static gboolean
are_close (const CuvFace *a, const CuvFace *b)
{
  const gfloat slack = 0.002F + 1e-4F * MAX (a->width, a->height);
  gfloat worst = fmaxf (fmaxf (fabsf (a->x - b->x), fabsf (a->y - b->y)),
      fmaxf (fabsf (a->width - b->width), fabsf (a->height - b->height)));

  for (gint i = 0; i < CUV_N_LANDMARKS && worst < slack; i++)
    worst = fmaxf (worst,
        fmaxf (fabsf (a->landmarks[i].x - b->landmarks[i].x),
            fabsf (a->landmarks[i].y - b->landmarks[i].y)));
  return worst < slack && fabsf (a->confidence - b->confidence) < 2e-5F;
}

static void
check_against_reference (GBytes *model, gint width, gint height, guint seed)
{
  g_auto (Rig) rig = rig_new (cuv_backend_new_cpu (1 + seed % 3), model);
  g_autoptr (TestPicture) picture = test_picture_new (
      rig.backend, test_formats[seed % test_n_formats], width, height, 0);
  g_autoptr (GArray) cells = NULL;
  const CuvFaces *faces;

  test_picture_fill_scene (picture, seed, 3);
  cells = test_network_reference (model, &picture->host);
  faces = find (&rig, &every_cell, &picture->frame);
  fail_unless_equals_int (faces->n_items, cells->len);
  for (guint i = 0; i < cells->len; i++) {
    guint j = 0;

    while (j < faces->n_items &&
        !are_close (&g_array_index (cells, CuvFace, i), &faces->items[j]))
      j++;
    fail_unless (j < faces->n_items, "seed %u: cell %u differs", seed, i);
  }
}

GST_START_TEST (test_random_graphs_match_reference)
{
  for (guint seed = 0; seed < 20; seed++) {
    g_autoptr (GBytes) model = random_model (seed);

    check_against_reference (
        model, seed ? 1 + seed * 53 % 140 : 530, 1 + seed * 29 % 70, seed);
  }
}
GST_END_TEST;

GST_START_TEST (test_real_models_match_reference)
{
  for (guint i = 0; i < G_N_ELEMENTS (models); i++) {
    g_autoptr (GBytes) model = real_model (i);

    check_against_reference (model, 131, 63, i);
  }
}
GST_END_TEST;

/* Runs both on the same noise, without its first @crop columns and rows. */
static void
compare_rigs (Rig rigs[2], const CuvFaceSettings *settings,
    GstVideoFormat format, gint width, gint height, gint crop)
{
  const CuvFaces *faces[2];

  for (gint i = 0; i < 2; i++) {
    g_autoptr (TestPicture) picture = test_picture_new (
        rigs[i].backend, format, width + crop, height + crop, 0);
    CuvFrame frame = picture->frame;

    test_picture_fill_noise (picture, width);
    if (crop) {
      for (gint c = 0; c < cuv_frame_n_components (&frame); c++)
        frame.component[c].data =
            cuv_frame_sample (&picture->frame, c, crop, crop);
      frame.chroma_phase_x = crop & frame.chroma_shift_x;
      frame.chroma_phase_y = crop & frame.chroma_shift_y;
      frame.layout = CUV_LAYOUT_ANY;
      frame.width = width;
      frame.height = height;
    }
    faces[i] = find (&rigs[i], settings, &frame);
  }
  fail_unless (faces[0]->n_items > 0);
  fail_unless_equals_int (faces[1]->n_items, faces[0]->n_items);
  fail_unless_equals_int (faces[1]->truncated, faces[0]->truncated);
  fail_unless (memcmp (faces[0]->items, faces[1]->items,
                   faces[0]->n_items * sizeof (CuvFace)) == 0,
      "%s %dx%d differs", gst_video_format_to_string (format), width, height);
}

/* The second rig has CUDA, or more threads than the first. */
static void
open_rigs (Rig rigs[2], TestBackend backend, GBytes *model)
{
  rigs[0] = rig_new (cuv_backend_new_cpu (1), model);
  rigs[1] = rig_new (backend == TEST_CUDA ? test_backend_new (backend)
                                          : cuv_backend_new_cpu (5),
      model);
  g_bytes_unref (model);
}

static void
close_rigs (Rig rigs[2])
{
  rig_clear (&rigs[0]);
  rig_clear (&rigs[1]);
}

GST_START_TEST (test_same_bytes_for_any_graph)
{
  for (guint seed = 0; seed < TEST_AMOUNT (12U, 6U); seed++) {
    Rig rigs[2];

    open_rigs (rigs, __i__, random_model (seed));
    compare_rigs (rigs, &every_cell, GST_VIDEO_FORMAT_NV12, 1 + seed * 61 % 270,
        1 + seed * 47 % 130, 0);
    close_rigs (rigs);
  }
}
GST_END_TEST;

GST_START_TEST (test_same_bytes_for_any_format)
{
  Rig rigs[2];

  open_rigs (rigs, __i__, random_model (1));
  for (gint i = 0; i < (gint) test_n_formats; i++) {
    compare_rigs (rigs, &every_cell, test_formats[i], 61 + i, 25 + i, 0);
    compare_rigs (rigs, &every_cell, test_formats[i], 131, 3, 1);
  }
  close_rigs (rigs);
}
GST_END_TEST;

GST_START_TEST (test_same_bytes_for_real_models)
{
  const CuvFaceSettings settings = { 0, 1, TRUE };
  const gboolean is_fast = __i__ == TEST_CUDA && !test_gpu_is_emulated ();

  for (guint i = 0; i < G_N_ELEMENTS (models); i++) {
    Rig rigs[2];

    open_rigs (rigs, __i__, real_model (i));
    compare_rigs (rigs, &settings, GST_VIDEO_FORMAT_BGRx, 253, 123, 0);
    if (is_fast) {
      compare_rigs (rigs, &settings, GST_VIDEO_FORMAT_NV12, 1920, 1080, 0);
      compare_rigs (rigs, &settings, GST_VIDEO_FORMAT_I420, 1283, 1207, 0);
    }
    close_rigs (rigs);
  }
}
GST_END_TEST;

/* Bright squares on black. */
static TestPicture *
draw (Rig *rig, gint width, gint height, const CuvRect *squares, guint n)
{
  TestPicture *picture =
      test_picture_new (rig->backend, GST_VIDEO_FORMAT_GRAY8, width, height, 0);

  memset (picture->bytes, 0, picture->info.size);
  for (const CuvRect *square = squares; square < squares + n; square++) {
    for (gint y = square->y; y < square->y + square->height; y++)
      memset (cuv_frame_sample (&picture->host, 0, square->x, y), 235,
          square->width);
  }
  test_picture_upload (picture);
  return picture;
}

static void
check_centred (const CuvFace *face, CuvRect square, gint reduction)
{
  fail_unless (
      fabsf (face->width - BOX * reduction) < 0.01F, "%f wide", face->width);
  fail_unless (fabsf (face->x + (face->width - square.width) / 2 - square.x) <=
              3 * reduction &&
          fabsf (face->y + (face->height - square.height) / 2 - square.y) <=
              3 * reduction,
      "the box at %f, %f misses the square at %d, %d", face->x, face->y,
      square.x, square.y);
}

GST_START_TEST (test_one_box_for_each_spot)
{
  g_autoptr (GBytes) model = test_network_spots (BOX);
  g_auto (Rig) rig = rig_new (test_backend_new (__i__), model);

  for (gint shift = 0; shift < 8; shift++) {
    CuvRect spots[] = { { 8 + shift, 9 + shift, SPOT, SPOT },
      { 70 - shift, 12, SPOT, SPOT } };
    g_autoptr (TestPicture) picture = draw (&rig, 95, 32, spots, 2);
    const CuvFaces *faces = find (&rig, &usual, &picture->frame);
    gboolean swapped;

    fail_unless_equals_int (faces->n_items, 2);
    fail_if (faces->truncated);
    fail_unless (faces->items[0].confidence >= faces->items[1].confidence);
    fail_unless (faces->items[1].confidence > 0.9);
    swapped = faces->items[0].x > faces->items[1].x;
    check_centred (&faces->items[swapped], spots[0], 1);
    check_centred (&faces->items[!swapped], spots[1], 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_threshold_keeps_exactly_the_cells_that_reach_it)
{
  g_autoptr (GBytes) model = random_model (2);
  g_auto (Rig) rig = rig_new (test_backend_new (__i__), model);
  g_autoptr (TestPicture) picture =
      test_picture_new (rig.backend, GST_VIDEO_FORMAT_RGB, 60, 40, 0);
  g_autofree CuvFace *all = NULL;
  const CuvFaces *faces;
  guint n_cells;

  test_picture_fill_noise (picture, 1);
  faces = find (&rig, &every_cell, &picture->frame);
  n_cells = faces->n_items;
  all = g_memdup2 (faces->items, n_cells * sizeof *all);
  for (guint last = 0; last < n_cells; last += n_cells / 3) {
    CuvFaceSettings settings = { all[last].confidence, 1, FALSE };

    faces = find (&rig, &settings, &picture->frame);
    fail_unless_equals_int (faces->n_items, last + 1);
    fail_unless (memcmp (faces->items, all, (last + 1) * sizeof *all) == 0);
  }
  faces = find (&rig, &(CuvFaceSettings){ 1, 1, FALSE }, &picture->frame);
  fail_unless_equals_int (faces->n_items, 0);
}
GST_END_TEST;

GST_START_TEST (test_too_many_candidates_are_reported)
{
  g_autoptr (GBytes) model = test_network_spots (BOX);
  g_auto (Rig) rig = rig_new (test_backend_new (__i__), model);
  const CuvRect last_spot = { 520, 460, SPOT, SPOT };
  g_autoptr (TestPicture) picture = draw (&rig, 544, 480, &last_spot, 1);
  const CuvFaces *faces = find (&rig, &every_cell, &picture->frame);

  fail_unless (faces->truncated);
  fail_unless_equals_int (faces->n_items, CUV_MAX_FACE_CANDIDATES);
  check_centred (&faces->items[0], last_spot, 1);
}
GST_END_TEST;

/* The square is a spot in the picture of that reduction. */
static void
check_large_face (TestBackend backend, gint side, gint reduction, gint box)
{
  g_autoptr (GBytes) model = test_network_spots (box);
  g_auto (Rig) rig = rig_new (test_backend_new (backend), model);
  const CuvRect square = { 40 * reduction, 24 * reduction, SPOT * reduction,
    SPOT * reduction };
  g_autoptr (TestPicture) picture = draw (&rig, side, side, &square, 1);
  CuvFaceSettings settings = usual;
  const CuvFaces *faces = find (&rig, &settings, &picture->frame);
  guint n_large = 0, n_small;

  for (guint i = 0; i < faces->n_items; i++) {
    if (faces->items[i].width > box * reduction / 2.0) {
      check_centred (&faces->items[i], square, reduction);
      n_large++;
    }
  }
  fail_unless_equals_int (n_large, box == BOX);
  if (reduction > 4)
    return;

  n_small = faces->n_items - n_large;
  settings.large_faces = FALSE;
  fail_unless (n_small > 0);
  fail_unless_equals_int (
      find (&rig, &settings, &picture->frame)->n_items, n_small);
}

GST_START_TEST (test_reduced_pictures_add_large_boxes_only)
{
  check_large_face (__i__, 301, 4, BOX);
  check_large_face (__i__, 301, 4, 32);
  if (!test_gpu_is_emulated ())
    check_large_face (__i__, 1201, 16, BOX);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, test_random_graphs_match_reference);
  test_add_if_exists (
      tcase, test_real_models_match_reference, test_shared_path (models[0]));
  test_add_on_each_backend (tcase, test_same_bytes_for_any_graph);
  test_add_on_each_backend (tcase, test_same_bytes_for_any_format);
  if (test_require_path (
          "test_same_bytes_for_real_models", test_shared_path (models[0])))
    test_add_on_each_backend (tcase, test_same_bytes_for_real_models);
  test_add_on_each_backend (tcase, test_one_box_for_each_spot);
  test_add_on_each_backend (
      tcase, test_threshold_keeps_exactly_the_cells_that_reach_it);
  test_add_on_each_backend (tcase, test_too_many_candidates_are_reported);
  test_add_on_each_backend (tcase, test_reduced_pictures_add_large_boxes_only);
}

TEST_MAIN ("network", add_tests)
