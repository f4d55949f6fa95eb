/* Connected components in one launch. Each tile finds its own parts. Of two
 * neighbouring tiles, the later one lists the parts that touch across their
 * seam, and the last tile of all joins them. No block waits for another. */
#pragma once

#include "device/last-block.cuh"
#include "mask/parts.cuh"

#define NO_PAIR 0 /* no part touches itself */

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

    /* The tile's parts are out before a neighbour can learn of it. */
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

CUV_INLINE void
list_pair (const CuvCleanerArguments &args, CuvPartPair pair)
{
  if (pair != NO_PAIR)
    args.labels.pairs[atomicAdd (&args.counters->n_pairs, 1)] = pair;
}

/* Two parts touch all along a seam, so pairs wait in a table that swallows
 * repeats, until another pair needs their place. */
CUV_INLINE void
note_pair (
    const CuvCleanerArguments &args, Tile &tile, uint32_t part, uint32_t other)
{
  CuvPartPair pair = (CuvPartPair) other << 32 | part;
  CuvPartPair earlier =
      atomicExch (&tile.pairs[(part * 37 + other) % CUV_TILE_THREADS], pair);

  if (earlier != pair)
    list_pair (args, earlier);
}

CUV_INLINE void
find_pairs (const CuvCleanerArguments &args, Tile &tile, const Place &place,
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
        note_pair (args, tile, tile.first_part + get_part (own, run),
            tile.neighbors[direction] - 1 +
                load_fresh (args.labels.run_parts + index * CUV_MAX_WORD_RUNS +
                    other_run));
      });
}

/* Replaces each pair by the part that stopped being a root, or by NO_NODE. */
CUV_INLINE void
join_pairs (CuvPartPair *pairs, uint32_t n_pairs, uint32_t *links)
{
#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < n_pairs; i += CUV_TILE_THREADS) {
    CuvPartPair pair = load_fresh (pairs + i);

    pairs[i] = join (links, (uint32_t) pair, (uint32_t) (pair >> 32));
  }
}

/* Links each part straight to its root, which gets the component's size. */
CUV_INLINE void
add_up_parts (const CuvLabels &labels, uint32_t n_pairs, uint32_t *links)
{
#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < n_pairs; i += CUV_TILE_THREADS) {
    uint32_t part = (uint32_t) labels.pairs[i];

    if (part != NO_NODE) {
      const volatile CuvComponentSize *stored = labels.sizes + part;
      CuvComponentSize size = { stored->first, stored->left, stored->right,
        stored->bottom, stored->area };
      uint32_t root = find_root (links, part);

      atomicMin (labels.roots + part, root);
      add_size (labels.sizes + root, size);
    }
  }
}

CUV_INLINE void
finish_components (const CuvCleanerArguments &args)
{
  const CuvLabels &labels = args.labels;
  CuvCleanerCounters *counters = args.counters;
  uint32_t n_pairs = load_fresh (&counters->n_pairs);
  uint32_t n_parts = load_fresh (&counters->next_part);
  /* Following links is all latency, so they are kept close if they fit. */
  bool fit = n_parts <= CUV_TILE_NODES;
  uint32_t *links = fit ? scratch : labels.roots;

#pragma unroll 1
  for (uint32_t i = threadIdx.x; fit && i < n_parts; i += CUV_TILE_THREADS)
    scratch[i] = i;
#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < gridDim.x * CUV_TILE_SEAMS;
       i += CUV_TILE_THREADS)
    labels.seams[i] = 0;
  /* The links are ready, and all have read the counters that are reset next. */
  __syncthreads ();

  if (threadIdx.x == 0) {
    counters->n_parts = n_parts;
    counters->next_part = counters->n_pairs = 0;
  }
  join_pairs (labels.pairs, n_pairs, links);
  /* Roots are final only after every thread's joins. */
  __syncthreads ();
  add_up_parts (labels, n_pairs, links);
}

/* All of a block calls this, with the clean plane's word already stored. */
CUV_INLINE void
label_word (const CuvCleanerArguments &args, const Place &place, uint32_t clean)
{
  __shared__ Tile tile;
  CuvLayer layer = args.cleaning.layers[args.pass];
  uint32_t word =
      get_layer (args.cleaning.clean, layer, clean, place.word, place.y);

  /* Skips an empty tile. Also, morphology is done with the scratch. */
  if (__syncthreads_or (word != 0)) {
    find_parts (tile, place, layer, word);
    store_parts (args, tile, place, word);
    tile.pairs[threadIdx.x] = NO_PAIR;
    meet_neighbors (args, tile, place);
    /* The neighbours are known, and the table of pairs is empty. */
    __syncthreads ();
    if (threadIdx.x < N_CROSSINGS)
      find_pairs (args, tile, place, layer, get_crossing (threadIdx.x));
    /* No pair can still enter the table. */
    __syncthreads ();
    list_pair (args, tile.pairs[threadIdx.x]);
  }
  if (is_last_block (&args.counters->finished_tiles))
    finish_components (args);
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
