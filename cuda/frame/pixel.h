/* Reading and writing single pixels, on both back ends.
 *
 * A packed pixel is B | G << 8 | R << 16: OpenCV's channel order, which
 * decides how its floating-point sums round. Grey gives three equal bytes. */
#pragma once

#include "frame/frame.h"

#define CUV_MATRIX_HALF (1 << (CUV_MATRIX_SHIFT - 1))

CUV_INLINE uint32_t
cuv_pixel_pack (uint32_t red, uint32_t green, uint32_t blue)
{
  return blue | green << 8 | red << 16;
}

/* Channel 0 is blue, 1 green and 2 red. */
CUV_INLINE int32_t
cuv_pixel_channel (uint32_t pixel, int channel)
{
  return (int32_t) (pixel >> (8 * channel) & 0xff);
}

CUV_INLINE uint32_t
cuv_pixel_from_gray (uint32_t gray)
{
  return gray * 0x010101U;
}

/* OpenCV's grey. */
CUV_INLINE uint32_t
cuv_gray_from_rgb (uint32_t red, uint32_t green, uint32_t blue)
{
  return (9798 * red + 19235 * green + 3735 * blue + 16384) >> 15;
}

CUV_INLINE uint32_t
cuv_byte_from_fixed (int32_t value)
{
  return (uint32_t) cuv_clamp (value >> CUV_MATRIX_SHIFT, 0, 255);
}

CUV_INLINE uint32_t
cuv_pixel_from_fixed (int32_t red, int32_t green, int32_t blue)
{
#ifdef __NVCC__
  /* One instruction clamps two values to bytes, and shifts them in. */
  uint32_t pixel;

  asm("cvt.pack.sat.u8.s32.b32 %0, 0, %1, 0;"
      : "=r"(pixel)
      : "r"(red >> CUV_MATRIX_SHIFT));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
      : "+r"(pixel)
      : "r"(green >> CUV_MATRIX_SHIFT), "r"(blue >> CUV_MATRIX_SHIFT));
  return pixel;
#else
  return cuv_pixel_pack (cuv_byte_from_fixed (red), cuv_byte_from_fixed (green),
      cuv_byte_from_fixed (blue));
#endif
}

CUV_INLINE uint32_t
cuv_pixel_from_yuv (const CuvColorMatrix *m, int32_t y, int32_t u, int32_t v)
{
  int32_t luma = (y - m->black) * m->luma_gain + CUV_MATRIX_HALF;

  u -= 128;
  v -= 128;
  return cuv_pixel_from_fixed (luma + m->red_v * v,
      luma + (m->green_u * u + m->green_v * v), luma + m->blue_u * u);
}

/* The value that component @c of @frame has for the colour @pixel. */
CUV_INLINE uint32_t
cuv_frame_encode (const CuvFrame *frame, int c, uint32_t pixel)
{
  int32_t red = cuv_pixel_channel (pixel, 2);
  int32_t green = cuv_pixel_channel (pixel, 1);
  int32_t blue = cuv_pixel_channel (pixel, 0);
  const int32_t *row = frame->matrix.from_rgb[c];
  int32_t offset = c == 0 ? frame->matrix.black : 128;

  if (frame->model == CUV_COLOR_GRAY)
    return cuv_gray_from_rgb (red, green, blue);
  if (frame->model == CUV_COLOR_RGB)
    return cuv_pixel_channel (pixel, 2 - c);
  return cuv_byte_from_fixed (row[0] * red + row[1] * green + row[2] * blue +
      (offset << CUV_MATRIX_SHIFT) + CUV_MATRIX_HALF);
}

CUV_INLINE int
cuv_frame_n_components (const CuvFrame *frame)
{
  return frame->model == CUV_COLOR_GRAY ? 1 : 3;
}

/* The sample of component @c that the pixel at @x, @y uses. */
CUV_INLINE uint8_t *
cuv_frame_sample (const CuvFrame *frame, int c, int32_t x, int32_t y)
{
  const CuvComponent *component = &frame->component[c];

  if (c > 0) {
    x = (x + frame->chroma_phase_x) >> frame->chroma_shift_x;
    y = (y + frame->chroma_phase_y) >> frame->chroma_shift_y;
  }
  return component->data + (ptrdiff_t) y * component->stride +
      (ptrdiff_t) x * component->step;
}

CUV_INLINE void
cuv_frame_write_sample (
    const CuvFrame *frame, int c, int32_t x, int32_t y, uint32_t value)
{
  uint8_t *sample = cuv_frame_sample (frame, c, x, y);

  sample[0] = (uint8_t) value;
  if (frame->wide_samples)
    sample[-1] = 0;
}

/* Of the pixels that share a chroma sample, exactly one owns it. Writing
 * chroma from that pixel alone keeps painting free of races. */
CUV_INLINE bool
cuv_frame_owns_chroma (const CuvFrame *frame, int32_t x, int32_t y)
{
  return (x == 0 || !((x + frame->chroma_phase_x) & frame->chroma_shift_x)) &&
      (y == 0 || !((y + frame->chroma_phase_y) & frame->chroma_shift_y));
}

CUV_INLINE void
cuv_frame_write_pixel (
    const CuvFrame *frame, int32_t x, int32_t y, uint32_t pixel)
{
  cuv_frame_write_sample (frame, 0, x, y, cuv_frame_encode (frame, 0, pixel));
  if (frame->model != CUV_COLOR_GRAY && cuv_frame_owns_chroma (frame, x, y)) {
    cuv_frame_write_sample (frame, 1, x, y, cuv_frame_encode (frame, 1, pixel));
    cuv_frame_write_sample (frame, 2, x, y, cuv_frame_encode (frame, 2, pixel));
  }
}

/* What background models see. */
CUV_INLINE uint32_t
cuv_frame_read_pixel (const CuvFrame *frame, int32_t x, int32_t y)
{
  uint8_t first = *cuv_frame_sample (frame, 0, x, y);

  if (frame->model == CUV_COLOR_GRAY)
    return cuv_pixel_from_gray (first);

  uint8_t second = *cuv_frame_sample (frame, 1, x, y);
  uint8_t third = *cuv_frame_sample (frame, 2, x, y);

  if (frame->model == CUV_COLOR_RGB)
    return cuv_pixel_pack (first, second, third);
  return cuv_pixel_from_yuv (&frame->matrix, first, second, third);
}

/* What cascades see. */
CUV_INLINE uint32_t
cuv_frame_read_luma (const CuvFrame *frame, int32_t x, int32_t y)
{
  uint8_t first = *cuv_frame_sample (frame, 0, x, y);

  if (frame->model != CUV_COLOR_RGB)
    return first;
  return cuv_gray_from_rgb (first, *cuv_frame_sample (frame, 1, x, y),
      *cuv_frame_sample (frame, 2, x, y));
}
