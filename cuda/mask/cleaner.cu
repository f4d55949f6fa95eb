/* The cleaner's kernels. */
#include "mask/labeller.cuh"
#include "mask/morphology.cuh"
#include "mask/regions.cuh"
#include "mask/thumbnail.cuh"

#define TILE_WIDTH (CUV_TILE_WORDS * 32)
static_assert (TILE_WIDTH == CUV_TILE_THREADS, "a thread can take one column");

/* Finds a layer's components, in the first pass after morphology and zones. A
 * block owns a tile, and a thread one word of it. */
extern "C" __global__ void
__launch_bounds__ (CUV_TILE_THREADS)
    cuv_cleaner_label (const __grid_constant__ CuvCleanerArguments args)
{
  const CuvCleaning &cleaning = args.cleaning;
  Place place = find_place (args, blockIdx.x);
  uint32_t clean = 0;

  if (args.pass == 0) {
    clean = prepare_word (cleaning, place);
    if (place.in_frame)
      cleaning.clean.words[place.index] = clean;
  } else if (place.in_frame) {
    clean = cleaning.clean.words[place.index];
  }
  label_word (args, place, clean);
}

/* Removes the components that have to go. A block owns a tile, and a thread one
 * word of it. */
extern "C" __global__ void
__launch_bounds__ (CUV_TILE_THREADS)
    cuv_cleaner_filter (const __grid_constant__ CuvCleanerArguments args)
{
  Place place = find_place (args, blockIdx.x);

  if (place.in_frame)
    args.cleaning.clean.words[place.index] = filter_word (args, place);
}

/* A tile of the finished mask, in shared memory. */
struct Output
{
  uint32_t foreground[CUV_TILE_THREADS], shadow[CUV_TILE_THREADS];
  uint32_t counts[CUV_MAX_COUNTS];
};

CUV_INLINE void
write_aligned_bytes (
    const CuvCleaning &cleaning, const Place &place, const Output &output)
{
  const CuvMask &mask = cleaning.mask;

#pragma unroll
  for (int round = 0; round < 2; round++) {
    int half = round * CUV_TILE_THREADS + threadIdx.x; /* of a word */
    int x = place.tile_x * TILE_WIDTH + half % (2 * CUV_TILE_WORDS) * 16;
    int y = place.tile_y * CUV_TILE_ROWS + half / (2 * CUV_TILE_WORDS);
    auto quad = [&] (int first) {
      int shift = half % 2 * 16 + first;

      return cuv_cleaning_get_bytes (&cleaning,
          output.foreground[half / 2] >> shift,
          output.shadow[half / 2] >> shift);
    };

    if (x < mask.width && y < mask.height)
      *(uint4 *) (mask.data + (size_t) y * mask.stride + x) =
          make_uint4 (quad (0), quad (4), quad (8), quad (12));
  }
}

CUV_INLINE void
write_any_bytes (
    const CuvCleaning &cleaning, const Place &place, const Output &output)
{
  const CuvMask &mask = cleaning.mask;
  int x = place.tile_x * TILE_WIDTH + threadIdx.x;
  int top = place.tile_y * CUV_TILE_ROWS;
  int n_rows = x < mask.width ? min (mask.height - top, CUV_TILE_ROWS) : 0;
  uint32_t bit = 1U << threadIdx.x % 32;

#pragma unroll 8
  for (int row = 0; row < n_rows; row++) {
    int word = row * CUV_TILE_WORDS + threadIdx.x / 32;
    uint32_t value = output.shadow[word] & bit ? cleaning.shadow_value : 0;

    mask.data[(size_t) (top + row) * mask.stride + x] =
        output.foreground[word] & bit ? CUV_MASK_FOREGROUND : value;
  }
}

CUV_INLINE void
count_pixels (const CuvCleaning &cleaning, const Place &place, Output &output,
    uint32_t foreground, uint32_t shadow)
{
  if (shadow != 0)
    atomicAdd (&output.counts[CUV_COUNT_SHADOW], __popc (shadow));
  if (foreground == 0)
    return;
  atomicAdd (&output.counts[CUV_COUNT_FOREGROUND], __popc (foreground));
#pragma unroll 1
  for (uint32_t zone = 0; zone < cleaning.n_zones; zone++)
    atomicAdd (&output.counts[CUV_COUNT_FIRST_ZONE + zone],
        __popc (
            foreground & cuv_cleaning_get_zone (&cleaning, zone, place.index)));
}

/* One addition tells the last tile both that it is the last, and the sum. */
CUV_INLINE void
report_count (const CuvCleanerArguments &args, uint32_t which, uint32_t count)
{
  unsigned long long *tally = &args.counters->tallies[which];
  unsigned long long share = 1ULL << 32 | count;
  unsigned long long sum = atomicAdd (tally, share) + share;

  if ((int) (sum >> 32) == args.tiles_across * args.tiles_down) {
    args.cleaning.report->counts[which] = (uint32_t) sum;
    *tally = 0;
  }
}

CUV_INLINE void
write_tile (const CuvCleanerArguments &args, const Place &place)
{
  __shared__ Output output;
  const CuvCleaning &cleaning = args.cleaning;
  const CuvMask &mask = cleaning.mask;
  uint32_t shadow = place.in_frame ? cleaning.raw.shadow.words[place.index] &
          cuv_cleaning_get_watched (&cleaning, place.index)
                                   : 0;
  uint32_t foreground = cleaning.n_layers > 0 ? filter_word (args, place)
                                              : prepare_word (cleaning, place);

  shadow &= ~foreground;
  if (place.in_frame)
    cleaning.clean.words[place.index] = foreground;
  output.foreground[threadIdx.x] = foreground;
  output.shadow[threadIdx.x] = shadow;
  if (threadIdx.x < CUV_MAX_COUNTS)
    output.counts[threadIdx.x] = 0;
  /* The bytes come from other threads' words, and the counts start at 0. */
  __syncthreads ();

  if (((uintptr_t) mask.data | mask.stride | mask.width) % sizeof (uint4) == 0)
    write_aligned_bytes (cleaning, place, output);
  else
    write_any_bytes (cleaning, place, output);
  count_pixels (cleaning, place, output, foreground, shadow);
  /* The counts are complete before they are reported. */
  __syncthreads ();

  if (threadIdx.x < CUV_COUNT_FIRST_ZONE + cleaning.n_zones)
    report_count (args, threadIdx.x, output.counts[threadIdx.x]);
}

/* Writes the mask's bytes and counts. A block owns a tile; a thread finishes
 * one word, and then stores a share of the bytes. */
extern "C" __global__ void
__launch_bounds__ (CUV_TILE_THREADS)
    cuv_cleaner_write (const __grid_constant__ CuvWriterArguments args)
{
  const CuvCleanerArguments &cleaner = args.cleaner;
  int block = (int) blockIdx.x - args.region_blocks;

  if (block < 0)
    report_regions (cleaner);
  else if (block < args.thumbnail_blocks)
    take_thumbnail (cleaner.cleaning, args.picture, block);
  else
    write_tile (cleaner, find_place (cleaner, block - args.thumbnail_blocks));
}
