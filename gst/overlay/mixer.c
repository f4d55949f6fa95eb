/* Pad probes that mark mixed frames. An input may be used late or many times,
 * so a label that has once gone in counts for every later frame. */
#include "overlay/mixer.h"

#include <gst/video/video.h>

#include "base/suppliers.h"
#include "overlay/marks.h"
#include "overlay/mover.h"

#define CHANGE "mixes the picture"

typedef struct
{
  GstElement *element;
  GMutex lock;
  GHashTable *labels, *foreign_labels;
  gint may_have_missed; /* atomic */
} Mixer;

static G_DEFINE_QUARK (GstCudaVisionMixer, mixer)

    static GstPadProbeReturn
    see_frame_enter (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Mixer *mixer = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  GstCudaVisionShape shape = gst_cuda_vision_get_shape (pad);
  g_autoptr (GArray) foreign = gst_cuda_vision_read_lost_boxes (buffer, 1, 1);

  gst_cuda_vision_list_foreign_boxes (
      buffer, shape.width, shape.height, foreign);
  g_mutex_lock (&mixer->lock);
  gst_cuda_vision_gather_labels (mixer->labels, buffer);
  gst_cuda_vision_gather_box_labels (mixer->foreign_labels, foreign);
  g_mutex_unlock (&mixer->lock);
  return GST_PAD_PROBE_OK;
}

/* Where our metas are gone, the overlay asks for a later detector anyway. */
static GstPadProbeReturn
see_frame_leave (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Mixer *mixer = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  GHashTable *labels = gst_cuda_vision_has_own_meta (buffer)
      ? mixer->labels
      : mixer->foreign_labels;

  g_mutex_lock (&mixer->lock);
  gst_cuda_vision_gather_labels (labels, buffer);
  if (g_hash_table_size (labels) > 0) {
    GST_PAD_PROBE_INFO_DATA (info) = buffer = gst_buffer_make_writable (buffer);
    gst_cuda_vision_mark_move (buffer, mixer->element, CHANGE, labels);
  } else {
    g_atomic_int_set (&mixer->may_have_missed, FALSE);
  }
  g_mutex_unlock (&mixer->lock);
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_pad (GstElement *element, GstPad *pad, gpointer mixer)
{
  gst_cuda_vision_add_own_probe (pad, GST_PAD_PROBE_TYPE_BUFFER,
      GST_PAD_IS_SINK (pad) ? see_frame_enter : see_frame_leave, mixer);
  return TRUE;
}

static gboolean
note_lateness (GstElement *element, GstPad *sink, gpointer mixer)
{
  if (gst_pad_has_current_caps (sink) && gst_cuda_vision_may_be_analysed (sink))
    ((Mixer *) mixer)->may_have_missed = TRUE;
  return TRUE;
}

static void
free_mixer (gpointer data)
{
  Mixer *mixer = data;

  g_hash_table_unref (mixer->labels);
  g_hash_table_unref (mixer->foreign_labels);
  g_mutex_clear (&mixer->lock);
  g_free (mixer);
}

void
gst_cuda_vision_watch_mixer (GstElement *element)
{
  Mixer *mixer;

  if (!GST_IS_VIDEO_AGGREGATOR (element) ||
      g_object_get_qdata (G_OBJECT (element), mixer_quark ()))
    return;
  mixer = g_new0 (Mixer, 1);
  mixer->element = element;
  g_mutex_init (&mixer->lock);
  mixer->labels = gst_cuda_vision_label_set_new ();
  mixer->foreign_labels = gst_cuda_vision_label_set_new ();
  gst_element_foreach_sink_pad (element, note_lateness, mixer);
  if (!g_object_replace_qdata (
          G_OBJECT (element), mixer_quark (), NULL, mixer, free_mixer, NULL)) {
    free_mixer (mixer);
    return;
  }
  g_signal_connect (element, "pad-added", G_CALLBACK (watch_pad), mixer);
  gst_element_foreach_pad (element, watch_pad, mixer);
}

const gchar *
gst_cuda_vision_mixer_find_missed_change (GstElement *element)
{
  Mixer *mixer = g_object_get_qdata (G_OBJECT (element), mixer_quark ());

  return mixer && g_atomic_int_get (&mixer->may_have_missed) ? CHANGE : NULL;
}
