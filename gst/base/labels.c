/* Reads a list of labels. */
#include "base/labels.h"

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
gst_cuda_vision_labels_choose (GStrv labels, const gchar *label)
{
  return !labels[0] || g_strv_contains ((const gchar *const *) labels, label);
}
