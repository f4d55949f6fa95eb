/* Modules and launches. A fatbin's code is not read: a kernel is found by its
 * name among those that g++ has compiled. */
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

CUresult
cuLaunchKernel (CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
    unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
    unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
    void **kernelParams, void **extra)
{
  guint64 n_threads = (guint64) blockDimX * blockDimY * blockDimZ;
  Launch *launch;

  ENTER;
  if (f->context != emulator_current_context ())
    return CUDA_ERROR_INVALID_HANDLE;
  if (n_threads == 0 || n_threads > EMULATOR_MAX_THREADS ||
      MIN (gridDimX, MIN (gridDimY, gridDimZ)) == 0 ||
      MAX (gridDimY, gridDimZ) > MAX_GRID_HEIGHT ||
      sharedMemBytes > f->max_shared_bytes)
    return CUDA_ERROR_INVALID_VALUE;
  launch = g_malloc (sizeof *launch + f->kernel->argument_size);
  *launch = (Launch){ f->kernel, { gridDimX, gridDimY, gridDimZ },
    { blockDimX, blockDimY, blockDimZ }, sharedMemBytes };
  memcpy (launch->argument, kernelParams[0], f->kernel->argument_size);
  emulator_queue (hStream, run_launch, launch);
  return CUDA_SUCCESS;
}
