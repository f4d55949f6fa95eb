/* Keeps marks in a meta of their own. */
#include "overlay/marks.h"

#include "meta/fields.h"
#include "meta/reader.h"

#define MARKS_META_NAME "GstCudaVisionMarksMeta"

void
gst_cuda_vision_marks_register (void)
{
  static const gchar *no_tags[] = { NULL };

  gst_meta_register_custom (MARKS_META_NAME, no_tags, NULL, NULL, NULL);
}

static GstStructure *
get_marks (GstBuffer *buffer)
{
  return gst_cuda_vision_get_fields (buffer, MARKS_META_NAME);
}

gboolean
gst_cuda_vision_has_own_meta (GstBuffer *buffer)
{
  return gst_cuda_vision_get_objects_fields (buffer) || get_marks (buffer) ||
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_MASK_META_NAME);
}

GHashTable *
gst_cuda_vision_label_set_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
add_label (GHashTable *labels, const gchar *label)
{
  if (!g_hash_table_contains (labels, label))
    g_hash_table_add (labels, g_strdup (label));
}

void
gst_cuda_vision_gather_box_labels (GHashTable *labels, const GArray *boxes)
{
  for (guint i = 0; i < boxes->len; i++)
    add_label (labels, g_array_index (boxes, GstCudaVisionReplaced, i).label);
}

void
gst_cuda_vision_gather_labels (GHashTable *labels, GstBuffer *buffer)
{
  const guint side = CUV_MAX_FRAME_SIDE;
  g_auto (GStrv) searched = gst_cuda_vision_read_labels (buffer);
  g_autoptr (GArray) findings =
      gst_cuda_vision_read_findings_to_hide (buffer, side, side);
  g_autoptr (GArray) lost =
      gst_cuda_vision_read_lost_boxes (buffer, side, side);

  gst_cuda_vision_gather_box_labels (labels, lost);
  for (guint i = 0; findings && i < findings->len; i++)
    add_label (labels, g_array_index (findings, GstCudaVisionFinding, i).label);
  for (GStrv label = searched; label && *label; label++)
    add_label (labels, *label);
}

void
gst_cuda_vision_list_foreign_boxes (
    GstBuffer *buffer, gint width, gint height, GArray *boxes)
{
  gint n_own = (gint) gst_cuda_vision_get_n_objects (buffer);
  g_autoptr (GArray) findings = width > 0 && height > 0
      ? gst_cuda_vision_read_findings (buffer, width, height)
      : NULL;

  for (guint i = 0; findings && i < findings->len; i++) {
    const GstCudaVisionFinding *finding =
        &g_array_index (findings, GstCudaVisionFinding, i);
    GstCudaVisionReplaced box = { .label = finding->label,
      .box = finding->box };

    if (finding->id >= n_own)
      g_array_append_val (boxes, box);
  }
}

gchar *
gst_cuda_vision_describe_move (GstElement *element, const gchar *change)
{
  g_autofree gchar *name = gst_element_get_name (element);
  GstElementFactory *factory = gst_element_get_factory (element);

  return g_strdup_printf ("%s \"%s\" %s",
      factory ? GST_OBJECT_NAME (factory) : "element", name, change);
}

void
gst_cuda_vision_mark_move (GstBuffer *buffer, GstElement *element,
    const gchar *change, GHashTable *labels)
{
  g_autofree gchar *cause = gst_cuda_vision_describe_move (element, change);
  GstStructure *move =
      gst_structure_new ("move", "cause", G_TYPE_STRING, cause, NULL);
  GValue *list = gst_cuda_vision_ensure_array (move, "labels", 0);
  GHashTableIter iter;
  gpointer label;

  g_hash_table_iter_init (&iter, labels);
  while (g_hash_table_iter_next (&iter, &label, NULL))
    gst_cuda_vision_array_add_string (list, label);
  gst_cuda_vision_array_take_structure (
      gst_cuda_vision_ensure_array (
          gst_cuda_vision_ensure_fields (buffer, MARKS_META_NAME), "moves", 1),
      move);
}

gboolean
gst_cuda_vision_get_move (
    GstBuffer *buffer, guint index, GstCudaVisionMove *move)
{
  const GValue *moves = gst_cuda_vision_get_array (get_marks (buffer), "moves");
  const GstStructure *fields;

  if (index >= gst_cuda_vision_array_size (moves))
    return FALSE;
  fields = gst_cuda_vision_array_get_structure (moves, index);
  move->cause = gst_structure_get_string (fields, "cause");
  move->labels = gst_cuda_vision_get_array (fields, "labels");
  return TRUE;
}

void
gst_cuda_vision_vouch_for (GstBuffer *buffer)
{
  gst_structure_set (gst_cuda_vision_ensure_fields (buffer, MARKS_META_NAME),
      "vouched", G_TYPE_BOOLEAN, TRUE, NULL);
}

gboolean
gst_cuda_vision_is_vouched_for (GstBuffer *buffer)
{
  const GstStructure *marks = get_marks (buffer);

  return marks && gst_structure_has_field (marks, "vouched");
}

void
gst_cuda_vision_mark_lost_boxes (
    GstBuffer *buffer, guint width, guint height, const GArray *boxes)
{
  g_autoptr (GArray) lost =
      gst_cuda_vision_read_lost_boxes (buffer, width, height);

  g_array_append_vals (lost, boxes->data, boxes->len);
  gst_cuda_vision_replaced_write (
      gst_cuda_vision_ensure_fields (buffer, MARKS_META_NAME), width, height,
      lost);
}

GArray *
gst_cuda_vision_read_lost_boxes (GstBuffer *buffer, guint width, guint height)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionReplaced));

  gst_cuda_vision_replaced_read (get_marks (buffer), width, height, boxes);
  return boxes;
}
