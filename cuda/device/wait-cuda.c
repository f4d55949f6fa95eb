/* Waits for the stream. Spinning answers sooner than sleeping, which pays while
 * waits are short and lonely. Many cameras sleep, so as not to cost cores: the
 * others' work fills the GPU while a thread wakes. */
#include <stdatomic.h>

#include "device/backend-cuda.h"

/* Once waits are longer than this, the GPU is shared or small. */
#define LONGEST_SPIN_US 700
#define MOST_COMPANY_ALONE 64
/* A first guess, which spares many cameras the graphs of a lonely one. */
#define COMPANY_PER_BACKEND 16
#define SMALLEST_CROWD 8

static atomic_int n_open, n_waiting;

void
cuv_cuda_open_waits (CudaBackend *self)
{
  CudaWaits *waits = &self->waits;

  if (CALL (self, cuEventCreate, &waits->spun, CU_EVENT_DISABLE_TIMING))
    waits->company = cuv_min (COMPANY_PER_BACKEND * n_open++, 256);
  CALL (self, cuEventCreate, &waits->mark, CU_EVENT_DISABLE_TIMING);
  CALL (self, cuEventCreate, &waits->slept,
      CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
}

void
cuv_cuda_close_waits (CudaBackend *self)
{
  CUevent events[] = { self->waits.spun, self->waits.mark, self->waits.slept };

  if (self->waits.spun)
    n_open--;
  for (guint i = 0; i < G_N_ELEMENTS (events); i++) {
    if (events[i])
      CALL (self, cuEventDestroy, events[i]);
  }
}

gboolean
cuv_cuda_is_alone (const CudaBackend *self)
{
  return self->waits.company < MOST_COMPANY_ALONE;
}

gboolean
cuv_cuda_is_crowded (const CudaBackend *self)
{
  return !cuv_cuda_is_alone (self) && n_open >= SMALLEST_CROWD;
}

static gboolean
may_spin (const CudaBackend *self)
{
  return cuv_cuda_is_alone (self) && self->waits.usual_us < LONGEST_SPIN_US;
}

void
cuv_cuda_end_awaited (CudaBackend *self)
{
  CudaWaits *waits = &self->waits;
  CUevent event = may_spin (self) ? waits->spun : waits->slept;

  if (waits->is_busy && !waits->awaited &&
      CALL (self, cuEventRecord, event, self->stream))
    waits->awaited = event;
}

/* For the whole stream if @event is NULL. */
static void
wait_for (CudaBackend *self, CUevent event)
{
  CudaWaits *waits = &self->waits;
  gint64 start = g_get_monotonic_time ();

  waits->has_met_others |= atomic_fetch_add (&n_waiting, 1) > 0;
  if (event)
    CALL (self, cuEventSynchronize, event);
  else
    CALL (self, cuStreamSynchronize, self->stream);
  waits->has_met_others |= atomic_fetch_sub (&n_waiting, 1) > 1;
  waits->waited_us += g_get_monotonic_time () - start;
}

void
cuv_cuda_wait (CudaBackend *self)
{
  CudaWaits *waits = &self->waits;

  /* Only on an event can a thread sleep. */
  if (!may_spin (self))
    cuv_cuda_end_awaited (self);
  wait_for (self, waits->awaited);

  waits->usual_us +=
      (MIN (waits->waited_us, (gint64) 4 * LONGEST_SPIN_US) - waits->usual_us) /
      8;
  waits->company += (256 * waits->has_met_others - waits->company) / 8;
  waits->waited_us = 0;
  waits->has_met_others = waits->is_busy = FALSE;
}

/* Being woken twice would cost more than the head start gains. */
void
cuv_cuda_mark (CudaBackend *self)
{
  self->waits.has_mark = may_spin (self);
  if (!self->waits.has_mark)
    return;
  cuv_cuda_await_all (self);
  cuv_cuda_launch_held (self);
  CALL (self, cuEventRecord, self->waits.mark, self->stream);
}

void
cuv_cuda_wait_for_mark (CudaBackend *self)
{
  wait_for (self, self->waits.mark);
}
