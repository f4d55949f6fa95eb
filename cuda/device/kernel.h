/* Declares a kernel once for both sides, so that the compilers check its one
 * argument: nvcc against the definition, and the C compiler at each launch.
 *
 *   CUV_KERNEL ("knn", knn_render, KnnRenderArgs);
 *
 * The first part is the .cu file's name, without folder or ending. Host code
 * gets a function of the kernel's name that queues it on a CUDA back end:
 *
 *   knn_render (backend, grid, &args);
 */
#pragma once

#ifdef __CUDACC__
#define CUV_KERNEL(module, name, Arguments) \
  extern "C" __global__ void name (const __grid_constant__ Arguments arguments)
#else
#include "device/backend.h"

/* The type of such a function, for a table or a parameter. */
#define CUV_LAUNCH(Arguments) \
  __typeof__ (void (*) (CuvBackend *, CuvGrid, const Arguments *))

#define CUV_KERNEL(module, name, Arguments) \
  static inline void name ( \
      CuvBackend *backend, CuvGrid grid, const Arguments *arguments) \
  { \
    static const CuvKernel kernel = { module, #name, sizeof (Arguments) }; \
    cuv_backend_launch (backend, &kernel, grid, arguments); \
  } \
  struct CuvBackend
#endif
