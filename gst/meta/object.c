/* Converts between an object and its structure. */
#include "meta/object.h"

#include <string.h>

#include "meta/fields.h"

/* The older functions work in later versions too. */
#if GST_CHECK_VERSION(1, 26, 0)
typedef const GstIdStr *FieldName;
#define field_name_text gst_id_str_as_str
#define walk_fields gst_structure_foreach_id_str
#else
typedef GQuark FieldName;
#define field_name_text g_quark_to_string
#define walk_fields gst_structure_foreach
#endif

#define AT(member) offsetof (GstCudaVisionFinding, member)

/* In the order of a template. */
static const struct
{
  const gchar *name;
  GType type;
  gsize offset;
} object_fields[] = {
  { "label", G_TYPE_STRING, AT (label) },
  { "x", G_TYPE_UINT, AT (box.x) },
  { "y", G_TYPE_UINT, AT (box.y) },
  { "width", G_TYPE_UINT, AT (box.width) },
  { "height", G_TYPE_UINT, AT (box.height) },
  { "id", G_TYPE_INT, AT (id) },
  { "parent-id", G_TYPE_INT, AT (parent_id) },
  { "neighbors", G_TYPE_UINT, AT (neighbors) },
  { "area", G_TYPE_UINT, AT (area) },
  { "track-id", G_TYPE_UINT, AT (track_id) },
  { "detector", G_TYPE_STRING, AT (detector) },
  { "confidence", G_TYPE_DOUBLE, AT (confidence) },
};

#define N_FIELDS G_N_ELEMENTS (object_fields)
#define N_REQUIRED (N_FIELDS - 1)
/* Bits for places in that table. */
#define BOX_FIELDS 0x1eU
#define CONFIDENCE_FIELD (1U << (N_FIELDS - 1))

typedef struct
{
  GstCudaVisionFinding *finding;
  guint next;
  guint seen;
} Walk;

/* Whether @name is that of the table's field @index. */
static inline gboolean
is_named (FieldName name, guint index)
{
#if GST_CHECK_VERSION(1, 26, 0)
  return strcmp (field_name_text (name), object_fields[index].name) == 0;
#else
  static _Atomic GQuark quarks[N_FIELDS];

  if (G_UNLIKELY (quarks[index] == 0))
    quarks[index] = g_quark_from_static_string (object_fields[index].name);
  return name == quarks[index];
#endif
}

GstStructure *
gst_cuda_vision_object_new_template (
    const gchar *detector, gboolean has_confidence)
{
  GstStructure *fields = gst_structure_new_empty ("object");

  for (gsize i = 0; i < N_FIELDS - !has_confidence; i++) {
    GValue zero = G_VALUE_INIT;

    gst_cuda_vision_take_field (fields, object_fields[i].name,
        g_value_init (&zero, object_fields[i].type));
  }
  gst_cuda_vision_set_fields (
      fields, "detector", G_TYPE_STRING, detector, NULL);
  return fields;
}

/* A structure's first fields. Listing them, and then going through the list in
 * a loop that the compiler unrolls, costs a third of deciding in a callback. */
typedef struct
{
  gsize length; /* one more than fit, if there are further ones */
  FieldName names[N_FIELDS];
  GValue *values[N_FIELDS];
} Listing;

static gboolean
list_field (FieldName name, const GValue *value, gpointer data)
{
  Listing *listing = data;
  gsize i = listing->length++;

  if (G_UNLIKELY (i >= N_FIELDS))
    return FALSE;
  listing->names[i] = name;
  listing->values[i] = (GValue *) value;
  return TRUE;
}

static inline void
list_fields (const GstStructure *fields, Listing *listing)
{
  listing->length = 0;
  walk_fields (fields, list_field, listing);
}

/* @value has the type of the table's field @index, so GValue's checked
 * accessors would only cost time. */
