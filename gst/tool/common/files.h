/* The files that a subcommand writes. */
#pragma once

#include <glib.h>

gboolean cuv_is_same_file (const gchar *a, const gchar *b);
/* Refuses, before the work is done, a @path that cannot be written or that is
 * one of @inputs. */
gboolean cuv_check_output (
    const gchar *path, const gchar *const *inputs, GError **error);
/* The same for a report or table, which must not replace a video either. */
gboolean cuv_check_text_output (
    const gchar *path, const gchar *const *inputs, GError **error);
/* Replaces @path in one step. */
gboolean cuv_write_text (
    const gchar *path, const GString *text, GError **error);
