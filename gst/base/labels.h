/* The property `labels`, which chooses objects. */
#pragma once

#include <glib.h>

/* The labels between the commas of @text, which may be NULL. */
GStrv gst_cuda_vision_labels_split (const gchar *text);
/* No labels choose all. */
gboolean gst_cuda_vision_labels_choose (GStrv labels, const gchar *label);
