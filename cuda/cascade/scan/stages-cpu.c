/* Neighbouring windows read neighbouring words, so a node costs as much for all
 * lanes as for one. Each loop over the lanes becomes one vector operation. */
#include "cascade/scan/stages-cpu.h"

#include "cascade/scan/classifier.h"
#include "device/vector.h"

/* Unrolling would come first, and hide a loop from the vectoriser. */
#define KEEP_LOOP _Pragma ("GCC unroll 1")

typedef struct
{
  const CuvPreparedCascade *prepared;
  const CuvTileLayout *layout;
  const guint32 *window;
  gfloat value_gains[CUV_LANES], threshold_gains[CUV_LANES];
} Lanes;

CUV_INLINE CuvGains
lane_gains (const Lanes *lanes, gsize lane)
{
  return (CuvGains){ lanes->value_gains[lane], lanes->threshold_gains[lane] };
}

/* All bits of @left are set in the lanes that go left. */
CUV_INLINE void
decide_haar (const Lanes *lanes, const CuvScanNode *node, gint32 *left)
{
  const CuvCorners *corners = lanes->layout->corners + node->first_corners;
  const gfloat *weights = lanes->prepared->weights + node->first_corners;
  gfloat values[CUV_LANES];

  KEEP_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    values[lane] =
        weights[0] * (gfloat) cuv_rect_sum (lanes->window + lane, corners->at);
  for (guint i = 1; i < node->n_corners; i++) {
    KEEP_LOOP
    for (gsize lane = 0; lane < CUV_LANES; lane++)
      values[lane] += weights[i] *
          (gfloat) cuv_rect_sum (lanes->window + lane, corners[i].at);
  }
  KEEP_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    left[lane] = -cuv_haar_goes_left (
        values[lane], node->threshold, lane_gains (lanes, lane));
}

CUV_INLINE void
decide (const Lanes *lanes, guint index, gint32 *left)
{
  const CuvPreparedCascade *prepared = lanes->prepared;
  const CuvScanNode *node = &prepared->nodes[index];

  if (!prepared->subsets) {
    decide_haar (lanes, node, left);
    return;
  }

  const CuvCorners *lines = lanes->layout->corners + node->first_corners;
  guint32 codes[CUV_LANES];

  KEEP_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    codes[lane] = cuv_lbp_code (lanes->window + lane, lines);
  KEEP_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    left[lane] = -cuv_lbp_goes_left (codes[lane], &prepared->subsets[index]);
}

CUV_INLINE void
vote_stump (const Lanes *lanes, guint root, gint32 *votes)
{
  gint32 vote = lanes->prepared->nodes[root].vote[0], left[CUV_LANES];

  decide (lanes, root, left);
  KEEP_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    votes[lane] += left[lane] & vote;
}

/* Visits, for all lanes, the nodes that some lane is waiting at. */
CUV_INLINE void
vote_tree (const Lanes *lanes, gint32 index, gint32 *votes)
{
  gint32 waiting_at[CUV_LANES], left[CUV_LANES];

  KEEP_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    waiting_at[lane] = index;
  while (index != CUV_CASCADE_LEAF) {
    CuvScanNode node = lanes->prepared->nodes[index];
    gint32 next = CUV_CASCADE_LEAF;

    decide (lanes, index, left);
    KEEP_LOOP
    for (gsize lane = 0; lane < CUV_LANES; lane++) {
      gint32 here = -(waiting_at[lane] == index);
      gint32 child = left[lane] ? node.child[0] : node.child[1];
      gint32 vote = left[lane] ? node.vote[0] : node.vote[1];

      votes[lane] += here & -(child == CUV_CASCADE_LEAF) & vote;
      waiting_at[lane] = (here & child) | (~here & waiting_at[lane]);
      next = cuv_max (next, waiting_at[lane]);
    }
    index = next;
  }
}

static gboolean
passes_exactly (const CuvScan *scan, const CuvTileLayout *layout,
    const CuvScanStage *stage, const guint32 *window, gfloat norm)
{
  CuvGains gains = cuv_gains_new (scan, norm);
  gdouble sum = 0;

  for (guint tree = stage->first_tree; tree < stage->end_tree; tree++)
    sum = cuv_stage_add (scan, sum,
        cuv_tree_walk (&scan->prepared, layout, tree, window, gains).value);
  return !(sum < stage->bounds[scan->integer].threshold);
}

CUV_INLINE guint
lanes_from (const gint32 *votes, gint32 bound)
{
  static const guint32 bits[CUV_LANES] = { 1, 2, 4, 8, 16, 32, 64, 128 };
  guint32 mask = 0;

  KEEP_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    mask |= -(votes[lane] >= bound) & bits[lane];
  return mask;
}

CUV_VECTORIZED static guint
run_stages (const CuvScan *scan, const CuvTileLayout *layout,
    const guint32 *window, const gfloat *norms, guint alive, guint first,
    guint end)
{
  const CuvPreparedCascade *prepared = &scan->prepared;
  Lanes lanes = { .prepared = prepared, .layout = layout, .window = window };

  KEEP_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++) {
    CuvGains gains = cuv_gains_new (scan, norms[lane]);

    lanes.value_gains[lane] = gains.value;
    lanes.threshold_gains[lane] = gains.threshold;
  }
  for (guint s = first; s < end && alive; s++) {
    const CuvScanStage *stage = &prepared->stages[s];
    const CuvStageBounds *bounds = &stage->bounds[scan->integer];
    gint32 votes[CUV_LANES] = { 0 };

    for (guint tree = stage->first_tree; tree < stage->end_tree; tree++) {
      const gint32 *child = prepared->nodes[tree].child;

      if ((child[0] & child[1]) == CUV_CASCADE_LEAF)
        vote_stump (&lanes, tree, votes);
      else
        vote_tree (&lanes, tree, votes);
    }
    alive &= lanes_from (votes, bounds->fail_below);
    for (guint close = alive & ~lanes_from (votes, bounds->pass_from); close;
         close &= close - 1) {
      gint lane = __builtin_ctz (close);

      if (!passes_exactly (scan, layout, stage, window + lane, norms[lane]))
        alive &= ~(1U << lane);
    }
  }
  return alive;
}

guint
cuv_stages_run (const CuvScan *scan, const CuvTileLayout *layout,
    const guint32 *window, const gfloat *norms, guint alive, guint first,
    guint end)
{
  return run_stages (scan, layout, window, norms, alive, first, end);
}
