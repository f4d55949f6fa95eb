/* What each kind of back end implements. */
#pragma once

#include "device/backend.h"

typedef struct
{
  void (*free) (CuvBackend *backend);
  gpointer (*alloc) (CuvBackend *backend, gsize size, gboolean shared,
      const gchar *purpose, GError **error);
  void (*release) (CuvBackend *backend, gpointer memory);
  void (*clear) (CuvBackend *backend, gpointer memory, gsize size);
  void (*copy_rows) (CuvBackend *backend, gpointer to, gsize to_stride,
      gconstpointer from, gsize from_stride, gsize row_size, gsize n_rows);

  /* CUDA only. */
  void (*launch) (CuvBackend *backend, const CuvKernel *kernel,
      const CuvGrid *grid, gconstpointer arguments);
  void (*submit) (CuvBackend *backend, gboolean is_awaited);
  void (*wait) (CuvBackend *backend);
  gboolean (*finish) (CuvBackend *backend, GError **error);
  void (*mark) (CuvBackend *backend);
  gboolean (*finish_to_mark) (CuvBackend *backend, GError **error);
  gboolean (*is_crowded) (const CuvBackend *backend);
} CuvBackendOps;

struct CuvBackend
{
  const CuvBackendOps *ops;
  gpointer context; /* a CUcontext, or NULL on the CPU */
  guint n_workers;
  guint max_shared_bytes;
};

/* As cuv_backend_share(), for a @make that queues no work and waits for none.
 */
gpointer cuv_backend_share_at_once (
    CuvBackend *backend, gconstpointer key, CuvMakeFunc make, GError **error);

static inline gsize
cuv_mebibytes (gsize size)
{
  return CUV_DIV_UP (size, (gsize) 1 << 20);
}
