/* The network's kernels: a fused layer, the first one with the stem before it,
 * and the choice of the cells that may be faces. */
#include "device/warp.cuh"
#include "frame/quad.cuh"
#include "network/network-kernels.h"

#define QUADS (CUV_GROUP / NETWORK_LANES)
#define ROWS (NETWORK_SPAN_HEIGHT * CUV_WARP / NETWORK_THREADS)

/* The pixels under a span, from a multiple of four on. */
#define PICTURE_WIDTH (2 * CUV_WARP + 4)
#define PICTURE_HEIGHT (2 * NETWORK_SPAN_HEIGHT + 1)

/* One group of the 1x1 convolution's results, for a tile and its rim. */
typedef float4 Span[QUADS][NETWORK_SPAN_HEIGHT][CUV_WARP];

/* What a block makes: one group of channels of one tile. */
typedef struct
{
  int job, group, x, y;
} Tile;

CUV_INLINE Tile
find_tile (const NetworkLayerArgs &args)
{
  Tile tile = {};

  while (blockIdx.x >= args.end_block[tile.job])
    tile.job++;

  const CuvLayerJob &job = args.jobs.items[tile.job];
  uint32_t index = blockIdx.x - (tile.job ? args.end_block[tile.job - 1] : 0);
  uint32_t n_columns = CUV_DIV_UP (job.width, NETWORK_TILE_WIDTH);

  /* A tile's groups run together, so that its inputs are fetched once. */
  tile.group = index % job.n_groups;
  index /= job.n_groups;
  tile.x = index % n_columns * NETWORK_TILE_WIDTH;
  tile.y = index / n_columns * NETWORK_TILE_HEIGHT;
  return tile;
}

CUV_INLINE float4
quad_of (const float *channels, int quad)
{
  return ((const float4 *) channels)[quad];
}

CUV_INLINE float
channel_of (float4 quad, int channel)
{
  return channel == 0 ? quad.x
      : channel == 1  ? quad.y
      : channel == 2  ? quad.z
                      : quad.w;
}

CUV_INLINE float4
splat (float value)
{
  return make_float4 (value, value, value, value);
}

CUV_INLINE void
add_product (float4 &sum, float4 a, float4 b)
{
  sum = make_float4 (fmaf (a.x, b.x, sum.x), fmaf (a.y, b.y, sum.y),
      fmaf (a.z, b.z, sum.z), fmaf (a.w, b.w, sum.w));
}

CUV_INLINE float4
larger (float4 a, float4 b)
{
  return make_float4 (
      fmaxf (a.x, b.x), fmaxf (a.y, b.y), fmaxf (a.z, b.z), fmaxf (a.w, b.w));
}

CUV_INLINE void
copy_to_shared (void *to, const void *from, int size)
{
  for (int i = threadIdx.x; i < size / (int) sizeof (float4);
       i += NETWORK_THREADS)
    ((float4 *) to)[i] = __ldg ((const float4 *) from + i);
}

CUV_INLINE void
stage_weights (CuvGroupWeights &weights, const CuvLayerJob &job, Tile tile)
{
  copy_to_shared (&weights, &job.weights[tile.group],
      offsetof (CuvGroupWeights, point) +
          job.n_input_groups * CUV_GROUP * sizeof weights.point[0]);
}

/* The row of the span that is the thread's row @i. */
CUV_INLINE int
span_row (int i)
{
  return warp_index () * ROWS + i;
}

/* The 3x3 convolution sees zeros outside the tensor. */
CUV_INLINE float4
finish_point (const CuvLayerJob &job, Tile tile, int i, float4 sum)
{
  uint32_t x = tile.x - 1 + lane_index (), y = tile.y - 1 + span_row (i);

  return x < (uint32_t) job.width && y < (uint32_t) job.height
      ? larger (sum, splat (job.point_floor))
      : splat (0);
}

