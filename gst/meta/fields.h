/* Reaching into the metas' structures. Arrays are changed
 * in place, as the buffer is writable: replacing one would copy every item. */
#pragma once

#include "cudavision.h"

/* As gst_structure_get_value(), _take_value(), _set() and _get_uint(). Here and
 * below, a field's name must be a string literal. */
const GValue *gst_cuda_vision_get_field (
    const GstStructure *fields, const gchar *name);
void gst_cuda_vision_take_field (
    GstStructure *fields, const gchar *name, GValue *value);
void gst_cuda_vision_set_fields (
    GstStructure *fields, ...) G_GNUC_NULL_TERMINATED;
gboolean gst_cuda_vision_get_uint_field (
    const GstStructure *fields, const gchar *name, guint *number);

static inline GstStructure *
gst_cuda_vision_get_objects_fields (GstBuffer *buffer)
{
  return gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME);
}

static inline GstStructure *
gst_cuda_vision_ensure_fields (GstBuffer *buffer, const gchar *name)
{
  GstStructure *fields = gst_cuda_vision_get_fields (buffer, name);

  if (fields)
    return fields;
  return gst_custom_meta_get_structure (
      gst_buffer_add_custom_meta (buffer, name));
}

/* NULL if @fields is NULL or has no such array. */
static inline GValue *
gst_cuda_vision_get_array (const GstStructure *fields, const gchar *name)
{
  const GValue *array =
      fields ? gst_cuda_vision_get_field (fields, name) : NULL;

  return array && GST_VALUE_HOLDS_ARRAY (array) ? (GValue *) array : NULL;
}

/* Valid until @fields gains or loses a field. */
static inline GValue *
gst_cuda_vision_ensure_array (
    GstStructure *fields, const gchar *name, guint n_expected)
{
  GValue *array = gst_cuda_vision_get_array (fields, name);
  GValue empty = G_VALUE_INIT;

  if (array)
    return array;
  gst_cuda_vision_take_field (
      fields, name, gst_value_array_init (&empty, n_expected));
  return gst_cuda_vision_get_array (fields, name);
}

static inline guint
gst_cuda_vision_array_size (const GValue *array)
{
  return array ? gst_value_array_get_size (array) : 0;
}

/* NULL if the item is of another type. */
static inline GstStructure *
gst_cuda_vision_array_get_structure (const GValue *array, guint index)
{
  const GValue *item = gst_value_array_get_value (array, index);

  return GST_VALUE_HOLDS_STRUCTURE (item) ? item->data[0].v_pointer : NULL;
}

static inline void
gst_cuda_vision_array_take_structure (GValue *array, GstStructure *fields)
{
  /* What g_value_take_boxed() gives, without its look-ups of the type. */
  GValue item = { GST_TYPE_STRUCTURE, { { .v_pointer = fields } } };

  gst_value_array_append_and_take_value (array, &item);
}

static inline void
gst_cuda_vision_array_add_string (GValue *array, const gchar *text)
{
  GValue item = G_VALUE_INIT;

  g_value_set_string (g_value_init (&item, G_TYPE_STRING), text);
  gst_value_array_append_and_take_value (array, &item);
}
