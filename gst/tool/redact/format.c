/* Pins a capsfilter to the first frame's format, and hides later caps from the
 * encoder. Matroska cannot hold a change, and few players follow one in MP4. */
#include "redact/format.h"

#include <gst/video/video.h>

/* H.264 holds an odd size only with full colour. */
static GstPadProbeReturn
choose_format (GstPad *pad, GstPadProbeInfo *probe, gpointer filter)
{
  GstEvent *event = GST_PAD_PROBE_INFO_DATA (probe);
  g_autofree gchar *text = NULL;
  GstVideoInfo info;
  GstCaps *caps;

  if (probe->type & GST_PAD_PROBE_TYPE_BUFFER)
    return GST_PAD_PROBE_REMOVE;
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (event, &caps);
  if (!gst_video_info_from_caps (&info, caps))
    return GST_PAD_PROBE_OK;
  text = g_strdup_printf (
      "video/x-raw, format=%s, width=%d, height=%d, pixel-aspect-ratio=%d/%d",
      (info.width | info.height) % 2 ? "Y444" : "I420", info.width, info.height,
      info.par_n, info.par_d);
  gst_util_set_object_arg (filter, "caps", text);
  return GST_PAD_PROBE_OK;
}

/* The fields that no converter changes stay open. */
static void
pin_format (GstPad *pad)
{
  g_autoptr (GstCaps) caps =
      gst_caps_make_writable (gst_pad_get_current_caps (pad));

  gst_structure_remove_fields (gst_caps_get_structure (caps, 0), "framerate",
      "interlace-mode", "field-order", "multiview-mode", "multiview-flags",
      NULL);
  g_object_set (GST_PAD_PARENT (pad), "caps", caps, NULL);
}

typedef struct
{
  gboolean has_begun;
  GstSegment segment; /* of the frames that come */
} Shield;

static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *probe, Shield *shield)
{
  GstBuffer *frame = gst_buffer_make_writable (probe->data);
  guint64 time;

  if (!shield->has_begun)
    pin_format (pad);
  shield->has_begun = TRUE;
  GST_BUFFER_PTS (frame) =
      gst_segment_to_running_time_full (
          &shield->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (frame), &time) > 0
      ? time
      : 0;
  probe->data = frame;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_event (GstPadProbeInfo *probe, Shield *shield)
{
  GstEventType type = GST_EVENT_TYPE (probe->data);
  GstSegment running_time;

  /* Frames that an encoder reorders must not straddle the cuts of an edit list,
   * so it gets one segment. */
  if (type == GST_EVENT_SEGMENT) {
    gst_event_copy_segment (probe->data, &shield->segment);
    gst_segment_init (&running_time, GST_FORMAT_TIME);
    gst_event_take (
        (GstEvent **) &probe->data, gst_event_new_segment (&running_time));
  }
  /* It would pass a gap on ahead of that segment. */
  return type == GST_EVENT_GAP ||
          (shield->has_begun &&
              (type == GST_EVENT_CAPS || type == GST_EVENT_SEGMENT))
      ? GST_PAD_PROBE_DROP
      : GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
shield_encoder (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Shield *shield = data;

  if (probe->type & GST_PAD_PROBE_TYPE_BUFFER)
    return on_frame (pad, probe, shield);
  if (probe->type & GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM)
    return on_event (probe, shield);
  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_ALLOCATION ||
      !shield->has_begun)
    return GST_PAD_PROBE_OK;
  /* The encoder's pool fits only the caps that it knows. */
  gst_query_add_allocation_meta (probe->data, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

void
cuv_keep_first_format (GstPad *frames, GstElement *filter)
{
  g_autoptr (GstPad) filtered = gst_element_get_static_pad (filter, "src");

  gst_pad_add_probe (frames,
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_BUFFER,
      choose_format, filter, NULL);
  gst_pad_add_probe (filtered,
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_BUFFER |
          GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      shield_encoder, g_new0 (Shield, 1), g_free);
}
