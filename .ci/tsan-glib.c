/* Tells ThreadSanitizer how GLib orders threads. GLib's locks are futexes in
 * code that is not instrumented, so all that they guard would look like a race.
 * Linked into a program, these wrappers take the place of GLib's functions for
 * the plugin and for GStreamer alike. */
#include <dlfcn.h>
#include <glib.h>
#include <stdlib.h>

/* Weak, because Meson's probes link this file without the sanitizer. */
__attribute__ ((weak)) void __tsan_acquire (void *address);
__attribute__ ((weak)) void __tsan_release (void *address);

#define REAL(function) \
  ({ \
    static void *real; \
    if (!real) \
      real = dlsym (RTLD_NEXT, #function); \
    (__typeof__ (&(function))) real; \
  })

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them
#define WRAP_LOCK(lock, trylock, unlock, Type) \
  void lock (Type *mutex) \
  { \
    REAL (lock) (mutex); \
    __tsan_acquire (mutex); \
  } \
  gboolean trylock (Type *mutex) \
  { \
    if (!REAL (trylock) (mutex)) \
      return FALSE; \
    __tsan_acquire (mutex); \
    return TRUE; \
  } \
  void unlock (Type *mutex) \
  { \
    __tsan_release (mutex); \
    REAL (unlock) (mutex); \
  }
// NOLINTEND(bugprone-macro-parentheses)

WRAP_LOCK (g_mutex_lock, g_mutex_trylock, g_mutex_unlock, GMutex)
WRAP_LOCK (g_rec_mutex_lock, g_rec_mutex_trylock, g_rec_mutex_unlock, GRecMutex)

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  __tsan_release (mutex);
  signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

/* The caller reads @location atomically, which pairs with this release. */
void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return first;
}

/* A pool's work begins after the push that queued it. */
typedef struct
{
  GFunc func;
  gpointer user_data;
} Worker;

static void
run_worker (gpointer data, gpointer user_data)
{
  Worker *worker = user_data;

  __tsan_acquire (worker);
  worker->func (data, worker->user_data);
}

GThreadPool *
g_thread_pool_new (GFunc func, gpointer user_data, gint max_threads,
    gboolean exclusive, GError **error)
{
  Worker *worker = malloc (sizeof *worker);

  *worker = (Worker){ func, user_data };
  return REAL (g_thread_pool_new) (
      run_worker, worker, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release (pool->user_data);
  return REAL (g_thread_pool_push) (pool, data, error);
}
