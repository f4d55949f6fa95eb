/* The frame of each cycle on which a pixel's ring is written, as OpenCV's
 * multiply-with-carry generator draws it. A step multiplies the state by
 * A modulo M, so any pixel's state can be reached by a power of A. */
#pragma once

#include "device/portable.h"

#define KNN_GENERATOR_A 4164903690ULL
#define KNN_GENERATOR_M ((KNN_GENERATOR_A << 32) - 1)
/* Enough for a step for each pixel of the largest frame. */
#define KNN_JUMP_BITS 27
/* Pixels that a GPU thread draws for. */
#define KNN_DRAW_RUN 32

typedef struct
{
  uint8_t *phases, *lags; /* of one ring */
  int32_t width, height, stride, ring_size;
  /* The first phase that the last cycle did not reach, if a pixel may have it,
   * and else 0. Only a period that shrinks ends a cycle so early. */
  uint32_t first_missed;
  uint32_t period;
  uint64_t generator, powers[KNN_JUMP_BITS];
} KnnPhaseArgs;

CUV_INLINE uint64_t
knn_generator_step (uint64_t state)
{
  return (uint32_t) state * KNN_GENERATOR_A + (state >> 32);
}

CUV_INLINE uint64_t
knn_generator_add (uint64_t a, uint64_t b)
{
  a -= a >= KNN_GENERATOR_M ? KNN_GENERATOR_M : 0;
  b -= b >= KNN_GENERATOR_M ? KNN_GENERATOR_M : 0;
  return a >= KNN_GENERATOR_M - b ? a - (KNN_GENERATOR_M - b) : a + b;
}

/* a * b * A * A modulo M, without a division: A is the inverse of 2^32. */
CUV_INLINE uint64_t
knn_generator_multiply (uint64_t a, uint64_t b)
{
  uint64_t a_low = (uint32_t) a, a_high = a >> 32;
  uint64_t b_low = (uint32_t) b, b_high = b >> 32;
  uint64_t middle = knn_generator_add (a_low * b_high, a_high * b_low);

  middle = knn_generator_add (middle, knn_generator_step (a_low * b_low));
  return knn_generator_add (a_high * b_high, knn_generator_step (middle));
}

/* A to the power of 1 - 2, then 2 - 2, 4 - 2...: multiplying adds the 2. */
CUV_INLINE void
knn_generator_find_powers (uint64_t powers[KNN_JUMP_BITS])
{
  powers[0] = 1ULL << 32;
  for (int bit = 1; bit < KNN_JUMP_BITS; bit++)
    powers[bit] = knn_generator_multiply (powers[bit - 1], powers[bit - 1]);
}

CUV_INLINE uint64_t
knn_generator_jump (
    uint64_t state, uint32_t steps, const uint64_t powers[KNN_JUMP_BITS])
{
  for (int bit = 0; steps >> bit; bit++) {
    if (steps >> bit & 1)
      state = knn_generator_multiply (state, powers[bit]);
  }
  return state;
}

/* How many pixels, from the first, take a byte of a step and not a whole one.
 */
CUV_INLINE uint32_t
knn_count_packed_pixels (const KnnPhaseArgs *args)
{
  bool packs = args->period <= 256 && !(args->period & (args->period - 1));

  return packs ? (uint32_t) (args->width * args->height) & ~3U : 0;
}

CUV_INLINE uint32_t
knn_count_steps_before (const KnnPhaseArgs *args, uint32_t pixel)
{
  uint32_t packed = knn_count_packed_pixels (args);

  return pixel < packed ? pixel / 4 : packed / 4 + (pixel - packed);
}

/* Call before the phases of these @count pixels are replaced. */
CUV_INLINE void
knn_note_missed (const KnnPhaseArgs *args, int32_t x, int32_t y, int32_t count)
{
  size_t start = (size_t) y * args->stride + x;

  for (size_t i = start; args->first_missed && i < start + count; i++) {
    if (args->phases[i] >= args->first_missed)
      args->lags[i] = (args->lags[i] + 1) % args->ring_size;
  }
}

/* Draws @phases for @count pixels of row @y, from @x on. */
CUV_INLINE void
knn_draw_phases (const KnnPhaseArgs *args, int32_t x, int32_t y, int32_t count,
    uint8_t *phases)
{
  uint32_t period = args->period;
  uint32_t packed = knn_count_packed_pixels (args);
  uint32_t first = y * args->width + x;
  uint64_t state = knn_generator_jump (
      args->generator, knn_count_steps_before (args, first), args->powers);

  for (int32_t i = 0; i < count; i++) {
    uint32_t pixel = first + i;
    uint32_t phase;

    if (i == 0 || pixel >= packed || pixel % 4 == 0)
      state = knn_generator_step (state);
    if (pixel < packed)
      phase = (uint32_t) state >> (pixel % 4 * 8) & (period - 1);
    else
      phase = (uint32_t) state % period;
    phases[i] = phase < 255 ? phase : 255;
  }
}
