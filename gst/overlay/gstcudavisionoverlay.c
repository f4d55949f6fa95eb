/**
 * SECTION:element-cudavisionoverlay
 *
 * Paints what upstream elements found: it tints the foreground, outlines zones,
 * and outlines or redacts objects.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! cudabgfg ! cudavisionoverlay \
 *     ! videoconvert ! autovideosink
 * gst-launch-1.0 v4l2src ! videoconvert ! cudahaardetect hold-time=0.2 \
 *     ! cudavisionoverlay redact=blur ! videoconvert ! autovideosink
 * ]|
 */
#include "overlay/gstcudavisionoverlay.h"

#include <math.h>

#include "meta/meta.h"
#include "meta/reader.h"
#include "base/settings.h"
#include "paint/painter.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

#define MAX_REDACT_MARGIN 10.0
#define ZONE_COLOR 0xffffff
#define IGNORED_ZONE_COLOR 0xff8040

typedef struct
{
  gboolean show_mask, show_boxes, show_zones;
  CuvRedaction redact;
  gdouble redact_margin;
  gchar *labels;
} Settings;

struct _GstCudaVisionOverlay
{
  GstCudaVisionFilter parent;
  Settings settings;

  CuvPainter *painter;
  /* Those of the last mask, kept to spare parsing. */
  CuvZones *zones, *ignored_zones;
  CuvFigure figures[2];
  gchar *unknown_labels; /* of the last frame, so as to warn once */
};

G_DEFINE_TYPE (
    GstCudaVisionOverlay, gst_cuda_vision_overlay, GST_TYPE_CUDA_VISION_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudavisionoverlay, "cudavisionoverlay",
    GST_RANK_NONE, GST_TYPE_CUDA_VISION_OVERLAY);

static GType
register_redaction_type (void)
{
  static const GEnumValue values[] = {
    { CUV_REDACT_NONE, "Leave objects visible", "none" },
    { CUV_REDACT_BLUR, "Blur objects", "blur" },
    { CUV_REDACT_MOSAIC, "Replace objects with a few large cells", "mosaic" },
    { CUV_REDACT_FILL, "Cover objects with black", "fill" },
    { 0, NULL, NULL },
  };

  return g_enum_register_static ("GstCudaVisionRedaction", values);
}

/* The names in the `labels` property, without blanks around them. */
static GStrv
split_labels (const gchar *text)
{
  g_auto (GStrv) parts = g_strsplit (text ? text : "", ",", -1);
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();

  for (gchar **part = parts; *part; part++) {
    if (*g_strstrip (*part))
      g_strv_builder_add (labels, *part);
  }
  return g_strv_builder_end (labels);
}

static CuvRect
grow_box (const GstCudaVisionObject *object, gdouble margin)
{
  gint across = (gint) ceil (object->width * margin);
  gint down = (gint) ceil (object->height * margin);

  return (CuvRect){ (gint) object->x - across, (gint) object->y - down,
    (gint) object->width + 2 * across, (gint) object->height + 2 * down };
}

static gboolean
is_chosen (GStrv labels, const gchar *label)
{
  return !labels[0] || g_strv_contains ((const gchar *const *) labels, label);
}

/* Those of @labels that are not among @searched, with commas between them. */
static gchar *
join_unknown (GStrv labels, GStrv searched)
{
  GString *unknown = g_string_new (NULL);

  for (GStrv label = labels; searched && *label; label++) {
    if (!g_strv_contains ((const gchar *const *) searched, *label))
      g_string_append_printf (
          unknown, "%s%s", unknown->len ? ", " : "", *label);
  }
  return g_string_free (unknown, FALSE);
}

