/* Draws lines row by row. */
#include "paint/layer.h"

#include <string.h>

static int32_t
divide_down (int32_t number, int32_t divisor)
{
  return number / divisor - (number % divisor < 0);
}

/* Solves cuv_line_touches() for the pixels of each row. */
static void
draw_line (uint8_t *pixels, int32_t width, int32_t height, const CuvShape *line,
    int32_t thickness, uint8_t value)
{
  int32_t dx = line->x1 - line->x0;
  int32_t dy = line->y1 - line->y0;
  int32_t limit = thickness * cuv_line_length (line);
  int32_t reach = thickness / 2;
  int32_t left = cuv_max (cuv_min (line->x0, line->x1) - reach, 0);
  int32_t right = cuv_min (cuv_max (line->x0, line->x1) + reach, width - 1);
  int32_t bottom = cuv_min (cuv_max (line->y0, line->y1) + reach, height - 1);

  for (int32_t y = cuv_max (cuv_min (line->y0, line->y1) - reach, 0);
       y <= bottom; y++) {
    int32_t middle = 2 * (y - line->y0) * (dy < 0 ? -dx : dx);
    int32_t first = left;
    int32_t last = right;

    if (dy != 0) {
      int32_t step = 2 * cuv_magnitude (dy);

      first = cuv_max (first, line->x0 - divide_down (limit - middle, step));
      last = cuv_min (last, line->x0 + divide_down (limit + middle, step));
    }
    if (first <= last)
      memset (pixels + (ptrdiff_t) y * width + first, value, last - first + 1);
  }
}

/* Edges give way to every light part, and the first line's edge to no other. */
void
cuv_layer_draw (uint8_t *pixels, int32_t width, int32_t height,
    const CuvShape *lines, guint n_lines, int32_t thickness)
{
  for (guint i = n_lines; i-- > 0;)
    draw_line (pixels, width, height, &lines[i], thickness + CUV_LINE_EDGES,
        lines[i].ink + 1);
  for (guint i = 0; i < n_lines; i++)
    draw_line (pixels, width, height, &lines[i], thickness, lines[i].ink);
}
