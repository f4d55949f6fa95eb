/* Clips of a recording's events. */
#pragma once

#include "common/file-info.h"

/* Saves clips in @folder, and sets the `clip` of each CuvEvent in the sorted
 * @events. Events that lie close together share one. */
gboolean cuv_save_clips (const gchar *path, const CuvFileInfo *file,
    GPtrArray *events, const gchar *folder, GError **error);
