/* Scans several recordings, and several parts of a long one, at once. */
#pragma once

#include "common/analysis.h"

typedef struct
{
  const gchar *path;
  GPtrArray *events; /* of CuvEvent, in order of time */
  GstClockTime duration; /* of what could be read */
  gchar *problem; /* a sentence, or NULL */
  gboolean has_failed; /* and not only met damage */
} CuvRecording;

typedef struct
{
  const CuvSettings *settings;
  guint n_jobs; /* pipelines at once; 0 is what suits the machine */
  gboolean takes_thumbnails;
  const gchar *clip_folder; /* or NULL */
} CuvScanOptions;

typedef struct CuvScanner CuvScanner;

/* Starts the work. The arguments must outlive the scanner. */
CuvScanner *cuv_scanner_new (
    const gchar *const *paths, const CuvScanOptions *options);
/* Only once every recording has been waited for. */
void cuv_scanner_free (CuvScanner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvScanner, cuv_scanner_free)

/* Shows the progress until the recording with that @index is done. */
const CuvRecording *cuv_scanner_wait (CuvScanner *self, guint index);
