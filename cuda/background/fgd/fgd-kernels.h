/* What FGD's launches and kernels share.
 *
 * A table is only consulted where the picture changes, so the GPU does not
 * update it in every frame. It records the last few frames, and a tile (the 32
 * pixels of a mask word) learns all that it has missed in one visit: when one
 * of its pixels needs a decision, or when its turn comes. */
#pragma once

#include "background/fgd/fgd-table.h"
#include "device/kernel.h"
#include "mask/mask.h"

#define CUV_FGD_TILE 32
/* Each tile has its turn once in so many frames. */
#define CUV_FGD_PERIOD 8
/* Those frames, the current one, and the one that the oldest pair begins in. */
#define CUV_FGD_N_RECORDS (CUV_FGD_PERIOD + 2)

#define CUV_FGD_MEASURE_THREADS 512
#define CUV_FGD_QUAD_THREADS 256

/* One frame, as the tables will need it. Bit planes have a word for a tile. */
typedef struct
{
  uint32_t *pixels;
  uint32_t *moved;
  uint32_t *foreground; /* after clean-up */
  uint32_t *n_foreground; /* before clean-up */
  CuvFgdRules rules;
} CuvFgdRecord;

/* Entries are in the order tile, slot, pixel. A pair's previous colour is split
 * between the spare byte of its key and `key_ends`. */
typedef struct
{
  CuvFgdHead *heads;
  CuvFgdWeights *weights;
  uint32_t *keys;
  uint16_t *key_ends;
  int32_t capacity;
  int32_t n_staged; /* tables that fit into a block's shared memory at once */
} CuvFgdStore;

/* Between frames the histograms and `n_measured` are zero. */
typedef struct
{
  uint32_t thresholds[CUV_FGD_N_REFERENCES];
  uint32_t n_measured; /* blocks */
  uint32_t n_requests;
  uint32_t histograms[CUV_FGD_N_HISTOGRAMS * CUV_FGD_BINS];
} CuvFgdCounters;

typedef struct
{
  CuvFrame frame;
  CuvBits mask; /* raw when classifying, and cleaned when learning */
  CuvFgdRecord records[CUV_FGD_N_RECORDS]; /* by age; 0 is the current frame */
  CuvFgdStore stores[CUV_FGD_N_TABLES];
  CuvFgdCounters *counters;
  uint32_t *background;
  uint32_t *changed; /* bit plane: moved, or differs from the background */
  uint8_t *backlog; /* for each tile, the frames that it has yet to learn */
  uint32_t *requests; /* tiles that need a decision out of turn */
  uint32_t n_tiles;
  uint32_t turn; /* of the tiles whose number leaves this remainder */
} CuvFgdArguments;

/* An odd number of entries for each staged table spreads them over the banks.
 */
#define CUV_FGD_STAGED_ENTRIES(capacity) ((capacity) | 1)

CUV_KERNEL ("fgd-images", cuv_fgd_start, CuvFgdArguments);
CUV_KERNEL ("fgd-images", cuv_fgd_measure, CuvFgdArguments);
CUV_KERNEL ("fgd-images", cuv_fgd_flag, CuvFgdArguments);
CUV_KERNEL ("fgd-images", cuv_fgd_record, CuvFgdArguments);
CUV_KERNEL ("fgd-tables", cuv_fgd_visit, CuvFgdArguments);
