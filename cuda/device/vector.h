/* Vector code for the CPU back end, chosen at run time. */
#pragma once

#include <glib.h>
#include <string.h>

#include "device/portable.h"

/* Compiles a plain loop once for each instruction set. ThreadSanitizer cannot
 * run the resolver, which the loader calls before the sanitizer has started,
 * and AddressSanitizer would take minutes to compile the same checks thrice. */
#if defined(__x86_64__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define CUV_VECTORIZED \
  __attribute__ (( \
      target_clones ("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define CUV_VECTORIZED
#endif

/* Before a short loop that is to become a few vector operations. Unrolling
 * would come first, and hide it from the vectoriser. */
#define CUV_LANE_LOOP _Pragma ("GCC ivdep") _Pragma ("GCC unroll 4")

/* In such a loop a condition is a mask of all bits or none. A `?:` would become
 * a branch around arithmetic that might trap. */
CUV_INLINE float
cuv_select (int32_t mask, float if_set, float if_clear)
{
  int32_t a, b;

  memcpy (&a, &if_set, sizeof a);
  memcpy (&b, &if_clear, sizeof b);
  a = (a & mask) | (b & ~mask);
  memcpy (&if_set, &a, sizeof a);
  return if_set;
}

#define CUV_FOUR_BITS(first) \
  1U << (first), 2U << (first), 4U << (first), 8U << (first)

/* 1 << @lane, for instruction sets that cannot shift each lane on its own. */
CUV_INLINE uint32_t
cuv_lane_bit (ptrdiff_t lane)
{
  static const uint32_t bits[32] = { CUV_FOUR_BITS (0), CUV_FOUR_BITS (4),
    CUV_FOUR_BITS (8), CUV_FOUR_BITS (12), CUV_FOUR_BITS (16),
    CUV_FOUR_BITS (20), CUV_FOUR_BITS (24), CUV_FOUR_BITS (28) };

  return bits[lane];
}
