/* What a pixel looks like, and how far apart two looks are.
 *
 * A colour is Y | U << 8 | V << 16, with Y = (R + 2G + B) / 4, U = (B - G) / 2
 * and V = (R - G) / 2. Its top byte is ignored. */
#pragma once

#include "frame/pixel.h"

/* One level of luma is the unit of distance. */
#define CUV_CHROMA_WEIGHT 2
#define CUV_TEXTURE_WEIGHT 2
/* A neighbour is brighter or darker beyond these levels, plus 64ths of luma. */
#define CUV_TEXTURE_LEVELS 4
#define CUV_TEXTURE_SHARE 6

/* Aligned, so that the GPU loads it at once. */
typedef struct __attribute__ ((aligned (8)))
{
  uint32_t color, texture;
} CuvAppearance;

CUV_INLINE int32_t
cuv_gap (int32_t a, int32_t b)
{
#ifdef __CUDACC__
  return __sad (a, b, 0);
#else
  return cuv_max (a, b) - cuv_min (a, b);
#endif
}

/* For values that fit 16 bits. The CPU's vectors hold twice as many of these,
 * while the GPU would spend instructions on keeping them narrow. */
#ifdef __CUDACC__
typedef int32_t CuvShort, CuvUshort;
#else
typedef int16_t CuvShort;
typedef uint16_t CuvUshort;
#endif

CUV_INLINE CuvShort
cuv_short_min (CuvShort a, CuvShort b)
{
  return a < b ? a : b;
}

CUV_INLINE CuvShort
cuv_short_max (CuvShort a, CuvShort b)
{
  return a > b ? a : b;
}

CUV_INLINE CuvShort
cuv_short_clamp (CuvShort value, CuvShort low, CuvShort high)
{
  return cuv_short_min (cuv_short_max (value, low), high);
}

CUV_INLINE CuvShort
cuv_short_gap (CuvShort a, CuvShort b)
{
#ifdef __CUDACC__
  return cuv_gap (a, b);
#else
  return cuv_short_max (a, b) - cuv_short_min (a, b);
#endif
}

/* Exact below 2^23, and unlike integer division it has vector instructions. */
CUV_INLINE int32_t
cuv_quotient (int32_t dividend, int32_t divisor)
{
  return (int32_t) ((float) dividend / (float) divisor);
}

/* The same for a dividend from 0 to 2^20 and a positive divisor. The half keeps
 * the GPU's quick division further from a whole number than it can err. */
CUV_INLINE int32_t
cuv_small_quotient (int32_t dividend, int32_t divisor)
{
#ifdef __CUDACC__
  return (int32_t) __fdividef ((float) dividend + 0.5F, (float) divisor);
#else
  return cuv_quotient (dividend, divisor);
#endif
}

CUV_INLINE int32_t
cuv_luma (uint32_t color)
{
  return cuv_pixel_channel (color, 0);
}

CUV_INLINE uint32_t
cuv_color_pack (uint32_t y, uint32_t u, uint32_t v)
{
  return y | u << 8 | v << 16;
}

CUV_INLINE uint32_t
cuv_color_from_pixel (uint32_t pixel)
{
  int32_t blue = cuv_pixel_channel (pixel, 0);
  int32_t green = cuv_pixel_channel (pixel, 1);
  int32_t red = cuv_pixel_channel (pixel, 2);

  return cuv_color_pack ((red + 2 * green + blue + 2) >> 2,
      (blue - green + 256) >> 1, (red - green + 256) >> 1);
}

CUV_INLINE uint32_t
cuv_color_to_pixel (uint32_t color)
{
  int32_t u = cuv_pixel_channel (color, 1) - 128;
  int32_t v = cuv_pixel_channel (color, 2) - 128;
  int32_t green = cuv_luma (color) - ((u + v + 1) >> 1);

  return cuv_pixel_pack (cuv_clamp (green + 2 * v, 0, 255),
      cuv_clamp (green, 0, 255), cuv_clamp (green + 2 * u, 0, 255));
}

CUV_INLINE int32_t
cuv_channel_gap (uint32_t a, uint32_t b, int channel)
{
  return cuv_gap (
      cuv_pixel_channel (a, channel), cuv_pixel_channel (b, channel));
}

