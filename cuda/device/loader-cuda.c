/* Loads the embedded kernels, once for each CUDA context. */
#include <stdatomic.h>

#include "device/backend-cuda.h"
#include "device/modules.h"

/* Shared within a context, as its module is. */
typedef struct
{
  CUfunction function;
  atomic_uint shared_bytes; /* the most that it has been allowed */
} LoadedKernel;

static GMutex shared_bytes_lock;

static const CuvModule *
find_module (const CuvKernel *kernel)
{
  const CuvModule *embedded = cuv_modules;

  while (embedded->name && !g_str_equal (embedded->name, kernel->module))
    embedded++;
  return embedded;
}

/* These two leave a failure in the back end. */
static gpointer
make_module (CuvBackend *backend, gconstpointer embedded, GError **error)
{
  CUmodule module;

  return CALL ((CudaBackend *) backend, cuModuleLoadData, &module,
             ((const CuvModule *) embedded)->fatbin)
      ? module
      : NULL;
}

static gpointer
make_kernel (CuvBackend *backend, gconstpointer key, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  const CuvKernel *kernel = key;
  g_autofree LoadedKernel *loaded = g_new0 (LoadedKernel, 1);

  if (!CALL (self, cuModuleGetFunction, &loaded->function,
          g_hash_table_lookup (self->modules, find_module (kernel)),
          kernel->name))
    return NULL;
  return g_steal_pointer (&loaded);
}

/* @table remembers what this back end shares. */
static gpointer
share_once (
    CudaBackend *self, GHashTable *table, gconstpointer key, CuvMakeFunc make)
{
  gpointer object = g_hash_table_lookup (table, key);

  if (!object &&
      (object = cuv_backend_share_at_once (&self->parent, key, make, NULL)))
    g_hash_table_insert (table, (gpointer) key, object);
  return object;
}

/* The allowance only grows, as other back ends launch the same function. */
static gboolean
allow_shared_bytes (CudaBackend *self, LoadedKernel *loaded, guint n_bytes)
{
  if (n_bytes <= loaded->shared_bytes)
    return TRUE;
  g_mutex_lock (&shared_bytes_lock);
  if (n_bytes > loaded->shared_bytes &&
      CALL (self, cuFuncSetAttribute, loaded->function,
          CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int) n_bytes))
    loaded->shared_bytes = n_bytes;
  g_mutex_unlock (&shared_bytes_lock);
  return !self->failure;
}

CUfunction
cuv_cuda_load_kernel (
    CudaBackend *self, const CuvKernel *kernel, guint shared_bytes)
{
  LoadedKernel *loaded = g_hash_table_lookup (self->kernels, kernel);

  if (!loaded &&
      share_once (self, self->modules, find_module (kernel), make_module))
    loaded = share_once (self, self->kernels, kernel, make_kernel);
  return loaded && allow_shared_bytes (self, loaded, shared_bytes)
      ? loaded->function
      : NULL;
}

static void
unshare_kernel (gpointer kernel, gpointer loaded, gpointer backend)
{
  g_free (cuv_backend_unshare (backend, kernel));
}

static void
unshare_module (gpointer embedded, gpointer module, gpointer backend)
{
  if (cuv_backend_unshare (backend, embedded))
    CALL ((CudaBackend *) backend, cuModuleUnload, module);
}

void
cuv_cuda_unload_kernels (CudaBackend *self)
{
  g_hash_table_foreach (self->kernels, unshare_kernel, self);
  g_hash_table_foreach (self->modules, unshare_module, self);
}
