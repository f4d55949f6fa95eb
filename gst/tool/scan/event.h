/* What a scan finds, and how the findings of overlapping parts are joined. */
#pragma once

#include <gst/gst.h>

/* A motion event, or the crossing of a line. */
typedef struct
{
  gchar *place; /* the zone or the line */
  gchar *direction; /* NULL for motion */
  guint track_id;
  GstClockTime begin, end; /* as a player shows them */
  GBytes *thumbnail; /* or NULL */
  gdouble prominence; /* the foreground's share of the thumbnail */
  gchar *clip; /* or NULL */
} CuvEvent;

/* An array that owns its CuvEvents. */
GPtrArray *cuv_events_new (void);
void cuv_events_sort (GPtrArray *events);

/* Moves the events of @later into @events. @events are of the time before
 * @seam. @later are of a pass that began well before it, and only learnt the
 * scene there. Motion with a pause under @gap is one event. */
void cuv_events_join (
    GPtrArray *events, GPtrArray *later, GstClockTime seam, GstClockTime gap);
