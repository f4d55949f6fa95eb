/* FGD on the CPU: each pixel's entries lie together, and are updated in place
 * in every frame. */
#include "background/fgd/fgd-ops.h"
#include "device/vector.h"

#include <string.h>

#define ROWS_AT_ONCE 8
#define PREFETCH_PIXELS 8
#define CACHE_LINE 64

typedef struct
{
  CuvFgdHead *heads;
  guint8 *entries; /* for each pixel: weights, colours, previous colours */
} Tables;

typedef guint32 Histograms[CUV_FGD_N_HISTOGRAMS][CUV_FGD_BINS];

typedef struct
{
  CuvFgdState base;
  guint32 *current, *previous;
  Tables tables[CUV_FGD_N_TABLES];
  gint n_foreground; /* of the raw mask; atomic */
} State;

typedef struct
{
  State *state;
  const CuvFgdRules *rules;
  const CuvFrame *frame;
  const CuvBits *foreground;
  Histograms *histograms; /* one set for each worker */
} Pass;

CUV_INLINE gsize
padded_capacity (const State *state, CuvFgdKind kind)
{
  return CUV_ROUND_UP (
      (gsize) state->base.shape.capacity[kind], CUV_FGD_KEYS_AT_ONCE);
}

CUV_INLINE gsize
table_size (const State *state, CuvFgdKind kind)
{
  return state->base.shape.capacity[kind] * sizeof (CuvFgdWeights) +
      padded_capacity (state, kind) *
      (cuv_fgd_entry_size (kind) - sizeof (CuvFgdWeights));
}

static gsize
cpu_lay_out (CuvFgdState *base)
{
  State *state = (State *) base;
  gsize n_pixels = base->pitch * base->shape.height;
  gsize image_size = n_pixels * sizeof (guint32);
  CuvArena arena = { base->memory, 0 };

  base->thresholds =
      cuv_arena_take (&arena, CUV_FGD_N_REFERENCES * sizeof (guint32));
  base->background = cuv_arena_take (&arena, image_size);
  state->current = cuv_arena_take (&arena, image_size);
  state->previous = cuv_arena_take (&arena, image_size);
  for (CuvFgdKind kind = 0; kind < CUV_FGD_N_TABLES; kind++) {
    state->tables[kind].heads =
        cuv_arena_take (&arena, n_pixels * sizeof (CuvFgdHead));
    state->tables[kind].entries =
        cuv_arena_take (&arena, n_pixels * table_size (state, kind));
  }
  return arena.used;
}

static void
cpu_start (CuvFgdState *base, const CuvFrame *frame)
{
  State *state = (State *) base;
  gsize n_pixels = base->pitch * base->shape.height;

  for (gint y = 0; y < frame->height; y++)
    cuv_frame_read_pixel_row (frame, y, state->previous + y * base->pitch);
  memcpy (base->background, state->previous, n_pixels * sizeof (guint32));
  for (CuvFgdKind kind = 0; kind < CUV_FGD_N_TABLES; kind++)
    memset (state->tables[kind].heads, 0, n_pixels * sizeof (CuvFgdHead));
}

CUV_INLINE CuvFgdTable
open_table (const State *state, CuvFgdKind kind, gsize pixel)
{
  const Tables *tables = &state->tables[kind];
  CuvFgdTable table = {
    .kind = kind,
    .capacity = state->base.shape.capacity[kind],
    .weights =
        (CuvFgdWeights *) (tables->entries + pixel * table_size (state, kind)),
  };

  table.colors = (guint32 *) (table.weights + table.capacity);
  table.previous = table.colors + padded_capacity (state, kind);
  cuv_fgd_table_set_head (&table, tables->heads[pixel]);
  return table;
}

CUV_INLINE bool
has_moved (const State *state, gsize pixel)
{
  return cuv_fgd_exceeds (
      cuv_fgd_difference (state->current[pixel], state->previous[pixel]),
      state->base.thresholds[CUV_FGD_PREVIOUS]);
}

