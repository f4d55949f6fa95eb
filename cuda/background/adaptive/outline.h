/* Turns evidence into a mask. Pixels with strong evidence around them stake
 * out a hull, and inside it weak evidence is enough: so the parts of an object
 * that look like the background, or like a shadow, stay with it. */
#pragma once

#include "background/adaptive/compare.h"
#include "background/adaptive/sway.h"

/* Evidence is averaged over a small and a large square. */
#define CUV_NEAR_RADIUS 1
#define CUV_NEAR_AREA 9
#define CUV_FAR_RADIUS 4
#define CUV_FAR_AREA 81
#define CUV_NEAR_WEIGHT 2

/* Scores. */
#define CUV_STRONG_FROM 32
#define CUV_WEAK_FROM 16
#define CUV_SHADED_AT_MOST 10

/* Texture reaches this far beyond an object, so its rim is judged by colour. */
#define CUV_RIM CUV_ADAPTIVE_BORDER

/* A bit for one pixel, or for each of a word. */
typedef struct
{
  uint32_t strong, weak, recolored, shaded, restless, novel;
} CuvVerdict;

/* Three scores that add up side by side: 8 bits of unrest, 14 of change that is
 * no shadow, and 10 of any change, which hold a near sum but not a far one. */
CUV_INLINE uint32_t
cuv_evidence_scores (uint32_t evidence)
{
  int32_t score = (int32_t) (evidence & CUV_EVIDENCE_SCORE);
  int32_t most =
      evidence & CUV_EVIDENCE_SHADED ? CUV_SHADED_AT_MOST : CUV_MAX_SCORE;

  return (evidence >> CUV_EVIDENCE_UNREST_SHIFT & CUV_EVIDENCE_MAX_UNREST) |
      cuv_min (score, most) << 8 | (uint32_t) score << 22;
}

/* Without such a pixel in its far square, a pixel's verdict is no more than
 * recoloured, which counts only where it is weak too. */
CUV_INLINE bool
cuv_evidence_matters (uint32_t evidence)
{
  return (evidence & CUV_EVIDENCE_SCORE) > CUV_WEAK_FROM ||
      (evidence >> CUV_EVIDENCE_UNREST_SHIFT & CUV_EVIDENCE_MAX_UNREST) > 1;
}

CUV_INLINE uint32_t
cuv_sum_around (const uint32_t *center, int32_t step, int32_t radius)
{
  uint32_t sum = 0;

  for (int32_t i = -radius; i <= radius; i++)
    sum += center[i * step];
  return sum;
}

/* @near and @far are the sums of scores over the two squares. Only a strong
 * pixel can be novel, which is left to the caller. */
CUV_INLINE CuvVerdict
cuv_evidence_weigh (uint32_t evidence, uint32_t near, uint32_t far)
{
  int32_t change = (int32_t) (near >> 22);
  int32_t object = (int32_t) (far >> 8 & 0x3fff) +
      (int32_t) (near >> 8 & 0x3fff) * CUV_NEAR_WEIGHT *
          (CUV_FAR_AREA / CUV_NEAR_AREA);
  CuvVerdict verdict;

  verdict.strong =
      object > CUV_STRONG_FROM * (CUV_NEAR_WEIGHT + 1) * CUV_FAR_AREA;
  verdict.weak = verdict.strong | (change > CUV_WEAK_FROM * CUV_NEAR_AREA);
  verdict.recolored = (evidence & CUV_EVIDENCE_RECOLORED) != 0;
  verdict.shaded = ((evidence & CUV_EVIDENCE_SHADED) != 0) &
      (change > CUV_STRONG_FROM * CUV_NEAR_AREA);
  verdict.restless = (int32_t) (far & 0xff) > CUV_FAR_AREA;
  verdict.novel = 0;
  return verdict;
}

CUV_INLINE void
cuv_outline_store (
    const CuvAdaptiveJob *job, int32_t word, int32_t y, CuvVerdict verdicts)
{
  cuv_bits_row (&job->strong, y)[word] = verdicts.strong;
  cuv_bits_row (&job->weak, y)[word] = verdicts.weak;
  cuv_bits_row (&job->recolored, y)[word] = verdicts.recolored;
  cuv_bits_row (&job->shaded, y)[word] = verdicts.shaded;
  cuv_bits_row (&job->restless, y)[word] = verdicts.restless;
  cuv_bits_row (&job->novel, y)[word] = verdicts.novel;
}

/* The bits of @word that differ from @flip in any row within @radius of @y. */
CUV_INLINE uint32_t
cuv_bits_any_in_column (
    const CuvBits *bits, int32_t word, int32_t y, int32_t radius, uint32_t flip)
{
  int32_t last = cuv_min (y + radius, bits->height - 1);
  uint32_t any = 0;

  if (word < 0 || word >= bits->stride)
    return 0;
  for (int32_t row = cuv_max (y - radius, 0); row <= last; row++)
    any |= cuv_bits_row (bits, row)[word] ^ flip;
  return any & cuv_bits_inside (bits, word);
}

