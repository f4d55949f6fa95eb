/* What each back end of FGD provides. They keep different state. */
#pragma once

#include "background/fgd/fgd-table.h"
#include "device/arena.h"
#include "mask/mask.h"

typedef struct
{
  gint width, height;
  gint capacity[CUV_FGD_N_TABLES];
} CuvFgdShape;

/* The start of a back end's state, which is one g_new() block. */
typedef struct
{
  CuvBackend *backend;
  CuvFgdShape shape;
  guint8 *memory; /* the one piece of back-end memory */
  guint32 *thresholds;
  guint32 *background;
  gsize pitch; /* pixels in a row of any image */
} CuvFgdState;

typedef struct
{
  gsize state_size;
  /* Points the state into its memory, if it has any yet. Returns the size. */
  gsize (*lay_out) (CuvFgdState *state);
  /* Empties the tables, and takes @frame as previous frame and background. */
  void (*start) (CuvFgdState *state, const CuvFrame *frame);
  void (*classify) (CuvFgdState *state, const CuvFgdRules *rules,
      const CuvFrame *frame, const CuvBits *foreground);
  void (*learn) (
      CuvFgdState *state, const CuvFgdRules *rules, const CuvBits *foreground);
} CuvFgdOps;

extern const CuvFgdOps cuv_fgd_cpu_ops;
extern const CuvFgdOps cuv_fgd_cuda_ops;
