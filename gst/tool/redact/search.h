/* The first reading of a video: the search for faces. */
#pragma once

#include "common/reader.h"
#include "redact/footage.h"

typedef struct
{
  const gchar *model, *cascade; /* at most one; neither is the default model */
  GStrv assignments; /* PROPERTY=VALUE, or NULL */
} CuvDetectorChoice;

/* Whether the detector can be used as chosen. */
gboolean cuv_search_check (const CuvDetectorChoice *choice, GError **error);
/* Runs the new @reader to its end, and fills @footage. */
gboolean cuv_search_run (CuvReader *reader, CuvDecoding decoding,
    const CuvDetectorChoice *choice, CuvFootage *footage, GError **error);
