/* The CUDA driver API, loaded at run time. */
#pragma once

#include <cuda.h>

#include "device/error.h"

/* cuda.h renames many of these to their current versions, such as _v2. */
#define CUV_DRIVER_FUNCTIONS(X) \
  X (cuCtxGetDevice) \
  X (cuCtxPopCurrent) \
  X (cuCtxPushCurrent) \
  X (cuDeviceGetAttribute) \
  X (cuDeviceGetCount) \
  X (cuEventCreate) \
  X (cuEventDestroy) \
  X (cuEventRecord) \
  X (cuEventSynchronize) \
  X (cuFuncSetAttribute) \
  X (cuGetErrorString) \
  X (cuGraphAddKernelNode) \
  X (cuGraphCreate) \
  X (cuGraphDestroy) \
  X (cuGraphExecDestroy) \
  X (cuGraphExecKernelNodeSetParams) \
  X (cuGraphInstantiateWithFlags) \
  X (cuGraphLaunch) \
  X (cuInit) \
  X (cuMemAlloc) \
  X (cuMemAllocHost) \
  X (cuMemFree) \
  X (cuMemFreeHost) \
  X (cuMemGetInfo) \
  X (cuMemcpy2DAsync) \
  X (cuMemcpyAsync) \
  X (cuMemsetD8Async) \
  X (cuModuleGetFunction) \
  X (cuModuleLoadData) \
  X (cuModuleUnload) \
  X (cuStreamCreate) \
  X (cuStreamDestroy) \
  X (cuStreamSynchronize)

#define CUV_DRIVER_FIELD(name) __typeof__ (name) *(name);

typedef struct
{
  CUV_DRIVER_FUNCTIONS (CUV_DRIVER_FIELD)
  int n_devices;
} CuvDriver;

/* Loads and starts the driver once. Fails, saying why, if there is no GPU. */
const CuvDriver *cuv_driver_get (GError **error);

const gchar *cuv_driver_explain (const CuvDriver *driver, CUresult result);
