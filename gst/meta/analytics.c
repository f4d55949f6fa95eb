/* Writes GstAnalytics metadata. */
#include "config.h"

#include "meta/analytics.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>

/* The meta copies its matrix whenever it grows, and grows by its first size. */
#define ENTRIES_PER_STEP 64
#define BYTES_PER_STEP 4096

/* Neither a cascade nor a motion region comes with a probability. */
#define CONFIDENCE 1.0f

static GstAnalyticsRelationMeta *
ensure_meta (GstBuffer *buffer)
{
  GstAnalyticsRelationMetaInitParams sizes = { ENTRIES_PER_STEP,
    BYTES_PER_STEP };
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);

  if (meta)
    return meta;
  return gst_buffer_add_analytics_relation_meta_full (buffer, &sizes);
}

static void
add_object (GstBuffer *buffer, GQuark label, const GstCudaVisionObject *object)
{
  GstAnalyticsRelationMeta *meta = ensure_meta (buffer);
  GstAnalyticsODMtd detection;
  GstAnalyticsTrackingMtd track;

  gst_analytics_relation_meta_add_od_mtd (meta, label, object->x, object->y,
      object->width, object->height, CONFIDENCE, &detection);
  if (object->track_id == 0)
    return;
  /* An object does not say when its track began. */
  gst_analytics_relation_meta_add_tracking_mtd (
      meta, object->track_id, GST_CLOCK_TIME_NONE, &track);
  gst_analytics_tracking_mtd_update_last_seen (&track, GST_BUFFER_PTS (buffer));
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, track.id);
}
#endif

void
gst_cuda_vision_analytics_add_object (
    GstBuffer *buffer, GQuark label, const GstCudaVisionObject *object)
{
#ifdef HAVE_GST_ANALYTICS
  if (object->id < GST_CUDA_VISION_ANALYTICS_MAX_OBJECTS)
    add_object (buffer, label, object);
  else if (object->id == GST_CUDA_VISION_ANALYTICS_MAX_OBJECTS)
    GST_WARNING (
        "Objects from id %d on are left out of the GstAnalytics metadata",
        object->id);
#endif
}

void
gst_cuda_vision_analytics_add_mask (GstBuffer *buffer,
    const GstCudaVisionMask *mask, guint frame_width, guint frame_height,
    guint shadow_value)
{
#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
  guint values[] = { 0, 255, shadow_value };
  gsize n_values = shadow_value == 0 || shadow_value == 255 ? 2 : 3;
  GstAnalyticsSegmentationMtd segmentation;

  gst_analytics_relation_meta_add_segmentation_mtd (ensure_meta (buffer),
      gst_buffer_ref (mask->buffer), GST_SEGMENTATION_TYPE_SEMANTIC, n_values,
      values, 0, 0, frame_width, frame_height, &segmentation);
#endif
}
