/* Warns of zones that can have no effect at the mask's size. */
#pragma once

#include <gst/gst.h>

#include "mask/cleaner.h"

/* What was looked at last. Starts zeroed. */
typedef struct
{
  CuvZones *zones, *ignored;
  gint width, height;
} GstCudaBgFgEmptyZones;

/* Does nothing unless the zones or the size are new. With @finds_objects,
 * events do not depend on the mask. */
void gst_cuda_bg_fg_empty_zones_warn (GstCudaBgFgEmptyZones *self,
    GstElement *element, const CuvCleanerSettings *settings,
    const CuvMask *mask, gboolean finds_objects);
void gst_cuda_bg_fg_empty_zones_clear (GstCudaBgFgEmptyZones *self);
