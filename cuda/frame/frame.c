/* Describes frames, and the conversion of their colours. */
#include "frame/frame.h"

#include <math.h>

CuvFrame
cuv_frame_wrap_gray (
    uint8_t *data, int32_t stride, int32_t width, int32_t height)
{
  return (CuvFrame){
    .component = { { data, stride, 1 } },
    .width = width,
    .height = height,
    .model = CUV_COLOR_GRAY,
  };
}

CuvFrame
cuv_frame_wrap_pixels (
    uint32_t *pixels, int32_t stride_in_pixels, int32_t width, int32_t height)
{
  CuvFrame frame = { .width = width, .height = height, .model = CUV_COLOR_RGB };

  for (int c = 0; c < 3; c++)
    frame.component[c] =
        (CuvComponent){ (uint8_t *) pixels + 2 - c, stride_in_pixels * 4, 4 };
  cuv_frame_choose_layout (&frame, (uint8_t *) pixels);
  return frame;
}

static int32_t
to_fixed (double value)
{
  return (int32_t) lrint (value * (1 << CUV_MATRIX_SHIFT));
}

void
cuv_frame_set_colorimetry (
    CuvFrame *frame, double kr, double kb, bool full_range)
{
  CuvColorMatrix *m = &frame->matrix;
  double kg = 1 - kr - kb;
  double weights[3] = { kr, kg, kb };
  double luma_range = full_range ? 1 : 219 / 255.;
  double chroma_range = full_range ? 1 : 224 / 255.;
  double red_v = 2 * (1 - kr) / chroma_range;
  double blue_u = 2 * (1 - kb) / chroma_range;

  m->black = full_range ? 0 : 16;
  m->luma_gain = to_fixed (1 / luma_range);
  m->red_v = to_fixed (red_v);
  m->green_u = to_fixed (-blue_u * kb / kg);
  m->green_v = to_fixed (-red_v * kr / kg);
  m->blue_u = to_fixed (blue_u);
  for (int c = 0; c < 3; c++) {
    m->from_rgb[0][c] = to_fixed (weights[c] * luma_range);
    m->from_rgb[1][c] = to_fixed (((c == 2) - weights[c]) / blue_u);
    m->from_rgb[2][c] = to_fixed (((c == 0) - weights[c]) / red_v);
  }
}

static bool
rows_are_aligned (const uint8_t *first, int32_t stride, uintptr_t alignment)
{
  return ((uintptr_t) first | (uintptr_t) stride) % alignment == 0;
}

static bool
is_aligned_nv12 (const CuvFrame *frame)
{
  const CuvComponent *c = frame->component;

  return frame->model == CUV_COLOR_YUV && c[0].step == 1 && c[1].step == 2 &&
      c[2].data == c[1].data + 1 && frame->chroma_shift_y == 1 &&
      !frame->chroma_phase_x && !frame->chroma_phase_y &&
      rows_are_aligned (c[0].data, c[0].stride, 4) &&
      rows_are_aligned (c[1].data, c[1].stride, 4);
}

static bool
is_aligned_rgb32 (const CuvFrame *frame, const uint8_t *origin)
{
  return frame->model == CUV_COLOR_RGB && frame->component[0].step == 4 &&
      rows_are_aligned (origin, frame->component[0].stride, 16);
}

void
cuv_frame_choose_layout (CuvFrame *frame, const uint8_t *origin)
{
  if (is_aligned_nv12 (frame))
    frame->layout = CUV_LAYOUT_NV12;
  else if (is_aligned_rgb32 (frame, origin))
    frame->layout = CUV_LAYOUT_RGB32;
  else
    frame->layout = CUV_LAYOUT_ANY;
}
