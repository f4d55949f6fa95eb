/* Works around the faults of nvcodec's older decoders, those of GstNvDec. */
#include "common/older-decoder.h"

#include <gst/video/video.h>

/* At new caps they throw away the frames that they hold. A still frame makes
 * any decoder give them up first. */
static GstPadProbeReturn
drain_before_new_caps (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  g_autoptr (GstCaps) old_caps = NULL;
  GstCaps *caps;

  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (probe->data, &caps);
  old_caps = gst_pad_get_current_caps (pad);
  if (old_caps && !gst_caps_is_equal (old_caps, caps)) {
    gst_pad_send_event (pad, gst_video_event_new_still_frame (TRUE));
    gst_pad_send_event (pad, gst_video_event_new_still_frame (FALSE));
  }
  return GST_PAD_PROBE_OK;
}

/* They give each picture the time of the oldest packet that has none yet. So a
 * damaged packet, which never gets one, would make all later frames early. They
 * mark a packet that has its picture, and do so before they take the next. */
static GstPadProbeReturn
release_barren_packets (GstPad *pad, GstPadProbeInfo *probe, gpointer decoder)
{
  GList *pending = gst_video_decoder_get_frames (decoder);

  for (GList *link = pending; link; link = link->next) {
    if (gst_video_codec_frame_get_user_data (link->data))
      gst_video_codec_frame_unref (link->data);
    else
      gst_video_decoder_release_frame (decoder, link->data);
  }
  g_list_free (pending);
  return GST_PAD_PROBE_OK;
}

void
cuv_mend_older_decoder (GstElement *element)
{
  if (!g_type_is_a (G_OBJECT_TYPE (element), g_type_from_name ("GstNvDec")))
    return;
  gst_pad_add_probe (GST_VIDEO_DECODER_SINK_PAD (element),
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drain_before_new_caps, NULL, NULL);
  gst_pad_add_probe (GST_VIDEO_DECODER_SINK_PAD (element),
      GST_PAD_PROBE_TYPE_BUFFER, release_barren_packets, element, NULL);
}
