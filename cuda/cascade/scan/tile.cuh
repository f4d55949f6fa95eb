/* A block resizes and integrates a tile: all threads resize, then one thread
 * sums each row, then one each column. Odd strides keep the threads of a warp
 * in different banks throughout. */
#pragma once

#include "cascade/scan/scan-kernels.h"
#include "cascade/scan/tile.h"
#include "device/warp.cuh"

/* Loads that are issued together, before the first store that could alias. */
#define COLUMN_BATCH 8
#define SQUARES_STRIDE (CUV_WARP + 1)

struct Tile : CuvTile
{
  uint8_t *work;
  int pixel_stride;
  const CuvPackedTrees *packed;
};

/* With the step fixed, the whole layout stays in constant memory. */
template <int kStep>
CUV_INLINE Tile
place_tile (const CuvScanJob &job, int level, CuvRect windows, uint8_t *memory)
{
  const CuvTileLayout *layout = &job.scan.prepared.layouts[kStep - 1];
  const CuvTileMemory &offsets = job.memory[kStep - 1];
  Tile tile;

  __builtin_assume (layout->step == kStep);
  __builtin_assume (layout->columns == CUV_WARP);
  cuv_tile_place (&tile, &job.scan, level, layout, windows);
  tile.integral = (uint32_t *) memory;
  tile.squares = (uint32_t *) (memory + offsets.squares);
  tile.work = memory + offsets.work;
  tile.pixel_stride = offsets.pixel_stride;
  tile.packed = &job.packed[kStep - 1];
  return tile;
}

struct alignas (16) RowTaps
{
  uint32_t at[CUV_RESIZE_BATCH];
};

template <int kThreads>
CUV_INLINE void
interpolate (const Tile &tile, const CuvPlane &gray, int rows)
{
  uint32_t stride = gray.stride;

#pragma unroll 1
  for (int y = warp_index () * CUV_RESIZE_BATCH; y < rows;
       y += kThreads / CUV_WARP * CUV_RESIZE_BATCH) {
    RowTaps down = *(const RowTaps *) (tile.squares + y);
    uint8_t *pixels = tile.work + y * tile.pixel_stride;

#pragma unroll 1
    for (int x = lane_index (); x < tile.width; x += CUV_WARP) {
      uint32_t across = tile.squares[rows + x], blended[CUV_RESIZE_BATCH];

#pragma unroll
      for (int i = 0; i < CUV_RESIZE_BATCH; i++) {
        const uint8_t *upper = gray.data + cuv_tap_index (across) +
            (size_t) cuv_tap_index (down.at[i]) * stride;
        const uint8_t *lower = upper + stride;

        blended[i] = cuv_tap_blend (down.at[i],
            cuv_tap_blend (across, __ldg (upper), __ldg (upper + 1)),
            cuv_tap_blend (across, __ldg (lower), __ldg (lower + 1)));
      }
#pragma unroll
      for (int i = 0; i < CUV_RESIZE_BATCH; i++)
        pixels[i * tile.pixel_stride + x] = cuv_tap_round (blended[i]);
    }
  }
}

template <int kThreads>
CUV_INLINE void
resize (const Tile &tile, const CuvPlane &gray)
{
  const CuvLevel &level = *tile.level;
  int rows = CUV_ROUND_UP (tile.height, CUV_RESIZE_BATCH);

#pragma unroll 1
  for (int i = threadIdx.x; i < rows + tile.width; i += kThreads) {
    bool down = i < rows;

    tile.squares[i] = ((down ? level.area.y : level.area.x) << CUV_TAP_BITS) +
        cuv_tap_new (down ? tile.y + i : tile.x + i - rows,
            down ? level.y_ratio : level.x_ratio,
            down ? level.area.height : level.area.width);
  }
  /* A pixel needs the taps that other threads made. */
  __syncthreads ();
  interpolate<kThreads> (tile, gray, rows);
  /* The pixels are complete, and the squares may overwrite the taps. */
  __syncthreads ();
}

