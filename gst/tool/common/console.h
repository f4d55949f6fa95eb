/* The command line, and what is said on standard error. Any thread may call
 * these. */
#pragma once

#include <glib.h>

/* Parses a subcommand's arguments, and answers --help. Says what is wrong, and
 * returns FALSE. Use G_OPTION_ARG_FILENAME for text too: it keeps the bytes,
 * whereas G_OPTION_ARG_STRING refuses all but ASCII in the C locale. */
gboolean cuv_parse_arguments (int argc, char **argv, const gchar *operands,
    const gchar *summary, const GOptionEntry *entries);

/* Prints "cudavision: ", the text and a newline. */
void cuv_say (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* The same, unless this function has printed that text before. */
void cuv_say_once (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* From now on, these two give their lines to @take, which must not wait. */
void cuv_say_through (void (*take) (const gchar *line));
/* Says @error, and returns @status. */
int cuv_fail (const GError *error, int status);

/* Valid UTF-8 without control characters, so that a name cannot steer the
 * terminal or break a line. */
gchar *cuv_make_printable (const gchar *text);

/* On a terminal, shows the share that is done, from 0 to 1, and the time left.
 * The time is estimated from the first call on. */
void cuv_progress_show (const gchar *activity, gdouble share);
/* Call it before printing to standard output, and at the end. */
void cuv_progress_hide (void);
