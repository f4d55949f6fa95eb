/* A coarse look at the whole picture, from a few points in each cell of a
 * grid. */
#pragma once

#include "frame/shrink.h"
#include "mask/mask.h"

#define CUV_THUMBNAIL_COLUMNS 16
#define CUV_THUMBNAIL_ROWS 12
#define CUV_THUMBNAIL_CELLS (CUV_THUMBNAIL_COLUMNS * CUV_THUMBNAIL_ROWS)
#define CUV_THUMBNAIL_POINT_SHIFT 5
#define CUV_THUMBNAIL_POINTS (1 << CUV_THUMBNAIL_POINT_SHIFT)
#define CUV_THUMBNAIL_LUMAS (4 * CUV_THUMBNAIL_CELLS)

typedef struct
{
  /* The points' mean as a packed pixel. The top byte counts those that the
   * model did not take for background. */
  uint32_t cells[CUV_THUMBNAIL_CELLS];
  /* Of four single points a cell, a byte each. In a mean, scattered specks such
   * as snow would look like a change of light. */
  uint32_t lumas[CUV_THUMBNAIL_CELLS];
} CuvThumbnail;

/* What a cell's points add up to. */
typedef struct
{
  CuvPixelSum color;
  uint32_t n_marked, lumas;
} CuvThumbnailSum;

CUV_INLINE void
cuv_thumbnail_add_point (const CuvFrame *frame, const CuvRawMask *mask,
    int32_t cell, int32_t point, CuvThumbnailSum *sum)
{
  /* The centres of 8 by 4 parts of the cell. */
  int32_t column = cell % CUV_THUMBNAIL_COLUMNS * 8 + point % 8;
  int32_t row = cell / CUV_THUMBNAIL_COLUMNS * 4 + point / 8;
  int32_t x = (2 * column + 1) * frame->width / (16 * CUV_THUMBNAIL_COLUMNS);
  int32_t y = (2 * row + 1) * frame->height / (8 * CUV_THUMBNAIL_ROWS);
  uint32_t pixel = cuv_frame_read_pixel (frame, x, y);

  cuv_pixel_sum_add (&sum->color, pixel);
  sum->n_marked += cuv_bits_get (&mask->foreground, x, y) +
      cuv_bits_get (&mask->shadow, x, y);
  if (point % 8 == point / 8 * 2)
    sum->lumas +=
        cuv_gray_from_rgb (cuv_pixel_channel (pixel, 2),
            cuv_pixel_channel (pixel, 1), cuv_pixel_channel (pixel, 0))
        << point / 8 * 8;
}

CUV_INLINE uint32_t
cuv_thumbnail_pack_cell (CuvThumbnailSum sum)
{
  return cuv_pixel_sum_mean (sum.color, CUV_THUMBNAIL_POINT_SHIFT) |
      sum.n_marked << 24;
}
