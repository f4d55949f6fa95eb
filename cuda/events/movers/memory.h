/* Learns the empty scene at each pixel of the sketch, and how restless it is
 * there. */
#pragma once

#include "events/movers/camera.h"

#define CUV_MOST_SPARED 16
#define CUV_RATE_SHIFT 12
#define CUV_RATE_ONE (1 << CUV_RATE_SHIFT)

#define CUV_LONGEST_MS 10000
/* Rain and insects are gone from a pixel sooner. */
#define CUV_FLEETING_MS 80

/* A level from here on may be clipped. */
#define CUV_WHITE_LEVEL 248

/* A memory is these planes of 16 bits, each the size of the sketch. */
enum
{
  CUV_PLANE_USUAL = 0, /* the empty scene's channels */
  CUV_PLANE_RECENT = CUV_SKETCH_CHANNELS, /* what they last jumped to */
  CUV_PLANE_UNREST = 2 * CUV_SKETCH_CHANNELS, /* the level of habitual jumps */
  CUV_PLANE_STEADY_MS, /* since the last jump */
  CUV_PLANE_CHANGED_MS, /* for which the pixel has not been as usual */
  CUV_PLANES,
};

/* A pixel's state has the least change that counts there in its low byte. */
enum
{
  CUV_STATE_THRESHOLD = 0xff,
  CUV_STATE_CHANGED = 1 << 8, /* it is not as in the empty scene */
  CUV_STATE_JUMPED = 1 << 9, /* nor as it was a moment ago */
  CUV_STATE_LASTED = 1 << 10, /* the change is not fleeting */
  CUV_STATE_HAD_JUMPED = 1 << 11, /* in the last frame */
};

/* Shares of the way to go in this frame. */
typedef struct
{
  int32_t usual, changed, recent, rousing, calming;
} CuvRates;

typedef struct
{
  const uint16_t *before;
  uint16_t *after;
  int32_t plane_size;
  int32_t is_blank; /* there is nothing in `before` */
  int32_t elapsed_ms;
  /* What has not jumped for so long has become part of the scene. */
  int32_t settling_ms;
  CuvRates rates;
} CuvMemory;

/* Where known objects are, whose jumps are no habit of the scene. */
typedef struct
{
  CuvRect boxes[CUV_MOST_SPARED];
  int32_t count;
} CuvSpared;

CUV_INLINE int32_t
cuv_level_round (int32_t remembered)
{
  return cuv_min (
      (remembered + (1 << CUV_LEVEL_SHIFT) / 2) >> CUV_LEVEL_SHIFT, 255);
}

/* A remembered level as it would be at this frame's exposure. */
CUV_INLINE int32_t
cuv_memory_recall (
    const CuvMemory *memory, int plane, int32_t index, int32_t gain)
{
  int32_t level = memory->before[plane * memory->plane_size + index];

  return cuv_min (
      (level * gain + CUV_GAIN_ONE / 2) >> CUV_GAIN_SHIFT, UINT16_MAX);
}

/* The same for all channels from @first_plane on, as a sketch's pixel. */
CUV_INLINE uint32_t
cuv_memory_recall_pixel (
    const CuvMemory *memory, int first_plane, int32_t index, int32_t gain)
{
  uint32_t pixel = 0;

  for (int c = 0; c < CUV_SKETCH_CHANNELS; c++)
    pixel |= (uint32_t) cuv_level_round (
                 cuv_memory_recall (memory, first_plane + c, index, gain))
        << 8 * c;
  return pixel;
}

/* Colours are noisier than luma, so they count half. */
CUV_INLINE int32_t
cuv_channel_distance (uint32_t a, uint32_t b, int channel)
{
  return cuv_distance (
             cuv_pixel_channel (a, channel), cuv_pixel_channel (b, channel)) >>
      (channel != CUV_SKETCH_LUMA);
}

CUV_INLINE int32_t
cuv_pixel_distance (uint32_t a, uint32_t b)
{
  int32_t distance = 0;

  for (int c = 0; c < CUV_SKETCH_CHANNELS; c++)
    distance = cuv_max (distance, cuv_channel_distance (a, b, c));
  return distance;
}

CUV_INLINE void
cuv_memory_store (
    const CuvMemory *memory, int plane, int32_t index, int32_t value)
{
  memory->after[plane * memory->plane_size + index] = (uint16_t) value;
}

