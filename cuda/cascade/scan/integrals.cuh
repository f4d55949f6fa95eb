/* A block integrates a tile: one thread sums each row, then one each column.
 * Odd strides keep the threads of a warp in different banks throughout. */
#pragma once

#include "cascade/scan/resize.cuh"

/* Loads that are issued together, before the first store that could alias. */
#define ROW_BATCH 4
#define COLUMN_BATCH 8
#define SQUARES_STRIDE (CUV_WARP + 1)

/* Continues a row of the integral by @kCount words of pixels. */
template <int kStep, int kCount>
CUV_INLINE uint32_t
sum_words (const uint32_t *pixels, uint32_t *even, uint32_t *odd, uint32_t sum)
{
  uint32_t words[kCount];

#pragma unroll
  for (int i = 0; i < kCount; i++)
    words[i] = pixels[i];
#pragma unroll
  for (int i = 0; i < kCount; i++) {
    uint32_t before = sum;

#pragma unroll
    for (int byte = 0; byte < 4; byte++) {
      int x = 4 * i + byte + 1;

      sum = __dp4a (words[i], 0x01010101U >> (24 - 8 * byte), before);
      (kStep == 2 && x % 2 ? odd : even)[x / kStep] = sum;
    }
  }
  return sum;
}

template <int kStep>
CUV_INLINE void
sum_row (const Tile &tile, int y)
{
  const uint32_t *pixels = &pixel_word (tile, 0, y);
  uint32_t *row = tile.integral + (y + 1) * tile.layout->stride, sum = 0;
  int words = CUV_DIV_UP ((uint32_t) tile.width, 4),
      odd = tile.layout->odd_offset;

  row[0] = 0;
#pragma unroll 1
  for (; words >= ROW_BATCH; words -= ROW_BATCH) {
    sum = sum_words<kStep, ROW_BATCH> (pixels, row, row + odd, sum);
    pixels += ROW_BATCH;
    row += ROW_BATCH * 4 / kStep;
  }
#pragma unroll 1
  for (; words > 0; words--, row += 4 / kStep)
    sum = sum_words<kStep, 1> (pixels++, row, row + odd, sum);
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
  const uint32_t *left = &pixel_word (tile, 0, y);
  uint32_t last = window_width - 2, shift = 8 * (last % 4);
  const uint32_t *right = left + last / 4;
  uint32_t *row = tile.squares + (y + 1) * SQUARES_STRIDE;
  uint32_t low = right[0], before = 0, through = 0;

  /* A window has the squares through its last inner pixel, less those through
   * its border. */
#pragma unroll 1
  for (const uint32_t *four = left; four < right; four++)
    through = add_squares (*four, 3, through);
  through = __dp4a (low & ((1U << shift) - 1), low, through);

  /* Past the tile's last window this sums rubbish, which nothing reads. */
#pragma unroll 1
  for (int column = 0; column < tile.columns; column += ROW_BATCH * 4 / kStep) {
    uint32_t leaving[ROW_BATCH], entering[ROW_BATCH];

#pragma unroll
    for (int i = 0; i < ROW_BATCH; i++) {
      uint32_t high = *++right;

      leaving[i] = *left++;
      entering[i] = __funnelshift_r (low, high, shift);
      low = high;
    }
#pragma unroll
    for (int i = 0; i < ROW_BATCH; i++) {
#pragma unroll
      for (int byte = 0; byte < 4; byte += kStep)
        *row++ = add_squares (entering[i], byte, through) -
            add_squares (leaving[i], byte, before);
      through = add_squares (entering[i], 3, through);
      before = add_squares (leaving[i], 3, before);
    }
  }
}

template <int kThreads, int kStep>
CUV_INLINE void
sum_rows (const Tile &tile, int window_width, bool with_squares)
{
  int whole_warps = CUV_ROUND_UP ((uint32_t) tile.height, CUV_WARP);

#pragma unroll 1
  for (int i = threadIdx.x; i < whole_warps + with_squares * tile.height;
       i += kThreads) {
    if (i < tile.height)
      sum_row<kStep> (tile, i);
    else if (i >= whole_warps)
      sum_squares<kStep> (tile, i - whole_warps, window_width);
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
  int count = tile.width + 1,
      first_part = layout.step == 1 ? count : CUV_DIV_UP (count, 2);
  int whole_warps = CUV_ROUND_UP ((uint32_t) count, CUV_WARP);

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
 * barrier. If it @may_stop, it does so for a tile of plainly flat windows, and
 * returns false. */
template <int kThreads>
CUV_INLINE bool
build_tile (
    const Tile &tile, const CuvScan &scan, bool with_norms, bool may_stop)
{
  bool with_squares = with_norms && !scan.integer && !scan.prepared.subsets;

  if (scan.integer) {
    sample_rows<kThreads> (tile, scan.luma);
  } else {
    if (!resize<kThreads> (tile, scan.gray) && with_squares && may_stop)
      return false;
    if (tile.layout->step == 1)
      sum_rows<kThreads, 1> (tile, scan.prepared.width, with_squares);
    else
      sum_rows<kThreads, 2> (tile, scan.prepared.width, with_squares);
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
  return true;
}
