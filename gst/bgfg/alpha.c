/* Negotiates a format with alpha, and finds the alpha in a frame. */
#include "bgfg/alpha.h"

#include "device/error.h"

void
gst_cuda_bg_fg_alpha_narrow_caps (GstPad *sink, GstQuery *query)
{
  g_autoptr (GstCaps) with_alpha = gst_caps_from_string (
      "video/x-raw(ANY), format = (string) { RGBA, BGRA, ARGB, ABGR }");
  g_autoptr (GstCaps) narrowed = NULL;
  g_autoptr (GstCaps) offered = NULL;
  GstCaps *answer;

  if (!gst_pad_is_linked (sink))
    return;
  gst_query_parse_caps_result (query, &answer);
  narrowed =
      gst_caps_intersect_full (answer, with_alpha, GST_CAPS_INTERSECT_FIRST);
  offered = gst_pad_peer_query_caps (sink, NULL);
  if (gst_caps_can_intersect (narrowed, offered))
    gst_query_set_caps_result (query, narrowed);
}

gboolean
gst_cuda_bg_fg_alpha_check (const GstVideoInfo *info, GError **error)
{
  if (GST_VIDEO_INFO_HAS_ALPHA (info))
    return TRUE;
  g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
      "output=alpha needs RGBA, BGRA, ARGB or ABGR, but the video is %s. Put "
      "videoconvert or cudaconvert before cudabgfg",
      GST_VIDEO_INFO_NAME (info));
  return FALSE;
}

CuvFrame
gst_cuda_bg_fg_alpha_wrap (const CuvFrame *frame, const GstVideoInfo *info)
{
  CuvFrame alpha = { .component[0] = frame->component[0],
    .width = frame->width,
    .height = frame->height,
    .model = CUV_COLOR_GRAY };

  alpha.component[0].data +=
      (gint) GST_VIDEO_INFO_COMP_POFFSET (info, GST_VIDEO_COMP_A) -
      (gint) GST_VIDEO_INFO_COMP_POFFSET (info, GST_VIDEO_COMP_R);
  return alpha;
}
