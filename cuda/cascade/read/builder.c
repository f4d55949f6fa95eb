/* Collects an XML file's stages and trees into a cascade. */
#include "cascade/read/builder.h"

#include "file/refuse.h"

CuvBuilder *
cuv_builder_new (CuvCascadeFormat format)
{
  CuvBuilder *builder = g_new0 (CuvBuilder, 1);

  builder->draft.format = format;
  builder->stages = g_array_new (FALSE, FALSE, sizeof (CuvCascadeStage));
  builder->roots = g_array_new (FALSE, FALSE, sizeof (CuvBuilderNode));
  builder->branches = g_array_new (FALSE, FALSE, sizeof (CuvBuilderNode));
  builder->rects = g_array_new (FALSE, FALSE, sizeof (CuvCascadeRect));
  return builder;
}

void
cuv_builder_free (CuvBuilder *builder)
{
  g_array_unref (builder->stages);
  g_array_unref (builder->roots);
  g_array_unref (builder->branches);
  g_array_unref (builder->rects);
  g_free (builder);
}

static gboolean
read_rect (CuvBuilder *builder, const CuvXml *xml, GError **error)
{
  gboolean weighted = builder->draft.kind == CUV_CASCADE_HAAR;
  gdouble numbers[5] = { 0 };
  CuvCascadeRect rect;

  if (!cuv_xml_read_numbers (xml, numbers, weighted ? 5 : 4, error))
    return FALSE;
  for (guint i = 0; i < 4; i++) {
    if (!cuv_xml_check_integer (xml, "feature's place or size in the window",
            numbers[i], 0, CUV_CASCADE_MAX_WINDOW, error))
      return FALSE;
  }
  rect = (CuvCascadeRect){ (int16_t) numbers[0], (int16_t) numbers[1],
    (int16_t) numbers[2], (int16_t) numbers[3], (float) numbers[4] };
  g_array_append_val (builder->rects, rect);
  return TRUE;
}

gboolean
cuv_builder_read_feature (CuvBuilder *builder, const CuvXml *xml,
    guint max_rects, CuvCascadeFeature *feature, GError **error)
{
  gboolean is_lbp = builder->draft.kind == CUV_CASCADE_LBP;
  const CuvXml *rects = cuv_xml_get (xml, is_lbp ? "rect" : "rects", error);
  gint tilted = 0;
  guint n_rects;

  if (!rects)
    return FALSE;
  builder->draft.n_features++;
  *feature = (CuvCascadeFeature){ builder->rects->len, 1, false };
  if (is_lbp)
    return read_rect (builder, rects, error);

  n_rects = cuv_xml_count_children (rects);
  if (!cuv_xml_check_integer (
          rects, "number of rectangles", n_rects, 1, max_rects, error))
    return FALSE;
  for (const CuvXml *rect = rects->first_child; rect; rect = rect->next) {
    if (!read_rect (builder, rect, error))
      return FALSE;
  }
  if (cuv_xml_find (xml, "tilted") &&
      !cuv_xml_get_int (xml, "tilted", G_MININT, G_MAXINT, &tilted, error))
    return FALSE;
  feature->n_rects = n_rects;
  feature->tilted = tilted != 0;
  return TRUE;
}

static void
shift_children (CuvCascadeNode *node, gint offset)
{
  for (guint side = 0; side < 2; side++) {
    if (node->child[side] != CUV_CASCADE_LEAF)
      node->child[side] += offset;
  }
}

gboolean
cuv_builder_add_node (
    CuvBuilder *builder, guint index, CuvBuilderNode node, GError **error)
{
  if (builder->roots->len + builder->branches->len == CUV_CASCADE_MAX_NODES)
    return CUV_REFUSE (
        error, "it has more nodes than the limit of %d", CUV_CASCADE_MAX_NODES);
  if (index == 0)
    builder->first_branch = builder->branches->len;
  shift_children (&node.node, (gint) builder->first_branch - 1);
  g_array_append_val (index == 0 ? builder->roots : builder->branches, node);
  return TRUE;
}

gboolean
cuv_builder_read_stages (CuvBuilder *builder, const CuvXml *xml,
    const CuvStageSyntax *syntax, gpointer data, GError **error)
{
  const CuvXml *stages = cuv_xml_get (xml, "stages", error);

  if (!stages)
    return FALSE;
  for (const CuvXml *item = stages->first_child; item; item = item->next) {
    CuvCascadeStage stage = { .first_tree = builder->roots->len };
    const CuvXml *trees = cuv_xml_get (item, syntax->trees, error);

    if (!trees ||
        !cuv_xml_get_float (item, syntax->threshold, &stage.threshold, error))
      return FALSE;
    for (const CuvXml *tree = trees->first_child; tree; tree = tree->next) {
      if (!syntax->read_tree (builder, tree, data, error))
        return FALSE;
    }
    stage.n_trees = builder->roots->len - stage.first_tree;
    g_array_append_val (builder->stages, stage);
  }
  return TRUE;
}

CuvCascade *
cuv_builder_finish (CuvBuilder *builder, GError **error)
{
  guint n_trees = builder->roots->len;
  guint n_nodes = n_trees + builder->branches->len;
  g_autofree CuvCascadeNode *nodes = g_new (CuvCascadeNode, n_nodes);
  g_autofree CuvCascadeSubset *subsets = g_new (CuvCascadeSubset, n_nodes);
  CuvCascade draft = builder->draft;

  for (guint i = 0; i < n_nodes; i++) {
    const CuvBuilderNode *from = i < n_trees
        ? &g_array_index (builder->roots, CuvBuilderNode, i)
        : &g_array_index (builder->branches, CuvBuilderNode, i - n_trees);

    nodes[i] = from->node;
    subsets[i] = from->subset;
    shift_children (&nodes[i], (gint) n_trees);
  }
  draft.n_stages = builder->stages->len;
  draft.n_trees = n_trees;
  draft.n_nodes = n_nodes;
  draft.n_rects = builder->rects->len;
  draft.stages = (const CuvCascadeStage *) builder->stages->data;
  draft.nodes = nodes;
  draft.subsets = subsets;
  draft.rects = (const CuvCascadeRect *) builder->rects->data;
  return cuv_cascade_new (&draft, error);
}
