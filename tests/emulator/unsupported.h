/* Exports a function that only says no. */
#pragma once

#define CUDA_ERROR_NOT_SUPPORTED 801

static int
refuse (void)
{
  return CUDA_ERROR_NOT_SUPPORTED;
}

#define UNSUPPORTED(name) \
  int name (void) __attribute__ ((alias ("refuse"), visibility ("default")))
