/* Finds the pixels of a sketch that have structure of their own. Light scales
 * the contrasts that a scene has, and fog, blur or a thing's leaving take them
 * away. Only a thing that arrives brings new ones. */
#pragma once

#include "events/movers/cell.h"
#include "events/movers/memory.h"

/* How far from a pixel its marks look. */
#define CUV_OUTLINE_REACH 4
/* Levels are this much more than black when their ratios are taken. */
#define CUV_DARK_LEVEL 16

/* A pixel among its neighbours, in the sketch and in the empty scene as that
 * would look now. */
typedef struct
{
  const uint32_t *seen, *expected;
  int32_t stride;
  int channel;
} CuvComparison;

CUV_INLINE int32_t
cuv_level_seen (const CuvComparison *view, int32_t dx, int32_t dy)
{
  return cuv_pixel_channel (view->seen[dy * view->stride + dx], view->channel);
}

CUV_INLINE int32_t
cuv_level_expected (const CuvComparison *view, int32_t dx, int32_t dy)
{
  return cuv_pixel_channel (
      view->expected[dy * view->stride + dx], view->channel);
}

CUV_INLINE int32_t
cuv_level_change (const CuvComparison *view, int32_t dx, int32_t dy)
{
  return cuv_level_seen (view, dx, dy) - cuv_level_expected (view, dx, dy);
}

/* What @expected becomes in the light that falls on a neighbour. */
CUV_INLINE int32_t
cuv_level_relight (
    const CuvComparison *view, int32_t expected, int32_t dx, int32_t dy)
{
  return (expected + CUV_DARK_LEVEL) *
      (cuv_level_seen (view, dx, dy) + CUV_DARK_LEVEL) /
      (cuv_level_expected (view, dx, dy) + CUV_DARK_LEVEL) -
      CUV_DARK_LEVEL;
}

/* The brightest (@sign 1) or darkest (-1) that the scene may be here, as it is
 * aligned only to a whole pixel, and sways and shimmers. */
CUV_INLINE int32_t
cuv_level_utmost (const CuvComparison *view, int32_t sign)
{
  int32_t own = sign * cuv_level_expected (view, 0, 0), utmost = own;

  for (int i = 0; i < 9; i++)
    utmost = cuv_max (
        utmost, sign * cuv_level_expected (view, i % 3 - 1, i / 3 - 1));
  return sign * (own + (utmost - own) * 3 / 4);
}

/* Whether the pixel stands out from a neighbour, in a way that neither the
 * scene in that neighbour's light nor a gradient of light explains. */
CUV_INLINE bool
cuv_outline_is_here (const CuvComparison *view, int32_t sign, int32_t threshold)
{
  int32_t seen = cuv_level_seen (view, 0, 0);
  int32_t utmost = cuv_level_utmost (view, sign);

  if (sign * (seen - utmost) <= threshold * 3 / 4)
    return false;
  for (int i = 0; i < 9; i++) {
    int32_t dx = 2 * (i % 3 - 1), dy = 2 * (i / 3 - 1);
    int32_t near = cuv_level_seen (view, dx, dy), step, slope, blur;

    if (sign * (seen - near) <= threshold)
      continue;
    step = seen - cuv_level_relight (view, utmost, dx, dy);
    slope = near -
        cuv_level_relight (
            view, cuv_level_expected (view, dx, dy), 2 * dx, 2 * dy);
    /* What is bright and blurred is at the lens, or is glare. */
    blur = sign > 0
        ? cuv_level_change (view, -dx, -dy) - cuv_level_change (view, 0, 0)
        : 0;
    if (sign * step - cuv_max (sign * slope, 0) - cuv_max (blur, 0) > threshold)
      return true;
  }
  return false;
}

/* Whether the pixel is on the rim of a bright patch, five pixels across. */
CUV_INLINE bool
cuv_outline_is_thick (const CuvComparison *view, int32_t threshold)
{
  uint32_t bright = 0;
  bool is_thick = false;

  for (int i = 0; i < 25; i++)
    bright |= (uint32_t) (cuv_level_change (view, 2 * (i % 5 - 2),
                              2 * (i / 5 - 2)) > threshold)
        << i;
  for (int i = 0; i < 9; i++) {
    /* Three by three of those five by five points. */
    uint32_t square = 0x1ce7U << (i / 3 * 5 + i % 3);

    is_thick |= (bright & square) == square;
  }
  return is_thick;
}

/* Looks for the scene's texture between the pixel and a changed neighbour. */
CUV_INLINE uint32_t
cuv_texture_mark (const CuvComparison *luma, int32_t dx, int32_t dy,
    int32_t threshold, int32_t noise)
{
  int32_t seen = cuv_level_seen (luma, 0, 0);
  int32_t expected = cuv_level_expected (luma, 0, 0);
  int32_t sign = seen > expected ? 1 : -1, texture, contrast;

  if (sign * (seen - expected) <= threshold ||
      sign * cuv_level_change (luma, dx, dy) <= threshold)
    return 0;
  /* White hides texture, even if it is glare. But where it was dark, it is a
   * lamp. */
  if (seen >= CUV_WHITE_LEVEL)
    return 4 * expected < seen ? 1 << CUV_MARK_COVERED : 0;
  /* The sky lights any shadow more than this. */
  if (4 * seen < expected)
    return 1 << CUV_MARK_COVERED;
  texture = (cuv_level_expected (luma, dx, dy) - expected) *
      cuv_min (seen, expected) / cuv_max (expected, 1);
  if (abs (texture) < 3 + (2 * noise >> CUV_NOISE_SHIFT))
    return 0;
  contrast = (cuv_level_seen (luma, dx, dy) - seen) * (texture > 0 ? 1 : -1);
  return 1 << (3 * contrast >= abs (texture) ? CUV_MARK_RELIT
                                             : CUV_MARK_COVERED);
}

CUV_INLINE int
cuv_outline_choose_channel (uint32_t seen, uint32_t expected)
{
  int32_t distance = cuv_pixel_distance (seen, expected);
  int channel = CUV_SKETCH_LUMA;

  while (cuv_channel_distance (seen, expected, channel) != distance)
    channel--;
  return channel;
}

/* Returns a bit for each mark of a changed pixel. Texture is looked for across
 * on one half of the pixels, and down on the other: those that are @odd. */
CUV_INLINE uint32_t
cuv_outline_mark (CuvComparison view, uint32_t state, int32_t noise, int odd)
{
  int32_t threshold = (int32_t) (state & CUV_STATE_THRESHOLD), own_threshold;
  bool is_bright, is_fresh = state & CUV_STATE_JUMPED;

  view.channel = cuv_outline_choose_channel (*view.seen, *view.expected);
  own_threshold = threshold << (view.channel != CUV_SKETCH_LUMA);
  is_bright = cuv_level_change (&view, 0, 0) > 0;
  if (!cuv_outline_is_here (&view, is_bright ? 1 : -1, own_threshold)) {
    view.channel = CUV_SKETCH_LUMA;
    return cuv_texture_mark (&view, 2 - 2 * odd, 2 * odd, threshold, noise);
  }
  /* A thin bright mark counts a frame late, and is fresh then. */
  if (is_bright &&
      (!(state & CUV_STATE_LASTED) || (state & CUV_STATE_HAD_JUMPED)) &&
      !cuv_outline_is_thick (&view, own_threshold)) {
    if (!(state & CUV_STATE_LASTED))
      return 0;
    is_fresh = true;
  }
  return 1 << CUV_MARK_OUTLINE | is_bright << CUV_MARK_BRIGHT |
      is_fresh << CUV_MARK_FRESH;
}
