/* Reading, writing and shrinking frames of every format. */
#include "frame/shrink.h"
#include "support/picture.h"
#include "support/suite.h"

/* GStreamer's own reader, which gives A, then RGB or YUV, in 8 or 16 bits. */
static void
unpack_row (const TestPicture *picture, gint y, guint8 (*row)[4])
{
  const GstVideoInfo *info = &picture->info;
  const GstVideoFormatInfo *format = info->finfo;
  g_autofree guint16 *unpacked = g_new (guint16, 4 * ((gsize) info->width + 8));
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };

  for (guint p = 0; p < format->n_planes; p++)
    planes[p] = picture->bytes + info->offset[p];
  format->unpack_func (format, GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE, unpacked,
      planes, info->stride, 0, y, info->width);
  for (gint i = 0; i < 4 * info->width; i++)
    row[i / 4][i % 4] =
        format->bits > 8 ? unpacked[i] >> 8 : ((guint8 *) unpacked)[i];
}

static guint32
expect_pixel (const CuvFrame *frame, const guint8 sample[4])
{
  if (frame->model == CUV_COLOR_GRAY)
    return cuv_pixel_from_gray (sample[1]);
  if (frame->model == CUV_COLOR_RGB)
    return cuv_pixel_pack (sample[1], sample[2], sample[3]);
  return cuv_pixel_from_yuv (&frame->matrix, sample[1], sample[2], sample[3]);
}

GST_START_TEST (test_every_format_reads_as_gstreamer_reads_it)
{
  enum
  {
    WIDTH = 131
  };
  g_autoptr (CuvBackend) backend = test_backend_new (TEST_CPU);

  for (guint i = 0; i < test_n_formats; i++) {
    g_autoptr (TestPicture) picture =
        test_picture_new (backend, test_formats[i], WIDTH, 5, 4);
    const CuvFrame *frame = &picture->host;

    test_picture_fill_noise (picture, i);
    for (gint y = 0; y < frame->height; y++) {
      guint8 samples[WIDTH][4] = { 0 }, luma[WIDTH];
      guint32 pixels[WIDTH];

      unpack_row (picture, y, samples);
      cuv_frame_read_pixel_row (frame, y, pixels);
      cuv_frame_read_luma_row (frame, y, luma);
      for (gint x = 0; x < WIDTH; x++) {
        assert_equals_int (pixels[x], expect_pixel (frame, samples[x]));
        assert_equals_int (pixels[x], cuv_frame_read_pixel (frame, x, y));
        assert_equals_int (luma[x], cuv_frame_read_luma (frame, x, y));
      }
    }
  }
}
GST_END_TEST

GST_START_TEST (test_colorimetry_gives_the_standard_codes_of_red)
{
  static const struct
  {
    const gchar *colorimetry;
    guint8 red[3];
  } cases[] = {
    { "bt601", { 81, 90, 240 } },
    { "bt709", { 63, 102, 240 } },
    { "bt2020", { 74, 97, 240 } },
    { "1:4:7:1", { 76, 85, 255 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const guint8 *red = cases[i].red;
    guint8 bytes[12];
    GstVideoInfo info;
    CuvFrame frame;
    guint32 pixel;

    gst_video_info_set_format (&info, GST_VIDEO_FORMAT_Y444, 1, 1);
    gst_video_colorimetry_from_string (&info.colorimetry, cases[i].colorimetry);
    frame = test_describe_bytes (&info, bytes);
    for (int c = 0; c < 3; c++)
      assert_equals_int (cuv_frame_encode (&frame, c, 0xff0000), red[c]);
    pixel = cuv_pixel_from_yuv (&frame.matrix, red[0], red[1], red[2]);
    assert_equals_int (pixel & 0xfefefe, 0xfe0000);
  }
}
GST_END_TEST

static guint32
average_square (const CuvFrame *frame, gint side, gint x, gint y)
{
  guint32 mean = 0;

  for (int c = 0; c < 3; c++) {
    gint sum = side * side / 2;

    for (gint i = 0; i < side * side; i++)
      sum +=
          cuv_pixel_channel (cuv_frame_read_pixel (frame,
                                 MIN (x * side + i % side, frame->width - 1),
                                 MIN (y * side + i / side, frame->height - 1)),
              c);
    mean |= sum / (side * side) << 8 * c;
  }
  return mean;
}

static void
check_shrinking (TestPicture *picture, gint shift)
{
  gint side = 1 << shift;
  gboolean is_gray = picture->frame.model == CUV_COLOR_GRAY;
  g_autoptr (TestPicture) small = test_picture_new (picture->backend,
      is_gray ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_BGRx,
      CUV_DIV_UP (picture->info.width, side),
      CUV_DIV_UP (picture->info.height, side), 0);
  guint n_wrong = 0;

  cuv_frame_shrink (picture->backend,
      &(CuvShrinkArgs){ picture->frame, small->frame, shift });
  test_picture_download (small);
  for (gint y = 0; y < small->info.height; y++) {
    for (gint x = 0; x < small->info.width; x++)
      n_wrong += cuv_frame_read_pixel (&small->host, x, y) !=
          average_square (&picture->host, side, x, y);
  }
  fail_if (n_wrong, "%s at 1/%d", picture->info.finfo->name, side);
}

GST_START_TEST (test_shrinking_averages_squares)
{
  static const gint sizes[][2] = { { 1, 1 }, { 33, 17 }, { 76, 40 } };
  g_autoptr (CuvBackend) backend = test_backend_new (__i__);

  for (guint i = 0; i < test_n_formats * G_N_ELEMENTS (sizes); i++) {
    const gint *size = sizes[i / test_n_formats];
    g_autoptr (TestPicture) picture = test_picture_new (
        backend, test_formats[i % test_n_formats], size[0], size[1], 0);

    test_picture_fill_noise (picture, i);
    for (gint shift = 1; shift <= 3; shift++)
      check_shrinking (picture, shift);
  }
}
GST_END_TEST

static void
add_tests (TCase *tcase)
{
  tcase_add_test (tcase, test_every_format_reads_as_gstreamer_reads_it);
  tcase_add_test (tcase, test_colorimetry_gives_the_standard_codes_of_red);
  test_add_on_each_backend (tcase, test_shrinking_averages_squares);
}

TEST_MAIN ("frame", add_tests)
