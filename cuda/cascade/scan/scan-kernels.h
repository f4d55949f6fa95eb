/* The arguments of the kernels in scan.cu and sums.cu. */
#pragma once

#include "cascade/scan/scan.h"
#include "device/kernel.h"
#include "mask/mask.h"

/* Of survivors, and of hits, in one launch. */
#define CUV_SCAN_CAPACITY (1 << 18)
/* Each window gets a warp once no more than this many lanes would have work,
 * on average, in serving the queues. */
#define CUV_SPARSE_LANES 6
#define CUV_MAX_TILE_ROWS 64
#define CUV_TILE_THREADS 256
#define CUV_DEEP_THREADS 128
#define CUV_DEEP_BLOCKS 8 /* for each multiprocessor */
/* Rows are resized this many at a time, also at the end of a tile. */
#define CUV_RESIZE_BATCH 4

/* A Haar node of up to three rectangles packs into three parts of four words:
 *
 * 0: the corners of two rectangles, as byte offsets of 16 bits. Bit 0 of the
 *    first says that there is a third rectangle.
 * 1: their two weights, the threshold, and the votes that going left adds.
 * 2: the corners and the weight of the third rectangle. Then 16 bits for each
 *    side, with bit n set if it leads to node n of the tree. */
#define CUV_NODE_PARTS 3

/* A whole stump has one of the usual features, whose value is a whole number
 * that single precision holds exactly. Its rectangles can thus be added in any
 * way, and share their corners. It packs into two parts:
 *
 * 0: the corners a to h, as byte offsets of 16 bits.
 * 1: the threshold, the votes that going left adds, and the weight w. Then 16
 *    bits each for the shape and for corner i. */
#define CUV_WHOLE_PARTS 2

typedef enum
{
  CUV_SHAPE_EDGE, /* a - b - c + d + w (e - f) */
  CUV_SHAPE_NESTED, /* a - b - c + d + w (e - f - g + h) */
  CUV_SHAPE_CHECKER, /* w (a + b + c + d - 2 (e + f + g + h) + 4 i) */
} CuvWholeShape;

/* The nodes that a tile keeps in shared memory. They must cover the first
 * stage. */
#define CUV_NEAR_NODES(parts) (CUV_TILE_THREADS / (parts))

typedef struct
{
  uint32_t words[4];
} CuvNodePart;

/* Part p of node n of tree t is parts[p * stride + t * tree_size + n]. Parents
 * come before their children. */
typedef struct
{
  const CuvNodePart *parts;
  uint32_t tree_size;
  uint32_t stride; /* leaves room to load ahead, past the last tree */
} CuvPackedTrees;

/* Byte offsets into a block's memory, which starts with the integral. */
typedef struct
{
  uint32_t squares; /* holds the taps before that */
  uint32_t work; /* the resized pixels, and later the queues */
  uint32_t pixel_stride;
  uint32_t size;
} CuvTileMemory;

/* Bytes of queues for each window: a norm, votes, and two entries. */
#define CUV_QUEUE_BYTES 10

/* A window that has passed the stages before CuvScanJob.deep_stage. */
typedef struct __attribute__ ((aligned (16)))
{
  CuvHit hit;
  float norm;
  uint32_t unsettled; /* the skip rule may still remove it */
} CuvSurvivor;

/* All zero between scans. */
typedef struct
{
  uint32_t survivors, taken;
  unsigned long long progress; /* finished blocks << 32 | hits */
} CuvScanCounters;

/* With more tiles than this, the last one's time hardly counts. */
#define CUV_MAX_ORDERED_TILES 16384

/* See order.cuh. */
typedef struct __attribute__ ((aligned (16)))
{
  uint8_t ranks[CUV_MAX_ORDERED_TILES]; /* of each place; the slowest have 0 */
  uint16_t places[CUV_MAX_ORDERED_TILES]; /* for each block */
} CuvTileOrder;

/* In host memory. With more survivors than fit, there are no hits. */
typedef struct
{
  uint32_t n_survivors, n_hits;
} CuvScanReport;

typedef struct
{
  CuvScan scan;
  CuvPackedTrees packed[2]; /* indexed like the layouts */
  CuvTileMemory memory[2]; /* the deep stages use the first alone */
  uint8_t *spill; /* the blocks' memory, where shared memory is too small */
  uint32_t spill_stride;
  int32_t end_tile; /* place n has the tile n + 1 before this */
  CuvTileOrder *order;
  uint32_t is_ordered; /* or else block n takes place n */
  uint32_t n_to_order; /* for the next scan: all tiles of this one, or none */
  uint32_t deep_stage;
  CuvSurvivor *survivors;
  CuvScanCounters *counters;
  CuvScanReport *report;
  CuvHit *hits;
} CuvScanJob;

#define CUV_SUMS_STRIP 16 /* columns for a block */
#define CUV_SUMS_BANDS 64 /* threads for a column */
#define CUV_SUMS_ROWS 4 /* rows for a block, a warp each */

typedef struct
{
  CuvPlane plane;
  CuvSums table;
} CuvSumsJob;

/* A thread for four pixels. The plane's stride is a multiple of 4. */
typedef struct
{
  CuvFrame frame;
  CuvPlane gray;
} CuvLumaJob;

CUV_KERNEL ("scan", cuv_scan_tiles_whole_stumps, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_tiles_stumps, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_tiles_small_trees, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_tiles_any_trees, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_tiles_spilled, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_deep_whole_stumps, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_deep_stumps, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_deep_small_trees, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_deep_any_trees, CuvScanJob);
CUV_KERNEL ("scan", cuv_scan_deep_spilled, CuvScanJob);
CUV_KERNEL ("sums", cuv_copy_luma, CuvLumaJob);
CUV_KERNEL ("sums", cuv_sums_columns, CuvSumsJob);
CUV_KERNEL ("sums", cuv_sums_rows, CuvSumsJob);
