/* One pixel of a view, on both back ends. */
#pragma once

#include "device/kernel.h"
#include "frame/pixel.h"
#include "frame/view.h"

#define CUV_VIEW_ONE (1 << 16)

typedef struct
{
  CuvView view;
  CuvFrame stored;
  CuvComponent shown; /* bytes of luma, or packed pixels */
  int32_t shown_width, shown_height;
  /* Stored pixels for each stretched one, in units of 1 / CUV_VIEW_ONE. */
  int32_t step_x, step_y;
} CuvViewArgs;

/* A place between two stored pixels of a row or column. */
typedef struct
{
  int32_t before, after;
  uint32_t weight; /* of the second, out of 256 */
} CuvViewTap;

CUV_INLINE CuvViewTap
cuv_view_find_tap (int32_t stretched, int32_t step, int32_t size)
{
  int32_t place = cuv_max (stretched * step + (step - CUV_VIEW_ONE) / 2, 0);
  CuvViewTap tap = { place >> 16, cuv_min ((place >> 16) + 1, size - 1),
    (uint32_t) place >> 8 & 0xff };

  return tap;
}

/* Of two packed pixels, or two greys. */
CUV_INLINE uint32_t
cuv_view_blend (uint32_t first, uint32_t second, uint32_t weight)
{
  uint32_t red_blue = (first & 0xff00ff) * (256 - weight) +
      (second & 0xff00ff) * weight + 0x800080;
  uint32_t green =
      (first & 0xff00) * (256 - weight) + (second & 0xff00) * weight + 0x8000;

  return (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

CUV_INLINE uint32_t
cuv_view_read (const CuvViewArgs *args, int32_t x, int32_t y)
{
  return args->shown.step == 1 ? cuv_frame_read_luma (&args->stored, x, y)
                               : cuv_frame_read_pixel (&args->stored, x, y);
}

CUV_INLINE uint32_t
cuv_view_read_between (const CuvViewArgs *args, CuvViewTap x, int32_t y)
{
  uint32_t first = cuv_view_read (args, x.before, y);

  return x.weight == 0
      ? first
      : cuv_view_blend (first, cuv_view_read (args, x.after, y), x.weight);
}

/* Interpolates linearly, so a view that only turns copies its pixels. */
CUV_INLINE void
cuv_view_draw_pixel (const CuvViewArgs *args, int32_t column, int32_t row)
{
  const CuvView *view = &args->view;
  int32_t along = view->transposes ? row : column;
  int32_t down = view->transposes ? column : row;
  CuvViewTap x = cuv_view_find_tap (
      view->mirrors_x ? view->stretched_width - 1 - along : along, args->step_x,
      view->width);
  CuvViewTap y = cuv_view_find_tap (
      view->mirrors_y ? view->stretched_height - 1 - down : down, args->step_y,
      view->height);
  uint8_t *line = args->shown.data + (ptrdiff_t) row * args->shown.stride;
  uint32_t value = cuv_view_read_between (args, x, y.before);

  if (y.weight != 0)
    value = cuv_view_blend (
        value, cuv_view_read_between (args, x, y.after), y.weight);
  if (args->shown.step == 1)
    line[column] = (uint8_t) value;
  else
    ((uint32_t *) line)[column] = value;
}

CUV_KERNEL ("view", view_draw, CuvViewArgs);