/* For a pixel that has not been in view before. */
CUV_INLINE void
cuv_memory_start (const CuvMemory *memory, int32_t index, uint32_t pixel)
{
  for (int plane = 0; plane < CUV_PLANES; plane++)
    cuv_memory_store (memory, plane, index,
        plane < CUV_PLANE_UNREST
            ? cuv_pixel_channel (pixel, plane % CUV_SKETCH_CHANNELS)
                << CUV_LEVEL_SHIFT
            : 0);
}

CUV_INLINE int32_t
cuv_level_approach (int32_t remembered, int32_t seen, int32_t rate)
{
  int32_t way = (seen << CUV_LEVEL_SHIFT) - remembered;

  return remembered + ((way * rate + CUV_RATE_ONE / 2) >> CUV_RATE_SHIFT);
}

/* Learns the @pixel at @index, which was at @old in the last frame, and returns
 * its state. There is no branch, so that a row of these is vector code. */
CUV_INLINE uint32_t
cuv_memory_learn (const CuvMemory *memory, const CuvCameraChange *camera,
    int32_t index, int32_t old, uint32_t pixel, bool is_spared)
{
  const uint16_t *before = memory->before + old;
  const CuvRates rates = memory->rates;
  int32_t size = memory->plane_size, gain = camera->gain;
  int32_t unrest = before[CUV_PLANE_UNREST * size];
  int32_t steady_ms = before[CUV_PLANE_STEADY_MS * size];
  int32_t changed_ms = before[CUV_PLANE_CHANGED_MS * size];
  uint32_t usual = cuv_memory_recall_pixel (memory, CUV_PLANE_USUAL, old, gain);
  uint32_t recent =
      cuv_memory_recall_pixel (memory, CUV_PLANE_RECENT, old, gain);
  int32_t least =
      cuv_max (3 + cuv_pixel_channel (usual, CUV_SKETCH_LUMA) * 5 / 64,
          3 * camera->noise >> CUV_NOISE_SHIFT);
  int32_t threshold =
      cuv_min (cuv_max (least, unrest >> CUV_LEVEL_SHIFT), CUV_STATE_THRESHOLD);
  bool changed = cuv_pixel_distance (pixel, usual) > threshold;
  bool jumped = cuv_pixel_distance (pixel, recent) > threshold;
  /* What was white may stay so, however far the exposure falls. */
  bool was_brighter = (before[(CUV_PLANE_USUAL + CUV_SKETCH_LUMA) * size] >=
                          CUV_WHITE_LEVEL << CUV_LEVEL_SHIFT) &
      (pixel >> 24 > usual >> 24);
  bool had_jumped = steady_ms == 0;
  int32_t roused = cuv_max (unrest, threshold << CUV_LEVEL_SHIFT);
  int32_t usual_rate, recent_rate = jumped ? CUV_RATE_ONE : rates.recent;

  steady_ms =
      jumped ? 0 : cuv_min (steady_ms + memory->elapsed_ms, CUV_LONGEST_MS);
  usual_rate = steady_ms >= memory->settling_ms ? CUV_RATE_ONE : rates.changed;
  usual_rate = changed ? usual_rate : rates.usual;
  usual_rate = was_brighter ? CUV_RATE_ONE : usual_rate;
  roused += roused * rates.rousing >> CUV_RATE_SHIFT;
  unrest -= (unrest * rates.calming + CUV_RATE_ONE - 1) >> CUV_RATE_SHIFT;

  for (int c = 0; c < CUV_SKETCH_CHANNELS; c++) {
    cuv_memory_store (memory, CUV_PLANE_USUAL + c, index,
        cuv_level_approach (
            cuv_memory_recall (memory, CUV_PLANE_USUAL + c, old, gain),
            cuv_pixel_channel (pixel, c), usual_rate));
    cuv_memory_store (memory, CUV_PLANE_RECENT + c, index,
        cuv_level_approach (
            cuv_memory_recall (memory, CUV_PLANE_RECENT + c, old, gain),
            cuv_pixel_channel (pixel, c), recent_rate));
  }
  cuv_memory_store (
      memory, CUV_PLANE_UNREST, index, jumped & !is_spared ? roused : unrest);
  cuv_memory_store (memory, CUV_PLANE_STEADY_MS, index, steady_ms);
  cuv_memory_store (memory, CUV_PLANE_CHANGED_MS, index,
      changed * cuv_min (changed_ms + memory->elapsed_ms, CUV_FLEETING_MS));
  return threshold | changed * CUV_STATE_CHANGED | jumped * CUV_STATE_JUMPED |
      (changed_ms == CUV_FLEETING_MS) * CUV_STATE_LASTED |
      had_jumped * CUV_STATE_HAD_JUMPED;
}