CUV_INLINE int32_t
cuv_color_distance (uint32_t a, uint32_t b)
{
#ifdef __CUDACC__
  return __dp4a (__vabsdiffu4 (a, b),
      cuv_color_pack (1, CUV_CHROMA_WEIGHT, CUV_CHROMA_WEIGHT), 0U);
#else
  /* The channels stay in their places, which saves shifts. */
  int32_t y = __builtin_abs ((int32_t) (a & 0xff) - (int32_t) (b & 0xff));
  int32_t u = __builtin_abs ((int32_t) (a & 0xff00) - (int32_t) (b & 0xff00));
  int32_t v =
      __builtin_abs ((int32_t) (a & 0xff0000) - (int32_t) (b & 0xff0000));

  return y + CUV_CHROMA_WEIGHT * ((u >> 8) + (v >> 16));
#endif
}

CUV_INLINE int32_t
cuv_texture_distance (uint32_t a, uint32_t b)
{
  uint32_t bits = a ^ b;

#ifdef __CUDACC__
  return CUV_TEXTURE_WEIGHT * __popc (bits);
#else
  /* Spelt out, because AVX2 cannot count bits. */
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
  bits += bits >> 8;
  return CUV_TEXTURE_WEIGHT * (int32_t) ((bits + (bits >> 16)) & 0xff);
#endif
}

CUV_INLINE int32_t
cuv_appearance_distance (CuvAppearance a, CuvAppearance b)
{
  return cuv_color_distance (a.color, b.color) +
      cuv_texture_distance (a.texture, b.texture);
}

CUV_INLINE int32_t
cuv_texture_band (int32_t luma)
{
  return CUV_TEXTURE_LEVELS + (luma * CUV_TEXTURE_SHARE >> 6);
}

#ifdef __CUDACC__
/* One multiply-add holds a neighbour against both ends of the band, in the two
 * halves of a word. The high byte of a half is then 0x80 if the neighbour is
 * beyond that end and else 0x7f, so any of its bits can be kept. */
CUV_INLINE uint32_t
cuv_texture_read_lines (
    const uint32_t *center, ptrdiff_t step, ptrdiff_t other_step)
{
  int32_t luma = cuv_luma (*center), band = cuv_texture_band (luma);
  uint32_t ends = 0x7fff7fff - cuv_min (luma + band, 255) +
      (cuv_max (luma - band, 0) << 16);
  uint32_t bits = 0;

#pragma unroll
  for (int i = 0; i < 8; i++) {
    uint32_t other =
        *(const uint8_t *) &center[(i % 4 < 2 ? i % 4 - 2 : i % 4 - 1) *
            (i < 4 ? step : other_step)];

    bits |= (other * 0xffff0001 + ends) & 0x01000100U << i;
  }
  return bits;
}

/* As below, with the bits in another order. */
CUV_INLINE CuvAppearance
cuv_appearance_read (const uint32_t *center, ptrdiff_t stride)
{
  return { *center,
    __byte_perm (cuv_texture_read_lines (center, 1, stride - 1),
        cuv_texture_read_lines (center, stride, stride + 1), 0x7531) ^
        0x7f7f7f7f };
}
#else
/* Appends two bits for each of the four pixels on the line through @center. */
CUV_INLINE uint32_t
cuv_texture_add_line (uint32_t texture, const uint32_t *center, ptrdiff_t step)
{
  int32_t luma = cuv_luma (*center);
  int32_t band = cuv_texture_band (luma);

  for (int i = 0; i < 4; i++) {
    int32_t other = cuv_luma (center[(i < 2 ? i - 2 : i - 1) * step]);

    texture = 2 * texture + (other > luma + band);
    texture = 2 * texture + (other < luma - band);
  }
  return texture;
}

/* The texture tells which of 16 pixels in the 5x5 square around @center are
 * brighter than it, and which darker. */
CUV_INLINE CuvAppearance
cuv_appearance_read (const uint32_t *center, ptrdiff_t stride)
{
  CuvAppearance look = { *center, 0 };

  look.texture = cuv_texture_add_line (look.texture, center, 1);
  look.texture = cuv_texture_add_line (look.texture, center, stride - 1);
  look.texture = cuv_texture_add_line (look.texture, center, stride);
  look.texture = cuv_texture_add_line (look.texture, center, stride + 1);
  return look;
}
#endif
