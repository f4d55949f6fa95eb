/* MOG2's kernels. */
#include "background/mog2/mog2-kernels.h"

CUV_INLINE void
classify (const CuvMog2Arguments *arguments, int n_channels, int max_modes)
{
  const CuvFrame *frame = &arguments->frame;
  int32_t x = blockIdx.x * CUV_MOG2_THREADS + threadIdx.x;
  /* Each frame starts where the last one ended, which is still in the cache. */
  int32_t y = arguments->upwards ? frame->height - 1 - blockIdx.y : blockIdx.y;
  CuvMog2Mixture mixture = { &arguments->planes,
    y * arguments->planes.pitch + x, n_channels, max_modes };
  CuvMog2Verdict verdict = CUV_MOG2_BACKGROUND;

  if (x < frame->width) {
    CuvMog2Update update = cuv_mog2_begin (mixture);

    verdict = cuv_mog2_step (
        mixture, &arguments->rules, update, cuv_frame_read_pixel (frame, x, y));
  }

  uint32_t foreground = __ballot_sync (~0U, verdict == CUV_MOG2_FOREGROUND);
  uint32_t shadow = __ballot_sync (~0U, verdict == CUV_MOG2_SHADOW);

  if (x < frame->width && x % 32 == 0) {
    arguments->mask.foreground.words[mixture.index / 32] = foreground;
    arguments->mask.shadow.words[mixture.index / 32] = shadow;
  }
}

/* In all four, a block owns a stretch of a row, a warp a word of each mask, and
 * a thread a pixel's mixture. */
extern "C" __global__ void
cuv_mog2_color (const __grid_constant__ CuvMog2Arguments arguments)
{
  classify (&arguments, 3, CUV_MOG2_USUAL_MODES);
}

extern "C" __global__ void
cuv_mog2_color_many (const __grid_constant__ CuvMog2Arguments arguments)
{
  classify (&arguments, 3, CUV_MOG2_MAX_MODES);
}

extern "C" __global__ void
cuv_mog2_gray (const __grid_constant__ CuvMog2Arguments arguments)
{
  classify (&arguments, 1, CUV_MOG2_USUAL_MODES);
}

extern "C" __global__ void
cuv_mog2_gray_many (const __grid_constant__ CuvMog2Arguments arguments)
{
  classify (&arguments, 1, CUV_MOG2_MAX_MODES);
}

/* A block owns a stretch of a row of the image, and a thread a pixel. */
extern "C" __global__ void
cuv_mog2_background (const __grid_constant__ CuvMog2RenderArguments arguments)
{
  int32_t x = blockIdx.x * CUV_MOG2_THREADS + threadIdx.x;

  if (x < arguments.width)
    cuv_mog2_render (&arguments, x, blockIdx.y);
}
