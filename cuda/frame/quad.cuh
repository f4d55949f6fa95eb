/* Reading four neighbouring pixels in a kernel, in whole words where the
 * layout allows it. */
#pragma once

#include "frame/pixel.h"

CUV_INLINE uint32_t
cuv_frame_read_word (const void *address)
{
  return __ldg ((const uint32_t *) address);
}

template <uint32_t read_word (const void *) = cuv_frame_read_word>
CUV_INLINE void
cuv_frame_read_nv12_quad (
    const CuvFrame *frame, int32_t x, int32_t y, uint32_t pixels[4])
{
  const CuvComponent *luma = &frame->component[0];
  const CuvComponent *chroma = &frame->component[1];
  uint32_t ys = read_word (luma->data + (size_t) y * luma->stride + x);
  uint32_t uvs =
      read_word (chroma->data + (size_t) (y >> 1) * chroma->stride + x);

#pragma unroll
  for (int i = 0; i < 4; i++)
    pixels[i] = cuv_pixel_from_yuv (&frame->matrix, cuv_pixel_channel (ys, i),
        cuv_pixel_channel (uvs, i & 2), cuv_pixel_channel (uvs, i | 1));
}

CUV_INLINE void
cuv_frame_read_rgb32_quad (
    const CuvFrame *frame, int32_t x, int32_t y, uint32_t pixels[4])
{
  const CuvComponent *c = frame->component;
  uint32_t red_byte = (uintptr_t) c[0].data & 3;
  /* Byte 4 is the zero that __byte_perm() gets as its second word. */
  uint32_t order = ((uintptr_t) c[2].data & 3) |
      ((uintptr_t) c[1].data & 3) << 4 | red_byte << 8 | 4 << 12;
  uint4 words = __ldg ((const uint4 *) (c[0].data - red_byte +
      (size_t) y * c[0].stride + (size_t) x * 4));

  pixels[0] = __byte_perm (words.x, 0, order);
  pixels[1] = __byte_perm (words.y, 0, order);
  pixels[2] = __byte_perm (words.z, 0, order);
  pixels[3] = __byte_perm (words.w, 0, order);
}

/* @x is a multiple of 4. Pixels past the right edge repeat the last one. */
CUV_INLINE void
cuv_frame_read_quad (
    const CuvFrame *frame, int32_t x, int32_t y, uint32_t pixels[4])
{
  bool whole = x + 4 <= frame->width;

  if (whole && frame->layout == CUV_LAYOUT_NV12) {
    cuv_frame_read_nv12_quad (frame, x, y, pixels);
  } else if (whole && frame->layout == CUV_LAYOUT_RGB32) {
    cuv_frame_read_rgb32_quad (frame, x, y, pixels);
  } else {
#pragma unroll
    for (int i = 0; i < 4; i++)
      pixels[i] =
          cuv_frame_read_pixel (frame, cuv_min (x + i, frame->width - 1), y);
  }
}
