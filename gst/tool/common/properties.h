/* Properties of elements, set from what a user typed. */
#pragma once

#include <gst/gst.h>

/* Sets the property @name of @element, or says what values it takes. */
gboolean cuv_set_property (
    GstElement *element, const gchar *name, const gchar *text, GError **error);
/* The two halves of "PROPERTY=VALUE". */
GStrv cuv_split_assignment (const gchar *text, GError **error);
