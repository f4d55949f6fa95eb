/* The adaptive method's kernels that work pixel by pixel. A block owns a
 * rectangle of whatever its threads own, and they share nothing. */
#include "background/adaptive/adaptive-kernels.h"
#include "background/adaptive/learn.h"
#include "device/items.cuh"
#include "frame/quad.cuh"

#define BLOCK_THREADS (32 * CUV_ADAPTIVE_BLOCK_ROWS)
/* On a multiprocessor. It limits their registers, and hides their waits. */
#define BLOCKS_AT_ONCE \
  ((__CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1200 ? 1536 : 1024) / BLOCK_THREADS)
/* Samples that are loaded together, between two looks at the result. */
#define FIRST_BATCH 4
#define LATER_BATCH 8

static_assert (
    (CUV_ADAPTIVE_SAMPLES - FIRST_BATCH) % LATER_BATCH == 0, "whole batches");

/* A pixel at the frame's edge also fills the border beyond it. */
CUV_INLINE void
fill_border (const CuvAdaptiveJob *job, uint32_t *plane, int32_t x, int32_t y,
    uint32_t value)
{
  int32_t left = x == 0 ? CUV_ADAPTIVE_BORDER : 0;
  int32_t up = y == 0 ? CUV_ADAPTIVE_BORDER : 0;
  int32_t right = x == job->frame.width - 1 ? CUV_ADAPTIVE_BORDER : 0;
  int32_t down = y == job->frame.height - 1 ? CUV_ADAPTIVE_BORDER : 0;

#pragma unroll 1
  for (int32_t row = y - up; row <= y + down; row++)
#pragma unroll 1
    for (int32_t column = x - left; column <= x + right; column++)
      plane[cuv_adaptive_at (job, column, row)] = value;
}

CUV_INLINE bool
touches_edge (const CuvAdaptiveJob *job, int32_t x, int32_t y, int32_t length)
{
  return x == 0 || y == 0 || x + length >= job->frame.width ||
      y == job->frame.height - 1;
}

/* A thread owns four pixels of a row, and the border beyond them. */
extern "C" __global__ void
adaptive_convert (const __grid_constant__ CuvAdaptiveJob job)
{
  int32_t x = 4 * cuv_item_x (), y = cuv_item_y ();
  uint32_t colors[4];

  if (!cuv_adaptive_is_inside (&job, x, y))
    return;
  cuv_frame_read_quad (&job.frame, x, y, colors);
#pragma unroll
  for (int i = 0; i < 4; i++)
    colors[i] = cuv_color_from_pixel (colors[i]);
  *(uchar4 *) (job.lumas + cuv_adaptive_at (&job, x, y)) =
      make_uchar4 (colors[0], colors[1], colors[2], colors[3]);

  if (!touches_edge (&job, x, y, 4)) {
    *(uint4 *) (job.picture + cuv_adaptive_at (&job, x, y)) =
        make_uint4 (colors[0], colors[1], colors[2], colors[3]);
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; i++)
    if (x + i < job.frame.width)
      fill_border (&job, job.picture, x + i, y, colors[i]);
}

/* A thread owns some pixels of a column, and the border beyond them. */
extern "C" __global__ void
adaptive_expect (const __grid_constant__ CuvAdaptiveJob job)
{
  int32_t x = cuv_item_x (), top = CUV_ADAPTIVE_EXPECT_ROWS * cuv_item_y ();
  uint32_t colors[CUV_ADAPTIVE_EXPECT_ROWS], slack[CUV_ADAPTIVE_EXPECT_ROWS];
  CuvMean means[CUV_ADAPTIVE_EXPECT_ROWS];

  if (!cuv_adaptive_is_inside (&job, x, top))
    return;

  const CuvOffset shift = job.view->shift;
  const int32_t gain = job.view->gain;

  /* All loads are under way before the first is waited for. */
#pragma unroll
  for (int i = 0; i < CUV_ADAPTIVE_EXPECT_ROWS; i++) {
    int32_t y = cuv_min (top + i, job.frame.height - 1);
    ptrdiff_t place = cuv_adaptive_place (&job.scene, shift, x, y);

    colors[i] = job.picture[cuv_adaptive_at (&job, x, y)];
    means[i] = cuv_scene_relit_mean (&job.scene, place, 0);
    slack[i] = job.scene.slack[place];
  }
#pragma unroll
  for (int i = 0; i < CUV_ADAPTIVE_EXPECT_ROWS; i++) {
    int32_t y = cuv_min (top + i, job.frame.height - 1);
    uint32_t expected = cuv_expect_color (
        cuv_mean_relight (means[i], gain), slack[i] != 0, colors[i]);

    if (touches_edge (&job, x, y, 1))
      fill_border (&job, job.expected, x, y, expected);
    else
      job.expected[cuv_adaptive_at (&job, x, y)] = expected;
  }
}

template <int kCount>
CUV_INLINE CuvDistances
add_samples (CuvDistances distances, const CuvAdaptiveScene *scene,
    ptrdiff_t place, int first, CuvAppearance look)
{
#pragma unroll
  for (int i = 0; i < kCount; i++)
    distances =
        cuv_distances_add_sample (distances, scene, place, first + i, look);
  return distances;
}

