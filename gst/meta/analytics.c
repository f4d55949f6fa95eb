/* Writes and reads GstAnalytics metadata. */
#include "config.h"

#include "meta/analytics.h"

#include <math.h>
#include <string.h>

#include "meta/standard.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>

/* The meta copies its matrix whenever it grows, and grows by its first size. */
#define ENTRIES_PER_STEP 64
#define BYTES_PER_ENTRY 64
#define BYTES_PER_STEP (ENTRIES_PER_STEP * BYTES_PER_ENTRY)

/* Neither a cascade nor a motion region comes with a probability. */
#define NO_CONFIDENCE 1.0f

static GstAnalyticsRelationMeta *
ensure_meta (GstBuffer *buffer, guint n_objects)
{
  /* A detection and a track for each. */
  gsize n_entries = CLAMP (2 * (gsize) n_objects, ENTRIES_PER_STEP,
      2 * GST_CUDA_VISION_ANALYTICS_MAX_OBJECTS);
  GstAnalyticsRelationMetaInitParams sizes = { n_entries,
    n_entries * BYTES_PER_ENTRY };
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);

  if (meta)
    return meta;
  return gst_buffer_add_analytics_relation_meta_full (buffer, &sizes);
}

static void
add_object (GstBuffer *buffer, GQuark label, const GstCudaVisionFinding *object,
    guint64 track_base, guint n_expected)
{
  GstAnalyticsRelationMeta *meta = ensure_meta (buffer, n_expected);
  GstAnalyticsODMtd detection;
  GstAnalyticsTrackingMtd track;

  gst_analytics_relation_meta_add_od_mtd (meta, label, object->box.x,
      object->box.y, object->box.width, object->box.height,
      object->has_confidence ? (gfloat) object->confidence : NO_CONFIDENCE,
      &detection);
  if (object->track_id == 0)
    return;
  /* An object does not say when its track began. */
  gst_analytics_relation_meta_add_tracking_mtd (
      meta, track_base + object->track_id, GST_CLOCK_TIME_NONE, &track);
  gst_analytics_tracking_mtd_update_last_seen (&track, GST_BUFFER_PTS (buffer));
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, track.id);
}
#endif

void
gst_cuda_vision_analytics_add_object (GstBuffer *buffer, GQuark label,
    const GstCudaVisionFinding *object, guint64 track_base, guint n_expected)
{
#ifdef HAVE_GST_ANALYTICS
  if (object->id < GST_CUDA_VISION_ANALYTICS_MAX_OBJECTS)
    add_object (buffer, label, object, track_base, n_expected);
  else if (object->id == GST_CUDA_VISION_ANALYTICS_MAX_OBJECTS)
    GST_WARNING (
        "Objects from id %d on are left out of the GstAnalytics metadata",
        object->id);
#endif
}

gboolean
gst_cuda_vision_analytics_has_tracks (GstBuffer *buffer)
{
#ifdef HAVE_GST_ANALYTICS
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsTrackingMtd track;
  gpointer state = NULL;

  return meta &&
      gst_analytics_relation_meta_iterate (
          meta, &state, gst_analytics_tracking_mtd_get_mtd_type (), &track);
#else
  return FALSE;
#endif
}

#ifdef HAVE_GST_ANALYTICS
/* The upright box around a turned one. */
static CuvRect
locate (GstAnalyticsODMtd *detection)
{
  CuvRect box;
  gfloat angle = 0, confidence;
  gdouble width, height, across, down;

#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_od_mtd_get_oriented_location (
      detection, &box.x, &box.y, &box.width, &box.height, &angle, &confidence);
#else
  gst_analytics_od_mtd_get_location (
      detection, &box.x, &box.y, &box.width, &box.height, &confidence);
#endif
  box.width = MAX (box.width, 0);
  box.height = MAX (box.height, 0);
  if (angle == 0 || !isfinite (angle))
    return box;
  width = MIN (box.width, G_MAXINT16);
  height = MIN (box.height, G_MAXINT16);
  across = ceil (
      (width * fabsf (cosf (angle)) + height * fabsf (sinf (angle)) - width) /
      2);
  down = ceil (
      (height * fabsf (cosf (angle)) + width * fabsf (sinf (angle)) - height) /
      2);
  return (CuvRect){ CLAMP (box.x, G_MININT16, G_MAXINT16) - (gint) across,
    CLAMP (box.y, G_MININT16, G_MAXINT16) - (gint) down,
    (gint) (width + 2 * across), (gint) (height + 2 * down) };
}
#endif

void
gst_cuda_vision_analytics_list (GstBuffer *buffer, GArray *boxes)
{
#ifdef HAVE_GST_ANALYTICS
  GType api = GST_ANALYTICS_RELATION_META_API_TYPE;
  gpointer metas = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta_filtered (buffer, &metas, api))) {
    GstAnalyticsODMtd detection;
    gpointer state = NULL;

    while (
        gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta,
            &state, gst_analytics_od_mtd_get_mtd_type (), &detection)) {
      GQuark label = gst_analytics_od_mtd_get_obj_type (&detection);
      GstCudaVisionStandardBox box = {
        .label = label ? g_quark_to_string (label) : "",
        .box = locate (&detection),
        .id = (gint) detection.id,
        .analytics = meta,
      };

      g_array_append_val (boxes, box);
    }
  }
#endif
}

