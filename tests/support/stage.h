/* Labelled synthetic video: one object in front of a textured wall. */
#pragma once

#include "support/picture.h"

/* What one frame shows. Fields that are left 0 give a still, empty wall. */
typedef struct
{
  CuvRect object; /* in the wall's coordinates, like the other areas */
  CuvRect shadow; /* has 70% of the light */
  CuvRect hard_shadow; /* has 38% */
  CuvRect coat; /* as dark as that, but plain, and an object too */
  CuvRect water; /* ripples anew in every frame */
  CuvRect tree; /* dark leaves before a bright sky */
  gint sway; /* how far the leaves have moved to the right */
  gint camera_x, camera_y;
  gint zoom; /* about the top left corner, in thousandths */
  gint extra_noise; /* levels to each side */
  gint extra_light; /* per cent */
  gboolean plain_wall;
} TestStage;

/* Draws @stage, with the noise of frame @index, and uploads it. */
void test_stage_draw (
    const TestStage *stage, guint index, TestPicture *picture);
/* Whether a pixel of the frame shows the object. */
gboolean test_stage_is_object (const TestStage *stage, gint x, gint y);
