/* Finds how far the camera has shaken and how much the light has changed, by
 * comparing the picture with the scene's mean at a grid of probes. */
#pragma once

#include "background/adaptive/appearance.h"
#include "background/adaptive/job.h"

#define CUV_PROBE_COLUMNS 64
#define CUV_PROBE_ROWS 48
#define CUV_PROBES (CUV_PROBE_COLUMNS * CUV_PROBE_ROWS)
/* No probe counts for more, so that objects do not drag the shift along. */
#define CUV_PROBE_MAX_COST 40

/* A shift must fit better than none in many parts of the picture. One moving
 * object on a plain wall would otherwise pass for a moving camera. */
#define CUV_DISTRICTS_ACROSS 4
#define CUV_DISTRICTS (CUV_DISTRICTS_ACROSS * CUV_DISTRICTS_ACROSS)
#define CUV_DISTRICT_QUORUM 6
#define CUV_COLUMN_QUORUM 3
#define CUV_DISTRICT_MIN_SAVING (CUV_PROBES / CUV_DISTRICTS / 4)
/* A district that fits worse than this is covered, and has no say. */
#define CUV_DISTRICT_MAX_COST \
  (CUV_PROBES / CUV_DISTRICTS * CUV_PROBE_MAX_COST / 2)

/* A larger change within one frame is not followed: it is a new scene. */
#define CUV_MAX_GAIN 64
#define CUV_GAIN_BINS (2 * CUV_MAX_GAIN + 1)
/* Outside these levels a pixel says little about the light. */
#define CUV_GAIN_DARKEST 20
#define CUV_GAIN_BRIGHTEST 235

typedef struct
{
  int32_t at; /* in the picture, before any shift */
  int32_t mean; /* luma, in 256ths */
} CuvProbe;

typedef struct
{
  int32_t unmoved[CUV_DISTRICTS], moved[CUV_DISTRICTS];
} CuvDistrictCosts;

typedef struct
{
  CuvDistrictCosts costs;
  int32_t bins[2][CUV_GAIN_BINS]; /* without the shift, and with it */
} CuvViewVotes;

/* What the GPU's blocks add up. It is all 0 between frames. */
struct CuvViewTally
{
  int32_t costs[CUV_ADAPTIVE_ROUNDS][CUV_ADAPTIVE_SEARCH_ROWS][CUV_WARP];
  CuvViewVotes votes;
  uint32_t finished_blocks;
};

/* Probes keep off the edges, so that they stay inside under any shift. */
CUV_INLINE CuvOffset
cuv_probe_spot (const CuvAdaptiveJob *job, int32_t column, int32_t row)
{
  int32_t margin = job->scene.margin;
  /* Staggered, so that they do not all miss a long straight edge. */
  int32_t x = margin +
      (4 * column + row % 4) * (job->frame.width - 2 * margin) /
          (4 * CUV_PROBE_COLUMNS);
  int32_t y = margin +
      (4 * row + column % 4) * (job->frame.height - 2 * margin) /
          (4 * CUV_PROBE_ROWS);
  CuvOffset spot = { x, y };

  return spot;
}

CUV_INLINE ptrdiff_t
cuv_probe_place (const CuvAdaptiveJob *job, int32_t index)
{
  CuvOffset none = { 0, 0 };
  CuvOffset spot = cuv_probe_spot (
      job, index % CUV_PROBE_COLUMNS, index / CUV_PROBE_COLUMNS);

  return cuv_adaptive_place (&job->scene, none, spot.x, spot.y);
}

CUV_INLINE CuvProbe
cuv_probe_get (const CuvAdaptiveJob *job, int32_t index)
{
  CuvOffset spot = cuv_probe_spot (
      job, index % CUV_PROBE_COLUMNS, index / CUV_PROBE_COLUMNS);
  CuvProbe probe = { (int32_t) cuv_adaptive_at (job, spot.x, spot.y),
    job->scene.mean[0][cuv_probe_place (job, index)] };

  return probe;
}

