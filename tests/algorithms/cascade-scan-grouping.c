/* Grouping by runs, against the definition that compares every pair. */
#include <math.h>

#include "cascade/group.h"
#include "support/detect.h"

#define N_LEVELS 8

static gboolean
are_similar (CuvRect a, CuvRect b)
{
  gdouble limit =
      0.2 * (MIN (a.width, b.width) + MIN (a.height, b.height)) * 0.5;

  return ABS (a.x - b.x) <= limit && ABS (a.y - b.y) <= limit &&
      ABS (a.x + a.width - b.x - b.width) <= limit &&
      ABS (a.y + a.height - b.y - b.height) <= limit;
}

/* Moves the cluster of raw[@first] to the front of those from @first on. */
static CuvDetection
gather_cluster (CuvDetection *raw, guint first, guint count)
{
  CuvRect sum = { 0 };
  guint end = first + 1;

  for (guint i = first; i < end; i++) {
    CuvRect box = raw[i].box;

    sum = (CuvRect){ sum.x + box.x, sum.y + box.y, sum.width + box.width,
      sum.height + box.height };
    for (guint j = end; j < count; j++) {
      CuvDetection other = raw[j];

      if (are_similar (box, other.box)) {
        raw[j] = raw[end];
        raw[end++] = other;
      }
    }
  }

  gfloat share = 1.0F / (end - first);

  return (CuvDetection){ { rintf (sum.x * share), rintf (sum.y * share),
                             rintf (sum.width * share),
                             rintf (sum.height * share) },
    end - first, -1 };
}

static gboolean
swallows (const CuvDetection *outer, const CuvDetection *inner)
{
  CuvRect a = outer->box, b = inner->box;
  gint dx = rint (0.2 * a.width), dy = rint (0.2 * a.height);

  return outer != inner && b.x >= a.x - dx && b.y >= a.y - dy &&
      b.x + b.width <= a.x + a.width + dx &&
      b.y + b.height <= a.y + a.height + dy &&
      (inner->neighbors < 3 || outer->neighbors > MAX (3, inner->neighbors));
}

static GArray *
group_by_pairs (GArray *raw, guint min_neighbors, guint *n_swallowed)
{
  GArray *result = g_array_new (FALSE, FALSE, sizeof (CuvDetection));
  g_autofree CuvDetection *clusters = g_new (CuvDetection, raw->len);
  guint count = 0;

  for (guint first = 0; first < raw->len;) {
    CuvDetection cluster =
        gather_cluster ((CuvDetection *) raw->data, first, raw->len);

    first += cluster.neighbors;
    if (cluster.neighbors > min_neighbors)
      clusters[count++] = cluster;
  }
  for (guint i = 0; i < count; i++) {
    gboolean swallowed = FALSE;

    for (guint j = 0; j < count; j++)
      swallowed |= swallows (&clusters[j], &clusters[i]);
    if (!swallowed)
      g_array_append_val (result, clusters[i]);
  }
  *n_swallowed += count - result->len;
  test_detections_sort (result);
  return result;
}

static GArray *
group_by_runs (const CuvHit *hits, guint count, const CuvLevel *levels,
    guint min_neighbors)
{
  GArray *result = g_array_new (FALSE, FALSE, sizeof (CuvDetection));

  cuv_hits_group (hits, count, levels, min_neighbors, result);
  test_detections_sort (result);
  return result;
}

static void
draw_levels (GRand *rand, CuvLevel *levels)
{
  gint width = g_rand_int_range (rand, 3, 40),
       height = g_rand_int_range (rand, 3, 40);
  gdouble factor = g_rand_double_range (rand, 1.01, 1.4);
  gboolean largest_first = g_rand_boolean (rand);

  for (gint i = 0; i < N_LEVELS; i++) {
    gfloat scale = pow (factor, largest_first ? N_LEVELS - 1 - i : i);

    levels[i] = (CuvLevel){ .scale = scale,
      .object_width = rintf (width * scale),
      .object_height = rintf (height * scale),
      .step = scale < 2 ? 2 : 1 };
  }
}

GST_START_TEST (test_random_hits)
{
  guint n_kept = 0, n_swallowed = 0;

  for (guint32 seed = 0; seed < 300; seed++) {
    g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
    guint count = g_rand_int_range (rand, 1, 700), min_neighbors = seed % 3 + 1;
    gint extent = g_rand_int_range (rand, 20, 400);
    g_autofree CuvHit *hits = g_new (CuvHit, count);
    CuvLevel levels[N_LEVELS];

    draw_levels (rand, levels);
    for (guint i = 0; i < count; i++) {
      gint level = g_rand_int_range (rand, 0, N_LEVELS);
      gint side = 1 + extent / (levels[level].scale * levels[level].step);
      gint column = g_rand_int_range (rand, 0, side);

      hits[i] = cuv_hit_new (level, column, g_rand_int_range (rand, 0, side));
    }
    cuv_hits_sort (hits, count);

    g_autoptr (GArray) raw = group_by_runs (hits, count, levels, 0);
    g_autoptr (GArray) found =
        group_by_runs (hits, count, levels, min_neighbors);
    g_autoptr (GArray) expected =
        group_by_pairs (raw, min_neighbors, &n_swallowed);

    test_detections_expect (found, expected, "grouping");
    n_kept += found->len;
  }
  fail_unless (n_kept > 1000 && n_swallowed > 100);
}
GST_END_TEST

/* Comparing every pair would take hours. */
GST_START_TEST (test_very_many_clusters)
{
  enum
  {
    SIDE = 500
  };
  CuvLevel level = {
    .scale = 1, .object_width = 10, .object_height = 10, .step = 1
  };
  g_autofree CuvHit *hits = g_new (CuvHit, 2 * SIDE * SIDE);

  for (gint i = 0; i < 2 * SIDE * SIDE; i++)
    hits[i] = cuv_hit_new (0, i / 2 % SIDE * 8 + i % 2, i / 2 / SIDE * 8);

  g_autoptr (GArray) found = group_by_runs (hits, 2 * SIDE * SIDE, &level, 1);

  fail_unless_equals_int (found->len, SIDE * SIDE);
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, test_random_hits);
  tcase_add_test (tcase, test_very_many_clusters);
}

TEST_MAIN ("cascade-scan-grouping", add_tests)
