/* FGD on the GPU: four launches a frame. fgd-kernels.h gives the idea. */
#include "background/fgd/fgd-ops.h"
#include "background/fgd/fgd-kernels.h"

#include <string.h>

/* With the records, this stays within the 48 KiB that every GPU allows. */
#define MAX_STAGING_BYTES (44 * 1024)
#define MEASURE_BLOCKS_PER_SM 2

typedef struct
{
  CuvFgdState base;
  CuvFgdArguments arguments;
  guint staging_bytes;
} State;

static gint
staged_size (const State *state, CuvFgdKind kind)
{
  return CUV_FGD_STAGED_ENTRIES (state->base.shape.capacity[kind]) *
      cuv_fgd_entry_size (kind);
}

static void
lay_out_stores (State *state, CuvArena *arena)
{
  CuvFgdState *base = &state->base;
  gsize n_pixels = base->pitch * base->shape.height;

  /* Few pixels of a tile move at once, so half as many pair tables do. */
  state->staging_bytes = MIN (MAX_STAGING_BYTES,
      MAX (CUV_FGD_TILE * staged_size (state, CUV_FGD_COLORS),
          CUV_FGD_TILE / 2 * staged_size (state, CUV_FGD_PAIRS)));

  for (CuvFgdKind kind = 0; kind < CUV_FGD_N_TABLES; kind++) {
    CuvFgdStore *store = &state->arguments.stores[kind];
    gsize n_entries = n_pixels * base->shape.capacity[kind];

    store->capacity = base->shape.capacity[kind];
    store->n_staged = state->staging_bytes / staged_size (state, kind);
    store->heads = cuv_arena_take (arena, n_pixels * sizeof (CuvFgdHead));
    store->weights = cuv_arena_take (arena, n_entries * sizeof (CuvFgdWeights));
    store->keys = cuv_arena_take (arena, n_entries * sizeof (guint32));
    if (kind == CUV_FGD_PAIRS)
      store->key_ends = cuv_arena_take (arena, n_entries * sizeof (guint16));
  }
}

static gsize
cuda_lay_out (CuvFgdState *base)
{
  State *state = (State *) base;
  CuvFgdArguments *arguments = &state->arguments;
  gsize n_tiles = base->pitch / CUV_FGD_TILE * base->shape.height;
  gsize plane_size = n_tiles * sizeof (guint32);
  gsize image_size = plane_size * CUV_FGD_TILE;
  CuvArena arena = { base->memory, 0 };

  arguments->n_tiles = n_tiles;
  arguments->counters = cuv_arena_take (&arena, sizeof (CuvFgdCounters));
  arguments->background = cuv_arena_take (&arena, image_size);
  arguments->changed = cuv_arena_take (&arena, plane_size);
  arguments->backlog = cuv_arena_take (&arena, n_tiles);
  arguments->requests = cuv_arena_take (&arena, plane_size);
  for (gint age = 0; age < CUV_FGD_N_RECORDS; age++) {
    CuvFgdRecord *record = &arguments->records[age];

    record->pixels = cuv_arena_take (&arena, image_size);
    record->moved = cuv_arena_take (&arena, plane_size);
    record->foreground = cuv_arena_take (&arena, plane_size);
    record->n_foreground = cuv_arena_take (&arena, sizeof (guint32));
  }
  lay_out_stores (state, &arena);

  G_STATIC_ASSERT (offsetof (CuvFgdCounters, thresholds) == 0);
  base->thresholds = (guint32 *) arguments->counters;
  base->background = arguments->background;
  return arena.used;
}

static guint
count_quads (const State *state)
{
  return state->arguments.n_tiles * (CUV_FGD_TILE / 4);
}

/* A thread for each four pixels. */
static void
launch_on_quads (State *state, CUV_LAUNCH (CuvFgdArguments) kernel)
{
  CuvGrid grid = {
    .blocks = { CUV_DIV_UP (count_quads (state), CUV_FGD_QUAD_THREADS) },
    .threads = { CUV_FGD_QUAD_THREADS },
  };

  kernel (state->base.backend, grid, &state->arguments);
}

static void
cuda_start (CuvFgdState *base, const CuvFrame *frame)
{
  State *state = (State *) base;

  state->arguments.frame = *frame;
  launch_on_quads (state, cuv_fgd_start);
}

static void
cuda_classify (CuvFgdState *base, const CuvFgdRules *rules,
    const CuvFrame *frame, const CuvBits *foreground)
{
  State *state = (State *) base;
  CuvFgdArguments *arguments = &state->arguments;
  CuvGrid measure_grid = {
    .blocks = { MIN (CUV_DIV_UP (count_quads (state), CUV_FGD_MEASURE_THREADS),
        cuv_backend_get_n_workers (base->backend) * MEASURE_BLOCKS_PER_SM) },
    .threads = { CUV_FGD_MEASURE_THREADS },
  };
  /* A block for each tile whose turn it is, and as many for the requests. */
  CuvGrid visit_grid = {
    .blocks = { 2 * CUV_DIV_UP (arguments->n_tiles, CUV_FGD_PERIOD) },
    .threads = { CUV_FGD_TILE },
    .shared_bytes = state->staging_bytes,
  };

  arguments->frame = *frame;
  arguments->mask = *foreground;
  arguments->records[0].rules = *rules;
  cuv_fgd_measure (base->backend, measure_grid, arguments);
  launch_on_quads (state, cuv_fgd_flag);
  cuv_fgd_visit (base->backend, visit_grid, arguments);
}

static void
cuda_learn (
    CuvFgdState *base, const CuvFgdRules *rules, const CuvBits *foreground)
{
  State *state = (State *) base;
  CuvFgdArguments *arguments = &state->arguments;
  CuvFgdRecord oldest = arguments->records[CUV_FGD_N_RECORDS - 1];

  arguments->mask = *foreground;
  arguments->records[0].rules = *rules;
  launch_on_quads (state, cuv_fgd_record);

  memmove (&arguments->records[1], &arguments->records[0],
      (CUV_FGD_N_RECORDS - 1) * sizeof (CuvFgdRecord));
  arguments->records[0] = oldest;
  arguments->turn = (arguments->turn + 1) % CUV_FGD_PERIOD;
}

const CuvFgdOps cuv_fgd_cuda_ops = {
  .state_size = sizeof (State),
  .lay_out = cuda_lay_out,
  .start = cuda_start,
  .classify = cuda_classify,
  .learn = cuda_learn,
};
