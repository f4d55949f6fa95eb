#include "gstcudavisionmeta.h"

#include <gst/video/video.h>

#include "gstcudavisionanalytics.h"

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
  GArray *objects;

  if (!gst_cuda_vision_get_objects_size (buffer, &old_width, &old_height) ||
      old_width == 0 || old_height == 0)
    return NULL;
  objects =
      g_array_sized_new (FALSE, FALSE, sizeof (GstCudaVisionObject), n_objects);
  for (guint id = 0; id < n_objects; id++) {
    GstCudaVisionObject object;

    if (!gst_cuda_vision_get_object (buffer, id, &object))
      continue;
    rescale_span (&object.x, &object.width, old_width, width);
    rescale_span (&object.y, &object.height, old_height, height);
    object.area = gst_util_uint64_scale_round (object.area,
        (guint64) width * height, (guint64) old_width * old_height);
    g_array_append_val (objects, object);
  }
  return objects;
}

static GstStructure *
new_structure (const GstCudaVisionObject *object)
{
  return gst_structure_new ("object", "label", G_TYPE_STRING, object->label,
      "x", G_TYPE_UINT, object->x, "y", G_TYPE_UINT, object->y, "width",
      G_TYPE_UINT, object->width, "height", G_TYPE_UINT, object->height, "id",
      G_TYPE_INT, object->id, "parent-id", G_TYPE_INT, object->parent_id,
      "neighbors", G_TYPE_UINT, object->neighbors, "area", G_TYPE_UINT,
      object->area, "track-id", G_TYPE_UINT, object->track_id, NULL);
}

void
gst_cuda_vision_prepare_objects (
    GPtrArray *blanks, const gchar *label, guint count)
{
  while (blanks->len < count)
    g_ptr_array_add (
        blanks, new_structure (&(GstCudaVisionObject){ .label = label }));
}

#if GST_CHECK_VERSION(1, 26, 0)
typedef const GstIdStr *FieldName;
#define map_fields gst_structure_map_in_place_id_str
#else
typedef GQuark FieldName;
#define map_fields gst_structure_map_in_place
#endif

static gboolean
fill_field (FieldName name, GValue *value, gpointer data)
{
  const guint **next = data;

  if (G_VALUE_TYPE (value) == G_TYPE_UINT)
    g_value_set_uint (value, *(*next)++);
  else if (G_VALUE_TYPE (value) == G_TYPE_INT)
    g_value_set_int (value, (gint) * (*next)++);
  return TRUE;
}

static GstStructure *
fill_blank (GPtrArray *blanks, const GstCudaVisionObject *object)
{
  /* In the order of new_structure(). */
  const guint numbers[] = { object->x, object->y, object->width, object->height,
    object->id, object->parent_id, object->neighbors, object->area,
    object->track_id };
  const guint *next = numbers;
  GstStructure *structure =
      g_ptr_array_steal_index_fast (blanks, blanks->len - 1);

  map_fields (structure, fill_field, &next);
  return structure;
}

static void
append_structure (
    GValue *array, const GstCudaVisionObject *object, GPtrArray *blanks)
{
  GValue item = G_VALUE_INIT;

  g_value_init (&item, GST_TYPE_STRUCTURE);
  g_value_take_boxed (&item,
      blanks && blanks->len > 0 ? fill_blank (blanks, object)
                                : new_structure (object));
  gst_value_array_append_and_take_value (array, &item);
}

static void
add_region_of_interest (GstBuffer *buffer, const GstCudaVisionObject *object)
{
  GstVideoRegionOfInterestMeta *roi =
      gst_buffer_add_video_region_of_interest_meta (buffer, object->label,
          object->x, object->y, object->width, object->height);

  roi->id = object->id;
  roi->parent_id = object->parent_id;
}

void
gst_cuda_vision_append_prepared_objects (GstBuffer *buffer, guint width,
    guint height, const GstCudaVisionObject *objects, guint n_objects,
    GPtrArray *blanks)
{
  g_autoptr (GArray) all = gst_cuda_vision_read_objects (buffer, width, height);
  GValue array = G_VALUE_INIT;
  /* Before the ROIs, or every look-up of this meta would walk past them all. */
  GstStructure *fields =
      ensure_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME);
  guint n_earlier;

  if (!all)
    all = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionObject));
  n_earlier = all->len;
  g_array_append_vals (all, objects, n_objects);

  gst_value_array_init (&array, all->len);
  for (guint i = 0; i < all->len; i++) {
    GstCudaVisionObject *object = &g_array_index (all, GstCudaVisionObject, i);

    object->id = (gint) i;
    append_structure (&array, object, i >= n_earlier ? blanks : NULL);
    if (i >= n_earlier)
      add_region_of_interest (buffer, object);
  }
  if (n_objects > 0)
    gst_cuda_vision_analytics_add_objects (buffer,
        &g_array_index (all, GstCudaVisionObject, n_earlier), n_objects);

  /* Last, as the earlier objects' labels belong to the array being replaced. */
  gst_structure_set (
      fields, "width", G_TYPE_UINT, width, "height", G_TYPE_UINT, height, NULL);
  gst_structure_take_value (fields, "objects", &array);
}

void
gst_cuda_vision_append_objects (GstBuffer *buffer, guint width, guint height,
    const GstCudaVisionObject *objects, guint n_objects)
{
  gst_cuda_vision_append_prepared_objects (
      buffer, width, height, objects, n_objects, NULL);
}
