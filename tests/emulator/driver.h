/* What the parts of the stand-in driver share. */
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <glib.h>

/* Older names, by which GstCuda asks. */
#define EXPORTED __attribute__ ((visibility ("default")))

extern GMutex emulator_lock;

/* Opens each call that needs a context. One such call runs at a time. */
#define ENTER \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = \
      g_mutex_locker_new (&emulator_lock); \
  if (!emulator_current_context ()) \
  return CUDA_ERROR_INVALID_CONTEXT

struct CUctx_st
{
  CUstream default_stream;
};

CUcontext emulator_current_context (void);

/* The rest need the lock. */

CUstream emulator_stream_new (CUcontext context, gboolean blocking);
void emulator_destroy_streams (CUcontext context);

/* Work runs only once something waits for it. Afterwards @data is g_free()d. A
 * NULL @stream is the current context's default one. */
void emulator_queue (
    CUstream stream, void (*run) (gpointer data), gpointer data);
void emulator_finish_stream (CUstream stream);
void emulator_finish_context (CUcontext context);

/* Of the allocation that holds the range; 0 for ordinary memory. FALSE if the
 * range begins in an allocation and leaves it. */
gboolean emulator_find_memory_type (
    gconstpointer start, gsize size, CUmemorytype *type);
