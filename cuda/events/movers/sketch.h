/* A small copy of each frame, as both back ends see it. Its size goes by the
 * frame's shape alone, so that all later sizes are shares of the picture. */
#pragma once

#include "frame/pixel.h"

/* A sketch's pixel is a packed pixel with its luma as a fourth channel. */
#define CUV_SKETCH_CHANNELS 4
#define CUV_SKETCH_LUMA 3
#define CUV_MOST_POINTS 4
#define CUV_MOST_SKETCH_SIDE 1024

typedef struct
{
  int32_t width, height;
  /* A pixel is the mean of so many by so many of the frame's: 1, 2 or 4. */
  int32_t n_points;
  uint32_t *pixels;
} CuvSketch;

/* The nearest pixel's, for a place outside. */
CUV_INLINE int32_t
cuv_sketch_index (const CuvSketch *sketch, int32_t x, int32_t y)
{
  return cuv_clamp (y, 0, sketch->height - 1) * sketch->width +
      cuv_clamp (x, 0, sketch->width - 1);
}

CUV_INLINE int32_t
cuv_distance (int32_t a, int32_t b)
{
  return a > b ? a - b : b - a;
}

/* Finds the frame's @n columns or rows that stand for a sketch's. */
CUV_INLINE void
cuv_sketch_spread (
    int32_t place, int32_t side, int32_t frame_side, int n, int32_t *points)
{
  for (int i = 0; i < n; i++)
    points[i] = (2 * (n * place + i) + 1) * frame_side / (2 * n * side);
}

/* The mean of component @c at every @step th of @n by @n points. */
CUV_INLINE uint32_t
cuv_sketch_average (const CuvFrame *frame, int c, const int32_t *columns,
    const int32_t *rows, int n, int step)
{
  uint32_t count = n / step * (n / step), sum = count / 2;

  for (int row = 0; row < n; row += step) {
    for (int column = 0; column < n; column += step)
      sum += *cuv_frame_sample (frame, c, columns[column], rows[row]);
  }
  return sum / count;
}

/* @n should be a constant, so that the loops unroll. */
CUV_INLINE uint32_t
cuv_sketch_take_pixel (
    const CuvFrame *frame, const int32_t *columns, const int32_t *rows, int n)
{
  int32_t first = (int32_t) cuv_sketch_average (frame, 0, columns, rows, n, 1);
  uint32_t pixel = cuv_pixel_from_gray (first);
  int chroma_step = cuv_min (n, 2);

  if (frame->model == CUV_COLOR_RGB)
    pixel = cuv_pixel_pack (first,
        cuv_sketch_average (frame, 1, columns, rows, n, 1),
        cuv_sketch_average (frame, 2, columns, rows, n, 1));
  if (frame->model == CUV_COLOR_YUV)
    pixel = cuv_pixel_from_yuv (&frame->matrix, first,
        (int32_t) cuv_sketch_average (frame, 1, columns, rows, n, chroma_step),
        (int32_t) cuv_sketch_average (frame, 2, columns, rows, n, chroma_step));
  return pixel |
      cuv_gray_from_rgb (cuv_pixel_channel (pixel, 2),
          cuv_pixel_channel (pixel, 1), cuv_pixel_channel (pixel, 0))
      << 24;
}
