/* The CPU back end: ordinary memory and a pool of threads. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "device/backend-private.h"

#define HUGE_PAGE ((gsize) 2 << 20)

typedef struct
{
  CuvBackend parent;
  guint n_cores;
  GThreadPool *helpers; /* shared, from when it is first needed */
} CpuBackend;

/* One parallel loop. A helper that was busy with another back end's may come to
 * it after it is over, so the last to let go of it frees it. */
typedef struct
{
  CuvRangeFunc func;
  gpointer data;
  guint n_items, grain;
  atomic_uint next_item, next_worker, n_holders;

  GMutex lock;
  GCond all_done;
  guint n_done; /* items */
} Loop;

/* Also the key of the shared pool. */
static GMutex pool_size_lock;

/* Ranges are independent, so taking one orders nothing. An order would also
 * hide their races from ThreadSanitizer. */
static guint
take_range (Loop *loop)
{
  return atomic_fetch_add_explicit (
      &loop->next_item, loop->grain, memory_order_relaxed);
}

static void
work (Loop *loop, guint worker)
{
  guint first, n_done = 0;

  while ((first = take_range (loop)) < loop->n_items) {
    guint end = MIN (first + loop->grain, loop->n_items);

    loop->func (loop->data, first, end, worker);
    n_done += end - first;
  }
  g_mutex_lock (&loop->lock);
  loop->n_done += n_done;
  if (loop->n_done == loop->n_items)
    g_cond_signal (&loop->all_done);
  g_mutex_unlock (&loop->lock);
}

static void
let_go (Loop *loop)
{
  if (atomic_fetch_sub (&loop->n_holders, 1) > 1)
    return;
  g_mutex_clear (&loop->lock);
  g_cond_clear (&loop->all_done);
  g_free (loop);
}

static void
help (gpointer data, gpointer unused)
{
  Loop *loop = data;

  work (loop, atomic_fetch_add (&loop->next_worker, 1));
  let_go (loop);
}

static gpointer
make_pool (CuvBackend *backend, gconstpointer key, GError **error)
{
  return g_thread_pool_new (help, NULL, 1, TRUE, NULL);
}

/* The pool has as many threads as the most that one loop has asked for. */
static void
call_helpers (CpuBackend *self, Loop *loop, gint n_helpers)
{
  if (!self->helpers)
    self->helpers =
        cuv_backend_share (&self->parent, &pool_size_lock, make_pool, NULL);
  g_mutex_lock (&pool_size_lock);
  if (g_thread_pool_get_max_threads (self->helpers) < n_helpers)
    g_thread_pool_set_max_threads (self->helpers, n_helpers, NULL);
  g_mutex_unlock (&pool_size_lock);
  for (gint i = 0; i < n_helpers; i++)
    g_thread_pool_push (self->helpers, loop, NULL);
}

void
cuv_backend_parallel_for (CuvBackend *backend, guint n_items, guint grain,
    CuvRangeFunc func, gpointer data)
{
  guint n_workers;
  Loop *loop;

  if (n_items == 0)
    return;
  grain = MAX (grain, 1);
  n_workers = MIN (backend->n_workers, CUV_DIV_UP (n_items, grain));
  loop = g_new (Loop, 1);
  *loop = (Loop){ .func = func,
    .data = data,
    .n_items = n_items,
    .grain = grain,
    .next_worker = 1,
    .n_holders = n_workers };
  g_mutex_init (&loop->lock);
  g_cond_init (&loop->all_done);

  if (n_workers > 1)
    call_helpers ((CpuBackend *) backend, loop, (gint) n_workers - 1);
  work (loop, 0);
  g_mutex_lock (&loop->lock);
  while (loop->n_done < n_items)
    g_cond_wait (&loop->all_done, &loop->lock);
  g_mutex_unlock (&loop->lock);
  let_go (loop);
}

void
cuv_backend_set_n_threads (CuvBackend *backend, guint n_threads)
{
  backend->n_workers =
      n_threads ? n_threads : ((CpuBackend *) backend)->n_cores;
}

static void
cpu_free (CuvBackend *backend)
{
  CpuBackend *self = (CpuBackend *) backend;

  if (self->helpers && cuv_backend_unshare (backend, &pool_size_lock))
    g_thread_pool_free (self->helpers, FALSE, TRUE);
  g_free (self);
}

static gpointer
cpu_alloc (CuvBackend *backend, gsize size, gboolean shared,
    const gchar *purpose, GError **error)
{
  const gboolean is_large = size >= 2 * HUGE_PAGE;
  gpointer memory;

  if (!posix_memalign (
          &memory, is_large ? HUGE_PAGE : CUV_MEMORY_ALIGNMENT, size)) {
    /* A frame visits more small pages of a model than the processor tracks. */
    if (is_large)
      madvise (memory, size - size % HUGE_PAGE, MADV_HUGEPAGE);
    return memset (memory, 0, size);
  }
  g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
      "Out of memory: %s needs %zu MiB", purpose, cuv_mebibytes (size));
  return NULL;
}

static void
cpu_release (CuvBackend *backend, gpointer memory)
{
  free (memory);
}

static void
cpu_clear (CuvBackend *backend, gpointer memory, gsize size)
{
  memset (memory, 0, size);
}

static void
cpu_copy_rows (CuvBackend *backend, gpointer to, gsize to_stride,
    gconstpointer from, gsize from_stride, gsize row_size, gsize n_rows)
{
  for (gsize y = 0; y < n_rows; y++)
    memcpy ((guint8 *) to + y * to_stride,
        (const guint8 *) from + y * from_stride, row_size);
}

CuvBackend *
cuv_backend_new_cpu (guint n_threads)
{
  static const CuvBackendOps ops = {
    .free = cpu_free,
    .alloc = cpu_alloc,
    .release = cpu_release,
    .clear = cpu_clear,
    .copy_rows = cpu_copy_rows,
  };
  CpuBackend *self = g_new0 (CpuBackend, 1);

  self->parent.ops = &ops;
  self->n_cores = g_get_num_processors ();
  cuv_backend_set_n_threads (&self->parent, n_threads);
  return &self->parent;
}
