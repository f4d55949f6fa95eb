/* Builds a tile's pixels and integrals on the CPU. */
#include "cascade/scan/tile-cpu.h"

#include "cascade/scan/tile.h"
#include "device/vector.h"

#define CACHE_LINE 64

struct CuvTileBuilder
{
  guint32 *integral, *squares;
  /* One row each. Sums and squares run from the tile's left edge. */
  guint32 *taps, *columns, *pixels, *row_sums, *row_squares, *upright;
  /* Running sums along the tile's diagonals. */
  guint32 *rising, *falling;
  gsize n_diagonals;
  guint16 blended[CUV_MAX_FRAME_SIDE];
};

CuvTileBuilder *
cuv_tile_builder_new (const CuvPreparedCascade *prepared)
{
  CuvTileBuilder *self = g_new0 (CuvTileBuilder, 1);
  gsize stride = 0, height = 0, columns = 0;

  for (gint i = 0; i < 2; i++) {
    const CuvTileLayout *layout = &prepared->layouts[i];

    stride = cuv_max (stride, layout->stride);
    columns = cuv_max (columns, layout->columns);
    height =
        cuv_max (height, cuv_layout_height (prepared, layout, layout->rows));
  }
  self->integral = g_new0 (guint32, stride * height);
  self->squares = g_new0 (guint32, (columns + 1) * height);
  self->taps = g_new0 (guint32, 6 * stride);
  self->columns = self->taps + stride;
  self->pixels = self->columns + stride;
  self->row_sums = self->pixels + stride;
  self->row_squares = self->row_sums + stride;
  self->upright = self->row_squares + stride;
  self->n_diagonals = stride + height;
  self->rising = g_new0 (guint32, 2 * self->n_diagonals);
  self->falling = self->rising + self->n_diagonals;
  return self;
}

void
cuv_tile_builder_free (CuvTileBuilder *self)
{
  g_free (self->integral);
  g_free (self->squares);
  g_free (self->taps);
  g_free (self->rising);
  g_free (self);
}

CUV_INLINE guint32
tap_down (const CuvTile *tile, gint y)
{
  return cuv_tap_new (
      tile->y + y, tile->level->y_ratio, tile->level->area.height);
}

/* The upper of the two rows that @down blends. */
CUV_INLINE const guint8 *
find_source (const CuvScan *scan, const CuvTile *tile, guint32 down)
{
  const CuvRect *area = &tile->level->area;

  return scan->gray.data + area->x +
      (gssize) (area->y + cuv_tap_index (down)) * scan->gray.stride;
}

/* The integers are exact, so blending down first gives OpenCV's pixels too. */
CUV_INLINE void
resize_row (
    CuvTileBuilder *self, const CuvScan *scan, const CuvTile *tile, gint y)
{
  const CuvPlane *gray = &scan->gray;
  const guint32 down = tap_down (tile, y);
  const guint8 *restrict upper = find_source (scan, tile, down);
  const guint8 *restrict lower = upper + gray->stride;
  const guint32 *restrict taps = self->taps;
  const guint32 *restrict columns = self->columns;
  guint16 *restrict blended = self->blended;
  guint32 *restrict pixels = self->pixels;
  gint width = tile->width, end = (gint) columns[width - 1] + 2;
  /* The next row's lie too far on for the processor to foresee. */
  const guint8 *next = find_source (scan, tile, tap_down (tile, y + 1));

  for (gint x = (gint) columns[0]; x < end; x += CACHE_LINE) {
    __builtin_prefetch (next + x);
    __builtin_prefetch (next + gray->stride + x);
  }
  for (gint x = (gint) columns[0]; x < end; x++)
    blended[x] = cuv_tap_blend (down, upper[x], lower[x]);
    /* Only the fetching of each pair cannot be done by vectors. */
#pragma GCC unroll 4
  for (gint x = 0; x < width; x++)
    memcpy (&pixels[x], blended + columns[x], sizeof *pixels);
  for (gint x = 0; x < width; x++) {
    const guint32 pair = pixels[x];
    const gint first = G_BYTE_ORDER == G_LITTLE_ENDIAN ? 0 : 16;

    pixels[x] = cuv_tap_round (cuv_tap_blend (
        taps[x], (guint16) (pair >> first), (guint16) (pair >> (16 - first))));
  }
}

CUV_INLINE void
sum_row (CuvTileBuilder *self, gint width)
{
  const guint32 *restrict pixels = self->pixels;
  guint32 *restrict sums = self->row_sums;
  guint32 *restrict squares = self->row_squares;
  guint32 sum = 0, square = 0;

  sums[0] = squares[0] = 0;
  for (gint x = 0; x < width; x++)
    squares[x + 1] = pixels[x] * pixels[x];
#pragma GCC unroll 4
  for (gint x = 0; x < width; x++) {
    sums[x + 1] = sum += pixels[x];
    squares[x + 1] = square += squares[x + 1];
  }
}

