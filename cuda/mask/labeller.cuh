/* Connected components in one launch. Each tile finds its own parts. Of two
 * neighbouring tiles, the later one joins the parts across their seam, and the
 * last tile of all adds the parts up. No block waits for another. */
#pragma once

#include "mask/parts.cuh"

/* Announces this tile at its eight seams, and learns who was there first. */
CUV_INLINE void
meet_neighbors (const CuvCleanerArguments &args, Tile &tile, const Place &place)
{
  int direction = threadIdx.x; /* in reading order, with 4 in the middle */
  int x = place.tile_x + direction % 3 - 1;
  int y = place.tile_y + direction / 3 - 1;
  uint32_t met = 0;

  if (direction >= 9)
    return;
  if (direction != 4 && x >= 0 && x < args.tiles_across && y >= 0 &&
      y < args.tiles_down) {
    int seam = min (place.tile, y * args.tiles_across + x) * CUV_TILE_SEAMS +
        abs (direction - 4) - 1;

    __threadfence ();
    met = atomicExch (args.labels.seams + seam, 1 + tile.first_part);
  }
  tile.neighbors[direction] = met;
}

/* A word on a tile's rim, and the way from it to a word of another tile. */
struct Crossing
{
  int column, row, dx, dy;
};

#define ROW_CROSSINGS (3 * CUV_TILE_WORDS)
#define COLUMN_CROSSINGS (3 * CUV_TILE_ROWS)
#define N_CROSSINGS (2 * ROW_CROSSINGS + 2 * COLUMN_CROSSINGS)
static_assert (N_CROSSINGS <= CUV_TILE_THREADS, "a thread takes one crossing");

CUV_INLINE Crossing
get_crossing (int number)
{
  int slant = number % 3 - 1, along = number / 3;

  if (along < CUV_TILE_ROWS)
    return { 0, along, -1, slant };
  along -= CUV_TILE_ROWS;
  if (along < CUV_TILE_ROWS)
    return { CUV_TILE_WORDS - 1, along, 1, slant };
  along -= CUV_TILE_ROWS;
  if (along < CUV_TILE_WORDS)
    return { along, 0, slant, -1 };
  return { along - CUV_TILE_WORDS, CUV_TILE_ROWS - 1, slant, 1 };
}

/* 0 before a tile, 1 in it, and 2 after it. */
CUV_INLINE int
get_side (int position, int size)
{
  return (position >= 0) + (position >= size);
}

/* Two parts touch all along a seam, but one thread is enough to join them. */
CUV_INLINE void
join_parts (const CuvCleanerArguments &args, Tile &tile, uint32_t part,
    int direction, uint32_t other_part)
{
  uint32_t pair =
      (part * CUV_TILE_NODES + other_part) * 9 + (uint32_t) direction;
  uint32_t joined;

  if (atomicExch (&tile.pairs[pair % N_PAIRS], pair) == pair)
    return;
  joined = join (args.labels.roots, tile.first_part + part,
      tile.neighbors[direction] - 1 + other_part);
  if (joined != NO_NODE)
    args.labels.joined[atomicAdd (&args.counters->n_joined, 1)] = joined;
}

CUV_INLINE void
join_across (const CuvCleanerArguments &args, Tile &tile, const Place &place,
    CuvLayer layer, Crossing crossing)
{
  const CuvBits &clean = args.cleaning.clean;
  int own = crossing.row * CUV_TILE_WORDS + crossing.column;
  int column = crossing.column + crossing.dx, row = crossing.row + crossing.dy;
  int word = place.tile_x * CUV_TILE_WORDS + column;
  int y = place.tile_y * CUV_TILE_ROWS + row;
  int index = y * clean.stride + word;
  int direction =
      get_side (row, CUV_TILE_ROWS) * 3 + get_side (column, CUV_TILE_WORDS);

  if (tile.neighbors[direction] == 0 || tile.words[own] == 0 ||
      get_inside (clean, word, y) == 0)
    return;
  for_each_contact (tile.words[own],
      get_layer (clean, layer, load_fresh (clean.words + index), word, y),
      crossing.dx, crossing.dy, layer, [&] (int run, int other_run) {
        join_parts (args, tile, get_part (own, run), direction,
            load_fresh (
                args.labels.run_parts + index * CUV_MAX_WORD_RUNS + other_run));
      });
}

CUV_INLINE bool
is_last_tile (const CuvCleanerArguments &args)
{
  bool last = false;

  __syncthreads ();
  if (threadIdx.x == 0) {
    __threadfence ();
    last = atomicInc (&args.counters->finished_tiles, gridDim.x - 1) ==
        gridDim.x - 1;
  }
  return __syncthreads_or (last);
}

/* Links each part straight to its root, which gets the component's size. */
CUV_INLINE void
add_up_parts (const CuvCleanerArguments &args)
{
  const CuvLabels &labels = args.labels;
  CuvCleanerCounters *counters = args.counters;
  uint32_t n_joined = load_fresh (&counters->n_joined);
  uint32_t n_parts = load_fresh (&counters->next_part);

  for (uint32_t i = threadIdx.x; i < n_joined; i += CUV_TILE_THREADS) {
    uint32_t part = load_fresh (labels.joined + i);
    const volatile CuvComponentSize *stored = labels.sizes + part;
    CuvComponentSize size = { stored->first, stored->left, stored->right,
      stored->bottom, stored->area };
    uint32_t root = find_root (labels.roots, part);

    atomicMin (labels.roots + part, root);
    add_size (labels.sizes + root, size);
  }
  for (uint32_t i = threadIdx.x; i < gridDim.x * CUV_TILE_SEAMS;
       i += CUV_TILE_THREADS)
    labels.seams[i] = 0;

  __syncthreads ();
  if (threadIdx.x == 0) {
    counters->n_parts = n_parts;
    counters->next_part = counters->n_joined = 0;
  }
}

/* All of a block calls this, with the clean plane's word already stored. */
CUV_INLINE void
label_word (const CuvCleanerArguments &args, const Place &place, uint32_t clean)
{
  __shared__ Tile tile;
  CuvLayer layer = args.cleaning.layers[args.pass];
  uint32_t word =
      get_layer (args.cleaning.clean, layer, clean, place.word, place.y);

  if (__syncthreads_or (word != 0)) {
    find_parts (tile, place, layer, word);
    store_parts (args, tile, place, word);
    meet_neighbors (args, tile, place);
    __syncthreads ();
    if (threadIdx.x < N_CROSSINGS)
      join_across (args, tile, place, layer, get_crossing (threadIdx.x));
  }
  if (is_last_tile (args))
    add_up_parts (args);
}

/* In a later launch: the clean word, without the components that have to go. */
CUV_INLINE uint32_t
filter_word (const CuvCleanerArguments &args, const Place &place)
{
  const CuvCleaning &cleaning = args.cleaning;
  const CuvLabels &labels = args.labels;
  CuvLayer layer = cleaning.layers[args.pass];
  uint32_t first_part = labels.first_parts[place.tile];
  uint32_t clean = place.in_frame ? cleaning.clean.words[place.index] : 0;

  for_each_run (get_layer (cleaning.clean, layer, clean, place.word, place.y),
      [&] (int run, uint32_t bits) {
        uint32_t part = first_part +
            labels.run_parts[place.index * CUV_MAX_WORD_RUNS + run];

        if (cuv_cleaning_removes (
                &cleaning, layer, labels.sizes + labels.roots[part]))
          clean ^= bits;
      });
  return clean;
}
