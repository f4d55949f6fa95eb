/* Neighbouring windows read neighbouring words, so a node costs as much for all
 * lanes as for one. Each loop over the lanes becomes one vector operation. A
 * tree visits all groups before the next does, so its numbers are read once. */
#include "cascade/scan/stages-cpu.h"

#include "cascade/scan/classifier.h"
#include "device/vector.h"

/* Of the trees that have loops of their own. All their nodes are tested. */
#define MOST_NODES 3
#define MOST_RECTS 3

typedef struct
{
  const CuvScan *scan;
  const CuvTileLayout *layout;
  CuvWindowGroup *first, *end;
} Batch;

/* All bits of @left are set in the lanes that go left. */
CUV_INLINE void
decide_haar (const Batch *batch, const CuvWindowGroup *group,
    const CuvScanNode *node, gint32 *left)
{
  const CuvCorners *corners = batch->layout->corners + node->first_corners;
  const gfloat *weights = batch->scan->prepared.weights + node->first_corners;
  const gint32 integer = -batch->scan->integer;
  gfloat values[CUV_LANES];

  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    values[lane] =
        weights[0] * (gfloat) cuv_rect_sum (group->window + lane, corners->at);
  for (guint i = 1; i < node->n_corners; i++) {
    CUV_LANE_LOOP
    for (gsize lane = 0; lane < CUV_LANES; lane++)
      values[lane] += weights[i] *
          (gfloat) cuv_rect_sum (group->window + lane, corners[i].at);
  }
  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    left[lane] = -cuv_haar_goes_left (values[lane], node->threshold,
        (CuvGains){ cuv_select (integer, 1, group->norms[lane]),
            cuv_select (integer, group->norms[lane], 1) });
}

CUV_INLINE void
decide (
    const Batch *batch, const CuvWindowGroup *group, guint index, gint32 *left)
{
  const CuvPreparedCascade *prepared = &batch->scan->prepared;
  const CuvScanNode *node = &prepared->nodes[index];

  if (!prepared->subsets) {
    decide_haar (batch, group, node, left);
    return;
  }

  const CuvCorners *lines = batch->layout->corners + node->first_corners;
  guint32 codes[CUV_LANES];

  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    codes[lane] = cuv_lbp_code (group->window + lane, lines);
  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    left[lane] = -cuv_lbp_goes_left (codes[lane], &prepared->subsets[index]);
}

/* Moves the lane on if it waits at node @index, and adds a leaf's vote. */
CUV_INLINE void
take_branch (CuvWindowGroup *group, gsize lane, gint32 index,
    const CuvScanNode *node, gint32 left)
{
  const gint32 here = -(group->waiting_at[lane] == index);
  const gint32 child = (left & node->child[0]) | (~left & node->child[1]);
  const gint32 vote = (left & node->vote[0]) | (~left & node->vote[1]);

  group->votes[lane] += here & -(child == CUV_CASCADE_LEAF) & vote;
  group->waiting_at[lane] = (here & child) | (~here & group->waiting_at[lane]);
}

CUV_INLINE void
start_tree (CuvWindowGroup *group, gint32 root)
{
  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    group->waiting_at[lane] = root;
}

/* Nearly all time goes here. With the last two as constants, the node's numbers
 * stay in registers. */
CUV_INLINE void
visit_usual_node (
    const Batch *batch, gint32 index, gint n_rects, gboolean is_stump)
{
  const CuvScanNode node = batch->scan->prepared.nodes[index];
  CuvCorners corners[MOST_RECTS];
  gfloat weights[MOST_RECTS];

  for (gint i = 0; i < n_rects; i++) {
    corners[i] = batch->layout->corners[node.first_corners + i];
    weights[i] = batch->scan->prepared.weights[node.first_corners + i];
  }
  for (CuvWindowGroup *group = batch->first; group < batch->end; group++) {
    const guint32 *window = group->window;

    CUV_LANE_LOOP
    for (gsize lane = 0; lane < CUV_LANES; lane++) {
      gfloat value =
          weights[0] * (gfloat) cuv_rect_sum (window + lane, corners[0].at);
      gint32 left;

      for (gint i = 1; i < n_rects; i++)
        value +=
            weights[i] * (gfloat) cuv_rect_sum (window + lane, corners[i].at);
      left = -cuv_haar_goes_left (
          value, node.threshold, (CuvGains){ group->norms[lane], 1 });
      if (is_stump)
        group->votes[lane] += left & node.vote[0];
      else
        take_branch (group, lane, index, &node, left);
    }
  }
}

