/* Passes over a whole frame or mask, for the scans that need them. Integrals
 * are summed down the columns, and then along the rows. */
#include "cascade/scan/scan-kernels.h"
#include "device/warp.cuh"
#include "frame/pixel.h"

/* A thread sums its band of a column, learns what lies above it, and then sums
 * it again, storing. */
template <typename Sum, typename Read>
CUV_INLINE void
sum_columns (const CuvSums &table, Sum *sums, Read read)
{
  __shared__ Sum totals[CUV_SUMS_BANDS][CUV_SUMS_STRIP];
  int stride = cuv_sums_stride (&table);
  int column = blockIdx.x * CUV_SUMS_STRIP + threadIdx.x;
  int band = threadIdx.y, rows = CUV_DIV_UP (table.height, CUV_SUMS_BANDS);
  int first = band * rows, end = cuv_min (first + rows, table.height);
  bool has_pixels = column >= 1 && column <= table.width;
  Sum sum = 0;

  if (has_pixels) {
#pragma unroll 8
    for (int y = first; y < end; y++)
      sum += read (column - 1, y);
  }
  totals[band][threadIdx.x] = sum;
  /* A band needs the totals of the bands above it. */
  __syncthreads ();
  if (column >= stride)
    return;

  sum = 0;
  for (int above = 0; above < band; above++)
    sum += totals[above][threadIdx.x];
  if (band == 0)
    sums[column] = 0;
  for (int y = first; y < end; y++) {
    sum += has_pixels ? read (column - 1, y) : 0;
    sums[(size_t) (y + 1) * stride + column] = sum;
  }
}

template <typename Sum> struct alignas (16) Four
{
  Sum at[4];
};

template <typename Sum>
CUV_INLINE void
sum_rows (const CuvSums &table, Sum *sums)
{
  int y = blockIdx.x * CUV_SUMS_ROWS + warp_index () + 1;
  int count = cuv_sums_stride (&table) / 4;

  if (y > table.height)
    return;

  Four<Sum> *row = (Four<Sum> *) sums + (size_t) y * count;
  Four<Sum> next = lane_index () < count ? row[lane_index ()] : Four<Sum>{};
  Sum carry = 0;

  for (int i = lane_index (); i - lane_index () < count; i += CUV_WARP) {
    Four<Sum> four = next;
    Sum total = four.at[0] + four.at[1] + four.at[2] + four.at[3];
    Sum through = total;

    next = i + CUV_WARP < count ? row[i + CUV_WARP] : Four<Sum>{};
    for (int distance = 1; distance < CUV_WARP; distance *= 2) {
      Sum left = __shfl_up_sync (ALL_LANES, through, distance);

      through += lane_index () >= distance ? left : 0;
    }
    four.at[0] += carry + through - total;
    for (int k = 1; k < 4; k++)
      four.at[k] += four.at[k - 1];
    if (i < count)
      row[i] = four;
    carry += __shfl_sync (ALL_LANES, through, CUV_WARP - 1);
  }
}

/* A thread owns four pixels of a row, and a block a rectangle. */
extern "C" __global__ void
cuv_copy_luma (const __grid_constant__ CuvLumaJob job)
{
  int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  uint32_t four = 0;

  if (x >= job.gray.width || y >= job.gray.height)
    return;
  for (int i = 0; i < 4; i++)
    four |=
        cuv_frame_read_luma (&job.frame, cuv_min (x + i, job.gray.width - 1), y)
        << 8 * i;
  *(uint32_t *) (job.gray.data + (size_t) y * job.gray.stride + x) = four;
}

/* A block owns a strip of columns, and a thread a band of one column. Here and
 * in the next kernel, the blocks with y = 1 do the squares. */
extern "C" __global__ void
__launch_bounds__ (CUV_SUMS_STRIP *CUV_SUMS_BANDS)
    cuv_sums_columns (const __grid_constant__ CuvSumsJob job)
{
  auto luma = [&] (int x, int y) -> uint32_t {
    return __ldg (job.plane.data + (ptrdiff_t) y * job.plane.stride + x);
  };
  auto square = [&] (int x, int y) { return luma (x, y) * luma (x, y); };
  auto foreground = [&] (int x, int y) {
    return luma (x, y) == CUV_MASK_FOREGROUND;
  };

  if (!job.table.squares)
    sum_columns (job.table, job.table.sums, foreground);
  else if (blockIdx.y == 0)
    sum_columns (job.table, job.table.sums, luma);
  else
    sum_columns (job.table, job.table.squares, square);
}

/* A block owns a few rows, a warp one of them, and a lane four sums at a
 * time. */
extern "C" __global__ void
cuv_sums_rows (const __grid_constant__ CuvSumsJob job)
{
  if (blockIdx.y == 0)
    sum_rows (job.table, job.table.sums);
  else
    sum_rows (job.table, job.table.squares);
}
