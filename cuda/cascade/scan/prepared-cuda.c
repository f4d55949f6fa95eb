/* Packs a prepared cascade's trees, and uploads its tables. */
#include "cascade/scan/prepared-cuda.h"

#include "cascade/scan/whole-stumps.h"

#define PACKED_RECTS 3
/* Every node of a packed tree is tested, whether it is reached or not. */
#define MAX_TREE_SIZE 4
#define TABLE_ALIGNMENT 128
#define MAX_TABLES 10

/* @pointer is the address of the table's pointer, to be aimed at its copy. */
typedef struct
{
  gconstpointer data;
  gsize size;
  gpointer pointer;
} Table;

typedef struct
{
  Table tables[MAX_TABLES];
  guint n_tables;
  gsize size;
} Upload;

/* Lists a tree's nodes, parents first. Returns their number, and stops once
 * that is too large. */
static guint
list_small_tree (
    const CuvCascade *cascade, gint root, gint members[MAX_TREE_SIZE + 2])
{
  guint count = 1;

  members[0] = root;
  for (guint i = 0; i < count && count <= MAX_TREE_SIZE; i++) {
    for (gint side = 0; side < 2; side++) {
      members[count] = cascade->nodes[members[i]].child[side];
      count += members[count] != CUV_CASCADE_LEAF;
    }
  }
  return count;
}

guint
cuv_packed_tree_size (const CuvCascade *cascade, const CuvTileLayout layouts[2])
{
  gsize window_bytes =
      sizeof (guint32) * layouts[1].stride * (cascade->height + 1);
  gint members[MAX_TREE_SIZE + 2];
  guint size = 0;

  if (cascade->kind != CUV_CASCADE_HAAR || window_bytes > G_MAXUINT16)
    return 0;
  for (guint n = 0; n < cascade->n_nodes; n++) {
    if (cascade->nodes[n].feature.n_rects > PACKED_RECTS)
      return 0;
  }
  for (guint tree = 0; tree < cascade->n_trees; tree++)
    size = cuv_max (size, list_small_tree (cascade, tree, members));
  return size <= MAX_TREE_SIZE &&
          size * cascade->stages[0].n_trees <= CUV_NEAR_NODES (CUV_NODE_PARTS)
      ? size
      : 0;
}

static guint32
pack_offsets (const gint32 *words)
{
  return (guint32) words[0] * 4 | (guint32) words[1] * 4 << 16;
}

