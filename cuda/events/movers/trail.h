/* Where a blob has been in the last seconds. */
#pragma once

#include "events/moment.h"
#include "events/movers/blobs.h"

#define CUV_TRAIL_STEPS 128

/* A blob's measures. Places are in the scene, so they stay as the camera
 * turns. */
typedef enum
{
  CUV_MEASURE_OUTLINE = CUV_MARK_OUTLINE, /* and the other marks' counts */
  CUV_MEASURE_X = CUV_MARKS,
  CUV_MEASURE_Y,
  CUV_MEASURE_LEFT, /* the sides are in the order of the borders' bits */
  CUV_MEASURE_TOP,
  CUV_MEASURE_RIGHT,
  CUV_MEASURE_BOTTOM,
  CUV_MEASURE_CELLS,
  CUV_MEASURE_HABIT,
  CUV_MEASURE_CLUTTER,
  CUV_MEASURE_PATH, /* of the middle, since the last step */
  CUV_MEASURE_FLUTTER, /* the share by which the outline has changed since */
  CUV_MEASURE_MISSED, /* frames since the last step that did not show it */
  CUV_MEASURES,
} CuvMeasure;

typedef struct
{
  gfloat of[CUV_MEASURES];
} CuvMeasures;

typedef struct
{
  CuvMoment moment;
  guint32 zones, borders;
  CuvMeasures measures;
} CuvStep;

/* Starts zeroed. */
typedef struct
{
  CuvStep steps[CUV_TRAIL_STEPS];
  guint64 n_steps; /* ever */
} CuvTrail;

#define CUV_STRETCH_PARTS 4

/* The end of a trail, as the means of its parts in the order of time. */
typedef struct
{
  CuvMeasures parts[CUV_STRETCH_PARTS], mean;
  gfloat seconds;
  gfloat longest_path; /* of one step */
  guint n_steps;
  guint32 borders; /* those of its first step */
} CuvStretch;

void cuv_trail_add (CuvTrail *trail, const CuvStep *step);
/* For when the zones have changed, and their bits with them. */
void cuv_trail_forget_zones (CuvTrail *trail);
/* Step 0 is the last. NULL if the trail does not reach so far back. */
const CuvStep *cuv_trail_get (const CuvTrail *trail, guint age);
/* The shortest stretch of at least @seconds, if the trail has one. */
gboolean cuv_trail_get_stretch (
    const CuvTrail *trail, gfloat seconds, CuvStretch *stretch);
/* Whether @next looks like the blob of the last step. */
gboolean cuv_trail_leads_to (const CuvTrail *trail, const CuvStep *next);
/* Whether @next comes after an absence, and is far slighter than the last. */
gboolean cuv_trail_is_taken_over (const CuvTrail *trail, const CuvStep *next);
/* The age of the step at which a movement over the last @n_steps began. */
guint cuv_trail_find_onset (const CuvTrail *trail, guint n_steps);

static inline gfloat
cuv_seconds_between (guint64 earlier, guint64 later)
{
  return (gfloat) (later - earlier) / 1e9F;
}
