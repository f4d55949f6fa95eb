/* The components of one tile, by union-find on its runs in shared memory. */
#pragma once

#include "mask/tile.cuh"

#define NO_NODE UINT32_MAX

/* For what other threads write in this launch: bypasses registers and L1. */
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
  CuvPartPair pairs[CUV_TILE_THREADS]; /* a hash table */
  uint32_t neighbors[9]; /* values of the seams, in reading order */
};

/* In reading order. */
CUV_INLINE uint32_t
get_node (int thread, int run)
{
  return thread * CUV_WORD_NODES + run;
}

CUV_INLINE uint32_t
get_neighbor (const Tile &tile, const Place &place, int dx, int dy)
{
  bool in_tile = place.row + dy >= 0 && place.column + dx >= 0 &&
      place.column + dx < CUV_TILE_WORDS;

  return in_tile ? tile.words[threadIdx.x + dy * CUV_TILE_WORDS + dx] : 0;
}

/* Links each run to one earlier run that it touches, or else to itself. */
CUV_INLINE void
link_runs (const Tile &tile, const Place &place, uint32_t word)
{
  uint32_t above = get_neighbor (tile, place, 0, -1);
  uint32_t left = get_neighbor (tile, place, -1, 0);

  for_each_run (word, [&] (int run, uint32_t bits) {
    uint32_t node = get_node (threadIdx.x, run), parent = node;

    if (bits & left >> 31)
      parent = get_node (threadIdx.x - 1, get_run_number (left, 1U << 31));
    if (bits & above)
      parent = get_node (
          threadIdx.x - CUV_TILE_WORDS, get_run_number (above, bits & above));
    scratch[node] = parent;
  });
}

/* Links each run straight to its root. All threads shorten their links at
 * once, so each round halves a chain. */
CUV_INLINE void
flatten_links (uint32_t word)
{
  uint32_t *own = scratch + get_node (threadIdx.x, 0);
  int n_runs = __popc (get_run_starts (word));
  bool changed;

  do {
    changed = false;
#pragma unroll 1
    for (int run = 0; run < n_runs; run++) {
      uint32_t parent = load_fresh (own + run);
      uint32_t grandparent = load_fresh (scratch + parent);

      if (grandparent != parent) {
        atomicMin (own + run, grandparent);
        changed = true;
      }
    }
  } while (__any_sync (ALL_LANES, changed));
}

/* Joins runs to the three words above and the one on the left. */
CUV_INLINE void
join_runs (const Tile &tile, const Place &place, CuvLayer layer, uint32_t word)
{
  uint32_t above = get_neighbor (tile, place, 0, -1);
  uint32_t corner = get_neighbor (tile, place, -1, -1) >> 31;
  /* Contacts that the word above makes anyway are left out. */
  uint32_t needed = (word & ~above & 1) | 2 | (word & ~above) >> 31 << 2 |
      (word & ~(above & corner) & 1) << 3;

#pragma unroll 1
  for (int direction = 0; direction < 4; direction++) {
    int dx = direction % 3 - 1, dy = direction / 3 - 1;
    int own = threadIdx.x, other = own + dy * CUV_TILE_WORDS + dx;

    if (needed >> direction & 1)
      for_each_contact (word, get_neighbor (tile, place, dx, dy), dx, dy, layer,
          [&] (int run, int other_run) {
            join (scratch, load_fresh (scratch + get_node (own, run)),
                load_fresh (scratch + get_node (other, other_run)));
          });
    /* Reunites the lanes, whose searches differ in length. */
    __syncwarp ();
  }
}

CUV_INLINE uint16_t *
get_root_parts ()
{
  return (uint16_t *) (scratch + CUV_TILE_NODES);
}

/* Leaves each run linked straight to a root, and each root with a number. */
CUV_INLINE void
find_parts (Tile &tile, const Place &place, CuvLayer layer, uint32_t word)
{
  tile.words[threadIdx.x] = word;
  if (threadIdx.x == 0)
    tile.n_parts = 0;
  /* A thread reads its neighbours' words. */
  __syncthreads ();
  link_runs (tile, place, word);
  /* Every run has a link before any is followed. */
  __syncthreads ();
  /* Most runs now know their root, which spares the joins long searches. */
  flatten_links (word);
  /* The joins start from flat links. */
  __syncthreads ();
  join_runs (tile, place, layer, word);
  /* Roots are final only after every thread's joins. */
  __syncthreads ();
  flatten_links (word);

  for_each_run (word, [&] (int run, uint32_t) {
    uint32_t node = get_node (threadIdx.x, run);

    if (scratch[node] == node)
      get_root_parts ()[node] = atomicAdd (&tile.n_parts, 1);
  });
  /* Every root has its number before a run asks for it. */
  __syncthreads ();
}

CUV_INLINE uint32_t
get_part (int thread, int run)
{
  return get_root_parts ()[scratch[get_node (thread, run)]];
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
    uint32_t part = get_part (threadIdx.x, run);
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
    /* The sizes are cleared before any run adds to them. */
    __syncthreads ();
    measure_parts (args, tile, place, word, first);
    if (threadIdx.x == 0)
      args.labels.first_parts[place.tile] = tile.first_part = first_part;
    /* The sizes are complete, and all see the first part's number. */
    __syncthreads ();

    if (first + threadIdx.x < tile.n_parts) {
      uint32_t part = tile.first_part + first + threadIdx.x;

      args.labels.roots[part] = part;
      args.labels.sizes[part] = tile.sizes[threadIdx.x];
    }
  }
  /* All parts are stored before the tile shows itself to its neighbours. */
  __syncthreads ();
}
