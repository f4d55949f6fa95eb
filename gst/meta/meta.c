/* Registers the metas, and writes the mask's. */
#include "meta/meta.h"

#include "meta/analytics.h"
#include "meta/fields.h"

void
gst_cuda_vision_meta_register (void)
{
  static const gchar *no_tags[] = { NULL };
  static const gchar *const names[] = { GST_CUDA_VISION_MASK_META_NAME,
    GST_CUDA_VISION_OBJECTS_META_NAME };

  /* A program that receives the metas from another process has them already. */
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    if (!gst_meta_get_info (names[i]))
      gst_meta_register_custom (names[i], no_tags, NULL, NULL, NULL);
  }
}

gboolean
gst_cuda_vision_is_warming_up (GstBuffer *buffer)
{
  const GstStructure *fields =
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_MASK_META_NAME);
  const GValue *flag =
      fields ? gst_cuda_vision_get_field (fields, "warming-up") : NULL;

  return flag && G_VALUE_HOLDS_BOOLEAN (flag) && g_value_get_boolean (flag);
}

/* Redaction must still learn that the regions of an earlier model, whose mask
 * is about to be replaced, are not all that moves. */
static void
keep_warm_up_known (GstBuffer *buffer)
{
  GstStructure *objects = gst_cuda_vision_get_objects_fields (buffer);

  if (objects && gst_cuda_vision_is_warming_up (buffer))
    gst_cuda_vision_array_add_string (
        gst_cuda_vision_ensure_array (objects, "cut-short", 1),
        GST_CUDA_VISION_MOTION_LABEL);
}

void
gst_cuda_vision_set_mask (GstBuffer *buffer, const GstCudaVisionMask *mask,
    const gchar *zones, const gchar *ignore_zones)
{
  GstStructure *fields;

  keep_warm_up_known (buffer);
  fields =
      gst_cuda_vision_ensure_fields (buffer, GST_CUDA_VISION_MASK_META_NAME);
  if (mask->buffer)
    gst_cuda_vision_set_fields (
        fields, "mask", GST_TYPE_BUFFER, mask->buffer, NULL);
  else
    gst_cuda_vision_drop_mask (buffer);
  gst_cuda_vision_set_fields (fields, "width", G_TYPE_UINT, mask->width,
      "height", G_TYPE_UINT, mask->height, "stride", G_TYPE_UINT, mask->stride,
      "foreground-ratio", G_TYPE_DOUBLE, mask->foreground_ratio, "warming-up",
      G_TYPE_BOOLEAN, mask->warming_up, "zones", G_TYPE_STRING,
      zones ? zones : "", "ignore-zones", G_TYPE_STRING,
      ignore_zones ? ignore_zones : "", NULL);
}

void
gst_cuda_vision_drop_mask (GstBuffer *buffer)
{
  GstStructure *fields =
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_MASK_META_NAME);

  if (!fields)
    return;
  gst_structure_remove_field (fields, "mask");
  gst_cuda_vision_analytics_drop_masks (buffer);
}