CUV_INLINE bool
differs (const State *state, gsize pixel)
{
  return cuv_fgd_exceeds (
      cuv_fgd_difference (state->current[pixel], state->base.background[pixel]),
      state->base.thresholds[CUV_FGD_BACKGROUND]);
}

CUV_INLINE void
count_differences (const guint32 *row, const guint32 *reference, gint width,
    guint32 histograms[3][CUV_FGD_BINS])
{
  guint32 differences[CUV_MAX_FRAME_SIDE];

  for (gint x = 0; x < width; x++)
    differences[x] = cuv_fgd_difference (row[x], reference[x]);
  for (gint x = 0; x < width; x++)
    for (gint c = 0; c < 3; c++)
      histograms[c][cuv_pixel_channel (differences[x], c)]++;
}

CUV_VECTORIZED static void
measure_rows (gpointer data, guint first, guint end, guint worker)
{
  const Pass *pass = data;
  const State *state = pass->state;
  const guint32 *references[] = { state->previous, state->base.background };

  for (guint y = first; y < end; y++) {
    gsize row = y * state->base.pitch;

    cuv_frame_read_pixel_row (pass->frame, y, state->current + row);
    for (gint r = 0; r < CUV_FGD_N_REFERENCES; r++)
      count_differences (state->current + row, references[r] + row,
          pass->frame->width, &pass->histograms[worker][3 * r]);
  }
}

static void
choose_thresholds (State *state, Histograms *histograms, guint n_workers)
{
  memset (state->base.thresholds, 0, CUV_FGD_N_REFERENCES * sizeof (guint32));
  for (gint h = 0; h < CUV_FGD_N_HISTOGRAMS; h++) {
    guint32 *total = histograms[0][h];

    for (guint worker = 1; worker < n_workers; worker++)
      for (gint bin = 0; bin < CUV_FGD_BINS; bin++)
        total[bin] += histograms[worker][h][bin];
    state->base.thresholds[h / 3] |=
        cuv_fgd_find_threshold ((CuvFgdMoments){ 0 }, total, 0, CUV_FGD_BINS)
        << 8 * (h % 3);
  }
}

CUV_INLINE guint32
classify_word (
    const State *state, const CuvFgdRules *rules, gsize first, guint32 inside)
{
  guint32 changed = 0, word = 0;

  for (guint bit = 0; bit < 32; bit++)
    changed |= (guint32) (has_moved (state, first + bit) |
                   differs (state, first + bit))
        << bit;

  for (changed &= inside; changed; changed &= changed - 1) {
    guint bit = __builtin_ctz (changed);
    gsize pixel = first + bit;
    CuvFgdKey key = { state->current[pixel], state->previous[pixel] };
    CuvFgdTable table = open_table (state,
        has_moved (state, pixel) ? CUV_FGD_PAIRS : CUV_FGD_COLORS, pixel);

    word |= (guint32) cuv_fgd_table_finds_foreground (&table, rules, key)
        << bit;
  }
  return word;
}

CUV_VECTORIZED static void
classify_rows (gpointer data, guint first, guint end, guint worker)
{
  const Pass *pass = data;
  const CuvBits *bits = pass->foreground;
  gint n_foreground = 0;

  for (guint y = first; y < end; y++) {
    for (gint word = 0; word < bits->stride; word++) {
      guint32 found = classify_word (pass->state, pass->rules,
          y * pass->state->base.pitch + (gsize) word * 32,
          cuv_bits_inside (bits, word));

      cuv_bits_row (bits, y)[word] = found;
      n_foreground += __builtin_popcount (found);
    }
  }
  g_atomic_int_add (&pass->state->n_foreground, n_foreground);
}

