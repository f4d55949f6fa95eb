/* Turns a cascade's features into offsets in a tile, and its leaves into votes.
 */
#include "cascade/scan/prepared.h"

#include <float.h>

#include "cascade/scan/tile.h"

#define LBP_LINES 4
#define VOTE_RANGE (1 << 30)
#define OPENCV_STAGE_SLACK 1e-5F

static gint32
entry (const CuvTileLayout *layout, gint x, gint y)
{
  return y * layout->stride + cuv_layout_column (layout, x);
}

static CuvCorners
upright_corners (const CuvTileLayout *layout, CuvCascadeRect r)
{
  return (CuvCorners){ { entry (layout, r.x, r.y),
      entry (layout, r.x + r.width, r.y), entry (layout, r.x, r.y + r.height),
      entry (layout, r.x + r.width, r.y + r.height) } };
}

static CuvCorners
tilted_corners (const CuvTileLayout *layout, CuvCascadeRect r)
{
  gint32 plane = layout->tilted_offset;

  return (CuvCorners){ { plane + entry (layout, r.x, r.y),
      plane + entry (layout, r.x - r.height, r.y + r.height),
      plane + entry (layout, r.x + r.width, r.y + r.width),
      plane +
          entry (
              layout, r.x + r.width - r.height, r.y + r.width + r.height) } };
}

static CuvCorners
grid_line (const CuvTileLayout *layout, CuvCascadeRect cell, gint line)
{
  CuvCorners corners;

  for (gint i = 0; i < 4; i++)
    corners.at[i] =
        entry (layout, cell.x + i * cell.width, cell.y + line * cell.height);
  return corners;
}

CuvTileLayout
cuv_tile_layout_new (
    const CuvCascade *cascade, gint step, gint columns, gint rows)
{
  /* Rows are integrated four pixels at a time. An odd stride spreads a column
   * over all banks of the GPU's shared memory. */
  gint entries = CUV_ROUND_UP ((columns - 1) * step + cascade->width, 4) + 1;
  CuvTileLayout layout = { .step = step,
    .columns = columns,
    .rows = rows,
    .stride = cascade->has_tilted ? 2 * entries + 1 : entries,
    .odd_offset = CUV_DIV_UP (entries, 2),
    .tilted_offset = cascade->has_tilted ? entries : 0 };
  CuvCascadeRect inner = { 1, 1, cascade->width - 2, cascade->height - 2, 0 };
  CuvCorners corners = upright_corners (&layout, inner);

  memcpy (layout.inner, corners.at, sizeof layout.inner);
  return layout;
}

static CuvCorners *
place_features (const CuvCascade *cascade, const CuvHostCascade *host,
    const CuvTileLayout *layout)
{
  CuvCorners *all = g_new (CuvCorners, host->n_corners);

  for (guint n = 0; n < cascade->n_nodes; n++) {
    const CuvCascadeFeature *feature = &cascade->nodes[n].feature;
    const CuvCascadeRect *rects = cascade->rects + feature->first_rect;
    const CuvScanNode *node = &host->prepared.nodes[n];
    CuvCorners *corners = all + node->first_corners;

    for (guint i = 0; i < node->n_corners; i++) {
      if (cascade->kind == CUV_CASCADE_LBP)
        corners[i] = grid_line (layout, rects[0], i);
      else if (feature->tilted)
        corners[i] = tilted_corners (layout, rects[i]);
      else
        corners[i] = upright_corners (layout, rects[i]);
    }
  }
  return all;
}

static CuvScanNode *
copy_nodes (const CuvCascade *cascade, guint *n_corners)
{
  CuvScanNode *nodes = g_new (CuvScanNode, cascade->n_nodes);

  for (guint n = 0; n < cascade->n_nodes; n++) {
    const CuvCascadeNode *from = &cascade->nodes[n];

    nodes[n] = (CuvScanNode){ .first_corners = *n_corners,
      .n_corners =
          cascade->kind == CUV_CASCADE_LBP ? LBP_LINES : from->feature.n_rects,
      .threshold = from->threshold,
      .child = { from->child[0], from->child[1] },
      .leaf = { from->leaf[0], from->leaf[1] } };
    *n_corners += nodes[n].n_corners;
  }
  return nodes;
}

static float *
copy_weights (const CuvCascade *cascade, const CuvHostCascade *host)
{
  float *weights = g_new0 (float, host->n_corners);

  for (guint n = 0; n < cascade->n_nodes; n++) {
    const CuvCascadeFeature *feature = &cascade->nodes[n].feature;

    for (guint i = 0; i < feature->n_rects; i++)
      weights[host->prepared.nodes[n].first_corners + i] =
          cascade->rects[feature->first_rect + i].weight;
  }
  return weights;
}

/* Fills @members with the nodes of a tree, and returns their number. */
static guint
list_tree (CuvScanNode *nodes, guint root, CuvScanNode **members)
{
  guint count = 1;

  members[0] = &nodes[root];
  for (guint i = 0; i < count; i++) {
    for (gint side = 0; side < 2; side++) {
      if (members[i]->child[side] != CUV_CASCADE_LEAF)
        members[count++] = &nodes[members[i]->child[side]];
    }
  }
  return count;
}

