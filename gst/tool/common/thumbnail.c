/* Sends one frame through a pipeline that shrinks, marks and encodes it. */
#include "common/thumbnail.h"

#define PIPELINE \
  "appsrc name=in format=time ! videoconvertscale method=bilinear2 " \
  "! video/x-raw,format=I420,width=384,pixel-aspect-ratio=1/1," \
  "colorimetry=1:4:0:0 " \
  "! cudavisionoverlay backend=cpu n-threads=1 show-mask=false " \
  "! jpegenc quality=75 ! appsink name=out sync=false"
#define PATIENCE (30 * GST_SECOND)

static GstElement *
new_pipeline (GError **error)
{
  GstElement *pipeline = gst_parse_launch_full (
      PIPELINE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  return pipeline ? gst_object_ref_sink (pipeline) : NULL;
}

gboolean
cuv_thumbnail_check (GError **error)
{
  g_autoptr (GstElement) pipeline = new_pipeline (error);

  if (!pipeline)
    g_prefix_error (error, "Cannot make a report's pictures: ");
  return pipeline != NULL;
}

/* A frame on the GPU is downloaded when the converter maps it. */
static GstSample *
wrap (GstPad *pad, GstBuffer *frame)
{
  g_autoptr (GstCaps) caps =
      gst_caps_make_writable (gst_pad_get_current_caps (pad));

  gst_caps_set_features (caps, 0, NULL);
  return gst_sample_new (frame, caps, NULL, NULL);
}

GBytes *
cuv_thumbnail_take (GstPad *pad, GstBuffer *frame)
{
  g_autoptr (GstElement) pipeline = new_pipeline (NULL);
  g_autoptr (GstElement) in = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  g_autoptr (GstSample) picture = wrap (pad, frame);
  g_autoptr (GstSample) jpeg = NULL;
  GstFlowReturn flow;
  gpointer data;
  gsize size;

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  g_signal_emit_by_name (in, "push-sample", picture, &flow);
  g_signal_emit_by_name (in, "end-of-stream", &flow);
  g_signal_emit_by_name (out, "try-pull-preroll", PATIENCE, &jpeg);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (!jpeg)
    return NULL;
  gst_buffer_extract_dup (
      gst_sample_get_buffer (jpeg), 0, G_MAXSIZE, &data, &size);
  return g_bytes_new_take (data, size);
}
