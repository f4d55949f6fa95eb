/* A damaged cascade file is either refused with a reason, or safe to scan. */
#include "cascade/detector.h"
#include "support/cascade-samples.h"
#include "support/picture.h"
#include "support/suite.h"

#define N_MUTANTS 2500
/* Each scan on a GPU costs an allocation. */
#define N_GPU_MUTANTS 150

static const gchar *const numbers[] = { "0", "1", "2", "3", "4", "5", "7", "11",
  "12", "13", "31", "-1", "-2", "-3", "0.5", "-0.", "255", "256", "1024",
  "65536", "2147483647", "-2147483648", "4294967296", "3e38", "-3e38", "1e-45",
  "1e999", "nan", "" };
static const guint32 words[] = { 0, 1, 2, 3, 4, 255, 0xffff, 0x10000,
  0x1f000000, 0x7f7fffff, 0x7f800000, 0x7fc00000, 0x80000000, 0xe9000000,
  0xff7fffff, 0xffffffff };

static gint
below (GRand *random, gsize end)
{
  return g_rand_int_range (random, 0, (gint) end);
}

static void
replace_number (GString *file, GRand *random)
{
  gsize start = below (random, file->len);

  start += strcspn (file->str + start, "-0123456789");
  g_string_erase (file, (gssize) start,
      (gssize) strspn (file->str + start, "-.0123456789e"));
  g_string_insert (
      file, (gssize) start, numbers[below (random, G_N_ELEMENTS (numbers))]);
}

/* The words of .nvbin start at even offsets. */
static void
replace_word (GString *file, GRand *random)
{
  gsize start = below (random, file->len) & ~1U;
  guint32 word = words[below (random, G_N_ELEMENTS (words))];

  for (gsize i = 0; i < 4 && start + i < file->len; i++)
    file->str[start + i] = (gchar) (word >> (8 * i));
}

/* Most changes keep the syntax, so that they reach the checks behind it. */
static void
mutate (GString *file, GRand *random)
{
  gint start = below (random, file->len);
  gint length = below (random, MIN (file->len - start, 80));
  gint choice = below (random, 10);

  if (choice == 0)
    g_string_erase (file, start, length);
  else if (choice == 1)
    g_string_insert_len (
        file, below (random, file->len), file->str + start, length);
  else if (choice == 2 || (choice < 7 && file->str[0] != '<'))
    file->str[start] = (gchar) (file->str[start] ^ 1 << below (random, 8));
  else if (file->str[0] == '<')
    replace_number (file, random);
  else
    replace_word (file, random);
}

/* NULL if mutant number @seed is refused. */
static CuvCascade *
load_mutant (guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GBytes) sample = test_cascade_sample (seed % TEST_N_SAMPLES);
  g_autoptr (GString) file = g_string_new_len (
      g_bytes_get_data (sample, NULL), (gssize) g_bytes_get_size (sample));
  g_autofree gchar *exact = NULL;
  g_autoptr (GError) error = NULL;
  CuvCascade *cascade;

  for (gint left = below (random, 3); left >= 0; left--)
    mutate (file, random);
  /* Without slack behind the data, AddressSanitizer sees any overrun. */
  exact = g_memdup2 (file->str, file->len);
  cascade = cuv_cascade_parse (exact, file->len, &error);
  fail_unless (
      cascade ? !error : g_error_matches (error, CUV_ERROR, CUV_ERROR_BAD_FILE),
      "mutant %u", seed);
  return cascade;
}

static GBytes *
scan (const CuvCascade *cascade, const TestPicture *picture, guint32 seed)
{
  CuvDetectorSettings settings = { .scale_factor = 1.5,
    .scaling =
        seed / TEST_N_SAMPLES % 2 ? CUV_SCALING_INTEGER : CUV_SCALING_FAIR };
  g_autoptr (CuvDetector) detector =
      cuv_detector_new (picture->backend, cascade, NULL);
  const CuvDetections *found =
      cuv_detector_run (detector, &settings, &picture->frame, NULL, NULL);

  fail_unless (found != NULL, "mutant %u", seed);
  for (guint i = 0; i < found->n_items; i++) {
    CuvRect box = found->items[i].box;

    if (box.x < 0 || box.y < 0 || box.x + box.width > picture->frame.width ||
        box.y + box.height > picture->frame.height)
      fail ("mutant %u found a box outside the frame", seed);
  }
  return g_bytes_new (found->items, found->n_items * sizeof (CuvDetection));
}

static TestPicture *
new_noise (CuvBackend *backend)
{
  TestPicture *picture =
      test_picture_new (backend, GST_VIDEO_FORMAT_GRAY8, 33, 17, 0);

  test_picture_fill_noise (picture, 1);
  return picture;
}

GST_START_TEST (mutants_are_refused_or_scan_safely)
{
  g_autoptr (CuvBackend) backend = cuv_backend_new_cpu (1);
  g_autoptr (TestPicture) picture = new_noise (backend);
  guint n_loaded = 0;

  for (guint32 i = 0; i < N_MUTANTS; i++) {
    guint32 seed = i * TEST_N_SAMPLES + __i__;
    g_autoptr (CuvCascade) cascade = load_mutant (seed);

    if (cascade) {
      g_bytes_unref (scan (cascade, picture, seed));
      n_loaded++;
    }
  }
  /* Both outcomes must be common, or the test shows little. */
  fail_unless (n_loaded > N_MUTANTS / 10 && n_loaded < N_MUTANTS * 9 / 10,
      "%u loaded", n_loaded);
}
GST_END_TEST

GST_START_TEST (mutants_scan_alike_on_both_backends)
{
  g_autoptr (CuvBackend) cpu = cuv_backend_new_cpu (1);
  g_autoptr (CuvBackend) gpu = test_backend_new (__i__);
  g_autoptr (TestPicture) on_cpu = new_noise (cpu);
  g_autoptr (TestPicture) on_gpu = new_noise (gpu);

  for (guint32 seed = 0, n_loaded = 0; n_loaded < N_GPU_MUTANTS; seed++) {
    g_autoptr (CuvCascade) cascade = load_mutant (seed);

    if (cascade) {
      g_autoptr (GBytes) expected = scan (cascade, on_cpu, seed);
      g_autoptr (GBytes) actual = scan (cascade, on_gpu, seed);

      fail_unless (g_bytes_equal (expected, actual), "mutant %u", seed);
      n_loaded++;
    }
  }
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  tcase_add_loop_test (
      tcase, mutants_are_refused_or_scan_safely, 0, TEST_N_SAMPLES);
  test_add_on_gpu (tcase, mutants_scan_alike_on_both_backends);
}

TEST_MAIN ("cascade-files-mutated", add_tests)
