/* What the host draws and a back end only copies into the frame: a layer of
 * many lines, and captions. */
#pragma once

#include "device/kernel.h"
#include "frame/pixel.h"

#define CUV_LAYER_INKS 64
#define CUV_BATCH_CAPTIONS 64

typedef struct
{
  CuvFrame frame;
  /* A byte for each of the frame's pixels: 0, or an index into the inks. */
  const uint8_t *pixels;
  uint32_t inks[CUV_LAYER_INKS];
} CuvLayerJob;

typedef struct
{
  CuvRect box; /* inside the frame */
  const uint8_t *coverage;
  int32_t stride;
  uint32_t ink, dark; /* of the plate and of the letters */
} CuvPlate;

typedef struct
{
  CuvFrame frame;
  int32_t n_plates;
  CuvPlate plates[CUV_BATCH_CAPTIONS];
} CuvCaptionJob;

CUV_INLINE void
cuv_frame_write_ink (const CuvFrame *frame, int32_t x, int32_t y, uint32_t ink)
{
  int n =
      cuv_frame_owns_chroma (frame, x, y) ? cuv_frame_n_components (frame) : 1;

  for (int c = 0; c < n; c++)
    cuv_frame_write_sample (frame, c, x, y, ink >> 8 * c);
}

CUV_INLINE void
cuv_layer_paint_pixel (const CuvLayerJob *job, int32_t x, int32_t y)
{
  uint8_t index = job->pixels[(ptrdiff_t) y * job->frame.width + x];

  if (index)
    cuv_frame_write_ink (&job->frame, x, y, job->inks[index]);
}

/* @column and @row count from the plate's corner. */
CUV_INLINE void
cuv_plate_paint_pixel (
    const CuvPlate *plate, const CuvFrame *frame, int32_t column, int32_t row)
{
  uint32_t coverage = plate->coverage[row * plate->stride + column];
  uint32_t ink = 0;

  for (int c = 0; c < 3; c++) {
    uint32_t sum = (plate->ink >> 8 * c & 255) * (255 - coverage) +
        (plate->dark >> 8 * c & 255) * coverage;

    ink |= (sum + 127) / 255 << 8 * c;
  }
  cuv_frame_write_ink (frame, plate->box.x + column, plate->box.y + row, ink);
}

CUV_KERNEL ("painter", cuv_paint_layer, CuvLayerJob);
CUV_KERNEL ("painter", cuv_paint_captions, CuvCaptionJob);
