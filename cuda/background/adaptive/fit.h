/* Sums up how a classified frame fits the scene, at the probes of each
 * district. The host draws its conclusions before the next frame. */
#pragma once

#include "background/adaptive/compare.h"

#define CUV_DISTRICT_COLUMNS (CUV_PROBE_COLUMNS / CUV_DISTRICTS_ACROSS)
#define CUV_DISTRICT_ROWS (CUV_PROBE_ROWS / CUV_DISTRICTS_ACROSS)
#define CUV_DISTRICT_PROBES (CUV_DISTRICT_COLUMNS * CUV_DISTRICT_ROWS)

/* Outside these levels noise is clipped away, and edges with it. */
#define CUV_UNCLIPPED_FROM 12
#define CUV_UNCLIPPED_TO 250
/* Noise cancels out over eight neighbours, and an object does not. */
#define CUV_QUIET_CHANGE 80
/* No probe counts for more noise. */
#define CUV_MAX_NOISE 100
/* Compression leaves grey with so much of U and V together. */
#define CUV_GRAY_LEVELS 2
/* The squared slopes of an edge add up to this much. */
#define CUV_EDGE_FROM 400
/* Shades are sorted by their brightness, in 16ths of the scene's. */
#define CUV_SHADE_SHIFT 3
#define CUV_SHADE_BELOW 96
#define CUV_SHADES (CUV_SHADE_BELOW >> CUV_SHADE_SHIFT)

typedef enum
{
  CUV_ZOOM_OUT,
  CUV_ZOOM_NONE,
  CUV_ZOOM_IN,
  CUV_ZOOMS,
} CuvZoom;

/* Nothing but counters. */
typedef struct
{
  int32_t zoom_costs[CUV_ZOOMS];
  /* Probes that can show noise, and their distances from the mean. */
  int32_t quiet, noise;
  int32_t colored;
  /* Probes on an edge of the scene; those where it shows as background; those
   * where foreground hides it; and those of them that are black or white. */
  int32_t edges, intact, hidden, clipped;
  /* Edges in the shade, and those that show through it. */
  int32_t shaded[CUV_SHADES], sheer[CUV_SHADES];
} CuvDistrictFit;

struct CuvFit
{
  CuvOffset shift;
  CuvDistrictFit districts[CUV_DISTRICTS];
};

/* Products of the slopes around a pixel, as known and as seen. */
typedef struct
{
  int32_t known, seen, both;
  int32_t change; /* the sum of the neighbours' changes of luma */
  int32_t brightest; /* of the neighbours, in 128ths of the scene */
} CuvSlopes;

CUV_INLINE void
cuv_tally (int32_t *counter, int32_t amount)
{
#ifdef __CUDACC__
  if (amount)
    atomicAdd (counter, amount);
#else
  *counter += amount;
#endif
}

CUV_INLINE CuvSlopes
cuv_slopes_read (const CuvAdaptiveJob *job, ptrdiff_t at)
{
  CuvSlopes slopes = { 0, 0, 0, 0, 0 };

  for (int line = 0; line < 4; line++) {
    ptrdiff_t step =
        (ptrdiff_t) CUV_ADAPTIVE_BORDER * (line ? job->stride + line - 2 : 1);
    uint32_t ahead = job->expected[at + step];
    uint32_t behind = job->expected[at - step];
    int32_t known = cuv_luma (ahead) - cuv_luma (behind);
    int32_t seen_ahead = cuv_luma (job->picture[at + step]);
    int32_t seen_behind = cuv_luma (job->picture[at - step]);
    int32_t seen = seen_ahead - seen_behind;

    slopes.known += known * known;
    slopes.seen += seen * seen;
    slopes.both += known * seen;
    slopes.change +=
        seen_ahead + seen_behind - cuv_luma (ahead) - cuv_luma (behind);
    slopes.brightest = cuv_max (slopes.brightest,
        cuv_max (cuv_pixel_channel (ahead, 3), cuv_pixel_channel (behind, 3)));
  }
  return slopes;
}

/* Within 30 degrees, however strong: light changes an edge's height alone. */
CUV_INLINE bool
cuv_slopes_agree (CuvSlopes slopes)
{
  return slopes.both > 0 &&
      4 * (int64_t) slopes.both * slopes.both >
      3 * (int64_t) slopes.known * slopes.seen;
}

