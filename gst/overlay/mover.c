/* Asks elements, by their types and properties, what they do to a picture. */
#include "overlay/mover.h"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>
#include <string.h>

#include "base/upstream.h"

/* Rounding alone leaves a scaler this much to fill. */
#define HARMLESS_BORDER 1

/* By name, as other plugins' types cannot be linked to. */
static gboolean
is_a (GstElement *element, const gchar *type_name)
{
  return strcmp (G_OBJECT_TYPE_NAME (element), type_name) == 0;
}

static gboolean
descends_from (GstElement *element, const gchar *type_name)
{
  GType type = g_type_from_name (type_name);

  return type && G_TYPE_CHECK_INSTANCE_TYPE (element, type);
}

static gboolean
is_passthrough (GstElement *element)
{
  return GST_IS_BASE_TRANSFORM (element) &&
      gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (element));
}

/* Such as rotate, perspective and fisheye. */
static gboolean
is_warper (GstElement *element)
{
  return descends_from (element, "GstGeometricTransform") ||
      is_a (element, "GstGLTransformation");
}

static gboolean
warps (GstElement *warper)
{
  gdouble angle;

  if (!is_a (warper, "GstRotate"))
    return !is_passthrough (warper);
  g_object_get (warper, "angle", &angle, NULL);
  return angle != 0;
}

static gboolean
has_property (GstElement *element, const gchar *name, GType type)
{
  const GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);

  return spec && spec->value_type == type;
}

static gboolean
is_scaler (GstElement *element)
{
  return has_property (element, "add-borders", G_TYPE_BOOLEAN) &&
      !is_a (element, "GstVideoConvert");
}

/* Such as autovideoconvert: a bin that hides its children behind plain pads,
 * and leaves a scaler among them to add borders. */
static gboolean
is_auto_converter (GstElement *element)
{
  return descends_from (element, "GstAutoConvert") ||
      descends_from (element, "GstBaseAutoConvert");
}

static gboolean
keeps_shape (GstElement *scaler)
{
  gboolean keeps;

  g_object_get (scaler, "add-borders", &keeps, NULL);
  return keeps;
}

GstCudaVisionShape
gst_cuda_vision_get_shape (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstStructure *fields = caps ? gst_caps_get_structure (caps, 0) : NULL;
  GstCudaVisionShape shape = { 0, 0, 1, 1 };

  if (fields) {
    gst_structure_get_int (fields, "width", &shape.width);
    gst_structure_get_int (fields, "height", &shape.height);
    gst_structure_get_fraction (
        fields, "pixel-aspect-ratio", &shape.par_n, &shape.par_d);
  }
  return shape;
}

static gboolean
changes_size (const GstCudaVisionMover *mover)
{
  GstCudaVisionShape in = gst_cuda_vision_get_shape (mover->sink);
  GstCudaVisionShape out = gst_cuda_vision_get_shape (mover->src);

  return out.width > 0 && (in.width != out.width || in.height != out.height);
}

static gboolean
turns (const GstCudaVisionMover *mover)
{
  GstElement *element = mover->element;
  GstVideoOrientationMethod method;

  g_object_get (element, "video-direction", &method, NULL);
  if (method != GST_VIDEO_ORIENTATION_AUTO)
    return method != GST_VIDEO_ORIENTATION_IDENTITY;
  /* Which of several tags it obeys depends on the version. It passes frames
   * through only once it has been made idle again. */
  return g_atomic_int_get (&mover->may_obey_tag) && !is_passthrough (element);
}

/* Cropping one side and padding another keeps the size. */
static gboolean
has_box_margins (GstElement *videobox)
{
  gint left, right, top, bottom;

  g_object_get (videobox, "left", &left, "right", &right, "top", &top, "bottom",
      &bottom, NULL);
  return left || right || top || bottom;
}

static gboolean
has_converter_rectangles (GstElement *scaler)
{
  g_autoptr (GstStructure) config = NULL;

  if (has_property (scaler, "converter-config", GST_TYPE_STRUCTURE))
    g_object_get (scaler, "converter-config", &config, NULL);
  for (gint i = 0; config && i < gst_structure_n_fields (config); i++) {
    const gchar *name = gst_structure_nth_field_name (config, i);

    if (strstr (name, ".src-") || strstr (name, ".dest-"))
      return TRUE;
  }
  return FALSE;
}

/* Whether the picture, at its own shape, fails to fill the output. */
static gboolean
leaves_borders (const GstCudaVisionMover *mover)
{
  GstCudaVisionShape in = gst_cuda_vision_get_shape (mover->sink);
  GstCudaVisionShape out = gst_cuda_vision_get_shape (mover->src);
  /* Of the picture's width to its height, in output pixels. */
  gdouble ratio = (gdouble) in.width * in.par_n * out.par_d /
      ((gdouble) in.height * in.par_d * out.par_n);

  return out.width - out.height * ratio > HARMLESS_BORDER ||
      out.height - out.width / ratio > HARMLESS_BORDER;
}

const gchar *
gst_cuda_vision_mover_find_change (const GstCudaVisionMover *mover)
{
  GstElement *element = mover->element;

  if (gst_cuda_vision_is_flip (element) && turns (mover))
    return "mirrors or turns the picture";
  if (is_warper (element) && warps (element))
    return "turns or warps the picture";
  if (is_a (element, "GstVideoCrop") && changes_size (mover))
    return "crops the picture";
  if (is_a (element, "GstVideoBox") &&
      (has_box_margins (element) || changes_size (mover)))
    return "crops the picture or adds borders";
  if (is_scaler (element) && keeps_shape (element) && leaves_borders (mover))
    return "adds borders (see its add-borders property)";
  if (is_auto_converter (element) && leaves_borders (mover))
    return "adds borders";
  if (has_converter_rectangles (element))
    return "crops the picture or adds borders (see its converter-config)";
  return NULL;
}

gboolean
gst_cuda_vision_is_cuda_transform (GstElement *element)
{
  return descends_from (element, "GstCudaBaseTransform");
}

gboolean
gst_cuda_vision_is_mover (GstElement *element)
{
  return gst_cuda_vision_is_flip (element) || is_scaler (element) ||
      is_auto_converter (element) || is_warper (element) ||
      is_a (element, "GstVideoCrop") || is_a (element, "GstVideoBox") ||
      is_a (element, "GstVideoConvert") || has_converter_rectangles (element) ||
      gst_cuda_vision_is_cuda_transform (element);
}
