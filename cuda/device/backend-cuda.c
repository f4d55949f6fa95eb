/* The CUDA back end: one stream, its memory and its loaded kernels. */
#include <stdatomic.h>
#include <string.h>

#include "device/backend-private.h"
#include "device/driver.h"
#include "device/modules.h"

#define OLDEST_ARCHITECTURE 75

/* Spinning answers sooner than sleeping, which pays while waits are short.
 * Once they are longer than this, the GPU is shared or small. */
#define LONGEST_SPIN_US 700

/* Shared within a context, as its module is. */
typedef struct
{
  CUfunction function;
  atomic_uint shared_bytes; /* the most that it has been allowed */
} LoadedKernel;

/* One thread of the process spins at a time, so that many cameras cost one core
 * and not one each. The others' work fills the GPU while a thread wakes. */
static atomic_flag is_spinning = ATOMIC_FLAG_INIT;
static GMutex shared_bytes_lock;

typedef struct
{
  CuvBackend parent;
  const CuvDriver *driver;
  CUstream stream;
  CUevent done, mark;
  GHashTable *modules; /* CuvModule -> CUmodule */
  GHashTable *kernels; /* CuvKernel -> LoadedKernel */
  GHashTable *shared; /* the allocations that are host memory */
  gboolean busy;
  gint64 usual_wait_us;
  gint64 waited_for_mark_us; /* which counts with the next whole wait */
  GError *failure; /* the first since the last finish */
} CudaBackend;

static gboolean
check (CudaBackend *self, CUresult result, const gchar *action)
{
  if (result != CUDA_SUCCESS && !self->failure)
    self->failure = g_error_new (CUV_ERROR,
        result == CUDA_ERROR_OUT_OF_MEMORY ? CUV_ERROR_NO_MEMORY
                                           : CUV_ERROR_DEVICE,
        "CUDA failed in %s: %s", action,
        cuv_driver_explain (self->driver, result));
  return result == CUDA_SUCCESS;
}

#define CALL(self, function, ...) \
  check (self, (self)->driver->function (__VA_ARGS__), #function)

static gboolean
enter (CudaBackend *self)
{
  return CALL (self, cuCtxPushCurrent, self->parent.context);
}

static void
leave (CudaBackend *self)
{
  CALL (self, cuCtxPopCurrent, NULL);
}

/* Work that follows a failure would read what the failed work did not write. */
static gboolean
enter_to_queue (CudaBackend *self)
{
  self->busy = TRUE;
  return !self->failure && enter (self);
}

static gboolean
report_failure (CudaBackend *self, GError **error)
{
  if (!self->failure)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->failure));
  return FALSE;
}

/* If this returns TRUE, clear `is_spinning` afterwards. */
static gboolean
start_spinning (const CudaBackend *self)
{
  return self->usual_wait_us < LONGEST_SPIN_US &&
      !atomic_flag_test_and_set (&is_spinning);
}

static void
wait_until_idle (CuvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;
  gint64 start, waited;

  if (!self->busy || !enter (self))
    return;
  start = g_get_monotonic_time () - self->waited_for_mark_us;
  self->waited_for_mark_us = 0;
  if (start_spinning (self)) {
    CALL (self, cuStreamSynchronize, self->stream);
    atomic_flag_clear (&is_spinning);
  } else if (CALL (self, cuEventRecord, self->done, self->stream)) {
    CALL (self, cuEventSynchronize, self->done);
  }
  waited = MIN (g_get_monotonic_time () - start, (gint64) 4 * LONGEST_SPIN_US);
  self->usual_wait_us += (waited - self->usual_wait_us) / 8;
  self->busy = FALSE;
  leave (self);
}

static gboolean
cuda_finish (CuvBackend *backend, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;

  wait_until_idle (backend);
  return report_failure (self, error);
}

static void
cuda_mark (CuvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (!enter_to_queue (self))
    return;
  CALL (self, cuEventRecord, self->mark, self->stream);
  leave (self);
}

