/* MOG2's loops on the CPU. */
#include "background/mog2/mog2-ops.h"

#define ROWS_AT_ONCE 8

CUV_INLINE void
classify_row (const CuvMog2Arguments *arguments, gint y, const guint32 *pixels,
    int n_channels)
{
  const CuvRawMask *mask = &arguments->mask;
  /* Copies, which the compiler knows the model's stores cannot change. */
  CuvMog2Planes planes = arguments->planes;
  CuvMog2Rules rules = arguments->rules;

  for (gint word = 0; word < mask->foreground.stride; word++) {
    gint end = MIN (word * 32 + 32, arguments->frame.width);
    guint32 foreground = 0, shadow = 0;

    for (gint x = word * 32; x < end; x++) {
      CuvMog2Mixture mixture = { &planes, y * planes.pitch + x, n_channels,
        CUV_MOG2_MAX_MODES };
      CuvMog2Verdict verdict =
          cuv_mog2_step (mixture, &rules, cuv_mog2_begin (mixture), pixels[x]);

      foreground |= (guint32) (verdict == CUV_MOG2_FOREGROUND) << x % 32;
      shadow |= (guint32) (verdict == CUV_MOG2_SHADOW) << x % 32;
    }
    cuv_bits_row (&mask->foreground, y)[word] = foreground;
    cuv_bits_row (&mask->shadow, y)[word] = shadow;
  }
}

static void
classify_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvMog2Arguments *arguments = data;
  guint32 pixels[CUV_MAX_FRAME_SIDE];

  for (guint y = first; y < end; y++) {
    cuv_frame_read_pixel_row (&arguments->frame, y, pixels);
    if (arguments->frame.model == CUV_COLOR_GRAY)
      classify_row (arguments, y, pixels, 1);
    else
      classify_row (arguments, y, pixels, 3);
  }
}

static void
cpu_classify (CuvBackend *backend, CuvMog2Arguments *arguments)
{
  cuv_backend_parallel_for (
      backend, arguments->frame.height, ROWS_AT_ONCE, classify_rows, arguments);
}

static void
render_rows (gpointer data, guint first, guint end, guint worker)
{
  const CuvMog2RenderArguments *arguments = data;

  for (guint y = first; y < end; y++)
    for (gint x = 0; x < arguments->width; x++)
      cuv_mog2_render (arguments, x, y);
}

static void
cpu_render (CuvBackend *backend, CuvMog2RenderArguments *arguments)
{
  cuv_backend_parallel_for (
      backend, arguments->height, ROWS_AT_ONCE, render_rows, arguments);
}

const CuvMog2Ops cuv_mog2_cpu_ops = { cpu_classify, cpu_render };
