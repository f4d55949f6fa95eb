/* FGD with its clean-up against OpenCV 4.13's CUDA version, on vtest.avi. */
#include "background/fgd/fgd.h"

#include "mask/cleaner.h"
#include "support/clip.h"
#include "support/model.h"

#define N_FRAMES TEST_AMOUNT (300, 10)

/* CRC-32s of all that OpenCV gave from frame 1 to this one. The last is over
 * the CRC-32 of each BGR background image. */
typedef struct
{
  guint frame;
  guint32 thresholds, raw_masks, masks, backgrounds;
} Checksums;

static const Checksums recorded[] = {
  { 1, 0x2e51b831, 0xf75d018a, 0x64c318db, 0xd4307e00 },
  { 9, 0x3001c0d4, 0x10ace5a0, 0xf888bcac, 0x01ab1542 },
  { 49, 0x68a96a08, 0x5b09a0ec, 0x3134e46d, 0xd145300d },
  { 99, 0xc5063149, 0xde63156a, 0x3e6e007c, 0x304fbcd1 },
  { 199, 0xb0670f7d, 0x55ae2427, 0xeaeffb30, 0x48397074 },
  { 299, 0x4287dc63, 0x73a4af97, 0x5debd89f, 0x24d199a2 },
};

/* Continues zlib's CRC-32 over the low @n_bytes of each word. */
static guint32
add_words (guint32 crc, const guint32 *words, gsize n_words, guint n_bytes)
{
  guint32 table[256];

  for (guint i = 0; i < 256; i++) {
    table[i] = i;
    for (guint bit = 0; bit < 8; bit++)
      table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
  }

  crc = ~crc;
  for (gsize i = 0; i < n_words; i++)
    for (guint byte = 0; byte < n_bytes; byte++)
      crc = crc >> 8 ^ table[(crc ^ words[i] >> 8 * byte) & 0xff];
  return ~crc;
}

static guint32
add_memory (guint32 crc, CuvBackend *backend, const guint32 *memory,
    gsize n_words, guint n_bytes)
{
  g_autofree guint32 *words =
      test_download (backend, memory, n_words * sizeof (guint32));

  return add_words (crc, words, n_words, n_bytes);
}

static void
compare_checksums (const Checksums *found, const Checksums *expected)
{
  guint frame = expected->frame;

  fail_unless (found->thresholds == expected->thresholds,
      "thresholds differ by frame %u", frame);
  fail_unless (found->raw_masks == expected->raw_masks,
      "raw masks differ by frame %u", frame);
  fail_unless (
      found->masks == expected->masks, "masks differ by frame %u", frame);
  fail_unless (found->backgrounds == expected->backgrounds,
      "backgrounds differ by frame %u", frame);
}

GST_START_TEST (test_equals_opencv)
{
  CuvModelSettings settings = test_model_defaults ();
  CuvCleanerSettings cleaning = { .morphology_radius = 1, .min_area = 15 };
  g_autoptr (CuvBackend) backend = test_backend_new (__i__);
  g_autoptr (TestClip) clip = test_clip_new (TEST_CLIP_VTEST, N_FRAMES);
  gint width = clip->width, height = clip->height;
  gsize n_pixels = (gsize) width * height;
  g_autoptr (TestPicture) picture =
      test_picture_new (backend, GST_VIDEO_FORMAT_BGR, width, height, 0);
  g_autoptr (CuvCleaner) cleaner =
      cuv_cleaner_new (backend, width, height, NULL);
  const CuvRawMask *raw = cuv_cleaner_get_input (cleaner);
  gpointer model =
      cuv_fgd_method.create (backend, &settings, &picture->frame, NULL);
  guint32 *image = cuv_backend_alloc (backend, 4 * n_pixels, "an image", NULL);
  CuvMask mask = { (guint8 *) image, width, height, width };
  const Checksums *expected = recorded;
  Checksums sums = { 0 };

  for (guint i = 0; i < N_FRAMES; i++) {
    test_clip_fill_picture (clip, i, picture);
    cuv_fgd_method.classify (model, &settings, &picture->frame, raw);

    const CuvBits *cleaned =
        cuv_cleaner_run (cleaner, &cleaning, NULL, &mask, NULL);

    cuv_fgd_method.learn (model, &settings, &picture->frame, cleaned);
    cuv_fgd_method.render (model, &settings, image);
    if (i == 0)
      continue;

    guint32 background = add_memory (0, backend, image, n_pixels, 3);

    sums.backgrounds = add_words (sums.backgrounds, &background, 1, 4);
    sums.thresholds = add_memory (
        sums.thresholds, backend, cuv_fgd_get_thresholds (model), 2, 4);
    sums.raw_masks = add_memory (
        sums.raw_masks, backend, raw->foreground.words, n_pixels / 32, 4);
    sums.masks =
        add_memory (sums.masks, backend, cleaned->words, n_pixels / 32, 4);
    if (i == expected->frame)
      compare_checksums (&sums, expected++);
  }
  fail_unless (expected[-1].frame == N_FRAMES - 1);

  cuv_backend_release (backend, image);
  cuv_fgd_method.free (model);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, test_equals_opencv);
}

TEST_MAIN ("fgd-vtest", add_tests)
