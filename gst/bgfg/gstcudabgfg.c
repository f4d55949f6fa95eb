/**
 * SECTION:element-cudabgfg
 *
 * Separates foreground from background. The mask and the largest moving regions
 * travel with each frame as metadata, and `motion` and `scene-change` messages
 * say when something happens.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! cudabgfg output=mask ! \
 *     videoconvert ! autovideosink
 * gst-launch-1.0 -m filesrc location=door.mp4 ! parsebin ! nvh264dec ! \
 *     cudabgfg zones="door=0.1,0.2 0.4,0.2 0.4,0.9" ! fakesink
 * ]|
 */
#include "bgfg/gstcudabgfg.h"

#include "bgfg/settings.h"
#include "meta/analytics.h"
#include "base/filter.h"
#include "meta/meta.h"
#include "base/settings.h"
#include "base/zones.h"
#include "meta/events.h"
#include "track/tracker.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

#define MOST_BLANK_OBJECTS 256

G_DECLARE_FINAL_TYPE (
    GstCudaBgFg, gst_cuda_bg_fg, GST, CUDA_BG_FG, GstCudaVisionFilter)

struct _GstCudaBgFg
{
  GstCudaVisionFilter parent;

  /* Guarded by the object lock. */
  GstCudaBgFgSettings wanted;
  GstCudaVisionZonesProperty zones, ignore_zones;
  gboolean must_reset;

  /* The streaming thread's. */
  GstCudaBgFgSettings settings; /* the last that were good */
  gboolean has_warned; /* about the settings that are wanted now */
  CuvSubtractor *subtractor;
  CuvMotion *motion;
  CuvTracker *tracker;
  GPtrArray *blank_objects;
};

#define PROP_ZONES offsetof (GstCudaBgFg, zones)
#define PROP_IGNORE_ZONES offsetof (GstCudaBgFg, ignore_zones)

G_DEFINE_TYPE (GstCudaBgFg, gst_cuda_bg_fg, GST_TYPE_CUDA_VISION_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudabgfg, "cudabgfg", GST_RANK_NONE, gst_cuda_bg_fg_get_type ());

static void
post_motion (
    gpointer self, const gchar *zone, gboolean begins, CuvMoment moment)
{
  gst_cuda_vision_event_post (GST_BASE_TRANSFORM_SRC_PAD (self),
      gst_structure_new ("motion", begins ? "motion_begin" : "motion_finished",
          G_TYPE_UINT64, moment.timestamp, "zone", G_TYPE_STRING, zone, NULL),
      moment);
}

static void
drop_zones (GstCudaBgFgSettings *settings)
{
  g_clear_pointer (&settings->subtractor.cleaner.zones, cuv_zones_unref);
  g_clear_pointer (&settings->subtractor.cleaner.ignore_zones, cuv_zones_unref);
}

static gboolean
take_settings (GstCudaBgFg *self, GError **error)
{
  GstCudaBgFgSettings settings;
  CuvSubtractorSettings *subtractor = &settings.subtractor;
  gboolean ok;

  GST_OBJECT_LOCK (self);
  settings = self->wanted;
  GST_OBJECT_UNLOCK (self);

  subtractor->method = gst_cuda_bg_fg_settings_get_method (&settings);
  subtractor->cleaner.zones =
      gst_cuda_vision_zones_take (GST_ELEMENT (self), &self->zones, error);
  if (subtractor->cleaner.zones)
    subtractor->cleaner.ignore_zones = gst_cuda_vision_zones_take (
        GST_ELEMENT (self), &self->ignore_zones, error);
  ok = subtractor->cleaner.ignore_zones &&
      cuv_subtractor_check (subtractor, error);
  drop_zones (ok ? &self->settings : &settings);
  if (ok)
    self->settings = settings;
  return ok;
}

/* Properties are set one at a time, so between two of them they may contradict
 * each other. That must not stop a running camera. */
static gboolean
refresh_settings (GstCudaBgFg *self, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (!self->subtractor)
    return take_settings (self, error);
  if (!take_settings (self, &problem) && !self->has_warned)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("%s. The earlier settings stay.", problem->message), (NULL));
  self->has_warned = problem != NULL;
  return TRUE;
}

static gboolean
take_reset_request (GstCudaBgFg *self)
{
  gboolean requested;

  GST_OBJECT_LOCK (self);
  requested = self->must_reset;
  self->must_reset = FALSE;
  GST_OBJECT_UNLOCK (self);
  return requested;
}