CUV_INLINE float4
read_neighbour (float4 own)
{
  return make_float4 (__shfl_xor_sync (ALL_LANES, own.x, 1),
      __shfl_xor_sync (ALL_LANES, own.y, 1),
      __shfl_xor_sync (ALL_LANES, own.z, 1),
      __shfl_xor_sync (ALL_LANES, own.w, 1));
}

/* A warp takes four channels down the tile, with a column for each lane. */
CUV_INLINE void
convolve_depth (const CuvLayerJob &job, Tile tile,
    const CuvGroupWeights &weights, const Span &span)
{
  const int quad = warp_index (), plane = tile.group * QUADS + quad;
  const int column = min (lane_index (), NETWORK_TILE_WIDTH - 1);
  const int x = tile.x + lane_index (), width = job.width;
  const bool inside = lane_index () < NETWORK_TILE_WIDTH && x < width;
  const int n_rows = inside ? job.height - tile.y : 0;
  const int n_full_rows = job.full ? n_rows : 0;
  const int n_pooled_rows = x % 2 ? 0 : n_rows;
  const int full = (plane * job.height + tile.y) * width + x;
  const int pooled = (plane * job.height + tile.y) / 2 * (width / 2) + x / 2;
  const float4 bias = quad_of (weights.depth_bias, quad);
  const float4 floor = splat (job.depth_floor);
  float4 taps[3][3], sums[NETWORK_TILE_HEIGHT];

#pragma unroll
  for (int tap = 0; tap < 9; tap++)
    taps[tap / 3][tap % 3] = quad_of (weights.depth[tap / 3][tap % 3], quad);

#pragma unroll
  for (int row = 0; row < NETWORK_SPAN_HEIGHT; row++) {
    const int y = row - 2;

    if (row < NETWORK_TILE_HEIGHT)
      sums[row] = bias;
#pragma unroll
    for (int dx = 0; dx < 3; dx++) {
      const float4 point = span[quad][row][column + dx];

#pragma unroll
      for (int dy = 0; dy < 3; dy++) {
        if (row - dy >= 0 && row - dy < NETWORK_TILE_HEIGHT)
          add_product (sums[row - dy], point, taps[dy][dx]);
      }
    }
    if (y < 0)
      continue;

    sums[y] = larger (sums[y], floor);
    if (y < n_full_rows)
      ((float4 *) job.full)[full + y * width] = sums[y];
    if (y % 2 && job.pooled) {
      float4 largest = larger (sums[y - 1], sums[y]);

      largest = larger (largest, read_neighbour (largest));
      if (y < n_pooled_rows)
        ((float4 *) job.pooled)[pooled + y / 2 * (width / 2)] = largest;
    }
  }
}

/* A thread's cells of one term, plane after plane. Cells outside the tensor
 * repeat its edge. */
struct TermReader
{
  const float4 *cells[ROWS];
  int plane_size;

  __device__ __forceinline__ TermReader (
      const CuvLayerJob &job, const CuvJobTerm &term, Tile tile)
  {
    int x = cuv_clamp (tile.x - 1 + lane_index (), 0, job.width - 1);
    int width = job.width >> term.shift;

    plane_size = width * (job.height >> term.shift);
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      int y = cuv_clamp (tile.y - 1 + span_row (i), 0, job.height - 1);

      cells[i] = (const float4 *) term.tensor +
          ((y >> term.shift) * width + (x >> term.shift));
    }
  }

  __device__ __forceinline__ void read (int plane, float4 quads[ROWS]) const
  {
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      quads[i] = __ldg (cells[i] + plane * plane_size);
  }
};

/* Each plane is asked for while the one before it is multiplied. The barrier
 * lets all read the weights that each has staged. */
