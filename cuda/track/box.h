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

static inline gfloat
cuv_box_slimness (const CuvBox *box)
{
  return cuv_box_length (box, CUV_Y) / cuv_box_length (box, CUV_X);
}

/* Between the boxes' middles. */
static inline gfloat
cuv_box_distance (const CuvBox *a, const CuvBox *b)
{
  return sqrtf (
      cuv_square (cuv_box_middle (a, CUV_X) - cuv_box_middle (b, CUV_X)) +
      cuv_square (cuv_box_middle (a, CUV_Y) - cuv_box_middle (b, CUV_Y)));
}

/* How far both edges have gone the same way. A change of shape moves only one,
 * or both apart. */
static inline gfloat
cuv_box_shift (const CuvBox *from, const CuvBox *to, gint axis)
{
  gfloat low = to->edge[axis][CUV_LOW] - from->edge[axis][CUV_LOW];
  gfloat high = to->edge[axis][CUV_HIGH] - from->edge[axis][CUV_HIGH];

  return low * high > 0 ? MIN (fabsf (low), fabsf (high)) : 0;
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

/* Whether they have this @share of the narrower's columns in common. */
static inline gboolean
cuv_box_is_in_line (const CuvBox *a, const CuvBox *b, gfloat share)
{
  return cuv_box_common_length (a, b, CUV_X) >=
      share * MIN (cuv_box_length (a, CUV_X), cuv_box_length (b, CUV_X));
}

static inline CuvBox
cuv_box_unite (const CuvBox *a, const CuvBox *b)
{
  CuvBox both;

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    both.edge[axis][CUV_LOW] =
        MIN (a->edge[axis][CUV_LOW], b->edge[axis][CUV_LOW]);
    both.edge[axis][CUV_HIGH] =
        MAX (a->edge[axis][CUV_HIGH], b->edge[axis][CUV_HIGH]);
  }
  return both;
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
