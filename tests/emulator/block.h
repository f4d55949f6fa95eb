/* Runs a kernel's blocks one after another, each thread as a fibre. Only one
 * kernel runs at a time in the whole process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EMULATOR_MAX_THREADS 1024
#define EMULATOR_MAX_SHARED_BYTES (64 << 10)

typedef struct
{
  unsigned x, y, z;
} EmulatorIndex;

typedef struct
{
  const char *name;
  size_t argument_size;
  void (*run_thread) (const void *argument);
} EmulatorKernel;

extern EmulatorIndex threadIdx, blockIdx, blockDim, gridDim;

/* Aborts, naming the kernel, on a deadlock or an overrun of shared memory. */
void emulator_run_grid (const EmulatorKernel *kernel, EmulatorIndex blocks,
    EmulatorIndex block_size, size_t shared_bytes, const void *argument);

/* For kernels. As on a GPU, nobody waits for a thread that has returned. */

unsigned emulator_lane (void);
/* Returns how many of the block's threads gave true. */
unsigned emulator_meet_block (bool vote);

typedef struct
{
  uint64_t value; /* that the source lane gave */
  uint32_t ballot; /* of the lanes whose value is not 0 */
} EmulatorExchange;

EmulatorExchange emulator_meet_warp (
    uint32_t lanes, uint64_t value, unsigned source_lane);

#ifdef __cplusplus
}
#endif
