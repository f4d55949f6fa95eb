/* Where a thread of the cleaner works, and the runs of its word. */
#pragma once

#include "device/warp.cuh"
#include "mask/cleaner-kernels.h"

/* Morphology's two patches, and after that the labels of a tile's runs. */
extern __shared__ uint32_t scratch[];

struct Place
{
  int tile, tile_x, tile_y;
  int column, row; /* in the tile */
  int word, y; /* in the frame */
  int index; /* in a plane */
  bool in_frame;
};

CUV_INLINE Place
find_place (const CuvCleanerArguments &args, int tile)
{
  const CuvBits &shape = args.cleaning.clean;
  Place place;

  place.tile = tile;
  place.tile_x = tile % args.tiles_across;
  place.tile_y = tile / args.tiles_across;
  place.column = threadIdx.x % CUV_TILE_WORDS;
  place.row = threadIdx.x / CUV_TILE_WORDS;
  place.word = place.tile_x * CUV_TILE_WORDS + place.column;
  place.y = place.tile_y * CUV_TILE_ROWS + place.row;
  place.index = place.y * shape.stride + place.word;
  place.in_frame = place.word < shape.stride && place.y < shape.height;
  return place;
}

/* The bits that stand for pixels, for a word in or outside the frame. */
CUV_INLINE uint32_t
get_inside (const CuvBits &shape, int word, int y)
{
  return word >= 0 && y >= 0 && y < shape.height
      ? cuv_bits_inside (&shape, word)
      : 0;
}

CUV_INLINE uint32_t
get_layer (
    const CuvBits &shape, CuvLayer layer, uint32_t foreground, int word, int y)
{
  return layer == CUV_LAYER_FOREGROUND
      ? foreground
      : ~foreground & get_inside (shape, word, y);
}

CUV_INLINE uint32_t
get_run_starts (uint32_t word)
{
  return word & ~(word << 1);
}

/* The number of @word's run that holds the lowest of @bits. */
CUV_INLINE int
get_run_number (uint32_t word, uint32_t bits)
{
  return __popc (get_run_starts (word) & (bits ^ (bits - 1))) - 1;
}

/* Calls @visit with the number and the bits of each run. */
template <typename Visit>
CUV_INLINE void
for_each_run (uint32_t word, Visit visit)
{
  for (int number = 0; word != 0; number++) {
    uint32_t rest = word & (word + (word & -word));

    visit (number, word ^ rest);
    word = rest;
  }
}

/* Calls @visit with the numbers of each two runs that touch. @other is @dx
 * words to the right of @word and @dy rows down, each from -1 to 1. */
template <typename Visit>
CUV_INLINE void
for_each_contact (
    uint32_t word, uint32_t other, int dx, int dy, CuvLayer layer, Visit visit)
{
  bool diagonals = layer == CUV_LAYER_FOREGROUND;

  if (other == 0 || (dx != 0 && dy != 0 && !diagonals))
    return;
  for_each_run (word, [&] (int number, uint32_t run) {
    uint32_t reach = dx < 0 ? run << 31
        : dx > 0            ? run >> 31
        : diagonals         ? run | run << 1 | run >> 1
                            : run;

    for (uint32_t starts = get_run_starts (other & reach); starts != 0;
         starts &= starts - 1)
      visit (number, get_run_number (other, starts));
  });
}
