/* Reads and writes NVIDIA's binary format, which is little-endian: a header,
 * then the stages, the nodes and the rectangles. */
#include "cascade/read/readers.h"
#include "file/refuse.h"

#define VERSION 1
#define HEADER_SIZE 42
#define STAGE_SIZE 8
#define NODE_SIZE 16
#define RECT_SIZE 8
#define RESERVED_SIZE 8

/* A node's first word. */
#define TILTED_BIT (1U << 31)
#define LEAF_BIT(side) (1U << (30 - (side)))
#define N_RECTS_SHIFT 24
#define FIRST_RECT_MASK ((1U << N_RECTS_SHIFT) - 1)

typedef union
{
  guint32 bits;
  gfloat value;
} Word;

static gsize
file_size (const CuvCascade *cascade)
{
  return HEADER_SIZE + (gsize) cascade->n_stages * STAGE_SIZE +
      (gsize) cascade->n_nodes * NODE_SIZE +
      (gsize) cascade->n_rects * RECT_SIZE;
}

static guint32
take (const guint8 **cursor, guint n_bytes)
{
  guint32 value = 0;

  for (guint i = 0; i < n_bytes; i++)
    value |= (guint32) * (*cursor)++ << (8 * i);
  return value;
}

static gfloat
take_float (const guint8 **cursor)
{
  return (Word){ .bits = take (cursor, 4) }.value;
}

/* Any small version counts, so that its error can name it. */
gboolean
cuv_cascade_is_nvbin (const guint8 *data, gsize size)
{
  return size >= 4 && data[0] != 0 && take (&data, 4) <= G_MAXUINT8;
}

static gboolean
take_header (
    const guint8 **cursor, gsize size, CuvCascade *draft, GError **error)
{
  guint32 version = take (cursor, 4);
  guint32 stated_size;

  if (version != VERSION)
    return CUV_REFUSE (error,
        "it seems to be .nvbin of version %u, but only version %d is known",
        version, VERSION);
  if (size < HEADER_SIZE)
    return CUV_REFUSE (error, "it is cut off inside its .nvbin header");
  stated_size = take (cursor, 4);
  if (stated_size != size)
    return CUV_REFUSE (error,
        "it is %s: its size is %" G_GSIZE_FORMAT
        " bytes, but its header says %u",
        size < stated_size ? "cut off" : "damaged", size, stated_size);

  *cursor += RESERVED_SIZE;
  draft->n_stages = take (cursor, 4);
  draft->n_trees = take (cursor, 4);
  draft->n_nodes = draft->n_features = take (cursor, 4);
  draft->n_rects = take (cursor, 4);
  draft->width = (int32_t) take (cursor, 4);
  draft->height = (int32_t) take (cursor, 4);
  *cursor += 2; /* flags that follow from the nodes */
  if (!cuv_cascade_check_counts (draft, error))
    return FALSE;
  return file_size (draft) == size ||
      CUV_REFUSE (
          error, "it is damaged: the counts in its header do not fit its size");
}

static CuvCascadeNode
take_node (const guint8 **cursor)
{
  guint32 descriptor = take (cursor, 4);
  CuvCascadeNode node = {
    .feature = { descriptor & FIRST_RECT_MASK,
        descriptor >> N_RECTS_SHIFT & CUV_CASCADE_MAX_FEATURE_RECTS,
        (descriptor & TILTED_BIT) != 0 },
    .threshold = take_float (cursor),
    .child = { CUV_CASCADE_LEAF, CUV_CASCADE_LEAF },
  };

  for (guint side = 0; side < 2; side++) {
    Word word = { .bits = take (cursor, 4) };

    if (descriptor & LEAF_BIT (side))
      node.leaf[side] = word.value;
    else /* a wild index must not pass for CUV_CASCADE_LEAF */
      node.child[side] = (int32_t) MIN (word.bits, G_MAXINT32);
  }
  return node;
}

