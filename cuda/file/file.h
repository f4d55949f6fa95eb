/* Reading a user's file whole, within a limit on its size. The errors give the
 * cause alone, for the caller to put the file's name before. */
#pragma once

#include "device/error.h"

/* @limit is a whole number of MiB. */
gboolean cuv_file_check_size (guint64 size, gsize limit, GError **error);
gchar *cuv_file_read (
    const gchar *path, gsize limit, gsize *size, GError **error);
