/* One pipeline's pass over a recording, or over a part of it. */
#pragma once

#include "common/analysis.h"
#include "common/file-info.h"
#include "common/reader.h"

typedef struct
{
  const gchar *path;
  const CuvFileInfo *file;
  const CuvSettings *settings;
  gboolean takes_thumbnails;
  GstClockTime start, stop; /* 0 and GST_CLOCK_TIME_NONE are the whole */
  CuvShareFunc on_share;
  gpointer data;
} CuvPassOrder;

typedef struct
{
  GPtrArray *events; /* of CuvEvent */
  guint64 n_frames;
  GstClockTime first,
      last; /* the start of the first frame, the end of the last */
  GstClockTime sound_end, motion_gap;
  gboolean has_skipped;
  GError *error; /* the reader's; the rest holds what came before it */
} CuvPass;

void cuv_pass_run (CuvPass *pass, const CuvPassOrder *order);
void cuv_pass_clear (CuvPass *pass);
