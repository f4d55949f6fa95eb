/* Each back end against a naive reference, and so against each other. */
#include <string.h>

#include "support/masks.h"
#include "support/picture.h"
#include "support/suite.h"

#define GUARD 0xa5

/* Radius, min-area, fill-holes, max-regions and shadow-value. Between them
 * they ask for every sequence of layers. */
static const CuvCleanerSettings plain = { 0, 0, FALSE, 0, 127, NULL, NULL };
static const CuvCleanerSettings usual = { 1, 15, FALSE, 64, 127, NULL, NULL };
static const CuvCleanerSettings unfiltered = { 0, 0, FALSE, 7, 50, NULL, NULL };
static const CuvCleanerSettings small_holes = { 0, 21, FALSE, CUV_MAX_REGIONS,
  254, NULL, NULL };
static const CuvCleanerSettings all_holes = { 0, 0, TRUE, 1, 0, NULL, NULL };
static const CuvCleanerSettings no_regions = { 2, 120, TRUE, 0, 1, NULL, NULL };
static const CuvCleanerSettings *const all_settings[] = { &plain, &usual,
  &unfiltered, &small_holes, &all_holes, &no_regions };

/* One cleaner for many masks, so that stale state would show. */
typedef struct
{
  CuvBackend *backend;
  CuvCleaner *cleaner;
  CuvMask mask;
  guint8 *memory, *expected; /* the mask, with guard bytes around each row */
  gsize offset, size;
} Rig;

static Rig
rig_new (gint backend, gint width, gint height, gint padding, gsize offset)
{
  Rig rig = { .backend = test_backend_new (backend), .offset = offset };

  rig.size = offset + (gsize) (width + padding) * height + 64;
  rig.expected = memset (g_malloc (rig.size), GUARD, rig.size);
  rig.memory = cuv_backend_alloc (rig.backend, rig.size, "a mask", NULL);
  rig.mask = (CuvMask){ rig.memory + offset, width, height, width + padding };
  rig.cleaner = cuv_cleaner_new (rig.backend, width, height, NULL);
  fail_unless (rig.memory && rig.cleaner);
  cuv_backend_copy (rig.backend, rig.memory, rig.expected, rig.size);
  return rig;
}

