/* However launches are batched, each runs once, in order, with its own
 * argument. */
#include "frame/shrink.h"
#include "support/picture.h"
#include "support/spy.h"
#include "support/suite.h"

/* More than one graph holds, and more lengths than are kept. */
#define MOST_STEPS 70
#define WIDTH 8
#define PICTURE_SIZE ((gsize) 2 * WIDTH)

/* Each step halves a small picture into a corner of the next one. */
typedef struct
{
  CuvBackend *backend;
  guint8 *pictures;
} Chain;

static Chain
start_chain (TestBackend backend)
{
  Chain chain = { test_backend_new (backend), NULL };

  chain.pictures = cuv_backend_alloc (
      chain.backend, (MOST_STEPS + 2) * PICTURE_SIZE, "a test", NULL);
  return chain;
}

static void
end_chain (Chain *chain)
{
  cuv_backend_release (chain->backend, chain->pictures);
  cuv_backend_free (chain->backend);
}

static void
fill_chain (Chain *chain, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  guint8 bytes[(MOST_STEPS + 2) * PICTURE_SIZE];

  for (gsize i = 0; i < sizeof bytes; i++)
    bytes[i] = g_rand_int (random);
  cuv_backend_copy (chain->backend, chain->pictures, bytes, sizeof bytes);
}

static void
add_step (Chain *chain, gsize step)
{
  guint8 *from = chain->pictures + step * PICTURE_SIZE;
  CuvShrinkArgs args = { cuv_frame_wrap_gray (from, WIDTH, WIDTH, 2),
    cuv_frame_wrap_gray (from + PICTURE_SIZE, WIDTH, WIDTH / 2, 1), 1 };

  cuv_frame_shrink (chain->backend, &args);
}

/* Runs the steps from @first on, and calls @pause after every @period. */
static void
compare_chains (Chain chains[2], guint first, guint count, guint period,
    void (*pause) (CuvBackend *))
{
  const gsize size = (MOST_STEPS + 2) * PICTURE_SIZE;
  guint8 *results[2];

  for (gint c = 0; c < 2; c++) {
    fill_chain (&chains[c], first + count);
    for (guint i = 0; i < count; i++) {
      add_step (&chains[c], first + i);
      if ((i + 1) % period == 0)
        pause (chains[c].backend);
    }
    results[c] = test_download (chains[c].backend, chains[c].pictures, size);
  }
  fail_unless (memcmp (results[0], results[1], size) == 0,
      "%u steps from %u differ", count, first);
  g_free (results[0]);
  g_free (results[1]);
}

GST_START_TEST (test_chains_of_every_length)
{
  Chain chains[] = { start_chain (TEST_CPU), start_chain (TEST_CUDA) };

  for (guint count = 1; count <= MOST_STEPS; count++) {
    for (guint first = 0; first < 2; first++)
      compare_chains (chains, first, count, G_MAXUINT, cuv_backend_submit);
  }
  end_chain (&chains[0]);
  end_chain (&chains[1]);
}
GST_END_TEST;

/* One graph is then changed and launched again while it is still queued. */
GST_START_TEST (test_a_chain_in_equal_parts)
{
  Chain chains[] = { start_chain (TEST_CPU), start_chain (TEST_CUDA) };

  for (guint period = 1; period <= 3; period++) {
    compare_chains (chains, 0, MOST_STEPS, period, cuv_backend_submit);
    compare_chains (
        chains, 1, MOST_STEPS, period, cuv_backend_submit_unawaited);
    compare_chains (chains, 0, MOST_STEPS, period, cuv_backend_mark);
  }
  end_chain (&chains[0]);
  end_chain (&chains[1]);
}
GST_END_TEST;