static void
attach_mask (GstCudaBgFg *self, GstBuffer *buffer, GstBuffer *mask_buffer,
    const CuvMask *mask, const CuvSubtraction *result)
{
  const CuvCleanerSettings *cleaner = &self->settings.subtractor.cleaner;
  const GstVideoInfo *info = gst_cuda_vision_filter_get_info (&self->parent);
  const CuvCoverage *whole = &result->summary.whole;
  GstCudaVisionMask fields = {
    .buffer = mask_buffer,
    .width = mask->width,
    .height = mask->height,
    .stride = mask->stride,
    .foreground_ratio = (gdouble) whole->foreground / MAX (whole->watched, 1),
    .warming_up = result->is_warming_up,
  };

  gst_cuda_vision_set_mask (
      buffer, &fields, cleaner->zones->text, cleaner->ignore_zones->text);
  gst_cuda_vision_analytics_add_mask (buffer, &fields, info->width,
      info->height,
      self->settings.subtractor.model.detect_shadows ? cleaner->shadow_value
                                                     : 0);
}

static CuvRect
enlarge_box (CuvRect box, gint factor, const GstVideoInfo *info)
{
  box.x *= factor;
  box.y *= factor;
  box.width = MIN (box.width * factor, info->width - box.x);
  box.height = MIN (box.height * factor, info->height - box.y);
  return box;
}

static void
attach_regions (GstCudaBgFg *self, GstBuffer *buffer,
    const CuvMaskSummary *summary, guint64 time)
{
  const GstVideoInfo *info = gst_cuda_vision_filter_get_info (&self->parent);
  guint factor = self->settings.subtractor.downscale;
  g_autofree CuvRect *boxes = g_new (CuvRect, summary->n_regions);
  g_autofree GstCudaVisionObject *objects =
      g_new (GstCudaVisionObject, summary->n_regions);
  const GArray *tracks;

  for (guint i = 0; i < summary->n_regions; i++) {
    CuvRect box = enlarge_box (summary->regions[i].box, (gint) factor, info);

    boxes[i] = box;
    objects[i] = (GstCudaVisionObject){ GST_CUDA_VISION_MOTION_LABEL, box.x,
      box.y, box.width, box.height, .parent_id = -1,
      .area = MIN (summary->regions[i].area * factor * factor,
          (guint) (box.width * box.height)) };
  }
  tracks =
      cuv_tracker_update (self->tracker, boxes, summary->n_regions, time, 0);
  for (guint i = 0; i < tracks->len; i++) {
    const CuvTrack *track = &g_array_index (tracks, CuvTrack, i);

    if (track->source >= 0)
      objects[track->source].track_id = track->track_id;
  }
  gst_cuda_vision_append_prepared_objects (buffer, info->width, info->height,
      objects, summary->n_regions, self->blank_objects);
}

static void
post_events (GstCudaBgFg *self, const CuvSubtraction *result, CuvMoment now)
{
  static const CuvMaskSummary quiet;

  if (result->scene_changed)
    gst_cuda_vision_event_post (GST_BASE_TRANSFORM_SRC_PAD (self),
        gst_structure_new_empty ("scene-change"), now);
  cuv_motion_update (self->motion, &self->settings.motion,
      self->settings.subtractor.cleaner.zones,
      result->is_warming_up ? &quiet : &result->summary, now);
}

static const CuvSubtraction *
subtract (GstCudaBgFg *self, const CuvMask *mask, GError **error)
{
  const CuvSubtractorSettings *settings = &self->settings.subtractor;
  CuvOutput output = self->settings.output;
  const CuvFrame *frame = gst_cuda_vision_filter_map_picture (&self->parent,
      output == CUV_OUTPUT_INPUT ? GST_CUDA_VISION_ACCESS_READ
                                 : GST_CUDA_VISION_ACCESS_WRITE,
      error);
  const CuvSubtraction *result;

  if (!frame)
    return NULL;
  if (!self->subtractor)
    self->subtractor =
        cuv_subtractor_new (gst_cuda_vision_filter_get_backend (&self->parent));
  if (take_reset_request (self))
    cuv_subtractor_reset (self->subtractor);

  if (!cuv_subtractor_start (self->subtractor, settings, frame, mask, error))
    return NULL;
  gst_cuda_vision_prepare_objects (self->blank_objects,
      GST_CUDA_VISION_MOTION_LABEL,
      MIN (settings->cleaner.max_regions, MOST_BLANK_OBJECTS));
  result = cuv_subtractor_finish (self->subtractor, settings, mask, error);
  if (result && output != CUV_OUTPUT_INPUT &&
      !cuv_subtractor_show (
          self->subtractor, settings, output, frame, mask, error))
    return NULL;
  return result;
}

static gboolean
gst_cuda_bg_fg_process (
    GstCudaVisionFilter *filter, GstBuffer *buffer, GError **error)
{
  GstCudaBgFg *self = GST_CUDA_BG_FG (filter);
  const GstVideoInfo *info = gst_cuda_vision_filter_get_info (filter);
  CuvMoment now = gst_cuda_vision_filter_get_clock (filter)->now;
  g_autoptr (GstBuffer) mask_buffer = NULL;
  const CuvSubtraction *result;
  CuvMask mask;
  gint factor;

  if (!refresh_settings (self, error))
    return FALSE;
  factor = (gint) self->settings.subtractor.downscale;
  mask_buffer =
      gst_cuda_vision_filter_new_mask (filter, CUV_DIV_UP (info->width, factor),
          CUV_DIV_UP (info->height, factor), &mask, error);
  result = mask_buffer ? subtract (self, &mask, error) : NULL;
  if (!result)
    return FALSE;

  attach_mask (self, buffer, mask_buffer, &mask, result);
  attach_regions (self, buffer, &result->summary, now.time);
  post_events (self, result, now);
  return TRUE;
}

