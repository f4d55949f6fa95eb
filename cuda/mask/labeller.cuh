/* Connected components in one launch. Each tile finds its own parts. Of two
 * neighbouring tiles, the later one joins the parts across their seam, and the
 * last tile of all adds the parts up. No block waits for another. */
#pragma once

#include "mask/tile.cuh"

#define NO_NODE UINT32_MAX

/* For what other threads may be writing: bypasses registers and L1. */
template <typename Value>
CUV_INLINE Value
load_fresh (const Value *address)
{
  return *(const volatile Value *) address;
}

/* Links only ever move to lower numbers, so any interleaving is safe. */
CUV_INLINE uint32_t
find_root (uint32_t *links, uint32_t node)
{
  uint32_t parent = load_fresh (links + node);

  while (parent != node) {
    uint32_t grandparent = load_fresh (links + parent);

    if (grandparent != parent)
      atomicMin (links + node, grandparent);
    node = parent;
    parent = grandparent;
  }
  return node;
}

/* Returns the node that has stopped being a root, or NO_NODE. */
CUV_INLINE uint32_t
join (uint32_t *links, uint32_t a, uint32_t b)
{
  while (a != b) {
    uint32_t high = max (a, b), low = min (a, b);

    a = atomicCAS (links + high, high, low);
    if (a == high)
      return high;
    a = find_root (links, a);
    b = find_root (links, low);
  }
  return NO_NODE;
}

CUV_INLINE void
add_size (CuvComponentSize *sum, const CuvComponentSize &size)
{
  atomicMin (&sum->first, size.first);
  atomicMin (&sum->left, size.left);
  atomicMax (&sum->right, size.right);
  atomicMax (&sum->bottom, size.bottom);
  atomicAdd (&sum->area, size.area);
}

/* A block's shared state. */
struct Tile
{
  uint32_t words[CUV_TILE_THREADS];
  CuvComponentSize sizes[CUV_TILE_THREADS];
  uint32_t n_parts, first_part;
  uint32_t neighbors[3][3]; /* values of the seams, by dy + 1 and dx + 1 */
};

/* Keeps the first runs of a warp's words in different banks. */
CUV_INLINE uint32_t
get_node (int thread, int run)
{
  return run * CUV_TILE_THREADS + thread;
}

CUV_INLINE void
join_runs (const Tile &tile, const Place &place, CuvLayer layer, int dx, int dy)
{
  int own = threadIdx.x, other = own + dy * CUV_TILE_WORDS + dx;

  if (place.row + dy < 0 || place.column + dx < 0 ||
      place.column + dx >= CUV_TILE_WORDS)
    return;
  for_each_contact (tile.words[own], tile.words[other], dx, dy, layer,
      [&] (int run, int other_run) {
        join (scratch, get_node (own, run), get_node (other, other_run));
      });
}

CUV_INLINE uint16_t *
get_root_parts ()
{
  return (uint16_t *) (scratch + CUV_MAX_TILE_RUNS);
}

/* Leaves each run linked straight to a root, and each root with a number. */
CUV_INLINE void
find_parts (Tile &tile, const Place &place, CuvLayer layer, uint32_t word)
{
  tile.words[threadIdx.x] = word;
  if (threadIdx.x == 0)
    tile.n_parts = 0;
  for_each_run (word, [&] (int run, uint32_t) {
    scratch[get_node (threadIdx.x, run)] = get_node (threadIdx.x, run);
  });
  __syncthreads ();

  join_runs (tile, place, layer, 0, -1);
  join_runs (tile, place, layer, -1, 0);
  /* Corners matter only where the word above does not already connect them. */
  if (place.row > 0) {
    uint32_t open = word & ~tile.words[threadIdx.x - CUV_TILE_WORDS];

    if (open & 1)
      join_runs (tile, place, layer, -1, -1);
    if (open >> 31)
      join_runs (tile, place, layer, 1, -1);
  }
  __syncthreads ();

  for_each_run (word, [&] (int run, uint32_t) {
    uint32_t node = get_node (threadIdx.x, run);
    uint32_t root = find_root (scratch, node);

    if (root == node)
      get_root_parts ()[node] = atomicAdd (&tile.n_parts, 1);
    else
      atomicMin (scratch + node, root);
  });
  __syncthreads ();
}

