/* Counts calls into the CUDA driver, and makes one fail. */
#include "config.h"

#include "support/spy.h"

static GMutex lock;
static TestDriverUse use;
static TestDriverCall doomed_call;
static guint countdown;
static gint posed_version;

TestDriverUse
test_spy_read (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return use;
}

void
test_spy_refuse (TestDriverCall call, guint n_spared)
{
  g_mutex_lock (&lock);
  doomed_call = call;
  countdown = n_spared + 1;
  g_mutex_unlock (&lock);
}

gboolean
test_spy_has_refused (void)
{
  gboolean has_refused;

  g_mutex_lock (&lock);
  has_refused = countdown == 0;
  countdown = 0;
  g_mutex_unlock (&lock);
  return has_refused;
}

void
test_spy_pose_as_cuda (gint version)
{
  posed_version = version;
}

#ifdef HAVE_CUDA
#include <cuda.h>
#include <dlfcn.h>
#include <gmodule.h>

#define WATCHED_FUNCTIONS(X) \
  X (cuDriverGetVersion) \
  X (cuGraphAddKernelNode) \
  X (cuGraphExecKernelNodeSetParams) \
  X (cuGraphInstantiateWithFlags) \
  X (cuGraphLaunch) \
  X (cuMemAlloc) \
  X (cuMemAllocHost) \
  X (cuMemAllocPitch) \
  X (cuMemFree) \
  X (cuMemFreeHost) \
  X (cuMemcpy2D) \
  X (cuMemcpy2DAsync) \
  X (cuMemcpyAsync)
#define FIELD(name) __typeof__ (name) *(name);

typedef struct
{
  WATCHED_FUNCTIONS (FIELD)
  FIELD (cuPointerGetAttribute)
} Driver;

static Driver real;

static gboolean
admit (TestDriverCall call)
{
  gboolean admitted;

  g_mutex_lock (&lock);
  admitted = call != doomed_call || countdown == 0 || --countdown > 0;
  g_mutex_unlock (&lock);
  return admitted;
}

static CUresult
count (TestDriverCall call, CUresult result)
{
  g_mutex_lock (&lock);
  use.calls[call] += result == CUDA_SUCCESS;
  g_mutex_unlock (&lock);
  return result;
}

static gboolean
is_on_device (CUmemorytype type, CUdeviceptr address)
{
  if (type == CU_MEMORYTYPE_UNIFIED)
    real.cuPointerGetAttribute (
        &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  return type == CU_MEMORYTYPE_DEVICE;
}

static void
count_copy (const CUDA_MEMCPY2D *copy)
{
  if (!is_on_device (copy->srcMemoryType, copy->srcDevice) ||
      is_on_device (copy->dstMemoryType, copy->dstDevice))
    return;
  g_mutex_lock (&lock);
  use.downloaded_bytes += copy->WidthInBytes * copy->Height;
  g_mutex_unlock (&lock);
}

static CUresult
launch (CUgraphExec graph, CUstream stream)
{
  if (!admit (TEST_LAUNCH))
    return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  return count (TEST_LAUNCH, real.cuGraphLaunch (graph, stream));
}

#define CHANGE_GRAPH(call) \
  (admit (TEST_GRAPH_CHANGE) ? count (TEST_GRAPH_CHANGE, call) \
                             : CUDA_ERROR_OUT_OF_MEMORY)

static CUresult
add_node (CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier,
    size_t n_earlier, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
  return CHANGE_GRAPH (
      real.cuGraphAddKernelNode (node, graph, earlier, n_earlier, kernel));
}

static CUresult
change_node (
    CUgraphExec graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
  return CHANGE_GRAPH (
      real.cuGraphExecKernelNodeSetParams (graph, node, kernel));
}

static CUresult
instantiate (CUgraphExec *runnable, CUgraph graph, unsigned long long flags)
{
  return CHANGE_GRAPH (
      real.cuGraphInstantiateWithFlags (runnable, graph, flags));
}

#define ALLOCATE(call) \
  (admit (TEST_ALLOCATION) ? count (TEST_ALLOCATION, call) \
                           : CUDA_ERROR_OUT_OF_MEMORY)

static CUresult
alloc_device (CUdeviceptr *memory, size_t size)
{
  return ALLOCATE (real.cuMemAlloc (memory, size));
}

static CUresult
alloc_pitched (
    CUdeviceptr *memory, size_t *pitch, size_t width, size_t height, guint unit)
{
  return ALLOCATE (real.cuMemAllocPitch (memory, pitch, width, height, unit));
}

static CUresult
alloc_pinned (void **memory, size_t size)
{
  return ALLOCATE (real.cuMemAllocHost (memory, size));
}

static CUresult
free_device (CUdeviceptr memory)
{
  return count (TEST_RELEASE, real.cuMemFree (memory));
}

static CUresult
free_pinned (void *memory)
{
  return count (TEST_RELEASE, real.cuMemFreeHost (memory));
}

static CUresult
copy_rows (const CUDA_MEMCPY2D *copy)
{
  count_copy (copy);
  return real.cuMemcpy2D (copy);
}

static CUresult
queue_rows (const CUDA_MEMCPY2D *copy, CUstream stream)
{
  count_copy (copy);
  return real.cuMemcpy2DAsync (copy, stream);
}

static CUresult
queue_bytes (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
  count_copy (&(CUDA_MEMCPY2D){ .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
      .srcDevice = from,
      .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
      .dstDevice = to,
      .WidthInBytes = size,
      .Height = 1 });
  return real.cuMemcpyAsync (to, from, size, stream);
}

static CUresult
get_version (int *version)
{
  *version = posed_version;
  return posed_version ? CUDA_SUCCESS : real.cuDriverGetVersion (version);
}

static const Driver spies = {
  .cuDriverGetVersion = get_version,
  .cuGraphAddKernelNode = add_node,
  .cuGraphExecKernelNodeSetParams = change_node,
  .cuGraphInstantiateWithFlags = instantiate,
  .cuGraphLaunch = launch,
  .cuMemAlloc = alloc_device,
  .cuMemAllocHost = alloc_pinned,
  .cuMemAllocPitch = alloc_pitched,
  .cuMemFree = free_device,
  .cuMemFreeHost = free_pinned,
  .cuMemcpy2D = copy_rows,
  .cuMemcpy2DAsync = queue_rows,
  .cuMemcpyAsync = queue_bytes,
};

#define SWAP(function) \
  if (g_str_equal (name, G_STRINGIFY (function))) { \
    real.function = *symbol; \
    *symbol = spies.function; \
  }

/* Replaces GLib's, through which the plugin and GstCuda find the driver. */
__attribute__ ((visibility ("default"))) gboolean
g_module_symbol (GModule *module, const gchar *name, gpointer *symbol)
{
  __typeof__ (g_module_symbol) *find = dlsym (RTLD_NEXT, "g_module_symbol");

  if (g_str_equal (name, "cuInit"))
    find (module, "cuPointerGetAttribute",
        (gpointer *) &real.cuPointerGetAttribute);
  if (!find (module, name, symbol))
    return FALSE;
  WATCHED_FUNCTIONS (SWAP)
  return TRUE;
}
#endif
