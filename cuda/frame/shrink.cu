/* The kernel that shrinks a frame. */
#include "device/items.cuh"
#include "frame/quad.cuh"
#include "frame/shrink.h"

/* A thread owns a pixel of the small frame, or two when halving, so that it
 * reads whole quads. A block owns a rectangle. */
extern "C" __global__ void
shrink_frame (const __grid_constant__ CuvShrinkArgs args)
{
  int32_t side = 1 << args.shift;
  bool makes_two = side == 2;
  int32_t x = cuv_item_x () << makes_two, y = cuv_item_y ();
  CuvPixelSum left = {}, right = {};

  if (x >= args.to.width || y >= args.to.height)
    return;
  for (int32_t row = y * side; row < (y + 1) * side; row++) {
    for (int32_t column = x * side; column < (x + 1) * side; column += 4) {
      uint32_t pixels[4];

      cuv_frame_read_quad (
          &args.from, column, cuv_min (row, args.from.height - 1), pixels);
      for (int i = 0; i < 2; i++) {
        cuv_pixel_sum_add (&left, pixels[i]);
        cuv_pixel_sum_add (&right, pixels[i + 2]);
      }
    }
  }

  if (!makes_two)
    left = { left.red_blue + right.red_blue, left.green + right.green };
  cuv_frame_write_pixel (
      &args.to, x, y, cuv_pixel_sum_mean (left, 2 * args.shift));
  if (makes_two && x + 1 < args.to.width)
    cuv_frame_write_pixel (&args.to, x + 1, y, cuv_pixel_sum_mean (right, 2));
}
