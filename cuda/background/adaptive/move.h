/* Copies one plane of the scene to where a pan or zoom has taken it. */
#pragma once

#include "background/adaptive/job.h"

typedef struct
{
  const void *from;
  void *to;
  int32_t item_size; /* 1, 2, 4 or 8 bytes */
  int32_t width, height; /* the width is the stride too */
  /* A place takes what was at its coordinates * scale + origin, in 65536ths. */
  int32_t scale;
  CuvOffset origin;
} CuvAdaptiveMove;

/* What comes from outside is 0, as is all that was never seen. */
CUV_INLINE void
cuv_move_place (const CuvAdaptiveMove *move, int32_t x, int32_t y)
{
  int32_t old_x = (x * move->scale + move->origin.x) >> 16;
  int32_t old_y = (y * move->scale + move->origin.y) >> 16;
  bool known =
      old_x >= 0 && old_y >= 0 && old_x < move->width && old_y < move->height;
  ptrdiff_t from = (ptrdiff_t) old_y * move->width + old_x;
  ptrdiff_t to = (ptrdiff_t) y * move->width + x;

#define CUV_MOVE_AS(type) \
  (((type *) move->to)[to] = known ? ((const type *) move->from)[from] : 0)
  if (move->item_size == 8)
    CUV_MOVE_AS (uint64_t);
  else if (move->item_size == 4)
    CUV_MOVE_AS (uint32_t);
  else if (move->item_size == 2)
    CUV_MOVE_AS (uint16_t);
  else
    CUV_MOVE_AS (uint8_t);
#undef CUV_MOVE_AS
}
