/* Similar hits lie in nearby rows of nearby levels, and hits that follow each
 * other closely in a row are similar. So clusters are joined from such runs,
 * and only rows that can hold similar hits are compared. */
#include "cascade/group.h"

#include "cascade/scan/tile.h"

#define EPSILON 0.2
/* Clusters are looked up by bands of this many pixel rows. */
#define BAND_SHIFT 5

/* Each has the members first..end-1 of the kind before it. */
typedef struct
{
  guint first, end;
  guint parent; /* towards the run that stands for the cluster */
} Run;

typedef struct
{
  guint first, end;
  gint y;
} Row;

typedef struct
{
  guint first, end;
  gint width, height;
} Layer;

typedef struct
{
  gint *x; /* of each hit */
  Run *runs;
  Row *rows;
  Layer *layers;
  guint n_runs, n_rows, n_layers;
} Grouping;

/* Bounds on the coordinate of one hit, less that of another. */
typedef struct
{
  gint low, high;
} Reach;

typedef struct
{
  gint64 x, y, width, height;
  guint count;
} Total;

void
cuv_hits_sort (CuvHit *hits, guint n_hits)
{
  g_autofree CuvHit *spare = g_new (CuvHit, n_hits);
  CuvHit *from = hits, *to = spare, varying = 0;

  for (guint i = 1; i < n_hits; i++)
    varying |= hits[i] ^ hits[0];

  for (gint shift = 0; shift < 64; shift += 8) {
    guint starts[257] = { 0 };
    CuvHit *sorted = to;

    if (!(varying >> shift & 0xff))
      continue;
    for (guint i = 0; i < n_hits; i++)
      starts[(from[i] >> shift & 0xff) + 1]++;
    for (gint digit = 1; digit < 256; digit++)
      starts[digit] += starts[digit - 1];
    for (guint i = 0; i < n_hits; i++)
      to[starts[from[i] >> shift & 0xff]++] = from[i];
    to = from;
    from = sorted;
  }
  if (from != hits)
    memcpy (hits, from, n_hits * sizeof *hits);
}

/* How far each edge of similar rectangles may differ. */
static gint
tolerance (gint smaller_width, gint smaller_height)
{
  return (gint) (EPSILON * (smaller_width + smaller_height) * 0.5);
}

static void
find_runs (
    Grouping *g, const CuvHit *hits, guint n_hits, const CuvLevel *levels)
{
  for (guint i = 0; i < n_hits; i++) {
    const CuvLevel *level = &levels[cuv_hit_level (hits[i])];
    gboolean new_layer =
        i == 0 || cuv_hit_level (hits[i]) != cuv_hit_level (hits[i - 1]);
    gboolean new_row =
        new_layer || cuv_hit_row (hits[i]) != cuv_hit_row (hits[i - 1]);

    g->x[i] = cuv_level_offset (level, cuv_hit_column (hits[i]));
    if (new_layer)
      g->layers[g->n_layers++] =
          (Layer){ g->n_rows, 0, level->object_width, level->object_height };
    if (new_row)
      g->rows[g->n_rows++] = (Row){ g->n_runs, 0,
        cuv_level_offset (level, cuv_hit_row (hits[i])) };
    if (new_row ||
        g->x[i] - g->x[i - 1] >
            tolerance (level->object_width, level->object_height)) {
      g->runs[g->n_runs] = (Run){ i, 0, g->n_runs };
      g->n_runs++;
    }
    g->runs[g->n_runs - 1].end = i + 1;
    g->rows[g->n_rows - 1].end = g->n_runs;
    g->layers[g->n_layers - 1].end = g->n_rows;
  }
}

static guint
find_cluster (Run *runs, guint run)
{
  while (runs[run].parent != run) {
    runs[run].parent = runs[runs[run].parent].parent;
    run = runs[run].parent;
  }
  return run;
}

static void
join_runs (Grouping *g, guint a, guint b, Reach reach)
{
  guint cluster_a = find_cluster (g->runs, a);
  guint cluster_b = find_cluster (g->runs, b);
  guint i = g->runs[a].first, j = g->runs[b].first;

  while (cluster_a != cluster_b && i < g->runs[a].end && j < g->runs[b].end) {
    gint distance = g->x[j] - g->x[i];

    if (distance < reach.low) {
      j++;
    } else if (distance > reach.high) {
      i++;
    } else {
      g->runs[MAX (cluster_a, cluster_b)].parent = MIN (cluster_a, cluster_b);
      return;
    }
  }
}

static void
join_rows (Grouping *g, const Row *row_a, const Row *row_b, Reach reach)
{
  guint first = row_b->first;

  for (guint a = row_a->first; a < row_a->end; a++) {
    gint left = g->x[g->runs[a].first] + reach.low;
    gint right = g->x[g->runs[a].end - 1] + reach.high;

    while (first < row_b->end && g->x[g->runs[first].end - 1] < left)
      first++;
    for (guint b = first; b < row_b->end && g->x[g->runs[b].first] <= right;
         b++)
      join_runs (g, a, b, reach);
  }
}

/* Both the near and the far edge must be within the tolerance. */
static Reach
reach_between (gint size_a, gint size_b, gint limit)
{
  return (Reach){ -limit + MAX (0, size_a - size_b),
    limit + MIN (0, size_a - size_b) };
}

