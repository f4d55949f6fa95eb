/* Lets the last block of a launch finish what all have begun. */
#pragma once

#include "device/portable.h"

/* All of a block calls this, in a grid of one row. @finished is 0 before the
 * launch, and after it. The last block sees what the others wrote before, if it
 * reads past its cache. */
CUV_INLINE bool
is_last_block (uint32_t *finished)
{
  bool last = false;

  /* All of the block's results are out before it counts as finished. */
  __syncthreads ();
  if (threadIdx.x == 0) {
    __threadfence ();
    last = atomicInc (finished, gridDim.x - 1) == gridDim.x - 1;
  }
  /* Tells every thread. */
  return __syncthreads_or (last);
}
