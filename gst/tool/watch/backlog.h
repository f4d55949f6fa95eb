/* Tells an analysis that was held up, and will catch up, from one that is too
 * slow for its camera. */
#pragma once

#include <gst/gst.h>

/* What a queue between a camera and its analysis or recorder holds at most. */
#define CUV_MAX_BACKLOG_SIZE (64 << 20)

/* Starts as zeros. */
typedef struct
{
  gint64 deadline; /* for catching up, or 0 if the analysis is not behind */
  guint n_dropped; /* since the last frame that was analysed */
} CuvBacklog;

/* Whether to leave out the frame that comes at @now, in GLib's monotonic time,
 * while @duration and @size bytes of video wait behind it. */
gboolean cuv_backlog_must_drop (
    CuvBacklog *backlog, gint64 now, GstClockTime duration, guint size);
