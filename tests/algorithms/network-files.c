/* Model files are found, and those that cannot run are refused with the cause.
 */
#include <glib/gstdio.h>
#include <math.h>

#include "network/face-finder.h"
#include "support/network-samples.h"
#include "support/picture.h"
#include "support/suite.h"

#define BOX 48
#define N_MUTANTS 300

static void
check_error (const GError *error, gint code, const gchar *cause)
{
  fail_unless (error, "accepted, where \"%s\" was expected", cause);
  fail_unless (g_error_matches (error, CUV_ERROR, code));
  fail_unless (g_utf8_validate (error->message, -1, NULL));
  fail_unless (strstr (error->message, cause), "\"%s\" does not say \"%s\"",
      error->message, cause);
}

static void
check_refused (gconstpointer data, gsize size, const gchar *cause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvNetwork) network = cuv_network_parse (data, size, &error);

  check_error (error, CUV_ERROR_BAD_FILE, cause);
  fail_if (network);
}

/* Frees @graph. */
static void
check_graph_refused (TestGraph *graph, const gchar *cause)
{
  g_autoptr (GBytes) file = test_graph_pack (graph);

  test_graph_free (graph);
  check_refused (g_bytes_get_data (file, NULL), g_bytes_get_size (file), cause);
}

GST_START_TEST (test_other_files_are_named)
{
  static const gchar *const cases[][2] = {
    { "", "empty" },
    { "version https://git-lfs.github.com/spec/v1\noid sha256:8f\nsize 2\n",
        "Git LFS pointer" },
    { "\xef\xbb\xbfversion https://git-lfs.github.com/spec/v1\r\n",
        "Git LFS pointer" },
    { "\n\n\n<!DOCTYPE html>\n<html lang=\"en\">", "web page" },
    { "<HTML><BODY>404</BODY></HTML>", "web page" },
    { "<!-- a portal -->\n<html>", "web page" },
    { "<?xml version=\"1.0\"?>\n<html xmlns=\"\">", "web page" },
    { "<?xml version=\"1.0\"?>\n<opencv_storage>", "cudahaardetect" },
    { "Found. Redirecting to https://example.org/x", "Found. Redirecting" },
    { "{\"error\":\"Entry not found\"}\n", "Entry not found" },
    { "PK\x03\x04", "ZIP archive" },
    { "\x1f\x8b\x08", "gzip" },
    { "\x89PNG\r\n", "not an ONNX model" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    check_refused (cases[i][0], strlen (cases[i][0]), cases[i][1]);
}
GST_END_TEST;

GST_START_TEST (test_cut_off_files_are_named)
{
  g_autoptr (GBytes) file = test_network_spots (BOX);

  for (gsize size = 1; size < g_bytes_get_size (file); size += 1 + size / 16)
    check_refused (g_bytes_get_data (file, NULL), size, "cut off");
}
GST_END_TEST;

GST_START_TEST (test_other_operators_are_named)
{
  static const gchar *const cases[][2] = {
    { "Softmax", "another network than YuNet: it uses the operator Softmax" },
    { "QLinearConv", "quantised" },
    { "DequantizeLinear", "quantised" },
    { "BatchNormalization", "fold it into the convolutions" },
    { "\xff\n", "operator ??" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    TestGraph *graph = test_graph_new_spots (BOX);

    test_graph_find_node (graph, "Relu", 0)->op_type = (gchar *) cases[i][0];
    check_graph_refused (graph, cases[i][1]);
  }
}
GST_END_TEST;

/* Each of these would otherwise be run as something that it is not. */
GST_START_TEST (test_other_attributes_are_named)
{
  static const struct
  {
    const gchar *type, *name, *text;
    gint index, number;
    const gchar *cause;
  } cases[] = {
    { "Conv", "strides", "", 0, 1, "node 1 (Conv): it has strides of 1" },
    { "Conv", "pads", "", 1, 0, "pads of 0" },
    { "Conv", "dilations", "", 1, 2, "dilations of 2" },
    { "Conv", "auto_pad", "SAME_UPPER", 0, 0, "auto_pad" },
    { "Conv", "group", "", 1, 2, "neither 1x1 nor depthwise" },
    { "MaxPool", "kernel_shape", "", 0, 3, "kernel_shape of 3" },
    { "Resize", "mode", "linear", 0, 0, "nearest" },
    { "Resize", "nearest_mode", "ceil", 0, 0, "nearest" },
    { "Transpose", "perm", "", 0, 1, "channels last" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    TestGraph *graph = g_str_equal (cases[i].type, "Resize")
        ? test_graph_new_random (0)
        : test_graph_new_spots (BOX);
    CuvOnnx__Attribute *attribute = test_graph_attribute (graph,
        test_graph_find_node (graph, cases[i].type, cases[i].index),
        cases[i].name);

    attribute->s = (gchar *) cases[i].text;
    attribute->i = attribute->ints[0] = cases[i].number;
    attribute->n_ints = MAX (attribute->n_ints, 1);
    check_graph_refused (graph, cases[i].cause);
  }
}
GST_END_TEST;

/* Returns the stem's weights, of a new @graph. */
static CuvOnnx__Tensor *
start_again (TestGraph **graph)
{
  *graph = test_graph_new_spots (BOX);
  return (*graph)->onnx.initializer[0];
}

GST_START_TEST (test_bad_tensors_and_outputs_are_named)
{
  TestGraph *graph;

  start_again (&graph)->data_type = 10;
  check_graph_refused (graph, "not of 32-bit floats");
  start_again (&graph)->n_float_data--;
  check_graph_refused (graph, "does not hold 27 numbers");
  start_again (&graph)->float_data[5] = NAN;
  check_graph_refused (graph, "not finite");
  start_again (&graph)->name = "renamed";
  check_graph_refused (graph, "nothing before it gives its input \"t0\"");
  start_again (&graph)->data_location = 1;
  graph->onnx.initializer[0]->has_data_location = TRUE;
  check_graph_refused (graph, "in another file");

  start_again (&graph);
  graph->onnx.n_node--;
  check_graph_refused (graph, "than YuNet: it has no output kps_32");
  start_again (&graph);
  test_graph_find_node (graph, "Sigmoid", 0)->op_type = "Identity";
  check_graph_refused (graph, "cls_8 must pass a Sigmoid");
}
GST_END_TEST;

static TestGraph *
lengthen (const gchar *type, guint n_nodes)
{
  TestGraph *graph = test_graph_new_spots (BOX);
  TestFeatures x = { test_graph_find_node (graph, "Relu", 0)->output[0], 1 };

  while (n_nodes--)
    x = g_str_equal (type, "Add") ? test_graph_add (graph, x, x)
                                  : test_graph_apply (graph, type, x);
  return graph;
}

GST_START_TEST (test_limits_are_stated)
{
  g_autofree gchar *large = g_malloc0 (CUV_NETWORK_MAX_FILE_SIZE + 1);
  TestGraph *graph;

  check_refused (large, CUV_NETWORK_MAX_FILE_SIZE + 1, "8 MiB");
  start_again (&graph)->dims[0] = 65;
  check_graph_refused (graph, "65 channels, and the limit is 64");
  check_graph_refused (lengthen ("Identity", 1024), "the limit is 1024");
  check_graph_refused (lengthen ("Add", 100), "the limit is 96");
  check_graph_refused (lengthen ("Identity", 12000), "too many parts");
}
GST_END_TEST;

static void
check_not_loaded (const gchar *model, gint code, const gchar *cause)
{
  g_autoptr (GError) error = NULL;

  fail_if (cuv_network_load (model, &error));
  check_error (error, code, cause);
  check_error (error, code, model);
}

GST_START_TEST (test_names_are_looked_up)
{
  g_autofree gchar *folder =
      g_build_filename (g_get_user_data_dir (), "cudavision", "models", NULL);
  g_autofree gchar *path = g_build_filename (folder, "mine.onnx", NULL);
  g_autoptr (GBytes) file = test_network_spots (BOX);
  const gchar *names[] = { "mine", "mine.onnx", path };

  check_not_loaded ("mine", CUV_ERROR_NOT_FOUND, folder);
  check_not_loaded (CUV_NETWORK_DEFAULT, CUV_ERROR_NOT_FOUND, "it with: curl");
  check_not_loaded (path, CUV_ERROR_NOT_FOUND, g_strerror (ENOENT));
  check_not_loaded (path, CUV_ERROR_NOT_FOUND, "curl");
  g_mkdir_with_parents (folder, 0700);
  check_not_loaded (folder, CUV_ERROR_BAD_FILE, "folder");
  fail_unless (g_file_set_contents (path, g_bytes_get_data (file, NULL),
      (gssize) g_bytes_get_size (file), NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (CuvNetwork) network = cuv_network_load (names[i], NULL);

    fail_unless (network, "%s is not found", names[i]);
  }
  g_unlink (path);
  g_rmdir (folder);
  *strrchr (folder, G_DIR_SEPARATOR) = '\0';
  g_rmdir (folder);
}
GST_END_TEST;

GST_START_TEST (test_damaged_files_are_refused_or_safe)
{
  g_autoptr (CuvBackend) backend = cuv_backend_new_cpu (1);
  g_autoptr (TestPicture) picture =
      test_picture_new (backend, GST_VIDEO_FORMAT_RGB, 20, 9, 0);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GBytes) file = test_network_spots (BOX);
  const gsize size = g_bytes_get_size (file);
  guint n_run = 0;

  test_picture_fill_noise (picture, 1);
  for (guint i = 0; i < N_MUTANTS; i++) {
    g_autofree guint8 *data = g_memdup2 (g_bytes_get_data (file, NULL), size);
    g_autoptr (GError) error = NULL;
    g_autoptr (CuvNetwork) network = NULL;
    g_autoptr (CuvFaceFinder) finder = NULL;
    const CuvFaces *faces;

    data[g_rand_int (random) % size] ^= 1 << i % 8;
    network = cuv_network_parse (data, size, &error);
    if (!network) {
      check_error (error, CUV_ERROR_BAD_FILE, " ");
      continue;
    }
    finder = cuv_face_finder_new (backend, network, NULL);
    faces = cuv_face_finder_run (
        finder, &(CuvFaceSettings){ 0, 0.3F, TRUE }, &picture->frame, NULL);
    for (const CuvFace *f = faces->items; f < faces->items + faces->n_items;
         f++)
      fail_unless (isfinite (f->x + f->y + f->width + f->height));
    n_run++;
  }
  fail_unless (n_run > N_MUTANTS / 10 && n_run < N_MUTANTS * 9 / 10);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, test_other_files_are_named);
  tcase_add_test (tcase, test_cut_off_files_are_named);
  tcase_add_test (tcase, test_other_operators_are_named);
  tcase_add_test (tcase, test_other_attributes_are_named);
  tcase_add_test (tcase, test_bad_tensors_and_outputs_are_named);
  tcase_add_test (tcase, test_limits_are_stated);
  tcase_add_test (tcase, test_names_are_looked_up);
  tcase_add_test (tcase, test_damaged_files_are_refused_or_safe);
}

int
main (int argc, char **argv)
{
  g_autofree gchar *home = g_dir_make_tmp (NULL, NULL);
  int status;

  g_setenv ("XDG_DATA_HOME", home, TRUE);
  g_setenv ("XDG_DATA_DIRS", home, TRUE);
  status = test_main (argc, argv, "network-files", add_tests);
  g_rmdir (home);
  return status;
}
