/* The track ids of moving, lost and crowded boxes. */
#include "frame/rect.h"
#include "support/suite.h"
#include "track/tracker.h"

static const guint frame_rates[] = { 3, 10, 30, 60 };
static const CuvRect face = { 300, 200, 80, 80 };

static const CuvTrack *
get_track (const GArray *tracks, guint index)
{
  fail_unless (index < tracks->len);
  return &g_array_index (tracks, CuvTrack, index);
}

static guint
get_id (const GArray *tracks, gint source)
{
  for (guint i = 0; i < tracks->len; i++) {
    if (g_array_index (tracks, CuvTrack, i).source == source)
      return get_track (tracks, i)->track_id;
  }
  return 0;
}

static guint
see (CuvTracker *tracker, CuvRect box, GstClockTime time)
{
  return get_id (cuv_tracker_update (tracker, &box, 1, time, 0), 0);
}

static CuvRect
jitter (CuvRect box, GRand *random)
{
  return (CuvRect){ box.x + g_rand_int_range (random, -2, 3),
    box.y + g_rand_int_range (random, -2, 3),
    box.width + g_rand_int_range (random, -2, 3),
    box.height + g_rand_int_range (random, -2, 3) };
}

/* Two pass each other and one stands by. At 3 frames a second the walkers do
 * not overlap their last boxes. */
GST_START_TEST (test_walkers_keep_their_ids)
{
  guint rate = frame_rates[__i__], ids[3] = { 0 };
  g_autoptr (CuvTracker) tracker = cuv_tracker_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (rate);

  for (guint frame = 0; frame <= 4 * rate; frame++) {
    gint walked = (gint) (frame * 180 / rate);
    const CuvRect walkers[] = { { 20 + walked, 300, 40, 100 },
      { 800 - walked, 315, 40, 100 }, { 400, 180, 40, 100 } };
    CuvRect boxes[3];
    const GArray *tracks;

    for (guint i = 0; i < 3; i++)
      boxes[(i + frame) % 3] = jitter (walkers[i], random);
    tracks =
        cuv_tracker_update (tracker, boxes, 3, frame * GST_SECOND / rate, 0);
    assert_equals_int (tracks->len, 3);
    for (guint i = 0; i < 3; i++) {
      guint id = get_id (tracks, (gint) ((i + frame) % 3));

      ids[i] = frame == 0 ? id : ids[i];
      assert_equals_int (id, ids[i]);
    }
  }
  assert_equals_int (1 << ids[0] | 1 << ids[1] | 1 << ids[2], 2 | 4 | 8);
}
GST_END_TEST;

/* Returns whether the face has its id again after frames without it. */
static gboolean
survives_miss (guint rate, GstClockTime miss, GstClockTime hold_time)
{
  g_autoptr (CuvTracker) tracker = cuv_tracker_new ();
  guint id = see (tracker, face, 0), frame = 1;

  for (; frame * GST_SECOND / rate <= miss; frame++) {
    GstClockTime time = frame * GST_SECOND / rate;
    const GArray *held = cuv_tracker_update (tracker, NULL, 0, time, hold_time);

    assert_equals_int (held->len, time <= hold_time);
    if (held->len > 0) {
      assert_equals_int (get_id (held, -1), id);
      assert_equals_int (
          cuv_rect_compare (&get_track (held, 0)->box, &face), 0);
    }
  }
  return id ==
      get_id (cuv_tracker_update (
                  tracker, &face, 1, frame * GST_SECOND / rate, hold_time),
          0);
}

GST_START_TEST (test_misses_and_holding)
{
  guint rate = frame_rates[__i__];

  fail_unless (survives_miss (rate, GST_SECOND / 2, 0));
  fail_unless (survives_miss (rate, GST_SECOND / 2, GST_SECOND / 5));
  fail_if (survives_miss (rate, GST_SECOND, 0));
  fail_unless (survives_miss (rate, 7 * GST_SECOND, 8 * GST_SECOND));
  fail_if (survives_miss (rate, 3 * GST_SECOND, 2 * GST_SECOND));
}
GST_END_TEST;

GST_START_TEST (test_strangers_get_new_ids)
{
  g_autoptr (CuvTracker) tracker = cuv_tracker_new ();
  const GstClockTime frame = GST_SECOND / 30;

  assert_equals_int (see (tracker, face, 0), 1);
  assert_equals_int (see (tracker, (CuvRect){ 420, 200, 80, 80 }, frame), 2);
  assert_equals_int (see (tracker, (CuvRect){ 290, 230, 8, 8 }, 2 * frame), 3);
  assert_equals_int (see (tracker, face, 3 * frame), 1);
  cuv_tracker_forget (tracker);
  assert_equals_int (see (tracker, face, 4 * frame), 4);
  /* A slow stream misses nothing, but a pause ends all tracks. */
  assert_equals_int (see (tracker, face, 2 * GST_SECOND), 4);
  assert_equals_int (see (tracker, face, 60 * GST_SECOND), 5);
}
GST_END_TEST;

