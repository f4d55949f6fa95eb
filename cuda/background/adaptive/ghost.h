/* Tells an object that has stopped from the ghost of one that has left. */
#pragma once

#include "background/adaptive/outline.h"
#include "background/adaptive/random.h"

/* Ghost values run from -CUV_GHOST_SCALE, for a certain object, to the same
 * for a certain ghost. Within CUV_GHOST_DOUBT of 0 they tell nothing. */
#define CUV_GHOST_SCALE 2048
#define CUV_GHOST_DOUBT 160
/* Old foreground is slow to change its mind, or one poor stretch of outline
 * would eat an object up. Inertia grows by one in so many frames. */
#define CUV_GHOST_INERTIA 4
#define CUV_GHOST_MAX_INERTIA 32
#define CUV_GHOST_SETTLING 8
/* Peers are sought at this many scales, and trusted from this age. */
#define CUV_GHOST_OCTAVES 5
#define CUV_GHOST_PEER_AGE 20

/* Where the mask ends, an object has an edge in the picture, and a ghost has
 * one in the model. Moves @ghost towards what the edges near the pixel say. */
CUV_INLINE int32_t
cuv_ghost_inspect_edges (
    const CuvAdaptiveJob *job, int32_t x, int32_t y, int32_t age, int32_t ghost)
{
  int32_t inertia = cuv_min (
      CUV_GHOST_INERTIA + age / CUV_GHOST_SETTLING, CUV_GHOST_MAX_INERTIA);
  int32_t sum = 0, count = 0;

  for (int side = 0; side < 4; side++) {
    int32_t dx = (side == 0) - (side == 1), dy = (side == 2) - (side == 3);
    int32_t in_x = x - dx, out_x = x + (CUV_RIM + 1) * dx;
    int32_t in_y = y - dy, out_y = y + (CUV_RIM + 1) * dy;

    if (!cuv_adaptive_is_inside (job, out_x, out_y) ||
        cuv_bits_get (&job->cleaned, out_x, out_y) ||
        !cuv_adaptive_is_inside (job, in_x, in_y) ||
        !cuv_bits_get (&job->cleaned, in_x, in_y))
      continue;

    ptrdiff_t in = cuv_adaptive_at (job, in_x, in_y);
    ptrdiff_t out = cuv_adaptive_at (job, out_x, out_y);
    int32_t seen = cuv_color_distance (job->picture[in], job->picture[out]);
    int32_t known = cuv_color_distance (job->expected[in], job->expected[out]);

    sum += cuv_quotient (
        (known - seen) * CUV_GHOST_SCALE, known + seen + CUV_THRESHOLD_LEVELS);
    count++;
  }
  return count ? ghost + (cuv_quotient (sum, count) - ghost) / inertia : ghost;
}

/* Averages @ghost with two random pixels of the foreground that are not much
 * younger. Over some frames, a whole region comes to share its edges' view. */
CUV_INLINE int32_t
cuv_ghost_consult_peers (
    const CuvAdaptiveJob *job, int32_t x, int32_t y, int32_t age, int32_t ghost)
{
  uint32_t random = cuv_adaptive_random (job, x, y);
  int32_t count = 1;

  for (int i = 0; i < 2; i++) {
    random = cuv_adaptive_hash (random);

    int32_t reach = 2 * job->ghost_stride
        << ((random >> 16) * CUV_GHOST_OCTAVES >> 16);
    int32_t peer_x = x + cuv_random_offset (random, reach);
    int32_t peer_y = y + cuv_random_offset (random >> 8, reach);

    if (!cuv_adaptive_is_inside (job, peer_x, peer_y) ||
        !cuv_bits_get (&job->cleaned, peer_x, peer_y))
      continue;

    uint32_t peer = job->evidence[cuv_adaptive_at (job, peer_x, peer_y)];
    int32_t peer_age = peer >> CUV_EVIDENCE_AGE_SHIFT & CUV_EVIDENCE_MAX_AGE;

    if (peer_age >= cuv_min (age / 2, CUV_GHOST_PEER_AGE)) {
      ghost += (int32_t) peer >> CUV_EVIDENCE_GHOST_SHIFT;
      count++;
    }
  }
  return cuv_quotient (2 * ghost + (ghost < 0 ? -count : count), 2 * count);
}