CUV_INLINE int32_t
cuv_probe_district (int32_t index)
{
  return index * CUV_DISTRICTS_ACROSS / CUV_PROBES * CUV_DISTRICTS_ACROSS +
      index % CUV_PROBE_COLUMNS * CUV_DISTRICTS_ACROSS / CUV_PROBE_COLUMNS;
}

CUV_INLINE int32_t
cuv_probe_read (const CuvAdaptiveJob *job, CuvProbe probe, CuvOffset shift)
{
  return cuv_luma (
      job->picture[probe.at + cuv_adaptive_at (job, shift.x, shift.y)]);
}

CUV_INLINE int32_t
cuv_probe_cost_of (CuvProbe probe, int32_t luma)
{
  return cuv_min (CUV_PROBE_MAX_COST, cuv_gap (luma, (probe.mean + 128) >> 8));
}

CUV_INLINE int32_t
cuv_probe_cost (const CuvAdaptiveJob *job, CuvProbe probe, CuvOffset shift)
{
  return cuv_probe_cost_of (probe, cuv_probe_read (job, probe, shift));
}

/* The first round looks in whole steps; the second, pixel by pixel around the
 * best of those. */
CUV_INLINE int32_t
cuv_search_n_rounds (const CuvAdaptiveJob *job)
{
  return job->search_step > 1 ? CUV_ADAPTIVE_ROUNDS : 1;
}

CUV_INLINE int32_t
cuv_search_reach (const CuvAdaptiveJob *job, int32_t round)
{
  return round == 0 ? job->search_reach : job->search_step / 2;
}

/* Orders candidates by cost, and then by how near they are. */
CUV_INLINE uint32_t
cuv_search_rank (int32_t cost, int32_t column, int32_t row)
{
  return (uint32_t) cost << 15 |
      (cuv_gap (column, 0) + cuv_gap (row, 0)) << 10 | (row + 16) << 5 |
      (column + 16);
}

CUV_INLINE CuvOffset
cuv_search_candidate (const CuvAdaptiveJob *job, int32_t round,
    CuvOffset center, int32_t column, int32_t row)
{
  int32_t step = round == 0 ? job->search_step : 1;
  CuvOffset shift = { center.x + column * step, center.y + row * step };

  return shift;
}

/* The candidate that has @rank. */
CUV_INLINE CuvOffset
cuv_search_decode (
    const CuvAdaptiveJob *job, int32_t round, CuvOffset center, uint32_t rank)
{
  return cuv_search_candidate (job, round, center, (int32_t) (rank & 31) - 16,
      (int32_t) (rank >> 5 & 31) - 16);
}

CUV_INLINE bool
cuv_districts_approve (const CuvDistrictCosts *costs)
{
  int32_t votes = 0, columns = 0;

  for (int column = 0; column < CUV_DISTRICTS_ACROSS; column++) {
    int32_t before = votes;

    for (int i = column; i < CUV_DISTRICTS; i += CUV_DISTRICTS_ACROSS)
      votes += costs->moved[i] < CUV_DISTRICT_MAX_COST &&
          costs->unmoved[i] - costs->moved[i] >
              costs->unmoved[i] / 8 + CUV_DISTRICT_MIN_SAVING;
    columns += votes > before;
  }
  return votes >= CUV_DISTRICT_QUORUM && columns >= CUV_COLUMN_QUORUM;
}

/* The bin for the gain that @probe sees, or -1. The outer bins take all that
 * is out of range. Where an object has just been, it likely still is. */
CUV_INLINE int32_t
cuv_probe_gain_bin (
    const CuvAdaptiveJob *job, CuvProbe probe, int32_t index, CuvOffset shift)
{
  int32_t level = probe.mean >> 8;

  if (level < CUV_GAIN_DARKEST || level > CUV_GAIN_BRIGHTEST ||
      job->scene.age[cuv_probe_place (job, index)] > 0)
    return -1;

  int32_t gain =
      (cuv_probe_read (job, probe, shift) * 256 - probe.mean) / level;

  return cuv_clamp (gain, -CUV_MAX_GAIN, CUV_MAX_GAIN) + CUV_MAX_GAIN;
}

