/* What the parts of the stand-in driver share. */
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <glib.h>

/* Older names, by which GstCuda asks. */
#define EXPORTED __attribute__ ((visibility ("default")))

/* One call runs at a time, and only its thread can reach device memory. */
typedef GMutex EmulatorCall;
EmulatorCall *emulator_enter (void);
void emulator_leave (EmulatorCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmulatorCall, emulator_leave)

/* Opens each call that needs a context. */
#define ENTER \
  G_GNUC_UNUSED g_autoptr (EmulatorCall) call = emulator_enter (); \
  if (!emulator_current_context ()) \
  return CUDA_ERROR_INVALID_CONTEXT

struct CUctx_st
{
  CUstream default_stream;
};

CUcontext emulator_current_context (void);

/* The rest are for within a call. */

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
