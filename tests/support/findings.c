/* Attaches metadata as an upstream element would. */
#include "support/findings.h"

#include <gst/video/video.h>

#include "meta/meta.h"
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
test_attach_object (GstBuffer *buffer, guint width, guint height,
    const gchar *label, CuvRect box)
{
  GstCudaVisionObject object = { label, box.x, box.y, box.width, box.height,
    .parent_id = -1, .neighbors = 3, .area = 5, .track_id = 7 };

  gst_cuda_vision_append_objects (buffer, width, height, label, &object, 1);
}
