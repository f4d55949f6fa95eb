/* Reads and writes the properties that are plain fields. */
#include "base/settings.h"

void
gst_cuda_vision_setting_set (
    GObject *object, guint offset, const GValue *value, GParamSpec *pspec)
{
  gpointer field = G_STRUCT_MEMBER_P (object, offset);

  GST_OBJECT_LOCK (object);
  switch (G_TYPE_FUNDAMENTAL (pspec->value_type)) {
    case G_TYPE_BOOLEAN:
      *(gboolean *) field = g_value_get_boolean (value);
      break;
    case G_TYPE_INT:
      *(gint *) field = g_value_get_int (value);
      break;
    case G_TYPE_UINT:
      *(guint *) field = g_value_get_uint (value);
      break;
    case G_TYPE_DOUBLE:
      *(gdouble *) field = g_value_get_double (value);
      break;
    case G_TYPE_ENUM:
      *(gint *) field = g_value_get_enum (value);
      break;
    case G_TYPE_STRING:
      g_free (*(gchar **) field);
      *(gchar **) field = g_value_dup_string (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, offset, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

void
gst_cuda_vision_setting_get (
    GObject *object, guint offset, GValue *value, GParamSpec *pspec)
{
  gpointer field = G_STRUCT_MEMBER_P (object, offset);

  GST_OBJECT_LOCK (object);
  switch (G_TYPE_FUNDAMENTAL (pspec->value_type)) {
    case G_TYPE_BOOLEAN:
      g_value_set_boolean (value, *(gboolean *) field);
      break;
    case G_TYPE_INT:
      g_value_set_int (value, *(gint *) field);
      break;
    case G_TYPE_UINT:
      g_value_set_uint (value, *(guint *) field);
      break;
    case G_TYPE_DOUBLE:
      g_value_set_double (value, *(gdouble *) field);
      break;
    case G_TYPE_ENUM:
      g_value_set_enum (value, *(gint *) field);
      break;
    case G_TYPE_STRING:
      g_value_set_string (value, *(gchar **) field);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, offset, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

void
gst_cuda_vision_settings_set_defaults (gpointer element)
{
  guint n_properties;
  g_autofree GParamSpec **properties = g_object_class_list_properties (
      G_OBJECT_GET_CLASS (element), &n_properties);

  for (guint i = 0; i < n_properties; i++) {
    if (properties[i]->owner_type == G_OBJECT_TYPE (element) &&
        (properties[i]->flags & G_PARAM_WRITABLE))
      g_object_set_property (element, properties[i]->name,
          g_param_spec_get_default_value (properties[i]));
  }
}
