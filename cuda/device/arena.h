/* Lays pieces out in one allocation. Run the lay-out once without memory to
 * learn the size from `used`, and again with it to get the pointers. */
#pragma once

#include "device/backend.h"

typedef struct
{
  guint8 *memory;
  gsize used;
} CuvArena;

/* NULL while the arena has no memory. */
static inline gpointer
cuv_arena_take (CuvArena *arena, gsize size)
{
  gpointer piece = arena->memory ? arena->memory + arena->used : NULL;

  arena->used += CUV_ROUND_UP (size, CUV_MEMORY_ALIGNMENT);
  return piece;
}
