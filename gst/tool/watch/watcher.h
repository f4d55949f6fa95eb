/* Watches one camera for as long as it takes, in a thread of its own, so that
 * one which hangs holds up no other. */
#pragma once

#include "watch/archive.h"
#include "watch/outlet.h"

typedef struct CuvWatcher CuvWatcher;

/* Prints the camera's events to @output until @stop is cancelled. */
CuvWatcher *cuv_watcher_start (const CuvCamera *camera, CuvArchive *archive,
    CuvOutlet *output, GTimeSpan delay, GCancellable *stop);
/* Waits until it has stopped, and has closed its events and clips. */
void cuv_watcher_free (CuvWatcher *watcher);