/* Reads samples until two are close enough. */
CUV_INLINE int32_t
search_samples (const CuvAdaptiveJob *job, int32_t x, int32_t y,
    ptrdiff_t place, CuvAppearance look, CuvDistances distances, int32_t enough)
{
  int32_t play = cuv_adaptive_play (job);

  distances = add_samples<FIRST_BATCH> (distances, &job->scene, place, 0, look);
#pragma unroll 1
  for (int slot = FIRST_BATCH;
       slot < CUV_ADAPTIVE_SAMPLES && distances.second > enough;
       slot += LATER_BATCH)
    distances =
        add_samples<LATER_BATCH> (distances, &job->scene, place, slot, look);
  return play > 0 && distances.second > enough
      ? cuv_min (
            distances.second, cuv_adaptive_distance_nearby (job, x, y, play))
      : distances.second;
}

/* A thread owns a pixel. Nineteen in twenty are close enough to their mean. */
extern "C" __global__ void
__launch_bounds__ (BLOCK_THREADS, BLOCKS_AT_ONCE)
    adaptive_compare (const __grid_constant__ CuvAdaptiveJob job)
{
  int32_t x = cuv_item_x (), y = cuv_item_y ();

  if (!cuv_adaptive_is_inside (&job, x, y))
    return;

  ptrdiff_t at = cuv_adaptive_at (&job, x, y);
  ptrdiff_t place = cuv_adaptive_place (&job.scene, job.view->shift, x, y);
  uint32_t evidence = cuv_evidence_of_scene (&job.scene, place);
  CuvAppearance look = cuv_appearance_read (job.picture + at, job.stride);
  CuvDistances distances = cuv_distances_from_mean (&job, at, look);
  int32_t contrast = cuv_contrast (job.expected + at, job.stride);
  int32_t threshold = cuv_adaptive_threshold (&job, at, place, contrast);
  int32_t enough = cuv_adaptive_close_enough (&job, threshold);

  evidence |= cuv_evidence_of_look (&job, at, look.texture, contrast);
  if (distances.second > enough)
    evidence |= cuv_evidence_of_distance (&job, at, threshold,
        search_samples (&job, x, y, place, look, distances, enough));
  job.texture[at] = look.texture;
  job.evidence[at] = evidence;
}

template <typename Field>
CUV_INLINE void
store_if_changed (Field *field, int32_t value, int32_t before)
{
  if (value != before)
    *field = value;
}

/* Most fields rest in most of a scene, and writes slow the decoders down. */
CUV_INLINE void
store_record (const CuvAdaptiveScene &scene, ptrdiff_t place,
    const CuvRecord &record, const CuvRecord &before)
{
  scene.mean[0][place] = record.mean.y;
  scene.mean[1][place] = record.mean.u;
  scene.mean[2][place] = record.mean.v;
  scene.last_luma[place] = record.last_luma;
  scene.trust[place] = record.trust;
  store_if_changed (scene.still + place, record.still, before.still);
  store_if_changed (scene.slack + place, record.slack, before.slack);
  store_if_changed (scene.age + place, record.age, before.age);
  store_if_changed (scene.ghost + place, record.ghost, before.ghost);
  store_if_changed (scene.blinks + place, record.blinks, before.blinks);
  store_if_changed (scene.flutter + place, record.flutter, before.flutter);
}

/* A thread owns a pixel and its place in the scene; a warp, a word of masks. */
extern "C" __global__ void
__launch_bounds__ (BLOCK_THREADS, BLOCKS_AT_ONCE)
    adaptive_learn (const __grid_constant__ CuvAdaptiveJob job)
{
  int32_t x = cuv_item_x (), y = cuv_item_y ();

  if (!cuv_adaptive_is_inside (&job, x, y))
    return;

  const CuvAdaptiveView view = *job.view;
  ptrdiff_t at = cuv_adaptive_at (&job, x, y);
  ptrdiff_t place = cuv_adaptive_place (&job.scene, view.shift, x, y);
  CuvStanding standing = cuv_standing_of_bit (
      cuv_standing_of_word (&job, blockIdx.x, y), threadIdx.x);
  uint32_t color = job.picture[at], evidence = job.evidence[at];
  CuvRecord record = cuv_record_load (&job.scene, place, 0);

  if (record.slack == 0) {
    cuv_adaptive_see_first (&job, x, y, place);
    record = cuv_record_load (&job.scene, place, 0);
  }
  if (job.rates.frozen)
    return;

  const CuvRecord before = record;

  record.mean = cuv_mean_relight (record.mean, view.gain);
  cuv_record_follow (&job, &view, &record, color, evidence, standing);
  store_record (job.scene, place, record, before);
  if (cuv_pixel_needs_revising (
          &job, x, y, evidence, record.still, record.slack, standing))
    cuv_adaptive_revise (&job, x, y, place, standing);
}

/* A thread owns a place of the plane that is written. */
extern "C" __global__ void
adaptive_move (const __grid_constant__ CuvAdaptiveMove move)
{
  if (cuv_item_x () < move.width && cuv_item_y () < move.height)
    cuv_move_place (&move, cuv_item_x (), cuv_item_y ());
}

/* A thread owns a pixel of the image. */
extern "C" __global__ void
adaptive_render (const __grid_constant__ CuvAdaptiveJob job)
{
  if (cuv_adaptive_is_inside (&job, cuv_item_x (), cuv_item_y ()))
    cuv_scene_render (&job, cuv_item_x (), cuv_item_y ());
}
