/* A block puts a tile's pixels into its work area. Most of a pyramid's pixels
 * are in its first levels, which can read the frame a word at a time. */
#pragma once

#include "cascade/scan/tile.cuh"

/* Below this ratio, two words hold the sources of two neighbouring pixels. */
#define WORD_RATIO 3
/* Rows whose loads a thread issues together. */
#define COPY_BATCH 4
#define WORD_BATCH 2

struct alignas (16) FourTaps
{
  uint32_t at[4];
};

/* A thread keeps to one word of the tile's rows, and visits every few rows.
 * Threads that are left over start below the tile. */
struct WordColumn
{
  int word, first_row, row_step;
};

template <int kThreads>
CUV_INLINE WordColumn
share_out_words (const Tile &tile, int words)
{
  /* The halves keep the quotients clear of whole numbers. */
  int row = (int) __fdividef (threadIdx.x + 0.5F, words);
  int row_step = (int) __fdividef (kThreads + 0.5F, words);

  return { (int) threadIdx.x - row * words, row < row_step ? row : tile.height,
    row_step };
}

CUV_INLINE uint32_t &
pixel_word (const Tile &tile, int word, int y)
{
  return ((uint32_t *) (tile.work + y * tile.pixel_stride))[word];
}

/* Left to itself, the compiler takes @top apart and adds it up for each row. */
CUV_INLINE const uint32_t *
row_below (const uint8_t *top, uint32_t rows, uint32_t stride)
{
#if __CUDA_ARCH__ >= 800
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(top) : "r"(rows), "r"(stride));
#else
  top += (size_t) rows * stride;
#endif
  return (const uint32_t *) top;
}

/* Notes whether any pixel is far from a reference. If none is, no window has
 * the deviation of 10 that OpenCV asks for. */
struct Contrast
{
  static constexpr uint32_t kEachByte = 0x01010101, kFarthestFlat = 9;
  uint32_t reference, far = 0;

  __device__ Contrast (const CuvPlane &gray, int x, int y)
      : reference (kEachByte * __ldg (gray.data + (size_t) y * gray.stride + x))
  {
  }

  __device__ void note (uint32_t four)
  {
    uint32_t distances = __vabsdiffu4 (four, reference);

    far |= distances | (distances + kEachByte * (0x7f - kFarthestFlat));
  }

  __device__ bool is_seen () const { return far & kEachByte * 0x80; }
};

/* Stores the words of every few rows from @first on, as far as the tile goes.
 */
template <int kCount>
CUV_INLINE void
store_words (const Tile &tile, WordColumn column, int first,
    const uint32_t (&words)[kCount], Contrast &contrast)
{
#pragma unroll
  for (int i = 0; i < kCount; i++) {
    contrast.note (words[i]);
    if (first + i * column.row_step < tile.height)
      pixel_word (tile, column.word, first + i * column.row_step) = words[i];
  }
}

/* These two return whether the thread has seen any contrast. */
CUV_INLINE bool
copy_words (const Tile &tile, const CuvPlane &gray, WordColumn column)
{
  const CuvRect &area = tile.level->area;
  const uint8_t *top = gray.data + (size_t) (area.y + tile.y) * gray.stride +
      (area.x + tile.x + 4 * column.word);
  Contrast contrast (gray, area.x + tile.x + (tile.width >> 1),
      area.y + tile.y + (tile.height >> 1));

#pragma unroll 1
  for (int first = column.first_row; first < tile.height;
       first += COPY_BATCH * column.row_step) {
    uint32_t words[COPY_BATCH];

#pragma unroll
    for (int i = 0; i < COPY_BATCH; i++)
      words[i] = __ldg (row_below (top,
          cuv_min (first + i * column.row_step, tile.height - 1), gray.stride));
    store_words (tile, column, first, words, contrast);
  }
  return contrast.is_seen ();
}

/* The two halves of @weights, times two of @bytes: pair 0 or pair 1. */
CUV_INLINE uint32_t
weigh_bytes (uint32_t weights, uint32_t bytes, int pair)
{
#if __CUDA_ARCH__ >= 800
  return pair ? __dp2a_hi (weights, bytes, 0U) : __dp2a_lo (weights, bytes, 0U);
#else
  return (weights & 0xffff) * (bytes >> 16 * pair & 0xff) +
      (weights >> 16) * (bytes >> (16 * pair + 8) & 0xff);
#endif
}

/* Two neighbouring columns of the tile, and the two words that they blend. */
struct ColumnPair
{
  const uint8_t *top;
  uint32_t picks, weights[2];

  __device__ ColumnPair (const CuvPlane &gray, const uint32_t *taps)
  {
    int start = cuv_min (cuv_tap_index (taps[0]), gray.width - 8) & ~3;

    top = gray.data + start;
    picks = 0x1010 + 0x11 * (cuv_tap_index (taps[0]) - start) +
        0x1100 * (cuv_tap_index (taps[1]) - start);
    for (int i = 0; i < 2; i++)
      weights[i] = cuv_tap_blend (taps[i], 1, 1 << 16);
  }

  __device__ uint32_t fetch (uint32_t row, uint32_t stride) const
  {
    const uint32_t *words = row_below (top, row, stride);

    return __byte_perm (__ldg (words), __ldg (words + 1), picks);
  }

