/* Converts between an object and its structure. */
#include "meta/object.h"

#include <string.h>

/* The older functions work in later versions too. */
#if GST_CHECK_VERSION(1, 26, 0)
typedef const GstIdStr *FieldName;
#define field_name_text gst_id_str_as_str
#define walk_fields gst_structure_foreach_id_str
#define map_fields gst_structure_map_in_place_id_str
#else
typedef GQuark FieldName;
#define field_name_text g_quark_to_string
#define walk_fields gst_structure_foreach
#define map_fields gst_structure_map_in_place
#endif

static const struct
{
  const gchar *name;
  GType type;
  gsize offset;
} object_fields[] = {
  { "label", G_TYPE_STRING, offsetof (GstCudaVisionObject, label) },
  { "x", G_TYPE_UINT, offsetof (GstCudaVisionObject, x) },
  { "y", G_TYPE_UINT, offsetof (GstCudaVisionObject, y) },
  { "width", G_TYPE_UINT, offsetof (GstCudaVisionObject, width) },
  { "height", G_TYPE_UINT, offsetof (GstCudaVisionObject, height) },
  { "id", G_TYPE_INT, offsetof (GstCudaVisionObject, id) },
  { "parent-id", G_TYPE_INT, offsetof (GstCudaVisionObject, parent_id) },
  { "neighbors", G_TYPE_UINT, offsetof (GstCudaVisionObject, neighbors) },
  { "area", G_TYPE_UINT, offsetof (GstCudaVisionObject, area) },
  { "track-id", G_TYPE_UINT, offsetof (GstCudaVisionObject, track_id) },
};

typedef struct
{
  gpointer object;
  guint next;
} Walk;

GstStructure *
gst_cuda_vision_object_new_blank (const gchar *label)
{
  GstStructure *blank =
      gst_structure_new ("object", "label", G_TYPE_STRING, label, NULL);

  for (gsize i = 1; i < G_N_ELEMENTS (object_fields); i++)
    gst_structure_set (
        blank, object_fields[i].name, object_fields[i].type, 0, NULL);
  return blank;
}

static gboolean
write_field (FieldName name, GValue *value, gpointer data)
{
  Walk *walk = data;
  gsize offset = object_fields[walk->next++].offset;

  if (G_VALUE_TYPE (value) == G_TYPE_UINT)
    g_value_set_uint (value, G_STRUCT_MEMBER (guint, walk->object, offset));
  else if (G_VALUE_TYPE (value) == G_TYPE_INT)
    g_value_set_int (value, G_STRUCT_MEMBER (gint, walk->object, offset));
  return TRUE;
}

void
gst_cuda_vision_object_fill_blank (
    GstStructure *blank, const GstCudaVisionObject *object)
{
  map_fields (blank, write_field, &(Walk){ (gpointer) object, 0 });
}

static gboolean
read_field (FieldName name, const GValue *value, gpointer data)
{
  Walk *walk = data;
  guint i = walk->next++;
  gpointer field = G_STRUCT_MEMBER_P (walk->object, object_fields[i].offset);

  if (G_VALUE_TYPE (value) != object_fields[i].type ||
      strcmp (field_name_text (name), object_fields[i].name) != 0)
    return FALSE;
  if (G_VALUE_TYPE (value) == G_TYPE_STRING)
    *(const gchar **) field = g_value_get_string (value);
  else if (G_VALUE_TYPE (value) == G_TYPE_INT)
    *(gint *) field = g_value_get_int (value);
  else
    *(guint *) field = g_value_get_uint (value);
  return TRUE;
}

gboolean
gst_cuda_vision_object_read (
    const GstStructure *fields, GstCudaVisionObject *object)
{
  return gst_structure_n_fields (fields) == G_N_ELEMENTS (object_fields) &&
      walk_fields (fields, read_field, &(Walk){ object, 0 }) && object->label;
}