static gboolean
cuda_finish_to_mark (CuvBackend *backend, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  gint64 start = g_get_monotonic_time ();

  /* Being woken twice would cost more than the head start gains. */
  if (self->failure || !start_spinning (self))
    return cuda_finish (backend, error);
  if (enter (self)) {
    CALL (self, cuEventSynchronize, self->mark);
    leave (self);
  }
  atomic_flag_clear (&is_spinning);
  self->waited_for_mark_us = g_get_monotonic_time () - start;
  return !self->failure || cuda_finish (backend, error);
}

static void
cuda_clear (CuvBackend *backend, gpointer memory, gsize size)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (!enter_to_queue (self))
    return;
  CALL (self, cuMemsetD8Async, (CUdeviceptr) memory, 0, size, self->stream);
  leave (self);
}

static gpointer
alloc_shared (
    CudaBackend *self, gsize size, const gchar *purpose, GError **error)
{
  gpointer memory;
  CUresult result = self->driver->cuMemAllocHost (&memory, size);

  if (result != CUDA_SUCCESS) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
        "Could not allocate pinned memory: %s needs %zu MiB (%s)", purpose,
        cuv_mebibytes (size), cuv_driver_explain (self->driver, result));
    return NULL;
  }
  g_hash_table_add (self->shared, memory);
  return memset (memory, 0, size);
}

static gpointer
alloc_device (
    CudaBackend *self, gsize size, const gchar *purpose, GError **error)
{
  CUdeviceptr memory;
  CUresult result = self->driver->cuMemAlloc (&memory, size);
  gsize available = 0, total = 0;

  if (result == CUDA_SUCCESS) {
    cuda_clear (&self->parent, (gpointer) memory, size);
    return (gpointer) memory;
  }
  self->driver->cuMemGetInfo (&available, &total);
  g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
      "Could not allocate GPU memory: %s needs %zu MiB, and %zu of %zu MiB "
      "are free (%s)",
      purpose, cuv_mebibytes (size), available >> 20, total >> 20,
      cuv_driver_explain (self->driver, result));
  return NULL;
}

static gpointer
cuda_alloc (CuvBackend *backend, gsize size, gboolean shared,
    const gchar *purpose, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  gpointer memory;

  if (!enter (self)) {
    report_failure (self, error);
    return NULL;
  }
  memory = (shared ? alloc_shared : alloc_device) (self, size, purpose, error);
  leave (self);
  return memory;
}

static void
cuda_release (CuvBackend *backend, gpointer memory)
{
  CudaBackend *self = (CudaBackend *) backend;

  wait_until_idle (backend);
  if (!enter (self))
    return;
  if (g_hash_table_remove (self->shared, memory))
    CALL (self, cuMemFreeHost, memory);
  else
    CALL (self, cuMemFree, (CUdeviceptr) memory);
  leave (self);
}

static void
cuda_copy_rows (CuvBackend *backend, gpointer to, gsize to_stride,
    gconstpointer from, gsize from_stride, gsize row_size, gsize n_rows)
{
  CudaBackend *self = (CudaBackend *) backend;
  CUDA_MEMCPY2D copy = {
    .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
    .srcDevice = (CUdeviceptr) from,
    .srcPitch = from_stride,
    .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
    .dstDevice = (CUdeviceptr) to,
    .dstPitch = to_stride,
    .WidthInBytes = row_size,
    .Height = n_rows,
  };

  if (!enter_to_queue (self))
    return;
  if (to_stride == row_size && from_stride == row_size)
    CALL (self, cuMemcpyAsync, copy.dstDevice, copy.srcDevice,
        row_size * n_rows, self->stream);
  else
    CALL (self, cuMemcpy2DAsync, &copy, self->stream);
  leave (self);
}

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

  if (!object && (object = cuv_backend_share (&self->parent, key, make, NULL)))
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

