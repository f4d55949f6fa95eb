/* From cells to faces. */
#include "network/boxes.h"

#include <math.h>

#include "network/layers.h"

/* No trained network comes near it, and it keeps every integer in range. */
#define FARTHEST ((gfloat) (1 << 20))

typedef struct
{
  gfloat confidence;
  const CuvCandidate *candidate;
} Ranked;

gfloat
cuv_boxes_least_logit (gfloat min_confidence)
{
  /* The other score is at most 1. The margin is for rounding. */
  gdouble least = 0.999 * min_confidence * min_confidence;

  return least > 0 ? (gfloat) log (least / (1 - MIN (least, 0.999)))
                   : -INFINITY;
}

static gfloat
sigmoid (gfloat logit)
{
  return 1 / (1 + expf (-logit));
}

static gint
compare_confidences (gfloat a, gfloat b)
{
  return (a < b) - (a > b);
}

/* Equal cells keep OpenCV's order, whichever a kernel found first. */
static gint
compare_ranked (gconstpointer first, gconstpointer second)
{
  const Ranked *a = first, *b = second;

  if (a->confidence != b->confidence)
    return compare_confidences (a->confidence, b->confidence);
  if (a->candidate->head != b->candidate->head)
    return a->candidate->head - b->candidate->head;
  return a->candidate->cell - b->candidate->cell;
}

static gint
compare_faces (gconstpointer a, gconstpointer b)
{
  return compare_confidences (
      ((const CuvFace *) a)->confidence, ((const CuvFace *) b)->confidence);
}

/* A layer's floor has already replaced any NaN. */
static gfloat
limit (gfloat pixels)
{
  return CLAMP (pixels, -FARTHEST, FARTHEST);
}

static CuvFace
decode (const Ranked *ranked, const CuvCellLayout *layout)
{
  const CuvCandidate *candidate = ranked->candidate;
  const gfloat *box = candidate->values + CUV_VALUE_BOX;
  const gfloat *points = candidate->values + CUV_VALUE_LANDMARKS;
  gint level = CUV_FIRST_HEAD_LEVEL + candidate->head - layout->first_head;
  div_t place = div (candidate->cell, layout->padded_width >> level);
  gfloat column = place.rem, row = place.quot;
  gfloat stride = layout->reduction << level;
  CuvFace face = {
    .width = limit (expf (box[2]) * stride),
    .height = limit (expf (box[3]) * stride),
    .confidence = ranked->confidence,
  };

  face.x = limit ((column + box[0]) * stride - face.width / 2);
  face.y = limit ((row + box[1]) * stride - face.height / 2);
  for (gint i = 0; i < CUV_N_LANDMARKS; i++) {
    face.landmarks[i].x = limit ((column + points[2 * i]) * stride);
    face.landmarks[i].y = limit ((row + points[2 * i + 1]) * stride);
  }
  return face;
}

gboolean
cuv_boxes_decode (const CuvCandidate *candidates, guint n_candidates,
    const CuvCellLayout *layout, const CuvFaceSettings *settings, GArray *faces)
{
  g_autoptr (GArray) ranking = g_array_new (FALSE, FALSE, sizeof (Ranked));

  for (guint i = 0; i < n_candidates; i++) {
    const CuvCandidate *candidate = &candidates[i];
    Ranked ranked = { .candidate = candidate };

    if (candidate->head < layout->first_head ||
        candidate->head >= layout->first_head + CUV_N_HEADS)
      continue;
    ranked.confidence = sqrtf (sigmoid (candidate->values[CUV_VALUE_CLASS]) *
        sigmoid (candidate->values[CUV_VALUE_OBJECT]));
    if (ranked.confidence >= settings->min_confidence)
      g_array_append_val (ranking, ranked);
  }
  g_array_sort (ranking, compare_ranked);

  g_array_set_size (faces, MIN (ranking->len, CUV_MAX_FACE_CANDIDATES));
  for (guint i = 0; i < faces->len; i++)
    g_array_index (faces, CuvFace, i) =
        decode (&g_array_index (ranking, Ranked, i), layout);
  return ranking->len > faces->len;
}

/* Intersection over union. To OpenCV, two empty boxes are the same. */
static gfloat
overlap (const CuvRect *a, const CuvRect *b)
{
  gint64 areas = (gint64) a->width * a->height + (gint64) b->width * b->height;
  gint64 width = MIN (a->x + a->width, b->x + b->width) - MAX (a->x, b->x);
  gint64 height = MIN (a->y + a->height, b->y + b->height) - MAX (a->y, b->y);
  gint64 common = width * height;

  if (width <= 0 || height <= 0)
    return areas == 0;
  return 1 - (gfloat) (1 - (gdouble) common / (gdouble) (areas - common));
}

void
cuv_boxes_suppress (GArray *faces, gfloat overlap_threshold)
{
  g_autofree CuvRect *kept = g_new (CuvRect, faces->len);
  CuvFace *items = (CuvFace *) faces->data;
  guint n_kept = 0;

  g_array_sort (faces, compare_faces);
  for (guint i = 0; i < faces->len; i++) {
    const CuvRect box = { (gint) items[i].x, (gint) items[i].y,
      (gint) items[i].width, (gint) items[i].height };
    guint k = 0;

    while (k < n_kept && overlap (&box, &kept[k]) <= overlap_threshold)
      k++;
    if (k == n_kept) {
      kept[n_kept] = box;
      items[n_kept++] = items[i];
    }
  }
  g_array_set_size (faces, n_kept);
}
