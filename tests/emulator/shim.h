/* Lets g++ compile a .cu file: CUDA's keywords and types, and a table of the
 * file's kernels for the stand-in driver. */
#pragma once

#define __CUDACC__ 1
#define __CUDA_ARCH__ 750

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__ ((aligned (bytes)))
#define __builtin_assume(fact) ((fact) ? (void) 0 : __builtin_trap ())
/* The one storage class that may follow `extern` and also stand alone in a
 * function. All fibres of a block run on one thread. */
#define __shared__ thread_local

#include "emulator/intrinsics.h"

#define EMULATOR_VECTORS(name, Part) \
  struct alignas (2 * sizeof (Part)) name##2 { Part x, y; }; \
  struct alignas (4 * sizeof (Part)) name##4 { Part x, y, z, w; }; \
  inline name##2 make_##name##2(Part x, Part y) { return { x, y }; } \
  inline name##4 make_##name##4(Part x, Part y, Part z, Part w) \
  { \
    return { x, y, z, w }; \
  }

EMULATOR_VECTORS (uchar, uint8_t)
EMULATOR_VECTORS (ushort, uint16_t)
EMULATOR_VECTORS (int, int32_t)
EMULATOR_VECTORS (uint, uint32_t)
EMULATOR_VECTORS (float, float)

#include "device/kernel.h"

#undef CUV_KERNEL
#define CUV_KERNEL(module, name, Arguments) \
  extern "C" void name (const Arguments arguments); \
  static void name##_thread (const void *argument) \
  { \
    name (*(const Arguments *) argument); \
  } \
  __attribute__ ((used, section ("kernels"), \
      aligned (8))) static const EmulatorKernel name##_entry = { #name, \
    sizeof (Arguments), name##_thread }
