/* Turns text into a property's value, or into an error that helps. */
#include "common/properties.h"

#include "device/error.h"

static gchar *
list_nicks (const GEnumClass *choices)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < choices->n_values; i++) {
    if (i > 0)
      g_string_append (list, i + 1 < choices->n_values ? ", " : " or ");
    g_string_append (list, choices->values[i].value_nick);
  }
  return g_string_free (list, FALSE);
}

static gchar *
describe_values (GParamSpec *property)
{
  if (G_IS_PARAM_SPEC_ENUM (property))
    return list_nicks (G_PARAM_SPEC_ENUM (property)->enum_class);
  if (G_IS_PARAM_SPEC_BOOLEAN (property))
    return g_strdup ("true or false");
  if (G_IS_PARAM_SPEC_INT (property))
    return g_strdup_printf ("a whole number from %d to %d",
        G_PARAM_SPEC_INT (property)->minimum,
        G_PARAM_SPEC_INT (property)->maximum);
  if (G_IS_PARAM_SPEC_UINT (property))
    return g_strdup_printf ("a whole number from %u to %u",
        G_PARAM_SPEC_UINT (property)->minimum,
        G_PARAM_SPEC_UINT (property)->maximum);
  if (G_IS_PARAM_SPEC_DOUBLE (property))
    return g_strdup_printf (
        "a number from %.10g to %.10g, with a decimal point",
        G_PARAM_SPEC_DOUBLE (property)->minimum,
        G_PARAM_SPEC_DOUBLE (property)->maximum);
  return g_strdup ("UTF-8 text");
}

static gboolean
read_value (GParamSpec *property, const gchar *text, GValue *value)
{
  g_autofree gchar *bare = g_strstrip (g_strdup (text));

  g_value_init (value, property->value_type);
  /* GStreamer would take quotes and backslashes out of a string. */
  if (G_VALUE_HOLDS_STRING (value)) {
    g_value_set_string (value, text);
    return g_utf8_validate (text, -1, NULL);
  }
  return *bare && gst_value_deserialize (value, bare) &&
      !g_param_value_validate (property, value);
}

gboolean
cuv_set_property (
    GstElement *element, const gchar *name, const gchar *text, GError **error)
{
  const gchar *factory = GST_OBJECT_NAME (gst_element_get_factory (element));
  GParamSpec *property =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!property || !(property->flags & G_PARAM_WRITABLE) ||
      property->owner_type == GST_TYPE_OBJECT) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NOT_FOUND,
        "There is no setting \"%s\"; \"gst-inspect-1.0 %s\" lists them", name,
        factory);
    return FALSE;
  }
  if (!read_value (property, text, &value)) {
    g_autofree gchar *values = describe_values (property);

    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "%s must be %s, not \"%s\"", name, values, text);
    return FALSE;
  }
  g_object_set_property (G_OBJECT (element), name, &value);
  return TRUE;
}

GStrv
cuv_split_assignment (const gchar *text, GError **error)
{
  GStrv pair;

  if (!strchr (text, '=')) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "--set takes PROPERTY=VALUE, not \"%s\"", text);
    return NULL;
  }
  pair = g_strsplit (text, "=", 2);
  g_strstrip (pair[0]);
  return pair;
}
