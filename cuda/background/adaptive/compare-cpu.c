/* The comparison with the scene on the CPU. Textures are read from a copy of
 * the luma in bytes, of which a vector holds four times as many as of colours.
 */
#include "background/adaptive/bands.h"
#include "background/adaptive/compare.h"

/* The pixels of a row that are compared in one go. */
#define RUN 2048
/* Pixels that search the samples together, until the last has its matches. */
#define LANES 8
#define GROUPS_AHEAD 8
#define TILE_STRIDE ((ptrdiff_t) RUN + 64)
#define TILE_ROWS (CUV_BAND_ROWS + 2 * CUV_ADAPTIVE_BORDER)

/* The luma of a band's runs and their border. It is less 128, as vectors
 * compare signed bytes. */
typedef struct
{
  gint8 levels[TILE_ROWS * TILE_STRIDE];
} Tile;

typedef struct
{
  gint x, y, length;
  ptrdiff_t at, place;
  /* These four have LANES to spare before the run and after it. */
  _Alignas(64) guint32 texture[RUN + 2 * LANES];
  gint enough[RUN + 2 * LANES], nearest[RUN + 2 * LANES],
      second[RUN + 2 * LANES];
  gint threshold[RUN];
  guint16 contrast[RUN];
  guint8 n_changes[RUN]; /* bits of the texture that differ from the mean's */
} Run;

/* @row counts from the band's first. */
CUV_INLINE gint8 *
find_levels (Tile *tile, gint row)
{
  return tile->levels + (row + CUV_ADAPTIVE_BORDER) * TILE_STRIDE +
      CUV_ADAPTIVE_BORDER;
}

CUV_INLINE void
copy_levels (gint8 *levels, const guint32 *colors, gint length)
{
  CUV_INDEPENDENT
  for (gint x = -CUV_ADAPTIVE_BORDER; x < length + CUV_ADAPTIVE_BORDER; x++)
    levels[x] = (gint8) (cuv_luma (colors[x]) - 128);
  /* Textures are read in whole words. */
  for (gint x = length; x < CUV_ROUND_UP (length, 32); x++)
    levels[x + CUV_ADAPTIVE_BORDER] = 0;
}

/* Fetches what 32 pixels need next, and the colours that the next row adds. */
CUV_INLINE void
fetch_word (
    const CuvAdaptiveJob *job, ptrdiff_t at, ptrdiff_t place, ptrdiff_t below)
{
  __builtin_prefetch (job->scene.slack + place);
  __builtin_prefetch (job->scene.age + place);
  __builtin_prefetch (job->scene.ghost + place);
  __builtin_prefetch (job->scene.flutter + place);
  __builtin_prefetch (job->scene.trust + place);
  __builtin_prefetch (job->scene.still + place);
  for (gint i = 0; i < 32; i += 16) {
    __builtin_prefetch (job->texture + at + i);
    __builtin_prefetch (job->evidence + at + i);
    __builtin_prefetch (job->picture + at + below + i);
    __builtin_prefetch (job->expected + at + below + i);
  }
}

/* The levels between which a neighbour is neither darker nor brighter. */
typedef struct
{
  gint8 low, high;
} Band;

CUV_INLINE Band
find_band (gint8 level)
{
  guint8 luma = (guint8) level ^ 128, headroom = ~luma;
  guint8 band = cuv_texture_band (luma);

  return (Band){ (gint8) (level - MIN (band, luma)),
    (gint8) (level + MIN (band, headroom)) };
}

/* A byte of the texture that is @seen. Counts the bits that differ in that of
 * the @known picture. */
CUV_INLINE guint8
read_line (
    const gint8 *seen, const gint8 *known, ptrdiff_t step, guint8 *n_changes)
{
  Band band = find_band (*seen), known_band = find_band (*known);
  guint8 bits = 0;

  for (gint i = 0; i < 4; i++) {
    ptrdiff_t offset = (i < 2 ? i - 2 : i - 1) * step;
    guint8 brighter = -(seen[offset] > band.high);
    guint8 darker = -(seen[offset] < band.low);
    guint8 was_brighter = -(known[offset] > known_band.high);
    guint8 was_darker = -(known[offset] < known_band.low);

    bits |= (brighter & 0x80 >> 2 * i) | (darker & 0x40 >> 2 * i);
    *n_changes -= brighter ^ was_brighter;
    *n_changes -= darker ^ was_darker;
  }
  return bits;
}

