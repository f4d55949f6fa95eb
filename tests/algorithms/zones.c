/* The text of zones, and the pixels that they cover. */
#include <string.h>

#include "mask/zone-map.h"
#include "support/suite.h"

#define TRIANGLE "0,0 1,0 1,1"

static CuvZones *
parse (const gchar *text)
{
  g_autoptr (GError) error = NULL;
  CuvZones *zones = cuv_zones_parse (text, &error);

  fail_unless (zones, "%s: %s", text, error ? error->message : "");
  return zones;
}

static void
expect_error (const gchar *text, const gchar *cause, glong character)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *place = g_strdup_printf ("at character %ld ", character);

  fail_if (cuv_zones_parse (text, &error), "accepted: %s", text);
  fail_unless (g_error_matches (error, CUV_ERROR, CUV_ERROR_SETTINGS));
  fail_unless (g_utf8_validate (error->message, -1, NULL));
  fail_unless (strstr (error->message, cause) && strstr (error->message, place),
      "%s: %s", text, error->message);
}

GST_START_TEST (test_spellings)
{
  static const gchar *const spellings[] = {
    "door=0.1,0.2 0.4,0.2 0.4,0.9;0,0 1,0 1,1",
    " door = 0.1 , 0.2   0.4, 0.2\t0.4 ,0.9 ; 0,0 1,0 1,1 ; ",
    "door=.1,.2\r\n4e-1,+0.20\n0.4,0.9;;\r\n0.,0.0\u00a01,0 1.0,1\n",
  };
  static const CuvPoint door[] = { { 0.1, 0.2 }, { 0.4, 0.2 }, { 0.4, 0.9 } };

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++) {
    g_autoptr (CuvZones) zones = parse (spellings[i]);

    assert_equals_string (zones->text, spellings[i]);
    assert_equals_int (zones->n_zones, 2);
    assert_equals_string (zones->zones[0].name, "door");
    assert_equals_string (zones->zones[1].name, "2");
    assert_equals_int (zones->zones[0].n_points, 3);
    assert_equals_int (zones->zones[1].n_points, 3);
    for (guint j = 0; j < G_N_ELEMENTS (door); j++)
      fail_unless (zones->zones[0].points[j].x == door[j].x &&
          zones->zones[0].points[j].y == door[j].y);
  }
}
GST_END_TEST;