/* A shadow dims an edge as it dims all else, give or take a half. What
 * has much stronger slopes of its own would not pass for a shadow anyway. */
CUV_INLINE void
cuv_fit_add_shade (const CuvAdaptiveJob *job, ptrdiff_t at, CuvSlopes slopes,
    CuvDistrictFit *fit)
{
  int32_t ratio = cuv_pixel_channel (job->expected[at], 3);
  int32_t dimmed = slopes.known * ratio >> 7;

  if (cuv_max (ratio, slopes.brightest) >= CUV_SHADE_BELOW ||
      slopes.seen > 3 * (dimmed * ratio >> 7) ||
      !cuv_adaptive_keeps_hue (job, at))
    return;
  cuv_tally (&fit->shaded[ratio >> CUV_SHADE_SHIFT], 1);
  cuv_tally (&fit->sheer[ratio >> CUV_SHADE_SHIFT],
      cuv_slopes_agree (slopes) && 2 * cuv_gap (slopes.both, dimmed) < dimmed);
}

/* @x's way from the middle of @side under one step of zoom. */
CUV_INLINE int32_t
cuv_zoom_offset (const CuvAdaptiveJob *job, int32_t x, int32_t side)
{
  return ((2 * x + 1 - side) * job->zoom_step + (1 << 16)) >> 17;
}

CUV_INLINE void
cuv_fit_add_zoom (
    const CuvAdaptiveJob *job, CuvOffset spot, CuvDistrictFit *fit)
{
  int32_t at = (int32_t) cuv_adaptive_at (job, spot.x, spot.y);
  CuvProbe probe = { at, cuv_luma (job->expected[at]) << 8 };
  int32_t dx = cuv_zoom_offset (job, spot.x, job->frame.width);
  int32_t dy = cuv_zoom_offset (job, spot.y, job->frame.height);

  for (int zoom = 0; zoom < CUV_ZOOMS; zoom++) {
    CuvOffset shift = { (zoom - CUV_ZOOM_NONE) * dx,
      (zoom - CUV_ZOOM_NONE) * dy };

    cuv_tally (&fit->zoom_costs[zoom], cuv_probe_cost (job, probe, shift));
  }
}

CUV_INLINE void
cuv_fit_add_probe (const CuvAdaptiveJob *job, int32_t district, int32_t index,
    CuvDistrictFit *fit)
{
  CuvOffset spot = cuv_probe_spot (job,
      district % CUV_DISTRICTS_ACROSS * CUV_DISTRICT_COLUMNS +
          index % CUV_DISTRICT_COLUMNS,
      district / CUV_DISTRICTS_ACROSS * CUV_DISTRICT_ROWS +
          index / CUV_DISTRICT_COLUMNS);
  ptrdiff_t at = cuv_adaptive_at (job, spot.x, spot.y);
  CuvAppearance look = { job->picture[at], job->texture[at] };
  bool foreground = cuv_bits_get (&job->mask.foreground, spot.x, spot.y);
  bool marked = foreground || cuv_bits_get (&job->mask.shadow, spot.x, spot.y);
  bool clipped = cuv_luma (look.color) < CUV_UNCLIPPED_FROM ||
      cuv_luma (look.color) > CUV_UNCLIPPED_TO;
  CuvSlopes slopes = cuv_slopes_read (job, at);

  cuv_fit_add_zoom (job, spot, fit);
  cuv_tally (&fit->colored,
      cuv_gap (cuv_pixel_channel (look.color, 1), 128) +
              cuv_gap (cuv_pixel_channel (look.color, 2), 128) >
          CUV_GRAY_LEVELS);
  if (!clipped && cuv_gap (slopes.change, 0) <= CUV_QUIET_CHANGE) {
    cuv_tally (&fit->quiet, 1);
    cuv_tally (&fit->noise,
        cuv_min (
            cuv_distances_from_mean (job, at, look).nearest, CUV_MAX_NOISE));
  }
  if (slopes.known < CUV_EDGE_FROM)
    return;

  bool shows = cuv_slopes_agree (slopes);

  cuv_tally (&fit->edges, 1);
  cuv_tally (&fit->intact, shows && !marked);
  cuv_tally (&fit->hidden, !shows && foreground);
  cuv_tally (&fit->clipped, !shows && foreground && clipped);
  cuv_fit_add_shade (job, at, slopes, fit);
}
