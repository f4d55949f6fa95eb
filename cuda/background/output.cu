/* The kernel that writes what the `output` property asks for. */
#include "background/output.h"
#include "device/items.cuh"

/* A thread owns a pixel, and a block a rectangle. */
extern "C" __global__ void
write_output (const __grid_constant__ CuvOutputArgs args)
{
  int32_t x = cuv_item_x (), y = cuv_item_y ();

  if (x < args.frame.width && y < args.frame.height)
    cuv_output_pixel (&args, x, y);
}
