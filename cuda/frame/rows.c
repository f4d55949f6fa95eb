/* Whole rows for the CPU back end. The loops get their steps as constants, so
 * that the compiler can turn each into vector code. */
#include <string.h>

#include "device/vector.h"
#include "frame/pixel.h"

typedef struct
{
  const uint8_t *component[3];
  int32_t width;
} Row;

static Row
find_row (const CuvFrame *frame, int32_t y)
{
  Row row = { .width = frame->width };

  for (int c = 0; c < 3; c++)
    row.component[c] = cuv_frame_sample (
        frame, c < cuv_frame_n_components (frame) ? c : 0, 0, y);
  return row;
}

CUV_INLINE void
read_rgb (Row row, ptrdiff_t step, uint32_t *restrict pixels)
{
  for (ptrdiff_t x = 0; x < row.width; x++)
    pixels[x] = cuv_pixel_pack (row.component[0][x * step],
        row.component[1][x * step], row.component[2][x * step]);
}

CUV_INLINE void
read_rgb_as_gray (Row row, ptrdiff_t step, uint8_t *restrict gray)
{
  for (ptrdiff_t x = 0; x < row.width; x++)
    gray[x] = (uint8_t) cuv_gray_from_rgb (row.component[0][x * step],
        row.component[1][x * step], row.component[2][x * step]);
}

/* Reads the whole groups of @group pixels that share their chroma. */
CUV_INLINE void
read_yuv (Row row, CuvColorMatrix matrix, ptrdiff_t group, ptrdiff_t luma_step,
    ptrdiff_t chroma_step, uint32_t *restrict pixels)
{
  for (ptrdiff_t i = 0; i < row.width / group; i++) {
    const int32_t u = row.component[1][i * chroma_step];
    const int32_t v = row.component[2][i * chroma_step];

    for (ptrdiff_t k = 0; k < group; k++)
      pixels[i * group + k] = cuv_pixel_from_yuv (
          &matrix, row.component[0][(i * group + k) * luma_step], u, v);
  }
}

CUV_INLINE void
read_any_yuv (const CuvFrame *frame, Row row, int32_t y, uint32_t *pixels)
{
  int32_t chroma_step = frame->component[1].step;
  int32_t last = row.width - 1;

  if (frame->chroma_phase_x) {
    *pixels = cuv_frame_read_pixel (frame, 0, y);
    for (int c = 0; c < 3; c++)
      row.component[c] += frame->component[c].step;
    row.width--;
  }
  pixels[last] = cuv_frame_read_pixel (frame, last, y);
  pixels += frame->chroma_phase_x;

  if (!frame->chroma_shift_x)
    read_yuv (row, frame->matrix, 1, 1, 1, pixels);
  else if (chroma_step == 1)
    read_yuv (row, frame->matrix, 2, 1, 1, pixels);
  else if (chroma_step == 2)
    read_yuv (row, frame->matrix, 2, 1, 2, pixels);
  else
    read_yuv (row, frame->matrix, 2, 2, 4, pixels);
}

CUV_VECTORIZED static void
read_pixels (const CuvFrame *frame, int32_t y, uint32_t *restrict pixels)
{
  Row row = find_row (frame, y);

  if (frame->model == CUV_COLOR_YUV) {
    read_any_yuv (frame, row, y, pixels);
  } else if (frame->model == CUV_COLOR_GRAY) {
    for (int32_t x = 0; x < row.width; x++)
      pixels[x] = cuv_pixel_from_gray (row.component[0][x]);
  } else if (frame->component[0].step == 3) {
    read_rgb (row, 3, pixels);
  } else {
    read_rgb (row, 4, pixels);
  }
}

CUV_VECTORIZED static void
read_luma (const CuvFrame *frame, int32_t y, uint8_t *restrict luma)
{
  Row row = find_row (frame, y);
  int32_t step = frame->component[0].step;

  if (step == 1) {
    memcpy (luma, row.component[0], row.width);
  } else if (step == 2) {
    for (ptrdiff_t x = 0; x < row.width; x++)
      luma[x] = row.component[0][x * 2];
  } else if (step == 3) {
    read_rgb_as_gray (row, 3, luma);
  } else {
    read_rgb_as_gray (row, 4, luma);
  }
}

/* The cloned functions are static because GCC would export them. */
void
cuv_frame_read_pixel_row (const CuvFrame *frame, int32_t y, uint32_t *row)
{
  read_pixels (frame, y, row);
}

void
cuv_frame_read_luma_row (const CuvFrame *frame, int32_t y, uint8_t *row)
{
  read_luma (frame, y, row);
}
