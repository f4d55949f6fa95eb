/* Pad probes that mark moved frames. */
#include "overlay/moves.h"

#include "meta/fields.h"
#include "meta/reader.h"
#include "meta/replaced.h"
#include "overlay/mover.h"

#define MOVES_META_NAME "GstCudaVisionMovesMeta"
#define WATCH_KEY "cudavision-watch"

struct GstCudaVisionWatch
{
  GstCudaVisionMover mover;
  gboolean is_late;
  gint has_seen_bare_frame; /* atomic */

  /* The streaming thread's, about the frame that is inside the element. */
  gboolean has_findings;
  const gchar *change;
  guint n_standard_boxes;
  GstCudaVisionShape shape;
  GArray *foreign_boxes; /* GstCudaVisionReplaced, whose labels are interned */
};

void
gst_cuda_vision_moves_register (void)
{
  static const gchar *no_tags[] = { NULL };

  gst_meta_register_custom (MOVES_META_NAME, no_tags, NULL, NULL, NULL);
}

static GstStructure *
get_marks (GstBuffer *buffer)
{
  return gst_cuda_vision_get_fields (buffer, MOVES_META_NAME);
}

static gboolean
has_own_meta (GstBuffer *buffer)
{
  return gst_cuda_vision_get_objects_fields (buffer) || get_marks (buffer) ||
      gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_MASK_META_NAME);
}

static void
note_foreign_boxes (GstCudaVisionWatch *watch, GstBuffer *buffer)
{
  gint n_own = (gint) gst_cuda_vision_get_n_objects (buffer);
  g_autoptr (GArray) findings = NULL;

  watch->shape = gst_cuda_vision_get_shape (watch->mover.sink);
  if (watch->shape.width <= 0 || watch->shape.height <= 0)
    return;
  findings = gst_cuda_vision_read_findings (
      buffer, watch->shape.width, watch->shape.height);
  for (guint i = 0; i < findings->len; i++) {
    const GstCudaVisionFinding *finding =
        &g_array_index (findings, GstCudaVisionFinding, i);
    GstCudaVisionReplaced box = { .label = finding->label,
      .box = finding->box };

    if (finding->id >= n_own)
      g_array_append_val (watch->foreign_boxes, box);
  }
}

static GstPadProbeReturn
see_event_enter (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstCudaVisionWatch *watch = data;
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);
  GstVideoOrientationMethod method;
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return GST_PAD_PROBE_OK;
  gst_event_parse_tag (event, &tags);
  if (gst_video_orientation_from_tag (tags, &method) &&
      method != GST_VIDEO_ORIENTATION_IDENTITY)
    g_atomic_int_set (&watch->mover.may_obey_tag, TRUE);
  return GST_PAD_PROBE_OK;
}

/* The element may drop other plugins' boxes, so they are read on the way in. */
static GstPadProbeReturn
see_frame_enter (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstCudaVisionWatch *watch = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  watch->n_standard_boxes = gst_cuda_vision_count_standard_boxes (buffer);
  watch->has_findings = watch->n_standard_boxes > 0 || has_own_meta (buffer);
  if (!watch->has_findings) {
    g_atomic_int_set (&watch->has_seen_bare_frame, TRUE);
    return GST_PAD_PROBE_OK;
  }
  watch->change = gst_cuda_vision_mover_find_change (&watch->mover);
  g_array_set_size (watch->foreign_boxes, 0);
  if (watch->n_standard_boxes > 0)
    note_foreign_boxes (watch, buffer);
  return GST_PAD_PROBE_OK;
}

/* Adds the labels of all that was found on @buffer, or searched for. */
static void
list_labels (const GstCudaVisionWatch *watch, GstBuffer *buffer, GValue *list)
{
  const guint side = CUV_MAX_FRAME_SIDE;
  g_autoptr (GHashTable) labels = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (GStrv) searched = gst_cuda_vision_read_labels (buffer);
  g_autoptr (GArray) findings =
      gst_cuda_vision_read_findings_to_hide (buffer, side, side);
  g_autoptr (GArray) lost =
      gst_cuda_vision_read_lost_boxes (buffer, side, side);
  GHashTableIter iter;
  gpointer label;

  g_array_append_vals (
      lost, watch->foreign_boxes->data, watch->foreign_boxes->len);
  for (guint i = 0; i < lost->len; i++)
    g_hash_table_add (labels,
        (gpointer) g_array_index (lost, GstCudaVisionReplaced, i).label);
  for (guint i = 0; findings && i < findings->len; i++)
    g_hash_table_add (labels,
        (gpointer) g_array_index (findings, GstCudaVisionFinding, i).label);
  for (GStrv item = searched; item && *item; item++)
    g_hash_table_add (labels, *item);
  g_hash_table_iter_init (&iter, labels);
  while (g_hash_table_iter_next (&iter, &label, NULL))
    gst_cuda_vision_array_add_string (list, label);
}