CuvCascade *
cuv_cascade_read_nvbin (const guint8 *data, gsize size, GError **error)
{
  CuvCascade draft = { .kind = CUV_CASCADE_HAAR, .format = CUV_CASCADE_NVBIN };
  g_autofree CuvCascadeStage *stages = NULL;
  g_autofree CuvCascadeNode *nodes = NULL;
  g_autofree CuvCascadeRect *rects = NULL;

  if (!take_header (&data, size, &draft, error))
    return NULL;
  draft.stages = stages = g_new (CuvCascadeStage, draft.n_stages);
  draft.nodes = nodes = g_new (CuvCascadeNode, draft.n_nodes);
  draft.rects = rects = g_new (CuvCascadeRect, draft.n_rects);

  for (guint i = 0; i < draft.n_stages; i++) {
    stages[i].threshold = take_float (&data);
    stages[i].n_trees = take (&data, 2);
    stages[i].first_tree = take (&data, 2);
  }
  for (guint i = 0; i < draft.n_nodes; i++)
    nodes[i] = take_node (&data);
  for (guint i = 0; i < draft.n_rects; i++) {
    rects[i].x = (int16_t) take (&data, 1);
    rects[i].y = (int16_t) take (&data, 1);
    rects[i].width = (int16_t) take (&data, 1);
    rects[i].height = (int16_t) take (&data, 1);
    rects[i].weight = take_float (&data);
  }
  return cuv_cascade_new (&draft, error);
}

static void
put (guint8 **cursor, guint32 value, guint n_bytes)
{
  for (guint i = 0; i < n_bytes; i++)
    *(*cursor)++ = (guint8) (value >> (8 * i));
}

static void
put_float (guint8 **cursor, gfloat value)
{
  put (cursor, (Word){ .value = value }.bits, 4);
}

static gboolean
check_fit (const CuvCascade *cascade, GError **error)
{
  if (cascade->kind != CUV_CASCADE_HAAR)
    return CUV_REFUSE (error, ".nvbin holds only Haar cascades, not LBP");
  for (guint i = 0; i < cascade->n_stages; i++) {
    const CuvCascadeStage *stage = &cascade->stages[i];

    if (MAX (stage->first_tree, stage->n_trees) > G_MAXUINT16)
      return CUV_REFUSE (error, ".nvbin counts trees only up to %d, not to %u",
          G_MAXUINT16, cascade->n_trees);
  }
  for (guint i = 0; i < cascade->n_rects; i++) {
    const CuvCascadeRect *rect = &cascade->rects[i];

    if ((rect->x | rect->y | rect->width | rect->height) > G_MAXUINT8)
      return CUV_REFUSE (error,
          ".nvbin holds coordinates only up to %d, not the rectangle %d %d %d "
          "%d",
          G_MAXUINT8, rect->x, rect->y, rect->width, rect->height);
  }
  return TRUE;
}

static void
put_header (guint8 **cursor, const CuvCascade *cascade)
{
  put (cursor, VERSION, 4);
  put (cursor, file_size (cascade), 4);
  *cursor += RESERVED_SIZE;
  put (cursor, cascade->n_stages, 4);
  put (cursor, cascade->n_trees, 4);
  put (cursor, cascade->n_nodes, 4);
  put (cursor, cascade->n_rects, 4);
  put (cursor, cascade->width, 4);
  put (cursor, cascade->height, 4);
  put (cursor, cascade->has_tilted, 1);
  put (cursor, cascade->stumps_only, 1);
}

static void
put_node (guint8 **cursor, const CuvCascadeNode *node)
{
  guint32 descriptor = node->feature.first_rect |
      (guint32) node->feature.n_rects << N_RECTS_SHIFT |
      (node->feature.tilted ? TILTED_BIT : 0);

  for (guint side = 0; side < 2; side++)
    descriptor |= node->child[side] == CUV_CASCADE_LEAF ? LEAF_BIT (side) : 0;
  put (cursor, descriptor, 4);
  put_float (cursor, node->threshold);
  for (guint side = 0; side < 2; side++) {
    if (descriptor & LEAF_BIT (side))
      put_float (cursor, node->leaf[side]);
    else
      put (cursor, node->child[side], 4);
  }
}

GBytes *
cuv_cascade_to_nvbin (const CuvCascade *cascade, GError **error)
{
  guint8 *data, *cursor;

  if (!check_fit (cascade, error))
    return NULL;
  data = cursor = g_malloc0 (file_size (cascade));
  put_header (&cursor, cascade);
  for (guint i = 0; i < cascade->n_stages; i++) {
    put_float (&cursor, cascade->stages[i].threshold);
    put (&cursor, cascade->stages[i].n_trees, 2);
    put (&cursor, cascade->stages[i].first_tree, 2);
  }
  for (guint i = 0; i < cascade->n_nodes; i++)
    put_node (&cursor, &cascade->nodes[i]);
  for (guint i = 0; i < cascade->n_rects; i++) {
    put (&cursor, cascade->rects[i].x, 1);
    put (&cursor, cascade->rects[i].y, 1);
    put (&cursor, cascade->rects[i].width, 1);
    put (&cursor, cascade->rects[i].height, 1);
    put_float (&cursor, cascade->rects[i].weight);
  }
  return g_bytes_new_take (data, file_size (cascade));
}
