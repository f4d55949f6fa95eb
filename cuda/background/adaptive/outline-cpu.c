/* The way from evidence to the mask on the CPU. */
#include "background/adaptive/bands.h"
#include "background/adaptive/outline.h"

/* The scores within @radius of a row, summed down each column. */
typedef struct
{
  gint radius;
  guint32 room[CUV_MAX_FRAME_SIDE + 2 * CUV_FAR_RADIUS];
} Columns;

CUV_INLINE guint32 *
get_sums (Columns *columns)
{
  return columns->room + CUV_FAR_RADIUS;
}

CUV_INLINE const guint32 *
find_evidence (const CuvAdaptiveJob *job, gint y)
{
  return job->evidence +
      cuv_adaptive_at (job, 0, CLAMP (y, 0, job->frame.height - 1));
}

CUV_INLINE void
start_columns (const CuvAdaptiveJob *job, Columns *columns, gint radius, gint y)
{
  guint32 *sums = get_sums (columns);

  columns->radius = radius;
  memset (sums, 0, job->frame.width * sizeof *sums);
  for (gint dy = -radius; dy <= radius; dy++) {
    const guint32 *row = find_evidence (job, y + dy);

    CUV_INDEPENDENT
    for (gint x = 0; x < job->frame.width; x++)
      sums[x] += cuv_evidence_scores (row[x]);
  }
}

/* From the row above @y to @y. */
CUV_INLINE void
slide_columns (const CuvAdaptiveJob *job, Columns *columns, gint y)
{
  const guint32 *entering = find_evidence (job, y + columns->radius);
  const guint32 *leaving = find_evidence (job, y - columns->radius - 1);
  guint32 *sums = get_sums (columns);

  CUV_INDEPENDENT
  for (gint x = 0; x < job->frame.width; x++)
    sums[x] +=
        cuv_evidence_scores (entering[x]) - cuv_evidence_scores (leaving[x]);
}

CUV_INLINE const guint32 *
pad_columns (Columns *columns, gint width)
{
  guint32 *sums = get_sums (columns);

  for (gint i = 1; i <= CUV_FAR_RADIUS; i++) {
    sums[-i] = sums[0];
    sums[width - 1 + i] = sums[width - 1];
  }
  return sums;
}

CUV_INLINE guint32
find_novel (const CuvAdaptiveJob *job, gint word, gint y, guint32 strong)
{
  guint32 novel = 0;

  for (; strong && y % job->patch_side == 0; strong &= strong - 1) {
    gint bit = __builtin_ctz (strong);

    novel |= (guint32) cuv_patch_is_novel (job, 32 * word + bit, y) << bit;
  }
  return novel;
}

CUV_INLINE void
weigh_row (
    const CuvAdaptiveJob *job, gint y, const guint32 *near, const guint32 *far)
{
  const guint32 *evidence = find_evidence (job, y);

  for (gint word = 0; word < job->strong.stride; word++) {
    guint32 strong = 0, weak = 0, recolored = 0, shaded = 0;
    guint32 restless = 0;
    gint length = MIN (32, job->frame.width - 32 * word);

    if (y + CUV_FAR_RADIUS + 1 < job->frame.height)
      for (gint i = 0; i < 32; i += 16)
        __builtin_prefetch (
            evidence + (CUV_FAR_RADIUS + 1) * job->stride + 32 * word + i);
    for (gint bit = 0; bit < length; bit++) {
      gint x = 32 * word + bit;
      CuvVerdict verdict = cuv_evidence_weigh (evidence[x],
          cuv_sum_around (near + x, 1, CUV_NEAR_RADIUS),
          cuv_sum_around (far + x, 1, CUV_FAR_RADIUS));

      strong |= verdict.strong << bit;
      weak |= verdict.weak << bit;
      recolored |= verdict.recolored << bit;
      shaded |= verdict.shaded << bit;
      restless |= verdict.restless << bit;
    }
    cuv_outline_store (job, word, y,
        (CuvVerdict){ strong, weak, recolored, shaded, restless,
            find_novel (job, word, y, strong) });
  }
}

CUV_VECTORIZED static void
weigh_rows (const CuvAdaptiveJob *shared, gint first, gint end)
{
  const CuvAdaptiveJob job = *shared;
  Columns near, far;

  start_columns (&job, &near, CUV_NEAR_RADIUS, first);
  start_columns (&job, &far, CUV_FAR_RADIUS, first);
  for (gint y = first; y < end; y++) {
    if (y > first) {
      slide_columns (&job, &near, y);
      slide_columns (&job, &far, y);
    }
    weigh_row (&job, y, pad_columns (&near, job.frame.width),
        pad_columns (&far, job.frame.width));
  }
}

void
cuv_band_weigh (gpointer data, guint first, guint end, guint worker)
{
  weigh_rows (data, (gint) first, (gint) end);
}

CUV_VECTORIZED static void
add_dilated_row (CuvBits bits, gint y, gint radius, guint32 *row)
{
  guint32 room[CUV_MAX_ROW_WORDS + 2], *any = room + 1;

  memset (room, 0, (bits.stride + 2) * sizeof *room);
  for (gint i = MAX (y - radius, 0); i <= MIN (y + radius, bits.height - 1);
       i++)
    for (gint word = 0; word < bits.stride; word++)
      any[word] |= cuv_bits_row (&bits, i)[word];
  for (gint word = 0; word < bits.stride; word++)
    if (any[word - 1] | any[word] | any[word + 1])
      row[word] |= cuv_bits_inside (&bits, word) &
          cuv_bits_any_in_row (any[word - 1], any[word], any[word + 1], radius);
}

void
cuv_bits_add_dilated_row (
    const CuvBits *bits, gint y, gint radius, guint32 *row)
{
  add_dilated_row (*bits, y, radius, row);
}

void
cuv_band_seed (gpointer data, guint first, guint end, guint worker)
{
  const CuvAdaptiveJob job = *(const CuvAdaptiveJob *) data;

  for (gint y = (gint) first; y < (gint) end; y++)
    for (gint word = 0; word < job.strong.stride; word++)
      if (cuv_bits_row (&job.strong, y)[word])
        cuv_outline_seed (&job, word, y);
      else
        cuv_bits_row (&job.seeds, y)[word] = 0;
}

/* As cuv_outline_widen(). */
void
cuv_band_widen (gpointer data, guint first, guint end, guint worker)
{
  const CuvAdaptiveJob *job = data;

  for (gint y = (gint) first; y < (gint) end; y++) {
    guint32 *row = cuv_bits_row (&job->widened, y);

    memset (row, 0, job->widened.stride * sizeof *row);
    add_dilated_row (job->seeds, y, job->hull_radius + 1, row);
  }
}

void
cuv_band_fill (gpointer data, guint first, guint end, guint worker)
{
  const CuvAdaptiveJob job = *(const CuvAdaptiveJob *) data;

  for (gint y = (gint) first; y < (gint) end; y++)
    for (gint word = 0; word < job.strong.stride; word++)
      cuv_outline_fill (&job, word, y);
}
