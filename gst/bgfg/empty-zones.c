/* Warns of zones that cover no pixel of the mask. */
#include "bgfg/empty-zones.h"

#include "mask/zone-map.h"

static void
warn (GstElement *element, const gchar *kind, const CuvZones *zones,
    const CuvZones *ignored, const CuvMask *mask, const gchar *loss)
{
  guint32 empty =
      cuv_zone_map_find_empty (zones, ignored, mask->width, mask->height);

  for (guint i = 0; i < zones->n_zones; i++) {
    if (empty >> i & 1)
      GST_ELEMENT_WARNING (element, RESOURCE, SETTINGS,
          ("%s \"%s\" covers no pixel of the %dx%d mask%s, so %s.", kind,
              zones->zones[i].name, mask->width, mask->height,
              ignored && ignored->n_zones > 0 ? " that is not ignored" : "",
              loss),
          (NULL));
  }
}

void
gst_cuda_bg_fg_empty_zones_warn (GstCudaBgFgEmptyZones *self,
    GstElement *element, const CuvCleanerSettings *settings,
    const CuvMask *mask, gboolean finds_objects)
{
  const gchar *loss =
      finds_objects ? "it counts only for events" : "it has no effect";

  if (self->zones == settings->zones &&
      self->ignored == settings->ignore_zones && self->width == mask->width &&
      self->height == mask->height)
    return;
  gst_cuda_bg_fg_empty_zones_clear (self);
  *self = (GstCudaBgFgEmptyZones){ cuv_zones_ref (settings->zones),
    cuv_zones_ref (settings->ignore_zones), mask->width, mask->height };
  warn (element, "Zone", self->zones, self->ignored, mask, loss);
  warn (element, "Ignored zone", self->ignored, NULL, mask, loss);
}

void
gst_cuda_bg_fg_empty_zones_clear (GstCudaBgFgEmptyZones *self)
{
  g_clear_pointer (&self->zones, cuv_zones_unref);
  g_clear_pointer (&self->ignored, cuv_zones_unref);
}
