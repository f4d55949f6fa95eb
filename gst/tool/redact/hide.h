/* The second reading of a video, which hides what the plan says. */
#pragma once

#include "redact/encoding.h"
#include "redact/plan.h"

typedef struct
{
  CuvDecoding decoding;
  const CuvFootage *footage;
  CuvPlan *plan;
  const gchar *mode; /* cudavisionoverlay's `redact` */
  gdouble margin;
  gboolean takes_thumbnails; /* of the plan's doubts, as they are written */
  CuvEncoding encoding;
  const gchar *path;
} CuvHiding;

/* Runs the new @reader to its end. It fails unless the frames are those of the
 * footage. @hiding must outlive the reader. */
gboolean cuv_hide_run (
    CuvReader *reader, const CuvHiding *hiding, GError **error);