static guint32
pack_float (gfloat value)
{
  guint32 bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

/* The vote of a window that takes @side, and then always goes right. */
static guint32
rightmost_vote (
    const CuvPreparedCascade *prepared, const CuvScanNode *node, gint side)
{
  if (node->child[side] == CUV_CASCADE_LEAF)
    return node->vote[side];
  return cuv_rightmost_node (prepared->nodes, node->child[side])->vote[1];
}

/* Rectangles that a node lacks are empty and have no weight. */
static void
pack_node (const CuvPreparedCascade *prepared, const CuvTileLayout *layout,
    const CuvScanNode *node, guint32 children, CuvNodePart *parts, gsize stride)
{
  guint32 corners[2 * PACKED_RECTS] = { 0 }, weights[PACKED_RECTS] = { 0 };

  for (gsize i = 0; i < node->n_corners; i++) {
    const gint32 *at = layout->corners[node->first_corners + i].at;

    corners[2 * i] = pack_offsets (at);
    corners[2 * i + 1] = pack_offsets (at + 2);
    weights[i] = pack_float (prepared->weights[node->first_corners + i]);
  }
  corners[0] |= node->n_corners == PACKED_RECTS;
  parts[0] =
      (CuvNodePart){ { corners[0], corners[1], corners[2], corners[3] } };
  parts[stride] =
      (CuvNodePart){ { weights[0], weights[1], pack_float (node->threshold),
          rightmost_vote (prepared, node, 0) -
              rightmost_vote (prepared, node, 1) } };
  parts[2 * stride] =
      (CuvNodePart){ { corners[4], corners[5], weights[2], children } };
}

/* Sets up @packed in ordinary memory, which it returns. */
static CuvNodePart *
pack_trees (const CuvCascade *cascade, const CuvPreparedCascade *prepared,
    const CuvTileLayout *layout, guint tree_size, CuvPackedTrees *packed)
{
  gsize ahead = CUV_NEAR_NODES (CUV_NODE_PARTS);
  gsize stride = CUV_ROUND_UP ((cascade->n_trees + ahead) * tree_size, 8);
  CuvNodePart *parts = g_new0 (CuvNodePart, CUV_NODE_PARTS * stride);

  for (guint tree = 0; tree < cascade->n_trees; tree++) {
    gint members[MAX_TREE_SIZE + 2];
    guint count = list_small_tree (cascade, tree, members), next = 1;

    for (guint i = 0; i < count; i++) {
      const CuvScanNode *node = &prepared->nodes[members[i]];
      guint32 children = 0;

      for (gint side = 0; side < 2; side++) {
        if (node->child[side] != CUV_CASCADE_LEAF)
          children |= 1U << (16 * side + next++);
      }
      pack_node (prepared, layout, node, children, parts + tree * tree_size + i,
          stride);
    }
  }
  *packed = (CuvPackedTrees){ parts, tree_size, stride };
  return parts;
}

/* The same, or NULL unless all of the stumps are whole. */
static CuvNodePart *
pack_whole_stumps (const CuvCascade *cascade,
    const CuvPreparedCascade *prepared, const CuvTileLayout *layout,
    CuvPackedTrees *packed)
{
  gsize stride =
      CUV_ROUND_UP (cascade->n_trees + CUV_NEAR_NODES (CUV_WHOLE_PARTS), 8);
  g_autofree CuvNodePart *parts =
      g_new0 (CuvNodePart, CUV_WHOLE_PARTS * stride);

  for (guint tree = 0; tree < cascade->n_trees; tree++) {
    if (!cuv_whole_stump_pack (
            cascade, prepared, layout, tree, parts + tree, stride))
      return NULL;
  }
  *packed = (CuvPackedTrees){ parts, 1, stride };
  return g_steal_pointer (&parts);
}

static void
add_table (Upload *upload, gpointer pointer, gconstpointer data, gsize size)
{
  upload->tables[upload->n_tables++] = (Table){ data, size, pointer };
  upload->size += CUV_ROUND_UP (size, TABLE_ALIGNMENT);
}

#define ADD_TABLE(upload, pointer, count) \
  add_table (upload, &(pointer), pointer, (count) * sizeof *(pointer))

static gpointer
copy_tables (CuvBackend *backend, const Upload *upload, GError **error)
{
  guint8 *memory =
      cuv_backend_alloc (backend, upload->size, "the cascade", error);
  guint8 *next = memory;

  for (guint i = 0; memory && i < upload->n_tables; i++) {
    const Table *table = &upload->tables[i];

    cuv_backend_copy (backend, next, table->data, table->size);
    memcpy (table->pointer, &next, sizeof next);
    next += CUV_ROUND_UP (table->size, TABLE_ALIGNMENT);
  }
  return memory;
}

gpointer
cuv_cascade_upload (CuvBackend *backend, const CuvCascade *cascade,
    const CuvTileLayout layouts[2], guint tree_size,
    CuvPreparedCascade *prepared, CuvPackedTrees packed[2],
    CuvPackedTrees whole[2], GError **error)
{
  g_autoptr (CuvHostCascade) host = cuv_host_cascade_new (cascade, layouts);
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);
  Upload upload = { 0 };

  *prepared = host->prepared;
  ADD_TABLE (&upload, prepared->stages, cascade->n_stages);
  ADD_TABLE (&upload, prepared->nodes, cascade->n_nodes);
  ADD_TABLE (&upload, prepared->weights, host->n_corners);
  if (prepared->subsets)
    ADD_TABLE (&upload, prepared->subsets, cascade->n_nodes);

  for (gsize i = 0; i < 2; i++) {
    CuvTileLayout *layout = &prepared->layouts[i];

    ADD_TABLE (&upload, layout->corners, host->n_corners);
    if (tree_size == 0)
      continue;
    g_ptr_array_add (
        parts, pack_trees (cascade, prepared, layout, tree_size, &packed[i]));
    ADD_TABLE (
        &upload, packed[i].parts, (gsize) CUV_NODE_PARTS * packed[i].stride);
    if (tree_size > 1)
      continue;
    g_ptr_array_add (
        parts, pack_whole_stumps (cascade, prepared, layout, &whole[i]));
    if (whole[i].parts)
      ADD_TABLE (
          &upload, whole[i].parts, (gsize) CUV_WHOLE_PARTS * whole[i].stride);
  }
  return copy_tables (backend, &upload, error);
}
