/* However launches are batched, each runs once, in order, with its own
 * argument. */
#include "frame/shrink.h"
#include "support/picture.h"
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

static void
add_tests (TCase *tcase)
{
  test_add_on_gpu (tcase, test_chains_of_every_length);
  test_add_on_gpu (tcase, test_a_chain_in_equal_parts);
  test_add_on_gpu (tcase, test_finish_waits_for_what_precedes_unawaited_work);
}

TEST_MAIN ("launches", add_tests)
