/* The XML of opencv_haartraining. Like OpenCV and NCV, this ignores <parent>
 * and <next>, and requires every stage in the file's order. */
#include "cascade/read/builder.h"
#include "cascade/read/readers.h"
#include "file/refuse.h"

static gboolean
read_window (const CuvXml *xml, CuvCascade *draft, GError **error)
{
  const CuvXml *size = cuv_xml_get (xml, "size", error);
  gdouble sides[2];

  if (!size || !cuv_xml_read_numbers (size, sides, 2, error))
    return FALSE;
  for (guint i = 0; i < 2; i++) {
    if (!cuv_xml_check_integer (size, "window size", sides[i],
            CUV_CASCADE_MIN_WINDOW, CUV_CASCADE_MAX_WINDOW, error))
      return FALSE;
  }
  draft->width = (int32_t) sides[0];
  draft->height = (int32_t) sides[1];
  return TRUE;
}

static gboolean
read_child (const CuvXml *xml, guint side, guint n_nodes, CuvCascadeNode *node,
    GError **error)
{
  const gchar *leaf = side == 0 ? "left_val" : "right_val";
  const gchar *branch = side == 0 ? "left_node" : "right_node";
  gint *child = &node->child[side];

  if (cuv_xml_find (xml, leaf) || !cuv_xml_find (xml, branch)) {
    *child = CUV_CASCADE_LEAF;
    return cuv_xml_get_float (xml, leaf, &node->leaf[side], error);
  }
  if (!cuv_xml_get_int (xml, branch, G_MININT, G_MAXINT, child, error))
    return FALSE;
  if (*child == 0)
    return CUV_REFUSE (error,
        "line %d: a tree has a cycle: <%s> leads back to the root", xml->line,
        branch);
  return cuv_xml_check_integer (
      xml, "node index", *child, 0, n_nodes - 1, error);
}

static gboolean
read_tree (CuvBuilder *builder, const CuvXml *tree, G_GNUC_UNUSED gpointer data,
    GError **error)
{
  guint n_nodes = cuv_xml_count_children (tree);
  guint index = 0;

  if (n_nodes == 0)
    return CUV_REFUSE (error, "line %d: a tree has no nodes", tree->line);
  for (const CuvXml *xml = tree->first_child; xml; xml = xml->next) {
    const CuvXml *feature = cuv_xml_get (xml, "feature", error);
    CuvBuilderNode item = { 0 };
    CuvCascadeNode *node = &item.node;

    if (!feature ||
        !cuv_builder_read_feature (builder, feature,
            CUV_CASCADE_MAX_FEATURE_RECTS, &node->feature, error) ||
        !cuv_xml_get_float (xml, "threshold", &node->threshold, error) ||
        !read_child (xml, 0, n_nodes, node, error) ||
        !read_child (xml, 1, n_nodes, node, error) ||
        !cuv_builder_add_node (builder, index++, item, error))
      return FALSE;
  }
  return TRUE;
}

CuvCascade *
cuv_cascade_read_haartraining_xml (const CuvXml *xml, GError **error)
{
  static const CuvStageSyntax syntax = { "stage_threshold", "trees",
    read_tree };
  g_autoptr (CuvBuilder) builder = cuv_builder_new (CUV_CASCADE_OLD_XML);

  if (!read_window (xml, &builder->draft, error) ||
      !cuv_builder_read_stages (builder, xml, &syntax, NULL, error))
    return NULL;
  return cuv_builder_finish (builder, error);
}
