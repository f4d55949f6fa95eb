/* One pixel's table of colours or of colour pairs, on both back ends. The
 * order of the floating-point operations is OpenCV's, and decides results. */
#pragma once

#include "background/fgd/fgd-pixel.h"

#define CUV_FGD_MIN_WEIGHT 1e-10F
#define CUV_FGD_NO_MATCH UINT32_MAX

/* Keys that a search reads at once. Key arrays are a multiple of this long. */
#ifdef __CUDACC__
#define CUV_FGD_KEYS_AT_ONCE 1
#define CUV_FGD_AS_VECTOR
#else
#define CUV_FGD_KEYS_AT_ONCE 8
/* GCC would otherwise unroll the loop before it can vectorise it. */
#define CUV_FGD_AS_VECTOR _Pragma ("GCC unroll 1")
#endif

typedef enum
{
  CUV_FGD_COLORS,
  CUV_FGD_PAIRS,
  CUV_FGD_N_TABLES,
} CuvFgdKind;

/* The settings for one frame. */
typedef struct
{
  uint32_t tolerances[CUV_FGD_N_TABLES]; /* as packed pixels */
  int32_t decisive[CUV_FGD_N_TABLES];
  float background_rate, trained_rate, untrained_rate, threshold;
  bool frozen;
} CuvFgdRules;

/* All zeros is an empty table. */
typedef struct __attribute__ ((aligned (8)))
{
  float prior; /* the paper's Pb */
  uint16_t count, trained;
} CuvFgdHead;

typedef struct __attribute__ ((aligned (8)))
{
  float seen, background; /* the paper's Pv and Pvb */
} CuvFgdWeights;

typedef struct
{
  uint32_t color, previous; /* only pairs use the second */
} CuvFgdKey;

/* Entries are in descending order of their `seen` weight. */
typedef struct
{
  CuvFgdKind kind;
  int32_t capacity, count;
  float prior;
  bool trained;
  CuvFgdWeights *weights;
  uint32_t *colors, *previous;
} CuvFgdTable;

CUV_INLINE int32_t
cuv_fgd_entry_size (CuvFgdKind kind)
{
  return sizeof (CuvFgdWeights) +
      (kind == CUV_FGD_PAIRS ? 2 : 1) * sizeof (uint32_t);
}

CUV_INLINE void
cuv_fgd_table_set_head (CuvFgdTable *table, CuvFgdHead head)
{
  table->prior = head.prior;
  table->count = head.count;
  table->trained = head.trained;
}

CUV_INLINE CuvFgdHead
cuv_fgd_table_get_head (const CuvFgdTable *table)
{
  CuvFgdHead head = { table->prior, (uint16_t) table->count, table->trained };

  return head;
}

CUV_INLINE CuvFgdKey
cuv_fgd_table_get_key (const CuvFgdTable *table, int32_t slot)
{
  CuvFgdKey key = { table->colors[slot],
    table->kind == CUV_FGD_PAIRS ? table->previous[slot] : 0 };

  return key;
}

CUV_INLINE void
cuv_fgd_table_put (
    CuvFgdTable *table, int32_t slot, CuvFgdKey key, CuvFgdWeights weights)
{
  table->weights[slot] = weights;
  table->colors[slot] = key.color;
  if (table->kind == CUV_FGD_PAIRS)
    table->previous[slot] = key.previous;
}

/* The distance above the slot's number, so that the least rank is the nearest
 * and earliest match. */
CUV_INLINE uint32_t
cuv_fgd_table_rank (const CuvFgdTable *table, const CuvFgdRules *rules,
    int32_t slot, CuvFgdKey key)
{
  uint32_t tolerances = rules->tolerances[table->kind];
  uint32_t difference = cuv_fgd_difference (table->colors[slot], key.color);
  uint32_t distance = cuv_fgd_sum_channels (difference);
  bool misses = cuv_fgd_exceeds (difference, tolerances);

  if (table->kind == CUV_FGD_PAIRS) {
    difference = cuv_fgd_difference (table->previous[slot], key.previous);
    distance += cuv_fgd_sum_channels (difference);
    misses |= cuv_fgd_exceeds (difference, tolerances);
  }
  return (distance * 256 + slot) | (misses ? CUV_FGD_NO_MATCH : 0);
}

CUV_INLINE int32_t
cuv_fgd_table_n_decisive (const CuvFgdTable *table, const CuvFgdRules *rules)
{
  return cuv_min (table->count, rules->decisive[table->kind]);
}

CUV_INLINE bool
cuv_fgd_table_finds_foreground (
    const CuvFgdTable *table, const CuvFgdRules *rules, CuvFgdKey key)
{
  int32_t n_decisive = cuv_fgd_table_n_decisive (table, rules);
  CuvFgdWeights sum = { 0, 0 };

  if (!table->trained)
    return table->kind == CUV_FGD_PAIRS;

  for (int32_t slot = 0; slot < n_decisive; slot++) {
    CuvFgdWeights weights = table->weights[slot];

    if (weights.seen <= rules->trained_rate)
      break;
    if (cuv_fgd_table_rank (table, rules, slot, key) != CUV_FGD_NO_MATCH) {
      sum.seen += weights.seen;
      sum.background += weights.background;
    }
  }
  return 2 * sum.background * table->prior <= sum.seen;
}

