/* One frame's clean-up as both back ends see it, and the rules they share. */
#pragma once

#include "mask/component.h"
#include "mask/mask.h"
#include "mask/thumbnail.h"

#define CUV_MAX_MORPHOLOGY_RADIUS 32
#define CUV_MORPHOLOGY_STEPS 4

/* The pixels whose components are labelled. */
typedef enum
{
  CUV_LAYER_FOREGROUND, /* 8-connected; small components are erased */
  CUV_LAYER_BACKGROUND, /* 4-connected; holes are filled */
} CuvLayer;

enum
{
  CUV_COUNT_FOREGROUND,
  CUV_COUNT_SHADOW,
  CUV_COUNT_FIRST_ZONE,
  CUV_MAX_COUNTS = CUV_COUNT_FIRST_ZONE + CUV_MAX_ZONES,
};

/* All that the host reads. */
typedef struct
{
  CuvThumbnail thumbnail; /* written only if there is a picture */
  uint32_t counts[CUV_MAX_COUNTS];
  uint32_t n_regions; /* written only if regions are wanted */
  CuvRegion regions[CUV_MAX_REGIONS]; /* in any order */
} CuvCleaningReport;

typedef struct
{
  CuvRawMask raw;
  CuvBits clean;
  CuvMask mask;
  CuvCleaningReport *report;
  /* Planes shaped like the others: the watched pixels, and then each zone's.
   * NULL if all pixels are watched. */
  const uint32_t *zone_planes;
  uint32_t n_zones;
  int32_t radius;
  uint32_t min_area, fill_holes, max_regions, shadow_value;
  /* Labelled and filtered in turn. Regions come from the last. */
  CuvLayer layers[3];
  uint32_t n_layers;
} CuvCleaning;

/* An erosion is a dilation of the complement. So erode, dilate, dilate, erode
 * is four dilations, of the complement at first, and with the result inverted
 * after all but the second. Returns what to XOR with after @step. */
CUV_INLINE uint32_t
cuv_morphology_inversion (int32_t step)
{
  return step == 1 ? 0 : UINT32_MAX;
}

/* The bits that lie @distance, from 1 to 32, to either side of @word's. */
CUV_INLINE uint32_t
cuv_word_neighbors (
    uint32_t before, uint32_t word, uint32_t after, int32_t distance)
{
  return word << (distance - 1) << 1 | before >> (32 - distance) |
      word >> (distance - 1) >> 1 | after << (32 - distance);
}

CUV_INLINE uint32_t
cuv_cleaning_get_watched (const CuvCleaning *cleaning, size_t word)
{
  return cleaning->zone_planes ? cleaning->zone_planes[word] : UINT32_MAX;
}

CUV_INLINE uint32_t
cuv_cleaning_get_zone (const CuvCleaning *cleaning, uint32_t zone, size_t word)
{
  size_t plane = cuv_bits_count_words (&cleaning->clean);

  return cleaning->zone_planes[(zone + 1) * plane + word];
}

/* Background with an unwatched pixel is no hole, so it is measured as if it
 * reached the frame's edge. */
CUV_INLINE void
cuv_component_mark_open (CuvComponentSize *size)
{
  size->left = 0;
}

/* Whether a component is erased, or filled if it is of the background. */
CUV_INLINE bool
cuv_cleaning_removes (
    const CuvCleaning *cleaning, CuvLayer layer, const CuvComponentSize *size)
{
  CuvRect box = cuv_component_get_region (size).box;

  if (layer == CUV_LAYER_FOREGROUND)
    return (uint32_t) (box.width * box.height) < cleaning->min_area;
  if (box.x == 0 || box.y == 0 || box.x + box.width == cleaning->clean.width ||
      box.y + box.height == cleaning->clean.height)
    return false;
  return cleaning->fill_holes ||
      (uint32_t) ((box.width + 2) * (box.height + 2)) < cleaning->min_area;
}

/* The mask's bytes for the four lowest bits, with the first in the low byte. */
CUV_INLINE uint32_t
cuv_cleaning_get_bytes (
    const CuvCleaning *cleaning, uint32_t foreground, uint32_t shadow)
{
  const uint32_t copies = 0x00204081, low_bits = 0x01010101;

  return ((foreground & 15) * copies & low_bits) * CUV_MASK_FOREGROUND |
      ((shadow & 15) * copies & low_bits) * cleaning->shadow_value;
}
