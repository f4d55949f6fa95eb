/* Turns tracks into crossings of lines and visits to zones. */
#pragma once

#include "mask/zones.h"
#include "track/follower.h"

typedef enum
{
  CUV_ANCHOR_BOTTOM,
  CUV_ANCHOR_CENTER,
} CuvAnchor;

typedef struct
{
  CuvZones *lines, *zones;
  gint width, height;
  CuvAnchor anchor;
  guint64 dwell_time; /* 0 is never */
} CuvCounterSettings;

typedef enum
{
  CUV_CROSSED_FORWARD,
  CUV_CROSSED_BACKWARD,
  CUV_ZONE_ENTERED,
  CUV_ZONE_DWELT_IN,
  CUV_ZONE_LEFT,
} CuvPassageKind;

typedef struct
{
  CuvPassageKind kind;
  const gchar *place; /* the interned name of the line or zone */
  guint track_id;
  const gchar *label;
  CuvMoment moment; /* when it happened, which is before it is certain */
  guint64 duration; /* in the zone */
} CuvPassage;

/* In the order of the settings' lines and zones. */
typedef struct
{
  guint64 forward[CUV_MAX_ZONES], backward[CUV_MAX_ZONES];
  guint64 inside[CUV_MAX_ZONES];
} CuvTally;

typedef struct CuvCounter CuvCounter;

CuvCounter *cuv_counter_new (void);
void cuv_counter_free (CuvCounter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvCounter, cuv_counter_free)

/* A line or zone that keeps its name keeps its counts and its visitors. Visits
 * to other zones end. */
void cuv_counter_configure (
    CuvCounter *counter, const CuvCounterSettings *settings);

/* Wants every output of the follower. Returns the CuvPassages since the last
 * update, which are valid until the next. */
const GArray *cuv_counter_update (
    CuvCounter *counter, const CuvFollowerOutput *output, CuvMoment now);

const CuvCounterSettings *cuv_counter_get_settings (const CuvCounter *counter);
const CuvTally *cuv_counter_get_tally (const CuvCounter *counter);

/* The index of the line or zone called @name, or -1. @shapes may be NULL. */
gint cuv_counter_find_name (const CuvZones *shapes, const gchar *name);