template <bool two_terms>
CUV_INLINE void
convolve_points (
    const CuvLayerJob &job, Tile tile, CuvGroupWeights &weights, Span &span)
{
  const TermReader first (job, job.terms[0], tile);
  const TermReader second (job, job.terms[two_terms], tile);
  const int n_planes = job.n_input_groups * QUADS;
  float4 next[ROWS], next_second[ROWS], sums[QUADS][ROWS];

  first.read (0, next);
  if (two_terms)
    second.read (0, next_second);
  stage_weights (weights, job, tile);
  __syncthreads ();

#pragma unroll
  for (int i = 0; i < QUADS * ROWS; i++)
    sums[i / ROWS][i % ROWS] = quad_of (weights.point_bias, i / ROWS);

#pragma unroll 2
  for (int plane = 0; plane < n_planes; plane++) {
    float4 inputs[ROWS];

#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      inputs[i] = next[i];
      if (two_terms)
        add_product (inputs[i], next_second[i], splat (1));
    }
    if (plane + 1 < n_planes) {
      first.read (plane + 1, next);
      if (two_terms)
        second.read (plane + 1, next_second);
    }
#pragma unroll
    for (int k = 0; k < NETWORK_LANES * QUADS; k++) {
      const int channel = k / QUADS, quad = k % QUADS;
      const float4 weight =
          quad_of (weights.point[plane * NETWORK_LANES + channel], quad);

#pragma unroll
      for (int i = 0; i < ROWS; i++)
        add_product (
            sums[quad][i], splat (channel_of (inputs[i], channel)), weight);
    }
  }

#pragma unroll
  for (int i = 0; i < QUADS * ROWS; i++)
    span[i / ROWS][span_row (i % ROWS)][lane_index ()] =
        finish_point (job, tile, i % ROWS, sums[i / ROWS][i % ROWS]);
}

/* A block owns a Tile. For the 1x1 convolution a thread owns four cells of a
 * column of the span, with all 16 channels. The barrier passes those on to the
 * threads of the 3x3 convolution. */
extern "C" __global__ void
__launch_bounds__ (NETWORK_THREADS, 3)
    network_layer (const __grid_constant__ NetworkLayerArgs args)
{
  __shared__ Span span;
  __shared__ __align__ (16) CuvGroupWeights weights;
  const Tile tile = find_tile (args);
  const CuvLayerJob &job = args.jobs.items[tile.job];

  if (job.terms[1].tensor)
    convolve_points<true> (job, tile, weights, span);
  else
    convolve_points<false> (job, tile, weights, span);
  __syncthreads ();
  convolve_depth (job, tile, weights, span);
}

typedef uint32_t Pixels[PICTURE_HEIGHT][PICTURE_WIDTH];

/* The picture is black outside its edges. */
CUV_INLINE void
stage_pixels (Pixels &pixels, const CuvFrame &picture, Tile tile)
{
  const int row_quads = PICTURE_WIDTH / 4;

  for (int i = threadIdx.x; i < PICTURE_HEIGHT * row_quads;
       i += NETWORK_THREADS) {
    const int x = 2 * tile.x - 4 + i % row_quads * 4;
    const int y = 2 * tile.y - 3 + i / row_quads;
    const int n_inside = picture.width - x;
    uint32_t quad[4] = {};

    if (x >= 0 && n_inside > 0 && y >= 0 && y < picture.height)
      cuv_frame_read_quad (&picture, x, y, quad);
    ((uint4 *) pixels)[i] = make_uint4 (quad[0], n_inside > 1 ? quad[1] : 0,
        n_inside > 2 ? quad[2] : 0, n_inside > 3 ? quad[3] : 0);
  }
}

CUV_INLINE void
convolve_stem (const Pixels &pixels, const CuvStemWeights &weights, float floor,
    float4 sums[QUADS][ROWS])
{
#pragma unroll
  for (int i = 0; i < QUADS * ROWS; i++)
    sums[i / ROWS][i % ROWS] = quad_of (weights.bias, i / ROWS);

#pragma unroll 1
  for (int dy = 0; dy < 3; dy++) {
#pragma unroll
    for (int tap = 0; tap < 9; tap++) {
      const int dx = tap / 3, colour = tap % 3;

#pragma unroll
      for (int i = 0; i < ROWS; i++) {
        const float value = (uint8_t) cuv_pixel_channel (
            pixels[2 * span_row (i) + dy][2 * lane_index () + 1 + dx], colour);

#pragma unroll
        for (int quad = 0; quad < QUADS; quad++)
          add_product (sums[quad][i], splat (value),
              quad_of (weights.taps[dy][dx][colour], quad));
      }
    }
  }

#pragma unroll
  for (int i = 0; i < QUADS * ROWS; i++)
    sums[i / ROWS][i % ROWS] = larger (sums[i / ROWS][i % ROWS], splat (floor));
}

