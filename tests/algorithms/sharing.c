/* What many back ends have in common: threads, kernels and cascades. */
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cascade/detector.h"
#include "support/cascade-samples.h"
#include "support/picture.h"
#include "support/suite.h"

#define N_CAMERAS 8
#define N_THREADS 4
#define N_ITEMS 101

typedef struct
{
  GThread *caller;
  gint visits[N_ITEMS];
  atomic_bool is_busy[N_THREADS];
} Count;

static GMutex lock;
static GCond changed;
static GHashTable *helpers;

static void
count_items (gpointer data, guint first, guint end, guint worker)
{
  Count *count = data;

  g_assert_cmpuint (worker, <, N_THREADS);
  g_assert_false (atomic_exchange (&count->is_busy[worker], TRUE));
  for (guint i = first; i < end; i++)
    count->visits[i]++;
  g_thread_yield ();
  g_mutex_lock (&lock);
  if (g_thread_self () != count->caller)
    g_hash_table_add (helpers, g_thread_self ());
  g_mutex_unlock (&lock);
  count->is_busy[worker] = FALSE;
}

static gpointer
run_loops (gpointer backend)
{
  Count count = { .caller = g_thread_self () };

  for (gint round = 1; round <= 3; round++) {
    cuv_backend_parallel_for (backend, N_ITEMS, 8 * round, count_items, &count);
    for (gint i = 0; i < N_ITEMS; i++)
      g_assert_cmpint (count.visits[i], ==, round);
  }
  return NULL;
}

GST_START_TEST (test_back_ends_share_their_threads)
{
  CuvBackend *backends[N_CAMERAS];
  GThread *cameras[N_CAMERAS];

  helpers = g_hash_table_new (NULL, NULL);
  for (gint i = 0; i < N_CAMERAS; i++) {
    backends[i] = cuv_backend_new_cpu (N_THREADS);
    cameras[i] = g_thread_new (NULL, run_loops, backends[i]);
  }
  for (gint i = 0; i < N_CAMERAS; i++)
    g_thread_join (cameras[i]);
  fail_unless (g_hash_table_size (helpers) < N_THREADS);
  for (gint i = 0; i < N_CAMERAS; i++) {
    run_loops (backends[i]);
    cuv_backend_free (backends[i]);
  }
  g_hash_table_unref (helpers);
}
GST_END_TEST;

static guint n_arrived;

static void
arrive_and_wait (guint n_arriving, guint n_wanted)
{
  g_mutex_lock (&lock);
  n_arrived += n_arriving;
  g_cond_broadcast (&changed);
  while (n_arrived < n_wanted)
    g_cond_wait (&changed, &lock);
  g_mutex_unlock (&lock);
}

static void
hold_thread (gpointer data, guint first, guint end, guint worker)
{
  arrive_and_wait (1, N_THREADS + 1);
}

static gpointer
hold_all_threads (gpointer backend)
{
  cuv_backend_parallel_for (backend, N_THREADS, 1, hold_thread, NULL);
  return NULL;
}

GST_START_TEST (test_a_slow_back_end_holds_up_no_other)
{
  g_autoptr (CuvBackend) slow = cuv_backend_new_cpu (N_THREADS);
  CuvBackend *other = cuv_backend_new_cpu (N_THREADS);
  GThread *camera = g_thread_new (NULL, hold_all_threads, slow);

  arrive_and_wait (0, N_THREADS);
  helpers = g_hash_table_new (NULL, NULL);
  run_loops (other);
  fail_unless_equals_int (g_hash_table_size (helpers), 0);
  cuv_backend_free (other);
  arrive_and_wait (1, 0);
  g_thread_join (camera);
  g_hash_table_unref (helpers);
}
GST_END_TEST;

static CuvCascade *
load_sample (const gchar *path, guint index)
{
  g_autoptr (GBytes) file = test_cascade_sample (index);

  fail_unless (g_file_set_contents (path, g_bytes_get_data (file, NULL),
      (gssize) g_bytes_get_size (file), NULL));
  return cuv_cascade_load (path, NULL);
}

GST_START_TEST (test_the_same_bytes_give_one_cascade)
{
  g_autofree gchar *path = NULL;
  CuvCascade *first, *again, *other;
  guint n_nodes;

  close (g_file_open_tmp (NULL, &path, NULL));
  first = load_sample (path, 0);
  other = load_sample (path, 1);
  again = load_sample (path, 0);
  fail_unless (first && other && again == first && other != first);
  n_nodes = first->n_nodes;
  cuv_cascade_unref (first);
  cuv_cascade_unref (again);
  cuv_cascade_unref (other);

  again = load_sample (path, 0);
  fail_unless_equals_int (again->n_nodes, n_nodes);
  cuv_cascade_unref (again);
  g_unlink (path);
}
GST_END_TEST;

static GBytes *
find_hits (CuvBackend *backend, CuvDetector *detector)
{
  g_autoptr (TestPicture) picture =
      test_picture_new (backend, GST_VIDEO_FORMAT_GRAY8, 48, 40, 0);
  const CuvDetections *found;

  test_picture_fill_noise (picture, 1);
  found =
      cuv_detector_run (detector, &(CuvDetectorSettings){ .scale_factor = 1.3 },
          &picture->frame, NULL, NULL);
  fail_unless (found && found->n_items > 0);
  return g_bytes_new (found->items, found->n_items * sizeof *found->items);
}

/* Each camera uses the kernels and tables of one that has gone. */
GST_START_TEST (test_what_is_shared_outlives_its_maker)
{
  g_autoptr (GBytes) file = test_cascade_sample (0);
  g_autoptr (CuvCascade) cascade = cuv_cascade_parse (
      g_bytes_get_data (file, NULL), g_bytes_get_size (file), NULL);
  CuvBackend *backend = test_backend_new (__i__);
  CuvDetector *detector = cuv_detector_new (backend, cascade, NULL);
  g_autoptr (GBytes) expected = find_hits (backend, detector);

  for (gint i = 0; i < 3; i++) {
    CuvBackend *next_backend = test_backend_new (__i__);
    CuvDetector *next = cuv_detector_new (next_backend, cascade, NULL);
    g_autoptr (GBytes) hits = NULL;

    if (i != 1)
      g_bytes_unref (find_hits (next_backend, next));
    cuv_detector_free (detector);
    cuv_backend_free (backend);
    backend = next_backend;
    detector = next;
    hits = find_hits (backend, detector);
    fail_unless (g_bytes_equal (hits, expected));
  }
  cuv_detector_free (detector);
  cuv_backend_free (backend);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, test_back_ends_share_their_threads);
  tcase_add_test (tcase, test_a_slow_back_end_holds_up_no_other);
  tcase_add_test (tcase, test_the_same_bytes_give_one_cascade);
  test_add_on_each_backend (tcase, test_what_is_shared_outlives_its_maker);
}

TEST_MAIN ("sharing", add_tests)