const CuvScanNode *
cuv_rightmost_node (const CuvScanNode *nodes, gint index)
{
  while (nodes[index].child[1] != CUV_CASCADE_LEAF)
    index = nodes[index].child[1];
  return &nodes[index];
}

typedef struct
{
  gdouble base; /* the sum of the trees' rightmost leaves */
  gdouble magnitude; /* no partial sum of leaves is larger */
  gdouble votes_per_unit;
  guint n_trees;
} VoteScale;

static VoteScale
choose_vote_scale (
    const CuvCascadeStage *stage, CuvScanNode *nodes, CuvScanNode **members)
{
  VoteScale scale = { .n_trees = stage->n_trees };
  gdouble range = 0;

  for (guint t = 0; t < stage->n_trees; t++) {
    guint count = list_tree (nodes, stage->first_tree + t, members);
    gdouble base = cuv_rightmost_node (nodes, stage->first_tree + t)->leaf[1],
            largest = 0, farthest = 0;

    for (guint i = 0; i < 2 * count; i++) {
      gdouble leaf = members[i / 2]->leaf[i % 2];

      largest = MAX (largest, fabs (leaf));
      farthest = MAX (farthest, fabs (leaf - base));
    }
    scale.base += base;
    scale.magnitude += largest;
    range += farthest;
  }
  scale.votes_per_unit = VOTE_RANGE / MAX (range, FLT_MIN);
  return scale;
}

static gint32
clamp_votes (gdouble votes)
{
  return (gint32) CLAMP (votes, -G_MAXINT32, G_MAXINT32);
}

/* The margin covers the rounding of each vote, and that of each addition of the
 * original, whose relative precision is @epsilon. */
static CuvStageBounds
bound_stage (const VoteScale *scale, gfloat threshold, gdouble epsilon)
{
  gdouble needed = (threshold - scale->base) * scale->votes_per_unit;
  gdouble drift = epsilon * (scale->magnitude + fabsf (threshold));
  gdouble margin = 2 + scale->n_trees * (0.5 + drift * scale->votes_per_unit);

  if (scale->magnitude > FLT_MAX / 2)
    margin = INFINITY;
  return (CuvStageBounds){ clamp_votes (needed - margin),
    clamp_votes (needed + margin), threshold };
}

static CuvScanStage
prepare_stage (
    const CuvCascadeStage *stage, CuvScanNode *nodes, CuvScanNode **members)
{
  VoteScale scale = choose_vote_scale (stage, nodes, members);

  for (guint t = 0; t < stage->n_trees; t++) {
    guint count = list_tree (nodes, stage->first_tree + t, members);
    gdouble base = cuv_rightmost_node (nodes, stage->first_tree + t)->leaf[1];

    for (guint i = 0; i < 2 * count; i++)
      members[i / 2]->vote[i % 2] = (gint32) rint (
          (members[i / 2]->leaf[i % 2] - base) * scale.votes_per_unit);
  }
  return (CuvScanStage){ stage->first_tree, stage->first_tree + stage->n_trees,
    { bound_stage (
          &scale, stage->threshold - OPENCV_STAGE_SLACK, 4 * DBL_EPSILON),
        bound_stage (&scale, stage->threshold, FLT_EPSILON) } };
}

CuvHostCascade *
cuv_host_cascade_new (const CuvCascade *cascade, const CuvTileLayout layouts[2])
{
  CuvHostCascade *host = g_new0 (CuvHostCascade, 1);
  CuvScanNode *nodes = copy_nodes (cascade, &host->n_corners);
  CuvScanStage *stages = g_new (CuvScanStage, cascade->n_stages);
  g_autofree CuvScanNode **members = g_new (CuvScanNode *, cascade->n_nodes);

  for (guint s = 0; s < cascade->n_stages; s++)
    stages[s] = prepare_stage (&cascade->stages[s], nodes, members);

  host->prepared = (CuvPreparedCascade){ .stages = stages,
    .nodes = nodes,
    .subsets = cascade->kind == CUV_CASCADE_LBP ? cascade->subsets : NULL,
    .n_stages = cascade->n_stages,
    .width = cascade->width,
    .height = cascade->height,
    .layouts = { layouts[0], layouts[1] } };
  host->prepared.weights = copy_weights (cascade, host);
  for (gint i = 0; i < 2; i++)
    host->prepared.layouts[i].corners =
        place_features (cascade, host, &layouts[i]);
  return host;
}

void
cuv_host_cascade_free (CuvHostCascade *host)
{
  g_free ((gpointer) host->prepared.stages);
  g_free ((gpointer) host->prepared.nodes);
  g_free ((gpointer) host->prepared.weights);
  for (gint i = 0; i < 2; i++)
    g_free ((gpointer) host->prepared.layouts[i].corners);
  g_free (host);
}