  /* The two pixels of a row, in the low bytes. */
  __device__ uint32_t blend (uint32_t down, uint32_t stride) const
  {
    uint32_t upper = fetch (cuv_tap_index (down), stride);
    uint32_t lower = fetch (cuv_tap_index (down) + 1, stride);
    uint32_t blended[2];

    for (int i = 0; i < 2; i++)
      blended[i] = CUV_TAP_HALF +
          cuv_tap_blend (down, weigh_bytes (weights[i], upper, i),
              weigh_bytes (weights[i], lower, i));
    return __byte_perm (blended[0], blended[1], 0x62);
  }
};

CUV_INLINE bool
interpolate_words (const Tile &tile, const CuvPlane &gray, const uint32_t *down,
    const uint32_t *across, WordColumn column)
{
  const FourTaps taps = ((const FourTaps *) across)[column.word];
  const ColumnPair left (gray, taps.at), right (gray, taps.at + 2);
  Contrast contrast (gray, cuv_tap_index (across[tile.width >> 1]),
      cuv_tap_index (down[tile.height >> 1]));

#pragma unroll 1
  for (int first = column.first_row; first < tile.height;
       first += WORD_BATCH * column.row_step) {
    uint32_t words[WORD_BATCH];

#pragma unroll
    for (int i = 0; i < WORD_BATCH; i++) {
      uint32_t tap =
          down[cuv_min (first + i * column.row_step, tile.height - 1)];

      words[i] = __byte_perm (left.blend (tap, gray.stride),
          right.blend (tap, gray.stride), 0x5410);
    }
    store_words (tile, column, first, words, contrast);
  }
  return contrast.is_seen ();
}

template <int kThreads>
CUV_INLINE void
interpolate_bytes (const Tile &tile, const CuvPlane &gray, const uint32_t *down,
    const uint32_t *across)
{
  uint32_t stride = gray.stride;

#pragma unroll 1
  for (int y = warp_index () * CUV_RESIZE_BATCH; y < tile.height;
       y += kThreads / CUV_WARP * CUV_RESIZE_BATCH) {
    const FourTaps taps = *(const FourTaps *) (down + y);
    uint8_t *pixels = tile.work + y * tile.pixel_stride;

#pragma unroll 1
    for (int x = lane_index (); x < tile.width; x += CUV_WARP) {
      uint32_t tap = across[x], blended[CUV_RESIZE_BATCH];

#pragma unroll
      for (int i = 0; i < CUV_RESIZE_BATCH; i++) {
        const uint8_t *upper = gray.data + cuv_tap_index (tap) +
            (size_t) cuv_tap_index (taps.at[i]) * stride;
        const uint8_t *lower = upper + stride;

        blended[i] = cuv_tap_blend (taps.at[i],
            cuv_tap_blend (tap, __ldg (upper), __ldg (upper + 1)),
            cuv_tap_blend (tap, __ldg (lower), __ldg (lower + 1)));
      }
#pragma unroll
      for (int i = 0; i < CUV_RESIZE_BATCH; i++)
        pixels[i * tile.pixel_stride + x] = cuv_tap_round (blended[i]);
    }
  }
}

/* Fills @taps for @rows, and then for @columns. Ends with a barrier. */
template <int kThreads>
CUV_INLINE void
make_taps (const Tile &tile, uint32_t *taps, int rows, int columns)
{
  const CuvLevel &level = *tile.level;

#pragma unroll 1
  for (int i = threadIdx.x; i < rows + columns; i += kThreads) {
    bool down = i < rows;

    taps[i] = ((down ? level.area.y : level.area.x) << CUV_TAP_BITS) +
        cuv_tap_new (down ? tile.y + i : tile.x + i - rows,
            down ? level.y_ratio : level.x_ratio,
            down ? level.area.height : level.area.width);
  }
  /* A pixel needs the taps that other threads made. */
  __syncthreads ();
}

/* Ends with a barrier. If it returns false, all of the windows are flat. */
template <int kThreads>
CUV_INLINE bool
resize (const Tile &tile, const CuvPlane &gray)
{
  const CuvLevel &level = *tile.level;
  int rows = CUV_ROUND_UP ((uint32_t) tile.height, CUV_RESIZE_BATCH);
  int words = CUV_DIV_UP ((uint32_t) tile.width, 4),
      left = level.area.x + tile.x;
  bool in_words = ((uintptr_t) gray.data | gray.stride) % 4 == 0 &&
      gray.width >= 8 && words <= kThreads;
  WordColumn column = share_out_words<kThreads> (tile, words);
  uint32_t *down = tile.squares, *across = down + rows;
  bool has_contrast = true;

  if (in_words && level.x_ratio == 1 && level.y_ratio == 1 && left % 4 == 0 &&
      left + 4 * words <= gray.width) {
    has_contrast = copy_words (tile, gray, column);
  } else {
    make_taps<kThreads> (tile, down, rows, 4 * words);
    /* A row's last word may be incomplete, and must then not be read. */
    if (in_words && level.x_ratio < WORD_RATIO &&
        cuv_tap_index (across[4 * words - 1]) + 1 < (gray.width & ~3))
      has_contrast = interpolate_words (tile, gray, down, across, column);
    else
      interpolate_bytes<kThreads> (tile, gray, down, across);
  }
  /* The pixels are complete, and the squares may overwrite the taps. */
  return __syncthreads_or (has_contrast);
}