static inline void
store_field (GValue *value, gsize index, const GstCudaVisionFinding *finding)
{
  gsize offset = object_fields[index].offset;

  if (offset == AT (confidence))
    value->data[0].v_double = finding->confidence;
  else if (object_fields[index].type != G_TYPE_STRING)
    value->data[0].v_uint = G_STRUCT_MEMBER (guint, finding, offset);
  else if (offset == AT (label) && value->data[0].v_pointer != finding->label)
    g_value_set_interned_string (value, finding->label);
  else if (offset == AT (detector) && finding->detector)
    g_value_set_string (value, finding->detector);
}

static inline void
load_field (const GValue *value, gsize index, GstCudaVisionFinding *finding)
{
  gpointer field = G_STRUCT_MEMBER_P (finding, object_fields[index].offset);

  if (object_fields[index].type == G_TYPE_DOUBLE)
    *(gdouble *) field = value->data[0].v_double;
  else if (object_fields[index].type != G_TYPE_STRING)
    *(guint *) field = value->data[0].v_uint;
  else if (value->data[0].v_pointer)
    *(const gchar **) field = value->data[0].v_pointer;
}

static void
write_landmarks (GstStructure *fields, const GstCudaVisionFinding *finding)
{
  GValue array = G_VALUE_INIT;

  if (finding->n_landmarks == 0)
    return;
  gst_value_array_init (&array, 2 * finding->n_landmarks);
  for (guint i = 0; i < 2 * finding->n_landmarks; i++) {
    GValue item = G_VALUE_INIT;

    g_value_set_double (g_value_init (&item, G_TYPE_DOUBLE),
        i % 2 ? finding->landmarks[i / 2].y : finding->landmarks[i / 2].x);
    gst_value_array_append_and_take_value (&array, &item);
  }
  gst_cuda_vision_take_field (fields, "landmarks", &array);
}

void
gst_cuda_vision_object_fill (
    GstStructure *fields, const GstCudaVisionFinding *finding)
{
  Listing listing;

  list_fields (fields, &listing);
  g_return_if_fail (listing.length >= N_REQUIRED);
#pragma GCC unroll 16
  for (gsize i = 0; i < N_FIELDS; i++) {
    if (i < listing.length)
      store_field (listing.values[i], i, finding);
  }
  write_landmarks (fields, finding);
  if (finding->is_confirmed)
    gst_cuda_vision_set_fields (
        fields, "confirmed", G_TYPE_BOOLEAN, TRUE, NULL);
}

void
gst_cuda_vision_object_move (
    GstStructure *fields, const GstCudaVisionFinding *finding)
{
  const CuvRect *box = &finding->box;

  gst_cuda_vision_set_fields (fields, "x", G_TYPE_UINT, box->x, "y",
      G_TYPE_UINT, box->y, "width", G_TYPE_UINT, box->width, "height",
      G_TYPE_UINT, box->height, "area", G_TYPE_UINT, finding->area, NULL);
  write_landmarks (fields, finding);
}

static void
read_landmarks (const GValue *array, GstCudaVisionFinding *finding)
{
  guint n =
      MIN (gst_value_array_get_size (array) / 2, GST_CUDA_VISION_MAX_LANDMARKS);

  for (guint i = 0; i < n; i++) {
    const GValue *x = gst_value_array_get_value (array, 2 * i);
    const GValue *y = gst_value_array_get_value (array, 2 * i + 1);

    if (!G_VALUE_HOLDS_DOUBLE (x) || !G_VALUE_HOLDS_DOUBLE (y))
      return;
    finding->landmarks[i].x = g_value_get_double (x);
    finding->landmarks[i].y = g_value_get_double (y);
  }
  finding->n_landmarks = n;
}

/* Reads a field that is not where a template has it, if it is none of the
 * table's. Returns its place there, or N_FIELDS. */
