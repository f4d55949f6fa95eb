/* The follower on made-up motion regions, at several sizes and frame rates. */
#include <malloc.h>

#include "support/suite.h"
#include "track/counter.h"

#define WIDTH 640
#define HEIGHT 360
#define MAX_REGIONS 16

static const struct
{
  gint rate;
  gdouble zoom;
} cameras[] = { { 5, 1 }, { 10, 0.5 }, { 30, 1 }, { 30, 3 } };

/* Places are given for a frame of WIDTH x HEIGHT, whatever the camera's. */
typedef struct
{
  CuvFollower *follower;
  gint rate, frame;
  gdouble zoom;
  gboolean needs_confirmation;
  CuvObservation regions[MAX_REGIONS];
  guint n_regions;
  CuvFollowed shown[MAX_REGIONS]; /* in the last frame */
  guint n_shown, last_id;
} Film;

static Film
film_new (gint camera)
{
  return (Film){ .follower = cuv_follower_new (),
    .rate = cameras[camera].rate,
    .zoom = cameras[camera].zoom };
}

static void
film_clear (Film *film)
{
  cuv_follower_free (film->follower);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Film, film_clear)

static gdouble
now (const Film *film)
{
  return (gdouble) film->frame / film->rate;
}

static CuvObservation *
add (Film *film, gdouble x, gdouble y, gdouble width, gdouble height)
{
  gdouble zoom = film->zoom;
  CuvRect box = { (gint) (x * zoom), (gint) (y * zoom), (gint) (width * zoom),
    (gint) (height * zoom) };
  CuvObservation *region = &film->regions[film->n_regions];

  *region = (CuvObservation){ .box = box,
    .label = "motion",
    .area = box.width * box.height * 2 / 3,
    .is_region = TRUE,
    .confidence = 1 };
  film->n_regions += box.width > 0 && box.height > 0;
  return region;
}

static void
shoot (Film *film)
{
  CuvFollowerInput input = { .width = (gint) (WIDTH * film->zoom),
    .height = (gint) (HEIGHT * film->zoom),
    .moment.time = film->frame++ * GST_SECOND / film->rate,
    .duration = GST_SECOND / film->rate,
    .observations = film->regions,
    .n_observations = film->n_regions,
    .needs_confirmation = film->needs_confirmation,
    .max_lost_time = 2 * GST_SECOND,
    .max_still_time = 30 * GST_SECOND };
  CuvFollowerOutput output = cuv_follower_update (film->follower, &input);

  film->n_regions = film->n_shown = 0;
  for (guint i = 0; i < output.n_tracks; i++) {
    film->last_id = MAX (film->last_id, output.tracks[i].id);
    if (output.tracks[i].state <= CUV_FOLLOWED_PREDICTED)
      film->shown[film->n_shown++] = output.tracks[i];
  }
}

/* The id of the track whose edges are all within 12 pixels of these, or 0. */
static guint
find (const Film *film, gdouble x, gdouble y, gdouble width, gdouble height)
{
  for (guint i = 0; i < film->n_shown; i++) {
    CuvRect box = film->shown[i].box;
    gdouble zoom = film->zoom;

    if (ABS (box.x / zoom - x) <= 12 && ABS (box.y / zoom - y) <= 12 &&
        ABS ((box.x + box.width) / zoom - x - width) <= 12 &&
        ABS ((box.y + box.height) / zoom - y - height) <= 12)
      return film->shown[i].id;
  }
  return 0;
}

GST_START_TEST (test_parts_join_and_specks_drop)
{
  g_auto (Film) film = film_new (__i__);
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  while (now (&film) < 8) {
    gdouble x = 40 + 60 * now (&film);

    if (film.frame % 4 == 3) {
      add (&film, x, 150, 32, 90);
    } else {
      add (&film, x + 9, 150, 14, 13);
      add (&film, x, 166, 32, 34);
      add (&film, x + 2, 205, 28, 35);
    }
    for (gint i = 0; i < 8; i++)
      add (&film, g_rand_int_range (random, 0, WIDTH - 6),
          g_rand_int_range (random, 0, HEIGHT - 6), 5, 4);
    add (&film, 500 + g_rand_int_range (random, -2, 3), 20, 40, 40);
    shoot (&film);
    if (now (&film) > 1.5)
      fail_unless_equals_int (find (&film, x, 150, 32, 90), 1);
  }
  fail_unless_equals_int (film.last_id, 1);
}
GST_END_TEST;

