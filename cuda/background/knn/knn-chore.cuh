/* What a GPU thread does for a pixel that needs more than a look at its first
 * samples. */
#pragma once

#include "background/knn/knn-cache.cuh"
#include "background/knn/knn-pixel.h"

/* Samples that are read at once, to hide the GPU's latency. */
#define KNN_BATCH 7
/* Near the limit, both terms of the shadow test are below 2^18 and a few
 * roundings of 2^-23 off, in the estimate as in the exact test. */
#define KNN_ESTIMATE_ERROR 0.5f

typedef enum
{
  KNN_BACKGROUND,
  KNN_SHADOW,
  KNN_FOREGROUND,
} KnnVerdict;

/* A bit for each sample of a batch that exists. */
CUV_INLINE uint32_t
knn_batch_bits (int32_t n_slots_left)
{
  return (1U << cuv_min (n_slots_left, KNN_BATCH)) - 1;
}

/* Moves the top bit of @word in at the bottom of @bits. */
CUV_INLINE uint32_t
knn_shift_in (uint32_t bits, uint32_t word)
{
  return bits << 1 | word >> 31;
}

/* The samples of a batch whose shadow @pixel may be, a bit each. An estimate
 * without branches decides all but the near misses. */
typedef struct
{
  uint32_t certain, possible, black;
} KnnShadowVotes;

CUV_INLINE KnnShadowVotes
knn_estimate_shadow (const KnnArgs *args, const uint32_t *batch, uint32_t pixel)
{
  float brightness = (float) knn_dot (pixel, pixel);
  KnnShadowVotes votes = { 0, 0, 0 };

  for (int32_t i = 0; i < KNN_BATCH; i++) {
    uint32_t sample = batch[(ptrdiff_t) i * KNN_TILE];
    float overlap = (float) knn_dot (sample, pixel);
    float norm = (float) knn_dot (sample, sample & KNN_COLOR);
    float gain = __fdividef (overlap, norm);
    float slack = gain * (args->threshold * gain + overlap) - brightness;
    bool in_range = (sample > KNN_FLAG) & (overlap <= norm) &
        (overlap >= args->shadow_threshold * norm);

    votes.certain |= in_range & (slack > KNN_ESTIMATE_ERROR) ? 1U << i : 0;
    votes.possible |= in_range & (slack >= -KNN_ESTIMATE_ERROR) ? 1U << i : 0;
    votes.black |= sample == KNN_FLAG ? 1U << i : 0;
  }
  return votes;
}

CUV_INLINE bool
knn_is_shadow (const KnnArgs *args, const uint32_t *batch, uint32_t pixel)
{
  int32_t n_votes = 0;

  for (int32_t n_left = KNN_RINGS * args->planes.ring_size;
       n_left > 0 && n_votes < args->neighbors; n_left -= KNN_BATCH) {
    KnnShadowVotes votes = knn_estimate_shadow (args, batch, pixel);
    /* OpenCV gives up at a black sample. */
    uint32_t counted =
        knn_batch_bits (n_left) & (votes.black - 1) & ~votes.black;
    uint32_t near_misses = votes.possible & ~votes.certain & counted;

    n_votes += __popc (votes.certain & counted);
    for (ptrdiff_t i = 0; near_misses >> i; i++)
      n_votes += (near_misses >> i & 1) &&
          knn_is_darker_copy (
              batch[i * KNN_TILE] & KNN_COLOR, pixel, args->threshold);
    if (votes.black)
      break;
    batch += (ptrdiff_t) KNN_BATCH * KNN_TILE;
  }
  return n_votes >= args->neighbors;
}

CUV_INLINE KnnVerdict
knn_classify (
    const KnnArgs *args, const uint32_t *samples, uint32_t pixel, bool *flag)
{
  const uint32_t *batch = samples;
  int32_t n_near = 0, support = 0;

  for (int32_t n_left = KNN_RINGS * args->planes.ring_size;
       n_left > 0 && support < args->neighbors; n_left -= KNN_BATCH) {
    uint32_t words[KNN_BATCH], near = 0, flagged = 0;

    for (ptrdiff_t i = 0; i < KNN_BATCH; i++)
      words[i] = knn_read_once (batch + i * KNN_TILE);
    for (ptrdiff_t i = KNN_BATCH - 1; i >= 0; i--) {
      near = knn_shift_in (
          near, knn_compare (words[i], pixel, args->distance_limit));
      flagged = knn_shift_in (flagged, words[i]);
    }
    near &= knn_batch_bits (n_left);
    n_near += __popc (near);
    support += __popc (near & flagged);
    batch += (ptrdiff_t) KNN_BATCH * KNN_TILE;
  }
  *flag = n_near >= args->neighbors;
  if (support >= args->neighbors)
    return KNN_BACKGROUND;
  return args->detect_shadows && knn_is_shadow (args, samples, pixel)
      ? KNN_SHADOW
      : KNN_FOREGROUND;
}

/* Judges a pixel unless the head of its samples has settled it, and renews the
 * rings that are due. */
CUV_INLINE KnnVerdict
knn_do_chore (const KnnArgs *args, uint32_t index, uint32_t pixel,
    const uint32_t phases[KNN_RINGS], bool is_settled)
{
  uint32_t taken[KNN_RINGS] = { 0 };
  KnnVerdict verdict = KNN_BACKGROUND;
  bool flag = true;

  /* Each ring takes the oldest sample of the next faster. These reads go first,
   * so that the thread waits for them and for the first batch at once. */
  for (int ring = 1; ring < KNN_RINGS; ring++) {
    if (phases[ring] == args->clocks[ring])
      taken[ring] = knn_read_once (
          knn_find_oldest (args, index, ring - 1, phases[ring - 1]));
  }
  if (!is_settled)
    verdict = knn_classify (
        args, knn_find_samples (&args->planes, index), pixel, &flag);
  taken[0] = pixel | (flag ? KNN_FLAG : 0);
  for (int ring = 0; ring < KNN_RINGS; ring++) {
    if (phases[ring] == args->clocks[ring])
      knn_write_once (
          knn_find_oldest (args, index, ring, phases[ring]), taken[ring]);
  }
  return verdict;
}
