/* Learning on the CPU. The few pixels of a row that need revising are listed
 * and done last, by when the samples that they replace have been fetched. */
#include "background/adaptive/bands.h"
#include "background/adaptive/learn.h"

typedef struct
{
  guint16 columns[CUV_MAX_FRAME_SIDE];
  gint length;
} List;

/* As cuv_standing_prepare(). */
CUV_INLINE void
prepare_standings (const CuvAdaptiveJob *job, gint y)
{
  guint32 *near = cuv_bits_row (&job->near_cleaned, y);

  memset (near, 0, job->near_cleaned.stride * sizeof *near);
  cuv_bits_add_dilated_row (&job->cleaned, y, CUV_SAFE_DISTANCE, near);
  if (job->shadow_hardness)
    cuv_bits_add_dilated_row (&job->mask.shadow, y, CUV_SAFE_DISTANCE, near);
}

CUV_INLINE void
see_unseen (const CuvAdaptiveJob *job, gint y, ptrdiff_t place)
{
  const guint16 *slack = job->scene.slack + place;
  guint16 least = G_MAXUINT16;

  for (gint x = 0; x < job->frame.width; x++)
    least = MIN (least, slack[x]);
  for (gint x = 0; least == 0 && x < job->frame.width; x++)
    if (slack[x] == 0)
      cuv_adaptive_see_first (job, x, y, place + x);
}

/* The planes are too many for the processor to foresee. */
CUV_INLINE void
fetch_word (const CuvAdaptiveJob *job, ptrdiff_t at, ptrdiff_t place)
{
  const CuvAdaptiveScene *scene = &job->scene;

  for (gint c = 0; c < 3; c++)
    __builtin_prefetch (scene->mean[c] + place);
  __builtin_prefetch (scene->age + place);
  __builtin_prefetch (scene->ghost + place);
  __builtin_prefetch (scene->slack + place);
  __builtin_prefetch (scene->blinks + place);
  __builtin_prefetch (scene->trust + place);
  __builtin_prefetch (scene->flutter + place);
  __builtin_prefetch (scene->last_luma + place);
  __builtin_prefetch (scene->still + place);
  for (gint i = 0; i < 32; i += 16) {
    __builtin_prefetch (job->picture + at + i);
    __builtin_prefetch (job->texture + at + i);
    __builtin_prefetch (job->evidence + at + i);
  }
}

CUV_INLINE void
store_record (
    const CuvAdaptiveScene *scene, ptrdiff_t place, const CuvRecord *record)
{
  scene->mean[0][place] = record->mean.y;
  scene->mean[1][place] = record->mean.u;
  scene->mean[2][place] = record->mean.v;
  scene->slack[place] = record->slack;
  scene->age[place] = record->age;
  scene->ghost[place] = record->ghost;
  scene->blinks[place] = record->blinks;
  scene->trust[place] = record->trust;
  scene->flutter[place] = record->flutter;
  scene->last_luma[place] = record->last_luma;
  scene->still[place] = record->still;
}

/* Returns the pixels that need revising. */
CUV_INLINE guint32
follow_word (const CuvAdaptiveJob *job, const CuvAdaptiveView *view, gint first,
    gint y, gint length, CuvStanding standings)
{
  ptrdiff_t at = cuv_adaptive_at (job, first, y);
  ptrdiff_t place = cuv_adaptive_place (&job->scene, view->shift, first, y);
  guint32 busy = 0;

  if (y + 1 < job->frame.height)
    fetch_word (job, at + job->stride, place + job->scene.stride);
  CUV_INDEPENDENT
  for (gint i = 0; i < length; i++) {
    CuvRecord record = cuv_record_load (&job->scene, place + i, view->gain);

    cuv_record_follow (job, view, &record, job->picture[at + i],
        job->evidence[at + i], cuv_standing_of_bit (standings, i));
    store_record (&job->scene, place + i, &record);
  }
  for (gint i = 0; i < length; i++)
    busy |= cuv_pixel_needs_revising (job, first + i, y, job->evidence[at + i],
                job->scene.still[place + i], job->scene.slack[place + i],
                cuv_standing_of_bit (standings, i))
        << i;
  return busy;
}

CUV_INLINE void
list_bits (List *list, gint first, guint32 bits)
{
  for (; bits; bits &= bits - 1)
    list->columns[list->length++] = first + __builtin_ctz (bits);
}

/* In one go, so that the waits for their pages overlap. */
CUV_INLINE void
fetch_samples (
    const CuvAdaptiveJob *job, const List *list, gint y, ptrdiff_t place)
{
  guint8 slots[CUV_MAX_FRAME_SIDE];

  for (gint i = 0; i < list->length; i++)
    slots[i] = cuv_sample_slot (cuv_sample_random (job, list->columns[i], y));
  for (gint i = 0; i < list->length; i++)
    __builtin_prefetch (job->scene.samples + place + list->columns[i] +
        (ptrdiff_t) slots[i] * job->scene.plane_size);
}

CUV_VECTORIZED static void
learn_row (const CuvAdaptiveJob *shared, gint y)
{
  const CuvAdaptiveJob job = *shared;
  const CuvAdaptiveView view = *job.view;
  const ptrdiff_t place = cuv_adaptive_place (&job.scene, view.shift, 0, y);
  List foreground, givers;

  see_unseen (&job, y, place);
  if (job.rates.frozen)
    return;
  prepare_standings (shared, y);

  foreground.length = givers.length = 0;
  for (gint first = 0; first < job.frame.width; first += 32) {
    CuvStanding standings = cuv_standing_of_word (&job, first / 32, y);
    gint length = MIN (32, job.frame.width - first);
    /* The code for the usual word is shorter, as it knows these values. */
    gboolean is_usual = length == 32 && view.gain == 0 &&
        view.unrest <= CUV_UNREST_FROM &&
        !(standings.near_foreground | standings.shadow);
    guint32 busy = is_usual
        ? follow_word (&job, &(CuvAdaptiveView){ .shift = view.shift }, first,
              y, 32, (CuvStanding){ 0 })
        : follow_word (&job, &view, first, y, length, standings);

    list_bits (&foreground, first, standings.foreground);
    list_bits (&givers, first, busy & ~standings.foreground);
  }

  fetch_samples (&job, &givers, y, place);
  for (gint i = 0; i < foreground.length; i++)
    cuv_adaptive_review_foreground (
        &job, foreground.columns[i], y, place + foreground.columns[i]);
  for (gint i = 0; i < givers.length; i++) {
    gint x = givers.columns[i];

    cuv_adaptive_take_sample (&job, x, y, place + x,
        cuv_standing_of_bit (cuv_standing_of_word (&job, x / 32, y), x % 32));
  }
}

void
cuv_band_learn (gpointer data, guint first, guint end, guint worker)
{
  for (guint y = first; y < end; y++)
    learn_row (data, (gint) y);
}
