/**
 * SECTION:element-cudavisiontrack
 *
 * Follows upstream objects through time, and replaces them by steady tracks.
 * Messages say when a track crosses a line, and when it enters, stays in and
 * leaves a zone. It never maps the picture, so CUDA frames stay on the GPU.
 *
 * |[
 * gst-launch-1.0 -m filesrc location=door.mp4 ! decodebin ! cudabgfg ! \
 *     cudavisiontrack lines="door=0.4,0 0.4,1" ! fakesink
 * ]|
 */
#include "track/gstcudavisiontrack.h"

#include <gst/base/gstbasetransform.h>

#include "base/caps.h"
#include "base/clock.h"
#include "base/settings.h"
#include "base/zones.h"
#include "memory/gpu.h"
#include "meta/events.h"
#include "track/objects.h"
#include "track/reports.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

#define LONGEST_TIME (7 * 24 * 3600.0) /* of any property, in seconds */

typedef struct
{
  gchar *labels;
  gdouble start_confidence;
  gdouble max_lost_time, max_still_time, dwell_time;
  CuvAnchor anchor;
} Settings;

G_DECLARE_FINAL_TYPE (GstCudaVisionTrack, gst_cuda_vision_track, GST,
    CUDA_VISION_TRACK, GstBaseTransform)

struct _GstCudaVisionTrack
{
  GstBaseTransform parent;

  /* Guarded by the object lock. */
  Settings settings;
  GstCudaVisionZonesProperty lines, zones;
  GstCudaVisionTrackCounts counts; /* only the streaming thread writes it */

  /* The streaming thread's. */
  GstVideoInfo info;
  GstCudaVisionClock clock;
  GstCudaVisionTrackObjects *objects;
  CuvFollower *follower;
  CuvCounter *counter;
  GQueue originals; /* of CUDA buffers whose shallow copies may be in use */
};

#define PROP_LINES offsetof (GstCudaVisionTrack, lines)
#define PROP_ZONES offsetof (GstCudaVisionTrack, zones)
#define PROP_COUNTS offsetof (GstCudaVisionTrack, counts)

#define parent_class gst_cuda_vision_track_parent_class
G_DEFINE_TYPE (
    GstCudaVisionTrack, gst_cuda_vision_track, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (cudavisiontrack, "cudavisiontrack", GST_RANK_NONE,
    gst_cuda_vision_track_get_type ());

/* Posts an error if a text is bad. */
static gboolean
take_shapes (GstCudaVisionTrack *self, CuvZones **lines, CuvZones **zones)
{
  GstElement *element = GST_ELEMENT (self);
  g_autoptr (GError) error = NULL;

  *lines = gst_cuda_vision_zones_take (element, &self->lines, &error);
  if (*lines)
    *zones = gst_cuda_vision_zones_take (element, &self->zones, &error);
  if (error)
    GST_ELEMENT_ERROR (
        self, RESOURCE, SETTINGS, ("%s", error->message), (NULL));
  return error == NULL;
}

/* Messages wait until `counts` includes them, as a handler may read it. */
static void
count (GstCudaVisionTrack *self, const CuvFollowerOutput *output)
{
  const GArray *passages =
      cuv_counter_update (self->counter, output, self->clock.now);
  const CuvCounterSettings *counted = cuv_counter_get_settings (self->counter);

  GST_OBJECT_LOCK (self);
  gst_cuda_vision_track_counts_clear (&self->counts);
  self->counts = (GstCudaVisionTrackCounts){ cuv_zones_ref (counted->lines),
    cuv_zones_ref (counted->zones), *cuv_counter_get_tally (self->counter) };
  GST_OBJECT_UNLOCK (self);

  for (guint i = 0; i < passages->len; i++) {
    const CuvPassage *passage = &g_array_index (passages, CuvPassage, i);
    GstStructure *fields = gst_cuda_vision_track_describe_passage (passage);

    GST_DEBUG_OBJECT (self, "%" GST_PTR_FORMAT, fields);
    gst_cuda_vision_event_post (
        GST_BASE_TRANSFORM_SRC_PAD (self), fields, passage->moment);
  }
}

/* No frame comes before @time. */
static void
wait_until (GstCudaVisionTrack *self, guint64 time)
{
  CuvFollowerOutput ended = cuv_follower_wait (self->follower, time);

  if (ended.n_tracks > 0)
    count (self, &ended);
}

static void
end_all_tracks (GstCudaVisionTrack *self)
{
  wait_until (self, G_MAXUINT64);
}

static gboolean
track_frame (GstCudaVisionTrack *self, GstBuffer *buffer)
{
  g_autoptr (CuvZones) lines = NULL;
  g_autoptr (CuvZones) zones = NULL;
  g_autofree gchar *labels = NULL;
  CuvFollowerInput input = { .width = self->info.width,
    .height = self->info.height,
    .moment = self->clock.now,
    .duration = self->clock.duration };
  CuvFollowerOutput output;
  Settings settings;

  if (!take_shapes (self, &lines, &zones))
    return FALSE;
  GST_OBJECT_LOCK (self);
  settings = self->settings;
  labels = g_strdup (settings.labels);
  GST_OBJECT_UNLOCK (self);

  input.max_lost_time =
      gst_cuda_vision_time_from_seconds (settings.max_lost_time);
  input.max_still_time =
      gst_cuda_vision_time_from_seconds (settings.max_still_time);
  gst_cuda_vision_track_objects_read (
      self->objects, buffer, labels, settings.start_confidence, &input);
  output = cuv_follower_update (self->follower, &input);
  gst_cuda_vision_track_objects_replace (
      self->objects, buffer, &input, &output);
  GST_LOG_OBJECT (self, "%u objects and %u tracks at %" GST_TIME_FORMAT,
      input.n_observations, output.n_tracks,
      GST_TIME_ARGS (GST_BUFFER_PTS (buffer)));

  cuv_counter_configure (self->counter,
      &(CuvCounterSettings){ lines, zones, input.width, input.height,
          settings.anchor,
          gst_cuda_vision_time_from_seconds (settings.dwell_time) });
  count (self, &output);
  gst_cuda_vision_track_counts_attach (&self->counts, buffer);
  return TRUE;
}

static GstFlowReturn
gst_cuda_vision_track_transform_ip (
    GstBaseTransform *transform, GstBuffer *buffer)
{
  GstCudaVisionTrack *self = GST_CUDA_VISION_TRACK (transform);

  if (!gst_cuda_vision_clock_advance (
          &self->clock, transform->sinkpad, buffer, &self->info))
    end_all_tracks (self);
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0) {
    wait_until (self, self->clock.now.time);
    return GST_FLOW_OK;
  }
  return track_frame (self, buffer) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static gboolean
gst_cuda_vision_track_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstCudaVisionTrack *self = GST_CUDA_VISION_TRACK (transform);
  gboolean flushes = GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP;
  gboolean ok;

  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
    wait_until (self, gst_cuda_vision_clock_find_gap_end (&self->clock, event));
  if (!gst_cuda_vision_clock_take_event (&self->clock, event) && !flushes)
    end_all_tracks (self);
  ok = GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (transform, event);
  /* Only now can the events that end here go downstream. */
  if (flushes)
    end_all_tracks (self);
  return ok;
}

