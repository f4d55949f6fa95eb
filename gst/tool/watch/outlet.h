/* Writes lines from a thread of its own, so that a reader who stalls holds up
 * neither the cameras nor the end. Any thread may add lines. */
#pragma once

#include <gio/gio.h>

typedef struct CuvOutlet CuvOutlet;

/* It cancels @stop, which may be NULL, if @file cannot be written. It is never
 * freed, as its thread may wait for the reader until the process ends. */
CuvOutlet *cuv_outlet_new (gint file, GCancellable *stop);
/* Never waits. Returns FALSE if old lines were dropped to make room. */
gboolean cuv_outlet_add (CuvOutlet *outlet, const gchar *line);
/* Waits until all is written, but only briefly for the reader. Returns the
 * number of lines that were dropped or are left. */
guint64 cuv_outlet_drain (CuvOutlet *outlet);
gboolean cuv_outlet_has_failed (CuvOutlet *outlet);