/* As cuv_appearance_read() and cuv_texture_distance(). It is all arithmetic, so
 * memory is fetched meanwhile. */
CUV_INLINE void
read_textures (
    const CuvAdaptiveJob *job, const gint8 *seen, const gint8 *known, Run *run)
{
  const gint length = run->length;
  const ptrdiff_t below = (ptrdiff_t) job->stride *
      (CUV_ADAPTIVE_BORDER + (run->y + 1 < job->frame.height));
  guint8 lines[4][RUN];

  for (ptrdiff_t first = 0; first < length; first += 32) {
    fetch_word (job, run->at + first, run->place + first, below);
    CUV_INDEPENDENT
    for (ptrdiff_t lane = 0; lane < 32; lane++) {
      ptrdiff_t i = first + lane;
      guint8 n_changes = 0;

      lines[0][i] = read_line (seen + i, known + i, 1, &n_changes);
      lines[1][i] =
          read_line (seen + i, known + i, TILE_STRIDE - 1, &n_changes);
      lines[2][i] = read_line (seen + i, known + i, TILE_STRIDE, &n_changes);
      lines[3][i] =
          read_line (seen + i, known + i, TILE_STRIDE + 1, &n_changes);
      run->n_changes[i] = n_changes;
    }
  }
  for (ptrdiff_t i = 0; i < length; i++)
    for (gint line = 0; line < 4; line++)
      ((guint8 *) (run->texture + LANES))[4 * i + line] =
          lines[G_BYTE_ORDER == G_LITTLE_ENDIAN ? 3 - line : line][i];
}

CUV_INLINE guint8
read_slope (const gint8 *center, ptrdiff_t step)
{
  gint8 high = MAX (center[step], center[-step]);
  gint8 low = MIN (center[step], center[-step]);

  return (guint8) (high - low);
}

/* As cuv_contrast(). */
CUV_INLINE void
read_contrasts (const gint8 *levels, gint length, guint16 *contrasts)
{
  CUV_INDEPENDENT
  for (gint i = 0; i < length; i++)
    contrasts[i] = read_slope (levels + i, 1) +
        read_slope (levels + i, TILE_STRIDE - 1) +
        read_slope (levels + i, TILE_STRIDE) +
        read_slope (levels + i, TILE_STRIDE + 1);
}

CUV_INLINE void
compare_with_mean (const CuvAdaptiveJob *job, Run *run)
{
  const ptrdiff_t at = run->at, place = run->place;
  const gint length = run->length;

  CUV_INDEPENDENT
  for (gint i = 0; i < length; i++) {
    run->nearest[LANES + i] = run->second[LANES + i] =
        cuv_color_distance (job->picture[at + i], job->expected[at + i]) +
        CUV_TEXTURE_WEIGHT * run->n_changes[i];
    run->threshold[i] =
        cuv_adaptive_threshold (job, at + i, place + i, run->contrast[i]);
    run->enough[LANES + i] = cuv_adaptive_close_enough (job, run->threshold[i]);
  }
}

/* These only read the planes' padding or another run, and wait for nothing. */
CUV_INLINE void
clear_spare_lanes (Run *run, gint first)
{
  for (gint i = first; i < first + LANES; i++) {
    run->texture[i] = 0;
    run->nearest[i] = run->second[i] = run->enough[i] = 0;
  }
}

CUV_INLINE gboolean
has_unmatched (const Run *run, ptrdiff_t first)
{
  gint spare = 0;

#pragma GCC unroll 1
  for (ptrdiff_t i = 0; i < LANES; i++)
    spare |= run->enough[first + i] - run->second[first + i];
  return spare < 0;
}

CUV_INLINE void
compare_with_sample (
    const CuvAdaptiveJob *job, gint slot, Run *run, ptrdiff_t first)
{
  const guint32 *colors = job->picture + run->at - LANES;
  const ptrdiff_t place = run->place - LANES;

  CUV_INDEPENDENT
#pragma GCC unroll 1
  for (ptrdiff_t lane = 0; lane < LANES; lane++) {
    ptrdiff_t i = first + lane;
    CuvDistances distances = cuv_distances_add_sample (
        (CuvDistances){ run->nearest[i], run->second[i] }, &job->scene,
        place + i, slot, (CuvAppearance){ colors[i], run->texture[i] });

    run->nearest[i] = distances.nearest;
    run->second[i] = distances.second;
  }
}

