/* Runs a network's layers on a frame and its reduced pictures. */
#include "network/face-finder.h"

#include "device/arena.h"
#include "frame/shrink.h"
#include "network/boxes.h"
#include "network/layers.h"
#include "network/network-ops.h"

#define PURPOSE "the face network"
#define FIRST_CAPACITY 1024

/* Each reduced picture has a quarter of the sides of the one before. */
#define REDUCTION_SHIFT 2
/* The network is sure of faces up to this size, so a picture whose shorter side
 * is no longer needs no reduced one after it. */
#define LARGEST_SURE_FACE 300
/* In a reduced picture's own pixels. Smaller boxes there are mostly false, and
 * the picture before has found the true ones. */
#define SMALLEST_REDUCED_FACE 40

typedef struct
{
  gint padded_width, padded_height;
  gfloat *tensors;
} Workspace;

struct CuvFaceFinder
{
  CuvBackend *backend;
  const CuvNetwork *network;
  const CuvNetworkOps *ops;

  gpointer constants;
  CuvGroupWeights *weights; /* CUV_MAX_GROUPS for each layer */
  CuvScratch scratch;
  CuvStem stem;
  Workspace workspaces[CUV_MAX_PICTURES];
  gint n_pictures;
  CuvSelection selection;

  GArray *faces, *picture_faces;
  CuvFaces result;
};

static void
lay_out_constants (CuvFaceFinder *self, CuvArena *arena)
{
  self->stem.weights = cuv_arena_take (arena, sizeof self->network->stem);
  self->weights = cuv_arena_take (arena,
      sizeof *self->weights * CUV_MAX_GROUPS * self->network->layers->len);
  self->selection.counters = cuv_arena_take (arena, 2 * sizeof (uint32_t));
}

static gboolean
upload_weights (CuvFaceFinder *self, GError **error)
{
  const CuvNetwork *network = self->network;
  CuvArena arena = { 0 };

  lay_out_constants (self, &arena);
  self->constants =
      cuv_backend_alloc (self->backend, arena.used, PURPOSE, error);
  if (!self->constants)
    return FALSE;
  lay_out_constants (self, &(CuvArena){ .memory = self->constants });

  self->stem.floor = network->stem_floor;
  cuv_backend_copy (self->backend, (gpointer) self->stem.weights, network->stem,
      sizeof network->stem);
  for (guint i = 0; i < network->layers->len; i++) {
    const CuvLayer *layer = network->layers->pdata[i];

    cuv_backend_copy (self->backend, self->weights + i * CUV_MAX_GROUPS,
        layer->weights, sizeof layer->weights);
  }
  return cuv_backend_finish (self->backend, error);
}

/* Keeps the old list if there is no memory for the new one. */
static gboolean
reserve_candidates (CuvFaceFinder *self, guint capacity, GError **error)
{
  CuvSelection *selection = &self->selection;
  CuvCandidate *candidates = cuv_backend_alloc_shared (self->backend,
      capacity * sizeof *candidates + sizeof *selection->n_found, PURPOSE,
      error);

  if (!candidates)
    return FALSE;
  cuv_backend_release (self->backend, selection->candidates);
  selection->candidates = candidates;
  selection->capacity = capacity;
  selection->n_found = (uint32_t *) (candidates + capacity);
  return TRUE;
}

