/* Paints a lane's moment into a frame of any size and format. */
#include "support/lane.h"

#include "frame/pixel.h"

#define STREAK_LENGTH 9

static gint
scatter (gint x, gint y, guint32 seed, gint range)
{
  guint32 hash = (guint32) x * 0x9e3779b1U + (guint32) y * 0x85ebca6bU + seed;

  hash = (hash ^ hash >> 15) * 0xc2b2ae35U;
  hash = (hash ^ hash >> 13) * 0x27d4eb2fU;
  return (gint) ((hash >> 16) % (guint32) range);
}

static gint
get_level (const TestLane *lane, gint x, gint y)
{
  const CuvRect *figure = &lane->figure;
  gint ground_x = x + lane->pan_x + 1000, ground_y = y + lane->pan_y + 1000;
  gint fog = lane->fog * MIN (ABS (x - lane->clearing) + ABS (y - 45), 30) / 30;
  gint level;

  ground_y += lane->roll * x / TEST_LANE_WIDTH - lane->roll / 2;
  level = 100 + scatter (ground_x / 11, ground_y / 7, 1, 50) +
      scatter (ground_x / 2, ground_y / 2, 2, 24);

  if (x >= figure->x && x < figure->x + figure->width && y >= figure->y &&
      y < figure->y + figure->height)
    level = 2 * (y - figure->y) < figure->height ? 50 : 25;
  level = level * (100 + lane->exposure) / 100;
  level += (190 - level) * fog / 100;
  if (x < lane->sharp_shade)
    level = level * 3 / 5;
  return level * (100 - CLAMP (lane->shade - x, 0, 35)) / 100 +
      scatter (x, y, lane->seed, 5);
}

void
test_lane_draw (const TestLane *lane, const CuvFrame *frame)
{
  gint levels[TEST_LANE_HEIGHT][TEST_LANE_WIDTH];

  for (gint y = 0; y < TEST_LANE_HEIGHT; y++) {
    for (gint x = 0; x < TEST_LANE_WIDTH; x++)
      levels[y][x] = get_level (lane, x, y);
  }
  for (gint i = 0; i < lane->rain; i++) {
    gint x = scatter (i, -1, lane->seed, TEST_LANE_WIDTH);
    gint top = scatter (i, -2, lane->seed, TEST_LANE_HEIGHT - STREAK_LENGTH);

    for (gint y = top; y < top + STREAK_LENGTH; y++)
      levels[y][x] += 60;
  }
  for (gint y = 0; y < frame->height; y++) {
    const gint *row = levels[y * TEST_LANE_HEIGHT / frame->height];

    for (gint x = 0; x < frame->width; x++) {
      guint level = MIN (row[x * TEST_LANE_WIDTH / frame->width], 255);

      cuv_frame_write_pixel (
          frame, x, y, cuv_pixel_pack (level * 7 / 8, level, level * 3 / 4));
    }
  }
}
