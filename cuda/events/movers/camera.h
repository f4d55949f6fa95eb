/* What the camera itself has done since the last frame: turned, changed its
 * exposure, or grown noisy. Tiles all over the sketch vote, so that nothing
 * that passes can decide. */
#pragma once

#include <stdlib.h>

#include "events/movers/sketch.h"

#define CUV_TILE_SIDE 16
#define CUV_TILE_PIXELS (CUV_TILE_SIDE * CUV_TILE_SIDE)
#define CUV_MOST_TILES 48
#define CUV_MOST_SHIFT 8
#define CUV_SHIFTS_ACROSS (2 * CUV_MOST_SHIFT + 1)
#define CUV_SHIFTS (CUV_SHIFTS_ACROSS * CUV_SHIFTS_ACROSS)
#define CUV_NO_SHIFT (CUV_SHIFTS / 2)
#define CUV_SEARCH_SIDE (CUV_TILE_SIDE + 2 * CUV_MOST_SHIFT)
/* Detail needs this many more pixels all round. */
#define CUV_DETAIL_REACH 2
#define CUV_NO_DETAIL 128
#define CUV_NOW_SIDE (CUV_TILE_SIDE + 2 * CUV_DETAIL_REACH)
#define CUV_BEFORE_SIDE (CUV_SEARCH_SIDE + 2 * CUV_DETAIL_REACH)

/* Bits of fraction. Levels have room for twice white in 16 bits. */
#define CUV_LEVEL_SHIFT 7
#define CUV_NOISE_SHIFT 4
#define CUV_GAIN_SHIFT 12
#define CUV_GAIN_ONE (1 << CUV_GAIN_SHIFT)

typedef struct
{
  /* The sketch's x, y was x + shift_x, y + shift_y in its memory. */
  int32_t shift_x, shift_y;
  int32_t gain;
  int32_t noise; /* standard deviation of the luma */
  int32_t n_found; /* tiles that are clearly somewhere in the memory */
  int32_t n_kept; /* those of them that are just where the shift says */
  int32_t n_strayed; /* and those that are over a pixel from there */
} CuvCameraChange;

typedef struct
{
  /* Negative where the tile is black or white, and cannot tell. */
  int32_t gain, noise;
  int32_t is_found;
  uint8_t accepts[CUV_SHIFTS];
} CuvTileVote;

typedef struct
{
  int32_t columns, rows;
  CuvTileVote *votes;
} CuvTiles;

/* A tile's luma, and that of the memory around it. */
typedef struct
{
  uint16_t now[CUV_NOW_SIDE * CUV_NOW_SIDE];
  uint16_t before[CUV_BEFORE_SIDE * CUV_BEFORE_SIDE];
} CuvTileLumas;

/* A tile's fine detail, and that of the memory around it. */
typedef struct
{
  uint8_t now[CUV_TILE_PIXELS];
  uint8_t before[CUV_SEARCH_SIDE * CUV_SEARCH_SIDE];
} __attribute__ ((aligned (16))) CuvTileDetail;

CUV_INLINE int32_t
cuv_tile_start (int32_t index, int32_t n_tiles, int32_t side)
{
  return (2 * index + 1) * side / (2 * n_tiles) - CUV_TILE_SIDE / 2;
}

CUV_INLINE uint16_t
cuv_tile_luma (uint32_t pixel)
{
  return (
      uint16_t) (cuv_pixel_channel (pixel, CUV_SKETCH_LUMA) << CUV_LEVEL_SHIFT);
}

/* The pixel at @x, @y of the middle @part of a square of lumas. */
CUV_INLINE const uint16_t *
cuv_tile_at (
    const uint16_t *lumas, int32_t side, int32_t part, int32_t x, int32_t y)
{
  int32_t margin = (side - part) / 2, index = (y + margin) * side + x + margin;

  return lumas + index;
}

CUV_INLINE int32_t
cuv_tile_gain (int32_t sum_now, int32_t sum_before)
{
  int64_t gain = (int64_t) sum_now * CUV_GAIN_ONE / cuv_max (sum_before, 1);

  return gain > 4 * CUV_GAIN_ONE ? 4 * CUV_GAIN_ONE : (int32_t) gain;
}

/* A pixel's lead over its neighbours, which uneven light hardly changes. */
CUV_INLINE uint8_t
cuv_tile_detail (const uint16_t *luma, int32_t side, int32_t gain)
{
  int32_t down = CUV_DETAIL_REACH * side;
  int32_t lead = 4 * luma[0] - luma[-CUV_DETAIL_REACH] -
      luma[CUV_DETAIL_REACH] - luma[-down] - luma[down];
  int32_t halves = lead / 4 * gain >> (CUV_GAIN_SHIFT + CUV_LEVEL_SHIFT - 1);

  return (uint8_t) cuv_clamp (CUV_NO_DETAIL + ((halves + 1) >> 1), 0, 255);
}

/* A flat tile accepts every shift, and one with an edge all those along it. */
CUV_INLINE bool
cuv_tile_accepts (int32_t cost, int32_t least_cost)
{
  return cost <= least_cost + least_cost / 4 + CUV_TILE_PIXELS / 8;
}

/* What a tile's pixels and its shifts' costs add up to. */
typedef struct
{
  int32_t now, before; /* luma */
  int32_t detail; /* the cost against a flat memory */
  int32_t least_cost, total_cost;
} CuvTileSums;