CUV_INLINE void
fetch_turn (const CuvAdaptiveJob *job, const Run *run, gint first, gint slot)
{
  const CuvAppearance *samples = job->scene.samples + run->place - LANES +
      first +
      (ptrdiff_t) MIN (slot, CUV_ADAPTIVE_SAMPLES - 2) * job->scene.plane_size;

  __builtin_prefetch (samples);
  __builtin_prefetch (samples + job->scene.plane_size);
}

/* All groups that lack a match take two samples in turn, as one alone can give
 * none. So each fetches its next ones while the others work. */
CUV_INLINE void
compare_with_samples (const CuvAdaptiveJob *job, Run *run)
{
  gint waiting[RUN / LANES + 1] = { 0 }, n_waiting = 0;

  G_STATIC_ASSERT (CUV_ADAPTIVE_SAMPLES % 2 == 0);
  /* A group's samples are a line of the cache. */
  for (gint first = LANES - (gint) (run->place % LANES);
       first < LANES + run->length; first += LANES) {
    waiting[n_waiting] = first;
    n_waiting += has_unmatched (run, first);
  }
  for (gint slot = 0; slot < CUV_ADAPTIVE_SAMPLES && n_waiting; slot += 2) {
    gint n_left = 0;

    for (gint i = 0; i < n_waiting; i++) {
      gint first = waiting[i];

      if (slot == 0 && i + GROUPS_AHEAD < n_waiting)
        fetch_turn (job, run, waiting[i + GROUPS_AHEAD], 0);
      compare_with_sample (job, slot, run, first);
      compare_with_sample (job, slot + 1, run, first);

      gboolean waits = has_unmatched (run, first);

      waiting[n_left] = first;
      n_left += waits;
      /* A branch would be mispredicted all the time. */
      fetch_turn (job, run, first, slot + 2 * waits);
    }
    n_waiting = n_left;
  }
}

CUV_INLINE void
compare_with_neighbors (const CuvAdaptiveJob *job, Run *run)
{
  gint play = cuv_adaptive_play (job);

  for (gint i = 0; play > 0 && i < run->length; i++)
    if (run->second[LANES + i] > run->enough[LANES + i])
      run->second[LANES + i] = cuv_min (run->second[LANES + i],
          cuv_adaptive_distance_nearby (job, run->x + i, run->y, play));
}

CUV_INLINE void
write_evidence (const CuvAdaptiveJob *job, const Run *run)
{
  const ptrdiff_t at = run->at, place = run->place;
  const gint length = run->length;

  memcpy (job->texture + at, run->texture + LANES, length * sizeof (guint32));
  CUV_INDEPENDENT
  for (gint i = 0; i < length; i++)
    job->evidence[at + i] =
        cuv_adaptive_evidence (job, at + i, place + i, run->texture[LANES + i],
            run->contrast[i], run->threshold[i], run->second[LANES + i]);
}

CUV_VECTORIZED static void
compare_tile (const CuvAdaptiveJob *shared, gint x, gint top, gint height)
{
  const CuvAdaptiveJob job = *shared;
  const gint length = MIN (RUN, job.frame.width - x);
  Tile seen, known;
  Run run;

  run.x = x;
  run.length = length;
  clear_spare_lanes (&run, 0);
  clear_spare_lanes (&run, LANES + length);
  for (gint row = -2 * CUV_ADAPTIVE_BORDER; row < height; row++) {
    gint lowest = row + CUV_ADAPTIVE_BORDER;
    ptrdiff_t at = cuv_adaptive_at (&job, x, top + lowest);

    copy_levels (find_levels (&seen, lowest), job.picture + at, length);
    copy_levels (find_levels (&known, lowest), job.expected + at, length);
    if (row < 0)
      continue;

    run.y = top + row;
    run.at = cuv_adaptive_at (&job, x, run.y);
    run.place = cuv_adaptive_place (&job.scene, job.view->shift, x, run.y);
    read_textures (
        &job, find_levels (&seen, row), find_levels (&known, row), &run);
    read_contrasts (find_levels (&known, row), length, run.contrast);
    compare_with_mean (&job, &run);
    compare_with_samples (&job, &run);
    compare_with_neighbors (&job, &run);
    write_evidence (&job, &run);
  }
}

void
cuv_band_compare (gpointer data, guint first, guint end, guint worker)
{
  const CuvAdaptiveJob *job = data;

  for (gint x = 0; x < job->frame.width; x += RUN)
    compare_tile (job, x, (gint) first, (gint) (end - first));
}