CUV_INLINE void
sum_row (const Tile &tile, int y)
{
  const CuvTileLayout &layout = *tile.layout;
  const uint32_t *pixels = (uint32_t *) (tile.work + y * tile.pixel_stride);
  uint32_t *row = tile.integral + (y + 1) * layout.stride;
  uint32_t sum = 0, next = pixels[0];
  int places[4], advance = 4 / layout.step;

#pragma unroll
  for (int i = 0; i < 4; i++)
    places[i] = cuv_layout_column (&layout, i + 1);
  row[0] = 0;
#pragma unroll 1
  for (int x = 0; x < tile.width; x += 4, row += advance) {
    uint32_t four = next;

    next = *++pixels;
#pragma unroll
    for (int i = 0; i < 4; i++)
      row[places[i]] = __dp4a (four, 0x01010101U >> (24 - 8 * i), sum);
    sum = __dp4a (four, 0x01010101U, sum);
  }
}

/* The squares of four pixels, up to and with number @last. */
CUV_INLINE uint32_t
add_squares (uint32_t four, int last, uint32_t sum)
{
  return __dp4a (four & 0xffffffffU >> (24 - 8 * last), four, sum);
}

/* Slides the inner width of a window along row @y, four pixels at a time. */
template <int kStep>
CUV_INLINE void
sum_squares (const Tile &tile, int y, int window_width)
{
  const uint32_t *left = (uint32_t *) (tile.work + y * tile.pixel_stride);
  int last = window_width - 2, shift = 8 * (last % 4);
  const uint32_t *right = left + last / 4;
  uint32_t *row = tile.squares + (y + 1) * SQUARES_STRIDE;
  uint32_t low = right[0], before = 0, through = 0;

  /* A window has the squares through its last inner pixel, less those through
   * its border. */
#pragma unroll 1
  for (const uint32_t *four = left; four < right; four++)
    through = add_squares (*four, 3, through);
  through = __dp4a (low & ((1U << shift) - 1), low, through);

#pragma unroll 1
  for (int column = 0; column < tile.columns; column += 4 / kStep) {
    uint32_t leaving = *left++, high = *++right;
    uint32_t entering = __funnelshift_r (low, high, shift);

#pragma unroll
    for (int i = 0; i < 4; i += kStep)
      row[column + i / kStep] =
          add_squares (entering, i, through) - add_squares (leaving, i, before);
    through = add_squares (entering, 3, through);
    before = add_squares (leaving, 3, before);
    low = high;
  }
}

template <int kThreads>
CUV_INLINE void
sum_rows (const Tile &tile, int window_width, bool with_squares)
{
  int whole_warps = CUV_ROUND_UP (tile.height, CUV_WARP);

#pragma unroll 1
  for (int i = threadIdx.x; i < whole_warps + with_squares * tile.height;
       i += kThreads) {
    if (i < tile.height)
      sum_row (tile, i);
    else if (i >= whole_warps && tile.layout->step == 1)
      sum_squares<1> (tile, i - whole_warps, window_width);
    else if (i >= whole_warps)
      sum_squares<2> (tile, i - whole_warps, window_width);
  }
}

/* NCV's levels need no resizing: the frame's integral has their row sums. */
template <int kThreads>
CUV_INLINE void
sample_rows (const Tile &tile, const CuvSums &luma)
{
  int last = tile.height - 1;

#pragma unroll 1
  for (int y = warp_index () * CUV_RESIZE_BATCH; y <= last;
       y += kThreads / CUV_WARP * CUV_RESIZE_BATCH) {
#pragma unroll 1
    for (int x = lane_index (); x <= tile.width; x += CUV_WARP) {
      uint32_t *column = tile.integral + cuv_layout_column (tile.layout, x);
      uint32_t samples[CUV_RESIZE_BATCH + 1];

#pragma unroll
      for (int i = 0; i <= CUV_RESIZE_BATCH; i++)
        samples[i] = __ldg (luma.sums +
            cuv_tile_sample (&tile, &luma, x, cuv_min (y + i, last + 1)));
#pragma unroll
      for (int i = 0; i < CUV_RESIZE_BATCH; i++) {
        if (y + i <= last)
          column[(y + i + 1) * tile.layout->stride] =
              samples[i + 1] - samples[i];
      }
    }
  }
}