GST_START_TEST (test_largest_piece_keeps_the_id)
{
  const CuvRect whole = { 100, 100, 40, 100 };
  const CuvRect pieces[] = { { 110, 100, 20, 20 }, { 100, 125, 40, 75 } };
  g_autoptr (CuvTracker) tracker = cuv_tracker_new ();
  guint id = see (tracker, whole, 0);
  const GArray *tracks =
      cuv_tracker_update (tracker, pieces, 2, 40 * GST_MSECOND, 0);

  assert_equals_int (get_id (tracks, 0), id + 1);
  assert_equals_int (get_id (tracks, 1), id);
  assert_equals_int (see (tracker, whole, 80 * GST_MSECOND), id);
}
GST_END_TEST;

GST_START_TEST (test_held_and_seen_boxes_are_sorted)
{
  const CuvRect later[] = { { 900, 500, 80, 80 }, { 900, 10, 80, 80 } };
  g_autoptr (CuvTracker) tracker = cuv_tracker_new ();
  const GArray *tracks;

  see (tracker, face, 0);
  tracks = cuv_tracker_update (tracker, later, 2, GST_MSECOND, GST_SECOND);
  assert_equals_int (tracks->len, 3);
  assert_equals_int (get_track (tracks, 0)->source, 1);
  assert_equals_int (get_track (tracks, 1)->source, -1);
  assert_equals_int (get_track (tracks, 2)->source, 0);
}
GST_END_TEST;

/* More than one grid of boxes, out to the corners of the largest frame. */
GST_START_TEST (test_crowd_keeps_its_ids)
{
  enum
  {
    ACROSS = 15,
    N_BOXES = ACROSS * ACROSS,
    SIDE = 30,
    SPACING = (CUV_MAX_FRAME_SIDE - SIDE - 20) / (ACROSS - 1),
  };
  g_autoptr (CuvTracker) tracker = cuv_tracker_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint frame = 0; frame < 10; frame++) {
    CuvRect boxes[N_BOXES];
    const GArray *tracks;

    for (gint i = 0; i < N_BOXES; i++)
      boxes[i] = (CuvRect){ i % ACROSS * SPACING +
            g_rand_int_range (random, 0, 21),
        i / ACROSS * SPACING + g_rand_int_range (random, 0, 21), SIDE, SIDE };
    tracks =
        cuv_tracker_update (tracker, boxes, N_BOXES, frame * GST_SECOND / 3, 0);
    for (gint i = 0; i < N_BOXES; i++)
      assert_equals_int (get_id (tracks, i), i + 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_only_the_largest_of_many_are_followed)
{
  const gint n_boxes = 200000, large = n_boxes / 2;
  g_autofree CuvRect *boxes = g_new (CuvRect, n_boxes);
  g_autoptr (CuvTracker) tracker = cuv_tracker_new ();
  const GArray *tracks;
  guint id, n_kept = 0;

  for (gint i = 0; i < n_boxes; i++)
    boxes[i] = (CuvRect){ i % 500, i / 500, 24, i == large ? 90 : 24 };
  id = get_id (cuv_tracker_update (tracker, boxes, n_boxes, 0, 0), large);
  tracks = cuv_tracker_update (tracker, boxes, n_boxes, GST_SECOND / 30, 0);

  assert_equals_int (tracks->len, n_boxes);
  assert_equals_int (get_track (tracks, large)->track_id, id);
  for (guint i = 0; i < tracks->len; i++)
    n_kept += g_array_index (tracks, CuvTrack, i).track_id <= (guint) n_boxes;
  assert_equals_int (n_kept, CUV_MAX_TRACKED);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (
      tests, test_walkers_keep_their_ids, 0, G_N_ELEMENTS (frame_rates));
  tcase_add_loop_test (
      tests, test_misses_and_holding, 0, G_N_ELEMENTS (frame_rates));
  tcase_add_test (tests, test_strangers_get_new_ids);
  tcase_add_test (tests, test_largest_piece_keeps_the_id);
  tcase_add_test (tests, test_held_and_seen_boxes_are_sorted);
  tcase_add_test (tests, test_crowd_keeps_its_ids);
  tcase_add_test (tests, test_only_the_largest_of_many_are_followed);
}

TEST_MAIN ("tracker", add_tests)
