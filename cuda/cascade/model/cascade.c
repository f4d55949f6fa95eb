/* Keeps the promises of cascade.h. */
#include "cascade/model/cascade.h"

#include <math.h>

#include "cascade/read/readers.h"
#include "file/refuse.h"

static gboolean
check_count (guint count, guint limit, const gchar *things, GError **error)
{
  if (count == 0)
    return CUV_REFUSE (error, "it has no %s", things);
  if (count > limit)
    return CUV_REFUSE (
        error, "it has %u %s, more than the limit of %u", count, things, limit);
  return TRUE;
}

gboolean
cuv_cascade_check_counts (const CuvCascade *draft, GError **error)
{
  if (MIN (draft->width, draft->height) < CUV_CASCADE_MIN_WINDOW ||
      MAX (draft->width, draft->height) > CUV_CASCADE_MAX_WINDOW)
    return CUV_REFUSE (error,
        "its window size is %dx%d, but the limits are %d to %d pixels a side",
        draft->width, draft->height, CUV_CASCADE_MIN_WINDOW,
        CUV_CASCADE_MAX_WINDOW);
  return check_count (
             draft->n_stages, CUV_CASCADE_MAX_STAGES, "stages", error) &&
      check_count (draft->n_nodes, CUV_CASCADE_MAX_NODES, "nodes", error) &&
      check_count (draft->n_trees, draft->n_nodes, "trees", error) &&
      check_count (draft->n_rects, CUV_CASCADE_MAX_RECTS, "rectangles", error);
}

static gboolean
check_stages (const CuvCascade *cascade, GError **error)
{
  guint next = 0;

  for (guint i = 0; i < cascade->n_stages; i++) {
    const CuvCascadeStage *stage = &cascade->stages[i];

    if (stage->n_trees == 0)
      return CUV_REFUSE (error, "stage %u has no trees", i);
    if (stage->first_tree != next || stage->n_trees > cascade->n_trees - next)
      return CUV_REFUSE (error, "stage %u has a tree index out of range", i);
    if (!isfinite (stage->threshold))
      return CUV_REFUSE (
          error, "the threshold of stage %u is not a finite number", i);
    next += stage->n_trees;
  }
  if (next != cascade->n_trees)
    return CUV_REFUSE (error, "its stages use only %u of its %u trees", next,
        cascade->n_trees);
  return TRUE;
}

static gboolean
check_node (const CuvCascade *cascade, guint index, GError **error)
{
  const CuvCascadeNode *node = &cascade->nodes[index];
  const CuvCascadeFeature *feature = &node->feature;

  if (feature->n_rects == 0 || feature->n_rects > CUV_CASCADE_MAX_FEATURE_RECTS)
    return CUV_REFUSE (error,
        "the feature of node %u has %u rectangles, not 1 to %d", index,
        feature->n_rects, CUV_CASCADE_MAX_FEATURE_RECTS);
  if ((guint64) feature->first_rect + feature->n_rects > cascade->n_rects)
    return CUV_REFUSE (
        error, "node %u has a rectangle index out of range", index);
  if (!isfinite (node->threshold) || !isfinite (node->leaf[0]) ||
      !isfinite (node->leaf[1]))
    return CUV_REFUSE (
        error, "node %u has a value that is not a finite number", index);
  return TRUE;
}

/* A walk can only loop by returning to a root or to a node with two parents. */
static gboolean
check_trees (const CuvCascade *cascade, GError **error)
{
  g_autofree bool *has_parent = g_new0 (bool, cascade->n_nodes);

  for (guint i = 0; i < cascade->n_nodes; i++) {
    if (!check_node (cascade, i, error))
      return FALSE;
    for (guint side = 0; side < 2; side++) {
      guint child = cascade->nodes[i].child[side];

      if (cascade->nodes[i].child[side] == CUV_CASCADE_LEAF)
        continue;
      if (child >= cascade->n_nodes)
        return CUV_REFUSE (error, "node %u has a child index out of range", i);
      if (child < cascade->n_trees || has_parent[child])
        return CUV_REFUSE (error,
            "a tree has a cycle or a shared branch: node %u is reached twice",
            child);
      has_parent[child] = true;
    }
  }
  return TRUE;
}

static gboolean
rect_fits (const CuvCascadeRect *rect, CuvCascadeKind kind, gboolean tilted,
    gint width, gint height)
{
  gint cells = kind == CUV_CASCADE_LBP ? 3 : 1;
  gint left = rect->x - (tilted ? rect->height : 0);
  gint right = rect->x + cells * rect->width;
  gint bottom = rect->y + cells * rect->height + (tilted ? rect->width : 0);

  return rect->width >= 0 && rect->height >= 0 && left >= 0 && rect->y >= 0 &&
      right <= width && bottom <= height;
}

