/* Writes what the `output` property asks for, on either back end. */
#include "background/output.h"

static void
write_rows (gpointer data, guint first, guint end, guint worker)
{
  /* A copy, which the compiler knows that no written pixel can change. */
  const CuvOutputArgs args = *(const CuvOutputArgs *) data;

  for (guint y = first; y < end; y++) {
    for (int32_t x = 0; x < args.frame.width; x++)
      cuv_output_pixel (&args, x, (int32_t) y);
  }
}

void
cuv_output_write (CuvBackend *backend, CuvOutputArgs *args)
{
  if (cuv_backend_is_cuda (backend))
    write_output (backend,
        cuv_grid_for_items (args->frame.width, args->frame.height), args);
  else
    cuv_backend_parallel_for (
        backend, args->frame.height, 16, write_rows, args);
}