static gboolean
gst_cuda_vision_track_set_caps (
    GstBaseTransform *transform, GstCaps *input, GstCaps *output)
{
  GstCudaVisionTrack *self = GST_CUDA_VISION_TRACK (transform);

  GST_INFO_OBJECT (self, "negotiated %" GST_PTR_FORMAT, input);
  return gst_video_info_from_caps (&self->info, input);
}

static GstFlowReturn
gst_cuda_vision_track_prepare_output_buffer (
    GstBaseTransform *transform, GstBuffer *input, GstBuffer **output)
{
  gst_cuda_vision_gpu_keep_original (
      &GST_CUDA_VISION_TRACK (transform)->originals, input);
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->prepare_output_buffer (transform, input, output);
}

static gboolean
gst_cuda_vision_track_start (GstBaseTransform *transform)
{
  GstCudaVisionTrack *self = GST_CUDA_VISION_TRACK (transform);
  g_autoptr (CuvZones) lines = NULL;
  g_autoptr (CuvZones) zones = NULL;

  if (!take_shapes (self, &lines, &zones))
    return FALSE;
  GST_OBJECT_LOCK (self);
  gst_cuda_vision_track_counts_clear (&self->counts);
  GST_OBJECT_UNLOCK (self);

  gst_cuda_vision_clock_init (&self->clock);
  self->objects = gst_cuda_vision_track_objects_new (GST_ELEMENT (self));
  self->follower = cuv_follower_new ();
  self->counter = cuv_counter_new ();
  return TRUE;
}

static gboolean
gst_cuda_vision_track_stop (GstBaseTransform *transform)
{
  GstCudaVisionTrack *self = GST_CUDA_VISION_TRACK (transform);

  if (self->follower)
    end_all_tracks (self);
  g_clear_pointer (&self->objects, gst_cuda_vision_track_objects_free);
  g_clear_pointer (&self->follower, cuv_follower_free);
  g_clear_pointer (&self->counter, cuv_counter_free);
  g_queue_clear_full (&self->originals, (GDestroyNotify) gst_buffer_unref);
  return TRUE;
}

static void
gst_cuda_vision_track_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_LINES)
    gst_cuda_vision_zones_set (object, id, value, pspec, cuv_zones_parse_lines);
  else if (id == PROP_ZONES)
    gst_cuda_vision_zones_set (object, id, value, pspec, cuv_zones_parse);
  else
    gst_cuda_vision_setting_set (object, id, value, pspec);
}

