/* When a frame was, in each of the times that events report. */
#pragma once

#include <glib.h>

#define CUV_NO_WALL_TIME G_MAXUINT64

/* In nanoseconds. Algorithms reckon with the first, and hand the whole back. */
typedef struct
{
  guint64 time; /* never goes back */
  guint64 timestamp; /* the frame's, or its time if it has none */
  guint64 stream_time; /* as a player shows it */
  guint64 running_time;
  guint64 wall_time; /* since 1970, or CUV_NO_WALL_TIME */
} CuvMoment;
