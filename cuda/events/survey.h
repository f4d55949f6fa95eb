/* A coarse look at the whole picture: for each cell of a grid, the mean colour
 * of a few points, and how many of them the model did not take for background.
 */
#pragma once

#include "frame/shrink.h"
#include "mask/mask.h"

#define CUV_SURVEY_COLUMNS 16
#define CUV_SURVEY_ROWS 12
#define CUV_SURVEY_CELLS (CUV_SURVEY_COLUMNS * CUV_SURVEY_ROWS)
#define CUV_SURVEY_POINT_SHIFT 5
#define CUV_SURVEY_POINTS (1 << CUV_SURVEY_POINT_SHIFT)

typedef struct
{
  /* A packed pixel, and the count in the top byte. */
  uint32_t cells[CUV_SURVEY_CELLS];
} CuvSurvey;

typedef struct
{
  CuvFrame frame;
  CuvRawMask mask;
  CuvSurvey *survey;
} CuvSurveyArgs;

/* Adds a point to @sum, and returns whether the model marked it. */
CUV_INLINE bool
cuv_survey_add_point (
    const CuvSurveyArgs *args, int32_t cell, int32_t point, CuvPixelSum *sum)
{
  /* The centres of 8 by 4 parts of the cell. */
  int32_t column = cell % CUV_SURVEY_COLUMNS * 8 + point % 8;
  int32_t row = cell / CUV_SURVEY_COLUMNS * 4 + point / 8;
  int32_t x = (2 * column + 1) * args->frame.width / (16 * CUV_SURVEY_COLUMNS);
  int32_t y = (2 * row + 1) * args->frame.height / (8 * CUV_SURVEY_ROWS);
  bool foreground = cuv_bits_get (&args->mask.foreground, x, y);
  bool shadow = cuv_bits_get (&args->mask.shadow, x, y);

  cuv_pixel_sum_add (sum, cuv_frame_read_pixel (&args->frame, x, y));
  return foreground || shadow;
}

CUV_INLINE uint32_t
cuv_survey_pack_cell (CuvPixelSum sum, uint32_t n_marked)
{
  return cuv_pixel_sum_mean (sum, CUV_SURVEY_POINT_SHIFT) | n_marked << 24;
}

#ifndef __CUDACC__
void cuv_survey_take (CuvBackend *backend, const CuvSurveyArgs *args);
#endif
