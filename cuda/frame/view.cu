/* The kernel that turns and stretches a frame. */
#include "device/items.cuh"
#include "frame/view-pixel.h"

/* A thread owns one shown pixel. A block owns 32 by 8 of them, so that its
 * reads share cache lines also when rows become columns. */
extern "C" __global__ void
view_draw (const __grid_constant__ CuvViewArgs args)
{
  int32_t column = cuv_item_x (), row = cuv_item_y ();

  if (column < args.shown_width && row < args.shown_height)
    cuv_view_draw_pixel (&args, column, row);
}
