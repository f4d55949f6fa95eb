/* The arguments of the cleaner's kernels.
 *
 * A block works on a tile, and a thread on one word of it. A *run* is a row of
 * set bits within a word, and a *part* is a component of one tile alone. */
#pragma once

#include "device/kernel.h"
#include "mask/cleaning.h"

#define CUV_TILE_WORDS 8
#define CUV_TILE_ROWS 32
#define CUV_TILE_THREADS (CUV_TILE_WORDS * CUV_TILE_ROWS)
#define CUV_MAX_WORD_RUNS 16
/* One to spare keeps the first runs of a warp's words in different banks. */
#define CUV_WORD_NODES (CUV_MAX_WORD_RUNS + 1)
#define CUV_TILE_NODES (CUV_TILE_THREADS * CUV_WORD_NODES)
/* A tile keeps its seams with the four neighbours that follow it. */
#define CUV_TILE_SEAMS 4
/* Along those, a word's runs touch others at most 32 times downwards and twice
 * at its corners, and three times to the right. Tiles' corners count twice. */
#define CUV_TILE_CONTACTS (34 * CUV_TILE_WORDS + 3 * CUV_TILE_ROWS + 8)

/* The numbers of two parts, one in each half. */
typedef unsigned long long CuvPartPair;

/* Each kernel leaves these at 0, except n_parts. */
typedef struct
{
  /* Blocks that have added to it in the high half, and the sum in the low. */
  unsigned long long tallies[CUV_MAX_COUNTS];
  uint32_t next_part, n_pairs, finished_tiles;
  uint32_t n_parts;
} CuvCleanerCounters;

/* Parts are numbered in the order in which tiles happen to finish. No result
 * depends on the numbers. */
typedef struct
{
  uint16_t *run_parts; /* for each run, counted from its tile's first part */
  uint32_t *first_parts; /* for each tile */
  uint32_t *seams; /* 1 + the first part of the side that came first, or 0 */
  CuvPartPair *pairs; /* parts that touch across a seam */
  uint32_t *roots; /* for each part, the one that stands for its component */
  CuvComponentSize *sizes; /* for each part; a root has the whole component's */
} CuvLabels;

typedef struct
{
  CuvCleaning cleaning;
  CuvLabels labels;
  CuvCleanerCounters *counters;
  int32_t tiles_across, tiles_down;
  uint32_t pass; /* index of the layer being labelled or filtered */
} CuvCleanerArguments;

/* The last kernel has extra first blocks, for work that would otherwise wait
 * for a launch of its own: one for the regions, and some for the thumbnail. */
typedef struct
{
  CuvCleanerArguments cleaner;
  int32_t region_blocks, thumbnail_blocks;
  CuvFrame picture;
} CuvWriterArguments;

#define CUV_BLOCK_CELLS (CUV_TILE_THREADS / CUV_THUMBNAIL_POINTS)

/* A tile with the margin that morphology reads, in words and in rows. */
#define CUV_MARGIN_ROWS(radius) (CUV_MORPHOLOGY_STEPS * (radius))
#define CUV_MARGIN_WORDS(radius) CUV_DIV_UP (CUV_MARGIN_ROWS (radius), 32)
#define CUV_PATCH_WORDS(radius) (CUV_TILE_WORDS + 2 * CUV_MARGIN_WORDS (radius))
#define CUV_PATCH_ROWS(radius) (CUV_TILE_ROWS + 2 * CUV_MARGIN_ROWS (radius))

CUV_KERNEL ("cleaner", cuv_cleaner_label, CuvCleanerArguments);
CUV_KERNEL ("cleaner", cuv_cleaner_filter, CuvCleanerArguments);
CUV_KERNEL ("cleaner", cuv_cleaner_write, CuvWriterArguments);
