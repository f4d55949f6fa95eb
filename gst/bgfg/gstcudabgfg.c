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
 *     cudabgfg trigger=objects zones="door=0.1,0.2 0.4,0.2 0.4,0.9" ! fakesink
 * ]|
 */
#include "bgfg/gstcudabgfg.h"

#include "base/filter.h"
#include "base/settings.h"
#include "base/zones.h"
#include "bgfg/alpha.h"
#include "bgfg/empty-zones.h"
#include "bgfg/results.h"
#include "bgfg/trigger.h"
#include "meta/events.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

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
  GstCudaBgFgTrigger trigger;
  CuvMotion *motion;
  GstCudaBgFgResults *results;
  GstCudaBgFgEmptyZones empty_zones;
};

#define PROP_OUTPUT offsetof (GstCudaBgFg, wanted.output)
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
suits_video (
    GstCudaBgFg *self, const GstCudaBgFgSettings *settings, GError **error)
{
  return settings->output != CUV_OUTPUT_ALPHA ||
      gst_cuda_bg_fg_alpha_check (
          gst_cuda_vision_filter_get_info (&self->parent), error);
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
      cuv_subtractor_check (subtractor, error) &&
      (!self->subtractor || suits_video (self, &settings, error));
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
post_events (GstCudaBgFg *self, const CuvSubtraction *result,
    const CuvMovement *movement, CuvMoment now)
{
  static const CuvMaskSummary quiet;
  const CuvZones *zones = self->settings.subtractor.cleaner.zones;

  if (result->scene_changed)
    gst_cuda_vision_event_post (GST_BASE_TRANSFORM_SRC_PAD (self),
        gst_structure_new_empty ("scene-change"), now);
  if (!movement)
    cuv_motion_update (self->motion, &self->settings.motion, zones,
        result->is_warming_up ? &quiet : &result->summary, now);
  else if (!movement->is_old)
    cuv_motion_update_activity (
        self->motion, &self->settings.motion, zones, &movement->activity, now);
}

static gboolean
show (GstCudaBgFg *self, const CuvFrame *frame, const CuvMask *mask,
    GError **error)
{
  CuvOutput output = self->settings.output;
  CuvFrame target = output == CUV_OUTPUT_ALPHA
      ? gst_cuda_bg_fg_alpha_wrap (
            frame, gst_cuda_vision_filter_get_info (&self->parent))
      : *frame;

  return output == CUV_OUTPUT_INPUT ||
      cuv_subtractor_show (self->subtractor, &self->settings.subtractor, output,
          &target, mask, error);
}

static const CuvSubtraction *
subtract (GstCudaBgFg *self, const CuvMask *mask, CuvMoment now, GError **error)
{
  const CuvSubtractorSettings *settings = &self->settings.subtractor;
  const CuvFrame *frame = gst_cuda_vision_filter_map_picture (&self->parent,
      self->settings.output == CUV_OUTPUT_INPUT ? GST_CUDA_VISION_ACCESS_READ
                                                : GST_CUDA_VISION_ACCESS_WRITE,
      error);
  CuvBackend *backend = gst_cuda_vision_filter_get_backend (&self->parent);
  const CuvSubtraction *result;

  if (!frame)
    return NULL;
  if (!self->subtractor)
    self->subtractor = cuv_subtractor_new (backend);
  if (take_reset_request (self)) {
    cuv_subtractor_reset (self->subtractor);
    gst_cuda_bg_fg_trigger_forget (&self->trigger);
  }

  /* In this order, the host follows the objects while the GPU makes the mask.
   */
  if (!gst_cuda_bg_fg_trigger_start (
          &self->trigger, &self->settings, backend, frame, now, error) ||
      !cuv_subtractor_start (self->subtractor, settings, frame, mask, error) ||
      !gst_cuda_bg_fg_trigger_finish (
          &self->trigger, &self->settings, now, error))
    return NULL;
  gst_cuda_bg_fg_results_prepare (self->results, &self->settings);
  result = cuv_subtractor_finish (self->subtractor, settings, mask, error);
  return result && show (self, frame, mask, error) ? result : NULL;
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
  const CuvMovement *movement;
  CuvMask mask;
  gint factor;

  if (!refresh_settings (self, error) ||
      !suits_video (self, &self->settings, error))
    return FALSE;
  factor = (gint) self->settings.subtractor.downscale;
  mask_buffer =
      gst_cuda_vision_filter_new_mask (filter, CUV_DIV_UP (info->width, factor),
          CUV_DIV_UP (info->height, factor), &mask, error);
  result = mask_buffer ? subtract (self, &mask, now, error) : NULL;
  if (!result)
    return FALSE;

  if (result->restart_cause)
    GST_DEBUG_OBJECT (self, "the model starts anew at %" GST_TIME_FORMAT ": %s",
        GST_TIME_ARGS (now.timestamp), result->restart_cause);
  movement = self->trigger.movement;
  gst_cuda_bg_fg_empty_zones_warn (&self->empty_zones, GST_ELEMENT (self),
      &self->settings.subtractor.cleaner, &mask, movement != NULL);
  gst_cuda_bg_fg_results_attach_mask (
      buffer, info, &self->settings, mask_buffer, &mask, result);
  gst_cuda_bg_fg_results_attach_regions (self->results, buffer, info,
      &self->settings, &result->summary, movement, now.time);
  post_events (self, result, movement, now);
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
  gst_cuda_bg_fg_trigger_forget (&self->trigger);
  gst_cuda_bg_fg_results_forget (self->results);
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

static gboolean
wants_alpha (GstCudaBgFg *self)
{
  gboolean wanted;

  GST_OBJECT_LOCK (self);
  wanted = self->wanted.output == CUV_OUTPUT_ALPHA;
  GST_OBJECT_UNLOCK (self);
  return wanted;
}

static gboolean
gst_cuda_bg_fg_query (
    GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  if (!GST_BASE_TRANSFORM_CLASS (gst_cuda_bg_fg_parent_class)
           ->query (transform, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && direction == GST_PAD_SINK &&
      wants_alpha (GST_CUDA_BG_FG (transform)))
    gst_cuda_bg_fg_alpha_narrow_caps (transform->sinkpad, query);
  return TRUE;
}

static void
gst_cuda_bg_fg_release (GstCudaVisionFilter *filter)
{
  GstCudaBgFg *self = GST_CUDA_BG_FG (filter);

  g_clear_pointer (&self->subtractor, cuv_subtractor_free);
  gst_cuda_bg_fg_trigger_release (&self->trigger);
  gst_cuda_bg_fg_empty_zones_clear (&self->empty_zones);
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
  if (id == PROP_OUTPUT && wants_alpha (GST_CUDA_BG_FG (object)))
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (object));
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
  gst_cuda_bg_fg_results_free (self->results);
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
  GST_BASE_TRANSFORM_CLASS (klass)->query = gst_cuda_bg_fg_query;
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
  self->trigger.element = GST_ELEMENT (self);
  self->trigger.log = debug_category;
  self->motion = cuv_motion_new (post_motion, self);
  self->results = gst_cuda_bg_fg_results_new (GST_ELEMENT (self));
  gst_cuda_vision_settings_set_defaults (self);
}
