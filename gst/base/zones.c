/* Reads and writes the properties that hold zones or lines. */
#include "base/zones.h"

void
gst_cuda_vision_zones_clear (GstCudaVisionZonesProperty *property)
{
  g_clear_pointer (&property->zones, cuv_zones_unref);
  g_clear_pointer (&property->bad_text, g_free);
  g_clear_error (&property->problem);
}

void
gst_cuda_vision_zones_set (GObject *element, guint offset, const GValue *value,
    GParamSpec *pspec, CuvZones *(*parse) (const gchar *text, GError **error))
{
  GstCudaVisionZonesProperty *property = G_STRUCT_MEMBER_P (element, offset);
  const gchar *text = g_value_get_string (value);
  g_autoptr (GError) problem = NULL;
  CuvZones *zones = parse (text, &problem);
  gboolean keeps_old;

  g_prefix_error (&problem, "Bad %s: ", pspec->name);
  GST_OBJECT_LOCK (element);
  keeps_old = problem && GST_STATE (element) >= GST_STATE_PAUSED;
  if (!keeps_old) {
    gst_cuda_vision_zones_clear (property);
    *property = (GstCudaVisionZonesProperty){ .name = pspec->name,
      .zones = zones,
      .bad_text = zones ? NULL : g_strdup (text),
      .problem = g_steal_pointer (&problem) };
  }
  GST_OBJECT_UNLOCK (element);

  if (keeps_old)
    GST_ELEMENT_WARNING (element, RESOURCE, SETTINGS,
        ("%s. The earlier %s stay.", problem->message,
            parse == cuv_zones_parse ? "zones" : "lines"),
        (NULL));
}

void
gst_cuda_vision_zones_get (GObject *element, guint offset, GValue *value)
{
  const GstCudaVisionZonesProperty *property =
      G_STRUCT_MEMBER_P (element, offset);

  GST_OBJECT_LOCK (element);
  g_value_set_string (
      value, property->zones ? property->zones->text : property->bad_text);
  GST_OBJECT_UNLOCK (element);
}

CuvZones *
gst_cuda_vision_zones_take (
    GstElement *element, GstCudaVisionZonesProperty *property, GError **error)
{
  CuvZones *zones = NULL;
  const gchar *name;
  gboolean warns;

  GST_OBJECT_LOCK (element);
  if (property->problem)
    g_propagate_error (error, g_error_copy (property->problem));
  else
    zones = cuv_zones_ref (property->zones);
  name = property->name;
  warns = zones && zones->doubt && !property->has_warned &&
      GST_STATE (element) >= GST_STATE_PAUSED;
  property->has_warned |= warns;
  GST_OBJECT_UNLOCK (element);

  if (warns)
    GST_ELEMENT_WARNING (element, RESOURCE, SETTINGS,
        ("Doubtful %s: %s.", name, zones->doubt), (NULL));
  return zones;
}
