/* Runs the cascade detector for tests. */
#include "support/detect.h"

#include <math.h>

static CuvCascade *
finish (const CuvCascade *draft)
{
  g_autoptr (GError) error = NULL;
  CuvCascade *cascade = cuv_cascade_new (draft, &error);

  fail_unless (cascade != NULL, "%s", error ? error->message : "");
  return cascade;
}

static gint
between (GRand *rand, gint low, gint high)
{
  return g_rand_int_range (rand, low, high + 1);
}

/* The rectangles of a feature have one size, and weights that add up to 0. */
static void
draw_feature (GRand *rand, const TestCascadeShape *shape,
    const CuvCascadeFeature *feature, CuvCascadeRect *rects)
{
  gint side = MIN (shape->width, shape->height);
  gint cells = shape->kind == CUV_CASCADE_LBP ? 3 : 1;
  gint w = between (rand, 1, (feature->tilted ? side : shape->width) / 3);
  gint h = between (rand, 1, (feature->tilted ? side : shape->height) / 3);
  gfloat total = 0;

  for (guint i = 0; i < feature->n_rects; i++) {
    gfloat weight = i + 1 < feature->n_rects
        ? (gfloat) g_rand_double_range (rand, -3, 3)
        : -total;

    rects[i] = (CuvCascadeRect){ between (rand, feature->tilted ? h : 0,
                                     shape->width - cells * w),
      between (rand, 0, shape->height - (feature->tilted ? w + h : cells * h)),
      w, h, weight };
    total += weight;
  }
}

/* Node 0 of a tree is its root, and each node leads on to the next. */
static guint
node_index (const TestCascadeShape *shape, guint tree, guint node)
{
  return node * shape->n_stages * shape->n_trees + tree;
}

static void
draw_node (GRand *rand, const TestCascadeShape *shape, guint tree, guint depth,
    CuvCascadeNode *node)
{
  gfloat leaf = (gfloat) g_rand_double_range (rand, 0.1, 1);

  /* Two huge leaves that cancel out swallow the small ones between them. */
  if (shape->wild_leaves && tree % shape->n_trees % 2 == 0)
    leaf = 1e17F;
  node->threshold = (gfloat) g_rand_double_range (rand, -1e-4, 1e-4);
  for (gint side = 0; side < 2; side++) {
    node->child[side] = CUV_CASCADE_LEAF;
    node->leaf[side] = side ? leaf : -leaf;
  }
  if (depth + 1 < shape->n_nodes) {
    gint side = g_rand_boolean (rand);

    node->child[side] = node_index (shape, tree, depth + 1);
    node->leaf[side] = 0;
  }
}

CuvCascade *
test_cascade_random (TestCascadeShape shape, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  gboolean lbp = shape.kind == CUV_CASCADE_LBP;

  shape.n_nodes = MAX (shape.n_nodes, 1);
  shape.n_rects = lbp ? 1 : MAX (shape.n_rects, 2);

  guint n_trees = shape.n_stages * shape.n_trees;
  guint n_nodes = n_trees * shape.n_nodes;
  g_autofree CuvCascadeStage *stages = g_new (CuvCascadeStage, shape.n_stages);
  g_autofree CuvCascadeNode *nodes = g_new (CuvCascadeNode, n_nodes);
  g_autofree CuvCascadeSubset *subsets = g_new (CuvCascadeSubset, n_nodes);
  g_autofree CuvCascadeRect *rects =
      g_new (CuvCascadeRect, n_nodes * shape.n_rects);

  for (guint s = 0; s < shape.n_stages; s++)
    stages[s] = (CuvCascadeStage){ s * shape.n_trees, shape.n_trees,
      -0.25F * sqrtf (shape.n_trees - 1) };
  for (guint n = 0; n < n_nodes; n++) {
    CuvCascadeFeature *feature = &nodes[n].feature;

    *feature = (CuvCascadeFeature){ n * shape.n_rects, shape.n_rects,
      shape.tilted && g_rand_boolean (rand) };
    draw_feature (rand, &shape, feature, rects + feature->first_rect);
    draw_node (rand, &shape, n % n_trees, n / n_trees, &nodes[n]);
    for (gint i = 0; i < 8; i++)
      subsets[n].words[i] = g_rand_int (rand);
  }
  return finish (&(CuvCascade){ .kind = shape.kind,
      .width = shape.width,
      .height = shape.height,
      .n_stages = shape.n_stages,
      .n_trees = n_trees,
      .n_nodes = n_nodes,
      .n_rects = n_nodes * shape.n_rects,
      .stages = stages,
      .nodes = nodes,
      .subsets = lbp ? subsets : NULL,
      .rects = rects });
}

