/* The property `labels`, which chooses objects. */
#pragma once

#include <glib.h>

/* The labels between the commas of @text, which may be NULL. */
GStrv gst_cuda_vision_labels_split (const gchar *text);
/* Whether @label is @name, or has it between its commas. Other plugins take
 * labels from files, with lists of synonyms, blanks and carriage returns. */
gboolean gst_cuda_vision_label_matches (const gchar *label, const gchar *name);
/* No labels choose all. */
gboolean gst_cuda_vision_labels_choose (GStrv labels, const gchar *label);
