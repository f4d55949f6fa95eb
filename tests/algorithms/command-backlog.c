/* When `cudavision watch` leaves frames out, played through on a made-up clock.
 */
#include "support/suite.h"
#include "watch/backlog.h"

#define FPS 25
#define N_FRAMES (300 * FPS)

typedef struct
{
  gdouble cost; /* seconds that the analysis takes for a second of video */
  gdouble stall; /* seconds that it stands still, at the start of each minute */
  guint bytes_a_second;
} Load;

typedef struct
{
  gint n_dropped, longest_gap;
  gdouble last_lag, most_lag;
} Outcome;

static Outcome
play (Load load)
{
  CuvBacklog backlog = { 0 };
  Outcome outcome = { 0 };
  gdouble now = 0;
  gint gap = 0;

  for (gint frame = 0; frame < N_FRAMES; frame++) {
    gdouble arrival = (gdouble) frame / FPS, lag;

    now = MAX (now, arrival) + (frame % (60 * FPS) == 0 ? load.stall : 0);
    lag = outcome.last_lag = now - arrival;
    outcome.most_lag = MAX (outcome.most_lag, lag);
    if (cuv_backlog_must_drop (&backlog, (gint64) (now * G_TIME_SPAN_SECOND),
            (GstClockTime) (lag * GST_SECOND),
            (guint) (lag * load.bytes_a_second))) {
      outcome.n_dropped++;
      gap++;
    } else {
      now += load.cost / FPS;
      gap = 0;
    }
    outcome.longest_gap = MAX (outcome.longest_gap, gap);
  }
  return outcome;
}

GST_START_TEST (test_every_stall_is_caught_up_on)
{
  assert_equals_int (play ((Load){ .cost = 0.5, .stall = 9 }).n_dropped, 0);
  assert_equals_int (play ((Load){ .cost = 0.1, .stall = 40 }).n_dropped, 0);
}
GST_END_TEST;

GST_START_TEST (test_a_slow_analysis_leaves_no_long_gap)
{
  const Load loads[] = { { .cost = 1.2 }, { .cost = 1.9 }, { .cost = 4 },
    { .cost = 0.9, .stall = 9 } };

  for (gsize i = 0; i < G_N_ELEMENTS (loads); i++) {
    Outcome outcome = play (loads[i]);

    fail_unless (outcome.n_dropped > 0 && outcome.longest_gap < FPS / 2);
    fail_unless (outcome.most_lag < 13);
    fail_unless (outcome.last_lag < 3 + loads[i].cost);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_slow_analysis_does_not_fill_the_queue)
{
  const Load load = { .cost = 4, .bytes_a_second = 10 << 20 };

  fail_unless (
      play (load).most_lag * load.bytes_a_second < CUV_MAX_BACKLOG_SIZE);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, test_every_stall_is_caught_up_on);
  tcase_add_test (tests, test_a_slow_analysis_leaves_no_long_gap);
  tcase_add_test (tests, test_a_slow_analysis_does_not_fill_the_queue);
}

TEST_MAIN ("command-backlog", add_tests)