gint
gst_cuda_vision_analytics_describe (
    const GstCudaVisionStandardBox *box, GstCudaVisionFinding *finding)
{
#ifdef HAVE_GST_ANALYTICS
  GstAnalyticsODMtd detection = { box->id,
    (GstAnalyticsRelationMeta *) box->analytics };
  GstAnalyticsMtd related;
  GstClockTime first_seen, last_seen;
  gfloat confidence;
  gboolean lost;
  guint64 track_id;

  if (gst_analytics_od_mtd_get_confidence_lvl (&detection, &confidence))
    gst_cuda_vision_finding_offer_confidence (finding, confidence);
  if (finding->track_id == 0 &&
      gst_analytics_relation_meta_get_direct_related (detection.meta,
          detection.id, GST_ANALYTICS_REL_TYPE_ANY,
          gst_analytics_tracking_mtd_get_mtd_type (), NULL, &related) &&
      gst_analytics_tracking_mtd_get_info (
          &related, &track_id, &first_seen, &last_seen, &lost))
    finding->track_id = (guint) track_id;
  if (gst_analytics_relation_meta_get_direct_related (detection.meta,
          detection.id, GST_ANALYTICS_REL_TYPE_IS_PART_OF,
          gst_analytics_od_mtd_get_mtd_type (), NULL, &related))
    return (gint) related.id;
#endif
  return -1;
}

#if defined(HAVE_GST_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
#define HAVE_SEGMENTATION

static GQuark
own_mask_quark (void)
{
  return g_quark_from_static_string ("GstCudaVisionMask");
}

static gboolean
is_own_mask (GstAnalyticsMtd *entry)
{
  g_autoptr (GstBuffer) mask = NULL;
  guint width, height;
  gint x, y;

  if (gst_analytics_mtd_get_mtd_type (entry) !=
      gst_analytics_segmentation_mtd_get_mtd_type ())
    return FALSE;
  mask =
      gst_analytics_segmentation_mtd_get_mask (entry, &x, &y, &width, &height);
  return gst_mini_object_get_qdata (
             GST_MINI_OBJECT (mask), own_mask_quark ()) != NULL;
}

/* As GstAnalytics copies an entry of any type to another buffer. */
static void
copy_entry (
    GstBuffer *buffer, GstAnalyticsMtd *entry, GstAnalyticsRelationMeta *to)
{
  const GstAnalyticsMtdImpl *type =
      GSIZE_TO_POINTER (gst_analytics_mtd_get_mtd_type (entry));
  gsize size = gst_analytics_mtd_get_size (entry);
  GstMetaTransformCopy whole = { FALSE, 0, -1 };
  GstAnalyticsMtd copy;

  memcpy (gst_analytics_relation_meta_add_mtd (to, type, size, &copy),
      gst_analytics_relation_meta_get_mtd_data (entry->meta, entry->id), size);
  if (type->mtd_meta_transform)
    type->mtd_meta_transform (
        buffer, &copy, buffer, _gst_meta_transform_copy, &whole);
}
#endif

/* An entry cannot be removed, so the others move to a new meta. */
void
gst_cuda_vision_analytics_drop_masks (GstBuffer *buffer)
{
#ifdef HAVE_SEGMENTATION
  GstAnalyticsRelationMeta *old =
      gst_buffer_get_analytics_relation_meta (buffer);
  g_autoptr (GArray) kept =
      g_array_new (FALSE, FALSE, sizeof (GstAnalyticsMtd));
  GstAnalyticsRelationMeta *meta = NULL;
  GstAnalyticsMtd entry, *entries;
  gpointer state = NULL;

  while (old &&
      gst_analytics_relation_meta_iterate (
          old, &state, GST_ANALYTICS_MTD_TYPE_ANY, &entry)) {
    /* An entry that a scaler could not move has no type. */
    if (gst_analytics_mtd_get_mtd_type (&entry) && !is_own_mask (&entry))
      g_array_append_val (kept, entry);
  }
  if (!old || kept->len == gst_analytics_relation_get_length (old))
    return;
  entries = (GstAnalyticsMtd *) kept->data;
  /* The usual function would return the old meta. */
  if (kept->len > 0)
    meta = (GstAnalyticsRelationMeta *) gst_buffer_add_meta (buffer,
        GST_ANALYTICS_RELATION_META_INFO,
        &(GstAnalyticsRelationMetaInitParams){ kept->len, BYTES_PER_STEP });
  for (guint i = 0; i < kept->len; i++)
    copy_entry (buffer, &entries[i], meta);
  for (guint from = 0; from < kept->len; from++) {
    for (guint to = 0; to < kept->len; to++) {
      GstAnalyticsRelTypes relation = gst_analytics_relation_meta_get_relation (
          old, entries[from].id, entries[to].id);

      if (relation != GST_ANALYTICS_REL_TYPE_NONE)
        gst_analytics_relation_meta_set_relation (meta, relation, from, to);
    }
  }
  gst_buffer_remove_meta (buffer, (GstMeta *) old);
#endif
}

void
gst_cuda_vision_analytics_add_mask (GstBuffer *buffer,
    const GstCudaVisionMask *mask, guint frame_width, guint frame_height,
    guint shadow_value)
{
#ifdef HAVE_SEGMENTATION
  guint values[] = { 0, 255, shadow_value };
  gsize n_values = shadow_value == 0 || shadow_value == 255 ? 2 : 3;
  GstAnalyticsSegmentationMtd segmentation;

  if (!mask->buffer)
    return;
  gst_mini_object_set_qdata (
      GST_MINI_OBJECT (mask->buffer), own_mask_quark (), mask->buffer, NULL);
  gst_analytics_relation_meta_add_segmentation_mtd (ensure_meta (buffer, 0),
      gst_buffer_ref (mask->buffer), GST_SEGMENTATION_TYPE_SEMANTIC, n_values,
      values, 0, 0, frame_width, frame_height, &segmentation);
#endif
}
