/* Reading and writing cascade files. */
#include <glib/gstdio.h>

#include "cascade/model/cascade.h"
#include "support/cascade-samples.h"
#include "support/suite.h"

/* Places in the sample .nvbin. */
#define NVBIN_N_NODES 24
#define NVBIN_WIDTH 32
#define NVBIN_STAGE(i) (42 + 8 * (i))
#define NVBIN_NODE(i) (NVBIN_STAGE (2) + 16 * (i))

static CuvCascade *
parse (gconstpointer data, gsize size)
{
  g_autoptr (GError) error = NULL;
  CuvCascade *cascade = cuv_cascade_parse (data, size, &error);

  fail_unless (cascade != NULL, "%s", error ? error->message : "");
  return cascade;
}

static CuvCascade *
parse_text (const gchar *text)
{
  return parse (text, strlen (text));
}

static gchar *
edit (const gchar *text, const gchar *from, const gchar *to)
{
  GString *result = g_string_new (text);

  fail_unless (g_string_replace (result, from, to, 0) > 0, "no '%s'", from);
  return g_string_free (result, FALSE);
}

static void
assert_says (const GError *error, const gchar *words)
{
  const gchar *message = error ? error->message : "";

  fail_unless (
      strstr (message, words) != NULL, "'%s' lacks '%s'", message, words);
}

static void
assert_refused (gconstpointer data, gsize size, const gchar *words)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CuvCascade) cascade = cuv_cascade_parse (data, size, &error);

  assert_says (error, words);
  fail_unless (cascade == NULL);
  fail_unless (g_error_matches (error, CUV_ERROR, CUV_ERROR_BAD_FILE));
}

static void
assert_equals_sample (const CuvCascade *cascade)
{
  g_autoptr (GBytes) expected = test_cascade_sample (TEST_N_SAMPLES - 1);
  g_autoptr (GBytes) actual = cuv_cascade_to_nvbin (cascade, NULL);

  fail_unless (g_bytes_equal (expected, actual));
}

GST_START_TEST (haar_model_holds_the_file)
{
  g_autoptr (CuvCascade) cascade = parse_text (test_new_xml);
  const CuvCascadeNode *nodes = cascade->nodes;
  const CuvCascadeRect *rect = &cascade->rects[nodes[2].feature.first_rect + 1];

  fail_unless (cascade->kind == CUV_CASCADE_HAAR);
  fail_unless (cascade->width == 12 && cascade->height == 10);
  fail_unless (cascade->has_tilted && !cascade->stumps_only);
  fail_unless (cascade->n_stages == 2 && cascade->n_trees == 2);
  fail_unless (cascade->n_nodes == 4 && cascade->n_rects == 9);
  fail_unless (cascade->stages[1].first_tree == 1);
  fail_unless (cascade->stages[1].threshold == 0.125F);
  fail_unless (nodes[0].threshold == 0.015F && nodes[0].leaf[1] == 0.75F);
  fail_unless (nodes[1].child[0] == 2 && nodes[1].child[1] == 3);
  fail_unless (nodes[3].child[0] == CUV_CASCADE_LEAF);
  fail_unless (nodes[3].leaf[0] == -0.3F && nodes[3].leaf[1] == 0.4F);
  fail_unless (nodes[2].feature.tilted && nodes[1].feature.n_rects == 3);
  fail_unless (rect->x == 5 && rect->y == 1 && rect->width == 2);
  fail_unless (rect->height == 4 && rect->weight == 2.25F);
}
GST_END_TEST

GST_START_TEST (lbp_model_holds_the_file)
{
  g_autoptr (CuvCascade) cascade = parse_text (test_lbp_xml);

  fail_unless (cascade->kind == CUV_CASCADE_LBP);
  fail_unless (cascade->n_trees == 2 && cascade->n_nodes == 3);
  fail_unless (cascade->subsets[0].words[0] == 0xffffffff);
  fail_unless (cascade->subsets[0].words[1] == 0x80000000);
  fail_unless (cascade->subsets[2].words[7] == 28);
  fail_unless (cascade->nodes[1].child[0] == 2);
  fail_unless (cascade->rects[cascade->nodes[1].feature.first_rect].y == 5);
}
GST_END_TEST

