/* The CPU back end: ordinary memory and a pool of threads. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "device/backend-private.h"

typedef struct
{
  CuvBackend parent;
  guint n_cores;
  GThreadPool *helpers; /* made when first needed; the caller is worker 0 */

  CuvRangeFunc func;
  gpointer data;
  guint n_items, grain;
  atomic_uint next_item;

  GMutex lock;
  GCond all_done;
  guint n_busy;
} CpuBackend;

static void
work (CpuBackend *self, guint worker)
{
  guint first;

  while ((first = atomic_fetch_add (&self->next_item, self->grain)) <
      self->n_items)
    self->func (
        self->data, first, MIN (first + self->grain, self->n_items), worker);
}

static void
help (gpointer worker, gpointer backend)
{
  CpuBackend *self = backend;

  work (self, GPOINTER_TO_UINT (worker));
  g_mutex_lock (&self->lock);
  if (--self->n_busy == 0)
    g_cond_signal (&self->all_done);
  g_mutex_unlock (&self->lock);
}

static void
stop_helpers (CpuBackend *self)
{
  if (self->helpers)
    g_thread_pool_free (g_steal_pointer (&self->helpers), FALSE, TRUE);
}

void
cuv_backend_parallel_for (CuvBackend *backend, guint n_items, guint grain,
    CuvRangeFunc func, gpointer data)
{
  CpuBackend *self = (CpuBackend *) backend;
  guint n_workers;

  if (n_items == 0)
    return;
  self->func = func;
  self->data = data;
  self->n_items = n_items;
  self->grain = MAX (grain, 1);
  atomic_store (&self->next_item, 0);

  n_workers = MIN (backend->n_workers, CUV_DIV_UP (n_items, self->grain));
  if (n_workers > 1 && !self->helpers)
    self->helpers = g_thread_pool_new (
        help, self, (gint) backend->n_workers - 1, TRUE, NULL);
  self->n_busy = n_workers - 1;
  for (guint worker = 1; worker < n_workers; worker++)
    g_thread_pool_push (self->helpers, GUINT_TO_POINTER (worker), NULL);
  work (self, 0);

  g_mutex_lock (&self->lock);
  while (self->n_busy > 0)
    g_cond_wait (&self->all_done, &self->lock);
  g_mutex_unlock (&self->lock);
}

void
cuv_backend_set_n_threads (CuvBackend *backend, guint n_threads)
{
  if (n_threads == 0)
    n_threads = ((CpuBackend *) backend)->n_cores;
  if (n_threads != backend->n_workers)
    stop_helpers ((CpuBackend *) backend);
  backend->n_workers = n_threads;
}

static void
cpu_free (CuvBackend *backend)
{
  CpuBackend *self = (CpuBackend *) backend;

  stop_helpers (self);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->all_done);
  g_free (self);
}

static gpointer
cpu_alloc (CuvBackend *backend, gsize size, gboolean shared,
    const gchar *purpose, GError **error)
{
  gpointer memory;

  if (posix_memalign (&memory, CUV_MEMORY_ALIGNMENT, size) == 0)
    return memset (memory, 0, size);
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
  g_mutex_init (&self->lock);
  g_cond_init (&self->all_done);
  cuv_backend_set_n_threads (&self->parent, n_threads);
  return &self->parent;
}
