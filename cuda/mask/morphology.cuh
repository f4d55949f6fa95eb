/* Erode, dilate, dilate and erode on a tile and its margin in shared memory.
 * Errors creep in from the patch's edge by one radius a step, and the margin
 * is as wide as they get. */
#pragma once

#include "mask/tile.cuh"

struct Patch
{
  int radius;
  int n_words, n_rows;
  int first_word, first_y;
};

/* Calls @visit with a column and a row for each word of the patch that is at
 * least @trim rows from its top and bottom. */
template <typename Visit>
CUV_INLINE void
for_each_patch_word (const Patch &patch, int trim, Visit visit)
{
  unsigned end = (patch.n_rows - trim) * patch.n_words;

#pragma unroll 1
  for (unsigned i = trim * patch.n_words + threadIdx.x; i < end;
       i += CUV_TILE_THREADS)
    visit (i % patch.n_words, i / patch.n_words);
}

/* Loads the complement. Returns whether this thread saw any foreground. */
CUV_INLINE bool
load_patch (const Patch &patch, const CuvBits &raw, uint32_t *to)
{
  unsigned size = patch.n_rows * patch.n_words;
  uint32_t any = 0;

  /* Two loads in flight cover the usual radius. */
  for (unsigned first = threadIdx.x; first < size;
       first += 2 * CUV_TILE_THREADS) {
    uint32_t inside[2], bits[2];

#pragma unroll
    for (unsigned n = 0, i = first; n < 2; n++, i += CUV_TILE_THREADS) {
      int word = patch.first_word + i % patch.n_words;
      int y = patch.first_y + i / patch.n_words;

      inside[n] = i < size ? get_inside (raw, word, y) : 0;
      bits[n] = inside[n] ? __ldg (raw.words + (y * raw.stride + word)) : 0;
    }
    to[first] = ~bits[0] & inside[0];
    if (first + CUV_TILE_THREADS < size)
      to[first + CUV_TILE_THREADS] = ~bits[1] & inside[1];
    any |= bits[0] | bits[1];
  }
  return any != 0;
}

CUV_INLINE uint32_t
run_step (const Patch &patch, const CuvBits &shape, const uint32_t *from,
    int step, int column, int row)
{
  const uint32_t *at = from + (row - patch.radius) * patch.n_words + column;
  int left = column > 0 ? -1 : 0, right = column < patch.n_words - 1 ? 1 : 0;
  uint32_t before = 0, word = 0, after = 0, dilated;

  for (int i = 0; i <= 2 * patch.radius; i++, at += patch.n_words) {
    before |= at[left];
    word |= at[0];
    after |= at[right];
  }
  dilated = word;
  for (int distance = 1; distance <= patch.radius; distance++)
    dilated |= cuv_word_neighbors (before, word, after, distance);
  return (dilated ^ cuv_morphology_inversion (step)) &
      get_inside (shape, patch.first_word + column, patch.first_y + row);
}

CUV_INLINE uint32_t
open_and_close (const CuvBits &raw, const Place &place, int radius)
{
  const Patch patch = { radius, CUV_PATCH_WORDS (radius),
    CUV_PATCH_ROWS (radius),
    place.tile_x * CUV_TILE_WORDS - CUV_MARGIN_WORDS (radius),
    place.tile_y * CUV_TILE_ROWS - CUV_MARGIN_ROWS (radius) };
  int from = 0, to = patch.n_words * patch.n_rows;

  /* The patch is loaded before a step reads it. An empty one stays empty. */
  if (!__syncthreads_or (load_patch (patch, raw, scratch)))
    return 0;
    /* Not unrolled: code that runs once takes longer to fetch than to run. */
#pragma unroll 1
  for (int step = 0; step < CUV_MORPHOLOGY_STEPS; step++) {
    uint32_t any = 0;
    int swap = from;

    for_each_patch_word (patch, (step + 1) * radius, [&] (int column, int row) {
      uint32_t word = run_step (patch, raw, scratch + from, step, column, row);

      scratch[to + row * patch.n_words + column] = word;
      any |= word;
    });
    /* The next step reads other threads' words. Most tiles hold only specks,
     * which the erosion removes. */
    if (!__syncthreads_or (any != 0 || step > 0))
      return 0;
    from = to;
    to = swap;
  }
  return scratch[from + (place.y - patch.first_y) * patch.n_words + place.word -
      patch.first_word];
}

/* The thread's word after morphology and zones. All of a block calls this. */
CUV_INLINE uint32_t
prepare_word (const CuvCleaning &cleaning, const Place &place)
{
  const CuvBits &raw = cleaning.raw.foreground;
  uint32_t watched =
      place.in_frame ? cuv_cleaning_get_watched (&cleaning, place.index) : 0;

  if (cleaning.radius == 0)
    return place.in_frame ? __ldg (raw.words + place.index) & watched : 0;
  /* The usual radius gets code with constant sizes. */
  return watched &
      (cleaning.radius == 1 ? open_and_close (raw, place, 1)
                            : open_and_close (raw, place, cleaning.radius));
}