CUV_INLINE void
vote_stump (const Batch *batch, CuvWindowGroup *group, guint root)
{
  gint32 vote = batch->scan->prepared.nodes[root].vote[0], left[CUV_LANES];

  decide (batch, group, root, left);
  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    group->votes[lane] += left[lane] & vote;
}

/* Visits, for all lanes, the nodes that some lane is waiting at. */
CUV_INLINE void
vote_tree (const Batch *batch, CuvWindowGroup *group, gint32 index)
{
  start_tree (group, index);
  while (index != CUV_CASCADE_LEAF) {
    const CuvScanNode node = batch->scan->prepared.nodes[index];
    gint32 next = CUV_CASCADE_LEAF, left[CUV_LANES];

    decide (batch, group, index, left);
    CUV_LANE_LOOP
    for (gsize lane = 0; lane < CUV_LANES; lane++) {
      take_branch (group, lane, index, &node, left[lane]);
      next = cuv_max (next, group->waiting_at[lane]);
    }
    index = next;
  }
}

/* Lists the nodes of a small tree of usual Haar features, parents first.
 * Returns their number, or 0 for any other tree. */
CUV_INLINE guint
list_usual_nodes (const CuvScan *scan, gint32 root, gint32 *members)
{
  guint count = 1;

  if (scan->prepared.subsets || scan->integer)
    return 0;
  members[0] = root;
  for (guint i = 0; i < count; i++) {
    const CuvScanNode *node = &scan->prepared.nodes[members[i]];

    if (count > MOST_NODES || node->n_corners < 2 ||
        node->n_corners > MOST_RECTS)
      return 0;
    for (gint side = 0; side < 2; side++) {
      members[count] = node->child[side];
      count += node->child[side] != CUV_CASCADE_LEAF;
    }
  }
  return count;
}

CUV_INLINE void
visit_node (const Batch *batch, gint32 index, gboolean is_stump)
{
  if (batch->scan->prepared.nodes[index].n_corners == MOST_RECTS)
    visit_usual_node (batch, index, MOST_RECTS, is_stump);
  else
    visit_usual_node (batch, index, 2, is_stump);
}

CUV_INLINE void
vote (const Batch *batch, gint32 root)
{
  const gint32 *children = batch->scan->prepared.nodes[root].child;
  gint32 members[MOST_NODES + 2];
  const guint n_usual = list_usual_nodes (batch->scan, root, members);

  if (n_usual == 1) {
    visit_node (batch, root, TRUE);
    return;
  }
  for (CuvWindowGroup *group = batch->first; group < batch->end; group++) {
    if (n_usual)
      start_tree (group, root);
    else if ((children[0] & children[1]) == CUV_CASCADE_LEAF)
      vote_stump (batch, group, root);
    else
      vote_tree (batch, group, root);
  }
  for (guint i = 0; i < n_usual; i++)
    visit_node (batch, members[i], FALSE);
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
  guint32 mask = 0;

  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    mask |= -(votes[lane] >= bound) & cuv_lane_bit (lane);
  return mask;
}

CUV_VECTORIZED static void
run_stage (const CuvScan *scan, const CuvTileLayout *layout,
    const CuvScanStage *stage, CuvWindowGroup *groups, guint n_groups)
{
  const Batch batch = { scan, layout, groups, groups + n_groups };
  const CuvStageBounds bounds = stage->bounds[scan->integer];

  for (CuvWindowGroup *group = groups; group < batch.end; group++) {
    CUV_LANE_LOOP
    for (gsize lane = 0; lane < CUV_LANES; lane++)
      group->votes[lane] = 0;
  }
  for (guint tree = stage->first_tree; tree < stage->end_tree; tree++)
    vote (&batch, (gint32) tree);
  for (CuvWindowGroup *group = groups; group < batch.end; group++) {
    group->alive &= lanes_from (group->votes, bounds.fail_below);
    for (guint close =
             group->alive & ~lanes_from (group->votes, bounds.pass_from);
         close; close &= close - 1) {
      gint lane = __builtin_ctz (close);

      if (!passes_exactly (
              scan, layout, stage, group->window + lane, group->norms[lane]))
        group->alive &= ~(1U << lane);
    }
  }
}

void
cuv_stage_run (const CuvScan *scan, const CuvTileLayout *layout, guint stage,
    CuvWindowGroup *groups, guint n_groups)
{
  run_stage (scan, layout, &scan->prepared.stages[stage], groups, n_groups);
}
