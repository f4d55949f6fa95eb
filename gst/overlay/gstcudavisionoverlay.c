/**
 * SECTION:element-cudavisionoverlay
 *
 * Paints what upstream elements found: it tints the foreground, draws zones,
 * lines, trails and labels, and outlines or redacts objects.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! cudabgfg ! cudavisionoverlay \
 *     ! videoconvert ! autovideosink
 * gst-launch-1.0 v4l2src ! videoconvert ! cudahaardetect hold-time=0.2 \
 *     ! cudavisionoverlay redact=blur ! videoconvert ! autovideosink
 * ]|
 */
#include "config.h"

#include "overlay/gstcudavisionoverlay.h"

#include "base/labels.h"
#include "base/settings.h"
#include "base/upstream.h"
#include "meta/meta.h"
#include "meta/reader.h"
#include "overlay/lookout.h"
#include "overlay/marks.h"
#include "overlay/redaction.h"
#include "overlay/sketch.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

struct _GstCudaVisionOverlay
{
  GstCudaVisionFilter parent;
  GstCudaVisionOverlaySettings settings;

  /* The streaming thread's. */
  CuvPainter *painter;
  GstCudaVisionSketch *sketch;
  GPtrArray *upstream; /* GstCudaVisionLinks */
  GstCudaVisionRedactor redactor;
  gboolean has_warned_of_move, has_warned_of_text;
};

#define parent_class gst_cuda_vision_overlay_parent_class
G_DEFINE_TYPE (
    GstCudaVisionOverlay, gst_cuda_vision_overlay, GST_TYPE_CUDA_VISION_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudavisionoverlay, "cudavisionoverlay",
    GST_RANK_NONE, GST_TYPE_CUDA_VISION_OVERLAY);

static void
watch_upstream (GstCudaVisionOverlay *self)
{
  g_clear_pointer (&self->upstream, g_ptr_array_unref);
  self->upstream =
      gst_cuda_vision_lookout_start (GST_BASE_TRANSFORM_SINK_PAD (self));
}

static void
warn_of_move (GstCudaVisionOverlay *self, GstBuffer *buffer)
{
  GstCudaVisionMove move;

  if (self->has_warned_of_move || !gst_cuda_vision_get_move (buffer, 0, &move))
    return;
  self->has_warned_of_move = TRUE;
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("What was found may be drawn in the wrong place: %s after the analysis. "
       "Put it before the analysis or after cudavisionoverlay.",
          move.cause),
      (NULL));
}

static void
warn_of_missing_text (GstCudaVisionOverlay *self)
{
#ifndef HAVE_PANGO
  if (!self->has_warned_of_text)
    GST_ELEMENT_WARNING (self, CORE, MISSING_PLUGIN,
        ("show-labels draws nothing, as the plugin was built without Pango"),
        (NULL));
  self->has_warned_of_text = TRUE;
#endif
}

static GArray *
read_chosen (GstBuffer *buffer, const GstVideoInfo *info, GStrv labels)
{
  GArray *findings =
      gst_cuda_vision_read_findings (buffer, info->width, info->height);
  GstCudaVisionFinding *items = (GstCudaVisionFinding *) findings->data;
  guint n_chosen = 0;

  if (!labels[0])
    return findings;
  for (guint i = 0; i < findings->len; i++) {
    if (gst_cuda_vision_labels_choose (labels, items[i].label))
      items[n_chosen++] = items[i];
  }
  return g_array_set_size (findings, n_chosen);
}

static void
add_outlines (const GArray *findings, GArray *boxes)
{
  for (guint i = 0; i < findings->len; i++) {
    const GstCudaVisionFinding *finding =
        &g_array_index (findings, GstCudaVisionFinding, i);
    CuvPaintedBox box = { finding->box, cuv_label_color (finding->label) };

    g_array_append_val (boxes, box);
  }
}

static gboolean
choose_mask (GstCudaVisionOverlay *self, GstBuffer *buffer,
    CuvPainting *painting, GError **error)
{
  GstCudaVisionMask mask;

  if (!gst_cuda_vision_get_mask (buffer, &mask) || mask.foreground_ratio <= 0)
    return TRUE;
  painting->mask = gst_cuda_vision_filter_map_mask (&self->parent, error);
  return painting->mask != NULL;
}

static gboolean
is_blank (const CuvPainting *painting)
{
  return !painting->mask && painting->n_figures == 0 &&
      painting->n_strokes == 0 && painting->n_boxes == 0 &&
      painting->n_captions == 0;
}

static gboolean
paint (GstCudaVisionOverlay *self, const CuvPainting *painting, GError **error)
{
  const CuvFrame *frame;

  if (!self->painter)
    self->painter = cuv_painter_new (
        gst_cuda_vision_filter_get_backend (&self->parent), error);
  if (!self->painter)
    return FALSE;
  /* Mapping for writing copies a picture that another branch holds too. */
  if (is_blank (painting))
    return TRUE;

  frame = gst_cuda_vision_filter_map_picture (
      &self->parent, GST_CUDA_VISION_ACCESS_WRITE, error);
  return frame && cuv_painter_paint (self->painter, frame, painting, error);
}

