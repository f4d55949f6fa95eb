/* The stand-in driver's one GPU, a small sm_75, and its contexts. */
#include "emulator/block.h"
#include "emulator/driver.h"

#define MULTIPROCESSORS 4
#define DEEPEST_NESTING 16

static _Thread_local CUcontext pushed[DEEPEST_NESTING];
static _Thread_local guint n_pushed;

CUresult
cuInit (unsigned int Flags)
{
  return g_strcmp0 (g_getenv ("CUDA_VISIBLE_DEVICES"), "") == 0
      ? CUDA_ERROR_NO_DEVICE
      : CUDA_SUCCESS;
}

CUresult
cuDriverGetVersion (int *driverVersion)
{
  *driverVersion = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult
cuGetErrorString (CUresult error, const char **pStr)
{
  g_autofree gchar *number = g_strdup_printf ("emulated error %d", error);

  if (error == CUDA_ERROR_OUT_OF_MEMORY)
    *pStr = "out of memory";
  else if (error == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
    *pStr = "too many resources requested for launch";
  else
    *pStr = g_intern_string (number);
  return CUDA_SUCCESS;
}

CUresult
cuGetErrorName (CUresult error, const char **pStr)
{
  return cuGetErrorString (error, pStr);
}

CUresult
cuDeviceGetCount (int *count)
{
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  *device = 0;
  return ordinal == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult
cuDeviceGetName (char *name, int len, CUdevice dev)
{
  g_strlcpy (name, "Emulated GPU", len);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetAttribute (int *pi, CUdevice_attribute attrib, CUdevice dev)
{
  static const int attributes[CU_DEVICE_ATTRIBUTE_MAX] = {
    [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 7,
    [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = 5,
    [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = MULTIPROCESSORS,
    [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] =
        EMULATOR_MAX_SHARED_BYTES,
    [CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT] = 512,
    [CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING] = 1,
  };

  if (attrib >= CU_DEVICE_ATTRIBUTE_MAX)
    return CUDA_ERROR_INVALID_VALUE;
  *pi = attributes[attrib];
  return CUDA_SUCCESS;
}

CUcontext
emulator_current_context (void)
{
  return n_pushed > 0 ? pushed[n_pushed - 1] : NULL;
}

CUresult
cuCtxPushCurrent (CUcontext ctx)
{
  if (!ctx || n_pushed == DEEPEST_NESTING)
    return CUDA_ERROR_INVALID_VALUE;
  pushed[n_pushed++] = ctx;
  return CUDA_SUCCESS;
}

CUresult
cuCtxPopCurrent (CUcontext *pctx)
{
  if (n_pushed == 0)
    return CUDA_ERROR_INVALID_CONTEXT;
  n_pushed--;
  if (pctx)
    *pctx = pushed[n_pushed];
  return CUDA_SUCCESS;
}

EXPORTED CUresult cuCtxCreate_v2 (
    CUcontext *pctx, unsigned int flags, CUdevice dev);

CUresult
cuCtxCreate_v2 (CUcontext *pctx, unsigned int flags, CUdevice dev)
{
  EmulatorCall *call = emulator_enter ();

  *pctx = g_new (struct CUctx_st, 1);
  (*pctx)->default_stream = emulator_stream_new (*pctx, TRUE);
  emulator_leave (call);
  return cuCtxPushCurrent (*pctx);
}

CUresult
cuCtxDestroy (CUcontext ctx)
{
  EmulatorCall *call = emulator_enter ();

  emulator_destroy_streams (ctx);
  emulator_leave (call);
  if (ctx == emulator_current_context ())
    n_pushed--;
  g_free (ctx);
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetDevice (CUdevice *device)
{
  ENTER;
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult
cuCtxSynchronize (void)
{
  ENTER;
  emulator_finish_context (emulator_current_context ());
  return CUDA_SUCCESS;
}