/* A rectangle that leaves a window of the given size, or NULL. */
static const CuvCascadeRect *
find_stray_rect (const CuvCascade *cascade, gint width, gint height)
{
  for (guint i = 0; i < cascade->n_rects; i++) {
    if (!rect_fits (&cascade->rects[i], cascade->kind, FALSE, width, height))
      return &cascade->rects[i];
  }
  for (guint i = 0; i < cascade->n_nodes; i++) {
    const CuvCascadeFeature *feature = &cascade->nodes[i].feature;
    const CuvCascadeRect *rects = &cascade->rects[feature->first_rect];

    for (guint r = 0; feature->tilted && r < feature->n_rects; r++) {
      if (!rect_fits (&rects[r], cascade->kind, TRUE, width, height))
        return &rects[r];
    }
  }
  return NULL;
}

static gboolean
check_rects (const CuvCascade *cascade, GError **error)
{
  const CuvCascadeRect *stray =
      find_stray_rect (cascade, cascade->width, cascade->height);

  if (stray) {
    // NOLINTNEXTLINE(readability-suspicious-call-argument)
    gboolean swapped =
        !find_stray_rect (cascade, cascade->height, cascade->width);

    return CUV_REFUSE (error,
        "the feature with the rectangle %d %d %d %d reaches outside the %dx%d "
        "window%s",
        stray->x, stray->y, stray->width, stray->height, cascade->width,
        cascade->height,
        swapped ? "; width and height seem to be swapped" : "");
  }
  for (guint i = 0; i < cascade->n_rects; i++) {
    if (!isfinite (cascade->rects[i].weight))
      return CUV_REFUSE (
          error, "the weight of rectangle %u is not a finite number", i);
  }
  return TRUE;
}

CuvCascade *
cuv_cascade_new (const CuvCascade *draft, GError **error)
{
  CuvCascade *cascade;

  if (!cuv_cascade_check_counts (draft, error) ||
      !check_stages (draft, error) || !check_trees (draft, error) ||
      !check_rects (draft, error))
    return NULL;

  cascade = g_atomic_rc_box_new (CuvCascade);
  *cascade = *draft;
  cascade->stages =
      g_memdup2 (draft->stages, draft->n_stages * sizeof (CuvCascadeStage));
  cascade->nodes =
      g_memdup2 (draft->nodes, draft->n_nodes * sizeof (CuvCascadeNode));
  cascade->subsets = draft->kind == CUV_CASCADE_LBP
      ? g_memdup2 (draft->subsets, draft->n_nodes * sizeof (CuvCascadeSubset))
      : NULL;
  cascade->rects =
      g_memdup2 (draft->rects, draft->n_rects * sizeof (CuvCascadeRect));

  cascade->stumps_only = cascade->n_nodes == cascade->n_trees;
  cascade->has_tilted = false;
  for (guint i = 0; i < cascade->n_nodes; i++)
    cascade->has_tilted |= cascade->nodes[i].feature.tilted;
  return cascade;
}

CuvCascade *
cuv_cascade_ref (CuvCascade *cascade)
{
  return g_atomic_rc_box_acquire (cascade);
}

/* The cascades in use that came from files, without references of their own. */
static GHashTable *files; /* CuvCascade -> GBytes */
static GMutex files_lock;

CuvCascade *
cuv_cascade_find (GBytes *file)
{
  CuvCascade *found = NULL;
  GHashTableIter iterator;
  gpointer cascade, bytes;

  g_mutex_lock (&files_lock);
  if (files) {
    g_hash_table_iter_init (&iterator, files);
    while (!found && g_hash_table_iter_next (&iterator, &cascade, &bytes))
      found = g_bytes_equal (bytes, file) ? cuv_cascade_ref (cascade) : NULL;
  }
  g_mutex_unlock (&files_lock);
  return found;
}

void
cuv_cascade_remember (CuvCascade *cascade, GBytes *file)
{
  g_mutex_lock (&files_lock);
  if (!files)
    files = g_hash_table_new_full (
        NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  g_hash_table_insert (files, cascade, g_bytes_ref (file));
  g_mutex_unlock (&files_lock);
}

static void
free_arrays (gpointer data)
{
  CuvCascade *cascade = data;

  if (files)
    g_hash_table_remove (files, cascade);
  g_free ((gpointer) cascade->stages);
  g_free ((gpointer) cascade->nodes);
  g_free ((gpointer) cascade->subsets);
  g_free ((gpointer) cascade->rects);
}

void
cuv_cascade_unref (CuvCascade *cascade)
{
  g_mutex_lock (&files_lock);
  g_atomic_rc_box_release_full (cascade, free_arrays);
  g_mutex_unlock (&files_lock);
}