/* Two people, who are one region while they touch. */
static void
add_pair (Film *film, gdouble x, gdouble other_x)
{
  if (ABS (x - other_x) <= 32) {
    add (film, MIN (x, other_x), 150, ABS (x - other_x) + 32, 96);
  } else {
    add (film, x, 150, 32, 90);
    add (film, other_x, 156, 32, 90);
  }
}

GST_START_TEST (test_ids_outlast_a_merge)
{
  g_auto (Film) film = film_new (__i__);
  guint ids[2] = { 0 };

  while (now (&film) < 8) {
    gdouble x = 100 + 50 * now (&film), other_x = 450 - 40 * now (&film);

    add_pair (&film, x, other_x);
    shoot (&film);
    if (now (&film) < 2) {
      ids[0] = find (&film, x, 150, 32, 90);
      ids[1] = find (&film, other_x, 156, 32, 90);
    } else if (ABS (x - other_x) > 32) {
      fail_unless_equals_int (find (&film, x, 150, 32, 90), ids[0]);
      fail_unless_equals_int (find (&film, other_x, 156, 32, 90), ids[1]);
    }
  }
  fail_unless (ids[0] > 0 && ids[1] > 0 && film.last_id == 2);
}
GST_END_TEST;

GST_START_TEST (test_people_who_came_together_part)
{
  g_auto (Film) film = film_new (__i__);

  while (now (&film) < 6) {
    gdouble x = 40 + 60 * now (&film), other_x = x + 20 + 5 * now (&film);

    add_pair (&film, x, other_x);
    shoot (&film);
    if (now (&film) > 4)
      fail_unless (
          find (&film, x, 150, 32, 90) && find (&film, other_x, 156, 32, 90));
  }
  fail_unless_equals_int (film.shown[1].first_moment.time, 0);
  fail_unless_equals_int (film.last_id, 2);
}
GST_END_TEST;

/* Someone walks by alone, and then a region of this shape. Returns the number
 * of tracks that it has in the end. */
static guint
follow_after_walker (Film *film, gdouble width, gdouble height, gdouble fill)
{
  gdouble x = 0;

  while (now (film) < 6) {
    add (film, 300 + 60 * now (film), 150, 32, 90);
    x = 60 * (now (film) - 2);
    if (x > 10)
      add (film, x, 240 - height, width, height)->area *= fill * 3 / 2;
    shoot (film);
  }
  return film->last_id - 1;
}

GST_START_TEST (test_couple_that_never_parts_is_two)
{
  g_auto (Film) film = film_new (__i__);
  gdouble x = 240 - 60.0 / film.rate;

  fail_unless_equals_int (follow_after_walker (&film, 62, 90, 0.65), 2);
  fail_unless (find (&film, x, 150, 32, 90));
  fail_unless (find (&film, x + 30, 150, 32, 90));
  /* So both are counted from where they came. */
  for (guint i = 1; i < film.n_shown; i++)
    fail_unless (film.shown[i].first_box.x < 40 * film.zoom);
}
GST_END_TEST;

/* Whoever joins a walker unseen has not come the walker's way. */
GST_START_TEST (test_one_who_is_joined_is_two_from_there)
{
  g_auto (Film) film = film_new (__i__);

  while (now (&film) < 7) {
    add (&film, 40 + 60 * now (&film), 150, now (&film) < 5 ? 32 : 62, 90);
    shoot (&film);
  }
  fail_unless_equals_int (film.n_shown, 2);
  fail_unless (film.shown[1].first_box.x > 300 * film.zoom);
}
GST_END_TEST;