static void
warn_of_unknown_labels (
    GstCudaVisionOverlay *self, GstBuffer *buffer, GStrv labels)
{
  g_auto (GStrv) searched = gst_cuda_vision_read_labels (buffer);
  g_autofree gchar *before = self->unknown_labels;
  g_autofree gchar *known = NULL;

  self->unknown_labels = join_unknown (labels, searched);
  if (!*self->unknown_labels || g_strcmp0 (self->unknown_labels, before) == 0)
    return;
  known = g_strjoinv (", ", searched);
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("Nothing labelled \"%s\" is redacted, as upstream elements search only "
       "for \"%s\". Correct the labels property, or add a cudahaardetect.",
          self->unknown_labels, known),
      (NULL));
}

/* Appends the objects that are to be outlined or redacted to @boxes. */
static gboolean
choose_boxes (GstCudaVisionFilter *filter, GstBuffer *buffer,
    const Settings *settings, GStrv labels, GArray *boxes, GError **error)
{
  const GstVideoInfo *info = gst_cuda_vision_filter_get_info (filter);
  gboolean redacting = settings->redact != CUV_REDACT_NONE;
  g_autoptr (GArray) objects = NULL;

  if (!redacting && !settings->show_boxes)
    return TRUE;
  objects = gst_cuda_vision_read_objects (buffer, info->width, info->height);
  if (redacting &&
      (!objects || objects->len < gst_cuda_vision_get_n_objects (buffer))) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "Cannot redact a frame whose objects meta is missing or unreadable. "
        "Put cudahaardetect or cudabgfg before cudavisionoverlay.");
    return FALSE;
  }
  if (redacting && is_chosen (labels, GST_CUDA_VISION_MOTION_LABEL) &&
      gst_cuda_vision_is_warming_up (buffer)) {
    CuvPaintedBox whole = { .box = { 0, 0, info->width, info->height } };

    g_array_append_val (boxes, whole);
    return TRUE;
  }
  for (guint i = 0; objects && i < objects->len; i++) {
    const GstCudaVisionObject *object =
        &g_array_index (objects, GstCudaVisionObject, i);
    CuvPaintedBox box = {
      grow_box (object, redacting ? settings->redact_margin : 0),
      cuv_label_color (object->label),
    };

    if (is_chosen (labels, object->label))
      g_array_append_val (boxes, box);
  }
  return TRUE;
}

/* Makes @kept the zones in the mask meta's @field, and a figure if there are
 * any. */
static gboolean
choose_zones (GstCudaVisionOverlay *self, GstBuffer *buffer, const gchar *field,
    CuvZones **kept, guint32 color, CuvPainting *painting, GError **error)
{
  const gchar *text = gst_structure_get_string (
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_MASK_META_NAME),
      field);

  if (!text || !*text)
    return TRUE;
  if (!*kept || g_strcmp0 (text, (*kept)->text) != 0) {
    g_clear_pointer (kept, cuv_zones_unref);
    *kept = cuv_zones_parse (text, error);
    if (!*kept)
      return FALSE;
  }
  painting->figures = self->figures;
  if ((*kept)->n_zones > 0)
    self->figures[painting->n_figures++] = (CuvFigure){ *kept, color, FALSE };
  return TRUE;
}

static gboolean
choose_mask_and_zones (GstCudaVisionOverlay *self, GstBuffer *buffer,
    const Settings *settings, CuvPainting *painting, GError **error)
{
  GstCudaVisionMask mask;

  if (!gst_cuda_vision_get_mask (buffer, &mask))
    return TRUE;
  if (settings->show_mask && mask.foreground_ratio > 0) {
    painting->mask = gst_cuda_vision_filter_map_mask (&self->parent, error);
    if (!painting->mask)
      return FALSE;
  }
  return !settings->show_zones ||
      (choose_zones (self, buffer, "ignore-zones", &self->ignored_zones,
           IGNORED_ZONE_COLOR, painting, error) &&
          choose_zones (self, buffer, "zones", &self->zones, ZONE_COLOR,
              painting, error));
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
  if (!painting->mask && painting->n_figures == 0 && painting->n_boxes == 0)
    return TRUE;

  frame = gst_cuda_vision_filter_map_picture (
      &self->parent, GST_CUDA_VISION_ACCESS_WRITE, error);
  return frame && cuv_painter_paint (self->painter, frame, painting, error);
}