GST_START_TEST (three_formats_give_one_model)
{
  g_autoptr (GBytes) bytes = test_cascade_sample (TEST_N_SAMPLES - 1);
  g_autoptr (CuvCascade) old = parse_text (test_old_xml);
  g_autoptr (CuvCascade) binary =
      parse (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  fail_unless (old->format == CUV_CASCADE_OLD_XML);
  fail_unless (binary->format == CUV_CASCADE_NVBIN);
  assert_equals_sample (old);
  assert_equals_sample (binary);
}
GST_END_TEST

static const gchar *const harmless_edits[][2] = {
  { "\n", "\r\n" },
  { "\n", "" },
  { "<?xml", "\xef\xbb\xbf<?xml" },
  { "<?xml", "\n<!-- first -->\n<?xml" },
  { "<?xml version=\"1.0\"?>", "" },
  { "<stages>", "<!------ a -- b <c> & Jos\xe9 ----->\n<stages>" },
  { "6 0 6 10 2.", "\n\t6 0<!-- x -->6\t10  +2e+000 " },
  { "</stages>", "</stages><by who=\"Jos\xe9\">Jos\xe9</by>" },
  { "<opencv_storage>", "<!-- --><!-- <html> --><opencv_storage>" },
  { "cascade>", "another_name>" },
  { "<cascade>", "<cascade type_id=\"any\">" },
  { "</opencv_storage>", "<more>1</more></opencv_storage><!-- end -->" },
};

GST_START_TEST (spelling_changes_nothing)
{
  const gchar *const *change = harmless_edits[__i__ / 2];
  g_autofree gchar *text =
      edit (__i__ % 2 ? test_old_xml : test_new_xml, change[0], change[1]);
  g_autoptr (CuvCascade) cascade = parse_text (text);

  assert_equals_sample (cascade);
}
GST_END_TEST

GST_START_TEST (quotes_and_padding_change_nothing)
{
  g_autoptr (GString) text = g_string_new (test_new_xml);
  g_autoptr (CuvCascade) cascade = NULL;

  fail_unless (g_string_replace (text, "BOOST", "\"BOOST\"", 0) > 0);
  fail_unless (g_string_replace (text, "HAAR", "\"HAAR\"", 0) > 0);
  g_string_append_len (text, "\0\0\0", 3);
  cascade = parse (text->str, text->len);
  assert_equals_sample (cascade);
}
GST_END_TEST

static const struct
{
  const gchar *text, *from, *to, *cause;
} harmful_edits[] = {
  { test_new_xml, "HAAR", "HOG", "HOG cascade" },
  { test_new_xml, "HAAR", "SIFT", "neither HAAR nor LBP" },
  { test_new_xml, "BOOST", "FOREST", "not BOOST" },
  { test_new_xml, "stageType", "other", "no cascade" },
  { test_new_xml, "opencv_storage", "html", "web page" },
  { test_new_xml, "opencv_storage", "svg", "starts with <svg>" },
  { test_new_xml, "</opencv_storage>", "", "cut off" },
  { test_new_xml, "</opencv_storage>", "<!-- the e", "cut off" },
  { test_new_xml, "<opencv_storage>", "<!-\n by -->\n<opencv_storage>",
      "line 2: a comment opens with \"<!-\"" },
  { test_new_xml, "<cascade>", "<!-- <!- -->\n<!- a -><cascade>",
      "line 4: a comment opens with \"<!-\"" },
  { test_new_xml, "<cascade>", "<!-- a -><cascade>",
      "line 3: a comment is never closed" },
  { test_new_xml, "<cascade>", "<!note a><cascade>", "line 3: \"<!note\" is" },
  { test_new_xml, "</opencv_storage>", "</opencv_storage><a/>", "more XML" },
  { test_new_xml, "</stages>", "</stage>", "damaged" },
  { test_new_xml, "<width>12</width>", "", "line 3: <cascade> has no <width>" },
  { test_new_xml, ">12<", ">1025<", "window size is 1025x10" },
  { test_new_xml, ">12<", ">-12<", "window size is -12x10" },
  { test_new_xml, ">12<", ">12.5<", "not a whole number" },
  { test_new_xml, ">12<", ">11<", "outside the 11x10 window" },
  { test_new_xml, "5 1 4 4", "3 1 4 4", "3 1 4 4 reaches outside" },
  { test_new_xml, "5 1 4 4", "5 3 4 4", "5 3 4 4 reaches outside" },
  { test_new_xml, "6 0 6 10", "-6 0 6 10", "out of range" },
  { test_new_xml, "6 0 6 10 2.", "6 0 6 10", "4 numbers instead of 5" },
  { test_new_xml, "<_>5 5", "<_>0 0 1 1 1</_><_>5 5", "number of rectangles" },
  { test_new_xml, "0 -1 0 1.5", "0 -1 4 1.5", "feature index 4 is out of" },
  { test_new_xml, "0 -1 0 1.5", "0 -2 0 1.5", "index -2 is out of range" },
  { test_new_xml, "1 2 1", "1 3 1", "index 3 is out of range" },
  { test_new_xml, "-2 -3 3", "2 -3 3", "cycle" },
  { test_new_xml, "-1. 0.75", "-1.", "1 numbers instead of 2" },
  { test_new_xml, "0.75", "0,75", "\"0,75\" in <leafValues> is not a" },
  { test_new_xml, "0.75", "nan", "not a finite number" },
  { test_new_xml, "0.75", "1e39", "not a finite number" },
  { test_new_xml, "0.75", "-.Inf", "not a finite number" },
  { test_new_xml, "0.75", "0.7\xe9", "not a finite number" },
  { test_new_xml, "1 2 1", "1 1 1", "shared branch" },
  { test_new_xml, "<stages>",
      "<stages><_><stageThreshold>0</stageThreshold><weakClassifiers/></_>",
      "no trees" },
  { test_new_xml, "<stages>", "<stages/><stages>", "no stages" },
  { test_new_xml, "<features>", "<features/><features>", "no features" },
  { test_new_xml, "Count>0", "Count>256", "maxCatCount" },
  { test_lbp_xml, "2 5 2 1", "4 5 2 1", "4 5 2 1 reaches outside" },
  { test_lbp_xml, "4096", "5000000000", "LBP word" },
  { test_old_xml, "12 10</size>", "10 12</size>", "swapped" },
  { test_old_xml, "<left_node>1", "<left_node>0", "cycle" },
  { test_old_xml, "<left_node>1", "<left_node>3", "index 3 is out of range" },
  { test_old_xml, "<left_val>0.1</left_val>", "<left_node>1</left_node>",
      "cycle" },
  { test_old_xml, "<left_val>0.1</left_val>", "", "has no <left_val>" },
  { test_old_xml, "<trees>", "<trees><_/>", "no nodes" },
};

GST_START_TEST (bad_xml_names_its_cause)
{
  g_autofree gchar *text = edit (harmful_edits[__i__].text,
      harmful_edits[__i__].from, harmful_edits[__i__].to);

  assert_refused (text, strlen (text), harmful_edits[__i__].cause);
}
GST_END_TEST

static const struct
{
  guint offset;
  guint32 word;
  const gchar *cause;
} harmful_words[] = {
  { 0, 2, "version 2" },
  { 4, 100, "its header says 100" },
  { NVBIN_N_NODES, 5, "do not fit its size" },
  { NVBIN_N_NODES, G_MAXUINT32, "more than the limit" },
  { NVBIN_WIDTH, 0, "window size" },
  { NVBIN_WIDTH, 11, "outside the 11x10 window" },
  { NVBIN_STAGE (0), 0x7f800000, "not a finite number" },
  { NVBIN_STAGE (1) + 4, 0x00010000, "no trees" },
  { NVBIN_STAGE (1) + 4, 0x00010002, "tree index out of range" },
  { NVBIN_NODE (0), 0x60000000, "0 rectangles" },
  { NVBIN_NODE (0), 0x62000008, "rectangle index out of range" },
  { NVBIN_NODE (0) + 8, 0x7fc00000, "not a finite number" },
  { NVBIN_NODE (1) + 8, 1, "cycle" },
  { NVBIN_NODE (1) + 8, 4, "child index out of range" },
  { NVBIN_NODE (1) + 8, G_MAXUINT32, "child index out of range" },
  { NVBIN_NODE (4) + 4, 0xff800000, "not a finite number" },
};

GST_START_TEST (bad_nvbin_names_its_cause)
{
  gsize size;
  g_autofree guint8 *data =
      g_bytes_unref_to_data (test_cascade_sample (TEST_N_SAMPLES - 1), &size);
  guint32 word = GUINT32_TO_LE (harmful_words[__i__].word);

  memcpy (data + harmful_words[__i__].offset, &word, sizeof (word));
  assert_refused (data, size, harmful_words[__i__].cause);
}
GST_END_TEST

GST_START_TEST (every_cut_is_refused)
{
  g_autoptr (GBytes) sample = test_cascade_sample (__i__);
  gsize size;
  const guint8 *data = g_bytes_get_data (sample, &size);

  /* The last byte of the XML is a line break. */
  for (gsize length = 4; length < size - 1; length++) {
    g_autofree guint8 *start = g_memdup2 (data, length);

    assert_refused (start, length, "cut off");
  }
}
GST_END_TEST

GST_START_TEST (other_files_are_named)
{
  assert_refused ("", 0, "empty");
  assert_refused ("\xef\xbb\xbf \n", 5, "empty");
  assert_refused ("\xff\xfe<\0?\0", 6, "UTF-16");
  assert_refused ("404: Not Found", 14, "neither XML nor .nvbin");
}
GST_END_TEST

GST_START_TEST (web_pages_are_named)
{
  static const gchar *const pages[] = {
    "<!DOCTYPE html><html lang=en>",
    "<!doctype html><html lang=\"en\" data-x><body>",
    "\n<!-- saved\npage -->\n<HTML LANG=en>",
    "<!DocType HTML>\n<meta charset=utf-8>",
  };

  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    assert_refused (pages[i], strlen (pages[i]), "web page");
}
GST_END_TEST

static gchar *
repeat_after (const gchar *place, const gchar *piece, guint n)
{
  g_autoptr (GString) pieces = g_string_new (place);

  for (guint i = 0; i < n; i++)
    g_string_append (pieces, piece);
  return edit (test_spot_xml, place, pieces->str);
}

GST_START_TEST (limits_are_named)
{
  g_autofree gchar *huge = g_malloc0 (CUV_CASCADE_MAX_FILE_SIZE + 1);
  g_autofree gchar *deep = repeat_after ("<stages>", "<a>", 100000);
  g_autofree gchar *bushy =
      repeat_after ("<internalNodes>", "0 0 0 0 ", CUV_CASCADE_MAX_NODES);
  g_autofree gchar *staged = repeat_after ("<stages>",
      "<_><stageThreshold>0</stageThreshold><weakClassifiers/></_>",
      CUV_CASCADE_MAX_STAGES);

  assert_refused (huge, CUV_CASCADE_MAX_FILE_SIZE + 1, "32 MiB");
  assert_refused (deep, strlen (deep), "nested deeper than the limit of 32");
  assert_refused (bushy, strlen (bushy), "number of nodes 131073");
  assert_refused (staged, strlen (staged), "1025 stages");
}
GST_END_TEST

GST_START_TEST (nvbin_refuses_what_it_cannot_hold)
{
  g_autofree gchar *wide = edit (test_spot_xml, "12", "300");
  const gchar *const cases[][2] = { { test_lbp_xml, "only Haar" },
    { wide, "only up to 255" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (CuvCascade) cascade = parse_text (cases[i][0]);
    g_autoptr (GError) error = NULL;

    fail_unless (cuv_cascade_to_nvbin (cascade, &error) == NULL);
    assert_says (error, cases[i][1]);
  }
}
GST_END_TEST

static void
assert_load_fails (const gchar *profile, const gchar *cause)
{
  g_autoptr (GError) error = NULL;

  fail_unless (cuv_cascade_load (profile, &error) == NULL);
  assert_says (error, profile);
  assert_says (error, cause);
}

GST_START_TEST (errors_name_the_file)
{
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree gchar *path = g_build_filename (folder, "лицо 100%s.nvbin", NULL);
  g_autoptr (CuvCascade) cascade = NULL;

  assert_load_fails (folder, "folder");
  assert_load_fails (path, g_strerror (ENOENT));
  assert_load_fails ("no_such_profile", "opencv-data");
  assert_load_fails ("/dev/null", "not a regular file");
  fail_unless (g_file_set_contents (path, "", 0, NULL));
  assert_load_fails (path, "empty");

  fail_unless (g_file_set_contents (path, test_old_xml, -1, NULL));
  cascade = cuv_cascade_load (path, NULL);
  assert_equals_sample (cascade);
  fail_unless (g_remove (path) == 0 && g_rmdir (folder) == 0);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, haar_model_holds_the_file);
  tcase_add_test (tcase, lbp_model_holds_the_file);
  tcase_add_test (tcase, three_formats_give_one_model);
  tcase_add_loop_test (
      tcase, spelling_changes_nothing, 0, 2 * G_N_ELEMENTS (harmless_edits));
  tcase_add_loop_test (
      tcase, bad_xml_names_its_cause, 0, G_N_ELEMENTS (harmful_edits));
  tcase_add_loop_test (
      tcase, bad_nvbin_names_its_cause, 0, G_N_ELEMENTS (harmful_words));
  tcase_add_loop_test (tcase, every_cut_is_refused, 0, TEST_N_SAMPLES);
  tcase_add_test (tcase, other_files_are_named);
  tcase_add_test (tcase, quotes_and_padding_change_nothing);
  tcase_add_test (tcase, web_pages_are_named);
  tcase_add_test (tcase, limits_are_named);
  tcase_add_test (tcase, nvbin_refuses_what_it_cannot_hold);
  tcase_add_test (tcase, errors_name_the_file);
}

TEST_MAIN ("cascade-files", add_tests)