static void
rig_clear (Rig *rig)
{
  cuv_cleaner_free (rig->cleaner);
  cuv_backend_release (rig->backend, rig->memory);
  cuv_backend_free (rig->backend);
  g_free (rig->expected);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static gsize
get_size (const CuvBits *bits)
{
  return cuv_bits_count_words (bits) * sizeof (guint32);
}

static guint32 *
pack (const CuvBits *shape, const guint8 *bytes, guint8 value)
{
  guint32 *words = g_malloc0 (get_size (shape));

  for (gint y = 0; y < shape->height; y++)
    for (gint x = 0; x < shape->width; x++)
      words[y * shape->stride + x / 32] |= (guint32) (*bytes++ == value)
          << x % 32;
  return words;
}

static void
upload (Rig *rig, const CuvBits *plane, const guint8 *raw, guint8 value)
{
  g_autofree guint32 *words = pack (plane, raw, value);

  cuv_backend_copy (rig->backend, plane->words, words, get_size (plane));
}

static gboolean
holds (Rig *rig, const CuvBits *plane, const guint8 *bytes, guint8 value)
{
  g_autofree guint32 *expected = pack (plane, bytes, value);
  g_autofree guint32 *words =
      test_download (rig->backend, plane->words, get_size (plane));

  return memcmp (words, expected, get_size (plane)) == 0;
}

static const CuvBits *
clean (Rig *rig, const guint8 *raw, const CuvCleanerSettings *settings)
{
  const CuvRawMask *input = cuv_cleaner_get_input (rig->cleaner);
  const CuvBits *bits;

  upload (rig, &input->foreground, raw, CUV_MASK_FOREGROUND);
  upload (rig, &input->shadow, raw, TEST_RAW_SHADOW);
  bits = cuv_cleaner_run (rig->cleaner, settings, NULL, &rig->mask, NULL);
  fail_unless (bits && cuv_backend_finish (rig->backend, NULL));
  return bits;
}

/* Returns what differs from @expected, or NULL. */
static const gchar *
find_difference (Rig *rig, const CuvBits *bits, const guint8 *bytes,
    const CuvMaskSummary *expected)
{
  const CuvMaskSummary *summary = cuv_cleaner_get_summary (rig->cleaner);
  g_autofree guint8 *memory =
      test_download (rig->backend, rig->memory, rig->size);

  for (gsize y = 0; y < (gsize) rig->mask.height; y++)
    memcpy (rig->expected + rig->offset + y * rig->mask.stride,
        bytes + y * rig->mask.width, rig->mask.width);
  if (memcmp (memory, rig->expected, rig->size) != 0)
    return "bytes";
  if (!holds (rig, bits, bytes, CUV_MASK_FOREGROUND))
    return "bits";
  if (memcmp (&summary->whole, &expected->whole, sizeof summary->whole) != 0 ||
      memcmp (summary->zones, expected->zones, sizeof summary->zones) != 0 ||
      summary->shadow != expected->shadow)
    return "counts";
  if (summary->n_regions != expected->n_regions ||
      (summary->n_regions > 0 &&
          memcmp (summary->regions, expected->regions,
              summary->n_regions * sizeof (CuvRegion)) != 0))
    return "regions";
  return NULL;
}

static void
check (Rig *rig, TestMaskKind kind, guint32 seed,
    const CuvCleanerSettings *settings)
{
  gint width = rig->mask.width, height = rig->mask.height;
  g_autofree guint8 *raw = test_mask_new (kind, width, height, seed);
  g_auto (TestCleanMask) expected =
      test_clean_naively (raw, width, height, settings);
  const CuvRawMask *input = cuv_cleaner_get_input (rig->cleaner);
  const gchar *difference = find_difference (
      rig, clean (rig, raw, settings), expected.bytes, &expected.summary);

  fail_if (difference,
      "%s differ: %dx%d, mask %d, seed %u, radius %u, min-area %u, "
      "fill-holes %d, max-regions %u",
      difference, width, height, kind, seed, settings->morphology_radius,
      settings->min_area, settings->fill_holes, settings->max_regions);
  fail_unless (holds (rig, &input->foreground, raw, CUV_MASK_FOREGROUND));
  fail_unless (holds (rig, &input->shadow, raw, TEST_RAW_SHADOW));
}

GST_START_TEST (test_every_mask_and_setting)
{
  /* Width, height, padding and offset. */
  static const gint shapes[][4] = { { 1, 1, 0, 0 }, { 2, 2, 0, 1 },
    { 33, 17, 0, 0 }, { 1, 70, 3, 0 }, { 300, 1, 0, 0 }, { 256, 32, 0, 0 },
    { 64, 40, 16, 5 }, { 272, 65, 32, 16 }, { 521, 67, 0, 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_auto (Rig) rig =
        rig_new (__i__, shapes[i][0], shapes[i][1], shapes[i][2], shapes[i][3]);

    for (guint kind = 0; kind < TEST_N_MASKS; kind++)
      for (guint j = 0; j < G_N_ELEMENTS (all_settings); j++)
        check (&rig, kind, j, all_settings[j]);
  }
}
GST_END_TEST;

GST_START_TEST (test_many_tiles)
{
  g_auto (Rig) rig = rig_new (__i__, 766, 570, 0, 0);

  check (&rig, TEST_MASK_BLOBS, 1, &usual);
  check (&rig, TEST_MASK_BLOBS, 2, &no_regions);
  check (&rig, TEST_MASK_NOISE, 3, &small_holes);
  check (&rig, TEST_MASK_DOTS, 0, &small_holes);
  check (&rig, TEST_MASK_DOTS, 0, &unfiltered);
  check (&rig, TEST_MASK_SPIRAL, 0, &all_holes);
  check (&rig, TEST_MASK_CHECKERBOARD, 0, &all_holes);
}
GST_END_TEST;

GST_START_TEST (test_radii)
{
  static const guint radii[] = { 2, 3, 8, 9, 17, CUV_MAX_MORPHOLOGY_RADIUS };
  g_auto (Rig) rig = rig_new (__i__, 397, 141, 0, 0);

  for (guint i = 0; i < G_N_ELEMENTS (radii); i++) {
    CuvCleanerSettings settings = i % 2 ? usual : plain;

    settings.morphology_radius = radii[i];
    check (&rig, TEST_MASK_BLOBS, radii[i], &settings);
  }
}
GST_END_TEST;

/* Holes are not looked for while none can be small enough. */
GST_START_TEST (test_smallest_hole)
{
  for (guint radius = 0; radius < 3; radius++) {
    gint side = 2 * (gint) radius + 1;
    g_auto (Rig) rig = rig_new (__i__, 31, 31, 0, 0);
    CuvCleanerSettings settings = { .morphology_radius = radius };
    guint8 raw[31][31];

    memset (raw, CUV_MASK_FOREGROUND, sizeof raw);
    for (gint y = 0; y < side; y++)
      memset (&raw[12 + y][12], 0, side);
    for (gint filled = 0; filled < 2; filled++) {
      settings.min_area = (side + 2) * (side + 2) + filled;
      clean (&rig, raw[0], &settings);
      assert_equals_int (
          cuv_cleaner_get_summary (rig.cleaner)->whole.foreground,
          31 * 31 - (filled ? 0 : side * side));
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_zones)
{
  g_autoptr (CuvZones) zones = cuv_zones_parse (
      "0.03,0.11 0.83,0.02 0.97,0.93 0.41,0.77 0.13,1;"
      "bow=0,0.01 1,0.97 1,0.04 0,1; speck=0,0 0.001,0 0,0.001",
      NULL);
  g_autoptr (CuvZones) ignored = cuv_zones_parse (
      "0.491,0.47 0.513,0.48 0.502,0.55; 0.7,0 0.76,0 0.61,1", NULL);
  g_autoptr (CuvZones) none = cuv_zones_parse ("", NULL);
  CuvZones *const lists[][2] = { { zones, NULL }, { zones, ignored },
    { NULL, NULL }, { none, ignored }, { none, none }, { ignored, ignored } };
  g_auto (Rig) rig = rig_new (__i__, 293, 71, 0, 0);

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++) {
    for (guint j = 0; j < G_N_ELEMENTS (all_settings); j++) {
      CuvCleanerSettings settings = *all_settings[j];

      settings.zones = lists[i][0];
      settings.ignore_zones = lists[i][1];
      check (&rig, TEST_MASK_BLOBS, j, &settings);
      check (
          &rig, j % 2 ? TEST_MASK_DENSE_NOISE : TEST_MASK_RINGS, j, &settings);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_longest_sides)
{
  for (gint tall = 0; tall < 2; tall++) {
    g_auto (Rig) rig = rig_new (__i__, tall ? 9 : CUV_MAX_FRAME_SIDE,
        tall ? CUV_MAX_FRAME_SIDE : 9, 0, 0);

    check (&rig, TEST_MASK_FULL, 0, &usual);
    check (&rig, TEST_MASK_SPIRAL, 0, &all_holes);
    check (&rig, TEST_MASK_NOISE, 0, &small_holes);
  }
}
GST_END_TEST;

/* Rows of one repeated word, so that the answer is known without a reference.
 */
static const CuvMaskSummary *
clean_largest (Rig *rig, guint32 even_rows, guint32 odd_rows,
    const CuvCleanerSettings *settings)
{
  const CuvBits *plane = &cuv_cleaner_get_input (rig->cleaner)->foreground;
  g_autofree guint32 *words = g_malloc (get_size (plane));

  for (gsize i = 0; i < cuv_bits_count_words (plane); i++)
    words[i] = i / plane->stride % 2 ? odd_rows : even_rows;
  cuv_backend_copy (rig->backend, plane->words, words, get_size (plane));
  fail_unless (
      cuv_cleaner_run (rig->cleaner, settings, NULL, &rig->mask, NULL));
  fail_unless (cuv_backend_finish (rig->backend, NULL));
  return cuv_cleaner_get_summary (rig->cleaner);
}

GST_START_TEST (test_largest_frame)
{
  const gint side = CUV_MAX_FRAME_SIDE;
  const CuvRegion whole = { { 0, 0, side, side }, side * side };
  const CuvRegion seventh_stripe = { { 6 * 32, 0, 1, side }, side };
  g_auto (Rig) rig = rig_new (__i__, side, side, 0, 0);
  const CuvMaskSummary *summary =
      clean_largest (&rig, UINT32_MAX, UINT32_MAX, &usual);

  assert_equals_int (summary->whole.foreground, whole.area);
  assert_equals_int (summary->n_regions, 1);
  fail_unless (memcmp (summary->regions, &whole, sizeof whole) == 0);

  summary = clean_largest (&rig, 1, 0x101, &unfiltered);
  assert_equals_int (summary->n_regions, 7);
  fail_unless (
      memcmp (&summary->regions[6], &seventh_stripe, sizeof whole) == 0);
}
GST_END_TEST;

/* Each cell is a flat patch of its own grey, and all of it is foreground. */
GST_START_TEST (test_a_thumbnail_has_every_cell)
{
  const gint side = 8, width = CUV_THUMBNAIL_COLUMNS * side,
             height = CUV_THUMBNAIL_ROWS * side;
  g_auto (Rig) rig = rig_new (__i__, width, height, 0, 0);
  g_autoptr (TestPicture) picture =
      test_picture_new (rig.backend, GST_VIDEO_FORMAT_BGRx, width, height, 0);
  const CuvBits *plane = &cuv_cleaner_get_input (rig.cleaner)->foreground;
  g_autofree guint32 *words = g_malloc (get_size (plane));
  const CuvThumbnail *thumbnail = cuv_cleaner_get_thumbnail (rig.cleaner);

  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++)
      memset (picture->bytes + y * picture->info.stride[0] + 4 * x,
          y / side * CUV_THUMBNAIL_COLUMNS + x / side, 4);
  }
  test_picture_upload (picture);
  memset (words, 0xff, get_size (plane));
  cuv_backend_copy (rig.backend, plane->words, words, get_size (plane));

  for (guint i = 0; i < G_N_ELEMENTS (all_settings); i++) {
    memset ((gpointer) thumbnail, 0, sizeof *thumbnail);
    fail_unless (cuv_cleaner_run (
        rig.cleaner, all_settings[i], &picture->frame, &rig.mask, NULL));
    fail_unless (cuv_backend_finish (rig.backend, NULL));
    fail_unless_equals_int (
        cuv_cleaner_get_summary (rig.cleaner)->whole.foreground,
        width * height);
    for (guint cell = 0; cell < CUV_THUMBNAIL_CELLS; cell++) {
      fail_unless_equals_int_hex (
          thumbnail->cells[cell], CUV_THUMBNAIL_POINTS << 24 | cell * 0x010101);
      fail_unless_equals_int_hex (thumbnail->lumas[cell], cell * 0x01010101);
    }
  }
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  test_add_on_each_backend (tests, test_a_thumbnail_has_every_cell);
  test_add_on_each_backend (tests, test_every_mask_and_setting);
  test_add_on_each_backend (tests, test_many_tiles);
  test_add_on_each_backend (tests, test_radii);
  test_add_on_each_backend (tests, test_smallest_hole);
  test_add_on_each_backend (tests, test_zones);
  test_add_on_each_backend (tests, test_longest_sides);
  test_add_on_each_backend (tests, test_largest_frame);
}

TEST_MAIN ("cleaner", add_tests)
