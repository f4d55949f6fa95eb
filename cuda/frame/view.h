/* A picture as a player shows it: upright, and with square pixels. */
#pragma once

#include "device/portable.h"
#include "frame/frame.h"

/* The stored picture is stretched, then mirrored, then transposed. */
typedef struct
{
  int32_t width, height; /* as stored */
  int32_t stretched_width, stretched_height;
  bool mirrors_x, mirrors_y, transposes;
} CuvView;

#ifndef __CUDACC__
#include "device/backend.h"

/* Turns nothing. Pixels from 2/3 to 3/2 as wide as high count as square, which
 * covers DV and DVD. Others are stretched, within CUV_MAX_FRAME_SIDE. */
CuvView cuv_view_for_pixels (
    gint width, gint height, gint pixel_width, gint pixel_height);
/* Whether the picture is shown as it is stored. */
gboolean cuv_view_is_plain (const CuvView *view);

/* Both take a box inside one picture, and round it outwards in the other. */
CuvRect cuv_view_show_box (const CuvView *view, CuvRect stored);
CuvRect cuv_view_store_box (const CuvView *view, CuvRect shown);
/* From the shown picture to the stored one. 0, 0 is a corner of each. */
void cuv_view_store_point (const CuvView *view, gdouble *x, gdouble *y);

/* Draws the view of @stored into @memory: its luma if @gray, else its colours.
 */
gboolean cuv_view_draw (const CuvView *view, CuvBackend *backend,
    const CuvFrame *stored, gboolean gray, CuvScratch *memory, CuvFrame *shown,
    GError **error);
#endif
