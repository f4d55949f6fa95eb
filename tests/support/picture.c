/* Makes and compares test pictures. */
#include "support/picture.h"

#include <gst/check/gstcheck.h>

#include "frame/pixel.h"
#include "base/caps.h"

const GstVideoFormat test_formats[] = { GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_YV12, GST_VIDEO_FORMAT_Y42B,
  GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_YUY2,
  GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_RGB,
  GST_VIDEO_FORMAT_BGR, GST_VIDEO_FORMAT_RGBx, GST_VIDEO_FORMAT_BGRx,
  GST_VIDEO_FORMAT_xRGB, GST_VIDEO_FORMAT_xBGR, GST_VIDEO_FORMAT_RGBA,
  GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_ARGB, GST_VIDEO_FORMAT_ABGR };
const guint test_n_formats = G_N_ELEMENTS (test_formats);

CuvFrame
test_describe_bytes (const GstVideoInfo *info, guint8 *bytes)
{
  guint8 *planes[GST_VIDEO_MAX_PLANES] = { NULL };

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++)
    planes[p] = bytes + info->offset[p];
  return gst_cuda_vision_describe_frame (info, planes, info->stride, 0, 0);
}

static void
pad_rows (GstVideoInfo *info, gint padding)
{
  info->size = 0;
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    info->stride[p] += padding;
    info->offset[p] = info->size;
    info->size +=
        (gsize) info->stride[p] * GST_VIDEO_INFO_COMP_HEIGHT (info, p);
  }
}

TestPicture *
test_picture_new (CuvBackend *backend, GstVideoFormat format, gint width,
    gint height, gint padding)
{
  TestPicture *picture = g_new0 (TestPicture, 1);

  fail_unless (
      gst_video_info_set_format (&picture->info, format, width, height));
  pad_rows (&picture->info, padding);
  picture->backend = backend;
  picture->bytes = g_malloc0 (picture->info.size);
  picture->copy =
      cuv_backend_alloc (backend, picture->info.size, "a picture", NULL);
  fail_unless (picture->copy != NULL);
  picture->host = test_describe_bytes (&picture->info, picture->bytes);
  picture->frame = test_describe_bytes (&picture->info, picture->copy);
  return picture;
}

void
test_picture_free (TestPicture *picture)
{
  cuv_backend_release (picture->backend, picture->copy);
  g_free (picture->bytes);
  g_free (picture);
}

static void
copy_and_wait (CuvBackend *backend, gpointer to, gconstpointer from, gsize size)
{
  g_autoptr (GError) error = NULL;

  cuv_backend_copy (backend, to, from, size);
  if (!cuv_backend_finish (backend, &error))
    fail ("%s", error->message);
}

void
test_picture_upload (TestPicture *picture)
{
  copy_and_wait (
      picture->backend, picture->copy, picture->bytes, picture->info.size);
}

void
test_picture_download (TestPicture *picture)
{
  copy_and_wait (
      picture->backend, picture->bytes, picture->copy, picture->info.size);
}

gpointer
test_download (CuvBackend *backend, gconstpointer memory, gsize size)
{
  gpointer copy = g_malloc (size);

  copy_and_wait (backend, copy, memory, size);
  return copy;
}

static guint32
hash (guint32 a, guint32 b, guint32 c)
{
  guint32 h = a * 0x9e3779b1U + b * 0x85ebca77U + c * 0xc2b2ae3dU;

  h = (h ^ h >> 15) * 0x2c1b3c6dU;
  return h ^ h >> 13;
}

void
test_picture_fill_noise (TestPicture *picture, guint32 seed)
{
  for (gsize i = 0; i < picture->info.size; i++)
    picture->bytes[i] = hash (seed, i, 0) >> 24;
  test_picture_upload (picture);
}

static guint32
scene_pixel (const CuvRect *block, guint32 seed, guint index, gint x, gint y)
{
  gboolean in_rows = y >= block->y && y < block->y + block->height;
  gint across = x - block->x;
  guint32 noise = hash (seed + index * 7919, x, y) & 0x030303;
  guint32 ground = 0x606060 + (hash (seed, x / 4, y / 4) & 0x3f3f3f);

  if (in_rows && across >= 0 && across < block->width)
    return 0xd01018 + (hash (seed, across / 2, y / 2) & 0x1f1f1f) + noise;
  if (in_rows && across < 0 && across >= -block->width / 2)
    return ground - (ground >> 2 & 0x3f3f3f) + noise;
  return ground + noise;
}

void
test_draw_scene (const CuvFrame *frame, guint32 seed, guint index)
{
  CuvRect block = {
    .x = (gint) (index * MAX (frame->width / 16, 1) % frame->width),
    .y = frame->height / 3,
    .width = frame->width / 8,
    .height = frame->height / 3,
  };

  for (gint y = 0; y < frame->height; y++) {
    for (gint x = 0; x < frame->width; x++)
      cuv_frame_write_pixel (
          frame, x, y, scene_pixel (&block, seed, index, x, y));
  }
}

void
test_picture_fill_scene (TestPicture *picture, guint32 seed, guint index)
{
  test_draw_scene (&picture->host, seed, index);
  test_picture_upload (picture);
}
