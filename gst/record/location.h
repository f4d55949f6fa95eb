/* Names for clips that no file has yet. */
#pragma once

#include <gst/gst.h>

/* @pattern with @index for each of its `%d`, `%05u` and the like. */
gchar *gst_cuda_vision_location_format (const gchar *pattern, guint index);

/* Creates an empty file at the first free @index from the given one on, leaves
 * @index behind it, and returns its name. */
gchar *gst_cuda_vision_location_create_numbered (
    const gchar *pattern, guint *index, GError **error);
/* The same for @name itself, or else with -1, -2 ... before its ending. */
gchar *gst_cuda_vision_location_create (const gchar *name, GError **error);

/* Whether files can be made in the folder of @name. */
gboolean gst_cuda_vision_location_check (const gchar *name, GError **error);