static gboolean
gst_cuda_vision_overlay_process (
    GstCudaVisionFilter *filter, GstBuffer *buffer, GError **error)
{
  GstCudaVisionOverlay *self = GST_CUDA_VISION_OVERLAY (filter);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (CuvPaintedBox));
  g_auto (GStrv) labels = NULL;
  CuvPainting painting = { 0 };
  Settings settings;

  GST_OBJECT_LOCK (self);
  settings = self->settings;
  labels = split_labels (g_steal_pointer (&settings.labels));
  GST_OBJECT_UNLOCK (self);

  if (settings.redact != CUV_REDACT_NONE)
    warn_of_unknown_labels (self, buffer, labels);
  if (!choose_boxes (filter, buffer, &settings, labels, boxes, error) ||
      !choose_mask_and_zones (self, buffer, &settings, &painting, error))
    return FALSE;
  painting.boxes = (const CuvPaintedBox *) boxes->data;
  painting.n_boxes = boxes->len;
  painting.redaction = settings.redact;
  return paint (self, &painting, error);
}

static gboolean
gst_cuda_vision_overlay_prepare (GstCudaVisionFilter *filter, GError **error)
{
  g_clear_pointer (&GST_CUDA_VISION_OVERLAY (filter)->unknown_labels, g_free);
  return TRUE;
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
  g_free (self->unknown_labels);
  g_clear_pointer (&self->zones, cuv_zones_unref);
  g_clear_pointer (&self->ignored_zones, cuv_zones_unref);
  G_OBJECT_CLASS (gst_cuda_vision_overlay_parent_class)->finalize (object);
}

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING (klass, 0, GstCudaVisionOverlay, __VA_ARGS__)

static void
install_properties (GObjectClass *klass)
{
  INSTALL (settings.show_mask, boolean, "show-mask", "Show mask",
      "Tint the foreground", TRUE);
  INSTALL (settings.show_boxes, boolean, "show-boxes", "Show boxes",
      "Outline objects, in one colour for each label, unless they are "
      "redacted",
      TRUE);
  INSTALL (settings.show_zones, boolean, "show-zones", "Show zones",
      "Outline zones in white and ignored zones in orange", TRUE);
  INSTALL (settings.redact, enum, "redact", "Redact",
      "How to hide objects. A frame without objects meta is then an error",
      register_redaction_type (), CUV_REDACT_NONE);
  INSTALL (settings.redact_margin, double, "redact-margin", "Redaction margin",
      "Grows each redacted box by this share of its size on every side", 0,
      MAX_REDACT_MARGIN, 0.2);
  INSTALL (settings.labels, string, "labels", "Labels",
      "Comma-separated labels to outline or redact; empty is all", "");
}

static void
gst_cuda_vision_overlay_class_init (GstCudaVisionOverlayClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstCudaVisionFilterClass *filter_class = GST_CUDA_VISION_FILTER_CLASS (klass);

  object_class->set_property = gst_cuda_vision_setting_set;
  object_class->get_property = gst_cuda_vision_setting_get;
  object_class->finalize = gst_cuda_vision_overlay_finalize;
  install_properties (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "CUDA vision overlay", "Filter/Effect/Video",
      "Tints the foreground, outlines zones, and outlines or redacts objects",
      "The gst-cudavision authors");

  filter_class->prepare = gst_cuda_vision_overlay_prepare;
  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudavisionoverlay", 0, "Drawing and redaction");
  filter_class->log = debug_category;
  filter_class->process = gst_cuda_vision_overlay_process;
  filter_class->release = gst_cuda_vision_overlay_release;
}

static void
gst_cuda_vision_overlay_init (GstCudaVisionOverlay *self)
{
  gst_cuda_vision_settings_set_defaults (self);
}