CUV_INLINE bool
cuv_fgd_table_takes (CuvFgdKind kind, bool trained, bool moved)
{
  return kind == CUV_FGD_PAIRS ? moved || !trained : !moved;
}

/* The least rank. */
CUV_INLINE uint32_t
cuv_fgd_table_search (
    const CuvFgdTable *table, const CuvFgdRules *rules, CuvFgdKey key)
{
  uint32_t best = CUV_FGD_NO_MATCH;

  for (int32_t first = 0; first < table->count; first += CUV_FGD_KEYS_AT_ONCE) {
    CUV_FGD_AS_VECTOR
    for (int32_t i = 0; i < CUV_FGD_KEYS_AT_ONCE; i++) {
      uint32_t rank = cuv_fgd_table_rank (table, rules, first + i, key) |
          (first + i < table->count ? 0 : CUV_FGD_NO_MATCH);

      best = rank < best ? rank : best;
    }
  }
  return best;
}

/* Credits the entry that matches @key, or a new one, and moves it up to its
 * place, which it returns. The other entries are not aged yet. */
CUV_INLINE int32_t
cuv_fgd_table_credit (CuvFgdTable *table, const CuvFgdRules *rules,
    CuvFgdKey key, float rate, float background_rate)
{
  CuvFgdWeights weights = { rate, rate };
  uint32_t best = cuv_fgd_table_search (table, rules, key);
  float keep = 1 - rate;
  int32_t slot;

  if (best == CUV_FGD_NO_MATCH) {
    table->count = cuv_min (table->count + 1, table->capacity);
    slot = table->count - 1;
  } else {
    slot = best % 256;
    key = cuv_fgd_table_get_key (table, slot);
    weights = table->weights[slot];
    weights.seen = weights.seen * keep + rate;
    weights.background = weights.background * keep + background_rate;
  }

  for (; slot > 0; slot--) {
    CuvFgdWeights ahead = table->weights[slot - 1];

    if (ahead.seen * keep > weights.seen)
      break;
    cuv_fgd_table_put (
        table, slot, cuv_fgd_table_get_key (table, slot - 1), ahead);
  }
  cuv_fgd_table_put (table, slot, key, weights);
  return slot;
}

/* Ages the entries first..end-1 but for @credited, and returns their sum. */
CUV_INLINE CuvFgdWeights
cuv_fgd_table_age (CuvFgdTable *table, int32_t first, int32_t end,
    int32_t credited, float keep)
{
  CuvFgdWeights sum = { 0, 0 };

  for (int32_t slot = first; slot < end; slot++) {
    CuvFgdWeights weights = table->weights[slot];
    float factor = slot == credited ? 1 : keep;

    weights.seen *= factor;
    weights.background *= factor;
    table->weights[slot] = weights;
    sum.seen += weights.seen;
    sum.background += weights.background;
  }
  return sum;
}

/* What has long been foreground becomes the background. */
CUV_INLINE void
cuv_fgd_table_relearn (CuvFgdTable *table, int32_t n_decisive)
{
  for (int32_t slot = 0; slot < n_decisive; slot++) {
    CuvFgdWeights *weights = &table->weights[slot];

    weights->background =
        fmaf (-table->prior, weights->background, weights->seen) /
        (1 - table->prior);
  }
  if (table->kind == CUV_FGD_COLORS)
    table->prior = 1 - table->prior;
}

CUV_INLINE void
cuv_fgd_table_learn (CuvFgdTable *table, const CuvFgdRules *rules,
    CuvFgdKey key, bool foreground)
{
  float rate = table->trained ? rules->trained_rate : rules->untrained_rate;
  float background_rate = foreground ? 0 : rate;
  float keep = 1 - rate;

  table->prior = table->prior * keep + background_rate;
  while (table->count > 0 &&
      table->weights[table->count - 1].seen < CUV_FGD_MIN_WEIGHT)
    table->count--;

  int32_t credited =
      cuv_fgd_table_credit (table, rules, key, rate, background_rate);
  int32_t n_decisive = cuv_fgd_table_n_decisive (table, rules);
  CuvFgdWeights sum = cuv_fgd_table_age (table, 0, n_decisive, credited, keep);

  cuv_fgd_table_age (table, n_decisive, table->count, credited, keep);
  table->trained |= sum.seen > rules->threshold;
  if (fmaf (-table->prior, sum.background, sum.seen) > rules->threshold &&
      table->prior != 1)
    cuv_fgd_table_relearn (table, n_decisive);
}
