/* KNN's loops on the CPU. */
#include <string.h>

#include "background/knn/knn-ops.h"
#include "device/vector.h"

#define ROWS_AT_A_TIME 8

CUV_VECTORIZED static void
find_chores (const KnnArgs *args, int32_t start, uint32_t *restrict pixels,
    uint8_t *restrict chores)
{
  const KnnPlanes planes = args->planes;
  const uint32_t channels = args->channels, limit = args->distance_limit;
  const int32_t neighbors = args->neighbors;

  for (int32_t x = 0, count; x < planes.width; x += count) {
    const uint32_t *samples = knn_find_samples (&planes, start + x);

    count = cuv_min (planes.width - x, KNN_TILE - (start + x) % KNN_TILE);
    for (ptrdiff_t i = 0; i < count; i++) {
      uint32_t pixel = pixels[x + i] &= channels;
      int32_t support = 0;

      for (ptrdiff_t slot = 0; slot < KNN_HEAD; slot++)
        support += knn_supports (samples[slot * KNN_TILE + i], pixel, limit);
      chores[x + i] = support < neighbors ? KNN_UNSETTLED : 0;
    }
  }
  for (int ring = 0; ring < KNN_RINGS; ring++) {
    const uint8_t *phases =
        planes.phases + (size_t) ring * planes.plane_size + start;
    const uint8_t clock = args->clocks[ring];
    const uint8_t bit = args->clocks[ring] < 0 ? 0 : 1 << ring;

    for (int32_t x = 0; x < planes.width; x++)
      chores[x] |= phases[x] == clock ? bit : 0;
  }
}

static void
classify_row (const KnnArgs *args, int32_t y)
{
  int32_t start = y * args->planes.stride;
  uint32_t *foreground = cuv_bits_row (&args->mask.foreground, y);
  uint32_t *shadow = cuv_bits_row (&args->mask.shadow, y);
  uint32_t pixels[CUV_MAX_FRAME_SIDE];
  uint8_t chores[CUV_MAX_FRAME_SIDE] = { 0 };
  uint16_t busy[CUV_MAX_FRAME_SIDE];
  int32_t width = args->planes.width, n_busy = 0;

  cuv_frame_read_pixel_row (&args->frame, y, pixels);
  find_chores (args, start, pixels, chores);
  /* Listed without a branch, which would be mispredicted all the time. */
  for (int32_t x = 0; x < width; x++) {
    busy[n_busy] = x;
    n_busy += chores[x] != 0;
  }

  memset (foreground, 0, args->mask.foreground.stride * sizeof (uint32_t));
  memset (shadow, 0, args->mask.shadow.stride * sizeof (uint32_t));
  for (int32_t i = 0; i < n_busy; i++) {
    int32_t x = busy[i];
    KnnVerdict verdict = knn_do_chore (args, start + x, pixels[x], chores[x]);

    foreground[x / 32] |= (uint32_t) (verdict == KNN_FOREGROUND) << x % 32;
    shadow[x / 32] |= (uint32_t) (verdict == KNN_SHADOW) << x % 32;
  }
}

static void
classify_rows (gpointer args, guint first, guint end, guint worker)
{
  for (guint y = first; y < end; y++)
    classify_row (args, (int32_t) y);
}

static void
draw_rows (gpointer data, guint first, guint end, guint worker)
{
  const KnnPhaseArgs *args = data;

  for (guint y = first; y < end; y++)
    knn_draw_phases (args, 0, (int32_t) y, args->width);
}

static void
render_rows (gpointer data, guint first, guint end, guint worker)
{
  const KnnRenderArgs *args = data;

  for (guint y = first; y < end; y++) {
    for (int32_t x = 0; x < args->planes.width; x++)
      knn_render_pixel (args, x, (int32_t) y);
  }
}

static void
classify (CuvBackend *backend, KnnArgs *args)
{
  cuv_backend_parallel_for (
      backend, args->planes.height, ROWS_AT_A_TIME, classify_rows, args);
}

static void
draw_phases (CuvBackend *backend, KnnPhaseArgs *args)
{
  cuv_backend_parallel_for (
      backend, args->height, ROWS_AT_A_TIME, draw_rows, args);
}

static void
render (CuvBackend *backend, KnnRenderArgs *args)
{
  cuv_backend_parallel_for (
      backend, args->planes.height, ROWS_AT_A_TIME, render_rows, args);
}

const KnnOps cuv_knn_cpu_ops = { classify, draw_phases, render };