CuvCascade *
test_cascade_pass_all (gint width, gint height)
{
  return finish (&(CuvCascade){ .width = width,
      .height = height,
      .n_stages = 1,
      .n_trees = 1,
      .n_nodes = 1,
      .n_rects = 1,
      .stages = &(CuvCascadeStage){ 0, 1, 0 },
      .nodes = &(CuvCascadeNode){ .feature = { .n_rects = 1 },
          .child = { CUV_CASCADE_LEAF, CUV_CASCADE_LEAF },
          .leaf = { 1, 2 } },
      .rects = &(CuvCascadeRect){ 0, 0, 1, 1, 1 } });
}

CuvCascade *
test_cascade_stock (const gchar *name)
{
  g_autoptr (GError) error = NULL;
  CuvCascade *cascade = cuv_cascade_load (test_opencv_path (name), &error);

  fail_unless (cascade != NULL, "%s", error ? error->message : "");
  return cascade;
}

TestDetector *
test_detector_new (TestBackend backend, const CuvCascade *cascade)
{
  g_autoptr (GError) error = NULL;
  TestDetector *test = g_new0 (TestDetector, 1);

  test->backend = test_backend_new (backend);
  test->detector = cuv_detector_new (test->backend, cascade, &error);
  fail_unless (test->detector != NULL, "%s", error ? error->message : "");
  return test;
}

void
test_detector_free (TestDetector *test)
{
  g_clear_pointer (&test->picture, test_picture_free);
  cuv_detector_free (test->detector);
  cuv_backend_free (test->backend);
  g_free (test);
}

TestPicture *
test_detector_set_noise (TestDetector *test, GstVideoFormat format, gint width,
    gint height, guint32 seed)
{
  g_clear_pointer (&test->picture, test_picture_free);
  test->picture = test_picture_new (test->backend, format, width, height, 0);
  test_picture_fill_noise (test->picture, seed);
  return test->picture;
}

GArray *
test_detect (
    TestDetector *test, CuvDetectorSettings settings, const CuvSearch *search)
{
  g_autoptr (GError) error = NULL;
  const CuvDetections *result = cuv_detector_run (
      test->detector, &settings, &test->picture->frame, search, &error);

  fail_unless (result != NULL, "%s", error ? error->message : "");
  fail_if (result->truncated);
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (CuvDetection)),
      result->items, result->n_items);
}

static gint
compare_detections (gconstpointer first, gconstpointer second)
{
  const CuvDetection *a = first, *b = second;
  gint differences[] = { a->box.y - b->box.y, a->box.x - b->box.x,
    a->box.width - b->box.width, a->box.height - b->box.height,
    a->parent - b->parent, (gint) a->neighbors - (gint) b->neighbors };

  for (guint i = 0; i < G_N_ELEMENTS (differences); i++) {
    if (differences[i] != 0)
      return differences[i];
  }
  return 0;
}

void
test_detections_sort (GArray *detections)
{
  g_array_sort (detections, compare_detections);
}

void
test_detections_expect (
    const GArray *found, const GArray *expected, const gchar *what)
{
  for (guint i = 0; i < MIN (found->len, expected->len); i++) {
    const CuvDetection *a = &g_array_index (found, CuvDetection, i);
    const CuvDetection *b = &g_array_index (expected, CuvDetection, i);

    if (compare_detections (a, b) != 0)
      fail (
          "%s: object %u is %dx%d at %d,%d (%u hits), not %dx%d at %d,%d (%u)",
          what, i, a->box.width, a->box.height, a->box.x, a->box.y,
          a->neighbors, b->box.width, b->box.height, b->box.x, b->box.y,
          b->neighbors);
  }
  fail_unless (found->len == expected->len, "%s: %u objects, not %u", what,
      found->len, expected->len);
}
