/* Writes the mask and objects metas, and reads objects back. */
#include "meta/meta.h"

#include <gst/video/video.h>

#include "meta/analytics.h"
#include "meta/object.h"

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

static GstStructure *
ensure_fields (GstBuffer *buffer, const gchar *name)
{
  GstStructure *fields = gst_cuda_vision_get_fields (buffer, name);

  if (fields)
    return fields;
  return gst_custom_meta_get_structure (
      gst_buffer_add_custom_meta (buffer, name));
}

void
gst_cuda_vision_set_mask (GstBuffer *buffer, const GstCudaVisionMask *mask,
    const gchar *zones, const gchar *ignore_zones)
{
  gst_structure_set (ensure_fields (buffer, GST_CUDA_VISION_MASK_META_NAME),
      "mask", GST_TYPE_BUFFER, mask->buffer, "width", G_TYPE_UINT, mask->width,
      "height", G_TYPE_UINT, mask->height, "stride", G_TYPE_UINT, mask->stride,
      "foreground-ratio", G_TYPE_DOUBLE, mask->foreground_ratio, "warming-up",
      G_TYPE_BOOLEAN, mask->warming_up, "zones", G_TYPE_STRING,
      zones ? zones : "", "ignore-zones", G_TYPE_STRING,
      ignore_zones ? ignore_zones : "", NULL);
}

/* Rounds outwards, so that a redacted box still covers its object. */
static void
rescale_span (guint *start, guint *length, guint from, guint to)
{
  guint64 end = gst_util_uint64_scale_ceil (
      MIN ((guint64) *start + *length, from), to, from);

  *start = MIN (gst_util_uint64_scale (*start, to, from), end);
  *length = end - *start;
}

GArray *
gst_cuda_vision_read_objects (GstBuffer *buffer, guint width, guint height)
{
  guint n_objects = gst_cuda_vision_get_n_objects (buffer);
  guint old_width, old_height;
  const GValue *items;
  GArray *objects;

  if (!gst_cuda_vision_get_objects_size (buffer, &old_width, &old_height) ||
      old_width == 0 || old_height == 0)
    return NULL;
  items = gst_structure_get_value (
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME),
      "objects");
  objects =
      g_array_sized_new (FALSE, FALSE, sizeof (GstCudaVisionObject), n_objects);
  for (guint id = 0; id < n_objects; id++) {
    const GValue *item = gst_value_array_get_value (items, id);
    GstCudaVisionObject object = { 0 };

    if (!gst_cuda_vision_object_read (
            gst_value_get_structure (item), &object) &&
        !gst_cuda_vision_get_object (buffer, id, &object))
      continue;
    object.id = (gint) id;
    rescale_span (&object.x, &object.width, old_width, width);
    rescale_span (&object.y, &object.height, old_height, height);
    object.area = gst_util_uint64_scale_round (object.area,
        (guint64) width * height, (guint64) old_width * old_height);
    g_array_append_val (objects, object);
  }
  return objects;
}

/* The meta's own array, or NULL. */
static GValue *
get_labels (const GstStructure *fields)
{
  const GValue *labels = gst_structure_get_value (fields, "labels");

  return labels && GST_VALUE_HOLDS_ARRAY (labels) ? (GValue *) labels : NULL;
}

GStrv
gst_cuda_vision_read_labels (GstBuffer *buffer)
{
  const GstStructure *fields =
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME);
  const GValue *array = fields ? get_labels (fields) : NULL;
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();

  if (!array)
    return NULL;
  for (guint i = 0; i < gst_value_array_get_size (array); i++) {
    const GValue *item = gst_value_array_get_value (array, i);

    if (G_VALUE_HOLDS_STRING (item) && g_value_get_string (item))
      g_strv_builder_add (labels, g_value_get_string (item));
  }
  return g_strv_builder_end (labels);
}

/* An application's meta without the field stays so: a list would be taken for
 * the whole. */
static void
record_label (GstStructure *fields, const gchar *label)
{
  GValue *labels = get_labels (fields);
  GValue item = G_VALUE_INIT;

  if (!labels)
    return;
  g_value_set_string (g_value_init (&item, G_TYPE_STRING), label);
  gst_value_array_append_and_take_value (labels, &item);
}

static void
add_array (GstStructure *fields, const gchar *name, guint n_expected)
{
  GValue empty = G_VALUE_INIT;

  gst_structure_take_value (
      fields, name, gst_value_array_init (&empty, n_expected));
}

