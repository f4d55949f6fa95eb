/* How `cudavision scan` joins the events of two parts, and how `redact` covers
 * faces between and around their sightings. */
#include "redact/plan.h"
#include "scan/event.h"
#include "support/suite.h"

#define SEAM 100
#define FPS 10
#define SIZE 0.1

/* From text such as "door 90 100; gate/forward 99 99". */
static GPtrArray *
parse_events (const gchar *text)
{
  g_auto (GStrv) items = g_strsplit (text, "; ", -1);
  GPtrArray *events = cuv_events_new ();

  for (GStrv item = items; *item; item++) {
    g_auto (GStrv) words = g_strsplit (*item, " ", -1);
    g_auto (GStrv) names = g_strsplit (words[0], "/", -1);
    CuvEvent *event = g_new0 (CuvEvent, 1);

    event->place = g_strdup (names[0]);
    event->direction = g_strdup (names[1]);
    event->begin =
        (GstClockTime) (g_ascii_strtod (words[1], NULL) * GST_SECOND);
    event->end = (GstClockTime) (g_ascii_strtod (words[2], NULL) * GST_SECOND);
    g_ptr_array_add (events, event);
  }
  return events;
}

GST_START_TEST (test_parts_are_joined)
{
  /* The earlier part's events, the later one's, and those of both. */
  static const gchar *const cases[][3] = {
    { "a 50 100", "a 81 120", "a 50 120" },
    { "a 50 98.5", "a 100 120", "a 50 120" },
    { "a 50 97", "a 81 97; a 100 120", "a 50 97; a 100 120" },
    { "a 97 100", "a 97 106; a 107.5 117", "a 97 106; a 107.5 117" },
    { "a 90 98.5", "a 90 98.5; a 100 110", "a 90 98.5; a 100 110" },
    { "a 50 100", "b 100 120", "a 50 100; b 100 120" },
    /* The later part was still learning, or confirmed what the earlier missed.
     */
    { "", "a 80 90", "" },
    { "", "a 93 110", "a 93 110" },
    { "g/f 99.75 99.75", "g/f 100.25 100.25", "g/f 99.75 99.75" },
    { "g/f 99.75 99.75", "g/b 100 100", "g/f 99.75 99.75; g/b 100 100" },
    { "g/f 99 99", "g/f 99 99; g/f 99.5 99.5", "g/f 99 99; g/f 99.5 99.5" },
    { "", "g/f 85 85; g/f 99 99", "g/f 99 99" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GPtrArray) events = parse_events (cases[i][0]);
    g_autoptr (GPtrArray) later = parse_events (cases[i][1]);
    g_autoptr (GPtrArray) expected = parse_events (cases[i][2]);

    cuv_events_join (events, later, SEAM * GST_SECOND, 2 * GST_SECOND);
    fail_unless (events->len == expected->len, "case %u", i);
    for (guint j = 0; j < events->len; j++) {
      const CuvEvent *a = events->pdata[j], *b = expected->pdata[j];

      fail_unless (g_str_equal (a->place, b->place) &&
              g_strcmp0 (a->direction, b->direction) == 0 &&
              a->begin == b->begin && a->end == b->end,
          "case %u, event %u", i, j);
    }
  }
}
GST_END_TEST;

typedef struct
{
  gdouble x, y, step;
  /* For each frame: '#' is a sure sighting, '?' a faint one and '.' none. */
  const gchar *seen;
} Face;

static CuvArea
find_place (const Face *face, guint frame)
{
  gdouble x = face->x + face->step * frame;

  return (CuvArea){ x, face->y, x + SIZE, face->y + SIZE };
}

static void
make_plan (CuvPlan *plan, const Face *faces, guint n_faces)
{
  g_auto (CuvFootage) footage = { 0 };

  cuv_footage_init (&footage);
  for (guint i = 0; faces->seen[i]; i++) {
    CuvFootageFrame frame = { .time = i * GST_SECOND / FPS };

    g_array_append_val (footage.frames, frame);
    for (const Face *face = faces; face < faces + n_faces; face++) {
      CuvSighting sighting = { i, find_place (face, i), face->seen[i] == '#' };

      if (face->seen[i] != '.')
        g_array_append_val (footage.sightings, sighting);
    }
  }
  cuv_plan_make (plan, &footage);
}

/* @expected has '#' for each frame in which one box holds all of the face. */
static void
expect_covered (const CuvPlan *plan, const Face *face, const gchar *expected)
{
  g_autofree gchar *covered = g_strnfill (strlen (face->seen), '.');

  for (guint i = 0; i < plan->covers->len; i++) {
    const CuvCover *cover = &g_array_index (plan->covers, CuvCover, i);
    CuvArea place = find_place (face, cover->frame);

    if (cover->area.left <= place.left && cover->area.right >= place.right &&
        cover->area.top <= place.top && cover->area.bottom >= place.bottom)
      covered[cover->frame] = '#';
  }
  assert_equals_string (covered, expected);
}

GST_START_TEST (test_a_moving_face_is_covered_where_it_is)
{
  Face face = { 0.05, 0.4, 0.02, ".......####.#..............###........" };
  g_auto (CuvPlan) plan = { 0 };

  make_plan (&plan, &face, 1);
  expect_covered (&plan, &face, "..#################################...");
  assert_equals_int (plan.n_tracks, 1);
  assert_equals_int (plan.n_covered_frames, 33);
}
GST_END_TEST;

GST_START_TEST (test_a_long_absence_ends_a_track)
{
  Face face = { 0.4, 0.4, 0, "#.....................#" };
  g_auto (CuvPlan) plan = { 0 };

  make_plan (&plan, &face, 1);
  expect_covered (&plan, &face, "######...........######");
}
GST_END_TEST;

GST_START_TEST (test_faint_sightings_count_only_in_a_sure_track)
{
  const Face faces[] = {
    { 0.1, 0.1, 0, "??????????#?????????" },
    { 0.7, 0.7, 0, "...?????............" },
    { 0.4, 0.7, 0, "..............######" },
  };
  g_auto (CuvPlan) plan = { 0 };
  const CuvDoubt *doubt;

  make_plan (&plan, faces, G_N_ELEMENTS (faces));
  expect_covered (&plan, &faces[0], "####################");
  expect_covered (&plan, &faces[1], "....................");
  assert_equals_int (plan.doubts->len, 2);
  assert_equals_int (
      g_array_index (plan.doubts, CuvDoubt, 1).kind, CUV_DOUBT_APPEARS);
  doubt = &g_array_index (plan.doubts, CuvDoubt, 0);
  fail_unless (
      doubt->kind == CUV_DOUBT_FAINT && doubt->first == 3 && doubt->last == 7);
}
GST_END_TEST;

GST_START_TEST (test_a_neighbour_does_not_take_over_a_lost_face)
{
  const Face faces[] = {
    { 0.4, 0.4, 0, "###...............###" },
    { 0.55, 0.4, 0, "......###############" },
    { 0.25, 0.4, 0, "#####################" },
  };
  g_auto (CuvPlan) plan = { 0 };

  make_plan (&plan, faces, G_N_ELEMENTS (faces));
  expect_covered (&plan, &faces[0], "#####################");
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, test_parts_are_joined);
  tcase_add_test (tests, test_a_moving_face_is_covered_where_it_is);
  tcase_add_test (tests, test_a_long_absence_ends_a_track);
  tcase_add_test (tests, test_faint_sightings_count_only_in_a_sure_track);
  tcase_add_test (tests, test_a_neighbour_does_not_take_over_a_lost_face);
}

TEST_MAIN ("command", add_tests)
