/* Where an algorithm keeps its memory and runs its work: one CUDA stream, or a
 * few threads. One thread uses a back end at a time.
 *
 * "Back-end memory" is device memory on CUDA and ordinary memory on the CPU.
 * CUDA work is queued in order, and a failure is kept until
 * cuv_backend_finish() reports it. CPU work is done when the call returns. */
#pragma once

#include "device/error.h"
#include "device/portable.h"

#define CUV_MEMORY_ALIGNMENT 256

typedef struct CuvBackend CuvBackend;

/* @n_threads of 0 is one for each core. */
CuvBackend *cuv_backend_new_cpu (guint n_threads);
/* @context is a CUcontext that outlives the back end. */
CuvBackend *cuv_backend_new_cuda (gpointer context, GError **error);
void cuv_backend_free (CuvBackend *backend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvBackend, cuv_backend_free)

gboolean cuv_backend_is_cuda (const CuvBackend *backend);
/* Threads of the CPU back end, or multiprocessors of the GPU. */
guint cuv_backend_get_n_workers (const CuvBackend *backend);
/* CPU only. The number of workers can thus change between frames. */
void cuv_backend_set_n_threads (CuvBackend *backend, guint n_threads);

/* Zeroed and aligned back-end memory. The error says how much
 * @purpose ("the KNN model") needs, so allocate a model in one piece. */
gpointer cuv_backend_alloc (
    CuvBackend *backend, gsize size, const gchar *purpose, GError **error);
/* Zeroed host memory that kernels reach by the same pointer, for short
 * results. The host may read it after cuv_backend_finish(). */
gpointer cuv_backend_alloc_shared (
    CuvBackend *backend, gsize size, const gchar *purpose, GError **error);
/* Frees either kind, once queued work is done with it. Accepts NULL. */
void cuv_backend_release (CuvBackend *backend, gpointer memory);

/* Back-end memory that only grows. Starts zeroed; release its `memory`. */
typedef struct
{
  gpointer memory;
  gsize size;
} CuvScratch;

/* Returns at least @size bytes. Growing loses the contents. */
gpointer cuv_backend_reserve (CuvBackend *backend, CuvScratch *scratch,
    gsize size, const gchar *purpose, GError **error);

void cuv_backend_clear (CuvBackend *backend, gpointer memory, gsize size);
/* Copy between any two of back-end, shared and ordinary memory. Ordinary
 * memory may be reused as a source at once, and read as a destination after
 * cuv_backend_finish(). */
void cuv_backend_copy (
    CuvBackend *backend, gpointer to, gconstpointer from, gsize size);
void cuv_backend_copy_rows (CuvBackend *backend, gpointer to, gsize to_stride,
    gconstpointer from, gsize from_stride, gsize row_size, gsize n_rows);

typedef gpointer (*CuvMakeFunc) (
    CuvBackend *backend, gconstpointer key, GError **error);

/* The one object for the address @key among the back ends of a CUDA context, or
 * among all CPU back ends. The first to ask calls @make, which must not share,
 * and must finish any work that it queues. NULL if that fails. */
gpointer cuv_backend_share (
    CuvBackend *backend, gconstpointer key, CuvMakeFunc make, GError **error);
/* Undoes a share, once queued work is done with the object. Returns the object
 * to the last of its users, which frees it, and else NULL. */
gpointer cuv_backend_unshare (CuvBackend *backend, gconstpointer key);

/* Launches are held back until a copy or a wait, and then start together. This
 * starts them sooner, if that pays: call it when the host has work meanwhile.
 */
void cuv_backend_submit (CuvBackend *backend);
/* The same, but cuv_backend_finish() need not wait for these launches. Only
 * later work of this back end may touch the memory that they use. */
void cuv_backend_submit_unawaited (CuvBackend *backend);

/* Waits for the queued work. */
gboolean cuv_backend_finish (CuvBackend *backend, GError **error);
/* The second waits for the work that was queued before the first, so that the
 * host can use its results while later work runs. */
void cuv_backend_mark (CuvBackend *backend);
gboolean cuv_backend_finish_to_mark (CuvBackend *backend, GError **error);

/* Made by CUV_KERNEL. The loaded function is remembered by this address. */
typedef struct
{
  const gchar *module; /* the .cu file's name, without folder or ending */
  const gchar *name;
  guint argument_size;
} CuvKernel;

/* Sizes that are left 0 count as 1. */
typedef struct
{
  guint blocks[3];
  guint threads[2];
  guint shared_bytes; /* dynamic; may exceed 48 KiB up to the GPU's limit */
} CuvGrid;

/* A thread for each item of a table, and some to spare. See items.cuh. */
static inline CuvGrid
cuv_grid_for_items (guint columns, guint rows)
{
  return (
      CuvGrid){ .blocks = { CUV_DIV_UP (columns, 32), CUV_DIV_UP (rows, 8) },
    .threads = { 32, 8 } };
}

/* CUDA only. Launch through the functions that kernel.h declares. */
void cuv_backend_launch (CuvBackend *backend, const CuvKernel *kernel,
    CuvGrid grid, gconstpointer arguments);
guint cuv_backend_get_max_shared_bytes (const CuvBackend *backend);
/* How many of its @n_blocks, of @n_threads each, a kernel that sweeps through a
 * model should start: all, unless many streams are at work. At full width it
 * makes the GPU's decoders wait for memory. */
guint cuv_backend_pace (
    const CuvBackend *backend, guint n_blocks, guint n_threads);

/* Works on the items first..end-1. @worker is below the number of workers, and
 * no two calls that run at once have the same. */
typedef void (*CuvRangeFunc) (
    gpointer data, guint first, guint end, guint worker);

/* CPU only: shares @n_items out, @grain at a time, among the calling thread and
 * the idle ones of a pool that all back ends use. */
void cuv_backend_parallel_for (CuvBackend *backend, guint n_items, guint grain,
    CuvRangeFunc func, gpointer data);
