/* A picture in back-end memory. Every supported format is three components,
 * each with its own start, stride and step, so one kernel reads them all. */
#pragma once

#include "device/portable.h"

#define CUV_MAX_FRAME_SIDE 8192
#define CUV_MATRIX_SHIFT 16

typedef struct
{
  int32_t x, y, width, height;
} CuvRect;

typedef enum
{
  CUV_COLOR_GRAY, /* component 0 alone */
  CUV_COLOR_RGB, /* components R, G, B */
  CUV_COLOR_YUV, /* components Y, U, V */
} CuvColorModel;

/* Layouts that kernels read in whole words. */
typedef enum
{
  CUV_LAYOUT_ANY,
  CUV_LAYOUT_NV12, /* rows of both planes aligned to 4 bytes */
  CUV_LAYOUT_RGB32, /* rows aligned to 16 bytes */
} CuvLayout;

typedef struct
{
  uint8_t *data; /* the most significant byte of the first sample */
  int32_t stride; /* bytes from row to row */
  int32_t step; /* bytes from sample to sample */
} CuvComponent;

/* Fixed point, with CUV_MATRIX_SHIFT bits of fraction. */
typedef struct
{
  int32_t black; /* the luma code of black, not fixed point */
  int32_t luma_gain, red_v, green_u, green_v, blue_u;
  int32_t from_rgb[3][3];
} CuvColorMatrix;

typedef struct
{
  CuvComponent component[3];
  int32_t width, height;
  CuvColorModel model;
  CuvLayout layout;
  /* Pixel x has the chroma sample (x + chroma_phase_x) >> chroma_shift_x. The
   * phase is 1 where a crop starts in the middle of a sample. */
  int32_t chroma_shift_x, chroma_shift_y;
  int32_t chroma_phase_x, chroma_phase_y;
  int32_t wide_samples; /* a less significant byte precedes each sample */
  CuvColorMatrix matrix; /* YUV only */
} CuvFrame;

#ifndef __CUDACC__
CuvFrame cuv_frame_wrap_gray (
    uint8_t *data, int32_t stride, int32_t width, int32_t height);
/* Wraps packed pixels: see pixel.h. */
CuvFrame cuv_frame_wrap_pixels (
    uint32_t *pixels, int32_t stride_in_pixels, int32_t width, int32_t height);

void cuv_frame_set_colorimetry (
    CuvFrame *frame, double kr, double kb, bool full_range);
/* Call when all the other fields are set. @origin is the first byte of the
 * first pixel, which may be its alpha. */
void cuv_frame_choose_layout (CuvFrame *frame, const uint8_t *origin);

/* For the CPU back end: `width` results of cuv_frame_read_pixel() or
 * cuv_frame_read_luma(), by vector code. */
void cuv_frame_read_pixel_row (const CuvFrame *frame, int32_t y, uint32_t *row);
void cuv_frame_read_luma_row (const CuvFrame *frame, int32_t y, uint8_t *row);
#endif
