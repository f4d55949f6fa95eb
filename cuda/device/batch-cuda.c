/* Gathers launches, and gives them to the driver as one graph. The driver
 * spends less on a whole graph than on a single launch, and frame after frame
 * brings the same kernels, so a graph is kept and only told what has changed.
 */
#include <string.h>

#include "device/backend-cuda.h"

#define MAX_GRAPHS 16

typedef struct
{
  const CuvKernel *kernel;
  CuvGrid grid;
  guint offset; /* of its argument */
  CUgraphNode node;
} Launch;

struct CudaBatch
{
  Launch launches[CUDA_MAX_HELD];
  guint n_launches;
  GByteArray *arguments;
  CUgraph graph;
  CUgraphExec runnable;
};

static CudaBatch *
new_batch (void)
{
  CudaBatch *batch = g_new0 (CudaBatch, 1);

  batch->arguments = g_byte_array_new ();
  return batch;
}

static void
free_batch (CudaBackend *self, CudaBatch *batch)
{
  if (batch->runnable)
    CALL (self, cuGraphExecDestroy, batch->runnable);
  if (batch->graph)
    CALL (self, cuGraphDestroy, batch->graph);
  g_byte_array_unref (batch->arguments);
  g_free (batch);
}

void
cuv_cuda_open_batches (CudaBackend *self)
{
  self->held = new_batch ();
}

void
cuv_cuda_close_batches (CudaBackend *self)
{
  while (self->graphs.length > 0)
    free_batch (self, g_queue_pop_head (&self->graphs));
  free_batch (self, g_steal_pointer (&self->held));
}

guint
cuv_cuda_count_held (const CudaBackend *self)
{
  return self->held ? self->held->n_launches : 0;
}

void
cuv_cuda_hold (CudaBackend *self, const CuvKernel *kernel, const CuvGrid *grid,
    gconstpointer arguments)
{
  CudaBatch *held = self->held;

  held->launches[held->n_launches++] =
      (Launch){ kernel, *grid, held->arguments->len, NULL };
  g_byte_array_append (held->arguments, arguments, kernel->argument_size);
}

/* @argument must outlive @node. */
static gboolean
describe_node (CudaBackend *self, const Launch *launch, gpointer *argument,
    CUDA_KERNEL_NODE_PARAMS *node)
{
  const CuvGrid *grid = &launch->grid;

  *node = (CUDA_KERNEL_NODE_PARAMS){
    .func = cuv_cuda_load_kernel (self, launch->kernel, grid->shared_bytes),
    .gridDimX = MAX (grid->blocks[0], 1),
    .gridDimY = MAX (grid->blocks[1], 1),
    .gridDimZ = MAX (grid->blocks[2], 1),
    .blockDimX = MAX (grid->threads[0], 1),
    .blockDimY = MAX (grid->threads[1], 1),
    .blockDimZ = 1,
    .sharedMemBytes = grid->shared_bytes,
    .kernelParams = argument,
  };
  return node->func != NULL;
}

static gboolean
make_graph (CudaBackend *self, CudaBatch *batch)
{
  if (!CALL (self, cuGraphCreate, &batch->graph, 0))
    return FALSE;
  for (guint i = 0; i < batch->n_launches; i++) {
    Launch *launch = &batch->launches[i];
    gpointer argument = batch->arguments->data + launch->offset;
    CUDA_KERNEL_NODE_PARAMS node;

    if (!describe_node (self, launch, &argument, &node) ||
        !cuv_cuda_check (self,
            self->driver->cuGraphAddKernelNode (&launch->node, batch->graph,
                i > 0 ? &launch[-1].node : NULL, i > 0, &node),
            launch->kernel->name))
      return FALSE;
  }
  return CALL (
      self, cuGraphInstantiateWithFlags, &batch->runnable, batch->graph, 0);
}

/* Makes @batch do what the held launches would. */
static gboolean
update_graph (CudaBackend *self, CudaBatch *batch)
{
  for (guint i = 0; i < batch->n_launches; i++) {
    const Launch *wanted = &self->held->launches[i];
    Launch *launch = &batch->launches[i];
    gpointer argument = self->held->arguments->data + launch->offset;
    guint8 *known = batch->arguments->data + launch->offset;
    gsize size = launch->kernel->argument_size;
    CUDA_KERNEL_NODE_PARAMS node;

    if (memcmp (&launch->grid, &wanted->grid, sizeof (CuvGrid)) == 0 &&
        memcmp (known, argument, size) == 0)
      continue;
    if (!describe_node (self, wanted, &argument, &node) ||
        !cuv_cuda_check (self,
            self->driver->cuGraphExecKernelNodeSetParams (
                batch->runnable, launch->node, &node),
            launch->kernel->name))
      return FALSE;
    launch->grid = wanted->grid;
    memcpy (known, argument, size);
  }
  return TRUE;
}

static gint
compare_kernels (gconstpointer first, gconstpointer second)
{
  const CudaBatch *a = first, *b = second;
  gboolean differ = a->n_launches != b->n_launches;

  for (guint i = 0; !differ && i < a->n_launches; i++)
    differ = a->launches[i].kernel != b->launches[i].kernel;
  return differ;
}

static CudaBatch *
find_graph (CudaBackend *self)
{
  GList *link =
      g_queue_find_custom (&self->graphs, self->held, compare_kernels);
  CudaBatch *batch = self->held;

  if (link) {
    g_queue_unlink (&self->graphs, link);
    g_queue_push_head_link (&self->graphs, link);
    return update_graph (self, link->data) ? link->data : NULL;
  }

  self->held = new_batch ();
  if (!make_graph (self, batch)) {
    free_batch (self, batch);
    return NULL;
  }
  g_queue_push_head (&self->graphs, batch);
  if (self->graphs.length > MAX_GRAPHS)
    free_batch (self, g_queue_pop_tail (&self->graphs));
  return batch;
}

void
cuv_cuda_launch_held (CudaBackend *self)
{
  const CudaBatch *batch =
      self->held->n_launches > 0 && !self->failure ? find_graph (self) : NULL;

  if (batch)
    CALL (self, cuGraphLaunch, batch->runnable, self->stream);
  self->held->n_launches = 0;
  g_byte_array_set_size (self->held->arguments, 0);
}