/* The first blank is never used up: it is the one that is copied. */
void
gst_cuda_vision_prepare_objects (
    GPtrArray *blanks, const gchar *label, guint count)
{
  if (blanks->len > 0 &&
      g_strcmp0 (gst_structure_get_string (blanks->pdata[0], "label"), label))
    g_ptr_array_set_size (blanks, 0);
  if (blanks->len == 0)
    g_ptr_array_add (blanks, gst_cuda_vision_object_new_blank (label));
  while (blanks->len <= count)
    g_ptr_array_add (blanks, gst_structure_copy (blanks->pdata[0]));
}

static void
append_structure (
    GValue *array, const GstCudaVisionObject *object, GPtrArray *blanks)
{
  GstStructure *fields = blanks->len > 1
      ? g_ptr_array_steal_index_fast (blanks, blanks->len - 1)
      : gst_structure_copy (blanks->pdata[0]);
  GValue item = G_VALUE_INIT;

  gst_cuda_vision_object_fill_blank (fields, object);
  g_value_init (&item, GST_TYPE_STRUCTURE);
  g_value_take_boxed (&item, fields);
  gst_value_array_append_and_take_value (array, &item);
}

/* Each structure keeps whatever else an application has put in it. */
static void
rescale_objects (GstBuffer *buffer, GValue *array, guint width, guint height)
{
  g_autoptr (GArray) objects =
      gst_cuda_vision_read_objects (buffer, width, height);

  for (guint i = 0; objects && i < objects->len; i++) {
    const GstCudaVisionObject *object =
        &g_array_index (objects, GstCudaVisionObject, i);

    gst_structure_set (
        g_value_get_boxed (gst_value_array_get_value (array, object->id)), "x",
        G_TYPE_UINT, object->x, "y", G_TYPE_UINT, object->y, "width",
        G_TYPE_UINT, object->width, "height", G_TYPE_UINT, object->height,
        "area", G_TYPE_UINT, object->area, NULL);
  }
}

/* Returns the meta's own array, which may be changed as the buffer is writable.
 * Replacing it would copy every earlier object. */
static GValue *
open_objects (GstBuffer *buffer, guint width, guint height, const gchar *label,
    guint n_expected)
{
  GstStructure *fields =
      ensure_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME);
  guint old_width, old_height;
  GValue *array;

  if (!gst_structure_has_field_typed (fields, "objects", GST_TYPE_ARRAY)) {
    add_array (fields, "objects", n_expected);
    add_array (fields, "labels", 1);
  }
  record_label (fields, label);
  array = (GValue *) gst_structure_get_value (fields, "objects");
  if (gst_cuda_vision_get_objects_size (buffer, &old_width, &old_height) &&
      (old_width != width || old_height != height))
    rescale_objects (buffer, array, width, height);
  gst_structure_set (
      fields, "width", G_TYPE_UINT, width, "height", G_TYPE_UINT, height, NULL);
  return array;
}

static void
add_region_of_interest (
    GstBuffer *buffer, GQuark label, const GstCudaVisionObject *object)
{
  GstVideoRegionOfInterestMeta *roi =
      gst_buffer_add_video_region_of_interest_meta_id (
          buffer, label, object->x, object->y, object->width, object->height);

  roi->id = object->id;
  roi->parent_id = object->parent_id;
}

void
gst_cuda_vision_append_prepared_objects (GstBuffer *buffer, guint width,
    guint height, const GstCudaVisionObject *objects, guint n_objects,
    GPtrArray *blanks)
{
  /* Before the ROIs, or every look-up of this meta would walk past them all. */
  GValue *array = open_objects (buffer, width, height,
      gst_structure_get_string (blanks->pdata[0], "label"), n_objects);
  guint first_id = gst_value_array_get_size (array);
  GQuark label = 0;

  for (guint i = 0; i < n_objects; i++) {
    GstCudaVisionObject object = objects[i];

    if (i == 0 || object.label != objects[i - 1].label) {
      label = g_quark_from_string (object.label);
      gst_cuda_vision_prepare_objects (blanks, object.label, 0);
    }
    object.id = (gint) (first_id + i);
    append_structure (array, &object, blanks);
    add_region_of_interest (buffer, label, &object);
    gst_cuda_vision_analytics_add_object (buffer, label, &object);
  }
}

void
gst_cuda_vision_append_objects (GstBuffer *buffer, guint width, guint height,
    const gchar *label, const GstCudaVisionObject *objects, guint n_objects)
{
  g_autoptr (GPtrArray) blanks =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_structure_free);

  gst_cuda_vision_prepare_objects (blanks, label, 0);
  gst_cuda_vision_append_prepared_objects (
      buffer, width, height, objects, n_objects, blanks);
}
