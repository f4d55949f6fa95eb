/* Ending a job in good order on Ctrl-C. */
#pragma once

#include <glib.h>

/* From now on SIGINT, SIGTERM and SIGHUP make every reader fail, so that the
 * caller can tidy up. A second one ends the process at once. */
void cuv_readers_stop_on_signals (void);
/* The signal that came, or 0. */
gint cuv_readers_get_signal (void);
/* Returns the exit @status. After a signal that made the job fail, the process
 * ends by that signal instead, so that a shell's loop stops too. */
int cuv_readers_finish (int status);
