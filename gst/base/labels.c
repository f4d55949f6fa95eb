/* Reads a list of labels. */
#include "base/labels.h"

#include <string.h>

GStrv
gst_cuda_vision_labels_split (const gchar *text)
{
  g_auto (GStrv) parts = g_strsplit (text ? text : "", ",", -1);
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();

  for (gchar **part = parts; *part; part++) {
    if (*g_strstrip (*part))
      g_strv_builder_add (labels, *part);
  }
  return g_strv_builder_end (labels);
}

gboolean
gst_cuda_vision_label_matches (const gchar *label, const gchar *name)
{
  g_auto (GStrv) names = NULL;

  if (strcmp (label, name) == 0)
    return TRUE;
  if (!strstr (label, name))
    return FALSE;
  names = gst_cuda_vision_labels_split (label);
  return g_strv_contains ((const gchar *const *) names, name);
}

gboolean
gst_cuda_vision_labels_choose (GStrv labels, const gchar *label)
{
  for (GStrv name = labels; *name; name++) {
    if (gst_cuda_vision_label_matches (label, *name))
      return TRUE;
  }
  return !labels[0];
}
