/* Boxes with fractional edges, indexed by axis so that code treats both alike.
 */
#pragma once

#include <glib.h>
#include <math.h>

#include "frame/frame.h"

enum
{
  CUV_X,
  CUV_Y,
  CUV_AXES
};

enum
{
  CUV_LOW,
  CUV_HIGH,
  CUV_ENDS
};

typedef struct
{
  gfloat edge[CUV_AXES][CUV_ENDS];
} CuvBox;

static inline gfloat
cuv_square (gfloat value)
{
  return value * value;
}

/* The direction that leads out of a box at @end. */
static inline gfloat
cuv_outwards (gint end)
{
  return end == CUV_LOW ? -1.0F : 1.0F;
}

static inline CuvBox
cuv_box_from_rect (const CuvRect *rect)
{
  return (CuvBox){ {
      { (gfloat) rect->x, (gfloat) (rect->x + MAX (rect->width, 1)) },
      { (gfloat) rect->y, (gfloat) (rect->y + MAX (rect->height, 1)) },
  } };
}

static inline gfloat
cuv_box_length (const CuvBox *box, gint axis)
{
  return box->edge[axis][CUV_HIGH] - box->edge[axis][CUV_LOW];
}

static inline gfloat
cuv_box_middle (const CuvBox *box, gint axis)
{
  return (box->edge[axis][CUV_LOW] + box->edge[axis][CUV_HIGH]) / 2;
}

static inline gfloat
cuv_box_area (const CuvBox *box)
{
  return cuv_box_length (box, CUV_X) * cuv_box_length (box, CUV_Y);
}

/* Between the boxes' middles. */
static inline gfloat
cuv_box_distance (const CuvBox *a, const CuvBox *b)
{
  return sqrtf (
      cuv_square (cuv_box_middle (a, CUV_X) - cuv_box_middle (b, CUV_X)) +
      cuv_square (cuv_box_middle (a, CUV_Y) - cuv_box_middle (b, CUV_Y)));
}

/* Where the boxes are apart, this is the gap between them, negated. */
static inline gfloat
cuv_box_common_length (const CuvBox *a, const CuvBox *b, gint axis)
{
  return MIN (a->edge[axis][CUV_HIGH], b->edge[axis][CUV_HIGH]) -
      MAX (a->edge[axis][CUV_LOW], b->edge[axis][CUV_LOW]);
}

static inline gfloat
cuv_box_common_area (const CuvBox *a, const CuvBox *b)
{
  gfloat width = cuv_box_common_length (a, b, CUV_X);
  gfloat height = cuv_box_common_length (a, b, CUV_Y);

  return MAX (width, 0) * MAX (height, 0);
}

static inline void
cuv_box_include (CuvBox *box, const CuvBox *other)
{
  for (gint axis = 0; axis < CUV_AXES; axis++) {
    gfloat *edge = box->edge[axis];

    edge[CUV_LOW] = MIN (edge[CUV_LOW], other->edge[axis][CUV_LOW]);
    edge[CUV_HIGH] = MAX (edge[CUV_HIGH], other->edge[axis][CUV_HIGH]);
  }
}

static inline CuvBox
cuv_box_grow (const CuvBox *box, gfloat x, gfloat y)
{
  return (CuvBox){ {
      { box->edge[CUV_X][CUV_LOW] - x, box->edge[CUV_X][CUV_HIGH] + x },
      { box->edge[CUV_Y][CUV_LOW] - y, box->edge[CUV_Y][CUV_HIGH] + y },
  } };
}

static inline void
cuv_box_rescale (CuvBox *box, gint axis, gfloat factor)
{
  box->edge[axis][CUV_LOW] *= factor;
  box->edge[axis][CUV_HIGH] *= factor;
}