GST_START_TEST (test_finish_waits_for_what_precedes_unawaited_work)
{
  Chain chain = start_chain (TEST_CUDA);
  guint8 *seen =
      cuv_backend_alloc_shared (chain.backend, 2 * PICTURE_SIZE, "", NULL);

  for (guint8 level = 1; level < 100; level++) {
    memset (seen, level, PICTURE_SIZE);
    add_step (&(Chain){ chain.backend, seen }, 0);
    cuv_backend_submit (chain.backend);
    add_step (&chain, 0);
    cuv_backend_submit_unawaited (chain.backend);
    fail_unless (cuv_backend_finish (chain.backend, NULL));
    fail_unless_equals_int (seen[PICTURE_SIZE], level);
  }
  cuv_backend_release (chain.backend, seen);
  end_chain (&chain);
}
GST_END_TEST;

/* Three nodes are added, the graph is made, and then all three change. */
GST_START_TEST (test_a_graph_that_fails_is_reported_and_does_no_harm)
{
  for (guint n_spared = 0; n_spared < 7; n_spared++) {
    Chain chains[] = { start_chain (TEST_CPU), start_chain (TEST_CUDA) };
    g_autoptr (GError) error = NULL;

    test_spy_refuse (TEST_GRAPH_CHANGE, n_spared);
    for (guint step = 0; step < 6; step++) {
      add_step (&chains[1], step);
      if (step == 2)
        cuv_backend_submit (chains[1].backend);
    }
    fail_if (cuv_backend_finish (chains[1].backend, &error));
    fail_unless (test_spy_has_refused ());
    fail_unless (g_error_matches (error, CUV_ERROR, CUV_ERROR_NO_MEMORY));
    compare_chains (chains, 3, 3, G_MAXUINT, cuv_backend_submit);
    end_chain (&chains[0]);
    end_chain (&chains[1]);
  }
}
GST_END_TEST;

static gpointer
make_memory (CuvBackend *backend, gconstpointer key, GError **error)
{
  return cuv_backend_alloc (backend, 1, key, error);
}

GST_START_TEST (test_sharing_with_a_new_kernel_held_back)
{
  static const gchar key[] = "a test";
  Chain chain = start_chain (TEST_CUDA);
  gpointer memory;

  add_step (&chain, 0);
  memory = cuv_backend_share (chain.backend, key, make_memory, NULL);
  fail_unless (memory != NULL);
  fail_unless (cuv_backend_unshare (chain.backend, key) == memory);
  cuv_backend_release (chain.backend, memory);
  end_chain (&chain);
}
GST_END_TEST;

GST_START_TEST (test_only_a_busy_crowd_is_paced)
{
  const guint n_blocks = 10000;
  Chain chains[8], *last = &chains[G_N_ELEMENTS (chains) - 1];

  for (Chain *chain = chains; chain <= last; chain++) {
    *chain = start_chain (TEST_CUDA);
    fail_unless_equals_int (
        cuv_backend_pace (chain->backend, n_blocks, 512) < n_blocks,
        chain == last);
  }
  fail_unless_equals_int (cuv_backend_pace (last->backend, 1, 512), 1);

  /* The others turn out to be idle. */
  for (guint i = 0; i < 20; i++) {
    add_step (last, 0);
    fail_unless (cuv_backend_finish (last->backend, NULL));
  }
  fail_unless_equals_int (
      cuv_backend_pace (last->backend, n_blocks, 512), n_blocks);
  for (Chain *chain = chains; chain <= last; chain++)
    end_chain (chain);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_gpu (tcase, test_chains_of_every_length);
  test_add_on_gpu (tcase, test_a_chain_in_equal_parts);
  test_add_on_gpu (tcase, test_finish_waits_for_what_precedes_unawaited_work);
  test_add_on_gpu (tcase, test_a_graph_that_fails_is_reported_and_does_no_harm);
  test_add_on_gpu (tcase, test_sharing_with_a_new_kernel_held_back);
  test_add_on_gpu (tcase, test_only_a_busy_crowd_is_paced);
}

TEST_MAIN ("launches", add_tests)