static void
gst_cuda_vision_track_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCudaVisionTrack *self = GST_CUDA_VISION_TRACK (object);

  if (id == PROP_LINES || id == PROP_ZONES) {
    gst_cuda_vision_zones_get (object, id, value);
  } else if (id == PROP_COUNTS) {
    GST_OBJECT_LOCK (self);
    g_value_take_boxed (value,
        gst_cuda_vision_track_counts_describe (
            &self->counts, self->lines.zones, self->zones.zones));
    GST_OBJECT_UNLOCK (self);
  } else {
    gst_cuda_vision_setting_get (object, id, value, pspec);
  }
}

static void
gst_cuda_vision_track_finalize (GObject *object)
{
  GstCudaVisionTrack *self = GST_CUDA_VISION_TRACK (object);

  g_free (self->settings.labels);
  gst_cuda_vision_zones_clear (&self->lines);
  gst_cuda_vision_zones_clear (&self->zones);
  gst_cuda_vision_track_counts_clear (&self->counts);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

#define INSTALL(field, type, ...) \
  GST_CUDA_VISION_INSTALL_SETTING (klass, \
      offsetof (GstCudaVisionTrack, settings), Settings, field, type, \
      __VA_ARGS__)

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue anchors[] = {
    { CUV_ANCHOR_BOTTOM, "The middle of the box's bottom", "bottom" },
    { CUV_ANCHOR_CENTER, "The centre of the box", "center" },
    { 0 },
  };

  INSTALL (labels, string, "labels", "Labels",
      "Comma-separated labels to follow (empty is all)", "");
  INSTALL (start_confidence, double, "start-confidence", "Start confidence",
      "A detection with less confidence continues a track, but starts none", 0,
      1, 0.5);
  INSTALL (max_lost_time, double, "max-lost-time", "Longest lost time",
      "Seconds for which an unseen track can be taken up again", 0,
      LONGEST_TIME, 2);
  INSTALL (max_still_time, double, "max-still-time", "Longest still time",
      "Seconds for which a track is kept that has stood still until it faded "
      "into the background",
      0, LONGEST_TIME, 30);
  INSTALL (anchor, enum, "anchor", "Anchor",
      "The point of a box that crosses lines and enters zones",
      g_enum_register_static ("GstCudaVisionTrackAnchor", anchors),
      CUV_ANCHOR_BOTTOM);
  INSTALL (dwell_time, double, "dwell-time", "Dwell time",
      "Seconds in a zone after which zone-dwell is posted (0 is never)", 0,
      LONGEST_TIME, 0);
  g_object_class_install_property (klass, PROP_LINES,
      g_param_spec_string ("lines", "Lines",
          "Polylines at which to count, in coordinates from 0 to 1, as in "
          "\"gate=0.4,0 0.4,1; ...\"",
          "", GST_CUDA_VISION_SETTING_FLAGS));
  g_object_class_install_property (klass, PROP_ZONES,
      g_param_spec_string ("zones", "Zones",
          "Polygons whose visits are timed, in coordinates from 0 to 1, as in "
          "\"door=0.1,0.2 0.4,0.2 0.4,0.9; ...\"",
          "", GST_CUDA_VISION_SETTING_FLAGS));
  g_object_class_install_property (klass, PROP_COUNTS,
      g_param_spec_boxed ("counts", "Counts",
          "Crossings of each line by direction, and the tracks now in each "
          "zone",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_cuda_vision_track_class_init (GstCudaVisionTrackClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);
  GstElementClass *element = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_cuda_vision_video_caps ();

  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudavisiontrack", 0, "Tracks, crossings and visits");
  object->set_property = gst_cuda_vision_track_set_property;
  object->get_property = gst_cuda_vision_track_get_property;
  object->finalize = gst_cuda_vision_track_finalize;
  install_properties (object);

  gst_element_class_add_pad_template (element,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      element, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_element_class_set_static_metadata (element, "CUDA vision tracker",
      "Filter/Analyzer/Video",
      "Follows objects, counts them over lines and times them in zones",
      "The gst-cudavision authors");

  transform->start = gst_cuda_vision_track_start;
  transform->stop = gst_cuda_vision_track_stop;
  transform->set_caps = gst_cuda_vision_track_set_caps;
  transform->sink_event = gst_cuda_vision_track_sink_event;
  transform->prepare_output_buffer =
      gst_cuda_vision_track_prepare_output_buffer;
  transform->transform_ip = gst_cuda_vision_track_transform_ip;
}

static void
gst_cuda_vision_track_init (GstCudaVisionTrack *self)
{
  /* Or the flag would be gone from the empty buffers that stand for gaps. */
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
  gst_cuda_vision_settings_set_defaults (self);
}