/* Measures the tile's parts from number @first on, one for each thread. */
CUV_INLINE void
measure_parts (const CuvCleanerArguments &args, Tile &tile, const Place &place,
    uint32_t word, uint32_t first)
{
  uint32_t unwatched = word != 0
      ? word & ~cuv_cleaning_get_watched (&args.cleaning, place.index)
      : 0;

  for_each_run (word, [&] (int run, uint32_t bits) {
    uint32_t part = get_root_parts ()[scratch[get_node (threadIdx.x, run)]];
    CuvComponentSize size = cuv_component_of_run (
        place.word * 32 + __ffs (bits) - 1, place.y, __popc (bits));

    if (part - first >= CUV_TILE_THREADS)
      return;
    if (bits & unwatched)
      cuv_component_mark_open (&size);
    add_size (&tile.sizes[part - first], size);
    args.labels.run_parts[place.index * CUV_MAX_WORD_RUNS + run] = part;
  });
}

CUV_INLINE void
store_parts (const CuvCleanerArguments &args, Tile &tile, const Place &place,
    uint32_t word)
{
  /* Asked for early, and not needed until the parts are measured. */
  uint32_t first_part = threadIdx.x == 0
      ? atomicAdd (&args.counters->next_part, tile.n_parts)
      : 0;

  for (uint32_t first = 0; first < tile.n_parts; first += CUV_TILE_THREADS) {
    tile.sizes[threadIdx.x] = { UINT32_MAX, UINT32_MAX, 0, 0, 0 };
    __syncthreads ();
    measure_parts (args, tile, place, word, first);
    if (threadIdx.x == 0)
      args.labels.first_parts[place.tile] = tile.first_part = first_part;
    __syncthreads ();

    if (first + threadIdx.x < tile.n_parts) {
      uint32_t part = tile.first_part + first + threadIdx.x;

      args.labels.roots[part] = part;
      args.labels.sizes[part] = tile.sizes[threadIdx.x];
    }
  }
  __syncthreads ();
}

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
    __threadfence ();
  }
  tile.neighbors[direction / 3][direction % 3] = met;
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
join_across (const CuvCleanerArguments &args, const Tile &tile,
    const Place &place, CuvLayer layer, Crossing crossing)
{
  const CuvBits &clean = args.cleaning.clean;
  const CuvLabels &labels = args.labels;
  int own = crossing.row * CUV_TILE_WORDS + crossing.column;
  int column = crossing.column + crossing.dx, row = crossing.row + crossing.dy;
  int word = place.tile_x * CUV_TILE_WORDS + column;
  int y = place.tile_y * CUV_TILE_ROWS + row;
  int index = y * clean.stride + word;
  uint32_t met = tile.neighbors[get_side (row, CUV_TILE_ROWS)]
                               [get_side (column, CUV_TILE_WORDS)];

  if (met == 0 || tile.words[own] == 0 || get_inside (clean, word, y) == 0)
    return;
  for_each_contact (tile.words[own],
      get_layer (clean, layer, load_fresh (clean.words + index), word, y),
      crossing.dx, crossing.dy, layer, [&] (int run, int other_run) {
        uint32_t joined = join (labels.roots,
            tile.first_part + get_root_parts ()[scratch[get_node (own, run)]],
            met - 1 +
                load_fresh (
                    labels.run_parts + index * CUV_MAX_WORD_RUNS + other_run));

        if (joined != NO_NODE)
          labels.joined[atomicAdd (&args.counters->n_joined, 1)] = joined;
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
    __threadfence ();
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