/* The tilted integral is the difference of two diagonal sums of the row sums.
 * What a diagonal holds on entering the tile cancels out of every rectangle, so
 * a thread that leaves at one side simply comes back in at the other. */
template <int kThreads, bool kRising>
CUV_INLINE void
sum_diagonals (const Tile &tile)
{
  const CuvTileLayout &layout = *tile.layout;

#pragma unroll 1
  for (int start = threadIdx.x; start <= tile.width; start += kThreads) {
    uint32_t *row = tile.integral, sum = 0;
    int x = start;

    row[layout.tilted_offset + cuv_layout_column (&layout, x)] = 0;
#pragma unroll 1
    for (int y = 0; y < tile.height; y++) {
      int from = x;

      if (kRising)
        from = x = x == 0 ? tile.width : x - 1;
      else
        x = x == tile.width ? 0 : x + 1;
      row += layout.stride;
      sum += row[cuv_layout_column (&layout, from)];

      uint32_t &tilted =
          row[layout.tilted_offset + cuv_layout_column (&layout, x)];

      tilted = kRising ? sum : tilted - sum;
    }
  }
  /* The next pass changes what other threads have used in this one. */
  __syncthreads ();
}

CUV_INLINE void
sum_column (uint32_t *column, int stride, int height)
{
  uint32_t sum = 0;
  int y = 0;

  *column = 0;
#pragma unroll 1
  for (; y + COLUMN_BATCH <= height; y += COLUMN_BATCH) {
    uint32_t values[COLUMN_BATCH];

#pragma unroll
    for (int i = 0; i < COLUMN_BATCH; i++)
      values[i] = column[(i + 1) * stride];
#pragma unroll
    for (int i = 0; i < COLUMN_BATCH; i++)
      *(column += stride) = sum += values[i];
  }
#pragma unroll 1
  for (; y < height; y++) {
    column += stride;
    *column = sum += *column;
  }
}

template <int kThreads>
CUV_INLINE void
sum_columns (const Tile &tile, bool with_squares)
{
  const CuvTileLayout &layout = *tile.layout;
  int count = tile.width + 1, first_part = CUV_DIV_UP (count, layout.step);
  int whole_warps = CUV_ROUND_UP (count, CUV_WARP);

#pragma unroll 1
  for (int i = threadIdx.x; i < whole_warps + with_squares * tile.columns;
       i += kThreads) {
    if (i < count)
      sum_column (tile.integral +
              (i < first_part ? i : i - first_part + layout.odd_offset),
          layout.stride, tile.height);
    else if (i >= whole_warps)
      sum_column (tile.squares + i - whole_warps, SQUARES_STRIDE, tile.height);
  }
}

/* Fills the integrals of a tile that no thread is still using. Ends with a
 * barrier. */
template <int kThreads>
CUV_INLINE void
build_tile (const Tile &tile, const CuvScan &scan, bool with_norms)
{
  bool with_squares = with_norms && !scan.integer && !scan.prepared.subsets;

  if (scan.integer) {
    sample_rows<kThreads> (tile, scan.luma);
  } else {
    resize<kThreads> (tile, scan.gray);
    sum_rows<kThreads> (tile, scan.prepared.width, with_squares);
  }
  /* Diagonals and columns cross the rows of other threads. */
  __syncthreads ();
  if (tile.layout->tilted_offset) {
    sum_diagonals<kThreads, true> (tile);
    sum_diagonals<kThreads, false> (tile);
  }
  sum_columns<kThreads> (tile, with_squares);
  /* A window reads the columns of other threads. */
  __syncthreads ();
}
