/* Puts passages and counts into GStreamer's structures. */
#include "track/reports.h"

#include <string.h>

#include "meta/counts.h"

GstStructure *
gst_cuda_vision_track_describe_passage (const CuvPassage *passage)
{
  static const struct
  {
    const gchar *name, *direction;
  } kinds[] = {
    [CUV_CROSSED_FORWARD] = { "line-crossed", "forward" },
    [CUV_CROSSED_BACKWARD] = { "line-crossed", "backward" },
    [CUV_ZONE_ENTERED] = { "zone-entered", NULL },
    [CUV_ZONE_DWELT_IN] = { "zone-dwell", NULL },
    [CUV_ZONE_LEFT] = { "zone-left", NULL },
  };
  const gchar *direction = kinds[passage->kind].direction;
  GstStructure *fields =
      gst_structure_new (kinds[passage->kind].name, direction ? "line" : "zone",
          G_TYPE_STRING, passage->place, "track-id", G_TYPE_UINT,
          passage->track_id, "label", G_TYPE_STRING, passage->label, NULL);

  if (direction)
    gst_structure_set (fields, "direction", G_TYPE_STRING, direction, NULL);
  else if (passage->kind != CUV_ZONE_ENTERED)
    gst_structure_set (
        fields, "duration", G_TYPE_UINT64, passage->duration, NULL);
  return fields;
}

void
gst_cuda_vision_track_counts_clear (GstCudaVisionTrackCounts *counts)
{
  g_clear_pointer (&counts->lines, cuv_zones_unref);
  g_clear_pointer (&counts->zones, cuv_zones_unref);
}

static guint64
look_up (const guint64 *numbers, const CuvZones *counted, const gchar *name)
{
  gint index = cuv_counter_find_name (counted, name);

  return index >= 0 ? numbers[index] : 0;
}

static void
take_child (GstStructure *parent, const gchar *name, GstStructure *child)
{
  gst_structure_set (parent, name, GST_TYPE_STRUCTURE, child, NULL);
  gst_structure_free (child);
}

GstStructure *
gst_cuda_vision_track_counts_describe (const GstCudaVisionTrackCounts *counts,
    const CuvZones *lines, const CuvZones *zones)
{
  GstStructure *all = gst_structure_new_empty ("counts");
  GstStructure *by_line = gst_structure_new_empty ("lines");
  GstStructure *by_zone = gst_structure_new_empty ("zones");

  for (guint i = 0; lines && i < lines->n_zones; i++) {
    const gchar *name = lines->zones[i].name;

    take_child (by_line, name,
        gst_structure_new ("line", "forward", G_TYPE_UINT64,
            look_up (counts->tally.forward, counts->lines, name), "backward",
            G_TYPE_UINT64,
            look_up (counts->tally.backward, counts->lines, name), NULL));
  }
  for (guint i = 0; zones && i < zones->n_zones; i++) {
    const gchar *name = zones->zones[i].name;

    gst_structure_set (by_zone, name, G_TYPE_UINT64,
        look_up (counts->tally.inside, counts->zones, name), NULL);
  }
  take_child (all, "lines", by_line);
  take_child (all, "zones", by_zone);
  return all;
}

void
gst_cuda_vision_track_counts_attach (
    const GstCudaVisionTrackCounts *counts, GstBuffer *buffer)
{
  GstCudaVisionCounts meta = { .lines = counts->lines->text,
    .zones = counts->zones->text,
    .n_lines = counts->lines->n_zones,
    .n_zones = counts->zones->n_zones };

  memcpy (meta.forward, counts->tally.forward, sizeof meta.forward);
  memcpy (meta.backward, counts->tally.backward, sizeof meta.backward);
  memcpy (meta.inside, counts->tally.inside, sizeof meta.inside);
  gst_cuda_vision_add_counts (buffer, &meta);
}
