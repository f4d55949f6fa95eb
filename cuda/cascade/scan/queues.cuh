/* The windows of a tile that are still alive wait in 32 queues, one for each
 * bank of shared memory that a window's origin can lie in. Lane n serves queue
 * n, so however the windows are scattered, no two lanes ever read the same
 * bank. */
#pragma once

#include "cascade/scan/tile.cuh"

struct Queued
{
  int row, offset; /* the second in words of the integral */
  float signed_norm; /* has its sign set if the skip rule is unsettled */
};

/* Arrays of 32 columns, one for each bank. An entry is a window's row. A stage
 * reads one half of the entries and of the lengths, and fills the other. */
struct Queues
{
  struct Line
  {
    float norms[CUV_WARP]; /* by the window's row */
    int32_t votes[CUV_WARP]; /* by its place in the queue */
  };

  Line *lines;
  uint8_t *entries;
  uint32_t last_row;
  int pitch; /* words from one row of windows to the next */

  __device__ Queues (const Tile &tile)
      : lines ((Line *) tile.work), entries ((uint8_t *) (lines + tile.rows)),
        last_row (uniform (tile.rows - 1)),
        pitch (uniform (cuv_layout_window (tile.layout, 0, 1)))
  {
  }

  __device__ int bank_of (int column, int row) const
  {
    return (row * pitch + column) & (CUV_WARP - 1);
  }

  __device__ float &norm (int row, int bank) const
  {
    return lines[row].norms[bank];
  }

  __device__ int32_t &votes (int place, int bank) const
  {
    return lines[place].votes[bank];
  }

  CUV_INLINE int32_t &length (uint32_t stage, int bank)
  {
    __shared__ int32_t lengths[2][CUV_WARP];

    return lengths[stage % 2][bank];
  }

  __device__ uint8_t &entry (uint32_t stage, int place, int bank) const
  {
    return (entries + stage % 2 * CUV_WARP + bank)[place * 2 * CUV_WARP];
  }

  __device__ void push (uint32_t stage, int bank, int row) const
  {
    entry (stage, atomicAdd (&length (stage, bank), 1), bank) = row;
  }

  /* Past the end of its queue, this is a window that is harmless to read. */
  __device__ Queued peek (uint32_t stage, int place, int bank) const
  {
    int row = min ((uint32_t) entry (stage, place, bank), last_row);
    /* The row's first word in that bank. */
    int offset = ((row * pitch + (CUV_WARP - 1 - bank)) & -CUV_WARP) | bank;

    return { row, offset, norm (row, bank) };
  }
};

static_assert (
    sizeof (Queues::Line) + 2 * CUV_WARP == CUV_QUEUE_BYTES * CUV_WARP);
