/* Changing the cascade from another thread while frames flow. */
#include "support/cascade-samples.h"
#include "support/spots.h"

typedef struct
{
  GstElement *element;
  const gchar *profiles[2];
  gint n_swaps, done;
} Swapper;

static gpointer
swap_profiles (gpointer data)
{
  Swapper *swapper = data;

  while (!g_atomic_int_get (&swapper->done)) {
    gint turn = g_atomic_int_add (&swapper->n_swaps, 1) % 2;

    g_object_set (swapper->element, "profile", swapper->profiles[turn], "label",
        turn ? "odd" : "even", "display", turn, NULL);
  }
  return NULL;
}

GST_START_TEST (each_frame_sees_one_cascade)
{
  g_autoptr (GstHarness) harness = test_spots_harness (
      __i__, "DETECT min-neighbors=0 scale-factor=3 updates=none");
  Swapper swapper = { .element = test_harness_find (harness, "cudahaardetect"),
    .profiles = { test_cascade_file (test_spot_xml),
        test_cascade_file (test_greedy_xml) } };
  guint counts[2], index = 0;
  GThread *thread;

  for (guint i = 0; i < 2; i++) {
    g_object_set (swapper.element, "profile", swapper.profiles[i], NULL);
    counts[i] = test_spots_count (harness, TEST_LEFT_SPOT, index++);
  }
  thread = g_thread_new ("swapper", swap_profiles, &swapper);
  while (index < 40 || g_atomic_int_get (&swapper.n_swaps) < 40) {
    guint count = test_spots_count (harness, TEST_LEFT_SPOT, index++);

    fail_unless (count == counts[0] || count == counts[1]);
  }
  g_atomic_int_set (&swapper.done, TRUE);
  g_thread_join (thread);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (tcase, each_frame_sees_one_cascade);
}

TEST_MAIN ("cudahaardetect-threads", add_tests)
