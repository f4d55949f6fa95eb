/* Visits to FGD's tables. A block is one warp, with a lane for each pixel of a
 * tile. The lane copies its table to shared memory, teaches it the frames that
 * it has missed, consults it, and copies it back. */
#include "background/fgd/fgd-kernels.h"
#include "device/warp.cuh"

/* Entries that a lane fetches before it waits for any. */
#define BATCH 8

/* What a lane knows of its pixel. Bit n of a set is the frame of age n. */
struct Visit
{
  uint32_t tile, lane;
  const uint32_t *colors; /* by age, CUV_FGD_TILE apart */
  uint32_t missed; /* frames to learn from */
  uint32_t moved, foreground, forced;
  bool changed;
};

CUV_INLINE CuvFgdKey
get_key (const Visit *visit, int age)
{
  return { visit->colors[age * CUV_FGD_TILE],
    visit->colors[(age + 1) * CUV_FGD_TILE] };
}

/* Lane n reads the bit planes of age n, and hands each lane its bits. */
CUV_INLINE Visit
read_records (const CuvFgdArguments *arguments, uint32_t tile, uint32_t *colors)
{
  uint32_t lane = threadIdx.x;
  uint32_t backlog = arguments->backlog[tile];
  const CuvFgdRecord *own = &arguments->records[min (lane, CUV_FGD_PERIOD)];
  uint32_t moved = own->moved[tile], foreground = own->foreground[tile];
  bool forced = cuv_fgd_forces_training (lane > 0 ? *own->n_foreground : 0,
      arguments->mask.width, arguments->mask.height);
  Visit visit = { tile, lane, colors + lane };
  uint32_t pixels[CUV_FGD_N_RECORDS];

  visit.changed = arguments->changed[tile] >> lane & 1;
#pragma unroll
  for (uint32_t age = 0; age < CUV_FGD_N_RECORDS; age++)
    pixels[age] = age <= backlog + 1
        ? arguments->records[age].pixels[tile * CUV_FGD_TILE + lane]
        : 0;
#pragma unroll
  for (uint32_t age = 0; age < CUV_FGD_N_RECORDS; age++)
    colors[age * CUV_FGD_TILE + lane] = pixels[age];

#pragma unroll
  for (int age = 0; age <= CUV_FGD_PERIOD; age++) {
    visit.moved |= (__shfl_sync (ALL_LANES, moved, age) >> lane & 1) << age;
    visit.foreground |= (__shfl_sync (ALL_LANES, foreground, age) >> lane & 1)
        << age;
  }
  visit.missed = __ballot_sync (
      ALL_LANES, lane > 0 && lane <= backlog && !own->rules.frozen);
  visit.forced = __ballot_sync (ALL_LANES, forced) & visit.missed;
  return visit;
}

CUV_INLINE size_t
first_entry (const CuvFgdStore *store, const Visit *visit)
{
  return (size_t) visit->tile * store->capacity * CUV_FGD_TILE + visit->lane;
}

CUV_INLINE void
fetch_entries (const CuvFgdStore *store, size_t first, CuvFgdTable *table)
{
  bool pairs = table->kind == CUV_FGD_PAIRS;

  for (int slot = 0; slot < table->count; slot += BATCH) {
    size_t at = first + (size_t) slot * CUV_FGD_TILE;
    CuvFgdWeights weights[BATCH];
    uint32_t keys[BATCH], ends[BATCH];

#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      if (slot + i < table->count) {
        weights[i] = (store->weights + at)[i * CUV_FGD_TILE];
        keys[i] = (store->keys + at)[i * CUV_FGD_TILE];
        ends[i] = pairs ? (store->key_ends + at)[i * CUV_FGD_TILE] : 0;
      }
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      if (slot + i < table->count)
        cuv_fgd_table_put (table, slot + i,
            { pairs ? keys[i] & 0xffffff : keys[i],
                ends[i] << 8 | keys[i] >> 24 },
            weights[i]);
  }
}

CUV_INLINE void
return_entries (
    const CuvFgdStore *store, size_t first, const CuvFgdTable *table)
{
  for (int slot = 0; slot < table->count; slot++) {
    CuvFgdKey key = cuv_fgd_table_get_key (table, slot);

    (store->weights + first)[slot * CUV_FGD_TILE] = table->weights[slot];
    (store->keys + first)[slot * CUV_FGD_TILE] = key.color | key.previous << 24;
    if (table->kind == CUV_FGD_PAIRS)
      (store->key_ends + first)[slot * CUV_FGD_TILE] = key.previous >> 8;
  }
}

