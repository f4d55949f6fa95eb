/* Watches one camera for as long as it takes, in a thread of its own, so that
 * one which hangs holds up no other. */
#pragma once

#include <gio/gio.h>

#include "watch/archive.h"

typedef struct CuvWatcher CuvWatcher;

/* Prints the camera's events until @stop is cancelled. It cancels @stop itself
 * if standard output cannot be written. */
CuvWatcher *cuv_watcher_start (const CuvCamera *camera, CuvArchive *archive,
    GTimeSpan delay, GCancellable *stop);
/* Waits until it has stopped, and has closed its events and clips. */
void cuv_watcher_free (CuvWatcher *watcher);
