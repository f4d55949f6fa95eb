/* Replaces a picture with a view of its analysis. */
#pragma once

#include "device/kernel.h"
#include "frame/pixel.h"
#include "mask/mask.h"

typedef enum
{
  CUV_OUTPUT_INPUT,
  CUV_OUTPUT_MASK,
  CUV_OUTPUT_FOREGROUND,
  CUV_OUTPUT_BACKGROUND,
  CUV_OUTPUT_ALPHA, /* the frame is the alpha alone, as a grey picture */
} CuvOutput;

typedef struct
{
  CuvFrame frame;
  CuvOutput output;
  CuvMask mask;
  const uint32_t *background; /* packed pixels, of the mask's size */
  int32_t shift; /* from the frame's coordinates to the mask's */
} CuvOutputArgs;

CUV_INLINE uint32_t
cuv_output_read_mask (const CuvOutputArgs *args, int32_t x, int32_t y)
{
  return args->mask.data[(size_t) (y >> args->shift) * args->mask.stride +
      (x >> args->shift)];
}

/* Whether a foreground pixel uses the chroma sample that @x, @y owns. */
CUV_INLINE bool
cuv_output_needs_chroma (const CuvOutputArgs *args, int32_t x, int32_t y)
{
  const CuvFrame *f = &args->frame;
  int32_t right = cuv_min (
      ((x + f->chroma_phase_x) | f->chroma_shift_x) - f->chroma_phase_x,
      f->width - 1);
  int32_t bottom = cuv_min (
      ((y + f->chroma_phase_y) | f->chroma_shift_y) - f->chroma_phase_y,
      f->height - 1);

  return cuv_output_read_mask (args, right, y) == CUV_MASK_FOREGROUND ||
      cuv_output_read_mask (args, x, bottom) == CUV_MASK_FOREGROUND ||
      cuv_output_read_mask (args, right, bottom) == CUV_MASK_FOREGROUND;
}

CUV_INLINE void
cuv_output_pixel (const CuvOutputArgs *args, int32_t x, int32_t y)
{
  const CuvFrame *frame = &args->frame;
  uint32_t mark = cuv_output_read_mask (args, x, y);

  if (args->output == CUV_OUTPUT_MASK) {
    cuv_frame_write_pixel (frame, x, y, cuv_pixel_from_gray (mark));
  } else if (args->output == CUV_OUTPUT_BACKGROUND) {
    cuv_frame_write_pixel (frame, x, y,
        args->background[(size_t) (y >> args->shift) * args->mask.width +
            (x >> args->shift)]);
  } else if (args->output == CUV_OUTPUT_ALPHA) {
    cuv_frame_write_sample (
        frame, 0, x, y, mark == CUV_MASK_FOREGROUND ? UINT8_MAX : 0);
  } else if (mark != CUV_MASK_FOREGROUND) {
    if (cuv_output_needs_chroma (args, x, y))
      cuv_frame_write_sample (frame, 0, x, y, cuv_frame_encode (frame, 0, 0));
    else
      cuv_frame_write_pixel (frame, x, y, 0);
  }
}

CUV_KERNEL ("output", write_output, CuvOutputArgs);

#ifndef __CUDACC__
#include "device/backend.h"

void cuv_output_write (CuvBackend *backend, CuvOutputArgs *args);
#endif