static void
cpu_classify (CuvFgdState *base, const CuvFgdRules *rules,
    const CuvFrame *frame, const CuvBits *foreground)
{
  State *state = (State *) base;
  guint n_workers = cuv_backend_get_n_workers (base->backend);
  g_autofree Histograms *histograms = g_new0 (Histograms, n_workers);
  Pass pass = { state, rules, frame, foreground, histograms };

  cuv_backend_parallel_for (
      base->backend, frame->height, ROWS_AT_ONCE, measure_rows, &pass);
  choose_thresholds (state, histograms, n_workers);
  state->n_foreground = 0;
  cuv_backend_parallel_for (
      base->backend, frame->height, ROWS_AT_ONCE, classify_rows, &pass);
}

/* Tables are too far apart for the processor to see the next ones coming. */
CUV_INLINE void
prefetch_table (const State *state, CuvFgdKind kind, gsize pixel)
{
  gsize size = table_size (state, kind);

  for (gsize offset = 0; offset < size; offset += CACHE_LINE)
    __builtin_prefetch (state->tables[kind].entries + pixel * size + offset);
}

CUV_INLINE void
teach_row (const Pass *pass, CuvFgdKind kind, guint y)
{
  const State *state = pass->state;
  const CuvFgdShape *shape = &state->base.shape;
  CuvFgdRules rules = *pass->rules;
  bool forced = cuv_fgd_forces_training (
      state->n_foreground, shape->width, shape->height);

  for (gint x = 0; x < shape->width; x++) {
    gsize pixel = y * state->base.pitch + x;
    CuvFgdHead *head = &state->tables[kind].heads[pixel];

    if (forced)
      head->trained = true;
    if (!cuv_fgd_table_takes (kind, head->trained, has_moved (state, pixel)))
      continue;

    CuvFgdKey key = { state->current[pixel], state->previous[pixel] };
    CuvFgdTable table = open_table (state, kind, pixel);

    if (x + PREFETCH_PIXELS < shape->width)
      prefetch_table (state, kind, pixel + PREFETCH_PIXELS);
    cuv_fgd_table_learn (
        &table, &rules, key, cuv_bits_get (pass->foreground, x, y));
    *head = cuv_fgd_table_get_head (&table);
  }
}

CUV_INLINE void
update_background_word (
    const State *state, gsize first, guint32 foreground, float rate)
{
  guint32 updated[32];

  for (guint bit = 0; bit < 32; bit++) {
    gsize pixel = first + bit;
    guint32 old = state->base.background[pixel], color = state->current[pixel];
    guint32 blended = cuv_fgd_blend (old, color, rate);
    guint32 next =
        has_moved (state, pixel) | differs (state, pixel) ? color : blended;

    updated[bit] = foreground >> bit & 1 ? old : next;
  }
  memcpy (state->base.background + first, updated, sizeof updated);
}

CUV_VECTORIZED static void
learn_rows (gpointer data, guint first, guint end, guint worker)
{
  const Pass *pass = data;

  for (guint y = first; y < end; y++) {
    teach_row (pass, CUV_FGD_COLORS, y);
    teach_row (pass, CUV_FGD_PAIRS, y);
    for (gint word = 0; word < pass->foreground->stride; word++)
      update_background_word (pass->state,
          y * pass->state->base.pitch + (gsize) word * 32,
          cuv_bits_row (pass->foreground, y)[word],
          pass->rules->background_rate);
  }
}

static void
cpu_learn (
    CuvFgdState *base, const CuvFgdRules *rules, const CuvBits *foreground)
{
  State *state = (State *) base;
  Pass pass = { .state = state, .rules = rules, .foreground = foreground };
  guint32 *spare = state->previous;

  if (!rules->frozen)
    cuv_backend_parallel_for (
        base->backend, base->shape.height, ROWS_AT_ONCE, learn_rows, &pass);
  state->previous = state->current;
  state->current = spare;
}

const CuvFgdOps cuv_fgd_cpu_ops = {
  .state_size = sizeof (State),
  .lay_out = cpu_lay_out,
  .start = cpu_start,
  .classify = cpu_classify,
  .learn = cpu_learn,
};
