/* Turns each frame's foreground into the beginnings and ends of motion. */
#pragma once

#include "events/moment.h"
#include "mask/cleaner.h"

typedef struct
{
  gdouble threshold; /* foreground share */
  gdouble min_time, gap; /* seconds */
} CuvMotionSettings;

/* The zones in which something is known to have moved, and between which
 * frames. Without zones, the whole frame is the first. */
typedef struct
{
  guint32 zones; /* a bit each */
  CuvMoment first[CUV_MAX_ZONES], last[CUV_MAX_ZONES];
} CuvActivity;

/* @zone is empty for the whole frame. @moment is that of the first moving
 * frame, or of the last. */
typedef void (*CuvMotionFunc) (
    gpointer data, const gchar *zone, gboolean begins, CuvMoment moment);

typedef struct CuvMotion CuvMotion;

CuvMotion *cuv_motion_new (CuvMotionFunc report, gpointer data);
void cuv_motion_free (CuvMotion *motion);

/* Zones are known by their names, so events outlast a change of shape. */
void cuv_motion_update (CuvMotion *motion, const CuvMotionSettings *settings,
    const CuvZones *zones, const CuvMaskSummary *summary, CuvMoment now);
/* The same for what may be known only some frames later. An event never begins
 * before its zone's last has ended. The threshold is not used. */
void cuv_motion_update_activity (CuvMotion *motion,
    const CuvMotionSettings *settings, const CuvZones *zones,
    const CuvActivity *activity, CuvMoment now);
/* No frame will come before @time, which counts as quiet. */
void cuv_motion_skip_to (
    CuvMotion *motion, const CuvMotionSettings *settings, guint64 time);
/* Ends all open events. */
void cuv_motion_close (CuvMotion *motion);
