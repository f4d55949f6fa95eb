/* Keeps counts in the objects meta. */
#include "meta/counts.h"

#include "meta/fields.h"

static void
set_numbers (
    GstStructure *fields, const gchar *name, const guint64 *numbers, guint n)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, n);
  for (guint i = 0; i < n; i++) {
    GValue item = G_VALUE_INIT;

    g_value_set_uint64 (g_value_init (&item, G_TYPE_UINT64), numbers[i]);
    gst_value_array_append_and_take_value (&array, &item);
  }
  gst_cuda_vision_take_field (fields, name, &array);
}

void
gst_cuda_vision_add_counts (
    GstBuffer *buffer, const GstCudaVisionCounts *counts)
{
  GstStructure *meta = gst_cuda_vision_get_objects_fields (buffer);
  GstStructure *fields;

  g_return_if_fail (meta != NULL);
  if (counts->n_lines == 0 && counts->n_zones == 0)
    return;
  fields = gst_structure_new_empty ("counts");
  gst_cuda_vision_set_fields (fields, "lines", G_TYPE_STRING,
      counts->lines ? counts->lines : "", "zones", G_TYPE_STRING,
      counts->zones ? counts->zones : "", NULL);
  set_numbers (fields, "forward", counts->forward, counts->n_lines);
  set_numbers (fields, "backward", counts->backward, counts->n_lines);
  set_numbers (fields, "inside", counts->inside, counts->n_zones);
  gst_cuda_vision_array_take_structure (
      gst_cuda_vision_ensure_array (meta, "counts", 1), fields);
}

static guint
get_numbers (const GstStructure *fields, const gchar *name, guint64 *numbers)
{
  const GValue *array = gst_cuda_vision_get_array (fields, name);
  guint n = MIN (gst_cuda_vision_array_size (array), CUV_MAX_ZONES);

  for (guint i = 0; i < n; i++) {
    const GValue *item = gst_value_array_get_value (array, i);

    numbers[i] = G_VALUE_HOLDS_UINT64 (item) ? g_value_get_uint64 (item) : 0;
  }
  return n;
}

gboolean
gst_cuda_vision_get_counts (
    GstBuffer *buffer, guint index, GstCudaVisionCounts *counts)
{
  const GValue *array = gst_cuda_vision_get_array (
      gst_cuda_vision_get_objects_fields (buffer), "counts");
  const GstStructure *fields = index < gst_cuda_vision_array_size (array)
      ? gst_cuda_vision_array_get_structure (array, index)
      : NULL;

  if (!fields)
    return FALSE;
  *counts = (GstCudaVisionCounts){
    .lines = gst_structure_get_string (fields, "lines"),
    .zones = gst_structure_get_string (fields, "zones"),
  };
  counts->n_lines = get_numbers (fields, "forward", counts->forward);
  get_numbers (fields, "backward", counts->backward);
  counts->n_zones = get_numbers (fields, "inside", counts->inside);
  return TRUE;
}