CUV_INLINE void
cuv_tile_sum_up (CuvTileVote *vote, const CuvTileSums *sums)
{
  int32_t mean = sums->now / CUV_TILE_PIXELS >> CUV_LEVEL_SHIFT;
  int32_t least = sums->least_cost;
  bool tells = mean >= 4 && mean <= 250;

  vote->gain = tells ? cuv_tile_gain (sums->now, sums->before) : -1;
  /* The mean size of white noise's detail is 8/9 of its deviation. */
  vote->noise =
      tells ? (least << CUV_NOISE_SHIFT) * 9 / 8 / CUV_TILE_PIXELS : -1;
  /* A tile that is blurred or covered merely prefers the flattest place. */
  vote->is_found =
      5 * least + CUV_TILE_PIXELS < 3 * (sums->total_cost / CUV_SHIFTS) &&
      least < sums->detail;
}

/* The count of all votes. A set of tiles has a bit for each. */
typedef struct
{
  uint64_t accepting[CUV_SHIFTS];
  int32_t gains[CUV_MOST_TILES], noises[CUV_MOST_TILES];
  int32_t is_found[CUV_MOST_TILES];
  uint32_t best_rank;
} CuvBallot;

CUV_INLINE int32_t
cuv_count_tiles (uint64_t tiles)
{
#ifdef __CUDACC__
  return __popc ((uint32_t) tiles) + __popc ((uint32_t) (tiles >> 32));
#else
  return __builtin_popcountll (tiles);
#endif
}

CUV_INLINE void
cuv_ballot_take_tile (CuvBallot *ballot, const CuvTiles *tiles, int32_t tile)
{
  ballot->gains[tile] = tiles->votes[tile].gain;
  ballot->noises[tile] = tiles->votes[tile].noise;
  ballot->is_found[tile] = tiles->votes[tile].is_found;
}

/* Returns a rank that is higher for more votes, and then for a shorter shift.
 * Its low 9 bits are the shift. */
CUV_INLINE uint32_t
cuv_ballot_take_shift (CuvBallot *ballot, const CuvTiles *tiles, int32_t shift)
{
  int32_t length = cuv_distance (shift % CUV_SHIFTS_ACROSS, CUV_MOST_SHIFT) +
      cuv_distance (shift / CUV_SHIFTS_ACROSS, CUV_MOST_SHIFT);
  uint64_t accepting = 0;

  for (int32_t tile = 0; tile < tiles->columns * tiles->rows; tile++)
    accepting |= (uint64_t) tiles->votes[tile].accepts[shift] << tile;
  ballot->accepting[shift] = accepting;
  return cuv_count_tiles (accepting) << 16 | (31 - length) << 9 | shift;
}

/* True for one @index at most. Negative values do not count. */
CUV_INLINE bool
cuv_is_median (const int32_t *values, int32_t n_values, int32_t index)
{
  int32_t n_counted = 0, n_lower = 0;

  for (int32_t i = 0; i < n_values; i++) {
    n_counted += values[i] >= 0;
    n_lower += (values[i] >= 0) & (values[i] - (i < index) < values[index]);
  }
  return values[index] >= 0 && n_lower == n_counted / 2;
}

CUV_INLINE void
cuv_ballot_offer_tile (const CuvBallot *ballot, int32_t n_tiles, int32_t tile,
    CuvCameraChange *change)
{
  if (cuv_is_median (ballot->gains, n_tiles, tile))
    change->gain = ballot->gains[tile];
  if (cuv_is_median (ballot->noises, n_tiles, tile))
    change->noise = ballot->noises[tile];
}

CUV_INLINE void
cuv_ballot_decide (
    const CuvBallot *ballot, int32_t n_tiles, CuvCameraChange *change)
{
  int32_t shift = (int32_t) (ballot->best_rank & 511), column, row;
  uint64_t moved = ballot->accepting[shift];
  uint64_t stayed = ballot->accepting[CUV_NO_SHIFT], found = 0, near = 0;

  for (int32_t tile = 0; tile < n_tiles; tile++)
    found |= (uint64_t) ballot->is_found[tile] << tile;
  /* A few tiles that move together are a thing, not the camera. */
  if (cuv_count_tiles (moved & found) < cuv_max (n_tiles / 6, 4) ||
      cuv_count_tiles (moved & ~stayed) <
          2 + 2 * cuv_count_tiles (stayed & ~moved & found))
    shift = CUV_NO_SHIFT;
  column = shift % CUV_SHIFTS_ACROSS;
  row = shift / CUV_SHIFTS_ACROSS;
  for (int i = 0; i < 9; i++)
    near |=
        ballot
            ->accepting[cuv_clamp (row + i / 3 - 1, 0, CUV_SHIFTS_ACROSS - 1) *
                    CUV_SHIFTS_ACROSS +
                cuv_clamp (column + i % 3 - 1, 0, CUV_SHIFTS_ACROSS - 1)];

  change->shift_x = column - CUV_MOST_SHIFT;
  change->shift_y = row - CUV_MOST_SHIFT;
  change->n_found = cuv_count_tiles (found);
  change->n_kept = cuv_count_tiles (found & ballot->accepting[shift]);
  change->n_strayed = cuv_count_tiles (found & ~near);
}
