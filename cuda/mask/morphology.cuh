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
  const int max_words = CUV_PATCH_WORDS (CUV_MAX_MORPHOLOGY_RADIUS);
  int column = threadIdx.x % max_words;

  if (column >= patch.n_words)
    return;
#pragma unroll 3
  for (int row = trim + threadIdx.x / max_words; row < patch.n_rows - trim;
       row += CUV_TILE_THREADS / max_words)
    visit (column, row);
}

/* Loads the complement. Returns whether this thread saw any foreground. */
CUV_INLINE bool
load_patch (const Patch &patch, const CuvBits &raw, uint32_t *to)
{
  uint32_t any = 0;

  for_each_patch_word (patch, 0, [&] (int column, int row) {
    int word = patch.first_word + column, y = patch.first_y + row;
    uint32_t inside = get_inside (raw, word, y);
    uint32_t bits = inside ? __ldg (raw.words + (y * raw.stride + word)) : 0;

    to[row * patch.n_words + column] = ~bits & inside;
    any |= bits;
  });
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
  const int last_step = CUV_MORPHOLOGY_STEPS - 1;
  const Patch patch = { radius, CUV_PATCH_WORDS (radius),
    CUV_PATCH_ROWS (radius),
    place.tile_x * CUV_TILE_WORDS - CUV_MARGIN_WORDS (radius),
    place.tile_y * CUV_TILE_ROWS - CUV_MARGIN_ROWS (radius) };
  uint32_t *patches[] = { scratch, scratch + patch.n_words * patch.n_rows };

  if (!__syncthreads_or (load_patch (patch, raw, patches[0])))
    return 0;
#pragma unroll
  for (int step = 0; step < last_step; step++) {
    for_each_patch_word (patch, (step + 1) * radius, [&] (int column, int row) {
      patches[(step + 1) % 2][row * patch.n_words + column] =
          run_step (patch, raw, patches[step % 2], step, column, row);
    });
    __syncthreads ();
  }
  return run_step (patch, raw, patches[last_step % 2], last_step,
      place.word - patch.first_word, place.y - patch.first_y);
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
  /* The usual radius gets code without loops. */
  return watched &
      (cleaning.radius == 1 ? open_and_close (raw, place, 1)
                            : open_and_close (raw, place, cleaning.radius));
}
