/**
 * SECTION:element-cudavisiongate
 *
 * Passes frames only while something happens, and gap events otherwise, so that
 * a costly element behind it rests. It never maps the picture.
 *
 * |[
 * gst-launch-1.0 filesrc location=door.mp4 ! decodebin ! cudabgfg \
 *     ! cudavisiongate keep-alive=5 ! cudahaardetect ! cudavisionjson \
 *     ! filesink location=door.ndjson
 * ]|
 */
#include "gate/gstcudavisiongate.h"

#include <gst/base/gstbasetransform.h>

#include "base/caps.h"
#include "base/clock.h"
#include "base/labels.h"
#include "base/settings.h"
#include "meta/events.h"
#include "meta/reader.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

typedef enum
{
  OPEN_ON_EVENT,
  OPEN_ON_OBJECTS,
} OpenOn;

G_DECLARE_FINAL_TYPE (GstCudaVisionGate, gst_cuda_vision_gate, GST,
    CUDA_VISION_GATE, GstBaseTransform)

struct _GstCudaVisionGate
{
  GstBaseTransform parent;

  /* Guarded by the object lock. */
  OpenOn open_on;
  gchar *labels;
  gdouble keep_alive;

  /* The streaming thread's. */
  GstVideoInfo info;
  GstCudaVisionClock clock;
  gint n_open_events;
  guint64
      quiet_since; /* the time of the last frame that passed, or the first */
  gboolean is_open;
};

G_DEFINE_TYPE (GstCudaVisionGate, gst_cuda_vision_gate, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (cudavisiongate, "cudavisiongate", GST_RANK_NONE,
    gst_cuda_vision_gate_get_type ());

static gboolean
has_object (GstCudaVisionGate *self, GstBuffer *frame, GStrv labels)
{
  g_autoptr (GArray) findings = gst_cuda_vision_read_findings (
      frame, self->info.width, self->info.height);

  for (guint i = 0; i < findings->len; i++) {
    const GstCudaVisionFinding *finding =
        &g_array_index (findings, GstCudaVisionFinding, i);

    if (!finding->is_warming_up &&
        gst_cuda_vision_labels_choose (labels, finding->label))
      return TRUE;
  }
  return FALSE;
}

static gboolean
lets_pass (GstCudaVisionGate *self, GstBuffer *frame)
{
  /* Timestamps are rounded, to a millisecond in some containers. */
  guint64 quiet = self->clock.now.time - self->quiet_since + GST_MSECOND;
  g_auto (GStrv) labels = NULL;
  gdouble keep_alive;
  gboolean is_open;

  GST_OBJECT_LOCK (self);
  if (self->open_on == OPEN_ON_OBJECTS)
    labels = gst_cuda_vision_labels_split (self->labels);
  keep_alive = self->keep_alive;
  GST_OBJECT_UNLOCK (self);

  is_open = labels ? has_object (self, frame, labels) : self->n_open_events > 0;
  if (is_open != self->is_open)
    GST_DEBUG_OBJECT (self, "%s at %" GST_TIME_FORMAT,
        is_open ? "opens" : "closes",
        GST_TIME_ARGS (self->clock.now.timestamp));
  self->is_open = is_open;
  return is_open ||
      (keep_alive > 0 && (gdouble) quiet >= keep_alive * GST_SECOND);
}

static GstFlowReturn
gst_cuda_vision_gate_transform_ip (
    GstBaseTransform *transform, GstBuffer *frame)
{
  GstCudaVisionGate *self = GST_CUDA_VISION_GATE (transform);
  gboolean is_first = self->clock.duration == 0;

  gst_cuda_vision_clock_advance (
      &self->clock, transform->sinkpad, frame, &self->info);
  if (is_first)
    self->quiet_since = self->clock.now.time;
  if (lets_pass (self, frame)) {
    self->quiet_since = self->clock.now.time;
    return GST_FLOW_OK;
  }
  gst_pad_push_event (transform->srcpad,
      gst_event_new_gap (GST_BUFFER_PTS_IS_VALID (frame)
              ? GST_BUFFER_PTS (frame)
              : self->clock.timestamp,
          self->clock.duration));
  return GST_BASE_TRANSFORM_FLOW_DROPPED;
}

static gboolean
gst_cuda_vision_gate_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstCudaVisionGate *self = GST_CUDA_VISION_GATE (transform);
  gint change = gst_cuda_vision_event_count_motion (event);

  /* The end of an event follows the flush that ended it. */
  if (!gst_cuda_vision_clock_take_event (&self->clock, event))
    self->n_open_events = 0;
  else if (change != 0)
    self->n_open_events = MAX (self->n_open_events + change, 0);
  return GST_BASE_TRANSFORM_CLASS (gst_cuda_vision_gate_parent_class)
      ->sink_event (transform, event);
}

static gboolean
gst_cuda_vision_gate_set_caps (
    GstBaseTransform *transform, GstCaps *caps, GstCaps *same)
{
  GST_INFO_OBJECT (transform, "negotiated %" GST_PTR_FORMAT, caps);
  return gst_video_info_from_caps (
      &GST_CUDA_VISION_GATE (transform)->info, caps);
}

static gboolean
gst_cuda_vision_gate_start (GstBaseTransform *transform)
{
  GstCudaVisionGate *self = GST_CUDA_VISION_GATE (transform);

  gst_cuda_vision_clock_init (&self->clock);
  self->n_open_events = 0;
  self->is_open = FALSE;
  return TRUE;
}

static void
gst_cuda_vision_gate_finalize (GObject *object)
{
  g_free (GST_CUDA_VISION_GATE (object)->labels);
  G_OBJECT_CLASS (gst_cuda_vision_gate_parent_class)->finalize (object);
}

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING (object, 0, GstCudaVisionGate, __VA_ARGS__)

static void
gst_cuda_vision_gate_class_init (GstCudaVisionGateClass *klass)
{
  static const GEnumValue causes[] = {
    { OPEN_ON_EVENT, "While a motion event is open", "event" },
    { OPEN_ON_OBJECTS, "Frames with an object", "objects" },
    { 0 },
  };
  GObjectClass *object = G_OBJECT_CLASS (klass);
  GstElementClass *element = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_cuda_vision_video_caps ();

  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudavisiongate", 0, "The gate for frames");
  object->finalize = gst_cuda_vision_gate_finalize;
  object->set_property = gst_cuda_vision_setting_set;
  object->get_property = gst_cuda_vision_setting_get;
  INSTALL (open_on, enum, "open-on", "Open on", "Which frames pass",
      g_enum_register_static ("GstCudaVisionGateOpenOn", causes),
      OPEN_ON_EVENT);
  INSTALL (labels, string, "labels", "Labels",
      "Comma-separated labels of the objects that count (empty is all)", "");
  INSTALL (keep_alive, double, "keep-alive", "Keep alive",
      "Seconds after which one frame passes anyway (0 is never)", 0, 86400, 0);

  gst_element_class_add_pad_template (element,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      element, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_element_class_set_static_metadata (element, "CUDA vision gate",
      "Filter/Video", "Passes frames only while something happens",
      "The gst-cudavision authors");

  transform->passthrough_on_same_caps = TRUE;
  transform->start = gst_cuda_vision_gate_start;
  transform->set_caps = gst_cuda_vision_gate_set_caps;
  transform->sink_event = gst_cuda_vision_gate_sink_event;
  transform->transform_ip = gst_cuda_vision_gate_transform_ip;
}

static void
gst_cuda_vision_gate_init (GstCudaVisionGate *self)
{
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), TRUE);
  gst_cuda_vision_settings_set_defaults (self);
}
