/* Reads the metadata of the cudavision elements. There is no library to link:
 * the metas are GstCustomMetas, and these accessors are inline.
 *
 * SPDX-License-Identifier: BSD-3-Clause */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CUDA_VISION_MASK_META_NAME "GstCudaVisionMaskMeta"
#define GST_CUDA_VISION_OBJECTS_META_NAME "GstCudaVisionObjectsMeta"

/**
 * GstCudaVisionMask:
 * @buffer: GRAY8: 0 background, 255 foreground, 127 shadow. Mapping it on the
 *   CPU downloads it. Take a reference to keep it longer than the frame.
 * @foreground_ratio: the share of watched pixels that are 255
 * @warming_up: the model is too young to trust
 */
typedef struct
{
  GstBuffer *buffer;
  guint width, height, stride;
  gdouble foreground_ratio;
  gboolean warming_up;
} GstCudaVisionMask;

/**
 * GstCudaVisionObject:
 * @label: belongs to the meta
 * @id: its place among the buffer's objects
 * @parent_id: the object inside which it was found, or -1
 * @neighbors: cascade hits merged into this box
 * @area: foreground pixels of a motion region
 * @track_id: the same from frame to frame for one object of one element
 */
typedef struct
{
  const gchar *label;
  guint x, y, width, height;
  gint id, parent_id;
  guint neighbors, area, track_id;
} GstCudaVisionObject;

/* The fields of the meta called @name, or NULL if @buffer has none. */
static inline GstStructure *
gst_cuda_vision_get_fields (GstBuffer *buffer, const gchar *name)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, name);

  return meta ? gst_custom_meta_get_structure (meta) : NULL;
}

/* Also works where `attach-mask` or `drop-mask` has left out the pixels, and
 * then sets `buffer` to NULL. Returns FALSE if @buffer has no mask meta. */
static inline gboolean
gst_cuda_vision_get_mask_summary (GstBuffer *buffer, GstCudaVisionMask *mask)
{
  const GstStructure *fields =
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_MASK_META_NAME);
  const GValue *pixels;

  if (!fields)
    return FALSE;
  pixels = gst_structure_get_value (fields, "mask");
  mask->buffer = pixels && GST_VALUE_HOLDS_BUFFER (pixels)
      ? gst_value_get_buffer (pixels)
      : NULL;
  return gst_structure_get (fields, "width", G_TYPE_UINT, &mask->width,
      "height", G_TYPE_UINT, &mask->height, "stride", G_TYPE_UINT,
      &mask->stride, "foreground-ratio", G_TYPE_DOUBLE, &mask->foreground_ratio,
      "warming-up", G_TYPE_BOOLEAN, &mask->warming_up, NULL);
}

/* Returns FALSE if @buffer has no mask. */
static inline gboolean
gst_cuda_vision_get_mask (GstBuffer *buffer, GstCudaVisionMask *mask)
{
  return gst_cuda_vision_get_mask_summary (buffer, mask) && mask->buffer;
}

/* The size of the frame that the objects' boxes refer to. Returns FALSE if
 * @buffer has no objects meta. */
static inline gboolean
gst_cuda_vision_get_objects_size (
    GstBuffer *buffer, guint *width, guint *height)
{
  const GstStructure *fields =
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME);

  return fields && gst_structure_get_uint (fields, "width", width) &&
      gst_structure_get_uint (fields, "height", height);
}

static inline guint
gst_cuda_vision_get_n_objects (GstBuffer *buffer)
{
  const GstStructure *fields =
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME);
  const GValue *objects =
      fields ? gst_structure_get_value (fields, "objects") : NULL;

  return objects ? gst_value_array_get_size (objects) : 0;
}

/* The fields of the object with that @id, or NULL if @buffer has none. */
static inline const GstStructure *
gst_cuda_vision_get_object_fields (GstBuffer *buffer, guint id)
{
  const GstStructure *fields =
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME);

  if (id >= gst_cuda_vision_get_n_objects (buffer))
    return NULL;
  return gst_value_get_structure (gst_value_array_get_value (
      gst_structure_get_value (fields, "objects"), id));
}

/* Returns FALSE if @buffer has no object with that @id. */
static inline gboolean
gst_cuda_vision_get_object (
    GstBuffer *buffer, guint id, GstCudaVisionObject *object)
{
  const GstStructure *fields = gst_cuda_vision_get_object_fields (buffer, id);

  if (!fields)
    return FALSE;
  /* An object that an application has added may be no more than a box. */
  object->label = gst_structure_get_string (fields, "label");
  if (!object->label)
    object->label = "";
  object->id = (gint) id;
  object->parent_id = -1;
  object->neighbors = object->area = object->track_id = 0;
  gst_structure_get_int (fields, "parent-id", &object->parent_id);
  gst_structure_get_uint (fields, "neighbors", &object->neighbors);
  gst_structure_get_uint (fields, "area", &object->area);
  gst_structure_get_uint (fields, "track-id", &object->track_id);
  return gst_structure_get_uint (fields, "x", &object->x) &&
      gst_structure_get_uint (fields, "y", &object->y) &&
      gst_structure_get_uint (fields, "width", &object->width) &&
      gst_structure_get_uint (fields, "height", &object->height);
}

/* The name of the element that found the object, which belongs to the meta. It
 * is empty for another plugin's, and NULL if there is no such object. */
static inline const gchar *
gst_cuda_vision_get_object_detector (GstBuffer *buffer, guint id)
{
  const GstStructure *fields = gst_cuda_vision_get_object_fields (buffer, id);
  const gchar *name;

  if (!fields)
    return NULL;
  name = gst_structure_get_string (fields, "detector");
  return name ? name : "";
}

/* From 0 to 1. Returns FALSE if the object has no such figure. */
static inline gboolean
gst_cuda_vision_get_object_confidence (
    GstBuffer *buffer, guint id, gdouble *confidence)
{
  const GstStructure *fields = gst_cuda_vision_get_object_fields (buffer, id);

  return fields && gst_structure_get_double (fields, "confidence", confidence);
}

/* In pixels. Returns FALSE if the object has no landmark with that @index. */
static inline gboolean
gst_cuda_vision_get_object_landmark (
    GstBuffer *buffer, guint id, guint index, gdouble *x, gdouble *y)
{
  const GstStructure *fields = gst_cuda_vision_get_object_fields (buffer, id);
  const GValue *places =
      fields ? gst_structure_get_value (fields, "landmarks") : NULL;

  if (!places || index >= gst_value_array_get_size (places) / 2)
    return FALSE;
  *x = g_value_get_double (gst_value_array_get_value (places, 2 * index));
  *y = g_value_get_double (gst_value_array_get_value (places, 2 * index + 1));
  return TRUE;
}

G_END_DECLS
