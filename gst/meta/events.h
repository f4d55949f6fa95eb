/* Events, such as `motion`. Each is one structure, which goes to the bus as an
 * element message and downstream as a serialised custom event. */
#pragma once

#include <gst/gst.h>

#include "events/moment.h"

/* Sets `timestamp`, `stream-time`, `running-time` and any `wall-time`. */
void gst_cuda_vision_event_set_times (GstStructure *fields, CuvMoment moment);

/* Takes @fields, and reports them for @moment from the element that owns @src.
 * Call it without locks, before passing on the frame, gap or end of stream that
 * caused it, but after passing on a flush, which would discard it. */
void gst_cuda_vision_event_post (
    GstPad *src, GstStructure *fields, CuvMoment moment);

/* The fields of @event, or NULL if it is none of this plugin's. */
const GstStructure *gst_cuda_vision_event_parse (GstEvent *event);

/* 1 if a motion event begins with @event, -1 if one finishes, and else 0. */
gint gst_cuda_vision_event_count_motion (GstEvent *event);
