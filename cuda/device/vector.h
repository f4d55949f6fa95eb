/* Vector code for the CPU back end, chosen at run time. */
#pragma once

#include <glib.h>

/* Compiles a plain loop once for each instruction set. ThreadSanitizer cannot
 * run the resolver, which the loader calls before the sanitizer has started. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define CUV_VECTORIZED \
  __attribute__ (( \
      target_clones ("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define CUV_VECTORIZED
#endif