/* Adds one group of the stem's channels to the 1x1 convolution, whose sums wait
 * in the thread's own cells of the span. */
CUV_INLINE void
add_stem_group (const CuvLayerJob &job, Tile tile, int group,
    const float4 inputs[QUADS][ROWS], const CuvGroupWeights &weights,
    Span &span)
{
#pragma unroll 1
  for (int quad = 0; quad < QUADS; quad++) {
    float4 sums[ROWS];

#pragma unroll
    for (int i = 0; i < ROWS; i++)
      sums[i] = group ? span[quad][span_row (i)][lane_index ()]
                      : quad_of (weights.point_bias, quad);
#pragma unroll
    for (int k = 0; k < CUV_GROUP; k++) {
      const float4 weight =
          quad_of (weights.point[group * CUV_GROUP + k], quad);

#pragma unroll
      for (int i = 0; i < ROWS; i++)
        add_product (sums[i],
            splat (
                channel_of (inputs[k / NETWORK_LANES][i], k % NETWORK_LANES)),
            weight);
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      span[quad][span_row (i)][lane_index ()] = group + 1 < job.n_input_groups
          ? sums[i]
          : finish_point (job, tile, i, sums[i]);
  }
}

/* As network_layer, but a thread computes its inputs from the picture. The
 * first barrier lets all read the staged pixels and weights. */
extern "C" __global__ void
__launch_bounds__ (NETWORK_THREADS, 4)
    network_first_layer (const __grid_constant__ NetworkStemArgs args)
{
  __shared__ Span span;
  __shared__ __align__ (16) CuvGroupWeights weights;
  __shared__ __align__ (16) Pixels pixels;
  extern __shared__ float4 shared_memory[];
  CuvStemWeights *stem = (CuvStemWeights *) shared_memory;
  const Tile tile = find_tile (args.layer);
  const CuvLayerJob &job = args.layer.jobs.items[tile.job];

  stage_pixels (pixels, args.stem.pictures[tile.job], tile);
  stage_weights (weights, job, tile);
  copy_to_shared (stem, args.stem.weights, job.n_input_groups * sizeof *stem);
  __syncthreads ();

  for (int group = 0; group < job.n_input_groups; group++) {
    float4 inputs[QUADS][ROWS];

    convolve_stem (pixels, stem[group], args.stem.floor, inputs);
    add_stem_group (job, tile, group, inputs, weights, span);
  }
  __syncthreads ();
  convolve_depth (job, tile, weights, span);
}

/* A thread owns the cell of its number in each head. After the barrier a block
 * has counted all its cells, and the last block to get there tells the host. */
extern "C" __global__ void
network_select (const __grid_constant__ CuvSelection args)
{
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  uint32_t *n_found = &args.counters[0], *n_blocks_done = &args.counters[1];

  for (int head = 0; head < args.n_heads; head++) {
    if (cell >= args.heads[head].n_cells ||
        !cuv_head_selects (
            &args.heads[head], cell, NETWORK_LANES, args.least_logit))
      continue;

    uint32_t slot = atomicAdd (n_found, 1);

    if (slot < args.capacity)
      args.candidates[slot] =
          cuv_selection_read (&args, head, cell, NETWORK_LANES);
  }
  __syncthreads ();
  if (threadIdx.x == 0) {
    __threadfence ();
    if (atomicInc (n_blocks_done, gridDim.x - 1) == gridDim.x - 1)
      *args.n_found = atomicExch (n_found, 0);
  }
}
