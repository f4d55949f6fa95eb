/* Packs boxes into a buffer, which, unlike GBytes, can go to another process.
 */
#include "meta/replaced.h"

#include <string.h>

#include "meta/fields.h"
#include "meta/object.h"

#define LABEL_ROOM 32 /* bytes that are allocated ahead */

typedef struct
{
  CuvRect box;
  guint32 label; /* its offset among the labels */
  guint16 is_roi, is_in_analytics;
} Record;

/* The labels follow the records, each ending with a 0. */
typedef struct
{
  guint32 width, height, n_records;
  Record records[];
} Pack;

static gboolean
unpack (const Pack *pack, gsize size, guint width, guint height, GArray *boxes)
{
  const gchar *end = (const gchar *) pack + size;
  const gchar *labels;

  if (size <= sizeof (Pack) || end[-1] || !pack->width || !pack->height ||
      pack->n_records > (size - sizeof (Pack)) / sizeof (Record))
    return FALSE;
  labels = (const gchar *) (pack->records + pack->n_records);
  for (guint i = 0; i < pack->n_records; i++) {
    const Record *record = &pack->records[i];
    CuvRect box = gst_cuda_vision_rescale_box (record->box,
        &(GstCudaVisionRescaling){ pack->width, pack->height, width, height });

    if (record->label >= end - labels)
      return FALSE;
    g_array_append_vals (boxes,
        &(GstCudaVisionReplaced){ labels + record->label, box, record->is_roi,
            record->is_in_analytics },
        1);
  }
  return TRUE;
}

gboolean
gst_cuda_vision_replaced_read (
    const GstStructure *fields, guint width, guint height, GArray *boxes)
{
  const GValue *value =
      fields ? gst_cuda_vision_get_field (fields, "replaced") : NULL;
  GstBuffer *packed;
  GstMapInfo map;
  gboolean ok;

  if (!value)
    return TRUE;
  packed = GST_VALUE_HOLDS_BUFFER (value) ? gst_value_get_buffer (value) : NULL;
  /* One piece of system memory stays where it is after the unmapping. */
  if (!packed || gst_buffer_n_memory (packed) != 1 ||
      !gst_buffer_map (packed, &map, GST_MAP_READ))
    return FALSE;
  ok = unpack ((const Pack *) map.data, map.size, width, height, boxes);
  gst_buffer_unmap (packed, &map);
  return ok;
}

void
gst_cuda_vision_replaced_write (
    GstStructure *fields, guint width, guint height, const GArray *boxes)
{
  gsize labels_at = sizeof (Pack) + boxes->len * sizeof (Record);
  GString *bytes = g_string_set_size (
      g_string_sized_new (labels_at + LABEL_ROOM), labels_at);
  g_autoptr (GstBuffer) packed = NULL;
  const gchar *label = NULL;
  guint32 offset = 0;
  gsize size;

  *(Pack *) bytes->str = (Pack){ width, height, boxes->len };
  for (guint i = 0; i < boxes->len; i++) {
    const GstCudaVisionReplaced *box =
        &g_array_index (boxes, GstCudaVisionReplaced, i);

    if (box->label != label) {
      label = box->label;
      offset = bytes->len - labels_at;
      g_string_append_len (bytes, label, (gssize) strlen (label) + 1);
    }
    ((Pack *) bytes->str)->records[i] =
        (Record){ box->box, offset, box->is_roi, box->is_in_analytics };
  }
  size = bytes->len + 1;
  packed = gst_buffer_new_wrapped (g_string_free (bytes, FALSE), size);
  gst_cuda_vision_set_fields (
      fields, "replaced", GST_TYPE_BUFFER, packed, NULL);
}
