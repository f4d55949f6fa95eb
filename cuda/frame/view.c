/* Takes pictures, boxes and points between a frame and its view. */
#include "frame/view-pixel.h"

#include <math.h>
#include <string.h>

/* The CPU draws squares, whose stored rows stay in its cache if they turn. */
#define SQUARE 32
/* Stored rows that it turns at a time: a cache line of shown pixels. */
#define BAND 16
/* For CUV_LAYOUT_RGB32. */
#define ROW_ALIGNMENT 16

/* Lengthens @side by @factor. What the limit forbids, @other loses. */
static void
stretch (gint32 *side, gint32 *other, gdouble factor)
{
  gdouble wanted = *side * factor;

  *side = (gint32) lround (MIN (wanted, CUV_MAX_FRAME_SIDE));
  if (wanted > CUV_MAX_FRAME_SIDE)
    *other = (gint32) ceil (*other * (CUV_MAX_FRAME_SIDE / wanted));
}

CuvView
cuv_view_for_pixels (
    gint width, gint height, gint pixel_width, gint pixel_height)
{
  CuvView view = { width, height, width, height, false, false, false };
  gdouble across = pixel_width, down = pixel_height;

  if (pixel_width <= 0 || pixel_height <= 0)
    return view;
  if (2 * across > 3 * down)
    stretch (&view.stretched_width, &view.stretched_height, across / down);
  else if (2 * down > 3 * across)
    stretch (&view.stretched_height, &view.stretched_width, down / across);
  return view;
}

static gboolean
stretches (const CuvView *view)
{
  return view->stretched_width != view->width ||
      view->stretched_height != view->height;
}

gboolean
cuv_view_is_plain (const CuvView *view)
{
  return !view->mirrors_x && !view->mirrors_y && !view->transposes &&
      !stretches (view);
}

static CuvRect
transpose_box (const CuvView *view, CuvRect box)
{
  return view->transposes ? (CuvRect){ box.y, box.x, box.height, box.width }
                          : box;
}

static CuvRect
mirror_box (const CuvView *view, CuvRect box)
{
  if (view->mirrors_x)
    box.x = view->stretched_width - box.x - box.width;
  if (view->mirrors_y)
    box.y = view->stretched_height - box.y - box.height;
  return box;
}

static void
scale_span (gint32 *start, gint32 *length, gint32 from, gint32 to)
{
  gint32 end = CUV_DIV_UP ((*start + *length) * to, from);

  *start = *start * to / from;
  *length = end - *start;
}

CuvRect
cuv_view_show_box (const CuvView *view, CuvRect stored)
{
  scale_span (&stored.x, &stored.width, view->width, view->stretched_width);
  scale_span (&stored.y, &stored.height, view->height, view->stretched_height);
  return transpose_box (view, mirror_box (view, stored));
}

CuvRect
cuv_view_store_box (const CuvView *view, CuvRect shown)
{
  CuvRect box = mirror_box (view, transpose_box (view, shown));

  scale_span (&box.x, &box.width, view->stretched_width, view->width);
  scale_span (&box.y, &box.height, view->stretched_height, view->height);
  return box;
}

void
cuv_view_store_point (const CuvView *view, gdouble *x, gdouble *y)
{
  gdouble along = view->transposes ? *y : *x;
  gdouble down = view->transposes ? *x : *y;

  *x = (view->mirrors_x ? view->stretched_width - along : along) * view->width /
      view->stretched_width;
  *y = (view->mirrors_y ? view->stretched_height - down : down) * view->height /
      view->stretched_height;
}

static void
draw_rows (gpointer data, guint first, guint end, guint worker)
{
  /* A copy, which the compiler knows that the pixels do not overwrite. */
  const CuvViewArgs args = *(const CuvViewArgs *) data;

  for (gint32 left = 0; left < args.shown_width; left += SQUARE) {
    gint32 right = MIN (left + SQUARE, args.shown_width);

    for (guint row = first; row < end; row++) {
      for (gint32 column = left; column < right; column++)
        cuv_view_draw_pixel (&args, column, (gint32) row);
    }
  }
}

/* @band holds @n_rows stored rows from @top on, in pixels of @size bytes. */
CUV_INLINE void
place_band (const CuvViewArgs *args, const guint8 *band, gssize top,
    gssize n_rows, gssize size)
{
  const CuvView view = args->view;
  gssize across = view.transposes ? args->shown.stride : size;
  gssize down = view.transposes ? size : args->shown.stride;
  guint8 *origin = args->shown.data +
      (view.mirrors_x ? view.width - 1 : 0) * across +
      (view.mirrors_y ? view.height - 1 - top : top) * down;

  across *= view.mirrors_x ? -1 : 1;
  down *= view.mirrors_y ? -1 : 1;
  for (gssize x = 0; x < view.width; x++) {
    for (gssize y = 0; y < n_rows; y++)
      memcpy (origin + x * across + y * down,
          band + (y * view.width + x) * size, size);
  }
}

/* Without stretching pixels only move, so vector code can read whole rows. */
static void
turn_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvViewArgs *args = data;
  const gsize width = args->view.width;
  const gboolean gray = args->shown.step == 1;
  g_autofree guint32 *pixels = g_new (guint32, BAND * width);
  guint8 *bytes = (guint8 *) pixels;

  for (gint32 top = (gint32) first; top < (gint32) end; top += BAND) {
    gint32 n_rows = MIN (BAND, (gint32) end - top);

    for (gint32 y = 0; y < n_rows; y++) {
      if (gray)
        cuv_frame_read_luma_row (&args->stored, top + y, bytes + y * width);
      else
        cuv_frame_read_pixel_row (&args->stored, top + y, pixels + y * width);
    }
    if (gray)
      place_band (args, bytes, top, n_rows, 1);
    else
      place_band (args, bytes, top, n_rows, sizeof *pixels);
  }
}

gboolean
cuv_view_draw (const CuvView *view, CuvBackend *backend, const CuvFrame *stored,
    gboolean gray, CuvScratch *memory, CuvFrame *shown, GError **error)
{
  CuvRect size = transpose_box (
      view, (CuvRect){ 0, 0, view->stretched_width, view->stretched_height });
  gint32 step = gray ? 1 : sizeof (guint32);
  gint32 stride = CUV_ROUND_UP (size.width * step, ROW_ALIGNMENT);
  gpointer data = cuv_backend_reserve (backend, memory,
      (gsize) stride * size.height, "an upright picture", error);
  CuvViewArgs args = { .view = *view,
    .stored = *stored,
    .shown = { data, stride, step },
    .shown_width = size.width,
    .shown_height = size.height,
    .step_x = view->width * CUV_VIEW_ONE / view->stretched_width,
    .step_y = view->height * CUV_VIEW_ONE / view->stretched_height };

  if (!data)
    return FALSE;
  if (cuv_backend_is_cuda (backend))
    view_draw (backend, cuv_grid_for_items (size.width, size.height), &args);
  else if (stretches (view))
    cuv_backend_parallel_for (backend, size.height, SQUARE, draw_rows, &args);
  else
    cuv_backend_parallel_for (
        backend, view->height, 4 * BAND, turn_rows, &args);
  *shown = gray
      ? cuv_frame_wrap_gray (data, stride, size.width, size.height)
      : cuv_frame_wrap_pixels (data, stride / step, size.width, size.height);
  return TRUE;
}
