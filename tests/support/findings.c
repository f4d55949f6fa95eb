/* Attaches metadata as an upstream element would. */
#include "support/findings.h"

#include <gst/video/video.h>

#include "meta/meta.h"
#include "meta/reader.h"
#include "meta/writer.h"
#include "mask/mask.h"

void
test_attach_mask (GstBuffer *buffer, guint width, guint height,
    CuvRect foreground, const gchar *zones)
{
  gint strides[GST_VIDEO_MAX_PLANES] = { (gint) width + 3 };
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gsize stride = strides[0];
  guint8 *bytes = g_malloc0 (stride * height);
  g_autoptr (GstBuffer) pixels = NULL;

  for (gint y = foreground.y; y < foreground.y + foreground.height; y++)
    memset (bytes + y * stride + foreground.x, CUV_MASK_FOREGROUND,
        foreground.width);
  pixels = gst_buffer_new_wrapped (bytes, stride * height);
  gst_buffer_add_video_meta_full (pixels, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_FORMAT_GRAY8, width, height, 1, offsets, strides);
  gst_cuda_vision_set_mask (buffer,
      &(GstCudaVisionMask){ .buffer = pixels,
          .width = width,
          .height = height,
          .stride = stride,
          .foreground_ratio = (gdouble) foreground.width * foreground.height /
              (width * height) },
      zones, NULL);
}

void
test_attach_findings (GstBuffer *buffer, const GstCudaVisionReport *report)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_bin_new ("upstream"));
  g_autoptr (GstCudaVisionWriter) writer = gst_cuda_vision_writer_new (element);

  gst_cuda_vision_writer_append (writer, buffer, report);
}

void
test_attach_object (GstBuffer *buffer, guint width, guint height,
    const gchar *label, CuvRect box)
{
  GstCudaVisionFinding object = {
    .box = box, .parent_id = -1, .neighbors = 3, .area = 5, .track_id = 7
  };

  test_attach_findings (buffer,
      &(GstCudaVisionReport){ .width = width,
          .height = height,
          .label = label,
          .findings = &object,
          .n_findings = 1 });
}

GstVideoRegionOfInterestMeta *
test_attach_roi (
    GstBuffer *buffer, const gchar *label, CuvRect box, gdouble confidence)
{
  GstVideoRegionOfInterestMeta *roi =
      gst_buffer_add_video_region_of_interest_meta (
          buffer, label, box.x, box.y, box.width, box.height);

  if (confidence >= 0)
    gst_video_region_of_interest_meta_add_param (roi,
        gst_structure_new (
            "detection", "confidence", G_TYPE_DOUBLE, confidence, NULL));
  return roi;
}

void
test_replace_findings (GstBuffer *buffer, guint width, guint height,
    const gint *successors, const GstCudaVisionFinding *track)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_bin_new ("tracker"));
  g_autoptr (GstCudaVisionWriter) writer = gst_cuda_vision_writer_new (element);
  g_autoptr (GArray) findings =
      gst_cuda_vision_read_findings (buffer, width, height);

  gst_cuda_vision_writer_replace (writer, buffer,
      &(GstCudaVisionReplacement){
          width, height, findings, successors, track, 1 });
}
