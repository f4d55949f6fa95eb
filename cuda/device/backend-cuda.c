/* The CUDA back end: one stream, and its memory. */
#include "device/backend-cuda.h"

#include <string.h>

#define OLDEST_ARCHITECTURE 75

gboolean
cuv_cuda_check (CudaBackend *self, CUresult result, const gchar *action)
{
  if (result != CUDA_SUCCESS && !self->failure)
    self->failure = g_error_new (CUV_ERROR,
        result == CUDA_ERROR_OUT_OF_MEMORY ? CUV_ERROR_NO_MEMORY
                                           : CUV_ERROR_DEVICE,
        "CUDA failed in %s: %s", action,
        cuv_driver_explain (self->driver, result));
  return result == CUDA_SUCCESS;
}

static gboolean
report_failure (CudaBackend *self, GError **error)
{
  if (!self->failure)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->failure));
  return FALSE;
}

static void
submit (CudaBackend *self, gboolean is_awaited)
{
  if (cuv_cuda_count_held (self) == 0)
    return;

  gboolean has_entered = cuv_cuda_enter (self);

  if (is_awaited)
    cuv_cuda_await_all (self);
  else if (has_entered)
    cuv_cuda_end_awaited (self);
  self->waits.has_unawaited = !is_awaited;
  cuv_cuda_launch_held (self);
  if (has_entered)
    cuv_cuda_leave (self);
}

/* Where others keep the GPU busy, fewer calls gain more than an early start. */
static void
cuda_submit (CuvBackend *backend, gboolean is_awaited)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (cuv_cuda_is_alone (self))
    submit (self, is_awaited);
}

static void
cuda_launch (CuvBackend *backend, const CuvKernel *kernel, const CuvGrid *grid,
    gconstpointer arguments)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (cuv_cuda_count_held (self) == CUDA_MAX_HELD)
    submit (self, TRUE);
  cuv_cuda_hold (self, kernel, grid, arguments);
}

static gboolean
cuda_is_crowded (const CuvBackend *backend)
{
  return cuv_cuda_is_crowded ((const CudaBackend *) backend);
}

/* Work that follows a failure would read what the failed work did not write. */
static gboolean
enter_to_queue (CudaBackend *self)
{
  submit (self, TRUE);
  cuv_cuda_await_all (self);
  return !self->failure && cuv_cuda_enter (self);
}

static void
wait_for_awaited (CudaBackend *self)
{
  submit (self, TRUE);
  if (self->waits.is_busy && cuv_cuda_enter (self)) {
    cuv_cuda_wait (self);
    cuv_cuda_leave (self);
  }
}

static void
wait_until_idle (CuvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (self->waits.has_unawaited)
    cuv_cuda_await_all (self);
  wait_for_awaited (self);
}

static gboolean
cuda_finish (CuvBackend *backend, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;

  wait_for_awaited (self);
  return report_failure (self, error);
}

static void
cuda_mark (CuvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (!cuv_cuda_enter (self))
    return;
  cuv_cuda_mark (self);
  cuv_cuda_leave (self);
}

static gboolean
cuda_finish_to_mark (CuvBackend *backend, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;

  submit (self, TRUE);
  if (self->waits.has_mark && !self->failure && cuv_cuda_enter (self)) {
    cuv_cuda_wait_for_mark (self);
    cuv_cuda_leave (self);
  }
  return (self->waits.has_mark && !self->failure) ||
      cuda_finish (backend, error);
}

static void
cuda_clear (CuvBackend *backend, gpointer memory, gsize size)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (!enter_to_queue (self))
    return;
  CALL (self, cuMemsetD8Async, (CUdeviceptr) memory, 0, size, self->stream);
  cuv_cuda_leave (self);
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

  if (!cuv_cuda_enter (self)) {
    report_failure (self, error);
    return NULL;
  }
  memory = (shared ? alloc_shared : alloc_device) (self, size, purpose, error);
  cuv_cuda_leave (self);
  return memory;
}

static void
cuda_release (CuvBackend *backend, gpointer memory)
{
  CudaBackend *self = (CudaBackend *) backend;

  wait_until_idle (backend);
  if (!cuv_cuda_enter (self))
    return;
  if (g_hash_table_remove (self->shared, memory))
    CALL (self, cuMemFreeHost, memory);
  else
    CALL (self, cuMemFree, (CUdeviceptr) memory);
  cuv_cuda_leave (self);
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
  cuv_cuda_leave (self);
}

static void
cuda_free (CuvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;
  gboolean has_entered;

  wait_until_idle (backend);
  has_entered = cuv_cuda_enter (self);
  cuv_cuda_close_batches (self);
  cuv_cuda_unload_kernels (self);
  cuv_cuda_close_waits (self);
  if (self->stream)
    CALL (self, cuStreamDestroy, self->stream);
  if (has_entered)
    cuv_cuda_leave (self);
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
  cuv_cuda_open_waits (self);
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
    .submit = cuda_submit,
    .wait = wait_until_idle,
    .finish = cuda_finish,
    .mark = cuda_mark,
    .finish_to_mark = cuda_finish_to_mark,
    .is_crowded = cuda_is_crowded,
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
  cuv_cuda_open_batches (self);

  if (cuv_cuda_enter (self)) {
    open_device (self);
    cuv_cuda_leave (self);
  }
  if (report_failure (self, error))
    return &self->parent;
  cuda_free (&self->parent);
  return NULL;
}
