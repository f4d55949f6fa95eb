/* What each back end provides for the cleaner. */
#pragma once

#include "device/backend.h"
#include "mask/cleaning.h"

typedef struct
{
  /* Working memory for masks shaped like @shape. */
  gpointer (*create) (
      CuvBackend *backend, const CuvBits *shape, GError **error);
  void (*free) (gpointer state);
  gboolean (*run) (gpointer state, const CuvCleaning *cleaning,
      const CuvFrame *picture, GError **error);
} CuvCleanerOps;

extern const CuvCleanerOps cuv_cleaner_cpu_ops;
extern const CuvCleanerOps cuv_cleaner_cuda_ops;