static void
mark_move (const GstCudaVisionWatch *watch, GstBuffer *buffer)
{
  g_autofree gchar *name = gst_element_get_name (watch->mover.element);
  GstElementFactory *factory = gst_element_get_factory (watch->mover.element);
  g_autofree gchar *cause = g_strdup_printf ("%s \"%s\" %s",
      factory ? GST_OBJECT_NAME (factory) : "element", name, watch->change);
  GstStructure *move =
      gst_structure_new ("move", "cause", G_TYPE_STRING, cause, NULL);

  list_labels (watch, buffer, gst_cuda_vision_ensure_array (move, "labels", 0));
  gst_cuda_vision_array_take_structure (
      gst_cuda_vision_ensure_array (
          gst_cuda_vision_ensure_fields (buffer, MOVES_META_NAME), "moves", 1),
      move);
}

static void
keep_foreign_boxes (const GstCudaVisionWatch *watch, GstBuffer *buffer)
{
  GstCudaVisionShape shape = watch->shape;
  g_autoptr (GArray) lost =
      gst_cuda_vision_read_lost_boxes (buffer, shape.width, shape.height);

  g_array_append_vals (
      lost, watch->foreign_boxes->data, watch->foreign_boxes->len);
  gst_cuda_vision_replaced_write (
      gst_cuda_vision_ensure_fields (buffer, MOVES_META_NAME), shape.width,
      shape.height, lost);
}

/* Properties and caps can change while the frame is inside, so either look
 * counts. GStreamer 1.28 moves boxes along with the picture, but loses those
 * that touch its edge, so a move counts there too. */
static GstPadProbeReturn
see_frame_leave (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstCudaVisionWatch *watch = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  if (!watch->has_findings)
    return GST_PAD_PROBE_OK;
  if (!watch->change)
    watch->change = gst_cuda_vision_mover_find_change (&watch->mover);
  if (!watch->change &&
      (watch->foreign_boxes->len == 0 ||
          gst_cuda_vision_count_standard_boxes (buffer) >=
              watch->n_standard_boxes))
    return GST_PAD_PROBE_OK;
  GST_PAD_PROBE_INFO_DATA (info) = buffer = gst_buffer_make_writable (buffer);
  if (watch->change)
    mark_move (watch, buffer);
  else
    keep_foreign_boxes (watch, buffer);
  return GST_PAD_PROBE_OK;
}

static void
free_watch (gpointer data)
{
  GstCudaVisionWatch *watch = data;

  g_array_unref (watch->foreign_boxes);
  gst_object_unref (watch->mover.sink);
  gst_object_unref (watch->mover.src);
  g_free (watch);
}

static GstCudaVisionWatch *
new_watch (GstElement *element)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstPad) src = gst_element_get_static_pad (element, "src");
  GstCudaVisionWatch *watch;

  if (!sink || !src)
    return NULL;
  watch = g_new0 (GstCudaVisionWatch, 1);
  watch->mover = (GstCudaVisionMover){ element, gst_object_ref (sink),
    gst_object_ref (src), FALSE };
  watch->foreign_boxes =
      g_array_new (FALSE, FALSE, sizeof (GstCudaVisionReplaced));
  /* In this order, so that a frame that is seen to enter is seen to leave. */
  gst_pad_add_probe (
      src, GST_PAD_PROBE_TYPE_BUFFER, see_frame_leave, watch, NULL);
  gst_pad_add_probe (
      sink, GST_PAD_PROBE_TYPE_BUFFER, see_frame_enter, watch, NULL);
  gst_pad_add_probe (
      sink, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, see_event_enter, watch, NULL);
  watch->is_late = gst_pad_has_current_caps (sink);
  /* The tag may have come and gone. */
  if (watch->is_late)
    g_atomic_int_set (&watch->mover.may_obey_tag, TRUE);
  return watch;
}

GstCudaVisionWatch *
gst_cuda_vision_watch_element (GstElement *element)
{
  /* Overlays in several branches share the watch. */
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = NULL;
  GstCudaVisionWatch *watch;

  if (!gst_cuda_vision_is_mover (element))
    return NULL;
  locker = g_mutex_locker_new (&lock);
  watch = g_object_get_data (G_OBJECT (element), WATCH_KEY);
  if (!watch) {
    watch = new_watch (element);
    g_object_set_data_full (G_OBJECT (element), WATCH_KEY, watch, free_watch);
  }
  return watch;
}

gboolean
gst_cuda_vision_watch_may_have_missed (GstCudaVisionWatch *watch)
{
  return watch->is_late && !g_atomic_int_get (&watch->has_seen_bare_frame) &&
      gst_cuda_vision_mover_find_change (&watch->mover);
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

GArray *
gst_cuda_vision_read_lost_boxes (GstBuffer *buffer, guint width, guint height)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionReplaced));

  gst_cuda_vision_replaced_read (get_marks (buffer), width, height, boxes);
  return boxes;
}
