/* What the parts of the CUDA back end share. */
#pragma once

#include "device/backend-private.h"
#include "device/driver.h"

typedef struct CudaBatch CudaBatch;

/* How the host waits for the stream. */
typedef struct
{
  CUevent spun, slept, mark;
  gboolean is_busy; /* with work that a finish waits for */
  gboolean has_unawaited; /* work after that */
  CUevent awaited; /* follows the last of that, or NULL if it may be the last */
  gboolean has_mark;
  gint64 usual_us;
  /* A wait for the mark counts with the next whole one. */
  gint64 waited_us;
  gboolean has_met_others;
  gint company; /* the recent share of waits beside others', in 256ths */
} CudaWaits;

typedef struct
{
  CuvBackend parent;
  const CuvDriver *driver;
  CUstream stream;
  GHashTable *modules; /* CuvModule -> CUmodule */
  GHashTable *kernels; /* CuvKernel -> what is loaded of it */
  GHashTable *shared; /* the allocations that are host memory */
  CudaBatch *held; /* launches that the driver has not seen; NULL once closed */
  GQueue graphs; /* of CudaBatch, the latest first */
  CudaWaits waits;
  GError *failure; /* the first since the last finish */
} CudaBackend;

/* Keeps a failure in the back end. */
gboolean cuv_cuda_check (
    CudaBackend *self, CUresult result, const gchar *action);

#define CALL(self, function, ...) \
  cuv_cuda_check (self, (self)->driver->function (__VA_ARGS__), #function)

/* Calls of the driver, also through the functions below, stand between these.
 */
static inline gboolean
cuv_cuda_enter (CudaBackend *self)
{
  return CALL (self, cuCtxPushCurrent, self->parent.context);
}

static inline void
cuv_cuda_leave (CudaBackend *self)
{
  CALL (self, cuCtxPopCurrent, NULL);
}

/* loader-cuda.c. NULL after a failure. */
CUfunction cuv_cuda_load_kernel (
    CudaBackend *self, const CuvKernel *kernel, guint shared_bytes);
void cuv_cuda_unload_kernels (CudaBackend *self);

/* batch-cuda.c */
#define CUDA_MAX_HELD 32
void cuv_cuda_open_batches (CudaBackend *self);
void cuv_cuda_close_batches (CudaBackend *self);
guint cuv_cuda_count_held (const CudaBackend *self);
void cuv_cuda_hold (CudaBackend *self, const CuvKernel *kernel,
    const CuvGrid *grid, gconstpointer arguments);
/* After a failure this drops them. */
void cuv_cuda_launch_held (CudaBackend *self);

/* wait-cuda.c */
void cuv_cuda_open_waits (CudaBackend *self);
void cuv_cuda_close_waits (CudaBackend *self);
/* Records the event that a wait will be for. Later work is thus not awaited,
 * until cuv_cuda_await_all(). */
void cuv_cuda_end_awaited (CudaBackend *self);
void cuv_cuda_wait (CudaBackend *self);
void cuv_cuda_mark (CudaBackend *self);
void cuv_cuda_wait_for_mark (CudaBackend *self);
/* Whether other back ends seldom wait at the same time. */
gboolean cuv_cuda_is_alone (const CudaBackend *self);
/* Whether they often do, and are enough to fill the GPU with paced kernels. */
gboolean cuv_cuda_is_crowded (const CudaBackend *self);

static inline void
cuv_cuda_await_all (CudaBackend *self)
{
  self->waits.is_busy = TRUE;
  self->waits.has_unawaited = FALSE;
  self->waits.awaited = NULL;
}