static gboolean
draw_and_redact (GstCudaVisionOverlay *self, GstBuffer *buffer,
    const GstCudaVisionOverlaySettings *settings, GStrv labels, GError **error)
{
  const GstVideoInfo *info = gst_cuda_vision_filter_get_info (&self->parent);
  gboolean redacts = settings->redact != CUV_REDACT_NONE;
  gboolean outlines = !redacts && settings->show_boxes;
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (CuvPaintedBox));
  g_autoptr (GArray) chosen =
      outlines || settings->show_labels || settings->show_trails
      ? read_chosen (buffer, info, labels)
      : NULL;
  GstCudaVisionRedactionJob redaction = { GST_ELEMENT (self), buffer, info,
    settings, labels, self->upstream };
  GstCudaVisionSketchJob sketching = { buffer, info,
    gst_cuda_vision_filter_get_time (&self->parent), settings, chosen };
  CuvPainting painting = { .redaction = settings->redact };

  if (outlines)
    add_outlines (chosen, boxes);
  if ((redacts &&
          !gst_cuda_vision_redactor_choose (
              &self->redactor, &redaction, boxes, error)) ||
      (settings->show_mask && !choose_mask (self, buffer, &painting, error)) ||
      !gst_cuda_vision_sketch_draw (self->sketch, &sketching, &painting, error))
    return FALSE;
  /* Redacted boxes have passed a stricter test. */
  if (!redacts || !is_blank (&painting))
    warn_of_move (self, buffer);
  painting.boxes = (const CuvPaintedBox *) boxes->data;
  painting.n_boxes = boxes->len;
  return paint (self, &painting, error);
}

static gboolean
gst_cuda_vision_overlay_process (
    GstCudaVisionFilter *filter, GstBuffer *buffer, GError **error)
{
  GstCudaVisionOverlay *self = GST_CUDA_VISION_OVERLAY (filter);
  g_auto (GStrv) labels = NULL;
  GstCudaVisionOverlaySettings settings;

  GST_OBJECT_LOCK (self);
  settings = self->settings;
  labels = gst_cuda_vision_labels_split (g_steal_pointer (&settings.labels));
  GST_OBJECT_UNLOCK (self);

  if (gst_cuda_vision_upstream_is_outdated (self->upstream))
    watch_upstream (self);
  if (settings.show_labels)
    warn_of_missing_text (self);
  if (!draw_and_redact (self, buffer, &settings, labels, error))
    return FALSE;
  if (settings.drop_mask)
    gst_cuda_vision_drop_mask (buffer);
  return TRUE;
}

/* Downstream elements start first, so the watches are there before any frame.
 */
static gboolean
gst_cuda_vision_overlay_prepare (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaVisionOverlay *self = GST_CUDA_VISION_OVERLAY (filter);

  self->has_warned_of_move = self->has_warned_of_text = FALSE;
  watch_upstream (self);
  return TRUE;
}

static gboolean
gst_cuda_vision_overlay_stop (GstBaseTransform *transform)
{
  GstCudaVisionOverlay *self = GST_CUDA_VISION_OVERLAY (transform);

  g_clear_pointer (&self->upstream, g_ptr_array_unref);
  gst_cuda_vision_redactor_clear (&self->redactor);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->stop (transform);
}

/* A new stream may come through a pad that is new itself. */
static gboolean
gst_cuda_vision_overlay_sink_event (
    GstBaseTransform *transform, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START ||
      GST_EVENT_TYPE (event) == GST_EVENT_CAPS ||
      GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    watch_upstream (GST_CUDA_VISION_OVERLAY (transform));
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (transform, event);
}

static void
gst_cuda_vision_overlay_interrupt (GstCudaVisionFilter *filter)
{
  gst_cuda_vision_sketch_interrupt (GST_CUDA_VISION_OVERLAY (filter)->sketch);
}

static void
gst_cuda_vision_overlay_release (GstCudaVisionFilter *filter)
{
  GstCudaVisionOverlay *self = GST_CUDA_VISION_OVERLAY (filter);

  g_clear_pointer (&self->painter, cuv_painter_free);
}

static void
gst_cuda_vision_overlay_finalize (GObject *object)
{
  GstCudaVisionOverlay *self = GST_CUDA_VISION_OVERLAY (object);

  g_free (self->settings.labels);
  gst_cuda_vision_sketch_free (self->sketch);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cuda_vision_overlay_class_init (GstCudaVisionOverlayClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstCudaVisionFilterClass *filter_class = GST_CUDA_VISION_FILTER_CLASS (klass);

  object_class->set_property = gst_cuda_vision_setting_set;
  object_class->get_property = gst_cuda_vision_setting_get;
  object_class->finalize = gst_cuda_vision_overlay_finalize;
  gst_cuda_vision_overlay_settings_install (
      object_class, offsetof (GstCudaVisionOverlay, settings));
  gst_cuda_vision_marks_register ();

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "CUDA vision overlay", "Filter/Effect/Video",
      "Draws the foreground, zones, lines and objects, or redacts the objects",
      "The gst-cudavision authors");

  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cuda_vision_overlay_stop;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event =
      gst_cuda_vision_overlay_sink_event;
  filter_class->prepare = gst_cuda_vision_overlay_prepare;
  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudavisionoverlay", 0, "Drawing and redaction");
  filter_class->log = debug_category;
  filter_class->process = gst_cuda_vision_overlay_process;
  filter_class->interrupt = gst_cuda_vision_overlay_interrupt;
  filter_class->release = gst_cuda_vision_overlay_release;
}

static void
gst_cuda_vision_overlay_init (GstCudaVisionOverlay *self)
{
  self->sketch = gst_cuda_vision_sketch_new ();
  gst_cuda_vision_settings_set_defaults (self);
}
