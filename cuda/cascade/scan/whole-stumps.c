/* Writes a feature as weighted corners, and matches those with each shape. */
#include "cascade/scan/whole-stumps.h"

#include <float.h>
#include <math.h>

#define MAX_RECTS 3
#define SHAPE_CORNERS 9
/* Single precision holds all whole numbers up to this. */
#define EXACT_RANGE (1 << FLT_MANT_DIG)

typedef struct
{
  gint32 at, weight;
} Corner;

typedef struct
{
  Corner corners[4 * MAX_RECTS];
  guint count;
} Corners;

/* Whether the original rounds nothing, whatever the pixels are. */
static gboolean
is_exact (const CuvCascade *cascade, const CuvCascadeFeature *feature)
{
  const CuvCascadeRect *rects = cascade->rects + feature->first_rect;
  gdouble largest = 0;

  for (guint i = 0; i < feature->n_rects; i++) {
    gint pixels = rects[i].width * rects[i].height * (feature->tilted ? 2 : 1);

    if (rects[i].weight != truncf (rects[i].weight))
      return FALSE;
    largest += fabs ((gdouble) rects[i].weight) * MAX (pixels, 1) * G_MAXUINT8;
  }
  return largest <= EXACT_RANGE;
}

static Corners
list_corners (const CuvCorners *rects, const gfloat *weights, guint n_rects)
{
  static const gint signs[4] = { 1, -1, -1, 1 };
  Corners list = { .count = 4 * n_rects };

  for (guint i = 0; i < list.count; i++)
    list.corners[i] = (Corner){ rects[i / 4].at[i % 4],
      signs[i % 4] * (gint32) weights[i / 4] };
  return list;
}

/* Of the corners at one place, the first gets the weight of all. */
static Corners
merge_corners (Corners list)
{
  for (guint i = 0; i < list.count; i++) {
    for (guint j = i + 1; j < list.count; j++) {
      if (list.corners[j].at == list.corners[i].at) {
        list.corners[i].weight += list.corners[j].weight;
        list.corners[j].weight = 0;
      }
    }
  }
  return list;
}

/* Gives each corner that has a weight its own place among @wanted, and notes
 * its offset there. FALSE unless that fills all places that have a weight. */
static gboolean
match_corners (const Corners *list, const gint32 *wanted, guint16 *offsets)
{
  gint32 open[SHAPE_CORNERS];

  memcpy (open, wanted, sizeof open);
  memset (offsets, 0, SHAPE_CORNERS * sizeof *offsets);
  for (guint i = 0; i < list->count; i++) {
    const Corner *corner = &list->corners[i];
    guint place = 0;

    if (corner->weight == 0)
      continue;
    while (place < SHAPE_CORNERS && open[place] != corner->weight)
      place++;
    if (place == SHAPE_CORNERS)
      return FALSE;
    open[place] = 0;
    offsets[place] = corner->at * sizeof (guint32);
  }
  return memcmp (open, (gint32[SHAPE_CORNERS]){ 0 }, sizeof open) == 0;
}

typedef struct
{
  CuvWholeShape shape;
  gint32 weight;
  guint16 offsets[SHAPE_CORNERS];
} Match;

/* @w is the weight of the second rectangle. */
static gboolean
find_shape (const Corners *list, gint32 w, Match *match)
{
  const Corners merged = merge_corners (*list);
  const struct
  {
    CuvWholeShape shape;
    gint32 weight;
    const Corners *corners;
    gint32 wanted[SHAPE_CORNERS];
  } shapes[] = {
    { CUV_SHAPE_EDGE, w, &merged, { 1, -1, -1, 1, w, -w } },
    { CUV_SHAPE_NESTED, w, list, { 1, -1, -1, 1, w, -w, -w, w } },
    { CUV_SHAPE_CHECKER, 1, &merged, { 1, 1, 1, 1, -2, -2, -2, -2, 4 } },
    { CUV_SHAPE_CHECKER, -1, &merged, { -1, -1, -1, -1, 2, 2, 2, 2, -4 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    *match = (Match){ shapes[i].shape, shapes[i].weight, { 0 } };
    if (match_corners (shapes[i].corners, shapes[i].wanted, match->offsets))
      return TRUE;
  }
  return FALSE;
}

gboolean
cuv_whole_stump_pack (const CuvCascade *cascade,
    const CuvPreparedCascade *prepared, const CuvTileLayout *layout,
    guint index, CuvNodePart *parts, gsize stride)
{
  const CuvScanNode *node = &prepared->nodes[index];
  const gfloat *weights = prepared->weights + node->first_corners;
  Match match;

  if (node->n_corners < 2 || node->n_corners > MAX_RECTS ||
      !is_exact (cascade, &cascade->nodes[index].feature))
    return FALSE;

  Corners list = list_corners (
      layout->corners + node->first_corners, weights, node->n_corners);

  if (!find_shape (&list, (gint32) weights[1], &match))
    return FALSE;

  guint32 *terms = parts[stride].words;

  for (gsize i = 0; i < 4; i++)
    parts->words[i] =
        match.offsets[2 * i] | (guint32) match.offsets[2 * i + 1] << 16;
  memcpy (&terms[0], &node->threshold, sizeof terms[0]);
  terms[1] = (guint32) node->vote[0] - (guint32) node->vote[1];
  terms[2] = match.weight;
  terms[3] = match.shape | (guint32) match.offsets[8] << 16;
  return TRUE;
}