/* The bins at three, four and five eighths of the probes. */
typedef struct
{
  int32_t low, median, high;
} CuvGainSpread;

/* For each bin but the last, with the probes in it and @below it. */
CUV_INLINE void
cuv_gain_spread_add (CuvGainSpread *spread, int32_t below, int32_t total)
{
  spread->low += 8 * below <= 3 * total;
  spread->median += 8 * below <= 4 * total;
  spread->high += 8 * below <= 5 * total;
}

/* The median, if the probes around it agree that the light has changed. */
CUV_INLINE int32_t
cuv_gain_spread_judge (CuvGainSpread spread, int32_t total)
{
  bool changed = spread.low > CUV_MAX_GAIN || spread.high < CUV_MAX_GAIN;
  bool in_range = spread.low > 0 && spread.high < CUV_GAIN_BINS - 1;

  return changed && in_range && total >= CUV_PROBES / 8
      ? spread.median - CUV_MAX_GAIN
      : 0;
}

CUV_INLINE int32_t
cuv_view_choose_gain (const int32_t *bins)
{
  CuvGainSpread spread = { 0, 0, 0 };
  int32_t total = 0, below = 0;

  for (int i = 0; i < CUV_GAIN_BINS; i++)
    total += bins[i];
  for (int i = 0; i < CUV_GAIN_BINS - 1; i++)
    cuv_gain_spread_add (&spread, below += bins[i], total);
  return cuv_gain_spread_judge (spread, total);
}

CUV_INLINE void
cuv_view_commit (const CuvAdaptiveJob *job, CuvOffset shift, int32_t gain)
{
  CuvAdaptiveView *view = job->view;

  view->shake += (256 *
                         (cuv_gap (shift.x + job->panned.x, view->shift.x) +
                             cuv_gap (shift.y + job->panned.y, view->shift.y)) -
                     view->shake) >>
      3;
  view->shift = shift;
  view->gain = gain;
  view->unrest += (cuv_gap (gain, 0) * 256 - view->unrest) >> 3;
}

/* Y, U and V, in 256ths. */
typedef struct
{
  CuvUshort y, u, v;
} CuvMean;

CUV_INLINE int32_t
cuv_relight_chroma (int32_t chroma, int32_t gain)
{
  return cuv_clamp (chroma + ((chroma - (128 << 8)) * gain >> 8), 0, 255 << 8);
}

/* The mean in this frame's light. What was clipped to white stays so. */
CUV_INLINE CuvMean
cuv_mean_relight (CuvMean mean, int32_t gain)
{
  int32_t y = mean.y;

  if (gain) {
    mean.y = cuv_min (y + (y > 245 << 8 ? 0 : y * gain >> 8), 255 << 8);
    mean.u = cuv_relight_chroma (mean.u, gain);
    mean.v = cuv_relight_chroma (mean.v, gain);
  }
  return mean;
}

CUV_INLINE CuvMean
cuv_scene_relit_mean (
    const CuvAdaptiveScene *scene, ptrdiff_t place, int32_t gain)
{
  CuvMean mean = { scene->mean[0][place], scene->mean[1][place],
    scene->mean[2][place] };

  return cuv_mean_relight (mean, gain);
}

CUV_INLINE uint32_t
cuv_color_of_mean (CuvMean mean)
{
  return cuv_color_pack (
      (mean.y + 128) >> 8, (mean.u + 128) >> 8, (mean.v + 128) >> 8);
}

CUV_INLINE void
cuv_scene_render (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  ptrdiff_t place = cuv_adaptive_place (&job->scene, job->view->shift, x, y);

  job->image[(size_t) y * job->frame.width + x] = cuv_color_to_pixel (
      cuv_color_of_mean (cuv_scene_relit_mean (&job->scene, place, 0)));
}
