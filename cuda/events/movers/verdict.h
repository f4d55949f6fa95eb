/* Decides from its trail whether a blob is a thing that moves. */
#pragma once

#include "events/movers/trail.h"

/* In the order of the tests, so that a later one is nearer to passing. */
typedef enum
{
  CUV_VERDICT_YOUNG,
  CUV_VERDICT_STILL,
  CUV_VERDICT_IN_PLACE,
  CUV_VERDICT_ERRATIC,
  CUV_VERDICT_FLICKERS,
  CUV_VERDICT_SMALL,
  CUV_VERDICT_FAST,
  CUV_VERDICT_LIGHT,
  CUV_VERDICT_HAZE,
  CUV_VERDICT_AIRBORNE,
  CUV_VERDICT_FALLS,
  CUV_VERDICT_TETHERED,
  CUV_VERDICT_THREADLIKE,
  CUV_VERDICT_HABITUAL,
  CUV_VERDICT_LOOMS,
  CUV_VERDICT_GROWS,
  CUV_VERDICT_TRAVELS,
} CuvVerdict;

typedef struct
{
  CuvVerdict verdict;
  guint n_steps; /* of the stretch that it rests on */
  gboolean is_sure; /* it confirms, and by a wide margin */
  gboolean is_restless; /* other things stir where the blob is now */
} CuvJudgement;

/* @specks is the usual number of small bright blobs in a frame. */
CuvJudgement cuv_verdict_reach (const CuvTrail *trail, gfloat specks);
const gchar *cuv_verdict_explain (CuvVerdict verdict);

static inline gboolean
cuv_verdict_confirms (CuvVerdict verdict)
{
  return verdict >= CUV_VERDICT_LOOMS;
}
