/* The two forms of a mask, both in back-end memory. */
#pragma once

#include "device/portable.h"

#define CUV_MASK_FOREGROUND 255
#define CUV_MAX_ZONES 32

/* A byte for each pixel, with any stride and alignment. */
typedef struct
{
  uint8_t *data;
  int32_t width, height, stride;
} CuvMask;

/* Pixel x is bit x % 32 of word x / 32 of its row. Bits past the width are 0.
 */
typedef struct
{
  uint32_t *words;
  int32_t width, height;
  int32_t stride; /* words in a row: CUV_DIV_UP (width, 32) */
} CuvBits;

CUV_INLINE size_t
cuv_bits_count_words (const CuvBits *bits)
{
  return (size_t) bits->height * bits->stride;
}

CUV_INLINE uint32_t *
cuv_bits_row (const CuvBits *bits, int32_t y)
{
  return bits->words + (size_t) y * bits->stride;
}

CUV_INLINE bool
cuv_bits_get (const CuvBits *bits, int32_t x, int32_t y)
{
  return cuv_bits_row (bits, y)[x >> 5] >> (x & 31) & 1;
}

/* The bits of a row's word number @word that stand for pixels. */
CUV_INLINE uint32_t
cuv_bits_inside (const CuvBits *bits, int32_t word)
{
  int32_t left = bits->width - word * 32;

  return left >= 32 ? UINT32_MAX : (1U << cuv_max (left, 0)) - 1;
}

/* What a background model finds. No pixel is in both. */
typedef struct
{
  CuvBits foreground;
  CuvBits shadow;
} CuvRawMask;
