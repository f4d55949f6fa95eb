#include "cascade/program-cuda.h"

#define STUMP_RECTS 3
#define TABLE_ALIGNMENT 128
#define MAX_TABLES 8

/* A table in ordinary memory, and the pointer to aim at its copy. */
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

gboolean
cuv_program_fits_stumps (
    const CuvCascade *cascade, const CuvTileLayout layouts[2])
{
  gsize window_bytes =
      sizeof (guint32) * layouts[1].stride * (cascade->height + 1);

  if (cascade->kind != CUV_CASCADE_HAAR || !cascade->stumps_only ||
      window_bytes > G_MAXUINT16 ||
      cascade->stages[0].n_trees > CUV_NEAR_STUMPS)
    return FALSE;
  for (guint n = 0; n < cascade->n_nodes; n++) {
    if (cascade->nodes[n].feature.n_rects > STUMP_RECTS)
      return FALSE;
  }
  return TRUE;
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

/* Rectangles that a stump lacks are empty and have no weight. */
static void
pack_stump (const CuvProgram *program, const CuvTileLayout *layout, guint index,
    CuvStumpPart *parts, gsize stride)
{
  const CuvScanNode *node = &program->nodes[index];
  guint32 corners[2 * STUMP_RECTS] = { 0 }, weights[STUMP_RECTS] = { 0 };

  for (gsize i = 0; i < node->n_corners; i++) {
    const gint32 *at = layout->corners[node->first_corners + i].at;

    corners[2 * i] = pack_offsets (at);
    corners[2 * i + 1] = pack_offsets (at + 2);
    weights[i] = pack_float (program->weights[node->first_corners + i]);
  }
  corners[0] |= node->n_corners == STUMP_RECTS;
  parts[index] =
      (CuvStumpPart){ { corners[0], corners[1], corners[2], corners[3] } };
  parts[stride + index] = (CuvStumpPart){ { weights[0], weights[1],
      pack_float (node->threshold), node->vote[0] } };
  parts[2 * stride + index] =
      (CuvStumpPart){ { corners[4], corners[5], weights[2] } };
}

static void
add_table (Upload *upload, gpointer pointer, gconstpointer data, gsize size)
{
  upload->tables[upload->n_tables++] = (Table){ data, size, pointer };
  upload->size += CUV_ROUND_UP (size, TABLE_ALIGNMENT);
}

#define ADD_TABLE(upload, pointer, data, count) \
  add_table (upload, &(pointer), data, (count) * sizeof *(pointer))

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
cuv_program_upload (CuvBackend *backend, const CuvCascade *cascade,
    const CuvTileLayout layouts[2], CuvProgram *program, CuvStumps stumps[2],
    GError **error)
{
  g_autoptr (CuvHostProgram) host = cuv_program_new (cascade, layouts);
  gsize stride = CUV_ROUND_UP (
      cascade->n_trees + MAX (CUV_DEEP_THREADS, CUV_NEAR_STUMPS), 8);
  gsize n_parts = stumps ? CUV_STUMP_PARTS * stride : 0;
  g_autofree CuvStumpPart *parts = g_new0 (CuvStumpPart, 2 * n_parts);
  Upload upload = { 0 };

  *program = host->program;
  ADD_TABLE (&upload, program->stages, program->stages, cascade->n_stages);
  ADD_TABLE (&upload, program->nodes, program->nodes, cascade->n_nodes);
  ADD_TABLE (&upload, program->weights, program->weights, host->n_corners);
  if (program->subsets)
    ADD_TABLE (&upload, program->subsets, program->subsets, cascade->n_nodes);

  for (gsize i = 0; i < 2; i++) {
    CuvTileLayout *layout = &program->layouts[i];

    ADD_TABLE (&upload, layout->corners, layout->corners, host->n_corners);
    if (!stumps)
      continue;
    for (guint n = 0; n < cascade->n_trees; n++)
      pack_stump (program, layout, n, parts + i * n_parts, stride);
    stumps[i].stride = stride;
    ADD_TABLE (&upload, stumps[i].parts, parts + i * n_parts, n_parts);
  }
  return copy_tables (backend, &upload, error);
}