/* The frames that may change a table. */
CUV_INLINE uint32_t
find_lessons (const Visit *visit, CuvFgdKind kind, bool trained)
{
  uint32_t lessons = trained ? 0 : visit->forced;

  if (cuv_fgd_table_takes (kind, trained, true))
    lessons |= visit->moved;
  if (cuv_fgd_table_takes (kind, trained, false))
    lessons |= ~visit->moved;
  return lessons & visit->missed;
}

CUV_INLINE void
catch_up (const CuvFgdArguments *arguments, const Visit *visit,
    uint32_t lessons, CuvFgdTable *table)
{
  while (lessons) {
    int age = 31 - __clz (lessons);

    lessons ^= 1U << age;
    table->trained |= visit->forced >> age & 1;
    if (cuv_fgd_table_takes (
            table->kind, table->trained, visit->moved >> age & 1))
      cuv_fgd_table_learn (table, &arguments->records[age].rules,
          get_key (visit, age), visit->foreground >> age & 1);
  }
}

/* Place number @place of shared memory, as an empty table. */
CUV_INLINE CuvFgdTable
stage_table (const CuvFgdStore *store, CuvFgdKind kind, int place)
{
  extern __shared__ CuvFgdWeights staging[];
  int n_entries = CUV_FGD_STAGED_ENTRIES (store->capacity);
  CuvFgdTable table = { kind, store->capacity };

  table.weights = staging + place * n_entries;
  table.colors =
      (uint32_t *) (staging + store->n_staged * n_entries) + place * n_entries;
  table.previous = table.colors + store->n_staged * n_entries;
  return table;
}

/* Returns whether the table makes the pixel foreground. */
CUV_INLINE bool
visit_table (const CuvFgdArguments *arguments, const Visit *visit,
    CuvFgdKind kind, CuvFgdHead head)
{
  const CuvFgdStore *store = &arguments->stores[kind];
  uint32_t lessons = find_lessons (visit, kind, head.trained);
  bool decides =
      visit->changed && (visit->moved & 1) == (kind == CUV_FGD_PAIRS);
  bool busy = lessons || decides, foreground = false;
  uint32_t queue = __ballot_sync (ALL_LANES, busy);
  int place = __popc (queue & ((1U << visit->lane) - 1));

  for (int served = 0; served < __popc (queue); served += store->n_staged) {
    if (busy && place >= served && place < served + store->n_staged) {
      CuvFgdTable table = stage_table (store, kind, place - served);

      cuv_fgd_table_set_head (&table, head);
      fetch_entries (store, first_entry (store, visit), &table);
      catch_up (arguments, visit, lessons, &table);
      if (lessons) {
        return_entries (store, first_entry (store, visit), &table);
        store->heads[visit->tile * CUV_FGD_TILE + visit->lane] =
            cuv_fgd_table_get_head (&table);
      }
      foreground = decides &&
          cuv_fgd_table_finds_foreground (
              &table, &arguments->records[0].rules, get_key (visit, 0));
    }
    /* The next lanes in the queue reuse these places. */
    __syncwarp ();
  }
  return foreground;
}

CUV_INLINE void
visit_tile (const CuvFgdArguments *arguments, uint32_t tile)
{
  __shared__ uint32_t colors[CUV_FGD_N_RECORDS * CUV_FGD_TILE];
  uint32_t pixel = tile * CUV_FGD_TILE + threadIdx.x;
  CuvFgdHead color_head = arguments->stores[CUV_FGD_COLORS].heads[pixel];
  CuvFgdHead pair_head = arguments->stores[CUV_FGD_PAIRS].heads[pixel];
  Visit visit = read_records (arguments, tile, colors);
  bool foreground = visit_table (arguments, &visit, CUV_FGD_COLORS, color_head);

  foreground |= visit_table (arguments, &visit, CUV_FGD_PAIRS, pair_head);

  uint32_t word = __ballot_sync (ALL_LANES, foreground);

  if (visit.lane == 0) {
    arguments->backlog[tile] = 0;
    if (word) {
      arguments->mask.words[tile] = word;
      atomicAdd (arguments->records[0].n_foreground, (uint32_t) __popc (word));
    }
  }
}

/* Visits the tiles whose turn it is, and then those that asked. A block owns
 * one tile at a time, and a thread one pixel's tables. */
extern "C" __global__ void
__launch_bounds__ (CUV_FGD_TILE)
    cuv_fgd_visit (const __grid_constant__ CuvFgdArguments arguments)
{
  uint32_t n_due = (arguments.n_tiles + CUV_FGD_PERIOD - 1 - arguments.turn) /
      CUV_FGD_PERIOD;
  uint32_t n_visits = n_due + arguments.counters->n_requests;

  for (uint32_t i = blockIdx.x; i < n_visits; i += gridDim.x)
    visit_tile (&arguments,
        i < n_due ? i * CUV_FGD_PERIOD + arguments.turn
                  : arguments.requests[i - n_due]);
}