static gboolean
gst_cuda_bg_fg_prepare (GstCudaVisionFilter *filter, GError **error)
{
  return take_settings (GST_CUDA_BG_FG (filter), error);
}

static void
gst_cuda_bg_fg_interrupt (GstCudaVisionFilter *filter)
{
  GstCudaBgFg *self = GST_CUDA_BG_FG (filter);

  cuv_motion_close (self->motion);
  cuv_tracker_forget (self->tracker);
}

static gboolean
gst_cuda_bg_fg_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstCudaBgFg *self = GST_CUDA_BG_FG (transform);

  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
    cuv_motion_skip_to (self->motion, &self->settings.motion,
        gst_cuda_vision_clock_find_gap_end (
            gst_cuda_vision_filter_get_clock (&self->parent), event));
  return GST_BASE_TRANSFORM_CLASS (gst_cuda_bg_fg_parent_class)
      ->sink_event (transform, event);
}

static void
gst_cuda_bg_fg_release (GstCudaVisionFilter *filter)
{
  g_clear_pointer (&GST_CUDA_BG_FG (filter)->subtractor, cuv_subtractor_free);
}

static void
gst_cuda_bg_fg_reset (GstCudaBgFg *self)
{
  GST_OBJECT_LOCK (self);
  self->must_reset = TRUE;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cuda_bg_fg_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_ZONES || id == PROP_IGNORE_ZONES)
    gst_cuda_vision_zones_set (object, id, value, pspec, cuv_zones_parse);
  else
    gst_cuda_vision_setting_set (object, id, value, pspec);
}

static void
gst_cuda_bg_fg_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_ZONES || id == PROP_IGNORE_ZONES)
    gst_cuda_vision_zones_get (object, id, value);
  else
    gst_cuda_vision_setting_get (object, id, value, pspec);
}

static void
gst_cuda_bg_fg_finalize (GObject *object)
{
  GstCudaBgFg *self = GST_CUDA_BG_FG (object);

  gst_cuda_vision_zones_clear (&self->zones);
  gst_cuda_vision_zones_clear (&self->ignore_zones);
  drop_zones (&self->settings);
  cuv_motion_free (self->motion);
  cuv_tracker_free (self->tracker);
  g_ptr_array_unref (self->blank_objects);
  G_OBJECT_CLASS (gst_cuda_bg_fg_parent_class)->finalize (object);
}

static void
gst_cuda_bg_fg_class_init (GstCudaBgFgClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);
  GstCudaVisionFilterClass *filter = GST_CUDA_VISION_FILTER_CLASS (klass);

  object->set_property = gst_cuda_bg_fg_set_property;
  object->get_property = gst_cuda_bg_fg_get_property;
  object->finalize = gst_cuda_bg_fg_finalize;
  gst_cuda_bg_fg_settings_install (object, offsetof (GstCudaBgFg, wanted));
  g_object_class_install_property (object, PROP_ZONES,
      g_param_spec_string ("zones", "Zones",
          "Polygons to watch, in coordinates from 0 to 1, as in "
          "\"door=0.1,0.2 0.4,0.2 0.4,0.9; ...\" (empty is the whole frame)",
          "", GST_CUDA_VISION_SETTING_FLAGS));
  g_object_class_install_property (object, PROP_IGNORE_ZONES,
      g_param_spec_string ("ignore-zones", "Ignored zones",
          "Polygons not to watch, written like zones", "",
          GST_CUDA_VISION_SETTING_FLAGS));

  /**
   * GstCudaBgFg::reset:
   *
   * Forgets the model before the next frame.
   */
  g_signal_new_class_handler ("reset", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (gst_cuda_bg_fg_reset),
      NULL, NULL, NULL, G_TYPE_NONE, 0);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "CUDA background subtraction", "Filter/Analyzer/Video",
      "Separates foreground from background, and reports motion",
      "The gst-cudavision authors");

  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_cuda_bg_fg_sink_event;
  filter->prepare = gst_cuda_bg_fg_prepare;
  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudabgfg", 0, "Background subtraction");
  filter->log = debug_category;
  filter->process = gst_cuda_bg_fg_process;
  filter->interrupt = gst_cuda_bg_fg_interrupt;
  filter->release = gst_cuda_bg_fg_release;
}

static void
gst_cuda_bg_fg_init (GstCudaBgFg *self)
{
  self->motion = cuv_motion_new (post_motion, self);
  self->tracker = cuv_tracker_new ();
  self->blank_objects =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_structure_free);
  gst_cuda_vision_settings_set_defaults (self);
}
