/* Fields by their names, without GLib's lock. Before GStreamer 1.26 each name
 * is looked up under one lock for the whole process, and with many cameras the
 * plugin then spends a fifth of its time on waiting for it. */
#include "meta/fields.h"

#include <gobject/gvaluecollector.h>

#if !GST_CHECK_VERSION(1, 26, 0)
#define KNOWN_NAMES 127

static GQuark
find_quark (const gchar *name)
{
  static _Thread_local struct
  {
    const gchar *name;
    GQuark quark;
  } known[KNOWN_NAMES];
  gsize place = GPOINTER_TO_SIZE (name) % KNOWN_NAMES;

  if (known[place].name != name) {
    known[place].name = name;
    known[place].quark = g_quark_from_string (name);
  }
  return known[place].quark;
}
#endif

const GValue *
gst_cuda_vision_get_field (const GstStructure *fields, const gchar *name)
{
#if GST_CHECK_VERSION(1, 26, 0)
  return gst_structure_get_value (fields, name);
#else
  return gst_structure_id_get_value (fields, find_quark (name));
#endif
}

void
gst_cuda_vision_take_field (
    GstStructure *fields, const gchar *name, GValue *value)
{
#if GST_CHECK_VERSION(1, 26, 0)
  gst_structure_take_value (fields, name, value);
#else
  gst_structure_id_take_value (fields, find_quark (name), value);
#endif
}

void
gst_cuda_vision_set_fields (GstStructure *fields, ...)
{
  const gchar *name;
  va_list arguments;

  va_start (arguments, fields);
  while ((name = va_arg (arguments, const gchar *))) {
    GType type = va_arg (arguments, GType);
    GValue value = G_VALUE_INIT;
    gchar *problem = NULL;

    G_VALUE_COLLECT_INIT (&value, type, arguments, 0, &problem);
    g_assert (problem == NULL);
    gst_cuda_vision_take_field (fields, name, &value);
  }
  va_end (arguments);
}

gboolean
gst_cuda_vision_get_uint_field (
    const GstStructure *fields, const gchar *name, guint *number)
{
  const GValue *value = gst_cuda_vision_get_field (fields, name);

  if (!value || !G_VALUE_HOLDS_UINT (value))
    return FALSE;
  *number = g_value_get_uint (value);
  return TRUE;
}
