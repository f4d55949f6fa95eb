/* Spreads each parallel loop over its threads for ThreadSanitizer. On a test's
 * small frames the caller would often do it all before a helper woke, and a
 * race between two ranges would show only by chance. Linked with ld's --wrap.
 */
#include <unistd.h>

#include "device/backend.h"

typedef struct
{
  CuvRangeFunc func;
  gpointer data;
} Work;

/* Weak, because Meson's probes link this file without the back end. */
__attribute__ ((weak)) __typeof__ (cuv_backend_parallel_for)
    __real_cuv_backend_parallel_for;

static void
pause_and_work (gpointer data, guint first, guint end, guint worker)
{
  const Work *work = data;

  usleep (1);
  work->func (work->data, first, end, worker);
}

void
__wrap_cuv_backend_parallel_for (CuvBackend *backend, guint n_items,
    guint grain, CuvRangeFunc func, gpointer data)
{
  Work work = { func, data };

  __real_cuv_backend_parallel_for (
      backend, n_items, grain, pause_and_work, &work);
}