GST_START_TEST (test_other_wide_things_are_one)
{
  static const struct
  {
    const gchar *name;
    gdouble width, height, fill;
  } things[] = {
    { "long stride", 50, 90, 0.45 },
    { "cyclist", 80, 92, 0.42 },
    { "car from the front", 100, 80, 0.8 },
    { "van", 80, 130, 0.8 },
    { "crate", 56, 90, 0.95 },
    { "dog", 36, 45, 0.65 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (things); i++) {
    g_auto (Film) film = film_new (__i__);

    fail_unless (follow_after_walker (&film, things[i].width, things[i].height,
                     things[i].fill) == 1,
        "%s", things[i].name);
  }
}
GST_END_TEST;

GST_START_TEST (test_tape_does_not_hold_a_walker_back)
{
  g_auto (Film) film = film_new (__i__);

  while (now (&film) < 8) {
    gdouble x = 40 + 60 * now (&film), left = MIN (x, 260);
    CuvObservation *region = add (&film, x, 150, 32, 90);

    if (x + 32 > 260 && x < 380) {
      guint area = region->area;

      film.n_regions--;
      add (&film, left, 150, MAX (x + 32, 380) - left, 90)->area = area * 1.1;
    }
    shoot (&film);
    if (now (&film) > 1)
      fail_unless_equals_int (find (&film, x, 150, 32, 90), 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_pair_recedes_in_one_region)
{
  g_auto (Film) film = film_new (__i__);
  gdouble x = 0, scale = 1;

  while (now (&film) < 16) {
    scale = 1 - 0.03 * now (&film);
    x = 20 + 33 * now (&film);
    if (now (&film) < 2) {
      add (&film, x, 100, 50 * scale, 140 * scale);
      add (&film, x + 56 * scale, 100, 50 * scale, 140 * scale);
    } else {
      add (&film, x, 100, 106 * scale, 140 * scale);
    }
    shoot (&film);
  }
  fail_unless (find (&film, x, 100, 50 * scale, 140 * scale));
  fail_unless (find (&film, x + 56 * scale, 100, 50 * scale, 140 * scale));
  fail_unless_equals_int (film.last_id, 2);
}
GST_END_TEST;

GST_START_TEST (test_id_outlasts_a_post)
{
  static const struct
  {
    gdouble width, height, speed, post;
  } cases[] = {
    { 32, 90, 60, 8 },
    { 32, 90, 60, 24 },
    { 32, 90, 60, 70 },
    { 140, 60, 150, 16 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Film) film = film_new (__i__);
    gdouble width = cases[i].width, height = cases[i].height, x = 0;

    while (x + width < 600) {
      gdouble beyond;

      x = 20 + cases[i].speed * now (&film);
      beyond = MAX (x, 300 + cases[i].post);
      add (&film, x, 150, MIN (width, 300 - x), height);
      add (&film, beyond, 150, x + width - beyond, height);
      shoot (&film);
    }
    fail_unless (find (&film, x, 150, width, height) == 1 && film.last_id == 1,
        "case %" G_GSIZE_FORMAT " has %u ids", i, film.last_id);
  }
}
GST_END_TEST;

static void
walk_in_and_stand (Film *film)
{
  while (now (film) < 5) {
    add (film, 60 + 60 * MIN (now (film), 3), 150, 32, 90);
    shoot (film);
  }
}

GST_START_TEST (test_one_who_fades_stays_and_leaves_a_ghost)
{
  g_auto (Film) film = film_new (__i__);
  gdouble x = 240;

  walk_in_and_stand (&film);
  while (now (&film) < 20) {
    if (now (&film) < 7)
      add (&film, 240, 150, 32, 90)->area *= (7 - now (&film)) / 2;
    shoot (&film);
    fail_unless_equals_int (find (&film, 240, 150, 32, 90), 1);
  }
  while (now (&film) < 24) {
    x = 240 + 60 * (now (&film) - 20);
    add (&film, 240, 150, x > 272 ? 32 : x - 208, 90);
    if (x > 272)
      add (&film, x, 150, 32, 90);
    shoot (&film);
  }
  fail_unless_equals_int (find (&film, x, 150, 32, 90), 1);
  fail_unless_equals_int (film.n_shown, 1);
}
GST_END_TEST;

/* Only the head stays in the mask, and it touches the border. */
GST_START_TEST (test_one_who_crumbles_keeps_the_whole_box)
{
  g_auto (Film) film = film_new (__i__);

  while (now (&film) < 5) {
    add (&film, 60 + 80 * MIN (now (&film), 3), 0, 100, 300);
    shoot (&film);
  }
  while (now (&film) < 15) {
    add (&film, 320, 0, 60, 80);
    shoot (&film);
  }
  fail_unless_equals_int (find (&film, 300, 0, 100, 300), 1);
  fail_unless_equals_int (film.last_id, 1);
}
GST_END_TEST;

GST_START_TEST (test_what_fades_at_the_border_does_not_stay)
{
  g_auto (Film) film = film_new (__i__);

  while (now (&film) < 9) {
    gdouble x = 300 + 100 * MIN (now (&film), 3), gone = now (&film) - 2.4;

    if (now (&film) < 5)
      add (&film, x, 50, MIN (100, WIDTH - x), 250)->area /=
          1 + 3 * MAX (gone, 0);
    shoot (&film);
  }
  fail_unless_equals_int (film.last_id, 1);
  fail_unless_equals_int (film.n_shown, 0);
}
GST_END_TEST;

GST_START_TEST (test_one_who_is_gone_at_once_does_not_stay)
{
  g_auto (Film) film = film_new (__i__);

  walk_in_and_stand (&film);
  fail_unless_equals_int (film.n_shown, 1);
  while (now (&film) < 6)
    shoot (&film);
  fail_unless_equals_int (film.n_shown, 0);
}
GST_END_TEST;

GST_START_TEST (test_one_who_only_grows_is_followed)
{
  g_auto (Film) film = film_new (__i__);
  gdouble height = 0;

  while (now (&film) < 4) {
    height = 70 / (1 - 0.14 * now (&film));
    add (&film, 320 - height / 6, 150 - height / 3, height / 3, height);
    shoot (&film);
  }
  fail_unless_equals_int (
      find (&film, 320 - height / 6, 150 - height / 3, height / 3, height), 1);
}
GST_END_TEST;

GST_START_TEST (test_only_confirmed_regions_count_if_they_are_tested)
{
  g_auto (Film) film = film_new (__i__);
  gdouble x = 0;

  film.needs_confirmation = TRUE;
  while (now (&film) < 4) {
    x = 40 + 60 * now (&film);
    add (&film, x, 20, 32, 90);
    add (&film, x, 220, 32, 90)->is_confirmed = film.frame == 2 * film.rate;
    shoot (&film);
  }
  fail_unless_equals_int (find (&film, x, 220, 32, 90), 1);
  fail_unless_equals_int (film.last_id, 1);
  fail_unless_equals_int (film.shown[0].first_moment.time, 0);
}
GST_END_TEST;

GST_START_TEST (test_piece_that_joins_another_track_crosses_nothing)
{
  g_autoptr (CuvCounter) counter = cuv_counter_new ();
  g_autoptr (CuvZones) lines = cuv_zones_parse_lines ("0.5,0 0.5,1", NULL);
  g_autoptr (CuvZones) zones = cuv_zones_parse ("", NULL);
  CuvFollowed track = { .id = 1,
    .box = { WIDTH / 2 - 14, 100, 32, 90 },
    .first_box = { 100, 100, 32, 90 } };
  CuvFollowerOutput output = { &track, 1, NULL };

  cuv_counter_configure (counter,
      &(CuvCounterSettings){
          lines, zones, WIDTH, HEIGHT, CUV_ANCHOR_BOTTOM, 0 });
  cuv_counter_update (counter, &output, (CuvMoment){ 0 });
  track.state = __i__ ? CUV_FOLLOWED_ENDED : CUV_FOLLOWED_JOINED;
  cuv_counter_update (counter, &output, (CuvMoment){ .time = GST_SECOND });
  fail_unless_equals_int (cuv_counter_get_tally (counter)->forward[0], __i__);
}
GST_END_TEST;

/* In a heap each box overlaps all the others, which must not cost their square.
 */
GST_START_TEST (test_ten_thousand_objects)
{
  g_autofree CuvObservation *crowd = g_new (CuvObservation, 10000);

  for (gint spacing = 40; spacing >= 0; spacing -= 40) {
    g_autoptr (CuvFollower) follower = cuv_follower_new ();

    for (gint frame = 0; frame < 4; frame++) {
      CuvFollowerInput input = { .width = 4096,
        .height = 4096,
        .moment.time = frame * GST_SECOND / 10,
        .duration = GST_SECOND / 10,
        .observations = crowd,
        .n_observations = 10000,
        .max_lost_time = GST_SECOND };
      CuvFollowerOutput output;
      guint n_kept = 0;

      for (gint i = 0; i < 10000; i++)
        crowd[i] = (CuvObservation){ .box = { i % 100 * spacing + 3 * frame,
                                         i / 100 * spacing, 16, 30 },
          .label = "person",
          .confidence = 1 };
      output = cuv_follower_update (follower, &input);
      for (guint i = 0; i < 10000; i++)
        n_kept += output.owners[i] >= 0 &&
            output.tracks[output.owners[i]].id == i + 1;
      if (spacing > 0)
        fail_unless_equals_int (n_kept, 10000);
      fail_unless (output.n_tracks >= 10000);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_memory_is_flat_over_200000_frames)
{
  g_autoptr (CuvFollower) follower = cuv_follower_new ();
  g_autoptr (CuvCounter) counter = cuv_counter_new ();
  g_autoptr (CuvZones) lines = cuv_zones_parse_lines ("0.5,0 0.5,1", NULL);
  g_autoptr (CuvZones) zones = cuv_zones_parse ("0.6,0 1,0 1,1 0.6,1", NULL);
  gsize early = 0;

  cuv_counter_configure (counter,
      &(CuvCounterSettings){
          lines, zones, WIDTH, HEIGHT, CUV_ANCHOR_BOTTOM, GST_SECOND });
  for (gint frame = 0; frame < 200000; frame++) {
    CuvObservation walker = { .box = { 100 + frame % 50 * 8, 100, 32, 90 },
      .label = "motion",
      .is_region = TRUE };
    CuvFollowerInput input = { .width = WIDTH,
      .height = HEIGHT,
      .moment.time = frame * GST_SECOND / 10,
      .duration = GST_SECOND / 10,
      .observations = &walker,
      .n_observations = 1,
      .max_lost_time = GST_SECOND };
    CuvFollowerOutput output = cuv_follower_update (follower, &input);

    cuv_counter_update (counter, &output, input.moment);
    if (frame == 1000)
      early = mallinfo2 ().uordblks;
  }
  fail_unless (mallinfo2 ().uordblks <= early + 16384);
  fail_unless_equals_int (cuv_counter_get_tally (counter)->forward[0], 4000);
  fail_unless_equals_int (cuv_counter_get_tally (counter)->inside[0], 1);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  gint n_cameras = G_N_ELEMENTS (cameras);

  tcase_add_loop_test (tcase, test_parts_join_and_specks_drop, 0, n_cameras);
  tcase_add_loop_test (tcase, test_ids_outlast_a_merge, 0, n_cameras);
  tcase_add_loop_test (tcase, test_people_who_came_together_part, 0, n_cameras);
  tcase_add_loop_test (tcase, test_pair_recedes_in_one_region, 0, n_cameras);
  tcase_add_loop_test (tcase, test_id_outlasts_a_post, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_one_who_fades_stays_and_leaves_a_ghost, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_one_who_is_gone_at_once_does_not_stay, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_one_who_only_grows_is_followed, 0, n_cameras);
  tcase_add_loop_test (tcase,
      test_only_confirmed_regions_count_if_they_are_tested, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_couple_that_never_parts_is_two, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_one_who_is_joined_is_two_from_there, 0, n_cameras);
  tcase_add_loop_test (tcase, test_other_wide_things_are_one, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_tape_does_not_hold_a_walker_back, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_one_who_crumbles_keeps_the_whole_box, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_what_fades_at_the_border_does_not_stay, 0, n_cameras);
  tcase_add_loop_test (
      tcase, test_piece_that_joins_another_track_crosses_nothing, 0, 2);
  tcase_add_test (tcase, test_ten_thousand_objects);
  tcase_add_test (tcase, test_memory_is_flat_over_200000_frames);
}

TEST_MAIN ("follower", add_tests)
