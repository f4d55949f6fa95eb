/* What to hide in each frame, and the moments that someone should look at. */
#pragma once

#include "redact/footage.h"

typedef struct
{
  guint frame;
  CuvArea area;
} CuvCover;

typedef enum
{
  CUV_DOUBT_FAINT, /* something like a face, which is not hidden */
  CUV_DOUBT_APPEARS, /* inside the picture, so it may have been there before */
  CUV_DOUBT_VANISHES,
  CUV_DOUBT_GAP, /* in a track, where the cover's place is a guess */
} CuvDoubtKind;

typedef struct
{
  CuvDoubtKind kind;
  guint first, last; /* frames */
  guint frame; /* that shows it best */
  CuvArea area;
  GBytes *thumbnail; /* for the second reading to fill in */
} CuvDoubt;

typedef struct
{
  GArray *covers; /* of CuvCover, in the order of `frame` */
  GArray *doubts; /* of CuvDoubt, likewise */
  guint n_tracks, n_covered_frames;
} CuvPlan;

void cuv_plan_make (CuvPlan *plan, const CuvFootage *footage);
void cuv_plan_clear (CuvPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CuvPlan, cuv_plan_clear)