static CUfunction
load_kernel (CudaBackend *self, const CuvKernel *kernel, guint shared_bytes)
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
cuda_launch (CuvBackend *backend, const CuvKernel *kernel, const CuvGrid *grid,
    gconstpointer arguments)
{
  CudaBackend *self = (CudaBackend *) backend;
  gpointer parameters[] = { (gpointer) arguments };
  CUfunction function;

  if (!enter_to_queue (self))
    return;
  function = load_kernel (self, kernel, grid->shared_bytes);
  if (function)
    check (self,
        self->driver->cuLaunchKernel (function, MAX (grid->blocks[0], 1),
            MAX (grid->blocks[1], 1), MAX (grid->blocks[2], 1),
            MAX (grid->threads[0], 1), MAX (grid->threads[1], 1), 1,
            grid->shared_bytes, self->stream, parameters, NULL),
        kernel->name);
  leave (self);
}

static void
unshare_kernel (gpointer kernel, gpointer loaded, gpointer backend)
{
  g_free (cuv_backend_unshare (backend, kernel));
}

static void
unshare_module (gpointer embedded, gpointer module, gpointer backend)
{
  CudaBackend *self = backend;

  if (cuv_backend_unshare (backend, embedded) && enter (self)) {
    CALL (self, cuModuleUnload, module);
    leave (self);
  }
}

static void
cuda_free (CuvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;

  wait_until_idle (backend);
  g_hash_table_foreach (self->kernels, unshare_kernel, self);
  g_hash_table_foreach (self->modules, unshare_module, self);
  if (enter (self)) {
    if (self->done)
      CALL (self, cuEventDestroy, self->done);
    if (self->mark)
      CALL (self, cuEventDestroy, self->mark);
    if (self->stream)
      CALL (self, cuStreamDestroy, self->stream);
    leave (self);
  }
  g_hash_table_unref (self->modules);
  g_hash_table_unref (self->kernels);
  g_hash_table_unref (self->shared);
  g_clear_error (&self->failure);
  g_free (self);
}

static guint
get_attribute (CudaBackend *self, CUdevice_attribute attribute)
{
  CUdevice device;
  int value = 0;

  if (CALL (self, cuCtxGetDevice, &device))
    CALL (self, cuDeviceGetAttribute, &value, attribute, device);
  return value;
}

static void
open_device (CudaBackend *self)
{
  guint major =
      get_attribute (self, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  guint minor =
      get_attribute (self, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

  if (!self->failure && major * 10 + minor < OLDEST_ARCHITECTURE)
    self->failure = g_error_new (CUV_ERROR, CUV_ERROR_NO_DEVICE,
        "No usable CUDA GPU: this one has compute capability %u.%u, and 7.5 "
        "is needed",
        major, minor);
  self->parent.n_workers =
      get_attribute (self, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  self->parent.max_shared_bytes = get_attribute (
      self, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  CALL (self, cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING);
  CALL (self, cuEventCreate, &self->done,
      CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
  CALL (self, cuEventCreate, &self->mark, CU_EVENT_DISABLE_TIMING);
}

CuvBackend *
cuv_backend_new_cuda (gpointer context, GError **error)
{
  static const CuvBackendOps ops = {
    .free = cuda_free,
    .alloc = cuda_alloc,
    .release = cuda_release,
    .clear = cuda_clear,
    .copy_rows = cuda_copy_rows,
    .launch = cuda_launch,
    .wait = wait_until_idle,
    .finish = cuda_finish,
    .mark = cuda_mark,
    .finish_to_mark = cuda_finish_to_mark,
  };
  const CuvDriver *driver = cuv_driver_get (error);
  CudaBackend *self;

  if (!driver)
    return NULL;
  self = g_new0 (CudaBackend, 1);
  self->parent.ops = &ops;
  self->driver = driver;
  self->parent.context = context;
  self->modules = g_hash_table_new (NULL, NULL);
  self->kernels = g_hash_table_new (NULL, NULL);
  self->shared = g_hash_table_new (NULL, NULL);

  if (enter (self)) {
    open_device (self);
    leave (self);
  }
  if (report_failure (self, error))
    return &self->parent;
  cuda_free (&self->parent);
  return NULL;
}