/* NCV's levels need no resizing: the frame's integral has their row sums, plus
 * a constant for each row that cancels out. */
CUV_INLINE void
sample_row (
    CuvTileBuilder *self, const CuvSums *luma, const CuvTile *tile, gint y)
{
  const guint32 *restrict above =
      luma->sums + cuv_tile_sample (tile, luma, 0, y);
  const guint32 *restrict below =
      luma->sums + cuv_tile_sample (tile, luma, 0, y + 1);
  guint32 *restrict sums = self->row_sums;
  gint scale = (gint) tile->level->scale, width = tile->width;

  for (gint x = 0; x <= width; x++)
    sums[x] = below[x * scale] - above[x * scale];
}

/* Stores @values as row @y of the plane that starts at @plane. */
CUV_INLINE void
store_row (
    const CuvTile *tile, guint32 *plane, gint y, const guint32 *restrict values)
{
  const CuvTileLayout *layout = tile->layout;
  guint32 *restrict row = plane + y * layout->stride;
  gint odd = layout->odd_offset, width = tile->width;

  if (layout->step == 1) {
    memcpy (row, values, (width + 1) * sizeof *row);
    return;
  }
  for (gint x = 0; x < (width + 1) / 2; x++) {
    row[x] = values[2 * x];
    row[odd + x] = values[2 * x + 1];
  }
  row[width / 2] = values[width & ~1];
}

CUV_INLINE void
add_upright (CuvTileBuilder *self, const CuvTile *tile, gint y)
{
  const guint32 *restrict sums = self->row_sums;
  guint32 *restrict upright = self->upright;
  gint width = tile->width;

  for (gint x = 0; x <= width; x++)
    upright[x] += sums[x];
  store_row (tile, tile->integral, y + 1, upright);
}

CUV_INLINE void
add_squares (const CuvTileBuilder *self, const CuvTile *tile, gint y,
    gint window_width, gint step)
{
  gint stride = tile->layout->columns + 1, columns = tile->columns;
  const guint32 *restrict left = self->row_squares + 1;
  const guint32 *restrict right = self->row_squares + window_width - 1;
  const guint32 *restrict above = tile->squares + y * stride;
  guint32 *restrict row = tile->squares + (y + 1) * stride;

  for (gint c = 0; c < columns; c++)
    row[c] = above[c] + right[c * step] - left[c * step];
}

/* The tilted integral is the difference of two diagonal sums of the row sums.
 * What a diagonal holds on entering the tile cancels out of every rectangle. */
CUV_INLINE void
add_tilted (CuvTileBuilder *self, const CuvTile *tile, gint y)
{
  const guint32 *restrict sums = self->row_sums;
  guint32 *restrict rising = self->rising + y;
  guint32 *restrict falling = self->falling + tile->height - y;
  guint32 *restrict tilted = self->pixels;
  gint width = tile->width;

  for (gint x = 0; x <= width; x++)
    rising[x] += sums[x];
  for (gint x = 1; x <= width; x++)
    falling[x] += sums[x - 1];
  for (gint x = 0; x <= width; x++)
    tilted[x] = rising[x] - falling[x];
  store_row (tile, tile->integral + tile->layout->tilted_offset, y + 1, tilted);
}

CUV_VECTORIZED static void
integrate (CuvTileBuilder *self, const CuvScan *scan, const CuvTile *tile)
{
  for (gint y = 0; y < tile->height; y++) {
    if (scan->integer) {
      sample_row (self, &scan->luma, tile, y);
    } else {
      resize_row (self, scan, tile, y);
      sum_row (self, tile->width);
      if (tile->layout->step == 1)
        add_squares (self, tile, y, scan->prepared.width, 1);
      else
        add_squares (self, tile, y, scan->prepared.width, 2);
    }
    add_upright (self, tile, y);
    if (tile->layout->tilted_offset)
      add_tilted (self, tile, y);
  }
}

void
cuv_tile_build (CuvTileBuilder *self, const CuvScan *scan, CuvTile *tile)
{
  const CuvLevel *level = tile->level;

  tile->integral = self->integral;
  tile->squares = self->squares;
  memset (self->integral, 0, tile->layout->stride * sizeof (guint32));
  memset (self->upright, 0, (tile->width + 1) * sizeof (guint32));
  memset (self->rising, 0, 2 * self->n_diagonals * sizeof (guint32));
  for (gint x = 0; x < tile->width; x++) {
    self->taps[x] =
        cuv_tap_new (tile->x + x, level->x_ratio, level->area.width);
    self->columns[x] = cuv_tap_index (self->taps[x]);
  }
  integrate (self, scan, tile);
}
