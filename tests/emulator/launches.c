/* Modules, and graphs of launches. A fatbin's code is not read: a kernel is
 * found by its name among those that g++ has compiled. */
#include <string.h>

#include "emulator/block.h"
#include "emulator/driver.h"

#define FATBIN_MAGIC 0xba55ed50
#define USUAL_SHARED_BYTES (48 << 10)
#define MAX_GRID_HEIGHT 65535

/* The linker gathers what shim.h puts in the section. */
extern const EmulatorKernel __start_kernels[], __stop_kernels[];

struct CUmod_st
{
  CUcontext context;
  GPtrArray *functions;
};

struct CUfunc_st
{
  const EmulatorKernel *kernel;
  CUcontext context;
  guint max_shared_bytes;
};

typedef struct
{
  const EmulatorKernel *kernel;
  EmulatorIndex blocks, threads;
  gsize shared_bytes;
  _Alignas(16) guint8 argument[];
} Launch;

/* Only chains are supported. */
struct CUgraph_st
{
  GPtrArray *nodes;
};

struct CUgraphNode_st
{
  guint place;
  Launch *launch;
};

struct CUgraphExec_st
{
  CUcontext context;
  GPtrArray *launches;
};

CUresult
cuModuleLoadData (CUmodule *module, const void *image)
{
  ENTER;
  if (*(const guint32 *) image != FATBIN_MAGIC)
    return CUDA_ERROR_INVALID_IMAGE;
  *module = g_new (struct CUmod_st, 1);
  **module = (struct CUmod_st){ emulator_current_context (),
    g_ptr_array_new_with_free_func (g_free) };
  return CUDA_SUCCESS;
}

CUresult
cuModuleUnload (CUmodule hmod)
{
  ENTER;
  g_ptr_array_unref (hmod->functions);
  g_free (hmod);
  return CUDA_SUCCESS;
}

CUresult
cuModuleGetFunction (CUfunction *hfunc, CUmodule hmod, const char *name)
{
  ENTER;
  for (const EmulatorKernel *kernel = __start_kernels; kernel != __stop_kernels;
       kernel++) {
    if (g_str_equal (kernel->name, name)) {
      *hfunc = g_new (struct CUfunc_st, 1);
      **hfunc = (struct CUfunc_st){ kernel, hmod->context, USUAL_SHARED_BYTES };
      g_ptr_array_add (hmod->functions, *hfunc);
      return CUDA_SUCCESS;
    }
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult
cuFuncSetAttribute (CUfunction hfunc, CUfunction_attribute attrib, int value)
{
  ENTER;
  if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
      value > EMULATOR_MAX_SHARED_BYTES)
    return CUDA_ERROR_INVALID_VALUE;
  hfunc->max_shared_bytes = value;
  return CUDA_SUCCESS;
}

static void
run_launch (gpointer data)
{
  const Launch *launch = data;

  emulator_run_grid (launch->kernel, launch->blocks, launch->threads,
      launch->shared_bytes, launch->argument);
}

static gsize
measure_launch (const EmulatorKernel *kernel)
{
  return sizeof (Launch) + kernel->argument_size;
}

static gpointer
copy_launch (const Launch *launch)
{
  return g_memdup2 (launch, measure_launch (launch->kernel));
}

static CUresult
describe_launch (const CUDA_KERNEL_NODE_PARAMS *node, Launch **launch)
{
  EmulatorIndex blocks = { node->gridDimX, node->gridDimY, node->gridDimZ };
  EmulatorIndex threads = { node->blockDimX, node->blockDimY, node->blockDimZ };
  guint64 n_threads = (guint64) threads.x * threads.y * threads.z;
  const EmulatorKernel *kernel = node->func->kernel;

  if (node->func->context != emulator_current_context ())
    return CUDA_ERROR_INVALID_HANDLE;
  if (n_threads == 0 || n_threads > EMULATOR_MAX_THREADS ||
      MIN (blocks.x, MIN (blocks.y, blocks.z)) == 0 ||
      MAX (blocks.y, blocks.z) > MAX_GRID_HEIGHT ||
      node->sharedMemBytes > node->func->max_shared_bytes)
    return CUDA_ERROR_INVALID_VALUE;
  *launch = g_malloc (measure_launch (kernel));
  **launch = (Launch){ kernel, blocks, threads, node->sharedMemBytes };
  memcpy ((*launch)->argument, node->kernelParams[0], kernel->argument_size);
  return CUDA_SUCCESS;
}

static void
free_node (gpointer node)
{
  g_free (((CUgraphNode) node)->launch);
  g_free (node);
}

CUresult
cuGraphCreate (CUgraph *phGraph, unsigned int flags)
{
  *phGraph = g_new (struct CUgraph_st, 1);
  (*phGraph)->nodes = g_ptr_array_new_with_free_func (free_node);
  return CUDA_SUCCESS;
}

CUresult
cuGraphDestroy (CUgraph hGraph)
{
  g_ptr_array_unref (hGraph->nodes);
  g_free (hGraph);
  return CUDA_SUCCESS;
}

CUresult
cuGraphAddKernelNode (CUgraphNode *phGraphNode, CUgraph hGraph,
    const CUgraphNode *dependencies, size_t numDependencies,
    const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
  struct CUgraphNode_st node = { hGraph->nodes->len, NULL };
  CUresult result;

  ENTER;
  if (numDependencies != (node.place > 0) ||
      (node.place > 0 && dependencies[0]->place != node.place - 1))
    return CUDA_ERROR_NOT_SUPPORTED;
  result = describe_launch (nodeParams, &node.launch);
  if (result == CUDA_SUCCESS)
    g_ptr_array_add (
        hGraph->nodes, *phGraphNode = g_memdup2 (&node, sizeof node));
  return result;
}

CUresult
cuGraphInstantiateWithFlags (
    CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
  ENTER;
  *phGraphExec = g_new (struct CUgraphExec_st, 1);
  **phGraphExec = (struct CUgraphExec_st){ emulator_current_context (),
    g_ptr_array_new_with_free_func (g_free) };
  for (guint i = 0; i < hGraph->nodes->len; i++)
    g_ptr_array_add ((*phGraphExec)->launches,
        copy_launch (((CUgraphNode) hGraph->nodes->pdata[i])->launch));
  return CUDA_SUCCESS;
}

CUresult
cuGraphExecDestroy (CUgraphExec hGraphExec)
{
  g_ptr_array_unref (hGraphExec->launches);
  g_free (hGraphExec);
  return CUDA_SUCCESS;
}

CUresult
cuGraphExecKernelNodeSetParams (CUgraphExec hGraphExec, CUgraphNode hNode,
    const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
  gpointer *known = &hGraphExec->launches->pdata[hNode->place];
  Launch *launch;
  CUresult result;

  ENTER;
  result = describe_launch (nodeParams, &launch);
  if (result == CUDA_SUCCESS) {
    g_free (*known);
    *known = launch;
  }
  return result;
}

CUresult
cuGraphLaunch (CUgraphExec hGraphExec, CUstream hStream)
{
  ENTER;
  if (hGraphExec->context != emulator_current_context ())
    return CUDA_ERROR_INVALID_HANDLE;
  for (guint i = 0; i < hGraphExec->launches->len; i++)
    emulator_queue (
        hStream, run_launch, copy_launch (hGraphExec->launches->pdata[i]));
  return CUDA_SUCCESS;
}
