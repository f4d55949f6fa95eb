/* Draws a lane with a walker and weather, for tests of trigger=objects. */
#pragma once

#include <glib.h>

#include "frame/frame.h"

/* Places are in a picture of this size, whatever the frame's. */
#define TEST_LANE_WIDTH 160
#define TEST_LANE_HEIGHT 90

/* One moment. All 0 is the empty lane. */
typedef struct
{
  CuvRect figure;
  gint pan_x, pan_y;
  gint roll; /* pixels by which the camera's left side is above its right */
  gint exposure; /* percent more light */
  gint shade; /* the place of a cloud's edge; the lane is darker left of it */
  gint fog; /* percent */
  gint clearing; /* the place of a gap in the fog */
  gint sharp_shade; /* as `shade`, with no soft edge */
  gint rain; /* streaks */
  guint32 seed; /* of noise and rain */
} TestLane;

void test_lane_draw (const TestLane *lane, const CuvFrame *frame);
