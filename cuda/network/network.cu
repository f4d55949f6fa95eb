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

/* All loads are under way before the first is waited for. */
template <int most_bytes>
CUV_INLINE void
copy_to_shared (void *to, const void *from, int n_bytes)
{
  constexpr int n_rounds =
      CUV_DIV_UP (most_bytes, NETWORK_THREADS * (int) sizeof (float4));
  const int last = n_bytes / sizeof (float4) - 1;
  float4 quads[n_rounds];

#pragma unroll
  for (int round = 0; round < n_rounds; round++)
    quads[round] = __ldg ((const float4 *) from +
        cuv_min (round * NETWORK_THREADS + threadIdx.x, last));
#pragma unroll
  for (int round = 0; round < n_rounds; round++) {
    if (round * NETWORK_THREADS + (int) threadIdx.x <= last)
      ((float4 *) to)[round * NETWORK_THREADS + threadIdx.x] = quads[round];
  }
}

CUV_INLINE void
stage_weights (CuvGroupWeights &weights, const CuvLayerJob &job, Tile tile)
{
  copy_to_shared<sizeof weights> (&weights, &job.weights[tile.group],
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
CUV_INLINE void
clear_outside (const CuvLayerJob &job, Tile tile, Span &span)
{
  const uint32_t x = tile.x - 1 + lane_index ();

#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    const uint32_t y = tile.y - 1 + span_row (i);

    if (x < (uint32_t) job.width && y < (uint32_t) job.height)
      continue;
#pragma unroll
    for (int quad = 0; quad < QUADS; quad++)
      span[quad][span_row (i)][lane_index ()] = splat (0);
  }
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

/* A thread's cells of one term. Those outside the tensor repeat its edge. */
typedef struct
{
  const float4 *plane;
  uint32_t plane_size, cells[ROWS];
} TermReader;

CUV_INLINE TermReader
open_term (const CuvLayerJob &job, const CuvJobTerm &term, Tile tile)
{
  const int x = cuv_clamp (tile.x - 1 + lane_index (), 0, job.width - 1);
  const int width = job.width >> term.shift;
  TermReader reader;

  reader.plane = (const float4 *) term.tensor;
  reader.plane_size = width * (job.height >> term.shift);
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    const int y = cuv_clamp (tile.y - 1 + span_row (i), 0, job.height - 1);

    reader.cells[i] = (y >> term.shift) * width + (x >> term.shift);
  }
  return reader;
}

template <int n_terms>
CUV_INLINE void
read_next_plane (TermReader readers[n_terms], float4 quads[n_terms][ROWS])
{
#pragma unroll
  for (int t = 0; t < n_terms; t++) {
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      quads[t][i] = __ldg (readers[t].plane + readers[t].cells[i]);
    readers[t].plane += readers[t].plane_size;
  }
}

template <int n_terms>
CUV_INLINE void
add_plane (float4 sums[QUADS][ROWS], float4 inputs[n_terms][ROWS],
    const float (*weights)[CUV_GROUP])
{
#pragma unroll
  for (int i = 0; n_terms > 1 && i < ROWS; i++)
    add_product (inputs[0][i], inputs[n_terms - 1][i], splat (1));
#pragma unroll
  for (int k = 0; k < NETWORK_LANES * QUADS; k++) {
    const int channel = k / QUADS, quad = k % QUADS;
    const float4 weight = quad_of (weights[channel], quad);

#pragma unroll
    for (int i = 0; i < ROWS; i++)
      add_product (
          sums[quad][i], splat (channel_of (inputs[0][i], channel)), weight);
  }
}

/* Each plane is asked for while the one before it is multiplied. The barrier
 * lets all read the weights that each has staged. */
template <int n_terms>
CUV_INLINE void
convolve_points (
    const CuvLayerJob &job, Tile tile, CuvGroupWeights &weights, Span &span)
{
  const int n_inputs = job.n_input_groups * CUV_GROUP;
  TermReader readers[n_terms];
  float4 even[n_terms][ROWS], odd[n_terms][ROWS], sums[QUADS][ROWS];

#pragma unroll
  for (int t = 0; t < n_terms; t++)
    readers[t] = open_term (job, job.terms[t], tile);
  read_next_plane<n_terms> (readers, even);
  stage_weights (weights, job, tile);
  __syncthreads ();

#pragma unroll
  for (int i = 0; i < QUADS * ROWS; i++)
    sums[i / ROWS][i % ROWS] = quad_of (weights.point_bias, i / ROWS);
  int input = 0;
#pragma unroll 1
  do {
    read_next_plane<n_terms> (readers, odd);
    add_plane<n_terms> (sums, even, &weights.point[input]);
    input += 2 * NETWORK_LANES;
    if (input < n_inputs)
      read_next_plane<n_terms> (readers, even);
    add_plane<n_terms> (sums, odd, &weights.point[input - NETWORK_LANES]);
  } while (input < n_inputs);

#pragma unroll
  for (int i = 0; i < QUADS * ROWS; i++)
    span[i / ROWS][span_row (i % ROWS)][lane_index ()] =
        larger (sums[i / ROWS][i % ROWS], splat (job.point_floor));
}

/* A block owns a Tile. For the 1x1 convolution a thread owns four cells of a
 * column of the span, with all 16 channels. The barrier passes those on to the
 * threads of the 3x3 convolution. */
template <int most_terms>
CUV_INLINE void
run_layer (const NetworkLayerArgs &args)
{
  __shared__ Span span;
  __shared__ __align__ (16) CuvGroupWeights weights;
  const Tile tile = find_tile (args);
  const CuvLayerJob &job = args.jobs.items[tile.job];

  if (most_terms > 1 && job.terms[1].tensor)
    convolve_points<2> (job, tile, weights, span);
  else
    convolve_points<1> (job, tile, weights, span);
  clear_outside (job, tile, span);
  __syncthreads ();
  convolve_depth (job, tile, weights, span);
}

extern "C" __global__ void
__launch_bounds__ (NETWORK_THREADS, 4)
    network_layer (const __grid_constant__ NetworkLayerArgs args)
{
  run_layer<1> (args);
}

/* A second term takes registers, so fewer of these blocks run at once. */
extern "C" __global__ void
__launch_bounds__ (NETWORK_THREADS, 3)
    network_sum_layer (const __grid_constant__ NetworkLayerArgs args)
{
  run_layer<2> (args);
}

typedef uint32_t Pixels[PICTURE_HEIGHT][PICTURE_WIDTH];

/* The picture is black outside its edges. With a layout that is known here, a
 * thread's loads do not wait for each other. */
template <CuvLayout layout>
CUV_INLINE void
stage_pixels (Pixels &pixels, const CuvFrame &picture, Tile tile)
{
  constexpr int row_quads = PICTURE_WIDTH / 4;
  constexpr int n_quads = PICTURE_HEIGHT * row_quads;
  constexpr int n_rounds = CUV_DIV_UP (n_quads, NETWORK_THREADS);
  const int last_x = (picture.width - 1) & ~3;

#pragma unroll(layout == CUV_LAYOUT_ANY ? 1 : n_rounds)
  for (int round = 0; round < n_rounds; round++) {
    const int i = round * NETWORK_THREADS + threadIdx.x;

    if (round == n_rounds - 1 && i >= n_quads)
      break;

    const int x = 2 * tile.x - 4 + i % row_quads * 4;
    const int y = 2 * tile.y - 3 + i / row_quads;
    const int near_x = cuv_clamp (x, 0, last_x);
    const int near_y = cuv_clamp (y, 0, picture.height - 1);
    const int n_inside = x == near_x && y == near_y ? picture.width - x : 0;
    uint32_t quad[4];

    if (layout == CUV_LAYOUT_NV12)
      cuv_frame_read_nv12_quad (&picture, near_x, near_y, quad);
    else if (layout == CUV_LAYOUT_RGB32)
      cuv_frame_read_rgb32_quad (&picture, near_x, near_y, quad);
    else
      cuv_frame_read_quad (&picture, near_x, near_y, quad);
#pragma unroll
    for (int k = 0; k < 4; k++)
      quad[k] &= ((layout == CUV_LAYOUT_ANY ? k : 0) - n_inside) >> 31;
    ((uint4 *) pixels)[i] = make_uint4 (quad[0], quad[1], quad[2], quad[3]);
  }
}

/* Exactly, and without the slow unit that converts integers: the byte becomes
 * the last of the float 2^23. */
CUV_INLINE float
colour_of (uint32_t pixel, int colour)
{
  return __uint_as_float (__byte_perm (pixel, 0x4b000000, 0x7440 + colour)) -
      (1 << 23);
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
        const float value = colour_of (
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
add_stem_group (const CuvLayerJob &job, int group,
    const float4 inputs[QUADS][ROWS], const CuvGroupWeights &weights,
    Span &span)
{
  const bool is_last = group + 1 == job.n_input_groups;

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
      span[quad][span_row (i)][lane_index ()] =
          is_last ? larger (sums[i], splat (job.point_floor)) : sums[i];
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
  const CuvFrame &picture = args.stem.pictures[tile.job];
  const CuvLayout layout = picture.width % 4 ? CUV_LAYOUT_ANY : picture.layout;

  if (layout == CUV_LAYOUT_NV12)
    stage_pixels<CUV_LAYOUT_NV12> (pixels, picture, tile);
  else if (layout == CUV_LAYOUT_RGB32)
    stage_pixels<CUV_LAYOUT_RGB32> (pixels, picture, tile);
  else
    stage_pixels<CUV_LAYOUT_ANY> (pixels, picture, tile);
  stage_weights (weights, job, tile);
  copy_to_shared<CUV_MAX_GROUPS * sizeof *stem> (
      stem, args.stem.weights, job.n_input_groups * sizeof *stem);
  __syncthreads ();

  for (int group = 0; group < job.n_input_groups; group++) {
    float4 inputs[QUADS][ROWS];

    convolve_stem (pixels, stem[group], args.stem.floor, inputs);
    add_stem_group (job, group, inputs, weights, span);
  }
  clear_outside (job, tile, span);
  __syncthreads ();
  convolve_depth (job, tile, weights, span);
}

/* A thread owns a cell, counted through all the heads. After the barrier a
 * block has counted its cells, and the last block to get there tells the host.
 */
extern "C" __global__ void
network_select (const __grid_constant__ CuvSelection args)
{
  uint32_t *n_found = &args.counters[0], *n_blocks_done = &args.counters[1];
  int head = 0, cell = blockIdx.x * blockDim.x + threadIdx.x;

  while (head < args.n_heads && cell >= args.heads[head].n_cells)
    cell -= args.heads[head++].n_cells;
  if (head < args.n_heads &&
      cuv_head_selects (
          &args.heads[head], cell, NETWORK_LANES, args.least_logit)) {
    const CuvCandidate candidate =
        cuv_selection_read (&args, head, cell, NETWORK_LANES);
    const uint32_t slot = atomicAdd (n_found, 1);

    if (slot < args.capacity)
      args.candidates[slot] = candidate;
  }
  __syncthreads ();
  if (threadIdx.x == 0) {
    __threadfence ();
    if (atomicInc (n_blocks_done, gridDim.x - 1) == gridDim.x - 1)
      *args.n_found = atomicExch (n_found, 0);
  }
}