static void
join_layers (Grouping *g, const Layer *a, const Layer *b)
{
  gint limit = tolerance (MIN (a->width, b->width), MIN (a->height, b->height));
  Reach across = reach_between (a->width, b->width, limit);
  Reach down = reach_between (a->height, b->height, limit);
  guint first = b->first;

  if (across.low > across.high || down.low > down.high)
    return;

  for (guint i = a->first; i < a->end; i++) {
    gint y = g->rows[i].y;

    while (first < b->end &&
        (g->rows[first].y < y + down.low || (a == b && first <= i)))
      first++;
    for (guint j = first; j < b->end && g->rows[j].y <= y + down.high; j++)
      join_rows (g, &g->rows[i], &g->rows[j], across);
  }
}

static void
add_row (Grouping *g, const Layer *layer, const Row *row, Total *totals)
{
  for (guint r = row->first; r < row->end; r++) {
    Total *total = &totals[find_cluster (g->runs, r)];

    for (guint i = g->runs[r].first; i < g->runs[r].end; i++) {
      total->x += g->x[i];
      total->y += row->y;
      total->width += layer->width;
      total->height += layer->height;
      total->count++;
    }
  }
}

static gint32
mean (gint64 sum, guint count)
{
  return (gint32) rintf ((gfloat) sum * (1 / (gfloat) count));
}

static GArray *
average_clusters (Grouping *g, guint min_neighbors)
{
  GArray *clusters = g_array_new (FALSE, FALSE, sizeof (CuvDetection));
  g_autofree Total *totals = g_new0 (Total, g->n_runs);

  for (guint l = 0; l < g->n_layers; l++) {
    for (guint r = g->layers[l].first; r < g->layers[l].end; r++)
      add_row (g, &g->layers[l], &g->rows[r], totals);
  }
  for (const Total *t = totals; t < totals + g->n_runs; t++) {
    if (t->count > min_neighbors) {
      CuvDetection cluster = { { mean (t->x, t->count), mean (t->y, t->count),
                                   mean (t->width, t->count),
                                   mean (t->height, t->count) },
        t->count, -1 };

      g_array_append_val (clusters, cluster);
    }
  }
  return clusters;
}

static GArray *
find_clusters (const CuvHit *hits, guint n_hits, const CuvLevel *levels,
    guint min_neighbors)
{
  g_autofree gint *x = g_new (gint, n_hits);
  g_autofree Run *runs = g_new (Run, n_hits);
  g_autofree Row *rows = g_new (Row, n_hits);
  g_autofree Layer *layers = g_new (Layer, MIN (n_hits, CUV_MAX_LEVELS));
  Grouping g = { .x = x, .runs = runs, .rows = rows, .layers = layers };

  find_runs (&g, hits, n_hits, levels);
  for (guint a = 0; a < g.n_layers; a++) {
    for (guint b = a; b < g.n_layers; b++)
      join_layers (&g, &layers[a], &layers[b]);
  }
  return average_clusters (&g, min_neighbors);
}

static gint
band_order (gint band, gint x, const CuvDetection *other)
{
  gint other_band = other->box.y >> BAND_SHIFT;

  return band != other_band ? band - other_band : x - other->box.x;
}

static gint
compare_by_band (gconstpointer a, gconstpointer b)
{
  const CuvRect *box = &((const CuvDetection *) a)->box;

  return band_order (box->y >> BAND_SHIFT, box->x, b);
}

static guint
first_in_band (const CuvDetection *clusters, guint count, gint band, gint x)
{
  guint low = 0, high = count;

  while (low < high) {
    guint middle = (low + high) / 2;

    if (band_order (band, x, &clusters[middle]) > 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Marks the weaker clusters that lie within @outer. */
static void
mark_nested (const CuvDetection *clusters, guint count,
    const CuvDetection *outer, gboolean *nested)
{
  gint dx = (gint) rint (outer->box.width * EPSILON);
  gint dy = (gint) rint (outer->box.height * EPSILON);
  gint left = outer->box.x - dx, right = outer->box.x + outer->box.width + dx;
  gint top = outer->box.y - dy, bottom = outer->box.y + outer->box.height + dy;

  for (gint band = MAX (top, 0) >> BAND_SHIFT; band <= bottom >> BAND_SHIFT;
       band++) {
    for (guint i = first_in_band (clusters, count, band, left);
         i < count && band_order (band, right, &clusters[i]) >= 0; i++) {
      const CuvDetection *inner = &clusters[i];

      nested[i] |= inner != outer && inner->box.y >= top &&
          inner->box.x + inner->box.width <= right &&
          inner->box.y + inner->box.height <= bottom &&
          (inner->neighbors < 3 || outer->neighbors > inner->neighbors);
    }
  }
}

static void
append_outermost (GArray *found, GArray *detections)
{
  const CuvDetection *clusters = (const CuvDetection *) found->data;
  g_autofree gboolean *nested = g_new0 (gboolean, found->len);

  g_array_sort (found, compare_by_band);
  for (guint i = 0; i < found->len; i++)
    mark_nested (clusters, found->len, &clusters[i], nested);
  for (guint i = 0; i < found->len; i++) {
    if (!nested[i])
      g_array_append_val (detections, clusters[i]);
  }
}

void
cuv_hits_group (const CuvHit *hits, guint n_hits, const CuvLevel *levels,
    guint min_neighbors, GArray *detections)
{
  if (min_neighbors > 0) {
    g_autoptr (GArray) clusters =
        find_clusters (hits, n_hits, levels, min_neighbors);

    append_outermost (clusters, detections);
    return;
  }
  for (guint i = 0; i < n_hits; i++) {
    const CuvLevel *level = &levels[cuv_hit_level (hits[i])];
    CuvDetection raw = { { cuv_level_offset (level, cuv_hit_column (hits[i])),
                             cuv_level_offset (level, cuv_hit_row (hits[i])),
                             level->object_width, level->object_height },
      1, -1 };

    g_array_append_val (detections, raw);
  }
}