GST_START_TEST (test_blank_text)
{
  static const gchar *const blanks[] = { NULL, "", " \n", ";" };

  for (guint i = 0; i < G_N_ELEMENTS (blanks); i++) {
    g_autoptr (CuvZones) zones = parse (blanks[i]);

    assert_equals_int (zones->n_zones, 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_names_stay_text)
{
  static const gchar *const names[] = { "Tür zum Hof", "玄関", "007", "1,5",
    "a=b", "100%s \"x\" \\n" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree gchar *text = g_strconcat (names[i], "=" TRIANGLE, NULL);
    g_autoptr (CuvZones) zones = parse (text);

    assert_equals_string (zones->zones[0].name, names[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_errors_point_at_the_cause)
{
  expect_error (TRIANGLE "; 0,0 1,1", "too few points", 14);
  expect_error ("door=", "too few points", 1);
  expect_error ("Tür=0,0 640,0 1,1", "outside 0..1", 9);
  expect_error ("0,0 1,-0.1 1,1", "outside 0..1", 7);
  expect_error ("0,0 1,inf 1,1", "outside 0..1", 7);
  expect_error ("0,0 1,nan 1,1", "expected a number", 7);
  expect_error ("door:" TRIANGLE, "expected a number", 1);
  expect_error ("0,0 1,0 1,", "expected a number", 11);
  expect_error ("0,0 1,0 1,;" TRIANGLE, "expected a number", 11);
  expect_error ("0,0 1 0 1,1", "expected a comma", 7);
  expect_error ("0,0,1,0,1,1", "expected a space", 4);
  expect_error ("=" TRIANGLE, "expected a name", 1);
  expect_error ("a=" TRIANGLE " b=" TRIANGLE, "expected a semicolon", 16);
  expect_error (TRIANGLE " b=" TRIANGLE, "expected a semicolon", 14);
  expect_error ("a=0,0 1,1 b=" TRIANGLE, "expected a semicolon", 12);
  expect_error ("a=" TRIANGLE ";a=" TRIANGLE, "duplicate zone name \"a\"", 15);
  expect_error ("2=" TRIANGLE ";" TRIANGLE, "duplicate zone name \"2\"", 15);
  expect_error ("0.1,0.1 0.2,0.3 0.3,0.5", "no area", 1);
  expect_error ("0.5,0.5 0.5,0.5 0.5,0.5", "no area", 1);
  expect_error ("T\xfcr=" TRIANGLE, "not UTF-8", 2);
}
GST_END_TEST;

GST_START_TEST (test_limits)
{
  g_autoptr (GString) zones = g_string_new (NULL);
  g_autoptr (GString) points = g_string_new (TRIANGLE);

  for (guint i = 0; i < CUV_MAX_ZONES; i++)
    g_string_append (zones, TRIANGLE ";");
  cuv_zones_unref (parse (zones->str));
  g_string_append (zones, TRIANGLE);
  expect_error (zones->str, "the limit is 32", CUV_MAX_ZONES * 12 + 1);

  for (guint i = 3; i < CUV_MAX_ZONE_POINTS; i++)
    g_string_append (points, " 0,1");
  cuv_zones_unref (parse (points->str));
  g_string_append (points, " 0,1");
  expect_error (points->str, "the limit is 1024", CUV_MAX_ZONE_POINTS * 4 + 1);
}
GST_END_TEST;

/* The pixels watched in all, and in the first two zones. */
static void
expect_pixels (const gchar *text, const gchar *ignore, gint width, gint height,
    const guint expected[3])
{
  g_autoptr (CuvBackend) backend = cuv_backend_new_cpu (1);
  g_autoptr (CuvZones) zones = parse (text);
  g_autoptr (CuvZones) ignored = parse (ignore);
  CuvBits shape = { NULL, width, height, CUV_DIV_UP (width, 32) };
  CuvZoneMap map = { 0 };

  fail_unless (
      cuv_zone_map_update (&map, backend, &shape, zones, ignored, NULL));
  for (guint i = 0; i < 3; i++)
    assert_equals_int (map.n_pixels[i], expected[i]);
  cuv_zone_map_clear (&map, backend);
}

GST_START_TEST (test_pixel_centres)
{
  const gchar *all = "0,0 1,0 1,1 0,1", *left = "0,0 0.5,0 0.5,1 0,1";

  expect_pixels (all, NULL, 1, 1, (guint[]){ 1, 1, 0 });
  expect_pixels (all, NULL, 64, 3, (guint[]){ 192, 192, 0 });
  expect_pixels (NULL, left, 100, 10, (guint[]){ 500, 0, 0 });
  expect_pixels ("0,0 0.14,0 0.14,1 0,1; 0,0 0.16,0 0.16,1 0,1", NULL, 10, 10,
      (guint[]){ 20, 10, 20 });
  expect_pixels ("0,0 1,0 1,0.5 0,0.5; 0,0 0.7,0 0.7,1 0,1", left, 100, 10,
      (guint[]){ 350, 250, 200 });
  /* Centres on a common edge belong to the zone on the right, or below. */
  expect_pixels ("0,0 0.5,0 0.5,1 0,1; 0.5,0 1,0 1,1 0.5,1", NULL, 33, 17,
      (guint[]){ 33 * 17, 16 * 17, 17 * 17 });
  expect_pixels ("0,0 1,0 1,0.5 0,0.5; 0,0.5 1,0.5 1,1 0,1", NULL, 33, 17,
      (guint[]){ 33 * 17, 33 * 8, 33 * 9 });
  expect_pixels (
      TRIANGLE "; 0,0 1,1 0,1", NULL, 64, 64, (guint[]){ 4096, 2080, 2016 });
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, test_spellings);
  tcase_add_test (tests, test_blank_text);
  tcase_add_test (tests, test_names_stay_text);
  tcase_add_test (tests, test_errors_point_at_the_cause);
  tcase_add_test (tests, test_limits);
  tcase_add_test (tests, test_pixel_centres);
}

TEST_MAIN ("zones", add_tests)
