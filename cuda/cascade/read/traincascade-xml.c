/* The XML that opencv_traincascade writes: Haar and LBP. */
#include "cascade/read/builder.h"
#include "cascade/read/readers.h"
#include "file/refuse.h"

#define MAX_RECTS 3
#define LBP_CATEGORIES 256

/* A node's numbers: two children, the feature, and what it is tested with. */
#define FEATURE_AT 2
#define TEST_AT 3

typedef struct
{
  GArray *features;
  GArray *stump_leaves; /* of each tree, its first two */
} Reader;

static gboolean
read_kind (CuvBuilder *builder, const CuvXml *xml, GError **error)
{
  const CuvXml *stage_type = cuv_xml_find (xml, "stageType");
  const CuvXml *feature_type = cuv_xml_get (xml, "featureType", error);
  const CuvXml *params = cuv_xml_find (xml, "featureParams");
  gint categories = 0;

  if (!feature_type)
    return FALSE;
  if (!cuv_xml_is_word (stage_type, "BOOST"))
    return CUV_REFUSE (
        error, "line %d: the <stageType> is not BOOST", stage_type->line);
  if (cuv_xml_is_word (feature_type, "HOG"))
    return CUV_REFUSE (
        error, "it is a HOG cascade; only Haar and LBP cascades are supported");
  if (cuv_xml_is_word (feature_type, "LBP")) {
    builder->draft.kind = CUV_CASCADE_LBP;
    categories = LBP_CATEGORIES;
  } else if (!cuv_xml_is_word (feature_type, "HAAR")) {
    return CUV_REFUSE (error,
        "line %d: the <featureType> is neither HAAR nor LBP",
        feature_type->line);
  }
  return !params || !cuv_xml_find (params, "maxCatCount") ||
      cuv_xml_get_int (
          params, "maxCatCount", categories, categories, &categories, error);
}

static gboolean
read_features (
    CuvBuilder *builder, const CuvXml *xml, GArray *features, GError **error)
{
  const CuvXml *list = cuv_xml_get (xml, "features", error);

  if (!list)
    return FALSE;
  for (const CuvXml *item = list->first_child; item; item = item->next) {
    CuvCascadeFeature feature;

    if (!cuv_builder_read_feature (builder, item, MAX_RECTS, &feature, error))
      return FALSE;
    g_array_append_val (features, feature);
  }
  return features->len > 0 || CUV_REFUSE (error, "it has no features");
}

static gboolean
read_test (CuvCascadeKind kind, const CuvXml *xml, const gdouble *numbers,
    CuvBuilderNode *node, GError **error)
{
  if (kind == CUV_CASCADE_HAAR) {
    node->node.threshold = (float) numbers[0];
    return TRUE;
  }
  for (guint i = 0; i < G_N_ELEMENTS (node->subset.words); i++) {
    if (!cuv_xml_check_integer (
            xml, "LBP word", numbers[i], G_MININT32, G_MAXUINT32, error))
      return FALSE;
    node->subset.words[i] = (uint32_t) (int64_t) numbers[i];
  }
  return TRUE;
}

/* A child above 0 is a node, and any other is minus the index of a leaf. */
static gboolean
read_children (const CuvXml *xml, const gdouble *numbers, const gdouble *leaves,
    gint n_nodes, CuvCascadeNode *node, GError **error)
{
  for (guint side = 0; side < 2; side++) {
    gint child;

    if (!cuv_xml_check_integer (xml, "node or leaf index", numbers[side],
            -n_nodes, n_nodes - 1, error))
      return FALSE;
    child = (gint) numbers[side];
    node->child[side] = child > 0 ? child : CUV_CASCADE_LEAF;
    node->leaf[side] = child > 0 ? 0 : (float) leaves[-child];
  }
  return TRUE;
}

static gboolean
read_tree (
    CuvBuilder *builder, const CuvXml *tree, gpointer data, GError **error)
{
  Reader *reader = data;
  CuvCascadeKind kind = builder->draft.kind;
  guint step = TEST_AT + (kind == CUV_CASCADE_LBP ? LBP_CATEGORIES / 32 : 1);
  const CuvXml *xml = cuv_xml_get (tree, "internalNodes", error);
  const CuvXml *leaf_xml = xml ? cuv_xml_get (tree, "leafValues", error) : NULL;
  g_autofree gdouble *numbers = NULL;
  g_autofree gdouble *leaves = NULL;
  guint n_nodes;

  if (!leaf_xml)
    return FALSE;
  n_nodes = CUV_DIV_UP (cuv_xml_count_words (xml), step);
  if (!cuv_xml_check_integer (
          xml, "number of nodes", n_nodes, 1, CUV_CASCADE_MAX_NODES, error))
    return FALSE;
  numbers = g_new (gdouble, (gsize) n_nodes * step);
  leaves = g_new (gdouble, n_nodes + 1);
  if (!cuv_xml_read_numbers (xml, numbers, n_nodes * step, error) ||
      !cuv_xml_read_numbers (leaf_xml, leaves, n_nodes + 1, error))
    return FALSE;
  g_array_append_vals (reader->stump_leaves, leaves, 2);

  for (guint i = 0; i < n_nodes; i++) {
    const gdouble *own = &numbers[(gsize) i * step];
    CuvBuilderNode node = { 0 };

    if (!read_children (xml, own, leaves, (gint) n_nodes, &node.node, error) ||
        !cuv_xml_check_integer (xml, "feature index", own[FEATURE_AT], 0,
            reader->features->len - 1, error) ||
        !read_test (kind, xml, &own[TEST_AT], &node, error))
      return FALSE;
    node.node.feature = g_array_index (
        reader->features, CuvCascadeFeature, (guint) own[FEATURE_AT]);
    if (!cuv_builder_add_node (builder, i, node, error))
      return FALSE;
  }
  return TRUE;
}

/* In a cascade of stumps alone, OpenCV takes the leaves in the file's order,
 * whichever the nodes name. */
static void
order_stump_leaves (CuvBuilder *builder, const GArray *leaves)
{
  for (guint i = 0; i < leaves->len; i++)
    g_array_index (builder->roots, CuvBuilderNode, i / 2).node.leaf[i % 2] =
        (float) g_array_index (leaves, gdouble, i);
}

CuvCascade *
cuv_cascade_read_traincascade_xml (const CuvXml *xml, GError **error)
{
  static const CuvStageSyntax syntax = { "stageThreshold", "weakClassifiers",
    read_tree };
  g_autoptr (CuvBuilder) builder = cuv_builder_new (CUV_CASCADE_NEW_XML);
  g_autoptr (GArray) features =
      g_array_new (FALSE, FALSE, sizeof (CuvCascadeFeature));
  g_autoptr (GArray) leaves = g_array_new (FALSE, FALSE, sizeof (gdouble));
  Reader reader = { .features = features, .stump_leaves = leaves };
  CuvCascade *draft = &builder->draft;

  if (!read_kind (builder, xml, error) ||
      !cuv_xml_get_int (
          xml, "width", G_MININT, G_MAXINT, &draft->width, error) ||
      !cuv_xml_get_int (
          xml, "height", G_MININT, G_MAXINT, &draft->height, error) ||
      !read_features (builder, xml, features, error) ||
      !cuv_builder_read_stages (builder, xml, &syntax, &reader, error))
    return NULL;
  if (builder->branches->len == 0)
    order_stump_leaves (builder, leaves);
  return cuv_builder_finish (builder, error);
}
