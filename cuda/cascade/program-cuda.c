#include "cascade/program-cuda.h"

#define STUMP_RECTS 3
#define TABLE_ALIGNMENT 128
#define MAX_TABLES 12
/* The kernels load stumps ahead, also past the last. */
#define READ_AHEAD (CUV_DEEP_THREADS * sizeof (CuvStumpTerms))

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
      window_bytes > G_MAXUINT16)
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

/* Rectangles that a stump lacks are empty and have no weight. */
static void
pack_stump (const CuvProgram *program, const CuvTileLayout *layout, guint index,
    CuvStumpCorners *corners, CuvStumpTerms *terms, CuvStumpThird *third)
{
  const CuvScanNode *node = &program->nodes[index];
  guint32 packed[2 * STUMP_RECTS] = { 0 };
  gfloat weights[STUMP_RECTS] = { 0 };

  for (gsize i = 0; i < node->n_corners; i++) {
    const gint32 *at = layout->corners[node->first_corners + i].at;

    packed[2 * i] = pack_offsets (at);
    packed[2 * i + 1] = pack_offsets (at + 2);
    weights[i] = program->weights[node->first_corners + i];
  }
  *corners = (CuvStumpCorners){ { packed[0] | (node->n_corners == STUMP_RECTS),
      packed[1], packed[2], packed[3] } };
  *terms = (CuvStumpTerms){ { weights[0], weights[1] }, node->threshold,
    node->vote[0] };
  *third = (CuvStumpThird){ { packed[4], packed[5] }, weights[2] };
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
  guint8 *memory = cuv_backend_alloc (
      backend, upload->size + READ_AHEAD, "the cascade", error);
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
  gsize n_stumps = stumps ? cascade->n_trees : 0;
  g_autofree CuvStumpCorners *corners = g_new (CuvStumpCorners, 2 * n_stumps);
  g_autofree CuvStumpThird *thirds = g_new (CuvStumpThird, 2 * n_stumps);
  g_autofree CuvStumpTerms *terms = g_new (CuvStumpTerms, n_stumps);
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
    for (gsize n = 0; n < n_stumps; n++)
      pack_stump (program, layout, n, &corners[i * n_stumps + n], &terms[n],
          &thirds[i * n_stumps + n]);
    ADD_TABLE (&upload, stumps[i].corners, corners + i * n_stumps, n_stumps);
    ADD_TABLE (&upload, stumps[i].thirds, thirds + i * n_stumps, n_stumps);
    ADD_TABLE (&upload, stumps[i].terms, terms, n_stumps);
  }
  return copy_tables (backend, &upload, error);
}