static guint
read_irregular (Walk *walk, FieldName name, const GValue *value)
{
  const gchar *text = field_name_text (name);

  if (GST_VALUE_HOLDS_ARRAY (value) && strcmp (text, "landmarks") == 0)
    read_landmarks (value, walk->finding);
  if (G_VALUE_HOLDS_BOOLEAN (value) && strcmp (text, "confirmed") == 0)
    walk->finding->is_confirmed = g_value_get_boolean (value);
  for (guint i = 0; i < N_FIELDS; i++) {
    if (is_named (name, i) && G_VALUE_TYPE (value) == object_fields[i].type)
      return i;
  }
  return N_FIELDS;
}

static gboolean
read_field (FieldName name, const GValue *value, gpointer data)
{
  Walk *walk = data;
  GType type = G_VALUE_TYPE (value);
  guint i = walk->next++;

  if (i >= N_FIELDS || type != object_fields[i].type || !is_named (name, i))
    i = read_irregular (walk, name, value);
  if (i < N_FIELDS) {
    walk->seen |= 1U << i;
    load_field (value, i, walk->finding);
  }
  return TRUE;
}

/* Returns the bits of its fields, or 0 unless they are a template's. */
static guint
read_plain (const GstStructure *fields, GstCudaVisionFinding *finding)
{
  Listing listing;

  list_fields (fields, &listing);
  if (listing.length < N_REQUIRED || listing.length > N_FIELDS)
    return 0;
#pragma GCC unroll 16
  for (guint i = 0; i < N_FIELDS; i++) {
    if (i >= listing.length)
      continue;
    if (G_VALUE_TYPE (listing.values[i]) != object_fields[i].type ||
        !is_named (listing.names[i], i))
      return 0;
    load_field (listing.values[i], i, finding);
  }
  return (1U << listing.length) - 1;
}

gboolean
gst_cuda_vision_object_read (
    const GstStructure *fields, GstCudaVisionFinding *finding)
{
  static const GstCudaVisionFinding blank = {
    .label = "", .detector = "", .parent_id = -1
  };
  Walk walk = { .finding = finding };

  memcpy (finding, &blank, AT (landmarks));
  if (!fields)
    return FALSE;
  walk.seen = read_plain (fields, finding);
  finding->is_plain = walk.seen != 0;
  if (!finding->is_plain)
    walk_fields (fields, read_field, &walk);
  if (walk.seen & CONFIDENCE_FIELD) {
    finding->has_confidence =
        finding->confidence >= 0 && finding->confidence <= 1;
    finding->is_plain &= finding->has_confidence;
  }
  return (walk.seen & BOX_FIELDS) == BOX_FIELDS;
}

/* A start left of the frame is negative, even if it came in a guint. */
static void
rescale_span (gint *start, gint *length, guint from, guint to)
{
  guint64 first = CLAMP ((gint64) *start, 0, (gint64) from);
  guint64 end = CLAMP ((gint64) *start + (guint) *length, 0, (gint64) from);

  if (from != to) {
    first = first * to / from;
    end = (end * to + from - 1) / from;
  }
  *start = (gint) first;
  *length = (gint) (end - first);
}

CuvRect
gst_cuda_vision_rescale_box (
    CuvRect box, const GstCudaVisionRescaling *rescaling)
{
  rescale_span (&box.x, &box.width, rescaling->from_width, rescaling->to_width);
  rescale_span (
      &box.y, &box.height, rescaling->from_height, rescaling->to_height);
  return box;
}

void
gst_cuda_vision_finding_rescale (
    GstCudaVisionFinding *finding, const GstCudaVisionRescaling *rescaling)
{
  const GstCudaVisionRescaling r = *rescaling;

  finding->box = gst_cuda_vision_rescale_box (finding->box, rescaling);
  if (r.from_width == r.to_width && r.from_height == r.to_height)
    return;
  finding->area = gst_util_uint64_scale_round (finding->area,
      (guint64) r.to_width * r.to_height,
      (guint64) r.from_width * r.from_height);
  for (guint i = 0; i < finding->n_landmarks; i++) {
    finding->landmarks[i].x *= (gdouble) r.to_width / r.from_width;
    finding->landmarks[i].y *= (gdouble) r.to_height / r.from_height;
  }
}
