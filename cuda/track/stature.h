/* What people look like to this camera. On level ground their height is linear
 * in the row of their feet, and their shape is the same everywhere. */
#pragma once

#include "track/box.h"

/* Running means. Heights and rows are in shares of the frame's height. */
typedef struct
{
  gfloat way; /* that they were watched for, in their sizes */
  gfloat row, height, row_variance, covariance;
  gfloat width, mass; /* of one whose height is 1 */
} CuvStature;

#define CUV_LEAST_SLIMNESS 1.8F
#define CUV_MOST_SLIMNESS 4.5F
/* Sizes of way after which the means count, and that they remember. */
#define CUV_STATURE_LEAST_WAY 2.0F
#define CUV_STATURE_MEMORY 200.0F
/* Below this share of the mean height, the mask's blur changes the shape. */
#define CUV_STATURE_LEAST_SCALE 0.6F
/* Rows that have varied less than this say little of the slope. */
#define CUV_STATURE_ROW_SPREAD 0.015F

/* By height over width. */
static inline gboolean
cuv_looks_single (const CuvBox *box)
{
  gfloat slimness = cuv_box_slimness (box);

  return slimness >= CUV_LEAST_SLIMNESS && slimness <= CUV_MOST_SLIMNESS;
}

static inline void
cuv_stature_learn (CuvStature *stature, const CuvBox *box, gfloat mass,
    gfloat frame_height, gfloat way)
{
  gfloat height = cuv_box_length (box, CUV_Y);
  gfloat off_row = box->edge[CUV_Y][CUV_HIGH] / frame_height - stature->row;
  gfloat off_height = height / frame_height - stature->height;
  gfloat rate;

  stature->way = MIN (stature->way + way, CUV_STATURE_MEMORY);
  rate = MIN (way / stature->way, 1);
  stature->row += rate * off_row;
  stature->height += rate * off_height;
  stature->row_variance =
      (1 - rate) * (stature->row_variance + rate * off_row * off_row);
  stature->covariance =
      (1 - rate) * (stature->covariance + rate * off_row * off_height);
  stature->width += rate * (1 / cuv_box_slimness (box) - stature->width);
  stature->mass += rate * (mass / cuv_square (height) - stature->mass);
}

static inline void
cuv_stature_rescale (CuvStature *stature, gint axis, gfloat factor)
{
  gfloat widening = axis == CUV_X ? factor : 1 / factor;

  stature->width *= widening;
  stature->mass *= widening;
}

/* The height of one who stands where @box does, or 0 if it is not known. */
static inline gfloat
cuv_stature_expect (
    const CuvStature *stature, const CuvBox *box, gfloat frame_height)
{
  gfloat off_row = box->edge[CUV_Y][CUV_HIGH] / frame_height - stature->row;
  gfloat slope = stature->covariance /
      (stature->row_variance + cuv_square (CUV_STATURE_ROW_SPREAD));
  gfloat height = stature->height + slope * off_row;

  if (stature->way < CUV_STATURE_LEAST_WAY ||
      height < CUV_STATURE_LEAST_SCALE * stature->height)
    return 0;
  return height * frame_height;
}
