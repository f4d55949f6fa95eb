/* Shrinks a frame on either back end. */
#include "frame/shrink.h"

#include <string.h>

static void
shrink_row (const CuvShrinkArgs *args, int32_t y)
{
  const CuvFrame *from = &args->from;
  const CuvFrame to = args->to;
  const int32_t shift = args->shift;
  uint32_t pixels[CUV_MAX_FRAME_SIDE];
  CuvPixelSum sums[CUV_MAX_FRAME_SIDE / 2];

  memset (sums, 0, to.width * sizeof *sums);
  for (int32_t row = y << shift; row < (y + 1) << shift; row++) {
    cuv_frame_read_pixel_row (from, cuv_min (row, from->height - 1), pixels);
    for (int32_t x = 0; x < to.width << shift; x++)
      cuv_pixel_sum_add (
          &sums[x >> shift], pixels[cuv_min (x, from->width - 1)]);
  }
  for (int32_t x = 0; x < to.width; x++)
    cuv_frame_write_pixel (&to, x, y, cuv_pixel_sum_mean (sums[x], 2 * shift));
}

static void
shrink_rows (gpointer args, guint first, guint end, guint worker)
{
  for (guint y = first; y < end; y++)
    shrink_row (args, (int32_t) y);
}

void
cuv_frame_shrink (CuvBackend *backend, CuvShrinkArgs *args)
{
  /* A thread reads at least four columns, which are two of the smallest
   * squares. */
  guint columns = CUV_DIV_UP (args->to.width, args->shift == 1 ? 2 : 1);

  if (cuv_backend_is_cuda (backend))
    shrink_frame (backend, cuv_grid_for_items (columns, args->to.height), args);
  else
    cuv_backend_parallel_for (backend, args->to.height, 8, shrink_rows, args);
}