/* The bits of the word @here that have a set bit within @radius in their row.
 * @radius is from 1 to 31. */
CUV_INLINE uint32_t
cuv_bits_any_in_row (
    uint64_t left, uint64_t here, uint64_t right, int32_t radius)
{
  left |= here << 32;
  right = right << 32 | here;
  for (int32_t done = 0; done < radius; done = 2 * done + 1) {
    int32_t step = cuv_min (done + 1, radius - done);

    left |= left << step;
    right |= right >> step;
  }
  return (uint32_t) (left >> 32 | right);
}

#ifdef __CUDACC__
/* Loads kBatch rows at once. Those past the last row repeat it. */
template <int kBatch>
CUV_INLINE uint32_t
cuv_bits_any_in_batches (
    const CuvBits *bits, int32_t word, int32_t y, int32_t radius, uint32_t flip)
{
  const int32_t last = cuv_min (y + radius, bits->height - 1);
  const bool has_left = word > 0, has_right = word + 1 < bits->stride;
  uint32_t left = 0, here = 0, right = 0;

#pragma unroll 1
  for (int32_t first = cuv_max (y - radius, 0); first <= last;
       first += kBatch) {
#pragma unroll
    for (int i = 0; i < kBatch; i++) {
      const uint32_t *at =
          bits->words + (cuv_min (first + i, last) * bits->stride + word);

      left |= (has_left ? at[-1] : flip) ^ flip;
      here |= at[0] ^ flip;
      right |= (has_right ? at[1] : flip) ^ flip;
    }
  }
  return cuv_bits_any_in_row (left, here & cuv_bits_inside (bits, word),
      right & cuv_bits_inside (bits, word + 1), radius);
}
#endif

CUV_INLINE uint32_t
cuv_bits_any_in_square (
    const CuvBits *bits, int32_t word, int32_t y, int32_t radius, uint32_t flip)
{
#ifdef __CUDACC__
  return radius <= 2
      ? cuv_bits_any_in_batches<5> (bits, word, y, radius, flip)
      : cuv_bits_any_in_batches<16> (bits, word, y, radius, flip);
#else
  uint32_t here = cuv_bits_any_in_column (bits, word, y, radius, flip);
  uint32_t left = cuv_bits_any_in_column (bits, word - 1, y, radius, flip);
  uint32_t right = cuv_bits_any_in_column (bits, word + 1, y, radius, flip);

  return cuv_bits_any_in_row (left, here, right, radius);
#endif
}

CUV_INLINE uint32_t
cuv_bits_dilated (const CuvBits *bits, int32_t word, int32_t y, int32_t radius)
{
  return cuv_bits_any_in_square (bits, word, y, radius, 0) &
      cuv_bits_inside (bits, word);
}

CUV_INLINE uint32_t
cuv_bits_eroded (const CuvBits *bits, int32_t word, int32_t y, int32_t radius)
{
  return ~cuv_bits_any_in_square (bits, word, y, radius, UINT32_MAX) &
      cuv_bits_inside (bits, word);
}

/* Three passes, each of which does one word of a bit plane. The first drops
 * specks, which would stake out hulls in rain or on water. Near restless
 * background it drops all that has no novel colour nearby. */
CUV_INLINE void
cuv_outline_seed (const CuvAdaptiveJob *job, int32_t word, int32_t y)
{
  uint32_t seeds = cuv_bits_eroded (&job->strong, word, y, 1);
  int32_t reach = cuv_sway_reach (job);
  uint32_t doubted =
      seeds ? seeds & cuv_bits_dilated (&job->restless, word, y, reach) : 0;

  if (doubted)
    doubted &= ~cuv_bits_dilated (&job->novel, word, y, reach);
  cuv_bits_row (&job->seeds, y)[word] = seeds & ~doubted;
}

CUV_INLINE void
cuv_outline_widen (const CuvAdaptiveJob *job, int32_t word, int32_t y)
{
  cuv_bits_row (&job->widened, y)[word] =
      cuv_bits_dilated (&job->seeds, word, y, job->hull_radius + 1);
}

CUV_INLINE void
cuv_outline_fill (const CuvAdaptiveJob *job, int32_t word, int32_t y)
{
  uint32_t object = cuv_bits_row (&job->weak, y)[word];
  uint32_t recolored = cuv_bits_row (&job->recolored, y)[word];

  if (object)
    object &= cuv_bits_eroded (&job->widened, word, y, job->hull_radius);
  if (object & ~recolored)
    object &= recolored |
        cuv_bits_eroded (&job->widened, word, y, job->hull_radius + CUV_RIM);
  cuv_bits_row (&job->mask.foreground, y)[word] = object;
  cuv_bits_row (&job->mask.shadow, y)[word] =
      cuv_bits_row (&job->shaded, y)[word] & ~object;
}
