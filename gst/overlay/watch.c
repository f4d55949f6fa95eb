/* Pad probes that compare a frame going in with the one coming out. */
#include "overlay/watch.h"

#include "base/suppliers.h"
#include "meta/reader.h"
#include "overlay/marks.h"
#include "overlay/mover.h"

typedef struct
{
  GstCudaVisionMover mover;
  gboolean is_late;
  gint has_seen_bare_frame; /* atomic */

  /* The streaming thread's, about the frame that is inside the element. */
  gboolean has_findings;
  const gchar *change;
  guint n_standard_boxes;
  GstCudaVisionShape shape;
  GArray *foreign_boxes; /* GstCudaVisionReplaced */
} Watch;

static G_DEFINE_QUARK (GstCudaVisionWatch, watch)

    static GstPadProbeReturn
    see_event_enter (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Watch *watch = data;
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
  Watch *watch = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  watch->n_standard_boxes = gst_cuda_vision_count_standard_boxes (buffer);
  watch->has_findings =
      watch->n_standard_boxes > 0 || gst_cuda_vision_has_own_meta (buffer);
  if (!watch->has_findings) {
    g_atomic_int_set (&watch->has_seen_bare_frame, TRUE);
    return GST_PAD_PROBE_OK;
  }
  watch->change = gst_cuda_vision_mover_find_change (&watch->mover);
  g_array_set_size (watch->foreign_boxes, 0);
  if (watch->n_standard_boxes == 0)
    return GST_PAD_PROBE_OK;
  watch->shape = gst_cuda_vision_get_shape (pad);
  gst_cuda_vision_list_foreign_boxes (
      buffer, watch->shape.width, watch->shape.height, watch->foreign_boxes);
  return GST_PAD_PROBE_OK;
}

static void
mark_move (const Watch *watch, GstBuffer *buffer)
{
  g_autoptr (GHashTable) labels = gst_cuda_vision_label_set_new ();

  gst_cuda_vision_gather_labels (labels, buffer);
  gst_cuda_vision_gather_box_labels (labels, watch->foreign_boxes);
  gst_cuda_vision_mark_move (
      buffer, watch->mover.element, watch->change, labels);
}

/* An idle videoflip drops boxes before GStreamer 1.28, which is no fault of the
 * pipeline. A CUDA element always does, and `require-objects` is to say so. */
static void
mark_lost_boxes (const Watch *watch, GstBuffer *buffer)
{
  gst_cuda_vision_mark_lost_boxes (
      buffer, watch->shape.width, watch->shape.height, watch->foreign_boxes);
  if (!gst_cuda_vision_is_cuda_transform (watch->mover.element))
    gst_cuda_vision_vouch_for (buffer);
}

/* Scalers round a box inwards, and misplace one that starts outside. */
static gboolean
may_have_harmed_boxes (const Watch *watch, GstBuffer *output)
{
  GstCudaVisionShape shape;

  if (watch->foreign_boxes->len == 0)
    return FALSE;
  shape = gst_cuda_vision_get_shape (watch->mover.src);
  return shape.width != watch->shape.width ||
      shape.height != watch->shape.height ||
      gst_cuda_vision_count_standard_boxes (output) < watch->n_standard_boxes;
}

/* Properties and caps can change while the frame is inside, so either look
 * counts. GStreamer 1.28 moves boxes along with the picture, but loses those
 * that touch its edge, so a move counts there too. */
static GstPadProbeReturn
see_frame_leave (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Watch *watch = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  if (!watch->has_findings)
    return GST_PAD_PROBE_OK;
  if (!watch->change)
    watch->change = gst_cuda_vision_mover_find_change (&watch->mover);
  if (!watch->change && !may_have_harmed_boxes (watch, buffer))
    return GST_PAD_PROBE_OK;
  GST_PAD_PROBE_INFO_DATA (info) = buffer = gst_buffer_make_writable (buffer);
  if (watch->change)
    mark_move (watch, buffer);
  else
    mark_lost_boxes (watch, buffer);
  return GST_PAD_PROBE_OK;
}

static void
free_watch (gpointer data)
{
  Watch *watch = data;

  g_array_unref (watch->foreign_boxes);
  gst_object_unref (watch->mover.sink);
  gst_object_unref (watch->mover.src);
  g_free (watch);
}

static Watch *
new_watch (GstElement *element)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstPad) src = gst_element_get_static_pad (element, "src");
  Watch *watch;

  if (!sink || !src)
    return NULL;
  watch = g_new0 (Watch, 1);
  watch->mover = (GstCudaVisionMover){ element, gst_object_ref (sink),
    gst_object_ref (src), FALSE };
  watch->foreign_boxes =
      g_array_new (FALSE, FALSE, sizeof (GstCudaVisionReplaced));
  /* In this order, so that a frame that is seen to enter is seen to leave. */
  gst_cuda_vision_add_own_probe (
      src, GST_PAD_PROBE_TYPE_BUFFER, see_frame_leave, watch);
  gst_cuda_vision_add_own_probe (
      sink, GST_PAD_PROBE_TYPE_BUFFER, see_frame_enter, watch);
  gst_cuda_vision_add_own_probe (
      sink, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, see_event_enter, watch);
  if (gst_pad_has_current_caps (sink)) {
    watch->is_late = gst_cuda_vision_may_be_analysed (sink);
    /* The tag may have come and gone. */
    g_atomic_int_set (&watch->mover.may_obey_tag, TRUE);
  }
  return watch;
}

void
gst_cuda_vision_watch_element (GstElement *element)
{
  /* Overlays in several branches share the watch. */
  static GMutex lock;

  if (!gst_cuda_vision_is_mover (element))
    return;
  g_mutex_lock (&lock);
  if (!g_object_get_qdata (G_OBJECT (element), watch_quark ()))
    g_object_set_qdata_full (
        G_OBJECT (element), watch_quark (), new_watch (element), free_watch);
  g_mutex_unlock (&lock);
}

const gchar *
gst_cuda_vision_watch_find_missed_change (GstElement *element)
{
  Watch *watch = g_object_get_qdata (G_OBJECT (element), watch_quark ());

  if (!watch || !watch->is_late ||
      g_atomic_int_get (&watch->has_seen_bare_frame))
    return NULL;
  return gst_cuda_vision_mover_find_change (&watch->mover);
}