CuvFaceFinder *
cuv_face_finder_new (
    CuvBackend *backend, const CuvNetwork *network, GError **error)
{
  g_autoptr (CuvFaceFinder) self = g_new0 (CuvFaceFinder, 1);

  self->backend = backend;
  self->network = network;
  self->ops = cuv_backend_is_cuda (backend) ? &cuv_network_cuda_ops
                                            : &cuv_network_cpu_ops;
  self->faces = g_array_new (FALSE, FALSE, sizeof (CuvFace));
  self->picture_faces = g_array_new (FALSE, FALSE, sizeof (CuvFace));
  if (!upload_weights (self, error) ||
      !reserve_candidates (self, FIRST_CAPACITY, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
cuv_face_finder_free (CuvFaceFinder *self)
{
  cuv_backend_release (self->backend, self->constants);
  cuv_backend_release (self->backend, self->scratch.memory);
  cuv_backend_release (self->backend, self->selection.candidates);
  g_array_unref (self->faces);
  g_array_unref (self->picture_faces);
  g_free (self);
}

static gsize
count_cells (const Workspace *workspace, gint level)
{
  return (gsize) (workspace->padded_width >> level) *
      (workspace->padded_height >> level);
}

/* Gives each picture from the first on its pixels and its tensors. */
static void
lay_out_pictures (CuvFaceFinder *self, gboolean large_faces, CuvArena *arena)
{
  for (gint i = 0;; i++) {
    const CuvFrame *picture = &self->stem.pictures[i];
    Workspace *workspace = &self->workspaces[i];
    gint width = CUV_DIV_UP (picture->width, 1 << REDUCTION_SHIFT);
    gint height = CUV_DIV_UP (picture->height, 1 << REDUCTION_SHIFT);
    gint stride = CUV_ROUND_UP (width, 4);

    workspace->padded_width =
        CUV_ROUND_UP (picture->width, 1 << CUV_LAST_LEVEL);
    workspace->padded_height =
        CUV_ROUND_UP (picture->height, 1 << CUV_LAST_LEVEL);
    workspace->tensors = cuv_arena_take (arena,
        count_cells (workspace, CUV_LAST_LEVEL) * self->network->working_size *
            sizeof (gfloat));
    self->n_pictures = i + 1;
    if (!large_faces || self->n_pictures == CUV_MAX_PICTURES ||
        MIN (picture->width, picture->height) <= LARGEST_SURE_FACE)
      return;

    self->stem.pictures[i + 1] = (CuvFrame){ .width = width, .height = height };
    uint32_t *pixels = cuv_arena_take (arena, sizeof *pixels * stride * height);
    if (pixels)
      self->stem.pictures[i + 1] =
          cuv_frame_wrap_pixels (pixels, stride, width, height);
  }
}

static gboolean
make_pictures (CuvFaceFinder *self, const CuvFrame *frame, gboolean large_faces,
    GError **error)
{
  CuvFrame *pictures = self->stem.pictures;
  CuvArena arena = { 0 };

  pictures[0] = *frame;
  lay_out_pictures (self, large_faces, &arena);
  if (!cuv_backend_reserve (
          self->backend, &self->scratch, arena.used, PURPOSE, error))
    return FALSE;
  lay_out_pictures (
      self, large_faces, &(CuvArena){ .memory = self->scratch.memory });
  for (gint i = 1; i < self->n_pictures; i++)
    cuv_frame_shrink (self->backend,
        &(CuvShrinkArgs){ pictures[i - 1], pictures[i], REDUCTION_SHIFT });
  return TRUE;
}

/* NULL for a tensor that nothing reads. */
static gfloat *
locate (const Workspace *workspace, const CuvTensor *tensor)
{
  if (!tensor || !tensor->last_step)
    return NULL;
  return workspace->tensors +
      tensor->offset * count_cells (workspace, CUV_LAST_LEVEL);
}

static CuvLayerJob
describe_layer (
    const CuvFaceFinder *self, guint index, const Workspace *workspace)
{
  const CuvLayer *layer = self->network->layers->pdata[index];
  CuvLayerJob job = {
    .full = locate (workspace, &layer->full),
    .pooled = locate (workspace, &layer->pooled),
    .weights = self->weights + index * CUV_MAX_GROUPS,
    .width = workspace->padded_width >> layer->full.level,
    .height = workspace->padded_height >> layer->full.level,
    .n_input_groups = CUV_DIV_UP (layer->n_inputs, CUV_GROUP),
    .n_groups = CUV_DIV_UP (layer->full.n_channels, CUV_GROUP),
    .point_floor = layer->point_floor,
    .depth_floor = layer->depth_floor,
  };

  for (gint t = 0; t < 2; t++)
    job.terms[t] = (CuvJobTerm){ locate (workspace, layer->terms[t].tensor),
      layer->terms[t].shift };
  return job;
}

/* All pictures, and the layers of one step, go to the back end together, as
 * most of them alone would leave it idle. */
static void
run_layers (CuvFaceFinder *self)
{
  const GPtrArray *layers = self->network->layers;
  CuvLayerJobs jobs = { .n_items = 0 };

  for (guint i = 0; i < layers->len; i++) {
    const CuvLayer *layer = layers->pdata[i];
    const CuvLayer *next = i + 1 < layers->len ? layers->pdata[i + 1] : NULL;

    for (gint p = 0; p < self->n_pictures; p++)
      jobs.items[jobs.n_items++] =
          describe_layer (self, i, &self->workspaces[p]);
    if (!next || next->step != layer->step ||
        jobs.n_items + self->n_pictures > CUV_MAX_JOBS) {
      self->ops->run_layers (self->backend, &jobs, i == 0 ? &self->stem : NULL);
      jobs.n_items = 0;
    }
  }
}

static CuvHeadJob
describe_head (const CuvFaceFinder *self, gint head, const Workspace *workspace)
{
  const gsize n_cells = count_cells (workspace, CUV_FIRST_HEAD_LEVEL + head);
  const gint lanes = self->ops->lanes;
  CuvHeadJob job = { .n_cells = (gint) n_cells };
  const gfloat **value = job.values;

  for (gint kind = 0; kind < CUV_N_OUTPUTS; kind++) {
    const CuvOutput *output = &self->network->outputs[head][kind];

    for (gint k = output->first_channel;
         k < output->first_channel + cuv_output_channels[kind]; k++)
      *value++ = locate (workspace, output->tensor) +
          k / lanes * n_cells * lanes + k % lanes;
  }
  return job;
}

static gboolean
select_cells (CuvFaceFinder *self, gfloat min_confidence, GError **error)
{
  CuvSelection *selection = &self->selection;

  selection->least_logit = cuv_boxes_least_logit (min_confidence);
  selection->n_heads = self->n_pictures * CUV_N_HEADS;
  for (gint i = 0; i < selection->n_heads; i++)
    selection->heads[i] = describe_head (
        self, i % CUV_N_HEADS, &self->workspaces[i / CUV_N_HEADS]);

  for (;;) {
    self->ops->select (self->backend, selection);
    if (!cuv_backend_finish (self->backend, error))
      return FALSE;
    if (*selection->n_found <= selection->capacity)
      return TRUE;
    if (!reserve_candidates (self, 2 * *selection->n_found, error))
      return FALSE;
  }
}

static void
add_faces_of_picture (
    CuvFaceFinder *self, gint index, const CuvFaceSettings *settings)
{
  const CuvCellLayout layout = {
    .first_head = index * CUV_N_HEADS,
    .padded_width = self->workspaces[index].padded_width,
    .reduction = 1 << index * REDUCTION_SHIFT,
  };
  const gint smallest = index ? SMALLEST_REDUCED_FACE * layout.reduction : 0;

  self->result.truncated |= cuv_boxes_decode (self->selection.candidates,
      *self->selection.n_found, &layout, settings, self->picture_faces);
  cuv_boxes_suppress (self->picture_faces, settings->overlap_threshold);
  for (guint i = 0; i < self->picture_faces->len; i++) {
    const CuvFace *face = &g_array_index (self->picture_faces, CuvFace, i);

    if (MAX (face->width, face->height) >= smallest)
      g_array_append_vals (self->faces, face, 1);
  }
}

const CuvFaces *
cuv_face_finder_run (CuvFaceFinder *self, const CuvFaceSettings *settings,
    const CuvFrame *frame, GError **error)
{
  guint n_at_full_size;

  if (!make_pictures (self, frame, settings->large_faces, error))
    return NULL;
  run_layers (self);
  if (!select_cells (self, settings->min_confidence, error))
    return NULL;

  self->result.truncated = FALSE;
  g_array_set_size (self->faces, 0);
  add_faces_of_picture (self, 0, settings);
  n_at_full_size = self->faces->len;
  for (gint i = 1; i < self->n_pictures; i++)
    add_faces_of_picture (self, i, settings);
  if (self->faces->len > n_at_full_size)
    cuv_boxes_suppress (self->faces, settings->overlap_threshold);

  self->result.items = (const CuvFace *) self->faces->data;
  self->result.n_items = self->faces->len;
  return &self->result;
}
