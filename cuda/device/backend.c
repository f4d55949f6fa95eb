/* Passes each call on to the CPU or the CUDA back end. */
#include "device/backend-private.h"

/* For each multiprocessor. Other streams' kernels can take the rest. */
#define PACED_THREADS 256

void
cuv_backend_free (CuvBackend *backend)
{
  backend->ops->free (backend);
}

gboolean
cuv_backend_is_cuda (const CuvBackend *backend)
{
  return backend->ops->launch != NULL;
}

guint
cuv_backend_get_n_workers (const CuvBackend *backend)
{
  return backend->n_workers;
}

guint
cuv_backend_get_max_shared_bytes (const CuvBackend *backend)
{
  return backend->max_shared_bytes;
}

guint
cuv_backend_pace (const CuvBackend *backend, guint n_blocks, guint n_threads)
{
  guint share = backend->n_workers * PACED_THREADS / n_threads;

  return backend->ops->is_crowded (backend) ? CLAMP (share, 1, n_blocks)
                                            : n_blocks;
}

gpointer
cuv_backend_alloc (
    CuvBackend *backend, gsize size, const gchar *purpose, GError **error)
{
  return backend->ops->alloc (backend, MAX (size, 1), FALSE, purpose, error);
}

gpointer
cuv_backend_alloc_shared (
    CuvBackend *backend, gsize size, const gchar *purpose, GError **error)
{
  return backend->ops->alloc (backend, MAX (size, 1), TRUE, purpose, error);
}

void
cuv_backend_release (CuvBackend *backend, gpointer memory)
{
  if (memory)
    backend->ops->release (backend, memory);
}

gpointer
cuv_backend_reserve (CuvBackend *backend, CuvScratch *scratch, gsize size,
    const gchar *purpose, GError **error)
{
  if (!scratch->memory || scratch->size < size) {
    cuv_backend_release (backend, scratch->memory);
    scratch->memory = cuv_backend_alloc (backend, size, purpose, error);
    scratch->size = size;
  }
  return scratch->memory;
}

void
cuv_backend_clear (CuvBackend *backend, gpointer memory, gsize size)
{
  if (size > 0)
    backend->ops->clear (backend, memory, size);
}

void
cuv_backend_copy (
    CuvBackend *backend, gpointer to, gconstpointer from, gsize size)
{
  cuv_backend_copy_rows (backend, to, size, from, size, size, 1);
}

void
cuv_backend_copy_rows (CuvBackend *backend, gpointer to, gsize to_stride,
    gconstpointer from, gsize from_stride, gsize row_size, gsize n_rows)
{
  if (row_size > 0 && n_rows > 0)
    backend->ops->copy_rows (
        backend, to, to_stride, from, from_stride, row_size, n_rows);
}

void
cuv_backend_launch (CuvBackend *backend, const CuvKernel *kernel, CuvGrid grid,
    gconstpointer arguments)
{
  backend->ops->launch (backend, kernel, &grid, arguments);
}

void
cuv_backend_submit (CuvBackend *backend)
{
  if (backend->ops->submit)
    backend->ops->submit (backend, TRUE);
}

void
cuv_backend_submit_unawaited (CuvBackend *backend)
{
  if (backend->ops->submit)
    backend->ops->submit (backend, FALSE);
}

gboolean
cuv_backend_finish (CuvBackend *backend, GError **error)
{
  return !backend->ops->finish || backend->ops->finish (backend, error);
}

void
cuv_backend_mark (CuvBackend *backend)
{
  if (backend->ops->mark)
    backend->ops->mark (backend);
}

gboolean
cuv_backend_finish_to_mark (CuvBackend *backend, GError **error)
{
  return !backend->ops->mark || backend->ops->finish_to_mark (backend, error);
}
