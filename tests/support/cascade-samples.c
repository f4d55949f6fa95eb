/* Writes small cascades for tests. */
#include "support/cascade-samples.h"

#include <string.h>

#include "cascade/model/cascade.h"

#define XML(content) \
  "<?xml version=\"1.0\"?>\n<opencv_storage>\n<cascade>\n" content \
  "</cascade>\n</opencv_storage>\n"
#define TAG(name, content) "<" #name ">" content "</" #name ">\n"
#define ITEM(content) TAG (_, content)

/* clang-format off */
#define NEW_XML(type, categories, columns, rows, stage_list, feature_list) \
  XML (TAG (stageType, "BOOST") TAG (featureType, type) \
       TAG (height, rows) TAG (width, columns) \
       TAG (featureParams, TAG (maxCatCount, categories)) \
       TAG (stages, stage_list) TAG (features, feature_list))
#define NEW_STAGE(limit, tree_list) \
  ITEM (TAG (stageThreshold, limit) TAG (weakClassifiers, tree_list))
#define NEW_TREE(nodes, leaves) \
  ITEM (TAG (internalNodes, nodes) TAG (leafValues, leaves))

#define OLD_STAGE(limit, tree_list) \
  ITEM (TAG (trees, tree_list) TAG (stage_threshold, limit) \
        TAG (parent, "-1") TAG (next, "-1"))
#define OLD_NODE(shape, limit, children) \
  ITEM (children TAG (feature, shape) TAG (threshold, limit))

#define HALVES \
  TAG (rects, ITEM ("0 0 12 10 -1.") ITEM ("6 0 6 10 2."))
#define QUARTERS \
  TAG (rects, ITEM ("1 1 8 8 -1.") ITEM ("1 1 4 4 2.") ITEM ("5 5 4 4 2."))
#define TILTED \
  TAG (rects, ITEM ("5 1 4 4 -1.") ITEM ("5 1 2 4 2.25")) TAG (tilted, "1")
#define BANDS \
  TAG (rects, ITEM ("2 0 7 9 -1.") ITEM ("2 3 7 3 3.")) TAG (tilted, "0")
#define SPOT \
  TAG (rects, ITEM ("0 0 12 12 -1.") ITEM ("4 4 4 4 9."))

const gchar test_new_xml[] = NEW_XML ("HAAR", "0", "12", "10",
    NEW_STAGE ("-0.5",
        NEW_TREE ("0 -1 0 1.5e-002", "-1. 0.75"))
    NEW_STAGE ("0.125",
        NEW_TREE ("1 2 1 -0.03  0 -1 2 0.04  -2 -3 3 0.05", "0.1 0.2 -0.3 0.4")),
    ITEM (HALVES) ITEM (QUARTERS) ITEM (TILTED) ITEM (BANDS));

const gchar test_old_xml[] = XML (TAG (size, "12 10") TAG (stages,
    OLD_STAGE ("-0.5", ITEM (
        OLD_NODE (HALVES, "1.5e-002",
            TAG (left_val, "-1.") TAG (right_val, "0.75"))))
    OLD_STAGE ("0.125", ITEM (
        OLD_NODE (QUARTERS, "-0.03",
            TAG (left_node, "1") TAG (right_node, "2"))
        OLD_NODE (TILTED, "0.04",
            TAG (left_val, "0.1") TAG (right_val, "0.2"))
        OLD_NODE (BANDS, "0.05",
            TAG (left_val, "-0.3") TAG (right_val, "0.4"))))));

const gchar test_lbp_xml[] = NEW_XML ("LBP", "256", "9", "12",
    NEW_STAGE ("0.25",
        NEW_TREE ("0 -1 0 -1 -2147483648 2147483647 0 85 -86 4096 7", "0.5 -0.5")
        NEW_TREE ("1 0 1 11 -12 13 -14 15 -16 17 -18\n"
                  "-1 -2 0 -21 22 -23 24 -25 26 -27 28", "0.1 -0.6 0.3")),
    ITEM (TAG (rect, "0 0 3 4")) ITEM (TAG (rect, "2 5 2 1")));

const gchar test_spot_xml[] = NEW_XML ("HAAR", "0", "12", "12",
    NEW_STAGE ("0", NEW_TREE ("0 -1 0 1.9", "-1 1")), ITEM (SPOT));

const gchar test_greedy_xml[] = NEW_XML ("HAAR", "0", "12", "12",
    NEW_STAGE ("0", NEW_TREE ("0 -1 0 0", "1 1")), ITEM (SPOT));
/* clang-format on */

GBytes *
test_cascade_sample (guint index)
{
  const gchar *texts[] = { test_new_xml, test_old_xml, test_lbp_xml };
  g_autoptr (CuvCascade) cascade = NULL;

  if (index < G_N_ELEMENTS (texts))
    return g_bytes_new (texts[index], strlen (texts[index]));
  cascade = cuv_cascade_parse (test_new_xml, strlen (test_new_xml), NULL);
  return cuv_cascade_to_nvbin (cascade, NULL);
}
